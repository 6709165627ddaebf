#include "mdp/mdp.h"

/* Rows that lead outside these successors have no reward of their own. */
typedef struct span {
    uint32_t low;
    uint32_t high;
} span;

static span rewarding_successors(const ppr_domain *domain) {
    const double *arrival = domain->table.arrival_reward;
    span found = {0, domain->states};
    if (domain->table.row_reward == nullptr && arrival != nullptr) {
        while (found.low < found.high && arrival[found.low] == 0) {
            found.low++;
        }
        while (found.low < found.high && arrival[found.high] == 0) {
            found.high--;
        }
    }
    return found;
}

static void find_mean_rewards(const ppr_domain *domain, double *restrict reward) {
    const ppr_table table = domain->table;
    const span paying = rewarding_successors(domain);
    const bool by_row = table.row_reward != nullptr || table.arrival_reward != nullptr;
    for (size_t pair = 0; pair < ppr_domain_pairs(domain); pair++) {
        const size_t first = table.first[pair];
        size_t row = table.first[pair + 1];
        if (row == first) {
            continue;
        }
        double sum = table.pair_reward != nullptr ? table.pair_reward[pair] : 0;
        if (by_row && table.next[first] <= paying.high && table.next[row - 1] >= paying.low) {
            double size = fabs(sum);
            while (row > first && table.next[row - 1] >= paying.low) {
                row--;
                const double term =
                    table.probability[row] *
                    ((table.row_reward != nullptr ? table.row_reward[row] : 0) +
                     (table.arrival_reward != nullptr ? table.arrival_reward[table.next[row]] : 0));
                sum += term;
                size += fabs(term);
            }
            sum = ppr_unless_cancelled(sum, size);
        }
        reward[pair] = sum;
    }
}

ppr_status ppr_mdp_view(ppr_pool *pool, const ppr_domain *domain, ppr_mdp *mdp) {
    TRY(ppr_domain_need_table(pool->ctx, domain));
    double *reward = NEW(pool, double, ppr_domain_pairs(domain));
    TRY(ppr_pool_check(pool));
    find_mean_rewards(domain, reward);
    *mdp = (ppr_mdp){.states = domain->states,
                     .actions = domain->actions,
                     .discount = domain->discount,
                     .first = domain->table.first,
                     .next = domain->table.next,
                     .probability = domain->table.probability,
                     .reward = reward,
                     .terminal = domain->terminal,
                     .twin = domain->table.twin};
    return PPR_OK;
}
