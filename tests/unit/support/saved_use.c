/* Using handles whose contents may be nonsense. A call may fail; it must not crash. */
#include "saved.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A domain with more pairs than this is loaded, but not walked through. */
constexpr uint64_t MOST_PAIRS = 2000;

static ppr_status random_outcome(ppr_learner *learner, uint64_t bits, uint64_t last_id) {
    ppr_outcome outcome;
    ppr_outcome_init(&outcome, sizeof outcome);
    outcome.id = last_id - (take(&bits, 2) == 0 ? 0 : take(&bits, 14));
    outcome.parts = take(&bits, 3) > 0 ? PPR_PART_ALL : 1 + take(&bits, PPR_PART_ALL);
    outcome.reward = take(&bits, 100) / 99.0;
    outcome.ending = take(&bits, 6) > 0 ? PPR_CONTINUES : (int32_t)take(&bits, 3);
    outcome.next_state =
        take(&bits, ppr_domain_states(ppr_library_domain(ppr_learner_library(learner))));
    if (take(&bits, 10) == 0) {
        outcome.next_state = take(&bits, 2) == 0 ? PPR_END : PPR_NONE;
    }
    return ppr_learner_observe(learner, &outcome);
}

answer random_call(ppr_learner *learner, uint64_t bits, uint64_t *last_id) {
    const ppr_domain *domain = ppr_library_domain(ppr_learner_library(learner));
    const uint32_t call = take(&bits, 16);
    if (call < 2) {
        return (answer){.status = ppr_learner_begin_episode(learner)};
    }
    if (call < 9) {
        return (answer){.status = random_outcome(learner, bits, *last_id)};
    }
    ppr_decision made;
    ppr_decision_init(&made, sizeof made);
    const uint32_t state = take(&bits, ppr_domain_states(domain));
    const uint32_t action = take(&bits, ppr_domain_actions(domain));
    uint8_t *mask = zeros(ppr_domain_actions(domain), 1);
    memset(mask, 1, ppr_domain_actions(domain));
    mask[action] = call > 11;
    const ppr_status status = call == 9 ? ppr_learner_record(learner, state, action, &made)
                                        : ppr_learner_act(learner, state, mask, &made);
    free(mask);
    *last_id = status == PPR_OK ? made.id : *last_id;
    return (answer){made.id, made.probability, made.action, made.reason, status};
}

static bool is_small(const ppr_domain *domain) {
    return (uint64_t)ppr_domain_states(domain) * ppr_domain_actions(domain) <= MOST_PAIRS;
}

static void use_tree(ppr_context *context, const ppr_tree *tree) {
    double *values = zeros(PPR_MAX_VARIABLES, sizeof *values);
    for (int pass = 0; pass < 2; pass++) {
        ppr_tree_classify(context, tree, values, &(uint32_t){0});
        ppr_tree_reach(context, tree, values, nullptr, nullptr, 0, &(size_t){0});
        for (uint32_t i = 0; pass == 0 && i < 64; i++) {
            values[i] = NAN;
        }
    }
    free(values);
    ppr_tree_text(context, tree, nullptr, 0, &(size_t){0});
    ppr_tree_dot(context, tree, nullptr, 0, &(size_t){0});
}

static void use_partitions(ppr_context *context, const ppr_partitions *set) {
    if (set == nullptr || !is_small(ppr_partitions_domain(set))) {
        return;
    }
    ppr_partitions *cut = nullptr;
    ppr_partitions_cut(context, set, 1, &cut);
    ppr_partitions_free(cut);
    ppr_partitions_text(context, set, nullptr, 0, &(size_t){0});
    ppr_partitions_dot(context, set, nullptr, 0, &(size_t){0});
    ppr_partitions_uncovered(context, set, nullptr, 0, &(size_t){0});
    use_tree(context, ppr_partitions_tree(set, 0));
}

static void use_learner(ppr_context *context, ppr_learner *learner) {
    const ppr_library *library = ppr_learner_library(learner);
    const ppr_domain *domain = ppr_library_domain(library);
    double *values = zeros(ppr_domain_actions(domain), sizeof *values);
    uint64_t last_id = 0;
    for (uint64_t state = 1, call = 0; call < 60; call++) {
        random_call(learner, next_bits(&state), &last_id);
    }
    for (uint32_t state = 0; state < ppr_domain_states(domain) && state < 12; state++) {
        ppr_explanation explanation;
        ppr_explanation_init(&explanation, sizeof explanation);
        ppr_learner_explain(learner, state, &explanation);
        ppr_learner_advise(learner, state, &(uint32_t){0});
        ppr_learner_values(learner, state, values);
    }
    free(values);
    ppr_tasks *tasks = nullptr;
    ppr_learner *moved = nullptr;
    if (ppr_tasks_new(context, domain, ppr_library_variables(library), &tasks) == PPR_OK) {
        ppr_learner_export(learner, tasks, nullptr, nullptr);
    }
    if (ppr_learner_move(learner, library, nullptr, &moved) == PPR_OK) {
        ppr_learner_begin_episode(moved);
    }
    ppr_learner_free(moved);
    ppr_tasks_free(tasks);
}

static void use_library(ppr_context *context, const ppr_library *library) {
    ppr_learner *learner = nullptr;
    use_partitions(context, ppr_library_partitions(library));
    if (is_small(ppr_library_domain(library)) &&
        ppr_learner_new(context, library, nullptr, 1, &learner) == PPR_OK) {
        use_learner(context, learner);
    }
    ppr_learner_free(learner);
}

static void use_tasks(ppr_context *context, ppr_tasks *tasks) {
    const ppr_domain *domain = ppr_tasks_domain(tasks);
    /* Solving takes as long as the discount and the horizon ask. */
    if (!is_small(domain) || ppr_domain_discount(domain) > 0.99) {
        return;
    }
    ppr_tasks *logged = nullptr;
    ppr_library *library = nullptr;
    for (uint32_t task = 0; task < ppr_tasks_count(tasks) && task < 8; task++) {
        ppr_tasks *one = nullptr;
        if (ppr_tasks_select(tasks, &task, 1, &one) == PPR_OK &&
            ppr_tasks_reduce(one, PPR_KNOWS_LOG, 1, 0, &logged) == PPR_OK) {
            ppr_tasks_free(logged);
        }
        ppr_tasks_free(one);
    }
    ppr_library_build(context, tasks, "ppr", &library);
    ppr_library_free(library);
}

ppr_status load_and_use(ppr_context *context, const ppr_library *library, saved data) {
    const saved_kind kind = data.length > 9 && data.bytes[9] >= LIBRARY && data.bytes[9] <= TREE
                                ? (saved_kind)data.bytes[9]
                                : LIBRARY;
    void *handle = nullptr;
    const ppr_status status = any_from_bytes(context, kind, library, data, &handle);
    if (status != PPR_OK) {
        return status;
    }
    /* What was accepted once must be accepted again. */
    void *again = nullptr;
    const saved resaved = bytes_of(context, kind, handle);
    const ppr_status second = any_from_bytes(context, kind, library, resaved, &again);
    MUST(second == PPR_ERROR_LIMIT ? PPR_OK : second);
    any_free(kind, again);
    free(resaved.bytes);
    if (kind == LIBRARY) {
        use_library(context, handle);
    } else if (kind == LEARNER) {
        use_learner(context, handle);
    } else if (kind == TASKS) {
        use_tasks(context, handle);
    } else if (kind == PARTITIONS) {
        use_partitions(context, handle);
    } else {
        use_tree(context, handle);
    }
    any_free(kind, handle);
    return PPR_OK;
}
