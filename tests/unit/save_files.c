/* Replacing files: modes, links, failed writes and several writers at once. */
#include "support/saved.h"
#include "support/support.h"
#include "support/worlds.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static mode_t mode_of(const char *path) {
    struct stat facts = {};
    ck_assert_int_eq(lstat(path, &facts), 0);
    return facts.st_mode;
}

static const char *listing(void) {
    char *output = nullptr;
    ck_assert_int_eq(run_command(format("ls '%s'", scratch_path("")), &output, nullptr), 0);
    return output;
}

static void assert_loads(saved_kind kind, const char *path) {
    void *handle = nullptr;
    OK(any_load(ctx, kind, nullptr, path, &handle));
    any_free(kind, handle);
}

START_TEST(a_new_file_is_private_and_an_old_one_keeps_its_mode) {
    ppr_tree *tree = sample_of(ctx, TREE);
    const char *path = scratch_path("tree");
    umask(0);
    OK(ppr_tree_save(ctx, tree, path));
    ck_assert_uint_eq(mode_of(path) & 0777U, 0600);
    ck_assert_int_eq(chmod(path, 0640), 0);
    umask(077);
    OK(ppr_tree_save(ctx, tree, path));
    ck_assert_uint_eq(mode_of(path) & 0777U, 0640);
    ppr_tree_free(tree);
}

START_TEST(a_link_stays_a_link) {
    ppr_tree *tree = sample_of(ctx, TREE);
    write_file("real", "old");
    ck_assert_int_eq(symlink("real", scratch_path("link")), 0);
    OK(ppr_tree_save(ctx, tree, scratch_path("link")));
    ck_assert(S_ISLNK(mode_of(scratch_path("link"))));
    assert_loads(TREE, scratch_path("real"));
    ppr_tree_free(tree);
}

START_TEST(a_bare_name_is_in_the_current_folder) {
    ppr_tree *tree = sample_of(ctx, TREE);
    ck_assert_int_eq(chdir(scratch_path("")), 0);
    OK(ppr_tree_save(ctx, tree, "tree"));
    assert_loads(TREE, scratch_path("tree"));
    ppr_tree_free(tree);
}

START_TEST(an_abandoned_draft_is_cleared_away) {
    ppr_tree *tree = sample_of(ctx, TREE);
    ck_assert_int_eq(chmod(write_file("tree.ppr-draft", "half a fi"), 0666), 0);
    OK(ppr_tree_save(ctx, tree, scratch_path("tree")));
    ck_assert_str_eq(listing(), "tree\n");
    ck_assert_uint_eq(mode_of(scratch_path("tree")) & 0077U, 0);
    ppr_tree_free(tree);
}

START_TEST(bad_paths_are_named) {
    ppr_tree *tree = sample_of(ctx, TREE);
    ppr_tree *loaded = nullptr;
    ck_assert_int_eq(mkfifo(scratch_path("pipe"), 0600), 0);
    FAILS(ppr_tree_save(ctx, tree, scratch_path("no/tree")), PPR_ERROR_FILE,
          "no/tree: No such file");
    FAILS(ppr_tree_save(ctx, tree, scratch_path("")), PPR_ERROR_FILE, "not a regular file");
    FAILS(ppr_tree_save(ctx, tree, scratch_path("pipe")), PPR_ERROR_FILE, "not a regular file");
    FAILS(ppr_tree_save(ctx, tree, ""), PPR_ERROR_FILE, "the path is empty");
    FAILS(ppr_tree_save(ctx, tree, format("%5000d", 1)), PPR_ERROR_FILE, "too long");
    FAILS(ppr_tree_load(ctx, scratch_path("none"), &loaded), PPR_ERROR_FILE, "none: No such file");
    FAILS(ppr_tree_load(ctx, scratch_path(""), &loaded), PPR_ERROR_FILE, "Is a directory");
    ppr_tree_free(tree);
}

START_TEST(a_pipe_can_be_loaded) {
    ppr_tree *tree = sample_of(ctx, TREE);
    const saved data = bytes_of(ctx, TREE, tree);
    int ends[2];
    ck_assert(pipe(ends) == 0 && write(ends[1], data.bytes, data.length) > 0);
    close(ends[1]);
    assert_loads(TREE, format("/dev/fd/%d", ends[0]));
    close(ends[0]);
    free(data.bytes);
    ppr_tree_free(tree);
}

