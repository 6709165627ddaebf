/* Learned partition sets, on seeded random sources. */
#include "support/trees.h"

#include "transfer/partitions.h"

#include <math.h>

constexpr uint32_t FEATURES = 3;
constexpr uint32_t ACTIONS = 3;
constexpr uint32_t MOST_SOURCES = 60;
constexpr uint32_t MOST_STATES = 48;

/* Names that a careless writer or reader would get wrong. */
static const char *const AWKWARD[] = {
    "a",
    "A",
    "b",
    "a or b",
    "a and b is missing",
    "otherwise",
    "If",
    "number",
    "missing",
    "known",
    "no advice",
    "?",
    "state",
    "a (firmly)",
    "a (2 sources)",
    "say \"hi\"",
    "back\\slash\\",
    "two\nlines",
    "tab\there",
    "cr\r",
    " padded ",
    "two  spaces",
    "# hash",
    "a: b",
    "a, b",
    "<30",
    "=1+1",
    "`ls`",
    "| bar",
    "- dash",
    "-",
    "-5",
    "7",
    "1 to 3",
    "10:30",
    "café",
    "≤",
    "“q”",
    "\xFF",
    "over",
    "not a",
    "at least",
    "walk the dog",
    "or",
    "a > 1",
    "sources",
    "cut at 3",
};

typedef struct world {
    uint64_t seed;
    bool gaps; /* Some features are missing, and some votes. */
    uint32_t count;
    uint32_t states;
    ppr_variables *columns; /* The features, and then the action. */
    double features[MOST_SOURCES][FEATURES];
    uint32_t policy[MOST_SOURCES][MOST_STATES];
    ppr_tasks *tasks;
} world;

/* Distinct names, which last until the next call. */
static const char *const *draw_names(world *w, uint32_t count) {
    static const char *names[COUNT(AWKWARD)];
    memcpy((void *)names, (const void *)AWKWARD, sizeof names);
    const uint32_t range = draw(&w->seed, 2) ? COUNT(AWKWARD) : count + 12;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t pick = i + draw(&w->seed, range - i);
        const char *name = names[pick];
        names[pick] = names[i];
        names[i] = name;
    }
    return names;
}

/* Three variables, of 3, 4 and 2 levels, each perhaps with one more for missing. */
static ppr_variables *draw_variables(world *w) {
    const char *names[3];
    const double edges[] = {-0.1, 2, 1e21};
    ppr_variables *variables = nullptr;
    memcpy((void *)names, (const void *)draw_names(w, 3), sizeof names);
    OK(ppr_variables_new(ctx, &variables));
    OK(ppr_variables_add_nominal(variables, names[0], draw_names(w, 3), 3, draw(&w->seed, 2)));
    OK(ppr_variables_add_numeric(variables, names[1], edges, 3, draw(&w->seed, 2)));
    OK(ppr_variables_add_nominal(variables, names[2], draw_names(w, 2), 2, 0));
    return variables;
}

static ppr_domain *draw_domain(world *w, uint32_t kind) {
    const char *actions[ACTIONS];
    uint8_t available[MOST_STATES * ACTIONS];
    ppr_domain *domain = nullptr;
    memcpy((void *)actions, (const void *)draw_names(w, ACTIONS), sizeof actions);
    for (size_t pair = 0; pair < COUNT(available); pair++) {
        available[pair] = pair == 0 || (pair / ACTIONS != 5 && draw(&w->seed, 8) > 0);
    }
    DECLARE(ppr_domain_options, options);
    ppr_variables *variables = kind == 0 ? draw_variables(w) : nullptr;
    options.variables = variables;
    options.states = kind == 0 ? 0 : 1 + draw(&w->seed, 30);
    options.state_names = kind == 1 ? draw_names(w, options.states) : nullptr;
    options.actions = ACTIONS;
    options.action_names = actions;
    options.available = draw(&w->seed, 2) ? available : nullptr;
    options.discount = draw(&w->seed, 10) / 9.1;
    options.horizon = draw(&w->seed, 3);
    OK(ppr_domain_new(ctx, &options, nullptr, &domain));
    ppr_variables_free(variables);
    return domain;
}

