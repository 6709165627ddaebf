/* An expert's text, section by section. It is read three times, for the definitions, for what is
 * allowed where, and for the groups, so that sections may come in any order. */
#include "transfer/expert.h"

#include <string.h>

typedef enum pass { DEFINITIONS, BANS, GROUPS } pass;

typedef enum section {
    STATES,
    FEATURES,
    ACTIONS,
    DISCOUNT,
    HORIZON,
    NEVER,
    ONLY,
    ENDS,
    GROUP
} section;

/* Steps over the words that say what kind of section this is. */
static ppr_status read_title(ppr_lines *in, section *kind) {
    static const struct {
        char words[16];
        section kind;
    } TITLES[] = {
        {"states", STATES},     {"state variables", STATES},
        {"features", FEATURES}, {"actions", ACTIONS},
        {"discount", DISCOUNT}, {"horizon", HORIZON},
        {"never", NEVER},       {"only", ONLY},
        {"ends", ENDS},         {"when", GROUP},
        {"if", GROUP},          {"also", GROUP},
        {"everywhere", GROUP},  {"otherwise", GROUP},
    };
    for (size_t i = 0; i < sizeof TITLES / sizeof *TITLES; i++) {
        if (ppr_words_at(in->at, TITLES[i].words)) {
            *kind = TITLES[i].kind;
            in->at += *kind != GROUP ? ppr_words_at(in->at, TITLES[i].words) : 0;
            in->at += *kind < NEVER && (in->at->kind == PPR_TOKEN_COLON ||
                                        (in->at->kind == PPR_TOKEN_SIGN && *in->at->sign == '='));
            return PPR_OK;
        }
    }
    return ppr_expected(in, "'states', 'features', 'actions', 'never', 'only', 'when' or "
                            "'everywhere else' (indent a branch; start a note with #)");
}

static ppr_status forbid(ppr_expert *self, uint32_t state, uint32_t action) {
    const size_t pair = (size_t)state * self->domain->actions + action;
    if (!self->domain_given) {
        self->available[pair] = 0;
    } else if (ppr_is_available(self->domain, state, action)) {
        return FAIL_ON(&self->in, PPR_ERROR_MISMATCH, self->in.line,
                       "%s is allowed in the domain in use, which this text cannot change",
                       ppr_pair_label(self->domain, pair).text);
    }
    return PPR_OK;
}

/* Replaces the listed states by all the others. */
static ppr_status complement(ppr_expert *self) {
    const uint32_t states = self->domain->states;
    TRY(GROW(&self->in.pool, self->states, states));
    uint8_t *listed = NEW(&self->in.pool, uint8_t, states);
    TRY(ppr_pool_check(&self->in.pool));
    for (; self->state_count > 0; self->state_count--) {
        listed[self->states[self->state_count - 1]] = 1;
    }
    for (uint32_t state = 0; state < states; state++) {
        if (!listed[state]) {
            self->states[self->state_count++] = state;
        }
    }
    ppr_pool_release(&self->in.pool, listed);
    return PPR_OK;
}

static ppr_status forbid_in_scope(ppr_expert *self, uint32_t action) {
    for (size_t i = 0; i < self->state_count; i++) {
        TRY(forbid(self, self->states[i], action));
    }
    return PPR_OK;
}

static ppr_status read_ban(ppr_expert *self, section kind) {
    ppr_lines *in = &self->in;
    if (self->available == nullptr && !self->domain_given) {
        self->available = NEW(&in->pool, uint8_t, ppr_domain_pairs(self->domain));
        TRY(ppr_pool_check(&in->pool));
        memset(self->available, 1, ppr_domain_pairs(self->domain));
    }
    TRY(ppr_read_scope(self));
    TRY(kind == ONLY ? complement(self) : PPR_OK);
    if (kind == ENDS) {
        for (uint32_t action = 0; action < self->domain->actions; action++) {
            TRY(forbid_in_scope(self, action));
        }
        return ppr_lines_finish(in);
    }
    if (!ppr_take(in, PPR_TOKEN_COLON)) {
        return ppr_expected(in, "a colon, and then actions");
    }
    for (bool more = true; more;) {
        uint32_t action = 0;
        TRY(ppr_take_name(in, &self->domain->action_names, "an action", &action));
        TRY(forbid_in_scope(self, action));
        more = ppr_take(in, PPR_TOKEN_COMMA);
        more = ppr_take_words(in, "or") || ppr_take_words(in, "and") || more;
    }
    return ppr_lines_finish(in);
}

