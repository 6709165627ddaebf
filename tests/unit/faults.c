/* Every public function that can fail, with each allocation and cancellation failing in turn. */
#include "support/faults.h"
#include "support/saved.h"
#include "support/trials.h"

#include <math.h>

static ppr_status wander(void *, ppr_context *, uint32_t state, uint32_t action,
                         ppr_successors *out) {
    ppr_successors_add(out, (state + action) % 6, 0.75, state == 4);
    return ppr_successors_add(out, state == 5 ? PPR_END : state + 1, 0.25, 0);
}

static ppr_domain *small_domain(double discount) {
    ppr_variables *variables = nullptr;
    SWEEP(ppr_variables_new(ctx, &variables));
    SWEEP(ppr_variables_add_nominal(variables, "place", (const char *[]){"in", "out"}, 2, 0));
    SWEEP(ppr_variables_add_numeric(variables, "steps", (double[]){9}, 1, PPR_MAY_BE_MISSING));
    DECLARE(ppr_domain_options, options);
    options.variables = variables;
    options.actions = 2;
    options.discount = discount;
    options.horizon = 6;
    DECLARE(ppr_model, model);
    model.successors = wander;
    ppr_domain *domain = nullptr;
    SWEEP(ppr_domain_new(ctx, &options, &model, &domain));
    ppr_variables_free(variables);
    return domain;
}

static void domains(int undiscounted) {
    ppr_domain *base = small_domain(undiscounted ? 1 : 0.9);
    DECLARE(ppr_model, changes);
    changes.rows = changes.terminals = 1;
    changes.state = changes.next_state = changes.action = (uint32_t[]){1};
    changes.probability = (double[]){1};
    changes.terminal = (uint32_t[]){5};
    changes.rules = 4;
    changes.rule_state = (uint32_t[]){0, PPR_ANY, PPR_ANY, 2};
    changes.rule_action = (uint32_t[]){0, 1, PPR_ANY, 1};
    changes.rule_next_state = (uint32_t[]){PPR_ANY, 3, 2, 3};
    changes.rule_reward = (double[]){-1, 2, 3, 4};
    ppr_domain *domain = nullptr;
    SWEEP(ppr_domain_vary(ctx, base, &changes, &domain));
    double values[6];
    double q[12];
    uint32_t policy[6];
    DECLARE(ppr_plan_options, plan);
    for (plan.steps = 0; plan.steps <= 3; plan.steps += 3) {
        SWEEP(ppr_domain_solve(ctx, domain, &plan, values, q, policy));
        digest(q, sizeof q);
        SWEEP_TEXT(ppr_csv_write_solution, domain, values, policy);
        SWEEP(ppr_domain_evaluate(ctx, domain, &plan,
                                  (double[]){1, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 1}, values));
        digest(values, sizeof values);
    }
    DECLARE(ppr_variable, variable);
    SWEEP(ppr_variables_get(ctx, ppr_domain_variables(domain), 0, &variable));
    SWEEP(ppr_variables_parse(ctx, ppr_domain_variables(domain), 0, "out", &values[0]));
    SWEEP(ppr_domain_encode(ctx, domain, values, &policy[0]));
    SWEEP(ppr_domain_decode(ctx, domain, policy[0], &policy[1]));
    SWEEP(ppr_domain_successors(ctx, domain, 0, 1, &policy[3], nullptr, nullptr, 3, nullptr));
    SWEEP_TEXT(ppr_domain_state_name, domain, policy[0]);
    digest(policy, sizeof policy);
    ppr_domain_free(base);
    ppr_domain_free(domain);
}

static void trees(int) {
    ppr_random *random = nullptr;
    ppr_variables *columns = nullptr;
    double *table = nullptr;
    SWEEP(ppr_random_new(ctx, 1, &random));
    SWEEP(ppr_context_allocate(ctx, 240, sizeof *table, (void **)&table));
    SWEEP(ppr_variables_new(ctx, &columns));
    SWEEP(ppr_variables_add_numeric(columns, "x", nullptr, 0, 0));
    SWEEP(ppr_variables_add_nominal(columns, "y", (const char *[]){"a", "b", "c"}, 3, 0));
    SWEEP(ppr_variables_add_nominal(columns, "class", (const char *[]){"no", "yes"}, 2, 0));
    for (double *row = table; row < table + 240; row += 3) {
        row[0] = ppr_random_normal(random);
        row[1] = ppr_random_below(random, 3);
        row[2] = row[0] + row[1] + ppr_random_normal(random) > 1;
        row[ppr_random_below(random, 2)] *= ppr_random_below(random, 8) == 0 ? NAN : 1;
    }
    ppr_tree *tree = nullptr;
    uint32_t found[80] = {};
    SWEEP(ppr_tree_fit(ctx, columns, 2, table, 80, nullptr, &tree));
    SWEEP(ppr_tree_classify(ctx, tree, (double[]){NAN, NAN, NAN}, &found[0]));
    SWEEP(ppr_tree_reach(ctx, tree, table, &found[1], nullptr, 79, nullptr));
    digest(found, sizeof found);
    SWEEP_TEXT(ppr_tree_text, tree);
    SWEEP_TEXT(ppr_tree_dot, tree);
    ppr_tree_free(tree);
    ppr_variables_free(columns);
    ppr_context_deallocate(ctx, table);
    ppr_random_free(random);
}

