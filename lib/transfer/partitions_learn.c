/* DT-Partition, Algorithm 1 of the paper. */
#include "transfer/partitions.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "tree/c45.h"
#include "tree/shelf.h"

#include <string.h>

/* States are taken in blocks, so that each source's policy is read a cache line at a time. */
constexpr uint32_t BLOCK = 16;

typedef struct source {
    const double *features;
    const uint32_t *policy;
    uint32_t index;
    uint32_t row;     /* Sources with equal features share a row of the training table. */
    uint32_t row_end; /* The first source of the next row. */
} source;

typedef struct worker {
    ppr_fitter fitter;
    ppr_shelf trees; /* The distinct ones that it has made, which it owns. */
    uint32_t *votes; /* For each state of a block, each source's. */
    uint32_t *place; /* For each action, the case that last had it. */
    char apart[128]; /* Keeps neighbours off each other's cache lines. */
} worker;

typedef struct learning {
    ppr_pool pool;
    ppr_training training;
    source *sources;
    uint32_t source_count;
    uint32_t states;
    worker *workers;
    uint32_t worker_count;
    const ppr_tree **tree_at; /* For each state. */
} learning;

static int compare_features(const source *a, const source *b, size_t bytes) {
    return bytes > 0 ? memcmp(a->features, b->features, bytes) : 0;
}

static bool goes_before(const void *a, const void *b, const void *bytes) {
    const int order = compare_features(a, b, *(const size_t *)bytes);
    return order != 0 ? order < 0 : ((const source *)a)->index < ((const source *)b)->index;
}

static ppr_status read_sources(learning *work, ppr_tasks *tasks, const ppr_tree_words *words) {
    const uint32_t count = ppr_tasks_count(tasks);
    const size_t bytes = ppr_variables_count(words->features) * sizeof(double);
    source *sources = NEW(&work->pool, source, count);
    const double **rows = NEW(&work->pool, const double *, count);
    TRY(ppr_pool_check(&work->pool));
    for (uint32_t i = 0; i < count; i++) {
        sources[i] = (source){.features = ppr_tasks_features(tasks, i), .index = i};
        TRY(ppr_tasks_policy(tasks, i, &sources[i].policy));
    }
    ppr_sort(sources, count, sizeof *sources, goes_before, &bytes);
    uint32_t row_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || compare_features(&sources[i - 1], &sources[i], bytes) != 0) {
            rows[row_count++] = sources[i].features;
        }
        sources[i].row = row_count - 1;
    }
    for (uint32_t i = count, end = count; i-- > 0;) {
        end = sources[i].row == sources[end - 1].row ? end : i + 1;
        sources[i].row_end = end;
    }
    work->sources = sources;
    work->source_count = count;
    return ppr_training_prepare(&work->pool, words, rows, row_count, PPR_NONE, count,
                                &work->training);
}

/* Makes one case of the sources that have the same features and cast the same vote. */
static uint32_t gather_cases(const learning *work, worker *self, const uint32_t *votes) {
    ppr_case *cases = self->fitter.cases;
    uint32_t count = 0;
    for (uint32_t i = 0, end = 0; i < work->source_count; i = end) {
        const uint32_t vote = votes[i];
        const uint32_t row = work->sources[i].row;
        const uint32_t row_end = work->sources[i].row_end;
        for (end = i + 1; end < row_end && votes[end] == vote;) {
            end++;
        }
        if (vote == PPR_NONE) {
            continue;
        }
        const uint32_t last = self->place[vote];
        if (last < count && cases[last].row == row && cases[last].label == vote) {
            cases[last].weight += end - i;
        } else {
            self->place[vote] = count;
            cases[count++] = (ppr_case){end - i, row, vote};
        }
    }
    return count;
}

static ppr_status fit_state(const learning *work, worker *self, const uint32_t *votes,
                            const ppr_tree **result) {
    ppr_tree *tree = nullptr;
    TRY(ppr_c45(&self->fitter, gather_cases(work, self, votes), &tree));
    uint32_t index = 0;
    const ppr_status status = ppr_shelf_intern(&self->fitter.pool, &self->trees, tree, &index);
    *result = status == PPR_OK ? self->trees.items[index] : nullptr;
    if (*result != tree) {
        ppr_release(tree);
    }
    return status;
}

