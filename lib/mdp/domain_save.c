/* Saving a domain's definitions. */
#include "mdp/domain_save.h"

#include <math.h>

void ppr_put_definitions(ppr_encoder *out, const ppr_domain *domain) {
    const ppr_domain *bare = domain->bare;
    ppr_put_variables(out, bare->variables);
    ppr_put_number(out, bare->states);
    ppr_put_names(out, &bare->state_names);
    ppr_put_names(out, &bare->action_names);
    ppr_put_real(out, bare->discount);
    ppr_put_number(out, bare->horizon);
    ppr_put_optional(out, PPR_ITEM_FLAG, bare->available, ppr_domain_pairs(bare));
    ppr_put_number(out, bare->state_feature_count);
    ppr_put_array(out, PPR_ITEM_REAL, bare->state_features,
                  (size_t)bare->states * bare->state_feature_count);
    ppr_put_number(out, bare->start_count);
    ppr_put_array(out, PPR_ITEM_INDEX, bare->start_state, bare->start_count);
    ppr_put_array(out, PPR_ITEM_REAL, bare->start_chance, bare->start_count);
}

/* The constructor would rescale the chances, and so might change their last bits. */
static ppr_status get_starts(ppr_decoder *in, ppr_domain *bare) {
    const uint32_t count = ppr_get_below(in, bare->states + 1, "the start states");
    const uint32_t *states = ppr_get_array(in, &bare->handle.pool, PPR_ITEM_INDEX, count);
    const double *chances = ppr_get_array(in, &bare->handle.pool, PPR_ITEM_REAL, count);
    TRY(in->status);
    bool sound = true;
    double sum = 0;
    for (uint32_t i = 0; sound && i < count; i++) {
        sound = states[i] < bare->states && (i == 0 || states[i] > states[i - 1]) && chances[i] > 0;
        sum += chances[i];
    }
    TRY(ppr_expect(in, sound && fabs(sum - 1) <= PPR_SUM_TOLERANCE, "the start states"));
    bare->start_count = count;
    bare->start_state = states;
    bare->start_chance = chances;
    return ppr_domain_sum_starts(bare);
}

ppr_status ppr_get_definitions(ppr_decoder *in, const ppr_domain **bare) {
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof options);
    TRY(ppr_get_variables(in, &options.variables));
    uint32_t named = 0;
    options.states = ppr_get_below(in, PPR_MAX_STATES + 1, "the number of states");
    options.state_names = ppr_get_names(in, &named);
    options.action_names = ppr_get_names(in, &options.actions);
    options.discount = ppr_get_real(in);
    options.horizon = ppr_get_number(in, UINT64_MAX, "the horizon");
    options.available = ppr_get_optional(in, &in->scratch, PPR_ITEM_FLAG,
                                         (uint64_t)options.states * options.actions);
    options.state_feature_count = ppr_get_number(in, PPR_MAX_VARIABLES, "the states' features");
    options.state_features = ppr_get_array(in, &in->scratch, PPR_ITEM_REAL,
                                           options.states * options.state_feature_count);
    TRY(ppr_expect(in, options.states > 0 && (named == 0 || named == options.states),
                   "the number of states"));
    ppr_domain *made = nullptr;
    TRY(ppr_domain_new(in->ctx, &options, nullptr, &made));
    TRY(ppr_decoder_hold(in, made));
    ppr_pool_release(&in->scratch, options.available);
    ppr_pool_release(&in->scratch, options.state_features);
    *bare = made->bare;
    return get_starts(in, (ppr_domain *)made->bare);
}
