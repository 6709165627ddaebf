#include "saved.h"

#include <math.h>
#include <string.h>

const char SAMPLE_TEXT[] = "states:\n"
                           "    time: morning, evening, night, bed\n"
                           "    steps: number, cut at 2000, or missing\n"
                           "features:\n"
                           "    age: number\n"
                           "    dog: yes, no\n"
                           "    job: desk, on foot, retired\n"
                           "actions: wait, walk, stretch\n"
                           "discount: 0.9\n"
                           "horizon: 6\n"
                           "never when time = night: walk\n"
                           "ends when time = bed\n"
                           "when time = morning:\n"
                           "    dog = yes: walk (firmly)\n"
                           "    age > 65 or job = desk, retired: stretch\n"
                           "    otherwise: wait (maybe)\n"
                           "when time = evening and steps <= 2000: walk\n";

constexpr uint32_t SOURCES = 10;
constexpr uint32_t MOST_FEATURES = 8;

static ppr_partitions *parse(ppr_context *context, const char *text) {
    ppr_partitions *expert = nullptr;
    MUST(ppr_partitions_parse(context, text, strlen(text), nullptr, nullptr, &expert));
    return expert;
}

typedef struct dice {
    uint64_t state;
    uint32_t states;
} dice;

static ppr_status draw_successors(void *user, ppr_context *, uint32_t, uint32_t,
                                  ppr_successors *successors) {
    dice *self = user;
    uint64_t bits = next_bits(&self->state);
    ppr_successors_add(successors, take(&bits, self->states), 0.7, 0);
    ppr_successors_add(successors, take(&bits, self->states), 0.2, 0.125);
    return ppr_successors_add(successors, PPR_END, 0.1, 0);
}

static void draw_features(const ppr_variables *features, uint64_t *state, double *values) {
    for (uint32_t i = 0; i < ppr_variables_count(features); i++) {
        ppr_variable variable;
        ppr_variable_init(&variable, sizeof variable);
        ppr_variables_get(nullptr, features, i, &variable);
        uint64_t bits = next_bits(state);
        values[i] = take(&bits, variable.kind == PPR_NUMERIC ? 90 : variable.count);
        values[i] = take(&bits, 8) == 0 ? NAN : values[i];
    }
}

/* A person likes one action, which their first feature decides, and one state. */
static void add_source(ppr_context *context, ppr_tasks *tasks, uint64_t *state) {
    const ppr_domain *base = ppr_tasks_domain(tasks);
    double features[MOST_FEATURES] = {};
    draw_features(ppr_tasks_variables(tasks), state, features);
    uint64_t bits = next_bits(state);
    ppr_model changes;
    ppr_model_init(&changes, sizeof changes);
    changes.rules = 2;
    changes.rule_action = (uint32_t[]){features[0] > 45 ? 1 : take(&bits, 2) * 2, PPR_ANY};
    changes.rule_next_state = (uint32_t[]){PPR_ANY, take(&bits, ppr_domain_states(base))};
    changes.rule_reward = (double[]){0.5, 0.25};
    ppr_domain *model = nullptr;
    uint32_t task = 0;
    MUST(ppr_domain_vary(context, base, &changes, &model));
    MUST(ppr_tasks_add(tasks, nullptr, features, &task));
    MUST(ppr_tasks_set_model(tasks, task, model));
    ppr_domain_free(model);
}

ppr_tasks *sample_sources(ppr_context *context, const char *text, uint64_t seed) {
    ppr_partitions *expert = parse(context, text);
    ppr_model model;
    ppr_model_init(&model, sizeof model);
    model.user = &(dice){seed, ppr_domain_states(ppr_partitions_domain(expert))};
    model.successors = draw_successors;
    ppr_domain *base = nullptr;
    ppr_tasks *tasks = nullptr;
    ppr_tasks *logged = nullptr;
    MUST(ppr_domain_vary(context, ppr_partitions_domain(expert), &model, &base));
    MUST(ppr_tasks_new(context, base, ppr_partitions_variables(expert), &tasks));
    for (uint32_t task = 0; task < SOURCES; task++) {
        add_source(context, tasks, &seed);
    }
    MUST(ppr_tasks_reduce(tasks, PPR_KNOWS_LOG, 2, seed, &logged));
    for (uint32_t task = 0; task < SOURCES; task += 3) {
        ppr_log log;
        ppr_log_init(&log, sizeof log);
        MUST(ppr_tasks_log(logged, task, &log));
        MUST(ppr_tasks_add_log(tasks, task, &log));
    }
    ppr_tasks_free(logged);
    ppr_domain_free(base);
    ppr_partitions_free(expert);
    return tasks;
}

