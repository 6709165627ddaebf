/* What a learner's counts say about each of its beliefs. */
#include "learn/bayes/mind.h"

#include <string.h>

/* The chance that features mislead. More doubt pays only with exact models, against which a few
 * steps settle it. */
constexpr double MISLED = 0.05;
constexpr double MISLED_IF_EXACT = 0.25;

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
    if (ppr_by_pair(layout, pair)) {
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
        if (!ppr_by_pair(layout, pair)) {
            count_cell(&mind->models, ppr_reward_cell(layout, pair, row, next, arrival->terminal),
                       (double)arrival->rewards, (double)arrival->rewards * arrival->mean);
        }
    }
    for (uint32_t row = layout->first[pair]; row < layout->first[pair + 1]; row++) {
        count_cell(&mind->models, layout->first_move + row, foreseen, 0);
    }
}

/* Rewards that came with no successor tell of the mean over the pair's usual ones. */
static void observe_unplaced(const ppr_agent *agent, const ppr_pair_counts *counts,
                             ppr_inference *inference) {
    const ppr_mind *mind = agent->own;
    const ppr_layout *layout = &mind->library->layout;
    const ppr_prior *prior = mind->models.prior;
    const size_t pair = ppr_pair_of(agent, counts);
    double count = (double)counts->rewards;
    double sum = count * counts->mean;
    FOR_ARRIVALS(arrival, agent, counts) {
        count -= (double)arrival->rewards;
        sum -= (double)arrival->rewards * arrival->mean;
    }
    if (count == 0) {
        return;
    }
    ppr_blend blend = {};
    for (uint32_t row = layout->first[pair]; row < layout->first[pair + 1]; row++) {
        const uint32_t next = layout->next[row];
        const bool ends = prior->cell_mean[layout->first_end + next] > 0.5;
        ppr_blend_cell(&blend, prior, ppr_reward_cell(layout, pair, row, next, ends),
                       prior->cell_mean[layout->first_move + row]);
    }
    if (!isnan(blend.mean)) {
        ppr_inference_observe(
            inference, &blend,
            (ppr_sample){sum / count, count, mind->gauges->noise + mind->gauges->spread, 0});
    }
}

static ppr_sample sample_of(const ppr_mind *mind, size_t j) {
    const ppr_prior *prior = mind->models.prior;
    const ppr_estimate seen = mind->models.estimates[j];
    ppr_sample sample = {seen.mean / ppr_at_least(seen.bonus, 1), seen.bonus,
                         ppr_coordinate_noise(mind, j, seen.bonus, seen.mean),
                         prior->kind[j] == PPR_CELL_AMOUNT ? mind->gauges->prize : 1};
    if (prior->kind[j] == PPR_CELL_MOVE) {
        /* A pair's rows tell the same story, so each counts for less. */
        const double share = ppr_at_least(1 - prior->coordinate[j].mean, 0.01);
        sample.count *= share;
        sample.noise *= share;
    }
    return sample;
}

void ppr_update_models(const ppr_agent *agent) {
    ppr_mind *mind = agent->own;
    ppr_posterior *belief = &mind->models;
    const ppr_prior *prior = belief->prior;
    memset(belief->estimates, 0, prior->coordinates * sizeof *belief->estimates);
    for (uint32_t i = 0; i < agent->experience->pair_count; i++) {
        count_pair(agent, &agent->experience->pairs[i]);
    }
    const bool exact = prior->coordinate[0].noise == 0;
    ppr_inference inference;
    ppr_inference_start(&inference, belief, exact ? MISLED_IF_EXACT : MISLED, mind->space->chance);
    for (uint32_t i = 0; i < agent->experience->pair_count; i++) {
        const ppr_pair_counts *counts = &agent->experience->pairs[i];
        if (!ppr_by_pair(&mind->library->layout, ppr_pair_of(agent, counts))) {
            observe_unplaced(agent, counts, &inference);
        }
    }
    for (size_t j = 0; j < prior->coordinates; j++) {
        if (belief->estimates[j].bonus > 0) {
            ppr_blend blend = {};
            ppr_blend_coordinate(&blend, prior, j, 1);
            ppr_inference_observe(&inference, &blend, sample_of(mind, j));
        }
    }
    ppr_inference_weigh(&inference);
    for (size_t j = 0; j < prior->coordinates; j++) {
        belief->estimates[j] =
            ppr_inference_estimate(&inference, j, sample_of(mind, j), mind->gauges->future);
    }
}

static void estimate_all(const ppr_mind *mind, ppr_inference *inference, double noise) {
    const ppr_posterior *belief = inference->belief;
    ppr_inference_weigh(inference);
    for (size_t j = 0; j < belief->prior->coordinates; j++) {
        belief->estimates[j] = ppr_inference_estimate(inference, j, (ppr_sample){.noise = noise},
                                                      mind->gauges->future);
    }
}