static void experts(int) {
    const char *advice = read_file(source_path("examples/data/expert.txt"));
    ppr_partitions *partitions = nullptr;
    ppr_partitions *cut = nullptr;
    ppr_tasks *tasks = nullptr;
    ppr_library *library = nullptr;
    SWEEP(ppr_partitions_parse(ctx, advice, strlen(advice), nullptr, nullptr, &partitions));
    SWEEP(ppr_partitions_cut(ctx, partitions, 1, &cut));
    SWEEP_TEXT(ppr_partitions_text, cut);
    SWEEP_TEXT(ppr_partitions_dot, partitions);
    SWEEP(ppr_partitions_uncovered(ctx, partitions, nullptr, 0, nullptr));
    SWEEP(ppr_tasks_new(ctx, ppr_partitions_domain(cut), ppr_partitions_variables(cut), &tasks));
    SWEEP(ppr_tasks_set_expert(tasks, partitions));
    SWEEP(ppr_library_build(ctx, tasks, nullptr, &library));
    ppr_partitions_free(partitions);
    ppr_partitions_free(cut);
    ppr_tasks_free(tasks);
    ppr_library_free(library);
}

/* Gives `task` of `mixed` the knowledge that it has in `people`, in one of four ways. */
static void copy_knowledge(ppr_tasks *people, ppr_tasks *logged, uint32_t task, ppr_tasks *mixed) {
    const uint32_t *policy = nullptr;
    const double *q = nullptr;
    ppr_domain *model = nullptr;
    DECLARE(ppr_log, log);
    SWEEP(ppr_tasks_add(mixed, nullptr, ppr_tasks_features(people, task), nullptr));
    if (task % 4 == 0) {
        SWEEP(ppr_tasks_policy(people, task, &policy));
        SWEEP(ppr_tasks_set_policy(mixed, task, policy));
    } else if (task % 4 == 1) {
        SWEEP(ppr_tasks_values(logged, task, &q));
        SWEEP(ppr_tasks_set_values(mixed, task, q));
    } else if (task % 4 == 2) {
        SWEEP(ppr_tasks_model(logged, task, &model));
        SWEEP(ppr_tasks_set_model(mixed, task, model));
    } else {
        SWEEP(ppr_tasks_log(logged, task, &log));
        SWEEP(ppr_tasks_add_log(mixed, task, &log));
    }
    ppr_domain_free(model);
}

static void task_sets(int) {
    ppr_tasks *sets[6] = {};
    SWEEP(ppr_grid_ctp_new(ctx, "GSP\n", PPR_NONE, 8, 1, &sets[0]));
    SWEEP(ppr_tasks_reduce(sets[0], PPR_KNOWS_LOG, 3, 1, &sets[1]));
    SWEEP(ppr_tasks_new(ctx, ppr_tasks_domain(sets[0]), ppr_tasks_variables(sets[0]), &sets[2]));
    for (uint32_t task = 0; task < 8; task++) {
        copy_knowledge(sets[0], sets[1], task, sets[2]);
    }
    SWEEP(ppr_tasks_select(sets[2], (uint32_t[]){7, 6, 5, 4, 3}, 5, &sets[3]));
    SWEEP(ppr_tasks_reduce(sets[3], PPR_KNOWS_POLICY, 0, 0, &sets[4]));
    SWEEP(ppr_taxi_new(ctx, "+---+\n|R: |\n| :G|\n+---+\n", 0.1, 1, 2, 1, &sets[5]));
    const ppr_experience *counts = nullptr;
    DECLARE(ppr_tally, tally);
    SWEEP(ppr_tasks_experience(sets[2], 3, &counts));
    SWEEP(ppr_experience_tally(ctx, counts, 0, &tally));
    SWEEP(
        ppr_experience_successors(ctx, counts, 0, nullptr, nullptr, nullptr, nullptr, 0, nullptr));
    digest(&tally, sizeof tally);
    ppr_partitions *partitions = nullptr;
    ppr_library *library = nullptr;
    SWEEP(ppr_partitions_learn(ctx, sets[3], nullptr, &partitions));
    SWEEP(ppr_library_build(ctx, sets[2], nullptr, &library));
    SWEEP_TEXT(ppr_partitions_text, partitions);
    ppr_library_free(library);
    ppr_partitions_free(partitions);
    for (size_t i = 0; i < COUNT(sets); i++) {
        ppr_tasks_free(sets[i]);
    }
}

