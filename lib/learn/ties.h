/* Picking among the actions that tie for the best score, with no branch for the processor to guess.
 * A NaN score is never picked. */
#pragma once

#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define ALWAYS_INLINE [[gnu::always_inline]] static inline

/* A bit for each of up to four scores that is `least` or more. */
ALWAYS_INLINE uint32_t ppr_tied_bits(const double *scores, uint32_t count, double least) {
#ifdef __SSE2__
    if (count == 4) {
        const __m128d line = _mm_set1_pd(least);
        const __m128 low = _mm_castpd_ps(_mm_cmple_pd(line, _mm_loadu_pd(scores)));
        const __m128 high = _mm_castpd_ps(_mm_cmple_pd(line, _mm_loadu_pd(scores + 2)));
        return (uint32_t)_mm_movemask_ps(_mm_shuffle_ps(low, high, _MM_SHUFFLE(2, 0, 2, 0)));
    }
#endif
    uint32_t bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        bits |= (uint32_t)(scores[i] >= least) << i;
    }
    return bits;
}

ALWAYS_INLINE uint32_t ppr_count_tied(const double *scores, uint32_t count, double least) {
    uint32_t tied = 0;
    for (uint32_t i = 0; i < count; i += 4) {
        const uint32_t bits = ppr_tied_bits(&scores[i], count - i < 4 ? count - i : 4, least);
        tied += (uint32_t)(UINT64_C(0x4332322132212110) >> (4 * bits)) & 0xFU;
    }
    return tied;
}

/* One of the bits that are set among four, picked evenly by 32 random bits. */
ALWAYS_INLINE uint32_t ppr_pick_bit(uint32_t set, uint32_t bits) {
    /* For each set, twelve equal chances: 1, 2, 3 and 4 all divide twelve. */
    static const char shares[16][16] = {
        "000000000000", "000000000000", "111111111111", "000000111111",
        "222222222222", "000000222222", "111111222222", "000011112222",
        "333333333333", "000000333333", "111111333333", "000011113333",
        "222222333333", "000022223333", "111122223333", "000111222333"};
    return (uint32_t)shares[set][bits * 12ULL >> 32U] - '0';
}

/* One of the actions that score `least` or more, picked evenly by 32 random bits. */
ALWAYS_INLINE uint32_t ppr_pick_tied(const double *scores, uint32_t count, double least,
                                     uint32_t bits) {
    if (count <= 4) {
        const uint32_t set = ppr_tied_bits(scores, count, least);
        return set != 0 && (set & (set - 1)) == 0 ? (uint32_t)__builtin_ctz(set)
                                                  : ppr_pick_bit(set, bits);
    }
    const uint64_t skipped = (uint64_t)bits * ppr_count_tied(scores, count, least) >> 32U;
    uint32_t seen = 0;
    uint32_t picked = 0;
    for (uint32_t i = 0; i + 1 < count; i++) {
        seen += scores[i] >= least;
        picked += seen <= skipped;
    }
    return picked;
}
