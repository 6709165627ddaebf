/* Holding one pair of a model against another model, or against what was seen. */
#pragma once

#include "mdp/domain.h"
#include "mdp/experience.h"

#include <ppr/similarity.h>

/* What a model predicts. It owns nothing. */
typedef struct ppr_predictor {
    ppr_table table;
    const uint8_t *terminal; /* States whose rows do not count; may be null. */
    uint32_t states;
    uint32_t actions;
} ppr_predictor;

/* The rows of a pair run from `first` up to `end`. */
typedef struct ppr_rows {
    uint32_t first;
    uint32_t end;
} ppr_rows;

/* A model's chance of one successor, and its reward then. */
typedef struct ppr_prediction {
    double chance;
    double reward;
} ppr_prediction;

/* How one pair differs. */
typedef struct ppr_gap {
    double distance; /* Jensen and Shannon's. */
    double reward;   /* How much more the target pays; 0 if noise or rounding explains it. */
    bool moves;      /* The dynamics differ beyond noise and rounding. */
} ppr_gap;

/* What counts must beat to show a difference. */
typedef struct ppr_doubt {
    double log_odds; /* -log(significance). */
    double noise;    /* The rewards' variance; see ppr_reward_noise(). */
} ppr_doubt;

static inline ppr_predictor ppr_predictor_of(const ppr_domain *domain) {
    return (ppr_predictor){domain->table, domain->terminal, domain->states, domain->actions};
}

static inline ppr_rows ppr_predictor_rows(const ppr_predictor *model, size_t pair) {
    const bool ended = model->terminal != nullptr && model->terminal[pair / model->actions];
    return ended ? (ppr_rows){}
                 : (ppr_rows){model->table.first[pair], model->table.first[pair + 1]};
}

/* Whether a row's successor ends the episode. */
static inline bool ppr_predictor_ends(const ppr_predictor *model, uint32_t next) {
    const uint32_t *first = model->table.first;
    return next == model->states || (model->terminal != nullptr && model->terminal[next]) ||
           first[(size_t)next * model->actions] == first[(next + 1ULL) * model->actions];
}

/* All terminal successors share one chance, since a log may or may not say which it was. */
ppr_prediction ppr_predict(const ppr_predictor *model, size_t pair, uint32_t next, bool terminal);

/* A pair's mean reward, or 0 if it has no rows. `variance` may be null. */
double ppr_predict_reward(const ppr_predictor *model, size_t pair, double *variance);

ppr_gap ppr_gap_between(const ppr_predictor *source, const ppr_predictor *target, size_t pair);

/* The gap to the tally `seen` of `experience`. */
ppr_gap ppr_gap_seen(const ppr_predictor *source, const ppr_experience *experience,
                     const ppr_pair_counts *seen, ppr_doubt doubt);

/* How rewards have varied among steps that went the same way, widened where those are few. */
double ppr_reward_noise(const ppr_experience *experience);
