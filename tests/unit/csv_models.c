/* Domains, families, sources and trees from CSV, and the programs solve_mdp and fit_tree. */
#include "support/csv_support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define HEADER "state,action,next_state,probability,reward\n"

/* At discount 0.5, staying is worth 1 / (1 - 0.5) = 2, and trying 2 + 0.25 V, so V = 8/3. */
static const char gamble[] = HEADER "=1+1,stay,=1+1,1,1\n"
                                    "=1+1,\"try, once\",=1+1,0.5,0\n"
                                    "=1+1,\"try, once\",end,0.5,4\n";

static ppr_domain *read_domain(const char *text) {
    ppr_domain *domain = nullptr;
    OK(ppr_csv_read_domain(ctx, write_file("t.csv", text), nullptr, &domain));
    return domain;
}

static double number_after(const char *text, const char *words) {
    const char *at = strstr(text, words);
    ck_assert_msg(at != nullptr, "'%s' is not in:\n%s", words, text);
    return strtod(at + strlen(words), nullptr);
}

START_TEST(solve_mdp_prints_values_and_names_that_read_back) {
    const char *path = write_file("gamble.csv", gamble);
    char *output = nullptr;
    ck_assert_int_eq(run_command(format("solve_mdp %s --discount 0.5", path), &output, nullptr), 0);
    ck_assert_double_eq_tol(number_after(output, "state,action,value\n'=1+1,\"try, once\","),
                            8.0 / 3, 1e-6);
    CONTAINS(output, "\nend,,0\n");

    const char *row = strchr(output, '\n');
    const char *text =
        format("task,state,action,value\nme,%.*s", (int)strcspn(row + 1, "\n"), row + 1);
    ppr_domain *domain = read_domain(gamble);
    ppr_tasks *tasks = nullptr;
    const uint32_t *policy = nullptr;
    OK(ppr_csv_read_sources(ctx, write_file("q.csv", text), nullptr, domain, &tasks));
    OK(ppr_tasks_policy(tasks, 0, &policy));
    ck_assert_uint_eq(policy[ppr_domain_find_state(domain, "=1+1")], 1);
    ppr_tasks_free(tasks);
    ppr_domain_free(domain);

    /* Two steps: stay for 1, then try for 2. */
    run_command(format("cat %s | solve_mdp /dev/stdin --discount 1 --horizon 2", path), &output,
                nullptr);
    ck_assert_double_eq_tol(number_after(output, "stay,"), 3, 1e-6);
}
END_TEST

static const char *const bad_models[][2] = {
    {HEADER "a,go,b,1,0\nb,go,a,0.5,0\nb,go,b,0.4,0\n",
     "line 3, column 'probability': the probabilities of state 'b', action 'go' sum to 0.9"},
    {HEADER "a,go,b,1.5,0\na,go,a,-0.5,0\n", "line 2, column 'probability': 1.5 is not between"},
    {HEADER "a,go,b,1,NaN\n", "line 2, column 'reward': the value is missing"},
    {HEADER "a,go,,1,0\n", "line 2, column 'next_state': the value is missing"},
    {"state,action,next_state,probability\na,go,b,1\n", "no column 'reward'"},
    {"task," HEADER "p,a,go,b,1,0\n", "line 2, column 'task'"},
};

START_TEST(solve_mdp_names_what_is_wrong) {
    char *output = nullptr;
    char *errors = nullptr;
    const char *path = write_file("bad.csv", bad_models[_i][0]);
    ck_assert_int_eq(run_command(format("solve_mdp %s --discount 0.9", path), &output, &errors), 1);
    ck_assert_str_eq(output, "");
    CONTAINS(errors, "bad.csv");
    CONTAINS(errors, bad_models[_i][1]);
}
END_TEST

START_TEST(letter_case_separates_names_only_where_it_must) {
    ppr_domain *domain = read_domain(HEADER "Home,go,work,0.5,0\nhome,GO,home,0.5,0\n");
    ck_assert_uint_eq(ppr_domain_states(domain), 2);
    ck_assert_uint_eq(ppr_domain_actions(domain), 1);
    ppr_domain_free(domain);
    domain = read_domain(HEADER "a,go,b,1,0\nA,stay,a,1,0\nb,go,B,1,0\n");
    ck_assert_uint_eq(ppr_domain_states(domain), 2);
    ppr_domain_free(domain);
    domain = read_domain(HEADER "a,up,A,1,0\nA,down,a,1,1\n");
    ck_assert_uint_eq(ppr_domain_states(domain), 2);
    ppr_domain_free(domain);
    domain = read_domain(HEADER "a,go,a,1,0\nA,go,a,1,1\n");
    ck_assert_uint_eq(ppr_domain_states(domain), 2);
    ppr_domain_free(domain);
}
END_TEST

