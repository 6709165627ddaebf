/* Choosing the source with the least estimated difference, or giving up on them all. It reads all
 * the counts, so it is done ever more rarely. */
#include "learn/seapot/seapot.h"

#include <string.h>

/* A source is not judged wrong before this many pairs have been tried, or steps taken. */
constexpr double FEWEST_PAIRS = 20;
constexpr double FEWEST_STEPS = 100;

static void measure_world(const seapot *self) {
    const ppr_experience *experience = self->agent->experience;
    seapot_notes *notes = self->notes;
    double least = self->shared->least_reward;
    double most = self->shared->most_reward;
    bool varied = false;
    for (uint32_t i = 0; i < experience->pair_count; i++) {
        const ppr_pair_counts *seen = &experience->pairs[i];
        least = seen->rewards > 0 && seen->mean < least ? seen->mean : least;
        most = seen->rewards > 0 && seen->mean > most ? seen->mean : most;
        varied |= seen->squares > 0 || seapot_forked(self, seen);
    }
    const uint64_t horizon = self->agent->domain->horizon;
    const double reach = fmin(self->shared->reach, horizon > 0 ? (double)horizon : INFINITY);
    notes->noise = ppr_reward_noise(experience);
    notes->chancy = varied;
    notes->most_reward = most;
    notes->spread = seapot_spread(least, most);
    notes->hope = fmax(most, 0) * reach + notes->spread;
}

/* Lists the tallies, those that contradict the present source first: they soon rule out others like
 * it. Returns how many those are. */
static uint32_t list_tallies(const seapot *self) {
    const ppr_experience *experience = self->agent->experience;
    uint32_t front = 0;
    uint32_t back = experience->pair_count;
    for (uint32_t i = 0; i < experience->pair_count; i++) {
        const bool changed = seapot_changed(self, seapot_pair(self, &experience->pairs[i]));
        self->tallies[changed ? front++ : --back] = i;
    }
    return front;
}

/* A source's estimated difference over the first `count` tallies, reward differences included; or
 * any sum from `bound` up. */
static double difference(const seapot *self, uint32_t source, uint32_t count, double bound) {
    const ppr_experience *experience = self->agent->experience;
    const ppr_doubt doubt = seapot_doubt(self);
    double sum = 0;
    for (uint32_t i = 0; i < count && sum < bound; i++) {
        const ppr_gap gap = ppr_gap_seen(&self->shared->sources[source].model, experience,
                                         &experience->pairs[self->tallies[i]], doubt);
        sum += seapot_weigh_gap(gap, self->notes->spread);
    }
    return sum;
}

/* Noise can hide for long that each single pair pays otherwise. So all the rewards seen are
 * regressed on those that the source foretold. It does not pay if the slope is not clearly above 0,
 * and either that or the sum earned is clearly less than `share` of what it should be. */
static bool does_not_pay(const seapot *self, const seapot_source *source, double share) {
    const ppr_experience *experience = self->agent->experience;
    double count = 0;
    double mean_foretold = 0;
    double mean_seen = 0;
    double squares = 0;
    double products = 0;
    for (uint32_t i = 0; self->notes->noise > 0 && i < experience->pair_count; i++) {
        const ppr_pair_counts *seen = &experience->pairs[i];
        const double weight = (double)seen->rewards;
        if (weight > 0) {
            const double foretold =
                ppr_predict_reward(&source->model, seapot_pair(self, seen), nullptr);
            const double offset = foretold - mean_foretold;
            count += weight;
            mean_foretold += offset * weight / count;
            mean_seen += (seen->mean - mean_seen) * weight / count;
            squares += weight * offset * (foretold - mean_foretold);
            products += weight * offset * (seen->mean - mean_seen);
        }
    }
    const double slope_margin = 2 * sqrt(self->notes->noise * squares);
    const double sum_margin = 2 * sqrt(self->notes->noise * count);
    const double promised = count * (mean_foretold - source->usual_reward);
    const double earned = count * (mean_seen - source->usual_reward);
    return share > 0 && products <= slope_margin &&
           (products + slope_margin < share * squares ||
            (promised > sum_margin && earned + sum_margin < share * promised));
}

