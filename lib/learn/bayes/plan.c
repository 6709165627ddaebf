/* Value iteration on the learner's model, for the mean and the hopeful values at once. */
#include "learn/bayes/mind.h"

#include "mdp/plan/plan.h"

#include <float.h>

/* Backs up a state whose model is in the work space. */
static inline ppr_worth back_up(const ppr_mind *mind, uint32_t actions, uint32_t state) {
    const size_t first = (size_t)state * actions;
    const ppr_pair_model *models = &mind->pairs[first];
    const double discount = mind->gauges->discount;
    ppr_worth *q = mind->q;
    ppr_worth level = {};
    for (uint32_t action = 0; action < actions; action++) {
        const ppr_pair_model *model = &models[action];
        ppr_worth ahead = {};
        for (uint32_t row = mind->first[first + action]; row < mind->first[first + action + 1];
             row++) {
            ahead.mean += mind->space->chance[row] * mind->worth[mind->space->next[row]].mean;
            ahead.hope += mind->space->chance[row] * mind->worth[mind->space->next[row]].hope;
        }
        q[action] = (ppr_worth){model->reward + discount * ahead.mean,
                                model->reward + discount * ahead.hope};
        if (model->say > 0) {
            level.mean += model->say * (q[action].mean - model->guess);
            level.hope += model->say * (q[action].hope - model->guess);
        }
    }
    ppr_worth best = {-DBL_MAX, -DBL_MAX};
    for (uint32_t action = 0; action < actions; action++) {
        const ppr_pair_model *model = &models[action];
        ppr_worth own = q[action];
        if (model->trust < 1) {
            own.mean += (1 - model->trust) * (model->guess + level.mean - own.mean);
            own.hope += (1 - model->trust) * (model->guess + level.hope - own.hope);
        }
        own.hope += model->bonus;
        q[action] = own;
        best = (ppr_worth){ppr_at_least(own.mean, best.mean), ppr_at_least(own.hope, best.hope)};
    }
    return best.mean > -DBL_MAX ? best : (ppr_worth){};
}

bool ppr_look_ahead(const ppr_agent *agent, uint32_t state, ppr_worth *best) {
    ppr_mind *mind = agent->own;
    mind->rows = 0;
    const bool known = ppr_model_state(agent, state, nullptr);
    *best = back_up(mind, agent->actions, state);
    return known;
}

/* Orders the states for sweeping, and returns whether the model has a loop. */
static bool order_states(const ppr_agent *agent) {
    const ppr_mind *mind = agent->own;
    const ppr_mdp mdp = {agent->states, agent->actions,    agent->discount,
                         mind->first,   mind->space->next, .probability = mind->space->chance};
    ppr_replan_order(&mdp, mind->order, mind->marks);
    for (uint32_t i = 0; i < agent->states; i++) {
        mind->marks[mind->order[i]] = i;
    }
    for (size_t state = 0; agent->discount > 0 && state < agent->states; state++) {
        for (uint32_t row = mind->first[state * agent->actions];
             row < mind->first[(state + 1) * agent->actions]; row++) {
            if (mind->marks[mind->space->next[row]] >= mind->marks[state]) {
                return true;
            }
        }
    }
    return false;
}

/* The likeliest successor of the action that was just found best, or else the state itself. */
static uint32_t lead_of(const ppr_mind *mind, uint32_t actions, uint32_t state, double hope) {
    uint32_t action = 0;
    while (action + 1 < actions && mind->q[action].hope != hope) {
        action++;
    }
    const uint32_t *first = &mind->first[(size_t)state * actions + action];
    double most = 0;
    for (uint32_t row = first[0]; row < first[1]; row++) {
        state = mind->space->chance[row] > most ? mind->space->next[row] : state;
        most = ppr_at_least(mind->space->chance[row], most);
    }
    return state;
}

/* Orders the states so that each comes after its lead, and one sweep carries a change along the
 * whole of a path. It uses up the leads. */
static void follow_leads(uint32_t *lead, uint32_t states, uint32_t *order) {
    uint32_t done = 0;
    for (uint32_t root = 0; root < states; root++) {
        uint32_t top = states;
        for (uint32_t state = root; lead[state] != PPR_NONE;) {
            order[--top] = state;
            state = lead[state];
            lead[order[top]] = PPR_NONE;
        }
        while (top < states) {
            order[done++] = order[top++];
        }
    }
}

/* How far ahead to look at discount 1, where a loop would otherwise be worth any amount. It grows,
 * so that the bias goes. */
static double foresight(const ppr_agent *agent) {
    const ppr_mind *mind = agent->own;
    const double horizon = agent->domain->horizon > 0 ? (double)agent->domain->horizon : 250;
    return 4 * horizon + ppr_at_most(mind->gauges->future, 1000);
}

