/* The library: each source's model, values and policy, end to end in a few arrays. */
#include "base/context.h"
#include "base/sort.h"
#include "learn/seapot/seapot.h"
#include "mdp/plan/plan.h"

/* At discount 1, pushing at a new wall for nothing would stay worth as much as going round it. */
constexpr double MOST_DISCOUNT = 0.999;

/* The source to start with is the one closest to this many of them. */
constexpr uint32_t PANEL = 8;

typedef struct arrays {
    uint32_t count;
    uint32_t *first;
    uint32_t *next;
    double *chance;
    double *reward;
    double *values;
    uint32_t *policy;
    double *usual_reward;
    double *reward_range;
    uint32_t *central;
} arrays;

static ppr_status find_arrays(const ppr_agent *agent, uint64_t rows, arrays *all) {
    ppr_store *store = agent->store;
    const uint64_t states = (uint64_t)all->count * agent->states;
    TRY(ppr_check_limit(agent->context, "rows in the sources' models", rows, PPR_MAX_ROWS));
    TRY(ppr_store_indices(store, "first", states * agent->actions + 1, (uint32_t)rows + 1,
                          &all->first));
    TRY(ppr_store_indices(store, "next", rows, agent->states + 1, &all->next));
    TRY(ppr_store_doubles(store, "chance", rows, &all->chance));
    TRY(ppr_store_doubles(store, "reward", rows, &all->reward));
    TRY(ppr_store_doubles(store, "values", states, &all->values));
    TRY(ppr_store_indices(store, "policy", states, agent->actions, &all->policy));
    TRY(ppr_store_doubles(store, "usual_reward", all->count, &all->usual_reward));
    TRY(ppr_store_doubles(store, "reward_range", 2, &all->reward_range));
    return ppr_store_indices(store, "central", 1, all->count, &all->central);
}

static ppr_predictor model_of(const ppr_agent *agent, const arrays *all, uint32_t source) {
    return (ppr_predictor){
        .table = {.first = &all->first[source * ppr_domain_pairs(agent->domain)],
                  .next = all->next,
                  .probability = all->chance,
                  .row_reward = all->reward},
        .states = agent->states,
        .actions = agent->actions,
    };
}

/* Null stands for a source that knows nothing. A pair that the domain rules out keeps no rows. */
static ppr_rows rows_to_keep(const ppr_agent *agent, const ppr_domain *domain, size_t pair) {
    if (domain == nullptr || (agent->available != nullptr && !agent->available[pair])) {
        return (ppr_rows){};
    }
    const ppr_predictor model = ppr_predictor_of(domain);
    return ppr_predictor_rows(&model, pair);
}

static void copy_models(const ppr_agent *agent, ppr_domain *const *models, const arrays *all) {
    uint32_t *first = all->first;
    uint32_t to = 0;
    double least = INFINITY;
    double most = -INFINITY;
    for (uint32_t source = 0; source < all->count; source++) {
        for (size_t pair = 0; pair < ppr_domain_pairs(agent->domain); pair++) {
            const ppr_rows rows = rows_to_keep(agent, models[source], pair);
            *first++ = to;
            for (uint32_t row = rows.first; row < rows.end; row++, to++) {
                const ppr_table *table = &models[source]->table;
                all->next[to] = table->next[row];
                all->chance[to] = table->probability[row];
                all->reward[to] = ppr_row_reward(table, pair, row);
                least = fmin(least, all->reward[to]);
                most = fmax(most, all->reward[to]);
            }
        }
    }
    *first = to;
    all->reward_range[0] = to > 0 ? least : 0;
    all->reward_range[1] = to > 0 ? most : 0;
}

static bool is_less(const void *a, const void *b, const void *) {
    return *(const double *)a < *(const double *)b;
}

/* `rewards` is work space, with an item for each pair. */
static ppr_status solve(const ppr_agent *agent, const arrays *all, uint32_t source,
                        double *rewards) {
    const ppr_predictor model = model_of(agent, all, source);
    const size_t pairs = ppr_domain_pairs(agent->domain);
    for (size_t pair = 0; pair < pairs; pair++) {
        rewards[pair] = ppr_predict_reward(&model, pair, nullptr);
    }
    const ppr_mdp mdp = {.states = agent->states,
                         .actions = agent->actions,
                         .discount = fmin(agent->discount, MOST_DISCOUNT),
                         .first = model.table.first,
                         .next = all->next,
                         .probability = all->chance,
                         .reward = rewards};
    const ppr_plan_options options = {
        .size = sizeof options,
        .tolerance = SEAPOT_PRECISION * seapot_spread(all->reward_range[0], all->reward_range[1])};
    const size_t start = (size_t)source * agent->states;
    TRY(ppr_plan(agent->context, &mdp, &options, &all->values[start], nullptr,
                 &all->policy[start]));
    size_t count = 0;
    for (size_t pair = 0; pair < pairs; pair++) {
        rewards[count] = rewards[pair];
        count += mdp.first[pair] < mdp.first[pair + 1];
    }
    ppr_sort(rewards, count, sizeof *rewards, is_less, nullptr);
    all->usual_reward[source] = count > 0 ? fmin(rewards[count / 2], 0) : 0;
    return PPR_OK;
}

/* Before anything is seen, the target is likeliest to be close to what most sources are close to.
 */
