/* The memory and time of a method with 10⁴ states, 4 actions and 200 sources that all differ in
 * every reward and, given a second argument, in every chance too. */
#include "bench.h"

#include <math.h>
#include <stdio.h>

constexpr uint32_t STATES = 10000;
constexpr uint32_t ACTIONS = 4;
constexpr uint32_t SOURCES = 200;
constexpr uint32_t TRAITS = 8;
constexpr uint32_t HORIZON = 100;
constexpr uint32_t EPISODES = 30;

typedef struct person {
    ppr_random *random;
    double traits[TRAITS]; /* The first two are its features. */
    bool own_chances;
} person;

static ppr_status successors(void *user, ppr_context *, uint32_t state, uint32_t action,
                             ppr_successors *out) {
    const person *who = user;
    const uint32_t pair = state * ACTIONS + action;
    const double trait = who->traits[(state + action) % TRAITS];
    const double reward = sin(pair) * trait + 0.1 * ppr_random_normal(who->random);
    const double chance = who->own_chances ? 0.5 + 0.4 * tanh(cos(pair) * trait) : 0.8;
    ppr_successors_add(out, (7 * state + 13 * action + 1) % STATES, chance, reward);
    return ppr_successors_add(out, (state + 1) % STATES, 1 - chance, reward);
}

static ppr_domain *draw_world(person *who) {
    DECLARE(ppr_domain_options, options);
    options.states = STATES;
    options.actions = ACTIONS;
    options.discount = 0.9;
    options.horizon = HORIZON;
    for (uint32_t i = 0; i < TRAITS; i++) {
        who->traits[i] = ppr_random_normal(who->random);
    }
    DECLARE(ppr_model, model);
    model.user = who;
    model.successors = successors;
    ppr_domain *world = nullptr;
    check(ppr_domain_new(context, &options, &model, &world));
    return world;
}

int main(int argc, char **argv) {
    person who = {.own_chances = argc > 2};
    ppr_variables *features = nullptr;
    ppr_tasks *sources = nullptr;
    check(ppr_context_new(nullptr, &context));
    check(ppr_random_new(context, 1, &who.random));
    check(ppr_variables_new(context, &features));
    check(ppr_variables_add_numeric(features, "first", nullptr, 0, 0));
    check(ppr_variables_add_numeric(features, "second", nullptr, 0, 0));
    ppr_domain *world = draw_world(&who);
    check(ppr_tasks_new(context, world, features, &sources));
    for (uint32_t task = 0; task < SOURCES; task++) {
        check(ppr_tasks_add(sources, nullptr, who.traits, nullptr));
        check(ppr_tasks_set_model(sources, task, world));
        ppr_domain_free(world);
        world = draw_world(&who);
    }

    ppr_library *library = nullptr;
    ppr_learner *learner = nullptr;
    const double start = now();
    check(ppr_library_build(context, sources, argc > 1 ? argv[1] : nullptr, &library));
    const double built = now();
    const uint64_t before = ppr_context_memory(context);
    check(ppr_learner_new(context, library, who.traits, 1, &learner));
    const double made = now();
    check(ppr_learner_run(learner, world, EPISODES, nullptr));
    const double each = (now() - made) / EPISODES;
    printf("library %.1f s, new learner %.1f ms, episode %.3f ms, decision %.2f us, %.2f MB\n",
           built - start, 1e3 * (made - built), 1e3 * each, 1e6 * each / HORIZON,
           (double)(ppr_context_memory(context) - before) / 1e6);
    ppr_learner_free(learner);
    ppr_library_free(library);
    ppr_domain_free(world);
    ppr_tasks_free(sources);
    ppr_variables_free(features);
    ppr_random_free(who.random);
    ppr_context_free(context);
}
