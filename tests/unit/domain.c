#include "support/worlds.h"

#include <math.h>

static ppr_domain_options two_by_two(void) {
    static const char *const states[] = {"home", "work"};
    static const char *const actions[] = {"wait", "nudge"};
    DECLARE(ppr_domain_options, options);
    options.states = options.actions = 2;
    options.state_names = states;
    options.action_names = actions;
    options.horizon = 5;
    return options;
}

/* "next:probability:reward" for each successor. */
static const char *successors_of(const ppr_domain *domain, uint32_t state, uint32_t action) {
    uint32_t next[4];
    double chance[4];
    double reward[4];
    size_t count = 0;
    OK(ppr_domain_successors(ctx, domain, state, action, next, chance, reward, 4, &count));
    const char *text = "";
    for (size_t i = 0; i < count; i++) {
        text = format("%s%s:%g:%g ", text, next[i] == PPR_END ? "end" : format("%u", next[i]),
                      chance[i], reward[i]);
    }
    return text;
}

static ppr_status from_rows(double *probability, double *reward, uint32_t last_next,
                            ppr_domain **domain) {
    const ppr_domain_options options = two_by_two();
    DECLARE(ppr_model, model);
    model.rows = 4;
    model.state = (uint32_t[]){0, 0, 0, 0};
    model.action = (uint32_t[]){1, 0, 1, 1};
    model.next_state = (uint32_t[]){1, PPR_END, 0, last_next};
    model.probability = probability;
    model.reward = reward;
    return ppr_domain_new(ctx, &options, &model, domain);
}

static ppr_domain *small_table(void) {
    ppr_domain *domain = nullptr;
    OK(from_rows((double[]){0.25, 1, 0.25, 0.5}, (double[]){3, 7, 0, 0}, 1, &domain));
    return domain;
}

START_TEST(repeated_successors_add_up_and_rows_decide_what_is_available) {
    ppr_domain *domain = small_table();
    ck_assert_str_eq(successors_of(domain, 0, 1), "0:0.25:0 1:0.75:1 ");
    ck_assert_str_eq(successors_of(domain, 0, 0), "end:1:7 ");
    ck_assert(!ppr_domain_available(domain, 1, 0) && !ppr_domain_available(domain, 1, 1));
    size_t needed = 0;
    uint32_t one = 0;
    FAILS(ppr_domain_successors(ctx, domain, 0, 1, &one, nullptr, nullptr, 1, &needed),
          PPR_ERROR_BUFFER, "2 are needed");
    ck_assert_uint_eq(needed, 2);
    ppr_domain_free(domain);
}

START_TEST(bad_rows_are_named) {
    ppr_domain *domain = nullptr;
    FAILS(from_rows((double[]){0.25, 1, 0.25, 0.4}, nullptr, 1, &domain), PPR_ERROR_INVALID,
          "state 'home', action 'nudge': the probabilities sum to 0.9, not 1");
    FAILS(from_rows((double[]){0.25, 1, 0.25, 0.5}, (double[]){0, 0, NAN, 0}, 1, &domain),
          PPR_ERROR_INVALID, "row 2: the reward is nan");
    FAILS(from_rows((double[]){0.25, 1, 0.25, 0.5}, nullptr, 2, &domain), PPR_ERROR_INVALID,
          "row 3: next state 2 is out of range");
    FAILS(from_rows((double[]){-0.25, 1, 0.75, 0.5}, nullptr, 1, &domain), PPR_ERROR_INVALID,
          "row 0: the probability -0.25");
    ck_assert_ptr_null(domain);
}

START_TEST(a_variant_adds_rules_and_replaces_rows) {
    ppr_domain *base = small_table();
    DECLARE(ppr_model, changes);
    changes.rules = 5;
    changes.rule_state = (uint32_t[]){PPR_ANY, 0, PPR_ANY, 0, PPR_ANY};
    changes.rule_action = (uint32_t[]){PPR_ANY, 1, 1, PPR_ANY, PPR_ANY};
    changes.rule_next_state = (uint32_t[]){1, PPR_ANY, 0, PPR_END, PPR_ANY};
    changes.rule_reward = (double[]){10, 100, 1000, 20, 0.5};
    ppr_domain *richer = nullptr;
    OK(ppr_domain_vary(ctx, base, &changes, &richer));
    ck_assert_str_eq(successors_of(richer, 0, 1), "0:0.25:1100.5 1:0.75:111.5 ");
    ck_assert_str_eq(successors_of(richer, 0, 0), "end:1:27.5 ");
    ck_assert_str_eq(successors_of(base, 0, 0), "end:1:7 ");
    ppr_domain_free(base);

    DECLARE(ppr_model, rows);
    rows.rows = 1;
    rows.state = rows.action = rows.next_state = (uint32_t[]){0};
    rows.probability = (double[]){1};
    ppr_domain *stuck = nullptr;
    OK(ppr_domain_vary(ctx, richer, &rows, &stuck));
    rows.state = (uint32_t[]){1};
    FAILS(ppr_domain_vary(ctx, richer, &rows, &base), PPR_ERROR_INVALID, "not available");
    ppr_domain_free(richer);
    ck_assert_str_eq(successors_of(stuck, 0, 0), "0:1:0 ");
    ck_assert_str_eq(successors_of(stuck, 0, 1), "0:0.25:1100.5 1:0.75:111.5 ");
    ppr_domain_free(stuck);
}

