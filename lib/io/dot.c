/* Trees and partition sets as DOT, for Graphviz. */
#include "base/utf8.h"
#include "transfer/partitions_describe.h"

#include <string.h>

/* Graphviz reads backslash escapes and HTML entities in a label, and its lexer takes no more than
 * 16 kB in a row. */
static void write_escaped(ppr_text *text, const char *name) {
    for (size_t count = 1; *name != '\0'; count++) {
        const size_t length = ppr_utf8_length(name, strnlen(name, 4));
        if (*name == '"' || *name == '\\' || *name == '\n') {
            ppr_text_format(text, "\\%c", *name == '\n' ? 'n' : *name);
        } else if (*name == '&') {
            ppr_text_add(text, "&amp;");
        } else if (length == 0 || (unsigned char)*name < ' ') {
            ppr_text_add(text, length == 0 ? "\uFFFD" : " ");
        } else {
            ppr_text_bytes(text, name, length);
        }
        ppr_text_add(text, count % 200 == 0 ? "\\n" : "");
        name += length > 0 ? length : 1;
    }
}

static ppr_writer start_graph(char *buffer, size_t capacity) {
    ppr_writer writer = {
        .text = ppr_text_start(buffer, capacity), .write_name = write_escaped, .line_break = "\\n"};
    ppr_write(&writer, "digraph {\n"
                       "  graph [rankdir=LR, fontname=Helvetica, labeljust=l];\n"
                       "  node [shape=box, style=\"rounded,filled\", fillcolor=white, "
                       "fontname=Helvetica, fontsize=11];\n"
                       "  edge [fontname=Helvetica, fontsize=11, arrowsize=0.7];");
    return writer;
}

/* The nodes are called t`number`_`node`. */
static void write_tree(ppr_writer *writer, const ppr_tree *tree, uint32_t number) {
    for (uint32_t at = 0; at != PPR_NONE; at = ppr_tree_next(tree, at, true)) {
        const ppr_node *node = &tree->parts.nodes[at];
        ppr_write_line(writer, "  ");
        ppr_text_format(&writer->text, "t%u_%u [", number, at);
        if (node->branches > 0) {
            ppr_write(writer, "shape=point, width=0.12, fillcolor=black, label=\"");
        } else {
            if (node->label != PPR_NONE) {
                ppr_text_format(&writer->text, "fillcolor=\"/set312/%u\", ", node->label % 12 + 1);
            }
            ppr_write(writer, "label=\"");
            ppr_write_leaf(writer, tree, at, "\\n");
        }
        ppr_write(writer, "\"];");
        if (at > 0) {
            ppr_write_line(writer, "  ");
            ppr_text_format(&writer->text, "t%u_%u -> t%u_%u [label=\"", number, node->parent,
                            number, at);
            const ppr_node *parent = &tree->parts.nodes[node->parent];
            if (parent->feature == PPR_BY_RULES) { /* The first that fits is taken. */
                ppr_text_format(&writer->text, "(%u) ", at - parent->first + 1);
            }
            ppr_write_branch(writer, tree, at);
            ppr_write(writer, "\"];");
        }
    }
}

ppr_status ppr_tree_dot(ppr_context *context, const ppr_tree *tree, char *buffer, size_t capacity,
                        size_t *needed) {
    REQUIRE(context, tree);
    ppr_writer writer = start_graph(buffer, capacity);
    write_tree(&writer, tree, 0);
    ppr_write_line(&writer, "}\n");
    return ppr_text_finish(context, &writer.text, needed);
}

static void write_partition(ppr_writer *writer, const ppr_outline *outline, uint32_t partition) {
    ppr_write_line(writer, "  ");
    ppr_text_format(&writer->text, "subgraph cluster_%u { color=gray; label=\"", partition);
    ppr_write_heading(writer, outline, partition);
    ppr_write(writer, "\";");
    for (uint32_t i = outline->tree_start[partition]; i < outline->tree_start[partition + 1]; i++) {
        const uint32_t tree = outline->trees[i];
        ppr_write_line(writer, "  ");
        ppr_text_format(&writer->text, "s%u [shape=note, style=solid, label=\"", tree);
        writer->line_start = writer->text.length;
        ppr_write_scope(writer, outline, tree);
        ppr_text_format(&writer->text, "\"];\n  s%u -> t%u_0;", tree, tree);
        write_tree(writer, outline->set->trees[tree], tree);
    }
    ppr_write_line(writer, "  }");
}

ppr_status ppr_partitions_dot(ppr_context *context, const ppr_partitions *partitions, char *buffer,
                              size_t capacity, size_t *needed) {
    REQUIRE(context, context);
    REQUIRE(context, partitions);
    ppr_writer writer = start_graph(buffer, capacity);
    ppr_pool scratch = {.ctx = context};
    ppr_outline outline = {};
    const ppr_status status = ppr_outline_make(&scratch, partitions, &outline);
    /* Graphviz stacks clusters from the bottom up. */
    for (uint32_t partition = partitions->count; status == PPR_OK && partition-- > 0;) {
        write_partition(&writer, &outline, partition);
    }
    ppr_pool_clear(&scratch);
    TRY(status);
    ppr_write_line(&writer, "}\n");
    return ppr_text_finish(context, &writer.text, needed);
}
