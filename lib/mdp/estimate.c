/* One task's model, from its log and the population. */
#include "mdp/population.h"

#include <math.h>

/* The domain asks for one state's actions in turn, so what they share is worked out once. */
typedef struct estimate {
    const ppr_population *population;
    const ppr_experience *log;
    double *own_chance; /* For each successor; 0 between pairs. */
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
    *self =
        (estimate){population, self->log, self->own_chance, .state = state, .commonest = PPR_NONE};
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

/* Sets `own_chance` to the task's own part of a pair's chances, and returns their sum. */
static double weigh_own_moves(const estimate *self, const ppr_pair_counts *own,
                              double correlation) {
    const double moves = (double)own->moves;
    const double share = fmin(moves * correlation / (1 + (moves - 1) * correlation), 1);
    for (uint32_t at = own->arrival; at != PPR_NONE; at = self->log->arrivals[at].older) {
        const ppr_arrival *arrival = &self->log->arrivals[at];
        self->own_chance[ppr_population_next(self->population, arrival)] +=
            share * (double)arrival->count / moves;
    }
    return share;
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
    const double own_share = own != nullptr && own->moves > 0
                                 ? weigh_own_moves(self, own, population->correlation[index])
                                 : 0;
    /* The pooled moves include the task's own. */
    const uint32_t like = pooled->pairs[index].moves > 0 ? index : self->commonest;
    for (uint32_t at = population->first_move[like]; at < population->first_move[like + 1]; at++) {
        const ppr_move move = population->moves[at];
        TRY(ppr_successors_add(out, move.next < population->domain->states ? move.next : PPR_END,
                               (1 - own_share) * move.share + self->own_chance[move.next], reward));
        self->own_chance[move.next] = 0;
    }
    return PPR_OK;
}

ppr_status ppr_population_model(ppr_context *ctx, const ppr_population *population,
                                const ppr_experience *log, ppr_domain **model) {
    ppr_pool scratch = {.ctx = ctx};
    estimate self = {.population = population,
                     .log = log,
                     .state = PPR_NONE,
                     .own_chance = NEW(&scratch, double, population->domain->states + 1ULL)};
    TRY(ppr_pool_check(&scratch));
    const ppr_model rows = {.size = sizeof rows, .user = &self, .successors = successors};
    const ppr_status status = ppr_domain_vary(ctx, population->domain, &rows, model);
    ppr_pool_clear(&scratch);
    return status;
}
