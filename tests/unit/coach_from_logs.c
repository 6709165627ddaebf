/* The program coach_from_logs, on the synthetic trial and on HeartSteps. */
#include "support/csv_support.h"

#include <ppr/save.h>

static char *output;
static char *errors;

static int coach(const char *log, const char *flags) {
    return run_command(
        format("coach_from_logs --people '%s' --log '%s' --id person --order time "
               "--features age,dog,phone --action action --available available --idle wait "
               "--reward minutes --discount 0 --episode-length 4 %s",
               source_path("examples/data/people.csv"),
               log != nullptr ? log : source_path("examples/data/decisions.csv"), flags),
        &output, &errors);
}

/* The rest of the first line with `words` in it, in the section with this title. */
static const char *line_after(const char *title, const char *words) {
    const char *section = strstr(output, title);
    const char *at = section != nullptr ? strstr(section, words) : nullptr;
    ck_assert_msg(at != nullptr, "'%s' is not under %s in:\n%.3000s", words, title, output);
    return at != nullptr ? format("%.*s", (int)strcspn(at, "\n"), at) : "";
}

/* The truth is in examples/data/make_trial.py: nudges help dog owners at home, the young at work.
 */
START_TEST(it_finds_the_planted_effects) {
    const char *const people[][3] = {{"6", "= nudge", "= wait"}, {"1", "= wait", "= nudge"}};
    const char *folder = scratch_path("out");
    ck_assert_int_eq(
        coach(nullptr, format("--state place --new %s --out %s", people[_i][0], folder)), 0);
    CONTAINS(output, "2184 decisions by 39 people");
    CONTAINS(line_after("place = home:", "dog = yes"), "nudge");
    CONTAINS(line_after("place = work:", "age <= 4"), "nudge");
    ck_assert_ptr_null(strstr(strstr(output, "place = home:"), "phone = iphone:"));
    CONTAINS(line_after("STARTING POLICY", "place = home"), people[_i][1]);
    CONTAINS(line_after("STARTING POLICY", "place = work"), people[_i][2]);
    CONTAINS(output, read_file(format("%s/partitions.txt", folder)));
    CONTAINS(read_file(format("%s/partitions.dot", folder)), "digraph");
}
END_TEST

START_TEST(a_shuffled_german_export_gives_the_same_report) {
    const char *log = scratch_path("german.csv");
    ck_assert_int_eq(
        run_command(
            format("f='%s'; { printf '\\357\\273\\277Studie\\n\\n'; head -1 \"$f\" | tr a-z A-Z; "
                   "tail -n +2 \"$f\" | sort -t, -k7; } | sed -E 's/,/;/g; "
                   "s/([0-9]{4})-(..)-(..)/\\3.\\2.\\1/; "
                   "s/;([0-9]+)$/;\\1,0/' | awk '{ printf \"%%s\\r\\n\", $0 }' > %s",
                   source_path("examples/data/decisions.csv"), log),
            nullptr, nullptr),
        0);
    CONTAINS(read_file(log), ";04.03.2024 09:00;");
    ck_assert_int_eq(coach(nullptr, "--state place,steps"), 0);
    const char *clean = output;
    ck_assert_int_eq(coach(log, "--state place,steps"), 0);
    ck_assert(strcmp(output, clean) == 0);
}
END_TEST

START_TEST(printed_edges_can_be_given_back) {
    ck_assert_int_eq(coach(nullptr, "--state steps --bins 3"), 0);
    const char *first = output;
    const char *edges = line_after("THE DATA", "--edges steps=0:");
    ck_assert_int_eq(coach(nullptr, format("--state steps --bins 9 %s", edges)), 0);
    ck_assert(strcmp(output, first) == 0);
    ck_assert_int_eq(coach(nullptr, "--state steps --edges steps=50:NA"), 0);
    CONTAINS(output, "steps is missing");
}
END_TEST

/* Ten people gain 1 to 10: the mean is 5.5, and its standard error 0.957. */
START_TEST(the_average_effect_comes_with_its_margin) {
    const char *text = "person,time,available,action,minutes\n";
    for (int person = 1; person <= 10; person++) {
        text = format("%s%d,1,1,wait,%d\n%d,2,1,nudge,%d\n", text, person, 9 * person, person,
                      10 * person);
    }
    ck_assert_int_eq(coach(write_file("log.csv", text), ""), 0);
    CONTAINS(output, "action = nudge: +5.5 +/- 1.9 (better)");
}
END_TEST

START_TEST(it_evaluates_when_given_the_probability) {
    ck_assert_int_eq(coach(nullptr, "--state place"), 0);
    CONTAINS(line_after("WOULD IT HELP", "--probability"), "--probability-of nudge");
    ck_assert_int_eq(coach(nullptr, "--state place --probability 0.5 --probability-of nudge"), 0);
    CONTAINS(output, "the personalised policy does better than the pooled policy");
    CONTAINS(output, "the personalised policy does better than what was logged");
    const char *constant = output;
    const char *log = scratch_path("chances.csv");
    ck_assert_int_eq(run_command(format("sed '1s/$/,chance/; 2,$s/$/,0.5/' '%s' > %s",
                                        source_path("examples/data/decisions.csv"), log),
                                 nullptr, nullptr),
                     0);
    ck_assert_int_eq(
        coach(log, "--state place --probability chance --probability-of action --threads 1"), 0);
    ck_assert(strcmp(output, constant) == 0);
    ck_assert_int_eq(coach(nullptr, "--state place --probability 0.9 --probability-of action"), 0);
    CONTAINS(output, "the probabilities given do not fit");
    CONTAINS(output, "are untested");
}
END_TEST

