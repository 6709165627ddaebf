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
    bool interleaved; /* With other runs, so a wait costs nothing and a wrong guess costs more. */
    const ppr_agent *view; /* What a plain learner reads, if the caller has it closer to hand. */
} ppr_known;

/* Returns `function(..., known)` for a plain learner, compiled for the commonest numbers of
 * actions. */
#define RETURN_PLAIN(count, function, ...)                                                         \
    do {                                                                                           \
        if ((count) == 4) {                                                                        \
            return function(__VA_ARGS__, (ppr_known){.plain = true, .actions = 4});                \
        }                                                                                          \
        if ((count) == 2) {                                                                        \
            return function(__VA_ARGS__, (ppr_known){.plain = true, .actions = 2});                \
        }                                                                                          \
        if ((count) == 3) {                                                                        \
            return function(__VA_ARGS__, (ppr_known){.plain = true, .actions = 3});                \
        }                                                                                          \
        return function(__VA_ARGS__, (ppr_known){.plain = true});                                  \
    } while (0)

ALWAYS_INLINE uint32_t ppr_known_actions(const ppr_learner *learner, ppr_known known) {
    return known.actions > 0 ? known.actions : learner->agent.actions;
}

/* What plain Q-learning reads of its view, as a local that dissolves into registers. */
ALWAYS_INLINE ppr_agent ppr_plain_view(const ppr_learner *learner, ppr_known known) {
    const ppr_agent *view = known.view != nullptr ? known.view : &learner->agent;
    return (ppr_agent){.parameters = view->parameters,
                       .own = view->own,
                       .discount = view->discount,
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
        mix->best = ppr_q_best(&view, ppr_q_table(&view), state);
        return PPR_OK;
    }
    TRY(ppr_learner_ask(learner, state, available, &mix->choice, &mix->allowed));
    mix->best = -INFINITY;
    for (uint32_t action = 0; action < mix->actions; action++) {
        mix->best = mix->choice.scores[action] > mix->best ? mix->choice.scores[action] : mix->best;
    }
    return PPR_OK;
}

/* An allowed action's chance, before the floor and the ceiling. */
ALWAYS_INLINE double ppr_chance_of(const ppr_learner *learner, const ppr_mixture *mix,
                                   uint32_t action, uint32_t ties) {
    const ppr_choice *choice = &mix->choice;
    /* A guess at these branches is mostly right, and spares the caller the wait for a division. */
    double tied = 0;
    if (choice->scores[action] >= mix->best) {
        tied = LIKELY(ties == 1) ? 1 : 1.0 / ties;
    }
    const double scored = choice->temperature > 0 ? learner->weights[action] : tied;
    const double own = choice->explore / mix->allowed + (1 - choice->explore) * scored;
    const double advised = action == choice->expert_action ? choice->expert : 0;
    const double chance = choice->expert > 0 ? (1 - choice->expert) * own + advised : own;
    return chance < 1 && mix->allowed > 1 ? chance : 1;
}

/* Draws the part of the mixture, which is the reason, and then the action within it. */
ALWAYS_INLINE void ppr_draw_from(ppr_learner *learner, const ppr_mixture *mix, ppr_known known,
                                 ppr_decision *decision) {
    const ppr_choice *choice = &mix->choice;
    const uint64_t bits = ppr_random_bits(&learner->random);
    const double part = (double)(int64_t)(bits >> 32U);
    const bool explores =
        part < 0x1p32 * (known.plain ? choice->explore
                                     : choice->expert + (1 - choice->expert) * choice->explore);
    decision->reason = explores ? PPR_REASON_EXPLORATION : choice->reason;
    if (!known.plain && part < 0x1p32 * choice->expert) {
        decision->reason = PPR_REASON_EXPERT;
        decision->action = choice->expert_action;
    } else if (choice->temperature > 0 && !explores) {
        double unit = ppr_random_unit(&learner->random);
        decision->action = ppr_pick(learner->weights, mix->actions, &unit);
    } else if (known.interleaved && known.actions > 0) {
        const uint32_t all = ((1U << known.actions) - 1) & -(uint32_t)explores;
        decision->action = ppr_pick_bit(
            ppr_tied_bits(choice->scores, known.actions, mix->best) | all, (uint32_t)bits);
    } else if (explores) {
        decision->action =
            known.actions > 0
                ? ppr_pick_bit((1U << known.actions) - 1, (uint32_t)bits)
                : ppr_pick_tied(choice->scores, mix->actions, -INFINITY, (uint32_t)bits);
    } else {
        decision->action = ppr_pick_tied(choice->scores, mix->actions, mix->best, (uint32_t)bits);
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
    decision->probability = ppr_chance_of(learner, &mix, decision->action,
                                          ppr_count_tied(mix.choice.scores, mix.actions, mix.best));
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
