/* Sorting in place. The C library's qsort() may allocate behind the context's back. */
#pragma once

#include <stddef.h>

/* True if `a` goes before `b`. */
typedef bool ppr_before(const void *a, const void *b, const void *user);

/* Not stable, but the same on every machine. O(n log n), and linear on sorted input. */
void ppr_sort(void *items, size_t count, size_t size, ppr_before *before, const void *user);
