/* Taxi, its maps and the program that runs on it. */
#include "support/taxis.h"

#include <math.h>

enum { SOUTH, NORTH, EAST, WEST };

/* The classic map's shortest ways, by Floyd and Warshall from a list of its walls. */
static void find_distances(uint32_t distance[25][25]) {
    for (uint32_t a = 0; a < 25; a++) {
        for (uint32_t b = 0; b < 25; b++) {
            const uint32_t low = a < b ? a : b;
            const uint32_t apart = a + b - 2 * low;
            const bool wall = low % 5 == 4 || low == 1 || low == 6 || low == 15 || low == 20 ||
                              low == 17 || low == 22;
            distance[a][b] = apart == 0 ? 0 : apart == 5 || (apart == 1 && !wall) ? 1 : 99;
        }
    }
    for (uint32_t via = 0; via < 25; via++) {
        for (uint32_t a = 0; a < 25; a++) {
            for (uint32_t b = 0; b < 25; b++) {
                const uint32_t through = distance[a][via] + distance[via][b];
                distance[a][b] = through < distance[a][b] ? through : distance[a][b];
            }
        }
    }
}

START_TEST(classic_values_are_those_of_the_shortest_ways) {
    const uint32_t stands[] = {0, 4, 20, 23};
    uint32_t distance[25][25];
    find_distances(distance);
    ppr_domain *world = taxi_world(PPR_TAXI_CLASSIC, 0, 0, 0);
    ck_assert_uint_eq(ppr_domain_states(world), 500);
    double values[500];
    OK(ppr_domain_solve(ctx, world, nullptr, values, nullptr, nullptr));
    double sum = 0;
    for (uint32_t state = 0; state < 500; state++) {
        const uint32_t cell = state / 20;
        const uint32_t passenger = state / 4 % 5;
        const uint32_t goal = stands[state % 4];
        const uint32_t steps = passenger == 4 ? distance[cell][goal]
                                              : distance[cell][stands[passenger]] + 1 +
                                                    distance[stands[passenger]][goal];
        ck_assert_double_eq_tol(values[state], -100 + 120 * pow(0.99, steps), 1e-6);
        const bool starts = passenger != 4 && passenger != state % 4;
        ck_assert_double_eq_tol(ppr_domain_start(world, state), starts / 300.0, 1e-12);
        sum += values[state];
    }
    ck_assert_double_eq_tol(sum, 4711.418628, 1e-4); /* From the table of Gymnasium 1.3. */
    ppr_domain_free(world);
}

static double chance_of(const ppr_domain *world, uint32_t state, uint32_t action, uint32_t next) {
    uint32_t states[3];
    double chances[3];
    size_t count = 0;
    double chance = 0;
    OK(ppr_domain_successors(ctx, world, state, action, states, chances, nullptr, 3, &count));
    for (size_t i = 0; i < count; i++) {
        chance += states[i] == next ? chances[i] : 0;
    }
    return chance;
}

START_TEST(a_move_slips_to_either_side) {
    ppr_domain *world = taxi_world(PPR_TAXI_CLASSIC, 0.2, 0, 0);
    const uint32_t here = classic_state(1, 1, 4, 2);
    ck_assert_double_eq_tol(chance_of(world, here, SOUTH, classic_state(2, 1, 4, 2)), 0.8, 1e-12);
    ck_assert_double_eq_tol(chance_of(world, here, SOUTH, classic_state(1, 0, 4, 2)), 0.1, 1e-12);
    ck_assert_double_eq_tol(chance_of(world, here, SOUTH, here), 0.1, 1e-12);
    uint32_t count = 0;
    const double *features = ppr_domain_state_features(world, classic_state(3, 2, 4, 0), &count);
    ck_assert(count == 3 && features[0] == 3 && features[1] == 2 && features[2] == 1);
    ck_assert_ptr_null(ppr_domain_state_features(world, 500, &count));
    ck_assert_uint_eq(count, 0);
    ppr_domain_free(world);
}

/* The classic map has 34 open sides, and a tree on its 25 cells needs 24. */
START_TEST(added_walls_nest_and_leave_every_delivery_possible) {
    ppr_domain *fewer = taxi_world(PPR_TAXI_CLASSIC, 0, 4, (uint64_t)_i);
    ppr_domain *more = taxi_world(PPR_TAXI_CLASSIC, 0, 10, (uint64_t)_i);
    double values[500];
    OK(ppr_domain_solve(ctx, more, nullptr, values, nullptr, nullptr));
    double blocked = 0;
    for (uint32_t state = 0; state < 500; state++) {
        ck_assert_double_gt(values[state], -30);
        for (uint32_t move = SOUTH; move <= WEST; move++) {
            blocked += chance_of(more, state, move, state);
            ck_assert(chance_of(fewer, state, move, state) <= chance_of(more, state, move, state));
        }
    }
    ck_assert_double_eq(blocked, 20 * (100 - 2 * 24));
    ppr_domain_free(more);
    ppr_domain_free(fewer);
}

