/* Where sweeps start. Values spread backwards from rewards and ends, so states are swept in order
 * of their distance from those, and until then are taken to earn the usual reward for ever. */
#include "base/sort.h"
#include "mdp/plan/stencil.h"

/* With more rows than this for each state, all states are near each other. */
constexpr uint32_t DENSE = 256;

/* A state's successors are `base` plus each item. They may repeat. */
typedef struct successors {
    const uint32_t *items;
    uint32_t count;
    uint32_t base;
} successors;

static inline successors successors_of(const ppr_mdp *mdp, const ppr_layout *layout,
                                       uint32_t state) {
    if (layout->stencils != nullptr) {
        return (successors){layout->stencils[state]->shift, layout->stencils[state]->width, state};
    }
    const uint32_t *first = mdp->first + (size_t)state * mdp->actions;
    return (successors){mdp->next + first[0], first[mdp->actions] - first[0], 0};
}

static ppr_status list_predecessors(ppr_pool *pool, const ppr_mdp *mdp, ppr_layout *layout) {
    uint32_t *first = NEW(pool, uint32_t, mdp->states + 2);
    TRY(ppr_pool_check(pool));
    for (uint32_t state = 0; state < mdp->states; state++) {
        const successors list = successors_of(mdp, layout, state);
        for (uint32_t i = 0; i < list.count; i++) {
            first[list.base + list.items[i]]++;
        }
    }
    for (uint32_t state = 0; state <= mdp->states; state++) {
        first[state + 1] += first[state];
    }
    uint32_t *from = NEW(pool, uint32_t, first[mdp->states]);
    TRY(ppr_pool_check(pool));
    for (uint32_t state = mdp->states; state-- > 0;) {
        const successors list = successors_of(mdp, layout, state);
        for (uint32_t i = 0; i < list.count; i++) {
            from[--first[list.base + list.items[i]]] = state;
        }
    }
    layout->first = first;
    layout->from = from;
    return PPR_OK;
}

ppr_status ppr_lay_out(ppr_pool *pool, const ppr_mdp *mdp, ppr_layout *layout) {
    TRY(ppr_find_stencils(pool, mdp, layout));
    layout->ready = true;
    return layout->stencils != nullptr ? list_predecessors(pool, mdp, layout) : PPR_OK;
}

/* Sets each value to the state's best reward, or -∞ at an end. Returns the one that most states
 * share (Boyer and Moore's vote), or else NaN. */
static double usual_reward(const ppr_mdp *mdp, double *values) {
    double candidate = 0;
    uint32_t lead = 0;
    uint32_t voters = 0;
    for (size_t state = 0, pair = 0; state < mdp->states; state++) {
        double best = -INFINITY;
        for (uint32_t action = 0; action < mdp->actions; action++, pair++) {
            if (mdp->first[pair] < mdp->first[pair + 1]) {
                best = ppr_larger(mdp->reward[pair], best);
            }
        }
        values[state] = mdp->terminal != nullptr && mdp->terminal[state] ? -INFINITY : best;
        if (values[state] > -INFINITY) {
            candidate = lead == 0 ? best : candidate;
            lead += fabs(best - candidate) <= PPR_ROUNDING * fabs(best) ? 1 : -1U;
            voters++;
        }
    }
    return lead > voters / 4 ? candidate : NAN;
}

/* A state from which values spread, and by how much it beats the usual. */
typedef struct source {
    double worth;
    uint32_t state;
} source;

typedef struct search {
    ppr_planner *planner;
    source *sources;
    uint32_t source_count;
    bool *seen;
    uint32_t count; /* How many states are in the order so far. */
} search;

static bool richer(const void *a, const void *b, const void *) {
    return ((const source *)a)->worth > ((const source *)b)->worth;
}

static ppr_status add_source(search *self, uint32_t state) {
    TRY(GROW(self->planner->pool, self->sources, self->source_count + 1));
    self->sources[self->source_count++].state = state;
    return PPR_OK;
}

