/* The program of docs/tutorial-research.md: a domain of your own, and a fair comparison. */
#include <ppr/ppr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ppr_context *context;

static void check(ppr_status status) {
    if (status != PPR_OK) {
        fprintf(stderr, "%s\n", context ? ppr_context_error(context) : ppr_status_name(status));
        exit(1);
    }
}

enum { MORNING, NOON, EVENING, TIMES };
enum { WAIT, REMIND, ACTIONS };

/* `user` points to the one time of day at which this person welcomes a reminder. */
static double chance_of_drink(const void *user, uint32_t time, uint32_t action) {
    if (action == WAIT) {
        return 0.4;
    }
    return time == *(const uint32_t *)user ? 0.9 : 0.1;
}

static ppr_status list(void *user, ppr_context *, uint32_t time, uint32_t action,
                       ppr_successors *successors) {
    uint32_t next = time == EVENING ? PPR_END : time + 1;
    return ppr_successors_add(successors, next, 1, chance_of_drink(user, time, action));
}

static ppr_status simulate(void *user, ppr_context *, void *, ppr_random *random, uint32_t time,
                           uint32_t action, ppr_step *step) {
    step->reward = ppr_random_uniform(random) < chance_of_drink(user, time, action);
    step->next_state = time == EVENING ? PPR_END : time + 1;
    return PPR_OK;
}

static ppr_tasks *make_people(uint32_t count, bool simulated) {
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof options);
    options.states = TIMES;
    options.state_names = (const char *[]){"morning", "noon", "evening"};
    options.actions = ACTIONS;
    options.action_names = (const char *[]){"wait", "remind"};
    options.discount = 1;
    options.horizon = TIMES;
    options.noise = PPR_NOISE_BERNOULLI;
    ppr_domain *day;
    check(ppr_domain_new(context, &options, nullptr, &day));

    ppr_variables *features;
    check(ppr_variables_new(context, &features));
    check(ppr_variables_add_nominal(features, "job", (const char *[]){"desk", "outdoors"}, 2, 0));
    ppr_tasks *people;
    check(ppr_tasks_new(context, day, features, &people));

    static uint32_t welcome[] = {MORNING, EVENING}; /* By job. It outlives the simulators. */
    for (uint32_t i = 0; i < count; i++) {
        ppr_model model;
        ppr_model_init(&model, sizeof model);
        model.user = &welcome[i % 2];
        if (simulated) {
            model.step = simulate;
        } else {
            model.successors = list;
        }
        ppr_domain *world;
        check(ppr_domain_vary(context, day, &model, &world));
        uint32_t person;
        check(ppr_tasks_add(people, nullptr, (double[]){i % 2}, &person));
        check(ppr_tasks_set_model(people, person, world));
        ppr_domain_free(world);
    }
    ppr_variables_free(features);
    ppr_domain_free(day);
    return people;
}

static void print_table(const ppr_experiment *experiment, int32_t table) {
    size_t size;
    check(ppr_experiment_csv(context, experiment, table, nullptr, 0, &size));
    char *text;
    check(ppr_context_allocate(context, size, 1, (void **)&text));
    check(ppr_experiment_csv(context, experiment, table, text, size, nullptr));
    fputs(text, stdout);
    ppr_context_deallocate(context, text);
}

int main(int argc, char **argv) {
    const char *flag = argc == 2 ? argv[1] : "";
    bool simulated = strcmp(flag, "--simulator") == 0;
    bool curves = strcmp(flag, "--curves") == 0;
    if (argc > 1 && !simulated && !curves) {
        bool help = strcmp(flag, "--help") == 0;
        fputs("Usage: tutorial_research [--curves | --simulator]\n"
              "Compares three methods on reminders to drink water, and prints CSV.\n",
              help ? stdout : stderr);
        return !help;
    }
    check(ppr_context_new(nullptr, &context));

    ppr_tasks *sources = make_people(20, false);
    ppr_tasks *targets = make_people(2, simulated);
    const char *methods[] = {"bayes-ppr", "ppr", "q"};
    ppr_experiment *experiment;
    check(ppr_experiment_run(context, sources, targets, methods, 3, nullptr, &experiment));
    print_table(experiment, curves ? PPR_TABLE_CURVES : PPR_TABLE_SUMMARY);

    ppr_experiment_free(experiment);
    ppr_tasks_free(targets);
    ppr_tasks_free(sources);
    ppr_context_free(context);
}
