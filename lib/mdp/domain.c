/* Reading a domain. */
#include "mdp/domain.h"

#include "base/number.h"

#include <string.h>

uint32_t ppr_domain_states(const ppr_domain *domain) {
    return domain != nullptr ? domain->states : 0;
}

uint32_t ppr_domain_actions(const ppr_domain *domain) {
    return domain != nullptr ? domain->actions : 0;
}

double ppr_domain_discount(const ppr_domain *domain) {
    return domain != nullptr ? domain->discount : 0;
}

uint64_t ppr_domain_horizon(const ppr_domain *domain) {
    return domain != nullptr ? domain->horizon : 0;
}

int32_t ppr_domain_dynamics(const ppr_domain *domain) {
    return domain != nullptr ? domain->dynamics : PPR_DYNAMICS_UNKNOWN;
}

double ppr_domain_start(const ppr_domain *domain, uint32_t state) {
    uint32_t low = 0;
    uint32_t high = domain != nullptr ? domain->start_count : 0;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (domain->start_state[middle] == state) {
            return domain->start_chance[middle];
        }
        if (domain->start_state[middle] < state) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return 0;
}

int32_t ppr_domain_available(const ppr_domain *domain, uint32_t state, uint32_t action) {
    return domain != nullptr && state < domain->states && action < domain->actions &&
           ppr_is_available(domain, state, action);
}

const ppr_variables *ppr_domain_variables(const ppr_domain *domain) {
    return domain != nullptr ? domain->variables : nullptr;
}

const double *ppr_domain_state_features(const ppr_domain *domain, uint32_t state, uint32_t *count) {
    const uint32_t width = state < ppr_domain_states(domain) ? domain->state_feature_count : 0;
    if (count != nullptr) {
        *count = width;
    }
    return width > 0 ? &domain->state_features[(size_t)state * width] : nullptr;
}

const char *ppr_domain_action_name(const ppr_domain *domain, uint32_t action) {
    return action < ppr_domain_actions(domain) ? domain->action_names.items[action] : nullptr;
}

void ppr_domain_write_state(const ppr_domain *domain, uint32_t state, ppr_text *text) {
    if (domain->state_names.count > 0) {
        ppr_text_add(text, domain->state_names.items[state]);
        return;
    }
    if (domain->variables == nullptr) {
        ppr_text_format(text, "%u", state);
        return;
    }
    uint32_t stride = domain->states;
    for (uint32_t i = 0; i < domain->variables->names.count; i++) {
        const ppr_definition *variable = &domain->variables->items[i];
        stride /= variable->levels;
        ppr_text_add(text, i > 0 ? " and " : "");
        ppr_definition_write_level(variable, state / stride % variable->levels, text);
    }
}

ppr_status ppr_domain_state_name(ppr_context *context, const ppr_domain *domain, uint32_t state,
                                 char *buffer, size_t capacity, size_t *needed) {
    REQUIRE(context, domain);
    TRY(ppr_check_index(context, "state", state, domain->states));
    ppr_text text = ppr_text_start(buffer, capacity);
    ppr_domain_write_state(domain, state, &text);
    return ppr_text_finish(context, &text, needed);
}

ppr_label ppr_state_label(const ppr_domain *domain, uint32_t state) {
    const char *quote = domain->state_names.count > 0 || domain->variables != nullptr ? "'" : "";
    ppr_label label = {};
    ppr_text text = ppr_text_start(label.text, sizeof label.text);
    ppr_text_format(&text, "state %s", quote);
    ppr_domain_write_state(domain, state, &text);
    ppr_text_add(&text, quote);
    return label;
}

ppr_label ppr_pair_label(const ppr_domain *domain, size_t pair) {
    ppr_label label = {};
    ppr_format(label.text, sizeof label.text, "%s, action '%s'",
               ppr_state_label(domain, (uint32_t)(pair / domain->actions)).text,
               domain->action_names.items[pair % domain->actions]);
    return label;
}

uint32_t ppr_domain_find_state(const ppr_domain *domain, const char *name) {
    if (domain == nullptr || name == nullptr) {
        return PPR_NONE;
    }
    if (domain->state_names.count > 0) {
        return ppr_names_find(&domain->state_names, name, strlen(name));
    }
    double number = 0;
    const bool found = ppr_parse_number(name, strlen(name), &number) && number >= 0 &&
                       number < domain->states && number == (uint32_t)number;
    return found ? (uint32_t)number : PPR_NONE;
}

uint32_t ppr_domain_find_action(const ppr_domain *domain, const char *name) {
    if (domain == nullptr || name == nullptr) {
        return PPR_NONE;
    }
    return ppr_names_find(&domain->action_names, name, strlen(name));
}

static ppr_status need_variables(ppr_context *ctx, const ppr_domain *domain) {
    REQUIRE(ctx, domain);
    if (domain->variables == nullptr) {
        return FAIL(ctx, PPR_ERROR_UNSUPPORTED, "this domain's states are not made of variables");
    }
    return PPR_OK;
}

