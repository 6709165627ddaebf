/* coach_step and embedded, run as their users run them. */
#include "support/saved.h"
#include "support/support.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char *output;
static char *errors;

static const char *save_library(const char *name, const char *text, const char *method) {
    ppr_library *library = sample_library(ctx, text, method, true);
    OK(ppr_library_save(ctx, library, scratch_path(name)));
    ppr_library_free(library);
    return scratch_path(name);
}

static int step(const char *words) {
    return run_command(format("cd '%s' && \"$step\" library ann %s", scratch_path(""), words),
                       &output, &errors);
}

static void succeeds(const char *words, const char *answer_has) {
    ck_assert_msg(step(words) == 0, "%s: %s", words, errors);
    CONTAINS(output, answer_has);
}

static void start_ann(void) {
    const char *build = getenv("PPR_BUILD_DIR");
    char *program = realpath(format("%s/examples/coach_step", build ? build : "build"), nullptr);
    ck_assert(program != nullptr && setenv("step", program, 1) == 0);
    free(program);
    save_library("library", SAMPLE_TEXT, nullptr);
    succeeds("start age=67 dog=yes --seed 1", "{\"pending\": 0}\n");
}

static saved contents_of(const char *path) {
    struct stat facts = {};
    ck_assert_int_eq(stat(path, &facts), 0);
    return (saved){(uint8_t *)read_file(path), (size_t)facts.st_size};
}

