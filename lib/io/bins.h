/* Cutting a column of numbers into bins. */
#pragma once

#include <stdint.h>

/* Writes at most `bins - 1` rising edges for `count` sorted values, and returns how many. */
uint32_t ppr_choose_edges(const double *sorted, uint32_t count, uint32_t bins, double *edges);
