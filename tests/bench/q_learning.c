/* Steps per second of Q-learning on the n × n test grid, through the shared library.
 * Usage: q_learning experiment|steps goal|cost SIDE RUNS EPISODES HORIZON THREADS
 * It prints the rate, and the mean return for checking against the peers. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t side;
static bool costs;

static uint32_t neighbour(uint32_t cell, uint32_t move) {
    const uint32_t x = cell % side + (uint32_t)((move == 0) - (move == 2));
    const uint32_t y = cell / side + (uint32_t)((move == 1) - (move == 3));
    return x < side && y < side ? y * side + x : cell;
}

static double reward_at(uint32_t next) {
    return costs ? -1 : next == side * side - 1;
}

static ppr_status successors(void *, ppr_context *, uint32_t cell, uint32_t action,
                             ppr_successors *out) {
    for (uint32_t move = 0; move < 4 && cell != side * side - 1; move++) {
        const uint32_t next = neighbour(cell, move);
        ppr_successors_add(out, next, move == action ? 0.9 : 0.1 / 3, reward_at(next));
    }
    return PPR_OK;
}

static void by_experiment(ppr_tasks *tasks, const ppr_experiment_options *options) {
    const char *method = "q";
    ppr_experiment *results = nullptr;
    ppr_summary summary;
    ppr_summary_init(&summary, sizeof summary);
    const double start = now();
    check(ppr_experiment_run(context, tasks, tasks, &method, 1, options, &results));
    const double seconds = now() - start;
    check(ppr_experiment_summary(context, results, 0, &summary));
    printf("%g %g\n", (double)summary.steps / seconds, summary.mean_return);
    ppr_experiment_free(results);
}

/* The caller's world: a table of neighbours and a linear congruential generator. */
static void by_steps(ppr_tasks *tasks, const ppr_experiment_options *options, uint64_t horizon) {
    uint32_t *moves = nullptr;
    check(ppr_context_allocate(context, 4ULL * side * side, sizeof *moves, (void **)&moves));
    for (uint32_t i = 0; i < 4 * side * side; i++) {
        moves[i] = neighbour(i / 4, i % 4);
    }
    ppr_library *library = nullptr;
    check(ppr_library_build(context, tasks, "q", &library));
    ppr_decision decision;
    ppr_outcome outcome;
    ppr_decision_init(&decision, sizeof decision);
    ppr_outcome_init(&outcome, sizeof outcome);
    const uint32_t goal = side * side - 1;
    uint64_t luck = 1;
    double steps = 0;
    double earned = 0;
    const double start = now();
    for (uint32_t run = 0; run < options->runs; run++) {
        ppr_learner *learner = nullptr;
        check(ppr_learner_new(context, library, nullptr, run, &learner));
        for (uint32_t episode = 0; episode < options->episodes; episode++) {
            check(ppr_learner_begin_episode(learner));
            uint32_t cell = 0;
            double weight = 1;
            for (uint64_t step = 0; step < horizon && cell != goal; step++) {
                check(ppr_learner_act(learner, cell, nullptr, &decision));
                luck = luck * 6364136223846793005U + 1442695040888963407U;
                const uint32_t thirtieth = (uint32_t)((luck >> 32U) * 30 >> 32U);
                const uint32_t turn = thirtieth < 3 ? thirtieth + 1 : 0;
                cell = moves[4 * cell + (decision.action + turn) % 4];
                outcome.id = decision.id;
                outcome.next_state = cell;
                outcome.reward = reward_at(cell);
                check(ppr_learner_observe(learner, &outcome));
                earned += weight * outcome.reward;
                weight *= 0.95;
            }
        }
        steps += (double)decision.id;
        ppr_learner_free(learner);
    }
    printf("%g %g\n", steps / (now() - start), earned / options->runs / options->episodes);
    ppr_library_free(library);
    ppr_context_deallocate(context, moves);
}

int main(int argc, char **argv) {
    if (argc != 8) {
        fputs("Usage: q_learning experiment|steps goal|cost SIDE RUNS EPISODES HORIZON THREADS\n",
              stderr);
        return EXIT_FAILURE;
    }
    uint32_t number[8] = {};
    for (int i = 3; i < 8; i++) {
        number[i] = (uint32_t)strtoul(argv[i], nullptr, 10);
    }
    costs = strcmp(argv[2], "cost") == 0;
    side = number[3];
    ppr_context_options threads;
    ppr_context_options_init(&threads, sizeof threads);
    threads.threads = number[7];
    stopwatch = threads.threads > 1 ? CLOCK_MONOTONIC : stopwatch;
    check(ppr_context_new(&threads, &context));
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof options);
    options.states = side * side;
    options.actions = 4;
    options.horizon = number[6];
    ppr_model model;
    ppr_model_init(&model, sizeof model);
    model.successors = successors;
    ppr_domain *grid = nullptr;
    ppr_tasks *tasks = nullptr;
    check(ppr_domain_new(context, &options, &model, &grid));
    check(ppr_tasks_new(context, grid, nullptr, &tasks));
    check(ppr_tasks_add(tasks, nullptr, nullptr, nullptr));
    check(ppr_tasks_set_model(tasks, 0, grid));
    ppr_experiment_options size;
    ppr_experiment_options_init(&size, sizeof size);
    size.runs = number[4];
    size.episodes = number[5];
    if (strcmp(argv[1], "steps") == 0) {
        by_steps(tasks, &size, options.horizon);
    } else {
        by_experiment(tasks, &size);
    }
    ppr_tasks_free(tasks);
    ppr_domain_free(grid);
    ppr_context_free(context);
}
