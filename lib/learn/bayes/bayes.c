/* bayes-ppr, the default method; docs/bayes-ppr.md derives it. This file says when it thinks again,
 * and how it answers the learner handle. */
#include "learn/bayes/mind.h"
#include "learn/methods.h"

/* Thinking again for a surprise is rationed, so that the time per step stays bounded. */
constexpr double MOST_CREDIT = 30;
constexpr double CREDIT_PER_EPISODE = 2;
constexpr double WORK_PER_STEP = 500;
constexpr double MOST_WORK_AHEAD = 3e7;

static double find_work(const ppr_agent *agent) {
    const ppr_bayes_library *library = agent->shared;
    const ppr_prior *priors[] = {&library->models, &library->values, &library->votes};
    double sum = (double)ppr_domain_pairs(agent->domain) + library->layout.rows;
    for (size_t i = 0; i < sizeof priors / sizeof *priors; i++) {
        sum += (priors[i]->coordinates + priors[i]->donors) *
               ppr_square(ppr_prior_rank(priors[i])) / 32;
    }
    return sum;
}

static void add_credit(const ppr_mind *mind, double more) {
    ppr_gauges *g = mind->gauges;
    g->credit =
        ppr_at_most(g->credit + more, ppr_within(MOST_WORK_AHEAD / mind->work, 1, MOST_CREDIT));
}

static ppr_status reserve(const ppr_agent *agent, uint64_t steps) {
    ppr_mind *mind = agent->own;
    const uint64_t distinct = ppr_domain_pairs(agent->domain) * (2ULL * agent->states + 1);
    const uint64_t rows = 1ULL + mind->library->layout.rows + agent->experience->arrival_count +
                          (steps < distinct ? steps : distinct);
    TRY(ppr_check_limit(agent->context, "successors", rows, PPR_MAX_ROWS));
    TRY(ppr_shared_rows_reserve(agent->context, rows, &agent->store->rows));
    const ppr_prior *priors[] = {mind->models.prior, mind->values.prior, mind->votes.prior};
    for (size_t i = 0; i < sizeof priors / sizeof *priors; i++) {
        TRY(ppr_shared_rows_reserve(agent->context, ppr_inference_space(priors[i]),
                                    &agent->store->rows));
    }
    mind->space = agent->store->rows;
    return PPR_OK;
}

static ppr_status take_work_space(const ppr_agent *agent) {
    ppr_mind *mind = agent->own;
    const size_t pairs = ppr_domain_pairs(agent->domain);
    TRY(SCRATCH(agent, mind->pairs, pairs));
    TRY(SCRATCH(agent, mind->first, pairs + 1));
    TRY(SCRATCH(agent, mind->order, agent->states));
    TRY(SCRATCH(agent, mind->marks, agent->states));
    TRY(SCRATCH(agent, mind->views, agent->actions));
    TRY(SCRATCH(agent, mind->q, agent->actions));
    TRY(SCRATCH(agent, mind->scores, agent->actions));
    TRY(SCRATCH(agent, mind->leaves, mind->library->expert_leaves));
    TRY(SCRATCH(agent, mind->shares, mind->library->expert_leaves));
    return reserve(agent, 0);
}

static ppr_status attach(const ppr_agent *agent, int32_t origin) {
    ppr_mind *mind = agent->own;
    const ppr_bayes_library *library = agent->shared;
    *mind = (ppr_mind){.library = library, .work = find_work(agent)};
    TRY(BIND(agent, "mind", "gauges", 1, mind->gauges));
    TRY(BIND(agent, "mind", "worth", agent->states, mind->worth));
    TRY(ppr_posterior_attach(agent, "models", &library->models, &mind->models));
    TRY(ppr_posterior_attach(agent, "values", &library->values, &mind->values));
    TRY(ppr_posterior_attach(agent, "votes", &library->votes, &mind->votes));
    TRY(take_work_space(agent));
    if (origin != PPR_ORIGIN_LOADED) {
        /* Bonuses and variances rest on the values, and so need more than one round. */
        const int rounds = agent->experience->pair_count > 0 ? 10 : 2;
        mind->gauges->discount = agent->discount;
        add_credit(mind, MOST_CREDIT);
        for (int round = 0; round < rounds; round++) {
            ppr_think(agent, 20);
        }
    }
    return PPR_OK;
}

/* At least 1. The larger the task, the more must have happened before it thinks again. */
static double patience(const ppr_mind *mind) {
    return ppr_at_least(mind->work / WORK_PER_STEP / 20, 1);
}

/* Whether the steps have grown by this share since it last thought. */
static bool has_grown(const ppr_mind *mind, double share) {
    const ppr_gauges *g = mind->gauges;
    const double waits = patience(mind);
    return g->new_steps > ppr_at_most(share * waits, 1) * g->steps && g->new_steps >= waits;
}

static ppr_status begin_episode(const ppr_agent *agent) {
    const ppr_mind *mind = agent->own;
    add_credit(mind, CREDIT_PER_EPISODE);
    if (has_grown(mind, 1.0 / 32) || mind->gauges->news > 0.5) {
        ppr_think(agent, 1);
    }
    return PPR_OK;
}

static ppr_status update(const ppr_agent *agent, const ppr_transition *step) {
    const ppr_mind *mind = agent->own;
    ppr_gauges *g = mind->gauges;
    ppr_look_ahead(agent, step->state, &mind->worth[step->state]);
    g->news += ppr_news(agent, step);
    add_credit(mind, WORK_PER_STEP / mind->work);
    /* Where tasks come in types, one step may settle much. */
    const ppr_prior *models = &mind->library->models;
    const bool typed = models->sources > 0 && models->likeness->typed > 0;
    const double enough = patience(mind) * (typed ? 0.05 : 1);
    const bool surprised = g->news > enough && g->credit >= 1;
    g->new_steps++;
    if (surprised || has_grown(mind, 0.25)) {
        g->credit -= surprised;
        ppr_think(agent, 1);
    }
    return PPR_OK;
}

