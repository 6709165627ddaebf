/* A first look at the logs: whose they are, how episodes end, and which rewards are missing. */
#include "base/context.h"
#include "base/random.h"
#include "eval/off_policy.h"

/* Enough people to measure a ratio of variances. */
constexpr uint32_t MOST_PROBES = 256;

/* Steps stop counting once cut-offs have left this share of episodes, or the discount this share
 * of a reward. Otherwise one long episode would speak for all. */
constexpr double LEAST_FOLLOWED = 0.25;
constexpr double LEAST_DISCOUNT = 1e-6;

/* How many rows at one step of their episodes had each ppr_ending. */
typedef struct endings {
    double count[PPR_CUT_OFF + 1];
} endings;

static ppr_status deal_people(ppr_study *study) {
    const ppr_tasks *tasks = study->tasks;
    study->people = NEW(&study->pool, ppr_person, tasks->names.count);
    TRY(ppr_pool_check(&study->pool));
    ppr_random random = ppr_random_start(study->options.seed);
    uint32_t count = 0;
    for (uint32_t task = 0; task < tasks->names.count; task++) {
        if (tasks->items[task].log.rows > 0) {
            const uint32_t place = ppr_random_below(&random, count + 1);
            study->people[count++] = study->people[place];
            study->people[place] = (ppr_person){.log = &tasks->items[task].log, .task = task};
        }
    }
    if (count < 2) {
        return INVALID(study->pool.ctx,
                       "an evaluation holds people out, so it needs the logs of at least 2; "
                       "there %s",
                       count == 0 ? "are none" : "is 1");
    }
    const uint32_t folds = count < study->options.folds ? count : study->options.folds;
    study->result.people = count;
    study->result.folds = folds;
    study->probes = count < MOST_PROBES ? count : MOST_PROBES;
    study->folds = NEW(&study->pool, ppr_fold, folds);
    for (uint32_t i = 0; i < count; i++) {
        study->people[i].fold = i % folds;
        study->people[i].advice = NEW(&study->pool, uint32_t *, folds);
    }
    return ppr_pool_check(&study->pool);
}

/* Counts into `rows` and `study->rewarded` by pair, and into `steps` by step. */
static void count_rows(ppr_study *study, ppr_person *person, double *rows, endings *steps) {
    const ppr_steps *log = person->log;
    for (size_t row = 0, step = 0; row < log->rows; row++) {
        const size_t pair = ppr_study_pair(study, log, row);
        rows[pair]++;
        if (!isnan(log->reward[row])) {
            study->rewarded[pair]++;
            ppr_sample_add(&person->rewards, log->reward[row]);
        }
        study->result.overridden += log->probability == nullptr || isnan(log->probability[row]);
        person->episodes += step == 0;
        const int32_t ending = ppr_study_ending(study, log, row, step);
        steps[step].count[ending]++;
        step = ending == PPR_CONTINUES ? step + 1 : 0;
    }
    study->result.decisions += log->rows;
    study->result.episodes += person->episodes;
    study->result.unrewarded += log->rows - person->rewards.count;
}

static double share_followed(const endings *at) {
    const double going = at->count[PPR_CONTINUES];
    return going > 0 ? going / (going + at->count[PPR_CUT_OFF]) : 0;
}

/* Cut-offs are censoring, and are measured as by Kaplan and Meier. */
static ppr_status measure_episodes(ppr_study *study, const endings *steps) {
    const double discount = study->domain->discount;
    size_t count = 0;
    double followed = 1;
    double worth = 1;
    while (followed >= LEAST_FOLLOWED && worth >= LEAST_DISCOUNT) {
        followed *= share_followed(&steps[count++]);
        worth *= discount;
    }
    study->result.steps = count;
    study->followed = NEW(&study->pool, double, count);
    study->to_come = NEW(&study->pool, double, count + 1);
    TRY(ppr_pool_check(&study->pool));
    for (size_t step = count; step-- > 0;) {
        const double *rows = steps[step].count;
        const double alive = rows[PPR_CONTINUES] + rows[PPR_CUT_OFF];
        study->followed[step] = share_followed(&steps[step]);
        study->to_come[step] =
            1 + discount * alive / (alive + rows[PPR_TERMINAL]) * study->to_come[step + 1];
    }
    return PPR_OK;
}

ppr_status ppr_study_survey(ppr_study *study) {
    ppr_pool *pool = &study->pool;
    const ppr_evaluation *result = &study->result;
    TRY(deal_people(study));
    const size_t pairs = ppr_domain_pairs(study->domain);
    study->rewarded = NEW(pool, double, pairs);
    double *rows = NEW(pool, double, pairs);
    endings *steps = NEW(pool, endings, 1);
    TRY(ppr_pool_check(pool));
    for (uint32_t i = 0; i < result->people; i++) {
        TRY(ppr_progress(pool->ctx, "surveying logs", i, result->people));
        TRY(GROW(pool, steps, result->discount > 0 ? study->people[i].log->rows : 1));
        count_rows(study, &study->people[i], rows, steps);
    }
    if (result->overridden == result->decisions) {
        return INVALID(pool->ctx, "an evaluation needs the probability of each action taken, and "
                                  "no row of the logs has one");
    }
    if (result->unrewarded == result->decisions) {
        return INVALID(pool->ctx, "an evaluation needs rewards, and no row of the logs has one");
    }
    for (size_t pair = 0; pair < pairs; pair++) {
        study->rewarded[pair] = rows[pair] > 0 ? study->rewarded[pair] / rows[pair] : 1;
    }
    TRY(measure_episodes(study, steps));
    ppr_pool_release(pool, rows);
    ppr_pool_release(pool, steps);
    return PPR_OK;
}
