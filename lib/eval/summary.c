/* An experiment's summaries, differences and curves. */
#include "base/sized.h"
#include "eval/experiment.h"
#include "eval/statistics.h"

#include <math.h>

void ppr_summary_init(ppr_summary *summary, size_t size) {
    ppr_sized_init(summary, size, &(ppr_summary){.size = sizeof *summary});
}

void ppr_difference_init(ppr_difference *difference, size_t size) {
    ppr_sized_init(difference, size, &(ppr_difference){.size = sizeof *difference});
}

uint32_t ppr_experiment_methods(const ppr_experiment *experiment) {
    return experiment != nullptr ? experiment->methods : 0;
}

uint32_t ppr_experiment_episodes(const ppr_experiment *experiment) {
    return experiment != nullptr ? experiment->options.episodes : 0;
}

static ppr_status check_method(ppr_context *ctx, const ppr_experiment *experiment,
                               uint32_t method) {
    REQUIRE(ctx, experiment);
    return ppr_check_index(ctx, "method", method, experiment->methods);
}

/* Taken about the first value, so that the mean of equal ones is exact. */
static double mean_of(const double *values, uint32_t count, size_t stride) {
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += values[i * stride] - values[0];
    }
    return values[0] + sum / count;
}

/* The runs' means of a measure, less those of `other` unless that is PPR_NONE. */
static ppr_sample over_runs(const ppr_experiment *self, int32_t measure, uint32_t method,
                            uint32_t other) {
    const uint32_t episodes = self->options.episodes;
    ppr_sample sample = {};
    for (size_t run = 0; run < self->options.part_runs; run++) {
        double value =
            mean_of(&self->results[method].measures[measure][run * episodes], episodes, 1);
        if (other != PPR_NONE) {
            value -= mean_of(&self->results[other].measures[measure][run * episodes], episodes, 1);
        }
        ppr_sample_add(&sample, value);
    }
    return sample;
}

static ppr_sample at_episode(const ppr_experiment *self, int32_t measure, uint32_t method,
                             uint32_t episode) {
    const double *values = self->results[method].measures[measure];
    ppr_sample sample = {};
    for (size_t run = 0; run < self->options.part_runs; run++) {
        ppr_sample_add(&sample, values[run * self->options.episodes + episode]);
    }
    return sample;
}

ppr_status ppr_experiment_summary(ppr_context *context, const ppr_experiment *experiment,
                                  uint32_t method, ppr_summary *summary) {
    TRY(check_method(context, experiment, method));
    const ppr_experiment_options *options = &experiment->options;
    const ppr_results *results = &experiment->results[method];
    const ppr_sample returns = over_runs(experiment, PPR_MEASURE_RETURN, method, PPR_NONE);
    const ppr_sample regrets = over_runs(experiment, PPR_MEASURE_REGRET, method, PPR_NONE);
    const double best = mean_of(experiment->best_return, options->part_runs, 1);
    const double gap = best - mean_of(experiment->random_return, options->part_runs, 1);
    ppr_summary result = {
        .size = sizeof result,
        .method = results->method,
        .mean_return = returns.mean,
        .mean_return_ci95 = ppr_sample_ci95(&returns),
        .optimal_return = best,
        .regret = regrets.mean,
        .regret_ci95 = ppr_sample_ci95(&regrets),
        .jump_start = gap - at_episode(experiment, PPR_MEASURE_REGRET, method, 0).mean,
        .episodes_to_threshold = NAN,
        .seconds = results->seconds,
        .build_seconds = results->build_seconds,
    };
    for (uint32_t episode = 0; episode < options->episodes; episode++) {
        const double regret = mean_of(&results->measures[PPR_MEASURE_REGRET][episode],
                                      options->part_runs, options->episodes);
        if (regret <= (1 - options->threshold) * gap) {
            result.episodes_to_threshold = episode + 1;
            break;
        }
    }
    for (uint32_t run = 0; run < options->part_runs; run++) {
        result.steps += results->steps[run];
    }
    return ppr_sized_write(context, "ppr_summary", summary, &result);
}

ppr_status ppr_experiment_difference(ppr_context *context, const ppr_experiment *experiment,
                                     uint32_t method, uint32_t other, ppr_difference *difference) {
    TRY(check_method(context, experiment, method));
    TRY(check_method(context, experiment, other));
    const ppr_sample returns = over_runs(experiment, PPR_MEASURE_RETURN, method, other);
    const ppr_sample regrets = over_runs(experiment, PPR_MEASURE_REGRET, method, other);
    const ppr_difference result = {
        .size = sizeof result,
        .mean_return = returns.mean,
        .mean_return_ci95 = ppr_sample_ci95(&returns),
        .regret = regrets.mean,
        .regret_ci95 = ppr_sample_ci95(&regrets),
    };
    return ppr_sized_write(context, "ppr_difference", difference, &result);
}

ppr_status ppr_experiment_curve(ppr_context *context, const ppr_experiment *experiment,
                                uint32_t method, int32_t measure, double *means, double *ci95) {
    TRY(check_method(context, experiment, method));
    if (measure != PPR_MEASURE_RETURN && measure != PPR_MEASURE_REGRET) {
        return INVALID(context, "%d is not a measure", measure);
    }
    for (uint32_t episode = 0; episode < experiment->options.episodes; episode++) {
        const ppr_sample sample = at_episode(experiment, measure, method, episode);
        if (means != nullptr) {
            means[episode] = sample.mean;
        }
        if (ci95 != nullptr) {
            ci95[episode] = ppr_sample_ci95(&sample);
        }
    }
    return PPR_OK;
}
