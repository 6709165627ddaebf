#include "learn/rivals/reuse.h"

#include <string.h>

/* With no horizon, an episode is followed until this little of it can still count, or this long. */
constexpr double NEGLIGIBLE = 1e-6;
constexpr uint64_t LONGEST = 10000;

/* The walk at one step: for each state, the chance of being there, and that times the mean return
 * so far of those who are. */
typedef struct crowd {
    double *mass;
    double *earned;
} crowd;

typedef struct walk {
    crowd now;
    crowd next;
    double weight; /* The discount so far. */
    double mean;
    double square;
    double alive;
} walk;

static void take(walk *self, const ppr_domain *model, uint32_t state, uint32_t action,
                 double share) {
    const ppr_table *table = &model->table;
    const size_t pair = (size_t)state * model->actions + action;
    for (uint32_t row = table->first[pair]; row < table->first[pair + 1]; row++) {
        const double reward = self->weight * ppr_row_reward(table, pair, row);
        const double mass = share * table->probability[row] * self->now.mass[state];
        const double earned = share * table->probability[row] * self->now.earned[state];
        self->mean += mass * reward;
        self->square += (mass * reward + 2 * earned) * reward;
        if (table->next[row] < model->states) {
            self->next.mass[table->next[row]] += mass;
            self->next.earned[table->next[row]] += earned + mass * reward;
            self->alive += mass;
        }
    }
}

static void leave(walk *self, const ppr_domain *model, uint32_t state, uint32_t advice) {
    if (advice != PPR_NONE && ppr_is_available(model, state, advice)) {
        take(self, model, state, advice, 1);
        return;
    }
    double choices = 0;
    for (uint32_t action = 0; action < model->actions; action++) {
        choices += ppr_is_available(model, state, action);
    }
    for (uint32_t action = 0; action < model->actions; action++) {
        if (ppr_is_available(model, state, action)) {
            take(self, model, state, action, 1 / choices);
        }
    }
}

ppr_performance ppr_perform(const ppr_domain *model, const uint32_t *policy, double *work) {
    const size_t states = model->states;
    memset(work, 0, 4 * states * sizeof *work);
    walk self = {{work, work + states}, {work + 2 * states, work + 3 * states}, 1, .alive = 1};
    for (uint32_t start = 0; start < model->start_count; start++) {
        self.now.mass[model->start_state[start]] = model->start_chance[start];
    }
    const uint64_t steps =
        model->horizon > 0 && model->horizon < LONGEST ? model->horizon : LONGEST;
    for (uint64_t step = 0; step < steps && self.alive * self.weight > NEGLIGIBLE; step++) {
        self.alive = 0;
        for (uint32_t state = 0; state < states; state++) {
            if (self.now.mass[state] > 0) {
                leave(&self, model, state, policy != nullptr ? policy[state] : PPR_NONE);
                self.now.mass[state] = self.now.earned[state] = 0;
            }
        }
        const crowd emptied = self.now;
        self.now = self.next;
        self.next = emptied;
        self.weight *= model->discount;
    }
    return (ppr_performance){self.mean, fmax(self.square - self.mean * self.mean, 0)};
}

ppr_status ppr_bandit_attach(const ppr_agent *agent, ppr_bandit *bandit, uint32_t arms) {
    bandit->first[1] = arms;
    TRY(SCRATCH(agent, bandit->scores, arms));
    TRY(SCRATCH(agent, bandit->ones, arms));
    for (uint32_t arm = 0; arm < arms; arm++) {
        bandit->ones[arm] = 1;
    }
    return ppr_arms_attach(agent, &bandit->arms, arms > 0, bandit->first);
}
