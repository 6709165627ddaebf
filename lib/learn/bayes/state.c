/* One state's actions side by side. Where models do not cover a pair, or other kinds of source have
 * a say, its Q-value is  level + guess + deviation:  the level is common to the state, the guess is
 * from the sources' values and votes, and the pair's backup is a noisy reading of the sum. */
#include "learn/bayes/mind.h"

#include <float.h>

/* The variance of a cell about its estimate that no other cell tells of. */
static double own_variance(const ppr_posterior *belief, size_t cell) {
    const uint32_t j = belief->prior->cell_coordinate[cell];
    return j != PPR_NONE ? belief->prior->coordinate[j].own : 0;
}

static bool knows(const ppr_posterior *belief, size_t cell) {
    return belief->prior->sources > 0 && !isnan(belief->prior->cell_mean[cell]);
}

double ppr_sources_value(const ppr_agent *agent, uint32_t state) {
    const ppr_mind *mind = agent->own;
    const size_t cell = ppr_domain_pairs(agent->domain) + state;
    return knows(&mind->values, cell) ? ppr_posterior_cell(&mind->values, cell).mean : NAN;
}

static double vote_for(const ppr_mind *mind, size_t pair) {
    return ppr_within(ppr_posterior_cell(&mind->votes, pair).mean, 0, 1) + 0.02;
}

/* One state, with an item for each action in `views` and `pairs`. */
typedef struct table {
    const ppr_agent *agent;
    uint32_t state;
    size_t first;
    ppr_pair_view *views;
    ppr_pair_model *pairs;
    bool valued; /* By the sources. */
    bool voted;
} table;

static void guess(const table *t, uint32_t action) {
    const ppr_mind *mind = t->agent->own;
    const ppr_gauges *g = mind->gauges;
    ppr_pair_view *view = &t->views[action];
    ppr_pair_model *model = &t->pairs[action];
    const size_t pair = t->first + action;
    view->prior_variance = g->gap;
    double lure = 0;
    if (t->valued) {
        model->guess = ppr_sources_value(t->agent, t->state);
        if (knows(&mind->values, pair)) {
            const ppr_estimate advantage = ppr_posterior_cell(&mind->values, pair);
            model->guess += advantage.mean;
            view->prior_variance = g->misfit + ppr_square(g->wariness) * g->gap +
                                   own_variance(&mind->values, pair) + ppr_square(advantage.bonus);
            lure = 1.4 * advantage.bonus;
        } else {
            model->guess -= sqrt(g->gap);
        }
    }
    const bool guessed = t->valued || t->voted;
    model->trust =
        view->covered && !guessed ? 1 : view->prior_variance / (view->prior_variance + view->error);
    model->say = 1 / (view->prior_variance + view->error);
    model->reward = view->reward;
    model->bonus = view->bonus;
    if (!view->covered) {
        const double left = 1 - model->trust;
        const double variance = t->valued && knows(&mind->values, pair) ? g->misfit : g->gap;
        /* Where sources give the size of values, a pair that they lack is seldom a find. */
        const double boldness = t->valued || mind->library->models.sources > 0 ? 0.35 : 1.4;
        model->bonus +=
            boldness * ppr_optimism(left * variance, view->noise, g->future) + sqrt(left) * lure;
    }
}

/* An action that the sources favour twice as much is guessed to be better by a fixed step. */
static void add_votes(const table *t) {
    const ppr_mind *mind = t->agent->own;
    double most = 0;
    for (uint32_t action = 0; action < t->agent->actions; action++) {
        most = ppr_at_least(vote_for(mind, t->first + action), most);
    }
    const double step = 0.5 * sqrt(t->valued ? mind->gauges->misfit : mind->gauges->gap);
    for (uint32_t action = 0; action < t->agent->actions; action++) {
        t->pairs[action].guess += step * log(vote_for(mind, t->first + action) / most);
    }
}

/* What makes the learner check, in the end, even what the sources were sure of. */
static double doubt_bonus(const ppr_gauges *g, const ppr_pair_view *view) {
    const double visits = view->counts != nullptr ? (double)view->counts->rewards : 0;
    return g->wariness *
           (g->range * g->doubt * (1 + g->doubt) / ppr_square(ppr_square(1 + visits)) +
            g->confidence * sqrt(view->noise / (1 + visits)));
}

