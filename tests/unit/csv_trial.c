/* A trial's log as a task set. */
#include "support/csv_support.h"

#include <math.h>

#define HEADER "id,t,place,free,act,gain\n"

static ppr_csv_options options;
static ppr_csv_trial trial;
static ppr_tasks *tasks;
static const char *notes;

static ppr_status keep_note(void *, uint64_t line, const char *message) {
    notes = format("%s%d: %s\n", notes, (int)line, message);
    return PPR_OK;
}

static void set_up(void) {
    static const char *const state[] = {"place"};
    ppr_csv_options_init(&options, sizeof options);
    options.id = "id";
    options.note = keep_note;
    ppr_csv_trial_init(&trial, sizeof trial);
    trial.order = "t";
    trial.state = state;
    trial.state_count = 1;
    trial.available = "free";
    trial.action = "act";
    trial.idle = "wait";
    trial.reward = "gain";
    notes = "";
}

static void tear_down(void) {
    ppr_tasks_free(tasks);
    tasks = nullptr;
}

static ppr_status read_log(const char *text) {
    tear_down();
    return ppr_csv_read_trial(ctx, write_file("log.csv", text), &options, &trial, &tasks);
}

static ppr_log log_of(const char *id) {
    DECLARE(ppr_log, log);
    OK(ppr_tasks_log(tasks, ppr_tasks_find(tasks, id), &log));
    return log;
}

/* The rewards in order, with | after each cut-off. Successors are checked on the way. */
static const char *episodes_of(const char *id) {
    const ppr_log log = log_of(id);
    const char *text = "";
    for (uint64_t row = 0; row < log.rows; row++) {
        const bool cut = log.ending[row] == PPR_CUT_OFF;
        ck_assert(cut || (log.ending[row] == PPR_CONTINUES && row + 1 < log.rows));
        ck_assert_uint_eq(log.next_state[row], cut ? PPR_NONE : log.state[row + 1]);
        text = format("%s%g%s", text, log.reward[row], cut ? "|" : " ");
    }
    return text;
}

static const char *state_name(uint32_t state) {
    char name[100];
    OK(ppr_domain_state_name(ctx, ppr_tasks_domain(tasks), state, name, sizeof name, nullptr));
    return format("%s", name);
}

static void check_equal(const double *got, const double *wanted, int count) {
    for (int i = 0; i < count; i++) {
        ck_assert_double_eq(got[i], wanted[i]);
    }
}

static const char shuffled[] = HEADER "10,9,home,1,nudge,4\n"
                                      "9,1,work,1,wait,7\n"
                                      "10,2,Work,True,wait,NA\n"
                                      "10,10,work,1.0,wait,5\n"
                                      "10,1,home,yes,nudge,1\n"
                                      "10,3,,0,wait,3\n";

START_TEST(rows_become_ordered_steps) {
    set_up();
    OK(read_log(shuffled));
    ck_assert_str_eq(ppr_tasks_name(tasks, 0), "9");
    ck_assert_str_eq(episodes_of("10"), "1 nan 3 4 5|");
    const ppr_domain *domain = ppr_tasks_domain(tasks);
    const ppr_log log = log_of("10");
    ck_assert_ptr_null(log.probability);
    ck_assert_str_eq(ppr_domain_action_name(domain, 0), "wait");
    ck_assert(log.action[0] == 1 && log.action[1] == 0);
    ck_assert_str_eq(state_name(log.state[1]), "free = 1 and place = work");
    ck_assert_str_eq(state_name(log.state[2]), "free = 0 and place is missing");
    for (uint32_t state = 0; state < 6; state++) {
        ck_assert(ppr_domain_available(domain, state, 0));
        ck_assert_int_eq(ppr_domain_available(domain, state, 1), state_name(state)[7] == '1');
    }
    ck_assert_double_eq(ppr_domain_start(domain, log.state[0]), 0.5);
    ck_assert_str_eq(notes, "");
    tear_down();
}
END_TEST

START_TEST(episodes_end_by_length_column_or_gap) {
    set_up();
    trial.episode_length = 2;
    OK(read_log(shuffled));
    ck_assert_str_eq(episodes_of("10"), "1 nan|3 4|5|");
    trial.max_gap = 5;
    OK(read_log(shuffled));
    ck_assert_str_eq(episodes_of("10"), "1 nan|3|4 5|");
    set_up();
    trial.episode = "act";
    OK(read_log(shuffled));
    ck_assert_str_eq(episodes_of("10"), "1|nan 3|4|5|");
    ck_assert_uint_eq(ppr_domain_horizon(ppr_tasks_domain(tasks)), 2);
    set_up();
    trial.max_gap = 3600;
    OK(read_log(HEADER "p,1/2/2024 0:30,a,1,wait,2\np,1/2/2024 1:31,a,1,wait,3\n"
                       "p,31/1/2024 23:30,a,1,wait,1\n"));
    ck_assert_str_eq(episodes_of("p"), "1 2|3|");
    tear_down();
}
END_TEST

