/* Measures what cannot be seen from outside a seapot learner on Taxi: the time that it spends
 * planning, and its change detector's false alarms and delay. docs/seapot.md has the command. */
#include "learn/seapot/seapot.h"

#include "learn/learner.h"
#include "mdp/world.h"

#include <ppr/taxi.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

constexpr uint32_t TARGETS = 20;
constexpr uint32_t EPISODES = 100;
constexpr uint32_t PAIRS = 48000;

static ppr_context *ctx;
static double planning;

static void check(ppr_status status) {
    if (status != PPR_OK) {
        fprintf(stderr, "%s\n", ppr_context_error(ctx));
        exit(EXIT_FAILURE);
    }
}

static double processor_seconds(void) {
    struct timespec now = {};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The linker's --wrap sends the learner's calls of its planner through these. */
typedef const uint32_t *replanner(seapot *self, uint32_t origin, uint32_t *count);
typedef void solver(seapot *self);
replanner real_replan __asm__("__real_ppr_seapot_replan");
replanner timed_replan __asm__("__wrap_ppr_seapot_replan");
solver real_solve_all __asm__("__real_ppr_seapot_solve_all");
solver timed_solve_all __asm__("__wrap_ppr_seapot_solve_all");

const uint32_t *timed_replan(seapot *self, uint32_t origin, uint32_t *count) {
    planning -= processor_seconds();
    const uint32_t *solved = real_replan(self, origin, count);
    planning += processor_seconds();
    return solved;
}

void timed_solve_all(seapot *self) {
    planning -= processor_seconds();
    real_solve_all(self);
    planning += processor_seconds();
}

typedef struct findings {
    double steps;
    double false_alarms;
    /* For pairs that lead into a new wall, and then for those that can only slip into one: */
    double met[2];
    double found[2];
    double visits[2]; /* Until they were found. */
} findings;

typedef struct pair_record {
    uint32_t visits;
    bool flagged;
    bool ever_flagged;
} pair_record;

static void note_alarms(const seapot *self, const double *distances, uint32_t stepped,
                        pair_record *records, findings *sum) {
    for (uint32_t i = 0; i <= PPR_CHANGE_WINDOW; i++) {
        const uint32_t pair = i < PPR_CHANGE_WINDOW ? self->watched[i] : stepped;
        if (pair == PPR_NONE) {
            continue;
        }
        pair_record *record = &records[pair];
        if (seapot_changed(self, pair) && !record->flagged) {
            const bool first = distances[pair] > 0 && !record->ever_flagged;
            sum->false_alarms += distances[pair] == 0;
            sum->found[distances[pair] < 0.6] += first;
            sum->visits[distances[pair] < 0.6] += first ? record->visits : 0;
            record->ever_flagged = true;
        }
        record->flagged = seapot_changed(self, pair);
    }
}

static void play(ppr_learner *learner, const ppr_world *world, const double *distances,
                 pair_record *records, findings *sum) {
    ppr_decision decision;
    ppr_outcome outcome;
    ppr_decision_init(&decision, sizeof decision);
    ppr_outcome_init(&outcome, sizeof outcome);
    ppr_step step = {};
    check(ppr_world_reset(world, &step.next_state));
    check(ppr_learner_begin_episode(learner));
    for (uint64_t done = 0; step.ending == PPR_CONTINUES; done++) {
        const uint32_t state = step.next_state;
        check(ppr_learner_act(learner, state, nullptr, &decision));
        const uint32_t pair = state * world->domain->actions + decision.action;
        check(ppr_world_step(world, done, pair, &step));
        outcome.id = decision.id;
        outcome.reward = step.reward;
        outcome.next_state = step.next_state;
        outcome.ending = step.ending;
        check(ppr_learner_observe(learner, &outcome));
        sum->steps++;
        sum->met[distances[pair] < 0.6] += records[pair].visits++ == 0 && distances[pair] > 0;
        note_alarms(learner->agent.own, distances, pair, records, sum);
    }
}

static void measure(const char *method, double slip, uint32_t walls) {
    static double distances[PAIRS];
    ppr_tasks *sources = nullptr;
    ppr_tasks *targets = nullptr;
    ppr_library *library = nullptr;
    check(ppr_taxi_new(ctx, nullptr, slip, 0, 1, 0, &sources));
    check(ppr_taxi_new(ctx, nullptr, slip, walls, TARGETS, 3, &targets));
    check(ppr_library_build(ctx, sources, method, &library));
    findings sum = {};
    planning = 0;
    for (uint32_t task = 0; task < TARGETS; task++) {
        ppr_domain *target = nullptr;
        ppr_learner *learner = nullptr;
        pair_record *records = nullptr;
        ppr_similarity similarity = {.size = sizeof similarity};
        ppr_random random = ppr_random_start(task);
        ppr_world world = {};
        check(ppr_context_allocate(ctx, PAIRS, sizeof *records, (void **)&records));
        check(ppr_tasks_model(targets, task, &target));
        check(ppr_similarity_of_models(ctx, ppr_tasks_domain(sources), target, nullptr, distances,
                                       &similarity));
        check(ppr_learner_new(ctx, library, nullptr, task, &learner));
        check(ppr_world_open(ctx, target, &random, &world));
        for (uint32_t episode = 0; episode < EPISODES; episode++) {
            play(learner, &world, distances, records, &sum);
        }
        ppr_world_close(&world);
        ppr_learner_free(learner);
        ppr_domain_free(target);
        ppr_context_deallocate(ctx, records);
    }
    printf("%-22s %4.1f %5u %8.3f %7.0f %6.0f", method, slip, walls, 1e3 * planning / TARGETS,
           sum.steps, sum.false_alarms);
    for (int kind = 0; kind < 2; kind++) {
        printf(" %5.0f/%-5.0f %5.2f", sum.found[kind], sum.met[kind],
               sum.visits[kind] / fmax(sum.found[kind], 1));
    }
    printf("\n");
    ppr_library_free(library);
    ppr_tasks_free(targets);
    ppr_tasks_free(sources);
}

/* The task difference as estimated from random actions on slippery Taxi. */
static void estimate(uint32_t walls, uint32_t episodes) {
    ppr_tasks *targets = nullptr;
    ppr_tasks *logged = nullptr;
    const ppr_experience *seen = nullptr;
    ppr_similarity found = {.size = sizeof found};
    check(ppr_taxi_new(ctx, nullptr, 0.2, walls, 1, 3, &targets));
    check(ppr_tasks_reduce(targets, PPR_KNOWS_LOG, episodes, 1, &logged));
    check(ppr_tasks_experience(logged, 0, &seen));
    check(ppr_similarity_of_experience(ctx, ppr_tasks_domain(targets), seen, nullptr, nullptr,
                                       &found));
    printf("%2u walls, %5u episodes: estimated delta %4.0f, coverage %.3f\n", walls, episodes,
           (double)found.delta, found.coverage);
    ppr_tasks_free(logged);
    ppr_tasks_free(targets);
}

int main(void) {
    check(ppr_context_new(nullptr, &ctx));
    printf("%-22s %4s %5s %8s %7s %6s %11s %5s %11s %5s\n", "method", "slip", "walls", "plan ms",
           "steps", "false", "head-on", "delay", "sideways", "delay");
    measure("seapot", 0, 10);
    measure("seapot:plan=all", 0, 10);
    measure("seapot", 0.2, 0);
    measure("seapot", 0.2, 10);
    measure("seapot:plan=all", 0.2, 10);
    measure("seapot:significance=0", 0.2, 0);
    measure("seapot:significance=0", 0.2, 10);
    for (uint32_t episodes = 10; episodes <= 10000; episodes *= 10) {
        estimate(0, episodes);
        estimate(10, episodes);
    }
    ppr_context_free(ctx);
    return EXIT_SUCCESS;
}
