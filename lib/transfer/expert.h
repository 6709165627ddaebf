/* Reading an expert's text. docs/expert.md describes the format. */
#pragma once

#include "transfer/partitions.h"

#include "base/number.h"

typedef enum ppr_token_kind : uint8_t {
    PPR_TOKEN_END,
    PPR_TOKEN_WORD,
    PPR_TOKEN_QUOTED,
    PPR_TOKEN_SIGN, /* = != < <= > >=, in this spelling whichever was written. */
    PPR_TOKEN_COLON,
    PPR_TOKEN_COMMA, /* Or a semicolon. */
    PPR_TOKEN_BRACKET,
} ppr_token_kind;

typedef struct ppr_token {
    const char *text; /* As written, less any quotes. */
    const char *sign;
    uint32_t length;
    uint32_t line;
    ppr_token_kind kind;
    bool spaced; /* White space comes before it. */
} ppr_token;

/* The text, one line at a time. A line takes in the next where a list or a condition goes on. */
typedef struct ppr_lines {
    ppr_pool pool;
    const char *start;
    const char *end;
    const char *next;
    uint32_t next_line;
    ppr_token *tokens; /* The current line's, then PPR_TOKEN_END. */
    const ppr_token *at;
    uint32_t line;
    uint32_t indent;
    bool done;
    char *name; /* Room for any name in the current line. */
} ppr_lines;

/* Goes to the first line, or the next, that is more than a comment. */
[[nodiscard]] ppr_status ppr_lines_rewind(ppr_lines *in);
[[nodiscard]] ppr_status ppr_lines_next(ppr_lines *in);

/* Whether these lower-case words come at `token`, in any case; if so, how many they are. */
uint32_t ppr_words_at(const ppr_token *token, const char *words);

/* Steps over these words, or a token of this kind, if they come next. */
bool ppr_take_words(ppr_lines *in, const char *words);
bool ppr_take(ppr_lines *in, ppr_token_kind kind);

/* The name that these tokens spell, which lasts until the next is asked for. */
const char *ppr_spell(const ppr_lines *in, const ppr_token *first, const ppr_token *end);

/* Finds the longest of `names` that starts at `token` and stops at a token that passes `follows`.
 * Returns its index and sets *end, or returns PPR_NONE. */
uint32_t ppr_match_name(const ppr_lines *in, const ppr_token *token, const ppr_names *names,
                        bool (*follows)(const ppr_token *), const ppr_token **end);

/* Steps over one of `names`. `what` is for the message, as in "an action". */
[[nodiscard]] ppr_status ppr_take_name(ppr_lines *in, const ppr_names *names, const char *what,
                                       uint32_t *index);

/* Whether a label or an action can stop at this token. */
bool ppr_ends_name(const ppr_token *token);

bool ppr_is_number(const ppr_token *token, double *number);
[[nodiscard]] ppr_status ppr_take_number(ppr_lines *in, double *number);

/* Fails with "expected `what`", and what came instead. */
[[nodiscard]] ppr_status ppr_expected(const ppr_lines *in, const char *what);

/* Fails unless the line is used up, and goes to the next. */
[[nodiscard]] ppr_status ppr_lines_finish(ppr_lines *in);

#define FAIL_ON(in, status, line, format, ...)                                                     \
    FAIL((in)->pool.ctx, status, "line %u: " format, line __VA_OPT__(, ) __VA_ARGS__)
#define MALFORMED(in, line, ...) FAIL_ON(in, PPR_ERROR_FORMAT, line, __VA_ARGS__)
#define TRY_ON(in, line, call) TRY_AT((in)->pool.ctx, call, "line %u", line)

/* A node that is being read, or whose parent is. */
typedef struct ppr_entry {
    ppr_node node;
    ppr_rule rule;
    uint32_t line;
    uint32_t indent;
    bool closed; /* It has its action. */
} ppr_entry;

/* One variable's levels in a set of states. */
typedef struct ppr_axis {
    uint32_t stride;
    uint32_t count;
    uint32_t first; /* Into ppr_expert::levels; PPR_NONE for all, in order. */
    uint32_t at;
} ppr_axis;

typedef struct ppr_expert {
    ppr_lines in;
    uint32_t margin; /* The indentation of the first line. */

    /* What the caller gave, or else what the text declares. The domain is kept alive. */
    const ppr_domain *domain;
    const ppr_variables *features;
    bool domain_given;

    ppr_variables *new_states;
    ppr_variables *new_features;
    ppr_names state_names;
    ppr_names action_names;
    ppr_domain_options options;
    uint8_t *available;
    ppr_partitions *set;
    uint32_t *tree_lines;
    ppr_tree *elsewhere; /* The tree of "everywhere else". */
    uint32_t elsewhere_line;

    /* The tree being read. Conditions on states pass through its terms too. */
    ppr_tree_parts draft;
    ppr_entry *entries;
    uint32_t *queue;
    double *by_action; /* Zero between uses. */
    uint32_t *voted;

    /* Scratch space. */
    double *values; /* For each feature or state variable, and one more. */
    ppr_axis *axes;
    uint32_t *levels;
    uint32_t *checks;
    uint32_t *states; /* Those that the last condition named, perhaps more than once. */
    size_t state_count;
    double *edges;
} ppr_expert;

/* Each of these reads one kind of section, from after its first words. */
[[nodiscard]] ppr_status ppr_read_states(ppr_expert *self);
[[nodiscard]] ppr_status ppr_read_features(ppr_expert *self);
[[nodiscard]] ppr_status ppr_read_actions(ppr_expert *self);
[[nodiscard]] ppr_status ppr_read_discount(ppr_expert *self);
[[nodiscard]] ppr_status ppr_read_horizon(ppr_expert *self);

/* Appends a condition to the draft's terms. In one on states, the variable after the last is the
 * state's own number. */
[[nodiscard]] ppr_status ppr_read_condition(ppr_expert *self, bool on_states);

/* Reads "when" and a condition, or "everywhere", and lists its states in `states`. */
[[nodiscard]] ppr_status ppr_read_scope(ppr_expert *self);

/* Reads a group's tree, from the colon on its first line. */
[[nodiscard]] ppr_status ppr_read_tree(ppr_expert *self, ppr_tree **tree);

/* Reads an action and any remark, which fill the rest of the line. */
[[nodiscard]] ppr_status ppr_read_leaf(ppr_expert *self, ppr_entry *leaf);

/* Adds weight to an action, and then turns all that was added into a node's portions. */
void ppr_vote(ppr_expert *self, uint32_t *count, uint32_t action, double weight);
[[nodiscard]] ppr_status ppr_count_votes(ppr_expert *self, uint32_t count, ppr_node *node);

/* Fails unless every known value takes one of these branches, and each can be taken. */
[[nodiscard]] ppr_status ppr_check_branches(ppr_expert *self, const ppr_entry *branches,
                                            uint32_t count);

static inline bool ppr_is_indented(const ppr_expert *self) {
    return !self->in.done && self->in.indent > self->margin;
}