static void write_family(void) {
    write_file("transitions.csv", "task,state,action,next_state,probability,reward\n"
                                  ",a,walk,b,1,1\n"
                                  "slow,a,walk,b,0.5,0\n"
                                  "slow,a,walk,c,0.5,0\n"
                                  "flier,b,fly,c,1,10\n");
    write_file("starts.csv", "Probability;State\n0,75;a\n0,25;B\n");
    write_file("tasks.csv", "task,role,age,pet\nplain,source,30,cat\nflier,Target,NA,dog\n"
                            "slow,source,61.5,\n");
    write_file("rewards.csv", "task,action,next_state,reward\n"
                              "plain,walk,,2\nplain,,b,4\nslow,,c,8\n,walk,,100\n");
}

static double start_value(ppr_tasks *tasks, const char *name) {
    ppr_domain *model = nullptr;
    double values[3];
    OK(ppr_tasks_model(tasks, ppr_tasks_find(tasks, name), &model));
    OK(ppr_domain_solve(ctx, model, nullptr, values, nullptr, nullptr));
    ppr_domain_free(model);
    return values[ppr_domain_find_state(ppr_tasks_domain(tasks), "a")];
}

START_TEST(a_family_gives_each_task_its_model) {
    write_family();
    DECLARE(ppr_domain_options, options);
    options.discount = 0.5;
    options.horizon = 7;
    ppr_tasks *sources = nullptr;
    ppr_tasks *targets = nullptr;
    OK(ppr_csv_read_family(ctx, scratch_path(""), &options, &sources, &targets));
    ck_assert_uint_eq(ppr_tasks_count(sources), 2);
    ck_assert_uint_eq(ppr_tasks_count(targets), 1);
    ck_assert_double_eq_tol(start_value(sources, "plain"), 1 + 2 + 4 + 100, 1e-6);
    ck_assert_double_eq_tol(start_value(sources, "slow"), 0.5 * 8 + 100, 1e-6);
    ck_assert_double_eq_tol(start_value(targets, "flier"), 1 + 100 + 0.5 * 10, 1e-6);
    const ppr_domain *domain = ppr_tasks_domain(sources);
    ck_assert_uint_eq(ppr_domain_horizon(domain), 7);
    ck_assert_double_eq(ppr_domain_start(domain, 1), 0.25);
    ck_assert(ppr_domain_available(domain, 1, 1) && !ppr_domain_available(domain, 0, 1));
    ck_assert_double_eq(ppr_tasks_features(sources, 1)[0], 61.5);
    ck_assert_double_nan(ppr_tasks_features(sources, 1)[1]);
    ck_assert_double_eq(ppr_tasks_features(targets, 0)[1], 1);
    ppr_tasks_free(sources);
    ppr_tasks_free(targets);
    options.states = 3;
    FAILS(ppr_csv_read_family(ctx, scratch_path(""), &options, &sources, &targets),
          PPR_ERROR_INVALID, "only the discount");
}
END_TEST

static ppr_status family_scenario(ppr_context *context) {
    ppr_tasks *sources = nullptr;
    ppr_tasks *targets = nullptr;
    const ppr_status status =
        ppr_csv_read_family(context, scratch_path(""), nullptr, &sources, &targets);
    ppr_tasks_free(sources);
    ppr_tasks_free(targets);
    return status;
}

static const char *const bad_families[][3] = {
    {"tasks.csv", "task,role\nplain,teacher\n", "line 2, column 'role': 'teacher' is not a role"},
    {"tasks.csv", "task,role\np,source\nq,source\np,target\n",
     "line 4, column 'task': 'p' is also on line 2"},
    {"tasks.csv", "task,role\nplain,source\n", "transitions.csv, line 3, column 'task': 'slow'"},
    {"tasks.csv", "task,role,x,x\nplain,source,1,2\n",
     "tasks.csv, column 4: variable 'x' is given twice"},
    {"starts.csv", "state,probability\nz,1\n", "starts.csv, line 2, column 'state': 'z' is not"},
    {"starts.csv", "state,probability\na,0.5\n", "sum to 0.5"},
    {"rewards.csv", "task,action,reward\nslow,run,1\n", "'run' is not an action"},
    {"rewards.csv", "task,reward\nfast,1\n", "rewards.csv, line 2, column 'task'"},
    {"transitions.csv", "task," HEADER "slow,a,walk,b,1,0\nslow,b,walk,c,1,0\n",
     "task 'plain': transitions.csv has no rows"},
};

