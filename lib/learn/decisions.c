/* Keeping decisions open until their outcomes are whole, however late or out of order. */
#include "base/sized.h"
#include "learn/step.h"

#include <inttypes.h>
#include <math.h>

static const ppr_outcome blank_outcome = {
    .size = sizeof blank_outcome,
    .reward = NAN,
    .next_state = PPR_NONE,
    .parts = PPR_PART_ALL,
};

void ppr_decision_init(ppr_decision *decision, size_t size) {
    ppr_sized_init(decision, size, &(ppr_decision){.size = sizeof *decision});
}

void ppr_outcome_init(ppr_outcome *outcome, size_t size) {
    ppr_sized_init(outcome, size, &blank_outcome);
}

static ppr_status update(const ppr_learner *learner, const ppr_transition *transition, bool whole) {
    const ppr_method *method = learner->method;
    auto const callback = whole ? method->update : method->update_part;
    if (callback != nullptr) {
        TRY_METHOD(learner, callback(&learner->agent, transition));
    }
    return PPR_OK;
}

ppr_status ppr_learner_learn(ppr_learner *learner, const ppr_transition *transition) {
    const bool rewarded = !isnan(transition->reward);
    const bool moved = transition->next_state != PPR_NONE;
    if (!rewarded && !moved) {
        return PPR_OK;
    }
    if (learner->method->reserve != nullptr) {
        TRY_METHOD(learner, learner->method->reserve(&learner->agent, 1));
    }
    if (learner->agent.experience == nullptr) {
        return update(learner, transition, rewarded && moved);
    }
    TRY(ppr_experience_reserve(&learner->handle.pool, &learner->experience, 1, 1));
    const ppr_undo undo =
        ppr_experience_add(&learner->experience,
                           (ppr_seen){transition->reward, transition->state, transition->action,
                                      transition->next_state, transition->ending == PPR_TERMINAL});
    const ppr_status status = update(learner, transition, rewarded && moved);
    if (status != PPR_OK) {
        ppr_experience_undo(&learner->experience, &undo);
    }
    return status;
}

/* Learns from what has arrived of a decision, and frees its slot. */
ALWAYS_INLINE ppr_status close_decision(ppr_learner *learner, ppr_open_decision *slot,
                                        ppr_transition transition, ppr_known known) {
    if (transition.ending == PPR_TERMINAL && transition.next_state == PPR_NONE) {
        transition.next_state = PPR_END;
    }
    TRY(ppr_learn(learner, &transition, known));
    slot->id = 0;
    learner->pending--;
    return PPR_OK;
}

ppr_status ppr_learner_expire(ppr_learner *learner, uint64_t id) {
    ppr_open_decision *slot = &learner->ring[id & learner->ring_mask];
    return slot->id == id ? close_decision(learner, slot, slot->transition, (ppr_known){}) : PPR_OK;
}

ppr_status ppr_learner_grow_ring(ppr_learner *learner, uint64_t slots) {
    uint32_t mask = learner->ring_mask;
    while (mask + 1ULL < slots) {
        mask = 2 * mask + 1;
    }
    if (mask == learner->ring_mask) {
        return PPR_OK;
    }
    ppr_pool *pool = &learner->handle.pool;
    ppr_open_decision *ring = NEW(pool, ppr_open_decision, mask + 1ULL);
    TRY(ppr_pool_check(pool));
    for (uint32_t slot = 0; slot <= learner->ring_mask; slot++) {
        if (learner->ring[slot].id != 0) {
            ring[learner->ring[slot].id & mask] = learner->ring[slot];
        }
    }
    ppr_pool_release(pool, learner->ring);
    learner->ring = ring;
    learner->ring_mask = mask;
    return PPR_OK;
}

/* Frees the next decision's slot, unless the one there is about to expire. */
ALWAYS_INLINE ppr_status make_room(ppr_learner *learner) {
    const uint64_t id = learner->last_id + 1;
    const uint64_t in_the_way = learner->ring[id & learner->ring_mask].id;
    return in_the_way != 0 && id - in_the_way < learner->rules.window
               ? ppr_learner_grow_ring(learner, id - in_the_way + 1)
               : PPR_OK;
}

