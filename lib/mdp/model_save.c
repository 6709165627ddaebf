/* Saving models. Their definitions, transitions, rewards and terminal states are parts that other
 * models may share. A part is written as 0 if there is none, as 1 and its contents when it is new,
 * and else as 2 + its place among the new ones. */
#include "mdp/domain_save.h"
#include "mdp/table.h"

#include <float.h>
#include <math.h>

enum { ABSENT, NEW_PART, FIRST_EARLIER };

/* Rules add up, so a reward may be larger than any that a caller can give. */
constexpr double LARGEST_REWARD = PPR_MAX_REWARD * 1e20;

/* Sets *is_new if the part's contents must follow. */
static ppr_status put_part(ppr_encoder *out, ppr_parts_written *parts, const void *part,
                           bool *is_new) {
    *is_new = false;
    if (part == nullptr) {
        ppr_put_number(out, ABSENT);
        return PPR_OK;
    }
    TRY(ppr_map_reserve(&parts->pool, &parts->by_address, parts->count + 1ULL));
    ppr_map_slot *slot = ppr_map_slot_of(&parts->by_address, (uintptr_t)part);
    *is_new = !slot->used;
    if (*is_new) {
        *slot = (ppr_map_slot){(uintptr_t)part, parts->count++, true};
    }
    ppr_put_number(out, *is_new ? NEW_PART : FIRST_EARLIER + (uint64_t)slot->value);
    return PPR_OK;
}

static ppr_status put_shared(ppr_encoder *out, ppr_parts_written *parts, ppr_item type,
                             const void *items, size_t count) {
    bool is_new = false;
    TRY(put_part(out, parts, items, &is_new));
    ppr_put_array(out, type, items, is_new ? count : 0);
    return PPR_OK;
}

static size_t row_count(const ppr_domain *domain) {
    return domain->table.first != nullptr ? domain->table.first[ppr_domain_pairs(domain)] : 0;
}

static ppr_status put_transitions(ppr_encoder *out, ppr_parts_written *parts,
                                  const ppr_domain *model) {
    const ppr_table *table = &model->table;
    bool is_new = false;
    /* Unknown dynamics are one part for each set of definitions. */
    TRY(put_part(out, parts, table->first ? (const void *)table->first : &model->bare->table,
                 &is_new));
    if (!is_new) {
        return PPR_OK;
    }
    TRY(put_part(out, parts, model->bare, &is_new));
    if (is_new) {
        ppr_put_definitions(out, model);
    }
    ppr_put_optional(out, PPR_ITEM_INDEX, table->first, ppr_domain_pairs(model) + 1);
    ppr_put_array(out, PPR_ITEM_INDEX, table->next, row_count(model));
    ppr_put_array(out, PPR_ITEM_REAL, table->probability, row_count(model));
    return PPR_OK;
}

ppr_status ppr_put_model(ppr_encoder *out, ppr_parts_written *parts, const ppr_domain *model) {
    if (model->dynamics == PPR_DYNAMICS_SIMULATOR) {
        return FAIL(out->ctx, PPR_ERROR_UNSUPPORTED,
                    "a simulator is code and cannot be saved; ppr_tasks_reduce() can make logs of "
                    "it, which can");
    }
    const ppr_table *table = &model->table;
    TRY(put_transitions(out, parts, model));
    TRY(put_shared(out, parts, PPR_ITEM_REAL, table->row_reward, row_count(model)));
    TRY(put_shared(out, parts, PPR_ITEM_REAL, table->pair_reward, ppr_domain_pairs(model)));
    TRY(put_shared(out, parts, PPR_ITEM_REAL, table->arrival_reward, model->states + 1ULL));
    TRY(put_shared(out, parts, PPR_ITEM_FLAG, model->terminal, model->states));
    ppr_put_number(out, (uint64_t)model->noise);
    ppr_put_real(out, model->noise_sd);
    return PPR_OK;
}

typedef enum role : uint8_t {
    DEFINITIONS,
    TRANSITIONS,
    ROW_REWARDS,
    PAIR_REWARDS,
    ARRIVAL_REWARDS,
    TERMINALS,
} role;

/* Transitions are read as a domain of their own. It owns the arrays of all the models that have
 * those transitions, and they are its variants. */
typedef struct ppr_model_part {
    const void *contents;
    const ppr_domain *owner; /* Of an array. */
    role role;
} part;

/* Sets *contents to an earlier part or to null; or else *place to a new part's, to be filled. */
static ppr_status get_part(ppr_decoder *in, ppr_parts_read *parts, role wanted,
                           const ppr_domain *owner, const void **contents, uint32_t *place) {
    const uint32_t code = ppr_get_below(in, FIRST_EARLIER + parts->count, "a model");
    TRY(ppr_expect(in, code != ABSENT || owner != nullptr, "a model"));
    *contents = nullptr;
    *place = PPR_NONE;
    if (code == NEW_PART) {
        TRY(ppr_check_limit(in->ctx, "parts of models", parts->count + 1ULL, PPR_MAX_ROWS));
        TRY(GROW(&in->scratch, parts->items, parts->count + 1));
        *place = parts->count++;
        parts->items[*place] = (part){.owner = owner, .role = wanted};
    } else if (code != ABSENT) {
        const part *earlier = &parts->items[code - FIRST_EARLIER];
        TRY(ppr_expect(in, earlier->role == wanted && earlier->owner == owner, "a model"));
        *contents = earlier->contents;
    }
    return PPR_OK;
}

static bool is_distribution(const ppr_table *table, size_t pair, uint32_t states) {
    double sum = 0;
    for (uint32_t row = table->first[pair]; row < table->first[pair + 1]; row++) {
        if (table->next[row] > states || !(table->probability[row] > 0) ||
            (row > table->first[pair] && table->next[row] <= table->next[row - 1])) {
            return false;
        }
        sum += table->probability[row];
    }
    return fabs(sum - 1) <= PPR_SUM_TOLERANCE;
}

