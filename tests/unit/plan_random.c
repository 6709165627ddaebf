/* The planner against brute force, on small random models. */
#include "support/support.h"

#include <math.h>
#include <ppr/plan.h>

enum { STATES = 5, ACTIONS = 3, PAIRS = STATES * ACTIONS };

/* Dense, with the end as one more successor. Chances are quarters and rewards small whole numbers,
 * so that ties and loops that earn exactly nothing are common. */
typedef struct model {
    double chance[STATES][ACTIONS][STATES + 1];
    double reward[STATES][ACTIONS];
    double discount;
} model;

static ppr_status successors(void *user, ppr_context *, uint32_t state, uint32_t action,
                             ppr_successors *list) {
    const model *self = user;
    for (uint32_t next = 0; next <= STATES; next++) {
        OK(ppr_successors_add(list, next < STATES ? next : PPR_END,
                              self->chance[state][action][next], self->reward[state][action]));
    }
    return PPR_OK;
}

static uint32_t draw(uint64_t *seed, uint32_t count) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % count;
}

static ppr_domain *make(model *self, uint64_t *seed, double discount) {
    *self = (model){.discount = discount};
    const uint32_t zeros = draw(seed, 4);
    const uint32_t spread = 3 + draw(seed, 3);
    const uint32_t targets = STATES + (draw(seed, 4) > 0);
    for (uint32_t state = 0; state < STATES; state++) {
        for (uint32_t action = 0; action < ACTIONS; action++) {
            const uint32_t parts = 1U << draw(seed, 3);
            for (uint32_t part = 0; part < parts; part++) {
                self->chance[state][action][draw(seed, targets)] += 1.0 / parts;
            }
            self->reward[state][action] = draw(seed, 4) < zeros ? 0 : draw(seed, spread) - 3.0;
            self->reward[state][action] += 4 * self->chance[state][action][STATES];
        }
    }
    DECLARE(ppr_domain_options, options);
    options.states = STATES;
    options.actions = ACTIONS;
    options.discount = discount;
    DECLARE(ppr_model, dynamics);
    dynamics.user = self;
    dynamics.successors = successors;
    ppr_domain *domain = nullptr;
    OK(ppr_domain_new(ctx, &options, &dynamics, &domain));
    return domain;
}

/* A policy's values by Gauss-Jordan elimination, at a discount below 1. */
static void solve_exactly(const model *self, const uint32_t *policy, long double discount,
                          long double *values) {
    long double rows[STATES][STATES + 1];
    for (int i = 0; i < STATES; i++) {
        for (int j = 0; j < STATES; j++) {
            rows[i][j] = (i == j) - discount * self->chance[i][policy[i]][j];
        }
        rows[i][STATES] = self->reward[i][policy[i]];
    }
    for (int pivot = 0; pivot < STATES; pivot++) {
        for (int i = 0; i < STATES; i++) {
            const long double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
            for (int j = 0; j <= STATES; j++) {
                rows[i][j] -= factor * rows[pivot][j];
            }
        }
    }
    for (int i = 0; i < STATES; i++) {
        values[i] = rows[i][STATES] / rows[i][i];
    }
}

/* At discount 1, the limit from below; +∞ where rewards mount up, and -∞ where costs do or where
 * they go on for ever and cancel. */
static void worth(const model *self, const uint32_t *policy, long double *values) {
    if (self->discount < 1) {
        solve_exactly(self, policy, self->discount, values);
        return;
    }
    model sizes = *self;
    for (int state = 0; state < STATES; state++) {
        sizes.reward[state][policy[state]] = fabs(self->reward[state][policy[state]]);
    }
    long double activity[STATES];
    solve_exactly(self, policy, 1 - 0x1p-50L, values);
    solve_exactly(&sizes, policy, 1 - 0x1p-50L, activity);
    for (int state = 0; state < STATES; state++) {
        if (activity[state] > 1e9) {
            values[state] = values[state] > 1e9 ? INFINITY : -INFINITY;
        }
    }
}

/* Tries every policy, and returns whether all the best values are finite. */
static bool brute_force(const model *self, long double *best) {
    for (int state = 0; state < STATES; state++) {
        best[state] = -INFINITY;
    }
    for (uint32_t code = 0; code < (uint32_t)pow(ACTIONS, STATES); code++) {
        uint32_t policy[STATES];
        for (uint32_t state = 0, rest = code; state < STATES; state++, rest /= ACTIONS) {
            policy[state] = rest % ACTIONS;
        }
        long double values[STATES];
        worth(self, policy, values);
        for (int state = 0; state < STATES; state++) {
            best[state] = values[state] > best[state] ? values[state] : best[state];
        }
    }
    bool finite = true;
    for (int state = 0; state < STATES; state++) {
        finite &= isfinite(best[state]) != 0;
    }
    return finite;
}

