/* One pair's reward and successors. The belief about models proposes them, and the pair's own
 * counts overrule it as far as they are likelier under a prior that takes little notice of the
 * sources. */
#include "learn/bayes/mind.h"

/* A pair that contradicts the sources still counts them as this many steps. */
constexpr double ODD_SUPPORT = 0.3;

/* Chances below this are left out of the plan. */
constexpr double NEGLIGIBLE = 1e-6;

static ppr_estimate chance_at(const ppr_mind *mind, size_t cell) {
    const ppr_estimate chance = ppr_posterior_cell(&mind->models, cell);
    return (ppr_estimate){ppr_within(chance.mean, 0, 1), chance.bonus};
}

/* NaN if no source has a reward for such a step. */
static ppr_estimate reward_at(const ppr_mind *mind, size_t cell) {
    return cell != SIZE_MAX ? ppr_posterior_cell(&mind->models, cell) : (ppr_estimate){NAN, 0};
}

static ppr_estimate known_reward(const ppr_mind *mind, size_t cell, ppr_estimate otherwise) {
    const ppr_estimate reward = reward_at(mind, cell);
    return isnan(reward.mean) ? otherwise : reward;
}

static double total_chance(const ppr_mind *mind, size_t pair) {
    const ppr_layout *layout = &mind->library->layout;
    double total = 0;
    for (uint32_t row = layout->first[pair]; row < layout->first[pair + 1]; row++) {
        total += chance_at(mind, layout->first_move + row).mean;
    }
    return total;
}

static double chance_of(const ppr_agent *agent, size_t pair, double total, uint32_t next,
                        bool ends) {
    const ppr_mind *mind = agent->own;
    const ppr_layout *layout = &mind->library->layout;
    const uint32_t row = ppr_layout_row(layout, pair, next);
    if (row == PPR_NONE || !(total > 0)) {
        return 0;
    }
    const double ending = chance_at(mind, layout->first_end + next).mean;
    return chance_at(mind, layout->first_move + row).mean / total * (ends ? ending : 1 - ending);
}

/* The logarithm of  from (from + 1) ... (from + count − 1),  by Stirling's series if it is long. */
static double log_rising(double from, uint64_t count) {
    double product = 1;
    const uint64_t head = count < 8 ? count : 8;
    for (uint64_t i = 0; i < head; i++) {
        product *= from + (double)i;
    }
    const double low = from + (double)head;
    const double rest = (double)(count - head);
    return log(product) + (count > head
                               ? (low - 0.5) * log1p(rest / low) + rest * (log(low + rest) - 1) +
                                     (1 / (low + rest) - 1 / low) / 12
                               : 0);
}

static double posterior(double chance, double log_ratio) {
    return chance / (chance + (1 - chance) * exp(ppr_at_most(-log_ratio, 300)));
}

/* Compares two Dirichlet priors about the belief's chances: a firm one, and a loose one. */
static double odd_moves(const ppr_agent *agent, const ppr_pair_counts *counts, double total) {
    const ppr_mind *mind = agent->own;
    const size_t pair = ppr_pair_of(agent, counts);
    const double support = ppr_at_least(mind->library->layout.support[pair], 1);
    double ratio = 0;
    FOR_ARRIVALS(arrival, agent, counts) {
        const double chance = chance_of(
            agent, pair, total, ppr_table_state(arrival->next, agent->states), arrival->terminal);
        if (chance > 1 - NEGLIGIBLE && arrival->count == counts->moves) {
            return 0;
        }
        ratio += log_rising(ODD_SUPPORT * (0.8 * chance + 0.05), arrival->count) -
                 log_rising(support * chance + 0.1, arrival->count);
    }
    ratio += log_rising(support + 0.5, counts->moves) - log_rising(ODD_SUPPORT, counts->moves);
    return posterior(mind->gauges->odd_moves, ratio);
}

static void add_row(ppr_mind *mind, uint32_t next, double chance) {
    if (chance > NEGLIGIBLE) {
        mind->space->next[mind->rows] = next;
        mind->space->chance[mind->rows++] = chance;
    }
}

/* Adds the belief's successors, scaled by `share`. Returns their mean reward and its bonus, and
 * adds what it is worth to learn their chances to `view`. */
