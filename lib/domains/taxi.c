#include "domains/taxi_map.h"

#include <ppr/taxi.h>

enum { PICK_UP = TAXI_MOVES, DROP_OFF, ACTIONS };
enum { Y, X, ABOARD, FEATURES };

constexpr double STEP_REWARD = -1;
constexpr double DELIVERY_REWARD = 20;
constexpr double MISTAKE_REWARD = -10;

static const char *const action_names[] = {"south", "north", "east", "west", "pickup", "dropoff"};

/* The classic map, four times as wide and as high. */
static const char default_map[] = "+---------------------------------------+\n"
                                  "|R: : : : : : : | : : : : : : : : : : :G|\n"
                                  "| : : : : : : : | : : : : : : : : : : : |\n"
                                  "| : : : : : : : | : : : : : : : : : : : |\n"
                                  "| : : : : : : : | : : : : : : : : : : : |\n"
                                  "| : : : : : : : | : : : : : : : : : : : |\n"
                                  "| : : : : : : : | : : : : : : : : : : : |\n"
                                  "| : : : : : : : | : : : : : : : : : : : |\n"
                                  "| : : : : : : : | : : : : : : : : : : : |\n"
                                  "| : : : : : : : : : : : : : : : : : : : |\n"
                                  "| : : : : : : : : : : : : : : : : : : : |\n"
                                  "| : : : : : : : : : : : : : : : : : : : |\n"
                                  "| : : : : : : : : : : : : : : : : : : : |\n"
                                  "| : : : | : : : : : : : | : : : : : : : |\n"
                                  "| : : : | : : : : : : : | : : : : : : : |\n"
                                  "| : : : | : : : : : : : | : : : : : : : |\n"
                                  "| : : : | : : : : : : : | : : : : : : : |\n"
                                  "| : : : | : : : : : : : | : : : : : : : |\n"
                                  "| : : : | : : : : : : : | : : : : : : : |\n"
                                  "| : : : | : : : : : : : | : : : : : : : |\n"
                                  "|Y: : : | : : : : : : : |B: : : : : : : |\n"
                                  "+---------------------------------------+\n";

/* All that is made along the way, so that one place can free it. */
typedef struct taxi {
    ppr_context *ctx;
    double slip;
    ppr_taxi_map map;
    ppr_variables *variables;
    ppr_domain *domain;
    ppr_random *random;
    ppr_tasks *tasks;
    double *starts;
    double *features;
} taxi;

/* A passenger's place is a stand, or the number of stands while aboard. */
typedef struct situation {
    uint32_t cell;
    uint32_t passenger;
    uint32_t destination;
} situation;

static situation decode(const ppr_taxi_map *map, uint32_t state) {
    const uint32_t rest = state / map->stands;
    return (situation){rest / (map->stands + 1), rest % (map->stands + 1), state % map->stands};
}

static uint32_t encode(const ppr_taxi_map *map, situation now) {
    return (now.cell * (map->stands + 1) + now.passenger) * map->stands + now.destination;
}

static ppr_status drive(const taxi *self, situation now, uint32_t action, ppr_successors *out) {
    const uint32_t cell = now.cell;
    for (uint32_t move = 0; move < TAXI_MOVES; move++) {
        const double aside = move / 2 != action / 2 ? self->slip / 2 : 0;
        const double chance = move == action ? 1 - self->slip : aside;
        if (chance > 0) {
            now.cell = ppr_taxi_neighbour(&self->map, cell, move);
            CHECK(ppr_successors_add(out, encode(&self->map, now), chance, STEP_REWARD));
        }
    }
    return PPR_OK;
}

static ppr_status successors(void *user, ppr_context *, uint32_t state, uint32_t action,
                             ppr_successors *out) {
    const taxi *self = user;
    const ppr_taxi_map *map = &self->map;
    situation now = decode(map, state);
    if (action < TAXI_MOVES) {
        return drive(self, now, action, out);
    }
    uint32_t stand = 0;
    while (stand < map->stands && map->stand_cell[stand] != now.cell) {
        stand++;
    }
    if (stand == map->stands || now.passenger != (action == PICK_UP ? stand : map->stands)) {
        return ppr_successors_add(out, state, 1, MISTAKE_REWARD);
    }
    if (action == DROP_OFF && stand == now.destination) {
        return ppr_successors_add(out, PPR_END, 1, DELIVERY_REWARD);
    }
    now.passenger = action == PICK_UP ? map->stands : stand;
    return ppr_successors_add(out, encode(map, now), 1, STEP_REWARD);
}