ALWAYS_INLINE ppr_status open_decision(ppr_learner *learner, uint32_t state, ppr_decision *made) {
    made->id = learner->last_id + 1;
    TRY(ppr_learner_count(learner, 1, made->action != learner->rules.idle_action));
    learner->ring[made->id & learner->ring_mask] = (ppr_open_decision){
        .id = made->id,
        .transition = {.size = sizeof(ppr_transition),
                       .episode = learner->agent.episode,
                       .step = learner->agent.step - 1,
                       .reward = NAN,
                       .state = state,
                       .action = made->action,
                       .next_state = PPR_NONE},
    };
    learner->pending++;
    return PPR_OK;
}

ALWAYS_INLINE ppr_status check_ready(const ppr_learner *learner, const ppr_decision *decision) {
    REQUIRE(nullptr, learner);
    if (decision == nullptr || decision->size != sizeof *decision) {
        TRY(ppr_sized_check(learner->agent.context, "ppr_decision", decision));
    }
    return ppr_learner_need_episode(learner);
}

ALWAYS_INLINE ppr_status hand_out(ppr_context *ctx, ppr_decision *decision, ppr_decision made) {
    if (decision->size == sizeof made) {
        *decision = made;
        return PPR_OK;
    }
    const ppr_decision copy = made;
    return ppr_sized_write(ctx, "ppr_decision", decision, &copy);
}

ALWAYS_INLINE ppr_status act(ppr_learner *learner, uint32_t state, const uint8_t *available,
                             ppr_decision *decision, ppr_known known) {
    TRY(known.plain ? PPR_OK : make_room(learner));
    /* Learning from an expiring decision comes after the draw, and for other methods it can fail.
     */
    const ppr_random before = known.plain ? (ppr_random){} : learner->random;
    ppr_decision made = {.size = sizeof made};
    TRY(ppr_decide(learner, state, available, &made, known));
    const ppr_status status = open_decision(learner, state, &made);
    if (!known.plain && status != PPR_OK) {
        learner->random = before;
        return status;
    }
    return hand_out(learner->agent.context, decision, made);
}

[[gnu::noinline]] static ppr_status act_in_general(ppr_learner *learner, uint32_t state,
                                                   const uint8_t *available,
                                                   ppr_decision *decision) {
    TRY(check_ready(learner, decision));
    return act(learner, state, available, decision, (ppr_known){});
}

/* The plain path is for calls with nothing to refuse, convert or expire. */
ppr_status ppr_learner_act(ppr_learner *learner, uint32_t state, const uint8_t *available,
                           ppr_decision *decision) {
    if (LIKELY(learner != nullptr && learner->plain) && LIKELY(learner->in_episode) &&
        LIKELY(learner->pending == 0) && LIKELY(available == nullptr) &&
        LIKELY(state < learner->agent.states) &&
        LIKELY(!ppr_is_terminal(learner->agent.domain, state)) && LIKELY(decision != nullptr) &&
        LIKELY(decision->size == sizeof *decision)) {
        RETURN_PLAIN(learner->agent.actions, act, learner, state, nullptr, decision);
    }
    return act_in_general(learner, state, available, decision);
}

ppr_status ppr_learner_record(ppr_learner *learner, uint32_t state, uint32_t action,
                              ppr_decision *decision) {
    TRY(check_ready(learner, decision));
    TRY(ppr_domain_check_pair(learner->agent.context, learner->agent.domain, state, action));
    ppr_decision made = {
        .size = sizeof made, .probability = NAN, .action = action, .reason = PPR_REASON_HUMAN};
    TRY(make_room(learner));
    TRY(open_decision(learner, state, &made));
    return hand_out(learner->agent.context, decision, made);
}

