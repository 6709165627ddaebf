#include "support.h"

#include <stdlib.h>

/* Meson reports a program that exits with this as skipped. */
constexpr int SKIPPED = 77;

int main(int, char **argv) {
    const char *slash = strrchr(argv[0], '/');
    Suite *suite = suite_create(slash != nullptr ? slash + 1 : argv[0]);
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, start_test, finish_test);
    tcase_set_timeout(tests, 300);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int run = srunner_ntests_run(runner);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    if (run == 0) {
        return SKIPPED;
    }
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