/* Each outcome comes in two parts, the reward three decisions late. */
static void coach(ppr_learner *learner) {
    DECLARE(ppr_learner_options, rules);
    rules.costs = (double[]){0, 0.01, 0, 0};
    rules.window = 5;
    SWEEP(ppr_learner_configure(learner, &rules));
    DECLARE(ppr_decision, decision);
    DECLARE(ppr_outcome, outcome);
    DECLARE(ppr_explanation, why);
    double numbers[8];
    for (uint32_t step = 0; step < 24; step++) {
        if (step % 8 == 0) {
            SWEEP(ppr_learner_begin_episode(learner));
        }
        SWEEP(step % 5 == 0 ? ppr_learner_record(learner, step % 3, 1, &decision)
                            : ppr_learner_act(learner, step % 3, nullptr, &decision));
        outcome.id = decision.id;
        outcome.parts = PPR_PART_NEXT_STATE | PPR_PART_ENDING;
        outcome.next_state = (step + 1) % 3;
        SWEEP(ppr_learner_observe(learner, &outcome));
        if (step > 3 && step % 7 != 0) {
            outcome.id -= 3;
            outcome.parts = PPR_PART_REWARD;
            outcome.reward = step % 4;
            SWEEP(ppr_learner_observe(learner, &outcome));
        }
        SWEEP(ppr_learner_distribution(learner, 1, nullptr, numbers));
        SWEEP(ppr_learner_values(learner, 1, numbers + 4));
        digest(numbers, sizeof numbers);
        digest(&decision, sizeof decision);
    }
    SWEEP(ppr_learner_advise(learner, 1, &decision.action));
    SWEEP(ppr_learner_explain(learner, 1, &why));
    SWEEP(ppr_learner_reserve(learner, 100));
    digest(&decision, sizeof decision);
    digest(&why, sizeof why);
}

static void learners(int method) {
    const char *name = ppr_context_method(ctx, (uint32_t)method)->name;
    ppr_tasks *people = nullptr;
    ppr_library *library = nullptr;
    ppr_learner *learner = nullptr;
    ppr_domain *world = nullptr;
    OK(ppr_grid_ctp_new(ctx, "GSP\n", PPR_NONE, 6, 1, &people));
    OK(ppr_tasks_model(people, 0, &world));
    SWEEP(ppr_library_build(ctx, people, name, &library));
    SWEEP(ppr_learner_new(ctx, library, nullptr, 1, &learner));
    coach(learner);
    SWEEP(ppr_learner_export(learner, people, "new", nullptr));
    /* Last, since a run that fails keeps what it learned. */
    SWEEP(ppr_learner_run(learner, world, 3, nullptr));
    ppr_library_free(library);
    ppr_tasks_free(people);
    ppr_domain_free(world);
    ppr_learner_free(learner);
}

static void differences(int) {
    double series[30] = {[3] = 1, [20] = 5, 5, 6};
    double found[12 + 29] = {};
    SWEEP(ppr_change_posterior(ctx, series, 8, nullptr, found + 12));
    SWEEP(ppr_change_posterior(ctx, series, 30, nullptr, found + 12));
    ppr_tasks *people = nullptr;
    ppr_tasks *logged = nullptr;
    ppr_domain *model = nullptr;
    const ppr_experience *counts = nullptr;
    OK(ppr_grid_ctp_new(ctx, "GSP\n", PPR_FACILITY_GYM, 1, 1, &people));
    OK(ppr_tasks_reduce(people, PPR_KNOWS_LOG, 5, 1, &logged));
    OK(ppr_tasks_model(people, 0, &model));
    OK(ppr_tasks_experience(logged, 0, &counts));
    DECLARE(ppr_similarity, similarity);
    SWEEP(ppr_similarity_of_models(ctx, ppr_tasks_domain(people), model, nullptr, found,
                                   &similarity));
    digest(found, sizeof found);
    SWEEP(ppr_similarity_of_experience(ctx, model, counts, nullptr, found, &similarity));
    digest(&similarity, sizeof similarity);
    ppr_domain_free(model);
    ppr_tasks_free(logged);
    ppr_tasks_free(people);
}

static void evaluations(int) {
    const trial_plan plan = {
        .people = 4, .features = 1, .episodes = 2, .length = 3, .discount = 0.5};
    ppr_tasks *people = simulate_trial(&plan, 1);
    DECLARE(ppr_evaluation_options, options);
    DECLARE(ppr_evaluation, evaluation);
    options.method = "ppr";
    options.folds = 2;
    options.resamples = 100;
    SWEEP(ppr_evaluate(ctx, people, &options, &evaluation));
    digest(&evaluation, sizeof evaluation);
    SWEEP_TEXT(ppr_evaluation_text, &evaluation);
    ppr_tasks_free(people);
}

