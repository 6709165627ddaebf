/* Making domains and their variants. */
#include "base/number.h"
#include "base/sized.h"
#include "mdp/table.h"

#include <math.h>
#include <string.h>

static const ppr_domain_options defaults = {.size = sizeof defaults, .discount = 0.95};

void ppr_domain_options_init(ppr_domain_options *options, size_t size) {
    ppr_sized_init(options, size, &defaults);
}

void ppr_model_init(ppr_model *model, size_t size) {
    ppr_sized_init(model, size, &(ppr_model){.size = sizeof *model});
}

static void finish(void *self) {
    ppr_domain *domain = self;
    if (domain->release != nullptr) {
        domain->release(domain->simulator.user);
    }
    ppr_release(domain->base != nullptr ? (const void *)domain->base : domain->variables);
}

void ppr_domain_free(ppr_domain *domain) {
    ppr_release(domain);
}

static ppr_status count_states(ppr_context *ctx, ppr_domain_options *options) {
    if (ppr_variables_count(options->variables) == 0) {
        options->variables = nullptr;
        return PPR_OK;
    }
    double product = 1;
    for (uint32_t i = 0; i < options->variables->names.count; i++) {
        product *= options->variables->items[i].levels;
    }
    if (product > PPR_MAX_STATES) {
        return FAIL(ctx, PPR_ERROR_LIMIT, "the variables make %.15g states, and the limit is %u",
                    product, PPR_MAX_STATES);
    }
    if (options->states != 0 && options->states != product) {
        return INVALID(ctx, "the variables make %.0f states, not %u", product, options->states);
    }
    options->states = (uint32_t)product;
    return PPR_OK;
}

static ppr_status check_options(ppr_context *ctx, ppr_domain_options *options) {
    TRY(count_states(ctx, options));
    if (options->states == 0 || options->actions == 0) {
        return INVALID(ctx, "a domain needs at least one state and one action");
    }
    TRY(ppr_check_limit(ctx, "states", options->states, PPR_MAX_STATES));
    TRY(ppr_check_limit(ctx, "actions", options->actions, PPR_MAX_ACTIONS));
    TRY(ppr_check_limit(ctx, "pairs of a state and an action",
                        (uint64_t)options->states * options->actions, PPR_MAX_PAIRS));
    if (!(options->discount >= 0 && options->discount <= 1)) {
        return INVALID(ctx, "the discount is %g; it must be from 0 to 1", options->discount);
    }
    if (options->noise < PPR_NOISE_NONE || options->noise > PPR_NOISE_GAUSSIAN) {
        return INVALID(ctx, "%d is not a kind of noise", options->noise);
    }
    if (!(options->noise_sd >= 0 && isfinite(options->noise_sd))) {
        return INVALID(ctx, "the noise's standard deviation is %g; it must be 0 or more",
                       options->noise_sd);
    }
    if (options->noise_sd > 0 && options->noise != PPR_NOISE_GAUSSIAN) {
        return INVALID(ctx, "noise_sd is set, but the noise is not PPR_NOISE_GAUSSIAN");
    }
    return options->reserved == 0 ? PPR_OK : INVALID(ctx, "a reserved field is not 0");
}

static ppr_status set_names(ppr_domain *domain, const ppr_domain_options *options) {
    ppr_pool *pool = &domain->handle.pool;
    for (uint32_t state = 0; options->state_names != nullptr && state < domain->states; state++) {
        TRY(ppr_names_add(pool, &domain->state_names, "state", options->state_names[state]));
    }
    for (uint32_t action = 0; action < domain->actions; action++) {
        char number[12];
        ppr_format(number, sizeof number, "%u", action);
        TRY(ppr_names_add(pool, &domain->action_names, "action",
                          options->action_names ? options->action_names[action] : number));
    }
    return PPR_OK;
}

ppr_status ppr_domain_sum_starts(ppr_domain *domain) {
    double *before = NEW(&domain->handle.pool, double, domain->start_count);
    TRY(ppr_pool_check(&domain->handle.pool));
    for (uint32_t i = 1; i < domain->start_count; i++) {
        before[i] = before[i - 1] + domain->start_chance[i - 1];
    }
    domain->start_before = before;
    return PPR_OK;
}

