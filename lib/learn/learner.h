/* The insides of a learner, and the steps that its public calls and the episode loop share. */
#pragma once

#include "base/context.h"
#include "base/random.h"
#include "mdp/experience.h"
#include "transfer/library.h"

/* A decision that can still take parts of its outcome. */
typedef struct ppr_open_decision {
    ppr_transition transition;
    uint64_t id;      /* 0 in a slot that is free. */
    uint32_t arrived; /* A sum of ppr_part. */
} ppr_open_decision;

struct ppr_learner {
    ppr_handle handle;
    const ppr_library *library;
    const ppr_method *method;
    ppr_agent agent; /* It also holds the episode and the step. */
    ppr_store store;
    ppr_experience experience;
    ppr_random random;
    ppr_random world_random; /* For ppr_learner_run(). */
    ppr_learner_options rules;

    /* It is greedy Q-learning under no rules, where only terminal states lack an action. */
    bool plain;

    bool in_episode;
    uint64_t nudges;  /* In this episode. */
    uint64_t last_id; /* Of the newest decision. */
    uint64_t expired; /* Ids up to this one have left the window. */
    /* Open decisions, at id & ring_mask. The ring grows rather than overwrite one. */
    ppr_open_decision *ring;
    uint32_t ring_mask;
    uint32_t pending;

    /* Work space, with an item for each action. */
    double *scores;
    double *weights;
};

/* Makes a learner whose store is empty; ppr_learner_attach() must follow. */
[[nodiscard]] ppr_status ppr_learner_make(ppr_context *ctx, const ppr_library *library,
                                          const double *features, uint64_t seed,
                                          ppr_learner **learner);
[[nodiscard]] ppr_status ppr_learner_attach(ppr_learner *learner, int32_t origin);

[[nodiscard]] static inline ppr_status ppr_learner_need_episode(const ppr_learner *learner) {
    if (learner->in_episode) {
        return PPR_OK;
    }
    return FAIL(learner->agent.context, PPR_ERROR_ORDER, "%s: call ppr_learner_begin_episode()",
                learner->agent.episode == 0 ? "no episode has begun" : "the episode has ended");
}

/* Hands a transition to the method. On failure nothing has changed. */
[[nodiscard]] ppr_status ppr_learner_learn(ppr_learner *learner, const ppr_transition *transition);

/* Learns from what has arrived of a decision, if it is still open, and closes it. */
[[nodiscard]] ppr_status ppr_learner_expire(ppr_learner *learner, uint64_t id);

/* Counts decisions that are being taken, and lets the oldest expire. While any is open, they must
 * be counted one at a time. */
[[nodiscard]] static inline ppr_status ppr_learner_count(ppr_learner *learner, uint64_t decisions,
                                                         uint64_t nudges) {
    const uint64_t id = learner->last_id + decisions;
    if (id > learner->expired + learner->rules.window) {
        if (learner->pending > 0) {
            TRY(ppr_learner_expire(learner, id - learner->rules.window));
        }
        learner->expired = id - learner->rules.window;
    }
    learner->last_id = id;
    learner->agent.step += decisions;
    learner->nudges += nudges;
    return PPR_OK;
}

/* Makes the ring hold at least `slots` decisions. */
[[nodiscard]] ppr_status ppr_learner_grow_ring(ppr_learner *learner, uint64_t slots);

/* TRY for a call to one of the method's callbacks. */
#define TRY_METHOD(learner, call)                                                                  \
    do {                                                                                           \
        ppr_clear_error((learner)->agent.context);                                                 \
        TRY_AT((learner)->agent.context, call, "method '%s'", (learner)->method->name);            \
    } while (0)
