/* The program of docs/tutorial-trial.md: from a trial's log to trees, an estimate and a library. */
#include <ppr/evaluation.h>
#include <ppr/ppr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ppr_context *context;
static char text[1 << 16];

static void check(ppr_status status) {
    if (status != PPR_OK) {
        fprintf(stderr, "%s\n", context ? ppr_context_error(context) : ppr_status_name(status));
        exit(1);
    }
}

static ppr_tasks *read_trial(const char *people_path, const char *log_path) {
    ppr_csv_options options;
    ppr_csv_options_init(&options, sizeof options);
    options.people = people_path;
    options.id = "person";

    ppr_csv_trial trial;
    ppr_csv_trial_init(&trial, sizeof trial);
    trial.state = (const char *[]){"time", "water"};
    trial.state_count = 2;
    trial.bins = 2;
    trial.action = "action";
    trial.idle = "wait";
    trial.reward = "drank";
    trial.episode = "day";
    trial.discount = 0;
    trial.constant_probability = 0.5;
    trial.chance_of = PPR_CHANCE_OF_NUDGE;

    ppr_tasks *people;
    check(ppr_csv_read_trial(context, log_path, &options, &trial, &people));
    return people;
}

static void print_trees(ppr_tasks *people) {
    ppr_partitions *trees;
    check(ppr_partitions_learn(context, people, nullptr, &trees));
    check(ppr_partitions_text(context, trees, text, sizeof text, nullptr));
    fputs(text, stdout);
    ppr_partitions_free(trees);
}

static void print_estimate(ppr_tasks *people) {
    ppr_evaluation evaluation;
    ppr_evaluation_init(&evaluation, sizeof evaluation);
    check(ppr_evaluate(context, people, nullptr, &evaluation));
    check(ppr_evaluation_text(context, &evaluation, text, sizeof text, nullptr));
    fputs(text, stdout);
}

static void take_advice(ppr_tasks *people, const char *path) {
    FILE *file = fopen(path, "rb");
    size_t length = file ? fread(text, 1, sizeof text, file) : 0;
    if (!file || !feof(file)) {
        fprintf(stderr, "%s cannot be read, or is past 64 KiB\n", path);
        exit(1);
    }
    fclose(file);

    ppr_partitions *advice;
    check(ppr_partitions_parse(context, text, length, ppr_tasks_domain(people),
                               ppr_tasks_variables(people), &advice));
    check(ppr_tasks_set_expert(people, advice));
    ppr_partitions_free(advice);
}

static void save_library(ppr_tasks *people, const char *path) {
    ppr_library *library;
    check(ppr_library_build(context, people, nullptr, &library));
    check(ppr_library_save(context, library, path));
    ppr_library_free(library);
}

int main(int argc, char **argv) {
    bool trees = argc == 4 && strcmp(argv[3], "trees") == 0;
    bool estimate = argc == 4 && strcmp(argv[3], "estimate") == 0;
    bool save = (argc == 5 || argc == 6) && strcmp(argv[3], "save") == 0;
    if (!trees && !estimate && !save) {
        bool help = argc == 2 && strcmp(argv[1], "--help") == 0;
        fputs("Usage: tutorial_trial PEOPLE LOG trees | estimate | save LIBRARY [TREES]\n"
              "Analyses a trial of reminders to drink water.\n",
              help ? stdout : stderr);
        return !help;
    }
    check(ppr_context_new(nullptr, &context));
    ppr_tasks *people = read_trial(argv[1], argv[2]);
    if (trees) {
        print_trees(people);
    } else if (estimate) {
        print_estimate(people);
    } else {
        if (argc == 6) {
            take_advice(people, argv[5]);
        }
        save_library(people, argv[4]);
    }
    ppr_tasks_free(people);
    ppr_context_free(context);
}
