#include "learn/run.h"

#include "mdp/world.h"

#include <math.h>

/* Progress is reported about this often, in steps. */
constexpr uint64_t REPORT_EVERY = 1U << 14U;

static ppr_status play_episode(ppr_learner *learner, const ppr_world *world, const ppr_run *run,
                               uint64_t episode) {
    ppr_transition now = {.size = sizeof now};
    TRY(ppr_world_reset(world, &now.state));
    TRY(ppr_learner_begin_episode(learner));
    now.episode = learner->agent.episode;
    now.ending = ppr_ending_at(world->domain, now.state, PPR_CONTINUES);
    double earned = 0;
    double regret = run->optimum != nullptr ? 0 : NAN;
    for (double weight = 1; now.ending == PPR_CONTINUES; now.step++) {
        if (learner->last_id % REPORT_EVERY == REPORT_EVERY - 1) {
            TRY(ppr_progress(world->ctx, "episodes", episode, run->episodes));
        }
        ppr_decision decision;
        ppr_step step;
        TRY(ppr_learner_draw(learner, now.state, ppr_world_mask(world, now.state), &decision));
        TRY(ppr_world_step(world, now.step, now.state, decision.action, &step));
        now.action = decision.action;
        now.reward = step.reward;
        now.next_state = step.next_state;
        now.ending = step.ending;
        TRY(ppr_learner_count(learner, now.action));
        TRY(ppr_learner_learn(learner, &now));
        earned += weight * now.reward;
        if (run->optimum != nullptr) {
            regret += weight * ppr_optimum_gap(run->optimum, now.step, now.state, now.action);
        }
        weight *= learner->agent.discount;
        now.state = now.next_state;
    }
    learner->in_episode = false;
    if (run->returns != nullptr) {
        run->returns[episode] = earned;
    }
    if (run->regrets != nullptr) {
        run->regrets[episode] = regret;
    }
    return PPR_OK;
}

ppr_status ppr_learner_play(ppr_learner *learner, const ppr_run *run) {
    ppr_world world = {};
    TRY(ppr_world_open(learner->agent.context, run->world, run->random, &world));
    ppr_status status = PPR_OK;
    for (uint64_t episode = 0; status == PPR_OK && episode < run->episodes; episode++) {
        status = play_episode(learner, &world, run, episode);
    }
    ppr_world_close(&world);
    return status;
}

ppr_status ppr_learner_run(ppr_learner *learner, const ppr_domain *world, uint64_t episodes,
                           double *returns) {
    REQUIRE(nullptr, learner);
    REQUIRE(learner->agent.context, world);
    TRY(ppr_domain_match(learner->agent.context, learner->agent.domain, world));
    return ppr_learner_play(learner, &(ppr_run){.world = world,
                                                .random = &learner->world_random,
                                                .episodes = episodes,
                                                .returns = returns});
}
