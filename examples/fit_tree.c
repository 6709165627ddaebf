/* Fits C4.5 to a table. */
#include "common/cli.h"

#include <inttypes.h>
#include <stdio.h>

static const char usage[] =
    "Usage: fit_tree FILE --class COLUMN [--unpruned]\n\n"
    "Fits a C4.5 decision tree to a CSV table, and prints it with its size and the number of rows\n"
    "that it gets right. Empty, NA and ? mean missing.";

static ppr_status warn(void *, uint64_t, const char *message) {
    cli_check(PPR_OK); /* Clears the line of progress. */
    fprintf(stderr, "fit_tree: %s\n", message);
    return PPR_OK;
}

int main(int argc, char **argv) {
    ppr_tree_options fitting;
    ppr_tree_options_init(&fitting, sizeof fitting);
    const char *class_column = nullptr;
    const char *features = nullptr;
    const char *nominal = nullptr;
    bool unpruned = false;
    bool dot = false;
    const cli_flag flags[] = {
        {"class", "COLUMN", "The column to predict", .text = &class_column, .required = true},
        {"unpruned", nullptr, "Leave out error-based pruning", .on = &unpruned},
        {"height", "N", "Cut the tree to this height", .count = &fitting.height},
        {"features", "A,B", "The columns to predict from (default: all others)", .text = &features},
        {"nominal", "A,B", "Columns whose numbers are codes", .text = &nominal},
        {"dot", nullptr, "Print only the tree, as DOT for Graphviz", .on = &dot},
        {},
    };
    const cli_words words = cli_parse(argc, argv, usage, flags, 1, 1);
    const cli_words chosen = cli_split(features);
    const cli_words codes = cli_split(nominal);
    ppr_csv_options options;
    ppr_csv_options_init(&options, sizeof options);
    options.features = chosen.items;
    options.feature_count = chosen.count;
    options.nominal = codes.items;
    options.nominal_count = codes.count;
    options.note = warn;
    fitting.prune = !unpruned;

    ppr_context *context = cli_start(0);
    ppr_tree *tree = nullptr;
    uint64_t correct = 0;
    cli_check(ppr_csv_fit_tree(context, words.items[0], class_column, &options, &fitting, &tree,
                               &correct));
    CLI_TEXT(text, (dot ? ppr_tree_dot : ppr_tree_text), context, tree);
    fputs(text, stdout);
    if (!dot) {
        printf("\nleaves: %u\nnodes: %u\ncorrect: %" PRIu64 "\n", ppr_tree_leaves(tree),
               ppr_tree_nodes(tree), correct);
    }
    ppr_tree_free(tree);
    return cli_finish();
}
