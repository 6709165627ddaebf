/* The model behind the doubly robust estimate. It is there to take noise out, chiefly that of
 * people's differing levels; where it is wrong, the probabilities put the estimate right. */
#include "base/context.h"
#include "eval/off_policy.h"

/* A mean is drawn towards its state's, and that towards 0, as if by this many rows. */
constexpr double PRIOR_ROWS = 2;

/* How far to believe a person's own mean reward, by a one-way analysis of variance. */
static void fit_levels(const ppr_study *study, uint32_t fold, ppr_fold *model) {
    ppr_sample means = {};
    ppr_sample scarcity = {};
    double squares = 0;
    double freedom = 0;
    for (uint32_t i = 0; i < study->result.people; i++) {
        const ppr_sample *rewards = &study->people[i].rewards;
        if (study->people[i].fold != fold && rewards->count > 0) {
            ppr_sample_add(&means, rewards->mean);
            ppr_sample_add(&scarcity, 1 / (double)rewards->count);
            squares += rewards->squares;
            freedom += (double)(rewards->count - 1);
        }
    }
    model->usual_level = means.mean;
    model->prior_rewards = 1e9;
    if (means.count > 1 && freedom > 0) {
        const double within = squares / freedom;
        const double between = means.squares / (double)(means.count - 1) - within * scarcity.mean;
        model->prior_rewards = between > 0 ? fmin(fmax(within / between, 1e-9), 1e9) : 1e9;
    }
}

/* Adds what a person's rewards and returns had beyond their level. */
static void add_person(const ppr_study *study, const ppr_person *person, ppr_fold *model,
                       double *rewards, double *returns) {
    const ppr_steps *log = person->log;
    const double discount = study->domain->discount;
    const double count = (double)person->rewards.count;
    const double level = ppr_fold_level(model, count * person->rewards.mean, count);
    for (size_t first = 0, length = 0; first < log->rows; first += length) {
        int32_t ending = PPR_CONTINUES;
        for (length = 0; ending == PPR_CONTINUES; length++) {
            ending = ppr_study_ending(study, log, first + length, length);
        }
        size_t step = length < study->result.steps ? length : study->result.steps;
        double onward = ending == PPR_TERMINAL ? 0 : level * study->to_come[step];
        while (step-- > 0) {
            const size_t pair = ppr_study_pair(study, log, first + step);
            const double reward = log->reward[first + step];
            onward = (isnan(reward) ? level : reward) + discount * onward;
            if (!isnan(reward)) {
                model->reward[pair] += reward - level;
                rewards[pair]++;
            }
            if (!isnan(reward) || ending != PPR_TERMINAL || step + 1 < length) {
                model->onward[pair] += onward - level * study->to_come[step];
                returns[pair]++;
            }
        }
    }
}

/* Turns one state's sums into means, and returns the state's own. */
static double average(double *sums, const double *counts, uint32_t actions) {
    double sum = 0;
    double count = PRIOR_ROWS;
    for (uint32_t action = 0; action < actions; action++) {
        sum += sums[action];
        count += counts[action];
    }
    for (uint32_t action = 0; action < actions; action++) {
        sums[action] = (sums[action] + PRIOR_ROWS * sum / count) / (counts[action] + PRIOR_ROWS);
    }
    return sum / count;
}

ppr_status ppr_study_fit(ppr_study *study, uint32_t fold) {
    ppr_pool *pool = &study->pool;
    ppr_fold *model = &study->folds[fold];
    const uint32_t actions = study->domain->actions;
    const size_t pairs = ppr_domain_pairs(study->domain);
    model->reward = NEW(pool, double, pairs);
    model->onward = NEW(pool, double, pairs);
    model->state_onward = NEW(pool, double, study->domain->states);
    double *rewards = NEW(pool, double, pairs);
    double *returns = NEW(pool, double, pairs);
    TRY(ppr_pool_check(pool));
    fit_levels(study, fold, model);
    for (uint32_t i = 0; i < study->result.people; i++) {
        if (study->people[i].fold != fold) {
            TRY(ppr_progress(pool->ctx, "modelling rewards", i, study->result.people));
            add_person(study, &study->people[i], model, rewards, returns);
        }
    }
    for (size_t state = 0; state < study->domain->states; state++) {
        const size_t pair = state * actions;
        average(&model->reward[pair], &rewards[pair], actions);
        model->state_onward[state] = average(&model->onward[pair], &returns[pair], actions);
    }
    ppr_pool_release(pool, rewards);
    ppr_pool_release(pool, returns);
    return PPR_OK;
}
