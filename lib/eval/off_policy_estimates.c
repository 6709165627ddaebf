/* Weighted importance sampling and the weighted doubly robust estimate, both per decision, with
 * each person's influence on them. */
#include "base/context.h"
#include "eval/off_policy_terms.h"

/* The share of decisions, or of the weights, that may lack support without voiding an estimate. */
constexpr double TOLERANCE = 0.02;

typedef struct weights {
    double sum;
    double squares;
} weights;

typedef struct slot {
    weights all;
    weights seen;
    weights ending;
    double worth;                 /* Its discount. */
    double mean[PPR_ESTIMATORS];  /* A weighted sum, until the slots are closed. */
    double later[PPR_ESTIMATORS]; /* What a unit of weight that ends here takes from later slots. */
} slot;

static void add_weights(weights *to, weights more) {
    to->sum += more.sum;
    to->squares += more.squares;
}

static void add_term(void *user, const ppr_term *term) {
    slot *at = (slot *)user + term->slot;
    const weights own = {term->weight, term->weight * term->weight};
    add_weights(&at->all, own);
    add_weights(&at->seen, (weights){term->seen, term->seen * term->seen});
    if (term->terminal) {
        add_weights(&at->ending, own);
    }
    for (uint32_t by = 0; by < PPR_ESTIMATORS; by++) {
        at->mean[by] += term->weight * term->value[by];
    }
}

/* Turns sums into means and adds them up. A step that no episode reached by the policy's actions
 * is taken as it was logged. */
static void close_slots(ppr_study *study, uint32_t policy, slot *slots, const slot *logged) {
    const size_t last = study->result.steps;
    weights ended = {};
    for (size_t i = 0; i <= last; i++) {
        slot *at = &slots[i];
        add_weights(&at->all, ended);
        add_weights(&at->seen, ended);
        add_weights(&ended, at->ending);
        at->worth = i < 2 ? 1 : slots[i - 1].worth * study->domain->discount;
        for (uint32_t by = 0; by < PPR_ESTIMATORS; by++) {
            at->mean[by] = at->all.sum > 0 ? at->mean[by] / at->all.sum : logged[i].mean[by];
            study->estimates.of[by][policy] += at->worth * at->mean[by];
        }
    }
    for (size_t i = last; i > 0; i--) {
        const slot *at = &slots[i];
        const double share = at->all.sum > 0 ? at->worth / at->all.sum : 0;
        for (uint32_t by = 0; by < PPR_ESTIMATORS; by++) {
            slots[i - 1].later[by] = at->later[by] + share * at->mean[by];
        }
    }
}

/* Kish's effective sample size at each step, and then their harmonic mean under the discount. */
static double effective_size(const ppr_study *study, const slot *slots) {
    double worth = 0;
    double noise = 0;
    for (size_t i = 1; i <= study->result.steps; i++) {
        const weights seen = slots[i].seen;
        worth += slots[i].worth;
        noise += slots[i].worth * (seen.sum > 0 ? seen.squares / seen.sum / seen.sum : 1);
    }
    return worth / noise;
}

/* If the advice could always have been drawn, and the probabilities are true, weights average 1.
 * This is the discounted share of steps at which they are four standard errors from that. */
static double share_unbalanced(const ppr_study *study, const slot *slots) {
    const double episodes = (double)study->result.episodes;
    double worth = 0;
    double unbalanced = 0;
    for (size_t i = 1; i <= study->result.steps; i++) {
        const weights all = slots[i].all;
        const double excess = fabs(all.sum - episodes);
        const double variance = all.squares - 2 * all.sum + episodes;
        worth += slots[i].worth;
        if (excess > TOLERANCE * episodes && excess * excess > 16 * variance) {
            unbalanced += slots[i].worth;
        }
    }
    return unbalanced / worth;
}

/* Counts the decisions at which the advice had no chance, or is known never to get a reward. */
static uint64_t count_untried(const ppr_study *study, const ppr_person *person,
                              const uint32_t *policy, uint64_t *unadvised) {
    const ppr_steps *log = person->log;
    uint64_t untried = 0;
    for (size_t row = 0; policy && log->probability && row < log->rows; row++) {
        const size_t state = log->state[row];
        const uint32_t action = ppr_insisted(policy, log, row);
        *unadvised += policy[state] == PPR_NONE && log->probability[row] < 1;
        untried +=
            action != PPR_NONE && (log->probability[row] == 1 ||
                                   study->rewarded[state * study->domain->actions + action] == 0);
    }
    return untried;
}

static ppr_status estimate_policy(ppr_study *study, uint32_t policy, slot *const *slots) {
    ppr_evaluation *result = &study->result;
    uint32_t people = 0;
    uint64_t untried = 0;
    result->unadvised = 0; /* The personalised policy comes last, and its count stays. */
    for (uint32_t i = 0; i < result->people; i++) {
        TRY(ppr_progress(study->pool.ctx, "weighing decisions", i, result->people));
        const ppr_person *person = &study->people[i];
        const uint32_t *advice = ppr_study_policy(study, person, policy, person->fold);
        ppr_person_terms(study, person, advice, add_term, slots[policy]);
        untried += count_untried(study, person, advice, &result->unadvised);
        people += person->rewards.count > 0;
    }
    close_slots(study, policy, slots[policy], slots[PPR_ESTIMATE_LOGGED]);
    result->effective_size[policy] = effective_size(study, slots[policy]);
    const bool few = result->effective_size[policy] < PPR_FEWEST_MATCHES;
    if (people < PPR_FEWEST_PEOPLE) {
        result->finding[policy] = PPR_FINDING_FEW_PEOPLE;
    } else if (policy == PPR_ESTIMATE_LOGGED) {
        result->finding[policy] = PPR_FINDING_ESTIMATED;
    } else if ((double)untried > TOLERANCE * (double)result->decisions ||
               (!few && share_unbalanced(study, slots[policy]) > TOLERANCE)) {
        result->finding[policy] = PPR_FINDING_UNTRIED;
    } else if (few) {
        result->finding[policy] = PPR_FINDING_FEW_MATCHES;
    }
    return PPR_OK;
}

