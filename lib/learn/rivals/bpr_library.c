/* What Bayesian policy reuse keeps: each source's Q-values and model, and for the forms that follow
 * one policy for an episode, how each policy performs on each source. */
#include "base/context.h"
#include "learn/rivals/bpr.h"

#include <string.h>

static bool needs_performance(const ppr_agent *agent) {
    const int rule = ppr_bpr_rule(agent);
    return ppr_bpr_by_returns(agent) || rule == SELECT_UTILITY || rule == SELECT_IMPROVEMENT;
}

static ppr_status bind_policies(const ppr_agent *agent, const uint32_t *const *given,
                                ppr_bpr_library *library) {
    ppr_store *store = agent->store;
    const uint32_t count = library->roster.count;
    const uint64_t cells = needs_performance(agent) ? (uint64_t)library->policy_count * count : 0;
    TRY(ppr_policies_bind(agent, library->policy_count, given, &library->policies));
    TRY(ppr_store_doubles(store, "return means", cells, &library->means));
    TRY(ppr_store_doubles(store, "return variances", cells, &library->variances));
    return ppr_store_indices(store, "own policies", count, library->policy_count,
                             &library->own_policy);
}

/* Each policy that joins is that of the source which those before it serve worst. */
static ppr_status keep_performance(const ppr_agent *agent, const ppr_usable *sources,
                                   ppr_bpr_library *library) {
    const size_t count = sources->count;
    const size_t most = (size_t)fmin(agent->parameters[POLICIES], (double)count);
    double *work = NEW(sources->scratch, double, 4ULL * agent->states);
    double *optimum = NEW(sources->scratch, double, count);
    double *loss = NEW(sources->scratch, double, count);
    uint32_t *best = NEW(sources->scratch, uint32_t, count);
    const uint32_t **kept = NEW(sources->scratch, const uint32_t *, most);
    ppr_performance *table = NEW(sources->scratch, ppr_performance, ppr_times(most, count));
    TRY(ppr_pool_check(sources->scratch));
    for (size_t source = 0; source < count; source++) {
        optimum[source] = ppr_perform(sources->model[source], sources->policy[source], work).mean;
        loss[source] = INFINITY;
    }
    for (size_t worst = 0; library->policy_count < most && loss[worst] > 0;) {
        const uint32_t policy = library->policy_count++;
        TRY(ppr_progress(agent->context, "trying policies", policy, most));
        kept[policy] = sources->policy[worst];
        worst = 0;
        for (size_t source = 0; source < count; source++) {
            ppr_performance *cell = &table[policy * count + source];
            *cell = ppr_perform(sources->model[source], kept[policy], work);
            if (optimum[source] - cell->mean < loss[source]) {
                loss[source] = optimum[source] - cell->mean;
                best[source] = policy;
            }
            worst = loss[source] > loss[worst] ? source : worst;
        }
    }
    TRY(bind_policies(agent, kept, library));
    memcpy(library->own_policy, best, count * sizeof *best);
    for (size_t cell = 0; cell < library->policy_count * count; cell++) {
        library->means[cell] = table[cell].mean;
        library->variances[cell] = table[cell].variance;
    }
    return PPR_OK;
}

/* The Q-values of a log cover only the states that it saw. Its estimated model covers all that any
 * log did, and the weighted values need that to lead anywhere. */
static ppr_status keep_values(const ppr_agent *agent, const ppr_usable *sources, uint32_t source,
                              double *solved, double *kept) {
    const ppr_domain *model = sources->model[source];
    const double *q = sources->q[source];
    bool gaps = false;
    for (size_t pair = 0; model != nullptr && !gaps && pair < ppr_pairs(agent); pair++) {
        gaps = isnan(q[pair]) && ppr_is_available(model, (uint32_t)(pair / agent->actions),
                                                  (uint32_t)(pair % agent->actions));
    }
    if (gaps) {
        ppr_mdp view;
        TRY(ppr_mdp_view(sources->scratch, model, &view));
        TRY(ppr_solve_model(agent, &view, solved));
        ppr_pool_release(sources->scratch, view.reward);
    }
    for (size_t pair = 0; pair < ppr_pairs(agent); pair++) {
        kept[pair * sources->count + source] = gaps && isnan(q[pair]) ? solved[pair] : q[pair];
    }
    return PPR_OK;
}

static ppr_status keep(const ppr_agent *agent, const ppr_usable *sources) {
    const size_t count = sources->count;
    ppr_bpr_library library = {.roster.count = sources->count, .has_models = count > 0};
    TRY(ppr_roster_keep(agent, sources));
    TRY(ppr_store_doubles(agent->store, "q", (uint64_t)ppr_pairs(agent) * count, &library.q));
    double *solved = NEW(sources->scratch, double, ppr_pairs(agent));
    TRY(ppr_pool_check(sources->scratch));
    for (uint32_t source = 0; source < count; source++) {
        TRY(ppr_progress(agent->context, "keeping values", source, count));
        TRY(keep_values(agent, sources, source, solved, library.q));
        library.has_models &= sources->model[source] != nullptr;
    }
    if (library.has_models && !ppr_bpr_by_returns(agent)) {
        TRY(ppr_models_gather(agent, sources, &library.models));
        TRY(ppr_models_keep(agent, &library.models, true));
    }
    if (needs_performance(agent)) {
        return keep_performance(agent, sources, &library);
    }
    if (ppr_bpr_rule(agent) == SELECT_SAMPLE) {
        library.policy_count = sources->count;
        TRY(bind_policies(agent, sources->policy, &library));
        for (uint32_t source = 0; source < count; source++) {
            library.own_policy[source] = source;
        }
    }
    return PPR_OK;
}

ppr_status ppr_bpr_build(const ppr_agent *agent, ppr_tasks *sources) {
    if (ppr_bpr_by_returns(agent) && ppr_bpr_rule(agent) == SELECT_VALUES) {
        return INVALID(agent->context, "signal=return judges one policy an episode, so select must "
                                       "be utility, sample or improvement");
    }
    const uint32_t needed = needs_performance(agent) ? PPR_KNOWS_MODEL : PPR_KNOWS_VALUES;
    return ppr_with_usable(agent, sources, needed, PPR_KNOWS_MODEL | PPR_KNOWS_VALUES, keep);
}

ppr_status ppr_bpr_open(const ppr_agent *agent) {
    ppr_bpr_library *library = agent->shared;
    TRY(ppr_roster_open(agent, &library->roster));
    const uint32_t count = library->roster.count;
    TRY(ppr_store_doubles(agent->store, "q", (uint64_t)ppr_pairs(agent) * count, &library->q));
    library->has_models = ppr_store_length(agent->store, "first rows") > 0;
    if (library->has_models) {
        TRY(ppr_models_open(agent, count, &library->models));
    }
    if (ppr_bpr_rule(agent) == SELECT_VALUES) {
        return PPR_OK;
    }
    library->policy_count = (uint32_t)(ppr_store_length(agent->store, "policies") / agent->states);
    TRY(bind_policies(agent, nullptr, library));
    for (uint32_t source = 0; source < count; source++) {
        if (library->own_policy[source] == PPR_NONE) {
            return FAIL(agent->context, PPR_ERROR_FORMAT, "source %u has no policy", source);
        }
    }
    return PPR_OK;
}
