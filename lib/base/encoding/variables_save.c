#include "base/encoding/decoder.h"
#include "base/encoding/encoder.h"

void ppr_put_names(ppr_encoder *out, const ppr_names *names) {
    ppr_put_number(out, names->count);
    for (uint32_t i = 0; i < names->count; i++) {
        ppr_put_text(out, names->items[i]);
    }
}

void ppr_put_variables(ppr_encoder *out, const ppr_variables *variables) {
    ppr_put_number(out, ppr_variables_count(variables));
    for (uint32_t i = 0; i < ppr_variables_count(variables); i++) {
        const ppr_definition *variable = &variables->items[i];
        ppr_put_text(out, variable->name);
        ppr_put_number(out, variable->may_be_missing);
        ppr_put_names(out, &variable->labels);
        if (variable->numeric) {
            ppr_put_number(out, variable->edge_count);
            ppr_put_array(out, PPR_ITEM_REAL, variable->edges, variable->edge_count);
        }
    }
}

static ppr_status get_variable(ppr_decoder *in, ppr_variables *variables) {
    const char *name = ppr_get_text(in);
    const uint32_t flags = ppr_get_flag(in) ? PPR_MAY_BE_MISSING : 0;
    uint32_t count = 0;
    const char **labels = ppr_get_names(in, &count);
    TRY(in->status);
    if (count > 0) {
        return ppr_variables_add_nominal(variables, name, labels, count, flags);
    }
    count = ppr_get_count(in, 1, "a number of bin edges");
    const double *edges = ppr_get_array(in, &in->scratch, PPR_ITEM_REAL, count);
    TRY(in->status);
    return ppr_variables_add_numeric(variables, name, edges, count, flags);
}

ppr_status ppr_get_variables(ppr_decoder *in, const ppr_variables **variables) {
    const uint32_t count = ppr_get_count(in, 5, "a number of variables");
    TRY(in->status);
    ppr_variables *made = nullptr;
    TRY(ppr_variables_new(in->ctx, &made));
    TRY(ppr_decoder_hold(in, made));
    for (uint32_t i = 0; i < count; i++) {
        TRY(get_variable(in, made));
    }
    *variables = made;
    return PPR_OK;
}
