/* Running an experiment. */
#include "eval/experiment.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "base/sized.h"
#include "learn/methods.h"
#include "learn/run.h"
#include "mdp/world.h"
#include "transfer/tasks.h"

#include <math.h>
#include <string.h>

static const ppr_experiment_options defaults = {
    .size = sizeof defaults,
    .seed = 1,
    .threshold = 0.8,
    .episodes = 30,
    .runs = 100,
    .part_runs = UINT32_MAX,
};

/* Targets are taken a batch at a time, so that each is solved once for all the methods and only a
 * batch's solutions are in memory. Runs are counted from the part's first, and a target goes by the
 * first run to meet it. */
typedef struct arena {
    ppr_experiment *experiment;
    const ppr_tasks *targets;
    uint32_t target_count; /* Those that some run meets. */
    bool thread_safe;
    ppr_library **libraries;
    uint32_t first; /* The batch. */
    uint32_t size;
    ppr_optimum **optima;
    uint32_t rounds; /* The most runs on one target. */
    uint32_t method; /* The one being run, and how many of its runs are played together. */
    uint32_t lanes;
} arena;

void ppr_experiment_options_init(ppr_experiment_options *options, size_t size) {
    ppr_sized_init(options, size, &defaults);
}

static uint32_t target_of(const arena *self, size_t run) {
    return (uint32_t)((self->experiment->options.first_run + run) % self->targets->names.count);
}

static ppr_status solve_target(ppr_context *ctx, void *data, size_t index, uint32_t) {
    const arena *self = data;
    const uint32_t target = target_of(self, self->first + index);
    const ppr_domain *world = self->targets->items[target].model;
    ppr_optimum *optimum = nullptr;
    if (world->dynamics == PPR_DYNAMICS_TABLE) {
        TRY_AT(ctx, ppr_optimum_new(ctx, world, &optimum), "target '%s'",
               self->targets->names.items[target]);
    }
    self->optima[index] = optimum;
    const ppr_experiment *experiment = self->experiment;
    for (size_t run = self->first + index; run < experiment->options.part_runs;
         run += self->target_count) {
        experiment->best_return[run] = optimum != nullptr ? optimum->best_return : NAN;
        experiment->random_return[run] = optimum != nullptr ? optimum->random_return : NAN;
    }
    return PPR_OK;
}

/* Runs that one job plays. */
typedef struct group {
    uint32_t count;
    size_t index[PPR_LANES];
    ppr_random random[PPR_LANES];
    ppr_run run[PPR_LANES];
} group;

static ppr_status add_run(ppr_context *ctx, const arena *self, size_t run, group *runs) {
    const ppr_experiment_options *options = &self->experiment->options;
    const ppr_results *results = &self->experiment->results[self->method];
    const ppr_library *library = self->libraries[self->method];
    const uint32_t target = target_of(self, run);
    const uint64_t seed = ppr_seed_split(options->seed, options->first_run + run);
    /* By the method's name, not its place, so that adding a method changes no other's results. */
    const uint64_t key = ppr_hash(library->resolved, strlen(library->resolved), 0);
    const uint32_t i = runs->count++;
    runs->index[i] = run;
    runs->random[i] = ppr_random_start(seed);
    runs->run[i] = (ppr_run){
        .world = self->targets->items[target].model,
        .random = &runs->random[i],
        .optimum = self->optima[run % self->target_count - self->first],
        .episodes = options->episodes,
        .returns = &results->measures[PPR_MEASURE_RETURN][run * options->episodes],
        .regrets = &results->measures[PPR_MEASURE_REGRET][run * options->episodes],
    };
    return ppr_learner_new(ctx, library, ppr_tasks_features(self->targets, target),
                           ppr_seed_split(seed, key), &runs->run[i].learner);
}