static ppr_status claim_states(ppr_expert *self) {
    ppr_partitions *set = self->set;
    TRY(GROW(&self->in.pool, self->tree_lines, set->tree_count + 1));
    self->tree_lines[set->tree_count] = self->in.line;
    for (size_t i = 0; i < self->state_count; i++) {
        uint32_t *owner = &set->tree_of[self->states[i]];
        if (*owner != PPR_NONE && *owner != set->tree_count) {
            return MALFORMED(
                &self->in, self->in.line, "this group overlaps the one on line %u: both cover %s",
                self->tree_lines[*owner], ppr_state_label(self->domain, self->states[i]).text);
        }
        *owner = set->tree_count;
    }
    return PPR_OK;
}

static ppr_status read_group(ppr_expert *self) {
    ppr_lines *in = &self->in;
    ppr_partitions *set = self->set;
    if (ppr_take_words(in, "everywhere else") || ppr_take_words(in, "otherwise")) {
        if (self->elsewhere != nullptr) {
            return MALFORMED(in, in->line, "line %u already covers everywhere else",
                             self->elsewhere_line);
        }
        self->elsewhere_line = in->line;
        return ppr_read_tree(self, &self->elsewhere);
    }
    const bool also = ppr_take_words(in, "also");
    ppr_tree *tree = nullptr;
    TRY(ppr_read_scope(self));
    TRY(claim_states(self));
    TRY(ppr_read_tree(self, &tree));
    const bool joins =
        also && set->tree_count > 0 && ppr_tree_equal(tree, set->trees[set->tree_count - 1]);
    const ppr_status status = ppr_partitions_add(set, tree, set->count - joins);
    ppr_release(tree);
    return status;
}

static ppr_status read_section(ppr_expert *self, section kind) {
    switch (kind) {
    case STATES:
        return ppr_read_states(self);
    case FEATURES:
        return ppr_read_features(self);
    case ACTIONS:
        return ppr_read_actions(self);
    case DISCOUNT:
        return ppr_read_discount(self);
    case HORIZON:
        return ppr_read_horizon(self);
    case GROUP:
        return read_group(self);
    default:
        return read_ban(self, kind);
    }
}

/* Sets first[kind] to the line of the first section of each kind that it reads. */
static ppr_status read_pass(ppr_expert *self, pass wanted, uint32_t *first) {
    ppr_lines *in = &self->in;
    TRY(ppr_lines_rewind(in));
    self->margin = in->indent;
    while (!in->done) {
        section kind = GROUP;
        if (ppr_is_indented(self)) {
            return MALFORMED(in, in->line, "this is indented, but belongs to nothing above it");
        }
        TRY(read_title(in, &kind));
        if (wanted != (kind < NEVER ? DEFINITIONS : kind < GROUP ? BANS : GROUPS)) {
            do {
                TRY(ppr_lines_next(in));
            } while (ppr_is_indented(self));
            continue;
        }
        if (wanted == DEFINITIONS && first[kind] > 0) {
            return MALFORMED(in, in->line, "this was already given on line %u", first[kind]);
        }
        first[kind] = first[kind] > 0 ? first[kind] : in->line;
        TRY(read_section(self, kind));
    }
    return PPR_OK;
}

