/* Some people are simply more active than others, whatever is done. That level must not be taken
 * for an effect of the actions that they happened to be given. */
#include "learn/bayes/fit.h"
#include "learn/bayes/matrix.h"

#include <math.h>
#include <string.h>

/* A level's unit is the deviation of a state's logged rewards, so it favours no action there. */
static void find_units(const ppr_fit *fit) {
    const ppr_prior *prior = &fit->prior;
    const size_t actions = fit->agent->actions;
    for (size_t j = 0; j < prior->coordinates; j++) {
        const ppr_coordinate *c = &prior->coordinate[j];
        const bool logged = prior->kind[j] == PPR_CELL_AMOUNT && c->noise > 0;
        fit->unit[j] = logged ? sqrt(c->variance + c->noise) : 0;
    }
    for (size_t state = 0; state < fit->agent->states; state++) {
        const uint32_t *row = &prior->cell_coordinate[state * actions];
        double sum = 0;
        double count = 0;
        for (size_t action = 0; action < actions; action++) {
            sum += row[action] != PPR_NONE ? fit->unit[row[action]] : 0;
            count += row[action] != PPR_NONE && fit->unit[row[action]] > 0;
        }
        for (size_t action = 0; action < actions; action++) {
            if (row[action] != PPR_NONE && fit->unit[row[action]] > 0) {
                fit->unit[row[action]] = sum / count;
            }
        }
    }
}

/* One round of backfitting each source's level. */
static void find_levels(const ppr_fit *fit, double *level, double *weight) {
    const ppr_prior *prior = &fit->prior;
    memset(level, 0, prior->sources * sizeof *level);
    memset(weight, 0, prior->sources * sizeof *weight);
    for (size_t j = 0; j < prior->coordinates && prior->kind[j] == PPR_CELL_AMOUNT; j++) {
        const ppr_coordinate *c = &prior->coordinate[j];
        const double unit = fit->unit[j];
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
ppr_status ppr_fit_allow_for_levels(const ppr_fit *fit) {
    const ppr_prior *prior = &fit->prior;
    double *level = NEW(fit->pool, double, prior->sources);
    double *weight = NEW(fit->pool, double, prior->sources);
    TRY(ppr_pool_check(fit->pool));
    for (int round = 0; round < 6; round++) {
        find_levels(fit, level, weight);
        for (size_t j = 0; j < prior->coordinates && prior->kind[j] == PPR_CELL_AMOUNT; j++) {
            ppr_coordinate *c = &prior->coordinate[j];
            double *residual = &fit->residual[j * prior->sources];
            const double unit = fit->unit[j];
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

ppr_status ppr_fit_take_levels(ppr_fit *fit) {
    const ppr_prior *prior = &fit->prior;
    double *level = NEW(fit->pool, double, prior->sources);
    double *weight = NEW(fit->pool, double, prior->sources);
    fit->unit = NEW(fit->pool, double, prior->coordinates);
    TRY(ppr_pool_check(fit->pool));
    find_units(fit);
    find_levels(fit, level, weight);
    double share = 0;
    double logged = 0;
    for (size_t j = 0; j < prior->coordinates; j++) {
        const double unit = fit->unit[j];
        share += unit > 0 ? prior->coordinate[j].variance / unit / unit : 0;
        logged += unit > 0;
    }
    if (logged < 2 ||
        ppr_dot(level, level, prior->sources) / prior->sources < 0.6 * share / logged) {
        return PPR_OK;
    }
    fit->level = level;
    for (size_t j = 0; j < prior->coordinates; j++) {
        ppr_add_scaled(&fit->residual[j * prior->sources], -fit->unit[j], level, prior->sources);
    }
    return PPR_OK;
}

void ppr_fit_restore_levels(const ppr_fit *fit) {
    const ppr_prior *prior = &fit->prior;
    const size_t sources = prior->sources;
    double slopes[PPR_MOST_TERMS] = {};
    double variance = ppr_dot(fit->level, fit->level, sources) / (double)sources;
    for (size_t m = 0; m < prior->terms; m++) {
        const double *term = &fit->terms[m * sources];
        const double size = ppr_at_least(ppr_dot(term, term, sources), 1e-300);
        const double slope = ppr_dot(term, fit->level, sources) / size;
        /* The James-Stein estimate, as the term was chosen for its fit. */
        slopes[m] = slope * ppr_at_least(1 - 2 * variance / size / (slope * slope), 0);
        ppr_add_scaled(fit->level, -slopes[m], term, sources);
        variance = ppr_dot(fit->level, fit->level, sources) / (double)sources;
    }
    for (size_t j = 0; j < prior->coordinates; j++) {
        const double unit = fit->unit[j];
        ppr_add_scaled(&fit->residual[j * sources], unit, fit->level, sources);
        ppr_add_scaled(&fit->slopes[j * prior->terms], unit, slopes, prior->terms);
        prior->coordinate[j].own += unit * unit * variance;
    }
}
