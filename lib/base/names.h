/* A list of distinct strings that can be searched. A zeroed struct is an empty list. */
#pragma once

#include "base/pool.h"

typedef struct ppr_names {
    const char **items;
    uint32_t *slots; /* Open addressing: an index + 1, or 0. */
    uint32_t count;
    uint32_t mask;
} ppr_names;

/* The name that equals these bytes; failing that, the only one that differs from them just in the
 * case of ASCII letters; else PPR_NONE. */
uint32_t ppr_names_find(const ppr_names *names, const char *text, size_t length);

/* Sets *index to the name that equals these bytes exactly, adding a copy if there is none. On
 * failure the list is as it was. */
[[nodiscard]] ppr_status ppr_names_intern(ppr_pool *pool, ppr_names *names, const char *text,
                                          size_t length, uint32_t *index);

/* Adds a name that must be new and not empty. `what` is for the message, as in "action". */
[[nodiscard]] ppr_status ppr_names_add(ppr_pool *pool, ppr_names *names, const char *what,
                                       const char *name);

bool ppr_names_equal(const ppr_names *a, const ppr_names *b);

typedef struct ppr_label {
    char text[200];
} ppr_label;

/* The names with commas between them, cut short to fit in a message. */
ppr_label ppr_names_list(const ppr_names *names);
