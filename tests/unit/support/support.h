/* What every suite shares. A test fails if it leaves any of the context's memory unfreed. */
#pragma once

#include <ppr/ppr.h>

#include <check.h>
#include <string.h>

/* A new context for each test, with two threads. */
extern ppr_context *ctx;

/* Each suite defines this, and adds its tests to `tests`. */
void add_tests(TCase *tests);

/* Shows the library's message if the call fails. */
#define OK(call) ck_assert_msg((call) == PPR_OK, "%s: %s", #call, ppr_context_error(ctx))

/* The call must fail with this status, and with a message that has these words in it. */
#define FAILS(call, status, words) check_failure(call, status, words, __FILE__, __LINE__)
void check_failure(ppr_status got, ppr_status wanted, const char *words, const char *file,
                   int line);

#define CONTAINS(text, words)                                                                      \
    ck_assert_msg(strstr(text, words) != nullptr, "'%s' is not in:\n%.3000s", words, text)

/* Declares and initialises a public struct. */
#define DECLARE(type, name)                                                                        \
    type name;                                                                                     \
    type##_init(&(name), sizeof(name))

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The strings below last until the test ends. */
PPR_PRINTF(1, 2) char *format(const char *pattern, ...);
char *read_file(const char *path);

/* A path in a folder that is made for this test and removed after it. */
const char *scratch_path(const char *name);
const char *write_file(const char *name, const char *contents);

const char *source_path(const char *relative);

/* A path under the outside data sets in ../shared/data. Where that file is absent, it reports the
 * tests that need it as skipped and returns null; so call it in add_tests() too. */
const char *outside_data(const char *relative);

/* Runs a shell command, with the example programs on its PATH, and returns its exit status. */
int run_command(const char *command, char **output, char **errors);

void start_test(void);
void finish_test(void);
