#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

ppr_context *context;
clockid_t stopwatch = CLOCK_THREAD_CPUTIME_ID;

void check(ppr_status status) {
    if (status != PPR_OK) {
        fprintf(stderr, "%s\n", ppr_context_error(context));
        exit(EXIT_FAILURE);
    }
}

double now(void) {
    struct timespec time = {};
    clock_gettime(stopwatch, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

uint32_t draw(uint32_t count) {
    static uint64_t seed = 1;
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(seed >> 33U) % count;
}

void *allocate(size_t count, size_t size) {
    void *memory = nullptr;
    check(ppr_context_allocate(context, count, size, &memory));
    return memory;
}
