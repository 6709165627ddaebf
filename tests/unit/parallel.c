/* The same bits on any number of threads, and from parts of an experiment as from the whole. */
#include "support/worlds.h"

#include "eval/experiment.h"

#include <ppr/save.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const uint32_t THREADS[] = {2, 7};

static ppr_context *context_of(uint32_t threads) {
    DECLARE(ppr_context_options, options);
    options.threads = threads;
    ppr_context *context = nullptr;
    OK(ppr_context_new(&options, &context));
    return context;
}

static ppr_tasks *people(ppr_context *context, uint32_t count, uint64_t seed, uint32_t knowledge) {
    ppr_tasks *models = nullptr;
    ppr_tasks *reduced = nullptr;
    OK(ppr_grid_ctp_new(context, nullptr, PPR_NONE, count, seed, &models));
    OK(ppr_tasks_reduce(models, knowledge, 40, seed, &reduced));
    ppr_tasks_free(models);
    return reduced;
}

static void same_bits(const void *a, const void *b, size_t bytes) {
    ck_assert(memcmp(a, b, bytes) == 0);
}

static void same_results(const ppr_experiment *a, const ppr_experiment *b) {
    const size_t runs = a->options.part_runs;
    ck_assert(a->methods == b->methods && runs == b->options.part_runs);
    same_bits(a->best_return, b->best_return, runs * sizeof(double));
    same_bits(a->random_return, b->random_return, runs * sizeof(double));
    for (uint32_t method = 0; method < a->methods; method++) {
        const ppr_results *x = &a->results[method];
        const ppr_results *y = &b->results[method];
        ck_assert_str_eq(x->method, y->method);
        ck_assert_msg(x->library == y->library, "the libraries of %s differ", x->method);
        for (int measure = 0; measure < 2; measure++) {
            ck_assert_msg(memcmp((const void *)x->measures[measure],
                                 (const void *)y->measures[measure],
                                 runs * a->options.episodes * sizeof(double)) == 0,
                          "the results of %s differ", x->method);
        }
        same_bits(x->steps, y->steps, runs * sizeof(uint64_t));
    }
}

typedef struct setting {
    const char *method; /* Null for every one. */
    uint64_t sources;   /* Seeds. */
    uint64_t targets;
    ppr_experiment_options options;
} setting;

static setting usual(const char *method) {
    setting made = {method, 1, 2, {}};
    ppr_experiment_options_init(&made.options, sizeof made.options);
    made.options.runs = 23;
    made.options.episodes = 4;
    return made;
}

static ppr_experiment *run(ppr_context *context, setting how, uint32_t first, uint32_t runs) {
    const char *methods[32] = {how.method};
    uint32_t count = how.method != nullptr;
    for (; how.method == nullptr && ppr_context_method(context, count) != nullptr; count++) {
        methods[count] = ppr_context_method(context, count)->name;
    }
    ppr_tasks *sources = people(context, 16, how.sources, PPR_KNOWS_MODEL);
    ppr_tasks *targets = people(context, 5, how.targets, PPR_KNOWS_MODEL);
    how.options.first_run = first;
    how.options.part_runs = runs;
    ppr_experiment *made = nullptr;
    ck_assert_msg(ppr_experiment_run(context, sources, targets, methods, count, &how.options,
                                     &made) == PPR_OK,
                  "%s", ppr_context_error(context));
    ppr_tasks_free(targets);
    ppr_tasks_free(sources);
    return made;
}

START_TEST(every_method_gives_the_same_bits_on_any_threads) {
    ppr_context *contexts[] = {context_of(1), context_of(THREADS[_i])};
    ppr_experiment *results[2];
    for (int i = 0; i < 2; i++) {
        results[i] = run(contexts[i], usual(nullptr), 0, UINT32_MAX);
        ppr_context_free(contexts[i]);
    }
    same_results(results[0], results[1]);
    ppr_experiment_free(results[0]);
    ppr_experiment_free(results[1]);
}

