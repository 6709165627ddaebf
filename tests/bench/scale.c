/* Prints time and peak memory as Markdown tables.
 * Usage: scale threads|features|methods|large|limits [WORDS [SIZE]]
 * With WORDS, only the jobs whose names have them are run, and at SIZE if it is given. */
#include "scale.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct measurement {
    double seconds; /* NaN if the job failed. */
    double megabytes;
    double silence; /* The longest time with no report of progress. */
} measurement;

typedef struct row {
    const char *name; /* It ends with what `size` counts. */
    job *run;
    uint32_t size;
} row;

constexpr rlim_t PATIENCE = 300; /* Seconds after which a job is stopped. */

static const char *wanted = "";
static uint32_t wanted_size;
static char scratch[] = "/tmp/ppr-scale-XXXXXX/file";
static double enough = 0.05; /* Seconds of repeating a job. */
static measurement taken = {.seconds = INFINITY};
static double heard;

void report_progress(void) {
    if (heard > 0) {
        const double time = now();
        taken.silence = fmax(taken.silence, time - heard);
        heard = time;
    }
}

static ppr_status progress(void *, const char *, uint64_t, uint64_t) {
    report_progress();
    return PPR_OK;
}

bool timing(void) {
    static double start;
    static double spent;
    if (start > 0) {
        report_progress();
        taken.seconds = fmin(taken.seconds, heard - start);
        spent += heard - start;
    }
    start = heard = now();
    return spent < enough;
}

void count_each(double things) {
    taken.seconds /= things;
}

const char *scratch_file(void) {
    return scratch;
}

[[noreturn]] static void do_job(const row *what, const char *method, uint32_t threads, int report) {
    DECLARE(ppr_context_options, options);
    options.threads = threads;
    options.progress = progress;
    options.memory_ceiling = 16'000'000'000;
    check(ppr_context_new(&options, &context));
    setrlimit(RLIMIT_CPU, &(struct rlimit){PATIENCE, PATIENCE});
    what->run(what->size, method);
    struct rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    taken.megabytes = (double)usage.ru_maxrss * 1024 / 1e6;
    _exit(write(report, &taken, sizeof taken) != sizeof taken);
}

static bool failed;

static measurement measure(row what, const char *method, uint32_t threads) {
    measurement result = {NAN, NAN, NAN};
    int ends[2];
    fflush(stdout);
    if (pipe(ends) != 0) {
        exit(EXIT_FAILURE);
    }
    if (fork() == 0) {
        do_job(&what, method, threads, ends[1]);
    }
    close(ends[1]);
    failed |= read(ends[0], &result, sizeof result) != sizeof result;
    close(ends[0]);
    wait(nullptr);
    unlink(scratch);
    return result;
}

static void print_time(double seconds) {
    static const char *const units[] = {"s", "ms", "µs", "ns"};
    size_t unit = 0;
    for (; seconds < 0.9995 && unit < 3; unit++) {
        seconds *= 1000;
    }
    isnan(seconds) ? printf(" failed |") : printf(" %.3g %s |", seconds, units[unit]);
}

/* Starts a row of the table, if it is wanted. */
static bool begin(row *what, const char *method) {
    what->size = wanted_size > 0 ? wanted_size : what->size;
    char name[200];
    snprintf(name, sizeof name, "%s%s%s", method ? method : "", method ? ": " : "", what->name);
    if (strstr(name, wanted) != nullptr) {
        printf("| %s | %u |", name, what->size);
    }
    return strstr(name, wanted) != nullptr;
}

static void print_growth(row what, const char *method) {
    if (!begin(&what, method)) {
        return;
    }
    measurement at[2];
    for (int i = 0; i < 2; i++, what.size *= 10) {
        at[i] = measure(what, method, 1);
        print_time(at[i].seconds);
        printf(" %.0f |", at[i].megabytes);
    }
    printf(" %.1f × |\n", at[1].seconds / at[0].seconds);
}

static void print_once(row what, const char *method) {
    if (begin(&what, method)) {
        const measurement result = measure(what, method, 1);
        print_time(result.seconds);
        printf(" %.0f |", result.megabytes);
        print_time(result.silence);
        puts("");
    }
}

static void print_speed_up(row what, const char *method) {
    if (begin(&what, method)) {
        double seconds[2] = {INFINITY, INFINITY};
        for (uint32_t i = 0; i < 6; i++) {
            seconds[i % 2] = fmin(seconds[i % 2], measure(what, method, 1 + i % 2).seconds);
        }
        print_time(seconds[0]);
        print_time(seconds[1]);
        const double ratio = seconds[0] / seconds[1];
        printf(" %.2f ×%s |\n", ratio, ratio < 1.8 ? " (missed)" : "");
    }
}

static const char GROWTH[] = "| Job, by what | Size | Time | MB | Time at 10 × | MB | Growth |\n"
                             "|---|--:|--:|--:|--:|--:|--:|";
