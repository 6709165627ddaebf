/* What writing and reading the saved format agree on. docs/formats.md describes it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* As in PNG, these bytes do not survive a transfer that treats the file as text. */
constexpr uint8_t PPR_SIGNATURE[] = {0x89, 'P', 'P', 'R', '\r', '\n', 0x1A, '\n'};
constexpr uint8_t PPR_FORMAT = 1;

typedef enum ppr_saved_kind : uint8_t {
    PPR_SAVED_LIBRARY = 1,
    PPR_SAVED_LEARNER = 2,
    PPR_SAVED_TASKS = 3,
    PPR_SAVED_PARTITIONS = 4,
    PPR_SAVED_TREE = 5,
    PPR_SAVED_EXPERIMENT = 6,
} ppr_saved_kind;

/* The type of an array's items, whose value is their size in memory. */
typedef enum ppr_item : uint8_t {
    PPR_ITEM_FLAG = 1,  /* uint8_t, 0 or 1. */
    PPR_ITEM_INDEX = 4, /* uint32_t, saved plus one, so that PPR_NONE is a zero. */
    PPR_ITEM_REAL = 8,  /* double. */
} ppr_item;

/* An array is a series of runs. Each starts with 4 × its length + its kind. */
typedef enum ppr_run_kind : uint8_t { PPR_RUN_ITEMS, PPR_RUN_ZEROS, PPR_RUN_REPEATS } ppr_run_kind;

/* Runs are kept short enough that no file has more items than this for each of its bytes, so one
 * that claims more is refused before any memory is taken. */
constexpr size_t PPR_ITEMS_PER_BYTE = 512;

/* XXH64 with seed 0, over data that comes in pieces. */
typedef struct ppr_checksum {
    uint64_t state[11];
} ppr_checksum;

ppr_checksum ppr_checksum_start(void);
void ppr_checksum_add(ppr_checksum *checksum, const void *bytes, size_t length);
uint64_t ppr_checksum_value(const ppr_checksum *checksum);
