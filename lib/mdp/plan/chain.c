/* The values of one policy: BiCGSTAB (van der Vorst 1992), preconditioned by Gauss-Seidel. Unlike
 * sweeps alone, it is hardly slowed by a discount near 1 or by very long episodes. */
#include "mdp/plan/planner.h"

#include <float.h>
#include <string.h>

/* Each state has a place, and everything is stored by place, in the order of the sweep. The value
 * at a place is its reward plus a weighted sum of the values at others. */
struct ppr_chain {
    ppr_planner *planner;
    uint32_t count;
    uint32_t *place;  /* Of each state, and of PPR_END. */
    uint32_t *action; /* Whose rows a place holds. It has room for any action's. */
    uint32_t *first;
    uint32_t *end;
    uint32_t *next;
    double *weight;
    double *reward;
    double *leak; /* 1 less the sum of the weights. */
    double *values;
    /* BiCGSTAB's vectors, once it is needed. */
    double *correction, *residual, *shadow, *direction, *image, *second_image, *swept;
    size_t rows;
    bool mixes; /* Until extrapolation has failed. */
};

static uint32_t longest_action(const ppr_mdp *mdp, uint32_t state) {
    const uint32_t *first = mdp->first + (size_t)state * mdp->actions;
    uint32_t most = 0;
    for (uint32_t action = 0; action < mdp->actions; action++) {
        const uint32_t length = first[action + 1] - first[action];
        most = length > most ? length : most;
    }
    return most;
}

ppr_status ppr_chain_new(ppr_planner *planner, ppr_chain **chain) {
    ppr_pool *pool = planner->pool;
    const uint32_t count = planner->mdp.states;
    ppr_chain *self = *chain = NEW(pool, ppr_chain, 1);
    TRY(ppr_pool_check(pool));
    self->planner = planner;
    self->count = count;
    self->mixes = planner->mdp.discount < 1 && planner->layout.stencils == nullptr;
    self->place = NEW(pool, uint32_t, count + 1);
    self->action = NEW(pool, uint32_t, count);
    self->first = NEW(pool, uint32_t, count);
    self->end = NEW(pool, uint32_t, count);
    self->reward = NEW(pool, double, count);
    self->leak = NEW(pool, double, count);
    self->values = NEW(pool, double, count + 1);
    TRY(ppr_pool_check(pool));
    for (uint32_t i = 0; i < count; i++) {
        self->place[planner->order[i]] = i;
        self->action[i] = PPR_NONE;
        self->leak[i] = 1;
        self->first[i] = self->end[i] = (uint32_t)self->rows;
        self->rows += longest_action(&planner->mdp, planner->order[i]);
    }
    self->place[count] = count;
    self->next = NEW(pool, uint32_t, self->rows);
    self->weight = NEW(pool, double, self->rows);
    return ppr_pool_check(pool);
}

static void copy_rows(ppr_chain *self, uint32_t place, uint32_t state, uint32_t action) {
    const ppr_mdp *mdp = &self->planner->mdp;
    uint32_t end = self->first[place];
    self->action[place] = action;
    self->reward[place] = 0;
    self->leak[place] = 1;
    if (action != PPR_NONE) {
        const size_t pair = (size_t)state * mdp->actions + action;
        const double stay = ppr_stay(mdp, state, pair);
        const double factor = mdp->discount * stay;
        for (size_t row = mdp->first[pair], last = mdp->first[pair + 1]; row < last; row++) {
            if (mdp->next[row] != state) {
                self->next[end] = self->place[mdp->next[row]];
                self->weight[end++] = factor * mdp->probability[row];
            }
        }
        self->reward[place] = mdp->reward[pair] * stay;
        self->leak[place] = (1 - mdp->discount) * stay;
    }
    self->end[place] = end;
}

static void gather(ppr_chain *self) {
    const ppr_planner *planner = self->planner;
    for (uint32_t i = 0; i < self->count; i++) {
        const uint32_t state = planner->order[i];
        self->values[i] = planner->values[state];
        if (self->action[i] != planner->policy[state]) {
            copy_rows(self, i, state, planner->policy[state]);
        }
    }
}

static void scatter(const ppr_chain *self) {
    ppr_planner *planner = self->planner;
    double rise = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        rise = ppr_larger(rise, self->values[i] - planner->values[planner->order[i]]);
        planner->values[planner->order[i]] = self->values[i];
    }
    planner->risen += rise;
}

