/* C4.5: growing a tree, and the order of the steps. */
#include "tree/c45.h"

/* Counts of nodes and portions stay well within their 32 bits. */
constexpr uint64_t MOST_ITEMS = 1000000000;

ppr_status ppr_fitter_start(ppr_fitter *fitter, const ppr_training *training) {
    ppr_pool *pool = &fitter->pool;
    const uint32_t classes = training->words.classes->count;
    const uint64_t cells = (training->most_labels + 1ULL) * classes;
    fitter->training = training;
    fitter->cases = NEW(pool, ppr_case, training->most_cases + 1ULL);
    fitter->spare = NEW(pool, ppr_case, training->most_cases);
    fitter->keys = NEW(pool, ppr_keyed, training->most_cases + 1ULL);
    fitter->spare_keys = NEW(pool, ppr_keyed, training->most_cases);
    fitter->candidates = NEW(pool, ppr_candidate, training->feature_count);
    fitter->by_class = NEW(pool, double, classes);
    fitter->sides = NEW(pool, ppr_side, classes);
    fitter->cells = NEW(pool, double, cells < PPR_MOST_CELLS ? cells : PPR_MOST_CELLS + classes);
    fitter->offsets = NEW(pool, uint32_t, training->most_labels + 1ULL);
    return ppr_pool_check(pool);
}

static ppr_status add_leaves(ppr_fitter *fitter, uint32_t count) {
    ppr_tree_parts *draft = &fitter->draft;
    const uint64_t needed = (uint64_t)draft->node_count + count;
    if (needed > fitter->node_room) {
        TRY(ppr_check_limit(fitter->pool.ctx, "nodes", needed, MOST_ITEMS));
        TRY(GROW(&fitter->pool, draft->nodes, 2 * needed));
        TRY(GROW(&fitter->pool, fitter->sites, 2 * needed));
        TRY(GROW(&fitter->pool, fitter->queue, 2 * needed));
        fitter->node_room = (uint32_t)(2 * needed);
    }
    for (; draft->node_count < needed; draft->node_count++) {
        draft->nodes[draft->node_count] = (ppr_node){.label = PPR_NONE};
    }
    return PPR_OK;
}

/* Sums a node's cases into `by_class`, and lists the classes that they have in rising order. */
static const ppr_keyed *list_classes(ppr_fitter *fitter, const ppr_site *site, uint32_t *count) {
    const uint32_t classes = fitter->training->words.classes->count;
    double *by_class = fitter->by_class;
    ppr_keyed *keys = fitter->keys;
    uint32_t found = 0;
    const ppr_case *end = fitter->cases + site->end;
    if (classes <= site->end - site->begin + 16) {
        ppr_add_cases(by_class, fitter->cases + site->begin, site->end - site->begin, nullptr, 0);
        for (uint32_t label = 0; label < classes; label++) {
            if (by_class[label] > 0) {
                keys[found++].key = label;
            }
        }
        *count = found;
        return keys;
    }
    for (const ppr_case *item = fitter->cases + site->begin; item < end; item++) {
        if (by_class[item->label] == 0 && item->weight > 0) {
            keys[found++].key = item->label;
        }
        by_class[item->label] += item->weight;
    }
    *count = found;
    return ppr_sort_keyed(keys, fitter->spare_keys, found, 27);
}

ppr_status ppr_weigh_node(ppr_fitter *fitter, uint32_t node) {
    ppr_tree_parts *draft = &fitter->draft;
    ppr_site *site = &fitter->sites[node];
    ppr_node *here = &draft->nodes[node];
    uint32_t count = 0;
    const ppr_keyed *classes = list_classes(fitter, site, &count);
    const uint64_t needed = (uint64_t)draft->portion_count + count + 1;
    if (needed > fitter->portion_room) {
        TRY(ppr_check_limit(fitter->pool.ctx, "class weights", needed, MOST_ITEMS));
        TRY(GROW(&fitter->pool, draft->portions, 2 * needed));
        fitter->portion_room = (uint32_t)(2 * needed);
    }
    double weight = 0;
    double most = 0;
    uint32_t best = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double part = fitter->by_class[classes[i].key];
        const bool better = part - most > PPR_TREE_TIE;
        weight += part;
        most = better ? part : most;
        best = better ? i : best;
    }
    ppr_portion *portions = draft->portions + draft->portion_count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t label = (uint32_t)classes[i].key;
        portions[i] = (ppr_portion){.share = fitter->by_class[label] / weight, .label = label};
        fitter->by_class[label] = 0;
    }
    site->held = site->end - site->begin;
    site->wrong = weight - most;
    here->weight = weight;
    if (most > 0) {
        here->label = portions[best].label;
        here->first_portion = draft->portion_count;
        here->portions = count;
        draft->portion_count += count;
    } else if (node > 0) {
        const ppr_node *parent = &draft->nodes[here->parent];
        here->label = parent->label;
        here->first_portion = parent->first_portion;
        here->portions = parent->portions;
    }
    return PPR_OK;
}

static ppr_status grow(ppr_fitter *fitter, uint32_t node, bool *) {
    const ppr_tree_options *options = &fitter->training->options;
    TRY(ppr_weigh_node(fitter, node));
    ppr_node *here = &fitter->draft.nodes[node];
    ppr_site *site = &fitter->sites[node];
    site->errors = site->wrong;
    if (site->wrong < PPR_TREE_TIE || 2 * options->min_weight - here->weight > PPR_TREE_TIE ||
        options->height == 0) {
        return PPR_OK;
    }
    ppr_choose_test(fitter, node);
    if (here->branches == 0) {
        return PPR_OK;
    }
    fitter->candidates[site->test].spent = true;
    here->first = fitter->draft.node_count;
    return add_leaves(fitter, here->branches);
}

/* A subtree that makes no fewer training errors than a leaf becomes that leaf. */
static ppr_status collapse(ppr_fitter *fitter, uint32_t node, bool *) {
    ppr_node *here = &fitter->draft.nodes[node];
    ppr_site *site = &fitter->sites[node];
    fitter->candidates[site->test].spent = false;
    site->errors = 0;
    for (uint32_t branch = 0; branch < here->branches; branch++) {
        site->errors += fitter->sites[here->first + branch].errors;
    }
    if (site->errors >= site->wrong - 1e-3) {
        here->branches = 0;
        fitter->draft.node_count = here->first;
        fitter->draft.portion_count = here->first_portion + here->portions;
    }
    return PPR_OK;
}

ppr_status ppr_c45(ppr_fitter *fitter, uint32_t count, ppr_tree **tree) {
    const ppr_training *training = fitter->training;
    fitter->draft.node_count = 0;
    fitter->draft.portion_count = 0;
    TRY(add_leaves(fitter, 1));
    fitter->sites[0] = (ppr_site){.end = count};
    TRY(ppr_descend(fitter, 0, grow, collapse));
    if (training->options.prune) {
        TRY(ppr_prune(fitter));
    }
    return ppr_tree_pack(fitter->pool.ctx, &training->words, &fitter->draft,
                         training->options.height, fitter->queue, tree);
}
