#include "learn/rivals/models.h"

#include "base/sort.h"
#include "mdp/plan/plan.h"

#include <string.h>

static uint32_t successor(const ppr_domain *model, uint32_t row) {
    const uint32_t next = model->table.next[row];
    return next == model->states || ppr_is_terminal(model, next) ? model->states : next;
}

/* The end of a pair's rows. A task's own terminal states keep the rows of its base, unused. */
static uint32_t end_of(const ppr_domain *model, size_t pair) {
    const bool ended = ppr_is_terminal(model, (uint32_t)(pair / model->actions));
    return model->table.first[pair + (ended ? 0 : 1)];
}

static bool smaller(const void *a, const void *b, const void *) {
    return *(const uint32_t *)a < *(const uint32_t *)b;
}

/* `listed` has, for each successor, one more than the last row that it was given. */
static ppr_status unite(ppr_pool *pool, ppr_models *models, size_t pair, uint32_t *listed) {
    const uint32_t begin = models->first[pair];
    uint32_t end = begin;
    for (uint32_t source = 0; source < models->count; source++) {
        const ppr_domain *model = models->tables[source];
        for (uint32_t row = model->table.first[pair]; row < end_of(model, pair); row++) {
            const uint32_t next = successor(model, row);
            if (listed[next] <= begin && model->table.probability[row] > 0) {
                TRY(ppr_check_limit(pool->ctx, "rows", end + 1ULL, PPR_MAX_ROWS));
                TRY(GROW(pool, models->next, end + 1));
                models->next[end++] = next;
                listed[next] = end;
            }
        }
    }
    ppr_sort(&models->next[begin], end - begin, sizeof *models->next, smaller, nullptr);
    models->first[pair + 1] = end;
    return PPR_OK;
}

ppr_status ppr_models_gather(const ppr_agent *agent, const ppr_usable *sources,
                             ppr_models *models) {
    ppr_pool *pool = sources->scratch;
    *models = (ppr_models){.count = sources->count, .tables = sources->model};
    models->first = NEW(pool, uint32_t, ppr_pairs(agent) + 1);
    models->next = NEW(pool, uint32_t, 1);
    uint32_t *listed = NEW(pool, uint32_t, agent->states + 1);
    TRY(ppr_pool_check(pool));
    size_t widest = 0;
    for (size_t pair = 0; pair < ppr_pairs(agent); pair++) {
        TRY(unite(pool, models, pair, listed));
        const size_t rows = models->first[pair + 1] - models->first[pair];
        widest = rows > widest ? rows : widest;
    }
    models->chance = NEW(pool, double, ppr_times(widest, models->count));
    models->reward = NEW(pool, double, ppr_times(widest, models->count));
    return ppr_pool_check(pool);
}

static void fill_in(const ppr_models *models, size_t pair, const ppr_forecast *forecast) {
    const size_t count = models->count;
    memset(models->chance, 0, forecast->rows * count * sizeof *models->chance);
    memset(models->reward, 0, forecast->rows * count * sizeof *models->reward);
    for (size_t source = 0; source < count; source++) {
        const ppr_domain *model = models->tables[source];
        uint32_t place = 0;
        for (uint32_t row = model->table.first[pair]; row < end_of(model, pair); row++) {
            const double chance = model->table.probability[row];
            const uint32_t next = successor(model, row);
            if (chance == 0) {
                continue;
            }
            /* Both lists rise, but for the endings, which go last. */
            while (next < model->states && forecast->next[place] != next) {
                place++;
            }
            const size_t at = (next < model->states ? place : forecast->rows - 1) * count + source;
            models->chance[at] += chance;
            models->reward[at] += (ppr_row_reward(&model->table, pair, row) - models->reward[at]) *
                                  (chance / models->chance[at]);
        }
    }
}

ppr_forecast ppr_models_forecast(const ppr_models *models, size_t pair) {
    const uint32_t begin = models->first[pair];
    const size_t offset = models->tables != nullptr ? 0 : (size_t)begin * models->count;
    const ppr_forecast forecast = {models->count, models->first[pair + 1] - begin,
                                   &models->next[begin], &models->chance[offset],
                                   &models->reward[offset]};
    if (models->tables != nullptr) {
        fill_in(models, pair, &forecast);
    }
    return forecast;
}

static ppr_status bind(const ppr_agent *agent, uint32_t count, uint64_t rows, ppr_models *models) {
    ppr_store *store = agent->store;
    *models = (ppr_models){.count = count};
    TRY(ppr_store_indices(store, "first rows", ppr_pairs(agent) + 1, PPR_NONE, &models->first));
    TRY(ppr_store_indices(store, "successors", rows, agent->states + 1, &models->next));
    TRY(ppr_store_doubles(store, "source chances", rows * count, &models->chance));
    return ppr_store_doubles(store, "source rewards", rows * count, &models->reward);
}