START_TEST(solving_and_partitioning_give_the_same_bits_on_any_threads) {
    constexpr uint32_t PEOPLE = 48;
    ppr_context *contexts[] = {context_of(1), context_of(THREADS[_i % 2])};
    ppr_tasks *tasks[2];
    static char bytes[2][1U << 20U];
    size_t lengths[2];
    for (int i = 0; i < 2; i++) {
        tasks[i] = people(contexts[i], PEOPLE, 1, _i < 2 ? PPR_KNOWS_MODEL : PPR_KNOWS_LOG);
        ppr_partitions *set = nullptr;
        OK(ppr_partitions_learn(contexts[i], tasks[i], nullptr, &set));
        ck_assert_uint_gt(ppr_partitions_count(set), 1);
        OK(ppr_partitions_to_bytes(ctx, set, bytes[i], sizeof *bytes, &lengths[i]));
        ppr_partitions_free(set);
    }
    ck_assert_uint_eq(lengths[0], lengths[1]);
    same_bits(bytes[0], bytes[1], lengths[0]);
    const size_t states = ppr_domain_states(ppr_tasks_domain(tasks[0]));
    for (uint32_t task = 0; task < PEOPLE; task++) {
        const double *q[2];
        const uint32_t *policy[2];
        for (int i = 0; i < 2; i++) {
            OK(ppr_tasks_values(tasks[i], task, &q[i]));
            OK(ppr_tasks_policy(tasks[i], task, &policy[i]));
        }
        same_bits(q[0], q[1], 4 * states * sizeof(double));
        same_bits(policy[0], policy[1], states * sizeof(uint32_t));
    }
    for (int i = 0; i < 2; i++) {
        ppr_tasks_free(tasks[i]);
        ppr_context_free(contexts[i]);
    }
}

/* One of a server's threads, with a context of its own. */
typedef struct server {
    const ppr_library *library;
    const ppr_domain *world;
    double returns[5];
    ppr_status status;
} server;

static void *serve(void *data) {
    server *self = data;
    ppr_context *context = nullptr;
    ppr_learner *learner = nullptr;
    ppr_status status = ppr_context_new(nullptr, &context);
    status = status ? status : ppr_learner_new(context, self->library, nullptr, 1, &learner);
    self->status = status ? status : ppr_learner_run(learner, self->world, 5, self->returns);
    ppr_learner_free(learner);
    ppr_context_free(context);
    return nullptr;
}

START_TEST(the_callers_threads_share_a_library_with_no_lock) {
    ppr_tasks *tasks = people(ctx, 16, 1, PPR_KNOWS_MODEL);
    ppr_domain *world = nullptr;
    OK(ppr_tasks_model(tasks, 0, &world));
    for (uint32_t method = 0; ppr_context_method(ctx, method) != nullptr; method++) {
        ppr_library *library = nullptr;
        OK(ppr_library_build(ctx, tasks, ppr_context_method(ctx, method)->name, &library));
        server alone = {.library = library, .world = world};
        server team[] = {alone, alone, alone};
        pthread_t threads[COUNT(team)];
        for (size_t i = 0; i < COUNT(team); i++) {
            ck_assert_int_eq(pthread_create(&threads[i], nullptr, serve, &team[i]), 0);
        }
        serve(&alone);
        for (size_t i = 0; i < COUNT(team); i++) {
            pthread_join(threads[i], nullptr);
            ck_assert(team[i].status == PPR_OK && alone.status == PPR_OK);
            same_bits(team[i].returns, alone.returns, sizeof alone.returns);
        }
        ppr_library_free(library);
    }
    ppr_domain_free(world);
    ppr_tasks_free(tasks);
}

static ppr_experiment *through_bytes(ppr_experiment *part) {
    static char bytes[1U << 16U];
    size_t length = 0;
    ppr_experiment *loaded = nullptr;
    OK(ppr_experiment_to_bytes(ctx, part, bytes, sizeof bytes, &length));
    FAILS(ppr_experiment_from_bytes(ctx, bytes, length - 1, &loaded), PPR_ERROR_FORMAT,
          "cut short");
    OK(ppr_experiment_from_bytes(ctx, bytes, length, &loaded));
    ppr_experiment_free(part);
    return loaded;
}

static ppr_experiment *through_file(ppr_experiment *part) {
    OK(ppr_experiment_save(ctx, part, scratch_path("part")));
    ppr_experiment_free(part);
    OK(ppr_experiment_load(ctx, scratch_path("part"), &part));
    return part;
}

/* One part has a single run, and one wraps round the five targets without meeting them all. */
START_TEST(parts_merge_to_the_bits_of_the_whole) {
    const setting how = usual(nullptr);
    ppr_experiment *all[] = {through_bytes(run(ctx, how, 7, UINT32_MAX)),
                             run(ctx, how, 0, 3),
                             through_file(run(ctx, how, 4, 3)),
                             through_bytes(run(ctx, how, 3, 1)),
                             run(ctx, how, 0, UINT32_MAX),
                             nullptr};
    OK(ppr_experiment_merge(ctx, all, 4, &all[5]));
    same_results(all[4], all[5]);
    ck_assert_str_ne(all[5]->results[0].method, all[5]->results[1].method);
    uint64_t steps[COUNT(all)];
    for (size_t i = 0; i < COUNT(all); i++) {
        DECLARE(ppr_summary, summary);
        OK(ppr_experiment_summary(ctx, all[i], 0, &summary));
        steps[i] = summary.steps;
        ppr_experiment_free(all[i]);
    }
    ck_assert_uint_eq(steps[0] + steps[1] + steps[2] + steps[3], steps[4]);
}

