#include "domains/map.h"

#include <ppr/grid_ctp.h>

#include <string.h>

constexpr uint32_t FACILITIES = 4;
constexpr uint32_t COMBINATIONS = 1U << FACILITIES;
constexpr uint32_t MOVES = 4;
constexpr double WANDERING = 0.1;

static const char letters[] = "GPCF";
static const char *const feature_names[] = {"gym", "park", "candy", "fry"};
static const char *const move_names[] = {"north", "east", "south", "west"};

static const char default_map[] = ".........G\n"
                                  "......F...\n"
                                  "..........\n"
                                  "..........\n"
                                  "S.........\n"
                                  "..........\n"
                                  "....C.....\n"
                                  "..........\n"
                                  ".......P..\n"
                                  "..........\n";

/* All that is made along the way, so that one place can free it. */
typedef struct grid {
    ppr_context *ctx;
    ppr_text_map map;
    ppr_variables *coordinates;
    ppr_variables *features;
    ppr_domain *domain;
    ppr_random *random;
    ppr_tasks *tasks;
    double *numbers; /* For each cell: first the starts, then a person's rewards. */
    uint32_t *ends;
} grid;

/* A move into a wall, or off the map, stays put. */
static uint32_t neighbour(const ppr_text_map *map, uint32_t cell, uint32_t move) {
    const uint32_t x = cell % map->width + (uint32_t)((move == 1) - (move == 3));
    const uint32_t y = cell / map->width + (uint32_t)((move == 2) - (move == 0));
    const uint32_t next = y * map->width + x;
    return x < map->width && y < map->height && map->cells[next] != '#' ? next : cell;
}

static ppr_status successors(void *user, ppr_context *, uint32_t cell, uint32_t action,
                             ppr_successors *out) {
    const ppr_text_map *map = user;
    for (uint32_t move = 0; move < MOVES && map->cells[cell] != '#'; move++) {
        const double chance = WANDERING / MOVES + (move == action ? 1 - WANDERING : 0);
        CHECK(ppr_successors_add(out, neighbour(map, cell, move), chance, 0));
    }
    return PPR_OK;
}

static ppr_status make_domain(grid *self) {
    const ppr_text_map *map = &self->map;
    const uint32_t cells = map->width * map->height;
    CHECK(ppr_context_allocate(self->ctx, cells, sizeof(double), (void **)&self->numbers));
    CHECK(ppr_context_allocate(self->ctx, cells, sizeof(uint32_t), (void **)&self->ends));
    uint32_t starts = 0;
    for (uint32_t cell = 0; cell < cells; cell++) {
        starts += map->cells[cell] == 'S';
    }
    if (starts == 0) {
        return ppr_context_fail(self->ctx, PPR_ERROR_FORMAT, "the map has no start, S");
    }
    for (uint32_t cell = 0; cell < cells; cell++) {
        self->numbers[cell] = map->cells[cell] == 'S' ? 1.0 / starts : 0;
    }
    CHECK(ppr_variables_new(self->ctx, &self->coordinates));
    CHECK(ppr_add_coordinate(self->ctx, self->coordinates, "y", map->height));
    CHECK(ppr_add_coordinate(self->ctx, self->coordinates, "x", map->width));
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof options);
    options.variables = self->coordinates;
    options.actions = MOVES;
    options.action_names = move_names;
    options.starts = self->numbers;
    options.discount = 0.95;
    options.horizon = 18;
    ppr_model model;
    ppr_model_init(&model, sizeof model);
    model.user = &self->map;
    model.successors = successors;
    return ppr_domain_new(self->ctx, &options, &model, &self->domain);
}

static ppr_status add_person(grid *self, uint32_t facilities) {
    double features[FACILITIES];
    ppr_model model;
    ppr_model_init(&model, sizeof model);
    for (uint32_t kind = 0; kind < FACILITIES; kind++) {
        const uint32_t bit = 1U << kind;
        const double size = ppr_random_uniform(self->random);
        features[kind] = (facilities & bit) != 0;
        const char *cell = facilities & bit ? strchr(self->map.cells, letters[kind]) : nullptr;
        for (; cell != nullptr; cell = strchr(cell + 1, letters[kind])) {
            self->numbers[model.rules] =
                bit == PPR_FACILITY_GYM || bit == PPR_FACILITY_PARK ? size : -size;
            self->ends[model.rules++] = (uint32_t)(cell - self->map.cells);
        }
    }
    model.rule_next_state = self->ends;
    model.rule_reward = self->numbers;
    model.terminals = model.rules;
    model.terminal = self->ends;
    uint32_t task = 0;
    ppr_domain *world = nullptr;
    CHECK(ppr_tasks_add(self->tasks, nullptr, features, &task));
    CHECK(ppr_domain_vary(self->ctx, self->domain, &model, &world));
    const ppr_status status = ppr_tasks_set_model(self->tasks, task, world);
    ppr_domain_free(world);
    return status;
}

static ppr_status make_people(grid *self, const char *map, uint32_t facilities, uint32_t count,
                              uint64_t seed) {
    CHECK(ppr_text_map_read(self->ctx, map != nullptr ? map : default_map, ".#SGPCF", &self->map));
    CHECK(make_domain(self));
    CHECK(ppr_variables_new(self->ctx, &self->features));
    for (uint32_t kind = 0; kind < FACILITIES; kind++) {
        CHECK(ppr_variables_add_nominal(self->features, feature_names[kind],
                                        (const char *[]){"no", "yes"}, 2, 0));
    }
    CHECK(ppr_tasks_new(self->ctx, self->domain, self->features, &self->tasks));
    CHECK(ppr_random_new(self->ctx, seed, &self->random));
    uint32_t deck[COMBINATIONS];
    for (uint32_t card = 0; card < COMBINATIONS; card++) {
        deck[card] = card;
    }
    for (uint32_t person = 0; person < count; person++) {
        /* The order matters: Algorithm 5 often keeps only the first source that it meets. */
        const uint32_t dealt = person % COMBINATIONS;
        const uint32_t drawn = dealt + ppr_random_below(self->random, COMBINATIONS - dealt);
        const uint32_t card = deck[drawn];
        deck[drawn] = deck[dealt];
        deck[dealt] = card;
        CHECK(add_person(self, facilities != PPR_NONE ? facilities : card));
    }
    return PPR_OK;
}

ppr_status ppr_grid_ctp_new(ppr_context *context, const char *map, uint32_t facilities,
                            uint32_t count, uint64_t seed, ppr_tasks **tasks) {
    if (tasks == nullptr || (facilities >= COMBINATIONS && facilities != PPR_NONE)) {
        return ppr_context_fail(context, PPR_ERROR_INVALID, "ppr_grid_ctp_new: %s",
                                tasks == nullptr ? "tasks is NULL" : "there is no such facility");
    }
    if (count > PPR_MAX_TASKS) {
        return ppr_context_fail(context, PPR_ERROR_LIMIT, "%u tasks would pass the limit of %u",
                                count, PPR_MAX_TASKS);
    }
    grid self = {.ctx = context};
    const ppr_status status = make_people(&self, map, facilities, count, seed);
    if (status == PPR_OK) {
        *tasks = self.tasks;
    } else {
        ppr_tasks_free(self.tasks);
    }
    ppr_random_free(self.random);
    ppr_domain_free(self.domain);
    ppr_variables_free(self.features);
    ppr_variables_free(self.coordinates);
    ppr_context_deallocate(context, self.ends);
    ppr_context_deallocate(context, self.numbers);
    ppr_context_deallocate(context, self.map.cells);
    return status;
}