/* Most people have no dog, so a tree with no questions says to wait at home. Person 6 has one. */
START_TEST(it_marks_advice_that_the_printed_tree_does_not_give) {
    ck_assert_int_eq(coach(nullptr, "--state place --new 6 --height 0"), 0);
    CONTAINS(line_after("STARTING POLICY", "place = home"), "nudge *");
    CONTAINS(output, "* The tree above says otherwise");
    ck_assert_int_eq(coach(nullptr, "--state place --new 6"), 0);
    ck_assert_ptr_null(strchr(output, '*'));
}
END_TEST

START_TEST(the_saved_library_gives_the_printed_advice) {
    const char *path = scratch_path("library");
    ck_assert_int_eq(coach(nullptr, format("--state place --new 6 --save %s", path)), 0);
    ppr_library *library = nullptr;
    ppr_learner *learner = nullptr;
    OK(ppr_library_load(ctx, path, &library));
    OK(ppr_learner_new(ctx, library, (const double[]){64, 1, 1}, 0, &learner));
    for (uint32_t state = 2; state < 4; state++) {
        uint32_t action = PPR_NONE;
        OK(ppr_learner_advise(learner, state, &action));
        CONTAINS(line_after("STARTING POLICY", state == 2 ? "place = home" : "place = work"),
                 ppr_domain_action_name(ppr_library_domain(library), action));
    }
    ppr_learner_free(learner);
    ppr_library_free(library);
}
END_TEST

static const char *const mistakes[][2] = {
    {"--probability 0.5", "say what --probability is the chance of"},
    {"--probability 0.5 --probability-of send", "'--probability-of nudge'"},
    {"--probability-of nudge", "needs --probability"},
    {"--probability 60 --probability-of nudge", "the probability is 60"},
    {"--probability chance --probability-of nudge", "has no column 'chance'"},
    {"--probability 0.5 --probability-of nudge --folds 1", "from 2 to 100 folds"},
    {"--save no/such/folder/library", "no/such/folder/library"},
    {"--new 99", "nobody has the id '99'"},
    {"--state mood", "has no column 'mood'"},
    {"--method nonsense", "nonsense"},
    {"--state steps --edges step=1", "'step', which is not in --state"},
    {"--state steps --edges steps=1:x", "numbers with colons"},
    {"--state steps --edges steps=2:1", "must be finite and rise"},
    {"--order place", "line 2, column 'place'"},
    {"--idle rest", "the actions are nudge, wait"},
};

START_TEST(a_mistake_gets_one_message) {
    ck_assert_int_eq(coach(nullptr, mistakes[_i][0]), 1);
    ck_assert_str_eq(output, "");
    CONTAINS(errors, mistakes[_i][1]);
    ck_assert_str_eq(strchr(errors, '\n'), "\n");
}
END_TEST

static int heartsteps(const char *flags) {
    return run_command(
        format("coach_from_logs --people '%s' --log '%s' --id user.index --order decision.index "
               "--features age,gender,selfeff.intake --state jbsteps30pre.zero --action send "
               "--available avail --idle 0 --reward step_count_in_window %s",
               outside_data("heartsteps/users.csv"), outside_data("heartsteps/decisions.csv"),
               flags),
        &output, &errors);
}

START_TEST(heartsteps_shows_no_gain) {
    const char *chance = "--probability 0.6 --probability-of nudge";
    ck_assert_int_eq(heartsteps(format("%s --discount 0 --episode-length 5", chance)), 0);
    CONTAINS(output, "cannot tell the personalised policy from what was logged");
    CONTAINS(output, "cannot tell the pooled policy from what was logged");
    ck_assert_ptr_null(strstr(output, "does better"));
    /* Nobody's six weeks follow one policy throughout. */
    ck_assert_int_eq(heartsteps(format("%s --discount 0.95", chance)), 0);
    CONTAINS(output, "do not support an estimate for either policy");
}
END_TEST

START_TEST(it_runs_on_heartsteps_as_it_is) {
    ck_assert_int_eq(heartsteps("--discount 0 --episode-length 5 --new 7"), 0);
    CONTAINS(output, "by 36 people");
    CONTAINS(output, "Rows left out: 3.");
    CONTAINS(errors, "line 234, column 'send'");
    CONTAINS(output, "--edges jbsteps30pre.zero=0:");
    CONTAINS(line_after("STARTING POLICY", "jbsteps30pre.zero <= 0"), "send = ");
}
END_TEST

void add_tests(TCase *tests) {
    if (!can_read_csv()) {
        return;
    }
    tcase_add_loop_test(tests, it_finds_the_planted_effects, 0, 2);
    tcase_add_test(tests, a_shuffled_german_export_gives_the_same_report);
    tcase_add_test(tests, printed_edges_can_be_given_back);
    tcase_add_test(tests, the_average_effect_comes_with_its_margin);
    tcase_add_test(tests, it_evaluates_when_given_the_probability);
    tcase_add_test(tests, it_marks_advice_that_the_printed_tree_does_not_give);
    tcase_add_test(tests, the_saved_library_gives_the_printed_advice);
    tcase_add_loop_test(tests, a_mistake_gets_one_message, 0, COUNT(mistakes));
    if (outside_data("heartsteps/decisions.csv") != nullptr) {
        tcase_add_test(tests, it_runs_on_heartsteps_as_it_is);
        tcase_add_test(tests, heartsteps_shows_no_gain);
    }
}
