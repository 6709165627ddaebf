/* A leaf of an expert's tree: its action, and the remark in brackets after it. */
#include "transfer/expert.h"

#include "base/sort.h"
#include "tree/write.h"

void ppr_vote(ppr_expert *self, uint32_t *count, uint32_t action, double weight) {
    if (weight > 0 && self->by_action[action] == 0) {
        self->voted[(*count)++] = action;
    }
    self->by_action[action] += weight;
}

static bool is_lower(const void *a, const void *b, const void *) {
    return *(const uint32_t *)a < *(const uint32_t *)b;
}

ppr_status ppr_count_votes(ppr_expert *self, uint32_t count, ppr_node *node) {
    ppr_tree_parts *draft = &self->draft;
    const uint64_t needed = (uint64_t)draft->portion_count + count;
    TRY(ppr_check_limit(self->in.pool.ctx, "class weights", needed, PPR_MAX_ROWS));
    TRY(GROW(&self->in.pool, draft->portions, needed));
    ppr_sort(self->voted, count, sizeof *self->voted, is_lower, nullptr);
    node->first_portion = draft->portion_count;
    node->portions = count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t action = self->voted[i];
        draft->portions[draft->portion_count++] =
            (ppr_portion){.share = self->by_action[action], .label = action};
        self->by_action[action] = 0;
    }
    return PPR_OK;
}

static ppr_status read_amount(ppr_lines *in, double *amount) {
    TRY(ppr_take_number(in, amount));
    return *amount > 0 && *amount <= 1e12
               ? PPR_OK
               : MALFORMED(in, in->line, "%g must be above 0 and at most a trillion", *amount);
}

typedef struct remark {
    double agreed;  /* Sources that voted for the leaf's action. */
    double against; /* Those listed for others, whose votes are being gathered. */
    uint32_t voted;
} remark;

/* Reads "12 sources", "12 of 14 sources" or "2 for wait". */
static ppr_status read_votes(ppr_expert *self, ppr_node *leaf, remark *said) {
    ppr_lines *in = &self->in;
    double amount = 0;
    TRY(read_amount(in, &amount));
    if (ppr_take_words(in, "for")) {
        uint32_t action = 0;
        TRY(ppr_take_name(in, &self->domain->action_names, "an action", &action));
        ppr_vote(self, &said->voted, action, amount);
        said->against += amount;
        return PPR_OK;
    }
    said->agreed = leaf->weight = amount;
    TRY(ppr_take_words(in, "of") ? read_amount(in, &leaf->weight) : PPR_OK);
    return ppr_take_words(in, "sources") || ppr_take_words(in, "source")
               ? PPR_OK
               : ppr_expected(in, "'sources' (or write 'firmness' before the number)");
}

static ppr_status read_item(ppr_expert *self, ppr_entry *leaf, remark *said) {
    ppr_lines *in = &self->in;
    for (uint32_t i = 0; ppr_degree_at(i).words != nullptr; i++) {
        if (ppr_take_words(in, ppr_degree_at(i).words)) {
            leaf->rule.firmness = ppr_degree_at(i).firmness;
            return PPR_OK;
        }
    }
    if (ppr_take_words(in, "firmness")) {
        return read_amount(in, &leaf->rule.firmness);
    }
    if (ppr_is_number(in->at, &(double){0})) {
        return read_votes(self, &leaf->node, said);
    }
    return ppr_take_words(in, "nobody voted")
               ? PPR_OK
               : ppr_expected(in, "'maybe', 'firmly', 'very firmly' or 'firmness' and a number");
}

/* The sources' dissent counts where a feature is missing, unless the expert has overruled them. */
static ppr_status share_out(ppr_expert *self, ppr_node *leaf, remark *said) {
    const bool overruled =
        leaf->label == PPR_NONE || said->agreed == 0 || self->by_action[leaf->label] > 0;
    for (uint32_t i = 0; i < said->voted; i++) {
        double *weight = &self->by_action[self->voted[i]];
        *weight = overruled ? 0 : *weight / (said->agreed + said->against);
    }
    said->voted = overruled ? 0 : said->voted;
    if (leaf->label == PPR_NONE) {
        leaf->weight = 0;
    } else {
        ppr_vote(self, &said->voted, leaf->label,
                 overruled ? 1 : said->agreed / (said->agreed + said->against));
    }
    return ppr_count_votes(self, said->voted, leaf);
}

ppr_status ppr_read_leaf(ppr_expert *self, ppr_entry *leaf) {
    ppr_lines *in = &self->in;
    const ppr_names *actions = &self->domain->action_names;
    uint32_t *label = &leaf->node.label;
    remark said = {};
    *label = PPR_NONE;
    if (!ppr_take_words(in, "?")) {
        *label = ppr_match_name(in, in->at, actions, ppr_ends_name, &in->at);
        if (*label == PPR_NONE && !ppr_take_words(in, "no advice")) {
            TRY(ppr_take_name(in, actions, "an action", label));
        }
    }
    leaf->rule.firmness = PPR_USUAL_FIRMNESS;
    if (ppr_take_words(in, "(")) {
        do {
            TRY(read_item(self, leaf, &said));
        } while (ppr_take(in, PPR_TOKEN_COMMA));
        TRY(ppr_take_words(in, ")") ? PPR_OK : ppr_expected(in, "')'"));
    }
    leaf->rule.firmness = *label != PPR_NONE ? leaf->rule.firmness : 0;
    leaf->closed = true;
    return share_out(self, &leaf->node, &said);
}
