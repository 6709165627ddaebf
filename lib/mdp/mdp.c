#include "mdp/mdp.h"

ppr_status ppr_mdp_view(ppr_pool *pool, const ppr_domain *domain, ppr_mdp *mdp) {
    TRY(ppr_domain_need_table(pool->ctx, domain));
    const ppr_table *table = &domain->table;
    double *reward = NEW(pool, double, ppr_domain_pairs(domain));
    TRY(ppr_pool_check(pool));
    for (size_t pair = 0; pair < ppr_domain_pairs(domain); pair++) {
        double sum = 0;
        double size = 0;
        for (uint32_t row = table->first[pair]; row < table->first[pair + 1]; row++) {
            const double term = table->probability[row] * ppr_row_reward(table, pair, row);
            sum += term;
            size += fabs(term);
        }
        reward[pair] = ppr_unless_cancelled(sum, size);
    }
    *mdp = (ppr_mdp){.states = domain->states,
                     .actions = domain->actions,
                     .discount = domain->discount,
                     .first = table->first,
                     .next = table->next,
                     .probability = table->probability,
                     .reward = reward,
                     .terminal = domain->terminal};
    return PPR_OK;
}
