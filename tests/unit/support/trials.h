/* Simulated trials in which every policy's true value is known.
 *
 * There are three states, and two actions of which 1 is a nudge. People have features of two labels
 * each, all equally likely, and only the first can matter. */
#pragma once

#include "support.h"

typedef struct trial_plan {
    const char *method;
    uint32_t people;
    uint32_t features;
    uint32_t episodes; /* For each person, on average. */
    uint32_t length;   /* Of an episode that is neither ended nor cut off early. */
    double discount;
    double effect;     /* Of a nudge in states 0 and 2; in state 1 it is the opposite. */
    double by_feature; /* Added to a nudge's effect, or taken from it, by the first feature. */
    double by_person;  /* The deviation of what is added to it by something unrecorded. */
    double baselines;  /* The deviation of people's levels, which are skewed. */
    double ending;     /* The chance that a nudge ends the episode. */
    double cutting;    /* The chance that a step is cut off. */
    double missing;    /* The chance that a nudge's reward is missing. */
    double overriding; /* The chance that a human chooses, who nudges if the reward will be good. */
    bool heavy_tails;  /* The noise is log-normal, not Gaussian. Its variance is 1 either way. */
    bool wild_baselines; /* Their logarithm has deviation 1, not 0.5. */
    bool adaptive;       /* The chance of a nudge follows the person's last reward after one. */
} trial_plan;

ppr_tasks *simulate_trial(const trial_plan *plan, uint64_t seed);

/* The true mean over everyone who might have taken part, of the first `steps` decisions under the
 * advice of a library built from `people` by `method`. */
double advised_value(const trial_plan *plan, ppr_tasks *people, const char *method, uint64_t steps);

/* Likewise for the trial's own policy, which must not be adaptive. */
double logged_value(const trial_plan *plan, uint64_t steps);
