/* An expert's text, and coach_from_tree. */
#include "support/trees.h"

#include <ppr/save.h>

#include <math.h>
#include <stdlib.h>

/* Seven lines. The states are home with few steps and with many, then work with each. */
#define HEAD                                                                                       \
    "states:\n  place: home, work\n  steps: number, cut at 100\n"                                  \
    "features:\n  age: number\n  gym: yes, no\n"                                                   \
    "actions: wait, walk, rest and recover\n"

enum { WAIT, WALK, REST };

static ppr_partitions *parse(const char *text) {
    ppr_partitions *set = nullptr;
    OK(ppr_partitions_parse(ctx, text, strlen(text), nullptr, nullptr, &set));
    return set;
}

static uint32_t advice(const ppr_partitions *set, uint32_t state, double age, double gym) {
    uint32_t action = 0;
    OK(ppr_tree_classify(ctx, ppr_partitions_tree(set, state), (double[]){age, gym}, &action));
    return action;
}

static const char *const SPELLINGS[] = {
    HEAD "when place = home:\n  age <= 40:\n    gym = yes: walk\n    gym = no: wait\n"
         "  age > 40: rest and recover\neverywhere else: wait\n",
    "\uFEFF# A note\r\nSTATES\r\n\tPlace : Home or Work\r\n\tSteps: a number cut at 100\r\n\r\n"
    "Actions:\r\n- Wait\r\n- Walk\r\n- Rest  and recover\r\nOtherwise -> WAIT\r\n"
    "If place is home   # a note\r\n\tif AGE is at most 40\r\n\t\tGym is not no\r\n\t\t\twalk\r\n"
    "\t\telse: wait\r\n\telse → rest and\u00A0recover\r\nFeatures:\r\n\tage: numeric\r\n"
    "\tgym: yes, or no",
    HEAD "when place != work and steps <= 100\n  or place = “home” and steps > 100:\n"
         "| age ≤ 40:\n| | gym==yes:walk\n| | gym<>yes:wait\n| age over 40: \"rest and recover\"\n"
         "when state = 2, 3: wait\n",
    HEAD "when place = home:\n age between -1 and 40 and gym = yes: walk\n"
         " else if 40 < age <= 200 or age = 300 to 400: rest and recover\n otherwise: wait\n"
         "when place = work:\n wait\n",
};

START_TEST(spellings_give_the_same_advice) {
    ppr_partitions *written = parse(SPELLINGS[_i]);
    WHOLE_TEXT(text, ppr_partitions_text, written);
    ppr_partitions *sets[] = {written, parse(text)};
    for (size_t i = 0; i < COUNT(sets); i++) {
        ck_assert_uint_eq(ppr_partitions_count(sets[i]), 2);
        for (uint32_t state = 0; state < 4; state++) {
            const bool home = state < 2;
            ck_assert_uint_eq(ppr_partitions_of(sets[i], state), !home);
            ck_assert_uint_eq(advice(sets[i], state, 40, 0), home ? WALK : WAIT);
            ck_assert_uint_eq(advice(sets[i], state, 40, 1), WAIT);
            ck_assert_uint_eq(advice(sets[i], state, 40.5, 0), home ? REST : WAIT);
        }
        ppr_partitions_free(sets[i]);
    }
}
END_TEST