/* The batch's runs are taken target by target, so that those played together share a world. */
static ppr_status run_group(ppr_context *ctx, void *data, size_t index, uint32_t) {
    const arena *self = data;
    const ppr_results *results = &self->experiment->results[self->method];
    group runs = {};
    ppr_status status = PPR_OK;
    uint32_t failed = 0;
    for (size_t item = index * self->lanes; status == PPR_OK && item < (index + 1) * self->lanes;
         item++) {
        const size_t run =
            self->first + item / self->rounds + item % self->rounds * self->target_count;
        if (item / self->rounds < self->size && run < self->experiment->options.part_runs) {
            failed = runs.count;
            status = add_run(ctx, self, run, &runs);
        }
    }
    status = status == PPR_OK ? ppr_play(runs.run, runs.count, &failed) : status;
    for (uint32_t i = 0; i < runs.count && runs.run[i].learner != nullptr; i++) {
        results->steps[runs.index[i]] = runs.run[i].learner->last_id;
        ppr_learner_free(runs.run[i].learner);
    }
    TRY_AT(ctx, status, "'%s' on target '%s'", results->method,
           self->targets->names.items[target_of(self, runs.index[failed])]);
    return PPR_OK;
}

static ppr_status run_batch(ppr_context *ctx, arena *self) {
    TRY(ppr_parallel(ctx, "solving targets", self->size, ppr_workers(ctx, self->size), solve_target,
                     self));
    self->rounds = (self->experiment->options.part_runs - 1) / self->target_count + 1;
    for (self->method = 0; self->method < self->experiment->methods; self->method++) {
        ppr_results *results = &self->experiment->results[self->method];
        const bool shared = self->thread_safe &&
                            (self->libraries[self->method]->method->flags & PPR_METHOD_THREAD_SAFE);
        self->lanes = self->libraries[self->method]->method == &ppr_method_q ? PPR_LANES : 1;
        const size_t groups = ((size_t)self->rounds * self->size - 1) / self->lanes + 1;
        const double start = ppr_now();
        TRY(ppr_parallel(ctx, results->method, groups, shared ? ppr_workers(ctx, groups) : 1,
                         run_group, self));
        results->seconds += ppr_now() - start;
    }
    return PPR_OK;
}

static uint32_t batch_size(const ppr_context *ctx, const ppr_domain *domain) {
    constexpr double BYTES = 256e6;
    const double each =
        4e6 + 8.0 * domain->states * (fmin((double)domain->horizon, 1e4) + domain->actions);
    return (uint32_t)fmax(fmin(BYTES / each, 1024), ctx->options.threads);
}

static ppr_status check_targets(ppr_context *ctx, const ppr_tasks *sources, arena *self) {
    const ppr_tasks *targets = self->targets;
    if (targets->names.count == 0) {
        return INVALID(ctx, "there are no targets");
    }
    TRY_AT(ctx, ppr_tasks_match(ctx, sources, targets->domain, targets->variables),
           "the sources and the targets");
    const ppr_experiment_options *options = &self->experiment->options;
    const uint32_t used =
        targets->names.count < options->runs ? targets->names.count : options->runs;
    self->target_count = used < options->part_runs ? used : options->part_runs;
    self->thread_safe = true;
    for (uint32_t target = 0; target < used; target++) {
        if (targets->items[target].model == nullptr) {
            return INVALID(ctx, "target '%s' has no model to run in", targets->names.items[target]);
        }
        self->thread_safe &= ppr_world_thread_safe(targets->items[target].model);
    }
    self->experiment->targets = ppr_targets_hash(targets, used);
    return PPR_OK;
}

