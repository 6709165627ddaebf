/* From a method's choice to an action: mask, clip, draw. No method does any of this itself. */
#include "learn/learner.h"
#include "learn/softmax.h"

#include <string.h>

/* How the chances came about, for giving a drawn action its reason. */
typedef struct mixture {
    ppr_choice choice;
    uint32_t allowed;
    double explore; /* Each allowed action's chance by exploration. */
    double scored;  /* The total chance of going by the scores. */
} mixture;

static ppr_status find_allowed(ppr_learner *learner, uint32_t state, const uint8_t *available,
                               uint32_t *count) {
    const ppr_agent *agent = &learner->agent;
    TRY(ppr_check_index(agent->context, "state", state, agent->states));
    const uint8_t *in_domain =
        agent->available ? &agent->available[(size_t)state * agent->actions] : nullptr;
    const bool spent = learner->nudges >= learner->rules.budget;
    *count = 0;
    for (uint32_t action = 0; action < agent->actions; action++) {
        const bool allowed = (in_domain == nullptr || in_domain[action]) &&
                             (available == nullptr || available[action]) &&
                             (!spent || action == learner->rules.idle_action);
        learner->allowed[action] = allowed;
        *count += allowed;
    }
    if (*count == 0) {
        return INVALID(agent->context, "no action is allowed in %s: %s",
                       ppr_state_label(agent->domain, state).text,
                       ppr_is_terminal(agent->domain, state) ? "it is terminal"
                       : spent ? "the budget is spent and the idle action is unavailable"
                               : "the mask rules out every one");
    }
    return PPR_OK;
}

static ppr_status ask_method(const ppr_learner *learner, uint32_t state, ppr_choice *choice) {
    const ppr_agent *agent = &learner->agent;
    *choice = (ppr_choice){.size = sizeof *choice};
    TRY(learner->method->choose(agent, state, choice));
    if (!(choice->explore >= 0 && choice->explore <= 1 && choice->expert >= 0 &&
          choice->expert <= 1 && choice->temperature >= 0)) {
        return INVALID(agent->context, "its choice in %s has a chance or temperature out of range",
                       ppr_state_label(agent->domain, state).text);
    }
    if (choice->expert_action != PPR_NONE) {
        TRY(ppr_check_index(agent->context, "action", choice->expert_action, agent->actions));
    }
    if (choice->expert_action == PPR_NONE || !learner->allowed[choice->expert_action]) {
        choice->expert = 0;
    }
    return PPR_OK;
}

static void weigh_scores(const ppr_learner *learner, const ppr_choice *choice) {
    const double *costs = learner->rules.costs;
    for (uint32_t action = 0; action < learner->agent.actions; action++) {
        const double score = (choice->scores != nullptr ? choice->scores[action] : 0) -
                             (costs != nullptr ? costs[action] : 0);
        const double ranked = isnan(score) ? -INFINITY : score;
        learner->by_score[action] = learner->allowed[action] ? ranked : NAN;
    }
    ppr_softmax(learner->by_score, learner->agent.actions,
                choice->temperature > 0 ? 1 / choice->temperature : INFINITY);
}

/* Brings the total chance of nudging within the floor and the ceiling. What must be added is shared
 * evenly, which keeps every nudge possible for off-policy evaluation. */
static void clip(const ppr_learner *learner, uint32_t allowed) {
    const ppr_learner_options *rules = &learner->rules;
    if ((rules->nudge_floor == 0 && rules->nudge_ceiling == 1) || allowed == 1 ||
        !learner->allowed[rules->idle_action]) {
        return;
    }
    double *chances = learner->chances;
    double nudging = 0;
    for (uint32_t action = 0; action < learner->agent.actions; action++) {
        nudging += action != rules->idle_action ? chances[action] : 0;
    }
    const double wanted = fmin(fmax(nudging, rules->nudge_floor), rules->nudge_ceiling);
    if (wanted == nudging) {
        return;
    }
    for (uint32_t action = 0; action < learner->agent.actions; action++) {
        if (learner->allowed[action]) {
            chances[action] = wanted < nudging
                                  ? chances[action] / nudging * wanted
                                  : chances[action] + (wanted - nudging) / (allowed - 1);
        }
    }
    chances[rules->idle_action] = 1 - wanted;
}

static ppr_status find_chances(ppr_learner *learner, uint32_t state, const uint8_t *available,
                               mixture *mix) {
    TRY(find_allowed(learner, state, available, &mix->allowed));
    TRY_METHOD(learner, ask_method(learner, state, &mix->choice));
    const ppr_choice *choice = &mix->choice;
    weigh_scores(learner, choice);
    mix->explore = (1 - choice->expert) * choice->explore / mix->allowed;
    mix->scored = (1 - choice->expert) * (1 - choice->explore);
    for (uint32_t action = 0; action < learner->agent.actions; action++) {
        const double chance = mix->scored * learner->by_score[action] +
                              (learner->allowed[action] ? mix->explore : 0) +
                              (action == choice->expert_action ? choice->expert : 0);
        learner->chances[action] =
            chance < 1 && mix->allowed > 1 ? chance : learner->allowed[action];
    }
    clip(learner, mix->allowed);
    return PPR_OK;
}

/* `depth` is how far into the action's chance the draw fell. The chance is a sum of parts, so that
 * also picks a part, in proportion; whatever clipping added lies beyond them all. */
static int32_t find_reason(const ppr_learner *learner, const mixture *mix, uint32_t action,
                           double depth) {
    const double scored = mix->scored * learner->by_score[action];
    const double expert = action == mix->choice.expert_action ? mix->choice.expert : 0;
    const double unclipped = scored + mix->explore + expert;
    if (unclipped > learner->chances[action]) {
        depth *= unclipped / learner->chances[action];
    }
    if (mix->allowed == 1 || depth >= unclipped) {
        return PPR_REASON_FORCED;
    }
    if (depth < scored) {
        return mix->choice.reason;
    }
    return depth < scored + mix->explore ? PPR_REASON_EXPLORATION : PPR_REASON_EXPERT;
}

ppr_status ppr_learner_draw(ppr_learner *learner, uint32_t state, const uint8_t *available,
                            ppr_decision *decision) {
    mixture mix;
    TRY(find_chances(learner, state, available, &mix));
    double unit = ppr_random_unit(&learner->random);
    decision->action = ppr_pick(learner->chances, learner->agent.actions, &unit);
    decision->probability = learner->chances[decision->action];
    decision->reason = find_reason(learner, &mix, decision->action, unit);
    return PPR_OK;
}

ppr_status ppr_learner_distribution(ppr_learner *learner, uint32_t state, const uint8_t *available,
                                    double *probabilities) {
    REQUIRE(nullptr, learner);
    REQUIRE(learner->agent.context, probabilities);
    TRY(ppr_learner_need_episode(learner));
    mixture mix;
    TRY(find_chances(learner, state, available, &mix));
    memcpy(probabilities, learner->chances, learner->agent.actions * sizeof *probabilities);
    return PPR_OK;
}
