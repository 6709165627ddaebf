/* Saving the partition set that a library or a task set may have. */
#pragma once

#include "base/encoding/decoder.h"
#include "base/encoding/encoder.h"
#include "transfer/partitions.h"

/* `set` may be null. `domain` and `features` are its owner's, which are saved before it. */
void ppr_put_partitions_of(ppr_encoder *out, const ppr_domain *domain, const ppr_partitions *set);
[[nodiscard]] ppr_status ppr_get_partitions_of(ppr_decoder *in, const ppr_domain *domain,
                                               const ppr_variables *features,
                                               const ppr_partitions **set);
