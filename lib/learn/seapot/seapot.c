/* Narayan and Leong's selective exploration and policy transfer, reconstructed. */
#include "learn/seapot/seapot.h"

/* The backups of states that planning may make for each step, in the long run. */
constexpr double ALLOWANCE = 256;

static const char *const parameters[] = {
    [RADIUS] = "radius=2 whole(1,inf) Steps in the closure round a change, before it has to grow",
    [PLAN] = "plan=closure word(closure,all) What is solved again at a change",
    [ALARM] =
        "alarm=0.99 real(0,1) Posterior chance of a change in the residuals that counts as one",
    [SIGNIFICANCE] = "significance=0.001 real(0,1) Chance that a pair's own counts are misjudged",
    [VISITS] = "visits=3 whole(1,inf) Tries that make a pair known, where chance plays a part",
    [GIVE_UP] =
        "give_up=0.5 real(0,1) Share of the pairs tried that the closest source may get wrong",
    [PROMISE] =
        "promise=0.1 real(0,1) A state left with less of its source value is explored afresh",
    nullptr,
};

static ppr_status find_arrays(const ppr_agent *agent, seapot *self) {
    ppr_store *store = agent->store;
    const uint32_t pairs = (uint32_t)ppr_domain_pairs(agent->domain);
    double *notes = nullptr;
    TRY(ppr_store_doubles(store, "notes", sizeof *self->notes / sizeof *notes, &notes));
    self->notes = (void *)notes;
    TRY(ppr_store_indices(store, "source", 1, self->shared->count, &self->chosen));
    TRY(ppr_store_doubles(store, "values", agent->states + 1ULL, &self->values));
    TRY(ppr_store_indices(store, "marks", pairs, MARKS, &self->marks));
    TRY(ppr_store_indices(store, "abandoned", agent->states, 1, &self->abandoned));
    TRY(ppr_store_doubles(store, "residuals", PPR_CHANGE_WINDOW, &self->residuals));
    TRY(ppr_store_indices(store, "watched", PPR_CHANGE_WINDOW, pairs, &self->watched));
    TRY(SCRATCH(agent, self->scores, agent->actions));
    TRY(SCRATCH(agent, self->expected, agent->domain->state_feature_count));
    TRY(SCRATCH(agent, self->closure, agent->states));
    TRY(SCRATCH(agent, self->enclosed, agent->states));
    return SCRATCH(agent, self->tallies, pairs);
}

static ppr_status attach(const ppr_agent *agent, int32_t origin) {
    seapot *self = agent->own;
    *self = (seapot){.agent = agent, .shared = agent->shared};
    TRY(find_arrays(agent, self));
    if (origin != PPR_ORIGIN_LOADED) {
        *self->chosen = self->shared->central;
        ppr_seapot_review(self, true);
    } else if (*self->chosen == PPR_NONE) {
        return FAIL(agent->context, PPR_ERROR_FORMAT, "the learner follows no source");
    }
    self->source = &self->shared->sources[*self->chosen];
    return PPR_OK;
}

static seapot *self_of(const ppr_agent *agent) {
    seapot *self = agent->own;
    self->agent = agent; /* It need not be where it was. */
    return self;
}

static ppr_status begin_episode(const ppr_agent *agent) {
    seapot *self = self_of(agent);
    if (self->notes->good_news != 0) {
        ppr_seapot_solve_all(self);
    }
    return PPR_OK;
}

static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    const seapot *self = self_of(agent);
    for (uint32_t action = 0; action < agent->actions; action++) {
        q[action] = ppr_seapot_q(self, state, action);
    }
    return PPR_OK;
}

/* The source's policy resumes wherever nothing is better. Keeping to it, of all equal ways, means
 * meeting the changes that are already known. Returns whether it does. */
static bool score(const seapot *self, uint32_t state, double *scores) {
    double best = -INFINITY;
    for (uint32_t action = 0; action < self->agent->actions; action++) {
        scores[action] = ppr_seapot_q(self, state, action);
        best = scores[action] > best ? scores[action] : best;
    }
    const uint32_t advised = self->source->policy[state];
    const double tie = 4 * SEAPOT_PRECISION * self->notes->spread + 1e-14 * fabs(best);
    if (advised == PPR_NONE || seapot_abandoned(self, state) || !(scores[advised] >= best - tie)) {
        return false;
    }
    scores[advised] = best + tie;
    return true;
}

