#include "learn/rivals/plpr.h"

#include "base/context.h"
#include "learn/rivals/reuse.h"

#include <string.h>

/* With no model, the sum over states of the value of the policy's action: by the source's Q-values,
 * or else 1 for the source's own action. A silent or null policy gets the state's mean. */
static double merit(const ppr_agent *agent, const ppr_usable *sources, uint32_t source,
                    const uint32_t *policy) {
    const double *q = sources->q[source];
    double total = 0;
    for (size_t state = 0; state < agent->states; state++) {
        double known = 0;
        double sum = 0;
        double taken = NAN;
        for (uint32_t action = 0; action < agent->actions; action++) {
            const size_t pair = state * agent->actions + action;
            const double value = q != nullptr ? q[pair] : sources->policy[source][state] == action;
            if (isfinite(value) && ppr_allowed(agent, pair)) {
                known++;
                sum += value;
                taken = policy != nullptr && policy[state] == action ? value : taken;
            }
        }
        total += isnan(taken) ? sum / fmax(known, 1) : taken;
    }
    return total;
}

static double gain(const ppr_agent *agent, const ppr_usable *sources, uint32_t source,
                   const uint32_t *policy, double *work) {
    return sources->model[source] != nullptr
               ? ppr_perform(sources->model[source], policy, work).mean
               : merit(agent, sources, source, policy);
}

/* Gains are counted from acting at random, so that the ratio means the same for any rewards. With
 * `match`, a learner may see only sources like itself, so only equal features stand in for each
 * other. */
static bool is_covered(const ppr_agent *agent, const ppr_usable *sources, uint32_t source,
                       uint32_t kept, double delta, double *work) {
    const size_t width = agent->parameters[MATCH] != 0 ? agent->variables->names.count : 0;
    const double random = gain(agent, sources, source, nullptr, work);
    const double own = gain(agent, sources, source, sources->policy[source], work) - random;
    for (uint32_t other = 0; other < kept; other++) {
        const bool alike = width == 0 || memcmp(sources->features[source], sources->features[other],
                                                width * sizeof(double)) == 0;
        if (alike &&
            gain(agent, sources, source, sources->policy[other], work) - random >= delta * own) {
            return true;
        }
    }
    return false;
}

ppr_status ppr_plpr(const ppr_agent *agent, const ppr_usable *sources, double delta,
                    uint32_t *kept) {
    double *work = NEW(sources->scratch, double, 4ULL * agent->states);
    TRY(ppr_pool_check(sources->scratch));
    *kept = 0;
    for (uint32_t source = 0; source < sources->count; source++) {
        TRY(ppr_progress(agent->context, "growing the library", source, sources->count));
        if (!is_covered(agent, sources, source, *kept, delta, work)) {
            sources->policy[*kept] = sources->policy[source];
            sources->features[(*kept)++] = sources->features[source];
        }
    }
    return PPR_OK;
}
