/* Measuring how much logged tasks differ. */
#include "mdp/population.h"

#include "base/context.h"
#include "base/sort.h"

#include <math.h>

typedef struct log_list {
    const ppr_experience *const *items;
    size_t count;
} log_list;

static uint32_t pooled_index(const ppr_population *self, const ppr_pair_counts *pair) {
    return ppr_experience_find(&self->pooled, pair->state, pair->action);
}

double ppr_population_residual(const ppr_population *population, const ppr_pair_counts *pair) {
    const double scale = population->scale[pair->state];
    return scale > 0 ? (pair->mean - population->mean[pooled_index(population, pair)]) / scale : 0;
}

/* A state's scale is the deviation of its rewards about their actions' pooled means. */
static ppr_status fit_scales(ppr_pool *scratch, ppr_population *self) {
    double *rewards = NEW(scratch, double, self->domain->states);
    TRY(ppr_pool_check(scratch));
    double count = 0;
    for (uint32_t i = 0; i < self->pooled.pair_count; i++) {
        const ppr_pair_counts *pair = &self->pooled.pairs[i];
        self->scale[pair->state] += pair->squares;
        rewards[pair->state] += (double)pair->rewards;
        self->overall_mean += (double)pair->rewards * pair->mean;
        count += (double)pair->rewards;
        self->mean[i] = pair->mean;
        self->largest = fmax(self->largest, fabs(pair->mean));
    }
    self->overall_mean /= fmax(count, 1);
    for (uint32_t state = 0; state < self->domain->states; state++) {
        self->scale[state] = sqrt(self->scale[state] / fmax(rewards[state], 1));
    }
    return PPR_OK;
}

/* Adds one task's share to each pair's mean baseline, the baseline being its mean residual. */
static void add_baseline(const ppr_population *self, const ppr_experience *log, double *baselines) {
    double sum = 0;
    double count = 0;
    for (uint32_t i = 0; i < log->pair_count; i++) {
        const ppr_pair_counts *pair = &log->pairs[i];
        const double weight = self->scale[pair->state] > 0 ? (double)pair->rewards : 0;
        sum += weight * ppr_population_residual(self, pair);
        count += weight;
    }
    for (uint32_t i = 0; count > 0 && i < log->pair_count; i++) {
        /* One more row, of residual 0, keeps a task with few rows from explaining them away. */
        baselines[pooled_index(self, &log->pairs[i])] +=
            (double)log->pairs[i].rewards * sum / (count + 1);
    }
}

/* Compares actions within tasks, by backfitting: if the least active people are nudged the most,
 * plain means make nudging look harmful. */
static ppr_status fit_means(ppr_pool *scratch, ppr_population *self, log_list all) {
    constexpr int ROUNDS = 12;
    double *baselines = NEW(scratch, double, self->pooled.pair_count);
    TRY(ppr_pool_check(scratch));
    for (int round = 0; round < ROUNDS; round++) {
        TRY(ppr_progress(scratch->ctx, "comparing logs", (uint64_t)round, ROUNDS));
        for (size_t task = 0; task < all.count; task++) {
            add_baseline(self, all.items[task], baselines);
        }
        for (uint32_t i = 0; i < self->pooled.pair_count; i++) {
            const ppr_pair_counts *pair = &self->pooled.pairs[i];
            const double baseline = baselines[i] / fmax((double)pair->rewards, 1);
            self->mean[i] = pair->mean - self->scale[pair->state] * baseline;
            baselines[i] = 0;
        }
    }
    return PPR_OK;
}

/* One task's residuals in one state. */
typedef struct cell {
    double actions;
    double rewards;
    double rewards_squared;
    double sum;
    double squares;
} cell;

/* A one-way analysis of variance with unequal groups, summed over every task and state. */
typedef struct moments {
    double within, within_freedom;
    double between, between_squared, between_cross, freedom, freedom_squared, effect_weight;
    double level, cells, level_effect_weight, level_weight;
} moments;

