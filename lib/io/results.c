/* An experiment's results as CSV. */
#include "base/number.h"
#include "eval/experiment.h"
#include "io/field.h"

#include <math.h>

/* Ends a row with these numbers. One that is not known is left empty. */
static void write_numbers(ppr_text *text, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ppr_text_format(text, ",%s", isnan(numbers[i]) ? "" : ppr_number_text(numbers[i]).text);
    }
    ppr_text_add(text, "\n");
}

static ppr_status write_summary(ppr_context *ctx, const ppr_experiment *experiment,
                                ppr_text *text) {
    ppr_text_add(text, "method,mean_return,optimal_return,regret,regret_ci95,steps,seconds,"
                       "mean_return_ci95,jump_start,episodes_to_threshold,build_seconds\n");
    for (uint32_t method = 0; method < experiment->methods; method++) {
        ppr_summary s = {.size = sizeof s};
        TRY(ppr_experiment_summary(ctx, experiment, method, &s));
        const double row[] = {s.mean_return,      s.optimal_return, s.regret,
                              s.regret_ci95,      (double)s.steps,  s.seconds,
                              s.mean_return_ci95, s.jump_start,     s.episodes_to_threshold,
                              s.build_seconds};
        ppr_csv_write_text(text, s.method);
        write_numbers(text, row, sizeof row / sizeof *row);
    }
    return PPR_OK;
}

static ppr_status write_curves(ppr_pool *scratch, const ppr_experiment *experiment,
                               ppr_text *text) {
    const size_t episodes = experiment->options.episodes;
    double *returns = NEW(scratch, double, 2 * episodes);
    double *regrets = NEW(scratch, double, 2 * episodes);
    TRY(ppr_pool_check(scratch));
    ppr_text_add(text, "method,episode,mean_return,ci95,regret,regret_ci95\n");
    for (uint32_t method = 0; method < experiment->methods; method++) {
        TRY(ppr_experiment_curve(scratch->ctx, experiment, method, PPR_MEASURE_RETURN, returns,
                                 returns + episodes));
        TRY(ppr_experiment_curve(scratch->ctx, experiment, method, PPR_MEASURE_REGRET, regrets,
                                 regrets + episodes));
        for (size_t i = 0; i < episodes; i++) {
            const double row[] = {(double)i + 1, returns[i], returns[episodes + i], regrets[i],
                                  regrets[episodes + i]};
            ppr_csv_write_text(text, experiment->results[method].method);
            write_numbers(text, row, sizeof row / sizeof *row);
        }
    }
    return PPR_OK;
}

static ppr_status write_differences(ppr_context *ctx, const ppr_experiment *experiment,
                                    ppr_text *text) {
    ppr_text_add(text, "method,other,mean_return,mean_return_ci95,regret,regret_ci95\n");
    for (uint32_t method = 0; method < experiment->methods; method++) {
        for (uint32_t other = method + 1; other < experiment->methods; other++) {
            ppr_difference d = {.size = sizeof d};
            TRY(ppr_experiment_difference(ctx, experiment, method, other, &d));
            const double row[] = {d.mean_return, d.mean_return_ci95, d.regret, d.regret_ci95};
            ppr_csv_write_text(text, experiment->results[method].method);
            ppr_text_add(text, ",");
            ppr_csv_write_text(text, experiment->results[other].method);
            write_numbers(text, row, sizeof row / sizeof *row);
        }
    }
    return PPR_OK;
}

static ppr_status write_table(ppr_pool *scratch, const ppr_experiment *experiment, int32_t table,
                              ppr_text *text) {
    switch (table) {
    case PPR_TABLE_SUMMARY:
        return write_summary(scratch->ctx, experiment, text);
    case PPR_TABLE_CURVES:
        return write_curves(scratch, experiment, text);
    case PPR_TABLE_DIFFERENCES:
        return write_differences(scratch->ctx, experiment, text);
    default:
        return INVALID(scratch->ctx, "%d is not one of an experiment's tables", table);
    }
}

ppr_status ppr_experiment_csv(ppr_context *context, const ppr_experiment *experiment, int32_t table,
                              char *buffer, size_t capacity, size_t *needed) {
    REQUIRE(context, experiment);
    ppr_text text = ppr_text_start(buffer, capacity);
    ppr_pool scratch = {.ctx = context};
    const ppr_status status = write_table(&scratch, experiment, table, &text);
    ppr_pool_clear(&scratch);
    TRY(status);
    return ppr_text_finish(context, &text, needed);
}
