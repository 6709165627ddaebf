#include "tree/write.h"

#include "base/number.h"
#include "base/utf8.h"

#include <math.h>
#include <string.h>

ppr_degree ppr_degree_at(uint32_t index) {
    switch (index) {
    case 0:
        return (ppr_degree){"maybe", 1};
    case 1:
        return (ppr_degree){"firmly", 25};
    case 2:
        return (ppr_degree){"very firmly", 100};
    default:
        return (ppr_degree){};
    }
}

ppr_writer ppr_writer_start(char *buffer, size_t capacity, const ppr_names *classes) {
    ppr_writer writer = {.text = ppr_text_start(buffer, capacity), .line_break = "\n        "};
    for (uint32_t i = 0; i < classes->count; i++) {
        writer.quote_classes = writer.quote_classes || strchr(classes->items[i], '(') != nullptr;
    }
    return writer;
}

static bool is_keyword(const char *word, size_t length) {
    char key[16] = " ";
    if (length + 3 > sizeof key) {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        key[i + 1] = (char)(word[i] >= 'A' && word[i] <= 'Z' ? word[i] - 'A' + 'a' : word[i]);
    }
    key[length + 1] = ' ';
    return strstr(" - and between else if is missing number numeric or otherwise to ", key) !=
           nullptr;
}

/* The length of the character at `at` if a bare name may have it, else 0. */
static size_t plain_character(const char *at) {
    const unsigned char byte = (unsigned char)*at;
    if (byte < 0x80) {
        const unsigned letter = (byte | 0x20U) - 'a';
        return letter < 26 || (byte != 0 && strchr("0123456789_-+./'%&", byte) != nullptr);
    }
    /* These three begin the spaces, quotes, bars and signs that mean something to the reader. */
    return byte == 0xC2 || byte == 0xE2 || byte == 0xEF ? 0 : ppr_utf8_length(at, strnlen(at, 4));
}

static bool is_plain(const char *name) {
    for (uint32_t words = 0; words < 12; words++) {
        size_t length = 0;
        for (size_t step = 0; (step = plain_character(name + length)) > 0;) {
            length += step;
        }
        if (length == 0 || is_keyword(name, length)) {
            return false;
        }
        if (name[length] != ' ') {
            return name[length] == '\0';
        }
        name += length + 1;
    }
    return false;
}

void ppr_write_quoted(ppr_text *text, const char *name) {
    ppr_text_add(text, "\"");
    for (const char *at = name; *at != '\0';) {
        const size_t length = ppr_utf8_length(at, strnlen(at, 4));
        if (*at == '"' || *at == '\\' || *at == '\n') {
            ppr_text_format(text, "\\%c", *at == '\n' ? 'n' : *at);
        } else if (length == 0 || (unsigned char)*at < ' ' || *at == 0x7F) {
            ppr_text_format(text, "\\x%02X", (unsigned char)*at);
        } else {
            ppr_text_bytes(text, at, length);
        }
        at += length > 0 ? length : 1;
    }
    ppr_text_add(text, "\"");
}

void ppr_write_name(ppr_writer *writer, const char *name) {
    if (writer->write_name != nullptr) {
        writer->write_name(&writer->text, name);
    } else if (is_plain(name)) {
        ppr_write(writer, name);
    } else {
        ppr_write_quoted(&writer->text, name);
    }
}

void ppr_write_number(ppr_writer *writer, double number) {
    ppr_write(writer, ppr_number_text(number).text);
}

void ppr_write_line(ppr_writer *writer, const char *words) {
    ppr_write(writer, writer->text.length > 0 ? "\n" : "");
    writer->line_start = writer->text.length;
    ppr_write(writer, words);
}

void ppr_write_comma(ppr_writer *writer) {
    if (writer->text.length - writer->line_start < 72) {
        ppr_write(writer, ", ");
        return;
    }
    ppr_write(writer, ",");
    writer->line_start = writer->text.length;
    ppr_write(writer, writer->line_break);
}

