/* Brafman and Tennenholtz's R-max, which reuses nothing. Changes spread backwards from the state
 * that was left, so a step costs no more in a large task than in a small one. */
#include "learn/rivals/outlook.h"

enum { RMAX, VISITS };

static const char *const parameters[] = {
    [RMAX] = "rmax=auto real(-1e100,1e100) The largest reward; auto stays above those seen",
    [VISITS] = "m=auto whole(1,inf) Tries that make a pair known; auto grows if outcomes vary",
    nullptr,
};

/* Most backups after one step, and for each pair tried when everything is planned again. */
constexpr uint64_t STEP_BACKUPS = 256;
constexpr uint64_t FULL_BACKUPS = 64;

/* The learner's saved numbers. */
enum { TOP, BOTTOM, BOUND, STEPS, VARIES, THRESHOLD, UNSETTLED, FACTS };

/* One way into a state. There is one for each of the experience's arrivals. */
typedef struct entrance {
    uint32_t from;
    uint32_t older; /* One more than the index of the same state's next entrance. */
} entrance;

typedef struct own {
    ppr_outlook outlook;
    double *facts;
    double *values;
    double *scores;
    uint32_t *newest; /* For each state, as entrance::older. */
    entrance *entrances;
    uint32_t linked;
    /* A ring of states to back up. It is empty between calls. */
    uint32_t *queue;
    bool *queued;
    uint32_t head;
    uint32_t waiting;
} own;

/* What an unknown pair is worth. Where all rewards are costs, the best is to end at once. */
static double optimism(const ppr_agent *agent) {
    const double bound = ((own *)agent->own)->facts[BOUND];
    return bound > 0 ? bound * ppr_reach(agent) : bound;
}

static double tolerance(const own *self) {
    return 1e-5 * fabs(self->facts[BOUND] - self->facts[BOTTOM]);
}

/* Scores each action and returns the state's value. A known pair stays a hair below an unknown one,
 * so that what can be tried here is not put off for what lies farther on. */
static double back_up(const ppr_agent *agent, uint32_t state, double *scores) {
    const own *self = agent->own;
    const double discount = ppr_outlook_discount(agent, &self->outlook, false);
    const double unknown = optimism(agent);
    const double most = unknown - 1e-9 * fabs(unknown);
    const double here = self->values[state];
    double best = -INFINITY;
    for (uint32_t action = 0; action < agent->actions; action++) {
        const size_t pair = (size_t)state * agent->actions + action;
        const ppr_pair_counts *counts = ppr_outlook_counts(agent, &self->outlook, pair);
        scores[action] = unknown;
        double worth = unknown;
        if (counts != nullptr && (double)counts->rewards >= self->facts[THRESHOLD] &&
            (discount == 0 || (double)counts->moves >= self->facts[THRESHOLD])) {
            ppr_ahead ahead = {};
            ppr_ahead_add_seen(&ahead, agent->experience, counts, self->values);
            scores[action] = fmin(ppr_ahead_q(ahead, counts->mean, discount, here), most);
            worth = fmin(ppr_ahead_repeated(ahead, counts->mean, discount, here), most);
        }
        best = ppr_allowed(agent, pair) && worth > best ? worth : best;
    }
    return best;
}

static void enqueue(const ppr_agent *agent, uint32_t state) {
    own *self = agent->own;
    if (!self->queued[state]) {
        self->queued[state] = true;
        const uint32_t end = self->head + self->waiting++;
        self->queue[end < agent->states ? end : end - agent->states] = state;
    }
}

static void spread(const ppr_agent *agent, uint64_t backups) {
    own *self = agent->own;
    for (uint64_t done = 0; self->waiting > 0; done++) {
        const uint32_t state = self->queue[self->head];
        self->head = self->head + 1 < agent->states ? self->head + 1 : 0;
        self->waiting--;
        self->queued[state] = false;
        if (done >= backups) {
            self->facts[UNSETTLED] = 1;
            continue;
        }
        const double value = back_up(agent, state, self->scores);
        if (fabs(value - self->values[state]) > tolerance(self) && value > -INFINITY) {
            self->values[state] = value;
            for (uint32_t at = self->newest[state]; at > 0; at = self->entrances[at - 1].older) {
                enqueue(agent, self->entrances[at - 1].from);
            }
        }
    }
}

static void plan_all(const ppr_agent *agent) {
    const ppr_experience *experience = agent->experience;
    ((own *)agent->own)->facts[UNSETTLED] = 0;
    for (uint32_t index = experience->pair_count; index-- > 0;) {
        enqueue(agent, experience->pairs[index].state);
    }
    spread(agent, FULL_BACKUPS * experience->pair_count + STEP_BACKUPS);
}

static void start_afresh(const ppr_agent *agent) {
    const double unknown = optimism(agent);
    for (uint32_t state = 0; state < agent->states; state++) {
        ((own *)agent->own)->values[state] = unknown;
    }
    plan_all(agent);
}

static void note(const ppr_agent *agent, const ppr_pair_counts *counts, double reward,
                 double steps) {
    double *facts = ((own *)agent->own)->facts;
    const bool forks = counts->arrival != PPR_NONE &&
                       agent->experience->arrivals[counts->arrival].older != PPR_NONE;
    facts[TOP] = fmax(facts[TOP], reward);
    facts[BOTTOM] = fmin(facts[BOTTOM], reward);
    facts[STEPS] += steps;
    facts[VARIES] = facts[VARIES] != 0 || forks || counts->squares > 0;
}

