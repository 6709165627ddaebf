#include "scale.h"

#include <ppr/change.h>
#include <ppr/evaluation.h>
#include <ppr/save.h>
#include <ppr/similarity.h>

#include <stdio.h>
#include <stdlib.h>

static ppr_library *library_of(ppr_tasks *sources, const char *method) {
    ppr_library *library = nullptr;
    check(ppr_library_build(context, sources, method, &library));
    return library;
}

static ppr_domain *model_of(ppr_tasks *tasks, uint32_t task) {
    ppr_domain *model = nullptr;
    check(ppr_tasks_model(tasks, task, &model));
    return model;
}

static ppr_learner *learner_of(const ppr_library *library, const ppr_tasks *tasks, uint32_t task) {
    ppr_learner *learner = nullptr;
    check(ppr_learner_new(context, library, ppr_tasks_features(tasks, task), task, &learner));
    return learner;
}

/* One episode by act and observe, in a world that answers at random. */
static void wander(ppr_learner *learner, uint32_t steps) {
    const uint32_t states = ppr_domain_states(ppr_library_domain(ppr_learner_library(learner)));
    DECLARE(ppr_decision, decision);
    DECLARE(ppr_outcome, outcome);
    outcome.next_state = 0;
    check(ppr_learner_begin_episode(learner));
    for (uint32_t step = 0; step < steps; step++) {
        check(ppr_learner_act(learner, outcome.next_state, nullptr, &decision));
        outcome.id = decision.id;
        outcome.reward = draw(2);
        outcome.next_state = draw(states);
        check(ppr_learner_observe(learner, &outcome));
    }
}

static void time_library(ppr_tasks *sources, const char *method) {
    TIMED {
        ppr_library_free(library_of(sources, method));
    }
}

void library_by_sources(uint32_t size, const char *method) {
    time_library(solved(people(100, size)), method);
}

void library_by_states(uint32_t size, const char *method) {
    time_library(solved(people(size, 160)), method);
}

static ppr_summary run_experiment(ppr_tasks *sources, ppr_tasks *targets, const char *method,
                                  uint32_t runs) {
    DECLARE(ppr_experiment_options, options);
    DECLARE(ppr_summary, summary);
    options.runs = runs;
    ppr_experiment *results = nullptr;
    check(ppr_experiment_run(context, sources, targets, &method, 1, &options, &results));
    check(ppr_experiment_summary(context, results, 0, &summary));
    ppr_experiment_free(results);
    return summary;
}

void experiment(uint32_t size, const char *method) {
    ppr_tasks *tasks = solved(people(100, 160));
    TIMED {
        run_experiment(tasks, tasks, method, size);
    }
}

/* A new learner's 30 episodes on each of 16 targets, with all that it does between steps. */
void steps_by_states(uint32_t size, const char *method) {
    ppr_tasks *tasks = people(size, 160);
    const ppr_library *library = library_of(tasks, method);
    uint64_t steps = 0;
    TIMED {
        steps = 0;
        for (uint32_t task = 0; task < 16; task++) {
            ppr_learner *learner = learner_of(library, tasks, task);
            ppr_domain *world = model_of(tasks, task);
            check(ppr_learner_run(learner, world, 30, nullptr));
            /* Ids count decisions, so one more tells how many there were. */
            DECLARE(ppr_decision, decision);
            check(ppr_learner_begin_episode(learner));
            check(ppr_learner_act(learner, 0, nullptr, &decision));
            steps += decision.id;
            ppr_domain_free(world);
            ppr_learner_free(learner);
        }
    }
    count_each((double)steps);
}

void simulator_steps(uint32_t size, const char *) {
    const ppr_domain *world = ring(100, true);
    ppr_tasks *none = nullptr;
    check(ppr_tasks_new(context, world, nullptr, &none));
    ppr_learner *learner = learner_of(library_of(none, "q"), none, 0);
    TIMED {
        check(ppr_learner_run(learner, world, size / 100, nullptr));
    }
}

