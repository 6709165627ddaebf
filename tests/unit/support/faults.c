#include "faults.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static fault_kind kind;
static atomic_long countdown = -1; /* The fault fires when this passes 0. */
static atomic_long blocks;
static atomic_bool fired;
static long position;
static long injected;
static uint64_t memory_before;
static bool repeating;
static uint64_t sum;

static bool fires(fault_kind which) {
    const bool now = kind == which && countdown-- == 0;
    if (now) {
        fired = true;
    }
    return now;
}

static void *allocate(void *, size_t bytes) {
    if (fires(ALLOCATION)) {
        return nullptr;
    }
    blocks++;
    return malloc(bytes);
}

static void deallocate(void *, void *memory, size_t) {
    blocks--;
    free(memory);
}

static ppr_status progress(void *, const char *, uint64_t, uint64_t) {
    return fires(CANCELLATION) ? PPR_ERROR_CANCELLED : PPR_OK;
}

void start_sweep(void) {
    position = 0;
    repeating = false;
}

void arm_fault(void) {
    memory_before = ppr_context_memory(ctx);
    fired = false;
    countdown = position;
}

bool attempt_ended(ppr_status status, const char *call) {
    countdown = -1;
    const ppr_status wanted = kind == ALLOCATION ? PPR_ERROR_MEMORY : PPR_ERROR_CANCELLED;
    const char *message = ppr_context_error(ctx);
    if (status != (fired ? wanted : PPR_OK) ||
        (fired && !strstr(message, ppr_status_name(wanted)))) {
        ck_abort_msg("%s, with fault %ld of kind %d %s: '%s' with \"%s\"", call, position, kind,
                     fired ? "fired" : "not reached", ppr_status_name(status), message);
    }
    injected += fired;
    /* A handle may keep room that it grew before failing, which moves the later allocations up. */
    repeating = !repeating && ppr_context_memory(ctx) != memory_before;
    position += !repeating;
    return !fired;
}

void digest(const void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        sum = (sum ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3U;
    }
}

void sweep_scenario(const char *name, void (*scenario)(int), int argument) {
    ppr_context *usual = ctx;
    DECLARE(ppr_context_options, options);
    options.allocate = allocate;
    options.deallocate = deallocate;
    options.progress = progress;
    uint64_t clean = 0;
    long counts[CANCELLATION + 1] = {};
    for (int each = NO_FAULT; each <= CANCELLATION; each++) {
        kind = (fault_kind)each;
        sum = 1;
        injected = 0;
        ppr_context *made = nullptr;
        if (kind == ALLOCATION) {
            countdown = 0;
            ck_assert_int_eq(ppr_context_new(&options, &made), PPR_ERROR_MEMORY);
        }
        ck_assert_int_eq(ppr_context_new(&options, &made), PPR_OK);
        ctx = made;
        scenario(argument);
        ppr_context_free(made);
        ctx = usual;
        clean = kind == NO_FAULT ? sum : clean;
        counts[kind] = injected;
        ck_assert_msg(blocks == 0, "%s leaks %ld blocks with faults of kind %d", name, blocks,
                      kind);
        ck_assert_msg(sum == clean, "%s ends differently with faults of kind %d", name, kind);
    }
    ck_assert_int_gt(counts[ALLOCATION], 0);
    printf("faults in %s: %ld allocations, %ld cancellations\n", name, counts[ALLOCATION],
           counts[CANCELLATION]);
    fflush(stdout);
}