static ppr_status make_domain(ppr_expert *self, uint32_t line) {
    ppr_domain_options *options = &self->options;
    const bool any = options->states > 0 || ppr_variables_count(self->new_states) > 0;
    ppr_domain *domain = nullptr;
    if (self->action_names.count == 0) {
        return MALFORMED(&self->in, line,
                         "the text lists no actions; add a line such as 'actions: wait, nudge'");
    }
    options->states = any ? options->states : 1;
    options->variables = self->new_states;
    options->state_names = self->state_names.items;
    options->action_names = self->action_names.items;
    options->actions = self->action_names.count;
    options->available = self->available;
    TRY_ON(&self->in, line, ppr_domain_new(self->in.pool.ctx, options, nullptr, &domain));
    ppr_release(self->domain);
    self->domain = domain;
    return PPR_OK;
}

/* Gives the states that are in no group the tree of "everywhere else", or one with no advice. */
static ppr_status cover_the_rest(ppr_expert *self) {
    ppr_partitions *set = self->set;
    bool any = false;
    for (uint32_t state = 0; state < self->domain->states; state++) {
        if (set->tree_of[state] == PPR_NONE) {
            set->tree_of[state] = set->tree_count;
            any = true;
        }
    }
    if (any && self->elsewhere == nullptr) {
        const ppr_tree_words words = ppr_partitions_words(set);
        const ppr_tree_parts silent = {.nodes = &(ppr_node){.label = PPR_NONE},
                                       .rules = &(ppr_rule){}};
        TRY(ppr_tree_pack(self->in.pool.ctx, &words, &silent, 0, &(uint32_t){0}, &self->elsewhere));
        set->uncovered = set->count;
    }
    return any ? ppr_partitions_add(set, self->elsewhere, set->count) : PPR_OK;
}

static ppr_status parse(ppr_expert *self) {
    ppr_pool *pool = &self->in.pool;
    uint32_t first[GROUP + 1] = {};
    ppr_domain_options_init(&self->options, sizeof self->options);
    TRY(ppr_variables_new(pool->ctx, &self->new_states));
    TRY(ppr_variables_new(pool->ctx, &self->new_features));
    TRY(read_pass(self, DEFINITIONS, first));
    const uint32_t line = first[STATES] > 0 ? first[STATES] : 1;
    TRY(self->domain_given ? PPR_OK : make_domain(self, line));
    self->features = self->features != nullptr ? self->features : self->new_features;

    const uint32_t variables = ppr_variables_count(self->domain->variables);
    self->values = NEW(pool, double, ppr_variables_count(self->features) + variables + 1);
    self->axes = NEW(pool, ppr_axis, variables + 1);
    self->by_action = NEW(pool, double, self->domain->actions);
    self->voted = NEW(pool, uint32_t, self->domain->actions);
    TRY(ppr_pool_check(pool));
    TRY(GROW(pool, self->draft.terms, 1));
    TRY(read_pass(self, BANS, first));
    TRY(self->available != nullptr ? make_domain(self, line) : PPR_OK);

    TRY(ppr_partitions_new(pool->ctx, self->domain, self->features, &self->set));
    memset(self->set->tree_of, 0xFF, self->domain->states * sizeof *self->set->tree_of);
    TRY(read_pass(self, GROUPS, first));
    return cover_the_rest(self);
}

ppr_status ppr_partitions_parse(ppr_context *context, const char *text, size_t length,
                                const ppr_domain *domain, const ppr_variables *features,
                                ppr_partitions **partitions) {
    REQUIRE(context, context);
    REQUIRE(context, text);
    REQUIRE(context, partitions);
    TRY(ppr_check_limit(context, "bytes of text", length, 1000000000));
    ppr_expert self = {.in = {.pool = {.ctx = context}, .start = text, .end = text + length},
                       .domain = ppr_retain(domain),
                       .domain_given = domain != nullptr,
                       .features = features};
    const ppr_status status = parse(&self);
    ppr_release(self.domain);
    ppr_release(self.new_states);
    ppr_release(self.new_features);
    ppr_release(self.elsewhere);
    ppr_pool_clear(&self.in.pool);
    return HAND_OVER(status, self.set, partitions);
}
