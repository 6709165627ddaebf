/* Putting models and logs on one set of cells. */
#include "learn/bayes/layout.h"

#include "base/sort.h"
#include "learn/bayes/matrix.h"
#include "mdp/domain.h"
#include "mdp/experience.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One source: a table if it has one, or else counts. */
typedef struct source {
    const ppr_domain *model;
    const ppr_experience *log;
} source;

/* One way in which a source's pair goes. Counts are infinite in a model. */
typedef struct outcome {
    size_t pair;
    uint32_t next;
    bool ends;
    double chance;
    double moves; /* Of the whole pair. */
    double reward;
    double rewards;
} outcome;

typedef void visitor(void *work, const outcome *way);

ppr_status ppr_given_table(ppr_tasks *tasks, uint32_t task, const ppr_domain **table) {
    *table = nullptr;
    if (ppr_tasks_knowledge(tasks, task) & PPR_KNOWS_MODEL) {
        /* A model that was given outlives the call, and one estimated from a log is made anew. */
        ppr_domain *model = nullptr;
        ppr_domain *again = nullptr;
        TRY(ppr_tasks_model(tasks, task, &model));
        const ppr_status status = ppr_tasks_model(tasks, task, &again);
        *table = model == again && model->dynamics == PPR_DYNAMICS_TABLE ? model : nullptr;
        ppr_domain_free(again);
        ppr_domain_free(model);
        return status;
    }
    return PPR_OK;
}

static ppr_status find_source(ppr_tasks *tasks, uint32_t task, source *found) {
    *found = (source){};
    TRY(ppr_given_table(tasks, task, &found->model));
    return found->model == nullptr ? ppr_tasks_experience(tasks, task, &found->log) : PPR_OK;
}

[[gnu::always_inline]] static inline void visit_model(const ppr_domain *model, visitor *visit,
                                                      void *work) {
    const ppr_table *table = &model->table;
    for (uint32_t state = 0; state < model->states; state++) {
        for (uint32_t action = 0; action < model->actions; action++) {
            const size_t pair = (size_t)state * model->actions + action;
            const uint32_t end =
                ppr_is_available(model, state, action) ? table->first[pair + 1] : 0;
            for (uint32_t row = table->first[pair]; row < end; row++) {
                const uint32_t next = table->next[row];
                visit(work,
                      &(outcome){pair, next, next == model->states || ppr_is_terminal(model, next),
                                 table->probability[row], INFINITY,
                                 ppr_row_reward(table, pair, row), INFINITY});
            }
        }
    }
}

[[gnu::always_inline]] static inline void visit_source(const ppr_agent *agent, source from,
                                                       visitor *visit, void *work) {
    if (from.model != nullptr) {
        visit_model(from.model, visit, work);
    }
    for (uint32_t i = 0; from.log != nullptr && i < from.log->pair_count; i++) {
        const ppr_pair_counts *pair = &from.log->pairs[i];
        for (uint32_t at = pair->arrival; at != PPR_NONE; at = from.log->arrivals[at].older) {
            const ppr_arrival *arrival = &from.log->arrivals[at];
            visit(work, &(outcome){(size_t)pair->state * agent->actions + pair->action,
                                   ppr_table_state(arrival->next, agent->states), arrival->terminal,
                                   (double)arrival->count / (double)pair->moves,
                                   (double)pair->moves, arrival->mean, (double)arrival->rewards});
        }
    }
}

/* Pools `count` observations of this mean into a reading. */
static void pool_into(ppr_reading *reading, double mean, double count) {
    if (count > 0) {
        const double gap = mean - reading->value;
        const double share = count / (reading->count + count);
        reading->squares += gap * gap * share * reading->count;
        reading->value += gap * share;
        reading->count += count;
    }
}

/* Squared distances of rewards from their groups' means, and their degrees of freedom. */
typedef struct scatter {
    double squares;
    double freedom;
} scatter;

typedef struct survey {
    ppr_pool *pool;
    ppr_status status;
    ppr_layout *layout;
    uint64_t *keys; /* Of the rows: the pair, then the successor. */
    /* Models give their rows in order, and mostly the same ones, so few keys need hashing. */
    uint32_t ordered; /* This many of the first keys rise. */
    uint32_t cursor;  /* Where among those the next is expected. */
    ppr_map others;
    ppr_reading *by[2];      /* One source's rewards by pair, and by arrival. */
    scatter within_rows;     /* Of logs. */
    scatter between_rows[2]; /* Within a pair, and within an arrival. */
    bool uneven[2];          /* Whether a model's rewards differ there. */
} survey;

