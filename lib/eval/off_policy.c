/* Off-policy evaluation from start to finish, and what it concludes. */
#include "eval/off_policy.h"

#include "base/sized.h"

static const ppr_evaluation_options defaults = {
    .size = sizeof defaults,
    .seed = 1,
    .folds = 5,
    .resamples = 2000,
};

void ppr_evaluation_options_init(ppr_evaluation_options *options, size_t size) {
    ppr_sized_init(options, size, &defaults);
}

void ppr_evaluation_init(ppr_evaluation *evaluation, size_t size) {
    ppr_sized_init(evaluation, size, &(ppr_evaluation){.size = sizeof *evaluation});
}

static ppr_status check_options(ppr_context *ctx, const ppr_evaluation_options *options) {
    if (options->folds < 2 || options->folds > 100) {
        return INVALID(ctx, "there must be from 2 to 100 folds, not %u", options->folds);
    }
    if (options->resamples < 100 || options->resamples > 1'000'000) {
        return INVALID(ctx, "there must be from 100 to 1000000 resamples, not %u",
                       options->resamples);
    }
    return PPR_OK;
}

/* At how many logged decisions the two policies of a comparison differ. */
static uint64_t count_differences(const ppr_study *study, uint32_t estimate) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < study->result.people; i++) {
        const ppr_person *person = &study->people[i];
        const ppr_steps *log = person->log;
        const uint32_t *first =
            ppr_study_policy(study, person, ppr_first_policy(estimate), person->fold);
        const uint32_t *second =
            ppr_study_policy(study, person, ppr_second_policy(estimate), person->fold);
        for (size_t row = 0; row < log->rows; row++) {
            count += ppr_insisted(first, log, row) != ppr_insisted(second, log, row);
        }
    }
    return count;
}

static int32_t compare(ppr_study *study, uint32_t estimate, double ci95) {
    const uint64_t differences = count_differences(study, estimate);
    if (estimate == PPR_ESTIMATE_PERSONALISED_OVER_POOLED) {
        study->result.differences = differences;
    }
    const int32_t first = study->result.finding[ppr_first_policy(estimate)];
    const int32_t second = study->result.finding[ppr_second_policy(estimate)];
    if (first < 0 || second < 0) {
        return first < 0 ? first : second;
    }
    if (differences == 0) {
        return PPR_FINDING_SAME;
    }
    /* Where rewards never vary, the interval is no wider than rounding. */
    const double *estimates = study->estimates.of[PPR_ROBUST];
    if (fabs(estimates[estimate]) <= ci95 + 1e-9 * fabs(estimates[PPR_ESTIMATE_LOGGED])) {
        return PPR_FINDING_UNCLEAR;
    }
    return estimates[estimate] > 0 ? PPR_FINDING_BETTER : PPR_FINDING_WORSE;
}

static void conclude(ppr_study *study, const ppr_figures *ci95) {
    ppr_evaluation *result = &study->result;
    for (uint32_t i = 0; i < PPR_ESTIMATES; i++) {
        if (i >= PPR_POLICIES) {
            result->finding[i] = compare(study, i, ci95->of[PPR_ROBUST][i]);
        }
        const bool supported = result->finding[i] >= 0;
        result->estimate[i] = supported ? study->estimates.of[PPR_ROBUST][i] : NAN;
        result->ci95[i] = supported ? ci95->of[PPR_ROBUST][i] : NAN;
        result->weighted[i] = supported ? study->estimates.of[PPR_WEIGHTED][i] : NAN;
        result->weighted_ci95[i] = supported ? ci95->of[PPR_WEIGHTED][i] : NAN;
    }
}

static ppr_status evaluate(ppr_study *study) {
    TRY(check_options(study->pool.ctx, &study->options));
    TRY(ppr_study_survey(study));
    for (uint32_t fold = 0; fold < study->result.folds; fold++) {
        TRY(ppr_study_fit(study, fold));
        TRY(ppr_study_advise(study, fold));
    }
    TRY(ppr_study_estimate(study));
    ppr_figures ci95 = {};
    TRY(ppr_study_intervals(study, &ci95));
    conclude(study, &ci95);
    return PPR_OK;
}

ppr_status ppr_evaluate(ppr_context *context, ppr_tasks *people,
                        const ppr_evaluation_options *options, ppr_evaluation *evaluation) {
    REQUIRE(context, context);
    REQUIRE(context, evaluation);
    TRY(ppr_tasks_check_owner(context, "people", people));
    TRY(ppr_sized_check(context, "ppr_evaluation", evaluation));
    ppr_study study = {
        .pool = {.ctx = context},
        .tasks = people,
        .domain = people->domain,
        .options = defaults,
        .result = {.size = sizeof study.result, .discount = people->domain->discount},
    };
    TRY(ppr_sized_read(context, "ppr_evaluation_options", options, &study.options));
    const ppr_status status = evaluate(&study);
    ppr_pool_clear(&study.pool);
    TRY(status);
    return ppr_sized_write(context, "ppr_evaluation", evaluation, &study.result);
}
