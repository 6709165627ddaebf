#include "entrants.h"

#include <stdlib.h>

static void add_with(ppr_tasks *tasks, const double *features, const ppr_model *model) {
    uint32_t task = 0;
    ppr_domain *world = nullptr;
    OK(ppr_domain_vary(ctx, ppr_tasks_domain(tasks), model, &world));
    OK(ppr_tasks_add(tasks, nullptr, features, &task));
    OK(ppr_tasks_set_model(tasks, task, world));
    ppr_domain_free(world);
}

void add_modelled(ppr_tasks *tasks, double kind, typeof((ppr_model){}.successors) successors,
                  void *user) {
    DECLARE(ppr_model, model);
    model.user = user;
    model.successors = successors;
    add_with(tasks, &kind, &model);
}

typedef struct person {
    ring_kind kind;
    uint32_t taste;
    double trait;
} person;

static ppr_status ring(void *user, ppr_context *, uint32_t state, uint32_t action,
                       ppr_successors *out) {
    const person *who = user;
    if (state == RING_STATES - 1 || (state == 2 && action == 1)) {
        return PPR_OK;
    }
    const double liking = (action == (state + who->taste) % RING_ACTIONS) * 0.7 + 0.3 * who->trait;
    const double reward = who->kind.scale * (who->kind.offset + liking);
    const double onwards = 0.5 + 0.4 * who->trait;
    ppr_successors_add(out, (state + action + 1) % RING_STATES, onwards, reward);
    return ppr_successors_add(out, state, 1 - onwards, reward);
}

ppr_tasks *ring_tasks(ring_kind kind, uint32_t count, uint64_t seed) {
    DECLARE(ppr_domain_options, options);
    DECLARE(ppr_model, model);
    person who = {.kind = kind};
    options.states = RING_STATES;
    options.actions = RING_ACTIONS;
    options.discount = kind.discount;
    options.horizon = RING_HORIZON;
    model.user = &who;
    model.successors = ring;
    ppr_domain *domain = nullptr;
    ppr_variables *features = nullptr;
    ppr_random *random = nullptr;
    ppr_tasks *tasks = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &domain));
    OK(ppr_variables_new(ctx, &features));
    OK(ppr_variables_add_nominal(features, "taste", (const char *[]){"a", "b"}, 2, 0));
    OK(ppr_variables_add_numeric(features, "trait", nullptr, 0, 0));
    OK(ppr_random_new(ctx, seed, &random));
    OK(ppr_tasks_new(ctx, domain, features, &tasks));
    for (uint32_t task = 0; task < count; task++) {
        who = (person){kind, task % 2, ppr_random_uniform(random)};
        add_with(tasks, task == 3 ? nullptr : (double[]){who.taste, who.trait}, &model);
    }
    ppr_random_free(random);
    ppr_variables_free(features);
    ppr_domain_free(domain);
    return tasks;
}

/* A user's method: a softmax over recent rewards, with a favourite action drawn for each episode.
 */
typedef struct hunch {
    double *rewards;
    uint32_t *favourite;
} hunch;

static ppr_status hunch_attach(const ppr_agent *agent, int32_t) {
    hunch *self = agent->own;
    const ppr_status status = ppr_store_table(agent->store, "rewards", &self->rewards);
    return status != PPR_OK
               ? status
               : ppr_store_indices(agent->store, "favourite", 1, agent->actions, &self->favourite);
}

static ppr_status hunch_begin(const ppr_agent *agent) {
    *((hunch *)agent->own)->favourite = ppr_random_below(agent->random, agent->actions);
    return PPR_OK;
}

static ppr_status hunch_choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    const hunch *self = agent->own;
    choice->scores = &self->rewards[(size_t)state * agent->actions];
    choice->temperature = 0.3;
    choice->explore = 0.1;
    choice->expert = 0.25;
    choice->expert_action = *self->favourite;
    return PPR_OK;
}

static ppr_status hunch_update(const ppr_agent *agent, const ppr_transition *step) {
    double *rewards = ((hunch *)agent->own)->rewards;
    double *mean = &rewards[(size_t)step->state * agent->actions + step->action];
    *mean = (*mean + step->reward) / 2;
    return PPR_OK;
}

static void add_hunch(void) {
    DECLARE(ppr_method, method);
    method.name = "hunch";
    method.own_size = sizeof(hunch);
    method.attach = hunch_attach;
    method.begin_episode = hunch_begin;
    method.choose = hunch_choose;
    method.update = hunch_update;
    method.flags = PPR_METHOD_THREAD_SAFE | PPR_METHOD_EXPERIENCE;
    OK(ppr_context_add_method(ctx, &method));
}

_Atomic uint64_t allocations;

static void *counted_allocate(void *, size_t bytes) {
    allocations++;
    return malloc(bytes);
}

static void counted_free(void *, void *memory, size_t) {
    free(memory);
}

static ppr_context *usual_context;
static uint64_t memory_at_start;

void enter_contest(uint32_t threads) {
    DECLARE(ppr_context_options, options);
    options.allocate = counted_allocate;
    options.deallocate = counted_free;
    options.thread_safe = 1;
    options.threads = threads;
    usual_context = ctx;
    OK(ppr_context_new(&options, &ctx));
    add_hunch();
    memory_at_start = ppr_context_memory(ctx);
}

void leave_contest(void) {
    ck_assert_uint_eq(ppr_context_memory(ctx), memory_at_start);
    ppr_context_free(ctx);
    ctx = usual_context;
}

