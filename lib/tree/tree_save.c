#include "tree/tree_save.h"

#include <ppr/save.h>

#include <float.h>
#include <math.h>

/* A node's test is one of these, or FIRST_FEATURE + the feature that it tests. */
enum { LEAF, BY_RULES, FIRST_FEATURE };

/* Shares add up to 1 only within rounding; this bound just keeps what follows from them finite. */
constexpr double LARGEST_SHARE = 2;

static void put_rule(ppr_encoder *out, const ppr_tree_parts *parts, const ppr_rule *rule) {
    ppr_put_real(out, rule->firmness);
    ppr_put_number(out, rule->terms);
    for (uint32_t i = 0; i < rule->terms; i++) {
        const ppr_term *term = &parts->terms[rule->first_term + i];
        ppr_put_number(out, term->variable);
        ppr_put_number(out, term->flags);
        ppr_put_real(out, term->low);
        ppr_put_real(out, term->high);
    }
}

void ppr_put_nodes(ppr_encoder *out, const ppr_tree *tree) {
    const ppr_tree_parts *parts = &tree->parts;
    ppr_put_number(out, parts->rules != nullptr);
    for (uint32_t i = 0; i < parts->node_count; i++) {
        const ppr_node *node = &parts->nodes[i];
        if (node->branches == 0) {
            ppr_put_number(out, LEAF);
        } else if (node->feature == PPR_BY_RULES) {
            ppr_put_number(out, BY_RULES);
            ppr_put_number(out, node->branches);
        } else {
            ppr_put_number(out, FIRST_FEATURE + node->feature);
            if (tree->words.features->items[node->feature].numeric) {
                ppr_put_real(out, node->threshold);
            }
        }
        ppr_put_real(out, node->weight);
        ppr_put_index(out, node->label);
        ppr_put_number(out, node->portions);
        for (uint32_t at = node->first_portion; at < node->first_portion + node->portions; at++) {
            ppr_put_number(out, parts->portions[at].label);
            ppr_put_real(out, parts->portions[at].share);
        }
        if (parts->rules != nullptr) {
            put_rule(out, parts, &parts->rules[i]);
        }
    }
}

static void get_test(ppr_decoder *in, const ppr_variables *features, bool ruled, ppr_node *node) {
    const uint32_t test = ppr_get_below(in, FIRST_FEATURE + features->names.count, "a tree's test");
    if (test == BY_RULES) {
        node->feature = PPR_BY_RULES;
        node->branches = ppr_get_count(in, 1, "a tree's branches");
        ppr_expect(in, ruled && node->branches > 0, "a tree's branches");
    } else if (test != LEAF) {
        node->feature = test - FIRST_FEATURE;
        const ppr_definition *feature = &features->items[node->feature];
        node->branches = feature->numeric ? 2 : feature->labels.count;
        node->threshold =
            feature->numeric ? ppr_get_within(in, -DBL_MAX, DBL_MAX, "a tree's threshold") : 0;
    }
}

static ppr_status get_portions(ppr_decoder *in, uint32_t classes, ppr_tree_parts *draft,
                               ppr_node *node) {
    node->first_portion = draft->portion_count;
    node->portions = ppr_get_count(in, 9, "a tree's classes");
    TRY(ppr_expect(in, node->portions <= PPR_MAX_ROWS - draft->portion_count, "a tree's classes"));
    TRY(GROW(&in->scratch, draft->portions, draft->portion_count + node->portions));
    for (uint32_t i = 0, least = 0; i < node->portions; i++) {
        const uint32_t label = ppr_get_below(in, classes, "a tree's classes");
        const double share = ppr_get_within(in, 0, LARGEST_SHARE, "a class's share");
        TRY(ppr_expect(in, label >= least, "a tree's classes"));
        draft->portions[draft->portion_count++] = (ppr_portion){.share = share, .label = label};
        least = label + 1;
    }
    return PPR_OK;
}

static ppr_status get_term(ppr_decoder *in, const ppr_variables *features, ppr_term *term) {
    term->variable = ppr_get_below(in, features->names.count, "an expert's condition");
    term->flags = ppr_get_below(in, 2 * PPR_TERM_ALSO, "an expert's condition");
    term->low = ppr_get_within(in, -INFINITY, INFINITY, "an expert's condition");
    term->high = ppr_get_within(in, -INFINITY, INFINITY, "an expert's condition");
    TRY(in->status);
    const ppr_definition *feature = &features->items[term->variable];
    return ppr_expect(in,
                      feature->numeric || (term->flags & PPR_TERM_MISSING) ||
                          (term->low >= 0 && term->low < feature->labels.count),
                      "an expert's condition");
}

