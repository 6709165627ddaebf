/* Saving a library. Loading one needs its method, which is why this file is among the methods. */
#include "learn/methods.h"
#include "mdp/domain_save.h"
#include "transfer/partitions_save.h"
#include "transfer/store_save.h"

#include <ppr/save.h>

static ppr_status get_library(ppr_decoder *in, const void *, const void **handle) {
    const char *method = ppr_get_text(in);
    const ppr_domain *domain = nullptr;
    const ppr_variables *features = nullptr;
    const ppr_partitions *partitions = nullptr;
    TRY(ppr_get_definitions(in, &domain));
    TRY(ppr_get_variables(in, &features));
    TRY(ppr_get_partitions_of(in, domain, features, &partitions));
    ppr_library *library = nullptr;
    /* The method, or a parameter, may be a user's own or a later version's. */
    const ppr_status status = ppr_library_for(in->ctx, domain, features, method, &library);
    TRY(status == PPR_ERROR_INVALID ? PPR_ERROR_UNSUPPORTED : status);
    TRY(ppr_decoder_hold(in, library));
    TRY(ppr_store_keep_partitions(&library->store, partitions));
    TRY(ppr_get_store(in, &library->store, false));
    const uint32_t arrays = library->store.count;
    TRY_AT(in->ctx, ppr_library_reopen(library, in->checksum), "method '%s'",
           library->method->name);
    *handle = library;
    return ppr_store_check_whole(&library->store, arrays);
}

ppr_status ppr_library_save(ppr_context *context, const ppr_library *library, const char *path) {
    return ppr_encode_file(context, PPR_SAVED_LIBRARY, ppr_put_library, library, path);
}

ppr_status ppr_library_load(ppr_context *context, const char *path, ppr_library **library) {
    return ppr_decode_file(context, PPR_SAVED_LIBRARY, get_library, nullptr, path, (void *)library);
}

ppr_status ppr_library_to_bytes(ppr_context *context, const ppr_library *library, void *buffer,
                                size_t capacity, size_t *needed) {
    return ppr_encode_bytes(context, PPR_SAVED_LIBRARY, ppr_put_library, library, buffer, capacity,
                            needed);
}

ppr_status ppr_library_from_bytes(ppr_context *context, const void *bytes, size_t length,
                                  ppr_library **library) {
    return ppr_decode_bytes(context, PPR_SAVED_LIBRARY, get_library, nullptr, bytes, length,
                            (void *)library);
}
