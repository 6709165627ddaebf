/* A solved domain as CSV. */
#include "base/number.h"
#include "io/field.h"
#include "mdp/domain.h"

#include <ppr/csv.h>

static ppr_status write_state(ppr_pool *pool, char **name, const ppr_domain *domain, uint32_t state,
                              ppr_text *text) {
    size_t size = 0;
    TRY(ppr_domain_state_name(pool->ctx, domain, state, nullptr, 0, &size));
    TRY(GROW(pool, *name, size));
    TRY(ppr_domain_state_name(pool->ctx, domain, state, *name, size, nullptr));
    ppr_csv_write_text(text, *name);
    return PPR_OK;
}

static ppr_status write_rows(ppr_pool *pool, const ppr_domain *domain, const double *values,
                             const uint32_t *policy, ppr_text *text) {
    char *name = nullptr;
    ppr_text_add(text, "state,action,value\n");
    for (uint32_t state = 0; state < domain->states; state++) {
        TRY(write_state(pool, &name, domain, state, text));
        ppr_text_add(text, ",");
        if (policy[state] != PPR_NONE) {
            TRY(ppr_check_index(pool->ctx, "action", policy[state], domain->actions));
            ppr_csv_write_text(text, domain->action_names.items[policy[state]]);
        }
        ppr_text_format(text, ",%s\n", ppr_number_text(values[state]).text);
    }
    return PPR_OK;
}

ppr_status ppr_csv_write_solution(ppr_context *context, const ppr_domain *domain,
                                  const double *values, const uint32_t *policy, char *buffer,
                                  size_t capacity, size_t *needed) {
    REQUIRE(context, context);
    REQUIRE(context, domain);
    REQUIRE(context, values);
    REQUIRE(context, policy);
    ppr_pool pool = {.ctx = context};
    ppr_text text = ppr_text_start(buffer, capacity);
    const ppr_status status = write_rows(&pool, domain, values, policy, &text);
    ppr_pool_clear(&pool);
    return status == PPR_OK ? ppr_text_finish(context, &text, needed) : status;
}