static ppr_status step_left(void *, ppr_context *, uint32_t state, uint32_t, ppr_successors *out) {
    ppr_successors_add(out, state - 1, 1, 0); /* Careless: neither the edge nor the status. */
    return PPR_OK;
}

static ppr_status step_right(void *user, ppr_context *, uint32_t state, uint32_t,
                             ppr_successors *out) {
    return ppr_successors_add(out, state + 1 < *(uint32_t *)user ? state + 1 : PPR_END, 1, 1);
}

START_TEST(a_callback_that_leaves_the_states_is_named) {
    const ppr_domain_options options = two_by_two();
    DECLARE(ppr_model, model);
    model.successors = step_left;
    ppr_domain *domain = nullptr;
    FAILS(ppr_domain_new(ctx, &options, &model, &domain), PPR_ERROR_INVALID,
          "state 'home', action 'wait': next state 4294967295 is out of range");
}

START_TEST(sparse_input_is_never_made_dense) {
    DECLARE(ppr_domain_options, options);
    options.states = 200000;
    options.actions = 1;
    DECLARE(ppr_model, model);
    model.successors = step_right;
    model.user = &options.states;
    ppr_domain *domain = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &domain));
    ck_assert_uint_lt(ppr_context_memory(ctx), 100ULL * options.states);
    ppr_domain_free(domain);
}

typedef struct simulator {
    int runs_open;
    int released;
    ppr_step answer;
    ppr_status status;
} simulator;

static ppr_status begin_run(void *user, ppr_context *, ppr_random *, void **run) {
    *run = user;
    ((simulator *)user)->runs_open++;
    return PPR_OK;
}

static void end_run(void *, ppr_context *, void *run) {
    ((simulator *)run)->runs_open--;
}

static void release(void *user) {
    ((simulator *)user)->released++;
}

static ppr_status step(void *, ppr_context *, void *run, ppr_random *, uint32_t, uint32_t,
                       ppr_step *out) {
    const simulator *self = run;
    out->next_state = self->answer.next_state;
    out->reward = self->answer.reward;
    return self->status;
}

START_TEST(a_simulator_is_run_checked_and_released) {
    simulator sim = {.answer = {.next_state = 1, .reward = 1}};
    ppr_domain_options options = two_by_two();
    options.discount = 0.5;
    DECLARE(ppr_model, model);
    model.user = &sim;
    model.release = release;
    model.begin_run = begin_run;
    model.end_run = end_run;
    model.step = step;
    ppr_domain *world = nullptr;
    ppr_tasks *none = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &world));
    OK(ppr_tasks_new(ctx, world, nullptr, &none));
    ppr_learner *learner = started_learner(none, "q", NAN);
    ppr_tasks_free(none);
    double earned = 0;
    OK(ppr_learner_run(learner, world, 1, &earned));
    ck_assert_double_eq(earned, 1 + 0.5 + 0.25 + 0.125 + 0.0625);

    sim.answer.next_state = 9;
    FAILS(ppr_learner_run(learner, world, 1, nullptr), PPR_ERROR_INVALID, "next state 9 is out");
    CONTAINS(ppr_context_error(ctx), "the step from state 'home', action '");
    sim.answer = (ppr_step){.reward = NAN};
    FAILS(ppr_learner_run(learner, world, 1, nullptr), PPR_ERROR_INVALID, "the reward is nan");
    sim.status = PPR_ERROR_FILE;
    FAILS(ppr_learner_run(learner, world, 1, nullptr), PPR_ERROR_FILE, "': file error");
    FAILS(ppr_domain_solve(ctx, world, nullptr, &earned, nullptr, nullptr), PPR_ERROR_UNSUPPORTED,
          "only simulated");
    ck_assert_int_eq(sim.runs_open, 0);
    ck_assert_int_eq(sim.released, 0);
    ppr_domain_free(world);
    ck_assert_int_eq(sim.released, 1); /* The learner holds the definitions, not the dynamics. */
    ppr_learner_free(learner);
}

