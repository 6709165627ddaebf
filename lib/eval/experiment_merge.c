/* Joining the parts of an experiment. */
#include "base/hash.h"
#include "base/sort.h"
#include "eval/experiment.h"
#include "transfer/tasks.h"

#include <string.h>

/* Targets mostly share their arrays, so each one's hash is kept until another takes its place. */
typedef struct hashed {
    const void *bytes;
    uint64_t hash;
} hashed;

static uint64_t hash_shared(hashed *last, const void *bytes, size_t length) {
    if (bytes != last->bytes) {
        *last = (hashed){bytes, bytes != nullptr ? ppr_hash(bytes, length, 0) : 0};
    }
    return last->hash;
}

static uint64_t hash_model(hashed *last, const ppr_domain *model, uint64_t seed) {
    const ppr_table *table = &model->table;
    const size_t pairs = ppr_domain_pairs(model);
    const size_t rows = table->first != nullptr ? table->first[pairs] : 0;
    const uint64_t parts[] = {
        model->horizon,
        (uint64_t)model->noise,
        ppr_hash(&model->noise_sd, sizeof(double), 0),
        hash_shared(&last[0], model->start_state, model->start_count * sizeof(uint32_t)),
        hash_shared(&last[1], model->start_chance, model->start_count * sizeof(double)),
        hash_shared(&last[2], model->available, pairs),
        hash_shared(&last[3], model->terminal, model->states),
        hash_shared(&last[4], table->first, (pairs + 1) * sizeof(uint32_t)),
        hash_shared(&last[5], table->next, rows * sizeof(uint32_t)),
        hash_shared(&last[6], table->probability, rows * sizeof(double)),
        hash_shared(&last[7], table->row_reward, rows * sizeof(double)),
        hash_shared(&last[8], table->pair_reward, pairs * sizeof(double)),
        hash_shared(&last[9], table->arrival_reward, (model->states + 1ULL) * sizeof(double)),
    };
    return ppr_hash(parts, sizeof parts, seed);
}

uint64_t ppr_targets_hash(const ppr_tasks *targets, uint32_t count) {
    const size_t feature_bytes = ppr_variables_count(targets->variables) * sizeof(double);
    hashed last[10] = {};
    uint64_t hash = 0;
    for (uint32_t task = 0; task < count; task++) {
        hash = ppr_hash(ppr_tasks_features(targets, task), feature_bytes, hash);
        hash = hash_model(last, targets->items[task].model, hash);
    }
    return hash;
}

/* What two parts differ in, or null. */
static const char *difference(const ppr_experiment *a, const ppr_experiment *b) {
    if (a->options.seed != b->options.seed) {
        return "seeds";
    }
    if (a->options.runs != b->options.runs || a->options.episodes != b->options.episodes) {
        return "numbers of runs or episodes";
    }
    if (a->options.threshold != b->options.threshold) {
        return "thresholds";
    }
    if (a->methods != b->methods) {
        return "methods";
    }
    for (uint32_t method = 0; method < a->methods; method++) {
        if (strcmp(a->results[method].method, b->results[method].method) != 0) {
            return "methods";
        }
        if (a->results[method].library != b->results[method].library) {
            return "libraries, so their sources differ";
        }
    }
    return a->targets != b->targets ? "targets" : nullptr;
}

static bool starts_before(const void *a, const void *b, const void *) {
    return (*(const ppr_experiment *const *)a)->options.first_run <
           (*(const ppr_experiment *const *)b)->options.first_run;
}

/* Sorts `parts`, which must be of one experiment and have each of its runs once. */
static ppr_status check_parts(ppr_context *ctx, const ppr_experiment **parts, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (parts[i] == nullptr) {
            return INVALID(ctx, "part %u is NULL", i);
        }
        const char *what = difference(parts[0], parts[i]);
        if (what != nullptr) {
            return FAIL(ctx, PPR_ERROR_MISMATCH, "parts 0 and %u have different %s", i, what);
        }
    }
    ppr_sort((void *)parts, count, sizeof *parts, starts_before, nullptr);
    uint32_t next = 0;
    for (uint32_t i = 0; i <= count; i++) {
        const uint32_t first = i < count ? parts[i]->options.first_run : parts[0]->options.runs;
        if (first < next) {
            return INVALID(ctx, "run %u is in two parts", first);
        }
        if (first > next) {
            return INVALID(ctx, "runs %u to %u are in no part", next, first - 1);
        }
        next += i < count ? parts[i]->options.part_runs : 0;
    }
    return PPR_OK;
}

static void copy_in(ppr_experiment *whole, const ppr_experiment *part) {
    const size_t first = part->options.first_run;
    const size_t runs = part->options.part_runs;
    const size_t episodes = part->options.episodes;
    memcpy(whole->best_return + first, part->best_return, runs * sizeof(double));
    memcpy(whole->random_return + first, part->random_return, runs * sizeof(double));
    for (uint32_t method = 0; method < whole->methods; method++) {
        ppr_results *to = &whole->results[method];
        const ppr_results *from = &part->results[method];
        for (int measure = PPR_MEASURE_RETURN; measure <= PPR_MEASURE_REGRET; measure++) {
            memcpy(to->measures[measure] + first * episodes, from->measures[measure],
                   runs * episodes * sizeof(double));
        }
        memcpy(to->steps + first, from->steps, runs * sizeof(uint64_t));
        to->seconds += from->seconds;
        to->build_seconds += from->build_seconds;
    }
}

static ppr_status merge(ppr_experiment *whole, ppr_experiment *const *given, uint32_t count) {
    ppr_pool *pool = &whole->handle.pool;
    const ppr_experiment **parts =
        (const ppr_experiment **)ppr_pool_copy(pool, (const void *)given, count, sizeof *parts);
    TRY(ppr_pool_check(pool));
    TRY(check_parts(pool->ctx, parts, count));
    whole->options = parts[0]->options;
    whole->options.part_runs = whole->options.runs;
    whole->targets = parts[0]->targets;
    whole->methods = parts[0]->methods;
    TRY(ppr_experiment_make_room(whole));
    for (uint32_t method = 0; method < whole->methods; method++) {
        const ppr_results *from = &parts[0]->results[method];
        whole->results[method].method = ppr_pool_string(pool, from->method, strlen(from->method));
        whole->results[method].library = from->library;
    }
    for (uint32_t i = 0; i < count; i++) {
        copy_in(whole, parts[i]);
    }
    ppr_pool_release(pool, (const void *)parts);
    return ppr_pool_check(pool);
}

ppr_status ppr_experiment_merge(ppr_context *context, ppr_experiment *const *parts, uint32_t count,
                                ppr_experiment **whole) {
    REQUIRE(context, context);
    REQUIRE(context, parts);
    REQUIRE(context, whole);
    if (count == 0) {
        return INVALID(context, "there are no parts to merge");
    }
    ppr_experiment *made = nullptr;
    TRY(NEW_HANDLE(context, made, nullptr));
    return HAND_OVER(merge(made, parts, count), made, whole);
}