static ppr_status set_starts(ppr_domain *domain, const double *starts) {
    ppr_pool *pool = &domain->handle.pool;
    const uint32_t given = starts != nullptr ? domain->states : 1;
    const double certain = 1;
    starts = starts != nullptr ? starts : &certain;
    double sum = 0;
    for (uint32_t state = 0; state < given; state++) {
        if (!(starts[state] >= 0)) {
            return INVALID(pool->ctx, "the chance of starting in %s is %g",
                           ppr_state_label(domain, state).text, starts[state]);
        }
        sum += starts[state];
        domain->start_count += starts[state] > 0;
    }
    if (fabs(sum - 1) > PPR_SUM_TOLERANCE) {
        return INVALID(pool->ctx, "the chances of the start states sum to %.9g, not 1", sum);
    }
    uint32_t *states = NEW(pool, uint32_t, domain->start_count);
    double *chances = NEW(pool, double, domain->start_count);
    TRY(ppr_pool_check(pool));
    domain->start_state = states;
    domain->start_chance = chances;
    for (uint32_t state = 0; state < given; state++) {
        if (starts[state] > 0) {
            *states++ = state;
            *chances++ = starts[state] / sum;
        }
    }
    return ppr_domain_sum_starts(domain);
}

static ppr_status set_state_features(ppr_domain *domain, const ppr_domain_options *options) {
    ppr_pool *pool = &domain->handle.pool;
    if (options->state_feature_count == 0) {
        return PPR_OK;
    }
    REQUIRE(pool->ctx, options->state_features);
    TRY(ppr_check_limit(pool->ctx, "state features", options->state_feature_count,
                        PPR_MAX_VARIABLES));
    const uint32_t width = (uint32_t)options->state_feature_count;
    const size_t count = ppr_times(domain->states, width);
    domain->state_feature_count = width;
    domain->state_features = COPY(pool, options->state_features, count);
    TRY(ppr_pool_check(pool));
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(options->state_features[i]) <= PPR_MAX_REWARD)) {
            return INVALID(pool->ctx, "feature %zu of %s is %g; it must be within %g of 0",
                           i % width, ppr_state_label(domain, (uint32_t)(i / width)).text,
                           options->state_features[i], PPR_MAX_REWARD);
        }
    }
    return PPR_OK;
}

/* Allows what `available` does, if given, and what `source` does otherwise. */
static ppr_status copy_mask(ppr_domain *domain, const uint8_t *available,
                            const ppr_domain *source) {
    uint8_t *mask = NEW(&domain->handle.pool, uint8_t, ppr_domain_pairs(domain));
    TRY(ppr_pool_check(&domain->handle.pool));
    size_t pair = 0;
    for (uint32_t state = 0; state < domain->states; state++) {
        for (uint32_t action = 0; action < domain->actions; action++, pair++) {
            mask[pair] = available ? available[pair] != 0 : ppr_is_available(source, state, action);
        }
    }
    return ppr_domain_set_mask(domain, mask);
}

static ppr_status define(ppr_domain *bare, const ppr_domain_options *options) {
    bare->bare = bare;
    bare->states = options->states;
    bare->actions = options->actions;
    bare->discount = options->discount;
    bare->horizon = options->horizon;
    bare->variables = ppr_retain(options->variables);
    TRY(set_names(bare, options));
    TRY(set_starts(bare, options->starts));
    TRY(set_state_features(bare, options));
    return options->available != nullptr ? copy_mask(bare, options->available, bare) : PPR_OK;
}

static ppr_status add_terminals(ppr_domain *domain, const ppr_model *model) {
    ppr_pool *pool = &domain->handle.pool;
    REQUIRE(pool->ctx, model->terminal);
    uint8_t *terminal = domain->terminal != nullptr ? COPY(pool, domain->terminal, domain->states)
                                                    : NEW(pool, uint8_t, domain->states);
    TRY(ppr_pool_check(pool));
    for (uint64_t i = 0; i < model->terminals; i++) {
        TRY(ppr_check_index(pool->ctx, "terminal state", model->terminal[i], domain->states));
        terminal[model->terminal[i]] = 1;
    }
    domain->terminal = terminal;
    return PPR_OK;
}

static ppr_status check_bernoulli(const ppr_domain *domain) {
    const ppr_table *table = &domain->table;
    for (size_t pair = 0; pair < ppr_domain_pairs(domain); pair++) {
        for (uint32_t row = table->first[pair]; row < table->first[pair + 1]; row++) {
            const double reward = ppr_row_reward(table, pair, row);
            if (reward < -1e-9 || reward > 1 + 1e-9) {
                return INVALID(domain->handle.pool.ctx,
                               "%s: the reward is %g; Bernoulli noise needs a chance",
                               ppr_pair_label(domain, pair).text, reward);
            }
        }
    }
    return PPR_OK;
}

