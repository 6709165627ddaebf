/* A person's log as the terms of the two estimators.
 *
 * Each estimate is a discounted sum of weighted means, one for each slot. Slot 0 has what the model
 * expects of each episode, and slot t + 1 has step t: its reward for weighted importance sampling,
 * and the model's error for the doubly robust estimate. */
#pragma once

#include "eval/off_policy.h"

typedef struct ppr_term {
    size_t slot;
    double weight;
    double value[PPR_ESTIMATORS];
    double seen;   /* The weight of its reward: 0 if that is missing, and more if others are. */
    bool terminal; /* Its weight stays in every later slot, with a value of 0. */
} ppr_term;

typedef void ppr_term_sink(void *user, const ppr_term *term);

/* Hands over each term of a person's episodes under `policy`, from ppr_study_policy(). */
void ppr_person_terms(const ppr_study *study, const ppr_person *person, const uint32_t *policy,
                      ppr_term_sink *sink, void *user);
