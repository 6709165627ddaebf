#include "transfer/library.h"

#include "base/context.h"
#include "mdp/domain_save.h"
#include "transfer/partitions_save.h"
#include "transfer/store_save.h"

#include <string.h>

uint32_t ppr_parameter_count(const ppr_method *method) {
    uint32_t count = 0;
    while (method->parameters != nullptr && method->parameters[count] != nullptr) {
        count++;
    }
    return count;
}

static void finish(void *self) {
    const ppr_library *library = self;
    ppr_release(library->store.partitions);
    ppr_release(library->agent.variables);
    ppr_release(library->agent.domain);
}

ppr_status ppr_library_new(ppr_context *ctx, const ppr_domain *domain,
                           const ppr_variables *variables, const ppr_method *method,
                           const double *parameters, const char *resolved, ppr_library **library) {
    ppr_library *made = nullptr;
    TRY(NEW_HANDLE(ctx, made, finish));
    ppr_pool *pool = &made->handle.pool;
    made->method = method;
    made->resolved = ppr_pool_string(pool, resolved, strlen(resolved));
    made->store = (ppr_store){.pool = pool, .pairs = ppr_domain_pairs(domain), .building = true};
    made->agent = (ppr_agent){.size = sizeof made->agent,
                              .user = method->user,
                              .context = ctx,
                              .domain = ppr_retain(domain->bare),
                              .variables = ppr_retain(variables),
                              .available = domain->bare->available,
                              .store = &made->store,
                              .discount = domain->discount,
                              .states = domain->states,
                              .actions = domain->actions};
    made->agent.parameters = COPY(pool, parameters, ppr_parameter_count(method));
    made->agent.shared = ppr_pool_take(pool, 1, method->shared_size);
    return HAND_OVER(ppr_pool_check(pool), made, library);
}

ppr_status ppr_put_library(ppr_encoder *out, const void *handle) {
    const ppr_library *library = handle;
    REQUIRE(out->ctx, library);
    ppr_put_text(out, library->resolved);
    ppr_put_definitions(out, library->agent.domain);
    ppr_put_variables(out, library->agent.variables);
    ppr_put_partitions_of(out, library->agent.domain, library->store.partitions);
    return ppr_put_store(out, &library->store, false);
}

ppr_status ppr_library_reopen(ppr_library *library, uint64_t hash) {
    library->hash = hash;
    library->store.building = false;
    library->agent.partitions = library->store.partitions;
    ppr_clear_error(library->agent.context);
    return library->method->open != nullptr ? library->method->open(&library->agent) : PPR_OK;
}

ppr_status ppr_library_open(ppr_library *library) {
    TRY(ppr_library_reopen(library, 0));
    return ppr_encode_hash(library->agent.context, PPR_SAVED_LIBRARY, ppr_put_library, library,
                           &library->hash);
}

void ppr_library_free(ppr_library *library) {
    ppr_release(library);
}

const char *ppr_library_method(const ppr_library *library) {
    return library != nullptr ? library->resolved : nullptr;
}

const ppr_domain *ppr_library_domain(const ppr_library *library) {
    return library != nullptr ? library->agent.domain : nullptr;
}

const ppr_variables *ppr_library_variables(const ppr_library *library) {
    return library != nullptr ? library->agent.variables : nullptr;
}

const ppr_partitions *ppr_library_partitions(const ppr_library *library) {
    return library != nullptr ? library->store.partitions : nullptr;
}