static void check_values(const double *got, const long double *wanted, double discount, int trial) {
    for (int state = 0; state < STATES; state++) {
        /* Next to 1, the tolerance is finer than rounding allows. */
        const double rounding = discount < 1 ? 1e-14 / (1 - discount) / (1 - discount) : 0;
        if (!(fabsl(got[state] - wanted[state]) <= fmax(1e-7, rounding))) {
            ck_abort_msg("trial %d, state %d: %.17g, not %.17Lg", trial, state, got[state],
                         wanted[state]);
        }
    }
}

static const double discounts[] = {0, 0.5, 0.95, 0.999, 1 - 1e-6, 1 - 1e-9, 1, 1, 1};
enum { TRIALS = 150 };

START_TEST(values_are_the_best_and_the_policy_earns_them) {
    uint64_t seed = (uint64_t)_i;
    int solved = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        model task;
        ppr_domain *domain = make(&task, &seed, discounts[_i]);
        long double best[STATES];
        double values[STATES];
        uint32_t policy[STATES];
        const ppr_status status = ppr_domain_solve(ctx, domain, nullptr, values, nullptr, policy);
        ck_assert_msg(status == (brute_force(&task, best) ? PPR_OK : PPR_ERROR_NOT_FINITE),
                      "trial %d: status %d, %s", trial, status, ppr_context_error(ctx));
        if (status == PPR_OK) {
            check_values(values, best, task.discount, trial);
            worth(&task, policy, best);
            check_values(values, best, task.discount, trial);
            solved++;
        }
        ppr_domain_free(domain);
    }
    ck_assert_int_gt(solved, TRIALS / 3);
}

START_TEST(a_mixed_policy_is_worth_what_elimination_gives) {
    uint64_t seed = 100 + (uint64_t)_i;
    for (int trial = 0; trial < TRIALS; trial++) {
        model task;
        ppr_domain *domain = make(&task, &seed, discounts[_i]);
        model mixed = {.discount = task.discount};
        double chances[PAIRS] = {};
        for (uint32_t half = 0; half < 2 * STATES; half++) {
            const uint32_t state = half / 2;
            const uint32_t action = draw(&seed, ACTIONS);
            chances[state * ACTIONS + action] += 0.5;
            mixed.reward[state][0] += task.reward[state][action] / 2;
            for (int next = 0; next < STATES; next++) {
                mixed.chance[state][0][next] += task.chance[state][action][next] / 2;
            }
        }
        long double wanted[STATES];
        worth(&mixed, (uint32_t[STATES]){}, wanted);
        long double sum = 0;
        for (int state = 0; state < STATES; state++) {
            sum += wanted[state];
        }
        double values[STATES];
        const ppr_status status = ppr_domain_evaluate(ctx, domain, nullptr, chances, values);
        ck_assert_int_eq(status, isfinite(sum) ? PPR_OK : PPR_ERROR_NOT_FINITE);
        if (status == PPR_OK) {
            check_values(values, wanted, task.discount, trial);
        }
        ppr_domain_free(domain);
    }
}

/* Looks down every branch. */
static long double expectimax(const model *self, int state, uint64_t steps) {
    long double best = steps > 0 ? -INFINITY : 0;
    for (int action = 0; action < ACTIONS && steps > 0; action++) {
        long double q = self->reward[state][action];
        for (int next = 0; next < STATES; next++) {
            const double chance = self->chance[state][action][next];
            q += chance > 0 ? self->discount * chance * expectimax(self, next, steps - 1) : 0;
        }
        best = fmaxl(best, q);
    }
    return best;
}

START_TEST(a_fixed_number_of_steps_matches_expectimax) {
    uint64_t seed = 200 + (uint64_t)_i;
    for (int trial = 0; trial < 20; trial++) {
        model task;
        ppr_domain *domain = make(&task, &seed, discounts[_i]);
        DECLARE(ppr_plan_options, options);
        options.steps = 1 + draw(&seed, 5);
        double values[STATES];
        OK(ppr_domain_solve(ctx, domain, &options, values, nullptr, nullptr));
        long double wanted[STATES];
        for (int state = 0; state < STATES; state++) {
            wanted[state] = expectimax(&task, state, options.steps);
        }
        check_values(values, wanted, 0, trial);
        ppr_domain_free(domain);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, values_are_the_best_and_the_policy_earns_them, 0, COUNT(discounts));
    tcase_add_loop_test(tests, a_mixed_policy_is_worth_what_elimination_gives, 0, COUNT(discounts));
    tcase_add_loop_test(tests, a_fixed_number_of_steps_matches_expectimax, 0, COUNT(discounts));
}
