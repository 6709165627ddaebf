#include "base/text.h"

#include "base/error.h"
#include "base/number.h"

#include <string.h>

static size_t room(const ppr_text *text) {
    return text->length < text->capacity ? text->capacity - text->length : 0;
}

ppr_text ppr_text_start(char *buffer, size_t capacity) {
    if (buffer == nullptr || capacity == 0) {
        return (ppr_text){};
    }
    buffer[0] = '\0';
    return (ppr_text){.buffer = buffer, .capacity = capacity};
}

void ppr_text_bytes(ppr_text *text, const char *bytes, size_t length) {
    if (room(text) > 0) {
        const size_t kept = length < room(text) ? length : room(text) - 1;
        memcpy(text->buffer + text->length, bytes, kept);
        text->buffer[text->length + kept] = '\0';
    }
    text->length += length;
}

void ppr_text_add(ppr_text *text, const char *string) {
    ppr_text_bytes(text, string, strlen(string));
}

void ppr_text_format(ppr_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *end = room(text) > 0 ? text->buffer + text->length : nullptr;
    text->length += ppr_vformat(end, room(text), format, arguments);
    va_end(arguments);
}

ppr_status ppr_text_finish(ppr_context *ctx, const ppr_text *text, size_t *needed) {
    return ppr_check_room(ctx, text->length + 1, text->capacity, needed);
}
