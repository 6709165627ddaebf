/* A hash table from 64-bit keys to indices. A zeroed struct is an empty one. */
#pragma once

#include "base/pool.h"

typedef struct ppr_map_slot {
    uint64_t key;
    uint32_t value;
    bool used;
} ppr_map_slot;

typedef struct ppr_map {
    ppr_map_slot *slots;
    size_t mask;
} ppr_map;

/* Makes room for `count` keys in all. On failure the map is as it was. */
[[nodiscard]] ppr_status ppr_map_reserve(ppr_pool *pool, ppr_map *map, size_t count);

/* The slot that has `key`, or the unused one where it belongs. Room must have been reserved. The
 * newest key can be taken out again by marking its slot unused. */
static inline ppr_map_slot *ppr_map_slot_of(const ppr_map *map, uint64_t key) {
    const uint64_t mixed = (key ^ (key >> 29U)) * UINT64_C(0x9E3779B97F4A7C15);
    size_t at = (size_t)(mixed >> 32U) & map->mask;
    while (map->slots[at].used && map->slots[at].key != key) {
        at = (at + 1) & map->mask;
    }
    return &map->slots[at];
}

/* The value at `key`, or PPR_NONE. */
static inline uint32_t ppr_map_find(const ppr_map *map, uint64_t key) {
    const ppr_map_slot *slot = map->slots != nullptr ? ppr_map_slot_of(map, key) : nullptr;
    return slot != nullptr && slot->used ? slot->value : PPR_NONE;
}
