#include "base/map.h"

ppr_status ppr_map_reserve(ppr_pool *pool, ppr_map *map, size_t count) {
    const size_t least = ppr_times(count / 2 + 1, 3);
    if (map->slots != nullptr && least <= map->mask) {
        return PPR_OK;
    }
    ppr_map larger = {.mask = 7};
    while (larger.mask < least && larger.mask < SIZE_MAX / 4) {
        larger.mask = 2 * larger.mask + 1;
    }
    larger.slots = NEW(pool, ppr_map_slot, larger.mask + 1);
    TRY(ppr_pool_check(pool));
    for (size_t at = 0; map->slots != nullptr && at <= map->mask; at++) {
        if (map->slots[at].used) {
            *ppr_map_slot_of(&larger, map->slots[at].key) = map->slots[at];
        }
    }
    ppr_pool_release(pool, map->slots);
    *map = larger;
    return PPR_OK;
}