static void draw_features(world *w, double *values, bool gaps) {
    static const uint32_t RANGES[] = {3, 6, 2};
    for (uint32_t i = 0; i < FEATURES; i++) {
        const double value = draw(&w->seed, RANGES[i]);
        values[i] = gaps && draw(&w->seed, 6) == 0 ? NAN : i == 1 ? value / 3 - 1 : value;
    }
}

/* States follow a few patterns, with the actions permuted, so that trees are often equal. */
static uint32_t draw_vote(world *w, const double *f, uint32_t state) {
    const uint32_t patterns[] = {0, f[2] == 1, f[1] > 0 ? 2 : f[0] == 1, draw(&w->seed, ACTIONS)};
    const uint32_t vote = (patterns[state % 4] + state / 8) % ACTIONS;
    const bool silent = w->gaps && (state == 2 || draw(&w->seed, 8) == 0);
    return silent || !ppr_domain_available(ppr_tasks_domain(w->tasks), state, vote) ? PPR_NONE
                                                                                    : vote;
}

static void start_world(world *w, uint32_t seed) {
    *w = (world){.seed = seed, .gaps = seed % 2, .count = seed % MOST_SOURCES};
    ppr_domain *domain = draw_domain(w, seed % 3);
    const uint64_t before = w->seed;
    ppr_variables *features = draw_variables(w);
    w->seed = before;
    w->columns = draw_variables(w);
    w->states = ppr_domain_states(domain);
    OK(ppr_variables_add_nominal(w->columns, "vote", AWKWARD, ACTIONS, 0));
    OK(ppr_tasks_new(ctx, domain, features, &w->tasks));
    for (uint32_t i = 0; i < w->count; i++) {
        draw_features(w, w->features[i], w->gaps);
        for (uint32_t state = 0; state < w->states; state++) {
            w->policy[i][state] = draw_vote(w, w->features[i], state);
        }
        OK(ppr_tasks_add(w->tasks, nullptr, w->features[i], nullptr));
        OK(ppr_tasks_set_policy(w->tasks, i, w->policy[i]));
    }
    ppr_variables_free(features);
    ppr_domain_free(domain);
}

static void end_world(world *w) {
    ppr_tasks_free(w->tasks);
    ppr_variables_free(w->columns);
}

static ppr_tree_options paper_options(uint32_t height) {
    DECLARE(ppr_tree_options, options);
    options.prune = 0;
    options.height = height;
    return options;
}

static ppr_partitions *learn(const world *w, uint32_t height) {
    const ppr_tree_options options = paper_options(height);
    ppr_partitions *set = nullptr;
    OK(ppr_partitions_learn(ctx, w->tasks, &options, &set));
    return set;
}

static ppr_tree *build_tree(const world *w, uint32_t state) {
    const ppr_tree_options options = paper_options(PPR_NONE);
    double rows[MOST_SOURCES][FEATURES + 1];
    ppr_tree *tree = nullptr;
    for (uint32_t i = 0; i < w->count; i++) {
        memcpy(rows[i], w->features[i], sizeof w->features[i]);
        rows[i][FEATURES] = w->policy[i][state] != PPR_NONE ? (double)w->policy[i][state] : NAN;
    }
    OK(ppr_tree_fit(ctx, w->columns, FEATURES, (double *)rows, w->count, &options, &tree));
    return tree;
}

/* The tasks that reach a leaf, as bits. */
static uint64_t tasks_at(const world *w, const ppr_tree *tree, uint32_t leaf) {
    uint64_t tasks = 0;
    for (uint32_t i = 0; i < w->count; i++) {
        for (ppr_reach at = ppr_reach_start(tree, w->features[i]); ppr_reach_next(&at);) {
            tasks |= (uint64_t)(at.leaf == leaf) << i;
        }
    }
    return tasks;
}

/* Algorithm 2 as the paper has it. With gaps, leaves are equal whoever reaches them. */
static bool dt_equal(const world *w, const ppr_tree *a, uint32_t i, const ppr_tree *b, uint32_t j) {
    const ppr_node *x = &a->parts.nodes[i];
    const ppr_node *y = &b->parts.nodes[j];
    if ((x->branches == 0) != (y->branches == 0)) {
        return false;
    }
    if (x->branches == 0) {
        return w->gaps || tasks_at(w, a, x->first) == tasks_at(w, b, y->first);
    }
    bool equal = x->feature == y->feature && x->threshold == y->threshold;
    for (uint32_t child = 0; equal && child < x->branches; child++) {
        equal = dt_equal(w, a, x->first + child, b, y->first + child);
    }
    return equal;
}