static void add_cell(moments *sums, cell c) {
    const double level = c.sum * c.sum / c.rewards;
    const double between = c.squares - level;
    const double freedom = c.actions - 1;
    sums->between += between;
    sums->between_squared += between * between;
    sums->between_cross += between * freedom;
    sums->freedom += freedom;
    sums->freedom_squared += freedom * freedom;
    sums->effect_weight += c.rewards - c.rewards_squared / c.rewards;
    sums->level += level;
    sums->cells += 1;
    sums->level_effect_weight += c.rewards_squared / c.rewards;
    sums->level_weight += c.rewards;
}

static void add_log(const ppr_population *self, const ppr_experience *log, cell *cells,
                    moments *sums) {
    for (uint32_t i = 0; i < log->pair_count; i++) {
        const ppr_pair_counts *pair = &log->pairs[i];
        const double scale = self->scale[pair->state];
        if (pair->rewards > 0 && scale > 0) {
            const double count = (double)pair->rewards;
            const double residual = ppr_population_residual(self, pair);
            cell *c = &cells[pair->state];
            *c = (cell){c->actions + 1, c->rewards + count, c->rewards_squared + count * count,
                        c->sum + count * residual, c->squares + count * residual * residual};
            sums->within += pair->squares / scale / scale;
            sums->within_freedom += count - 1;
        }
    }
    for (uint32_t i = 0; i < log->pair_count; i++) {
        cell *c = &cells[log->pairs[i].state];
        if (c->actions > 0) {
            add_cell(sums, *c);
            *c = (cell){};
        }
    }
}

static ppr_status fit_variances(ppr_pool *scratch, ppr_population *self, log_list all) {
    cell *cells = NEW(scratch, cell, self->domain->states);
    TRY(ppr_pool_check(scratch));
    moments m = {};
    for (size_t task = 0; task < all.count; task++) {
        add_log(self, all.items[task], cells, &m);
    }
    /* If no task tried anything twice, differences cannot be told from noise. */
    const double noise = m.within_freedom > 0 ? m.within / m.within_freedom : 1;
    /* Tasks count as differing only by what lies a standard error beyond chance. */
    const double scatter =
        m.between_squared - 2 * noise * m.between_cross + noise * noise * m.freedom_squared;
    const double excess = m.between - noise * m.freedom - sqrt(fmax(scatter, 0));
    self->noise_variance = noise;
    self->effect_variance = m.effect_weight > 0 ? fmax(excess / m.effect_weight, 0) : 0;
    const double level = m.level - noise * m.cells - self->effect_variance * m.level_effect_weight;
    self->level_variance = m.level_weight > 0 ? fmax(level / m.level_weight, 0) : 0;
    return PPR_OK;
}

/* For one pair, the ordered pairs of steps from one task, and those that went the same way. */
typedef struct agreement {
    double moves_squared;
    double same_squared;
    double freedom;
    double excess;
    double room;
} agreement;

static double squared_arrivals(const ppr_experience *log, const ppr_pair_counts *pair) {
    double sum = 0;
    for (uint32_t at = pair->arrival; at != PPR_NONE; at = log->arrivals[at].older) {
        sum += (double)log->arrivals[at].count * (double)log->arrivals[at].count;
    }
    return sum;
}

