/* Making a learner, and setting its rules. */
#include "learn/learner.h"

#include "base/sized.h"
#include "learn/methods.h"
#include "learn/q.h"

#include <math.h>

constexpr uint32_t LARGEST_WINDOW = 1U << 24U;

static const ppr_learner_options defaults = {
    .size = sizeof defaults,
    .nudge_ceiling = 1,
    .budget = UINT64_MAX,
    .idle_action = PPR_NONE,
    .window = 1024,
};

void ppr_learner_options_init(ppr_learner_options *options, size_t size) {
    ppr_sized_init(options, size, &defaults);
}

static void finish(void *self) {
    const ppr_learner *learner = self;
    ppr_release(learner->store.rows);
    ppr_release(learner->library);
}

static bool limits_nudges(const ppr_learner_options *rules) {
    return rules->nudge_floor != 0 || rules->nudge_ceiling != 1 || rules->budget != UINT64_MAX;
}

static void set_rules(ppr_learner *learner, const ppr_learner_options *rules) {
    learner->rules = *rules;
    learner->plain =
        learner->method == &ppr_method_q && learner->agent.parameters[PPR_Q_TEMPERATURE] == 0 &&
        !learner->agent.domain->restricts && rules->costs == nullptr && !limits_nudges(rules);
}

static ppr_status set_up(ppr_learner *learner, const double *features, uint64_t seed) {
    ppr_pool *pool = &learner->handle.pool;
    const ppr_library *library = learner->library;
    ppr_agent *agent = &learner->agent;
    learner->method = library->method;
    learner->store = (ppr_store){.pool = pool, .pairs = library->store.pairs};
    learner->random = ppr_random_start(seed);
    learner->world_random = ppr_random_start(ppr_seed_split(seed, 0));
    *agent = library->agent;
    agent->context = pool->ctx;
    agent->store = &learner->store;
    set_rules(learner, &defaults);
    agent->random = &learner->random;
    agent->experience =
        learner->method->flags & PPR_METHOD_EXPERIENCE ? &learner->experience : nullptr;
    agent->own = ppr_pool_take(pool, 1, learner->method->own_size);
    double *own_features = NEW(pool, double, agent->variables->names.count);
    learner->scores = NEW(pool, double, agent->actions);
    learner->weights = NEW(pool, double, agent->actions);
    learner->ring = NEW(pool, ppr_open_decision, 1);
    TRY(ppr_pool_check(pool));
    agent->features = own_features;
    TRY_AT(pool->ctx, ppr_variables_take(pool->ctx, agent->variables, features, own_features),
           "the learner's features");
    return PPR_OK;
}

ppr_status ppr_learner_make(ppr_context *ctx, const ppr_library *library, const double *features,
                            uint64_t seed, ppr_learner **learner) {
    ppr_learner *made = nullptr;
    TRY(NEW_HANDLE(ctx, made, finish));
    made->library = ppr_retain(library);
    return HAND_OVER(set_up(made, features, seed), made, learner);
}

ppr_status ppr_learner_attach(ppr_learner *learner, int32_t origin) {
    if (learner->method->attach != nullptr) {
        TRY_METHOD(learner, learner->method->attach(&learner->agent, origin));
    }
    return PPR_OK;
}

ppr_status ppr_learner_new(ppr_context *context, const ppr_library *library, const double *features,
                           uint64_t seed, ppr_learner **learner) {
    REQUIRE(context, library);
    REQUIRE(context, learner);
    ppr_learner *made = nullptr;
    TRY(ppr_learner_make(context, library, features, seed, &made));
    return HAND_OVER(ppr_learner_attach(made, PPR_ORIGIN_NEW), made, learner);
}

void ppr_learner_free(ppr_learner *learner) {
    ppr_release(learner);
}

