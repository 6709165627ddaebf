/* What the files of SEAPoT share. docs/seapot.md gives the reconstruction that they follow. */
#pragma once

#include "learn/methods.h"
#include "mdp/change.h"
#include "mdp/similarity.h"

#include <math.h>

enum { RADIUS, PLAN, ALARM, SIGNIFICANCE, VISITS, GIVE_UP, PROMISE };
enum { PLAN_CLOSURE, PLAN_ALL };

/* What the target has shown of a pair. One that is PPR_NONE is taken on trust. */
enum { CONFIRMED, REWARD_CHANGED, MOVES_CHANGED, MARKS };

typedef struct seapot_source {
    ppr_predictor model;
    const double *values;
    const uint32_t *policy;
    const uint32_t *order; /* The states, best first: the order for solving them all. */
    double usual_reward;   /* The median over pairs, or 0 if that is more. */
    double best_value;
} seapot_source;

/* The library. With no sources it has one that knows nothing. */
typedef struct seapot_shared {
    seapot_source *sources;
    uint32_t count;
    uint32_t central; /* The source to start with. */
    double discount;  /* For planning. */
    double reach;     /* The discounted length of an episode that never ends. */
    double least_reward;
    double most_reward;
} seapot_shared;

/* A learner's own numbers, as one array of its store. */
typedef struct seapot_notes {
    double changes;     /* Contradictions since the last review. */
    double changes_due; /* How many bring on the next, */
    double steps;
    double steps_due;   /* or else at which step it comes. */
    double noise;       /* The rewards' variance. */
    double chancy;      /* Non-zero once a pair has been seen to go two ways, or to pay two sums. */
    double given_up;    /* Non-zero while no source is trusted anywhere. */
    double spread;      /* The range of the rewards known. */
    double most_reward; /* The greatest of them. */
    double hope;        /* R-max's value of an unknown pair. */
    double debt;        /* Backups of states made beyond what the steps so far allow for. */
    double good_news;   /* Non-zero if a value has risen so far that distant states should hear. */
} seapot_notes;

typedef struct seapot {
    const ppr_agent *agent;
    const seapot_shared *shared;
    const seapot_source *source;
    /* Saved. */
    seapot_notes *notes;
    uint32_t *chosen;    /* The source's index. */
    double *values;      /* For each state, and then PPR_END. */
    uint32_t *marks;     /* For each pair. */
    uint32_t *abandoned; /* For each state: 0 where the source is no longer trusted. */
    double *residuals;   /* The change detector's window, */
    uint32_t *watched;   /* and the pair behind each of its points. */
    /* Work space. */
    double *scores;
    double *expected; /* A state's features. */
    uint32_t *closure;
    bool *enclosed;
    uint32_t *tallies;
} seapot;

static inline bool seapot_changed(const seapot *self, size_t pair) {
    return self->marks[pair] == REWARD_CHANGED || self->marks[pair] == MOVES_CHANGED;
}

static inline bool seapot_abandoned(const seapot *self, uint32_t state) {
    return self->abandoned[state] != PPR_NONE;
}

static inline size_t seapot_pair(const seapot *self, const ppr_pair_counts *seen) {
    return (size_t)seen->state * self->agent->actions + seen->action;
}

/* Null if the pair was never tried. */
static inline const ppr_pair_counts *seapot_tally(const seapot *self, size_t pair) {
    const ppr_agent *agent = self->agent;
    const uint32_t index = ppr_experience_find(agent->experience, (uint32_t)(pair / agent->actions),
                                               (uint32_t)(pair % agent->actions));
    return index != PPR_NONE ? &agent->experience->pairs[index] : nullptr;
}

/* Whether a pair has been seen to go more than one way. */
static inline bool seapot_forked(const seapot *self, const ppr_pair_counts *seen) {
    const ppr_arrival *arrivals = self->agent->experience->arrivals;
    return seen->arrival != PPR_NONE && arrivals[seen->arrival].older != PPR_NONE;
}

