/* The insides of a library. */
#pragma once

#include "mdp/domain.h"
#include "transfer/store.h"

struct ppr_library {
    ppr_handle handle;
    const ppr_method *method; /* Built in, or kept alive by the handle's context. */
    const char *resolved;     /* The method with every parameter written out. */
    ppr_store store;
    ppr_agent agent; /* The library's part of the view; each learner starts from a copy. */
};

/* Makes a library with an empty store, copying `parameters` and `resolved`. */
[[nodiscard]] ppr_status ppr_library_new(ppr_context *ctx, const ppr_domain *domain,
                                         const ppr_variables *variables, const ppr_method *method,
                                         const double *parameters, const char *resolved,
                                         ppr_library **library);

/* Runs the method's `open`, once the store is filled. The library is read-only after it. */
[[nodiscard]] ppr_status ppr_library_open(ppr_library *library);

uint32_t ppr_parameter_count(const ppr_method *method);