/* An expert's action is lifted over the best by an edge that is worth `firmness` observations, so
 * it holds until  visits × its shortfall  passes  firmness × the size of a reward. */
static ppr_status heed_expert(const ppr_agent *agent, uint32_t state, double *scores,
                              bool *heeded) {
    const ppr_mind *mind = agent->own;
    size_t count = mind->library->expert_leaves;
    if (count == 0) {
        return PPR_OK;
    }
    const ppr_tree *tree = ppr_partitions_tree(agent->partitions, state);
    TRY(ppr_tree_reach(agent->context, tree, agent->features, mind->leaves, mind->shares, count,
                       &count));
    uint32_t advice = PPR_NONE;
    double firmness = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t action = ppr_tree_leaf_class(tree, mind->leaves[i]);
        double sum = 0;
        for (size_t other = 0; other < count; other++) {
            if (ppr_tree_leaf_class(tree, mind->leaves[other]) == action) {
                sum += mind->shares[other] *
                       ppr_partitions_firmness(agent->partitions, state, mind->leaves[other]);
            }
        }
        if (sum > firmness && action < agent->actions && !isnan(scores[action])) {
            firmness = sum;
            advice = action;
        }
    }
    double visits = 0;
    double best = -INFINITY;
    for (uint32_t action = 0; advice != PPR_NONE && action < agent->actions; action++) {
        const ppr_pair_counts *counts = mind->views[action].counts;
        visits += counts != nullptr ? (double)counts->rewards : 0;
        best = ppr_at_least(scores[action], best);
    }
    if (advice != PPR_NONE) {
        const double shortfall = best - scores[advice];
        const double size = sqrt(mind->gauges->spread + mind->gauges->noise);
        scores[advice] += (shortfall + size) / (1 + visits / firmness);
        *heeded = scores[advice] > best && (shortfall > 0 || visits < firmness);
    }
    return PPR_OK;
}

/* Writes each available action's mean or hopeful Q-value; returns whether they rest on anything. */
static bool score(const ppr_agent *agent, uint32_t state, bool hopeful, double *scores) {
    const ppr_mind *mind = agent->own;
    ppr_worth best;
    const bool known = ppr_look_ahead(agent, state, &best);
    for (uint32_t action = 0; action < agent->actions; action++) {
        const double q = hopeful ? mind->q[action].hope : mind->q[action].mean;
        scores[action] = ppr_is_available(agent->domain, state, action) ? q : NAN;
    }
    return known;
}

static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    const ppr_mind *mind = agent->own;
    bool heeded = false;
    score(agent, state, true, mind->scores);
    TRY(heed_expert(agent, state, mind->scores, &heeded));
    choice->scores = mind->scores;
    choice->reason = heeded ? PPR_REASON_EXPERT : PPR_REASON_OWN;
    return PPR_OK;
}

static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    const ppr_mind *mind = agent->own;
    const bool known = score(agent, state, false, mind->scores);
    for (uint32_t action = 0; known && action < agent->actions; action++) {
        q[action] = mind->scores[action];
    }
    return PPR_OK;
}

static ppr_status advise(const ppr_agent *agent, uint32_t state, double *scores) {
    score(agent, state, false, scores);
    return heed_expert(agent, state, scores, &(bool){});
}

/* Each kind of source speaks by its number. */
static ppr_status explain(const ppr_agent *agent, uint32_t, ppr_explanation *explanation) {
    const ppr_mind *mind = agent->own;
    const ppr_gauges *g = mind->gauges;
    const ppr_posterior *beliefs[] = {&mind->models, &mind->values, &mind->votes};
    const double advantages = mind->library->rewards->variance;
    const double agreeing[] = {(1 - g->odd_rewards) * (1 - g->odd_moves),
                               advantages / (advantages + g->misfit), 1};
    ppr_trust sum = {};
    ppr_trust weight = {};
    for (size_t i = 0; i < sizeof beliefs / sizeof *beliefs; i++) {
        const ppr_prior *prior = beliefs[i]->prior;
        const ppr_trust trust = beliefs[i]->trust ? *beliefs[i]->trust : (ppr_trust){1, 1};
        sum.sources += prior->sources * trust.sources * agreeing[i];
        weight.sources += prior->sources;
        sum.features += prior->terms > 0 ? prior->sources * trust.features : 0;
        weight.features += prior->terms > 0 ? prior->sources : 0;
    }
    explanation->source_trust =
        weight.sources > 0 ? ppr_within(sum.sources / weight.sources, 0, 1) : NAN;
    explanation->feature_trust =
        weight.features > 0 ? ppr_within(sum.features / weight.features, 0, 1) : NAN;
    return PPR_OK;
}

const ppr_method ppr_method_bayes_ppr = {
    .size = sizeof(ppr_method),
    .name = "bayes-ppr",
    .summary = "Bayesian partial reuse: a prior from the sources, held as far as it predicts",
    .shared_size = sizeof(ppr_bayes_library),
    .own_size = sizeof(ppr_mind),
    .build = ppr_bayes_build,
    .open = ppr_bayes_open,
    .attach = attach,
    .reserve = reserve,
    .begin_episode = begin_episode,
    .choose = choose,
    .update = update,
    .update_part = update,
    .values = values,
    .advise = advise,
    .explain = explain,
    .flags = PPR_METHOD_THREAD_SAFE | PPR_METHOD_EXPERIENCE,
};