void table_from_callback(uint32_t size, const char *) {
    TIMED {
        ppr_domain_free(ring(size, false));
    }
}

static void time_solving(ppr_tasks *tasks) {
    TIMED {
        /* Any change drops the solutions. */
        check(ppr_tasks_add(tasks, nullptr, nullptr, nullptr));
        solved(tasks);
    }
}

void solving_sources(uint32_t size, const char *) {
    time_solving(people(10'000, size));
}

void solving_logs(uint32_t size, const char *) {
    time_solving(with_logs(live_people(100, 2, 4, size), 1000));
}

void partitioning(uint32_t size, const char *) {
    ppr_tasks *tasks = solved(people(size, 160));
    TIMED {
        ppr_partitions *set = nullptr;
        check(ppr_partitions_learn(context, tasks, nullptr, &set));
        ppr_partitions_free(set);
    }
}

void similarity_of_models(uint32_t size, const char *) {
    ppr_tasks *tasks = people(size, 2);
    const ppr_domain *a = model_of(tasks, 0);
    const ppr_domain *b = model_of(tasks, 1);
    DECLARE(ppr_similarity, result);
    TIMED {
        check(ppr_similarity_of_models(context, a, b, nullptr, nullptr, &result));
    }
}

void similarity_of_experience(uint32_t size, const char *) {
    const ppr_domain *model = ring(size, false);
    const ppr_experience *seen = nullptr;
    check(ppr_tasks_experience(with_logs(live_people(size, 4, 1, 1), 10 * size), 0, &seen));
    DECLARE(ppr_similarity, result);
    TIMED {
        check(ppr_similarity_of_experience(context, model, seen, nullptr, nullptr, &result));
    }
}

void change_detection(uint32_t size, const char *) {
    double *series = allocate(2ULL * size, sizeof *series);
    for (uint32_t i = 0; i < size; i++) {
        series[i] = (i / 100 % 2) + draw(1000) / 1000.0;
    }
    TIMED {
        check(ppr_change_posterior(context, series, size, nullptr, series + size));
    }
}

void csv_trial(uint32_t size, const char *) {
    write_trial(size);
    TIMED {
        ppr_tasks_free(read_trial());
    }
}

void csv_domain(uint32_t size, const char *) {
    FILE *file = fopen(scratch_file(), "w");
    if (file == nullptr) {
        exit(EXIT_FAILURE);
    }
    fputs("state,action,next_state,probability,reward\n", file);
    for (uint32_t row = 0; row < 8 * size; row++) {
        fprintf(file, "s%u,a%u,s%u,0.5,%u\n", row / 8, row / 2 % 4, draw(size), draw(10));
    }
    fclose(file);
    TIMED {
        ppr_domain *domain = nullptr;
        check(ppr_csv_read_domain(context, scratch_file(), nullptr, &domain));
        ppr_domain_free(domain);
    }
}

void evaluation(uint32_t size, const char *) {
    write_trial(1000 * size);
    ppr_tasks *tasks = read_trial();
    DECLARE(ppr_evaluation, result);
    TIMED {
        check(ppr_evaluate(context, tasks, nullptr, &result));
    }
}

/* Saving is to a buffer, so that the disk is not what is timed. */
#define SAVE(function, ...)                                                                        \
    size_t length = 0;                                                                             \
    check(function(__VA_ARGS__, nullptr, 0, &length));                                             \
    void *bytes = allocate(length, 1);                                                             \
    check(function(__VA_ARGS__, bytes, length, nullptr))

void saving_library(uint32_t size, const char *method) {
    const ppr_library *library = library_of(people(size, 160), method);
    SAVE(ppr_library_to_bytes, context, library);
    TIMED {
        check(ppr_library_to_bytes(context, library, bytes, length, nullptr));
    }
}

void loading_library(uint32_t size, const char *method) {
    ppr_library *library = library_of(people(size, 160), method);
    SAVE(ppr_library_to_bytes, context, library);
    TIMED {
        ppr_library_free(library);
        check(ppr_library_from_bytes(context, bytes, length, &library));
    }
}

static ppr_learner *seasoned_learner(uint32_t states, const char *method) {
    ppr_tasks *tasks = people(states, 16);
    ppr_learner *learner = learner_of(library_of(tasks, method), tasks, 0);
    check(ppr_learner_run(learner, model_of(tasks, 0), states / 100, nullptr));
    return learner;
}

void saving_learner(uint32_t size, const char *method) {
    const ppr_learner *learner = seasoned_learner(size, method);
    SAVE(ppr_learner_to_bytes, learner);
    TIMED {
        check(ppr_learner_to_bytes(learner, bytes, length, nullptr));
    }
}

void loading_learner(uint32_t size, const char *method) {
    const ppr_learner *learner = seasoned_learner(size, method);
    SAVE(ppr_learner_to_bytes, learner);
    TIMED {
        ppr_learner *loaded = nullptr;
        check(
            ppr_learner_from_bytes(context, ppr_learner_library(learner), bytes, length, &loaded));
        ppr_learner_free(loaded);
    }
}

void saving_tasks(uint32_t size, const char *) {
    const ppr_tasks *tasks = with_logs(live_people(100, 2, 4, size), 1000);
    SAVE(ppr_tasks_to_bytes, tasks);
    TIMED {
        check(ppr_tasks_to_bytes(tasks, bytes, length, nullptr));
    }
}

void loading_tasks(uint32_t size, const char *) {
    ppr_tasks *tasks = with_logs(live_people(100, 2, 4, size), 1000);
    SAVE(ppr_tasks_to_bytes, tasks);
    TIMED {
        ppr_tasks_free(tasks);
        check(ppr_tasks_from_bytes(context, bytes, length, &tasks));
    }
}

void large_library(uint32_t size, const char *method) {
    time_library(people(10'000, size), method);
}

void large_log(uint32_t size, const char *method) {
    write_trial(size);
    TIMED {
        library_of(read_trial(), method);
    }
}

void many_learners(uint32_t size, const char *method) {
    write_trial(100'000);
    ppr_tasks *tasks = read_trial();
    const ppr_library *library = library_of(tasks, method);
    ppr_learner **learners = (ppr_learner **)allocate(size, sizeof *learners);
    TIMED {
        for (uint32_t i = 0; i < size; i++) {
            learners[i] = learner_of(library, tasks, i % 100);
            report_progress();
        }
        for (uint32_t i = 0; i < 2 * size; i++) {
            wander(learners[i % size], 5);
            report_progress();
        }
    }
}

static void build_and_step(ppr_tasks *sources, const char *method) {
    TIMED {
        wander(learner_of(library_of(sources, method), sources, 0), 100);
    }
}

void most_states(uint32_t size, const char *method) {
    ppr_domain *world = ring(size, false);
    ppr_tasks *tasks = nullptr;
    check(ppr_tasks_new(context, world, nullptr, &tasks));
    check(ppr_tasks_add(tasks, nullptr, nullptr, nullptr));
    check(ppr_tasks_set_model(tasks, 0, world));
    build_and_step(tasks, method);
}

void most_actions(uint32_t size, const char *method) {
    build_and_step(with_logs(live_people(10, size, 4, 16), 10 * size), method);
}

void most_tasks(uint32_t size, const char *method) {
    build_and_step(with_logs(live_people(10, 2, 4, size), 50), method);
}

void most_features(uint32_t size, const char *method) {
    build_and_step(with_logs(live_people(100, 2, size, 160), 1000), method);
}

void most_steps(uint32_t size, const char *method) {
    build_and_step(with_logs(live_people(100, 2, 4, 100), size / 100), method);
}