static ppr_status own_build(const ppr_agent *agent, ppr_tasks *sources) {
    ppr_partitions *partitions = nullptr;
    ppr_status status = ppr_partitions_learn(agent->context, sources, nullptr, &partitions);
    status = status == PPR_OK ? ppr_store_keep_partitions(agent->store, partitions) : status;
    ppr_partitions_free(partitions);
    return status;
}

static ppr_status own_attach(const ppr_agent *agent, int32_t) {
    double *numbers = nullptr;
    uint32_t *indices = nullptr;
    void *memory = nullptr;
    ppr_status status = ppr_store_doubles(agent->store, "a", 1, &numbers);
    status = status == PPR_OK ? ppr_store_resize(agent->store, "a", 50) : status;
    status = status == PPR_OK ? ppr_store_indices(agent->store, "b", 2, 2, &indices) : status;
    status = status == PPR_OK ? ppr_store_table(agent->store, "c", &numbers) : status;
    return status == PPR_OK ? ppr_store_scratch(agent->store, 1, 1, &memory) : status;
}

static ppr_status own_choose(const ppr_agent *agent, uint32_t, ppr_choice *) {
    return ppr_store_length(agent->store, "a") == 50
               ? PPR_OK
               : ppr_context_fail(agent->context, PPR_ERROR_INVALID, "the array was not resized");
}

static void experiments(int) {
    DECLARE(ppr_method, method);
    method.name = "own";
    method.parameters = (const char *[]){"size=1 real(0,2) Unused", nullptr};
    method.build = own_build;
    method.attach = own_attach;
    method.choose = own_choose;
    SWEEP(ppr_context_add_method(ctx, &method));
    ppr_tasks *people = nullptr;
    ppr_experiment *results = nullptr;
    OK(ppr_grid_ctp_new(ctx, "GSP\n", PPR_NONE, 2, 1, &people));
    DECLARE(ppr_experiment_options, options);
    options.runs = options.episodes = 3;
    SWEEP(ppr_experiment_run(ctx, people, people, (const char *[]){"own", "q"}, 2, &options,
                             &results));
    ppr_experiment *parts[5] = {};
    options.part_runs = 2;
    for (uint32_t i = 0; i < 2; i++) {
        options.first_run = 2 * i;
        OK(ppr_experiment_run(ctx, people, people, (const char *[]){"q"}, 1, &options, &parts[i]));
    }
    static char bytes[1U << 12U];
    size_t length = 0;
    SWEEP(ppr_experiment_merge(ctx, parts, 2, &parts[2]));
    SWEEP(ppr_experiment_save(ctx, parts[2], scratch_path("saved")));
    SWEEP(ppr_experiment_load(ctx, scratch_path("saved"), &parts[3]));
    SWEEP(ppr_experiment_to_bytes(ctx, parts[3], bytes, sizeof bytes, &length));
    SWEEP(ppr_experiment_from_bytes(ctx, bytes, length, &parts[4]));
    SWEEP_TEXT(ppr_experiment_csv, parts[4], PPR_TABLE_CURVES);
    for (size_t i = 0; i < COUNT(parts); i++) {
        ppr_experiment_free(parts[i]);
    }
    DECLARE(ppr_summary, summary);
    DECLARE(ppr_difference, difference);
    SWEEP(ppr_experiment_summary(ctx, results, 0, &summary));
    SWEEP(ppr_experiment_difference(ctx, results, 0, 1, &difference));
    SWEEP(ppr_experiment_curve(ctx, results, 0, PPR_MEASURE_REGRET, nullptr, nullptr));
    SWEEP_TEXT(ppr_experiment_csv, results, PPR_TABLE_CURVES);
    ppr_experiment_free(results);
    ppr_tasks_free(people);
}

static const struct {
    const char *name;
    void (*run)(int);
    int argument;
} scenarios[] = {
    {"domains", domains, 0},
    {"undiscounted domains", domains, 1},
    {"trees", trees, 0},
    {"experts", experts, 0},
    {"task sets", task_sets, 0},
    {"experiments", experiments, 0},
    {"differences", differences, 0},
    {"evaluations", evaluations, 0},
};

START_TEST(each_handle_survives) {
    sweep_scenario(scenarios[_i].name, scenarios[_i].run, scenarios[_i].argument);
}

START_TEST(each_method_survives) {
    sweep_scenario(ppr_context_method(ctx, (uint32_t)_i)->name, learners, _i);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_handle_survives, 0, COUNT(scenarios));
    tcase_add_loop_test(tests, each_method_survives, 0, built_in_methods());
}
