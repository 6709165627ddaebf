/* Saving a learner. */
#include "learn/learner.h"
#include "mdp/experience_save.h"
#include "transfer/store_save.h"

#include <ppr/save.h>

#include <inttypes.h>
#include <math.h>

/* Counters stay far enough from overflow to go on counting. */
constexpr uint64_t LARGEST_COUNT = 1ULL << 62U;

/* Open decisions are written newest first, each after the number of ids skipped to reach it. The
 * ring that holds them is as large as those gaps, so a long one is paid for in pieces of this. */
constexpr uint64_t LONG_GAP = 126;

static void put_random(ppr_encoder *out, const ppr_random *random) {
    for (size_t i = 0; i < 4; i++) {
        ppr_put_word(out, random->word[i]);
    }
}

/* A stream of all zeros would stay so for ever. */
static void get_random(ppr_decoder *in, ppr_random *random) {
    uint64_t any = 0;
    for (size_t i = 0; i < 4; i++) {
        random->word[i] = ppr_get_word(in);
        any |= random->word[i];
    }
    ppr_expect(in, any != 0, "a random stream");
}

static void put_rules(ppr_encoder *out, const ppr_learner *learner) {
    const ppr_learner_options *rules = &learner->rules;
    ppr_put_optional(out, PPR_ITEM_REAL, rules->costs, learner->agent.actions);
    ppr_put_real(out, rules->nudge_floor);
    ppr_put_real(out, rules->nudge_ceiling);
    ppr_put_number(out, rules->budget);
    ppr_put_index(out, rules->idle_action);
    ppr_put_number(out, rules->window);
}

static ppr_status get_rules(ppr_decoder *in, ppr_learner *learner) {
    ppr_learner_options rules = {.size = sizeof rules};
    rules.costs = ppr_get_optional(in, &in->scratch, PPR_ITEM_REAL, learner->agent.actions);
    rules.nudge_floor = ppr_get_real(in);
    rules.nudge_ceiling = ppr_get_real(in);
    rules.budget = ppr_get_number(in, UINT64_MAX, "the budget");
    rules.idle_action = ppr_get_index(in, learner->agent.actions, "the idle action");
    rules.window = ppr_get_below(in, PPR_NONE, "the window");
    TRY(in->status);
    return ppr_learner_configure(learner, &rules);
}

static void put_counters(ppr_encoder *out, const ppr_learner *learner) {
    ppr_put_number(out, learner->agent.episode);
    ppr_put_number(out, learner->in_episode);
    ppr_put_number(out, learner->last_id);
    ppr_put_number(out, learner->expired);
    ppr_put_number(out, learner->agent.step);
    ppr_put_number(out, learner->nudges);
}

static void get_counters(ppr_decoder *in, ppr_learner *learner) {
    ppr_agent *agent = &learner->agent;
    agent->episode = ppr_get_number(in, LARGEST_COUNT, "the episode");
    learner->in_episode = ppr_get_number(in, agent->episode > 0, "the episode") != 0;
    learner->last_id = ppr_get_number(in, agent->episode > 0 ? LARGEST_COUNT : 0, "the last id");
    learner->expired = ppr_get_number(in, learner->last_id, "the expired ids");
    agent->step = ppr_get_number(in, learner->last_id, "the step");
    learner->nudges = ppr_get_number(in, agent->step, "the number of nudges");
}

static void put_decision(ppr_encoder *out, const ppr_open_decision *decision) {
    const ppr_transition *transition = &decision->transition;
    ppr_put_number(out, transition->episode);
    ppr_put_number(out, transition->step);
    ppr_put_number(out, transition->state);
    ppr_put_number(out, transition->action);
    ppr_put_number(out, decision->arrived);
    if (decision->arrived & PPR_PART_REWARD) {
        ppr_put_real(out, transition->reward);
    }
    if (decision->arrived & PPR_PART_NEXT_STATE) {
        ppr_put_index(out, transition->next_state);
    }
    ppr_put_number(out, (uint64_t)transition->ending);
}

static ppr_status get_decision(ppr_decoder *in, const ppr_agent *agent,
                               ppr_open_decision *decision) {
    ppr_transition *now = &decision->transition;
    *now = (ppr_transition){.size = sizeof *now, .reward = NAN, .next_state = PPR_NONE};
    now->episode = ppr_get_number(in, agent->episode, "a decision's episode");
    now->step = ppr_get_number(in, decision->id - 1, "a decision's step");
    now->state = ppr_get_below(in, agent->states, "a decision's state");
    now->action = ppr_get_below(in, agent->actions, "a decision's action");
    decision->arrived = ppr_get_below(in, PPR_PART_ALL + 1, "a decision's outcome");
    if (decision->arrived & PPR_PART_REWARD) {
        now->reward = ppr_get_within(in, -PPR_MAX_REWARD, PPR_MAX_REWARD, "a decision's reward");
    }
    if (decision->arrived & PPR_PART_NEXT_STATE) {
        now->next_state = ppr_get_index(in, PPR_END + 1, "a decision's successor");
    }
    now->ending = (int32_t)ppr_get_number(in, PPR_CUT_OFF, "a decision's ending");
    const uint32_t next = now->next_state;
    TRY(ppr_expect(in,
                   now->episode > 0 && (now->episode < agent->episode || now->step < agent->step) &&
                       (next < agent->states || next == PPR_END || next == PPR_NONE) &&
                       now->ending == ppr_ending_at(agent->domain, next, now->ending),
                   "an open decision"));
    return ppr_domain_check_pair(in->ctx, agent->domain, now->state, now->action);
}