/* The constructor would rescale the probabilities, and so might change their last bits. */
static ppr_status get_table(ppr_decoder *in, ppr_domain *domain) {
    ppr_pool *pool = &domain->handle.pool;
    ppr_table *table = &domain->table;
    const size_t pairs = ppr_domain_pairs(domain);
    table->first = ppr_get_optional(in, pool, PPR_ITEM_INDEX, pairs + 1);
    if (in->status != PPR_OK || table->first == nullptr) {
        return in->status;
    }
    const size_t rows = row_count(domain);
    TRY(ppr_expect(in, table->first[0] == 0 && rows <= PPR_MAX_ROWS, "the transitions"));
    table->next = ppr_get_array(in, pool, PPR_ITEM_INDEX, rows);
    table->probability = ppr_get_array(in, pool, PPR_ITEM_REAL, rows);
    TRY(in->status);
    uint8_t *mask = NEW(pool, uint8_t, pairs);
    TRY(ppr_pool_check(pool));
    for (size_t pair = 0; pair < pairs; pair++) {
        if (table->first[pair + 1] != table->first[pair]) {
            const uint32_t state = (uint32_t)(pair / domain->actions);
            mask[pair] = ppr_is_available(domain->bare, state, (uint32_t)(pair % domain->actions));
            TRY(ppr_expect(in,
                           table->first[pair + 1] <= rows &&
                               is_distribution(table, pair, domain->states) &&
                               (mask[pair] || ppr_is_terminal(domain->bare, state)),
                           "the transitions"));
        }
    }
    domain->dynamics = PPR_DYNAMICS_TABLE;
    TRY(ppr_table_find_twins(domain));
    return ppr_domain_set_mask(domain, mask);
}

static ppr_status new_variant(ppr_decoder *in, const ppr_domain *base, ppr_domain **variant) {
    TRY(ppr_domain_vary(in->ctx, base, nullptr, variant));
    return ppr_decoder_hold(in, *variant);
}

static ppr_status get_transitions(ppr_decoder *in, ppr_parts_read *parts, ppr_domain **owner) {
    const void *earlier = nullptr;
    uint32_t place = 0;
    TRY(get_part(in, parts, TRANSITIONS, nullptr, &earlier, &place));
    if (earlier != nullptr) {
        *owner = (ppr_domain *)earlier;
        return PPR_OK;
    }
    uint32_t bare_place = 0;
    TRY(get_part(in, parts, DEFINITIONS, nullptr, &earlier, &bare_place));
    const ppr_domain *bare = earlier;
    if (bare_place != PPR_NONE) {
        TRY(ppr_get_definitions(in, &bare));
        parts->items[bare_place].contents = bare;
    }
    TRY(new_variant(in, bare, owner));
    parts->items[place].contents = *owner;
    return get_table(in, *owner);
}

static ppr_status get_rewards(ppr_decoder *in, ppr_parts_read *parts, role wanted,
                              ppr_domain *owner, size_t count, const double **rewards) {
    const void *earlier = nullptr;
    uint32_t place = 0;
    TRY(get_part(in, parts, wanted, owner, &earlier, &place));
    *rewards = earlier;
    if (place != PPR_NONE) {
        *rewards = ppr_get_array(in, &owner->handle.pool, PPR_ITEM_REAL, count);
        parts->items[place].contents = *rewards;
        ppr_expect(in, owner->dynamics == PPR_DYNAMICS_TABLE, "the rewards");
        for (size_t i = 0; in->status == PPR_OK && i < count; i++) {
            ppr_expect(in, fabs((*rewards)[i]) <= LARGEST_REWARD, "the rewards");
        }
    }
    return in->status;
}

/* A state that allows no action must be among them. */
static ppr_status get_terminals(ppr_decoder *in, ppr_parts_read *parts, ppr_domain *owner,
                                const uint8_t **terminal) {
    const void *earlier = nullptr;
    uint32_t place = 0;
    TRY(get_part(in, parts, TERMINALS, owner, &earlier, &place));
    *terminal = earlier != nullptr ? earlier : owner->terminal;
    if (place != PPR_NONE) {
        *terminal = ppr_get_array(in, &owner->handle.pool, PPR_ITEM_FLAG, owner->states);
        parts->items[place].contents = *terminal;
        for (uint32_t state = 0; in->status == PPR_OK && state < owner->states; state++) {
            ppr_expect(in, (*terminal)[state] || !ppr_is_terminal(owner, state),
                       "the terminal states");
        }
    }
    return in->status;
}

ppr_status ppr_get_model(ppr_decoder *in, ppr_parts_read *parts, const ppr_domain **model) {
    ppr_domain *owner = nullptr;
    ppr_domain *made = nullptr;
    TRY(get_transitions(in, parts, &owner));
    TRY(new_variant(in, owner, &made));
    ppr_table *table = &made->table;
    TRY(get_rewards(in, parts, ROW_REWARDS, owner, row_count(owner), &table->row_reward));
    TRY(get_rewards(in, parts, PAIR_REWARDS, owner, ppr_domain_pairs(owner), &table->pair_reward));
    TRY(get_rewards(in, parts, ARRIVAL_REWARDS, owner, owner->states + 1ULL,
                    &table->arrival_reward));
    TRY(get_terminals(in, parts, owner, &made->terminal));
    made->noise = (int32_t)ppr_get_number(in, PPR_NOISE_GAUSSIAN, "the noise");
    made->noise_sd = ppr_get_within(in, 0, DBL_MAX, "the noise");
    *model = made;
    return in->status;
}