ALWAYS_INLINE ppr_status check_outcome(const ppr_learner *learner, const ppr_outcome *outcome,
                                       uint32_t parts) {
    ppr_context *ctx = learner->agent.context;
    if (outcome->id == 0 || outcome->id > learner->last_id) {
        return INVALID(ctx, "there has been no such decision");
    }
    if (parts == 0 || parts > PPR_PART_ALL || outcome->reserved != 0) {
        return INVALID(ctx, "the outcome's parts must be a sum of ppr_part, and `reserved` 0");
    }
    if (parts & PPR_PART_REWARD) {
        TRY(ppr_check_reward(ctx, outcome->reward));
    }
    const int32_t ending = parts & PPR_PART_ENDING ? outcome->ending : PPR_CONTINUES;
    TRY(ppr_check_ending(ctx, ending));
    if ((parts & PPR_PART_NEXT_STATE) == 0 || outcome->next_state == PPR_END) {
        return PPR_OK;
    }
    if (outcome->next_state == PPR_NONE) {
        return ending != PPR_CONTINUES ? PPR_OK : INVALID(ctx, "next_state is not set");
    }
    return ppr_check_index(ctx, "next state", outcome->next_state, learner->agent.states);
}

ALWAYS_INLINE ppr_status take_outcome(ppr_learner *learner, const ppr_outcome *outcome,
                                      ppr_known known) {
    ppr_context *ctx = learner->agent.context;
    const uint32_t parts = known.plain ? PPR_PART_ALL : outcome->parts;
    TRY(check_outcome(learner, outcome, parts));
    if (outcome->id <= learner->expired) {
        return FAIL(ctx, PPR_ERROR_EXPIRED, "it is no longer among the last %u decisions",
                    learner->rules.window);
    }
    ppr_open_decision *slot = &learner->ring[outcome->id & learner->ring_mask];
    if (slot->id != outcome->id || (slot->arrived & parts) != 0) {
        return FAIL(ctx, PPR_ERROR_REPEATED, "that has already been reported");
    }
    ppr_transition now = slot->transition;
    now.reward = parts & PPR_PART_REWARD ? outcome->reward : now.reward;
    now.next_state = parts & PPR_PART_NEXT_STATE ? outcome->next_state : now.next_state;
    now.ending = ppr_ending_at(learner->agent.domain, now.next_state,
                               parts & PPR_PART_ENDING ? outcome->ending : now.ending);
    const uint32_t arrived = known.plain ? PPR_PART_ALL : slot->arrived | parts;
    if (arrived == PPR_PART_ALL || (now.ending == PPR_TERMINAL && !isnan(now.reward))) {
        TRY(close_decision(learner, slot, now, known));
    } else {
        slot->transition = now;
        slot->arrived = arrived;
    }
    if (now.ending != PPR_CONTINUES && now.episode == learner->agent.episode) {
        learner->in_episode = false;
    }
    return PPR_OK;
}

ALWAYS_INLINE ppr_status observe(ppr_learner *learner, const ppr_outcome *outcome,
                                 ppr_known known) {
    TRY_AT(learner->agent.context, take_outcome(learner, outcome, known), "decision %" PRIu64,
           outcome->id);
    return PPR_OK;
}

[[gnu::noinline]] static ppr_status observe_in_general(ppr_learner *learner,
                                                       const ppr_outcome *outcome) {
    ppr_outcome resized;
    if (outcome->size != sizeof resized) {
        resized = blank_outcome;
        TRY(ppr_sized_read(learner->agent.context, "ppr_outcome", outcome, &resized));
        outcome = &resized;
    }
    return observe(learner, outcome, (ppr_known){});
}

ppr_status ppr_learner_observe(ppr_learner *learner, const ppr_outcome *outcome) {
    REQUIRE(nullptr, learner);
    REQUIRE(learner->agent.context, outcome);
    if (LIKELY(learner->plain) && LIKELY(outcome->size == sizeof *outcome) &&
        LIKELY(outcome->parts == PPR_PART_ALL)) {
        RETURN_PLAIN(learner->agent.actions, observe, learner, outcome);
    }
    return observe_in_general(learner, outcome);
}