ppr_status ppr_experiment_make_room(ppr_experiment *experiment) {
    ppr_pool *pool = &experiment->handle.pool;
    ppr_experiment_options *options = &experiment->options;
    if (options->episodes == 0 || options->runs == 0 || options->part_runs == 0 ||
        experiment->methods == 0) {
        return INVALID(pool->ctx, "an experiment needs at least one method, run and episode");
    }
    if (!(options->threshold >= 0 && options->threshold <= 1)) {
        return INVALID(pool->ctx, "the threshold is %g; it must be from 0 to 1",
                       options->threshold);
    }
    TRY(ppr_check_index(pool->ctx, "first run", options->first_run, options->runs));
    TRY(ppr_check_limit(pool->ctx, "episodes over all runs",
                        (uint64_t)options->runs * options->episodes, PPR_MAX_ROWS));
    const uint32_t left = options->runs - options->first_run;
    const size_t runs = options->part_runs = left < options->part_runs ? left : options->part_runs;
    experiment->results = NEW(pool, ppr_results, experiment->methods);
    experiment->best_return = NEW(pool, double, runs);
    experiment->random_return = NEW(pool, double, runs);
    TRY(ppr_pool_check(pool));
    for (uint32_t method = 0; method < experiment->methods; method++) {
        ppr_results *results = &experiment->results[method];
        results->measures[PPR_MEASURE_RETURN] = NEW(pool, double, runs * options->episodes);
        results->measures[PPR_MEASURE_REGRET] = NEW(pool, double, runs * options->episodes);
        results->steps = NEW(pool, uint64_t, runs);
    }
    return ppr_pool_check(pool);
}

static ppr_status build_library(arena *self, ppr_tasks *sources, const char *method) {
    ppr_pool *pool = &self->experiment->handle.pool;
    ppr_results *results = &self->experiment->results[self->method];
    const char *name = method != nullptr ? method : ppr_context_method(pool->ctx, 0)->name;
    results->method = ppr_pool_string(pool, name, strlen(name));
    TRY(ppr_pool_check(pool));
    const double start = ppr_now();
    TRY(ppr_library_build(pool->ctx, sources, method, &self->libraries[self->method]));
    results->build_seconds = ppr_now() - start;
    results->library = self->libraries[self->method]->hash;
    return PPR_OK;
}

static ppr_status run_all(ppr_pool *scratch, arena *self, ppr_tasks *sources,
                          const char *const *methods) {
    ppr_context *ctx = scratch->ctx;
    ppr_experiment *experiment = self->experiment;
    TRY(ppr_experiment_make_room(experiment));
    TRY(check_targets(ctx, sources, self));
    const uint32_t most = batch_size(ctx, self->targets->domain);
    self->libraries = NEW(scratch, ppr_library *, experiment->methods);
    self->optima = NEW(scratch, ppr_optimum *, most);
    TRY(ppr_pool_check(scratch));
    for (; self->method < experiment->methods; self->method++) {
        TRY(build_library(self, sources, methods[self->method]));
    }
    for (; self->first < self->target_count; self->first += self->size) {
        self->size =
            self->target_count - self->first < most ? self->target_count - self->first : most;
        const ppr_status status = run_batch(ctx, self);
        for (uint32_t i = 0; i < self->size; i++) {
            ppr_release(self->optima[i]);
            self->optima[i] = nullptr;
        }
        TRY(status);
    }
    return PPR_OK;
}

ppr_status ppr_experiment_run(ppr_context *context, ppr_tasks *sources, ppr_tasks *targets,
                              const char *const *methods, uint32_t count,
                              const ppr_experiment_options *options, ppr_experiment **experiment) {
    TRY(ppr_tasks_check_owner(context, "sources", sources));
    TRY(ppr_tasks_check_owner(context, "targets", targets));
    REQUIRE(context, methods);
    REQUIRE(context, experiment);
    ppr_experiment_options chosen = defaults;
    TRY(ppr_sized_read(context, "ppr_experiment_options", options, &chosen));
    arena self = {.targets = targets};
    TRY(NEW_HANDLE(context, self.experiment, nullptr));
    self.experiment->options = chosen;
    self.experiment->methods = count;
    ppr_pool scratch = {.ctx = context};
    const ppr_status status = run_all(&scratch, &self, sources, methods);
    for (uint32_t method = 0; self.libraries != nullptr && method < count; method++) {
        ppr_library_free(self.libraries[method]);
    }
    ppr_pool_clear(&scratch);
    return HAND_OVER(status, self.experiment, experiment);
}

void ppr_experiment_free(ppr_experiment *experiment) {
    ppr_release(experiment);
}