static void write_range(ppr_writer *writer, const char *name, const ppr_term *term) {
    const bool above = (term->flags & PPR_TERM_ABOVE_LOW) != 0;
    const bool bounded = isfinite(term->high);
    if (isfinite(term->low) && bounded) {
        ppr_write_number(writer, term->low);
        ppr_write(writer, above ? " < " : " <= ");
    }
    ppr_write_name(writer, name);
    if (bounded) {
        ppr_write(writer, (term->flags & PPR_TERM_BELOW_HIGH) ? " < " : " <= ");
    } else {
        ppr_write(writer, above ? " > " : " >= ");
    }
    ppr_write_number(writer, bounded ? term->high : term->low);
}

void ppr_write_term(ppr_writer *writer, const ppr_variables *variables, const ppr_term *term) {
    const ppr_definition *variable = &variables->items[term->variable];
    const bool negated = (term->flags & PPR_TERM_NOT) != 0;
    if (term->flags & PPR_TERM_MISSING) {
        ppr_write_name(writer, variable->name);
        ppr_write(writer, negated ? " is known" : " is missing");
        return;
    }
    if ((term->flags & (PPR_TERM_ABOVE_LOW | PPR_TERM_BELOW_HIGH)) || isinf(term->low) ||
        isinf(term->high)) {
        write_range(writer, variable->name, term);
        return;
    }
    if (term->flags & PPR_TERM_ALSO) {
        ppr_write_comma(writer);
    } else {
        ppr_write_name(writer, variable->name);
        ppr_write(writer, negated ? " != " : " = ");
    }
    if (!variable->numeric) {
        ppr_write_name(writer, variable->labels.items[(uint32_t)term->low]);
        return;
    }
    ppr_write_number(writer, term->low);
    if (term->high != term->low) {
        ppr_write(writer, " to ");
        ppr_write_number(writer, term->high);
    }
}

void ppr_write_branch(ppr_writer *writer, const ppr_tree *tree, uint32_t node) {
    const ppr_variables *features = tree->words.features;
    const ppr_node *parent = &tree->parts.nodes[tree->parts.nodes[node].parent];
    if (parent->feature != PPR_BY_RULES) {
        const uint32_t branch = node - parent->first;
        ppr_term term = {branch, branch, parent->feature, 0};
        if (features->items[parent->feature].numeric) {
            term.low = branch == 0 ? -INFINITY : parent->threshold;
            term.high = branch == 0 ? parent->threshold : INFINITY;
            term.flags = branch == 0 ? 0 : PPR_TERM_ABOVE_LOW;
        }
        ppr_write_term(writer, features, &term);
        return;
    }
    const ppr_rule *rule = &tree->parts.rules[node];
    ppr_write(writer, rule->terms == 0 ? "otherwise" : "");
    for (uint32_t i = 0; i < rule->terms; i++) {
        const ppr_term *term = &tree->parts.terms[rule->first_term + i];
        if (i > 0 && !(term->flags & PPR_TERM_ALSO)) {
            ppr_write(writer, (term->flags & PPR_TERM_OR) ? " or " : " and ");
        }
        ppr_write_term(writer, features, term);
    }
}

static void write_class(ppr_writer *writer, const ppr_tree *tree, uint32_t label) {
    const char *name = tree->words.classes->items[label];
    if (writer->quote_classes && writer->write_name == nullptr) {
        ppr_write_quoted(&writer->text, name);
    } else {
        ppr_write_name(writer, name);
    }
}

/* A weight is fractional where cases with a missing value were shared out. */
static void write_weight(ppr_writer *writer, double weight) {
    if (weight < 0.1) {
        ppr_text_format(&writer->text, "%.2g", weight);
    } else {
        ppr_text_format(&writer->text, "%.12g", round(weight * 100) / 100);
    }
}