START_TEST(rows_that_break_the_rules_are_reported_and_left_out) {
    const char *text = HEADER "p,1,a,1,wait,1\np,2,a,0,nudge,2\np,3,a,1,nudge,3\np,4,a,1,wait,4\n"
                              "p,5,a,1,NA,5\np,6,a,,wait,6\np,7,a,1,wait,7\n";
    set_up();
    trial.episode_length = 3;
    OK(read_log(text));
    ck_assert_str_eq(episodes_of("p"), "1|3|4|7|");
    CONTAINS(notes,
             "line 3, column 'act': the action is 'nudge' where free allows only 'wait'\n6: ");
    CONTAINS(notes, "line 7, column 'free': the value is missing");
    options.note = nullptr;
    FAILS(read_log(text), PPR_ERROR_FORMAT, "line 3, column 'act'");
}
END_TEST

START_TEST(probabilities_become_those_of_the_action_taken) {
    const char *text = "id,t,place,free,act,gain,p\na,1,x,1,nudge,0,0.75\na,2,x,1,wait,0,0.75\n"
                       "a,3,x,0,wait,0,0\na,4,x,1,wait,0,NA\n";
    set_up();
    trial.probability = "p";
    FAILS(read_log(text), PPR_ERROR_INVALID, "state whether");
    trial.chance_of = PPR_CHANCE_OF_NUDGE;
    OK(read_log(text));
    check_equal(log_of("a").probability, (double[]){0.75, 0.25, 1}, 3);
    ck_assert_double_nan(log_of("a").probability[3]);
    FAILS(read_log(format("%sa,5,x,1,wait,0,1\n", text)), PPR_ERROR_FORMAT, "line 6, column 'p'");
    FAILS(read_log(format("%sa,5,x,1,call,0,0.5\n", text)), PPR_ERROR_INVALID, "of each action");
    trial.chance_of = PPR_CHANCE_OF_ACTION;
    OK(read_log(text));
    check_equal(log_of("a").probability, (double[]){0.75, 0.75, 1}, 3);
    trial.constant_probability = 0.125;
    FAILS(read_log(text), PPR_ERROR_INVALID, "both");
    trial.probability = nullptr;
    trial.chance_of = PPR_CHANCE_OF_NUDGE;
    OK(read_log(text));
    check_equal(log_of("a").probability, (double[]){0.125, 0.875, 1}, 3);
    tear_down();
}
END_TEST

START_TEST(a_list_whose_count_was_forgotten_is_refused) {
    const char *text = "id,t,place,free,act,gain\na,1,x,1,wait,0\n";
    set_up();
    trial.state_count = 0;
    FAILS(read_log(text), PPR_ERROR_INVALID, "state_count is 0");
    set_up();
    options.nominal = trial.state;
    FAILS(read_log(text), PPR_ERROR_INVALID, "nominal_count is 0");
}

START_TEST(features_come_from_either_file) {
    const char *text = "id,t,place,free,act,gain,age,zone\n08938953,1,x,1,wait,0,,10\n"
                       "08938953,2,x,1,wait,0,30,10.0\n525e5427,1,x,1,wait,0,41.5,2\n";
    set_up();
    options.features = (const char *[]){"age", "zone"};
    options.feature_count = 2;
    options.nominal = &options.features[1];
    options.nominal_count = 1;
    if (_i == 1) {
        options.people = write_file("people.csv", "ID;Zone;Age\n525e5427;2;41,5\n08938953;10;30\n");
    }
    OK(read_log(text));
    check_equal(ppr_tasks_features(tasks, ppr_tasks_find(tasks, "08938953")), (double[]){30, 1}, 2);
    check_equal(ppr_tasks_features(tasks, ppr_tasks_find(tasks, "525e5427")), (double[]){41.5, 0},
                2);
    FAILS(read_log(format("%s%s,3,x,1,wait,0,31,10\n", text, _i == 0 ? "08938953" : "8938953")),
          PPR_ERROR_FORMAT,
          _i == 0 ? "line 5, column 'age': '08938953' has '31' here and '30' on line 3"
                  : "line 5, column 'id': '8938953' is not an id in");
}
END_TEST

static const char *steps_log(int scale) {
    const char *text = HEADER;
    for (int row = 0; row < 60; row++) {
        text = format("%sp,%d,%d,1,wait,0\n", text, row, row % 2 * row * scale);
    }
    return text;
}

START_TEST(bins_can_be_used_again) {
    set_up();
    trial.bins = 3;
    OK(read_log(steps_log(10)));
    ck_assert_str_eq(state_name(4), "free = 1 and 0 < place <= 300");
    ppr_tasks *earlier = tasks;
    tasks = nullptr;
    trial.variables = ppr_domain_variables(ppr_tasks_domain(earlier));
    OK(read_log(steps_log(100)));
    ck_assert_str_eq(state_name(log_of("p").state[3]), "free = 1 and 0 < place <= 300");
    ck_assert_str_eq(state_name(log_of("p").state[5]), "free = 1 and place > 300");
    FAILS(read_log(HEADER "p,1,NA,1,wait,0\n"), PPR_ERROR_FORMAT, "no level for that");
    ppr_tasks_free(earlier);

    set_up();
    OK(read_log(HEADER "p,1,12,1,wait,0\np,2,9,1,wait,0\n"));
    ck_assert_str_eq(state_name(2), "free = 1 and place = 9");
    FAILS(read_log(format("%sp,99,lots,1,wait,0\n", steps_log(1))), PPR_ERROR_FORMAT,
          "line 62, column 'place': 'lots' is not a number");
}
END_TEST

