/* Gauss-Seidel value iteration over stencils, four actions at a time. */
#include "base/sort.h"
#include "mdp/plan/stencil.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* The states that are not terminal, in the order of the sweep. */
typedef struct route {
    uint32_t count;
    uint32_t groups;
    double overshoot; /* The share of each change that is added again. */
    uint32_t *state;
    const ppr_stencil **stencil; /* For each state, and then a null. */
    ppr_lanes *reward;           /* For each state and group of actions; -∞ where unavailable. */
} route;

static ppr_status plot_route(ppr_planner *self, route *path) {
    const ppr_mdp *mdp = &self->mdp;
    const uint32_t groups = ppr_groups(mdp);
    *path = (route){.groups = groups,
                    .state = NEW(self->pool, uint32_t, mdp->states),
                    .stencil = NEW(self->pool, const ppr_stencil *, mdp->states + 1),
                    .reward = NEW(self->pool, ppr_lanes, (size_t)mdp->states * groups)};
    TRY(ppr_pool_check(self->pool));
    for (uint32_t i = 0; i < mdp->states; i++) {
        const uint32_t state = self->order[i];
        if (ppr_mdp_ends(mdp, state)) {
            continue;
        }
        const ppr_stencil *stencil = self->layout.stencils[state];
        const double *reward = mdp->reward + (size_t)state * mdp->actions;
        for (size_t group = 0; group < groups; group++) {
            const ppr_lanes *stay = ppr_stencil_group(stencil, group);
            ppr_lanes *scaled = &path->reward[(size_t)path->count * groups + group];
#pragma GCC unroll 4
            for (uint32_t lane = 0; lane < PPR_LANES; lane++) {
                const double factor = (*stay)[lane];
                (*scaled)[lane] =
                    factor > 0 ? factor * reward[group * PPR_LANES + lane] : -INFINITY;
            }
        }
        path->stencil[path->count] = stencil;
        path->state[path->count++] = state;
    }
    return PPR_OK;
}

[[gnu::always_inline]] static inline double greatest(const ppr_vector *q) {
#ifdef __SSE2__
    const __m128d two =
        _mm_max_pd(__builtin_shufflevector(*q, *q, 0, 1), __builtin_shufflevector(*q, *q, 2, 3));
    return ppr_larger(two[0], two[1]);
#else
    return ppr_larger(ppr_larger((*q)[0], (*q)[2]), ppr_larger((*q)[1], (*q)[3]));
#endif
}

/* Sweeps from `place` for as long as the stencil stays the same, and returns where it stopped. */
[[gnu::always_inline]] static inline size_t sweep_run(const route *path, size_t place,
                                                      size_t groups, uint32_t width,
                                                      double *restrict values, double *change) {
    const ppr_stencil *stencil = path->stencil[place];
    do {
        const uint32_t state = path->state[place];
        double best = 0;
        for (size_t group = 0; group < groups; group++) {
            const ppr_vector *weights =
                (const ppr_vector *)(stencil->weights + group * (width + 1) + 1);
            ppr_vector q = *(const ppr_vector *)path->reward[place * groups + group];
#pragma GCC unroll 4
            for (uint32_t i = 0; i < width; i++) {
                q += weights[i] * values[state + stencil->shift[i]];
            }
            const double most = greatest(&q);
            best = group > 0 ? ppr_larger(most, best) : most;
        }
        const double rise = best - values[state];
        *change = ppr_larger(*change, fabs(rise));
        values[state] = best + path->overshoot * rise;
    } while (path->stencil[++place] == stencil);
    return place;
}

/* Returns the most that a value was off. */
[[gnu::always_inline]] static inline double sweep(const route *shared, double *restrict values) {
    const route path = *shared;
    double change = 0;
    for (size_t place = 0; place < path.count;) {
        /* With constants for the commonest case, its weights stay in registers. */
        const uint32_t width = path.stencil[place]->width;
        place = path.groups == 1 && width == 4
                    ? sweep_run(&path, place, 1, 4, values, &change)
                    : sweep_run(&path, place, path.groups, width, values, &change);
    }
    return change;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] static double wide_sweep(const route *path, double *restrict values) {
    return sweep(path, values);
}
#endif

static double fastest_sweep(const ppr_planner *self, const route *path) {
#ifdef __x86_64__
    if (!self->plain && __builtin_cpu_supports("avx2")) {
        return wide_sweep(path, self->values);
    }
#endif
    return sweep(path, self->values);
}

constexpr uint32_t SAMPLES = 16;

static bool rising(const void *a, const void *b, const void *) {
    return *(const double *)a < *(const double *)b;
}

/* The chance that the best action at a place leads somewhere worse. */
static double chance_of_slipping(const route *path, size_t place, const double *values) {
    const uint32_t state = path->state[place];
    const ppr_stencil *stencil = path->stencil[place];
    double best = -INFINITY;
    uint32_t choice = 0;
    for (uint32_t group = 0; group < path->groups; group++) {
        ppr_vector ahead;
        ppr_stencil_ahead(stencil, group, state, values, &ahead);
        for (uint32_t lane = 0; lane < PPR_LANES; lane++) {
            const double q = path->reward[place * path->groups + group][lane] + ahead[lane];
            choice = q > best ? group * PPR_LANES + lane : choice;
            best = ppr_larger(q, best);
        }
    }
    const ppr_lanes *weights = ppr_stencil_group(stencil, choice / PPR_LANES) + 1;
    double chance = 0;
    for (uint32_t i = 0; i < stencil->width; i++) {
        chance +=
            values[state + stencil->shift[i]] < values[state] ? weights[i][choice % PPR_LANES] : 0;
    }
    return chance;
}

/* A sweep leaves out what the worse successors, which come later, are about to gain. Overshooting
 * by their chance would make up for that (successive over-relaxation), but is on the edge of
 * swinging; so this takes most of its median in a sample of states. */
static double choose_overshoot(const route *path, const double *values) {
    double chances[SAMPLES] = {};
    uint32_t count = 0;
    for (size_t place = 0; place < path->count; place += (path->count / SAMPLES + 1) | 15) {
        chances[count] = chance_of_slipping(path, place, values);
        count += chances[count] > 0;
    }
    ppr_sort(chances, count, sizeof *chances, rising, nullptr);
    return count > 2 ? 0.75 * fmin(chances[count / 2], 0.3) : 0;
}

ppr_status ppr_value_iteration(ppr_planner *self, bool *solved) {
    route path = {};
    TRY(plot_route(self, &path));
    /* Past this, values are going round in loops, which policy iteration is better at. */
    const uint32_t most_sweeps = 100 + self->depth / 4;
    double last = INFINITY;
    for (uint32_t i = 0; i < most_sweeps && !*solved; i++) {
        TRY(ppr_planner_tick(self, (size_t)path.count * path.groups));
        const double change = fastest_sweep(self, &path);
        *solved = change <= ppr_small_change(self);
        if (i == 0) {
            path.overshoot = choose_overshoot(&path, self->values);
        } else if (change >= last) {
            path.overshoot /= 2;
        }
        last = change;
    }
    return PPR_OK;
}
