/* Sets of states in words. */
#pragma once

#include "transfer/partitions.h"
#include "tree/write.h"

/* A set's trees in the order in which they print, with their states. */
typedef struct ppr_outline {
    const ppr_partitions *set;
    uint32_t *trees;      /* By partition. */
    uint32_t *tree_start; /* Partition p has trees[tree_start[p]] to trees[tree_start[p + 1]]. */
    uint32_t *states;     /* By tree, rising. */
    uint32_t *state_start;
    /* Scratch space. */
    uint8_t *pending; /* For each state; zero between uses. */
    uint32_t *box;    /* The states of the description being grown. */
    uint8_t *chosen;  /* For each level of a variable; zero between uses. */
} ppr_outline;

[[nodiscard]] ppr_status ppr_outline_make(ppr_pool *pool, const ppr_partitions *set,
                                          ppr_outline *outline);

/* Writes a condition that holds in just these states, which rise and are not all the states: by
 * their variables if they have any, else by name or number. */
void ppr_write_states(ppr_writer *writer, const ppr_outline *outline, const uint32_t *states,
                      uint32_t count);

/* Writes "when" and the states of a tree, or "everywhere". */
void ppr_write_scope(ppr_writer *writer, const ppr_outline *outline, uint32_t tree);

/* Writes "Partition 3: 12 states", numbered as ppr_partitions_of() does. */
void ppr_write_heading(ppr_writer *writer, const ppr_outline *outline, uint32_t partition);
