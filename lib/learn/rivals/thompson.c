/* Hierarchical Thompson sampling (Wan, Ge and Song): pooled dynamics, a Gaussian belief about each
 * reward whose prior is regressed on the features, and one drawn model for each episode. */
#include "learn/rivals/outlook.h"
#include "learn/rivals/thompson_prior.h"

#include <string.h>

enum { SPREAD, NOISE, DYNAMICS };

static const char *const parameters[] = {
    [SPREAD] =
        "spread=0.25 real(0,1000) Multiplies the deviation of each draw; 1 is the posterior's",
    [NOISE] = "noise=auto real(0,1e100) Deviation of a reward about its mean; auto is measured",
    [DYNAMICS] = "dynamics=updated word(pooled,updated) Whether the task's own steps correct them",
    nullptr,
};

/* A plan starts from the last episode's, so what one leaves unsettled the next takes up. */
constexpr uint32_t WARM_SWEEPS = 64;
constexpr uint32_t COLD_SWEEPS = 4096;

typedef struct plan {
    double *rewards;
    double *values; /* For each state, and then a 0. */
} plan;

typedef struct own {
    ppr_outlook outlook;
    double *expected; /* The prior mean of each reward, given the features. */
    double *scores;
    plan drawn;
    plan mean; /* For those who ask what it believes. It is worked out only then. */
    bool mean_is_fresh;
} own;

typedef struct gaussian {
    double mean;
    double variance;
} gaussian;

/* What the task's rewards say as a whole. */
typedef struct overview {
    gaussian stranger; /* The prior of a pair that no source knows. */
    double noise;
} overview;

static overview survey(const ppr_agent *agent) {
    const ppr_experience *experience = agent->experience;
    double pairs = 0;
    double mean = 0;
    double between = 0;
    double within = 0;
    double repeats = 0;
    for (uint32_t index = 0; index < experience->pair_count; index++) {
        const ppr_pair_counts *counts = &experience->pairs[index];
        if (counts->rewards > 0) {
            const double gap = counts->mean - mean;
            pairs++;
            mean += gap / pairs;
            between += gap * (counts->mean - mean);
            within += counts->squares;
            repeats += (double)counts->rewards - 1;
        }
    }
    const double variance = pairs > 1 && between > 0 ? between / (pairs - 1) : mean * mean;
    const double noise = agent->parameters[NOISE];
    /* Until rewards repeat, all of their variety may be noise. */
    return (overview){{mean, variance > 0 ? variance : 1},
                      isnan(noise) ? (within + variance) / (repeats + 1) : noise * noise};
}

static gaussian posterior(const ppr_agent *agent, const overview *seen, size_t pair) {
    const ppr_thompson_prior *prior = agent->shared;
    const own *self = agent->own;
    const gaussian before = isnan(self->expected[pair])
                                ? seen->stranger
                                : (gaussian){self->expected[pair], prior->variance[pair]};
    const ppr_pair_counts *counts = ppr_outlook_counts(agent, &self->outlook, pair);
    if (counts == nullptr || counts->rewards == 0) {
        return before;
    }
    const double error = fmax(seen->noise, prior->scatter[pair]) / (double)counts->rewards;
    const double gap = counts->mean - before.mean;
    /* A prior that the rewards put four deviations out was too narrow. */
    const double variance = fmax(before.variance, gap * gap / 16 - error);
    const double gain = variance + error > 0 ? variance / (variance + error) : 1;
    return (gaussian){before.mean + gain * gap, gain * error};
}

/* The pooled successors, with the task's own. One that no source has overthrows the pooled ones. */
static ppr_ahead look_ahead(const ppr_agent *agent, uint32_t state, size_t pair,
                            const double *values) {
    const ppr_thompson_prior *prior = agent->shared;
    const ppr_experience *experience = agent->experience;
    const ppr_pair_counts *counts = ppr_outlook_counts(agent, &((own *)agent->own)->outlook, pair);
    ppr_ahead ahead = {};
    for (uint32_t row = prior->rows.first[pair]; row < prior->rows.first[pair + 1]; row++) {
        const uint32_t next = prior->rows.next[row];
        ahead.weight = 1;
        ahead.staying += next == state ? prior->chance[row] : 0;
        ahead.elsewhere += next == state ? 0 : prior->chance[row] * values[next];
    }
    if (counts == nullptr || (agent->parameters[DYNAMICS] == 0 && ahead.weight > 0)) {
        return ahead;
    }
    double firmness = prior->firmness[pair];
    for (uint32_t at = counts->arrival; at != PPR_NONE; at = experience->arrivals[at].older) {
        const ppr_arrival *arrival = &experience->arrivals[at];
        const uint32_t next = arrival->terminal ? agent->states : arrival->next;
        uint32_t row = prior->rows.first[pair];
        while (row < prior->rows.first[pair + 1] && prior->rows.next[row] != next) {
            row++;
        }
        firmness = row < prior->rows.first[pair + 1] ? firmness : 0.1;
    }
    ahead =
        (ppr_ahead){ahead.weight * firmness, ahead.staying * firmness, ahead.elsewhere * firmness};
    ppr_ahead_add_seen(&ahead, experience, counts, values);
    return ahead;
}

/* Returns a state's value, and writes its Q-values unless `q` is null. A pair that nobody has seen
 * lead anywhere is taken to pay its reward for good. */
