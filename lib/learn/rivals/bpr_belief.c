/* The belief of Bayesian policy reuse: how likely the task is to be each source. */
#include "learn/rivals/bpr.h"
#include "learn/softmax.h"
#include "mdp/experience.h"

/* Of the rewards that told the sources apart: how many, and the sources' variance about them. */
enum { TELLING, DISAGREEMENT, TOTALS };

/* Keeps every weight above 0, for the states that only unlikely sources know. */
constexpr double LEAST_WEIGHT = 1e-200;

static void normalise(const ppr_agent *agent, const ppr_belief *belief) {
    ppr_softmax(belief->weights, belief->chosen.count, agent->parameters[TEMPER]);
    for (uint32_t i = 0; i < belief->chosen.count; i++) {
        belief->weights[i] = fmax(belief->weights[i], LEAST_WEIGHT);
    }
}

/* The rewards are Gaussian about a source's, with a variance that is integrated out. That leaves a
 * power of the sum of squares. The misfit is what even the nearest source is expected to add. */
static void weigh(const ppr_agent *agent, const ppr_belief *belief) {
    const double slack =
        agent->parameters[MISFIT] * agent->parameters[MISFIT] * belief->totals[DISAGREEMENT];
    const double power = belief->totals[TELLING] / 2;
    for (uint32_t i = 0; i < belief->chosen.count; i++) {
        const double squares = fmax(belief->squares[i] + slack, 1e-300);
        belief->weights[i] = belief->log_chance[i] - power * log(squares);
    }
    normalise(agent, belief);
}

/* Each source's chance of the successor, and its error about the reward; NaN if it cannot say. */
static void predict_by_models(const ppr_agent *agent, const ppr_belief *belief, ppr_seen seen) {
    const ppr_bpr_library *library = agent->shared;
    const ppr_forecast forecast =
        ppr_models_forecast(&library->models, (size_t)seen.state * agent->actions + seen.action);
    const uint32_t next = seen.terminal ? agent->states : seen.next;
    size_t row = 0;
    while (row < forecast.rows && forecast.next[row] != next) {
        row++;
    }
    for (uint32_t i = 0; i < belief->chosen.count; i++) {
        const uint32_t source = belief->chosen.source[i];
        const size_t at = row * forecast.count + source;
        const double chance = row < forecast.rows ? forecast.chance[at] : 0;
        const double reward =
            chance > 0 ? forecast.reward[at] : ppr_forecast_reward(&forecast, source);
        belief->chances[i] = isnan(reward) || next == PPR_NONE ? NAN : chance;
        belief->errors[i] = seen.reward - reward;
    }
}

/* With Q-values alone, the error is the temporal difference. */
static void predict_by_values(const ppr_agent *agent, const ppr_belief *belief, ppr_seen seen) {
    const ppr_bpr_library *library = agent->shared;
    const size_t count = library->roster.count;
    const bool looks_ahead = !seen.terminal && agent->discount > 0;
    for (uint32_t i = 0; i < belief->chosen.count; i++) {
        const double *q = &library->q[belief->chosen.source[i]];
        double ahead = looks_ahead ? NAN : 0;
        for (uint32_t action = 0; looks_ahead && seen.next != PPR_NONE && action < agent->actions;
             action++) {
            const size_t pair = (size_t)seen.next * agent->actions + action;
            ahead = ppr_allowed(agent, pair) ? fmax(ahead, q[pair * count]) : ahead;
        }
        const double error = seen.reward + agent->discount * ahead -
                             q[((size_t)seen.state * agent->actions + seen.action) * count];
        belief->chances[i] = NAN;
        belief->errors[i] = fabs(error) < 1e140 ? error : NAN;
    }
}

/* A source that cannot say is scored as the others are on average. */
static bool add_chances(const ppr_agent *agent, const ppr_belief *belief, double times) {
    const double *chances = belief->chances;
    double known = 0;
    double sum = 0;
    double least = INFINITY;
    double most = 0;
    for (uint32_t i = 0; i < belief->chosen.count; i++) {
        if (!isnan(chances[i])) {
            known++;
            sum += chances[i];
            least = fmin(least, chances[i]);
            most = fmax(most, chances[i]);
        }
    }
    const bool telling = least < most * (1 - 1e-9);
    for (uint32_t i = 0; telling && i < belief->chosen.count; i++) {
        const double chance = isnan(chances[i]) ? sum / known : chances[i];
        belief->log_chance[i] +=
            times * log(fmax(chance, agent->parameters[FLOOR] * most + 1e-300));
    }
    return telling;
}

static bool add_errors(const ppr_belief *belief, double times) {
    const double *errors = belief->errors;
    double known = 0;
    double sum = 0;
    double squares = 0;
    for (uint32_t i = 0; i < belief->chosen.count; i++) {
        if (!isnan(errors[i])) {
            known++;
            sum += errors[i];
            squares += errors[i] * errors[i];
        }
    }
    const double variance = known > 0 ? (squares - sum * sum / known) / known : 0;
    if (variance * known <= 1e-12 * squares) {
        return false; /* The sources agree, as on the many steps that pay nothing. */
    }
    belief->totals[TELLING] += times;
    belief->totals[DISAGREEMENT] += times * variance;
    for (uint32_t i = 0; i < belief->chosen.count; i++) {
        belief->squares[i] += times * (isnan(errors[i]) ? squares / known : errors[i] * errors[i]);
    }
    return true;
}