/* Whether any row leads to PPR_END, which comes last among a pair's successors. */
static bool may_end(const ppr_planner *self) {
    const ppr_mdp *mdp = &self->mdp;
    if (self->layout.first != nullptr) {
        return self->layout.first[mdp->states] < self->layout.first[mdp->states + 1];
    }
    bool found = false;
    for (size_t pair = 1; pair <= (size_t)mdp->states * mdp->actions; pair++) {
        found |= mdp->first[pair] > 0 && mdp->next[mdp->first[pair] - 1] == mdp->states;
    }
    return found;
}

/* Sets the first values too. */
static ppr_status find_sources(search *self) {
    const ppr_mdp *mdp = &self->planner->mdp;
    double *values = self->planner->values;
    const double usual = usual_reward(mdp, values);
    const double for_ever = isfinite(usual / (1 - mdp->discount)) ? usual / (1 - mdp->discount) : 0;
    const double unusual = usual + PPR_ROUNDING * fabs(usual);
    const bool ends_attract = !(usual >= 0);
    for (uint32_t state = 0; state < mdp->states; state++) {
        const bool ends = values[state] == -INFINITY;
        if (ends ? ends_attract : values[state] > unusual) {
            TRY(add_source(self, state));
        }
        values[state] = ends ? 0 : for_ever;
    }
    if (ends_attract && may_end(self->planner)) {
        TRY(add_source(self, mdp->states));
    }
    for (uint32_t i = 0; i < self->source_count; i++) {
        const uint32_t state = self->sources[i].state;
        const double value = state < mdp->states ? ppr_mdp_best(mdp, state, values) : 0;
        self->sources[i].worth = value - for_ever;
    }
    ppr_sort(self->sources, self->source_count, sizeof *self->sources, richer, nullptr);
    return PPR_OK;
}

static inline void visit(search *self, uint32_t state) {
    if (!self->seen[state]) {
        self->seen[state] = true;
        self->planner->order[self->count++] = state;
    }
}

static inline void visit_predecessors(search *self, uint32_t state) {
    const uint32_t *first = self->planner->layout.first;
    const uint32_t *from = self->planner->layout.from;
    for (uint32_t link = first[state], end = first[state + 1]; link < end; link++) {
        visit(self, from[link]);
    }
}

/* Breadth first and backwards. A source joins in when the richer ones, discounted by their
 * distance, have come down to its worth. */
static void spread(search *self) {
    ppr_planner *planner = self->planner;
    double level = 0;
    for (uint32_t done = 0, next = 0; done < self->count || next < self->source_count;) {
        level = done < self->count ? level * planner->mdp.discount : self->sources[next].worth;
        for (; next < self->source_count && !(self->sources[next].worth < level); next++) {
            const uint32_t state = self->sources[next].state;
            (state < planner->mdp.states ? visit : visit_predecessors)(self, state);
        }
        planner->depth += done < self->count;
        for (const uint32_t layer_end = self->count; done < layer_end; done++) {
            visit_predecessors(self, planner->order[done]);
        }
    }
}

/* Whether, in a sample, successors mostly have higher numbers, as when states count the time. If
 * not, sweeps go forwards, which reads memory faster. */
static bool leads_onwards(const ppr_mdp *mdp) {
    uint64_t higher = 0;
    uint64_t lower = 0;
    for (uint32_t state = 0; state < mdp->states; state += mdp->states / 61 + 1) {
        const uint32_t *first = mdp->first + (size_t)state * mdp->actions;
        for (uint32_t row = first[0]; row < first[mdp->actions]; row++) {
            higher += mdp->next[row] > state;
            lower += mdp->next[row] < state;
        }
    }
    return 4 * higher > 5 * lower;
}

ppr_status ppr_planner_order(ppr_planner *self) {
    const ppr_mdp *mdp = &self->mdp;
    search found = {.planner = self, .seen = NEW(self->pool, bool, mdp->states)};
    TRY(ppr_pool_check(self->pool));
    TRY(find_sources(&found));
    if (found.source_count > 0 &&
        mdp->first[(size_t)mdp->states * mdp->actions] / DENSE < mdp->states) {
        if (self->layout.first == nullptr) {
            TRY(list_predecessors(self->pool, mdp, &self->layout));
        }
        spread(&found);
    }
    const bool backwards = leads_onwards(mdp);
    for (uint32_t i = 0; found.count < mdp->states; i++) {
        visit(&found, backwards ? mdp->states - 1 - i : i);
    }
    return PPR_OK;
}