/* Whether the source sees nothing to gain where the learner has been, and next to nothing to lose
 * where it began. It may never be contradicted, and yet it is of no use. */
static bool only_idles(const seapot *self) {
    const ppr_experience *experience = self->agent->experience;
    bool idles = experience->pair_count > 0 &&
                 seapot_promise(self, experience->pairs[0].state) > -0.02 * self->notes->spread;
    for (uint32_t i = 0; idles && i < experience->pair_count; i++) {
        idles = seapot_promise(self, experience->pairs[i].state) <= 0;
    }
    return idles;
}

/* `least` is the closest source's difference. */
static bool should_give_up(const seapot *self, double least) {
    const ppr_agent *agent = self->agent;
    const seapot_source *source = self->source;
    const size_t pairs = ppr_domain_pairs(agent->domain);
    const double tried = agent->experience->pair_count;
    const double share = agent->parameters[GIVE_UP];
    const bool knows_nothing = source->model.table.first[0] == source->model.table.first[pairs];
    const bool fair = tried >= FEWEST_PAIRS || self->notes->steps >= FEWEST_STEPS;
    const bool idle = share < 1 && self->notes->steps >= FEWEST_STEPS && only_idles(self);
    return knows_nothing || idle || (fair && least > share * tried) ||
           does_not_pay(self, source, 1 - share);
}

/* Judges every pair against the source anew, and plans from the source's values. */
static void start_over(seapot *self) {
    const ppr_agent *agent = self->agent;
    const ppr_experience *experience = agent->experience;
    const bool given_up = self->notes->given_up != 0;
    bool changed = given_up;
    memcpy(self->values, self->source->values, agent->states * sizeof *self->values);
    memset(self->abandoned, given_up ? 0 : 0xFF, agent->states * sizeof *self->abandoned);
    memset(self->residuals, 0, PPR_CHANGE_WINDOW * sizeof *self->residuals);
    for (uint32_t state = 0; given_up && state < agent->states; state++) {
        self->values[state] = self->notes->hope;
    }
    for (uint32_t i = 0; i < experience->pair_count; i++) {
        const ppr_pair_counts *seen = &experience->pairs[i];
        self->marks[seapot_pair(self, seen)] = PPR_NONE;
        ppr_seapot_judge(self, seen);
        changed |= seapot_changed(self, seapot_pair(self, seen));
        if (ppr_predictor_ends(&self->source->model, seen->state)) {
            self->abandoned[seen->state] = 0;
        }
    }
    if (changed) {
        ppr_seapot_solve_all(self);
    }
}

void ppr_seapot_review(seapot *self, bool afresh) {
    const ppr_agent *agent = self->agent;
    seapot_notes *notes = self->notes;
    const seapot_notes before = *notes;
    const uint32_t former = *self->chosen;
    const uint32_t tried = agent->experience->pair_count;
    measure_world(self);
    const uint32_t contradicted = list_tallies(self);
    double least = difference(self, former, afresh ? tried : contradicted, INFINITY);
    for (uint32_t source = 0; source < self->shared->count; source++) {
        const double other = source != former ? difference(self, source, tried, least) : least;
        *self->chosen = other < least ? source : *self->chosen;
        least = fmin(least, other);
    }
    self->source = &self->shared->sources[*self->chosen];
    notes->given_up = should_give_up(self, least);
    notes->changes = 0;
    notes->changes_due = fmax(contradicted / 4.0, 1);
    notes->steps_due = 2 * notes->steps + 16;
    const bool rehoped = notes->given_up != 0 && notes->hope > before.hope;
    if (afresh || rehoped || notes->given_up != before.given_up || notes->chancy != before.chancy ||
        (*self->chosen != former && notes->given_up == 0)) {
        start_over(self);
    }
}
