/* Cross-fitting: advice from libraries that never saw the people whom they advise. */
#include "base/context.h"
#include "base/parallel.h"
#include "base/random.h"
#include "eval/off_policy.h"
#include "transfer/library.h"

typedef struct consultation {
    const ppr_study *study;
    const ppr_library *library;
    uint32_t fold;
} consultation;

/* Replaces each item of `advice` that is not 0 with a new learner's action in that state. */
static ppr_status ask(ppr_context *ctx, const ppr_library *library, const double *features,
                      uint64_t seed, uint32_t *advice) {
    ppr_learner *learner = nullptr;
    TRY(ppr_learner_new(ctx, library, features, seed, &learner));
    ppr_status status = PPR_OK;
    for (uint32_t state = 0; status == PPR_OK && state < library->agent.states; state++) {
        if (advice[state] != 0) {
            status = ppr_learner_advise(learner, state, &advice[state]);
        }
    }
    ppr_learner_free(learner);
    return status;
}

static ppr_status advise_person(ppr_context *ctx, void *data, size_t index, uint32_t) {
    const consultation *work = data;
    const ppr_study *study = work->study;
    const ppr_person *person = &study->people[index];
    uint32_t *advice = person->advice[work->fold];
    if (advice == nullptr) {
        return PPR_OK;
    }
    for (size_t row = 0; row < person->log->rows; row++) {
        advice[person->log->state[row]] = 1;
    }
    TRY_AT(ctx,
           ask(ctx, work->library, ppr_tasks_features(study->tasks, person->task),
               ppr_seed_split(study->options.seed, person->task), advice),
           "task '%s'", ppr_tasks_name(study->tasks, person->task));
    return PPR_OK;
}

static ppr_status advise_people(ppr_study *study, uint32_t fold, ppr_tasks *sources) {
    ppr_context *ctx = study->pool.ctx;
    const uint32_t count = study->result.people;
    for (uint32_t i = 0; i < count; i++) {
        if (i < study->probes || study->people[i].fold == fold) {
            study->people[i].advice[fold] = NEW(&study->pool, uint32_t, study->domain->states);
        }
    }
    TRY(ppr_pool_check(&study->pool));
    ppr_library *library = nullptr;
    TRY(ppr_library_build(ctx, sources, study->options.method, &library));
    const bool shared = (library->method->flags & PPR_METHOD_THREAD_SAFE) != 0;
    const ppr_status status =
        ppr_parallel(ctx, "advising people", count, shared ? ppr_workers(ctx, count) : 1,
                     advise_person, &(consultation){study, library, fold});
    ppr_library_free(library);
    return status;
}

static ppr_status advise_everyone_alike(ppr_study *study, uint32_t fold, ppr_tasks *sources) {
    uint32_t *advice = NEW(&study->pool, uint32_t, study->domain->states);
    TRY(ppr_pool_check(&study->pool));
    study->folds[fold].pooled = advice;
    for (uint32_t state = 0; state < study->domain->states; state++) {
        advice[state] = 1;
    }
    ppr_library *library = nullptr;
    TRY(ppr_library_build(study->pool.ctx, sources, "pooled", &library));
    const ppr_status status = ask(study->pool.ctx, library, nullptr, study->options.seed, advice);
    ppr_library_free(library);
    return status;
}

/* Every task outside the fold, in the caller's order, which some methods depend on. */
static ppr_status select_sources(ppr_study *study, uint32_t fold, ppr_tasks **sources) {
    const uint32_t tasks = study->tasks->names.count;
    bool *held_out = NEW(&study->pool, bool, tasks);
    uint32_t *chosen = NEW(&study->pool, uint32_t, tasks);
    TRY(ppr_pool_check(&study->pool));
    for (uint32_t i = 0; i < study->result.people; i++) {
        held_out[study->people[i].task] = study->people[i].fold == fold;
    }
    uint32_t count = 0;
    for (uint32_t task = 0; task < tasks; task++) {
        if (!held_out[task] && ppr_tasks_knowledge(study->tasks, task) != 0) {
            chosen[count++] = task;
        }
    }
    TRY(ppr_tasks_select(study->tasks, chosen, count, sources));
    ppr_pool_release(&study->pool, held_out);
    ppr_pool_release(&study->pool, chosen);
    return PPR_OK;
}

ppr_status ppr_study_advise(ppr_study *study, uint32_t fold) {
    TRY(ppr_progress(study->pool.ctx, "holding people out", fold, study->result.folds));
    ppr_tasks *sources = nullptr;
    TRY(select_sources(study, fold, &sources));
    ppr_status status = advise_people(study, fold, sources);
    if (status == PPR_OK) {
        status = advise_everyone_alike(study, fold, sources);
    }
    ppr_tasks_free(sources);
    return status;
}
