/* The insides of a library. */
#pragma once

#include "base/encoding/encoder.h"
#include "mdp/domain.h"
#include "transfer/store.h"

struct ppr_library {
    ppr_handle handle;
    const ppr_method *method; /* Built in, or kept alive by the handle's context. */
    const char *resolved;     /* The method with every parameter written out. */
    ppr_store store;
    ppr_agent agent; /* The library's part of the view; each learner starts from a copy. */
    uint64_t hash;   /* Of its contents: the checksum of its saved form. */
};

/* Makes a library with an empty store, copying `parameters` and `resolved`. */
[[nodiscard]] ppr_status ppr_library_new(ppr_context *ctx, const ppr_domain *domain,
                                         const ppr_variables *variables, const ppr_method *method,
                                         const double *parameters, const char *resolved,
                                         ppr_library **library);

/* Runs the method's `open` and works out the hash, once the store is filled. The library is
 * read-only after it. */
[[nodiscard]] ppr_status ppr_library_open(ppr_library *library);

/* The same for a library that was loaded. Its hash stays that of the data it came from, whatever
 * this version would write, so that its saved learners stay its own. */
[[nodiscard]] ppr_status ppr_library_reopen(ppr_library *library, uint64_t hash);

/* Writes a library's contents. */
ppr_put ppr_put_library;

uint32_t ppr_parameter_count(const ppr_method *method);