static bool is_same(saved a, saved b) {
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static void refuses(const char *words, int status, const char *message) {
    const saved before = contents_of(scratch_path("ann"));
    ck_assert_int_eq(step(words), status);
    CONTAINS(errors, message);
    ck_assert_str_eq(output, "");
    ck_assert(is_same(before, contents_of(scratch_path("ann"))));
}

START_TEST(the_program_does_what_the_library_does) {
    start_ann();
    ppr_library *library = nullptr;
    ppr_learner *learner = nullptr;
    OK(ppr_library_load(ctx, scratch_path("library"), &library));
    OK(ppr_learner_new(ctx, library, (double[]){67, 0, NAN}, 1, &learner));
    OK(ppr_learner_begin_episode(learner));
    DECLARE(ppr_decision, decision);
    DECLARE(ppr_outcome, outcome);
    for (int id = 1; id <= 5; id++) {
        OK(ppr_learner_act(learner, 1, nullptr, &decision));
        succeeds("decide time=morning steps=2001",
                 format("{\"id\": %d, \"action\": \"%s\"", id,
                        ppr_domain_action_name(ppr_library_domain(library), decision.action)));
        CONTAINS(output, format("\"probability\": %.17g,", decision.probability));
        outcome.id = decision.id;
        outcome.reward = -id;
        outcome.next_state = 5;
        OK(ppr_learner_observe(learner, &outcome));
        succeeds(format("outcome --id %d --reward -%d time=evening", id, id), "\"pending\": 0");
    }
    const saved expected = bytes_of(ctx, LEARNER, learner);
    ck_assert(is_same(expected, contents_of(scratch_path("ann"))));
    free(expected.bytes);
    ppr_learner_free(learner);
    ppr_library_free(library);
}

START_TEST(rules_last_and_a_human_may_step_in) {
    start_ann();
    succeeds(
        "decide time=morning --idle wait --floor 0.25 --ceiling 0.25 --budget 2 --costs walk=0.1",
        "\"wait\": 0.75,");
    succeeds("decide time=morning --new-episode --unavailable walk --window 4",
             "{\"wait\": 0.75, \"walk\": 0, \"stretch\": 0.25}");
    succeeds("decide time=morning --human walk --new-episode",
             "\"reason\": \"human\", \"probability\": null");
    succeeds("decide time=evening --human stretch --after 3", "\"pending\": 4");
    succeeds("decide time=evening", "\"wait\", \"reason\": \"forced\", \"probability\": 1,");
    succeeds("outcome --id 3 --reward 1", "\"pending\": 3");
    refuses("outcome --id 3 --reward 1", 3, "already been reported");
    refuses("outcome --id 1 --reward 1", 4, "no longer among the last 4");
    succeeds("outcome --id 5 --reward 1 --ending terminal", "\"pending\": 2");
    succeeds("decide time=morning", "\"wait\": 0.75,");
}

START_TEST(bad_input_is_named_and_changes_nothing) {
    start_ann();
    refuses("start", 1, "ann has already been started");
    refuses("decide time=noon", 1, "time has no value 'noon'");
    refuses("decide tiem=night", 1, "these names: time, steps");
    refuses("decide steps=3", 1, "time is missing");
    refuses("decide time=bed --idle wait --budget 9", 1, "it is terminal");
    refuses("decide time=night --human walk", 1, "'walk' is not available");
    refuses("decide time=night --unavailable swim", 1, "no action 'swim'");
    refuses("decide time=night --idle wait --floor 2", 1, "the floor 2");
    refuses("decide time=night --reward 1", 1, "with outcome, not with decide");
    refuses("outcome --id 1 --reward 1", 1, "no such decision");
    refuses("outcome --reward 1", 1, "needs --id");
    refuses("outcome --id 1 --ending over", 1, "not 'over'");
    refuses("act", 1, "'act' is not");
    ck_assert_int_eq(remove(scratch_path("ann")), 0);
    ck_assert_int_eq(step("decide time=night"), 1);
    CONTAINS(errors, "cannot open ann");
}

START_TEST(a_person_moves_to_a_rebuilt_library) {
    start_ann();
    succeeds("decide time=night", "\"id\": 1,");
    save_library("rebuilt",
                 "states:\n  steps: number, cut at 2000, or missing\n"
                 "  time: night, bed, evening, morning\nfeatures:\n  dog: no, yes\n"
                 "actions: \"a \\\"dance\\\"\", walk, stretch, wait\ndiscount: 0.9\nhorizon: 6\n",
                 nullptr);
    succeeds("move --to rebuilt", "\"pending\": 1");
    refuses("decide time=night", 1, "belongs to another library");
    ck_assert_int_eq(rename(scratch_path("rebuilt"), scratch_path("library")), 0);
    succeeds("outcome --id 1 --reward 1 time=morning", "\"pending\": 0");
    succeeds("decide time=night", "{\"a \\u0022dance\\u0022\": ");
}

START_TEST(with_one_state_a_reward_is_a_whole_outcome) {
    start_ann();
    ck_assert_int_eq(remove(scratch_path("ann")), 0);
    save_library("library", "actions: wait, walk, stretch\nhorizon: 3\n", nullptr);
    succeeds("start", "\"pending\": 0");
    succeeds("decide", "\"pending\": 1");
    succeeds("decide --after 1", "\"pending\": 2");
    succeeds("outcome --id 1 --reward 1", "\"pending\": 1");
    succeeds("outcome --id 2 --reward 1", "\"pending\": 0");
}

START_TEST(calls_at_once_lose_nothing) {
    start_ann();
    ck_assert_int_eq(
        run_command(
            format("cd '%s'; for i in $(seq 40); do \"$step\" library ann decide time=night "
                   "& done | cut -d, -f1 | sort -u | wc -l",
                   scratch_path("")),
            &output, &errors),
        0);
    ck_assert_str_eq(output, "40\n");
    succeeds("decide time=night", "\"pending\": 41");
}

static double now(void) {
    struct timespec time = {};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Kills one `decide` after a delay, and returns whether it had answered. */
static bool decide_until(double seconds) {
    extern char **environ;
    char *arguments[] = {getenv("step"),
                         (char *)scratch_path("library"),
                         (char *)scratch_path("ann"),
                         "decide",
                         "time=morning",
                         nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, write_file(".answer", ""), O_WRONLY,
                                     0);
    pid_t child = 0;
    const int failure = arguments[0] == nullptr ||
                        posix_spawn(&child, arguments[0], &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    ck_assert_int_eq(failure, 0);
    if (seconds < 1) {
        nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, nullptr);
        kill(child, SIGKILL);
    }
    int status = 0;
    ck_assert(waitpid(child, &status, 0) == child);
    ck_assert(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return read_file(scratch_path(".answer"))[0] != '\0';
}

/* The delays close in on the moment of saving, however quick or busy the machine is. */
START_TEST(a_kill_at_any_moment_leaves_the_old_state_or_the_new) {
    /* A kill does not lose what the system holds, so waiting for a disk would show nothing more. */
    if (access("/dev/shm", W_OK) == 0) {
        setenv("TMPDIR", "/dev/shm", 0);
    }
    start_ann();
    succeeds("decide time=morning --window 4", "");
    ppr_library *library = nullptr;
    ppr_learner *twin = nullptr;
    OK(ppr_library_load(ctx, scratch_path("library"), &library));
    double typical = -now();
    ck_assert(decide_until(1));
    typical += now();
    OK(ppr_learner_load(ctx, library, scratch_path("ann"), &twin));
    uint32_t saves = 0;
    uint32_t drafts = 0;
    for (uint64_t state = 1, kills = 0; kills < 1000; kills++) {
        const saved before = contents_of(scratch_path("ann"));
        const bool answered = decide_until(typical * 0x1p-63 * (double)next_bits(&state));
        const saved after = contents_of(scratch_path("ann"));
        drafts += access(scratch_path("ann.ppr-draft"), F_OK) == 0;
        typical *= is_same(before, after) ? 1.05 : 1 / 1.05;
        if (answered || !is_same(before, after)) {
            DECLARE(ppr_decision, decision);
            OK(ppr_learner_act(twin, 2, nullptr, &decision));
            const saved expected = bytes_of(ctx, LEARNER, twin);
            ck_assert(is_same(after, expected));
            free(expected.bytes);
            saves++;
        }
    }
    printf("1000 kills: %u after saving; a draft was left after %u\n", saves, drafts);
    ck_assert(saves > 300 && saves < 700);
    ck_assert(decide_until(1));
    ck_assert_int_eq(run_command(format("ls '%s'", scratch_path("")), &output, nullptr), 0);
    ck_assert_str_eq(output, "ann\nlibrary\n");
    ppr_learner_free(twin);
    ppr_library_free(library);
}

START_TEST(the_embedded_example_allocates_nothing_after_setting_up) {
    ck_assert_msg(run_command("embedded", &output, &errors) == 0, "%s%s", output, errors);
    CONTAINS(output, "month 12: ");
    CONTAINS(output, "allocations after set-up: 0\n");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_program_does_what_the_library_does);
    tcase_add_test(tests, rules_last_and_a_human_may_step_in);
    tcase_add_test(tests, bad_input_is_named_and_changes_nothing);
    tcase_add_test(tests, a_person_moves_to_a_rebuilt_library);
    tcase_add_test(tests, with_one_state_a_reward_is_a_whole_outcome);
    tcase_add_test(tests, calls_at_once_lose_nothing);
    tcase_add_test(tests, a_kill_at_any_moment_leaves_the_old_state_or_the_new);
    tcase_add_test(tests, the_embedded_example_allocates_nothing_after_setting_up);
}