static const char *const bad_logs[][2] = {
    {"p,1,a,1,wait,0\nq,1,a,1,wait,0\np,1.0,a,1,wait,0\n",
     "line 4, column 't': '1.0' is repeated: person 'p' also has it on line 2"},
    {"p,1,a,1,wait,0\np,NA,a,1,wait,0\n", "line 3, column 't': the value is missing"},
    {"p,1,a,1,wait,0\nNA,2,a,1,wait,0\n", "line 3, column 'id': the value is missing"},
    {"p,1,a,2,wait,0\n", "line 2, column 'free': '2' is not a yes or a no"},
    {"p,1,a,1,wait,lots\n", "line 2, column 'gain': 'lots' is not a finite number"},
    {"p,1,2,1,wait,0\np,2,(3),1,wait,0\n", "line 3, column 'place': '(3)' is not a number"},
    {"p,1,a,1,go,0\n", "no row has the idle action 'wait'; the actions are go"},
    {"p,1,a,1,,0\n", "the action is missing"},
    {"p,1,a,,wait,0\n", "every row was left out"},
};

START_TEST(a_bad_log_is_refused_by_place) {
    set_up();
    FAILS(read_log(format(HEADER "%s", bad_logs[_i][0])), PPR_ERROR_FORMAT, bad_logs[_i][1]);
}
END_TEST

START_TEST(bad_options_are_refused) {
    set_up();
    trial.idle = nullptr;
    FAILS(read_log(shuffled), PPR_ERROR_INVALID, "idle action must be named");
    set_up();
    trial.order = nullptr;
    trial.max_gap = 1;
    FAILS(read_log(shuffled), PPR_ERROR_INVALID, "needs a column for the order");
    set_up();
    trial.state = nullptr;
    FAILS(read_log(shuffled), PPR_ERROR_INVALID, "state column 1 of 1 has no name");
    set_up();
    trial.discount = 2;
    FAILS(read_log(shuffled), PPR_ERROR_INVALID, "discount");
}
END_TEST

static ppr_status scenario(ppr_context *context) {
    const ppr_status status =
        ppr_csv_read_trial(context, scratch_path("log.csv"), &options, &trial, &tasks);
    tear_down();
    return status;
}

/* A data frame saves 7 as 7.0 once its column has had a gap. */
START_TEST(an_id_matches_with_or_without_its_point_zero) {
    const char *const spellings[] = {"7", "7.0"};
    const char *listed = spellings[_i];
    set_up();
    options.people = write_file("people.csv", format("id,age\n70,30\n%s,41\n", listed));
    OK(read_log(format(HEADER "%s,1,x,1,wait,5\n70,1,x,1,nudge,6\n%s,2,x,1,nudge,8\n",
                       spellings[1 - _i], spellings[1 - _i])));
    ck_assert_uint_eq(ppr_tasks_count(tasks), 2);
    ck_assert_str_eq(episodes_of(listed), "5 8|");
    ck_assert_str_eq(episodes_of("70"), "6|");
    check_equal(ppr_tasks_features(tasks, ppr_tasks_find(tasks, listed)), (double[]){41}, 1);
    tear_down();
}
END_TEST

START_TEST(no_fault_crashes_or_leaks) {
    set_up();
    options.people = write_file("people.csv", "id,age,pet\np,30,cat\nq,40,dog\n");
    trial.episode = "act";
    trial.constant_probability = 0.5;
    trial.chance_of = PPR_CHANCE_OF_NUDGE;
    write_file("log.csv", format("%sq,1,5,0,nudge,1\n", steps_log(1)));
    fail_at_every_turn(scenario);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_list_whose_count_was_forgotten_is_refused);
    if (!can_read_csv()) {
        return;
    }
    tcase_add_test(tests, rows_become_ordered_steps);
    tcase_add_test(tests, episodes_end_by_length_column_or_gap);
    tcase_add_test(tests, rows_that_break_the_rules_are_reported_and_left_out);
    tcase_add_test(tests, probabilities_become_those_of_the_action_taken);
    tcase_add_loop_test(tests, features_come_from_either_file, 0, 2);
    tcase_add_test(tests, bins_can_be_used_again);
    tcase_add_loop_test(tests, a_bad_log_is_refused_by_place, 0, COUNT(bad_logs));
    tcase_add_test(tests, bad_options_are_refused);
    tcase_add_loop_test(tests, an_id_matches_with_or_without_its_point_zero, 0, 2);
    tcase_add_test(tests, no_fault_crashes_or_leaks);
}