static bool add(const ppr_agent *agent, const ppr_belief *belief, ppr_seen seen, double moves,
                double rewards) {
    if (((const ppr_bpr_library *)agent->shared)->has_models) {
        predict_by_models(agent, belief, seen);
    } else {
        predict_by_values(agent, belief, seen);
    }
    const bool telling = add_chances(agent, belief, moves);
    return add_errors(belief, rewards) || telling;
}

bool ppr_belief_see(const ppr_agent *agent, const ppr_belief *belief,
                    const ppr_transition *transition) {
    const ppr_seen seen = {transition->reward, transition->state, transition->action,
                           transition->next_state, transition->ending == PPR_TERMINAL};
    const bool telling = add(agent, belief, seen, 1, 1);
    if (telling) {
        weigh(agent, belief);
    }
    return telling;
}

/* Counts keep the rewards' means, so their scatter is added back: it is the same for all sources.
 */
static void replay(const ppr_agent *agent, const ppr_belief *belief, const ppr_pair_counts *pair) {
    const double telling = belief->totals[TELLING];
    double scatter = pair->squares;
    double left = (double)pair->rewards;
    double unplaced = left * pair->mean;
    for (uint32_t at = pair->arrival; at != PPR_NONE;) {
        const ppr_arrival *arrival = &agent->experience->arrivals[at];
        const double rewards = (double)arrival->rewards;
        add(agent, belief,
            (ppr_seen){arrival->mean, pair->state, pair->action, arrival->next, arrival->terminal},
            (double)arrival->count, rewards);
        scatter -= rewards * (arrival->mean - pair->mean) * (arrival->mean - pair->mean);
        left -= rewards;
        unplaced -= rewards * arrival->mean;
        at = arrival->older;
    }
    if (left > 0) {
        add(agent, belief, (ppr_seen){unplaced / left, pair->state, pair->action, PPR_NONE, false},
            0, left);
        scatter -= left * (unplaced / left - pair->mean) * (unplaced / left - pair->mean);
    }
    for (uint32_t i = 0; scatter > 0 && i < belief->chosen.count; i++) {
        belief->squares[i] += scatter * (belief->totals[TELLING] - telling) / (double)pair->rewards;
    }
}

ppr_status ppr_belief_attach(const ppr_agent *agent, ppr_belief *belief, int32_t origin) {
    TRY(ppr_roster_choose(agent, &((const ppr_bpr_library *)agent->shared)->roster,
                          &belief->chosen));
    const uint32_t count = belief->chosen.count;
    TRY(ppr_store_doubles(agent->store, "log chances", count, &belief->log_chance));
    TRY(ppr_store_doubles(agent->store, "squared errors", count, &belief->squares));
    TRY(ppr_store_doubles(agent->store, "totals", TOTALS, &belief->totals));
    TRY(SCRATCH(agent, belief->weights, count));
    TRY(SCRATCH(agent, belief->chances, count));
    TRY(SCRATCH(agent, belief->errors, count));
    if (origin == PPR_ORIGIN_MOVED && !ppr_bpr_by_returns(agent)) {
        for (uint32_t index = 0; index < agent->experience->pair_count; index++) {
            replay(agent, belief, &agent->experience->pairs[index]);
        }
    }
    weigh(agent, belief);
    return PPR_OK;
}

/* The log likelihood of each tried policy's mean return, if `noise` adds to a return's variance. */
static double explain_returns(const ppr_bpr_library *library, const ppr_bandit *bandit,
                              uint32_t source, double noise, double slack) {
    double sum = 0;
    for (uint32_t policy = 0; policy < library->policy_count; policy++) {
        const size_t cell = (size_t)policy * library->roster.count + source;
        const double gap = ppr_bandit_mean(bandit, policy) - library->means[cell];
        if (!isnan(gap)) {
            const double variance =
                (library->variances[cell] + noise) / bandit->arms.uses[policy] + slack;
            sum -= (fmin(gap * gap / variance, 1e100) + log(variance)) / 2;
        }
    }
    return sum;
}

/* Models do not tell of noise in the rewards, so it is summed out over a ladder of sizes. */
void ppr_belief_from_returns(const ppr_agent *agent, const ppr_belief *belief,
                             const ppr_bandit *bandit) {
    const ppr_bpr_library *library = agent->shared;
    const size_t cells = (size_t)library->policy_count * library->roster.count;
    double mean = 0;
    double variance = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        const double gap = library->means[cell] - mean;
        mean += gap / (double)(cell + 1);
        variance += gap * (library->means[cell] - mean) / (double)cells;
    }
    variance = variance > 0 ? variance : 1;
    const double slack = agent->parameters[MISFIT] * agent->parameters[MISFIT] * variance;
    for (uint32_t i = 0; i < belief->chosen.count; i++) {
        double total = -INFINITY;
        for (int rung = -10; rung <= 6; rung += 2) {
            const double term = explain_returns(library, bandit, belief->chosen.source[i],
                                                ldexp(variance, rung), slack);
            total = fmax(total, term) + log1p(exp(-fabs(total - term)));
        }
        belief->weights[i] = total;
    }
    normalise(agent, belief);
}
