/* From a trial's people and log to a library, and to advice that a human coach can read. */
#include "common/coach.h"

#include <ppr/save.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: coach_from_logs --log FILE --id COLUMN --action COLUMN --reward COLUMN [FLAGS]\n\n"
    "Builds a library from a trial's log, and prints which kinds of people did best with which\n"
    "action, and the policy that a new person would start with. Given the chance that each action\n"
    "had, it also estimates whether such advice would help. To try it, in examples/data:\n\n"
    "  coach_from_logs --people people.csv --log decisions.csv --id person --order time \\\n"
    "      --features age,dog,phone --state place --action action --available available \\\n"
    "      --idle wait --reward minutes --discount 0 --episode-length 4 --new 6 \\\n"
    "      --probability 0.5 --probability-of nudge";

typedef struct settings {
    ppr_csv_options people;
    ppr_csv_trial trial;
    ppr_tree_options trees;
    ppr_evaluation_options evaluation;
    const char *log;
    const char *edges;
    const char *newcomer;
    const char *out;
    const char *save;
    uint64_t most_notes;
    uint64_t left_out;
    uint32_t threads;
} settings;

/* A probability is a number if it reads as one, and otherwise a column. */
static void read_probability(ppr_csv_trial *trial, const char *probability, const char *of) {
    if (probability == nullptr && of == nullptr) {
        return;
    }
    if (probability == nullptr) {
        cli_fail("--probability-of needs --probability, a column or a number");
    }
    if (of == nullptr || (strcmp(of, "action") != 0 && strcmp(of, "nudge") != 0)) {
        cli_fail("say what --probability is the chance of: '--probability-of action' for the "
                 "action taken, or '--probability-of nudge'");
    }
    trial->chance_of = strcmp(of, "nudge") == 0 ? PPR_CHANCE_OF_NUDGE : PPR_CHANCE_OF_ACTION;
    char *end = nullptr;
    const double constant = strtod(probability, &end);
    if (end > probability && *end == '\0') {
        trial->constant_probability = constant;
    } else {
        trial->probability = probability;
    }
}

static void read_flags(int argc, char **argv, settings *set) {
    ppr_csv_options *people = &set->people;
    ppr_csv_trial *trial = &set->trial;
    ppr_csv_options_init(people, sizeof *people);
    ppr_csv_trial_init(trial, sizeof *trial);
    ppr_tree_options_init(&set->trees, sizeof set->trees);
    ppr_evaluation_options_init(&set->evaluation, sizeof set->evaluation);
    set->trees.height = 2;
    set->most_notes = 20;
    const char *features = nullptr;
    const char *state = nullptr;
    const char *nominal = nullptr;
    const char *probability = nullptr;
    const char *probability_of = nullptr;
    const cli_flag flags[] = {
        {"log", "FILE", "A row for each decision", .text = &set->log, .required = true},
        {"people", "FILE", "A row for each person (default: features are in the log)",
         .text = &people->people},
        {"id", "COLUMN", "Names the person", .text = &people->id, .required = true},
        {"order", "COLUMN", "Numbers, dates or times (default: the file's order)",
         .text = &trial->order},
        {"features", "A,B", "What is known of a person beforehand", .text = &features},
        {"state", "A,B", "What is known at each decision", .text = &state},
        {"nominal", "A,B", "Columns whose numbers are codes", .text = &nominal},
        {"bins", "N", "Most bins for a numeric state column (default: 4)", .count = &trial->bins},
        {"edges", "A=0:90,B=5:NA", "Bin edges to use again; NA adds a level for missing",
         .text = &set->edges},
        {"action", "COLUMN", "The action taken", .text = &trial->action, .required = true},
        {"available", "COLUMN", "0 where only --idle was allowed", .text = &trial->available},
        {"idle", "ACTION", "The action that leaves a person alone", .text = &trial->idle},
        {"reward", "COLUMN", "What followed", .text = &trial->reward, .required = true},
        {"discount", "G", "From 0 to 1 (default: 0.95)", .number = &trial->discount},
        {"episode", "COLUMN", "A run of equal values is an episode", .text = &trial->episode},
        {"episode-length", "N", "Rows in an episode", .count = &trial->episode_length},
        {"max-gap", "X", "A longer step in --order ends an episode (seconds, for times)",
         .number = &trial->max_gap},
        {"probability", "COLUMN|P", "Evaluate, with this chance where there was a choice",
         .text = &probability},
        {"probability-of", "WHAT", "action (the one taken) or nudge", .text = &probability_of},
        {"folds", "N", "Groups that the evaluation holds out in turn (default: 5)",
         .count = &set->evaluation.folds},
        {"seed", "N", "For the evaluation's groups and resamples", .big = &set->evaluation.seed},
        {"new", "ID", "Hold this person out, and print their policy", .text = &set->newcomer},
        {"method", "METHOD", "How to learn (default: the library's)",
         .text = &set->evaluation.method},
        {"height", "N", "Most questions in a printed tree (default: 2)",
         .count = &set->trees.height},
        {"list-left-out", "N", "Most left-out rows to list (default: 20)", .big = &set->most_notes},
        {"out", "DIR", "Also write partitions.txt and partitions.dot here", .text = &set->out},
        {"save", "FILE", "Save the library, as for coach_step", .text = &set->save},
        {"threads", "N", "Default: one for each core", .count = &set->threads},
        {},
    };
    cli_parse(argc, argv, usage, flags, 0, 0);
    read_probability(trial, probability, probability_of);
    static const char *const none[1];
    cli_words words = cli_split(features);
    people->features = words.count > 0 ? words.items : none;
    people->feature_count = words.count;
    words = cli_split(nominal);
    people->nominal = words.items;
    people->nominal_count = words.count;
    words = cli_split(state);
    trial->state = words.items;
    trial->state_count = words.count;
}

