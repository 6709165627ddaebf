/* One task's model, from its log and the population. */
#include "mdp/population.h"

#include <math.h>

/* The domain asks for one state's actions in turn, so what they share is worked out once. */
typedef struct estimate {
    const ppr_population *population;
    const ppr_experience *log;
    uint32_t state;
    double level;
    uint32_t commonest; /* The pooled pair of this state with the most successors seen. */
    double state_mean;
    bool tried; /* By any task. */
} estimate;

static const ppr_pair_counts *find(const ppr_experience *log, uint32_t state, uint32_t action) {
    const uint32_t index = ppr_experience_find(log, state, action);
    return index != PPR_NONE ? &log->pairs[index] : nullptr;
}

/* How much a task's own mean reward for a pair says of its level and effect together. */
static double precision(const ppr_population *population, const ppr_pair_counts *own) {
    if (own == nullptr || own->rewards == 0) {
        return 0;
    }
    const double noise = population->noise_variance / (double)own->rewards;
    return 1 / fmax(population->effect_variance + noise, 1e-12);
}

static void enter_state(estimate *self, uint32_t state) {
    const ppr_population *population = self->population;
    const ppr_experience *pooled = &population->pooled;
    *self = (estimate){population, self->log, .state = state, .commonest = PPR_NONE};
    double evidence = 0;
    double weight = 0;
    double rewards = 0;
    uint64_t most = 0;
    for (uint32_t action = 0; action < population->domain->actions; action++) {
        const uint32_t index = ppr_experience_find(pooled, state, action);
        if (index == PPR_NONE) {
            continue;
        }
        self->tried = true;
        rewards += (double)pooled->pairs[index].rewards;
        self->state_mean += (double)pooled->pairs[index].rewards * population->mean[index];
        if (pooled->pairs[index].moves > most) {
            most = pooled->pairs[index].moves;
            self->commonest = index;
        }
        const ppr_pair_counts *own = find(self->log, state, action);
        if (own != nullptr) {
            evidence += precision(population, own) * ppr_population_residual(population, own);
            weight += precision(population, own);
        }
    }
    self->level = population->level_variance * evidence / (1 + population->level_variance * weight);
    self->state_mean = rewards > 0 ? self->state_mean / rewards : population->overall_mean;
}

static double reward_of(const estimate *self, uint32_t index, const ppr_pair_counts *own) {
    const ppr_population *population = self->population;
    double offset = self->level;
    if (own != nullptr) {
        offset += population->effect_variance * precision(population, own) *
                  (ppr_population_residual(population, own) - self->level);
    }
    const bool known = index != PPR_NONE && population->pooled.pairs[index].rewards > 0;
    return (known ? population->mean[index] : self->state_mean) +
           population->scale[self->state] * offset;
}

static ppr_status add_arrivals(ppr_successors *out, const ppr_experience *log,
                               const ppr_pair_counts *pair, double share, double reward) {
    for (uint32_t at = pair->arrival; at != PPR_NONE; at = log->arrivals[at].older) {
        const ppr_arrival *arrival = &log->arrivals[at];
        TRY(ppr_successors_add(out, arrival->terminal ? PPR_END : arrival->next,
                               share * (double)arrival->count / (double)pair->moves, reward));
    }
    return PPR_OK;
}

static ppr_status successors(void *user, ppr_context *, uint32_t state, uint32_t action,
                             ppr_successors *out) {
    estimate *self = user;
    if (self->state != state) {
        enter_state(self, state);
    }
    const ppr_population *population = self->population;
    const ppr_experience *pooled = &population->pooled;
    const uint32_t index = ppr_experience_find(pooled, state, action);
    if (index == PPR_NONE && self->tried) {
        return PPR_OK; /* No log vouches for this action, and some do for another. */
    }
    const ppr_pair_counts *own = find(self->log, state, action);
    const double reward = reward_of(self, index, own);
    if (self->commonest == PPR_NONE) {
        /* A cut-off is no end, so a state that was never seen to be left is taken to last. */
        return ppr_successors_add(out, population->domain->discount < 1 ? state : PPR_END, 1,
                                  reward);
    }
    double own_share = 0;
    if (own != nullptr && own->moves > 0) {
        const double correlation = population->correlation[index];
        own_share = (double)own->moves * correlation / (1 + (double)(own->moves - 1) * correlation);
        own_share = fmin(own_share, 1);
        TRY(add_arrivals(out, self->log, own, own_share, reward));
    }
    const uint32_t like = pooled->pairs[index].moves > 0 ? index : self->commonest;
    return add_arrivals(out, pooled, &pooled->pairs[like], 1 - own_share, reward);
}

ppr_status ppr_population_model(ppr_context *ctx, const ppr_population *population,
                                const ppr_experience *log, ppr_domain **model) {
    estimate self = {.population = population, .log = log, .state = PPR_NONE};
    const ppr_model rows = {.size = sizeof rows, .user = &self, .successors = successors};
    return ppr_domain_vary(ctx, population->domain, &rows, model);
}