START_TEST(a_bad_family_is_refused_by_place) {
    write_family();
    write_file(bad_families[_i][0], bad_families[_i][1]);
    const ppr_status status = family_scenario(ctx);
    ck_assert_int_ne(status, PPR_OK);
    CONTAINS(ppr_context_error(ctx), bad_families[_i][2]);
}
END_TEST

START_TEST(rewards_must_be_somewhere) {
    write_family();
    remove(scratch_path("rewards.csv"));
    OK(family_scenario(ctx));
    write_file("transitions.csv", "state,action,next_state,probability\na,walk,b,1\n");
    FAILS(family_scenario(ctx), PPR_ERROR_FILE, "rewards.csv");
}
END_TEST

static const char loop[] = HEADER "a,left,b,1,0\na,right,b,1,0\nb,left,a,1,0\n";

START_TEST(sources_come_as_policies_or_values) {
    ppr_domain *domain = read_domain(loop);
    DECLARE(ppr_csv_options, options);
    options.id = "who";
    options.people = write_file("people.csv", "who,age\n007,30\n7,40\nnobody,50\n");
    const char *path = write_file("s.csv", "who,state,action\n7,a,Right\n007,b,left\n007,a,NA\n");
    ppr_tasks *tasks = nullptr;
    const uint32_t *policy = nullptr;
    OK(ppr_csv_read_sources(ctx, path, &options, domain, &tasks));
    OK(ppr_tasks_policy(tasks, ppr_tasks_find(tasks, "007"), &policy));
    ck_assert(policy[0] == PPR_NONE && policy[1] == 0);
    OK(ppr_tasks_policy(tasks, ppr_tasks_find(tasks, "7"), &policy));
    ck_assert(policy[0] == 1 && policy[1] == PPR_NONE);
    ck_assert_double_eq(ppr_tasks_features(tasks, 1)[0], 40);
    ck_assert_uint_eq(ppr_tasks_knowledge(tasks, 2), 0);
    ppr_tasks_free(tasks);

    const double *q = nullptr;
    write_file("s.csv", "who;state;action;value\n7;a;left;0,5\n7;a;right;-1\n");
    OK(ppr_csv_read_sources(ctx, path, &options, domain, &tasks));
    OK(ppr_tasks_values(tasks, 1, &q));
    ck_assert(q[0] == 0.5 && q[1] == -1 && isnan(q[2]));
    ppr_tasks_free(tasks);

    const char *const bad[][2] = {
        {"7,a,left\n7,a,right\n", "line 3, column 'action': line 2 already gives"},
        {"7,b,right\n", "line 2, column 'action': action 'right' is not available in state 'b'"},
        {"7,c,left\n", "'c' is not a state: those are a, b"},
        {"8,a,left\n", "'8' is not an id in"},
    };
    for (size_t i = 0; i < COUNT(bad); i++) {
        write_file("s.csv", format("who,state,action\n%s", bad[i][0]));
        FAILS(ppr_csv_read_sources(ctx, path, &options, domain, &tasks), PPR_ERROR_FORMAT,
              bad[i][1]);
    }
    ppr_domain_free(domain);
}
END_TEST

START_TEST(a_source_state_may_be_readings_or_a_number) {
    ppr_variables *variables = nullptr;
    OK(ppr_variables_new(ctx, &variables));
    OK(ppr_variables_add_nominal(variables, "place", (const char *[]){"work", "home"}, 2, 0));
    OK(ppr_variables_add_numeric(variables, "steps", (double[]){100}, 1, PPR_MAY_BE_MISSING));
    const char *const files[] = {"task,steps,place,action\np,250,home,1\np,,work,0\n",
                                 "task,state,action\np,4,1\np,2.0,0\n"};
    DECLARE(ppr_domain_options, options);
    options.variables = _i == 0 ? variables : nullptr;
    options.states = 6;
    options.actions = 2;
    ppr_domain *domain = nullptr;
    ppr_tasks *tasks = nullptr;
    const uint32_t *policy = nullptr;
    OK(ppr_domain_new(ctx, &options, nullptr, &domain));
    OK(ppr_csv_read_sources(ctx, write_file("s.csv", files[_i]), nullptr, domain, &tasks));
    OK(ppr_tasks_policy(tasks, 0, &policy));
    const uint32_t wanted[] = {PPR_NONE, PPR_NONE, 0, PPR_NONE, 1, PPR_NONE};
    ck_assert_mem_eq(policy, wanted, sizeof wanted);
    ppr_tasks_free(tasks);
    ppr_domain_free(domain);
    ppr_variables_free(variables);
}
END_TEST

static const char heights[] = "height,hat,tall\n1.5,red,no\n1.55,blue,no\n1.6,?,no\n1.8,red,yes\n"
                              "1.85,blue,yes\n1.9,NA,yes\n1.95,red,\n";

