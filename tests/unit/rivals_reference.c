/* The rivals against figures from their papers' own examples. */
#include "support/entrants.h"

#include <math.h>

enum { TEE, UNDER_20, FROM_20_TO_50, OVER_50, QUIZ, PLACES };

static double normal_below(double x) {
    return erfc(-x * M_SQRT1_2) / 2;
}

static const double holes[] = {110, 150, 170, 220};

/* In QUIZ, the action with a hole's number pays 1 on that hole, so its value is the belief. */
static ppr_status golf(void *user, ppr_context *, uint32_t state, uint32_t club,
                       ppr_successors *out) {
    static const double means[] = {215, 180, 150, 115};
    static const double deviations[] = {8, 7.2, 6, 4.4};
    const uint32_t hole = *(uint32_t *)user;
    if (state != TEE) {
        return ppr_successors_add(out, PPR_END, 1, state == QUIZ && club == hole);
    }
    const double under_20 = normal_below((holes[hole] + 20 - means[club]) / deviations[club]);
    const double under_50 = normal_below((holes[hole] + 50 - means[club]) / deviations[club]);
    ppr_successors_add(out, UNDER_20, under_20, 0);
    ppr_successors_add(out, FROM_20_TO_50, under_50 - under_20, 0);
    return ppr_successors_add(out, OVER_50, 1 - under_50, 0);
}

START_TEST(bpr_has_the_posterior_of_the_golf_example) {
    ppr_tasks *sources = blank_tasks(PLACES, 4, 0.9);
    for (uint32_t hole = 0; hole < COUNT(holes); hole++) {
        add_modelled(sources, NAN, golf, &hole);
    }
    ppr_learner *learner = started_learner(sources, "bpr:temper=1:floor=0", NAN);
    teach(learner, TEE, 0, 0, FROM_20_TO_50, PPR_CONTINUES);
    double belief[4];
    OK(ppr_learner_values(learner, QUIZ, belief));
    const double expected[] = {0, 0.0398, 0.9591, 0.0012};
    for (size_t hole = 0; hole < COUNT(holes); hole++) {
        ck_assert_double_eq_tol(belief[hole], expected[hole], 1e-4);
    }
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

enum { WIDTH = 24, HEIGHT = 21, LINE = WIDTH + 1, CELLS = LINE * HEIGHT };

/* A state is a place in the map's text. */
typedef struct office {
    const char *map;
    uint32_t goal;
} office;

static ppr_status walk(void *user, ppr_context *, uint32_t cell, uint32_t move,
                       ppr_successors *out) {
    const office *task = user;
    if (task->map[cell] != '.') {
        return PPR_OK;
    }
    const uint32_t next = (uint32_t[]){cell - LINE, cell + 1, cell + LINE, cell - 1}[move];
    if (next == task->goal) {
        return ppr_successors_add(out, PPR_END, 1, 1);
    }
    return ppr_successors_add(out, task->map[next] == '.' ? next : cell, 1, 0);
}

static ppr_tasks *office_tasks(const uint32_t (*goals)[2], uint32_t count) {
    office task = {.map = read_file(outside_data("office.map"))};
    ck_assert_uint_ge(strlen(task.map), CELLS - 1);
    double starts[CELLS];
    double open = 0;
    for (uint32_t cell = 0; cell < CELLS; cell++) {
        open += task.map[cell] == '.';
    }
    for (uint32_t cell = 0; cell < CELLS; cell++) {
        starts[cell] = (task.map[cell] == '.') / open;
    }
    DECLARE(ppr_domain_options, options);
    options.states = CELLS;
    options.actions = 4;
    options.horizon = 100;
    options.starts = starts;
    ppr_domain *domain = nullptr;
    ppr_tasks *tasks = nullptr;
    OK(ppr_domain_new(ctx, &options, nullptr, &domain));
    OK(ppr_tasks_new(ctx, domain, nullptr, &tasks));
    for (uint32_t i = 0; i < count; i++) {
        task.goal = goals[i][1] * LINE + goals[i][0];
        add_modelled(tasks, NAN, walk, &task);
    }
    ppr_domain_free(domain);
    return tasks;
}

/* Fernández and Veloso's settings. The last source's goal is next door to the target's. */
START_TEST(prq_earns_what_it_should_in_the_office) {
    static const uint32_t goals[][2] = {{3, 2}, {3, 18}, {20, 18}, {15, 2}, {20, 2}};
    const uint32_t count = _i == 0 ? 3 : 4;
    ppr_tasks *sources = office_tasks(goals, count);
    ppr_tasks *target = office_tasks(&goals[4], 1);
    const char *methods[] = {"prq:psi=1:upsilon=0.95:delta_tau=0.05:alpha=0.05:epsilon=0:plpr=no"};
    DECLARE(ppr_experiment_options, options);
    DECLARE(ppr_summary, summary);
    options.episodes = 2000;
    options.runs = 48; /* Runs differ widely, by how soon the goal is first found. */
    ppr_experiment *results = nullptr;
    OK(ppr_experiment_run(ctx, sources, target, methods, 1, &options, &results));
    OK(ppr_experiment_summary(ctx, results, 0, &summary));
    ck_assert_double_eq_tol(summary.optimal_return, 0.360, 0.003);
    ck_assert_double_eq_tol(summary.mean_return, count == 3 ? 0.15 : 0.29, 0.025);
    ppr_experiment_free(results);
    ppr_tasks_free(target);
    ppr_tasks_free(sources);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, bpr_has_the_posterior_of_the_golf_example);
    if (outside_data("office.map") != nullptr) {
        tcase_add_loop_test(tests, prq_earns_what_it_should_in_the_office, 0, 2);
    }
}
