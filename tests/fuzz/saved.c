/* Saved data whose checksum is right. It must be refused, or be safe to use in every way. */
#include "fuzz.h"

/* NOLINTBEGIN(bugprone-suspicious-include): a target is built from one file. */
#include "../unit/support/saved.c"
#include "../unit/support/saved_samples.c"
#include "../unit/support/saved_use.c"
/* NOLINTEND(bugprone-suspicious-include) */

/* A learner starts with its library's hash and its method. */
enum { HASH = 10, METHOD = 18, MOST_METHODS = 32 };

/* Finds the sample library of a learner's method, and makes the learner one of its own. */
static const ppr_library *adopt(saved data) {
    static ppr_library *libraries[MOST_METHODS];
    static saved forms[MOST_METHODS];
    const char *method = data.length > METHOD ? (const char *)data.bytes + METHOD : "";
    uint32_t index = ((uint32_t)built_in_methods() - 1) % MOST_METHODS;
    for (; index > 0; index--) {
        const char *name = ppr_context_method(nullptr, index)->name;
        if (strncmp(method, name, strlen(name)) == 0) {
            break;
        }
    }
    if (libraries[index] == nullptr) {
        ppr_context *context = nullptr;
        MUST(ppr_context_new(nullptr, &context));
        libraries[index] =
            sample_library(context, SAMPLE_TEXT, ppr_context_method(nullptr, index)->name, false);
        forms[index] = bytes_of(context, LIBRARY, libraries[index]);
    }
    if (data.length > METHOD && data.bytes[HASH - 1] == LEARNER) {
        memcpy(data.bytes + HASH, forms[index].bytes + forms[index].length - 8, 8);
    }
    return libraries[index];
}

static void try_input(ppr_context *context, char *text, size_t length) {
    const ppr_library *library = adopt((saved){(uint8_t *)text, length});
    /* Without the terminator, so that a read past the end is caught. */
    const saved data = {memcpy(zeros(length > 0 ? length - 1 : 0, 1), text, length), length};
    repair_checksum(data);
    succeeded(context, load_and_use(context, library, data));
    free(data.bytes);
}