START_TEST(fit_tree_prints_the_tree_and_its_counts) {
    char *output = nullptr;
    char *errors = nullptr;
    const char *command = format("fit_tree %s --class tall", write_file("t.csv", heights));
    ck_assert_int_eq(run_command(command, &output, &errors), 0);
    CONTAINS(output, "height <= 1.6");
    CONTAINS(output, "\nleaves: 2\nnodes: 3\ncorrect: 6\n");
    ck_assert_str_eq(errors, "");

    write_file("t.csv", format("%sabout 2,red,yes\n", heights));
    ck_assert_int_eq(run_command(command, &output, &errors), 0);
    CONTAINS(errors, "line 9, column 'height': 'about 2' is not a number");
    ppr_tree *tree = nullptr;
    FAILS(ppr_csv_fit_tree(ctx, scratch_path("t.csv"), "tall", nullptr, nullptr, &tree, nullptr),
          PPR_ERROR_FORMAT, "mark the column as nominal");

    ck_assert_int_eq(run_command(format("%s --nominal weight", command), &output, &errors), 1);
    CONTAINS(errors, "'weight' is marked nominal");
    write_file("t.csv", "height,tall\n1,?\n");
    ck_assert_int_eq(run_command(command, &output, &errors), 1);
    CONTAINS(errors, "the class is missing");
}
END_TEST

static ppr_status sources_and_tree_scenario(ppr_context *context) {
    ppr_domain *domain = nullptr;
    ppr_tasks *tasks = nullptr;
    ppr_tree *tree = nullptr;
    uint64_t correct = 0;
    ppr_status status = ppr_csv_read_domain(context, scratch_path("loop.csv"), nullptr, &domain);
    if (status == PPR_OK) {
        status = ppr_csv_read_sources(context, scratch_path("q.csv"), nullptr, domain, &tasks);
    }
    if (status == PPR_OK) {
        status = ppr_csv_fit_tree(context, scratch_path("t.csv"), "tall", nullptr, nullptr, &tree,
                                  &correct);
    }
    ppr_tree_free(tree);
    ppr_tasks_free(tasks);
    ppr_domain_free(domain);
    return status;
}

START_TEST(no_fault_crashes_or_leaks) {
    write_family();
    write_file("loop.csv", loop);
    write_file("q.csv", "task,state,action,value\np,a,left,1\n");
    write_file("t.csv", heights);
    fail_at_every_turn(_i == 0 ? family_scenario : sources_and_tree_scenario);
}
END_TEST

START_TEST(without_csv_every_reader_is_unsupported) {
    DECLARE(ppr_domain_options, options);
    options.states = options.actions = 1;
    DECLARE(ppr_csv_trial, trial);
    trial.action = trial.reward = "x";
    ppr_domain *domain = nullptr;
    ppr_tasks *tasks = nullptr;
    ppr_tree *tree = nullptr;
    const ppr_status no = PPR_ERROR_UNSUPPORTED;
    FAILS(ppr_csv_read_domain(ctx, "f", nullptr, &domain), no, "without CSV");
    FAILS(ppr_csv_read_family(ctx, "f", nullptr, &tasks, &tasks), no, "without CSV");
    FAILS(ppr_csv_fit_tree(ctx, "f", "x", nullptr, nullptr, &tree, nullptr), no, "without CSV");
    FAILS(ppr_csv_read_trial(ctx, "f", nullptr, &trial, &tasks), no, "without CSV");
    OK(ppr_domain_new(ctx, &options, nullptr, &domain));
    FAILS(ppr_csv_read_sources(ctx, "f", nullptr, domain, &tasks), no, "without CSV");
    ppr_domain_free(domain);
}
END_TEST

void add_tests(TCase *tests) {
    if (!can_read_csv()) {
        tcase_add_test(tests, without_csv_every_reader_is_unsupported);
        return;
    }
    tcase_add_test(tests, solve_mdp_prints_values_and_names_that_read_back);
    tcase_add_loop_test(tests, solve_mdp_names_what_is_wrong, 0, COUNT(bad_models));
    tcase_add_test(tests, letter_case_separates_names_only_where_it_must);
    tcase_add_test(tests, a_family_gives_each_task_its_model);
    tcase_add_loop_test(tests, a_bad_family_is_refused_by_place, 0, COUNT(bad_families));
    tcase_add_test(tests, rewards_must_be_somewhere);
    tcase_add_test(tests, sources_come_as_policies_or_values);
    tcase_add_loop_test(tests, a_source_state_may_be_readings_or_a_number, 0, 2);
    tcase_add_test(tests, fit_tree_prints_the_tree_and_its_counts);
    tcase_add_loop_test(tests, no_fault_crashes_or_leaks, 0, 2);
}
