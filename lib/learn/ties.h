/* Picking among the actions that tie for the best score, with no branch for the processor to guess.
 * A NaN score is never picked. With `any`, all the other actions count as tied. */
#pragma once

#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define ALWAYS_INLINE [[gnu::always_inline]] static inline

/* A bit for each of up to four scores that is tied. */
ALWAYS_INLINE uint32_t ppr_tied_bits(const double *scores, uint32_t count, double best, bool any) {
    uint32_t at_best = 0;
    uint32_t numbers = 0;
    uint32_t i = 0;
#ifdef __SSE2__
    for (; i + 2 <= count; i += 2) {
        const __m128d two = _mm_loadu_pd(&scores[i]);
        at_best |= (uint32_t)_mm_movemask_pd(_mm_cmpeq_pd(two, _mm_set1_pd(best))) << i;
        numbers |= (uint32_t)_mm_movemask_pd(_mm_cmpord_pd(two, two)) << i;
    }
#endif
    for (; i < count; i++) {
        at_best |= (uint32_t)(scores[i] >= best) << i;
        numbers |= (uint32_t)(scores[i] >= -__builtin_inf()) << i;
    }
    return at_best | (numbers & -(uint32_t)any);
}

ALWAYS_INLINE uint32_t ppr_count_bits(uint32_t four_bits) {
    return (uint32_t)(UINT64_C(0x4332322132212110) >> (4 * four_bits)) & 0xFU;
}

ALWAYS_INLINE uint32_t ppr_count_tied(const double *scores, uint32_t count, double best, bool any) {
    uint32_t tied = 0;
    for (uint32_t i = 0; i < count; i += 4) {
        tied += ppr_count_bits(ppr_tied_bits(&scores[i], count - i < 4 ? count - i : 4, best, any));
    }
    return tied;
}

/* One of the tied actions, picked evenly by 32 random bits. */
ALWAYS_INLINE uint32_t ppr_pick_tied(const double *scores, uint32_t count, double best, bool any,
                                     uint32_t bits) {
    if (count <= 4) {
        /* For each set of actions, twelve equal chances: 1, 2, 3 and 4 all divide twelve. */
        static const char shares[16][16] = {
            "000000000000", "000000000000", "111111111111", "000000111111",
            "222222222222", "000000222222", "111111222222", "000011112222",
            "333333333333", "000000333333", "111111333333", "000011113333",
            "222222333333", "000022223333", "111122223333", "000111222333"};
        return (uint32_t)shares[ppr_tied_bits(scores, count, best, any)][bits * 12ULL >> 32U] - '0';
    }
    const uint64_t skipped = (uint64_t)bits * ppr_count_tied(scores, count, best, any) >> 32U;
    uint32_t seen = 0;
    uint32_t picked = 0;
    for (uint32_t i = 0; i + 1 < count; i++) {
        seen += ppr_tied_bits(&scores[i], 1, best, any);
        picked += seen <= skipped;
    }
    return picked;
}