START_TEST(a_map_may_be_saved_in_any_way_and_have_walls_between_rows) {
    ppr_domain *world =
        taxi_world("\xEF\xBB\xBF\r\n  |a: |\r\n  +-  +\r\n\r\n  | :b|  \r\n", 0, 0, 0);
    ck_assert_uint_eq(ppr_domain_states(world), 24);
    ck_assert_double_eq(chance_of(world, 0, SOUTH, 0), 1);
    ck_assert_double_eq(chance_of(world, 12, NORTH, 12), 1);
    ck_assert_double_eq(chance_of(world, 6, SOUTH, 18), 1);
    ck_assert_double_eq(chance_of(world, 12, WEST, 12), 1);
    ppr_domain_free(world);
    world = taxi_world(nullptr, 0, 0, 0);
    ck_assert_uint_eq(ppr_domain_states(world), 8000);
    ppr_domain_free(world);
}

START_TEST(bad_maps_and_settings_are_refused) {
    static const char *const cases[][2] = {
        {"", "empty"},
        {"|A: |", "two stands"},
        {"|A:A|", "column 4"},
        {"|A:B|\n| : : |", "line 2"},
        {"|A:#|", "'#'"},
        {"|AB |", "between cells"},
        {"|A:B", "side"},
        {"|A:B|\n+ A +", "line 2, column 3"},
        {":A:B|", "starts with"},
        {"|A:-|", "a cell"},
        {"+", "two stands"},
    };
    ppr_tasks *tasks = nullptr;
    for (size_t i = 0; i < COUNT(cases); i++) {
        FAILS(ppr_taxi_new(ctx, cases[i][0], 0, 0, 1, 0, &tasks), PPR_ERROR_FORMAT, cases[i][1]);
    }
    FAILS(ppr_taxi_new(ctx, PPR_TAXI_CLASSIC, 0, 11, 1, 0, &tasks), PPR_ERROR_INVALID,
          "room for 10");
    FAILS(ppr_taxi_new(ctx, nullptr, NAN, 0, 1, 0, &tasks), PPR_ERROR_INVALID, "slipping");
    FAILS(ppr_taxi_new(ctx, nullptr, 0, 0, UINT32_MAX, 0, &tasks), PPR_ERROR_LIMIT, "tasks");
    ck_assert_ptr_null(tasks);
}

START_TEST(state_features_must_be_numbers) {
    DECLARE(ppr_domain_options, options);
    ppr_domain *domain = nullptr;
    options.states = options.actions = 2;
    options.state_feature_count = 1;
    FAILS(ppr_domain_new(ctx, &options, nullptr, &domain), PPR_ERROR_INVALID, "state_features");
    options.state_features = (double[]){0, NAN};
    FAILS(ppr_domain_new(ctx, &options, nullptr, &domain), PPR_ERROR_INVALID, "state 1");
}

START_TEST(the_program_writes_the_data_of_its_figures) {
    const char *out = scratch_path("out");
    char *output = nullptr;
    char *errors = nullptr;
    const char *command =
        "seapot_taxi --map classic --walls 2 --runs 2 --episodes 5 --sweep-runs 2";
    ck_assert_int_eq(run_command(format("%s --out %s", command, out), &output, &errors), 0);
    ck_assert_str_eq(errors, "");
    CONTAINS(output, "room for 10");
    CONTAINS(read_file(format("%s/summary.csv", out)), "\nbpr,");
    CONTAINS(read_file(format("%s/sweep.csv", out)), "\n10,400,");
    CONTAINS(read_file(format("%s/cells.csv", out)), "added");
    const char *small = write_file("small.map", "|R:G|\n|Y:B|\n");
    ck_assert_int_ne(
        run_command(format("%s --walls 0 --target-map %s --out %s", command, small, out), &output,
                    &errors),
        0);
    CONTAINS(errors, "states");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, classic_values_are_those_of_the_shortest_ways);
    tcase_add_test(tests, a_move_slips_to_either_side);
    tcase_add_loop_test(tests, added_walls_nest_and_leave_every_delivery_possible, 0, 3);
    tcase_add_test(tests, a_map_may_be_saved_in_any_way_and_have_walls_between_rows);
    tcase_add_test(tests, bad_maps_and_settings_are_refused);
    tcase_add_test(tests, state_features_must_be_numbers);
    tcase_add_test(tests, the_program_writes_the_data_of_its_figures);
}
