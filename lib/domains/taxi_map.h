/* Taxi's map: cells with walls between them. */
#pragma once

#include "domains/map.h"

#include <ppr/random.h>

enum { TAXI_SOUTH, TAXI_NORTH, TAXI_EAST, TAXI_WEST, TAXI_MOVES };

constexpr uint32_t TAXI_MOST_STANDS = 26;

typedef struct ppr_taxi_map {
    ppr_text_map drawing;
    uint32_t width;
    uint32_t height;
    uint32_t stands;
    uint32_t stand_cell[TAXI_MOST_STANDS];
    char stand_name[TAXI_MOST_STANDS][2];
    uint8_t *sides; /* What stands on each cell's south side, at 2 * cell, and then on its east. */
} ppr_taxi_map;

/* On failure the map may still need freeing. */
[[nodiscard]] ppr_status ppr_taxi_map_read(ppr_context *ctx, const char *text, ppr_taxi_map *map);

void ppr_taxi_map_free(ppr_context *ctx, ppr_taxi_map *map);

/* Takes away any walls that were added before, and adds `count` at random. */
[[nodiscard]] ppr_status ppr_taxi_map_add_walls(ppr_context *ctx, ppr_taxi_map *map, uint32_t count,
                                                ppr_random *random);

/* A move into a wall stays put. */
uint32_t ppr_taxi_neighbour(const ppr_taxi_map *map, uint32_t cell, uint32_t move);