ppr_library *sample_library(ppr_context *context, const char *text, const char *method,
                            bool expert) {
    ppr_tasks *sources = sample_sources(context, text, 1);
    ppr_partitions *trees = expert ? parse(context, text) : nullptr;
    ppr_library *library = nullptr;
    MUST(ppr_tasks_set_expert(sources, trees));
    MUST(ppr_library_build(context, sources, method, &library));
    ppr_partitions_free(trees);
    ppr_tasks_free(sources);
    return library;
}

ppr_learner *sample_learner(ppr_context *context, const ppr_library *library, uint32_t calls) {
    ppr_learner *learner = nullptr;
    ppr_learner_options rules;
    ppr_learner_options_init(&rules, sizeof rules);
    rules.costs = (double[]){0, 0.0625, 0.03125};
    rules.nudge_floor = 0.1;
    rules.nudge_ceiling = 0.9;
    rules.idle_action = 0;
    rules.budget = 3;
    rules.window = 12;
    MUST(ppr_learner_new(context, library, (double[]){NAN, 1, 2}, 7, &learner));
    MUST(ppr_learner_configure(learner, &rules));
    uint64_t last_id = 0;
    for (uint64_t state = 5; calls-- > 0;) {
        random_call(learner, next_bits(&state), &last_id);
    }
    return learner;
}

static ppr_status choose_any(const ppr_agent *, uint32_t, ppr_choice *) {
    return PPR_OK;
}

void add_counting_method(ppr_context *context) {
    ppr_method method;
    ppr_method_init(&method, sizeof method);
    method.name = "counting";
    method.choose = choose_any;
    method.flags = PPR_METHOD_EXPERIENCE;
    MUST(ppr_context_add_method(context, &method));
}

/* The method is added to another context, to leave this one as it was. */
static void add_counted_source(ppr_context *context, ppr_tasks *tasks) {
    ppr_context *other = nullptr;
    MUST(ppr_context_new(nullptr, &other));
    add_counting_method(other);
    ppr_library *library = sample_library(other, SAMPLE_TEXT, "counting", false);
    ppr_learner *learner = sample_learner(context, library, 60);
    MUST(ppr_learner_export(learner, tasks, "counted", nullptr));
    ppr_learner_free(learner);
    ppr_library_free(library);
    ppr_context_free(other);
}

static ppr_tasks *sample_tasks(ppr_context *context) {
    ppr_tasks *sources = sample_sources(context, SAMPLE_TEXT, 2);
    ppr_tasks *tasks = nullptr;
    const uint32_t *policy = nullptr;
    const double *q = nullptr;
    ppr_domain *model = nullptr;
    uint32_t task = 0;
    MUST(ppr_tasks_select(sources, (uint32_t[]){0, 1, 2}, 3, &tasks));
    MUST(ppr_tasks_policy(sources, 4, &policy));
    MUST(ppr_tasks_values(sources, 5, &q));
    MUST(ppr_tasks_add(tasks, "policy", ppr_tasks_features(sources, 4), &task));
    MUST(ppr_tasks_set_policy(tasks, task, policy));
    MUST(ppr_tasks_add(tasks, "values", ppr_tasks_features(sources, 5), &task));
    MUST(ppr_tasks_set_values(tasks, task, q));
    ppr_model changes;
    ppr_model_init(&changes, sizeof changes);
    changes.terminals = 1;
    changes.terminal = (uint32_t[]){4};
    MUST(ppr_domain_vary(context, ppr_tasks_domain(sources), &changes, &model));
    MUST(ppr_tasks_add(tasks, "ends early", nullptr, &task));
    MUST(ppr_tasks_set_model(tasks, task, model));
    add_counted_source(context, tasks);
    ppr_partitions *expert = parse(context, SAMPLE_TEXT);
    MUST(ppr_tasks_set_expert(tasks, expert));
    ppr_partitions_free(expert);
    ppr_domain_free(model);
    ppr_tasks_free(sources);
    return tasks;
}

static ppr_tree *sample_tree(ppr_context *context) {
    constexpr size_t ROWS = 40;
    ppr_partitions *expert = parse(context, SAMPLE_TEXT);
    double rows[ROWS][3] = {};
    uint64_t state = 3;
    for (size_t row = 0; row < ROWS; row++) {
        draw_features(ppr_partitions_variables(expert), &state, rows[row]);
        rows[row][1] = rows[row][2] == 0 ? rows[row][0] > 40 : rows[row][2] == 1;
    }
    ppr_tree *tree = nullptr;
    MUST(ppr_tree_fit(context, ppr_partitions_variables(expert), 1, (double *)rows, ROWS, nullptr,
                      &tree));
    ppr_partitions_free(expert);
    return tree;
}

void *sample_of(ppr_context *context, saved_kind kind) {
    if (kind == TASKS) {
        return sample_tasks(context);
    }
    return kind == TREE ? (void *)sample_tree(context) : parse(context, SAMPLE_TEXT);
}
