#include "learn/run.h"

#include "learn/step.h"
#include "mdp/world.h"

#include <string.h>

/* Progress is reported this often, in steps. */
constexpr uint32_t REPORT_EVERY = 1U << 12U;

/* A run in progress. */
typedef struct lane {
    ppr_run run;
    ppr_world world;
    double *table; /* A plain learner's Q-values. */
    uint64_t episode;
    uint64_t step;
    uint32_t number;
    uint32_t state;
    uint32_t action;
    ppr_step answer;
    double weight; /* The discount so far. */
    double earned;
    double regret;
} lane;

/* TRY, noting which lane failed. */
#define TRY_LANE(call)                                                                             \
    do {                                                                                           \
        const ppr_status stepped = (call);                                                         \
        if (stepped != PPR_OK) {                                                                   \
            *failed = self->number;                                                                \
            return stepped;                                                                        \
        }                                                                                          \
    } while (0)

static void finish_episode(lane *self) {
    if (self->run.returns != nullptr) {
        self->run.returns[self->episode] = self->earned;
    }
    if (self->run.regrets != nullptr) {
        self->run.regrets[self->episode] = self->regret;
    }
    self->run.learner->in_episode = false;
    self->episode++;
}

/* Starts the next episode that has a step to take, if any is left. */
static ppr_status start_episode(lane *self) {
    while (self->episode < self->run.episodes) {
        TRY(ppr_world_reset(&self->world, &self->state));
        TRY(ppr_learner_begin_episode(self->run.learner));
        self->step = 0;
        self->weight = 1;
        self->earned = 0;
        self->regret = self->run.optimum != nullptr ? 0 : NAN;
        if (!ppr_is_terminal(self->run.world, self->state)) {
            break;
        }
        finish_episode(self);
    }
    return PPR_OK;
}

ALWAYS_INLINE ppr_status choose(lane *self, ppr_known known) {
    const uint8_t *mask = known.plain ? nullptr : ppr_world_mask(&self->world, self->state);
    ppr_decision decision;
    TRY(ppr_decide(self->run.learner, self->state, mask, &decision, known));
    self->action = decision.action;
    return PPR_OK;
}

ALWAYS_INLINE ppr_status move(lane *self, ppr_known known) {
    const size_t pair =
        (size_t)self->state * ppr_known_actions(self->run.learner, known) + self->action;
    TRY(ppr_world_step(&self->world, self->step, pair, &self->answer));
    if (self->run.optimum != nullptr) {
        self->regret += self->weight * ppr_optimum_gap(self->run.optimum, self->step, pair);
    }
    return PPR_OK;
}

/* Returns PPR_OK with *finished set once the lane has played its last episode. */
ALWAYS_INLINE ppr_status learn(lane *self, bool *finished, ppr_known known) {
    ppr_learner *learner = self->run.learner;
    const ppr_transition transition = {.size = sizeof transition,
                                       .episode = learner->agent.episode,
                                       .step = self->step,
                                       .reward = self->answer.reward,
                                       .state = self->state,
                                       .action = self->action,
                                       .next_state = self->answer.next_state,
                                       .ending = self->answer.ending};
    if (!known.plain) {
        TRY(ppr_learner_count(learner, 1, self->action != learner->rules.idle_action));
    }
    TRY(ppr_learn(learner, &transition, known));
    self->earned += self->weight * transition.reward;
    self->weight *= known.view->discount;
    self->state = transition.next_state;
    self->step++;
    if (transition.ending != PPR_CONTINUES) {
        /* With no budget and nothing open, counting can wait until now. */
        TRY(known.plain ? ppr_learner_count(learner, self->step, 0) : PPR_OK);
        finish_episode(self);
        TRY(start_episode(self));
        *finished |= self->episode == self->run.episodes;
    }
    return PPR_OK;
}

/* Steps the lanes until some have finished. Each part of a step is done for all of them before the
 * next part, so that the processor has independent work close at hand. */
