/* What every method must do, built in or a user's, on every kind of source that it takes. */
#include "support/entrants.h"

#include <math.h>

constexpr uint32_t LIVE_STATES = RING_STATES - 1;

typedef enum manner : uint8_t { PLAINLY, INQUISITIVELY, IN_PIECES } manner;

static uint64_t fold(uint64_t hash, double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return (hash ^ bits ^ (bits >> 32U)) * UINT64_C(0x100000001B3);
}

/* Asks all that can be asked, checks that it makes sense, and returns a hash of the values. */
static uint64_t interrogate(const entrant *who, ppr_learner *learner) {
    uint64_t hash = 0;
    for (uint32_t state = 0; state < LIVE_STATES; state++) {
        double q[RING_ACTIONS];
        double chances[RING_ACTIONS];
        uint32_t advice = 0;
        DECLARE(ppr_explanation, explanation);
        WORKS(ppr_learner_values(learner, state, q));
        WORKS(ppr_learner_advise(learner, state, &advice));
        WORKS(ppr_learner_explain(learner, state, &explanation));
        WORKS(ppr_learner_distribution(learner, state, nullptr, chances));
        HOLDS(advice == PPR_NONE || ppr_domain_available(who->world, state, advice));
        HOLDS(fabs(chances[0] + chances[1] + chances[2] - 1) < 1e-12);
        for (uint32_t action = 0; action < RING_ACTIONS; action++) {
            HOLDS(!isinf(q[action]) && chances[action] >= 0);
            HOLDS(chances[action] == 0 || ppr_domain_available(who->world, state, action));
            hash = fold(hash, q[action]);
        }
    }
    return hash;
}

/* The parts come one by one, the reward last, and each is then sent again, changed. */
static void report_in_pieces(const entrant *who, ppr_learner *learner, ppr_outcome outcome) {
    const uint32_t first = outcome.id % 2 == 0 ? PPR_PART_ENDING : PPR_PART_NEXT_STATE;
    const uint32_t parts[] = {first, PPR_PART_ALL - PPR_PART_REWARD - first, PPR_PART_REWARD};
    for (size_t i = 0; i < COUNT(parts); i++) {
        outcome.parts = parts[i];
        ppr_outcome again = outcome;
        again.reward = 99;
        again.next_state = 0;
        WORKS(ppr_learner_observe(learner, &outcome));
        HOLDS(ppr_learner_observe(learner, &again) == PPR_ERROR_REPEATED);
    }
}

/* Returns a hash of every decision. */
static uint64_t play(const entrant *who, ppr_learner *learner, ppr_random *random, manner how) {
    uint64_t hash = 0;
    DECLARE(ppr_decision, decision);
    for (int episode = 0; episode < 8; episode++) {
        WORKS(ppr_learner_begin_episode(learner));
        ppr_outcome outcome = {};
        for (uint32_t step = 0; outcome.ending == PPR_CONTINUES; step++) {
            if (how == INQUISITIVELY) {
                interrogate(who, learner);
            }
            WORKS(ppr_learner_act(learner, outcome.next_state, nullptr, &decision));
            hash = fold(fold(hash, decision.probability), decision.action + 8.0 * decision.reason);
            outcome = ring_answer(who->world, random, outcome.next_state, &decision, step);
            if (how == IN_PIECES) {
                report_in_pieces(who, learner, outcome);
            } else {
                WORKS(ppr_learner_observe(learner, &outcome));
            }
        }
    }
    return hash;
}

static ppr_random *stream(uint64_t seed) {
    ppr_random *random = nullptr;
    OK(ppr_random_new(ctx, seed, &random));
    return random;
}

static uint64_t whole_run(const entrant *who, const double *features, manner how) {
    ppr_learner *learner = nullptr;
    ppr_random *random = stream(5);
    WORKS(ppr_learner_new(ctx, who->library, features, 1, &learner));
    const uint64_t hash = play(who, learner, random, how);
    WORKS(ppr_learner_begin_episode(learner));
    const uint64_t values = interrogate(who, learner);
    ppr_random_free(random);
    ppr_learner_free(learner);
    return hash ^ values;
}

static void check_same_bits(const entrant *who) {
    const double *features = ppr_tasks_features(who->targets, 0);
    const uint64_t plain = whole_run(who, features, PLAINLY);
    HOLDS(whole_run(who, features, PLAINLY) == plain);
    HOLDS(whole_run(who, features, INQUISITIVELY) == plain);
    HOLDS(whole_run(who, features, IN_PIECES) == plain);
    HOLDS(whole_run(who, nullptr, PLAINLY) == whole_run(who, (double[]){NAN, NAN}, PLAINLY));
    whole_run(who, (double[]){NAN, 1e300}, INQUISITIVELY);
}

