#include "mdp/table.h"

#include "base/context.h"
#include "base/sort.h"

#include <math.h>
#include <string.h>

typedef struct successor {
    double probability;
    double reward;
    uint32_t next;
} successor;

/* Gathers one pair's successors at a time, and appends them to the growing table. */
struct ppr_successors {
    ppr_domain *domain;
    ppr_pool scratch;
    ppr_status status;
    successor *gathered;
    uint32_t count;
    uint32_t *next;
    double *probability;
    double *reward;
    uint32_t rows;
    bool rewarded;
};

static ppr_status gather(ppr_successors *self, uint32_t next, double probability, double reward) {
    ppr_context *ctx = self->scratch.ctx;
    if (next != PPR_END) {
        TRY(ppr_check_index(ctx, "next state", next, self->domain->states));
    }
    if (!(probability >= 0 && probability <= 1 + PPR_SUM_TOLERANCE)) {
        return INVALID(ctx, "the probability %g is not between 0 and 1", probability);
    }
    TRY(ppr_check_reward(ctx, reward));
    TRY(ppr_check_limit(ctx, "rows", self->rows + (self->count + 1ULL), PPR_MAX_ROWS));
    TRY(GROW(&self->scratch, self->gathered, self->count + 1));
    self->gathered[self->count++] =
        (successor){probability, reward, next == PPR_END ? self->domain->states : next};
    return PPR_OK;
}

ppr_status ppr_successors_add(ppr_successors *successors, uint32_t next_state, double probability,
                              double reward) {
    REQUIRE(nullptr, successors);
    if (successors->status == PPR_OK) {
        successors->status = gather(successors, next_state, probability, reward);
    }
    return successors->status;
}

static bool by_successor(const void *a, const void *b, const void *) {
    return ((const successor *)a)->next < ((const successor *)b)->next;
}

static ppr_status make_room(ppr_successors *self, size_t rows) {
    ppr_pool *pool = &self->domain->handle.pool;
    TRY(GROW(pool, self->next, rows));
    TRY(GROW(pool, self->probability, rows));
    return GROW(pool, self->reward, rows);
}

/* Moves what was gathered into the table: sorted, merged and rescaled. */
static ppr_status append_gathered(ppr_successors *self) {
    double sum = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        sum += self->gathered[i].probability;
    }
    if (self->count > 0 && fabs(sum - 1) > PPR_SUM_TOLERANCE) {
        return INVALID(self->scratch.ctx, "the probabilities sum to %.9g, not 1", sum);
    }
    TRY(make_room(self, (size_t)self->rows + self->count));
    ppr_sort(self->gathered, self->count, sizeof *self->gathered, by_successor, nullptr);
    const uint32_t first = self->rows;
    for (uint32_t i = 0; i < self->count; i++) {
        const successor item = self->gathered[i];
        if (item.probability == 0) {
            continue;
        }
        if (self->rows == first || self->next[self->rows - 1] != item.next) {
            self->next[self->rows++] = item.next;
        }
        const uint32_t row = self->rows - 1;
        const double share = item.probability / sum;
        self->probability[row] += share;
        self->reward[row] += (item.reward - self->reward[row]) * (share / self->probability[row]);
        self->rewarded |= item.reward != 0;
    }
    self->count = 0;
    return PPR_OK;
}

/* The model's rows, threaded into a list for each pair. Links are a row + 1, or 0. */
typedef struct row_lists {
    uint32_t *head;
    uint32_t *link;
} row_lists;

static ppr_status list_rows(ppr_successors *self, const ppr_model *model, bool strict,
                            row_lists *lists) {
    const ppr_domain *domain = self->domain;
    ppr_context *ctx = self->scratch.ctx;
    TRY(ppr_check_limit(ctx, "rows", model->rows, PPR_MAX_ROWS));
    if (!model->state || !model->action || !model->next_state || !model->probability) {
        return INVALID(ctx, "a table needs its state, action, next_state and probability columns");
    }
    lists->head = NEW(&self->scratch, uint32_t, ppr_domain_pairs(domain));
    lists->link = NEW(&self->scratch, uint32_t, model->rows);
    TRY(ppr_pool_check(&self->scratch));
    for (uint32_t row = 0; row < model->rows; row++) {
        const uint32_t state = model->state[row];
        const uint32_t action = model->action[row];
        TRY_AT(ctx, ppr_check_index(ctx, "state", state, domain->states), "row %u", row);
        TRY_AT(ctx, ppr_check_index(ctx, "action", action, domain->actions), "row %u", row);
        if (strict) {
            TRY_AT(ctx, ppr_domain_check_pair(ctx, domain->bare, state, action), "row %u", row);
        }
    }
    for (uint32_t row = (uint32_t)model->rows; row-- > 0;) {
        const size_t pair = (size_t)model->state[row] * domain->actions + model->action[row];
        lists->link[row] = lists->head[pair];
        lists->head[pair] = row + 1;
    }
    const ppr_table *old = &domain->table;
    return make_room(self, model->rows + (old->first ? old->first[ppr_domain_pairs(domain)] : 0));
}

