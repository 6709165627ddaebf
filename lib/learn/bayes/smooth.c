/* Sparse logs leave each pair's mean reward in doubt. An action that helps a little everywhere then
 * shows only across states, so the means are drawn towards  level(state) + effect(action),  by as
 * much as they are seen to fit it (empirical Bayes). */
#include "learn/bayes/layout.h"
#include "learn/bayes/matrix.h"
#include "mdp/domain.h"

#include <math.h>
#include <string.h>

typedef struct additive {
    const ppr_fit *fit;
    double *effect[2]; /* For each state, and for each action. */
    double *weight[2];
    double *sum;
    double misfit; /* The variance of true means about the sum. */
} additive;

/* A pair's logged coordinate, or PPR_NONE; `place` gets its state and action. */
static uint32_t logged(const ppr_fit *fit, size_t pair, size_t place[2]) {
    const uint32_t j = fit->prior.cell_coordinate[pair];
    place[0] = pair / fit->agent->actions;
    place[1] = pair % fit->agent->actions;
    return j != PPR_NONE && fit->prior.coordinate[j].noise > 0 ? j : PPR_NONE;
}

static double gap_of(const additive *a, uint32_t j, const size_t place[2]) {
    return a->fit->prior.coordinate[j].mean - a->effect[0][place[0]] - a->effect[1][place[1]];
}

static void backfit(const additive *a, size_t side) {
    const ppr_fit *fit = a->fit;
    const size_t count = side == 0 ? fit->agent->states : fit->agent->actions;
    memset(a->sum, 0, count * sizeof *a->sum);
    memset(a->weight[side], 0, count * sizeof *a->sum);
    for (size_t pair = 0, place[2]; pair < ppr_domain_pairs(fit->agent->domain); pair++) {
        const uint32_t j = logged(fit, pair, place);
        if (j != PPR_NONE) {
            const double weight = 1 / (fit->mean_doubt[j] + a->misfit);
            a->sum[place[side]] += weight * gap_of(a, j, place);
            a->weight[side][place[side]] += weight;
        }
    }
    for (size_t i = 0; i < count; i++) {
        a->effect[side][i] += a->weight[side][i] > 0 ? a->sum[i] / a->weight[side][i] : 0;
    }
}

/* The method of moments, allowing for what the fit took out of each gap. */
static double find_misfit(const additive *a) {
    const ppr_fit *fit = a->fit;
    double excess = 0;
    double room = 0;
    double freedom = 1;
    for (size_t pair = 0, place[2]; pair < ppr_domain_pairs(fit->agent->domain); pair++) {
        const uint32_t j = logged(fit, pair, place);
        if (j != PPR_NONE) {
            const double weight = 1 / (fit->mean_doubt[j] + a->misfit);
            const double left =
                (1 - weight / a->weight[0][place[0]]) * (1 - weight / a->weight[1][place[1]]);
            excess += weight * (ppr_square(gap_of(a, j, place)) - left * fit->mean_doubt[j]);
            room += weight * left;
            freedom += left;
        }
    }
    /* An excess of up to a standard error is put down to chance. */
    const double beyond = excess - sqrt(2 * freedom) * (a->misfit == 0);
    return freedom > 1.001 ? ppr_at_least(beyond / room, 0) : 0;
}

/* One round of backfitting each source's level, in units of the rewards' deviations. */
static void find_levels(const ppr_fit *fit, double *level, double *weight) {
    const ppr_prior *prior = &fit->prior;
    memset(level, 0, prior->sources * sizeof *level);
    memset(weight, 0, prior->sources * sizeof *weight);
    for (size_t j = 0; j < prior->coordinates && prior->kind[j] == PPR_CELL_AMOUNT; j++) {
        const ppr_coordinate *c = &prior->coordinate[j];
        const double unit = sqrt(c->variance + c->noise);
        for (size_t i = 0; c->noise > 0 && i < prior->sources; i++) {
            const double say = unit / (c->own + fit->error[j * prior->sources + i]);
            level[i] += say * fit->residual[j * prior->sources + i];
            weight[i] += say * unit;
        }
    }
    double mean = 0;
    for (size_t i = 0; i < prior->sources; i++) {
        level[i] /= weight[i] + 1;
        mean += level[i] / prior->sources;
    }
    for (size_t i = 0; i < prior->sources; i++) {
        level[i] -= mean;
    }
}

/* Compares actions within sources. If the least active people are nudged the most, plain means make
 * nudging look harmful. */
static ppr_status allow_for_levels(const ppr_fit *fit) {
    const ppr_prior *prior = &fit->prior;
    double *level = NEW(fit->pool, double, prior->sources);
    double *weight = NEW(fit->pool, double, prior->sources);
    TRY(ppr_pool_check(fit->pool));
    for (int round = 0; round < 6; round++) {
        find_levels(fit, level, weight);
        for (size_t j = 0; j < prior->coordinates && prior->kind[j] == PPR_CELL_AMOUNT; j++) {
            ppr_coordinate *c = &prior->coordinate[j];
            double *residual = &fit->residual[j * prior->sources];
            const double unit = sqrt(c->variance + c->noise);
            double sum = 0;
            double total = 0;
            for (size_t i = 0; c->noise > 0 && i < prior->sources; i++) {
                const double say = 1 / (c->own + fit->error[j * prior->sources + i]);
                sum += say * (residual[i] - unit * level[i]);
                total += say;
            }
            const double shift = total > 0 ? sum / total : 0;
            c->mean += shift;
            for (size_t i = 0; i < prior->sources; i++) {
                residual[i] -= shift;
            }
        }
    }
    return PPR_OK;
}

ppr_status ppr_fit_smooth(ppr_fit *fit) {
    TRY(allow_for_levels(fit));
    const size_t states = fit->agent->states;
    const size_t actions = fit->agent->actions;
    additive a = {fit,
                  {NEW(fit->pool, double, states), NEW(fit->pool, double, actions)},
                  {NEW(fit->pool, double, states), NEW(fit->pool, double, actions)},
                  NEW(fit->pool, double, states + actions),
                  0};
    TRY(ppr_pool_check(fit->pool));
    for (int round = 1; round <= 24; round++) {
        backfit(&a, 0);
        backfit(&a, 1);
        a.misfit = round % 8 == 0 ? find_misfit(&a) : a.misfit;
    }
    for (size_t pair = 0, place[2]; pair < ppr_domain_pairs(fit->agent->domain); pair++) {
        const uint32_t j = logged(fit, pair, place);
        if (j != PPR_NONE) {
            const double pull = fit->mean_doubt[j] / (fit->mean_doubt[j] + a.misfit);
            fit->prior.coordinate[j].mean -= pull * gap_of(&a, j, place);
        }
    }
    return PPR_OK;
}