/* The correlation is how much more often two steps agree when they come from the same task. */
static ppr_status fit_correlations(ppr_pool *scratch, ppr_population *self, log_list all) {
    /* Each pair's own estimate is steadied by this many steps at the correlation of all pairs. */
    constexpr double STEADYING = 50;
    agreement *pairs = NEW(scratch, agreement, self->pooled.pair_count);
    TRY(ppr_pool_check(scratch));
    for (size_t task = 0; task < all.count; task++) {
        for (uint32_t i = 0; i < all.items[task]->pair_count; i++) {
            const ppr_pair_counts *pair = &all.items[task]->pairs[i];
            agreement *a = &pairs[pooled_index(self, pair)];
            a->moves_squared += (double)pair->moves * (double)pair->moves;
            a->same_squared += squared_arrivals(all.items[task], pair);
            a->freedom += fmax((double)pair->moves - 1, 0);
        }
    }
    double excess = 0;
    double room = 0;
    for (uint32_t i = 0; i < self->pooled.pair_count; i++) {
        agreement *a = &pairs[i];
        const double moves = (double)self->pooled.pairs[i].moves;
        if (a->freedom > 0 && moves * moves > a->moves_squared) {
            const double within = (a->same_squared - moves) / (a->moves_squared - moves);
            const double same = squared_arrivals(&self->pooled, &self->pooled.pairs[i]);
            const double between = (same - a->same_squared) / (moves * moves - a->moves_squared);
            a->excess = a->freedom * (within - between);
            a->room = a->freedom * (1 - between);
            excess += a->excess;
            room += a->room;
        }
    }
    const double overall = room > 0 ? fmax(excess / room, 0) : 0;
    for (uint32_t i = 0; i < self->pooled.pair_count; i++) {
        const double own = (pairs[i].excess + STEADYING * overall) / (pairs[i].room + STEADYING);
        self->correlation[i] = fmin(fmax(own, 0), 1);
    }
    return PPR_OK;
}

static bool by_successor(const void *a, const void *b, const void *) {
    return ((const ppr_move *)a)->next < ((const ppr_move *)b)->next;
}

static void list_moves(ppr_population *self) {
    const ppr_experience *pooled = &self->pooled;
    for (uint32_t i = 0, end = 0; i < pooled->pair_count; i++) {
        const ppr_pair_counts *pair = &pooled->pairs[i];
        for (uint32_t at = pair->arrival; at != PPR_NONE; at = pooled->arrivals[at].older) {
            const ppr_arrival *arrival = &pooled->arrivals[at];
            self->moves[end++] = (ppr_move){(double)arrival->count / (double)pair->moves,
                                            ppr_population_next(self, arrival)};
        }
        self->first_move[i + 1] = end;
        ppr_sort(self->moves + self->first_move[i], end - self->first_move[i], sizeof(ppr_move),
                 by_successor, nullptr);
    }
}

static ppr_status fit(ppr_pool *pool, ppr_pool *scratch, ppr_population *self,
                      const ppr_experience *const *logs, size_t count) {
    const ppr_experience **present = NEW(scratch, const ppr_experience *, count);
    TRY(ppr_pool_check(scratch));
    log_list all = {.items = present};
    for (size_t task = 0; task < count; task++) {
        if (logs[task] != nullptr) {
            present[all.count++] = logs[task];
            TRY(ppr_progress(pool->ctx, "pooling logs", task, count));
            TRY(ppr_experience_merge(pool, &self->pooled, logs[task]));
        }
    }
    self->mean = NEW(pool, double, self->pooled.pair_count);
    self->correlation = NEW(pool, double, self->pooled.pair_count);
    self->scale = NEW(pool, double, self->domain->states);
    self->first_move = NEW(pool, uint32_t, self->pooled.pair_count + 1ULL);
    self->moves = NEW(pool, ppr_move, self->pooled.arrival_count);
    TRY(ppr_pool_check(pool));
    list_moves(self);
    TRY(fit_scales(scratch, self));
    TRY(fit_means(scratch, self, all));
    TRY(fit_variances(scratch, self, all));
    return fit_correlations(scratch, self, all);
}

ppr_status ppr_population_fit(ppr_pool *pool, const ppr_domain *domain,
                              const ppr_experience *const *logs, size_t count,
                              ppr_population *population) {
    *population = (ppr_population){.domain = domain->bare};
    ppr_pool scratch = {.ctx = pool->ctx};
    const ppr_status status = fit(pool, &scratch, population, logs, count);
    ppr_pool_clear(&scratch);
    return status;
}