[[gnu::always_inline]] static inline double ahead(const ppr_chain *self, size_t place,
                                                  const double *values) {
    return ppr_weighted_sum(self->weight, self->next, self->first[place], self->end[place], values);
}

typedef struct movement {
    double most;    /* The most that a value moved. */
    double total;   /* The sum of the moves. */
    double largest; /* The greatest size of a value. */
} movement;

/* One plain sweep. */
[[gnu::always_inline]] static inline movement sweep(const ppr_chain *shared) {
    const ppr_chain self = *shared;
    movement made = {};
    for (size_t i = 0; i < self.count; i++) {

        const double value = self.reward[i] + ahead(&self, i, self.values);
        made.most = ppr_larger(made.most, fabs(value - self.values[i]));
        made.total += value - self.values[i];
        made.largest = ppr_larger(made.largest, fabs(value));
        self.values[i] = value;
    }
    return made;
}

/* Where every state soon leads to every other, all that sweeps are slow to find is a constant, and
 * their mean move tells what it is (Bertsekas and Castañon 1989). Sweeps that add it cost half as
 * much as BiCGSTAB's, so they go on for as long as they gain quickly. */
static ppr_status extrapolate(ppr_chain *self, double goal) {
    const size_t count = self->count;
    double leak = 0;
    for (size_t i = 0; i < count; i++) {
        leak += self->leak[i];
        /* Without rewards, values may be tiny, and a constant would drown their differences. */
        self->mixes &= fabs(self->reward[i]) > self->planner->tolerance;
    }
    for (double bound = INFINITY; self->mixes;) {
        TRY(ppr_planner_tick(self->planner, self->rows));
        const movement made = sweep(self);
        self->mixes = made.most <= goal || made.most < bound;
        if (made.most <= goal || !self->mixes) {
            return PPR_OK;
        }
        bound = 0.7 * fmin(bound, 4 * made.most);
        /* Half of a state's successors have already moved, so a sweep goes as far as two steps. */
        const double shift = made.total / leak / 2;
        for (size_t i = 0; i < count; i++) {
            self->values[i] += shift;
        }
    }
    return PPR_OK;
}

/* Sets `residual` to what a sweep would add to each value, and returns the greatest. It is found
 * from differences, since rounding in the values themselves would mount up over a long episode. */
static double find_residual(ppr_chain *self, double *largest) {
    const double *values = self->values;
    double *residual = memset(self->residual, 0, self->count * sizeof *residual);
    double size = 0;
    double most = 0;
    for (size_t i = 0; i < self->count; i++) {
        double sum = self->reward[i] - self->leak[i] * values[i];
        for (size_t row = self->first[i]; row < self->end[i]; row++) {
            const uint32_t next = self->next[row];
            sum += self->weight[row] * (values[next] - values[i] + residual[next]);
        }
        residual[i] = sum;
        size = ppr_larger(size, fabs(sum));
        most = ppr_larger(most, fabs(values[i]));
    }
    *largest = most;
    return size;
}

/* Multiplies by the system's matrix: `image` is what a sweep with no rewards takes from `vector`.
 * Returns the image's dot product with `other`, and sets the one with itself. */
static double apply(const ppr_chain *self, const double *vector, double *image, const double *other,
                    double *square) {
    double *swept = memcpy(self->swept, vector, self->count * sizeof *swept);
    double product = 0;
    double sum = 0;
    for (size_t i = 0; i < self->count; i++) {
        swept[i] = ahead(self, i, swept);
        const double taken = image[i] = vector[i] - swept[i];
        product += taken * other[i];
        sum += taken * taken;
    }
    *square = sum;
    return product;
}

/* Moves `correction` along a vector whose image is known. Returns the greatest residual that is
 * left, and sets the residual's dot product with the shadow. */
static double advance(ppr_chain *self, double length, const double *vector, const double *image,
                      double *rho) {
    double left = 0;
    double product = 0;
    for (size_t i = 0; i < self->count; i++) {
        self->correction[i] += length * vector[i];
        const double residual = self->residual[i] -= length * image[i];
        left = ppr_larger(left, fabs(residual));
        product += residual * self->shadow[i];
    }
    *rho = product;
    return left;
}

typedef enum outcome { FAILED, NEARER, REACHED } outcome;

/* Finds a `correction` that brings `residual`, whose greatest item is 1, down to `goal`. It uses up
 * some of *sweeps, and stops short where rounding would make further steps meaningless. */
