#include "domains/taxi_map.h"

#include <string.h>

enum { OPEN, DRAWN, ADDED };

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static ppr_status misdrawn(ppr_context *ctx, uint32_t line, uint32_t column, const char *fault) {
    return ppr_context_fail(ctx, PPR_ERROR_FORMAT, "line %u, column %u of the map's drawing: %s",
                            line + 1, column + 1, fault);
}

static ppr_status read_cells(ppr_context *ctx, ppr_taxi_map *map, uint32_t line) {
    const char *text = &map->drawing.cells[(size_t)line * map->drawing.width];
    if (text[0] != '|') {
        return misdrawn(ctx, line, 0, "a line starts with | or +");
    }
    for (uint32_t x = 0, column = 1; x < map->width; x++, column += 2) {
        const uint32_t cell = map->height * map->width + x;
        if (text[column] != ' ' && strchr(LETTERS, text[column]) == nullptr) {
            return misdrawn(ctx, line, column, "a cell is a space or a letter");
        }
        if (strchr("|: ", text[column + 1]) == nullptr) {
            return misdrawn(ctx, line, column + 1, "between cells goes | or :");
        }
        if (text[column] != ' ') {
            if (strchr(map->drawing.cells, text[column]) != &text[column]) {
                return misdrawn(ctx, line, column, "another stand has this letter");
            }
            map->stand_name[map->stands][0] = text[column];
            map->stand_cell[map->stands++] = cell;
        }
        map->sides[2 * (size_t)cell + 1] = text[column + 1] == '|' || x + 1 == map->width;
    }
    map->height++;
    return PPR_OK;
}

/* A line of walls belongs to the row of cells above it. */
static ppr_status read_walls(ppr_context *ctx, const ppr_taxi_map *map, uint32_t line) {
    const char *text = &map->drawing.cells[(size_t)line * map->drawing.width];
    for (uint32_t column = 1; column < map->drawing.width; column++) {
        if (strchr(column % 2 ? "- " : "+-|: ", text[column]) == nullptr) {
            return misdrawn(ctx, line, column, "between rows goes - or a space");
        }
        if (column % 2 && text[column] == '-' && map->height > 0) {
            map->sides[2 * ((size_t)(map->height - 1) * map->width + column / 2)] = DRAWN;
        }
    }
    return PPR_OK;
}

ppr_status ppr_taxi_map_read(ppr_context *ctx, const char *text, ppr_taxi_map *map) {
    const ppr_text_map *drawing = &map->drawing;
    CHECK(ppr_text_map_read(ctx, text, "+-|: " LETTERS, &map->drawing));
    if (drawing->width % 2 == 0) {
        return misdrawn(ctx, 0, drawing->width - 1, "cells need a side before and after each");
    }
    map->width = drawing->width / 2;
    CHECK(ppr_context_allocate(ctx, drawing->height, drawing->width, (void **)&map->sides));
    for (uint32_t line = 0; line < drawing->height; line++) {
        const bool walls = drawing->cells[(size_t)line * drawing->width] == '+';
        CHECK(walls ? read_walls(ctx, map, line) : read_cells(ctx, map, line));
    }
    if (map->stands < 2) {
        return ppr_context_fail(ctx, PPR_ERROR_FORMAT, "the map needs two stands, and has %u",
                                map->stands);
    }
    for (uint32_t x = 0; x < map->width; x++) {
        map->sides[2 * ((size_t)(map->height - 1) * map->width + x)] = DRAWN;
    }
    return PPR_OK;
}

void ppr_taxi_map_free(ppr_context *ctx, ppr_taxi_map *map) {
    ppr_context_deallocate(ctx, map->drawing.cells);
    ppr_context_deallocate(ctx, map->sides);
}

uint32_t ppr_taxi_neighbour(const ppr_taxi_map *map, uint32_t cell, uint32_t move) {
    const bool across = move == TAXI_EAST || move == TAXI_WEST;
    const uint32_t stride = across ? 1 : map->width;
    if (move == TAXI_SOUTH || move == TAXI_EAST) {
        return map->sides[2 * (size_t)cell + across] == OPEN ? cell + stride : cell;
    }
    /* To the west of a row's first cell lies the wall at the end of the row above. */
    return cell >= stride && map->sides[2 * (size_t)(cell - stride) + across] == OPEN
               ? cell - stride
               : cell;
}

static uint32_t root_of(uint32_t *parent, uint32_t cell) {
    while (parent[cell] != cell) {
        cell = parent[cell] = parent[parent[cell]];
    }
    return cell;
}

/* Joins cells across the open sides in a random order, as Kruskal would, and lists the sides that
 * were not needed. `sides` has room for two for each cell. */
static uint32_t list_spare_sides(const ppr_taxi_map *map, ppr_random *random, uint32_t *parent,
                                 uint32_t *sides) {
    uint32_t count = 0;
    for (uint32_t side = 0; side < 2 * map->width * map->height; side++) {
        parent[side / 2] = side / 2;
        if (map->sides[side] != DRAWN) {
            const uint32_t place = ppr_random_below(random, count + 1);
            sides[count++] = sides[place];
            sides[place] = side;
        }
    }
    uint32_t spare = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t cell = sides[i] / 2;
        const uint32_t here = root_of(parent, cell);
        const uint32_t there = root_of(parent, cell + (sides[i] % 2 ? 1 : map->width));
        parent[here] = there;
        if (here == there) {
            sides[spare++] = sides[i];
        }
    }
    return spare;
}

ppr_status ppr_taxi_map_add_walls(ppr_context *ctx, ppr_taxi_map *map, uint32_t count,
                                  ppr_random *random) {
    const uint32_t cells = map->width * map->height;
    uint32_t *parent = nullptr;
    CHECK(ppr_context_allocate(ctx, cells, 3 * sizeof *parent, (void **)&parent));
    uint32_t *sides = parent + cells;
    const uint32_t spare = list_spare_sides(map, random, parent, sides);
    for (uint32_t side = 0; side < 2 * cells; side++) {
        map->sides[side] = map->sides[side] == DRAWN ? DRAWN : OPEN;
    }
    /* From the last, so that each is drawn evenly from those that can still be spared. */
    for (uint32_t i = 0; i < count && i < spare; i++) {
        map->sides[sides[spare - 1 - i]] = ADDED;
    }
    ppr_context_deallocate(ctx, parent);
    return count <= spare
               ? PPR_OK
               : ppr_context_fail(ctx, PPR_ERROR_INVALID,
                                  "%u walls would cut the map in two; it has room for %u", count,
                                  spare);
}
