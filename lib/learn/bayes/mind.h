/* One learner of bayes-ppr.
 *
 * Now and then it thinks again: it works out its beliefs from its counts, turns them into a model,
 * and plans. What it saves is the result: the gauges, the beliefs' estimates and the states'
 * values. A state's Q-values are always one backup from those and from the counts as they stand. */
#pragma once

#include "base/shared_rows.h"
#include "learn/bayes/belief.h"
#include "learn/bayes/layout.h"
#include "learn/bayes/matrix.h"
#include "mdp/domain.h"

#include <math.h>

/* Sums over the states, from which the gauges are set for the next time. */
typedef struct ppr_tallies {
    double odd_rewards, rewarded, odd_moves, moved;
    double gap, gap_weight, misfit, misfit_weight, level, level_weight;
} ppr_tallies;

/* What the learner has measured of its task as a whole. Variances are in squared rewards. */
typedef struct ppr_gauges {
    double steps;
    double mean;            /* Of the rewards seen. */
    double spread;          /* The variance of mean rewards, here or in the sources. Never 0. */
    double range;           /* Of mean rewards. */
    double noise;           /* The variance of one reward. */
    double noise_ratio;     /* Of that to the noise in the sources' logs. */
    double prize;           /* Where every reward is 0 or one prize, that; otherwise 0. */
    double return_noise;    /* The variance of a reward plus its successor's value. */
    double odd_rewards;     /* The share of pairs whose reward contradicts the sources. */
    double odd_moves;       /* Likewise for successors. */
    double gap;             /* The variance of Q-values within a state. */
    double misfit;          /* What the sources' Q-values leave of that. */
    double level_misfit;    /* Likewise, of states' values. */
    double future;          /* How many visits to a state are thought to remain. */
    double doubt;           /* Grows with time, until everything gets checked. */
    double wariness;        /* The same, from 0 to 1. */
    double confidence;      /* How many standard errors a pair is then given. */
    double discount;        /* The one planned with. */
    ppr_estimate elsewhere; /* The value of a state of which nothing is known. */
    ppr_estimate offset;    /* What a state is usually worth beyond the sources' value. */
    ppr_tallies tallies;
    /* Since it last thought: */
    double new_steps;
    double news;   /* How much it may have learned, in nats. */
    double credit; /* How often it can still afford to think for that reason. */
} ppr_gauges;

/* A value, and the same with every bonus on the way. */
typedef struct ppr_worth {
    double mean;
    double hope;
} ppr_worth;

/* With B = reward + discount · Σ chance · value, and level = Σ say · (B − guess) over the state's
 * actions, Q = trust · B + (1 − trust) · (guess + level), and its hope has the bonus besides. */
typedef struct ppr_pair_model {
    double reward;
    double trust;
    double guess;
    double say;
    double bonus;
} ppr_pair_model;

/* What is known of a pair, before it is set beside the state's others. */
typedef struct ppr_pair_view {
    const ppr_pair_counts *counts; /* Null if it was never tried. */
    bool covered;                  /* By models or logs. */
    double reward;
    double bonus;
    double error; /* The variance of B; infinite if there is none. */
    double noise; /* The variance of one step's return. */
    double odd_reward;
    double odd_moves;
    double prior_variance; /* Of its Q-value about the guess and the level. */
    double backup;         /* B. */
} ppr_pair_view;

typedef struct ppr_mind {
    const ppr_bayes_library *library;
    double work; /* Of thinking again, in backups. */
    ppr_gauges *gauges;
    ppr_worth *worth; /* For each state. */
    ppr_posterior models, values, votes;

    /* Work space, which holds nothing between calls. Rows are those of a ppr_mdp, but endings have
     * none. */
    ppr_pair_model *pairs;
    uint32_t *first;
    ppr_shared_rows *space; /* The largest part, so a context's learners share it. */
    uint32_t rows;
    uint32_t *order;
    uint32_t *marks;      /* For each state. */
    ppr_pair_view *views; /* For each action, as are the next two. */
    ppr_worth *q;
    double *scores;
    uint32_t *leaves; /* For the leaves of an expert's largest tree. */
    double *shares;
} ppr_mind;

static inline const ppr_pair_counts *ppr_counts_of(const ppr_agent *agent, uint32_t state,
                                                   uint32_t action) {
    const uint32_t index = ppr_experience_find(agent->experience, state, action);
    return index != PPR_NONE ? &agent->experience->pairs[index] : nullptr;
}

static inline size_t ppr_pair_of(const ppr_agent *agent, const ppr_pair_counts *counts) {
    return (size_t)counts->state * agent->actions + counts->action;
}

#define FOR_ARRIVALS(arrival, agent, counts)                                                       \
    for (const ppr_arrival *(arrival) = ppr_arrival_at(agent, (counts)->arrival);                  \
         (arrival) != nullptr; (arrival) = ppr_arrival_at(agent, (arrival)->older))

static inline const ppr_arrival *ppr_arrival_at(const ppr_agent *agent, uint32_t index) {
    return index != PPR_NONE ? &agent->experience->arrivals[index] : nullptr;
}

/* gauges.c */

/* Measures the rewards' scale and noise. */
void ppr_gauge(const ppr_agent *agent);

/* The variance of one observation of a coordinate of the models, after `count` with this sum; and
 * that of one reward in a cell. */
double ppr_coordinate_noise(const ppr_mind *mind, size_t j, double count, double sum);
double ppr_cell_noise(const ppr_mind *mind, size_t cell);

/* The variance of one step's return from a pair that was tried. */
double ppr_return_noise(const ppr_agent *agent, const ppr_pair_counts *counts);

/* evidence.c: updates each belief from the counts. */
void ppr_update_models(const ppr_agent *agent);
void ppr_update_values(const ppr_agent *agent);
void ppr_update_votes(const ppr_agent *agent);

/* pair.c */

/* Appends a pair's rows to the work space, and describes it. */
void ppr_view_pair(const ppr_agent *agent, uint32_t state, uint32_t action, ppr_pair_view *view);

/* How much a step may change the beliefs about models, in nats. */
double ppr_news(const ppr_agent *agent, const ppr_transition *step);

/* state.c */

/* A state's value by the sources' Q-values, or NaN. */
double ppr_sources_value(const ppr_agent *agent, uint32_t state);

/* Appends a state's rows, and fills in its views and pair models. `tallies` may be null. Returns
 * whether anything is known of the size of its values. */
bool ppr_model_state(const ppr_agent *agent, uint32_t state, ppr_tallies *tallies);

/* plan.c */

/* Models one state, and puts its Q-values in `q`. Returns as ppr_model_state(). */
bool ppr_look_ahead(const ppr_agent *agent, uint32_t state, ppr_worth *best);

/* Thinks again. `effort` multiplies the limit on the planner's sweeps. */
void ppr_think(const ppr_agent *agent, double effort);
