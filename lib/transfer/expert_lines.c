/* Cutting an expert's text into lines and tokens. */
#include "transfer/expert.h"

#include "base/context.h"
#include "base/utf8.h"

#include <string.h>

static size_t starts(const ppr_lines *in, const char *at, const char *bytes) {
    if (at == in->end || *at != *bytes) {
        return 0;
    }
    const size_t length = strlen(bytes);
    return (size_t)(in->end - at) >= length && memcmp(at, bytes, length) == 0 ? length : 0;
}

static size_t space_at(const ppr_lines *in, const char *at) {
    return starts(in, at, " ") + starts(in, at, "\t") + starts(in, at, "\u00A0");
}

static bool ends_line(const ppr_lines *in, const char *at) {
    return at == in->end || *at == '\n' || *at == '\r';
}

static bool is_digit(const ppr_lines *in, const char *at) {
    return at < in->end && *at >= '0' && *at <= '9';
}

/* The length of the punctuation at `at`, if any, which `token` becomes. */
static size_t mark_at(const ppr_lines *in, const char *at, ppr_token *token) {
    static const struct {
        char written[4];
        char sign[3];
        ppr_token_kind kind;
    } MARKS[] = {
        {"->", "", PPR_TOKEN_COLON},  {"=>", "", PPR_TOKEN_COLON},  {"→", "", PPR_TOKEN_COLON},
        {":", "", PPR_TOKEN_COLON},   {",", "", PPR_TOKEN_COMMA},   {";", "", PPR_TOKEN_COMMA},
        {"(", "", PPR_TOKEN_BRACKET}, {")", "", PPR_TOKEN_BRACKET}, {"<=", "<=", PPR_TOKEN_SIGN},
        {"≤", "<=", PPR_TOKEN_SIGN},  {">=", ">=", PPR_TOKEN_SIGN}, {"≥", ">=", PPR_TOKEN_SIGN},
        {"!=", "!=", PPR_TOKEN_SIGN}, {"<>", "!=", PPR_TOKEN_SIGN}, {"≠", "!=", PPR_TOKEN_SIGN},
        {"==", "=", PPR_TOKEN_SIGN},  {"=", "=", PPR_TOKEN_SIGN},   {"<", "<", PPR_TOKEN_SIGN},
        {">", ">", PPR_TOKEN_SIGN},
    };
    if ((*at >= 'a' && *at <= 'z') || is_digit(in, at)) {
        return 0;
    }
    /* The colon in a time of day is part of the word. */
    if (*at == ':' && at > in->start && is_digit(in, at - 1) && is_digit(in, at + 1) &&
        is_digit(in, at + 2)) {
        return 0;
    }
    for (size_t i = 0; i < sizeof MARKS / sizeof *MARKS; i++) {
        const size_t length = starts(in, at, MARKS[i].written);
        if (length > 0) {
            token->kind = MARKS[i].kind;
            token->sign = MARKS[i].sign;
            return length;
        }
    }
    return 0;
}

/* Word processors curl quotes. A backslash escapes only between straight ones. */
static ppr_status scan_quoted(ppr_lines *in, size_t opening, ppr_token *token) {
    const char *closing = opening == 1 ? "\"" : "”";
    const char *at = token->text = in->next + opening;
    for (; !ends_line(in, at) && !starts(in, at, closing); at++) {
        at += opening == 1 && *at == '\\' && !ends_line(in, at + 1);
    }
    if (ends_line(in, at)) {
        return MALFORMED(in, in->next_line, "a quotation mark is never closed");
    }
    token->kind = PPR_TOKEN_QUOTED;
    token->length = (uint32_t)(at - token->text);
    in->next = at + strlen(closing);
    return PPR_OK;
}

static ppr_status scan_token(ppr_lines *in, ppr_token *token) {
    const size_t quote = starts(in, in->next, "\"") + starts(in, in->next, "“");
    if (quote > 0) {
        return scan_quoted(in, quote, token);
    }
    const char *at = in->next + mark_at(in, in->next, token);
    if (at == in->next) {
        token->kind = PPR_TOKEN_WORD;
        while (!ends_line(in, at) && !space_at(in, at) && !mark_at(in, at, &(ppr_token){})) {
            at++;
        }
    }
    token->length = (uint32_t)(at - in->next);
    in->next = at;
    return PPR_OK;
}