static uint32_t class_of(const ppr_partitions *set, uint32_t state, const double *values) {
    return ppr_tree_class_of(ppr_partitions_tree(set, state), values);
}

START_TEST(hashing_equals_algorithm_1_pair_by_pair) {
    for (uint32_t seed = 0; seed < 120; seed++) {
        world w;
        start_world(&w, seed);
        ppr_partitions *set = learn(&w, PPR_NONE);
        ppr_tree *trees[MOST_STATES] = {};
        bool placed[MOST_STATES] = {};
        uint32_t partitions = 0;
        for (uint32_t state = 0; state < w.states; state++) {
            trees[state] = build_tree(&w, state);
        }
        /* Each state is placed once, so agreeing shows that the set is disjoint and covers. */
        for (uint32_t k = 0; k < w.states; k++) {
            if (placed[k]) {
                continue;
            }
            for (uint32_t i = k; i < w.states; i++) {
                if (!placed[i] && dt_equal(&w, trees[i], 0, trees[k], 0)) {
                    placed[i] = true;
                    ck_assert_uint_eq(ppr_partitions_of(set, i), partitions);
                    ck_assert(dt_equal(&w, trees[i], 0, ppr_partitions_tree(set, i), 0));
                    ck_assert_uint_eq(class_of(set, i, w.features[0]),
                                      ppr_tree_class_of(trees[i], w.features[0]));
                }
            }
            partitions++;
        }
        ck_assert_uint_eq(ppr_partitions_count(set), partitions);
        ck_assert_uint_eq(ppr_partitions_of(set, w.states), PPR_NONE);
        for (uint32_t state = 0; state < w.states; state++) {
            ppr_tree_free(trees[state]);
        }
        ppr_partitions_free(set);
        end_world(&w);
    }
}
END_TEST

static uint32_t majority(const world *w, uint32_t state) {
    uint32_t votes[ACTIONS] = {};
    uint32_t best = 0;
    for (uint32_t action = 0; action < ACTIONS; action++) {
        for (uint32_t i = 0; i < w->count; i++) {
            votes[action] += w->policy[i][state] == action;
        }
        best = votes[action] > votes[best] ? action : best;
    }
    return votes[best] > 0 ? best : PPR_NONE;
}

START_TEST(cuts_relabel_leaves_and_height_0_is_one_partition) {
    for (uint32_t seed = 0; seed < 60; seed++) {
        world w;
        start_world(&w, seed);
        ppr_partitions *whole = learn(&w, PPR_NONE);
        for (uint32_t height = 0; height < 2; height++) {
            ppr_partitions *low = learn(&w, height);
            ppr_partitions *cut = nullptr;
            OK(ppr_partitions_cut(ctx, whole, height, &cut));
            ck_assert(height > 0 || ppr_partitions_count(low) == 1);
            for (uint32_t state = 0; state < w.states; state++) {
                const ppr_tree *tree = ppr_partitions_tree(cut, state);
                ck_assert(ppr_partitions_of(cut, state) == ppr_partitions_of(whole, state) &&
                          ppr_tree_identical(tree, ppr_partitions_tree(low, state)));
                ck_assert(height > 0 || (ppr_tree_leaf_class(tree, 0) == majority(&w, state) &&
                                         tasks_at(&w, tree, 0) + 1 == 1ULL << w.count));
            }
            ppr_partitions_free(cut);
            ppr_partitions_free(low);
        }
        ppr_partitions_free(whole);
        end_world(&w);
    }
}
END_TEST

static void check_same_advice(world *w, const ppr_partitions *set, const ppr_partitions *read) {
    ck_assert(ppr_variables_equal(set->features, read->features));
    OK(ppr_domain_match(ctx, set->domain, read->domain));
    bool same = set->domain->horizon == read->domain->horizon;
    for (uint32_t state = 0; state < w->states; state++) {
        same = same && ppr_partitions_of(read, state) == ppr_partitions_of(set, state);
        for (uint32_t i = 0; i < 30; i++) {
            /* Fractional counts print rounded, so missing values are tried where there are none. */
            double values[FEATURES];
            draw_features(w, values, !w->gaps);
            same = same && class_of(read, state, values) == class_of(set, state, values) &&
                   ppr_domain_available(read->domain, state, i % ACTIONS) ==
                       ppr_domain_available(set->domain, state, i % ACTIONS);
        }
    }
    ck_assert(same);
}