static const char *const MISTAKES[][2] = {
    {"", "line 1: the text lists no actions"},
    {"My plan\n" HEAD, "line 1: expected 'states'"},
    {"actions: a\n\xFF\xFE", "line 2: this is not UTF-8"},
    {"actions: a, b, a", "line 1: action 'a' is given twice"},
    {"actions: a\ndiscount: 0,9", "line 2: '0,9' could be one number or two"},
    {"actions: a\ndiscount: 2", "line 2: the discount is 2"},
    {"states:\n x: number, cut at 2, 1\nactions: a", "line 2: variable 'x': edge 1"},
    {HEAD "actions: run", "line 8: this was already given on line 7"},
    {HEAD "when place = home: wait\n\nwhen steps > 100: walk",
     "line 10: this group overlaps the one on line 8: both cover state 'place = home and steps > "},
    {HEAD "everywhere else: wait\notherwise: walk", "line 9: line 8 already covers"},
    {HEAD "when place = gym: wait", "line 8: 'gym' is not a value of place; the choices are home"},
    {HEAD "when plaec = home: wait", "line 8: 'plaec' is not a state variable"},
    {HEAD "when age > 3: wait", "line 8: age is not a state variable; test it on an indented"},
    {HEAD "when steps > 50: wait", "line 8: states can tell only whether steps is <= or >"},
    {HEAD "when steps is missing: wait", "line 8: steps is never missing"},
    {HEAD "when place = home and place = work: wait", "line 8: no state fits"},
    {HEAD "when place = home,\n  garden: wait", "line 9: 'garden' is not a value"},
    {HEAD "when state = 4: wait", "line 8: there is no state 4"},
    {HEAD "when place = \"home: wait", "line 8: a quotation mark is never closed"},
    {HEAD "when place = home: run", "line 8: 'run' is not an action; the choices are wait, walk"},
    {HEAD "when place = home: walk (surely)", "line 8: expected 'maybe'"},
    {HEAD "when place = home: walk (firmness -1)", "line 8: -1 must be above 0"},
    {HEAD "when place = home:", "line 8: this needs an action"},
    {HEAD "everywhere:\nage > 3: wait", "line 9: expected 'states'"},
    {HEAD "everywhere: wait\n age > 3: wait", "line 9: this is indented under line 8"},
    {HEAD "everywhere:\n  age > 3: wait\n otherwise: walk", "line 10: this does not line up"},
    {HEAD "everywhere:\n age < 30: wait\n age > 30: walk", "line 9: the branches that start here "
                                                           "say nothing of age = 30"},
    {HEAD "everywhere:\n gym = yes: wait", "say nothing of gym = no"},
    {HEAD "everywhere:\n age > 30: wait\n age > 60: walk\n else: wait",
     "line 10: this branch is never taken"},
    {HEAD "everywhere:\n otherwise: wait\n age > 60: walk", "line 10: this branch is never taken"},
    {HEAD "everywhere:\n age > 3: wait\n gym = no: walk", "line 9: the branches that start here "
                                                          "test different features"},
    {HEAD "everywhere:\n gym > 1: wait", "line 9: gym is not a number"},
    {HEAD "everywhere:\n age > old: wait", "line 9: expected a number at 'old"},
    {HEAD "everywhere:\n 5 < age < 5: wait", "line 9: the range from 5 to 5 is empty"},
    {HEAD "never when place = home", "line 8: expected a colon"},
};

START_TEST(mistakes_name_their_line) {
    for (size_t i = 0; i < COUNT(MISTAKES); i++) {
        ppr_partitions *set = nullptr;
        const char *text = MISTAKES[i][0];
        FAILS(ppr_partitions_parse(ctx, text, strlen(text), nullptr, nullptr, &set),
              PPR_ERROR_FORMAT, MISTAKES[i][1]);
        ck_assert_ptr_null(set);
    }
}
END_TEST