static ppr_status bicgstab(ppr_chain *self, double goal, int64_t *sweeps, outcome *result) {
    double rho = 0;
    for (size_t i = 0; i < self->count; i++) {
        self->correction[i] = 0;
        self->direction[i] = self->residual[i];
        rho += self->shadow[i] * self->residual[i];
    }
    double left = 1;
    double peak = 1;
    while (*sweeps > 0 && left > ppr_larger(goal, peak * PPR_ROUNDING) && peak < 0x1p40) {
        *sweeps -= 2;
        TRY(ppr_planner_tick(self->planner, 2 * self->rows));
        const double old_rho = rho;
        double square = 0;
        const double alpha = rho / apply(self, self->direction, self->image, self->shadow, &square);
        left = advance(self, alpha, self->direction, self->image, &rho);
        peak = ppr_larger(left, peak);
        if (!(left > goal)) {
            break;
        }
        double omega = apply(self, self->residual, self->second_image, self->residual, &square);
        omega /= square;
        left = advance(self, omega, self->residual, self->second_image, &rho);
        const double beta = rho / old_rho * (alpha / omega);
        for (size_t i = 0; i < self->count; i++) {
            self->direction[i] =
                self->residual[i] + beta * (self->direction[i] - omega * self->image[i]);
        }
    }
    const bool converged = isfinite(rho) && left <= ppr_larger(goal, peak * PPR_ROUNDING);
    for (size_t i = 0; i < self->count; i++) {
        peak = ppr_larger(peak, fabs(self->correction[i]));
    }
    *result = !converged || peak * PPR_ROUNDING > 1 ? FAILED
              : peak * PPR_ROUNDING > goal          ? NEARER
                                                    : REACHED;
    return PPR_OK;
}

static ppr_status make_vectors(ppr_chain *self) {
    ppr_pool *pool = self->planner->pool;
    double **vectors[] = {&self->correction, &self->residual,     &self->shadow, &self->direction,
                          &self->image,      &self->second_image, &self->swept};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        *vectors[i] = NEW(pool, double, self->count + 1);
    }
    TRY(ppr_pool_check(pool));
    for (uint32_t i = 0; i < self->count; i++) {
        /* A shadow with no pattern and no zeros keeps a lone reward from causing a breakdown. */
        self->shadow[i] = 1 + (i * 0x9E3779B9U >> 16) * 0x1p-14;
    }
    return PPR_OK;
}

/* One round of iterative refinement. It aims well below the rounding of the values, as what is
 * left of the residual is multiplied by the length of an episode. */
static ppr_status refine(ppr_chain *self, double goal, int64_t *sweeps, outcome *result) {
    if (self->swept == nullptr) {
        TRY(make_vectors(self));
    }
    double largest = 0;
    const double size = find_residual(self, &largest);
    goal = ppr_larger(goal, largest * 0x1p-64 + DBL_MIN);
    if (size <= goal) {
        *result = REACHED;
        return PPR_OK;
    }
    /* Scaled, so that squares neither overflow nor vanish. */
    const double scale = 1 / size;
    for (size_t i = 0; i < self->count; i++) {
        self->residual[i] *= scale;
    }
    TRY(bicgstab(self, goal * scale, sweeps, result));
    for (size_t i = 0; i < self->count; i++) {
        self->values[i] += size * self->correction[i];
    }
    return PPR_OK;
}

ppr_status ppr_chain_solve(ppr_chain *self, double goal, uint64_t most_sweeps, bool *reached) {
    gather(self);
    outcome result = NEARER;
    if (self->mixes) {
        TRY(extrapolate(self, goal));
        if (self->mixes) {
            result = REACHED;
        } else {
            gather(self);
        }
    }
    for (int64_t sweeps = (int64_t)most_sweeps; result == NEARER;) {
        TRY(refine(self, goal, &sweeps, &result));
    }
    *reached = result == REACHED;
    if (!*reached) {
        /* A half-finished answer may overshoot, and would lure the policy into going nowhere.
         * Plain sweeps are slow but safe. */
        gather(self);
    }
    for (uint64_t i = 0; i < most_sweeps && !*reached; i++) {
        TRY(ppr_planner_tick(self->planner, self->rows));
        const movement made = sweep(self);
        *reached = made.most <= ppr_larger(goal, PPR_ROUNDING * made.largest + DBL_MIN);
    }
    scatter(self);
    return PPR_OK;
}