/* Adds to a weighted moment estimate of the variance of backups about `guessed` times their guesses
 * and their level, beyond their errors. */
static void tally_gaps(const table *t, bool guessed, double variance, double *sum, double *weight) {
    const ppr_mind *mind = t->agent->own;
    double total = 0;
    double level = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t action = 0; action < t->agent->actions; action++) {
            const ppr_pair_view *view = &t->views[action];
            if (isinf(view->error)) {
                continue;
            }
            const double error =
                view->error + (guessed ? own_variance(&mind->values, t->first + action) : 0);
            const double say = variance / (variance + error);
            const double gap = view->backup - (guessed ? t->pairs[action].guess : 0) - level;
            if (pass == 0) {
                total += say;
                level += gap * say / total;
            } else {
                *sum += say * say * (gap * gap - (1 - say / total) * error);
                *weight += say * say * (1 - say / total);
            }
        }
    }
}

static void tally(const table *t, double precision, ppr_tallies *sums) {
    const ppr_mind *mind = t->agent->own;
    const ppr_gauges *g = mind->gauges;
    double level = 0;
    for (uint32_t action = 0; action < t->agent->actions; action++) {
        ppr_pair_view *view = &t->views[action];
        const size_t pair = t->first + action;
        view->backup = view->reward;
        for (uint32_t row = mind->first[pair]; row < mind->first[pair + 1]; row++) {
            view->backup +=
                g->discount * mind->space->chance[row] * mind->worth[mind->space->next[row]].mean;
        }
        level += t->pairs[action].say / precision * (view->backup - t->pairs[action].guess);
    }
    tally_gaps(t, false, g->gap, &sums->gap, &sums->gap_weight);
    if (t->valued) {
        tally_gaps(t, true, g->misfit + g->gap / 10, &sums->misfit, &sums->misfit_weight);
        const double say = ppr_square(1 - 1 / (1 + precision * (g->level_misfit + g->gap / 10)));
        sums->level += say * (level * level - 1 / precision);
        sums->level_weight += say;
    }
}

bool ppr_model_state(const ppr_agent *agent, uint32_t state, ppr_tallies *tallies) {
    ppr_mind *mind = agent->own;
    const ppr_gauges *g = mind->gauges;
    const size_t first = (size_t)state * agent->actions;
    const table t = {agent,
                     state,
                     first,
                     mind->views,
                     &mind->pairs[first],
                     .valued = knows(&mind->values, ppr_domain_pairs(agent->domain) + state),
                     .voted = knows(&mind->votes, first)};
    double precision = 0;
    bool guessing = false;
    mind->first[first] = mind->rows;
    for (uint32_t action = 0; action < agent->actions; action++) {
        ppr_pair_view *view = &t.views[action];
        if (ppr_is_available(agent->domain, state, action)) {
            ppr_view_pair(agent, state, action, view);
            t.pairs[action] = (ppr_pair_model){};
            guess(&t, action);
            t.pairs[action].bonus += doubt_bonus(g, view);
            precision += t.pairs[action].say;
            guessing = guessing || t.pairs[action].trust < 1;
        } else {
            *view = (ppr_pair_view){.error = INFINITY};
            t.pairs[action] = (ppr_pair_model){.reward = -DBL_MAX, .trust = 1};
        }
        mind->first[first + action + 1] = mind->rows;
        if (tallies != nullptr && view->covered && view->counts != nullptr) {
            tallies->odd_rewards += view->odd_reward;
            tallies->rewarded += view->counts->rewards > 0;
            tallies->odd_moves += view->odd_moves;
            tallies->moved += view->counts->moves > 0;
        }
    }
    if (tallies != nullptr && guessing && precision > 0) {
        tally(&t, precision, tallies);
    }
    if (t.voted) {
        add_votes(&t);
    }
    const bool known = t.valued || precision > 0;
    const ppr_estimate unseen = precision > 0 ? (ppr_estimate){}
                                : t.valued    ? g->offset
                                              : g->elsewhere;
    precision +=
        t.valued ? 1 / (g->level_misfit + g->wariness * g->gap + ppr_square(g->offset.mean)) : 0;
    for (uint32_t action = 0; action < agent->actions; action++) {
        ppr_pair_model *model = &t.pairs[action];
        model->say = known && guessing ? model->say / precision : 0;
        model->guess += unseen.mean;
        model->bonus += unseen.bonus;
    }
    return known;
}