static const ring_kind rings[] = {
    {0.9, 0, 1}, {0, 0, 1}, {1, 0, 1}, {1, -2, 1}, {0.9, 0, 0}, {0.9, -2, 1e99}, {0.9, 0, 1e-99},
};

START_TEST(a_seed_gives_the_same_bits_however_it_is_asked_or_told) {
    for_each_entrant(rings[_i], check_same_bits);
}

/* The chances change as it learns, so each action's count is compared with the sum of its chances:
 * a martingale, which is allowed five deviations. */
static void check_frequencies(const entrant *who) {
    ppr_learner *learner = entrant_learner(who, 2);
    ppr_random *random = stream(2);
    double excess[RING_ACTIONS] = {};
    double variance[RING_ACTIONS] = {};
    DECLARE(ppr_decision, decision);
    DECLARE(ppr_learner_options, rules);
    for (int episode = 0; episode < 300; episode++) {
        rules.idle_action = 0;
        rules.nudge_floor = episode % 2 * 0.3;
        rules.nudge_ceiling = 1 - rules.nudge_floor;
        WORKS(ppr_learner_configure(learner, &rules));
        WORKS(ppr_learner_begin_episode(learner));
        ppr_outcome outcome = {};
        for (uint32_t step = 0; outcome.ending == PPR_CONTINUES; step++) {
            double chances[RING_ACTIONS];
            WORKS(ppr_learner_distribution(learner, outcome.next_state, nullptr, chances));
            WORKS(ppr_learner_act(learner, outcome.next_state, nullptr, &decision));
            HOLDS(decision.probability == chances[decision.action] && decision.probability > 0);
            for (uint32_t action = 0; action < RING_ACTIONS; action++) {
                excess[action] += (action == decision.action) - chances[action];
                variance[action] += chances[action] * (1 - chances[action]);
            }
            outcome = ring_answer(who->world, random, outcome.next_state, &decision, step);
            WORKS(ppr_learner_observe(learner, &outcome));
        }
    }
    for (uint32_t action = 0; action < RING_ACTIONS; action++) {
        HOLDS(fabs(excess[action]) <= 5 * sqrt(variance[action]) + 1);
    }
    ppr_random_free(random);
    ppr_learner_free(learner);
}

START_TEST(probabilities_match_the_frequencies_of_draws) {
    for_each_entrant(USUAL_RING, check_frequencies);
}

static void check_rules_in_episode(const entrant *who, ppr_learner *learner, ppr_random *random,
                                   const ppr_learner_options *rules) {
    DECLARE(ppr_decision, decision);
    ppr_outcome outcome = {};
    uint64_t nudges = 0;
    for (uint32_t step = 0; outcome.ending == PPR_CONTINUES; step++) {
        const uint32_t state = outcome.next_state;
        const uint8_t mask[] = {nudges >= rules->budget || ppr_random_below(random, 4) > 0,
                                ppr_random_below(random, 4) > 0, ppr_random_below(random, 4) > 0};
        const bool can_nudge = nudges < rules->budget && ((mask[1] && state != 2) || mask[2]);
        if (!mask[0] && !can_nudge) {
            HOLDS(ppr_learner_act(learner, state, mask, &decision) == PPR_ERROR_INVALID);
            return;
        }
        double chances[RING_ACTIONS];
        WORKS(ppr_learner_distribution(learner, state, mask, chances));
        WORKS(ppr_learner_act(learner, state, mask, &decision));
        const double nudging = chances[1] + chances[2];
        HOLDS(fabs(chances[0] + nudging - 1) < 1e-12);
        HOLDS(can_nudge ? nudging >= rules->nudge_floor - 1e-12 : nudging == 0);
        HOLDS(mask[0] ? nudging <= rules->nudge_ceiling + 1e-12 : chances[0] == 0);
        HOLDS(mask[decision.action] && (mask[1] || chances[1] == 0) &&
              (mask[2] || chances[2] == 0));
        nudges += decision.action != 0;
        HOLDS(nudges <= rules->budget);
        outcome = ring_answer(who->world, random, state, &decision, step);
        WORKS(ppr_learner_observe(learner, &outcome));
    }
}

