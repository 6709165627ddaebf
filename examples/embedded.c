/* A coach on a small device: its library is a constant array, all its memory is one fixed arena,
 * and nothing is allocated once it is set up. Only the printing needs an operating system. */
#include <ppr/ppr.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Saved from data/expert.txt. */
static const unsigned char LIBRARY[] = {
#embed "data/coach.ppr"
};

constexpr uint32_t MONTHS = 12;
constexpr uint32_t DAYS = 30;
constexpr uint32_t DECISIONS_A_DAY = 4;

typedef struct arena {
    alignas(max_align_t) unsigned char bytes[96 * 1024];
    size_t used;
    uint32_t requests;
} arena;

static arena memory;

/* Stands for the flash that outlives a restart. */
static unsigned char flash[8 * 1024];

static ppr_context *context;

static void *allocate(void *user, size_t bytes) {
    arena *self = user;
    const size_t start = self->used + (-self->used % alignof(max_align_t));
    self->requests++;
    if (bytes > sizeof self->bytes - start) {
        return nullptr;
    }
    self->used = start + bytes;
    return self->bytes + start;
}

static void check(ppr_status status) {
    if (status != PPR_OK) {
        fprintf(stderr, "embedded: %s\n", ppr_context_error(context));
        exit(EXIT_FAILURE);
    }
}

/* Starts from an empty arena, as after a power cut, with the learner that `saved` bytes of flash
 * hold. Doing so every month keeps small what must be reserved. */
static ppr_learner *set_up(size_t saved) {
    ppr_context_options options;
    ppr_context_options_init(&options, sizeof options);
    options.allocate = allocate;
    options.user = &memory;
    memory.used = 0;
    check(ppr_context_new(&options, &context));
    ppr_library *library = nullptr;
    ppr_learner *learner = nullptr;
    check(ppr_library_from_bytes(context, LIBRARY, sizeof LIBRARY, &library));
    if (saved > 0) {
        check(ppr_learner_from_bytes(context, library, flash, saved, &learner));
    } else {
        ppr_learner_options rules;
        ppr_learner_options_init(&rules, sizeof rules);
        rules.idle_action = 0;
        rules.budget = 2;
        rules.window = 2 * DECISIONS_A_DAY;
        const double features[] = {67, 1, 2}; /* Age 67, no dog, retired. */
        check(ppr_learner_new(context, library, features, 1, &learner));
        check(ppr_learner_configure(learner, &rules));
    }
    check(ppr_learner_reserve(learner, (uint64_t)DAYS * DECISIONS_A_DAY));
    return learner;
}

/* Stands for the sensors: the time of day, the place and the steps so far. */
static uint32_t read_state(const ppr_learner *learner, uint32_t day, uint32_t time) {
    const double readings[] = {time % DECISIONS_A_DAY, time == 1 ? day % 3 : 0, 1500.0 * time};
    uint32_t state = 0;
    check(ppr_domain_encode(context, ppr_library_domain(ppr_learner_library(learner)), readings,
                            &state));
    return state;
}

/* Returns how many bytes of flash hold the learner at the end of the day. */
static size_t coach_for_a_day(ppr_learner *learner, uint32_t day, uint32_t *walks) {
    ppr_decision decision;
    ppr_outcome outcome;
    ppr_decision_init(&decision, sizeof decision);
    ppr_outcome_init(&outcome, sizeof outcome);
    check(ppr_learner_begin_episode(learner));
    for (uint32_t time = 0; time < DECISIONS_A_DAY; time++) {
        check(ppr_learner_act(learner, read_state(learner, day, time), nullptr, &decision));
        /* This person will walk in the evening if asked, and dislikes any other nudge. */
        const bool walked = decision.action == 1 && time == 2;
        *walks += walked;
        outcome.id = decision.id;
        outcome.reward = walked ? 1 : decision.action == 0 ? 0 : -0.1;
        outcome.next_state = read_state(learner, day, time + 1);
        outcome.ending = time + 1 < DECISIONS_A_DAY ? PPR_CONTINUES : PPR_TERMINAL;
        check(ppr_learner_observe(learner, &outcome));
    }
    size_t saved = 0;
    check(ppr_learner_to_bytes(learner, flash, sizeof flash, &saved));
    return saved;
}

int main(int argc, char **argv) {
    if (argc > 1) {
        puts(
            "Usage: embedded\n\nCoaches a simulated person for a year inside a fixed arena, with a "
            "restart every\nmonth, and prints the memory that it took.");
        return strcmp(argv[1], "--help") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    size_t saved = 0;
    uint32_t late_requests = 0;
    for (uint32_t month = 1; month <= MONTHS; month++) {
        ppr_learner *learner = set_up(saved);
        uint32_t walks = 0;
        memory.requests = 0;
        for (uint32_t day = 0; day < DAYS; day++) {
            saved = coach_for_a_day(learner, day, &walks);
        }
        late_requests += memory.requests;
        printf("month %2u: %2u walks\n", month, walks);
    }
    printf("library: %zu bytes\narena: %zu bytes\nsaved learner: %zu bytes\n", sizeof LIBRARY,
           memory.used, saved);
    printf("allocations after set-up: %u\n", late_requests);
    return late_requests == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
