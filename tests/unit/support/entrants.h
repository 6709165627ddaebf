/* Every method, on every kind of source, in one small family of tasks. */
#pragma once

#include "worlds.h"

/* The last state is terminal, and action 1 is unavailable in state 2. */
enum { RING_STATES = 5, RING_ACTIONS = 3, RING_HORIZON = 6 };

/* Rewards are `scale` times `offset` plus a number from 0 to 1. */
typedef struct ring_kind {
    double discount;
    double offset;
    double scale;
} ring_kind;

constexpr ring_kind USUAL_RING = {0.9, 0, 1};

/* Adds a task whose model these `successors` list. Its first feature, if any, is `kind`. */
void add_modelled(ppr_tasks *tasks, double kind, typeof((ppr_model){}.successors) successors,
                  void *user);

/* Tasks with a model, a nominal feature and a numeric one; the fourth has neither's value. */
ppr_tasks *ring_tasks(ring_kind kind, uint32_t count, uint64_t seed);

typedef struct entrant {
    const char *method;
    const char *label; /* The method and the kind of source, for messages. */
    ppr_tasks *sources;
    ppr_tasks *targets;
    const ppr_library *library;
    const ppr_domain *world; /* The first target's. */
} entrant;

/* Replaces `ctx` by one that has a user's method and counts its allocations, and puts it back. */
void enter_contest(uint32_t threads);
void leave_contest(void);
extern _Atomic uint64_t allocations;

/* The context's methods, then the other forms of the built-in ones, and then null. */
const char *entrant_method(uint32_t index);

/* Checks each method on models and on no sources, and on whichever of Q-values, policies, logs and
 * a mix of them it does not refuse. */
void for_each_entrant(ring_kind kind, void (*check)(const entrant *who));

/* A learner for the first target. */
ppr_learner *entrant_learner(const entrant *who, uint64_t seed);

/* Draws what follows an action in `world`, at `step` of an episode. */
ppr_outcome ring_answer(const ppr_domain *world, ppr_random *random, uint32_t state,
                        const ppr_decision *decision, uint32_t step);

/* Assertions that name `who`. Check's own write to a file each time they pass, which is slow. */
#define HOLDS(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            ck_abort_msg("%s: not so that %s (%s)", who->label, #condition,                        \
                         ppr_context_error(ctx));                                                  \
        }                                                                                          \
    } while (0)
#define WORKS(call) HOLDS((call) == PPR_OK)

#define NEAR(got, wanted) ck_assert_double_eq_tol(got, wanted, 1e-6)

/* For domains of at most RING_ACTIONS actions. */
double value_of(ppr_learner *learner, uint32_t state, uint32_t action);
double chance_of(ppr_learner *learner, uint32_t state, uint32_t action);
