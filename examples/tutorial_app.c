/* The program of docs/tutorial-app.md: one person's learner, in a process that keeps stopping. */
#include <inttypes.h>
#include <ppr/ppr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static ppr_context *context;

[[noreturn]] static void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static void check(ppr_status status) {
    if (status != PPR_OK) {
        fail(context ? ppr_context_error(context) : ppr_status_name(status));
    }
}

/* Puts one reading where this library keeps it: a rebuilt one may have another order. */
static void parse(const ppr_variables *variables, const char *name, const char *text,
                  double values[static 2]) {
    uint32_t index = ppr_variables_find(variables, name);
    if (index >= 2 || ppr_variables_count(variables) != 2) {
        fail("the library is for another app");
    }
    check(ppr_variables_parse(context, variables, index, text, &values[index]));
}

static ppr_learner *enrol(const ppr_library *library, const char *job, const char *age) {
    double features[2];
    parse(ppr_library_variables(library), "job", job, features);
    parse(ppr_library_variables(library), "age", age, features);
    uint64_t seed;
    if (getentropy(&seed, sizeof seed) != 0) {
        fail("the system gave no seed");
    }
    ppr_learner *learner;
    check(ppr_learner_new(context, library, features, seed, &learner));

    ppr_learner_options rules;
    ppr_learner_options_init(&rules, sizeof rules);
    rules.idle_action = ppr_domain_find_action(ppr_library_domain(library), "wait");
    rules.budget = 1;
    rules.nudge_floor = 0.1;
    rules.nudge_ceiling = 0.9;
    rules.window = 21;
    check(ppr_learner_configure(learner, &rules));
    return learner;
}

static ppr_decision decide(ppr_learner *learner, bool new_day, const char *time,
                           const char *water) {
    const ppr_domain *domain = ppr_library_domain(ppr_learner_library(learner));
    double readings[2];
    parse(ppr_domain_variables(domain), "time", time, readings);
    parse(ppr_domain_variables(domain), "water", water, readings);
    uint32_t state;
    check(ppr_domain_encode(context, domain, readings, &state));
    if (new_day) {
        check(ppr_learner_begin_episode(learner));
    }
    ppr_decision decision;
    ppr_decision_init(&decision, sizeof decision);
    check(ppr_learner_act(learner, state, nullptr, &decision));

    if (decision.id > 1) {
        ppr_outcome outcome;
        ppr_outcome_init(&outcome, sizeof outcome);
        outcome.id = decision.id - 1;
        outcome.parts = PPR_PART_NEXT_STATE | PPR_PART_ENDING;
        outcome.next_state = state;
        outcome.ending = new_day ? PPR_CUT_OFF : PPR_CONTINUES;
        check(ppr_learner_observe(learner, &outcome));
    }
    return decision;
}

static void reward(ppr_learner *learner, uint64_t id, bool drank) {
    ppr_outcome outcome;
    ppr_outcome_init(&outcome, sizeof outcome);
    outcome.id = id;
    outcome.parts = PPR_PART_REWARD;
    outcome.reward = drank;
    ppr_status status = ppr_learner_observe(learner, &outcome);
    check(status == PPR_ERROR_REPEATED ? PPR_OK : status);
}

static ppr_learner *move(ppr_learner *learner, const char *path) {
    ppr_library *rebuilt;
    check(ppr_library_load(context, path, &rebuilt));
    ppr_learner *moved;
    check(ppr_learner_move(learner, rebuilt, nullptr, &moved));
    ppr_library_free(rebuilt);
    ppr_learner_free(learner);
    return moved;
}

static uint64_t parse_id(const char *text) {
    char *end;
    uint64_t id = strtoull(text, &end, 10);
    if (*end != '\0') {
        check(ppr_context_fail(context, PPR_ERROR_INVALID, "'%s' is no decision's id", text));
    }
    return id;
}

int main(int argc, char **argv) {
    const char *two = argc == 6 ? argv[3] : ""; /* A command with two arguments, or with one. */
    const char *one = argc == 5 ? argv[3] : "";
    bool enrolling = strcmp(two, "enrol") == 0;
    bool new_day = strcmp(two, "first") == 0;
    bool deciding = new_day || strcmp(two, "next") == 0;
    bool drank = strcmp(one, "drank") == 0;
    bool moving = strcmp(one, "move") == 0;
    if (!enrolling && !deciding && !drank && !moving && strcmp(one, "skipped") != 0) {
        bool help = argc == 2 && strcmp(argv[1], "--help") == 0;
        fputs("Usage: tutorial_app LIBRARY LEARNER COMMAND\n"
              "Reminds one person to drink water. The commands are: enrol JOB AGE,\n"
              "first TIME WATER, next TIME WATER, drank ID, skipped ID and move LIBRARY.\n",
              help ? stdout : stderr);
        return !help;
    }
    check(ppr_context_new(nullptr, &context));
    if (enrolling && access(argv[2], F_OK) == 0) {
        check(ppr_context_fail(context, PPR_ERROR_FILE, "%s exists already", argv[2]));
    }

    ppr_library *library;
    check(ppr_library_load(context, argv[1], &library));
    ppr_learner *learner;
    if (enrolling) {
        learner = enrol(library, argv[4], argv[5]);
    } else {
        check(ppr_learner_load(context, library, argv[2], &learner));
    }

    ppr_decision decision = {};
    if (deciding) {
        decision = decide(learner, new_day, argv[4], argv[5]);
    } else if (moving) {
        learner = move(learner, argv[4]);
    } else if (!enrolling) {
        reward(learner, parse_id(argv[4]), drank);
    }

    check(ppr_learner_save(learner, argv[2]));
    if (deciding) {
        const char *action = ppr_domain_action_name(ppr_library_domain(library), decision.action);
        printf("decision %" PRIu64 ": %s, with probability %.2f\n", decision.id, action,
               decision.probability);
    }
    ppr_learner_free(learner);
    ppr_library_free(library);
    ppr_context_free(context);
}