START_TEST(readings_become_states_and_back) {
    ppr_variables *variables = nullptr;
    OK(ppr_variables_new(ctx, &variables));
    OK(ppr_variables_add_nominal(variables, "place", (const char *[]){"home", "work"}, 2, 0));
    OK(ppr_variables_add_numeric(variables, "steps", (double[]){0, 250}, 2, PPR_MAY_BE_MISSING));
    DECLARE(ppr_domain_options, options);
    options.variables = variables;
    options.actions = 2;
    ppr_domain *domain = nullptr;
    OK(ppr_domain_new(ctx, &options, nullptr, &domain));
    FAILS(ppr_variables_add_numeric(variables, "late", nullptr, 0, 0), PPR_ERROR_ORDER, "in use");
    ppr_variables_free(variables);
    ck_assert_uint_eq(ppr_domain_states(domain), 8);

    const double readings[] = {0, 1, 250, 251, NAN};
    const uint32_t levels[] = {0, 1, 1, 2, 3};
    uint32_t state = 0;
    for (size_t i = 0; i < COUNT(readings); i++) {
        uint32_t decoded[2];
        OK(ppr_domain_encode(ctx, domain, (double[]){1, readings[i]}, &state));
        OK(ppr_domain_decode(ctx, domain, state, decoded));
        ck_assert(state == 4 + levels[i] && decoded[0] == 1 && decoded[1] == levels[i]);
    }
    char name[64];
    OK(ppr_domain_state_name(ctx, domain, 5, name, sizeof name, nullptr));
    ck_assert_str_eq(name, "place = work and 0 < steps <= 250");
    FAILS(ppr_domain_encode(ctx, domain, (double[]){NAN, 0}, &state), PPR_ERROR_INVALID,
          "place is missing");
    FAILS(ppr_domain_encode(ctx, domain, (double[]){2, 0}, &state), PPR_ERROR_INVALID,
          "place is 2, which is not the index of a label (home, work)");
    ppr_domain_free(domain);
}

START_TEST(bad_definitions_are_refused) {
    ppr_domain *domain = nullptr;
    ppr_domain_options options = two_by_two();
    options.discount = 1.5;
    FAILS(ppr_domain_new(ctx, &options, nullptr, &domain), PPR_ERROR_INVALID, "discount is 1.5");
    options = two_by_two();
    options.starts = (double[]){0.5, 0.4};
    FAILS(ppr_domain_new(ctx, &options, nullptr, &domain), PPR_ERROR_INVALID, "sum to 0.9");
    options = two_by_two();
    options.state_names = (const char *[]){"home", "home"};
    FAILS(ppr_domain_new(ctx, &options, nullptr, &domain), PPR_ERROR_INVALID, "given twice");
    FAILS(ppr_domain_new(ctx, nullptr, nullptr, &domain), PPR_ERROR_INVALID, "options is NULL");
}

static ppr_status count_start(void *user, ppr_context *, void *, ppr_random *, uint32_t state,
                              uint32_t, ppr_step *out) {
    ((double *)user)[state]++;
    out->next_state = PPR_END;
    return PPR_OK;
}

START_TEST(episodes_start_by_the_chances_given) {
    constexpr uint64_t EPISODES = 40000;
    const double chances[] = {0, 0.05, 0.3, 0, 0.15, 0.1, 0.4, 0};
    double counts[COUNT(chances)] = {};
    DECLARE(ppr_domain_options, options);
    options.states = COUNT(chances);
    options.actions = 1;
    options.starts = chances;
    DECLARE(ppr_model, model);
    model.user = counts;
    model.step = count_start;
    ppr_domain *world = nullptr;
    ppr_tasks *none = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &world));
    OK(ppr_tasks_new(ctx, world, nullptr, &none));
    ppr_learner *learner = started_learner(none, "q", NAN);
    OK(ppr_learner_run(learner, world, EPISODES, nullptr));
    for (size_t state = 0; state < COUNT(chances); state++) {
        const double expected = chances[state] * EPISODES;
        ck_assert_double_le(fabs(counts[state] - expected), 4 * sqrt(expected));
    }
    ppr_learner_free(learner);
    ppr_tasks_free(none);
    ppr_domain_free(world);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, episodes_start_by_the_chances_given);
    tcase_add_test(tests, repeated_successors_add_up_and_rows_decide_what_is_available);
    tcase_add_test(tests, bad_rows_are_named);
    tcase_add_test(tests, a_variant_adds_rules_and_replaces_rows);
    tcase_add_test(tests, a_callback_that_leaves_the_states_is_named);
    tcase_add_test(tests, sparse_input_is_never_made_dense);
    tcase_add_test(tests, a_simulator_is_run_checked_and_released);
    tcase_add_test(tests, readings_become_states_and_back);
    tcase_add_test(tests, bad_definitions_are_refused);
}
