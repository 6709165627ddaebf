/* Choosing a node's test by gain ratio. Entropies are kept multiplied by their weight, so that each
 * is a sum of terms w log2 w. */
#include "tree/c45.h"

#include <math.h>

/* One node's cases. */
typedef struct sample {
    ppr_fitter *fitter;
    const ppr_case *cases;
    const ppr_portion *portions;
    const double *whole_terms;
    double weight;
    uint32_t count;
    uint32_t portion_count;
} sample;

static inline double term(const sample *s, double weight) {
    const int64_t whole = (int64_t)weight;
    if ((double)whole == weight) {
        return s->whole_terms[whole];
    }
    return weight < PPR_TREE_TIE ? 0 : weight * log2(weight);
}

/* Sums over the branches of a test. */
typedef struct branching {
    double known;
    double branch_terms;
    double cell_terms; /* Of each class in each branch. */
    uint32_t heavy;    /* Branches of at least the least weight. */
} branching;

static inline void add_branch(const sample *s, branching *sums, double weight) {
    sums->known += weight;
    sums->branch_terms += term(s, weight);
    sums->heavy += weight > s->fitter->training->options.min_weight - PPR_TREE_TIE;
}

static inline double gain_of(const sample *s, double before, double after) {
    const double gain = (before - after) / s->weight;
    return fabs(gain * s->weight) < PPR_TREE_TIE ? 0 : gain;
}

/* Cases that lack the value count as one more branch. */
static double ratio_of(const sample *s, double gain, const branching *sums) {
    const double absent = s->weight - sums->known;
    const double information = term(s, s->weight) - sums->branch_terms - term(s, absent);
    return information < PPR_TREE_TIE ? 0 : gain * s->weight / information;
}

/* The cases that have a value, in its order. */
static const ppr_keyed *sort_known(const sample *s, const ppr_feature *feature, uint32_t *known) {
    ppr_keyed *keys = s->fitter->keys;
    uint32_t count = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        const uint32_t code = feature->code[s->cases[i].row];
        keys[count] = (ppr_keyed){code, i, s->cases[i].label};
        count += code != feature->levels;
    }
    *known = count;
    const uint32_t bits = 32 - (uint32_t)__builtin_clz(feature->levels | 1U);
    return ppr_sort_keyed(keys, s->fitter->spare_keys, count, bits);
}

static branching tally_in_table(const sample *s, const ppr_feature *feature, uint32_t classes) {
    double *cells = s->fitter->cells;
    double *by_class = s->fitter->by_class;
    branching sums = {};
    ppr_add_cases(cells, s->cases, s->count, feature->code, classes);
    for (uint32_t code = 0; code < feature->levels; code++, cells += classes) {
        double weight = 0;
        for (uint32_t i = 0; i < s->portion_count; i++) {
            const uint32_t label = s->portions[i].label;
            const double cell = cells[label];
            cells[label] = 0;
            weight += cell;
            by_class[label] += cell;
            sums.cell_terms += term(s, cell);
        }
        add_branch(s, &sums, weight);
    }
    for (uint32_t i = 0; i < s->portion_count; i++) {
        cells[s->portions[i].label] = 0;
    }
    return sums;
}

/* For when labels times classes far outnumber the cases. */
static branching tally_by_sorting(const sample *s, const ppr_feature *feature) {
    double *cells = s->fitter->cells;
    branching sums = {};
    uint32_t known = 0;
    const ppr_keyed *keys = sort_known(s, feature, &known);
    for (uint32_t begin = 0, end = 0; begin < known; begin = end) {
        double weight = 0;
        for (; end < known && keys[end].key == keys[begin].key; end++) {
            const ppr_case *item = &s->cases[keys[end].item];
            weight += item->weight;
            cells[item->label] += item->weight;
            s->fitter->by_class[item->label] += item->weight;
        }
        for (uint32_t i = begin; i < end; i++) {
            sums.cell_terms += term(s, cells[keys[i].label]);
            cells[keys[i].label] = 0;
        }
        add_branch(s, &sums, weight);
    }
    return sums;
}

static void try_nominal(const sample *s, const ppr_feature *feature, ppr_candidate *test) {
    const uint32_t classes = s->fitter->training->words.classes->count;
    const bool small = (feature->levels + 1ULL) * classes <= PPR_MOST_CELLS &&
                       (uint64_t)feature->levels * s->portion_count <= 8ULL * s->count;
    const branching sums =
        small ? tally_in_table(s, feature, classes) : tally_by_sorting(s, feature);
    double before = term(s, sums.known);
    for (uint32_t i = 0; i < s->portion_count; i++) {
        double *weight = &s->fitter->by_class[s->portions[i].label];
        before -= term(s, *weight);
        *weight = 0;
    }
    test->gain = gain_of(s, before, sums.branch_terms - sums.cell_terms);
    test->valid = sums.heavy >= 2; /* One with no gain is never chosen, but lowers the mean. */
    test->ratio = ratio_of(s, test->gain, &sums);
}