constexpr unsigned STATE_BITS = 27;
static_assert(PPR_MAX_STATES < 1U << STATE_BITS);

static int compare_keys(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a;
    const uint64_t y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static bool is_noted(survey *s, uint64_t key) {
    const uint64_t *found = &s->keys[s->cursor];
    if (s->cursor == s->ordered || *found != key) {
        found = bsearch(&key, s->keys, s->ordered, sizeof key, compare_keys);
    }
    if (found == nullptr) {
        return ppr_map_find(&s->others, key) != PPR_NONE;
    }
    s->cursor = (uint32_t)(found - s->keys) + 1;
    return true;
}

static ppr_status note_row(survey *s, uint64_t key) {
    const uint32_t rows = s->layout->rows;
    const bool follows = s->ordered == rows && (rows == 0 || key > s->keys[rows - 1]);
    if (!follows && is_noted(s, key)) {
        return PPR_OK;
    }
    TRY(ppr_check_limit(s->pool->ctx, "successors", rows + 1ULL, PPR_MAX_ROWS));
    TRY(GROW(s->pool, s->keys, rows + 1ULL));
    if (!follows) {
        TRY(ppr_map_reserve(s->pool, &s->others, rows + 1ULL - s->ordered));
        *ppr_map_slot_of(&s->others, key) = (ppr_map_slot){key, 0, true};
    }
    s->ordered += follows;
    s->keys[s->layout->rows++] = key;
    return PPR_OK;
}

[[gnu::always_inline]] static inline void note(void *work, const outcome *way) {
    survey *s = work;
    if (s->status == PPR_OK) {
        s->status = note_row(s, (uint64_t)way->pair << STATE_BITS | way->next);
    }
    double *support = &s->layout->support[way->pair];
    *support = ppr_at_most(*support + way->chance * way->moves, PPR_EXACT_SUPPORT);
    ppr_reading *groups[] = {&s->by[PPR_BY_PAIR][way->pair],
                             &s->by[PPR_BY_ARRIVAL][2 * (size_t)way->next + way->ends]};
    for (size_t by = 0; by < 2 && way->rewards > 0; by++) {
        ppr_reading *group = groups[by];
        if (isinf(way->rewards)) {
            s->uneven[by] |=
                group->count > 0 && fabs(way->reward - group->value) > 1e-12 * fabs(way->reward);
            *group = (ppr_reading){way->reward, 1, 0};
        } else {
            s->between_rows[by].freedom += group->count > 0;
            group->squares = 0;
            pool_into(group, way->reward, way->rewards);
            s->between_rows[by].squares += group->squares;
        }
    }
}

/* Whether rewards differ between the rows of a group by clearly more than noise. */
static bool is_uneven(const survey *s, ppr_keying by) {
    const scatter between = s->between_rows[by];
    const scatter within = s->within_rows;
    if (s->uneven[by] || between.freedom == 0 || within.freedom <= 0) {
        return s->uneven[by];
    }
    const double noise = ppr_at_least(within.squares, 0) / within.freedom + 1e-300;
    const double chance = 1.25 + 6 * sqrt(2 / between.freedom + 2 / within.freedom);
    /* Finer cells have fewer rows each, which pays only if it removes most of the noise. */
    const double merged = (between.squares + within.squares) / (between.freedom + within.freedom);
    return between.squares / between.freedom > chance * noise && merged > 2 * noise;
}

static ppr_status survey_sources(survey *s, const ppr_agent *agent, const ppr_sheet *sheet) {
    const size_t sizes[] = {ppr_domain_pairs(agent->domain), 2 * (agent->states + (size_t)1)};
    s->by[0] = NEW(s->pool, ppr_reading, sizes[0]);
    s->by[1] = NEW(s->pool, ppr_reading, sizes[1]);
    TRY(ppr_pool_check(s->pool));
    for (uint32_t i = 0; i < sheet->sources; i++) {
        TRY(ppr_progress(agent->context, "surveying sources", i, sheet->sources));
        source from;
        TRY(find_source(sheet->tasks, sheet->task[i], &from));
        memset(s->by[0], 0, sizes[0] * sizeof **s->by);
        memset(s->by[1], 0, sizes[1] * sizeof **s->by);
        visit_source(agent, from, note, s);
        TRY(s->status);
        for (uint32_t p = 0; from.log != nullptr && p < from.log->pair_count; p++) {
            s->within_rows.squares += from.log->pairs[p].squares;
            s->within_rows.freedom += ppr_at_least((double)from.log->pairs[p].rewards - 1, 0);
        }
    }
    ppr_pool_release(s->pool, s->by[0]);
    ppr_pool_release(s->pool, s->by[1]);
    ppr_pool_release(s->pool, s->others.slots);
    s->within_rows.squares -= s->between_rows[PPR_BY_PAIR].squares;
    s->within_rows.freedom -= s->between_rows[PPR_BY_PAIR].freedom;
    return PPR_OK;
}

typedef struct reader {
    const ppr_agent *agent;
    const ppr_layout *layout;
    ppr_reading *readings;
    uint32_t row;
} reader;

[[gnu::always_inline]] static inline void record(void *work, const outcome *way) {
    reader *r = work;
    const ppr_layout *layout = r->layout;
    ppr_reading *moves = &r->readings[layout->first_move];
    /* It is mostly the one after the last. */
    const uint32_t guess = r->row + 1;
    const bool right = guess >= layout->first[way->pair] && guess < layout->first[way->pair + 1] &&
                       layout->next[guess] == way->next;
    const uint32_t row = r->row = right ? guess : ppr_layout_row(layout, way->pair, way->next);
    const bool exact = isinf(way->moves);
    if (moves[row].count == 0) {
        for (uint32_t other = layout->first[way->pair]; other < layout->first[way->pair + 1];
             other++) {
            moves[other].count = way->moves;
        }
    }
    moves[row].value += way->chance;
    moves[row].squares = exact ? 0 : way->moves * moves[row].value * (1 - moves[row].value);
    ppr_reading *end = &r->readings[layout->first_end + way->next];
    ppr_reading *reward =
        &r->readings[ppr_reward_cell(layout, way->pair, row, way->next, way->ends)];
    if (exact) {
        *end = (ppr_reading){way->ends, INFINITY, 0};
        *reward = (ppr_reading){way->reward, INFINITY, 0};
    } else {
        pool_into(end, way->ends, round(way->chance * way->moves));
        pool_into(reward, way->reward, way->rewards);
    }
}

static ppr_status read_source(const void *user, ppr_tasks *tasks, uint32_t task,
                              ppr_reading *readings) {
    reader r = *(const reader *)user;
    r.readings = readings;
    source from;
    TRY(find_source(tasks, task, &from));
    visit_source(r.agent, from, record, &r);
    for (uint32_t i = 0; from.log != nullptr && i < from.log->pair_count; i++) {
        const ppr_pair_counts *counts = &from.log->pairs[i];
        const size_t pair = (size_t)counts->state * r.agent->actions + counts->action;
        if (ppr_by_pair(r.layout, pair)) {
            readings[pair] = (ppr_reading){counts->mean, (double)counts->rewards, counts->squares};
            continue;
        }
        /* Counts keep no squares for each successor, so the pair's are shared out. */
        const double noise = ppr_row_noise(from.log, counts).variance;
        for (uint32_t at = counts->arrival; at != PPR_NONE; at = from.log->arrivals[at].older) {
            const ppr_arrival *arrival = &from.log->arrivals[at];
            const uint32_t next = ppr_table_state(arrival->next, r.agent->states);
            const uint32_t row = ppr_layout_row(r.layout, pair, next);
            readings[ppr_reward_cell(r.layout, pair, row, next, arrival->terminal)].squares +=
                noise * ppr_at_least((double)arrival->rewards - 1, 0);
        }
    }
    return PPR_OK;
}

ppr_noise_seen ppr_row_noise(const ppr_experience *experience, const ppr_pair_counts *pair) {
    double squares = pair->squares;
    double freedom = (double)pair->rewards;
    for (uint32_t at = pair->arrival; at != PPR_NONE; at = experience->arrivals[at].older) {
        const ppr_arrival *arrival = &experience->arrivals[at];
        squares -= (double)arrival->rewards * ppr_square(arrival->mean - pair->mean);
        freedom -= arrival->rewards > 0;
    }
    const bool noisy = freedom > 0 && squares > 1e-9 * pair->squares;
    return (ppr_noise_seen){noisy ? squares / freedom : 0, freedom};
}

static void place_cells(const ppr_agent *agent, ppr_layout *layout) {
    const size_t rewards[] = {[PPR_BY_PAIR] = 0,
                              [PPR_BY_ARRIVAL] = 2 * (agent->states + (size_t)1),
                              [PPR_BY_ROW] = 2 * (size_t)layout->rows};
    layout->first_keyed = ppr_domain_pairs(agent->domain);
    layout->first_move = layout->first_keyed + rewards[layout->keying];
    layout->first_end = layout->first_move + layout->rows;
    layout->cells = layout->first_end + agent->states + 1;
}

static bool is_earlier(const void *a, const void *b, const void *) {
    return *(const uint64_t *)a < *(const uint64_t *)b;
}

ppr_status ppr_layout_find(ppr_pool *pool, const ppr_agent *agent, ppr_sheet *sheet,
                           ppr_layout *layout) {
    const size_t pairs = ppr_domain_pairs(agent->domain);
    *layout =
        (ppr_layout){.first = NEW(pool, uint32_t, pairs + 1), .support = NEW(pool, double, pairs)};
    survey s = {.pool = pool, .layout = layout, .keys = NEW(pool, uint64_t, 1)};
    TRY(survey_sources(&s, agent, sheet));
    layout->next = NEW(pool, uint32_t, layout->rows);
    reader *reading = NEW(pool, reader, 1);
    TRY(ppr_pool_check(pool));
    ppr_sort(s.keys, layout->rows, sizeof *s.keys, is_earlier, nullptr);
    for (uint32_t row = 0; row < layout->rows; row++) {
        layout->next[row] = (uint32_t)(s.keys[row] & ((1U << STATE_BITS) - 1));
        layout->first[(s.keys[row] >> STATE_BITS) + 1]++;
    }
    ppr_pool_release(pool, s.keys);
    for (size_t pair = 0; pair < pairs; pair++) {
        layout->first[pair + 1] += layout->first[pair];
    }
    layout->keying = !is_uneven(&s, PPR_BY_PAIR)      ? PPR_BY_PAIR
                     : !is_uneven(&s, PPR_BY_ARRIVAL) ? PPR_BY_ARRIVAL
                                                      : PPR_BY_ROW;
    place_cells(agent, layout);
    *reading = (reader){.agent = agent, .layout = layout};
    *sheet = (ppr_sheet){sheet->tasks,       sheet->task,       sheet->sources, layout->cells,
                         layout->first_move, layout->first_end, read_source,    reading};
    return PPR_OK;
}

ppr_status ppr_layout_bind(const ppr_agent *agent, ppr_layout *layout) {
    const size_t pairs = ppr_domain_pairs(agent->domain);
    uint32_t *keying = layout->first != nullptr ? &layout->keying : nullptr;
    if (layout->first == nullptr) {
        layout->rows = (uint32_t)ppr_store_length(agent->store, "layout.next");
    }
    TRY(ppr_bind_indices(agent, "layout", "keying", 1, PPR_KEYINGS, &keying));
    TRY(ppr_bind_indices(agent, "layout", "first", pairs + 1, PPR_NONE, &layout->first));
    TRY(ppr_bind_indices(agent, "layout", "next", layout->rows, agent->states + 1, &layout->next));
    TRY(ppr_bind_doubles(agent, "layout", "support", pairs, &layout->support));
    bool sound = *keying != PPR_NONE && layout->first[pairs] == layout->rows;
    for (size_t pair = 0; pair < pairs; pair++) {
        sound = sound && layout->first[pair] <= layout->first[pair + 1];
    }
    for (uint32_t row = 0; row < layout->rows; row++) {
        sound = sound && layout->next[row] != PPR_NONE;
    }
    if (!sound) {
        return FAIL(agent->context, PPR_ERROR_FORMAT, "the sources' successors are out of order");
    }
    layout->keying = *keying;
    place_cells(agent, layout);
    return PPR_OK;
}