START_TEST(uncovered_states_are_listed_and_bans_hold) {
    ppr_partitions *set = parse(HEAD "when place = home and steps > 100: walk\n"
                                     "only when place = home: walk\n"
                                     "never when steps <= 100: rest and recover\n"
                                     "ends when state = 3\ndiscount: 0.5\nhorizon: 7");
    const ppr_domain *domain = ppr_partitions_domain(set);
    const char *allowed = "110111100000";
    for (uint32_t pair = 0; pair < 12; pair++) {
        ck_assert_int_eq(ppr_domain_available(domain, pair / 3, pair % 3), allowed[pair] - '0');
    }
    ck_assert(ppr_domain_discount(domain) == 0.5 && ppr_domain_horizon(domain) == 7);
    WHOLE_TEXT(text, ppr_partitions_text, set);
    ppr_partitions *sets[] = {set, parse(text)};
    for (size_t i = 0; i < COUNT(sets); i++) {
        uint32_t states[4];
        size_t count = 0;
        OK(ppr_partitions_uncovered(ctx, sets[i], states, 4, &count));
        ck_assert(count == 2 && states[0] == 0 && states[1] == 2);
        ck_assert_uint_eq(ppr_partitions_count(sets[i]), 2);
        ck_assert_uint_eq(advice(sets[i], 2, 30, 0), PPR_NONE);
        ck_assert_double_eq(ppr_partitions_firmness(sets[i], 2, 0), 0);
        ppr_partitions_free(sets[i]);
    }
}
END_TEST

START_TEST(firmness_missing_values_and_cuts) {
    ppr_partitions *set = parse(
        HEAD "when state = 0:\n age < 20: walk (maybe)\n age < 40: wait\n age < 60: wait (firmly)\n"
             " age < 80: no advice\n age >= 80: walk (firmness 2.5)\n"
             "when state = 1:\n age < 20: walk\n otherwise: rest and recover\n"
             "when state = 2:\n gym = yes: walk (9 sources)\n gym = no: wait (2 sources)\n"
             "when state = 3:\n gym = yes: wait (5 of 9 sources; 4 for wait)\n"
             " gym = no: walk (8 sources)\n");
    const double firmness[] = {1, 5, 25, 0, 2.5, 0};
    for (uint32_t leaf = 0; leaf < COUNT(firmness); leaf++) {
        ck_assert_double_eq(ppr_partitions_firmness(set, 0, leaf), firmness[leaf]);
    }
    ck_assert_uint_eq(advice(set, 1, NAN, NAN), REST); /* "otherwise" takes the unknown. */
    ck_assert_uint_eq(advice(set, 2, NAN, NAN), WALK); /* Else the counts decide. */
    ck_assert_uint_eq(advice(set, 3, NAN, NAN), WAIT); /* An edited leaf takes all of its own. */
    ppr_partitions *cut = nullptr;
    OK(ppr_partitions_cut(ctx, set, 0, &cut));
    ck_assert_uint_eq(advice(cut, 2, 0, 1), WALK);
    ck_assert_double_eq_tol(ppr_partitions_firmness(cut, 2, 0), 5.0 * 9 / 11, 1e-12);
    ppr_partitions_free(cut);
    ppr_partitions_free(set);
}
END_TEST

START_TEST(a_text_can_use_existing_definitions) {
    ppr_partitions *base = parse("states: home, 0, the park\nfeatures:\n band: <30, 30 or more\n"
                                 "actions: wait, walk (short)\nnever when state = home: wait");
    const ppr_domain *domain = ppr_partitions_domain(base);
    const ppr_variables *features = ppr_partitions_variables(base);
    ppr_partitions *set = nullptr;
    const char *text = "when state = The Park or 0:\n band = <30: walk (short) (firmly)\n"
                       " band is 30 or more: wait\n";
    OK(ppr_partitions_parse(ctx, text, strlen(text), domain, features, &set));
    ck_assert(advice(set, 1, 0, 0) == 1 && advice(set, 2, 1, 0) == 0);
    ck_assert_uint_eq(advice(set, 0, 0, 0), PPR_NONE); /* A name comes before a number. */
    ppr_partitions_free(set);
    static const char *const CONTRADICTIONS[] = {"\nactions: run", "\ndiscount: 0.1", "\nstates: 4",
                                                 "features:\n band: number",
                                                 "\nnever when state = 2: wait"};
    for (size_t i = 0; i < COUNT(CONTRADICTIONS); i++) {
        text = CONTRADICTIONS[i];
        FAILS(ppr_partitions_parse(ctx, text, strlen(text), domain, features, &set),
              PPR_ERROR_MISMATCH, "line 2: ");
    }
    ppr_partitions_free(base);
}
END_TEST

