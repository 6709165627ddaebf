/* What the benchmarks share. */
#pragma once

#include <ppr/ppr.h>

#include <time.h>

extern ppr_context *context;

/* Ends the program with the context's message, unless `status` is success. */
void check(ppr_status status);

/* The clock that now() reads. At first it is the calling thread's use of the processor, which other
 * programs disturb less than they do the wall time. */
extern clockid_t stopwatch;

/* In seconds. */
double now(void);

/* A random number below `count`, from one fixed series. */
uint32_t draw(uint32_t count);

/* Zeroed memory from the context. */
void *allocate(size_t count, size_t size);

/* Declares and initialises a public struct. */
#define DECLARE(type, name)                                                                        \
    type name;                                                                                     \
    type##_init(&(name), sizeof(name))
