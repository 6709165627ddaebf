#include "domains/map.h"

#include <stdio.h>
#include <string.h>

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static ppr_status add_row(ppr_context *ctx, const char *line, size_t length, size_t number,
                          const char *symbols, ppr_text_map *map) {
    size_t first = 0;
    while (length > 0 && is_blank(line[length - 1])) {
        length--;
    }
    while (first < length && is_blank(line[first])) {
        first++;
    }
    if (first == length) {
        return PPR_OK;
    }
    char *row = &map->cells[(size_t)map->height * map->width];
    for (size_t i = first; i < length; i++) {
        const char c = (char)(line[i] >= 'a' && line[i] <= 'z' ? line[i] - 'a' + 'A' : line[i]);
        if (strchr(symbols, c) == nullptr) {
            return ppr_context_fail(ctx, PPR_ERROR_FORMAT,
                                    "the map's line %zu, column %zu: '%c' is not one of %s", number,
                                    i + 1, c >= ' ' && c <= '~' ? line[i] : '?', symbols);
        }
        row[i - first] = c;
    }
    if (map->height++ > 0 && length - first != map->width) {
        return ppr_context_fail(ctx, PPR_ERROR_FORMAT,
                                "the map's line %zu has %zu cells, and the rows above it have %u",
                                number, length - first, map->width);
    }
    map->width = (uint32_t)(length - first);
    return PPR_OK;
}

ppr_status ppr_text_map_read(ppr_context *ctx, const char *text, const char *symbols,
                             ppr_text_map *map) {
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    const size_t size = strlen(text);
    if (size > PPR_MAX_STATES) {
        return ppr_context_fail(ctx, PPR_ERROR_LIMIT, "the map has %zu bytes, and the limit is %u",
                                size, PPR_MAX_STATES);
    }
    *map = (ppr_text_map){};
    CHECK(ppr_context_allocate(ctx, size + 1, 1, (void **)&map->cells));
    for (size_t number = 1; *text != '\0'; number++) {
        const size_t length = strcspn(text, "\r\n");
        CHECK(add_row(ctx, text, length, number, symbols, map));
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return map->height > 0 ? PPR_OK : ppr_context_fail(ctx, PPR_ERROR_FORMAT, "the map is empty");
}

ppr_status ppr_add_coordinate(ppr_context *ctx, ppr_variables *variables, const char *name,
                              uint32_t count) {
    constexpr size_t DIGITS = 12;
    const char **labels = nullptr;
    CHECK(ppr_context_allocate(ctx, count, sizeof *labels + DIGITS, (void **)&labels));
    char *digits = (char *)(labels + count);
    for (uint32_t i = 0; i < count; i++, digits += DIGITS) {
        snprintf(digits, DIGITS, "%u", i);
        labels[i] = digits;
    }
    const ppr_status status = ppr_variables_add_nominal(variables, name, labels, count, 0);
    ppr_context_deallocate(ctx, (void *)labels);
    return status;
}