ppr_status ppr_domain_encode(ppr_context *context, const ppr_domain *domain, const double *values,
                             uint32_t *state) {
    TRY(need_variables(context, domain));
    REQUIRE(context, values);
    REQUIRE(context, state);
    TRY(ppr_variables_check(context, domain->variables, values));
    uint32_t encoded = 0;
    for (uint32_t i = 0; i < domain->variables->names.count; i++) {
        const ppr_definition *variable = &domain->variables->items[i];
        const uint32_t level = ppr_definition_level(variable, values[i]);
        if (level == PPR_NONE) {
            return INVALID(context, "%s is missing, and no state stands for that", variable->name);
        }
        encoded = encoded * variable->levels + level;
    }
    *state = encoded;
    return PPR_OK;
}

ppr_status ppr_domain_decode(ppr_context *context, const ppr_domain *domain, uint32_t state,
                             uint32_t *levels) {
    TRY(need_variables(context, domain));
    REQUIRE(context, levels);
    TRY(ppr_check_index(context, "state", state, domain->states));
    for (uint32_t i = domain->variables->names.count; i-- > 0;) {
        levels[i] = state % domain->variables->items[i].levels;
        state /= domain->variables->items[i].levels;
    }
    return PPR_OK;
}

ppr_status ppr_domain_successors(ppr_context *context, const ppr_domain *domain, uint32_t state,
                                 uint32_t action, uint32_t *next_states, double *probabilities,
                                 double *rewards, size_t capacity, size_t *needed) {
    TRY(ppr_domain_need_table(context, domain));
    TRY(ppr_check_index(context, "state", state, domain->states));
    TRY(ppr_check_index(context, "action", action, domain->actions));
    const ppr_table *table = &domain->table;
    const size_t pair = (size_t)state * domain->actions + action;
    const uint32_t first = table->first[pair];
    const uint32_t count = ppr_is_terminal(domain, state) ? 0 : table->first[pair + 1] - first;
    TRY(ppr_check_room(context, count, capacity, needed));
    for (uint32_t i = 0; i < count && i < capacity; i++) {
        const uint32_t next = table->next[first + i];
        if (next_states != nullptr) {
            next_states[i] = next < domain->states ? next : PPR_END;
        }
        if (probabilities != nullptr) {
            probabilities[i] = table->probability[first + i];
        }
        if (rewards != nullptr) {
            rewards[i] = ppr_row_reward(table, pair, first + i);
        }
    }
    return PPR_OK;
}

ppr_status ppr_domain_need_table(ppr_context *ctx, const ppr_domain *domain) {
    REQUIRE(ctx, domain);
    if (domain->dynamics == PPR_DYNAMICS_TABLE) {
        return PPR_OK;
    }
    return FAIL(ctx, PPR_ERROR_UNSUPPORTED, "a table of the dynamics is needed, and they are %s",
                domain->dynamics == PPR_DYNAMICS_UNKNOWN ? "unknown" : "only simulated");
}

ppr_status ppr_domain_match(ppr_context *ctx, const ppr_domain *a, const ppr_domain *b) {
    if (a->bare == b->bare) {
        return PPR_OK;
    }
    if (a->states != b->states || a->actions != b->actions) {
        return FAIL(ctx, PPR_ERROR_MISMATCH,
                    "one domain has %u states and %u actions, and the other %u and %u", a->states,
                    a->actions, b->states, b->actions);
    }
    if (a->discount != b->discount) {
        return FAIL(ctx, PPR_ERROR_MISMATCH, "one domain's discount is %g, and the other's %g",
                    a->discount, b->discount);
    }
    if (!ppr_names_equal(&a->action_names, &b->action_names)) {
        return FAIL(ctx, PPR_ERROR_MISMATCH, "one domain's actions are %s, and the other's %s",
                    ppr_names_list(&a->action_names).text, ppr_names_list(&b->action_names).text);
    }
    if ((a->state_names.count > 0 && b->state_names.count > 0 &&
         !ppr_names_equal(&a->state_names, &b->state_names)) ||
        (a->variables && b->variables && !ppr_variables_equal(a->variables, b->variables))) {
        return FAIL(ctx, PPR_ERROR_MISMATCH, "the two domains define their states differently");
    }
    return PPR_OK;
}

ppr_status ppr_domain_check_pair(ppr_context *ctx, const ppr_domain *domain, uint32_t state,
                                 uint32_t action) {
    TRY(ppr_check_index(ctx, "state", state, domain->states));
    TRY(ppr_check_index(ctx, "action", action, domain->actions));
    if (!ppr_is_available(domain, state, action)) {
        return INVALID(ctx, "action '%s' is not available in %s",
                       domain->action_names.items[action], ppr_state_label(domain, state).text);
    }
    return PPR_OK;
}
