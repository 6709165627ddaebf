/* The scale and noise of a task's rewards, measured and never asked for. */
#include "learn/bayes/mind.h"

/* Exact rewards are given this much noise, as a share of their spread, to keep sums well posed. */
constexpr double LEAST_NOISE = 1e-9;

/* Sums over the pairs that have rewards. */
typedef struct survey {
    double pairs, rewards;
    double surprise;         /* Squared distances of means from what the sources have. */
    double between;          /* The same from the overall mean. */
    double chance;           /* How many single rewards' noise each of those holds. */
    double squares, freedom; /* Of the noise. */
    double ratio, ratio_freedom;
    double confirmed; /* Repeats of a reward that is not 0. */
    double least, most;
} survey;

/* The cell that stands for a pair's reward, or SIZE_MAX if the sources have none. */
static size_t main_cell(const ppr_agent *agent, const ppr_pair_counts *counts) {
    const ppr_bayes_library *library = agent->shared;
    const size_t pair = ppr_pair_of(agent, counts);
    const ppr_arrival *last = ppr_arrival_at(agent, counts->arrival);
    size_t cell = SIZE_MAX;
    if (library->models.sources > 0 && ppr_by_pair(&library->layout, pair)) {
        cell = pair;
    } else if (library->models.sources > 0 && last != nullptr) {
        const uint32_t next = ppr_table_state(last->next, agent->states);
        cell = ppr_reward_cell(&library->layout, pair, ppr_layout_row(&library->layout, pair, next),
                               next, last->terminal);
    }
    return cell != SIZE_MAX && !isnan(library->models.cell_mean[cell]) ? cell : SIZE_MAX;
}

static void add_pair(const ppr_agent *agent, const ppr_pair_counts *counts, double mean,
                     survey *s) {
    const ppr_bayes_library *library = agent->shared;
    const ppr_prior *models = &library->models;
    const size_t cell = main_cell(agent, counts);
    const double count = (double)counts->rewards;
    double squares = counts->squares;
    double freedom = count - 1;
    if (!ppr_by_pair(&library->layout, ppr_pair_of(agent, counts))) {
        const ppr_noise_seen seen = ppr_row_noise(agent->experience, counts);
        freedom = seen.freedom;
        squares = seen.variance * freedom;
    }
    const double expected = cell != SIZE_MAX ? models->cell_mean[cell] : mean;
    s->pairs++;
    s->surprise += ppr_square(counts->mean - expected);
    s->between += ppr_square(counts->mean - mean);
    s->chance += 1 / count;
    s->squares += squares;
    s->freedom += freedom;
    s->confirmed +=
        counts->mean != 0 ? freedom + (cell != SIZE_MAX && counts->mean == expected) : 0;
    s->least = ppr_at_most(counts->mean, s->least);
    s->most = ppr_at_least(counts->mean, s->most);
    const uint32_t j = cell != SIZE_MAX ? models->cell_coordinate[cell] : PPR_NONE;
    if (j != PPR_NONE && models->coordinate[j].noise > 0) {
        s->ratio += squares / models->coordinate[j].noise;
        s->ratio_freedom += freedom;
    }
}

/* The prize, if each reward so far was that or 0 and the sources' means allow it; otherwise 0. */
static double find_prize(const ppr_agent *agent) {
    const ppr_bayes_library *library = agent->shared;
    const ppr_rewards *sources = library->rewards;
    double prize = 0;
    bool scattered = false;
    for (uint32_t i = 0; i < agent->experience->pair_count; i++) {
        const ppr_pair_counts *counts = &agent->experience->pairs[i];
        if (counts->mean != 0 || counts->squares != 0) {
            const double own =
                counts->mean + counts->squares / (double)counts->rewards / counts->mean;
            prize = prize != 0 ? prize : own;
            scattered = scattered || counts->squares > 0;
            if (!(fabs(own - prize) <= 1e-9 * prize)) {
                return 0;
            }
        }
    }
    prize = prize != 0 ? prize : 1;
    const bool allowed = sources->least >= 0 && sources->most <= prize * (1 + 1e-9);
    return library->models.sources > 0 && allowed && (scattered || prize == 1) ? prize : 0;
}

/* The squared distances of a pair's returns, reward plus successor's value, from their mean. */
static double return_squares(const ppr_agent *agent, const ppr_pair_counts *counts) {
    const ppr_mind *mind = agent->own;
    double mean = 0;
    double squares = 0;
    double count = 0;
    double along = 0; /* With the reward. */
    FOR_ARRIVALS(arrival, agent, counts) {
        const double ahead =
            arrival->terminal ? 0 : agent->discount * mind->worth[arrival->next].mean;
        const double gap = ahead - mean;
        squares += gap * gap * count * (double)arrival->count / (count + (double)arrival->count);
        count += (double)arrival->count;
        mean += gap * ((double)arrival->count / count);
        along += (double)arrival->rewards * (arrival->mean - counts->mean) * ahead;
    }
    along = counts->moves == counts->rewards ? along : 0;
    return ppr_at_least(counts->squares + squares + 2 * along, 0);
}

