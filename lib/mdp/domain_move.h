/* Finding one domain's states and actions in another, by their definitions. */
#pragma once

#include "mdp/domain.h"

/* Where each old state and action is in the new domain. No two are in the same place. */
typedef struct ppr_places {
    uint32_t *state;
    uint32_t *action;
} ppr_places;

/* Fails with PPR_ERROR_MISMATCH, naming what has no place. The arrays are from `pool`. */
[[nodiscard]] ppr_status ppr_places_find(ppr_pool *pool, const ppr_domain *from,
                                         const ppr_domain *to, ppr_places *places);

/* The name that is exactly `name`, or PPR_NONE. */
uint32_t ppr_place_of(const ppr_names *names, const char *name);
