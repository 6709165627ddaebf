/* The tutorials show the code that is compiled, and their commands print what they promise. */
#include "support/support.h"

#include <fnmatch.h>

static const char *const NAMES[] = {"research", "trial", "app"};

static char *page(const char *name) {
    return read_file(source_path(format("docs/tutorial-%s.md", name)));
}

/* The next block in this language after `*at`, which moves past it; or null. */
static char *next_block(const char **at, const char *language) {
    const char *fence = format("\n```%s\n", language);
    const char *start = strstr(*at, fence);
    if (start == nullptr) {
        return nullptr;
    }
    start += strlen(fence);
    *at = strstr(start, "\n```\n");
    ck_assert_ptr_nonnull(*at);
    return format("%.*s", (int)(*at - start), start);
}

/* Whole lines, each between two line ends and without its indentation. */
static char *unindented(const char *text) {
    char *lines = format("\n%s\n", text);
    char *to = lines + 1;
    for (const char *from = to; *from != '\0'; from++) {
        if (*from != ' ' || to[-1] != '\n') {
            *to++ = *from;
        }
    }
    *to = '\0';
    return lines;
}

/* Runs a script in the test's own folder, where `examples` is the project's. */
static int run_script(const char *script, char **output, char **errors) {
    const char *path = write_file(
        "script", format("command -v gnuplot >/dev/null || gnuplot() { :; }\n%s\n", script));
    return run_command(format("cd '%s' && ln -sfn '%s' examples && sh -e '%s'", scratch_path(""),
                              source_path("examples"), path),
                       output, errors);
}

/* Runs all of a page's commands, and then some more. */
static int follow(const char *name, const char *more, char **output, char **errors) {
    const char *script = "";
    const char *at = page(name);
    for (const char *block = next_block(&at, "sh"); block; block = next_block(&at, "sh")) {
        script = format("%s%s\n", script, block);
    }
    return run_script(format("%s%s", script, more), output, errors);
}

START_TEST(each_block_of_code_is_in_the_program) {
    const char *program =
        unindented(read_file(source_path(format("examples/tutorial_%s.c", NAMES[_i]))));
    const char *at = page(NAMES[_i]);
    int blocks = 0;
    for (const char *block = next_block(&at, "c"); block; block = next_block(&at, "c"), blocks++) {
        CONTAINS(program, unindented(block));
    }
    ck_assert_int_ge(blocks, 3);
}

/* In what a page promises, * stands for anything. */
START_TEST(the_commands_print_what_the_page_shows) {
    char *output = nullptr;
    char *errors = nullptr;
    ck_assert_msg(follow(NAMES[_i], "", &output, &errors) == 0, "%s", errors);
    const char *at = page(NAMES[_i]);
    int blocks = 0;
    for (const char *block = next_block(&at, "text"); block; block = next_block(&at, "text")) {
        ck_assert_msg(fnmatch(format("*%s*", block), output, 0) == 0, "%s\nis not in:\n%.2000s",
                      block, output);
        blocks++;
    }
    ck_assert_int_ge(blocks, 1);
}

START_TEST(each_program_explains_itself) {
    char *output = nullptr;
    char *errors = nullptr;
    ck_assert_int_eq(run_command(format("tutorial_%s --help", NAMES[_i]), &output, &errors), 0);
    CONTAINS(output, format("Usage: tutorial_%s", NAMES[_i]));
    ck_assert_int_eq(run_command(format("tutorial_%s --what", NAMES[_i]), &output, &errors), 1);
    CONTAINS(errors, "Usage");
}

START_TEST(transfer_beats_learning_from_nothing) {
    char *output = nullptr;
    char *errors = nullptr;
    run_script("tutorial_research | awk -F, 'NR > 1 { regret[$1] = $4 }\n"
               "END { print regret[\"bayes-ppr\"] < regret[\"q\"] / 2, regret[\"ppr\"] < "
               "regret[\"q\"] / 2 }'",
               &output, &errors);
    ck_assert_str_eq(output, "1 1\n");
}

START_TEST(the_budget_holds_across_restarts) {
    char *output = nullptr;
    char *errors = nullptr;
    /* The floor gives a reminder one chance in ten, until the first spends the budget. */
    const char *more = "echo 'A long day'; app='tutorial_app advised.ppr ann.ppr'\n"
                       "$app first morning 0\n"
                       "for i in $(seq 20); do $app next morning 0; done";
    ck_assert_int_eq(follow("app", more, &output, &errors), 0);
    const char *reminder = strstr(strstr(output, "A long day"), "remind");
    ck_assert_ptr_nonnull(reminder);
    ck_assert_ptr_null(strstr(reminder + 1, "remind"));
}

START_TEST(enrolling_twice_loses_nothing) {
    char *output = nullptr;
    char *errors = nullptr;
    const char *more = "tutorial_app advised.ppr ann.ppr enrol desk 41";
    ck_assert_int_eq(follow("app", more, &output, &errors), 1);
    CONTAINS(errors, "ann.ppr exists already");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_block_of_code_is_in_the_program, 0, COUNT(NAMES));
    tcase_add_loop_test(tests, the_commands_print_what_the_page_shows, 0, COUNT(NAMES));
    tcase_add_loop_test(tests, each_program_explains_itself, 0, COUNT(NAMES));
    tcase_add_test(tests, transfer_beats_learning_from_nothing);
    tcase_add_test(tests, the_budget_holds_across_restarts);
    tcase_add_test(tests, enrolling_twice_loses_nothing);
}
