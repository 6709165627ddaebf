/* Experiments, Grid-CTP, and the programs that run them. */
#include "support/worlds.h"

#include "eval/statistics.h"

#include <math.h>

static ppr_summary summary_of(const ppr_experiment *experiment, uint32_t method) {
    DECLARE(ppr_summary, summary);
    OK(ppr_experiment_summary(ctx, experiment, method, &summary));
    return summary;
}

START_TEST(intervals_match_the_tables_of_students_t) {
    const uint64_t freedom[] = {1, 7, 8, 10, 30, 99, 1000};
    const double tabled[] = {12.706, 2.365, 2.306, 2.228, 2.042, 1.984, 1.962};
    for (size_t i = 0; i < COUNT(freedom); i++) {
        ck_assert_double_eq_tol(ppr_student_975(freedom[i]), tabled[i], 5e-4);
    }
    ppr_sample sample = {};
    for (int i = 1; i <= 5; i++) {
        ppr_sample_add(&sample, i);
    }
    ck_assert_double_eq_tol(ppr_sample_ci95(&sample), 2.776 * sqrt(2.5 / 5), 1e-3);
}

static ppr_status pays_action(void *, ppr_context *, uint32_t, uint32_t action,
                              ppr_successors *out) {
    return ppr_successors_add(out, 0, 1, action);
}

static ppr_status pays_action_unseen(void *, ppr_context *, void *, ppr_random *, uint32_t,
                                     uint32_t action, ppr_step *step) {
    step->next_state = 0;
    step->reward = action;
    return PPR_OK;
}

/* One state, three steps at discount 0.5, and a source that always takes `action`. */
static ppr_experiment *follow(uint32_t action, bool simulated) {
    DECLARE(ppr_domain_options, options);
    options.states = 1;
    options.actions = 2;
    options.discount = 0.5;
    options.horizon = 3;
    DECLARE(ppr_model, model);
    model.successors = simulated ? nullptr : pays_action;
    model.step = simulated ? pays_action_unseen : nullptr;
    ppr_domain *world = nullptr;
    ppr_tasks *tasks = nullptr;
    ppr_tasks *sources = nullptr;
    ppr_experiment *experiment = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &world));
    OK(ppr_tasks_new(ctx, world, nullptr, &tasks));
    OK(ppr_tasks_add(tasks, nullptr, nullptr, nullptr));
    OK(ppr_tasks_select(tasks, (uint32_t[]){0}, 1, &sources));
    OK(ppr_tasks_set_policy(sources, 0, &action));
    const char *method = "ppr:cooling=1";
    FAILS(ppr_experiment_run(ctx, sources, tasks, &method, 1, nullptr, &experiment),
          PPR_ERROR_INVALID, "target '#0' has no model");
    OK(ppr_tasks_set_model(tasks, 0, world));
    if (simulated) {
        FAILS(ppr_experiment_run(ctx, tasks, tasks, &method, 1, nullptr, &experiment),
              PPR_ERROR_UNSUPPORTED, "'#0' is only a simulator");
    }
    OK(ppr_experiment_run(ctx, sources, tasks, &method, 1, nullptr, &experiment));
    ppr_domain_free(world);
    ppr_tasks_free(sources);
    ppr_tasks_free(tasks);
    return experiment;
}

START_TEST(figures_are_those_worked_out_by_hand) {
    ppr_experiment *experiment = follow(0, false);
    ppr_summary s = summary_of(experiment, 0);
    ck_assert(s.mean_return == 0 && s.optimal_return == 1.75 && s.regret == 1.75);
    ck_assert(s.jump_start == -0.875 && isnan(s.episodes_to_threshold) && s.steps == 9000);
    ppr_experiment_free(experiment);

    experiment = follow(1, false);
    s = summary_of(experiment, 0);
    ck_assert(s.mean_return == 1.75 && s.regret == 0 && s.regret_ci95 == 0);
    ck_assert(s.jump_start == 0.875 && s.episodes_to_threshold == 1);
    ppr_experiment_free(experiment);
}

START_TEST(with_no_model_regret_is_missing_and_not_zero) {
    ppr_experiment *experiment = follow(1, true);
    const ppr_summary s = summary_of(experiment, 0);
    ck_assert(s.mean_return == 1.75 && isnan(s.regret) && isnan(s.optimal_return));
    char csv[400];
    OK(ppr_experiment_csv(ctx, experiment, PPR_TABLE_SUMMARY, csv, sizeof csv, nullptr));
    CONTAINS(csv, "\nppr:cooling=1,1.75,,,,9000,");
    ppr_experiment_free(experiment);
}