/* Reads one "steps=0:90:300", perhaps ending in ":NA". */
static void add_edges(ppr_variables *variables, const char *item) {
    const char *at = strrchr(item, '=');
    if (at == nullptr) {
        cli_fail("--edges takes a column and its edges, as in steps=0:90:300, not '%s'", item);
    }
    const char *name = cli_format("%.*s", (int)(at - item), item);
    double *edges = cli_allocate(strlen(at), sizeof *edges);
    uint32_t count = 0;
    for (char *end = nullptr; *at != '\0' && strcmp(at + 1, "NA") != 0; at = end) {
        edges[count++] = strtod(at + 1, &end);
        if (end == at + 1 || (*end != ':' && *end != '\0')) {
            cli_fail("--edges takes numbers with colons between them, not '%s'", item);
        }
    }
    cli_check(ppr_variables_add_numeric(variables, name, edges, count,
                                        *at != '\0' ? (uint32_t)PPR_MAY_BE_MISSING : 0U));
}

static ppr_status note_left_out(void *user, uint64_t, const char *message) {
    settings *set = user;
    if (set->left_out++ < set->most_notes) {
        cli_check(PPR_OK); /* Clears the line of progress. */
        fprintf(stderr, "Left out: %s\n", message);
    }
    return PPR_OK;
}

static ppr_tasks *read_trial(ppr_context *context, settings *set) {
    ppr_variables *fixed = nullptr;
    cli_check(ppr_variables_new(context, &fixed));
    const cli_words edges = cli_split(set->edges);
    for (uint32_t i = 0; i < edges.count; i++) {
        add_edges(fixed, edges.items[i]);
    }
    ppr_csv_trial trial = set->trial;
    ppr_csv_options people = set->people;
    trial.variables = fixed;
    people.user = set;
    people.note = note_left_out;
    ppr_tasks *everyone = nullptr;
    cli_check(ppr_csv_read_trial(context, set->log, &people, &trial, &everyone));
    if (set->left_out > set->most_notes) {
        fprintf(stderr, "Left out: further rows, which --list-left-out can show\n");
    }
    const ppr_variables *used = ppr_domain_variables(ppr_tasks_domain(everyone));
    for (uint32_t i = 0; i < edges.count; i++) {
        const char *name = coach_variable(fixed, i).name;
        if (ppr_variables_find(used, name) == PPR_NONE) {
            cli_fail("--edges names '%s', which is not in --state", name);
        }
    }
    ppr_variables_free(fixed);
    return everyone;
}

static uint32_t find_person(const ppr_tasks *everyone, const char *id) {
    uint32_t task = ppr_tasks_find(everyone, id);
    if (task == PPR_NONE) { /* Data frames save 7 as 7.0. */
        task = ppr_tasks_find(everyone, cli_format("%s.0", id));
    }
    if (task == PPR_NONE) {
        cli_fail("--new: nobody has the id '%s'; the first id is '%s'", id,
                 ppr_tasks_name(everyone, 0));
    }
    return task;
}

/* Everyone with a log, but the newcomer. */
static ppr_tasks *choose_sources(ppr_tasks *everyone, uint32_t newcomer) {
    uint32_t *chosen = cli_allocate(ppr_tasks_count(everyone), sizeof *chosen);
    uint32_t count = 0;
    for (uint32_t task = 0; task < ppr_tasks_count(everyone); task++) {
        if (task != newcomer && ppr_tasks_knowledge(everyone, task) != 0) {
            chosen[count++] = task;
        }
    }
    if (count == 0) {
        cli_fail("the log has nobody to learn from but the person held out with --new");
    }
    ppr_tasks *sources = nullptr;
    cli_check(ppr_tasks_select(everyone, chosen, count, &sources));
    return sources;
}

int main(int argc, char **argv) {
    settings set = {};
    read_flags(argc, argv, &set);
    ppr_context *context = cli_start(set.threads);
    ppr_tasks *everyone = read_trial(context, &set);
    const uint32_t newcomer = set.newcomer ? find_person(everyone, set.newcomer) : PPR_NONE;
    if (ppr_domain_actions(ppr_tasks_domain(everyone)) < 2) {
        cli_fail("column '%s' has just one action, so there is nothing to compare",
                 set.trial.action);
    }
    ppr_tasks *sources = choose_sources(everyone, newcomer);
    ppr_library *library = nullptr;
    cli_check(ppr_library_build(context, sources, set.evaluation.method, &library));
    ppr_partitions *partitions = nullptr;
    cli_check(ppr_partitions_learn(context, sources, &set.trees, &partitions));
    ppr_evaluation evaluation;
    ppr_evaluation_init(&evaluation, sizeof evaluation);
    const bool evaluates = set.trial.chance_of != PPR_CHANCE_UNSTATED;
    if (evaluates) {
        cli_check(ppr_evaluate(context, sources, &set.evaluation, &evaluation));
    }
    if (set.save != nullptr) {
        cli_check(ppr_library_save(context, library, set.save));
    }

    const coach_report report = {context, &set.trial, sources, partitions, set.newcomer};
    coach_print_data(&report, set.left_out);
    coach_print_effects(&report);
    coach_print_partitions(&report, set.out);
    coach_print_policy(&report, library, ppr_tasks_features(everyone, newcomer));
    coach_print_evaluation(&report, evaluates ? &evaluation : nullptr);
    if (set.save != nullptr) {
        printf("\nThe library is saved in %s.\n", set.save);
    }

    ppr_partitions_free(partitions);
    ppr_library_free(library);
    ppr_tasks_free(sources);
    ppr_tasks_free(everyone);
    return cli_finish();
}