static void check_rules(const entrant *who) {
    ppr_learner *learner = entrant_learner(who, 3);
    ppr_random *random = stream(3);
    DECLARE(ppr_learner_options, rules);
    for (int episode = 0; episode < 60; episode++) {
        const double costs[] = {0, ppr_random_normal(random), ppr_random_normal(random)};
        rules.costs = episode % 2 == 0 ? costs : nullptr;
        rules.nudge_floor = ppr_random_below(random, 3) * 0.25;
        rules.nudge_ceiling = 1 - ppr_random_below(random, 3) * 0.25;
        rules.idle_action = 0;
        rules.budget = ppr_random_below(random, RING_HORIZON + 1);
        WORKS(ppr_learner_configure(learner, &rules));
        WORKS(ppr_learner_begin_episode(learner));
        check_rules_in_episode(who, learner, random, &rules);
    }
    ppr_random_free(random);
    ppr_learner_free(learner);
}

START_TEST(masks_floors_ceilings_and_budgets_hold) {
    for_each_entrant(USUAL_RING, check_rules);
}

/* Parts of outcomes come at random from the last dozen decisions, of which eight are in the window.
 * So they are late, out of order, repeated, expired or lost. */
static void report_at_random(const entrant *who, ppr_learner *learner, ppr_random *random,
                             const ppr_outcome *outcomes, uint32_t *sent, uint32_t count) {
    const uint32_t age = ppr_random_below(random, count < 12 ? count : 12);
    const uint32_t index = count - 1 - age;
    ppr_outcome outcome = outcomes[index];
    outcome.parts = 1 + ppr_random_below(random, PPR_PART_ALL);
    const bool closed = outcome.ending == PPR_TERMINAL && sent[index] > PPR_PART_REWARD &&
                        (sent[index] & PPR_PART_REWARD) != 0;
    const bool repeats = closed || (sent[index] & outcome.parts) != 0;
    const ppr_status status = ppr_learner_observe(learner, &outcome);
    HOLDS(status == (age >= 8 ? PPR_ERROR_EXPIRED : repeats ? PPR_ERROR_REPEATED : PPR_OK));
    sent[index] |= status == PPR_OK ? outcome.parts : 0;
    HOLDS(ppr_learner_pending(learner) <= 8);
}

static void check_unruly_outcomes(const entrant *who) {
    enum { DECISIONS = 150 };
    ppr_learner *learner = entrant_learner(who, 4);
    ppr_random *random = stream(4);
    ppr_outcome outcomes[DECISIONS];
    uint32_t sent[DECISIONS] = {};
    DECLARE(ppr_decision, decision);
    DECLARE(ppr_learner_options, rules);
    rules.window = 8;
    WORKS(ppr_learner_configure(learner, &rules));
    for (uint32_t count = 0, step = 0, state = 0; count < DECISIONS; count++) {
        if (step == 0) {
            WORKS(ppr_learner_begin_episode(learner));
        }
        interrogate(who, learner);
        WORKS(ppr_learner_act(learner, state, nullptr, &decision));
        outcomes[count] = ring_answer(who->world, random, state, &decision, step);
        step = outcomes[count].ending == PPR_CONTINUES ? step + 1 : 0;
        state = step > 0 ? outcomes[count].next_state : 0;
        for (int report = 0; report < 3; report++) {
            report_at_random(who, learner, random, outcomes, sent, count + 1);
        }
    }
    ppr_random_free(random);
    ppr_learner_free(learner);
}

START_TEST(outcomes_may_be_late_out_of_order_repeated_partial_or_expired) {
    for_each_entrant(rings[_i], check_unruly_outcomes);
}

static void check_no_allocation(const entrant *who) {
    ppr_learner *learner = entrant_learner(who, 5);
    ppr_random *random = stream(5);
    for (int round = 0; round < 2; round++) {
        WORKS(ppr_learner_reserve(learner, 8ULL * RING_HORIZON));
        const uint64_t before = allocations;
        play(who, learner, random, IN_PIECES);
        HOLDS(before > 0 && allocations == before);
    }
    ppr_random_free(random);
    ppr_learner_free(learner);
}

START_TEST(stepping_allocates_nothing_once_reserved) {
    for_each_entrant(rings[_i], check_no_allocation);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_seed_gives_the_same_bits_however_it_is_asked_or_told, 0,
                        COUNT(rings));
    tcase_add_test(tests, probabilities_match_the_frequencies_of_draws);
    tcase_add_test(tests, masks_floors_ceilings_and_budgets_hold);
    tcase_add_loop_test(tests, outcomes_may_be_late_out_of_order_repeated_partial_or_expired, 0, 3);
    tcase_add_loop_test(tests, stepping_allocates_nothing_once_reserved, 0, 3);
}