static const char ONCE[] = "| Job, by what | Size | Time | MB | Longest silence |\n"
                           "|---|--:|--:|--:|--:|";

static void threads(void) {
    enough = 0.4;
    stopwatch = CLOCK_MONOTONIC;
    puts("| Job, by what | Size | 1 thread | 2 threads | Ratio, target 1.8 × "
         "|\n|---|--:|--:|--:|--:|");
    print_speed_up((row){"an experiment, by runs", experiment, 4000}, "q");
    print_speed_up((row){"an experiment, by runs", experiment, 40'000}, "q");
    print_speed_up((row){"an experiment, by runs", experiment, 2000}, "ppr");
    print_speed_up((row){"an experiment, by runs", experiment, 20'000}, "ppr");
    print_speed_up((row){"solving sources of 10⁴ states", solving_sources, 160}, nullptr);
    print_speed_up((row){"partitioning for 160 sources, by states", partitioning, 20000}, nullptr);
}

static void features(void) {
    static const row rows[] = {
        {"`q` in a simulator made of callbacks, by steps", simulator_steps, 1'000'000},
        {"a table from a callback, by states", table_from_callback, 10'000},
        {"solving sources of 10⁴ states", solving_sources, 16},
        {"solving logs of 1,000 rows, by people", solving_logs, 100},
        {"partitioning for 160 sources, by states", partitioning, 1000},
        {"similarity of models, by states", similarity_of_models, 10'000},
        {"similarity of experience, by states", similarity_of_experience, 10'000},
        {"change detection, by points", change_detection, 1000},
        {"reading a trial's CSV, by rows", csv_trial, 100'000},
        {"reading a domain's CSV, by states", csv_domain, 10'000},
        {"off-policy evaluation, by people", evaluation, 100},
        {"saving a library, by states", saving_library, 1000},
        {"loading a library, by states", loading_library, 1000},
        {"saving a learner, by states", saving_learner, 1000},
        {"loading a learner, by states", loading_learner, 1000},
        {"saving logs of 1,000 rows, by people", saving_tasks, 100},
        {"loading logs of 1,000 rows, by people", loading_tasks, 100},
    };
    puts(GROWTH);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        print_growth(rows[i], nullptr);
    }
}

static void for_each_method(void (*print)(row, const char *), row what) {
    for (uint32_t i = 0; ppr_context_method(context, i) != nullptr; i++) {
        print(what, ppr_context_method(context, i)->name);
    }
}

static void methods(void) {
    puts(GROWTH);
    for_each_method(print_growth, (row){"a step, by states", steps_by_states, 100});
    for_each_method(print_growth, (row){"a library, by sources", library_by_sources, 160});
    for_each_method(print_growth, (row){"a library, by states", library_by_states, 100});
}

static void large(void) {
    enough = DBL_MIN; /* Once. */
    puts(ONCE);
    const char *method = ppr_context_method(context, 0)->name;
    const row library = {"a library from models of 10⁴ states, by sources", large_library, 1000};
    const row log = {"a library from the CSV of 10⁴ people, by rows", large_log, 10'000'000};
    const row learners = {"live on one library, 10 steps each, by learners", many_learners,
                          100'000};
    print_once(library, method);
    print_once(log, method);
    print_once(learners, "ppr");
    print_once(learners, method);
}

/* Each makes the sources, builds a library, and takes some steps. */
static void limits(void) {
    enough = DBL_MIN; /* Once. */
    puts(ONCE);
    for_each_method(print_once, (row){"states", most_states, 10'000'000});
    for_each_method(print_once, (row){"actions", most_actions, 10'000});
    for_each_method(print_once, (row){"tasks", most_tasks, 100'000});
    for_each_method(print_once, (row){"features", most_features, 1000});
    for_each_method(print_once, (row){"logged steps", most_steps, 100'000'000});
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*print)(void);
    } sections[] = {{"threads", threads},
                    {"features", features},
                    {"methods", methods},
                    {"large", large},
                    {"limits", limits}};
    wanted = argc > 2 ? argv[2] : "";
    wanted_size = argc > 3 ? (uint32_t)strtoul(argv[3], nullptr, 10) : 0;
    for (size_t i = 0; argc > 1 && i < sizeof sections / sizeof *sections; i++) {
        if (strcmp(argv[1], sections[i].name) == 0) {
            char *slash = strrchr(scratch, '/');
            *slash = '\0';
            if (mkdtemp(scratch) == nullptr) {
                perror(scratch);
                return EXIT_FAILURE;
            }
            *slash = '/';
            check(ppr_context_new(nullptr, &context));
            sections[i].print();
            ppr_context_free(context);
            *slash = '\0';
            return rmdir(scratch) != 0 || failed;
        }
    }
    fputs("Usage: scale threads|features|methods|large|limits [WORDS [SIZE]]\n", stderr);
    return EXIT_FAILURE;
}
