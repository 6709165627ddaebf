/* Intervals by resampling people: a studentised bootstrap of their influences. With few
 * people or long tails, percentiles of the resampled estimates themselves are too close together.
 */
#include "base/parallel.h"
#include "base/random.h"
#include "base/sort.h"
#include "eval/off_policy.h"

/* A resample that misses the few people who matter has no spread at all, so it is given this share
 * of the sample's. */
constexpr double LEAST_VARIANCE = 1.0 / 16;

typedef struct bootstrap {
    const ppr_study *study;
    ppr_figures mean;
    ppr_figures squares; /* About the mean. */
    ppr_figures *ratios; /* For each resample, its error in its own standard errors. */
} bootstrap;

static ppr_status resample(ppr_context *, void *data, size_t index, uint32_t) {
    const bootstrap *self = data;
    const ppr_study *study = self->study;
    const uint32_t people = study->result.people;
    ppr_random random = ppr_random_start(ppr_seed_split(~study->options.seed, index));
    ppr_figures sums = {};
    ppr_figures squares = {};
    for (uint32_t i = 0; i < people; i++) {
        const ppr_figures *drawn = &study->influence[ppr_random_below(&random, people)];
        for (uint32_t by = 0; by < PPR_ESTIMATORS; by++) {
            for (uint32_t of = 0; of < PPR_ESTIMATES; of++) {
                const double gap = drawn->of[by][of] - self->mean.of[by][of];
                sums.of[by][of] += gap;
                squares.of[by][of] += gap * gap;
            }
        }
    }
    for (uint32_t by = 0; by < PPR_ESTIMATORS; by++) {
        for (uint32_t of = 0; of < PPR_ESTIMATES; of++) {
            const double sum = sums.of[by][of];
            const double variance = fmax(squares.of[by][of] - sum * sum / people,
                                         LEAST_VARIANCE * self->squares.of[by][of]);
            self->ratios[index].of[by][of] =
                variance > 0 ? sum / sqrt(variance * people / (people - 1)) : 0;
        }
    }
    return PPR_OK;
}

static bool smaller(const void *a, const void *b, const void *) {
    return *(const double *)a < *(const double *)b;
}

ppr_status ppr_study_intervals(ppr_study *study, ppr_figures *ci95) {
    ppr_context *ctx = study->pool.ctx;
    const uint32_t people = study->result.people;
    const uint32_t count = study->options.resamples;
    bootstrap self = {study, .ratios = NEW(&study->pool, ppr_figures, count)};
    double *ratios = NEW(&study->pool, double, count);
    TRY(ppr_pool_check(&study->pool));
    for (uint32_t by = 0; by < PPR_ESTIMATORS; by++) {
        for (uint32_t of = 0; of < PPR_ESTIMATES; of++) {
            ppr_sample sample = {};
            for (uint32_t i = 0; i < people; i++) {
                ppr_sample_add(&sample, study->influence[i].of[by][of]);
            }
            self.mean.of[by][of] = sample.mean;
            self.squares.of[by][of] = sample.squares;
        }
    }
    TRY(ppr_parallel(ctx, "resampling people", count, ppr_workers(ctx, count), resample, &self));
    for (uint32_t by = 0; by < PPR_ESTIMATORS; by++) {
        for (uint32_t of = 0; of < PPR_ESTIMATES; of++) {
            for (uint32_t i = 0; i < count; i++) {
                ratios[i] = self.ratios[i].of[by][of];
            }
            ppr_sort(ratios, count, sizeof *ratios, smaller, nullptr);
            /* Both sides get the longer tail, which skewed samples need. */
            const double tail = fmax(-ratios[count / 40], ratios[count - 1 - count / 40]);
            const double errors = fmax(tail, ppr_student_975(people - 1));
            ci95->of[by][of] =
                errors * sqrt(self.squares.of[by][of] * (1 + study->instability.of[by][of]));
        }
    }
    return PPR_OK;
}
