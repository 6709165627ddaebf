/* The product partition model as a learner uses it: on a sliding window, at a bounded cost. */
#pragma once

#include <ppr/change.h>

constexpr uint32_t PPR_CHANGE_WINDOW = 16;

/* Given at most one cut in a window of points, the posterior probability that there is one and that
 * the series rose at it. *start becomes the likeliest first point after it. */
double ppr_change_rise(const double *series, double variance_floor, uint32_t *start);