static ppr_status fit_block(ppr_context *ctx, void *data, size_t block, uint32_t number) {
    const learning *work = data;
    worker *self = &work->workers[number];
    const size_t sources = work->source_count;
    if (self->votes == nullptr) {
        self->fitter.pool.ctx = ctx;
        self->votes = NEW(&self->fitter.pool, uint32_t, BLOCK *sources);
        self->place = NEW(&self->fitter.pool, uint32_t, work->training.words.classes->count);
        TRY(ppr_fitter_start(&self->fitter, &work->training));
    }
    const size_t first = block * BLOCK;
    const size_t count = work->states - first < BLOCK ? work->states - first : BLOCK;
    for (size_t i = 0; i < sources; i++) {
        const uint32_t *policy = work->sources[i].policy + first;
        uint32_t *votes = self->votes + i;
        __builtin_prefetch(policy + (first + 2ULL * BLOCK <= work->states ? 2 * BLOCK - 1 : 0));
        for (size_t state = 0; state < count; state++) {
            votes[state * sources] = policy[state];
        }
    }
    const ppr_tree **trees = work->tree_at + first;
    for (size_t state = 0; state < count; state++) {
        const uint32_t *votes = self->votes + state * sources;
        if (state > 0 && memcmp(votes, votes - sources, sources * sizeof *votes) == 0) {
            trees[state] = trees[state - 1];
        } else {
            TRY(fit_state(work, self, votes, &trees[state]));
        }
    }
    return PPR_OK;
}

static ppr_status fit_trees(learning *work) {
    const size_t blocks = (work->states + BLOCK - 1) / BLOCK;
    const uint32_t workers = ppr_workers(work->pool.ctx, blocks);
    work->workers = NEW(&work->pool, worker, workers);
    work->tree_at = NEW(&work->pool, const ppr_tree *, work->states);
    TRY(ppr_pool_check(&work->pool));
    work->worker_count = workers;
    return ppr_parallel(work->pool.ctx, "fitting trees", blocks, workers, fit_block, work);
}

/* The paper compares every pair of trees. A hash finds the one tree that each could be equal to,
 * and DT-Equal confirms it. */
static ppr_status dt_partition(learning *work, ppr_partitions *set) {
    ppr_shelf distinct = {};
    ppr_shelf shapes = {.by_splits = true};
    TRY(fit_trees(work));
    for (uint32_t state = 0; state < work->states; state++) {
        const ppr_tree *tree = work->tree_at[state];
        TRY(ppr_shelf_intern(&work->pool, &distinct, tree, &set->tree_of[state]));
        if (distinct.count > set->tree_count) {
            uint32_t partition = 0;
            TRY(ppr_shelf_intern(&work->pool, &shapes, tree, &partition));
            TRY(ppr_partitions_add(set, tree, partition));
        }
    }
    return PPR_OK;
}

ppr_status ppr_partitions_learn(ppr_context *context, ppr_tasks *sources,
                                const ppr_tree_options *options, ppr_partitions **partitions) {
    REQUIRE(context, context);
    REQUIRE(context, sources);
    REQUIRE(context, partitions);
    const ppr_domain *domain = ppr_tasks_domain(sources);
    learning work = {.pool = {.ctx = context}, .states = domain->states};
    ppr_partitions *set = nullptr;
    TRY(ppr_training_options(context, options, &work.training));
    TRY(ppr_partitions_new(context, domain, ppr_tasks_variables(sources), &set));
    const ppr_tree_words words = ppr_partitions_words(set);
    ppr_status status = read_sources(&work, sources, &words);
    if (status == PPR_OK) {
        status = dt_partition(&work, set);
    }
    for (uint32_t i = 0; i < work.worker_count; i++) {
        ppr_fitter *fitter = &work.workers[i].fitter;
        ppr_shelf_release(&work.workers[i].trees);
        fitter->pool.ctx = context; /* The worker's own is gone. */
        ppr_pool_clear(&fitter->pool);
    }
    ppr_pool_clear(&work.pool);
    return HAND_OVER(status, set, partitions);
}