ALWAYS_INLINE ppr_status step_lanes(lane *lanes, uint32_t count, uint32_t *failed,
                                    ppr_known known) {
    const lane *end = lanes + count;
    bool finished = false;
    double parameters[PPR_Q_TEMPERATURE + 1] = {};
    ppr_agent view = {.parameters = parameters, .discount = lanes->run.learner->agent.discount};
    if (known.plain) {
        memcpy(parameters, lanes->run.learner->agent.parameters, sizeof parameters);
    }
    known.view = &view;
    known.interleaved = known.plain;
    for (uint32_t round = 1; !finished; round++) {
        for (lane *self = lanes; self < end; self++) {
            view.own = &self->table;
            TRY_LANE(choose(self, known));
        }
        for (lane *self = lanes; self < end; self++) {
            TRY_LANE(move(self, known));
        }
        for (lane *self = lanes; self < end; self++) {
            view.own = &self->table;
            TRY_LANE(learn(self, &finished, known));
        }
        if (round % REPORT_EVERY == 0) {
            TRY(ppr_progress(lanes->world.ctx, "episodes", lanes->episode, lanes->run.episodes));
        }
    }
    return PPR_OK;
}

static ppr_status advance(lane *lanes, uint32_t count, bool plain, uint32_t *failed) {
    if (plain) {
        RETURN_PLAIN(lanes->run.world->actions, step_lanes, lanes, count, failed);
    }
    return step_lanes(lanes, count, failed, (ppr_known){});
}

static ppr_status play_together(lane *lanes, uint32_t count, bool plain, uint32_t *failed) {
    for (lane *self = lanes; self < lanes + count; self++) {
        TRY_LANE(start_episode(self));
    }
    for (;;) {
        for (uint32_t i = count; i-- > 0;) {
            if (lanes[i].episode == lanes[i].run.episodes) {
                lanes[i] = lanes[--count];
            }
        }
        if (count == 0) {
            return PPR_OK;
        }
        TRY(advance(lanes, count, plain, failed));
    }
}

ppr_status ppr_play(const ppr_run *runs, uint32_t count, uint32_t *failed) {
    bool plain = true;
    bool tables = true;
    for (uint32_t i = 0; i < count; i++) {
        plain &=
            runs[i].learner->plain && runs[i].learner->pending == 0 && !runs[i].world->restricts;
        tables &= runs[i].world->dynamics == PPR_DYNAMICS_TABLE;
    }
    /* Other runs go one at a time: they gain little, and a simulator may not expect company. */
    const uint32_t together = plain && tables ? count : 1;
    for (uint32_t first = 0; first < count; first += together) {
        lane lanes[PPR_LANES] = {};
        for (uint32_t i = 0; i < together; i++) {
            const ppr_run *run = &runs[first + i];
            lanes[i].run = *run;
            lanes[i].number = first + i;
            lanes[i].table = plain ? ppr_q_table(&run->learner->agent) : nullptr;
            *failed = first + i;
            TRY(ppr_world_open(run->learner->agent.context, run->world, run->random,
                               &lanes[i].world));
            lanes[i].world.cells = run->optimum != nullptr ? run->optimum->cells : nullptr;
        }
        const ppr_status status = play_together(lanes, together, plain, failed);
        ppr_world_close(&lanes[0].world);
        TRY(status);
    }
    return PPR_OK;
}

ppr_status ppr_learner_run(ppr_learner *learner, const ppr_domain *world, uint64_t episodes,
                           double *returns) {
    REQUIRE(nullptr, learner);
    REQUIRE(learner->agent.context, world);
    TRY(ppr_domain_match(learner->agent.context, learner->agent.domain, world));
    const ppr_run run = {.learner = learner,
                         .world = world,
                         .random = &learner->world_random,
                         .episodes = episodes,
                         .returns = returns};
    uint32_t failed = 0;
    return ppr_play(&run, 1, &failed);
}
