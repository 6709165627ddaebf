/* XXH64 rather than XXH3: its state and its code are small enough for any device. */
#include "base/encoding/format.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static_assert(sizeof(XXH64_state_t) <= sizeof(ppr_checksum));

static XXH64_state_t state_of(const ppr_checksum *checksum) {
    XXH64_state_t state;
    memcpy(&state, checksum, sizeof state);
    return state;
}

ppr_checksum ppr_checksum_start(void) {
    ppr_checksum checksum = {};
    XXH64_state_t state;
    XXH64_reset(&state, 0);
    memcpy(&checksum, &state, sizeof state);
    return checksum;
}

void ppr_checksum_add(ppr_checksum *checksum, const void *bytes, size_t length) {
    if (bytes == nullptr) {
        return;
    }
    XXH64_state_t state = state_of(checksum);
    XXH64_update(&state, bytes, length);
    memcpy(checksum, &state, sizeof state);
}

uint64_t ppr_checksum_value(const ppr_checksum *checksum) {
    const XXH64_state_t state = state_of(checksum);
    return XXH64_digest(&state);
}