ppr_status ppr_models_keep(const ppr_agent *agent, const ppr_models *models, bool whole) {
    const size_t pairs = ppr_pairs(agent);
    ppr_models kept;
    TRY(bind(agent, whole ? models->count : 0, models->first[pairs], &kept));
    memcpy(kept.first, models->first, (pairs + 1) * sizeof *kept.first);
    memcpy(kept.next, models->next, models->first[pairs] * sizeof *kept.next);
    for (size_t pair = 0; whole && pair < pairs; pair++) {
        const ppr_forecast forecast = ppr_models_forecast(models, pair);
        const size_t offset = (size_t)kept.first[pair] * kept.count;
        const size_t size = sizeof(double) * forecast.rows * kept.count;
        memcpy(&kept.chance[offset], forecast.chance, size);
        memcpy(&kept.reward[offset], forecast.reward, size);
    }
    return PPR_OK;
}

ppr_status ppr_models_open(const ppr_agent *agent, uint32_t count, ppr_models *models) {
    const uint64_t rows = ppr_store_length(agent->store, "successors");
    TRY(bind(agent, count, rows, models));
    const uint32_t *first = models->first;
    bool sound = first[0] == 0;
    for (size_t pair = 0; sound && pair < ppr_pairs(agent); pair++) {
        sound = first[pair] <= first[pair + 1] && first[pair + 1] <= rows;
        for (uint32_t row = first[pair]; sound && row < first[pair + 1]; row++) {
            sound = models->next[row] != PPR_NONE &&
                    (row == first[pair] || models->next[row - 1] < models->next[row]);
        }
    }
    for (uint64_t at = 0; sound && at < rows * count; at++) {
        sound = models->chance[at] >= 0 && models->chance[at] < 2 && isfinite(models->reward[at]);
    }
    return sound ? PPR_OK
                 : FAIL(agent->context, PPR_ERROR_FORMAT, "the sources' models are malformed");
}

/* Adds up the chances of each row, and returns the mean reward; NaN if no source has rows. */
static double average_pair(const ppr_forecast *forecast, const ppr_chosen *chosen, double *chance) {
    double total = 0;
    double sum = 0;
    double size = 0;
    for (size_t row = 0; row < forecast->rows; row++) {
        chance[row] = 0;
        for (uint32_t i = 0; i < (chosen != nullptr ? chosen->count : forecast->count); i++) {
            const size_t at = row * forecast->count + (chosen != nullptr ? chosen->source[i] : i);
            chance[row] += forecast->chance[at];
            sum += forecast->chance[at] * forecast->reward[at];
            size += fabs(forecast->chance[at] * forecast->reward[at]);
        }
        total += chance[row];
    }
    for (size_t row = 0; total > 0 && row < forecast->rows; row++) {
        chance[row] /= total;
    }
    return total > 0 ? ppr_unless_cancelled(sum, size) / total : NAN;
}

ppr_status ppr_models_average(ppr_pool *pool, const ppr_agent *agent, const ppr_models *models,
                              const ppr_chosen *chosen, ppr_mdp *average) {
    const size_t pairs = ppr_pairs(agent);
    uint32_t *first = NEW(pool, uint32_t, pairs + 1);
    uint32_t *next = NEW(pool, uint32_t, models->first[pairs]);
    double *chance = NEW(pool, double, models->first[pairs]);
    double *reward = NEW(pool, double, pairs);
    TRY(ppr_pool_check(pool));
    for (size_t pair = 0; pair < pairs; pair++) {
        const ppr_forecast forecast = ppr_models_forecast(models, pair);
        double *own = &chance[first[pair]];
        double mean = average_pair(&forecast, chosen, own);
        mean = isnan(mean) ? average_pair(&forecast, nullptr, own) : mean;
        reward[pair] = isnan(mean) ? 0 : mean;
        uint32_t end = first[pair];
        for (uint32_t row = 0; row < forecast.rows; row++) {
            if (own[row] > 0) {
                chance[end] = own[row];
                next[end++] = forecast.next[row];
            }
        }
        first[pair + 1] = end;
    }
    *average = (ppr_mdp){agent->states, agent->actions, agent->discount, first,  next,
                         chance,        reward,         nullptr,         nullptr};
    return PPR_OK;
}

ppr_status ppr_solve_model(const ppr_agent *agent, const ppr_mdp *model, double *q) {
    double largest = 0;
    for (size_t pair = 0; pair < ppr_pairs(agent); pair++) {
        largest = fmax(largest, fabs(model->reward[pair]));
    }
    ppr_plan_options options;
    ppr_plan_options_init(&options, sizeof options);
    options.tolerance *= largest > 0 ? largest : 1;
    const ppr_status status = ppr_plan(agent->context, model, &options, nullptr, q, nullptr);
    options.steps = ppr_domain_horizon(agent->domain);
    if (status == PPR_ERROR_NOT_FINITE && options.steps > 0) {
        return ppr_plan(agent->context, model, &options, nullptr, q, nullptr);
    }
    return status;
}
