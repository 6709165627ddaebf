#include "trials.h"

#include <math.h>

constexpr uint32_t STATES = 3;
constexpr uint32_t MOST_FEATURES = 10;

static const double state_reward[STATES] = {10, 11, 13};
static const double nudge_chance[STATES] = {0.6, 0.5, 0.3};

/* A nudge mostly leads on to the next state, and waiting mostly stays. Else any state follows. */
constexpr double AS_EXPECTED = 0.6;

/* OK() is too slow to use at every step. */
static void require(ppr_status status) {
    if (status != PPR_OK) {
        OK(status);
    }
}

static double effect_of(const trial_plan *plan, uint32_t state, double feature) {
    return (state == 1 ? -plan->effect : plan->effect) + (2 * feature - 1) * plan->by_feature;
}

/* Of mean 0 and variance 1. */
static double log_normal(ppr_random *random, double sigma) {
    return expm1(sigma * ppr_random_normal(random) - sigma * sigma / 2) /
           sqrt(expm1(sigma * sigma));
}

typedef struct participant {
    double features[MOST_FEATURES];
    double level;
    double effect;
    double drift; /* In the chance of a nudge. */
    uint32_t task;
} participant;

static void play_episode(const trial_plan *plan, participant *who, ppr_random *random,
                         ppr_tasks *people) {
    uint32_t state = ppr_random_below(random, STATES);
    int32_t ending = PPR_CONTINUES;
    for (uint32_t step = 1; ending == PPR_CONTINUES; step++) {
        const double noise = plan->heavy_tails ? log_normal(random, 1) : ppr_random_normal(random);
        const double chance = nudge_chance[state] + who->drift;
        const bool human = ppr_random_uniform(random) < plan->overriding;
        const uint32_t action = human ? noise > 0 : ppr_random_uniform(random) < chance;
        const double gain = action * (effect_of(plan, state, who->features[0]) + who->effect);
        const bool missing = ppr_random_uniform(random) < action * plan->missing;
        uint32_t next = ppr_random_uniform(random) < AS_EXPECTED ? (state + action) % STATES
                                                                 : ppr_random_below(random, STATES);
        if (ppr_random_uniform(random) < action * plan->ending) {
            ending = PPR_TERMINAL;
            next = PPR_END;
        } else if (step == plan->length || ppr_random_uniform(random) < plan->cutting) {
            ending = PPR_CUT_OFF;
            next = PPR_NONE;
        }
        const double reward = missing ? NAN : state_reward[state] + who->level + gain + noise;
        const double probability = human ? NAN : action == 1 ? chance : 1 - chance;
        const ppr_log row = {sizeof row, 1, &state, &action, &reward, &next, &ending, &probability};
        require(ppr_tasks_add_log(people, who->task, &row));
        if (plan->adaptive && action == 1) {
            who->drift = gain + noise > 0 ? 0.2 : -0.15;
        }
        state = next;
    }
}

static ppr_tasks *new_trial(const trial_plan *plan) {
    DECLARE(ppr_domain_options, options);
    options.states = STATES;
    options.actions = 2;
    options.discount = plan->discount;
    options.horizon = plan->length;
    options.starts = (const double[]){1.0 / 3, 1.0 / 3, 1.0 / 3};
    ppr_domain *domain = nullptr;
    ppr_variables *variables = nullptr;
    ppr_tasks *people = nullptr;
    require(ppr_domain_new(ctx, &options, nullptr, &domain));
    require(ppr_variables_new(ctx, &variables));
    for (uint32_t i = 0; i < plan->features; i++) {
        require(ppr_variables_add_nominal(variables, (char[]){(char)('a' + i), '\0'},
                                          (const char *[]){"no", "yes"}, 2, 0));
    }
    require(ppr_tasks_new(ctx, domain, variables, &people));
    ppr_variables_free(variables);
    ppr_domain_free(domain);
    return people;
}

ppr_tasks *simulate_trial(const trial_plan *plan, uint64_t seed) {
    ppr_tasks *people = new_trial(plan);
    ppr_random *random = nullptr;
    require(ppr_random_new(ctx, seed, &random));
    for (uint32_t person = 0; person < plan->people; person++) {
        participant who = {.level = plan->baselines *
                                    log_normal(random, plan->wild_baselines ? 1 : 0.5)};
        who.effect = plan->by_person * ppr_random_normal(random);
        for (uint32_t i = 0; i < plan->features; i++) {
            who.features[i] = ppr_random_below(random, 2);
        }
        require(ppr_tasks_add(people, nullptr, who.features, &who.task));
        const uint32_t episodes = 1 + ppr_random_below(random, 2 * plan->episodes - 1);
        for (uint32_t episode = 0; episode < episodes; episode++) {
            play_episode(plan, &who, random, people);
        }
    }
    ppr_random_free(random);
    return people;
}

/* By backward induction, given the chance of a nudge in each state. */
static double true_value(const trial_plan *plan, double feature, const double *nudging,
                         uint64_t steps) {
    const double good_noise = plan->heavy_tails ? erfc(0.5 / sqrt(2)) / 2 : 0.5;
    double values[STATES] = {};
    double mean = 0;
    while (steps-- > 0) {
        double earlier[STATES];
        for (uint32_t state = 0; state < STATES; state++) {
            const double chance =
                plan->overriding * good_noise + (1 - plan->overriding) * nudging[state];
            const double waited = AS_EXPECTED * values[state] + (1 - AS_EXPECTED) * mean;
            const double nudged =
                AS_EXPECTED * values[(state + 1) % STATES] + (1 - AS_EXPECTED) * mean;
            earlier[state] =
                state_reward[state] + chance * effect_of(plan, state, feature) +
                plan->discount * ((1 - chance) * waited + chance * (1 - plan->ending) * nudged);
        }
        memcpy(values, earlier, sizeof values);
        mean = (values[0] + values[1] + values[2]) / STATES;
    }
    return mean;
}

double logged_value(const trial_plan *plan, uint64_t steps) {
    return true_value(plan, 0.5, nudge_chance, steps);
}

double advised_value(const trial_plan *plan, ppr_tasks *people, const char *method,
                     uint64_t steps) {
    ppr_library *library = nullptr;
    require(ppr_library_build(ctx, people, method, &library));
    const uint32_t kinds = 1U << plan->features;
    double sum = 0;
    for (uint32_t kind = 0; kind < kinds; kind++) {
        double features[MOST_FEATURES] = {};
        for (uint32_t i = 0; i < plan->features; i++) {
            features[i] = (kind >> i) & 1U;
        }
        ppr_learner *learner = nullptr;
        require(ppr_learner_new(ctx, library, features, kind, &learner));
        double nudging[STATES];
        for (uint32_t state = 0; state < STATES; state++) {
            uint32_t action = PPR_NONE;
            require(ppr_learner_advise(learner, state, &action));
            nudging[state] = action == PPR_NONE ? nudge_chance[state] : action;
        }
        ppr_learner_free(learner);
        sum += true_value(plan, features[0], nudging, steps);
    }
    ppr_library_free(library);
    return sum / kinds;
}
