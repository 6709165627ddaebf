/* Keywords, names and numbers in a line of an expert's text. */
#include "transfer/expert.h"

#include <string.h>

/* A longer name needs quotation marks. */
constexpr uint32_t MOST_WORDS = 64;

static char lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

uint32_t ppr_words_at(const ppr_token *token, const char *words) {
    for (uint32_t count = 1;; count++, token++) {
        uint32_t i = 0;
        if (token->kind != PPR_TOKEN_WORD && token->kind != PPR_TOKEN_BRACKET) {
            return 0;
        }
        while (i < token->length && lower(token->text[i]) == words[i]) {
            i++;
        }
        if (i < token->length || (words[i] != ' ' && words[i] != '\0')) {
            return 0;
        }
        if (words[i] == '\0') {
            return count;
        }
        words += i + 1;
    }
}

bool ppr_take_words(ppr_lines *in, const char *words) {
    const uint32_t count = ppr_words_at(in->at, words);
    in->at += count;
    return count > 0;
}

bool ppr_take(ppr_lines *in, ppr_token_kind kind) {
    const bool found = in->at->kind == kind;
    in->at += found;
    return found;
}

static int hex_digit(char c) {
    const char *const digits = "0123456789abcdef";
    const char *found = strchr(digits, lower(c));
    return found != nullptr ? (int)(found - digits) : -256;
}

/* A backslash that starts no escape is just a backslash. */
static char *unescape(const ppr_token *token, char *out) {
    const char *end = token->text + token->length;
    const bool straight = token->text[-1] == '"';
    for (const char *at = token->text; at < end; at++) {
        const char next = (char)(straight && *at == '\\' && at + 1 < end ? at[1] : ' ');
        const int byte = next == 'x' && end - at > 3 ? 16 * hex_digit(at[2]) + hex_digit(at[3]) : 0;
        if (byte > 0) {
            *out++ = (char)byte;
            at += 3;
        } else if (next == 'n' || next == '"' || next == '\\') {
            *out++ = (char)(next == 'n' ? '\n' : next);
            at++;
        } else {
            *out++ = *at;
        }
    }
    return out;
}

static char *append(const ppr_token *token, bool first, char *out) {
    if (token->spaced && !first) {
        *out++ = ' ';
    }
    if (token->kind == PPR_TOKEN_QUOTED) {
        return unescape(token, out);
    }
    return (char *)memcpy(out, token->text, token->length) + token->length;
}

const char *ppr_spell(const ppr_lines *in, const ppr_token *first, const ppr_token *end) {
    char *out = in->name;
    for (const ppr_token *token = first; token < end; token++) {
        out = append(token, token == first, out);
    }
    *out = '\0';
    return in->name;
}

bool ppr_ends_name(const ppr_token *token) {
    return token->kind == PPR_TOKEN_END || token->kind == PPR_TOKEN_COLON ||
           token->kind == PPR_TOKEN_COMMA || token->kind == PPR_TOKEN_BRACKET ||
           ppr_words_at(token, "and") || ppr_words_at(token, "or") || ppr_words_at(token, "to");
}

/* A name may have keywords in it, as "rest and recover" does, but not a whole further condition. */
uint32_t ppr_match_name(const ppr_lines *in, const ppr_token *token, const ppr_names *names,
                        bool (*follows)(const ppr_token *), const ppr_token **end) {
    uint32_t found = PPR_NONE;
    char *out = in->name;
    bool joint = false;
    bool verb = false;
    for (uint32_t i = 0; i < MOST_WORDS; i++, token++) {
        joint = joint || ppr_words_at(token, "and") || ppr_words_at(token, "or");
        verb = verb || ppr_words_at(token, "is") || (i > 0 && token->kind == PPR_TOKEN_SIGN);
        if ((joint && verb) || token->kind == PPR_TOKEN_END || token->kind == PPR_TOKEN_COLON ||
            token->kind == PPR_TOKEN_COMMA || (i > 0 && token->kind == PPR_TOKEN_QUOTED)) {
            break;
        }
        out = append(token, i == 0, out);
        const uint32_t index = follows(token + 1)
                                   ? ppr_names_find(names, in->name, (size_t)(out - in->name))
                                   : PPR_NONE;
        if (index != PPR_NONE) {
            found = index;
            *end = token + 1;
        }
        /* A quoted name stands alone, and one with a sign in it has no spaces round that. */
        if (token->kind == PPR_TOKEN_QUOTED ||
            (token[1].kind == PPR_TOKEN_SIGN && token[1].spaced)) {
            break;
        }
    }
    return found;
}

ppr_status ppr_take_name(ppr_lines *in, const ppr_names *names, const char *what, uint32_t *index) {
    *index = ppr_match_name(in, in->at, names, ppr_ends_name, &in->at);
    if (*index != PPR_NONE) {
        return PPR_OK;
    }
    const ppr_token *end = in->at;
    while (!ppr_ends_name(end)) {
        end++;
    }
    if (end == in->at) {
        return ppr_expected(in, what);
    }
    return MALFORMED(in, in->at->line, "'%.100s' is not %s; the choices are %s",
                     ppr_spell(in, in->at, end), what, ppr_names_list(names).text);
}

bool ppr_is_number(const ppr_token *token, double *number) {
    return token->kind == PPR_TOKEN_WORD && ppr_parse_number(token->text, token->length, number);
}

ppr_status ppr_take_number(ppr_lines *in, double *number) {
    const ppr_token *at = in->at;
    if (!ppr_is_number(at, number)) {
        return ppr_expected(in, "a number");
    }
    if (at[1].kind == PPR_TOKEN_COMMA && !at[1].spaced && !at[2].spaced &&
        ppr_is_number(at + 2, &(double){0})) {
        return MALFORMED(in, at->line,
                         "'%.100s' could be one number or two; write 2.5 or 1000 for one, and put "
                         "a space after a comma between two",
                         ppr_spell(in, at, at + 3));
    }
    *number += 0.0; /* Makes -0 into 0. */
    in->at++;
    return PPR_OK;
}

ppr_status ppr_expected(const ppr_lines *in, const char *what) {
    const ppr_token *end = in->at;
    while (end->kind != PPR_TOKEN_END) {
        end++;
    }
    if (end == in->at) {
        return MALFORMED(in, end->line, "expected %s, but the line ends", what);
    }
    return MALFORMED(in, in->at->line, "expected %s at '%.60s'", what, ppr_spell(in, in->at, end));
}
