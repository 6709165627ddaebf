#include "learn/bayes/matrix.h"

#include "base/context.h"
#include "base/random.h"

#include <math.h>
#include <string.h>

bool ppr_orthonormalise(double *rows, size_t index, size_t length) {
    double *row = &rows[index * length];
    const double before = ppr_dot(row, row, length);
    for (size_t other = 0; other < index; other++) {
        const double *axis = &rows[other * length];
        ppr_add_scaled(row, -ppr_dot(row, axis, length), axis, length);
    }
    const double after = ppr_dot(row, row, length);
    const double scale = after > 1e-14 * before ? 1 / sqrt(after) : 0;
    for (size_t i = 0; i < length; i++) {
        row[i] *= scale;
    }
    return scale > 0;
}

double ppr_cholesky(double *matrix, size_t size) {
    double log_determinant = 0;
    for (size_t i = 0; i < size; i++) {
        double *row = &matrix[i * size];
        for (size_t j = 0; j < i; j++) {
            row[j] = (row[j] - ppr_dot(row, &matrix[j * size], j)) / matrix[j * size + j];
        }
        row[i] = sqrt(ppr_at_least(row[i] - ppr_dot(row, row, i), 1e-12));
        log_determinant += log(row[i]);
    }
    return log_determinant;
}

void ppr_solve_lower(const double *factor, size_t size, double *vector) {
    for (size_t i = 0; i < size; i++) {
        vector[i] = (vector[i] - ppr_dot(&factor[i * size], vector, i)) / factor[i * size + i];
    }
}

void ppr_mirror(double *matrix, size_t size) {
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < i; j++) {
            matrix[j * size + i] = matrix[i * size + j];
        }
    }
}

/* Orthogonal iteration. Axes of nearly equal weight stay mixed, which does a covariance no harm. */
ppr_status ppr_principal_axes(ppr_pool *pool, const double *matrix, size_t rows, size_t length,
                              size_t count, double **axes) {
    constexpr uint32_t ROUNDS = 16;
    double *now = NEW(pool, double, ppr_times(count, length));
    double *next = NEW(pool, double, ppr_times(count, length));
    TRY(ppr_pool_check(pool));
    ppr_random random = ppr_random_start(0);
    for (size_t i = 0; i < count * length; i++) {
        now[i] = ppr_random_unit(&random) - 0.5;
    }
    for (uint32_t round = 0; round < ROUNDS; round++) {
        TRY(ppr_progress(pool->ctx, "finding factors", round, ROUNDS));
        memset(next, 0, count * length * sizeof *next);
        for (size_t i = 0; i < rows; i++) {
            const double *row = &matrix[i * length];
            for (size_t k = 0; k < count; k++) {
                ppr_add_scaled(&next[k * length], ppr_dot(row, &now[k * length], length), row,
                               length);
            }
        }
        for (size_t k = 0; k < count; k++) {
            ppr_orthonormalise(next, k, length);
        }
        memcpy(now, next, count * length * sizeof *next);
    }
    *axes = now;
    return PPR_OK;
}
