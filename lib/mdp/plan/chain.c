/* The values of one policy: BiCGSTAB (van der Vorst 1992), preconditioned by Gauss-Seidel. Unlike
 * sweeps alone, it is hardly slowed by a discount near 1 or by very long episodes. */
#include "mdp/plan/planner.h"

#include <string.h>

/* Each state has a place, and everything is stored by place, in the order of the sweep. The value
 * at a place is its reward plus a weighted sum of the values at others. */
struct ppr_chain {
    ppr_planner *planner;
    uint32_t count;
    uint32_t *place; /* Of each state, and of PPR_END. */
    uint32_t *first;
    uint32_t *next;
    double *weight;
    double *reward;
    double *values;
    /* BiCGSTAB's vectors. */
    double *correction, *residual, *shadow, *direction, *image, *second_image;
};

ppr_status ppr_chain_new(ppr_planner *planner, ppr_chain **chain) {
    const ppr_mdp *mdp = &planner->mdp;
    ppr_pool *pool = planner->pool;
    size_t rows = 0;
    for (size_t state = 0, pair = 0; state < mdp->states; state++) {
        uint32_t most = 0;
        for (uint32_t action = 0; action < mdp->actions; action++, pair++) {
            const uint32_t length = mdp->first[pair + 1] - mdp->first[pair];
            most = length > most ? length : most;
        }
        rows += most;
    }
    ppr_chain *self = *chain = NEW(pool, ppr_chain, 1);
    TRY(ppr_pool_check(pool));
    self->planner = planner;
    self->count = mdp->states;
    self->place = NEW(pool, uint32_t, self->count + 1);
    self->first = NEW(pool, uint32_t, self->count + 1);
    self->next = NEW(pool, uint32_t, rows);
    self->weight = NEW(pool, double, rows);
    double **vectors[] = {&self->reward, &self->values,    &self->correction, &self->residual,
                          &self->shadow, &self->direction, &self->image,      &self->second_image};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        *vectors[i] = NEW(pool, double, self->count + 1);
    }
    TRY(ppr_pool_check(pool));
    for (uint32_t i = 0; i < self->count; i++) {
        self->place[planner->order[i]] = i;
    }
    self->place[self->count] = self->count;
    return PPR_OK;
}

/* Copies the policy's rows. A state's chance of staying put is solved for at once. */
static void gather(ppr_chain *self) {
    const ppr_planner *planner = self->planner;
    const ppr_mdp *mdp = &planner->mdp;
    uint32_t rows = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        const uint32_t state = planner->order[i];
        self->values[i] = planner->values[state];
        self->reward[i] = 0;
        if (planner->policy[state] != PPR_NONE) {
            const size_t pair = (size_t)state * mdp->actions + planner->policy[state];
            double moving = 0;
            for (uint32_t row = mdp->first[pair]; row < mdp->first[pair + 1]; row++) {
                if (mdp->next[row] != state) {
                    self->next[rows] = self->place[mdp->next[row]];
                    self->weight[rows++] = mdp->probability[row];
                    moving += mdp->probability[row];
                }
            }
            const double stay = 1 / (1 - mdp->discount + mdp->discount * moving);
            for (uint32_t row = self->first[i]; row < rows; row++) {
                self->weight[row] *= mdp->discount * stay;
            }
            self->reward[i] = mdp->reward[pair] * stay;
        }
        self->first[i + 1] = rows;
    }
}

static inline double ahead(const ppr_chain *self, uint32_t place, const double *values) {
    return ppr_weighted_sum(self->weight, self->next, self->first[place], self->first[place + 1],
                            values);
}

/* One sweep of `values`. Leaves each change in `residual`, and returns the greatest. */
static double sweep(ppr_chain *self, double *largest) {
    double change = 0;
    *largest = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        const double value = self->reward[i] + ahead(self, i, self->values);
        self->residual[i] = value - self->values[i];
        self->values[i] = value;
        change = ppr_larger(fabs(self->residual[i]), change);
        *largest = ppr_larger(fabs(value), *largest);
    }
    return change;
}

/* The matrix of the system: what a sweep with no rewards takes away from a vector. */
static void apply(const ppr_chain *self, const double *vector, double *image) {
    memcpy(image, vector, self->count * sizeof *image);
    for (uint32_t i = 0; i < self->count; i++) {
        image[i] = ahead(self, i, image);
    }
    for (uint32_t i = 0; i < self->count; i++) {
        image[i] = vector[i] - image[i];
    }
}