/* By Bellman's equation a pair's mean reward is  advantage + V(state) − discount · V(successor),
 * which is linear in the cells. Returns how many whole steps that rests on. */
static double bellman(const ppr_agent *agent, const ppr_pair_counts *counts, ppr_blend *blend) {
    const ppr_prior *prior = &((const ppr_bayes_library *)agent->shared)->values;
    const size_t first_state = ppr_domain_pairs(agent->domain);
    ppr_blend_cell(blend, prior, ppr_pair_of(agent, counts), 1);
    double staying = 0;
    FOR_ARRIVALS(arrival, agent, counts) {
        const double weight = agent->discount * (double)arrival->count / (double)counts->moves;
        if (!arrival->terminal && arrival->next == counts->state) {
            staying = weight;
        } else if (!arrival->terminal && weight > 0) {
            ppr_blend_cell(blend, prior, first_state + arrival->next, -weight);
        }
    }
    ppr_blend_cell(blend, prior, first_state + counts->state, 1 - staying);
    const bool fewer_moves = counts->moves < counts->rewards && agent->discount > 0;
    return isnan(blend->mean) ? 0 : (double)(fewer_moves ? counts->moves : counts->rewards);
}

static bool ever_ended(const ppr_agent *agent, const ppr_pair_counts *counts) {
    FOR_ARRIVALS(arrival, agent, counts) {
        if (arrival->terminal) {
            return true;
        }
    }
    return false;
}

/* The squared distances of the loadings of a pair's successors from their mean. */
static double successor_squares(const ppr_agent *agent, const ppr_pair_counts *counts) {
    const ppr_prior *prior = &((const ppr_bayes_library *)agent->shared)->values;
    const size_t rank = ppr_prior_rank(prior);
    double sum[PPR_MOST_RANK] = {};
    double squares = 0;
    FOR_ARRIVALS(arrival, agent, counts) {
        const uint32_t j = prior->cell_coordinate[ppr_domain_pairs(agent->domain) + arrival->next];
        if (j != PPR_NONE) {
            const double *loadings = &prior->loadings[j * rank];
            ppr_add_scaled(sum, (double)arrival->count, loadings, rank);
            squares += (double)arrival->count * ppr_dot(loadings, loadings, rank);
        }
    }
    return ppr_square(agent->discount) *
           (squares - ppr_dot(sum, sum, rank) / (double)counts->moves);
}

/* Chance in the successors is noise in the loadings too, and least squares would answer it by
 * favouring tasks whose values are flat. Returns the number of steps at which a pair's loadings are
 * as much signal as noise. */
static double find_unreliability(const ppr_agent *agent) {
    const ppr_prior *prior = &((const ppr_bayes_library *)agent->shared)->values;
    double noise = 0;
    double freedom = 0;
    double size = 0;
    double steps = 0;
    double pairs = 0;
    for (uint32_t i = 0; i < agent->experience->pair_count; i++) {
        const ppr_pair_counts *counts = &agent->experience->pairs[i];
        ppr_blend blend = {};
        if (counts->moves > 0 && !ever_ended(agent, counts) && bellman(agent, counts, &blend) > 0) {
            noise += successor_squares(agent, counts);
            freedom += (double)counts->moves - 1;
            size += (double)counts->moves *
                    ppr_dot(blend.loadings, blend.loadings, ppr_prior_rank(prior));
            steps += (double)counts->moves;
            pairs++;
        }
    }
    /* Until there are repeats, half is taken to be noise. */
    noise = (noise + size / ppr_at_least(pairs, 1) / 2) / (freedom + 1);
    const double signal = (size - noise * pairs) / ppr_at_least(steps, 1);
    return noise > 0 ? noise / ppr_at_least(signal, 1e-3 * noise) : 0;
}

void ppr_update_values(const ppr_agent *agent) {
    ppr_mind *mind = agent->own;
    const double unreliability = find_unreliability(agent);
    ppr_inference inference;
    ppr_inference_start(&inference, &mind->values, MISLED, mind->space->chance);
    for (uint32_t i = 0; i < agent->experience->pair_count; i++) {
        const ppr_pair_counts *counts = &agent->experience->pairs[i];
        ppr_blend blend = {};
        const double seen = bellman(agent, counts, &blend);
        if (seen > 0) {
            const double inflation = ever_ended(agent, counts) ? 1 : 1 + unreliability / seen;
            const double error = ppr_return_noise(agent, counts) / seen + blend.own;
            ppr_inference_observe(
                &inference, &blend,
                (ppr_sample){counts->mean, 1, error * ppr_square(inflation) - blend.own, 0});
        }
    }
    estimate_all(mind, &inference, mind->gauges->return_noise);
}

void ppr_update_votes(const ppr_agent *agent) {
    ppr_mind *mind = agent->own;
    ppr_inference inference;
    ppr_inference_start(&inference, &mind->votes, MISLED, mind->space->chance);
    estimate_all(mind, &inference, 1);
}
