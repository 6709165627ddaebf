/* Sparse logs leave each pair's mean reward in doubt. An action that helps a little everywhere then
 * shows only across states, so the means are drawn towards  level(state) + effect(action),  by as
 * much as they are seen to fit it (empirical Bayes). */
#include "base/sort.h"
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
    uint8_t tier;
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
        if (j != PPR_NONE && fit->tier[j] == a->tier) {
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
        if (j != PPR_NONE && fit->tier[j] == a->tier) {
            const double weight = 1 / (fit->mean_doubt[j] + a->misfit);
            const double left =
                (1 - weight / a->weight[0][place[0]]) * (1 - weight / a->weight[1][place[1]]);
            excess += weight * (ppr_square(gap_of(a, j, place)) - left * fit->mean_doubt[j]);
            room += weight * left;
            freedom += left;
        }
    }
    /* An excess of up to two standard errors is put down to chance. */
    const double beyond = excess - 2 * sqrt(2 * freedom) * (a->misfit == 0);
    return freedom > 1.001 ? ppr_at_least(beyond / room, 0) : 0;
}

static void smooth_tier(additive *a) {
    const ppr_fit *fit = a->fit;
    a->misfit = 0;
    for (int round = 1; round <= 24; round++) {
        backfit(a, 0);
        backfit(a, 1);
        a->misfit = round % 8 == 0 ? find_misfit(a) : a->misfit;
    }
    for (size_t pair = 0, place[2]; pair < ppr_domain_pairs(fit->agent->domain); pair++) {
        const uint32_t j = logged(fit, pair, place);
        if (j != PPR_NONE && fit->tier[j] == a->tier) {
            const double pull = fit->mean_doubt[j] / (fit->mean_doubt[j] + a->misfit);
            fit->prior.coordinate[j].mean -= pull * gap_of(a, j, place);
        }
    }
}

ppr_status ppr_fit_smooth(ppr_fit *fit) {
    TRY(ppr_fit_allow_for_levels(fit));
    const size_t states = fit->agent->states;
    const size_t actions = fit->agent->actions;
    additive a = {fit,
                  {NEW(fit->pool, double, states), NEW(fit->pool, double, actions)},
                  {NEW(fit->pool, double, states), NEW(fit->pool, double, actions)},
                  NEW(fit->pool, double, states + actions),
                  0,
                  0};
    TRY(ppr_pool_check(fit->pool));
    for (; a.tier < PPR_TIERS; a.tier++) {
        smooth_tier(&a);
    }
    return PPR_OK;
}

static bool is_rarer(const void *a, const void *b, const void *steps) {
    return ((const double *)steps)[*(const uint32_t *)a] <
           ((const double *)steps)[*(const uint32_t *)b];
}

ppr_status ppr_fit_tiers(ppr_fit *fit) {
    constexpr size_t LEAST_STATES = 40; /* In a tier. */
    const ppr_prior *prior = &fit->prior;
    const size_t actions = fit->agent->actions;
    fit->tier = NEW(fit->pool, uint8_t, prior->coordinates);
    double *steps = NEW(fit->pool, double, fit->agent->states);
    uint32_t *states = NEW(fit->pool, uint32_t, fit->agent->states);
    TRY(ppr_pool_check(fit->pool));
    size_t count = 0;
    size_t place[2];
    for (uint32_t state = 0; state < fit->agent->states; state++) {
        for (size_t pair = state * actions; pair < (state + 1) * actions; pair++) {
            const size_t j = logged(fit, pair, place);
            for (size_t i = 0; j != PPR_NONE && i < prior->sources; i++) {
                const double error = fit->error[j * prior->sources + i];
                steps[state] += error > 0 ? prior->coordinate[j].noise / error : 0;
            }
        }
        states[count] = state;
        count += steps[state] > 0;
    }
    ppr_sort(states, count, sizeof *states, is_rarer, steps);
    const size_t tiers = count / LEAST_STATES < PPR_TIERS ? count / LEAST_STATES : PPR_TIERS;
    for (size_t i = 0; i < count; i++) {
        for (size_t action = 0; action < actions; action++) {
            const uint32_t j = logged(fit, states[i] * actions + action, place);
            if (j != PPR_NONE) {
                fit->tier[j] = (uint8_t)(i * tiers / count);
            }
        }
    }
    return PPR_OK;
}