static ppr_status apply_model(ppr_domain *domain, const ppr_model *model, bool strict) {
    ppr_context *ctx = domain->handle.pool.ctx;
    const bool simulated = model->step != nullptr;
    if ((model->rows > 0) + (model->successors != nullptr) + simulated > 1) {
        return INVALID(ctx, "a model has just one of a table, `successors` and `step`");
    }
    if (!simulated && (model->reset || model->begin_run || model->end_run)) {
        return INVALID(ctx, "a simulator needs a `step` callback");
    }
    if (model->reserved != 0) {
        return INVALID(ctx, "a reserved field is not 0");
    }
    if (simulated) {
        domain->dynamics = PPR_DYNAMICS_SIMULATOR;
        domain->simulator = *model;
        domain->table = (ppr_table){};
        domain->available = domain->bare->available;
        domain->terminal = domain->bare->terminal;
        domain->restricts = domain->bare->restricts;
    } else if (model->rows > 0 || model->successors != nullptr) {
        TRY(ppr_table_set_rows(domain, model, strict));
    }
    if (model->rules > 0) {
        TRY_AT(ctx, ppr_domain_need_table(ctx, domain), "reward rules");
        TRY(ppr_table_add_rules(domain, model));
    }
    if (model->terminals > 0) {
        TRY(add_terminals(domain, model));
    }
    const bool chances =
        domain->dynamics == PPR_DYNAMICS_TABLE && domain->noise == PPR_NOISE_BERNOULLI;
    return chances ? check_bernoulli(domain) : PPR_OK;
}

static ppr_status new_variant(ppr_context *ctx, const ppr_domain *base, ppr_domain **variant) {
    TRY(NEW_HANDLE(ctx, *variant, finish));
    memcpy(&(*variant)->base, &base->base, sizeof *base - offsetof(ppr_domain, base));
    (*variant)->base = ppr_retain(base);
    (*variant)->release = nullptr;
    return PPR_OK;
}

/* The caller's `user` becomes ours only once nothing more can fail. */
static ppr_status hand_over(ppr_status status, ppr_domain *made, const ppr_model *model,
                            ppr_domain **domain) {
    if (status == PPR_OK && model->step != nullptr) {
        made->release = model->release;
    } else if (status == PPR_OK && model->release != nullptr) {
        model->release(model->user);
    }
    return HAND_OVER(status, made, domain);
}

static ppr_status build(ppr_context *ctx, ppr_domain *bare, const ppr_domain_options *options,
                        const ppr_model *model, ppr_domain **made) {
    TRY(define(bare, options));
    TRY(new_variant(ctx, bare, made));
    (*made)->noise = options->noise;
    (*made)->noise_sd = options->noise_sd;
    TRY(apply_model(*made, model, false));
    if (options->available == nullptr && (*made)->terminal != nullptr) {
        TRY(copy_mask(bare, nullptr, *made));
        (*made)->available = bare->available;
    }
    return PPR_OK;
}

ppr_status ppr_domain_new(ppr_context *context, const ppr_domain_options *options,
                          const ppr_model *model, ppr_domain **domain) {
    REQUIRE(context, options);
    REQUIRE(context, domain);
    ppr_domain_options chosen = defaults;
    ppr_model given = {.size = sizeof given};
    TRY(ppr_sized_read(context, "ppr_domain_options", options, &chosen));
    TRY(ppr_sized_read(context, "ppr_model", model, &given));
    TRY(check_options(context, &chosen));
    ppr_domain *bare = nullptr;
    ppr_domain *made = nullptr;
    TRY(NEW_HANDLE(context, bare, finish));
    const ppr_status status = build(context, bare, &chosen, &given, &made);
    ppr_release(bare);
    return hand_over(status, made, &given, domain);
}

ppr_status ppr_domain_vary(ppr_context *context, const ppr_domain *base, const ppr_model *changes,
                           ppr_domain **variant) {
    REQUIRE(context, base);
    REQUIRE(context, variant);
    ppr_model given = {.size = sizeof given};
    TRY(ppr_sized_read(context, "ppr_model", changes, &given));
    ppr_domain *made = nullptr;
    TRY(new_variant(context, base, &made));
    return hand_over(apply_model(made, &given, true), made, &given, variant);
}
