/* A policy's values, found by solving the model in which it is the only action. */
#include "mdp/plan/planner.h"

static bool same_effect(const ppr_mdp *mdp, size_t a, size_t b) {
    const size_t rows = mdp->first[a + 1] - mdp->first[a];
    bool same = rows == mdp->first[b + 1] - mdp->first[b] && mdp->reward[a] == mdp->reward[b];
    for (size_t i = 0; i < rows && same; i++) {
        same = mdp->next[mdp->first[a] + i] == mdp->next[mdp->first[b] + i] &&
               mdp->probability[mdp->first[a] + i] == mdp->probability[mdp->first[b] + i];
    }
    return same;
}

/* Reads a state's chances into `shares`, which sum to 1 over its available actions. Published
 * policies often leave absorbing states blank, which is fine where the action cannot matter. */
static ppr_status read_chances(const ppr_planner *planner, uint32_t state, const double *chances,
                               double *shares) {
    const ppr_mdp *mdp = &planner->mdp;
    ppr_context *ctx = planner->pool->ctx;
    const size_t first = (size_t)state * mdp->actions;
    uint32_t any = PPR_NONE;
    bool blank = true;
    double sum = 0;
    for (uint32_t action = 0; action < mdp->actions; action++) {
        const double chance = chances[first + action];
        if (!(chance >= 0 && chance <= 1 + PPR_SUM_TOLERANCE)) {
            return INVALID(ctx, "%s: the chance %g is not between 0 and 1",
                           ppr_pair_label(planner->names, first + action).text, chance);
        }
        shares[action] = ppr_mdp_allows(mdp, state, action) ? chance : 0;
        sum += shares[action];
        blank &= chance == 0;
        if (blank && ppr_mdp_allows(mdp, state, action)) {
            blank = any == PPR_NONE || same_effect(mdp, first + any, first + action);
            any = action;
        }
    }
    if (blank) {
        sum = shares[any] = 1;
    }
    if (fabs(sum - 1) > PPR_SUM_TOLERANCE) {
        return INVALID(ctx, "%s: the chances of its available actions sum to %.9g, not 1",
                       ppr_state_label(planner->names, state).text, sum);
    }
    for (uint32_t action = 0; action < mdp->actions; action++) {
        shares[action] /= sum;
    }
    return PPR_OK;
}

/* Replaces the planner's model by the mixture of its actions. */
static ppr_status mix(ppr_planner *planner, const double *chances) {
    const ppr_mdp *mdp = &planner->mdp;
    ppr_pool *pool = planner->pool;
    const uint32_t most = mdp->first[(size_t)mdp->states * mdp->actions];
    uint32_t *first = NEW(pool, uint32_t, mdp->states + 1);
    uint32_t *next = NEW(pool, uint32_t, most);
    double *probability = NEW(pool, double, most);
    double *reward = NEW(pool, double, mdp->states);
    double *shares = NEW(pool, double, mdp->actions);
    uint32_t *end_of = NEW(pool, uint32_t, mdp->states + 1); /* A successor's latest row, + 1. */
    TRY(ppr_pool_check(pool));
    uint32_t rows = 0;
    for (uint32_t state = 0; state < mdp->states; first[++state] = rows) {
        if (ppr_mdp_ends(mdp, state)) {
            continue;
        }
        double size = 0;
        TRY(read_chances(planner, state, chances, shares));
        for (uint32_t action = 0; action < mdp->actions; action++) {
            const size_t pair = (size_t)state * mdp->actions + action;
            const double chance = shares[action];
            if (chance == 0) {
                continue;
            }
            reward[state] += chance * mdp->reward[pair];
            size += chance * fabs(mdp->reward[pair]);
            for (uint32_t row = mdp->first[pair]; row < mdp->first[pair + 1]; row++) {
                if (end_of[mdp->next[row]] <= first[state]) {
                    next[rows] = mdp->next[row];
                    end_of[mdp->next[row]] = ++rows;
                }
                probability[end_of[mdp->next[row]] - 1] += chance * mdp->probability[row];
            }
        }
        reward[state] = ppr_unless_cancelled(reward[state], size);
    }
    planner->mdp = (ppr_mdp){mdp->states, 1,      mdp->discount, first,  next,
                             probability, reward, nullptr,       nullptr};
    return PPR_OK;
}

static ppr_status evaluate(ppr_pool *pool, const ppr_domain *domain,
                           const ppr_plan_options *options, const double *chances, double *values) {
    ppr_planner planner = {.pool = pool};
    TRY(ppr_planner_open(&planner, domain, options));
    TRY(mix(&planner, chances));
    return ppr_planner_run(&planner, values, nullptr, nullptr);
}

ppr_status ppr_domain_evaluate(ppr_context *context, const ppr_domain *domain,
                               const ppr_plan_options *options, const double *probabilities,
                               double *values) {
    REQUIRE(context, context);
    REQUIRE(context, domain);
    REQUIRE(context, probabilities);
    REQUIRE(context, values);
    ppr_pool scratch = {.ctx = context};
    const ppr_status status = evaluate(&scratch, domain, options, probabilities, values);
    ppr_pool_clear(&scratch);
    return status;
}
