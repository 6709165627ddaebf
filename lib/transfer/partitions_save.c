#include "transfer/partitions_save.h"

#include "mdp/domain_save.h"
#include "tree/tree_save.h"

#include <ppr/save.h>

/* An owner's set may have definitions of its own, which agree with the owner's. */
enum { NO_SET, OWNERS_DEFINITIONS, OWN_DEFINITIONS };

static void put_trees(ppr_encoder *out, const ppr_partitions *set) {
    ppr_put_number(out, set->tree_count);
    for (uint32_t i = 0; i < set->tree_count; i++) {
        ppr_put_number(out, set->partition_of[i]);
        ppr_put_nodes(out, set->trees[i]);
    }
    ppr_put_index(out, set->uncovered);
    ppr_put_array(out, PPR_ITEM_INDEX, set->tree_of, set->domain->states);
}

static ppr_status check_cover(ppr_decoder *in, const ppr_partitions *set) {
    bool *used = NEW(&in->scratch, bool, set->tree_count);
    TRY(ppr_pool_check(&in->scratch));
    for (uint32_t state = 0; state < set->domain->states; state++) {
        TRY(ppr_expect(in, set->tree_of[state] < set->tree_count, "the states' trees"));
        used[set->tree_of[state]] = true;
    }
    for (uint32_t i = 0; i < set->tree_count; i++) {
        TRY(ppr_expect(in, used[i], "the states' trees"));
    }
    return PPR_OK;
}

static ppr_status get_trees(ppr_decoder *in, const ppr_domain *domain,
                            const ppr_variables *features, const ppr_partitions **loaded) {
    ppr_partitions *set = nullptr;
    const uint32_t count = ppr_get_count(in, 13, "the number of trees");
    TRY(ppr_decoder_claim(in, domain->states));
    TRY(ppr_partitions_new(in->ctx, domain, features, &set));
    TRY(ppr_decoder_hold(in, set));
    const ppr_tree **first = NEW(&in->scratch, const ppr_tree *, count);
    TRY(ppr_pool_check(&in->scratch));
    const ppr_tree_words words = ppr_partitions_words(set);
    ppr_tree_room room = {};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t partition = ppr_get_below(in, set->count + 1, "a tree's partition");
        const ppr_tree *tree = nullptr;
        TRY(ppr_get_nodes(in, &words, &room, &tree));
        first[partition] = partition == set->count ? tree : first[partition];
        TRY(ppr_expect(in, ppr_tree_equal(tree, first[partition]), "a tree's partition"));
        TRY(ppr_partitions_add(set, tree, partition));
    }
    set->uncovered = ppr_get_index(in, set->count, "the uncovered states");
    ppr_get_into(in, PPR_ITEM_INDEX, set->tree_of, domain->states);
    *loaded = set;
    return check_cover(in, set);
}

void ppr_put_partitions_of(ppr_encoder *out, const ppr_domain *domain, const ppr_partitions *set) {
    if (set == nullptr) {
        ppr_put_number(out, NO_SET);
        return;
    }
    ppr_put_number(out, set->domain == domain->bare ? OWNERS_DEFINITIONS : OWN_DEFINITIONS);
    if (set->domain != domain->bare) {
        ppr_put_definitions(out, set->domain);
    }
    put_trees(out, set);
}

ppr_status ppr_get_partitions_of(ppr_decoder *in, const ppr_domain *domain,
                                 const ppr_variables *features, const ppr_partitions **set) {
    const uint64_t form = ppr_get_number(in, OWN_DEFINITIONS, "its partitions");
    const ppr_domain *own = domain;
    *set = nullptr;
    if (form == OWN_DEFINITIONS) {
        TRY(ppr_get_definitions(in, &own));
        TRY(ppr_expect(in, ppr_domain_match(in->ctx, domain, own) == PPR_OK, "its partitions"));
    }
    return form == NO_SET ? in->status : get_trees(in, own, features, set);
}

static ppr_status put_set(ppr_encoder *out, const void *handle) {
    const ppr_partitions *partitions = handle;
    REQUIRE(out->ctx, partitions);
    ppr_put_definitions(out, partitions->domain);
    ppr_put_variables(out, partitions->features);
    put_trees(out, partitions);
    return PPR_OK;
}

static ppr_status get_set(ppr_decoder *in, const void *, const void **handle) {
    const ppr_domain *domain = nullptr;
    const ppr_variables *features = nullptr;
    const ppr_partitions *set = nullptr;
    TRY(ppr_get_definitions(in, &domain));
    TRY(ppr_get_variables(in, &features));
    TRY(get_trees(in, domain, features, &set));
    *handle = set;
    return PPR_OK;
}

ppr_status ppr_partitions_save(ppr_context *context, const ppr_partitions *partitions,
                               const char *path) {
    return ppr_encode_file(context, PPR_SAVED_PARTITIONS, put_set, partitions, path);
}

ppr_status ppr_partitions_load(ppr_context *context, const char *path,
                               ppr_partitions **partitions) {
    return ppr_decode_file(context, PPR_SAVED_PARTITIONS, get_set, nullptr, path,
                           (void *)partitions);
}

ppr_status ppr_partitions_to_bytes(ppr_context *context, const ppr_partitions *partitions,
                                   void *buffer, size_t capacity, size_t *needed) {
    return ppr_encode_bytes(context, PPR_SAVED_PARTITIONS, put_set, partitions, buffer, capacity,
                            needed);
}

ppr_status ppr_partitions_from_bytes(ppr_context *context, const void *bytes, size_t length,
                                     ppr_partitions **partitions) {
    return ppr_decode_bytes(context, PPR_SAVED_PARTITIONS, get_set, nullptr, bytes, length,
                            (void *)partitions);
}
