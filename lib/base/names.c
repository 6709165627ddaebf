#include "base/names.h"

#include "base/hash.h"
#include "base/text.h"

#include <string.h>

static char lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

/* Ignores case, so that one probe meets every spelling. */
static uint32_t hash_of(const char *text, size_t length) {
    uint64_t hash = 0;
    char folded[64] = {};
    for (size_t at = 0; at < length; at += sizeof folded) {
        const size_t count = length - at < sizeof folded ? length - at : sizeof folded;
        for (size_t i = 0; i < count; i++) {
            folded[i] = lower(text[at + i]);
        }
        hash = ppr_hash(folded, count, hash);
    }
    return (uint32_t)hash;
}

static bool same_letters(const char *name, const char *text, size_t length) {
    size_t i = 0;
    while (i < length && name[i] != '\0' && lower(name[i]) == lower(text[i])) {
        i++;
    }
    return i == length && name[i] == '\0';
}

static uint32_t search(const ppr_names *names, const char *text, size_t length, bool exact) {
    if (names->count == 0) {
        return PPR_NONE;
    }
    uint32_t near = PPR_NONE;
    uint32_t near_count = 0;
    for (uint32_t slot = hash_of(text, length); names->slots[slot & names->mask] != 0; slot++) {
        const uint32_t index = names->slots[slot & names->mask] - 1;
        if (same_letters(names->items[index], text, length)) {
            if (memcmp(names->items[index], text, length) == 0) {
                return index;
            }
            near = index;
            near_count++;
        }
    }
    return !exact && near_count == 1 ? near : PPR_NONE;
}

uint32_t ppr_names_find(const ppr_names *names, const char *text, size_t length) {
    return search(names, text, length, false);
}

static void place(ppr_names *names, uint32_t index) {
    uint32_t slot = hash_of(names->items[index], strlen(names->items[index]));
    while (names->slots[slot & names->mask] != 0) {
        slot++;
    }
    names->slots[slot & names->mask] = index + 1;
}

static ppr_status make_room(ppr_pool *pool, ppr_names *names) {
    TRY(ppr_check_limit(pool->ctx, "names", names->count + 1ULL, PPR_MAX_STATES));
    TRY(GROW(pool, names->items, names->count + 1));
    if (2 * (names->count + 1) <= names->mask) {
        return PPR_OK;
    }
    const uint32_t mask = 2 * names->mask + 1 > 7 ? 2 * names->mask + 1 : 7;
    uint32_t *slots = NEW(pool, uint32_t, mask + 1ULL);
    TRY(ppr_pool_check(pool));
    ppr_pool_release(pool, names->slots);
    names->slots = slots;
    names->mask = mask;
    for (uint32_t index = 0; index < names->count; index++) {
        place(names, index);
    }
    return PPR_OK;
}

ppr_status ppr_names_intern(ppr_pool *pool, ppr_names *names, const char *text, size_t length,
                            uint32_t *index) {
    const uint32_t found = search(names, text, length, true);
    if (found != PPR_NONE) {
        *index = found;
        return PPR_OK;
    }
    TRY(make_room(pool, names));
    names->items[names->count] = ppr_pool_string(pool, text, length);
    TRY(ppr_pool_check(pool));
    place(names, names->count);
    *index = names->count++;
    return PPR_OK;
}

ppr_status ppr_names_add(ppr_pool *pool, ppr_names *names, const char *what, const char *name) {
    const uint32_t count = names->count;
    if (name == nullptr || name[0] == '\0') {
        return INVALID(pool->ctx, "%s %u has an empty name", what, count);
    }
    uint32_t index = 0;
    TRY(ppr_names_intern(pool, names, name, strlen(name), &index));
    return index == count ? PPR_OK : INVALID(pool->ctx, "%s '%s' is given twice", what, name);
}

bool ppr_names_equal(const ppr_names *a, const ppr_names *b) {
    bool equal = a->count == b->count;
    for (uint32_t i = 0; equal && a->items != b->items && i < a->count; i++) {
        equal = strcmp(a->items[i], b->items[i]) == 0;
    }
    return equal;
}

ppr_label ppr_names_list(const ppr_names *names) {
    ppr_label list = {};
    ppr_text text = ppr_text_start(list.text, sizeof list.text);
    for (uint32_t i = 0; i < names->count; i++) {
        ppr_text_add(&text, i > 0 ? ", " : "");
        if (text.length + strlen(names->items[i]) + sizeof ", ..." > sizeof list.text) {
            ppr_text_add(&text, "...");
            break;
        }
        ppr_text_add(&text, names->items[i]);
    }
    return list;
}
