/* Text maps, for the built-in domains. Like them, this uses the public headers alone. */
#pragma once

#include <ppr/variables.h>

/* Returns from the calling function if `call` fails. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        const ppr_status checked = (call);                                                         \
        if (checked != PPR_OK) {                                                                   \
            return checked;                                                                        \
        }                                                                                          \
    } while (0)

typedef struct ppr_text_map {
    char *cells; /* Row by row, in upper case. Free it with ppr_context_deallocate(). */
    uint32_t width;
    uint32_t height;
} ppr_text_map;

/* Reads a rectangle of `symbols`. Blank lines, spaces around a line, a byte-order mark and letter
 * case make no difference. On failure the cells may still need freeing. */
[[nodiscard]] ppr_status ppr_text_map_read(ppr_context *ctx, const char *text, const char *symbols,
                                           ppr_text_map *map);

/* Adds a nominal variable whose labels are 0 to count - 1. */
[[nodiscard]] ppr_status ppr_add_coordinate(ppr_context *ctx, ppr_variables *variables,
                                            const char *name, uint32_t count);
