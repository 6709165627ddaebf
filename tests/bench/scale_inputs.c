/* Made-up tasks, logs and worlds of any size. */
#include "scale.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

ppr_tasks *people(uint32_t states, uint32_t count) {
    const uint32_t side = (uint32_t)lround(sqrt(states));
    char *map = allocate(side + 1ULL, side + 1ULL);
    for (char *cell = map; cell < map + (size_t)side * (side + 1); cell++) {
        const bool last = (cell - map) % (side + 1) == side;
        const size_t kind = draw(20) > 0 ? 0 : 1 + draw(4);
        *cell = "SGPCF\n"[last ? 5 : kind];
    }
    ppr_tasks *tasks = nullptr;
    check(ppr_grid_ctp_new(context, map, PPR_NONE, count, 1, &tasks));
    ppr_context_deallocate(context, map);
    return tasks;
}

ppr_tasks *solved(ppr_tasks *tasks) {
    const double *q = nullptr;
    check(ppr_tasks_values(tasks, 0, &q));
    return tasks;
}

ppr_tasks *live_people(uint32_t states, uint32_t actions, uint32_t features, uint32_t count) {
    DECLARE(ppr_domain_options, options);
    options.states = states;
    options.actions = actions;
    ppr_domain *domain = nullptr;
    ppr_variables *variables = nullptr;
    ppr_tasks *tasks = nullptr;
    check(ppr_domain_new(context, &options, nullptr, &domain));
    check(ppr_variables_new(context, &variables));
    for (uint32_t i = 0; i < features; i++) {
        char name[16];
        snprintf(name, sizeof name, "x%u", i);
        check(ppr_variables_add_numeric(variables, name, nullptr, 0, 0));
    }
    check(ppr_tasks_new(context, domain, variables, &tasks));
    double *values = allocate(features, sizeof *values);
    for (uint32_t task = 0; task < count; task++) {
        for (uint32_t i = 0; i < features; i++) {
            values[i] = draw(100);
        }
        check(ppr_tasks_add(tasks, nullptr, values, nullptr));
    }
    return tasks;
}

/* Which action is best depends on the state and on one feature. */
static double reward_of(uint32_t state, uint32_t action, double feature) {
    return (action == (state + (feature > 50)) % 2) + draw(1000) / 500.0;
}

ppr_tasks *with_logs(ppr_tasks *tasks, uint32_t rows) {
    const uint32_t states = ppr_domain_states(ppr_tasks_domain(tasks));
    const uint32_t actions = ppr_domain_actions(ppr_tasks_domain(tasks));
    uint32_t *state = allocate(rows + 1ULL, sizeof *state);
    uint32_t *action = allocate(rows, sizeof *action);
    double *reward = allocate(rows, sizeof *reward);
    const ppr_log log = {sizeof log, rows, state, action, reward, state + 1, nullptr, nullptr};
    for (uint32_t task = 0; task < ppr_tasks_count(tasks); task++) {
        for (uint32_t row = 0; row < rows; row++) {
            action[row] = draw(actions);
            reward[row] = reward_of(state[row], action[row], *ppr_tasks_features(tasks, task));
            state[row + 1] = (state[row] + action[row] + draw(3)) % states;
        }
        check(ppr_tasks_add_log(tasks, task, &log));
    }
    return tasks;
}

void write_trial(uint32_t rows) {
    FILE *file = fopen(scratch_file(), "w");
    if (file == nullptr) {
        exit(EXIT_FAILURE);
    }
    fputs("task,age,weight,sex,smokes,time,slot,place,steps,send,reward\n", file);
    for (uint32_t person = 0; person < rows / 1000; person++) {
        const uint32_t age = 20 + draw(60);
        char features[64];
        snprintf(features, sizeof features, "p%u,%u,%u,%c,%s", person, age, 50 + draw(50),
                 "fm"[draw(2)], draw(4) > 0 ? "no" : "yes");
        for (uint32_t time = 0; time < 1000; time++) {
            const uint32_t place = draw(7);
            const uint32_t send = draw(2);
            fprintf(file, "%s,%u,%c,%c,%u,%u,%.0f\n", features, time, "abcde"[time % 5],
                    "tuvwxyz"[place], draw(3000), send, 100 * reward_of(place, send, age));
        }
    }
    if (fclose(file) != 0) {
        exit(EXIT_FAILURE);
    }
}

ppr_tasks *read_trial(void) {
    DECLARE(ppr_csv_options, options);
    options.features = (const char *[]){"age", "weight", "sex", "smokes"};
    options.feature_count = 4;
    DECLARE(ppr_csv_trial, trial);
    trial.state = (const char *[]){"slot", "place", "steps"};
    trial.state_count = 3;
    trial.order = "time";
    trial.action = "send";
    trial.reward = "reward";
    trial.episode_length = 5;
    trial.constant_probability = 0.5;
    trial.chance_of = PPR_CHANCE_OF_ACTION;
    ppr_tasks *tasks = nullptr;
    check(ppr_csv_read_trial(context, scratch_file(), &options, &trial, &tasks));
    return tasks;
}

static uint32_t ring_size;

static uint32_t along(uint32_t state, uint32_t action) {
    return state + action + 1 < ring_size ? state + action + 1 : 0;
}

static ppr_status ring_step(void *, ppr_context *, void *, ppr_random *random, uint32_t state,
                            uint32_t action, ppr_step *step) {
    step->next_state = ppr_random_uniform(random) < 0.9 ? along(state, action) : state;
    step->reward = step->next_state == 0;
    return PPR_OK;
}

static ppr_status ring_successors(void *, ppr_context *, uint32_t state, uint32_t action,
                                  ppr_successors *out) {
    ppr_successors_add(out, state, 0.1, state == 0);
    return ppr_successors_add(out, along(state, action), 0.9, along(state, action) == 0);
}

ppr_domain *ring(uint32_t states, bool simulated) {
    DECLARE(ppr_domain_options, options);
    options.states = ring_size = states;
    options.actions = 4;
    options.horizon = 100;
    DECLARE(ppr_model, model);
    model.step = simulated ? ring_step : nullptr;
    model.successors = simulated ? nullptr : ring_successors;
    ppr_domain *domain = nullptr;
    check(ppr_domain_new(context, &options, &model, &domain));
    return domain;
}
