/* The little dense linear algebra that bayes-ppr needs. Matrices are stored by rows. */
#pragma once

#include "base/pool.h"

/* Added in four strands, which the processor can overlap, and always in the same order. */
static inline double ppr_dot(const double *a, const double *b, size_t count) {
    double strands[4] = {};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        for (size_t lane = 0; lane < 4; lane++) {
            strands[lane] += a[i + lane] * b[i + lane];
        }
    }
    double sum = (strands[0] + strands[2]) + (strands[1] + strands[3]);
    for (; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

static inline void ppr_add_scaled(double *restrict to, double factor, const double *restrict from,
                                  size_t count) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        for (size_t lane = 0; lane < 4; lane++) {
            to[i + lane] += factor * from[i + lane];
        }
    }
    for (; i < count; i++) {
        to[i] += factor * from[i];
    }
}

static inline double ppr_square(double x) {
    return x * x;
}

/* Unlike fmax() these are one instruction. A NaN in `x` gives the bound. */
static inline double ppr_at_least(double x, double least) {
    return x > least ? x : least;
}

static inline double ppr_at_most(double x, double most) {
    return x < most ? x : most;
}

static inline double ppr_within(double x, double least, double most) {
    return ppr_at_most(ppr_at_least(x, least), most);
}

/* Makes row `index` of unit length and orthogonal to the rows before it, which are so already. If
 * nothing is left of it, it becomes 0 and the result is false. */
bool ppr_orthonormalise(double *rows, size_t index, size_t length);

/* Replaces the lower triangle of a covariance, of numbers whose size is about 1, by its Cholesky
 * factor L, and returns log det L. */
double ppr_cholesky(double *matrix, size_t size);

/* Solves L x = vector in place. */
void ppr_solve_lower(const double *factor, size_t size, double *vector);

/* Copies the lower triangle to the upper. */
void ppr_mirror(double *matrix, size_t size);

/* Finds the `count` leading right singular vectors of a matrix, as rows, roughly in order. */
[[nodiscard]] ppr_status ppr_principal_axes(ppr_pool *pool, const double *matrix, size_t rows,
                                            size_t length, size_t count, double **axes);