static ppr_status gather_pair(ppr_successors *self, const ppr_model *model, const row_lists *lists,
                              uint32_t state, uint32_t action) {
    ppr_context *ctx = self->scratch.ctx;
    const ppr_domain *domain = self->domain;
    const size_t pair = (size_t)state * domain->actions + action;
    if (model->successors != nullptr) {
        ppr_clear_error(ctx);
        const ppr_status status = model->successors(model->user, ctx, state, action, self);
        return self->status != PPR_OK ? self->status : status;
    }
    for (uint32_t link = lists->head[pair]; link != 0; link = lists->link[link - 1]) {
        const uint32_t row = link - 1;
        const double reward = model->reward != nullptr ? model->reward[row] : 0;
        TRY_AT(ctx, gather(self, model->next_state[row], model->probability[row], reward), "row %u",
               row);
    }
    const ppr_table *old = &domain->table;
    if (self->count == 0 && old->first != nullptr && ppr_is_available(domain, state, action)) {
        for (uint32_t row = old->first[pair]; row < old->first[pair + 1]; row++) {
            TRY(gather(self, old->next[row] < domain->states ? old->next[row] : PPR_END,
                       old->probability[row], ppr_row_reward(old, pair, row)));
        }
    }
    return PPR_OK;
}

static ppr_status set_rows(ppr_successors *self, const ppr_model *model, bool strict) {
    ppr_domain *domain = self->domain;
    ppr_pool *pool = &domain->handle.pool;
    ppr_context *ctx = pool->ctx;
    const size_t pairs = ppr_domain_pairs(domain);
    row_lists lists = {};
    TRY(model->successors != nullptr ? make_room(self, 1) : list_rows(self, model, strict, &lists));
    uint32_t *first = NEW(pool, uint32_t, pairs + 1);
    uint8_t *mask = NEW(pool, uint8_t, pairs);
    TRY(ppr_pool_check(pool));
    size_t pair = 0;
    for (uint32_t state = 0; state < domain->states; state++) {
        if (state % 0x10000 == 0xFFFF) {
            TRY(ppr_progress(ctx, "tabulating", state, domain->states));
        }
        for (uint32_t action = 0; action < domain->actions; action++, pair++) {
            if (ppr_is_available(domain->bare, state, action)) {
                TRY_AT(ctx, gather_pair(self, model, &lists, state, action), "%s",
                       ppr_pair_label(domain, pair).text);
                TRY_AT(ctx, append_gathered(self), "%s", ppr_pair_label(domain, pair).text);
            }
            first[pair + 1] = self->rows;
            mask[pair] = first[pair + 1] > first[pair];
        }
    }
    if (!self->rewarded) {
        ppr_pool_release(pool, self->reward);
        self->reward = nullptr;
    }
    domain->dynamics = PPR_DYNAMICS_TABLE;
    domain->table = (ppr_table){.first = first,
                                .next = self->next,
                                .probability = self->probability,
                                .row_reward = self->reward};
    TRY(ppr_table_find_twins(domain));
    return ppr_domain_set_mask(domain, mask);
}

ppr_status ppr_table_set_rows(ppr_domain *domain, const ppr_model *model, bool strict) {
    ppr_successors builder = {.domain = domain, .scratch = {.ctx = domain->handle.pool.ctx}};
    const ppr_status status = set_rows(&builder, model, strict);
    ppr_pool_clear(&builder.scratch);
    return status;
}

ppr_status ppr_domain_set_mask(ppr_domain *domain, uint8_t *mask) {
    ppr_pool *pool = &domain->handle.pool;
    domain->restricts = false;
    if (memchr(mask, 0, ppr_domain_pairs(domain)) == nullptr) {
        ppr_pool_release(pool, mask);
        domain->available = nullptr;
        domain->terminal = nullptr;
        return PPR_OK;
    }
    uint8_t *terminal = NEW(pool, uint8_t, domain->states);
    TRY(ppr_pool_check(pool));
    for (size_t state = 0; state < domain->states; state++) {
        const uint8_t *row = &mask[state * domain->actions];
        terminal[state] = memchr(row, 1, domain->actions) == nullptr;
        domain->restricts |= !terminal[state] && memchr(row, 0, domain->actions) != nullptr;
    }
    domain->available = mask;
    domain->terminal = terminal;
    return PPR_OK;
}