/* Starts with every known case on the right of the cut. */
static branching start_sides(const sample *s, const ppr_keyed *keys, uint32_t known) {
    ppr_side *sides = s->fitter->sides;
    branching sums = {};
    for (uint32_t i = 0; i < s->portion_count; i++) {
        sides[s->portions[i].label] = (ppr_side){};
    }
    for (uint32_t i = 0; i < known; i++) {
        sides[keys[i].label].all += s->cases[keys[i].item].weight;
    }
    for (uint32_t i = 0; i < s->portion_count; i++) {
        ppr_side *side = &sides[s->portions[i].label];
        side->terms = term(s, side->all);
        sums.known += side->all;
        sums.cell_terms += side->terms;
    }
    return sums;
}

static double least_side(const ppr_training *training, double known) {
    const double least = 0.1 * known / training->words.classes->count;
    return least < training->options.min_weight + PPR_TREE_TIE ? training->options.min_weight
                                                               : fmin(least, 25);
}

static void try_numeric(const sample *s, const ppr_feature *feature, ppr_candidate *test) {
    constexpr double LEAST_GAP = 1e-5;
    ppr_side *sides = s->fitter->sides;
    uint32_t known = 0;
    const ppr_keyed *keys = sort_known(s, feature, &known);
    branching sums = start_sides(s, keys, known);
    const double before = term(s, sums.known) - sums.cell_terms;
    const double least = least_side(s->fitter->training, sums.known) - PPR_TREE_TIE;
    uint32_t cuts = 0;
    double best = 0;
    double left = 0;
    for (uint32_t i = 0, settled = 0; i + 1 < known; i++) {
        const double weight = s->cases[keys[i].item].weight;
        sides[keys[i].label].left += weight;
        sides[keys[i].label].moved = true;
        left += weight;
        if (!(feature->values[keys[i].key] + LEAST_GAP < feature->values[keys[i + 1].key]) ||
            left <= least || sums.known - left <= least) {
            continue;
        }
        /* Only the classes that moved since the last cut need their terms taken again. */
        for (; settled <= i; settled++) {
            ppr_side *side = &sides[keys[settled].label];
            if (side->moved) {
                const double terms = term(s, side->left) + term(s, side->all - side->left);
                sums.cell_terms += terms - side->terms;
                side->terms = terms;
                side->moved = false;
            }
        }
        cuts++;
        const double branch_terms = term(s, left) + term(s, sums.known - left);
        const double gain = gain_of(s, before, branch_terms - sums.cell_terms);
        if (gain - best > PPR_TREE_TIE) {
            best = gain;
            sums.branch_terms = branch_terms;
            test->below = (uint32_t)keys[i].key;
            test->above = (uint32_t)keys[i + 1].key;
        }
    }
    test->gain = cuts > 0 ? best - log2(cuts) / s->weight : 0;
    test->valid = test->gain >= PPR_TREE_TIE;
    test->ratio = ratio_of(s, test->gain, &sums);
}

/* The rank of the largest training value that is not above the middle of a cut. */
static uint32_t threshold_rank(const ppr_feature *feature, const ppr_candidate *test) {
    const double middle = feature->values[test->below] / 2 + feature->values[test->above] / 2;
    uint32_t low = test->below;
    uint32_t high = test->above;
    while (high - low > 1) {
        const uint32_t rank = low + (high - low) / 2;
        *(feature->values[rank] - middle < PPR_TREE_TIE ? &low : &high) = rank;
    }
    return low;
}

/* Tries every feature, and returns the tests' mean gain, or NaN if none counts towards it. */
static double try_features(const sample *s) {
    const ppr_fitter *fitter = s->fitter;
    double sum = 0;
    uint32_t counted = 0;
    for (uint32_t i = 0; i < fitter->training->feature_count; i++) {
        const ppr_feature *feature = &fitter->training->features[i];
        ppr_candidate *test = &fitter->candidates[i];
        test->valid = false;
        if (feature->values != nullptr) {
            try_numeric(s, feature, test);
        } else if (!test->spent) {
            try_nominal(s, feature, test);
        }
        if (test->valid && feature->in_mean) {
            sum += test->gain;
            counted++;
        }
    }
    return counted > 0 ? sum / counted : NAN;
}

void ppr_choose_test(ppr_fitter *fitter, uint32_t node) {
    const ppr_training *training = fitter->training;
    ppr_node *here = &fitter->draft.nodes[node];
    ppr_site *site = &fitter->sites[node];
    const double mean_gain =
        try_features(&(sample){.fitter = fitter,
                               .cases = fitter->cases + site->begin,
                               .portions = fitter->draft.portions + here->first_portion,
                               .whole_terms = training->entropy_terms,
                               .weight = here->weight,
                               .count = site->end - site->begin,
                               .portion_count = here->portions});
    double best = 0;
    for (uint32_t i = 0; i < training->feature_count; i++) {
        const ppr_candidate *test = &fitter->candidates[i];
        if (test->valid && test->gain >= mean_gain - 1e-3 && test->ratio - best > PPR_TREE_TIE) {
            best = test->ratio;
            site->test = i;
        }
    }
    if (best == 0) {
        return;
    }
    const ppr_feature *feature = &training->features[site->test];
    here->feature = feature->variable;
    here->branches = feature->values != nullptr ? 2 : feature->levels;
    if (feature->values != nullptr) {
        site->rank = threshold_rank(feature, &fitter->candidates[site->test]);
        here->threshold = feature->values[site->rank];
    }
}
