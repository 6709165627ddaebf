/* Saving counts, in their order, which later sums depend on. */
#pragma once

#include "base/encoding/decoder.h"
#include "base/encoding/encoder.h"
#include "mdp/domain.h"
#include "mdp/experience.h"

void ppr_put_experience(ppr_encoder *out, const ppr_experience *experience);

/* Fills an empty `experience` of `domain`, with memory from `pool`. */
[[nodiscard]] ppr_status ppr_get_experience(ppr_decoder *in, ppr_pool *pool,
                                            const ppr_domain *domain, ppr_experience *experience);

/* Appends a pair with its figures and no arrivals, unless it is there already. There must be room
 * for it, as for an arrival below. */
bool ppr_experience_restore_pair(ppr_experience *experience, const ppr_pair_counts *pair);

/* Likewise appends an arrival of the pair at index `pair`, and counts it among that pair's moves.
 */
bool ppr_experience_restore_arrival(ppr_experience *experience, uint32_t pair,
                                    const ppr_arrival *arrival);
