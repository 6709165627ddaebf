#pragma once

#include <math.h>
#include <stdint.h>

/* Turns scores into chances in proportion to exp(score * sharpness), in place. An infinite
 * sharpness shares everything among the best. NaN marks an item that must get nothing; at least one
 * must be a number. Scores are measured from the best, so none can overflow. */
static inline void ppr_softmax(double *scores, uint32_t count, double sharpness) {
    double best = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        best = scores[i] > best ? scores[i] : best;
    }
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        const bool graded = sharpness < INFINITY && scores[i] < best && scores[i] > -INFINITY;
        scores[i] = graded ? exp((scores[i] - best) * sharpness) : scores[i] == best;
        sum += scores[i];
    }
    const double scale = 1 / sum;
    for (uint32_t i = 0; i < count; i++) {
        scores[i] *= scale;
    }
}

/* base^exponent by squaring: quick, and the same bits everywhere. */
static inline double ppr_power(double base, uint64_t exponent) {
    double result = 1;
    for (; exponent > 0; exponent /= 2) {
        result *= exponent % 2 == 1 ? base : 1;
        base *= base;
    }
    return result;
}