static double back_up(const ppr_agent *agent, const plan *model, uint32_t state, double *q) {
    const ppr_thompson_prior *prior = agent->shared;
    const double discount =
        ppr_outlook_discount(agent, &((own *)agent->own)->outlook, prior->loops);
    const double here = model->values[state];
    double best = -INFINITY;
    for (uint32_t action = 0; action < agent->actions; action++) {
        const size_t pair = (size_t)state * agent->actions + action;
        if (!ppr_allowed(agent, pair)) {
            continue;
        }
        const ppr_ahead ahead = look_ahead(agent, state, pair, model->values);
        const double reward = model->rewards[pair] * (ahead.weight > 0 ? 1 : ppr_reach(agent));
        const double worth = ppr_ahead_repeated(ahead, reward, discount, here);
        best = worth > best ? worth : best;
        if (q != nullptr) {
            q[action] = ppr_ahead_q(ahead, reward, discount, here);
        }
    }
    return best > -INFINITY ? best : 0;
}

/* Draws each reward, `spread` times as far from its mean as the posterior has it, and plans. */
static void draw_and_solve(const ppr_agent *agent, const plan *model, double spread,
                           uint32_t sweeps) {
    const ppr_thompson_prior *prior = agent->shared;
    const overview seen = survey(agent);
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t pair = 0; pair < ppr_pairs(agent); pair++) {
        if (ppr_allowed(agent, pair)) {
            const gaussian belief = posterior(agent, &seen, pair);
            const double deviation = spread * sqrt(belief.variance);
            model->rewards[pair] =
                belief.mean + (deviation > 0 ? deviation * ppr_random_normal(agent->random) : 0);
            least = fmin(least, model->rewards[pair]);
            most = fmax(most, model->rewards[pair]);
        }
    }
    const double tolerance = (model == &((own *)agent->own)->drawn ? 1e-4 : 1e-8) * (most - least);
    for (double change = INFINITY; change > tolerance && sweeps > 0; sweeps--) {
        change = 0;
        for (uint32_t i = 0; i < agent->states; i++) {
            const uint32_t state = prior->order[i];
            const double value = back_up(agent, model, state, nullptr);
            change = fmax(change, fabs(value - model->values[state]));
            model->values[state] = value;
        }
    }
}

static ppr_status attach(const ppr_agent *agent, int32_t origin) {
    const ppr_thompson_prior *prior = agent->shared;
    own *self = agent->own;
    const size_t columns = prior->design.columns;
    double *row = nullptr;
    TRY(ppr_outlook_attach(agent, &self->outlook));
    TRY(ppr_store_doubles(agent->store, "drawn rewards", ppr_pairs(agent), &self->drawn.rewards));
    TRY(ppr_store_doubles(agent->store, "values", agent->states + 1ULL, &self->drawn.values));
    TRY(SCRATCH(agent, self->mean.rewards, ppr_pairs(agent)));
    TRY(SCRATCH(agent, self->mean.values, agent->states + 1ULL));
    TRY(SCRATCH(agent, self->expected, ppr_pairs(agent)));
    TRY(SCRATCH(agent, self->scores, agent->actions));
    TRY(SCRATCH(agent, row, columns));
    ppr_design_row(agent, &prior->design, agent->features, row);
    for (size_t pair = 0; pair < ppr_pairs(agent); pair++) {
        const double *fit = &prior->fit[pair * (columns + 1)];
        self->expected[pair] = fit[0];
        for (size_t column = 0; column < columns; column++) {
            self->expected[pair] += fit[column + 1] * row[column];
        }
    }
    if (origin == PPR_ORIGIN_MOVED) {
        draw_and_solve(agent, &self->drawn, agent->parameters[SPREAD], COLD_SWEEPS);
    }
    return PPR_OK;
}

static ppr_status begin_episode(const ppr_agent *agent) {
    draw_and_solve(agent, &((own *)agent->own)->drawn, agent->parameters[SPREAD],
                   agent->episode > 1 ? WARM_SWEEPS : COLD_SWEEPS);
    return PPR_OK;
}

static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    const own *self = agent->own;
    back_up(agent, &self->drawn, state, self->scores);
    choice->scores = self->scores;
    return PPR_OK;
}

/* The drawn rewards hold for the episode. The backup keeps it from pushing at a new wall. */
static ppr_status update(const ppr_agent *agent, const ppr_transition *transition) {
    own *self = agent->own;
    ppr_outlook_see(agent, &self->outlook, transition);
    self->drawn.values[transition->state] =
        back_up(agent, &self->drawn, transition->state, nullptr);
    self->mean_is_fresh = false;
    return PPR_OK;
}

static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    own *self = agent->own;
    if (!self->mean_is_fresh) {
        memset(self->mean.values, 0, agent->states * sizeof *self->mean.values);
        draw_and_solve(agent, &self->mean, 0, COLD_SWEEPS);
        self->mean_is_fresh = true;
    }
    back_up(agent, &self->mean, state, q);
    return PPR_OK;
}

const ppr_method ppr_method_thompson = {
    .size = sizeof(ppr_method),
    .name = "thompson",
    .summary = "Hierarchical Thompson sampling",
    .parameters = parameters,
    .shared_size = sizeof(ppr_thompson_prior),
    .own_size = sizeof(own),
    .build = ppr_thompson_build,
    .open = ppr_thompson_open,
    .attach = attach,
    .begin_episode = begin_episode,
    .choose = choose,
    .update = update,
    .update_part = update,
    .values = values,
    .flags = PPR_METHOD_THREAD_SAFE | PPR_METHOD_EXPERIENCE,
};
