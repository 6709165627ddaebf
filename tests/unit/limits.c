/* Each limit is refused before any work is done: the process may map only 1 GB, and the arrays
 * that are passed are far shorter than is claimed. */
#include "support/worlds.h"

#include <sys/resource.h>

static const uint32_t one_index[] = {0};
static const double one_number[] = {1};

static void cap_memory(void) {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* They map terabytes. */
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){1U << 30U, 1U << 30U}), 0);
#endif
}

static ppr_status try_domain(uint32_t states, uint32_t actions, const ppr_model *model) {
    DECLARE(ppr_domain_options, options);
    options.states = states;
    options.actions = actions;
    ppr_domain *domain = nullptr;
    const ppr_status status = ppr_domain_new(ctx, &options, model, &domain);
    ppr_domain_free(domain);
    return status;
}

START_TEST(of_domains) {
    cap_memory();
    OK(try_domain(PPR_MAX_STATES, 10, nullptr));
    OK(try_domain(1, PPR_MAX_ACTIONS, nullptr));
    FAILS(try_domain(PPR_MAX_STATES + 1, 1, nullptr), PPR_ERROR_LIMIT, "100000001 states");
    FAILS(try_domain(1, PPR_MAX_ACTIONS + 1, nullptr), PPR_ERROR_LIMIT, "65536 actions");
    FAILS(try_domain(PPR_MAX_STATES, 11, nullptr), PPR_ERROR_LIMIT, "1100000000 pairs");
    DECLARE(ppr_model, model);
    model.state = model.action = model.next_state = one_index;
    model.probability = model.rule_reward = one_number;
    model.rows = PPR_MAX_ROWS + 1ULL;
    FAILS(try_domain(1, 1, &model), PPR_ERROR_LIMIT, "2000000001 rows");
    model.rows = 1;
    model.rules = UINT64_MAX;
    FAILS(try_domain(1, 1, &model), PPR_ERROR_LIMIT, "reward rules");
    model.rules = 0;
    model.reward = (double[]){PPR_MAX_REWARD * 10};
    FAILS(try_domain(1, 1, &model), PPR_ERROR_INVALID, "within 1e+100");
}

START_TEST(of_variables) {
    cap_memory();
    ppr_variables *variables = nullptr;
    OK(ppr_variables_new(ctx, &variables));
    FAILS(ppr_variables_add_nominal(variables, "x", (const char *[]){"a"}, UINT32_MAX, 0),
          PPR_ERROR_LIMIT, "labels");
    FAILS(ppr_variables_add_numeric(variables, "x", one_number, UINT32_MAX, 0), PPR_ERROR_LIMIT,
          "edges");
    for (uint32_t i = 0; i < PPR_MAX_VARIABLES; i++) {
        OK(ppr_variables_add_numeric(variables, format("x%u", i), one_number, 1, 0));
    }
    FAILS(ppr_variables_add_numeric(variables, "y", nullptr, 0, 0), PPR_ERROR_LIMIT,
          "10001 variables");
    DECLARE(ppr_domain_options, options);
    options.variables = variables;
    options.actions = 1;
    ppr_domain *domain = nullptr;
    FAILS(ppr_domain_new(ctx, &options, nullptr, &domain), PPR_ERROR_LIMIT,
          "states, and the limit");
    ppr_variables_free(variables);
}

START_TEST(of_tasks_learners_and_experiments) {
    cap_memory();
    ppr_tasks *tasks = nullptr;
    ppr_tasks *more = nullptr;
    FAILS(ppr_grid_ctp_new(ctx, nullptr, 0, PPR_MAX_TASKS + 1, 1, &tasks), PPR_ERROR_LIMIT,
          "tasks");
    FAILS(ppr_taxi_new(ctx, nullptr, 0, 0, PPR_MAX_TASKS + 1, 1, &tasks), PPR_ERROR_LIMIT, "tasks");
    OK(ppr_grid_ctp_new(ctx, nullptr, 0, 1, 1, &tasks));
    FAILS(ppr_tasks_select(tasks, one_index, PPR_MAX_TASKS + 1, &more), PPR_ERROR_LIMIT, "tasks");
    FAILS(ppr_tasks_reduce(tasks, PPR_KNOWS_LOG, UINT64_MAX, 1, &more), PPR_ERROR_LIMIT,
          "episodes");
    DECLARE(ppr_log, log);
    log.rows = PPR_MAX_ROWS + 1ULL;
    FAILS(ppr_tasks_add_log(tasks, 0, &log), PPR_ERROR_LIMIT, "logged steps");
    ppr_tree *tree = nullptr;
    FAILS(ppr_tree_fit(ctx, ppr_tasks_variables(tasks), 0, one_number, UINT64_MAX, nullptr, &tree),
          PPR_ERROR_LIMIT, "rows");
    DECLARE(ppr_experiment_options, size);
    size.runs = size.episodes = 100000;
    ppr_experiment *results = nullptr;
    FAILS(ppr_experiment_run(ctx, tasks, tasks, (const char *[]){"q"}, 1, &size, &results),
          PPR_ERROR_LIMIT, "episodes over all runs");
    ppr_tasks_free(tasks);

    tasks = blank_tasks(1, 1, 0.5);
    ppr_learner *learner = started_learner(tasks, "q", 0);
    DECLARE(ppr_learner_options, rules);
    rules.window = (1U << 24U) + 1;
    FAILS(ppr_learner_configure(learner, &rules), PPR_ERROR_LIMIT, "window");
    ppr_learner_free(learner);
    ppr_tasks_free(tasks);
}

static ppr_status stay(void *, ppr_context *, uint32_t, uint32_t, ppr_successors *out) {
    return ppr_successors_add(out, 0, 1, 0);
}

START_TEST(of_an_episode_that_never_ends) {
    DECLARE(ppr_domain_options, options);
    options.states = options.actions = 1;
    options.discount = 1;
    DECLARE(ppr_model, model);
    model.successors = stay;
    ppr_domain *world = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &world));
    ppr_tasks *none = blank_tasks(1, 1, 1);
    ppr_learner *learner = started_learner(none, "q", 0);
    FAILS(ppr_learner_run(learner, world, 1, nullptr), PPR_ERROR_LIMIT,
          "give the domain a horizon");
    ppr_learner_free(learner);
    ppr_tasks_free(none);
    ppr_domain_free(world);
}

START_TEST(of_sizes_that_a_small_text_claims) {
    cap_memory();
    const char *text = "states:\n";
    for (int i = 0; i < 40; i++) {
        text = format("%s  v%d: a, b\n", text, i);
    }
    text = format("%sactions: wait, go\neverywhere else: wait\n", text);
    ppr_partitions *partitions = nullptr;
    FAILS(ppr_partitions_parse(ctx, text, strlen(text), nullptr, nullptr, &partitions),
          PPR_ERROR_LIMIT, "states");
    DECLARE(ppr_context_options, options);
    options.threads = PPR_MAX_THREADS + 1;
    ppr_context *other = nullptr;
    ck_assert_int_eq(ppr_context_new(&options, &other), PPR_ERROR_INVALID);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, of_domains);
    tcase_add_test(tests, of_variables);
    tcase_add_test(tests, of_tasks_learners_and_experiments);
    tcase_add_test(tests, of_an_episode_that_never_ends);
    tcase_add_test(tests, of_sizes_that_a_small_text_claims);
}