static ppr_status check_rules(const ppr_learner *learner, const ppr_learner_options *rules) {
    ppr_context *ctx = learner->agent.context;
    if (rules->idle_action != PPR_NONE) {
        TRY(ppr_check_index(ctx, "the idle action", rules->idle_action, learner->agent.actions));
    } else if (limits_nudges(rules)) {
        return INVALID(ctx,
                       "a budget, floor or ceiling needs the idle action: which of %s leaves the "
                       "person alone?",
                       ppr_names_list(&learner->agent.domain->action_names).text);
    }
    if (!(rules->nudge_floor >= 0 && rules->nudge_floor <= rules->nudge_ceiling &&
          rules->nudge_ceiling <= 1)) {
        return INVALID(ctx, "the floor %g and the ceiling %g must rise within 0 to 1",
                       rules->nudge_floor, rules->nudge_ceiling);
    }
    for (uint32_t action = 0; rules->costs && action < learner->agent.actions; action++) {
        if (!(fabs(rules->costs[action]) <= PPR_MAX_REWARD)) {
            return INVALID(ctx, "the cost of action '%s' is %g; it must be finite",
                           ppr_domain_action_name(learner->agent.domain, action),
                           rules->costs[action]);
        }
    }
    if (rules->window == 0) {
        return INVALID(ctx, "the window must hold at least one decision");
    }
    TRY(ppr_check_limit(ctx, "decisions in the window", rules->window, LARGEST_WINDOW));
    for (uint32_t slot = 0; slot <= learner->ring_mask; slot++) {
        const uint64_t id = learner->ring[slot].id;
        if (id != 0 && learner->last_id - id >= rules->window) {
            return FAIL(ctx, PPR_ERROR_ORDER, "a window of %u would drop a decision that is open",
                        rules->window);
        }
    }
    return PPR_OK;
}

ppr_status ppr_learner_configure(ppr_learner *learner, const ppr_learner_options *options) {
    REQUIRE(nullptr, learner);
    ppr_pool *pool = &learner->handle.pool;
    ppr_learner_options rules = defaults;
    TRY(ppr_sized_read(pool->ctx, "ppr_learner_options", options, &rules));
    TRY(check_rules(learner, &rules));
    if (rules.costs != nullptr) {
        rules.costs = COPY(pool, rules.costs, learner->agent.actions);
        TRY(ppr_pool_check(pool));
    }
    ppr_pool_release(pool, learner->rules.costs);
    set_rules(learner, &rules);
    return PPR_OK;
}

ppr_status ppr_learner_rules(const ppr_learner *learner, ppr_learner_options *options) {
    REQUIRE(nullptr, learner);
    return ppr_sized_write(learner->agent.context, "ppr_learner_options", options, &learner->rules);
}

ppr_status ppr_learner_reserve(ppr_learner *learner, uint64_t steps) {
    REQUIRE(nullptr, learner);
    const ppr_agent *agent = &learner->agent;
    /* Decisions that are open now will be learned from too. */
    steps = steps < UINT64_MAX / 2 ? steps + learner->pending : steps;
    const uint64_t ids = (learner->pending > 0 ? learner->ring_mask + 1ULL : 0) + steps;
    TRY(ppr_learner_grow_ring(learner, ids < learner->rules.window ? ids : learner->rules.window));
    if (agent->experience != nullptr) {
        /* However many the steps, there are only so many different ones. */
        const uint64_t pairs = learner->store.pairs + 1ULL;
        const uint64_t arrivals = pairs * (2ULL * agent->states + 1);
        TRY(ppr_experience_reserve(&learner->handle.pool, &learner->experience,
                                   steps < pairs ? steps : pairs,
                                   steps < arrivals ? steps : arrivals));
    }
    if (learner->method->reserve != nullptr) {
        TRY_METHOD(learner, learner->method->reserve(agent, steps));
    }
    return PPR_OK;
}

ppr_status ppr_learner_begin_episode(ppr_learner *learner) {
    REQUIRE(nullptr, learner);
    if (learner->method->begin_episode != nullptr) {
        ppr_agent next = learner->agent;
        next.episode++;
        TRY_METHOD(learner, learner->method->begin_episode(&next));
    }
    learner->agent.episode++;
    learner->agent.step = 0;
    learner->nudges = 0;
    learner->in_episode = true;
    return PPR_OK;
}

const ppr_library *ppr_learner_library(const ppr_learner *learner) {
    return learner != nullptr ? learner->library : nullptr;
}

uint64_t ppr_learner_decisions(const ppr_learner *learner) {
    return learner != nullptr ? learner->last_id : 0;
}

uint32_t ppr_learner_pending(const ppr_learner *learner) {
    return learner != nullptr ? learner->pending : 0;
}