static void put_decisions(ppr_encoder *out, const ppr_learner *learner) {
    ppr_put_number(out, learner->pending);
    uint64_t gap = 0;
    for (uint64_t id = learner->last_id, left = learner->pending; left > 0; id--) {
        const ppr_open_decision *slot = &learner->ring[id & learner->ring_mask];
        if (slot->id == id) {
            ppr_put_number(out, gap);
            put_decision(out, slot);
            gap = 0;
            left--;
        } else if (++gap == LONG_GAP) {
            ppr_put_number(out, gap);
            gap = 0;
        }
    }
}

static ppr_status get_decisions(ppr_decoder *in, ppr_learner *learner) {
    const uint32_t count = ppr_get_count(in, 7, "the number of open decisions");
    for (uint64_t span = 0; learner->pending < count; learner->pending++) {
        for (uint64_t gap = LONG_GAP; gap == LONG_GAP; span += gap) {
            gap = ppr_get_number(in, LONG_GAP, "a decision's id");
        }
        span++;
        TRY(ppr_expect(in,
                       span <= learner->rules.window && span <= learner->last_id - learner->expired,
                       "a decision's id"));
        ppr_open_decision decision = {.id = learner->last_id + 1 - span};
        TRY(get_decision(in, &learner->agent, &decision));
        TRY(ppr_learner_grow_ring(learner, span));
        learner->ring[decision.id & learner->ring_mask] = decision;
    }
    return in->status;
}

static ppr_status get_experience(ppr_decoder *in, ppr_learner *learner) {
    const ppr_domain *domain = learner->agent.domain;
    ppr_experience *seen = &learner->experience;
    TRY(ppr_get_experience(in, &learner->handle.pool, domain, seen));
    for (uint32_t i = 0; i < seen->pair_count; i++) {
        TRY(ppr_domain_check_pair(in->ctx, domain, seen->pairs[i].state, seen->pairs[i].action));
    }
    return PPR_OK;
}

static ppr_status put_learner(ppr_encoder *out, const void *handle) {
    const ppr_learner *learner = handle;
    ppr_put_word(out, learner->library->hash);
    ppr_put_text(out, learner->library->resolved);
    ppr_put_array(out, PPR_ITEM_REAL, learner->agent.features,
                  learner->agent.variables->names.count);
    put_random(out, &learner->random);
    put_random(out, &learner->world_random);
    put_rules(out, learner);
    put_counters(out, learner);
    put_decisions(out, learner);
    ppr_put_experience(out, &learner->experience);
    return ppr_put_store(out, &learner->store, true);
}

static ppr_status check_library(ppr_decoder *in, const ppr_library *library) {
    const uint64_t hash = ppr_get_word(in);
    const char *method = ppr_get_text(in);
    TRY(in->status);
    if (hash != library->hash) {
        return FAIL(in->ctx, PPR_ERROR_MISMATCH,
                    "the learner belongs to another library: %016" PRIx64 " (%.300s), not "
                    "%016" PRIx64 " (%.300s). Load it with its own, and then move it",
                    hash, method, library->hash, library->resolved);
    }
    return PPR_OK;
}

static ppr_status get_learner(ppr_decoder *in, const void *given, const void **handle) {
    const ppr_library *library = given;
    TRY(check_library(in, library));
    const double *features =
        ppr_get_array(in, &in->scratch, PPR_ITEM_REAL, library->agent.variables->names.count);
    TRY(in->status);
    ppr_learner *learner = nullptr;
    TRY(ppr_learner_make(in->ctx, library, features, 0, &learner));
    TRY(ppr_decoder_hold(in, learner));
    get_random(in, &learner->random);
    get_random(in, &learner->world_random);
    TRY(get_rules(in, learner));
    get_counters(in, learner);
    TRY(get_decisions(in, learner));
    TRY(get_experience(in, learner));
    TRY(ppr_get_store(in, &learner->store, true));
    const uint32_t arrays = learner->store.count;
    const ppr_random random = learner->random;
    TRY(ppr_learner_attach(learner, PPR_ORIGIN_LOADED));
    learner->random = random; /* Whatever the method drew, loading leaves no trace. */
    *handle = learner;
    return ppr_store_check_whole(&learner->store, arrays);
}

ppr_status ppr_learner_save(const ppr_learner *learner, const char *path) {
    REQUIRE(nullptr, learner);
    return ppr_encode_file(learner->agent.context, PPR_SAVED_LEARNER, put_learner, learner, path);
}

ppr_status ppr_learner_load(ppr_context *context, const ppr_library *library, const char *path,
                            ppr_learner **learner) {
    REQUIRE(context, library);
    return ppr_decode_file(context, PPR_SAVED_LEARNER, get_learner, library, path, (void *)learner);
}

ppr_status ppr_learner_to_bytes(const ppr_learner *learner, void *buffer, size_t capacity,
                                size_t *needed) {
    REQUIRE(nullptr, learner);
    return ppr_encode_bytes(learner->agent.context, PPR_SAVED_LEARNER, put_learner, learner, buffer,
                            capacity, needed);
}

ppr_status ppr_learner_from_bytes(ppr_context *context, const ppr_library *library,
                                  const void *bytes, size_t length, ppr_learner **learner) {
    REQUIRE(context, library);
    return ppr_decode_bytes(context, PPR_SAVED_LEARNER, get_learner, library, bytes, length,
                            (void *)learner);
}
