/* The task difference of Narayan and Leong. */
#include "mdp/similarity.h"

#include "base/sized.h"

#include <math.h>

static const ppr_similarity_options defaults = {
    .size = sizeof defaults, .significance = 0.001, .least_visits = 1};

void ppr_similarity_options_init(ppr_similarity_options *options, size_t size) {
    ppr_sized_init(options, size, &defaults);
}

void ppr_similarity_init(ppr_similarity *similarity, size_t size) {
    ppr_sized_init(similarity, size, &(ppr_similarity){.size = sizeof *similarity});
}

static ppr_status check_call(ppr_context *ctx, const ppr_domain *source,
                             const ppr_similarity_options *given, const ppr_similarity *similarity,
                             ppr_similarity_options *options) {
    TRY_AT(ctx, ppr_domain_need_table(ctx, source), "the source");
    TRY(ppr_sized_check(ctx, "ppr_similarity", similarity));
    TRY(ppr_sized_read(ctx, "ppr_similarity_options", given, options));
    if (!(options->threshold >= 0 && options->threshold <= 1)) {
        return INVALID(ctx, "the threshold is %g; it must be from 0 to 1", options->threshold);
    }
    if (!(options->significance > 0 && options->significance <= 1)) {
        return INVALID(ctx, "the significance is %g; it must be above 0, up to 1",
                       options->significance);
    }
    return options->least_visits > 0 ? PPR_OK : INVALID(ctx, "least_visits must be at least 1");
}

static bool allows(const ppr_predictor *model, size_t pair) {
    const ppr_rows rows = ppr_predictor_rows(model, pair);
    return rows.first < rows.end;
}

/* Returns the pair's distance. */
static double count_pair(ppr_similarity *sum, ppr_gap gap, double threshold) {
    sum->compared++;
    sum->delta += gap.moves && gap.distance > threshold;
    sum->reward_delta += gap.reward != 0;
    return gap.distance;
}

ppr_status ppr_similarity_of_models(ppr_context *context, const ppr_domain *source,
                                    const ppr_domain *target, const ppr_similarity_options *options,
                                    double *distances, ppr_similarity *similarity) {
    REQUIRE(context, source);
    REQUIRE(context, target);
    ppr_similarity_options chosen = defaults;
    TRY(check_call(context, source, options, similarity, &chosen));
    TRY_AT(context, ppr_domain_need_table(context, target), "the target");
    TRY(ppr_domain_match(context, source, target));
    const ppr_predictor ours = ppr_predictor_of(source);
    const ppr_predictor theirs = ppr_predictor_of(target);
    ppr_similarity sum = {.size = sizeof sum, .coverage = 1};
    for (size_t pair = 0; pair < ppr_domain_pairs(source); pair++) {
        const double distance =
            allows(&ours, pair) || allows(&theirs, pair)
                ? count_pair(&sum, ppr_gap_between(&ours, &theirs, pair), chosen.threshold)
                : NAN;
        if (distances != nullptr) {
            distances[pair] = distance;
        }
    }
    return ppr_sized_write(context, "ppr_similarity", similarity, &sum);
}

static ppr_status check_fit(ppr_context *ctx, const ppr_domain *source,
                            const ppr_experience *target) {
    bool fits = true;
    for (uint32_t i = 0; i < target->pair_count; i++) {
        fits &=
            target->pairs[i].state < source->states && target->pairs[i].action < source->actions;
    }
    for (uint32_t i = 0; i < target->arrival_count; i++) {
        fits &= target->arrivals[i].next < source->states || target->arrivals[i].next == PPR_END;
    }
    return fits ? PPR_OK
                : FAIL(ctx, PPR_ERROR_MISMATCH,
                       "the target's steps go beyond the source's %u states and %u actions",
                       source->states, source->actions);
}

ppr_status ppr_similarity_of_experience(ppr_context *context, const ppr_domain *source,
                                        const ppr_experience *target,
                                        const ppr_similarity_options *options, double *distances,
                                        ppr_similarity *similarity) {
    REQUIRE(context, source);
    ppr_similarity_options chosen = defaults;
    TRY(check_call(context, source, options, similarity, &chosen));
    const ppr_experience nothing = {};
    target = target != nullptr ? target : &nothing;
    TRY(check_fit(context, source, target));
    const ppr_predictor model = ppr_predictor_of(source);
    const ppr_doubt doubt = {-log(chosen.significance), ppr_reward_noise(target)};
    ppr_similarity sum = {.size = sizeof sum};
    double allowed = 0;
    for (size_t pair = 0; pair < ppr_domain_pairs(source); pair++) {
        const uint32_t index = ppr_experience_find(target, (uint32_t)(pair / source->actions),
                                                   (uint32_t)(pair % source->actions));
        const ppr_pair_counts *seen = index != PPR_NONE ? &target->pairs[index] : nullptr;
        const double distance =
            seen != nullptr && seen->moves >= chosen.least_visits
                ? count_pair(&sum, ppr_gap_seen(&model, target, seen, doubt), chosen.threshold)
                : NAN;
        allowed += seen != nullptr || allows(&model, pair);
        if (distances != nullptr) {
            distances[pair] = distance;
        }
    }
    sum.coverage = allowed > 0 ? (double)sum.compared / allowed : 1;
    return ppr_sized_write(context, "ppr_similarity", similarity, &sum);
}