static ppr_status get_rule(ppr_decoder *in, const ppr_variables *features, ppr_tree_parts *draft,
                           uint32_t node) {
    const double firmness = ppr_get_within(in, 0, PPR_MAX_REWARD, "an expert's firmness");
    const uint32_t terms = ppr_get_count(in, 18, "an expert's condition");
    TRY(ppr_expect(in, terms <= PPR_MAX_ROWS - draft->term_count, "an expert's condition"));
    TRY(GROW(&in->scratch, draft->rules, node + 1));
    TRY(GROW(&in->scratch, draft->terms, draft->term_count + terms));
    draft->rules[node] = (ppr_rule){firmness, draft->term_count, terms};
    for (uint32_t i = 0; i < terms; i++) {
        TRY(get_term(in, features, &draft->terms[draft->term_count++]));
    }
    return PPR_OK;
}

/* A case with a missing value must have a branch to go down. */
static bool shares_out(const ppr_node *nodes, const ppr_node *parent) {
    double sum = 0;
    for (uint32_t child = parent->first; child < parent->first + parent->branches; child++) {
        sum += ppr_branch_share(parent, &nodes[child]);
    }
    return parent->branches == 0 || (sum > 0 && sum <= LARGEST_SHARE);
}

ppr_status ppr_get_nodes(ppr_decoder *in, const ppr_tree_words *words, ppr_tree_room *room,
                         const ppr_tree **tree) {
    ppr_tree_parts *draft = &room->draft;
    const bool ruled = ppr_get_flag(in);
    draft->node_count = 1;
    draft->portion_count = 0;
    draft->term_count = 0;
    /* The nodes come breadth first, so each test adds its branches to those still to come. */
    for (uint32_t i = 0; i < draft->node_count; i++) {
        ppr_node node = {.feature = PPR_NONE, .first = draft->node_count};
        get_test(in, words->features, ruled, &node);
        node.weight = ppr_get_within(in, 0, PPR_MAX_REWARD, "a node's weight");
        node.label = ppr_get_index(in, words->classes->count, "a node's class");
        TRY(ppr_expect(in, node.branches <= PPR_MAX_ROWS - draft->node_count, "a tree's branches"));
        TRY(get_portions(in, words->classes->count, draft, &node));
        TRY(ruled ? get_rule(in, words->features, draft, i) : PPR_OK);
        TRY(GROW(&in->scratch, draft->nodes, i + 1));
        draft->nodes[i] = node;
        draft->node_count += node.branches;
    }
    for (uint32_t i = 0; i < draft->node_count; i++) {
        TRY(ppr_expect(in, shares_out(draft->nodes, &draft->nodes[i]), "a node's weight"));
    }
    TRY(GROW(&in->scratch, room->queue, draft->node_count));
    ppr_tree_parts parts = *draft;
    parts.rules = ruled ? parts.rules : nullptr;
    ppr_tree *made = nullptr;
    TRY(ppr_tree_pack(in->ctx, words, &parts, PPR_NONE, room->queue, &made));
    *tree = made;
    return ppr_decoder_hold(in, made);
}

static ppr_status put_tree(ppr_encoder *out, const void *handle) {
    const ppr_tree *tree = handle;
    REQUIRE(out->ctx, tree);
    ppr_put_variables(out, tree->words.features);
    ppr_put_names(out, tree->words.classes);
    ppr_put_number(out, tree->words.of_sources);
    ppr_put_nodes(out, tree);
    return PPR_OK;
}

static ppr_status get_tree(ppr_decoder *in, const void *, const void **handle) {
    ppr_tree_words words = {};
    TRY(ppr_get_variables(in, &words.features));
    uint32_t count = 0;
    const char **classes = ppr_get_names(in, &count);
    words.of_sources = ppr_get_flag(in);
    TRY(in->status);
    /* The classes need a handle to belong to, and are the labels of its one variable. */
    ppr_variables *owner = nullptr;
    TRY(ppr_variables_new(in->ctx, &owner));
    TRY(ppr_decoder_hold(in, owner));
    TRY(ppr_variables_add_nominal(owner, "class", classes, count, 0));
    words.owner = owner;
    words.classes = &owner->items[0].labels;
    const ppr_tree *tree = nullptr;
    TRY(ppr_get_nodes(in, &words, &(ppr_tree_room){}, &tree));
    *handle = tree;
    return PPR_OK;
}

ppr_status ppr_tree_save(ppr_context *context, const ppr_tree *tree, const char *path) {
    return ppr_encode_file(context, PPR_SAVED_TREE, put_tree, tree, path);
}

ppr_status ppr_tree_load(ppr_context *context, const char *path, ppr_tree **tree) {
    return ppr_decode_file(context, PPR_SAVED_TREE, get_tree, nullptr, path, (void *)tree);
}

ppr_status ppr_tree_to_bytes(ppr_context *context, const ppr_tree *tree, void *buffer,
                             size_t capacity, size_t *needed) {
    return ppr_encode_bytes(context, PPR_SAVED_TREE, put_tree, tree, buffer, capacity, needed);
}

ppr_status ppr_tree_from_bytes(ppr_context *context, const void *bytes, size_t length,
                               ppr_tree **tree) {
    return ppr_decode_bytes(context, PPR_SAVED_TREE, get_tree, nullptr, bytes, length,
                            (void *)tree);
}
