/* What the suites for trees, partitions and experts share. */
#pragma once

#include "support.h"

/* The whole text from a function that ends in (buffer, capacity, needed). */
#define WHOLE_TEXT(name, function, handle)                                                         \
    size_t name##_size = 0;                                                                        \
    OK(function(ctx, handle, nullptr, 0, &name##_size));                                           \
    char *(name) = format("%*s", (int)name##_size, "");                                            \
    OK(function(ctx, handle, name, name##_size, nullptr))

/* The next of a seeded series of numbers below `count`. */
static inline uint32_t draw(uint64_t *seed, uint32_t count) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33U) % count;
}
