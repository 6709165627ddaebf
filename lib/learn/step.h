/* The steps of deciding and learning, written once and inlined where speed counts.
 *
 * Each takes what is known when compiling. Knowing nothing, it serves every method and rule. For
 * plain Q-learning the compiler drops the masks, the rules and the calls through the method's
 * table, and unrolls the loops over actions; what is left gives the same bits. */
#pragma once

#include "learn/learner.h"
#include "learn/q.h"
#include "learn/ties.h"

typedef struct ppr_known {
    bool plain;       /* See ppr_learner::plain. The caller has no mask either. */
    uint32_t actions; /* 0 if not known. */
} ppr_known;

/* Returns `function(..., known)`, compiled for the commonest numbers of actions if `plain`. */
#define RETURN_SPECIALISED(plain, count, function, ...)                                            \
    do {                                                                                           \
        switch ((plain) ? (count) : 0) {                                                           \
        case 0:                                                                                    \
            return function(__VA_ARGS__, (ppr_known){false, 0});                                   \
        case 2:                                                                                    \
            return function(__VA_ARGS__, (ppr_known){true, 2});                                    \
        case 3:                                                                                    \
            return function(__VA_ARGS__, (ppr_known){true, 3});                                    \
        case 4:                                                                                    \
            return function(__VA_ARGS__, (ppr_known){true, 4});                                    \
        default:                                                                                   \
            return function(__VA_ARGS__, (ppr_known){true, 0});                                    \
        }                                                                                          \
    } while (0)

ALWAYS_INLINE uint32_t ppr_known_actions(const ppr_learner *learner, ppr_known known) {
    return known.actions > 0 ? known.actions : learner->agent.actions;
}

/* What plain Q-learning reads of its view, as a local that dissolves into registers. */
ALWAYS_INLINE ppr_agent ppr_plain_view(const ppr_learner *learner, ppr_known known) {
    return (ppr_agent){.parameters = learner->agent.parameters,
                       .own = learner->agent.own,
                       .discount = learner->agent.discount,
                       .actions = ppr_known_actions(learner, known)};
}

/* Asks the method, and applies masks and costs: in the scores, NaN now marks an action that is not
 * allowed. With a temperature it also leaves the softmax in `learner->weights`. */
[[nodiscard]] ppr_status ppr_learner_ask(ppr_learner *learner, uint32_t state,
                                         const uint8_t *available, ppr_choice *choice,
                                         uint32_t *allowed);

/* A method's choice over the allowed actions. */
typedef struct ppr_mixture {
    ppr_choice choice;
    uint32_t actions;
    uint32_t allowed;
    double best;
} ppr_mixture;

ALWAYS_INLINE ppr_status ppr_find_mixture(ppr_learner *learner, uint32_t state,
                                          const uint8_t *available, ppr_known known,
                                          ppr_mixture *mix) {
    mix->actions = ppr_known_actions(learner, known);
    if (known.plain) {
        const ppr_agent view = ppr_plain_view(learner, known);
        mix->choice = (ppr_choice){};
        ppr_q_choose(&view, state, &mix->choice);
        mix->choice.temperature = 0;
        mix->allowed = mix->actions;
    } else {
        TRY(ppr_learner_ask(learner, state, available, &mix->choice, &mix->allowed));
    }
    mix->best = known.plain ? mix->choice.scores[0] : -INFINITY;
    for (uint32_t action = known.plain; action < mix->actions; action++) {
        mix->best = mix->choice.scores[action] > mix->best ? mix->choice.scores[action] : mix->best;
    }
    return PPR_OK;
}

/* An allowed action's chance, before the floor and the ceiling. */
ALWAYS_INLINE double ppr_chance_of(const ppr_learner *learner, const ppr_mixture *mix,
                                   uint32_t action, uint32_t ties) {
    const ppr_choice *choice = &mix->choice;
    const double tied = choice->scores[action] >= mix->best ? 1.0 / ties : 0;
    const double scored = choice->temperature > 0 ? learner->weights[action] : tied;
    const double own = choice->explore / mix->allowed + (1 - choice->explore) * scored;
    const double chance =
        (1 - choice->expert) * own + (action == choice->expert_action ? choice->expert : 0);
    return chance < 1 && mix->allowed > 1 ? chance : 1;
}

/* Draws the part of the mixture, which is the reason, and then the action within it. */
ALWAYS_INLINE void ppr_draw_from(ppr_learner *learner, const ppr_mixture *mix, ppr_known known,
                                 ppr_decision *decision) {
    const ppr_choice *choice = &mix->choice;
    const uint64_t bits = ppr_random_bits(&learner->random);
    const double part = (double)(int64_t)(bits >> 32U) * 0x1p-32;
    const bool explores =
        part <
        (known.plain ? choice->explore : choice->expert + (1 - choice->expert) * choice->explore);
    decision->reason = explores ? PPR_REASON_EXPLORATION : choice->reason;
    if (!known.plain && part < choice->expert) {
        decision->reason = PPR_REASON_EXPERT;
        decision->action = choice->expert_action;
    } else if (choice->temperature > 0 && !explores) {
        double unit = ppr_random_unit(&learner->random);
        decision->action = ppr_pick(learner->weights, mix->actions, &unit);
    } else {
        decision->action =
            ppr_pick_tied(choice->scores, mix->actions, mix->best, explores, (uint32_t)bits);
    }
    decision->reason = mix->allowed > 1 ? decision->reason : PPR_REASON_FORCED;
}

/* Applies the floor and the ceiling to a decision that was drawn without them. */
void ppr_learner_clip(ppr_learner *learner, const ppr_mixture *mix, ppr_decision *decision);

/* Draws an action, without recording it. Only the random stream changes. */
ALWAYS_INLINE ppr_status ppr_decide(ppr_learner *learner, uint32_t state, const uint8_t *available,
                                    ppr_decision *decision, ppr_known known) {
    ppr_mixture mix;
    TRY(ppr_find_mixture(learner, state, available, known, &mix));
    ppr_draw_from(learner, &mix, known, decision);
    decision->probability =
        ppr_chance_of(learner, &mix, decision->action,
                      ppr_count_tied(mix.choice.scores, mix.actions, mix.best, false));
    if (!known.plain && (learner->rules.nudge_floor > 0 || learner->rules.nudge_ceiling < 1)) {
        ppr_learner_clip(learner, &mix, decision);
    }
    return PPR_OK;
}

/* Hands a transition to the method. On failure nothing has changed. */
ALWAYS_INLINE ppr_status ppr_learn(ppr_learner *learner, const ppr_transition *transition,
                                   ppr_known known) {
    if (!known.plain) {
        return ppr_learner_learn(learner, transition);
    }
    const ppr_agent view = ppr_plain_view(learner, known);
    return ppr_q_learn(&view, transition);
}
