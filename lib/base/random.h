/* Random streams, inline for the inner loops. */
#pragma once

#include <ppr/random.h>

struct ppr_random {
    uint64_t word[4];
};

/* A seed that is unrelated to `seed`, and to that of any other `key`. */
uint64_t ppr_seed_split(uint64_t seed, uint64_t key);

ppr_random ppr_random_start(uint64_t seed);

static inline uint64_t ppr_rotate_left(uint64_t bits, unsigned count) {
    return (bits << count) | (bits >> (64U - count));
}

/* Blackman and Vigna's xoshiro256++. */
static inline uint64_t ppr_random_bits(ppr_random *random) {
    uint64_t *word = random->word;
    const uint64_t bits = ppr_rotate_left(word[0] + word[3], 23) + word[0];
    const uint64_t shifted = word[1] << 17U;
    word[2] ^= word[0];
    word[3] ^= word[1];
    word[1] ^= word[2];
    word[0] ^= word[3];
    word[2] ^= shifted;
    word[3] = ppr_rotate_left(word[3], 45);
    return bits;
}

/* Uniform on [0, 1). */
static inline double ppr_random_unit(ppr_random *random) {
    return (double)(int64_t)(ppr_random_bits(random) >> 11U) * 0x1p-53;
}

/* The item that *unit falls on when chances summing to 1 are laid end to end, never one of chance
 * 0. *unit becomes its distance into that item. */
static inline uint32_t ppr_pick(const double *chances, uint32_t count, double *unit) {
    uint32_t picked = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (*unit < chances[i]) {
            return i;
        }
        picked = chances[i] > 0 ? i : picked;
        *unit -= chances[i];
    }
    return picked; /* Rounding left the sum a hair below *unit. */
}
