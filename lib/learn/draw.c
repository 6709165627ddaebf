/* Masks, costs, the floor and the ceiling. No method applies any of them itself. */
#include "learn/softmax.h"
#include "learn/step.h"

#include <string.h>

static ppr_status ask_method(const ppr_learner *learner, uint32_t state, ppr_choice *choice) {
    const ppr_agent *agent = &learner->agent;
    *choice = (ppr_choice){.size = sizeof *choice};
    TRY(learner->method->choose(agent, state, choice));
    if (!(choice->explore >= 0 && choice->explore <= 1 && choice->expert >= 0 &&
          choice->expert <= 1 && choice->temperature >= 0)) {
        return INVALID(agent->context, "its choice in %s has a chance or temperature out of range",
                       ppr_state_label(agent->domain, state).text);
    }
    return choice->expert_action == PPR_NONE
               ? PPR_OK
               : ppr_check_index(agent->context, "action", choice->expert_action, agent->actions);
}

ppr_status ppr_learner_ask(ppr_learner *learner, uint32_t state, const uint8_t *available,
                           ppr_choice *choice, uint32_t *allowed) {
    const ppr_agent *agent = &learner->agent;
    const ppr_learner_options *rules = &learner->rules;
    TRY(ppr_check_index(agent->context, "state", state, agent->states));
    if (ppr_is_terminal(agent->domain, state)) {
        return INVALID(agent->context, "no action is allowed in %s: it is terminal",
                       ppr_state_label(agent->domain, state).text);
    }
    TRY_METHOD(learner, ask_method(learner, state, choice));
    const uint8_t *in_domain =
        agent->domain->restricts ? &agent->available[(size_t)state * agent->actions] : nullptr;
    const bool spent = learner->nudges >= rules->budget;
    double *scores = learner->scores;
    uint32_t count = 0;
    for (uint32_t action = 0; action < agent->actions; action++) {
        const bool open = (in_domain == nullptr || in_domain[action]) &&
                          (available == nullptr || available[action]) &&
                          (!spent || action == rules->idle_action);
        const double score = (choice->scores != nullptr ? choice->scores[action] : 0) -
                             (rules->costs != nullptr ? rules->costs[action] : 0);
        const double ranked = score > -INFINITY ? score : -INFINITY;
        scores[action] = open ? ranked : NAN;
        count += open;
    }
    if (count == 0) {
        return INVALID(agent->context, "no action is allowed in %s: %s",
                       ppr_state_label(agent->domain, state).text,
                       spent ? "the budget is spent and the idle action is unavailable"
                             : "the mask rules out every one");
    }
    *allowed = count;
    choice->scores = scores;
    if (choice->expert_action == PPR_NONE || isnan(scores[choice->expert_action])) {
        choice->expert = 0;
    }
    if (choice->temperature > 0) {
        memcpy(learner->weights, scores, agent->actions * sizeof *scores);
        ppr_softmax(learner->weights, agent->actions, 1 / choice->temperature);
    }
    return PPR_OK;
}

/* The total chance of a nudge, before and after the floor and the ceiling. */
typedef struct clipping {
    double before;
    double after;
    uint32_t ties;
} clipping;

static clipping find_clipping(const ppr_learner *learner, const ppr_mixture *mix) {
    const ppr_learner_options *rules = &learner->rules;
    clipping clip = {.ties = ppr_count_tied(mix->choice.scores, mix->actions, mix->best)};
    if (mix->allowed > 1 && rules->idle_action != PPR_NONE &&
        !isnan(mix->choice.scores[rules->idle_action])) {
        clip.before = 1 - ppr_chance_of(learner, mix, rules->idle_action, clip.ties);
        clip.after = fmin(fmax(clip.before, rules->nudge_floor), rules->nudge_ceiling);
    }
    return clip;
}

/* What the floor adds is shared evenly, which keeps every nudge possible for off-policy
 * evaluation. */
static double clipped_chance(const ppr_learner *learner, const ppr_mixture *mix, clipping clip,
                             uint32_t action) {
    if (isnan(mix->choice.scores[action])) {
        return 0;
    }
    const double chance = ppr_chance_of(learner, mix, action, clip.ties);
    if (clip.after == clip.before) {
        return chance;
    }
    if (action == learner->rules.idle_action) {
        return 1 - clip.after;
    }
    return clip.after < clip.before ? fmin(chance / clip.before, 1) * clip.after
                                    : chance + (clip.after - clip.before) / (mix->allowed - 1);
}

void ppr_learner_clip(ppr_learner *learner, const ppr_mixture *mix, ppr_decision *decision) {
    const clipping clip = find_clipping(learner, mix);
    if (clip.after == clip.before) {
        return;
    }
    const uint32_t idle = learner->rules.idle_action;
    const double unit = ppr_random_unit(&learner->random);
    if (decision->action != idle && unit * clip.before >= clip.after) {
        decision->action = idle;
        decision->reason = PPR_REASON_FORCED;
    } else if (decision->action == idle && unit * (1 - clip.before) < clip.after - clip.before) {
        const double kept = learner->scores[idle];
        learner->scores[idle] = NAN;
        decision->action = ppr_pick_tied(learner->scores, mix->actions, -INFINITY,
                                         (uint32_t)ppr_random_bits(&learner->random));
        learner->scores[idle] = kept;
        decision->reason = PPR_REASON_FORCED;
    }
    decision->probability = clipped_chance(learner, mix, clip, decision->action);
}

ppr_status ppr_learner_distribution(ppr_learner *learner, uint32_t state, const uint8_t *available,
                                    double *probabilities) {
    REQUIRE(nullptr, learner);
    REQUIRE(learner->agent.context, probabilities);
    TRY(ppr_learner_need_episode(learner));
    ppr_mixture mix;
    TRY(ppr_find_mixture(learner, state, available, (ppr_known){}, &mix));
    const clipping clip = find_clipping(learner, &mix);
    for (uint32_t action = 0; action < mix.actions; action++) {
        probabilities[action] = clipped_chance(learner, &mix, clip, action);
    }
    return PPR_OK;
}