double ppr_return_noise(const ppr_agent *agent, const ppr_pair_counts *counts) {
    constexpr double STEADYING = 8;
    const ppr_mind *mind = agent->own;
    return (return_squares(agent, counts) + STEADYING * mind->gauges->return_noise) /
           (ppr_at_least((double)counts->rewards - 1, 0) + STEADYING);
}

void ppr_gauge(const ppr_agent *agent) {
    const ppr_mind *mind = agent->own;
    const ppr_rewards *sources = mind->library->rewards;
    const ppr_experience *experience = agent->experience;
    ppr_gauges *g = mind->gauges;
    survey s = {.least = sources->least, .most = sources->most};
    double returns = 0;
    g->steps = 0;
    g->mean = sources->mean;
    for (uint32_t i = 0; i < experience->pair_count; i++) {
        const ppr_pair_counts *counts = &experience->pairs[i];
        g->steps += (double)(counts->rewards > counts->moves ? counts->rewards : counts->moves);
        s.rewards += (double)counts->rewards;
        g->mean += (counts->mean - g->mean) * (double)counts->rewards / ppr_at_least(s.rewards, 1);
    }
    for (uint32_t i = 0; i < experience->pair_count; i++) {
        const ppr_pair_counts *counts = &experience->pairs[i];
        if (counts->rewards > 0) {
            add_pair(agent, counts, g->mean, &s);
            returns += return_squares(agent, counts);
        }
    }
    const double pairs = ppr_at_least(s.pairs, 1);
    const bool exact = s.squares == 0 && s.confirmed >= 2;
    g->prize = find_prize(agent);
    g->noise = exact ? 0 : (s.squares + s.surprise / pairs / 2) / (s.freedom + 1);
    g->noise_ratio = (s.ratio + 10) / (s.ratio_freedom + 10);
    const double seen = mind->library->models.sources > 0 ? s.surprise : s.between;
    g->spread = ppr_at_least((seen - g->noise * s.chance) / pairs, sources->variance);
    g->spread = ppr_at_least(g->spread, g->noise / 50);
    if (!(g->spread > 1e-20 * g->mean * g->mean + 1e-280)) {
        g->spread = g->mean * g->mean > 1e-280 ? g->mean * g->mean : 1;
    }
    g->noise = ppr_at_least(g->noise, LEAST_NOISE * g->spread);
    g->range = ppr_at_least(s.most - s.least, 2 * sqrt(g->spread));
    g->return_noise = (returns + g->spread + g->noise) / (s.rewards - s.pairs + 1);

    /* With no end in sight, as much time is thought to remain as has passed, and a month more. */
    const double episodes = ppr_at_least((double)agent->episode, g->steps / 100);
    const double known = ppr_within(experience->pair_count, 1, agent->states);
    g->future = (30 + episodes) * ppr_at_least(g->steps / ppr_at_least(episodes, 1) / known, 1);
    const double coverage = g->steps / (double)ppr_domain_pairs(agent->domain);
    g->doubt = ppr_at_most(episodes, 20 * coverage) / 200;
    g->wariness = ppr_square(g->doubt) / (1 + ppr_square(g->doubt));
    g->confidence = 0.35 * sqrt(log1p(g->doubt));
}

/* The variance of one draw of a prize, for a coordinate that has had `count` draws with this sum.
 * It is that of the beta distribution which has the coordinate's mean and variance. */
static double prize_noise(double prize, const ppr_coordinate *c, double count, double sum) {
    const double mean = ppr_within(c->mean, 0, prize);
    const double whole = mean * (prize - mean);
    const double between = c->variance < whole ? c->variance / whole : 1;
    const double weight = count * between / (1 + (count - 1) * between + 1e-9);
    const double now = mean + weight * (sum / ppr_at_least(count, 1) - mean);
    return ppr_at_least(now * (prize - now) * (1 - between), 0.05 * c->variance);
}

double ppr_coordinate_noise(const ppr_mind *mind, size_t j, double count, double sum) {
    const ppr_coordinate *c = &mind->library->models.coordinate[j];
    const ppr_gauges *g = mind->gauges;
    switch (mind->library->models.kind[j]) {
    case PPR_CELL_END:
        return prize_noise(1, c, 0, 0);
    case PPR_CELL_MOVE:
        /* A multinomial's counts are independent Poisson ones, given their sum. */
        return prize_noise(1, c, 0, 0) / ppr_at_least(1 - c->mean, 0.01);
    default:
        return g->prize > 0   ? prize_noise(g->prize, c, count, sum)
               : c->noise > 0 ? c->noise * g->noise_ratio
                              : g->noise;
    }
}

double ppr_cell_noise(const ppr_mind *mind, size_t cell) {
    const ppr_prior *models = &mind->library->models;
    const ppr_gauges *g = mind->gauges;
    if (cell != SIZE_MAX && models->cell_coordinate[cell] != PPR_NONE) {
        return ppr_coordinate_noise(mind, models->cell_coordinate[cell], 0, 0);
    }
    const bool prized = g->prize > 0 && cell != SIZE_MAX;
    return prized
               ? prize_noise(g->prize, &(ppr_coordinate){.mean = models->cell_mean[cell]}, 0, 0) +
                     1e-3 * g->spread
               : g->noise;
}