/* A task set that takes about 8 bytes for each of its states. */
static ppr_tasks *bulky_tasks(uint32_t states) {
    ppr_tasks *tasks = blank_tasks(states, 1, 0.5);
    double *q = zeros(states, sizeof *q);
    for (uint32_t state = 0; state < states; state++) {
        q[state] = state;
    }
    OK(ppr_tasks_add(tasks, nullptr, nullptr, nullptr));
    OK(ppr_tasks_set_values(tasks, 0, q));
    free(q);
    return tasks;
}

START_TEST(a_write_that_fails_anywhere_leaves_the_old_file) {
    ppr_tasks *tasks = bulky_tasks(30000);
    const saved data = bytes_of(ctx, TASKS, tasks);
    const char *path = write_file("tasks", "old");
    struct rlimit usual = {};
    ck_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    for (size_t missing = 1; missing <= data.length; missing += missing < 9 ? 1 : 9973) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){data.length - missing, usual.rlim_max});
        const ppr_status status = ppr_tasks_save(tasks, path);
        setrlimit(RLIMIT_FSIZE, &usual);
        FAILS(status, PPR_ERROR_FILE, "tasks: File too large");
        ck_assert_str_eq(read_file(path), "old");
    }
    ck_assert_str_eq(listing(), "tasks\n");
    free(data.bytes);
    ppr_tasks_free(tasks);
}

static ppr_status cancel_when_asked(void *asked, const char *, uint64_t, uint64_t) {
    return *(bool *)asked ? PPR_ERROR_CANCELLED : PPR_OK;
}

START_TEST(a_long_save_or_load_can_be_cancelled) {
    bool asked = false;
    DECLARE(ppr_context_options, options);
    options.user = &asked;
    options.progress = cancel_when_asked;
    ppr_context *usual = ctx;
    OK(ppr_context_new(&options, &ctx));
    ppr_tasks *tasks = bulky_tasks(2200000);
    ppr_tasks *loaded = nullptr;
    const char *path = scratch_path("tasks");
    OK(ppr_tasks_save(tasks, path));
    asked = true;
    ck_assert_int_eq(ppr_tasks_save(tasks, path), PPR_ERROR_CANCELLED);
    ck_assert_int_eq(ppr_tasks_load(ctx, path, &loaded), PPR_ERROR_CANCELLED);
    ppr_tasks_free(tasks);
    ppr_context_free(ctx);
    ctx = usual;
    assert_loads(TASKS, path);
    ck_assert_str_eq(listing(), "tasks\n");
}

START_TEST(writers_of_one_path_never_mix_their_bytes) {
    const char *path = scratch_path("tasks");
    pid_t writers[4];
    for (uint32_t i = 0; i < COUNT(writers); i++) {
        ppr_tasks *tasks = bulky_tasks(10000 * (i + 1));
        writers[i] = fork();
        for (int round = 0; writers[i] == 0; round++) {
            ppr_tasks *loaded = nullptr;
            if (round == 15 || ppr_tasks_save(tasks, path) != PPR_OK ||
                ppr_tasks_load(ctx, path, &loaded) != PPR_OK) {
                _exit(round == 15 ? 0 : 1);
            }
        }
        ppr_tasks_free(tasks);
    }
    for (uint32_t i = 0; i < COUNT(writers); i++) {
        int status = -1;
        ck_assert(waitpid(writers[i], &status, 0) == writers[i] && status == 0);
    }
    ck_assert_str_eq(listing(), "tasks\n");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_new_file_is_private_and_an_old_one_keeps_its_mode);
    tcase_add_test(tests, a_link_stays_a_link);
    tcase_add_test(tests, a_bare_name_is_in_the_current_folder);
    tcase_add_test(tests, an_abandoned_draft_is_cleared_away);
    tcase_add_test(tests, bad_paths_are_named);
    tcase_add_test(tests, a_pipe_can_be_loaded);
    tcase_add_test(tests, a_write_that_fails_anywhere_leaves_the_old_file);
    tcase_add_test(tests, a_long_save_or_load_can_be_cancelled);
    tcase_add_test(tests, writers_of_one_path_never_mix_their_bytes);
}