static ppr_estimate add_foreseen(const ppr_agent *agent, size_t pair, double total, double share,
                                 ppr_pair_view *view) {
    ppr_mind *mind = agent->own;
    const ppr_layout *layout = &mind->library->layout;
    const ppr_estimate usual = {mind->library->rewards->mean, 0};
    ppr_estimate reward = {};
    double mean = 0;
    double moves[3] = {}; /* Sums of each chance's squared bonus times 1, worth and worth². */
    double origin = 0;
    for (uint32_t row = layout->first[pair]; row < layout->first[pair + 1]; row++) {
        const uint32_t next = layout->next[row];
        const ppr_estimate move = chance_at(mind, layout->first_move + row);
        const ppr_estimate end =
            next < agent->states ? chance_at(mind, layout->first_end + next) : (ppr_estimate){1, 0};
        const double chance = move.mean / total;
        const double ahead = next < agent->states ? agent->discount * mind->worth[next].mean : 0;
        ppr_estimate on = {};
        ppr_estimate off = {};
        if (layout->keying != PPR_BY_PAIR) {
            const size_t cell = ppr_reward_cell(layout, pair, row, next, false);
            on = known_reward(mind, cell, known_reward(mind, cell + 1, usual));
            off = known_reward(mind, cell + 1, on);
            reward.mean += chance * (on.mean + end.mean * (off.mean - on.mean));
            reward.bonus += chance * (on.bonus + end.mean * (off.bonus - on.bonus));
        }
        add_row(mind, next, share * chance * (1 - end.mean));
        const double if_ending = off.mean - on.mean - ahead;
        view->bonus += share * chance * 0.3 * end.bonus * ppr_at_least(if_ending, 0);
        const double worth = on.mean + ahead + end.mean * if_ending;
        origin = row == layout->first[pair] ? worth : origin;
        mean += chance * (worth - origin);
        moves[0] += ppr_square(move.bonus);
        moves[1] += ppr_square(move.bonus) * (worth - origin);
        moves[2] += ppr_square(move.bonus * (worth - origin));
    }
    if (moves[0] > 0) {
        view->bonus +=
            share * 2 * sqrt(ppr_at_least(moves[2] - mean * (2 * moves[1] - mean * moves[0]), 0));
    }
    return reward;
}

static void add_seen(const ppr_agent *agent, const ppr_pair_counts *counts, double share) {
    FOR_ARRIVALS(arrival, agent, counts) {
        if (!arrival->terminal) {
            add_row(agent->own, arrival->next,
                    share * (double)arrival->count / (double)counts->moves);
        }
    }
}

static size_t arrival_cell(const ppr_agent *agent, size_t pair, uint32_t next, bool ends) {
    const ppr_layout *layout = &((const ppr_bayes_library *)agent->shared)->layout;
    next = ppr_table_state(next, agent->states);
    const uint32_t row = layout->keying == PPR_BY_ROW ? ppr_layout_row(layout, pair, next) : 0;
    return ppr_reward_cell(layout, pair, row, next, ends);
}

/* Sets the reward from the belief's, `foreseen`, and the pair's own. Its own successors have the
 * weight `own`. */
static void weigh_reward(const ppr_agent *agent, ppr_estimate foreseen, double own,
                         ppr_pair_view *view) {
    const ppr_mind *mind = agent->own;
    const ppr_gauges *g = mind->gauges;
    const ppr_pair_counts *counts = view->counts;
    const size_t pair = ppr_pair_of(agent, counts);
    const double count = (double)counts->rewards;
    double expected = foreseen.mean; /* Of the steps that were taken. */
    double noise = 0;
    ppr_noise_seen seen = {counts->squares / ppr_at_least(count - 1, 1), count - 1};
    if (ppr_by_pair(&mind->library->layout, pair)) {
        noise = ppr_cell_noise(mind, pair);
    } else {
        seen = ppr_row_noise(agent->experience, counts);
        noise = g->noise;
        FOR_ARRIVALS(arrival, agent, counts) {
            const size_t cell = arrival_cell(agent, pair, arrival->next, arrival->terminal);
            const double gap = known_reward(mind, cell, foreseen).mean - foreseen.mean;
            expected += gap * (double)arrival->rewards / count;
            view->reward += own * gap * (double)arrival->count / (double)counts->moves;
            noise = ppr_at_least(ppr_cell_noise(mind, cell), noise);
        }
    }
    constexpr double STEADYING = 8;
    noise = (STEADYING * noise + seen.freedom * seen.variance) / (STEADYING + seen.freedom);
    const double gap = counts->mean - expected;
    const ppr_sample sample = {counts->mean, count, noise, g->prize};
    const double usual = ppr_square(foreseen.bonus);
    const ppr_lesson odd = ppr_learn_from(sample, expected, usual + g->spread);
    view->odd_reward =
        posterior(g->odd_rewards, odd.score - ppr_learn_from(sample, expected, usual).score);
    const double variance = noise / (count + noise / g->spread);
    view->reward += view->odd_reward * gap * odd.gain;
    view->bonus +=
        ppr_square(view->odd_reward) * g->odd_rewards * ppr_optimism(variance, noise, g->future);
}

