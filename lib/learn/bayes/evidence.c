/* What a learner's counts say about each of its beliefs. */
#include "learn/bayes/mind.h"

#include <string.h>

/* Until they are worked out, the estimates hold the observations: `bonus` their number, and `mean`
 * their sum. */
static void count_cell(const ppr_posterior *belief, size_t cell, double count, double sum) {
    const uint32_t j = cell != SIZE_MAX ? belief->prior->cell_coordinate[cell] : PPR_NONE;
    if (j != PPR_NONE) {
        belief->estimates[j].bonus += count;
        belief->estimates[j].mean += sum;
    }
}

static void count_pair(const ppr_agent *agent, const ppr_pair_counts *counts) {
    const ppr_mind *mind = agent->own;
    const ppr_layout *layout = &mind->library->layout;
    const size_t pair = ppr_pair_of(agent, counts);
    if (layout->keying == PPR_BY_PAIR) {
        count_cell(&mind->models, pair, (double)counts->rewards,
                   (double)counts->rewards * counts->mean);
    }
    double foreseen = 0;
    FOR_ARRIVALS(arrival, agent, counts) {
        const uint32_t next = ppr_table_state(arrival->next, agent->states);
        const uint32_t row = ppr_layout_row(layout, pair, next);
        const double count = (double)arrival->count;
        if (row != PPR_NONE) {
            count_cell(&mind->models, layout->first_move + row, 0, count);
            foreseen += count;
        }
        count_cell(&mind->models, layout->first_end + next, count, arrival->terminal ? count : 0);
        if (layout->keying != PPR_BY_PAIR) {
            count_cell(&mind->models, ppr_reward_cell(layout, pair, row, next, arrival->terminal),
                       (double)arrival->rewards, (double)arrival->rewards * arrival->mean);
        }
    }
    for (uint32_t row = layout->first[pair]; row < layout->first[pair + 1]; row++) {
        count_cell(&mind->models, layout->first_move + row, foreseen, 0);
    }
}

void ppr_update_models(const ppr_agent *agent) {
    ppr_mind *mind = agent->own;
    ppr_posterior *belief = &mind->models;
    const ppr_prior *prior = belief->prior;
    memset(belief->estimates, 0, prior->coordinates * sizeof *belief->estimates);
    for (uint32_t i = 0; i < agent->experience->pair_count; i++) {
        count_pair(agent, &agent->experience->pairs[i]);
    }
    ppr_posterior_clear(belief);
    for (size_t j = 0; j < prior->coordinates; j++) {
        const ppr_estimate seen = belief->estimates[j];
        if (seen.bonus > 0) {
            ppr_blend blend = {};
            ppr_blend_coordinate(&blend, prior, j, 1);
            ppr_posterior_observe(belief, &blend, seen.mean / seen.bonus,
                                  ppr_coordinate_noise(mind, j) / seen.bonus);
        }
    }
    ppr_posterior_weigh(belief);
    for (size_t j = 0; j < prior->coordinates; j++) {
        const ppr_estimate seen = belief->estimates[j];
        belief->estimates[j] =
            ppr_posterior_estimate(belief, j, seen.bonus, seen.mean / ppr_at_least(seen.bonus, 1),
                                   ppr_coordinate_noise(mind, j), mind->gauges->future);
    }
}

static void estimate_all(const ppr_mind *mind, ppr_posterior *belief, double noise) {
    ppr_posterior_weigh(belief);
    for (size_t j = 0; j < belief->prior->coordinates; j++) {
        belief->estimates[j] = ppr_posterior_estimate(belief, j, 0, 0, noise, mind->gauges->future);
    }
}

/* By Bellman's equation a pair's mean reward is  advantage + V(state) − discount · V(successor),
 * which is linear in the cells. */
void ppr_update_values(const ppr_agent *agent) {
    ppr_mind *mind = agent->own;
    const ppr_prior *prior = mind->values.prior;
    const size_t first_state = ppr_domain_pairs(agent->domain);
    ppr_posterior_clear(&mind->values);
    for (uint32_t i = 0; i < agent->experience->pair_count; i++) {
        const ppr_pair_counts *counts = &agent->experience->pairs[i];
        const double seen =
            (double)(counts->moves < counts->rewards && agent->discount > 0 ? counts->moves
                                                                            : counts->rewards);
        ppr_blend blend = {};
        ppr_blend_cell(&blend, prior, ppr_pair_of(agent, counts), 1);
        double staying = 0;
        FOR_ARRIVALS(arrival, agent, counts) {
            const double weight = agent->discount * (double)arrival->count / (double)counts->moves;
            if (!arrival->terminal && arrival->next == counts->state) {
                staying = weight;
            } else if (!arrival->terminal && weight > 0) {
                ppr_blend_cell(&blend, prior, first_state + arrival->next, -weight);
            }
        }
        ppr_blend_cell(&blend, prior, first_state + counts->state, 1 - staying);
        if (seen > 0 && !isnan(blend.mean)) {
            ppr_posterior_observe(&mind->values, &blend, counts->mean,
                                  ppr_return_noise(agent, counts) / seen);
        }
    }
    estimate_all(mind, &mind->values, mind->gauges->return_noise);
}

void ppr_update_votes(const ppr_agent *agent) {
    ppr_mind *mind = agent->own;
    ppr_posterior_clear(&mind->votes);
    estimate_all(mind, &mind->votes, 1);
}
