/* Sending training cases down a draft tree. They stay in one array, where each node has a range,
 * and the way back is kept in the nodes, so that depth costs neither stack nor memory. */
#include "tree/c45.h"

#include "base/context.h"

#include <string.h>

/* Orders a node's cases by branch, after those whose value is missing. */
static void divide(ppr_fitter *fitter, uint32_t at) {
    const ppr_node *node = &fitter->draft.nodes[at];
    ppr_site *site = &fitter->sites[at];
    ppr_site *children = &fitter->sites[node->first];
    const ppr_feature *feature = &fitter->training->features[site->test];
    ppr_case *cases = fitter->cases + site->begin;
    ppr_case *spare = fitter->spare;
    ppr_keyed *slots = fitter->keys;
    uint32_t *offsets = fitter->offsets; /* Slot 0 is for missing values. */
    const uint32_t count = site->end - site->begin;
    const uint32_t branches = node->branches;
    const uint32_t missing = feature->levels;
    const uint32_t rank = site->rank;
    const bool numeric = feature->values != nullptr;
    memset(offsets, 0, (branches + 1) * sizeof *offsets);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t code = feature->code[cases[i].row];
        const uint32_t slot = code == missing ? 0 : 1 + (numeric ? code > rank : code);
        slots[i].item = slot;
        offsets[slot]++;
        spare[i] = cases[i];
    }
    site->absent = offsets[0];
    site->cursor = site->begin;
    offsets[0] = 0;
    for (uint32_t branch = 0, start = site->absent; branch < branches; branch++) {
        fitter->draft.nodes[node->first + branch].parent = at;
        children[branch].known = offsets[branch + 1];
        offsets[branch + 1] = start;
        start += children[branch].known;
    }
    for (uint32_t i = 0; i < count; i++) {
        cases[offsets[slots[i].item]++] = spare[i];
    }
    if (site->absent == 0) {
        return;
    }
    double known = 0;
    for (uint32_t branch = 0, i = site->absent; branch < branches; branch++) {
        children[branch].share = 0;
        for (; i < offsets[branch + 1]; i++) {
            children[branch].share += cases[i].weight;
        }
        known += children[branch].share;
    }
    for (uint32_t branch = 0; branch < branches; branch++) {
        const double weight = children[branch].share;
        children[branch].share = weight > PPR_TREE_TIE * known ? weight / known : 0;
    }
}

/* Gives a child its own cases and its share of those that lack the value, which come just before
 * them. */
static void enter(ppr_fitter *fitter, const ppr_site *parent, ppr_site *child) {
    const uint32_t own = parent->cursor + parent->absent;
    child->begin = child->share > 0 ? parent->cursor : own;
    child->end = own + child->known;
    for (uint32_t i = child->begin; i < own; i++) {
        fitter->cases[i].weight *= child->share;
    }
}

/* Takes back the cases that lack the value, and puts them just before the next child's. */
static void leave(ppr_fitter *fitter, ppr_site *parent, const ppr_site *child) {
    if (parent->absent > 0 && child->known > 0) {
        const ppr_feature *feature = &fitter->training->features[parent->test];
        const double share = child->share > 0 ? child->share : 1;
        ppr_case *cases = fitter->cases;
        uint32_t kept = parent->cursor;
        uint32_t taken = 0;
        for (uint32_t i = parent->cursor; i < child->end; i++) {
            const ppr_case item = cases[i];
            const bool absent = feature->code[item.row] == feature->levels;
            cases[kept] = fitter->spare[taken] = item;
            kept += !absent;
            taken += absent;
        }
        for (uint32_t i = 0; i < taken; i++) {
            cases[kept + i] = fitter->spare[i];
            cases[kept + i].weight /= share;
        }
    }
    parent->cursor += child->known;
}

static ppr_status report(ppr_fitter *fitter, const ppr_site *site) {
    constexpr uint64_t BETWEEN_REPORTS = 1U << 18U;
    fitter->work += site->end - site->begin;
    if (fitter->work < BETWEEN_REPORTS) {
        return PPR_OK;
    }
    fitter->work = 0;
    return ppr_progress(fitter->pool.ctx, "fitting a tree", fitter->draft.node_count, 0);
}

ppr_status ppr_descend(ppr_fitter *fitter, uint32_t top, ppr_visitor *down, ppr_visitor *up) {
    uint32_t at = top;
    for (;;) {
        bool descend = true;
        TRY(down(fitter, at, &descend));
        if (descend && fitter->draft.nodes[at].branches > 0) {
            TRY(report(fitter, &fitter->sites[at]));
            divide(fitter, at);
            const uint32_t child = fitter->draft.nodes[at].first;
            enter(fitter, &fitter->sites[at], &fitter->sites[child]);
            at = child;
            continue;
        }
        for (descend = false; !descend;) {
            if (at == top) {
                return PPR_OK;
            }
            const uint32_t parent = fitter->draft.nodes[at].parent;
            const ppr_node *above = &fitter->draft.nodes[parent];
            leave(fitter, &fitter->sites[parent], &fitter->sites[at]);
            descend = ++at < above->first + above->branches;
            if (descend) {
                enter(fitter, &fitter->sites[parent], &fitter->sites[at]);
            } else {
                at = parent;
                TRY(up != nullptr ? up(fitter, at, &descend) : PPR_OK);
            }
        }
    }
}
