#include "base/encoding/decoder.h"
#include "base/encoding/encoder.h"
#include "eval/experiment.h"

#include <float.h>
#include <string.h>

static ppr_status put_experiment(ppr_encoder *out, const void *handle) {
    const ppr_experiment *experiment = handle;
    REQUIRE(out->ctx, experiment);
    const ppr_experiment_options *options = &experiment->options;
    const size_t runs = options->part_runs;
    ppr_put_word(out, options->seed);
    ppr_put_real(out, options->threshold);
    ppr_put_number(out, options->episodes);
    ppr_put_number(out, options->runs);
    ppr_put_number(out, options->first_run);
    ppr_put_number(out, runs);
    ppr_put_word(out, experiment->targets);
    ppr_put_number(out, experiment->methods);
    ppr_put_array(out, PPR_ITEM_REAL, experiment->best_return, runs);
    ppr_put_array(out, PPR_ITEM_REAL, experiment->random_return, runs);
    for (uint32_t method = 0; method < experiment->methods; method++) {
        const ppr_results *results = &experiment->results[method];
        ppr_put_text(out, results->method);
        ppr_put_word(out, results->library);
        ppr_put_real(out, results->seconds);
        ppr_put_real(out, results->build_seconds);
        for (int measure = PPR_MEASURE_RETURN; measure <= PPR_MEASURE_REGRET; measure++) {
            ppr_put_array(out, PPR_ITEM_REAL, results->measures[measure], runs * options->episodes);
        }
        for (size_t run = 0; run < runs; run++) {
            ppr_put_number(out, results->steps[run]);
        }
    }
    return PPR_OK;
}

static ppr_status get_sizes(ppr_decoder *in, ppr_experiment *experiment) {
    ppr_experiment_options *options = &experiment->options;
    options->size = sizeof *options;
    options->seed = ppr_get_word(in);
    options->threshold = ppr_get_real(in);
    options->episodes = (uint32_t)ppr_get_number(in, PPR_MAX_ROWS, "its episodes");
    options->runs = (uint32_t)ppr_get_number(in, PPR_MAX_ROWS, "its runs");
    options->first_run = ppr_get_below(in, options->runs, "its runs");
    options->part_runs = ppr_get_below(in, options->runs - options->first_run + 1, "its runs");
    experiment->targets = ppr_get_word(in);
    experiment->methods = ppr_get_count(in, 25ULL + options->part_runs, "its methods");
    TRY(in->status);
    return ppr_decoder_claim(in, ppr_times(ppr_times(options->part_runs, options->episodes),
                                           2ULL * experiment->methods));
}

static ppr_status get_experiment(ppr_decoder *in, const void *, const void **handle) {
    ppr_experiment *experiment = nullptr;
    TRY(NEW_HANDLE(in->ctx, experiment, nullptr));
    TRY(ppr_decoder_hold(in, experiment));
    *handle = experiment;
    TRY(get_sizes(in, experiment));
    TRY(ppr_experiment_make_room(experiment));
    const size_t runs = experiment->options.part_runs;
    ppr_get_into(in, PPR_ITEM_REAL, experiment->best_return, runs);
    ppr_get_into(in, PPR_ITEM_REAL, experiment->random_return, runs);
    for (uint32_t method = 0; method < experiment->methods; method++) {
        ppr_results *results = &experiment->results[method];
        const char *name = ppr_get_text(in);
        results->method = ppr_pool_string(&experiment->handle.pool, name, strlen(name));
        TRY(ppr_pool_check(&experiment->handle.pool));
        results->library = ppr_get_word(in);
        results->seconds = ppr_get_within(in, 0, DBL_MAX, "its times");
        results->build_seconds = ppr_get_within(in, 0, DBL_MAX, "its times");
        for (int measure = PPR_MEASURE_RETURN; measure <= PPR_MEASURE_REGRET; measure++) {
            ppr_get_into(in, PPR_ITEM_REAL, results->measures[measure],
                         runs * experiment->options.episodes);
        }
        for (size_t run = 0; run < runs; run++) {
            results->steps[run] = ppr_get_number(in, UINT64_MAX, "a run's steps");
        }
    }
    return in->status;
}

ppr_status ppr_experiment_save(ppr_context *context, const ppr_experiment *experiment,
                               const char *path) {
    return ppr_encode_file(context, PPR_SAVED_EXPERIMENT, put_experiment, experiment, path);
}

ppr_status ppr_experiment_load(ppr_context *context, const char *path,
                               ppr_experiment **experiment) {
    return ppr_decode_file(context, PPR_SAVED_EXPERIMENT, get_experiment, nullptr, path,
                           (void *)experiment);
}

ppr_status ppr_experiment_to_bytes(ppr_context *context, const ppr_experiment *experiment,
                                   void *buffer, size_t capacity, size_t *needed) {
    return ppr_encode_bytes(context, PPR_SAVED_EXPERIMENT, put_experiment, experiment, buffer,
                            capacity, needed);
}

ppr_status ppr_experiment_from_bytes(ppr_context *context, const void *bytes, size_t length,
                                     ppr_experiment **experiment) {
    return ppr_decode_bytes(context, PPR_SAVED_EXPERIMENT, get_experiment, nullptr, bytes, length,
                            (void *)experiment);
}