START_TEST(text_parses_back_to_the_same_advice) {
    for (uint32_t seed = 0; seed < 600; seed++) {
        world w;
        start_world(&w, seed);
        ppr_partitions *set = learn(&w, seed % 5 == 0 ? 1 : PPR_NONE);
        const ppr_partitions *last = set;
        ppr_partitions *read[2] = {};
        /* Once alone, and that one's text once more against the definitions. */
        for (uint32_t i = 0; i < 2; last = read[i++]) {
            WHOLE_TEXT(text, ppr_partitions_text, last);
            const ppr_status status =
                ppr_partitions_parse(ctx, text, strlen(text), i ? set->domain : nullptr,
                                     i ? set->features : nullptr, &read[i]);
            ck_assert_msg(status == PPR_OK, "seed %u: %s\n%.3000s", seed, ppr_context_error(ctx),
                          text);
            check_same_advice(&w, set, read[i]);
        }
        ppr_partitions_free(read[0]);
        ppr_partitions_free(read[1]);
        ppr_partitions_free(set);
        end_world(&w);
    }
}
END_TEST

START_TEST(threads_do_not_change_the_result) {
    world w;
    start_world(&w, 57);
    ppr_context *single = nullptr;
    ppr_partitions *alone = nullptr;
    ppr_partitions *shared = learn(&w, PPR_NONE);
    const ppr_tree_options options = paper_options(PPR_NONE);
    OK(ppr_context_new(nullptr, &single));
    OK(ppr_partitions_learn(single, w.tasks, &options, &alone));
    ck_assert_uint_eq(alone->tree_count, shared->tree_count);
    for (uint32_t state = 0; state < w.states; state++) {
        ck_assert_uint_eq(alone->tree_of[state], shared->tree_of[state]);
        ck_assert(ppr_tree_identical(ppr_partitions_tree(alone, state),
                                     ppr_partitions_tree(shared, state)));
    }
    ppr_context_free(single);
    ppr_partitions_free(alone);
    ppr_partitions_free(shared);
    end_world(&w);
}
END_TEST

START_TEST(no_features_give_one_leaf_and_silence_is_said) {
    ppr_domain *domain = nullptr;
    ppr_tasks *tasks = nullptr;
    ppr_partitions *set = nullptr;
    DECLARE(ppr_domain_options, options);
    options.states = 5;
    options.actions = 2;
    options.action_names = (const char *[]){"wait", "nudge"};
    OK(ppr_domain_new(ctx, &options, nullptr, &domain));
    OK(ppr_tasks_new(ctx, domain, nullptr, &tasks));
    for (uint32_t i = 0; i < 3; i++) {
        OK(ppr_tasks_add(tasks, nullptr, nullptr, nullptr));
        OK(ppr_tasks_set_policy(tasks, i, (uint32_t[]){1, 1, 1, PPR_NONE, i == 0}));
    }
    OK(ppr_partitions_learn(ctx, tasks, nullptr, &set));
    WHOLE_TEXT(text, ppr_partitions_text, set);
    CONTAINS(text, "# Partition 0: 5 states\nwhen state = 0 to 2: nudge (3 sources)\n"
                   "also when state = 3: no advice (nobody voted)\n"
                   "also when state = 4: wait (2 of 3 sources; 1 for nudge)\n");
    ck_assert_double_eq(ppr_partitions_firmness(set, 0, 0), 0);
    ppr_partitions_free(set);
    ppr_tasks_free(tasks);
    ppr_domain_free(domain);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, hashing_equals_algorithm_1_pair_by_pair);
    tcase_add_test(tests, cuts_relabel_leaves_and_height_0_is_one_partition);
    tcase_add_test(tests, text_parses_back_to_the_same_advice);
    tcase_add_test(tests, threads_do_not_change_the_result);
    tcase_add_test(tests, no_features_give_one_leaf_and_silence_is_said);
}
