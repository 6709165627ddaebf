/* Saving domains: their definitions, and their models. */
#pragma once

#include "base/encoding/decoder.h"
#include "base/encoding/encoder.h"
#include "base/map.h"
#include "mdp/domain.h"

/* The definitions alone; they are read back as a bare domain. */
void ppr_put_definitions(ppr_encoder *out, const ppr_domain *domain);
[[nodiscard]] ppr_status ppr_get_definitions(ppr_decoder *in, const ppr_domain **bare);

/* The parts of models that have been written so far, so that a shared one is written once. */
typedef struct ppr_parts_written {
    ppr_pool pool;
    ppr_map by_address;
    uint32_t count;
} ppr_parts_written;

/* Those that have been read so far. A zeroed struct has none. */
typedef struct ppr_parts_read {
    struct ppr_model_part *items;
    uint32_t count;
} ppr_parts_read;

/* A whole domain. It fails with PPR_ERROR_UNSUPPORTED for a simulator. */
[[nodiscard]] ppr_status ppr_put_model(ppr_encoder *out, ppr_parts_written *parts,
                                       const ppr_domain *model);
[[nodiscard]] ppr_status ppr_get_model(ppr_decoder *in, ppr_parts_read *parts,
                                       const ppr_domain **model);
