/* A whole new domain: a ladder of habit, climbed by praising or by challenging a person. Which
 * works depends on whether they are competitive, on the rung, and on a trait that nobody sees. */
#include <ppr/ppr.h>

#include <stdio.h>
#include <stdlib.h>

enum { RUNGS = 8, PRAISE = 0, CHALLENGE = 1 };

typedef struct person {
    double competitive; /* A feature, as the index of its label. */
    double grit;
} person;

static ppr_context *context;

static void check(ppr_status status) {
    if (status != PPR_OK) {
        fprintf(stderr, "custom_domain: %s\n", ppr_context_error(context));
        exit(EXIT_FAILURE);
    }
}

/* The dynamics: the library asks once for each state and action. The top rung ends the episode. */
static ppr_status successors(void *user, ppr_context *, uint32_t rung, uint32_t action,
                             ppr_successors *out) {
    const person *who = user;
    const uint32_t suits = who->competitive == 1 && rung >= RUNGS / 2 ? CHALLENGE : PRAISE;
    const double up = (action == suits ? 0.7 : 0.2) + 0.2 * who->grit;
    const bool top = rung + 1 == RUNGS;
    ppr_successors_add(out, top ? PPR_END : rung + 1, up, top ? 1 : 0);
    return ppr_successors_add(out, rung > 0 ? rung - 1 : 0, 1 - up, 0);
}

static ppr_tasks *people(const ppr_domain *domain, const ppr_variables *features, uint64_t seed) {
    ppr_tasks *tasks = nullptr;
    ppr_random *random = nullptr;
    check(ppr_tasks_new(context, domain, features, &tasks));
    check(ppr_random_new(context, seed, &random));
    for (uint32_t task = 0; task < 20; task++) {
        person who = {.competitive = task % 2, .grit = ppr_random_uniform(random)};
        ppr_model model;
        ppr_model_init(&model, sizeof model);
        model.user = &who;
        model.successors = successors;
        ppr_domain *world = nullptr;
        check(ppr_domain_vary(context, domain, &model, &world));
        check(ppr_tasks_add(tasks, nullptr, &who.competitive, nullptr));
        check(ppr_tasks_set_model(tasks, task, world));
        ppr_domain_free(world);
    }
    ppr_random_free(random);
    return tasks;
}

int main(int argc, char **) {
    if (argc > 1) {
        puts("Usage: custom_domain\nCompares methods on the domain in custom_domain.c.");
        return EXIT_SUCCESS;
    }
    check(ppr_context_new(nullptr, &context));
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof options);
    options.states = RUNGS;
    options.actions = 2;
    options.action_names = (const char *[]){"praise", "challenge"};
    options.horizon = 30;
    ppr_domain *domain = nullptr;
    ppr_variables *features = nullptr;
    check(ppr_domain_new(context, &options, nullptr, &domain));
    check(ppr_variables_new(context, &features));
    check(ppr_variables_add_nominal(features, "competitive", (const char *[]){"no", "yes"}, 2, 0));

    ppr_tasks *sources = people(domain, features, 1);
    ppr_tasks *targets = people(domain, features, 2);
    const char *methods[] = {"q", "ppr", nullptr /* The default. */};
    ppr_experiment *results = nullptr;
    check(ppr_experiment_run(context, sources, targets, methods, 3, nullptr, &results));
    for (uint32_t method = 0; method < 3; method++) {
        ppr_summary summary;
        ppr_summary_init(&summary, sizeof summary);
        check(ppr_experiment_summary(context, results, method, &summary));
        printf("%-10s regret %.4f +- %.4f\n", summary.method, summary.regret, summary.regret_ci95);
    }

    ppr_experiment_free(results);
    ppr_tasks_free(targets);
    ppr_tasks_free(sources);
    ppr_variables_free(features);
    ppr_domain_free(domain);
    ppr_context_free(context);
}
