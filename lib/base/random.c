#include "base/random.h"

#include "base/handle.h"
#include "base/hash.h"

#include <math.h>

typedef struct owned_stream {
    ppr_handle handle;
    ppr_random random;
} owned_stream;

uint64_t ppr_seed_split(uint64_t seed, uint64_t key) {
    unsigned char bytes[16];
    for (unsigned i = 0; i < 8; i++) {
        bytes[i] = (unsigned char)(seed >> (8 * i));
        bytes[8 + i] = (unsigned char)(key >> (8 * i));
    }
    return ppr_hash(bytes, sizeof bytes, 0);
}

ppr_random ppr_random_start(uint64_t seed) {
    ppr_random random;
    for (uint64_t i = 0; i < 4; i++) {
        random.word[i] = ppr_seed_split(seed, ~i);
    }
    return random;
}

ppr_status ppr_random_new(ppr_context *context, uint64_t seed, ppr_random **random) {
    REQUIRE(context, random);
    owned_stream *owned = nullptr;
    TRY(NEW_HANDLE(context, owned, nullptr));
    owned->random = ppr_random_start(seed);
    *random = &owned->random;
    return PPR_OK;
}

void ppr_random_free(ppr_random *random) {
    if (random != nullptr) {
        ppr_release((char *)random - offsetof(owned_stream, random));
    }
}

double ppr_random_uniform(ppr_random *random) {
    return ppr_random_unit(random);
}

uint32_t ppr_random_below(ppr_random *random, uint32_t bound) {
    return bound > 0 ? (uint32_t)(ppr_random_bits(random) % bound) : 0;
}

/* Box and Muller's transform. Its second value is dropped, so a stream has no hidden state. */
double ppr_random_normal(ppr_random *random) {
    const double radius = sqrt(-2 * log(1 - ppr_random_unit(random)));
    return radius * cos(2 * M_PI * ppr_random_unit(random));
}
