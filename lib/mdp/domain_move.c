#include "mdp/domain_move.h"

#include <string.h>

#define MISMATCH(pool, ...) FAIL((pool)->ctx, PPR_ERROR_MISMATCH, __VA_ARGS__)

uint32_t ppr_place_of(const ppr_names *names, const char *name) {
    const uint32_t index = ppr_names_find(names, name, strlen(name));
    return index != PPR_NONE && strcmp(names->items[index], name) == 0 ? index : PPR_NONE;
}

static ppr_status match_names(const ppr_pool *pool, const char *what, const ppr_names *from,
                              const ppr_names *to, uint32_t *places) {
    for (uint32_t i = 0; i < from->count; i++) {
        places[i] = ppr_place_of(to, from->items[i]);
        if (places[i] == PPR_NONE) {
            return MISMATCH(pool, "the %s '%s' is gone; there are %s", what, from->items[i],
                            ppr_names_list(to).text);
        }
    }
    return PPR_OK;
}

static ppr_status match_levels(const ppr_pool *pool, const ppr_definition *from,
                               const ppr_definition *to, uint32_t *levels) {
    if (from->numeric != to->numeric) {
        return MISMATCH(pool, "it is no longer %s", from->numeric ? "numeric" : "nominal");
    }
    if (from->may_be_missing && !to->may_be_missing) {
        return MISMATCH(pool, "it can no longer be missing");
    }
    bool same_bins = from->edge_count == to->edge_count;
    for (uint32_t i = 0; same_bins && i < from->edge_count; i++) {
        same_bins = from->edges[i] == to->edges[i];
    }
    if (!same_bins) {
        return MISMATCH(pool, "its bin edges have changed");
    }
    for (uint32_t level = 0; level < from->levels; level++) {
        levels[level] = from->may_be_missing && level == from->levels - 1 ? to->levels - 1 : level;
    }
    return match_names(pool, "label", &from->labels, &to->labels, levels);
}

/* Sets strides[i] to the distance between neighbouring levels of variable i. */
static void find_strides(const ppr_domain *domain, uint32_t *strides) {
    uint32_t stride = domain->states;
    for (uint32_t i = 0; i < ppr_variables_count(domain->variables); i++) {
        stride /= domain->variables->items[i].levels;
        strides[i] = stride;
    }
}

/* Nothing was ever read of a new variable, so the old states are those in which it is missing. */
static ppr_status place_new_variables(const ppr_pool *pool, const ppr_variables *from,
                                      const ppr_variables *to, const uint32_t *strides,
                                      uint32_t *corner) {
    for (uint32_t i = 0; i < to->names.count; i++) {
        const ppr_definition *variable = &to->items[i];
        if (from == nullptr || ppr_place_of(&from->names, variable->name) == PPR_NONE) {
            if (!variable->may_be_missing && variable->levels > 1) {
                return MISMATCH(pool,
                                "the state variable '%s' is new and may not be missing, so the old "
                                "states have no place",
                                variable->name);
            }
            *corner += (variable->levels - 1) * strides[i];
        }
    }
    return PPR_OK;
}

static ppr_status match_variables(ppr_pool *pool, const ppr_domain *from, const ppr_domain *to,
                                  uint32_t *places) {
    const uint32_t count = from->variables != nullptr ? from->variables->names.count : 0;
    uint32_t *strides = NEW(pool, uint32_t, to->variables->names.count);
    uint32_t *twins = NEW(pool, uint32_t, count);
    uint32_t *levels = nullptr;
    TRY(ppr_pool_check(pool));
    find_strides(to, strides);
    if (count > 0) {
        TRY(match_names(pool, "state variable", &from->variables->names, &to->variables->names,
                        twins));
    }
    TRY(place_new_variables(pool, from->variables, to->variables, strides, &places[0]));
    /* Each variable, from the last, repeats the states so far once for each of its levels. */
    for (uint32_t i = count, done = 1; i-- > 0;) {
        const ppr_definition *variable = &from->variables->items[i];
        TRY(GROW(pool, levels, variable->levels));
        TRY_AT(pool->ctx, match_levels(pool, variable, &to->variables->items[twins[i]], levels),
               "the state variable '%s'", variable->name);
        for (uint32_t level = variable->levels; level-- > 0;) {
            for (uint32_t state = 0; state < done; state++) {
                places[level * done + state] = places[state] + levels[level] * strides[twins[i]];
            }
        }
        done *= variable->levels;
    }
    return PPR_OK;
}

static const char *defined_by(const ppr_domain *domain) {
    if (domain->variables != nullptr) {
        return "variables";
    }
    return domain->state_names.count > 0 ? "names" : "numbers";
}

static ppr_status match_states(ppr_pool *pool, const ppr_domain *from, const ppr_domain *to,
                               uint32_t *places) {
    const bool numbered = from->variables == nullptr && from->state_names.count == 0;
    if (to->variables != nullptr &&
        (from->variables != nullptr || (numbered && from->states == 1))) {
        return match_variables(pool, from, to, places);
    }
    if (from->state_names.count > 0 && to->state_names.count > 0) {
        return match_names(pool, "state", &from->state_names, &to->state_names, places);
    }
    if (strcmp(defined_by(from), defined_by(to)) != 0) {
        return MISMATCH(pool, "the states were defined by %s, and now are by %s", defined_by(from),
                        defined_by(to));
    }
    if (from->states != to->states) {
        return MISMATCH(pool, "there were %u states and now are %u, with no names to match them by",
                        from->states, to->states);
    }
    for (uint32_t state = 0; state < from->states; state++) {
        places[state] = state;
    }
    return PPR_OK;
}

ppr_status ppr_places_find(ppr_pool *pool, const ppr_domain *from, const ppr_domain *to,
                           ppr_places *places) {
    places->state = NEW(pool, uint32_t, from->states);
    places->action = NEW(pool, uint32_t, from->actions);
    TRY(ppr_pool_check(pool));
    TRY(match_names(pool, "action", &from->action_names, &to->action_names, places->action));
    return match_states(pool, from, to, places->state);
}
