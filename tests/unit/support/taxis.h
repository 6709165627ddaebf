/* Taxi, for the suites that need a world with walls. */
#pragma once

#include "support.h"

/* The model of one task of ppr_taxi_new(). */
static inline ppr_domain *taxi_world(const char *map, double slip, uint32_t walls, uint64_t seed) {
    ppr_tasks *tasks = nullptr;
    ppr_domain *world = nullptr;
    OK(ppr_taxi_new(ctx, map, slip, walls, 1, seed, &tasks));
    OK(ppr_tasks_model(tasks, 0, &world));
    ppr_tasks_free(tasks);
    return world;
}

/* A state's number on a map with four stands and five columns. */
static inline uint32_t classic_state(uint32_t y, uint32_t x, uint32_t passenger,
                                     uint32_t destination) {
    return ((y * 5 + x) * 5 + passenger) * 4 + destination;
}