static double dot(const ppr_chain *self, const double *a, const double *b) {
    double sums[4] = {};
    uint32_t i = 0;
    for (; i + 4 <= self->count; i += 4) {
        for (uint32_t lane = 0; lane < 4; lane++) {
            sums[lane] += a[i + lane] * b[i + lane];
        }
    }
    for (; i < self->count; i++) {
        sums[0] += a[i] * b[i];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Moves `correction` along a vector whose image is known. Returns whether the residual is now
 * at most `goal` everywhere. */
static bool advance(ppr_chain *self, double length, const double *vector, const double *image,
                    double goal) {
    bool small = true;
    for (uint32_t i = 0; i < self->count; i++) {
        self->correction[i] += length * vector[i];
        self->residual[i] -= length * image[i];
        small &= fabs(self->residual[i]) <= goal;
    }
    return small;
}

/* Finds the `correction` that would cancel `residual`, using up some of *sweeps. */
static ppr_status bicgstab(ppr_chain *self, double goal, int64_t *sweeps) {
    const size_t bytes = self->count * sizeof(double);
    memset(self->correction, 0, bytes);
    memcpy(self->direction, self->residual, bytes);
    for (uint32_t i = 0; i < self->count; i++) {
        /* A shadow with no pattern and no zeros keeps a lone reward from causing a breakdown. */
        self->shadow[i] = 1 + (i * 0x9E3779B9U >> 16) * 0x1p-14;
    }
    double rho = dot(self, self->shadow, self->residual);
    while (*sweeps > 0) {
        *sweeps -= 2;
        TRY(ppr_planner_tick(self->planner, 2 * (size_t)self->first[self->count]));
        apply(self, self->direction, self->image);
        const double alpha = rho / dot(self, self->shadow, self->image);
        if (!isfinite(alpha) || advance(self, alpha, self->direction, self->image, goal)) {
            break;
        }
        apply(self, self->residual, self->second_image);
        const double omega = dot(self, self->second_image, self->residual) /
                             dot(self, self->second_image, self->second_image);
        if (!isfinite(omega) || advance(self, omega, self->residual, self->second_image, goal)) {
            break;
        }
        const double old_rho = rho;
        rho = dot(self, self->shadow, self->residual);
        const double beta = rho / old_rho * (alpha / omega);
        for (uint32_t i = 0; i < self->count; i++) {
            self->direction[i] =
                self->residual[i] + beta * (self->direction[i] - omega * self->image[i]);
        }
    }
    return PPR_OK;
}

/* Follows a sweep whose greatest change was `change`. Sets *helped, or leaves the values be. */
static ppr_status correct(ppr_chain *self, double change, double goal, int64_t *sweeps,
                          bool *helped) {
    /* Scaled, so that squares neither overflow nor vanish. */
    for (uint32_t i = 0; i < self->count; i++) {
        self->residual[i] /= change;
    }
    TRY(bicgstab(self, goal / change, sweeps));
    *helped = true;
    for (uint32_t i = 0; i < self->count; i++) {
        *helped &= fabs(self->residual[i]) < 1 && fabs(self->correction[i]) < 1 / PPR_ROUNDING;
    }
    if (*helped) {
        /* The correction is to the values before that sweep; this is what it comes to after. */
        for (uint32_t i = 0; i < self->count; i++) {
            self->correction[i] = ahead(self, i, self->correction);
            self->values[i] += change * self->correction[i];
        }
    }
    return PPR_OK;
}

ppr_status ppr_chain_solve(ppr_chain *self, double goal, uint32_t most_sweeps, bool *reached) {
    gather(self);
    /* Half of the sweeps are kept for plain ones, which are slow but cannot fail. */
    int64_t fast_sweeps = most_sweeps / 2;
    bool helped = true;
    double least = INFINITY;
    *reached = false;
    for (uint32_t i = 0; i < most_sweeps / 2 && !*reached; i++) {
        TRY(ppr_planner_tick(self->planner, self->first[self->count]));
        double largest = 0;
        const double change = sweep(self, &largest);
        const double noise = largest * PPR_ROUNDING / 4 + 0x1p-1060;
        *reached = change <= ppr_larger(goal, noise) || (change >= least && change <= 64 * noise);
        least = fmin(change, least);
        if (!*reached && helped && fast_sweeps > 0) {
            const double aim = ppr_larger(goal, ppr_larger(noise, change * 0x1p-40) / 4);
            TRY(correct(self, change, aim, &fast_sweeps, &helped));
        }
    }
    for (uint32_t i = 0; i < self->count; i++) {
        self->planner->values[self->planner->order[i]] = self->values[i];
    }
    return PPR_OK;
}
