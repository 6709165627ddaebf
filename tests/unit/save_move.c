/* Moving a learner to a rebuilt library. */
#include "support/saved.h"
#include "support/support.h"
#include "support/worlds.h"

#include <math.h>
#include <stdlib.h>

/* SAMPLE_TEXT's definitions in another order, with a new label, action and feature. */
static const char REORDERED[] = "states:\n"
                                "    steps: number, cut at 2000, or missing\n"
                                "    time: bed, noon, night, morning, evening\n"
                                "features:\n"
                                "    height: number\n"
                                "    job: retired, student, desk, on foot\n"
                                "    dog: no, yes\n"
                                "    age: number\n"
                                "actions: stretch, dance, wait, walk\n"
                                "discount: 0.9\n"
                                "never when time = night: walk\n"
                                "ends when time = bed\n";

/* Where SAMPLE_TEXT's states and actions are in it. */
static const uint32_t STATE_AT[] = {3, 8, 13, 4, 9, 14, 2, 7, 12, 0, 5, 10};
static const uint32_t ACTION_AT[] = {2, 3, 0};

static const char *replaced(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    ck_assert_ptr_nonnull(at);
    return format("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static ppr_status move_to(const ppr_learner *learner, const char *text, const char *method,
                          const double *features, ppr_learner **moved) {
    ppr_library *library = sample_library(ctx, text, method, false);
    const ppr_status status = ppr_learner_move(learner, library, features, moved);
    ppr_library_free(library);
    return status;
}

static ppr_learner *experienced(const char *text, const char *method) {
    ppr_library *library = sample_library(ctx, text, method, false);
    ppr_learner *learner = sample_learner(ctx, library, 300);
    ppr_library_free(library);
    return learner;
}

/* A task set whose only task is all that a learner has of its own. */
static ppr_tasks *exported(ppr_learner *learner) {
    const ppr_library *library = ppr_learner_library(learner);
    ppr_tasks *tasks = nullptr;
    OK(ppr_tasks_new(ctx, ppr_library_domain(library), ppr_library_variables(library), &tasks));
    OK(ppr_learner_export(learner, tasks, nullptr, nullptr));
    return tasks;
}

static void assert_same_counts(const ppr_experience *old, const ppr_experience *new) {
    ck_assert_uint_eq(ppr_experience_count(old), ppr_experience_count(new));
    for (uint32_t i = 0; i < ppr_experience_count(old); i++) {
        DECLARE(ppr_tally, a);
        DECLARE(ppr_tally, b);
        OK(ppr_experience_tally(ctx, old, i, &a));
        OK(ppr_experience_tally(ctx, new, i, &b));
        ck_assert(STATE_AT[a.state] == b.state && ACTION_AT[a.action] == b.action &&
                  a.rewards == b.rewards && a.moves == b.moves && a.mean == b.mean &&
                  a.squares == b.squares);
        uint32_t next[2][32];
        uint64_t counts[2][32];
        size_t count = 0;
        OK(ppr_experience_successors(ctx, old, i, next[0], nullptr, counts[0], nullptr, 32,
                                     &count));
        OK(ppr_experience_successors(ctx, new, i, next[1], nullptr, counts[1], nullptr, 32,
                                     &count));
        for (size_t k = 0; k < count; k++) {
            ck_assert(counts[0][k] == counts[1][k] &&
                      next[1][k] == (next[0][k] == PPR_END ? PPR_END : STATE_AT[next[0][k]]));
        }
    }
}

/* Every open decision takes its reward, or has had it, in both alike. */
static void assert_same_open_decisions(ppr_learner *old, ppr_learner *new) {
    ck_assert_uint_gt(ppr_learner_pending(old), 0);
    DECLARE(ppr_outcome, outcome);
    outcome.parts = PPR_PART_REWARD;
    for (outcome.id = 1; outcome.id < 200; outcome.id++) {
        ck_assert_uint_eq(ppr_learner_pending(old), ppr_learner_pending(new));
        ck_assert_int_eq(ppr_learner_observe(old, &outcome), ppr_learner_observe(new, &outcome));
    }
}

START_TEST(every_method_moves_and_goes_on) {
    const char *method = ppr_context_method(ctx, (uint32_t)_i)->name;
    ppr_learner *old = experienced(SAMPLE_TEXT, method);
    ppr_learner *new = nullptr;
    OK(move_to(old, REORDERED, method, nullptr, &new));
    assert_same_open_decisions(old, new);
    ppr_tasks *tasks[] = {exported(old), exported(new)};
    const ppr_experience *counts[2];
    OK(ppr_tasks_experience(tasks[0], 0, &counts[0]));
    OK(ppr_tasks_experience(tasks[1], 0, &counts[1]));
    assert_same_counts(counts[0], counts[1]);
    const double *features = ppr_tasks_features(tasks[1], 0);
    ck_assert(isnan(features[0]) && features[1] == 0 && features[2] == 0 && isnan(features[3]));

    /* It acts in mid-episode, and can be saved like any other. */
    const saved data = bytes_of(ctx, LEARNER, new);
    ppr_learner *loaded = nullptr;
    OK(ppr_learner_from_bytes(ctx, ppr_learner_library(new), data.bytes, data.length, &loaded));
    uint64_t last_id[2] = {};
    for (uint64_t state = 1, call = 0; call < 100; call++) {
        const uint64_t bits = next_bits(&state);
        const answer a = random_call(new, bits, &last_id[0]);
        const answer b = random_call(loaded, bits, &last_id[1]);
        ck_assert(a.status == b.status && a.action == b.action &&
                  !(a.probability != b.probability && a.reason != PPR_REASON_HUMAN));
    }
    ck_assert_uint_gt(last_id[0], 80);
    free(data.bytes);
    ppr_tasks_free(tasks[0]);
    ppr_tasks_free(tasks[1]);
    ppr_learner_free(loaded);
    ppr_learner_free(old);
    ppr_learner_free(new);
}

START_TEST(values_and_rules_follow_their_names) {
    ppr_learner *old = experienced(SAMPLE_TEXT, "q");
    ppr_learner *new = nullptr;
    OK(move_to(old, REORDERED, "q:alpha=0.5", (double[]){170, NAN, 1, NAN}, &new));
    for (uint32_t state = 0; state < 6; state++) {
        double before[3];
        double after[4];
        OK(ppr_learner_values(old, state, before));
        OK(ppr_learner_values(new, STATE_AT[state], after));
        for (uint32_t action = 0; action < 3; action++) {
            ck_assert_double_eq(before[action], after[ACTION_AT[action]]);
        }
        ck_assert_double_eq(after[1], 0);
    }
    DECLARE(ppr_learner_options, rules);
    OK(ppr_learner_rules(new, &rules));
    ck_assert(rules.idle_action == 2 && rules.budget == 3 && rules.nudge_floor == 0.1);
    ck_assert_mem_eq(rules.costs, ((double[]){0.03125, 0, 0, 0.0625}), 4 * sizeof(double));
    ppr_tasks *tasks = exported(new);
    ck_assert_mem_eq(ppr_tasks_features(tasks, 0), ((double[]){170, 0, 1}), 3 * sizeof(double));
    ppr_tasks_free(tasks);
    ppr_learner_free(old);
    ppr_learner_free(new);
}

START_TEST(the_budget_stays_spent) {
    ppr_learner *old = experienced(SAMPLE_TEXT, "q");
    ppr_learner *new = nullptr;
    DECLARE(ppr_decision, decision);
    OK(ppr_learner_begin_episode(old));
    for (int nudge = 0; nudge < 3; nudge++) {
        OK(ppr_learner_record(old, 0, 1, &decision));
    }
    const uint64_t last_id = decision.id;
    OK(move_to(old, REORDERED, "q", nullptr, &new));
    OK(ppr_learner_act(new, STATE_AT[0], nullptr, &decision));
    ck_assert(decision.id == last_id + 1 && decision.action == 2 && decision.probability == 1);
    ppr_learner_free(old);
    ppr_learner_free(new);
}

START_TEST(a_new_variable_was_missing_and_a_banned_action_is_left_behind) {
    ppr_learner *old = experienced(SAMPLE_TEXT, "thompson");
    ppr_learner *new = nullptr;
    const char *text =
        replaced(SAMPLE_TEXT, "features:", "    rain: no, yes, or missing\nfeatures:");
    OK(move_to(old, replaced(text, "night: walk", "night: walk, stretch"), "thompson", nullptr,
               &new));
    ppr_tasks *tasks[] = {exported(old), exported(new)};
    const ppr_experience *counts[2];
    OK(ppr_tasks_experience(tasks[0], 0, &counts[0]));
    OK(ppr_tasks_experience(tasks[1], 0, &counts[1]));
    uint32_t banned = 0;
    for (uint32_t i = 0; i < ppr_experience_count(counts[0]); i++) {
        DECLARE(ppr_tally, tally);
        OK(ppr_experience_tally(ctx, counts[0], i, &tally));
        const bool gone = tally.state / 3 == 2 && tally.action == 2;
        ck_assert(gone ==
                  (ppr_experience_find(counts[1], 3 * tally.state + 2, tally.action) == PPR_NONE));
        banned += gone;
    }
    ck_assert_uint_gt(banned, 0);
    ppr_tasks_free(tasks[0]);
    ppr_tasks_free(tasks[1]);
    ppr_learner_free(old);
    ppr_learner_free(new);
}

START_TEST(a_mismatch_is_refused_by_name) {
    static const char *const changes[][3] = {
        {"cut at 2000", "cut at 2500", "'steps': its bin edges have changed"},
        {"cut at 2000", "cut at 2000, 9000", "'steps': its bin edges have changed"},
        {", or missing", "", "'steps': it can no longer be missing"},
        {"number, cut at 2000", "few, many", "'steps': it is no longer numeric"},
        {"morning, evening", "morning, Evening", "'time': the label 'evening' is gone"},
        {"steps:", "paces:", "the state variable 'steps' is gone"},
        {"features:", "    rain: no, yes\nfeatures:", "'rain' is new and may not be missing"},
        {"stretch, dance", "dance", "the action 'stretch' is gone"},
        {"retired, ", "", "'job': the learner's label 'retired' is gone"},
        {"dog: no, yes", "dog: number", "the feature 'dog' is no longer nominal"},
        {"0.9", "0.5", "the discount was 0.9, and now is 0.5"},
    };
    ppr_learner *old = experienced(SAMPLE_TEXT, "q");
    ppr_learner *new = nullptr;
    for (size_t i = 0; i < COUNT(changes); i++) {
        FAILS(move_to(old, replaced(REORDERED, changes[i][0], changes[i][1]), "q", nullptr, &new),
              PPR_ERROR_MISMATCH, changes[i][2]);
    }
    FAILS(move_to(old, REORDERED, "ppr", nullptr, &new), PPR_ERROR_MISMATCH,
          "the method was 'q', and now is 'ppr'");
    FAILS(move_to(old, REORDERED, "q", (double[]){1, 9, 0, 0}, &new), PPR_ERROR_INVALID,
          "job is 9");
    ck_assert_ptr_null(new);
    OK(move_to(old, replaced(REORDERED, "retired, ", ""), "q", (double[]){NAN, 0, NAN, NAN}, &new));
    ppr_learner_free(old);
    ppr_learner_free(new);
}

START_TEST(named_states_go_by_name_and_numbered_ones_must_stay) {
    const char *rest = "features:\n  age: number\n  dog: yes, no\n  job: a, b, c\n"
                       "actions: wait, walk, stretch\nhorizon: 5\n";
    ppr_learner *old = experienced(format("states: home, work\n%s", rest), "q");
    ppr_learner *new = nullptr;
    FAILS(move_to(old, format("states: home, gym\n%s", rest), "q", nullptr, &new),
          PPR_ERROR_MISMATCH, "the state 'work' is gone");
    FAILS(move_to(old, format("states: 2\n%s", rest), "q", nullptr, &new), PPR_ERROR_MISMATCH,
          "defined by names, and now are by numbers");
    OK(move_to(old, format("states: gym, work, home\n%s", rest), "q", nullptr, &new));
    double values[2][3];
    OK(ppr_learner_values(old, 0, values[0]));
    OK(ppr_learner_values(new, 2, values[1]));
    ck_assert(values[0][0] > 0 && values[0][0] == values[1][0]);
    ppr_learner_free(old);
    ppr_learner_free(new);
    old = experienced(format("states: 2\n%s", rest), "q");
    FAILS(move_to(old, format("states: 3\n%s", rest), "q", nullptr, &new), PPR_ERROR_MISMATCH,
          "no names to match them by");
    ppr_learner_free(old);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_method_moves_and_goes_on, 0, built_in_methods());
    tcase_add_test(tests, values_and_rules_follow_their_names);
    tcase_add_test(tests, the_budget_stays_spent);
    tcase_add_test(tests, a_new_variable_was_missing_and_a_banned_action_is_left_behind);
    tcase_add_test(tests, a_mismatch_is_refused_by_name);
    tcase_add_test(tests, named_states_go_by_name_and_numbered_ones_must_stay);
}