/* Steps over spaces, bars and bullets, and returns their width. */
static uint32_t scan_indent(ppr_lines *in) {
    for (uint32_t width = 0;; width++) {
        const char *at = in->next;
        const size_t bullet = starts(in, at, "-") + starts(in, at, "*") + starts(in, at, "•");
        const size_t length = space_at(in, at) + starts(in, at, "|") + starts(in, at, "│") +
                              (space_at(in, at + bullet) ? bullet : 0);
        if (length == 0) {
            return width;
        }
        width |= *at == '\t' ? 3 : 0;
        in->next += length;
    }
}

static void skip_line(ppr_lines *in) {
    while (!ends_line(in, in->next)) {
        in->next++;
    }
    in->next += starts(in, in->next, "\r");
    in->next += starts(in, in->next, "\n");
    in->next_line++;
}

/* Goes to the first token of the next line that has one, and returns its indentation. */
static uint32_t find_line(ppr_lines *in) {
    for (;;) {
        const uint32_t indent = scan_indent(in);
        if (in->next == in->end || (!ends_line(in, in->next) && *in->next != '#')) {
            return indent;
        }
        skip_line(in);
    }
}

static ppr_status scan_line(ppr_lines *in, size_t *count) {
    for (bool spaced = true; !ends_line(in, in->next) && !(spaced && *in->next == '#');) {
        TRY(GROW(&in->pool, in->tokens, *count + 2));
        ppr_token *token = &in->tokens[(*count)++];
        *token = (ppr_token){.text = in->next, .line = in->next_line, .spaced = spaced};
        TRY(scan_token(in, token));
        token[1] = (ppr_token){.text = "", .line = token->line};
        for (spaced = false; space_at(in, in->next) > 0; spaced = true) {
            in->next += space_at(in, in->next);
        }
    }
    skip_line(in);
    return PPR_OK;
}

static bool is_joint(const ppr_token *token) {
    return ppr_words_at(token, "or") || ppr_words_at(token, "and");
}

/* Whether the next line carries on from `last`. If so, it goes to its first token. */
static bool carries_on(ppr_lines *in, const ppr_token *last) {
    ppr_lines ahead = *in;
    find_line(&ahead);
    ppr_token first[2] = {{.text = ahead.next, .kind = PPR_TOKEN_WORD}};
    while (first->length < 4 && !ends_line(in, ahead.next + first->length) &&
           !space_at(in, ahead.next + first->length)) {
        first->length++;
    }
    if (ahead.next == in->end ||
        !(last->kind == PPR_TOKEN_COMMA || is_joint(last) || is_joint(first))) {
        return false;
    }
    in->next = ahead.next;
    in->next_line = ahead.next_line;
    return true;
}

ppr_status ppr_lines_next(ppr_lines *in) {
    in->indent = find_line(in);
    in->done = in->next == in->end;
    if (in->done) {
        return PPR_OK;
    }
    const char *start = in->next;
    size_t count = 0;
    in->line = in->next_line;
    do {
        TRY(scan_line(in, &count));
    } while (carries_on(in, &in->tokens[count - 1]));
    in->at = in->tokens;
    if (in->line % 4096 == 0) {
        TRY(ppr_progress(in->pool.ctx, "reading trees", (uint64_t)(start - in->start),
                         (uint64_t)(in->end - in->start)));
    }
    return GROW(&in->pool, in->name, (size_t)(in->next - start) + 1);
}

static ppr_status check_text(ppr_lines *in) {
    for (; in->next < in->end; skip_line(in)) {
        while (!ends_line(in, in->next)) {
            const size_t length = ppr_utf8_length(in->next, (size_t)(in->end - in->next));
            if (length == 0 || *in->next == '\0') {
                return MALFORMED(in, in->next_line,
                                 "this is not UTF-8 text; save the file as plain text in UTF-8");
            }
            in->next += length;
        }
    }
    return PPR_OK;
}

ppr_status ppr_lines_rewind(ppr_lines *in) {
    if (in->next == nullptr) {
        in->next = in->start;
        in->next_line = 1;
        TRY(check_text(in));
    }
    in->next = in->start + starts(in, in->start, "\uFEFF");
    in->next_line = 1;
    return ppr_lines_next(in);
}

ppr_status ppr_lines_finish(ppr_lines *in) {
    return in->at->kind == PPR_TOKEN_END ? ppr_lines_next(in)
                                         : ppr_expected(in, "the end of the line");
}
