/* bayes-ppr over many episodes, against the planner's exact answers. */
#include "support/entrants.h"

#include <math.h>

enum { STATES = 6, ACTIONS = 3, SOURCES = 12 };

typedef struct corridor {
    double scale;
    double taste;
    double prize; /* For action 2 at the far end. */
    uint32_t on;  /* The action that leads there. */
} corridor;

/* One action leads on, at a cost. The others go back, and the sources are paid most for action 0.
 */
static ppr_status walk(void *user, ppr_context *, uint32_t state, uint32_t action,
                       ppr_successors *out) {
    const corridor *c = user;
    const bool last = state == STATES - 1;
    const double reward = last && action == 2 ? c->prize : action == 0 ? c->taste : -0.2;
    const uint32_t next = action == c->on && !last ? state + 1 : 0;
    ppr_successors_add(out, state, 0.2, c->scale * reward);
    return ppr_successors_add(out, next, 0.8, c->scale * reward);
}

static ppr_domain *corridor_world(corridor c, double discount, double noise) {
    DECLARE(ppr_domain_options, options);
    DECLARE(ppr_model, model);
    options.states = STATES;
    options.actions = ACTIONS;
    options.discount = discount;
    options.horizon = 20;
    options.noise = noise > 0 ? PPR_NOISE_GAUSSIAN : PPR_NOISE_NONE;
    options.noise_sd = noise * c.scale;
    model.user = &c;
    model.successors = walk;
    ppr_domain *world = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &world));
    return world;
}

/* Sources that all agree that action 1 leads on, and that the far end is to be shunned. */
static ppr_learner *misled_learner(uint32_t knowledge, double scale, double discount) {
    ppr_tasks *models = nullptr;
    ppr_tasks *sources = nullptr;
    for (uint32_t task = 0; task < SOURCES; task++) {
        ppr_domain *world =
            corridor_world((corridor){scale, 0.2 + 0.02 * task, -3, 1}, discount, 0.3);
        OK(models == nullptr ? ppr_tasks_new(ctx, world, nullptr, &models) : PPR_OK);
        if (knowledge != 0) {
            OK(ppr_tasks_add(models, nullptr, nullptr, nullptr));
            OK(ppr_tasks_set_model(models, task, world));
        }
        ppr_domain_free(world);
    }
    OK(ppr_tasks_reduce(models, knowledge != 0 ? knowledge : PPR_KNOWS_MODEL, 30, 1, &sources));
    ppr_learner *learner = started_learner(sources, "bayes-ppr", NAN);
    ppr_tasks_free(sources);
    ppr_tasks_free(models);
    return learner;
}

static const uint32_t KINDS[] = {PPR_KNOWS_MODEL, PPR_KNOWS_VALUES, PPR_KNOWS_POLICY, PPR_KNOWS_LOG,
                                 0};

/* In the target it is action 2 that leads on, and the far end pays best. */
START_TEST(it_converges_however_bad_the_sources) {
    const double noise = _i % 2 ? 0.3 : 0;
    ppr_learner *learner = misled_learner(KINDS[_i / 2], 1, 0.9);
    ppr_domain *world = corridor_world((corridor){1, 0.3, 8, 2}, 0.9, noise);
    double q[STATES][ACTIONS];
    uint32_t policy[STATES];
    OK(ppr_domain_solve(ctx, world, nullptr, nullptr, &q[0][0], policy));
    ck_assert_uint_eq(policy[0], 2);
    OK(ppr_learner_run(learner, world, 1000, nullptr));
    OK(ppr_learner_begin_episode(learner));
    for (uint32_t state = 0; state < STATES; state++) {
        uint32_t action = 0;
        OK(ppr_learner_advise(learner, state, &action));
        ck_assert_uint_eq(action, policy[state]);
        ck_assert_double_eq_tol(value_of(learner, state, action), q[state][action], 0.5);
    }
    ppr_domain_free(world);
    ppr_learner_free(learner);
}

/* Powers of two change no rounding, so the very same actions must be taken. */
START_TEST(the_unit_of_reward_does_not_matter) {
    enum { EPISODES = 20 };
    static const double scales[] = {1, 0x1p-60, 0x1p60};
    double returns[COUNT(scales)][EPISODES];
    for (size_t i = 0; i < COUNT(scales); i++) {
        ppr_learner *learner = misled_learner(_i ? PPR_KNOWS_LOG : PPR_KNOWS_MODEL, scales[i], 0.9);
        ppr_domain *world = corridor_world((corridor){scales[i], -0.5, 8, 2}, 0.9, 0.3);
        OK(ppr_learner_run(learner, world, EPISODES, returns[i]));
        for (size_t episode = 0; episode < EPISODES; episode++) {
            NEAR(returns[i][episode] / scales[i], returns[0][episode]);
        }
        ppr_domain_free(world);
        ppr_learner_free(learner);
    }
}

/* Every loop pays, so only the horizon keeps returns finite. */
START_TEST(at_discount_one_values_stay_bounded) {
    ppr_learner *learner = misled_learner(KINDS[_i], 1, 1);
    ppr_domain *world = corridor_world((corridor){1, 0.3, 8, 1}, 1, 0);
    enum { EPISODES = 800 };
    double returns[EPISODES];
    OK(ppr_learner_run(learner, world, EPISODES, returns));
    double late = 0;
    for (size_t episode = EPISODES - 50; episode < EPISODES; episode++) {
        late += returns[episode] / 50;
    }
    ck_assert_double_gt(late, 15); /* Staying at the start earns 6. */
    ck_assert_double_lt(fabs(value_of(learner, 0, 1)), 8 * 2000);
    ppr_domain_free(world);
    ppr_learner_free(learner);
}

START_TEST(a_successor_that_no_source_had_is_believed_at_once) {
    ppr_learner *learner = misled_learner(PPR_KNOWS_MODEL, 1, 0.9);
    const double before = value_of(learner, 0, 1);
    uint32_t action = 0;
    for (int visit = 0; visit < 2; visit++) {
        teach(learner, 0, 1, -0.2, PPR_END, PPR_TERMINAL);
        OK(ppr_learner_begin_episode(learner));
    }
    OK(ppr_learner_advise(learner, 0, &action));
    ck_assert_uint_eq(action, 0);
    ck_assert_double_lt(value_of(learner, 0, 1) + 0.2, 0.2 * (before + 0.2));
    ppr_learner_free(learner);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, it_converges_however_bad_the_sources, 0, 2 * COUNT(KINDS));
    tcase_add_loop_test(tests, the_unit_of_reward_does_not_matter, 0, 2);
    tcase_add_loop_test(tests, at_discount_one_values_stay_bounded, 0, COUNT(KINDS));
    tcase_add_test(tests, a_successor_that_no_source_had_is_believed_at_once);
}