static void view_covered(const ppr_agent *agent, size_t pair, ppr_pair_view *view) {
    const ppr_mind *mind = agent->own;
    const ppr_layout *layout = &mind->library->layout;
    const ppr_gauges *g = mind->gauges;
    const ppr_pair_counts *counts = view->counts;
    const double total = total_chance(mind, pair);
    const double moves = counts != nullptr ? (double)counts->moves : 0;
    double own = moves > 0;
    if (counts != nullptr && moves > 0 && total > 0) {
        view->odd_moves = odd_moves(agent, counts, total);
        own = moves / (moves + ppr_at_least(layout->support[pair], 1));
        own += view->odd_moves * (moves / (moves + ODD_SUPPORT) - own);
        own = own > 1e-3 ? own : 0;
    }
    ppr_estimate reward = {mind->library->rewards->mean, 0};
    if (total > 0) {
        reward = add_foreseen(agent, pair, total, 1 - own, view);
    } else if (own == 0) {
        view->reward = agent->discount * g->elsewhere.mean;
    }
    if (counts != nullptr && own > 0) {
        add_seen(agent, counts, own);
    }
    reward = ppr_by_pair(layout, pair) ? reward_at(mind, pair) : reward;
    view->reward += reward.mean;
    view->bonus += reward.bonus;
    view->error = ppr_square(view->bonus) + g->odd_rewards * g->spread;
    if (counts != nullptr && counts->rewards > 0) {
        weigh_reward(agent, reward, own, view);
        view->error = ppr_at_most(view->error, g->return_noise / (double)counts->rewards);
    } else {
        /* A contradiction is as likely to be for the worse, so it lures only where they abound. */
        view->bonus += ppr_square(g->odd_rewards) * ppr_optimism(g->spread, g->noise, g->future);
    }
    view->bonus += ppr_square(g->odd_moves / (1 + moves)) * sqrt(g->spread);
}

static bool is_covered(const ppr_bayes_library *library, size_t pair) {
    return library->models.sources > 0 &&
           (!ppr_by_pair(&library->layout, pair) || !isnan(library->models.cell_mean[pair]));
}

void ppr_view_pair(const ppr_agent *agent, uint32_t state, uint32_t action, ppr_pair_view *view) {
    const ppr_mind *mind = agent->own;
    const ppr_gauges *g = mind->gauges;
    const size_t pair = (size_t)state * agent->actions + action;
    const ppr_pair_counts *counts = ppr_counts_of(agent, state, action);
    *view = (ppr_pair_view){.counts = counts,
                            .covered = is_covered(mind->library, pair),
                            .error = INFINITY,
                            .noise = g->return_noise};
    if (view->covered) {
        view_covered(agent, pair, view);
    } else if (counts != nullptr && counts->rewards > 0) {
        add_seen(agent, counts, 1);
        view->reward =
            counts->mean + (counts->moves == 0 ? agent->discount * g->elsewhere.mean : 0);
        view->noise = ppr_return_noise(agent, counts);
        view->error = view->noise / (double)counts->rewards;
    }
}

/* The news in a step that contradicts the sources. */
constexpr double SHOCK = 1e9;

static double news_of_cell(const ppr_mind *mind, size_t cell) {
    const uint32_t j = cell != SIZE_MAX ? mind->models.prior->cell_coordinate[cell] : PPR_NONE;
    return j != PPR_NONE ? log1p(ppr_square(mind->models.estimates[j].bonus) /
                                 ppr_coordinate_noise(mind, j, 0, 0))
                         : 0;
}

double ppr_news(const ppr_agent *agent, const ppr_transition *step) {
    const ppr_mind *mind = agent->own;
    const ppr_layout *layout = &mind->library->layout;
    const ppr_pair_view *view = &mind->views[step->action];
    const size_t pair = (size_t)step->state * agent->actions + step->action;
    const double visits = (double)(view->counts->rewards + view->counts->moves) / 2;
    if (!view->covered) {
        return log1p(view->prior_variance / (view->noise + (visits - 1) * view->prior_variance)) /
               4;
    }
    double news = visits <= 2 && view->odd_reward > 0.5 ? SHOCK : 0;
    if (step->next_state == PPR_NONE) {
        return news + (ppr_by_pair(layout, pair) ? news_of_cell(mind, pair) : 0);
    }
    const bool ends = step->ending == PPR_TERMINAL;
    const uint32_t next = ppr_table_state(step->next_state, agent->states);
    const uint32_t row = ppr_layout_row(layout, pair, next);
    const double chance = chance_of(agent, pair, total_chance(mind, pair), next, ends);
    news += visits <= 3 && (1e-3 - chance) * layout->support[pair] > 1 ? SHOCK : 0;
    news += row != PPR_NONE ? news_of_cell(mind, layout->first_move + row) : 0;
    news += news_of_cell(mind, layout->first_end + next);
    return news + news_of_cell(mind, ppr_reward_cell(layout, pair, row, next, ends));
}