const char *entrant_method(uint32_t index) {
    static const char *const forms[] = {
        "prq:plpr=yes:match=yes:neighbours=1",  "bpr:match=yes:neighbours=2:select=sample",
        "bpr:signal=return:select=improvement", "shaping:form=invariant:match=yes:neighbours=2",
        "maxqinit:match=yes:neighbours=2",      "pooled:match=yes:neighbours=2",
    };
    uint32_t count = 0;
    while (ppr_context_method(ctx, count) != nullptr) {
        count++;
    }
    if (index < count) {
        return ppr_context_method(ctx, index)->name;
    }
    return index - count < COUNT(forms) ? forms[index - count] : nullptr;
}

enum { NO_SOURCES, MODELS, VALUES, POLICIES, LOGS, MIXED, KINDS };

/* The sources in turn have a model, Q-values, a policy and a log. */
static ppr_tasks *mix(ppr_tasks *const *kinds) {
    ppr_tasks *mixed = nullptr;
    OK(ppr_tasks_select(kinds[LOGS], (uint32_t[]){3, 7}, 2, &mixed));
    for (uint32_t source = 0; source < 7; source += source == 2 ? 2 : 1) {
        uint32_t task = 0;
        ppr_domain *model = nullptr;
        const double *q = nullptr;
        const uint32_t *policy = nullptr;
        OK(ppr_tasks_model(kinds[MODELS], source, &model));
        OK(ppr_tasks_values(kinds[MODELS], source, &q));
        OK(ppr_tasks_policy(kinds[MODELS], source, &policy));
        OK(ppr_tasks_add(mixed, format("m%u", source), ppr_tasks_features(kinds[MODELS], source),
                         &task));
        OK(source % 4 == 0   ? ppr_tasks_set_model(mixed, task, model)
           : source % 4 == 1 ? ppr_tasks_set_values(mixed, task, q)
                             : ppr_tasks_set_policy(mixed, task, policy));
        ppr_domain_free(model);
    }
    return mixed;
}

void for_each_entrant(ring_kind kind, void (*check)(const entrant *who)) {
    static const char *const names[] = {"no sources", "models", "values",
                                        "policies",   "logs",   "a mix"};
    enter_contest(1);
    ppr_tasks *sources[KINDS] = {ring_tasks(kind, 0, 1), ring_tasks(kind, 8, 1)};
    OK(ppr_tasks_reduce(sources[MODELS], PPR_KNOWS_VALUES, 0, 1, &sources[VALUES]));
    OK(ppr_tasks_reduce(sources[MODELS], PPR_KNOWS_POLICY, 0, 1, &sources[POLICIES]));
    OK(ppr_tasks_reduce(sources[MODELS], PPR_KNOWS_LOG, 3, 1, &sources[LOGS]));
    sources[MIXED] = mix(sources);
    ppr_tasks *targets = ring_tasks(kind, 4, 2);
    ppr_domain *world = nullptr;
    OK(ppr_tasks_model(targets, 0, &world));
    for (uint32_t index = 0; entrant_method(index) != nullptr; index++) {
        for (uint32_t given = 0; given < KINDS; given++) {
            const char *method = entrant_method(index);
            const char *label = format("%s on %s", method, names[given]);
            ppr_library *library = nullptr;
            const ppr_status status = ppr_library_build(ctx, sources[given], method, &library);
            if (status == PPR_ERROR_UNSUPPORTED && given > MODELS) {
                CONTAINS(ppr_context_error(ctx), "': "); /* The method, and then why. */
                continue;
            }
            ck_assert_msg(status == PPR_OK, "%s: %s", label, ppr_context_error(ctx));
            check(&(entrant){method, label, sources[given], targets, library, world});
            ppr_library_free(library);
        }
    }
    ppr_domain_free(world);
    ppr_tasks_free(targets);
    for (uint32_t given = 0; given < KINDS; given++) {
        ppr_tasks_free(sources[given]);
    }
    leave_contest();
}

ppr_learner *entrant_learner(const entrant *who, uint64_t seed) {
    ppr_learner *learner = nullptr;
    OK(ppr_learner_new(ctx, who->library, ppr_tasks_features(who->targets, 0), seed, &learner));
    return learner;
}

ppr_outcome ring_answer(const ppr_domain *world, ppr_random *random, uint32_t state,
                        const ppr_decision *decision, uint32_t step) {
    uint32_t next[2] = {};
    double chances[2] = {};
    double rewards[2] = {};
    const ppr_status status = ppr_domain_successors(ctx, world, state, decision->action, next,
                                                    chances, rewards, 2, nullptr);
    if (status != PPR_OK || chances[0] == 0) {
        ck_abort_msg("action %u is unavailable in state %u", decision->action, state);
    }
    const int way = ppr_random_uniform(random) >= chances[0];
    DECLARE(ppr_outcome, outcome);
    outcome.id = decision->id;
    outcome.reward = rewards[way];
    outcome.next_state = next[way];
    outcome.ending = next[way] == RING_STATES - 1 ? PPR_TERMINAL
                     : step + 1 == RING_HORIZON   ? PPR_CUT_OFF
                                                  : PPR_CONTINUES;
    return outcome;
}

double value_of(ppr_learner *learner, uint32_t state, uint32_t action) {
    double q[RING_ACTIONS];
    OK(ppr_learner_values(learner, state, q));
    return q[action];
}

double chance_of(ppr_learner *learner, uint32_t state, uint32_t action) {
    double chances[RING_ACTIONS];
    OK(ppr_learner_distribution(learner, state, nullptr, chances));
    return chances[action];
}