static void refused(ppr_experiment *first, ppr_experiment *second, ppr_status status,
                    const char *words) {
    ppr_experiment *whole = nullptr;
    FAILS(ppr_experiment_merge(ctx, (ppr_experiment *[]){first, second}, 2, &whole), status, words);
    ck_assert_ptr_null(whole);
    ppr_experiment_free(second);
}

START_TEST(gaps_overlaps_and_strangers_are_refused) {
    const setting how = usual("ppr");
    ppr_experiment *part = run(ctx, how, 2, 8);
    refused(part, run(ctx, how, 10, 99), PPR_ERROR_INVALID, "runs 0 to 1 are in no part");
    refused(part, run(ctx, how, 0, 1), PPR_ERROR_INVALID, "runs 1 to 1 are in no part");
    refused(part, run(ctx, how, 0, 2), PPR_ERROR_INVALID, "runs 10 to 22 are in no part");
    refused(part, run(ctx, how, 0, 3), PPR_ERROR_INVALID, "run 2 is in two parts");
    refused(part, nullptr, PPR_ERROR_INVALID, "part 1 is NULL");
    setting others[] = {how, how, how, how, how, how, usual("q")};
    others[0].options.seed++;
    others[1].options.runs++;
    others[2].options.episodes++;
    others[3].options.threshold = 0.5;
    others[4].sources++;
    others[5].targets++;
    const char *words[] = {"seeds",   "runs",    "episodes", "thresholds",
                           "sources", "targets", "methods"};
    for (size_t i = 0; i < COUNT(others); i++) {
        refused(part, through_bytes(run(ctx, others[i], 0, 2)), PPR_ERROR_MISMATCH, words[i]);
    }
    ppr_experiment_free(part);
}

START_TEST(a_part_must_have_a_run) {
    ppr_tasks *tasks = people(ctx, 1, 1, PPR_KNOWS_MODEL);
    setting how = usual("q");
    ppr_experiment *part = nullptr;
    how.options.first_run = 23;
    FAILS(ppr_experiment_run(ctx, tasks, tasks, &how.method, 1, &how.options, &part),
          PPR_ERROR_INVALID, "first run 23 is out of range");
    how.options.first_run = how.options.part_runs = 0;
    FAILS(ppr_experiment_run(ctx, tasks, tasks, &how.method, 1, &how.options, &part),
          PPR_ERROR_INVALID, "at least one method, run");
    ppr_tasks_free(tasks);
}

static const char *mpi_example(void) {
    const char *build = getenv("PPR_BUILD_DIR");
    return format("%s/examples/mpi/grid_ctp_mpi", build != nullptr ? build : "build");
}

START_TEST(two_mpi_ranks_print_what_one_does) {
    char *output[2];
    for (int ranks = 1; ranks <= 2; ranks++) {
        /* MPICH keeps some memory until the process ends. */
        const char *command =
            format("ASAN_OPTIONS=detect_leaks=0 mpiexec -n %d '%s' --runs %d --episodes 3", ranks,
                   mpi_example(), _i == 0 ? 21 : 1);
        ck_assert_int_eq(run_command(command, &output[ranks - 1], nullptr), 0);
    }
    CONTAINS(output[0], "\nq,3,");
    ck_assert_str_eq(output[0], output[1]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_method_gives_the_same_bits_on_any_threads, 0, 2);
    tcase_add_loop_test(tests, solving_and_partitioning_give_the_same_bits_on_any_threads, 0, 4);
    tcase_add_test(tests, the_callers_threads_share_a_library_with_no_lock);
    tcase_add_test(tests, parts_merge_to_the_bits_of_the_whole);
    tcase_add_test(tests, gaps_overlaps_and_strangers_are_refused);
    tcase_add_test(tests, a_part_must_have_a_run);
    if (access(mpi_example(), X_OK) == 0) {
        tcase_add_loop_test(tests, two_mpi_ranks_print_what_one_does, 0, 2);
    } else {
        puts("SKIPPED: the tests of the MPI example, which is built only where MPICH is found");
        fflush(stdout);
    }
}