static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    const seapot *self = self_of(agent);
    choice->scores = self->scores;
    choice->reason = score(self, state, self->scores) ? PPR_REASON_EXPERT : PPR_REASON_OWN;
    return PPR_OK;
}

static ppr_status advise(const ppr_agent *agent, uint32_t state, double *scores) {
    const seapot *self = self_of(agent);
    score(self, state, scores);
    /* Hope is a reason to try an action, not to recommend it. */
    for (uint32_t action = 0; seapot_abandoned(self, state) && action < agent->actions; action++) {
        const ppr_pair_counts *seen = seapot_tally(self, (size_t)state * agent->actions + action);
        scores[action] = seen != nullptr && ppr_seapot_known(self, seen) ? scores[action] : NAN;
    }
    return PPR_OK;
}

/* Whether a step overturns what the last review found of the world. */
static bool calls_for_review(const seapot *self, const ppr_pair_counts *seen) {
    const seapot_notes *notes = self->notes;
    const bool varied = seen->squares > 0 || seapot_forked(self, seen);
    const bool richer =
        notes->given_up != 0 && seen->rewards > 0 && seen->mean > notes->most_reward;
    return (varied && notes->chancy == 0) || (richer && ppr_seapot_known(self, seen)) ||
           notes->changes >= notes->changes_due || notes->steps >= notes->steps_due;
}

/* The source has nothing to say where it thinks that the episode is over. */
static void arrive(seapot *self, uint32_t state) {
    if (ppr_predictor_ends(&self->source->model, state) && !seapot_abandoned(self, state)) {
        ppr_seapot_abandon(self, state);
    }
}

static ppr_status update(const ppr_agent *agent, const ppr_transition *step) {
    seapot *self = self_of(agent);
    const size_t pair = (size_t)step->state * agent->actions + step->action;
    const ppr_pair_counts *seen = seapot_tally(self, pair);
    const bool goes_on = step->ending != PPR_TERMINAL && step->next_state < agent->states;
    arrive(self, step->state);
    if (goes_on) {
        arrive(self, step->next_state);
    }
    self->notes->steps++;
    self->notes->debt = fmax(self->notes->debt - ALLOWANCE, 0);
    if (!seapot_changed(self, pair) && !seapot_abandoned(self, step->state)) {
        ppr_seapot_watch(self, step);
    }
    self->notes->changes += ppr_seapot_judge(self, seen);
    if (calls_for_review(self, seen)) {
        ppr_seapot_review(self, false);
    }
    if (seapot_changed(self, pair) || seapot_abandoned(self, step->state) || step->step == 0) {
        ppr_seapot_settle(self, step->state);
    }
    if (goes_on) {
        ppr_seapot_settle(self, step->next_state);
    }
    return PPR_OK;
}

static ppr_status explain(const ppr_agent *agent, uint32_t state, ppr_explanation *explanation) {
    const seapot *self = self_of(agent);
    double allowed = 0;
    double trusted = 0;
    for (uint32_t action = 0; action < agent->actions; action++) {
        if (ppr_is_available(agent->domain, state, action)) {
            allowed++;
            trusted += !seapot_changed(self, (size_t)state * agent->actions + action);
        }
    }
    explanation->source_trust = seapot_abandoned(self, state) ? 0
                                : allowed > 0                 ? trusted / allowed
                                                              : 1;
    return PPR_OK;
}

const ppr_method ppr_method_seapot = {
    .size = sizeof(ppr_method),
    .name = "seapot",
    .summary = "Follows the closest source, and plans round the places where the world has changed",
    .parameters = parameters,
    .shared_size = sizeof(seapot_shared),
    .own_size = sizeof(seapot),
    .build = ppr_seapot_build,
    .open = ppr_seapot_open,
    .attach = attach,
    .begin_episode = begin_episode,
    .choose = choose,
    .update = update,
    .update_part = update,
    .values = values,
    .advise = advise,
    .explain = explain,
    .flags = PPR_METHOD_THREAD_SAFE | PPR_METHOD_EXPERIENCE,
};