/* The size of rewards, where none may be known yet. */
static inline double seapot_spread(double least, double most) {
    return most > least ? most - least : most != 0 ? fabs(most) : 1;
}

/* The source's values are this exact, as a share of the rewards' spread. */
constexpr double SEAPOT_PRECISION = 1e-9;

/* This share of it is worth risking to look round where the source sees nothing to gain. */
constexpr double SEAPOT_TRIFLE = 1e-3;

/* sources.c */
[[nodiscard]] ppr_status ppr_seapot_build(const ppr_agent *agent, ppr_tasks *sources);
[[nodiscard]] ppr_status ppr_seapot_open(const ppr_agent *agent);

/* How much one pair adds to the difference between two tasks, from 0 to 1. */
static inline double seapot_weigh_gap(ppr_gap gap, double spread) {
    return gap.moves ? 1 : fmin(2 * fabs(gap.reward) / spread, 1);
}

/* model.c: the source's model, patched. */

/* Whether a pair has been tried often enough for its counts to stand alone. */
bool ppr_seapot_known(const seapot *self, const ppr_pair_counts *seen);

/* A pair's backup; NaN if it is not to be taken. */
double ppr_seapot_q(const seapot *self, uint32_t state, uint32_t action);

/* A state's best backup, or 0 if it has none. `action` may be null, and gets PPR_NONE then. */
double ppr_seapot_best(const seapot *self, uint32_t state, uint32_t *action);

/* closure.c: planning. */

/* A value may be off by this share of what it costs to waste a step there. */
constexpr double SEAPOT_TOLERANCE = 0.02;

/* The value of never getting anywhere. */
static inline double seapot_idle_value(const seapot *self) {
    return self->source->usual_reward * self->shared->reach;
}

/* What the source expects to gain over that from a state; 0 if it is next to nothing. */
static inline double seapot_promise(const seapot *self, uint32_t state) {
    const double gain = self->source->values[state] - seapot_idle_value(self);
    const double spread = self->notes->spread;
    return gain > 1e-6 * spread || gain < -SEAPOT_TRIFLE * spread ? gain : 0;
}

static inline double seapot_step_cost(const seapot *self, uint32_t state) {
    const double at_stake = fmax(fabs(self->values[state] - seapot_idle_value(self)),
                                 self->source->values[state] - seapot_idle_value(self));
    return (at_stake + 1e-4 * self->notes->spread) / self->shared->reach;
}

static inline bool seapot_is_off(const seapot *self, uint32_t state, double value) {
    const double error = fabs(value - self->values[state]);
    return error > 4 * SEAPOT_PRECISION * self->notes->spread &&
           error > SEAPOT_TOLERANCE * seapot_step_cost(self, state);
}

/* Plans round a state. Returns the states that were solved or were exits, until the next call. */
const uint32_t *ppr_seapot_replan(seapot *self, uint32_t origin, uint32_t *count);

void ppr_seapot_solve_all(seapot *self);

/* settle.c */

/* Brings a state's value up to date, by planning if it is off by much. */
void ppr_seapot_settle(seapot *self, uint32_t state);

/* Stops trusting the source in a state. */
void ppr_seapot_abandon(seapot *self, uint32_t state);

/* watch.c: change detection. */

/* Marks a pair by its counts. Returns whether they have just taken over from the source. */
bool ppr_seapot_judge(seapot *self, const ppr_pair_counts *seen);

/* Adds a step to the detector's series; at a change, marks the pairs since and plans round them. */
void ppr_seapot_watch(seapot *self, const ppr_transition *step);

/* review.c: choosing a source, or none. */
void ppr_seapot_review(seapot *self, bool afresh);

static inline ppr_doubt seapot_doubt(const seapot *self) {
    return (ppr_doubt){-log(self->agent->parameters[SIGNIFICANCE]), self->notes->noise};
}