/* Sets Rmax and m from what has been seen, and returns whether either changed. Both move in large
 * jumps, since everything is then planned again. While every reward is 0 any bound will do. */
static bool set_limits(const ppr_agent *agent) {
    double *facts = ((own *)agent->own)->facts;
    double bound = agent->parameters[RMAX];
    if (isnan(bound)) {
        const double range = facts[TOP] - facts[BOTTOM];
        const double size = range > 1e-7 * fabs(facts[TOP]) ? range : fabs(facts[TOP]);
        const double unit = size > 0 ? ldexp(1, ilogb(size)) : 1;
        bound = size > 0 ? unit * (ceil(facts[TOP] / unit) + 0.5) : 1;
    }
    double threshold = agent->parameters[VISITS];
    if (isnan(threshold)) {
        threshold = 1 + facts[VARIES] * ilogb(1 + facts[STEPS] / (double)ppr_pairs(agent) / 16);
    }
    const bool changed = bound != facts[BOUND] || threshold != facts[THRESHOLD];
    facts[BOUND] = bound;
    facts[THRESHOLD] = threshold;
    return changed;
}

/* Entrances are linked in the order of the arrivals, so a loaded learner has the same lists. */
static void link_entrances(const ppr_agent *agent) {
    own *self = agent->own;
    for (; self->linked < agent->experience->arrival_count; self->linked++) {
        const ppr_arrival *arrival = &agent->experience->arrivals[self->linked];
        if (!arrival->terminal) {
            self->entrances[self->linked].older = self->newest[arrival->next];
            self->newest[arrival->next] = self->linked + 1;
        }
    }
}

static ppr_status reserve(const ppr_agent *agent, uint64_t steps) {
    const uint64_t most = ppr_pairs(agent) * (2ULL * agent->states + 1) + 1;
    const uint64_t wanted = agent->experience->arrival_count + (steps < most ? steps : most);
    return GROW(agent->store->pool, ((own *)agent->own)->entrances, wanted);
}

static ppr_status attach(const ppr_agent *agent, int32_t origin) {
    own *self = agent->own;
    const ppr_experience *experience = agent->experience;
    TRY(ppr_outlook_attach(agent, &self->outlook));
    TRY(ppr_store_doubles(agent->store, "facts", FACTS, &self->facts));
    TRY(ppr_store_doubles(agent->store, "values", agent->states, &self->values));
    TRY(SCRATCH(agent, self->scores, agent->actions));
    TRY(SCRATCH(agent, self->newest, agent->states));
    TRY(SCRATCH(agent, self->queue, agent->states));
    TRY(SCRATCH(agent, self->queued, agent->states));
    TRY(reserve(agent, 1));
    if (origin != PPR_ORIGIN_LOADED) {
        self->facts[TOP] = self->facts[BOTTOM] = NAN;
    }
    for (uint32_t index = 0; index < experience->pair_count; index++) {
        const ppr_pair_counts *counts = &experience->pairs[index];
        for (uint32_t at = counts->arrival; at != PPR_NONE; at = experience->arrivals[at].older) {
            self->entrances[at].from = counts->state;
        }
        if (origin != PPR_ORIGIN_LOADED && counts->rewards > 0) {
            note(agent, counts, counts->mean, (double)counts->rewards);
        }
    }
    link_entrances(agent);
    if (origin != PPR_ORIGIN_LOADED) {
        set_limits(agent);
        start_afresh(agent);
    }
    return PPR_OK;
}

static ppr_status begin_episode(const ppr_agent *agent) {
    if (((own *)agent->own)->facts[UNSETTLED] != 0) {
        plan_all(agent);
    }
    return PPR_OK;
}

static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    const own *self = agent->own;
    const bool unknown = back_up(agent, state, self->scores) == optimism(agent);
    choice->scores = self->scores;
    choice->reason = unknown ? PPR_REASON_EXPLORATION : PPR_REASON_OWN;
    return PPR_OK;
}

static ppr_status update(const ppr_agent *agent, const ppr_transition *transition) {
    own *self = agent->own;
    const bool loops = ppr_outlook_see(agent, &self->outlook, transition);
    const size_t pair = (size_t)transition->state * agent->actions + transition->action;
    if (self->linked < agent->experience->arrival_count) {
        self->entrances[self->linked].from = transition->state;
        link_entrances(agent);
    }
    note(agent, ppr_outlook_counts(agent, &self->outlook, pair), transition->reward, 1);
    if (set_limits(agent) || loops) {
        start_afresh(agent);
    } else {
        enqueue(agent, transition->state);
        spread(agent, STEP_BACKUPS);
    }
    return PPR_OK;
}

static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    back_up(agent, state, q);
    return PPR_OK;
}

/* Optimism is how it explores, so only known pairs are advised. */
static ppr_status advise(const ppr_agent *agent, uint32_t state, double *scores) {
    back_up(agent, state, scores);
    for (uint32_t action = 0; action < agent->actions; action++) {
        scores[action] = scores[action] < optimism(agent) ? scores[action] : NAN;
    }
    return PPR_OK;
}

const ppr_method ppr_method_rmax = {
    .size = sizeof(ppr_method),
    .name = "rmax",
    .summary = "R-max from scratch",
    .parameters = parameters,
    .own_size = sizeof(own),
    .attach = attach,
    .reserve = reserve,
    .begin_episode = begin_episode,
    .choose = choose,
    .update = update,
    .update_part = update,
    .values = values,
    .advise = advise,
    .flags = PPR_METHOD_THREAD_SAFE | PPR_METHOD_EXPERIENCE,
};
