/* Preparing a table for C4.5: each numeric column is sorted once, and ranks stand for it after. */
#include "tree/c45.h"

#include "base/context.h"
#include "base/sized.h"

#include <math.h>
#include <string.h>

static const ppr_tree_options DEFAULTS = {
    .size = sizeof DEFAULTS, .confidence = 0.25, .min_weight = 2, .height = PPR_NONE, .prune = 1};

void ppr_tree_options_init(ppr_tree_options *options, size_t size) {
    ppr_sized_init(options, size, &DEFAULTS);
}

/* The z that a standard normal variable exceeds with this chance, by bisection. */
static double deviate_for(double chance) {
    double low = 0;
    double high = 40;
    for (int step = 0; step < 60; step++) {
        const double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) / 2 > chance ? &low : &high) = middle;
    }
    return low;
}

ppr_status ppr_training_options(ppr_context *ctx, const ppr_tree_options *options,
                                ppr_training *training) {
    ppr_tree_options *ours = &training->options;
    *ours = DEFAULTS;
    TRY(ppr_sized_read(ctx, "ppr_tree_options", options, ours));
    if (!(ours->confidence > 0 && ours->confidence <= 0.5)) {
        return INVALID(ctx, "confidence is %g; it must be above 0 and at most 0.5",
                       ours->confidence);
    }
    if (!(ours->min_weight >= 0.001 && isfinite(ours->min_weight))) {
        return INVALID(ctx, "min_weight is %g; it must be finite and at least 0.001",
                       ours->min_weight);
    }
    training->deviate = ours->prune ? deviate_for(ours->confidence) : 0;
    return PPR_OK;
}

static void insertion_sort(ppr_keyed *items, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        const ppr_keyed item = items[i];
        uint32_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
    }
}

ppr_keyed *ppr_sort_keyed(ppr_keyed *items, ppr_keyed *spare, uint32_t count, uint32_t bits) {
    if (count <= 24 || bits == 0) {
        insertion_sort(items, count);
        return items;
    }
    /* Radix sort, with digits no wider than the count can pay for. */
    const uint32_t widest = count < 128 ? 6 : count < 1024 ? 9 : 11;
    const uint32_t passes = (bits + widest - 1) / widest;
    const uint32_t width = (bits + passes - 1) / passes;
    const uint32_t mask = (1U << width) - 1;
    uint32_t starts[1U << 11U];
    for (uint32_t shift = 0; shift < bits; shift += width) {
        memset(starts, 0, (mask + 1) * sizeof *starts);
        for (uint32_t i = 0; i < count; i++) {
            starts[(items[i].key >> shift) & mask]++;
        }
        for (uint32_t digit = 0, sum = 0; digit <= mask; digit++) {
            sum += starts[digit];
            starts[digit] = sum - starts[digit];
        }
        for (uint32_t i = 0; i < count; i++) {
            spare[starts[(items[i].key >> shift) & mask]++] = items[i];
        }
        ppr_keyed *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}

/* Bits that order as the number does. */
static uint64_t key_of(double value) {
    constexpr uint64_t SIGN = 1ULL << 63U;
    uint64_t bits = 0;
    value += 0.0; /* Makes -0 into 0. */
    memcpy(&bits, &value, sizeof bits);
    return (bits & SIGN) ? ~bits : bits | SIGN;
}

static ppr_status rank_numbers(ppr_pool *pool, const double *const *row, uint32_t rows,
                               ppr_keyed *keys, ppr_feature *feature, uint32_t *code) {
    uint32_t known = 0;
    for (uint32_t i = 0; i < rows; i++) {
        const double value = row[i][feature->variable];
        code[i] = PPR_NONE;
        keys[known] = (ppr_keyed){.key = key_of(value), .item = i};
        known += isnan(value) ? 0 : 1;
    }
    const ppr_keyed *sorted = ppr_sort_keyed(keys, keys + rows, known, 64);
    for (uint32_t i = 0; i < known; i++) {
        feature->levels += i == 0 || sorted[i].key != sorted[i - 1].key;
        code[sorted[i].item] = feature->levels - 1;
    }
    double *values = NEW(pool, double, feature->levels);
    TRY(ppr_pool_check(pool));
    for (uint32_t i = 0; i < rows; i++) {
        if (code[i] == PPR_NONE) {
            code[i] = feature->levels;
        } else {
            values[code[i]] = row[i][feature->variable] + 0.0;
        }
    }
    feature->values = values;
    return PPR_OK;
}

static ppr_status add_feature(ppr_pool *pool, const double *const *row, uint32_t rows,
                              uint32_t variable, ppr_keyed *keys, ppr_training *training) {
    const ppr_definition *definition = &training->words.features->items[variable];
    uint32_t *code = NEW(pool, uint32_t, rows);
    TRY(ppr_pool_check(pool));
    ppr_feature *feature = &training->features[training->feature_count++];
    *feature = (ppr_feature){.code = code, .variable = variable};
    if (definition->numeric) {
        return rank_numbers(pool, row, rows, keys, feature, code);
    }
    feature->levels = definition->labels.count;
    for (uint32_t i = 0; i < rows; i++) {
        code[i] = isnan(row[i][variable]) ? feature->levels : (uint32_t)row[i][variable];
    }
    if (feature->levels > training->most_labels) {
        training->most_labels = feature->levels;
    }
    return PPR_OK;
}

/* A feature with very many labels flatters itself, and is left out unless all are so. */
static void choose_for_mean(ppr_training *training) {
    bool any = false;
    for (uint32_t i = 0; i < training->feature_count; i++) {
        ppr_feature *feature = &training->features[i];
        feature->in_mean = feature->values != nullptr ||
                           0.3 * training->most_cases - feature->levels > PPR_TREE_TIE;
        any = any || feature->in_mean;
    }
    for (uint32_t i = 0; !any && i < training->feature_count; i++) {
        training->features[i].in_mean = true;
    }
}

ppr_status ppr_training_prepare(ppr_pool *pool, const ppr_tree_words *words,
                                const double *const *row, uint32_t rows, uint32_t skip,
                                uint32_t most_cases, ppr_training *training) {
    const uint32_t variables = ppr_variables_count(words->features);
    double *terms = NEW(pool, double, most_cases + 1ULL);
    ppr_keyed *keys = NEW(pool, ppr_keyed, 2ULL * rows);
    training->features = NEW(pool, ppr_feature, variables);
    TRY(ppr_pool_check(pool));
    training->words = *words;
    training->most_cases = most_cases;
    training->most_labels = 2;
    training->entropy_terms = terms;
    for (uint32_t n = 2; n <= most_cases; n++) {
        terms[n] = n * log2(n);
    }
    for (uint32_t variable = 0; variable < variables; variable++) {
        if (variable != skip) {
            TRY(ppr_progress(pool->ctx, "sorting features", variable, variables));
            TRY(add_feature(pool, row, rows, variable, keys, training));
        }
    }
    choose_for_mean(training);
    ppr_pool_release(pool, keys);
    return PPR_OK;
}