static ppr_status make_variables(taxi *self) {
    const ppr_taxi_map *map = &self->map;
    const char *places[TAXI_MOST_STANDS + 1];
    for (uint32_t stand = 0; stand < map->stands; stand++) {
        places[stand] = map->stand_name[stand];
    }
    places[map->stands] = "aboard";
    CHECK(ppr_variables_new(self->ctx, &self->variables));
    CHECK(ppr_add_coordinate(self->ctx, self->variables, "y", map->height));
    CHECK(ppr_add_coordinate(self->ctx, self->variables, "x", map->width));
    CHECK(ppr_variables_add_nominal(self->variables, "passenger", places, map->stands + 1, 0));
    return ppr_variables_add_nominal(self->variables, "destination", places, map->stands, 0);
}

static ppr_status make_domain(taxi *self, const ppr_model *model) {
    const ppr_taxi_map *map = &self->map;
    const uint64_t cells = (uint64_t)map->width * map->height;
    const uint64_t states = cells * (map->stands + 1) * map->stands;
    if (states > PPR_MAX_STATES) {
        return ppr_context_fail(self->ctx, PPR_ERROR_LIMIT,
                                "the map makes %.0f states, and the limit is %u", (double)states,
                                PPR_MAX_STATES);
    }
    CHECK(make_variables(self));
    CHECK(ppr_context_allocate(self->ctx, states, sizeof(double), (void **)&self->starts));
    CHECK(ppr_context_allocate(self->ctx, states, sizeof(double[FEATURES]),
                               (void **)&self->features));
    for (uint32_t state = 0; state < states; state++) {
        const situation now = decode(map, state);
        const uint32_t y = now.cell / map->width;
        double *features = &self->features[(size_t)state * FEATURES];
        features[Y] = y;
        features[X] = now.cell % map->width;
        features[ABOARD] = now.passenger == map->stands;
        if (now.passenger != map->stands && now.passenger != now.destination) {
            self->starts[state] = 1 / ((double)cells * map->stands * (map->stands - 1));
        }
    }
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof options);
    options.variables = self->variables;
    options.actions = ACTIONS;
    options.action_names = action_names;
    options.starts = self->starts;
    options.state_features = self->features;
    options.state_feature_count = FEATURES;
    options.discount = 0.99;
    options.horizon = 300;
    return ppr_domain_new(self->ctx, &options, model, &self->domain);
}

static ppr_status add_task(taxi *self, const ppr_model *model, uint32_t walls) {
    uint32_t task = 0;
    CHECK(ppr_tasks_add(self->tasks, nullptr, nullptr, &task));
    if (walls == 0) {
        return ppr_tasks_set_model(self->tasks, task, self->domain);
    }
    ppr_domain *world = nullptr;
    CHECK(ppr_taxi_map_add_walls(self->ctx, &self->map, walls, self->random));
    CHECK(ppr_domain_vary(self->ctx, self->domain, model, &world));
    const ppr_status status = ppr_tasks_set_model(self->tasks, task, world);
    ppr_domain_free(world);
    return status;
}

static ppr_status make_tasks(taxi *self, const char *map, uint32_t walls, uint32_t count,
                             uint64_t seed) {
    ppr_model model;
    ppr_model_init(&model, sizeof model);
    model.user = self;
    model.successors = successors;
    CHECK(ppr_taxi_map_read(self->ctx, map != nullptr ? map : default_map, &self->map));
    CHECK(make_domain(self, &model));
    CHECK(ppr_tasks_new(self->ctx, self->domain, nullptr, &self->tasks));
    CHECK(ppr_random_new(self->ctx, seed, &self->random));
    for (uint32_t task = 0; task < count; task++) {
        CHECK(add_task(self, &model, walls));
    }
    return PPR_OK;
}

ppr_status ppr_taxi_new(ppr_context *context, const char *map, double slip, uint32_t walls,
                        uint32_t count, uint64_t seed, ppr_tasks **tasks) {
    if (tasks == nullptr) {
        return ppr_context_fail(context, PPR_ERROR_INVALID, "ppr_taxi_new: tasks is NULL");
    }
    if (!(slip >= 0 && slip <= 1)) {
        return ppr_context_fail(context, PPR_ERROR_INVALID,
                                "the chance of slipping is %g; it must be from 0 to 1", slip);
    }
    if (count > PPR_MAX_TASKS) {
        return ppr_context_fail(context, PPR_ERROR_LIMIT, "%u tasks would pass the limit of %u",
                                count, PPR_MAX_TASKS);
    }
    taxi self = {.ctx = context, .slip = slip};
    const ppr_status status = make_tasks(&self, map, walls, count, seed);
    if (status == PPR_OK) {
        *tasks = self.tasks;
    } else {
        ppr_tasks_free(self.tasks);
    }
    ppr_random_free(self.random);
    ppr_domain_free(self.domain);
    ppr_variables_free(self.variables);
    ppr_context_deallocate(context, self.features);
    ppr_context_deallocate(context, self.starts);
    ppr_taxi_map_free(context, &self.map);
    return status;
}