static void subtract_policies(ppr_figures *figures) {
    for (uint32_t by = 0; by < PPR_ESTIMATORS; by++) {
        double *of = figures->of[by];
        for (uint32_t i = PPR_POLICIES; i < PPR_ESTIMATES; i++) {
            of[i] = of[ppr_first_policy(i)] - of[ppr_second_policy(i)];
        }
    }
}

typedef struct pull {
    const slot *slots;
    double sum[PPR_ESTIMATORS];
} pull;

/* How far the estimates would move if the term were taken out. A probe's term under another fold's
 * policy was never in the sums, and may outweigh them. */
static void add_pull(void *user, const ppr_term *term) {
    pull *self = user;
    const slot *at = &self->slots[term->slot];
    if (term->weight > 0) {
        const double others = at->all.sum - term->weight;
        const double share = others > term->weight ? term->weight / others : 1;
        for (uint32_t by = 0; by < PPR_ESTIMATORS; by++) {
            self->sum[by] += at->worth * share * (term->value[by] - at->mean[by]) -
                             (term->terminal ? term->weight * at->later[by] : 0);
        }
    }
}

/* A person's influence, had they been advised by the libraries of `fold`. */
static ppr_figures influence(const ppr_study *study, const ppr_person *person, uint32_t fold,
                             slot *const *slots) {
    /* Someone with many of the episodes draws the means towards their own, which hides a part. */
    const double leverage = (double)person->episodes / (double)study->result.episodes;
    ppr_figures figures = {};
    for (uint32_t policy = 0; policy < PPR_POLICIES; policy++) {
        pull total = {.slots = slots[policy]};
        ppr_person_terms(study, person, ppr_study_policy(study, person, policy, fold), add_pull,
                         &total);
        for (uint32_t by = 0; by < PPR_ESTIMATORS; by++) {
            figures.of[by][policy] = total.sum[by] / (1 - leverage);
        }
    }
    subtract_policies(&figures);
    return figures;
}

/* Libraries depend on their data, which adds to the variance in two ways. Each fold's people shape
 * the other folds' policies, so the folds' errors are correlated: a jackknife over the policies
 * measures that, and it can at most double the variance. And the library that is built from
 * everyone differs in value from the folds' libraries. It has the data of them all, so it is given
 * the variance of their mean. */
static double instability(const ppr_figures *probes, uint32_t people, uint32_t folds, uint32_t by,
                          uint32_t of) {
    double variance = 0;
    double jackknife = 0;
    for (size_t i = 0; i < people; i++) {
        ppr_sample own = {};
        for (uint32_t fold = 0; fold < folds; fold++) {
            ppr_sample_add(&own, probes[i * folds + fold].of[by][of]);
        }
        variance += own.mean * own.mean + own.squares / folds;
        jackknife += own.squares * (folds - 1) / folds;
    }
    ppr_sample values = {};
    for (uint32_t fold = 0; fold < folds; fold++) {
        double value = 0;
        for (size_t i = 0; i < people; i++) {
            value += probes[i * folds + fold].of[by][of];
        }
        ppr_sample_add(&values, value);
    }
    const double added = fmin(jackknife, variance) + values.squares / (folds - 1) / folds;
    return variance > 0 ? added / variance : 0;
}

static ppr_status measure_instability(ppr_study *study, slot *const *slots) {
    const uint32_t folds = study->result.folds;
    ppr_figures *probes = NEW(&study->pool, ppr_figures, (size_t)study->probes * folds);
    TRY(ppr_pool_check(&study->pool));
    for (size_t i = 0; i < study->probes; i++) {
        TRY(ppr_progress(study->pool.ctx, "comparing folds", i, study->probes));
        for (uint32_t fold = 0; fold < folds; fold++) {
            probes[i * folds + fold] = influence(study, &study->people[i], fold, slots);
        }
    }
    for (uint32_t by = 0; by < PPR_ESTIMATORS; by++) {
        for (uint32_t of = 0; of < PPR_ESTIMATES; of++) {
            study->instability.of[by][of] = instability(probes, study->probes, folds, by, of);
        }
    }
    return PPR_OK;
}

ppr_status ppr_study_estimate(ppr_study *study) {
    const uint32_t people = study->result.people;
    slot *slots[PPR_POLICIES];
    for (uint32_t policy = 0; policy < PPR_POLICIES; policy++) {
        slots[policy] = NEW(&study->pool, slot, study->result.steps + 1);
    }
    study->influence = NEW(&study->pool, ppr_figures, people);
    TRY(ppr_pool_check(&study->pool));
    for (uint32_t policy = 0; policy < PPR_POLICIES; policy++) {
        TRY(estimate_policy(study, policy, slots));
    }
    subtract_policies(&study->estimates);
    for (uint32_t i = 0; i < people; i++) {
        TRY(ppr_progress(study->pool.ctx, "weighing people", i, people));
        study->influence[i] = influence(study, &study->people[i], study->people[i].fold, slots);
    }
    return measure_instability(study, slots);
}
