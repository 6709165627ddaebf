/* Reward rules. Each goes to the smallest array that can hold it, so that tasks which differ only
 * in their rewards stay small. */
#include "mdp/table.h"

typedef struct rule {
    uint32_t state;
    uint32_t action;
    uint32_t next;
    double reward;
} rule;

/* Writable copies of the table's reward arrays, each made when first needed. */
typedef struct rewards {
    ppr_domain *domain;
    double *row;
    double *pair;
    double *arrival;
    double *action_arrival; /* Temporary: at next * actions + action. */
} rewards;

static ppr_status read_rule(const ppr_domain *domain, const ppr_model *model, size_t index,
                            rule *out) {
    ppr_context *ctx = domain->handle.pool.ctx;
    *out = (rule){
        .state = model->rule_state != nullptr ? model->rule_state[index] : PPR_ANY,
        .action = model->rule_action != nullptr ? model->rule_action[index] : PPR_ANY,
        .next = model->rule_next_state != nullptr ? model->rule_next_state[index] : PPR_ANY,
        .reward = model->rule_reward[index],
    };
    if (out->state != PPR_ANY) {
        TRY(ppr_check_index(ctx, "state", out->state, domain->states));
    }
    if (out->action != PPR_ANY) {
        TRY(ppr_check_index(ctx, "action", out->action, domain->actions));
    }
    if (out->next == PPR_END) {
        out->next = domain->states;
    } else if (out->next != PPR_ANY) {
        TRY(ppr_check_index(ctx, "next state", out->next, domain->states));
    }
    return ppr_check_reward(ctx, out->reward);
}

static ppr_status own(rewards *self, double **copy, const double **shared, size_t count) {
    if (*copy == nullptr) {
        ppr_pool *pool = &self->domain->handle.pool;
        *copy = *shared != nullptr ? COPY(pool, *shared, count) : NEW(pool, double, count);
        TRY(ppr_pool_check(pool));
        *shared = *copy;
    }
    return PPR_OK;
}

static void add_to_pair(const rewards *self, size_t pair, rule item) {
    const ppr_table *table = &self->domain->table;
    if (item.next == PPR_ANY) {
        self->pair[pair] += item.reward;
        return;
    }
    for (uint32_t row = table->first[pair]; row < table->first[pair + 1]; row++) {
        self->row[row] += table->next[row] == item.next ? item.reward : 0;
    }
}

static ppr_status add_rule(rewards *self, rule item) {
    const ppr_domain *domain = self->domain;
    ppr_table *table = &self->domain->table;
    const size_t pairs = ppr_domain_pairs(domain);
    if (item.next == PPR_ANY) {
        TRY(own(self, &self->pair, &table->pair_reward, pairs));
    } else if (item.state == PPR_ANY && item.action == PPR_ANY) {
        TRY(own(self, &self->arrival, &table->arrival_reward, domain->states + 1ULL));
        self->arrival[item.next] += item.reward;
        return PPR_OK;
    } else {
        TRY(own(self, &self->row, &table->row_reward, table->first[pairs]));
    }
    if (item.next != PPR_ANY && item.state == PPR_ANY) {
        /* Searching every state for each such rule would be quadratic. */
        TRY(GROW(&self->domain->handle.pool, self->action_arrival, pairs + domain->actions));
        self->action_arrival[(size_t)item.next * domain->actions + item.action] += item.reward;
        return PPR_OK;
    }
    const size_t last_state = item.state == PPR_ANY ? domain->states - 1 : item.state;
    const size_t last_action = item.action == PPR_ANY ? domain->actions - 1 : item.action;
    for (size_t state = item.state == PPR_ANY ? 0 : item.state; state <= last_state; state++) {
        for (size_t a = item.action == PPR_ANY ? 0 : item.action; a <= last_action; a++) {
            add_to_pair(self, state * domain->actions + a, item);
        }
    }
    return PPR_OK;
}

ppr_status ppr_table_add_rules(ppr_domain *domain, const ppr_model *model) {
    ppr_context *ctx = domain->handle.pool.ctx;
    TRY(ppr_check_limit(ctx, "reward rules", model->rules, PPR_MAX_ROWS));
    if (model->rule_reward == nullptr) {
        return INVALID(ctx, "reward rules need their rule_reward column");
    }
    rewards self = {.domain = domain};
    for (size_t index = 0; index < model->rules; index++) {
        rule item = {};
        TRY_AT(ctx, read_rule(domain, model, index, &item), "reward rule %zu", index);
        TRY(add_rule(&self, item));
    }
    const ppr_table *table = &domain->table;
    for (size_t pair = 0; self.action_arrival && pair < ppr_domain_pairs(domain); pair++) {
        for (uint32_t row = table->first[pair]; row < table->first[pair + 1]; row++) {
            const size_t arrival = (size_t)table->next[row] * domain->actions;
            self.row[row] += self.action_arrival[arrival + pair % domain->actions];
        }
    }
    ppr_pool_release(&domain->handle.pool, self.action_arrival);
    return PPR_OK;
}