START_TEST(height_4_beats_height_0_and_q_learning) {
    ppr_tasks *sources = nullptr;
    ppr_tasks *targets = nullptr;
    ppr_experiment *experiment = nullptr;
    OK(ppr_grid_ctp_new(ctx, nullptr, PPR_NONE, 160, 2, &sources));
    OK(ppr_grid_ctp_new(ctx, nullptr, PPR_FACILITY_GYM | PPR_FACILITY_CANDY | PPR_FACILITY_FRY, 100,
                        3, &targets));
    const char *methods[] = {"ppr:height=4", "ppr:height=0", "q"};
    OK(ppr_experiment_run(ctx, sources, targets, methods, 3, nullptr, &experiment));
    const ppr_summary best = summary_of(experiment, 0);
    for (uint32_t method = 0; method < 3; method++) {
        const ppr_summary other = summary_of(experiment, method);
        ck_assert(method == 0 || best.regret + best.regret_ci95 < other.regret - other.regret_ci95);
        /* Two estimates of one thing, made in different ways. */
        ck_assert_double_eq_tol(other.regret, other.optimal_return - other.mean_return, 0.01);
        DECLARE(ppr_difference, difference);
        OK(ppr_experiment_difference(ctx, experiment, method, 0, &difference));
        ck_assert_double_eq_tol(difference.regret, other.regret - best.regret, 1e-12);
    }
    ppr_experiment_free(experiment);
    ppr_tasks_free(targets);
    ppr_tasks_free(sources);
}

START_TEST(a_facility_ends_the_day_only_for_those_who_have_it) {
    ppr_tasks *people = nullptr;
    OK(ppr_grid_ctp_new(ctx, "\xEF\xBB\xBF#c#\r\n\r\n.SG \r\n", PPR_NONE, 16, 1, &people));
    unsigned combinations = 0;
    for (uint32_t task = 0; task < 16; task++) {
        const double *has = ppr_tasks_features(people, task);
        combinations |= 1U << (unsigned)(has[0] + 2 * has[1] + 4 * has[2] + 8 * has[3]);
        ppr_domain *world = nullptr;
        OK(ppr_tasks_model(people, task, &world));
        uint32_t next[4];
        double chance[4];
        double reward[4];
        OK(ppr_domain_successors(ctx, world, 4, ppr_domain_find_action(world, "east"), next, chance,
                                 reward, 4, nullptr));
        ck_assert(next[0] == 1 && next[1] == 3 && next[2] == 4 && next[3] == 5);
        ck_assert_double_eq_tol(chance[3], 0.925, 1e-12);
        ck_assert((reward[3] > 0) == (has[0] == 1) && (reward[0] < 0) == (has[2] == 1));
        ck_assert(ppr_domain_available(world, 5, 0) == (has[0] == 0));
        ppr_domain_free(world);
    }
    ck_assert_uint_eq(combinations, 0xFFFF);
    ppr_tasks_free(people);
}

START_TEST(malformed_maps_are_named) {
    ppr_tasks *people = nullptr;
    const char *cases[][2] = {
        {"S.\n.x\n", "line 2, column 2: 'x'"},
        {"S.\n\n...\n", "line 3 has 3 cells"},
        {"..G\n", "no start"},
        {"\n \n", "empty"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        FAILS(ppr_grid_ctp_new(ctx, cases[i][0], PPR_NONE, 1, 1, &people), PPR_ERROR_FORMAT,
              cases[i][1]);
    }
}

START_TEST(the_programs_write_their_tables) {
    const char *family = source_path("examples/data/day");
    const char *commands[] = {
        "grid_ctp --target all --sources q",
        format("compare '%s' --discount 1 --horizon 6 --noise bernoulli --sources logs:9", family),
    };
    for (int threads = 1; threads <= 7; threads += 6) {
        char *output = nullptr;
        ck_assert_int_eq(
            run_command(format("%s --methods q,ppr:height=2 --runs 8 --episodes 3 "
                               "--threads %d --out '%s'",
                               commands[_i], threads, scratch_path(format("a/%d", threads))),
                        &output, nullptr),
            0);
        CONTAINS(output, "\nppr:height=2 ");
    }
    CONTAINS(read_file(scratch_path("a/1/summary.csv")),
             "method,mean_return,optimal_return,regret,regret_ci95,steps,seconds");
    const char *curves = read_file(scratch_path("a/1/curves.csv"));
    CONTAINS(curves, "method,episode,mean_return,ci95");
    CONTAINS(curves, "\nppr:height=2,3,");
    ck_assert_str_eq(curves, read_file(scratch_path("a/7/curves.csv")));
}

START_TEST(the_programs_fail_with_one_message) {
    const char *cases[][2] = {
        {"grid_ctp --methods nope", "grid_ctp: there is no method 'nope'"},
        {"grid_ctp --runs -3", "--runs takes a whole number"},
        {"grid_ctp --runs 0", "at least one method, run and episode"},
        {"grid_ctp --sources logs:x", "--sources takes"},
        {"grid_ctp --map absent.map", "cannot read absent.map"},
        {"grid_ctp --colour", "'--colour' is not a flag"},
        {"compare . --discount 1", "--horizon is required"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char *errors = nullptr;
        ck_assert_int_eq(run_command(cases[i][0], nullptr, &errors), 1);
        CONTAINS(errors, cases[i][1]);
        ck_assert_ptr_eq(strchr(errors, '\n'), errors + strlen(errors) - 1);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, intervals_match_the_tables_of_students_t);
    tcase_add_test(tests, figures_are_those_worked_out_by_hand);
    tcase_add_test(tests, with_no_model_regret_is_missing_and_not_zero);
    tcase_add_test(tests, height_4_beats_height_0_and_q_learning);
    tcase_add_test(tests, a_facility_ends_the_day_only_for_those_who_have_it);
    tcase_add_test(tests, malformed_maps_are_named);
    tcase_add_loop_test(tests, the_programs_write_their_tables, 0, 2);
    tcase_add_test(tests, the_programs_fail_with_one_message);
}