START_TEST(a_very_deep_text_is_read) {
    constexpr int DEPTH = 2000;
    char *text = format("%*s", DEPTH * (DEPTH + 20), "");
    char *end = stpcpy(text, HEAD "everywhere:\n");
    for (int depth = 1; depth <= DEPTH; depth++) {
        *end = ' ';
        end = stpcpy(end + depth, depth < DEPTH ? "otherwise:\n" : "walk\n");
    }
    ppr_partitions *set = parse(text);
    ck_assert_uint_eq(ppr_tree_nodes(ppr_partitions_tree(set, 0)), DEPTH);
    ck_assert_uint_eq(advice(set, 0, 1, 1), WALK);
    ppr_partitions_free(set);
}
END_TEST

/* Slips of the hand: a stretch of the text is lost, or replaced by another. */
START_TEST(damaged_text_is_refused_by_line_or_is_usable) {
    const char *sample = read_file(source_path("examples/data/expert.txt"));
    uint64_t seed = 1;
    for (uint32_t trial = 0; trial < 4000; trial++) {
        const char *whole = trial % 5 < COUNT(SPELLINGS) ? SPELLINGS[trial % 5] : sample;
        const uint32_t length = (uint32_t)strlen(whole);
        const uint32_t at = draw(&seed, length);
        const uint32_t resume = trial % 7 == 0 || at + 9 > length ? length : at + draw(&seed, 9);
        const char *text = format("%.*s%.*s%s", (int)at, whole, (int)draw(&seed, 12),
                                  whole + draw(&seed, length), whole + resume);
        ppr_partitions *set = nullptr;
        if (ppr_partitions_parse(ctx, text, strlen(text), nullptr, nullptr, &set) != PPR_OK) {
            ck_assert_msg(strncmp(ppr_context_error(ctx), "line ", 5) == 0, "%s", text);
            continue;
        }
        WHOLE_TEXT(printed, ppr_partitions_text, set);
        ppr_partitions *again = parse(printed);
        WHOLE_TEXT(reprinted, ppr_partitions_text, again);
        ck_assert_str_eq(printed, reprinted);
        ppr_partitions_free(again);
        ppr_partitions_free(set);
    }
}
END_TEST

static void *allocate_until(void *left, size_t bytes) {
    return (*(int *)left)-- == 0 ? nullptr : malloc(bytes);
}

static void deallocate(void *, void *memory, size_t) {
    free(memory);
}

/* Reads, cuts and prints a text, and learns from sources of its domain. */
static ppr_status use_everything(ppr_context *context, const char *text) {
    ppr_partitions *sets[3] = {};
    ppr_tasks *tasks = nullptr;
    ppr_status status =
        ppr_partitions_parse(context, text, strlen(text), nullptr, nullptr, &sets[0]);
    status = status ? status : ppr_partitions_cut(context, sets[0], 0, &sets[1]);
    status = status ? status : ppr_partitions_text(context, sets[0], nullptr, 0, nullptr);
    status = status ? status : ppr_partitions_dot(context, sets[0], nullptr, 0, nullptr);
    status = status ? status
                    : ppr_tasks_new(context, ppr_partitions_domain(sets[0]),
                                    ppr_partitions_variables(sets[0]), &tasks);
    for (uint32_t i = 0; i < 12; i++) {
        status = status ? status : ppr_tasks_add(tasks, nullptr, (double[]){i, i % 2}, nullptr);
        status = status ? status : ppr_tasks_set_policy(tasks, i, (uint32_t[]){i / 4, i % 2, 0, 0});
    }
    status = status ? status : ppr_partitions_learn(context, tasks, nullptr, &sets[2]);
    ppr_tasks_free(tasks);
    for (size_t i = 0; i < COUNT(sets); i++) {
        ppr_partitions_free(sets[i]);
    }
    return status;
}

