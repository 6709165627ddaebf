/* Every CSV reader, on one file that stands in for all of theirs. */
#include "fuzz.h"

#include <stdio.h>

static const char *const family_files[] = {"transitions.csv", "rewards.csv", "starts.csv",
                                           "tasks.csv"};

/* The files go in the current folder. A form feed starts the next of the family's. */
static void write_files(const char *text, size_t length) {
    const char *end = text + length;
    for (size_t i = 0; i < 4; i++) {
        const char *stop = memchr(text, '\f', (size_t)(end - text));
        FILE *file = fopen(family_files[i], "wb");
        if (file == nullptr) {
            abort();
        }
        fwrite(text, 1, (size_t)((stop != nullptr ? stop : end) - text), file);
        fclose(file);
        text = stop != nullptr ? stop + 1 : end;
    }
}

static ppr_status ignore(void *, uint64_t, const char *) {
    return PPR_OK;
}

static void try_trial(ppr_context *context, const ppr_csv_options *options, size_t length) {
    ppr_csv_trial trial;
    ppr_csv_trial_init(&trial, sizeof trial);
    trial.action = "action";
    trial.reward = "reward";
    trial.state = (const char *[]){"state"};
    trial.state_count = 1;
    trial.order = "time";
    trial.available = "available";
    trial.idle = "wait";
    trial.probability = "probability";
    trial.chance_of = length % 2 == 0 ? PPR_CHANCE_OF_ACTION : PPR_CHANCE_OF_NUDGE;
    trial.episode_length = length % 3;
    ppr_tasks *tasks = nullptr;
    succeeded(context, ppr_csv_read_trial(context, family_files[0], options, &trial, &tasks));
    ppr_tasks_free(tasks);
}

static void try_input(ppr_context *context, char *text, size_t length) {
    write_files(text, length);
    const char *path = family_files[0];
    ppr_csv_options options;
    ppr_csv_options_init(&options, sizeof options);
    options.note = ignore;
    ppr_tree *tree = nullptr;
    succeeded(context,
              ppr_csv_fit_tree(context, path, "action", &options, nullptr, &tree, nullptr));
    ppr_tree_free(tree);
    options.features = (const char *[]){"age"};
    options.feature_count = 1;
    try_trial(context, &options, length);

    ppr_domain *domain = nullptr;
    ppr_tasks *sets[3] = {};
    if (succeeded(context, ppr_csv_read_domain(context, path, nullptr, &domain))) {
        succeeded(context, ppr_csv_read_sources(context, path, &options, domain, &sets[0]));
    }
    succeeded(context, ppr_csv_read_family(context, ".", nullptr, &sets[1], &sets[2]));
    ppr_domain_free(domain);
    for (size_t i = 0; i < 3; i++) {
        ppr_tasks_free(sets[i]);
    }
}