/* As in "12 of 14 sources; 2 for wait". */
static void write_votes(ppr_writer *writer, const ppr_tree *tree, const ppr_node *leaf) {
    const ppr_portion *portions = tree->parts.portions + leaf->first_portion;
    for (uint32_t i = 0; i < leaf->portions; i++) {
        if (portions[i].label == leaf->label && portions[i].share < 1) {
            write_weight(writer, portions[i].share * leaf->weight);
            ppr_write(writer, " of ");
        }
    }
    write_weight(writer, leaf->weight);
    ppr_write(writer, tree->words.of_sources ? " source" : " case");
    ppr_write(writer, leaf->weight == 1 ? "" : "s");
    for (uint32_t i = 0; i < leaf->portions; i++) {
        if (portions[i].label != leaf->label) {
            ppr_write(writer, "; ");
            write_weight(writer, portions[i].share * leaf->weight);
            ppr_write(writer, " for ");
            write_class(writer, tree, portions[i].label);
        }
    }
}

static void write_firmness(ppr_writer *writer, double firmness) {
    for (uint32_t i = 0; ppr_degree_at(i).words != nullptr; i++) {
        if (ppr_degree_at(i).firmness == firmness) {
            ppr_write(writer, ppr_degree_at(i).words);
            return;
        }
    }
    ppr_write(writer, "firmness ");
    ppr_write_number(writer, firmness);
}

void ppr_write_leaf(ppr_writer *writer, const ppr_tree *tree, uint32_t node, const char *gap) {
    const ppr_node *leaf = &tree->parts.nodes[node];
    const bool fitted = tree->parts.rules == nullptr;
    if (leaf->label != PPR_NONE) {
        write_class(writer, tree, leaf->label);
    } else {
        const char *words = tree->words.of_sources ? "no advice" : "no class";
        const bool taken = ppr_names_find(tree->words.classes, words, strlen(words)) != PPR_NONE;
        ppr_write(writer, taken ? "?" : words);
    }
    const double firmness =
        fitted || leaf->label == PPR_NONE ? PPR_USUAL_FIRMNESS : tree->parts.rules[node].firmness;
    if (!fitted && leaf->weight == 0 && firmness == PPR_USUAL_FIRMNESS) {
        return;
    }
    ppr_write(writer, gap);
    ppr_write(writer, "(");
    if (leaf->weight > 0) {
        write_votes(writer, tree, leaf);
    } else if (fitted) {
        ppr_write(writer, tree->words.of_sources ? "nobody voted" : "no cases");
    }
    if (firmness != PPR_USUAL_FIRMNESS) {
        ppr_write(writer, leaf->weight > 0 ? "; " : "");
        write_firmness(writer, firmness);
    }
    ppr_write(writer, ")");
}

void ppr_write_branches(ppr_writer *writer, const ppr_tree *tree, uint32_t indent) {
    for (uint32_t at = 0; (at = ppr_tree_next(tree, at, true)) != PPR_NONE;) {
        const ppr_node *node = &tree->parts.nodes[at];
        ppr_write_line(writer, "");
        for (uint32_t step = 1; step < indent + node->depth; step++) {
            ppr_write(writer, step > indent ? "|   " : "    ");
        }
        writer->line_start = writer->text.length;
        ppr_write_branch(writer, tree, at);
        ppr_write(writer, node->branches == 0 ? ": " : ":");
        if (node->branches == 0) {
            ppr_write_leaf(writer, tree, at, " ");
        }
    }
}

ppr_status ppr_tree_text(ppr_context *context, const ppr_tree *tree, char *buffer, size_t capacity,
                         size_t *needed) {
    REQUIRE(context, tree);
    ppr_writer writer = ppr_writer_start(buffer, capacity, tree->words.classes);
    if (tree->parts.node_count == 1) {
        ppr_write_leaf(&writer, tree, 0, " ");
    }
    ppr_write_branches(&writer, tree, 0);
    ppr_write_line(&writer, "");
    return ppr_text_finish(context, &writer.text, needed);
}