START_TEST(any_allocation_may_fail) {
    const char *text = format("%sonly when place = home: walk", SPELLINGS[2]);
    int left = -1;
    ppr_context *context = nullptr;
    DECLARE(ppr_context_options, options);
    options.user = &left;
    options.allocate = allocate_until;
    options.deallocate = deallocate;
    OK(ppr_context_new(&options, &context));
    const uint64_t before = ppr_context_memory(context);
    for (int failing = 0; left < 0; failing++) {
        left = failing;
        const ppr_status status = use_everything(context, text);
        ck_assert_int_eq(status, left < 0 ? PPR_ERROR_MEMORY : PPR_OK);
        ck_assert_uint_eq(ppr_context_memory(context), before);
    }
    ppr_context_free(context);
}
END_TEST

START_TEST(coach_from_tree_advises_and_reports) {
    char *out = nullptr;
    char *err = nullptr;
    const char *coach = format("coach_from_tree '%s'", source_path("examples/data/expert.txt"));
    ck_assert_int_eq(run_command(format("%s age=67 'has a dog = No' job=desk", coach), &out, &err),
                     0);
    CONTAINS(out, "time = morning and place = home and steps so far <= 2000: suggest a stretch\n");
    CONTAINS(out, "time = night and place = home and steps so far <= 2000: wait\n");
    ck_assert_int_eq(run_command(format("%s --method ppr age=30 job=desk", coach), &out, &err), 0);
    CONTAINS(out, "time = morning and place = work and steps so far > 8000: suggest a walk\n");
    ck_assert_int_ne(run_command(format("%s job=chef", coach), &out, &err), 0);
    CONTAINS(err, "job has no value 'chef'");
    ck_assert_int_ne(run_command(format("%s weight=3", coach), &out, &err), 0);
    CONTAINS(err, "'weight=3'");

    coach = format("coach_from_tree '%s'", write_file("plan", HEAD "when place = home: walk"));
    ck_assert_int_eq(run_command(coach, &out, &err), 0);
    CONTAINS(out, "No group covers 2 states");
    CONTAINS(out, "place = work and steps > 100: no advice\n");
    write_file("plan", HEAD "when place = home: walk\neverywhere: wait");
    ck_assert_int_ne(run_command(coach, &out, &err), 0);
    CONTAINS(err, "plan: line 9: this group overlaps the one on line 8");
}
END_TEST

START_TEST(coach_from_tree_saves_its_library) {
    const char *path = scratch_path("library");
    const char *coach = format("coach_from_tree '%s' --save '%s'",
                               write_file("plan", HEAD "everywhere: walk"), path);
    char *err = nullptr;
    ck_assert_int_eq(run_command(format("%s --text", coach), nullptr, &err), 1);
    CONTAINS(err, "none for --save");
    ck_assert_int_eq(run_command(coach, nullptr, &err), 0);
    ppr_library *library = nullptr;
    ppr_learner *learner = nullptr;
    uint32_t action = PPR_NONE;
    OK(ppr_library_load(ctx, path, &library));
    OK(ppr_learner_new(ctx, library, nullptr, 0, &learner));
    OK(ppr_learner_advise(learner, 3, &action));
    ck_assert_uint_eq(action, WALK);
    ppr_learner_free(learner);
    ppr_library_free(library);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, spellings_give_the_same_advice, 0, COUNT(SPELLINGS));
    tcase_add_test(tests, mistakes_name_their_line);
    tcase_add_test(tests, uncovered_states_are_listed_and_bans_hold);
    tcase_add_test(tests, firmness_missing_values_and_cuts);
    tcase_add_test(tests, a_text_can_use_existing_definitions);
    tcase_add_test(tests, a_very_deep_text_is_read);
    tcase_add_test(tests, damaged_text_is_refused_by_line_or_is_usable);
    tcase_add_test(tests, any_allocation_may_fail);
    tcase_add_test(tests, coach_from_tree_advises_and_reports);
    tcase_add_test(tests, coach_from_tree_saves_its_library);
}
