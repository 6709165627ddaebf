/* A whole new method: Q-learning that starts from the sources' mean Q-values. */
#include <ppr/ppr.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ALPHA, EPSILON };

static const char *const parameters[] = {
    [ALPHA] = "alpha=0.2 real(0,1) Learning rate",
    [EPSILON] = "epsilon=0.05 real(0,1) Chance of a random action",
    nullptr,
};

/* Pointers into a store. The library's holds the mean, and each learner's its own values. */
typedef struct table {
    double *q;
} table;

static size_t pairs(const ppr_agent *agent) {
    return (size_t)agent->states * agent->actions;
}

static ppr_status open_mean(const ppr_agent *agent) {
    return ppr_store_doubles(agent->store, "mean", pairs(agent), &((table *)agent->shared)->q);
}

/* A value that a source does not know counts as 0. */
static ppr_status build(const ppr_agent *agent, ppr_tasks *sources) {
    double *mean = nullptr;
    ppr_status status = ppr_store_doubles(agent->store, "mean", pairs(agent), &mean);
    const uint32_t count = ppr_tasks_count(sources);
    for (uint32_t task = 0; status == PPR_OK && task < count; task++) {
        const double *q = nullptr;
        status = ppr_tasks_values(sources, task, &q);
        if (status == PPR_OK && q == nullptr) {
            return ppr_context_fail(agent->context, PPR_ERROR_UNSUPPORTED,
                                    "source '%s' has no Q-values", ppr_tasks_name(sources, task));
        }
        for (size_t pair = 0; status == PPR_OK && pair < pairs(agent); pair++) {
            mean[pair] += isnan(q[pair]) ? 0 : q[pair] / count;
        }
    }
    return status;
}

/* A learner that was loaded, or has moved from another library, keeps what it has. */
static ppr_status attach(const ppr_agent *agent, int32_t origin) {
    table *own = agent->own;
    const ppr_status status = ppr_store_table(agent->store, "q", &own->q);
    for (size_t pair = 0; status == PPR_OK && origin == PPR_ORIGIN_NEW && pair < pairs(agent);
         pair++) {
        own->q[pair] = ((const table *)agent->shared)->q[pair];
    }
    return status;
}

static double *row(const ppr_agent *agent, uint32_t state) {
    return &((table *)agent->own)->q[(size_t)state * agent->actions];
}

/* The learner masks, clips, draws and records; the method only says what it prefers. */
static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    choice->scores = row(agent, state);
    choice->explore = agent->parameters[EPSILON];
    return PPR_OK;
}

/* Only a terminal ending makes the successor worth 0: a cut-off does not. */
static ppr_status update(const ppr_agent *agent, const ppr_transition *step) {
    double ahead = step->ending == PPR_TERMINAL ? 0 : -INFINITY;
    for (uint32_t action = 0; step->ending != PPR_TERMINAL && action < agent->actions; action++) {
        if (ppr_domain_available(agent->domain, step->next_state, action)) {
            ahead = fmax(ahead, row(agent, step->next_state)[action]);
        }
    }
    double *q = &row(agent, step->state)[step->action];
    *q += agent->parameters[ALPHA] * (step->reward + agent->discount * ahead - *q);
    return PPR_OK;
}

static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    for (uint32_t action = 0; action < agent->actions; action++) {
        q[action] = row(agent, state)[action];
    }
    return PPR_OK;
}

static ppr_context *context;

static void check(ppr_status status) {
    if (status != PPR_OK) {
        fprintf(stderr, "custom_method: %s\n", ppr_context_error(context));
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **) {
    if (argc > 1) {
        puts("Usage: custom_method\nCompares the method in custom_method.c with two others.");
        return EXIT_SUCCESS;
    }
    check(ppr_context_new(nullptr, &context));
    ppr_method method;
    ppr_method_init(&method, sizeof method);
    method.name = "mean-q";
    method.summary = "Q-learning from the sources' mean Q-values";
    method.parameters = parameters;
    method.shared_size = method.own_size = sizeof(table);
    method.build = build;
    method.open = open_mean;
    method.attach = attach;
    method.choose = choose;
    method.update = update;
    method.values = values;
    method.flags = PPR_METHOD_THREAD_SAFE;
    check(ppr_context_add_method(context, &method));

    ppr_tasks *sources = nullptr;
    ppr_tasks *targets = nullptr;
    check(ppr_grid_ctp_new(context, nullptr, PPR_NONE, 64, 1, &sources));
    check(ppr_grid_ctp_new(context, nullptr, PPR_NONE, 32, 2, &targets));
    const char *methods[] = {"q", "ppr", "mean-q", "mean-q:alpha=0.02"};
    ppr_experiment *results = nullptr;
    check(ppr_experiment_run(context, sources, targets, methods, 4, nullptr, &results));
    for (uint32_t i = 0; i < ppr_experiment_methods(results); i++) {
        ppr_summary summary;
        ppr_summary_init(&summary, sizeof summary);
        check(ppr_experiment_summary(context, results, i, &summary));
        printf("%-18s regret %.4f +- %.4f\n", summary.method, summary.regret, summary.regret_ci95);
    }

    ppr_experiment_free(results);
    ppr_tasks_free(targets);
    ppr_tasks_free(sources);
    ppr_context_free(context);
}