static void plan(const ppr_agent *agent, double effort) {
    const ppr_mind *mind = agent->own;
    ppr_gauges *g = mind->gauges;
    const bool loops = order_states(agent);
    g->discount = loops && agent->discount == 1 ? 1 - 1 / foresight(agent) : agent->discount;
    const double size = (double)ppr_domain_pairs(agent->domain) + mind->rows;
    /* In a huge task even a first plan is cut short; steps and later plans carry it on. */
    const double sweeps =
        ppr_at_most(effort * ppr_within(1e6 / size, 20, 200), ppr_at_least(2e9 / size, 20));
    const uint32_t most = loops ? (uint32_t)sweeps : 1;
    const double tolerance = 3e-4 * sqrt(g->spread);
    double change = INFINITY;
    for (uint32_t sweep = 0; sweep < most && change > tolerance; sweep++) {
        change = 0;
        for (uint32_t i = 0; i < agent->states; i++) {
            ppr_worth *worth = &mind->worth[mind->order[i]];
            const ppr_worth best = back_up(mind, agent->actions, mind->order[i]);
            change =
                ppr_at_least(fabs(best.mean - worth->mean) + fabs(best.hope - worth->hope), change);
            *worth = best;
            mind->marks[mind->order[i]] = lead_of(mind, agent->actions, mind->order[i], best.hope);
        }
        follow_leads(mind->marks, agent->states, mind->order);
    }
}

/* A state that was never seen is taken to be like those that were. */
static void value_elsewhere(const ppr_agent *agent) {
    const ppr_mind *mind = agent->own;
    ppr_gauges *g = mind->gauges;
    ppr_estimate sum = {};
    double offset = 0;
    const uint32_t count = agent->experience->pair_count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t state = agent->experience->pairs[i].state;
        const ppr_worth worth = mind->worth[state];
        const double valued = ppr_sources_value(agent, state);
        sum.mean += worth.mean / count;
        sum.bonus += (worth.hope - worth.mean) / count;
        offset += isnan(valued) ? 0 : (worth.mean - valued) / count;
    }
    const double steps = agent->discount < 1 ? 1 / (1 - agent->discount) : foresight(agent);
    const double most = steps * (fabs(g->mean) + g->range);
    sum.mean = count > 0 ? sum.mean : steps * g->mean * (agent->discount < 1);
    g->elsewhere =
        (ppr_estimate){ppr_within(sum.mean, -most, most), ppr_within(sum.bonus, 0, most)};
    g->offset = (ppr_estimate){ppr_within(offset, 0, most), g->wariness * g->elsewhere.bonus};
}

/* A moment estimate that starts from `usual`, as if that had been seen a few times. */
static double steadied(double sum, double weight, double usual, double least, double most) {
    constexpr double STEADYING = 3;
    return ppr_within((sum + STEADYING * usual) / (weight + STEADYING), least, most);
}

/* Each pass over the states is one step of EM for these. */
static void set_variances(const ppr_mind *mind) {
    ppr_gauges *g = mind->gauges;
    const ppr_tallies *t = &g->tallies;
    /* By the rule of succession, few sources are more often contradicted. Most odd rewards are left
     * to the wide accounts. */
    const double odd = 0.5 / (1 + mind->library->models.sources);
    g->odd_rewards = steadied(t->odd_rewards, t->rewarded, odd / 5, 1e-4, 0.99);
    g->odd_moves = steadied(t->odd_moves, t->moved, odd, 1e-4, 0.99);
    const double usual = g->spread + 0.1 * g->noise;
    const double most = 1e4 * ppr_square(g->range);
    g->gap = steadied(t->gap, t->gap_weight, usual, 0.01 * usual, most);
    const double advantages = ppr_at_least(mind->library->rewards->variance, 1e-3 * g->spread);
    g->misfit = steadied(t->misfit, t->misfit_weight, 0.02 * advantages, 1e-4 * advantages, most);
    g->level_misfit =
        steadied(t->level, t->level_weight, 0.1 * advantages, 1e-4 * advantages, most);
}

void ppr_think(const ppr_agent *agent, double effort) {
    ppr_mind *mind = agent->own;
    ppr_gauges *g = mind->gauges;
    ppr_gauge(agent);
    set_variances(mind);
    value_elsewhere(agent);
    if (mind->models.estimates != nullptr) {
        ppr_update_models(agent);
    }
    if (mind->values.estimates != nullptr) {
        ppr_update_values(agent);
    }
    if (mind->votes.estimates != nullptr) {
        ppr_update_votes(agent);
    }
    g->tallies = (ppr_tallies){};
    mind->rows = 0;
    for (uint32_t state = 0; state < agent->states; state++) {
        ppr_model_state(agent, state, &g->tallies);
    }
    plan(agent, effort);
    g->new_steps = g->news = 0;
}
