/* An expert's tree, from its indented lines. The open nodes and their finished children wait on a
 * stack of entries; closing a node moves its children into the draft, side by side. */
#include "transfer/expert.h"

typedef struct stack {
    uint32_t count;
    uint32_t open; /* The latest entry that is not yet finished. */
} stack;

/* An inner node's class weights and firmness are its children's, so that a cut can end there. */
static ppr_status sum_children(ppr_expert *self, ppr_entry *parent, ppr_entry *children) {
    ppr_node *node = &parent->node;
    uint32_t voted = 0;
    for (uint32_t i = 0; i < node->branches; i++) {
        node->weight += children[i].node.weight;
    }
    for (uint32_t i = 0; i < node->branches; i++) {
        const ppr_node *child = &children[i].node;
        for (uint32_t j = 0; j < child->portions; j++) {
            const ppr_portion *portion = &self->draft.portions[child->first_portion + j];
            ppr_vote(self, &voted, portion->label, portion->share * ppr_branch_share(node, child));
        }
    }
    TRY(ppr_count_votes(self, voted, node));
    node->label = ppr_portions_best(self->draft.portions + node->first_portion, node->portions,
                                    node->weight > 0 ? node->weight : 1);
    for (uint32_t i = 0; i < node->branches; i++) {
        ppr_node *child = &children[i].node;
        if (child->label == node->label) {
            parent->rule.firmness += children[i].rule.firmness * ppr_branch_share(node, child);
            if (child->weight == 0 && child->branches == 0 && node->weight > 0) {
                child->first_portion = node->first_portion; /* As in the tree that was printed. */
                child->portions = node->portions;
            }
        }
    }
    return PPR_OK;
}

static ppr_status place(ppr_expert *self, uint32_t index, const ppr_entry *entry) {
    TRY(GROW(&self->in.pool, self->draft.nodes, index + 1));
    TRY(GROW(&self->in.pool, self->draft.rules, index + 1));
    self->draft.nodes[index] = entry->node;
    self->draft.rules[index] = entry->rule;
    return PPR_OK;
}

static ppr_status close_node(ppr_expert *self, stack *s) {
    ppr_entry *entry = &self->entries[s->open];
    const uint32_t count = s->count - s->open - 1;
    if (!entry->closed && count == 0) {
        return MALFORMED(&self->in, entry->line,
                         "this needs an action after its colon, or indented lines under it");
    }
    if (count > 0) {
        entry->node.feature = PPR_BY_RULES;
        entry->node.branches = count;
        entry->node.first = self->draft.node_count;
        TRY(ppr_check_branches(self, entry + 1, count));
        TRY(sum_children(self, entry, entry + 1));
    }
    for (uint32_t i = 1; i <= count; i++) {
        TRY(place(self, self->draft.node_count++, entry + i));
    }
    s->count = s->open + 1;
    s->open = entry->node.parent;
    return PPR_OK;
}

/* Opens a node at the colon that ends its condition, and reads any action after that. */
static ppr_status open_node(ppr_expert *self, stack *s, uint32_t first_term) {
    ppr_lines *in = &self->in;
    TRY(GROW(&in->pool, self->entries, s->count + 1));
    ppr_entry *entry = &self->entries[s->count];
    *entry = (ppr_entry){
        .node = {.parent = s->open},
        .rule = {.first_term = first_term, .terms = self->draft.term_count - first_term},
        .line = in->line,
        .indent = in->indent};
    s->open = s->count++;
    if (!ppr_take(in, PPR_TOKEN_COLON) && in->at->kind != PPR_TOKEN_END) {
        return ppr_expected(in, "a colon");
    }
    return in->at->kind != PPR_TOKEN_END ? ppr_read_leaf(self, entry) : PPR_OK;
}

static bool is_bare_action(const ppr_expert *self) {
    const ppr_lines *in = &self->in;
    const ppr_token *end = in->at + ppr_words_at(in->at, "no advice") + ppr_words_at(in->at, "?");
    ppr_match_name(in, in->at, &self->domain->action_names, ppr_ends_name, &end);
    return end > in->at && (end->kind == PPR_TOKEN_END || ppr_words_at(end, "("));
}

static ppr_status read_line(ppr_expert *self, stack *s) {
    ppr_lines *in = &self->in;
    while (s->open > 0 && in->indent <= self->entries[s->open].indent) {
        TRY(close_node(self, s));
    }
    ppr_entry *parent = &self->entries[s->open];
    const bool first = s->count == s->open + 1;
    if (parent->closed) {
        return MALFORMED(in, in->line, "this is indented under line %u, which has its action",
                         parent->line);
    }
    if (!first && in->indent != parent[1].indent) {
        return MALFORMED(in, in->line, "this does not line up with the branch on line %u",
                         parent[1].line);
    }
    if (is_bare_action(self)) {
        return first ? ppr_read_leaf(self, parent)
                     : MALFORMED(in, in->line, "write 'otherwise:' before this action");
    }
    const uint32_t first_term = self->draft.term_count;
    const bool otherwise = ppr_take_words(in, "otherwise") || ppr_take_words(in, "else");
    if (ppr_take_words(in, "if") || !otherwise) {
        TRY(ppr_read_condition(self, false));
    }
    return open_node(self, s, first_term);
}

ppr_status ppr_read_tree(ppr_expert *self, ppr_tree **tree) {
    ppr_lines *in = &self->in;
    stack s = {.open = PPR_NONE};
    self->draft.node_count = 1;
    self->draft.portion_count = 0;
    self->draft.term_count = 0;
    TRY(open_node(self, &s, 0));
    TRY(ppr_lines_finish(in));
    while (ppr_is_indented(self)) {
        TRY(read_line(self, &s));
        TRY(ppr_lines_finish(in));
    }
    while (s.open != PPR_NONE) {
        TRY(close_node(self, &s));
    }
    TRY(place(self, 0, &self->entries[0]));
    TRY(GROW(&in->pool, self->queue, self->draft.node_count));
    const ppr_tree_words words = ppr_partitions_words(self->set);
    return ppr_tree_pack(in->pool.ctx, &words, &self->draft, PPR_NONE, self->queue, tree);
}