static ppr_status find_central(const ppr_agent *agent, const arrays *all) {
    const double spread = seapot_spread(all->reward_range[0], all->reward_range[1]);
    const uint32_t panel = all->count < PANEL ? all->count : PANEL;
    double least = INFINITY;
    *all->central = 0;
    for (uint32_t source = 0; all->count > 2 && source < all->count; source++) {
        TRY(ppr_progress(agent->context, "comparing sources", source, all->count));
        const ppr_predictor ours = model_of(agent, all, source);
        double sum = 0;
        for (uint32_t seat = 0; seat < panel && sum < least; seat++) {
            const ppr_predictor theirs = model_of(agent, all, seat * all->count / panel);
            for (size_t pair = 0; pair < ppr_domain_pairs(agent->domain); pair++) {
                ppr_gap gap = ppr_gap_between(&ours, &theirs, pair);
                gap.moves = false;
                sum += gap.distance + seapot_weigh_gap(gap, spread);
            }
        }
        *all->central = sum < least ? source : *all->central;
        least = fmin(least, sum);
    }
    return PPR_OK;
}

static ppr_status keep(const ppr_agent *agent, ppr_tasks *sources, ppr_domain **models,
                       double *rewards) {
    const uint32_t count = ppr_tasks_count(sources);
    uint64_t rows = 0;
    for (uint32_t source = 0; source < count; source++) {
        TRY(ppr_tasks_model(sources, source, &models[source]));
        if (ppr_domain_dynamics(models[source]) != PPR_DYNAMICS_TABLE) {
            return FAIL(agent->context, PPR_ERROR_UNSUPPORTED,
                        "task %s has neither a table of its dynamics nor a log",
                        ppr_tasks_name(sources, source));
        }
        for (size_t pair = 0; pair < ppr_domain_pairs(agent->domain); pair++) {
            const ppr_rows kept = rows_to_keep(agent, models[source], pair);
            rows += kept.end - kept.first;
        }
    }
    arrays all = {.count = count > 0 ? count : 1};
    TRY(find_arrays(agent, rows, &all));
    copy_models(agent, models, &all);
    for (uint32_t source = 0; source < count; source++) {
        TRY(ppr_progress(agent->context, "solving sources", source, count));
        TRY_AT(agent->context, solve(agent, &all, source, rewards), "task %s",
               ppr_tasks_name(sources, source));
    }
    return find_central(agent, &all);
}

ppr_status ppr_seapot_build(const ppr_agent *agent, ppr_tasks *sources) {
    const uint32_t count = ppr_tasks_count(sources);
    ppr_pool scratch = {.ctx = agent->context};
    ppr_domain **models = NEW(&scratch, ppr_domain *, count + 1ULL);
    double *rewards = NEW(&scratch, double, ppr_domain_pairs(agent->domain));
    ppr_status status = ppr_pool_check(&scratch);
    if (status == PPR_OK) {
        status = keep(agent, sources, models, rewards);
        for (uint32_t source = 0; source < count; source++) {
            ppr_domain_free(models[source]);
        }
    }
    ppr_pool_clear(&scratch);
    return status;
}

static bool is_sound(const ppr_agent *agent, const arrays *all, uint64_t rows) {
    const size_t pairs = all->count * ppr_domain_pairs(agent->domain);
    bool sound = *all->central != PPR_NONE && all->first[pairs] == rows;
    for (size_t pair = 0; pair < pairs; pair++) {
        sound &= all->first[pair] <= all->first[pair + 1];
    }
    for (size_t row = 0; row < rows; row++) {
        sound &= all->next[row] != PPR_NONE;
    }
    for (size_t i = 0; i < (size_t)all->count * agent->states; i++) {
        sound &= isfinite(all->values[i]) != 0;
    }
    return sound;
}

static bool is_worth_more(const void *a, const void *b, const void *user) {
    const double *values = user;
    const uint32_t one = *(const uint32_t *)a;
    const uint32_t other = *(const uint32_t *)b;
    return values[one] != values[other] ? values[one] > values[other] : one < other;
}

static ppr_status open_source(const ppr_agent *agent, const arrays *all, uint32_t index,
                              seapot_source *source) {
    uint32_t *order = nullptr;
    TRY(SCRATCH(agent, order, agent->states));
    *source = (seapot_source){.model = model_of(agent, all, index),
                              .values = &all->values[(size_t)index * agent->states],
                              .policy = &all->policy[(size_t)index * agent->states],
                              .order = order,
                              .usual_reward = all->usual_reward[index]};
    for (uint32_t state = 0; state < agent->states; state++) {
        order[state] = state;
    }
    ppr_sort(order, agent->states, sizeof *order, is_worth_more, source->values);
    source->best_value = source->values[order[0]];
    return PPR_OK;
}

ppr_status ppr_seapot_open(const ppr_agent *agent) {
    const uint64_t count = ppr_store_length(agent->store, "usual_reward");
    const uint64_t rows = ppr_store_length(agent->store, "next");
    arrays all = {.count = count > 0 && count <= PPR_MAX_TASKS ? (uint32_t)count : 1};
    TRY(find_arrays(agent, rows, &all));
    if (!is_sound(agent, &all, rows)) {
        return FAIL(agent->context, PPR_ERROR_FORMAT, "the sources' models are damaged");
    }
    const double discount = fmin(agent->discount, MOST_DISCOUNT);
    seapot_shared *shared = agent->shared;
    *shared = (seapot_shared){.count = all.count,
                              .central = *all.central,
                              .discount = discount,
                              .reach = 1 / (1 - discount),
                              .least_reward = all.reward_range[0],
                              .most_reward = all.reward_range[1]};
    TRY(SCRATCH(agent, shared->sources, all.count));
    for (uint32_t index = 0; index < all.count; index++) {
        TRY(open_source(agent, &all, index, &shared->sources[index]));
    }
    return PPR_OK;
}
