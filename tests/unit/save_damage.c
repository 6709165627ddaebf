/* Damaged data, data that lies, and memory that runs out. */
#include "support/saved.h"
#include "support/support.h"
#include "support/worlds.h"

#include <math.h>
#include <stdlib.h>

/* Case i is a library or a learner of each method in turn, and then each other kind. */
typedef struct subject {
    saved_kind kind;
    ppr_library *library;
    void *handle;
    saved data;
} subject;

static int subjects(void) {
    return 2 * built_in_methods() + 3;
}

static subject subject_at(ppr_context *context, int index) {
    const ppr_method *method = ppr_context_method(nullptr, (uint32_t)index / 2);
    subject made = {.kind = LIBRARY};
    if (method != nullptr) {
        made.kind = index % 2 == 0 ? LIBRARY : LEARNER;
        made.library = sample_library(context, SAMPLE_TEXT, method->name, false);
        made.handle =
            made.kind == LEARNER ? (void *)sample_learner(context, made.library, 80) : made.library;
    } else {
        made.kind = (saved_kind)(TASKS + index - 2 * built_in_methods());
        made.handle = sample_of(context, made.kind);
    }
    made.data = bytes_of(context, made.kind, made.handle);
    return made;
}

static void subject_free(subject *self) {
    any_free(self->kind, self->handle);
    ppr_library_free(self->kind == LEARNER ? self->library : nullptr);
    free(self->data.bytes);
}

/* In memory of its own, so that a sanitizer sees any read past the end. */
static saved first_bytes(saved data, size_t length) {
    return (saved){memcpy(zeros(length > 0 ? length - 1 : 0, 1), data.bytes, length), length};
}

START_TEST(every_truncation_and_every_flipped_byte_is_refused) {
    subject it = subject_at(ctx, _i);
    void *handle = nullptr;
    size_t refused = 0;
    for (size_t at = 0; at < it.data.length; at++) {
        const saved cut = first_bytes(it.data, at);
        refused += any_from_bytes(ctx, it.kind, it.library, cut, &handle) == PPR_ERROR_FORMAT;
        free(cut.bytes);
        for (int pass = 0; pass < 2; pass++) {
            const uint8_t flip = (uint8_t)(pass == 0 ? 0xFF : 1U << (at % 8));
            it.data.bytes[at] ^= flip;
            refused +=
                any_from_bytes(ctx, it.kind, it.library, it.data, &handle) == PPR_ERROR_FORMAT;
            it.data.bytes[at] ^= flip;
        }
    }
    ck_assert_uint_eq(refused, 3 * it.data.length);
    ck_assert_ptr_null(handle);
    subject_free(&it);
}

static ppr_context *capped_context(void) {
    DECLARE(ppr_context_options, options);
    options.memory_ceiling = 16U << 20U;
    ppr_context *capped = nullptr;
    OK(ppr_context_new(&options, &capped));
    return capped;
}

static void mutate(saved data, uint64_t bits) {
    static const uint8_t edges[] = {0, 1, 2, 0x7F, 0x80, 0xF0, 0xFF};
    static const double reals[] = {NAN, INFINITY, -INFINITY, -1, 0, 5e9, -1e308, 1e308, 5e-324};
    uint8_t *byte = &data.bytes[10 + take(&bits, (uint32_t)data.length - 18)];
    const uint32_t how = take(&bits, 4);
    if (how == 3) {
        /* The top byte of an ordinary real gives its place away. */
        while (byte < data.bytes + data.length - 16 && ((byte[7] + 1U) & 0x7EU) != 0x40) {
            byte++;
        }
        memcpy(byte, &reals[take(&bits, COUNT(reals))], sizeof *reals);
        return;
    }
    *byte = (uint8_t)(how == 0   ? edges[take(&bits, COUNT(edges))]
                      : how == 1 ? (*byte + take(&bits, 5) - 2)
                                 : (*byte ^ (1U << take(&bits, 8))));
}

START_TEST(wrong_contents_under_a_right_checksum_are_refused_or_harmless) {
    const char *asked = getenv("PPR_MUTATIONS");
    const uint64_t rounds = asked != nullptr ? strtoull(asked, nullptr, 10) : 400;
    subject it = subject_at(ctx, _i);
    ppr_context *capped = capped_context();
    const uint64_t empty = ppr_context_memory(capped);
    uint64_t refused = 0;
    for (uint64_t state = 0, round = 0; round < rounds; round++) {
        const bool cut = round % 8 == 0;
        const saved data = first_bytes(it.data, cut ? 19 + next_bits(&state) % (it.data.length - 19)
                                                    : it.data.length);
        for (uint64_t count = cut ? 0 : 1 + round % 2; count > 0; count--) {
            mutate(data, next_bits(&state));
        }
        repair_checksum(data);
        const ppr_status status = load_and_use(capped, it.library, data);
        ck_assert(!cut || status != PPR_OK);
        refused += status != PPR_OK;
        free(data.bytes);
    }
    ck_assert_uint_gt(refused, rounds / 8);
    ck_assert_uint_eq(ppr_context_memory(capped), empty);
    ppr_context_free(capped);
    subject_free(&it);
}

/* Every number in turn becomes a huge one. None may be believed far enough to reach the ceiling. */
START_TEST(a_huge_claim_takes_no_memory) {
    static const uint8_t huge[] = {0xFF, 0xFF, 0xFF, 0x2F}; /* Just over 10^8. */
    static const uint8_t large[] = {0x80, 0x80, 0x80, 0x20};
    subject it = subject_at(ctx, _i);
    ppr_context *capped = capped_context();
    const saved data = {zeros(it.data.length + 2, 1), it.data.length + 3};
    for (size_t at = 10; at < it.data.length - 8 && at < 3000; at++) {
        for (int pass = 0; pass < 2; pass++) {
            memcpy(data.bytes, it.data.bytes, at);
            memcpy(data.bytes + at, pass == 0 ? huge : large, 4);
            memcpy(data.bytes + at + 4, it.data.bytes + at + 1, it.data.length - at - 1);
            repair_checksum(data);
            void *handle = nullptr;
            if (any_from_bytes(capped, it.kind, it.library, data, &handle) != PPR_OK &&
                strstr(ppr_context_error(capped), "ceiling is") != nullptr) {
                ck_abort_msg("byte %zu: %s", at, ppr_context_error(capped));
            }
            any_free(it.kind, handle);
        }
    }
    free(data.bytes);
    ppr_context_free(capped);
    subject_free(&it);
}

START_TEST(the_frame_says_what_is_wrong) {
    subject it = subject_at(ctx, subjects() - 1);
    void *handle = nullptr;
    FAILS(any_from_bytes(ctx, LIBRARY, nullptr, it.data, &handle), PPR_ERROR_FORMAT,
          "it holds a tree, not a library");
    FAILS(any_from_bytes(ctx, TREE, nullptr, (saved){it.data.bytes, 40}, &handle), PPR_ERROR_FORMAT,
          "damaged or cut short");
    it.data.bytes[8] = 2;
    repair_checksum(it.data);
    FAILS(any_from_bytes(ctx, TREE, nullptr, it.data, &handle), PPR_ERROR_UNSUPPORTED,
          "it is in format 2");
    FAILS(any_load(ctx, TREE, nullptr, write_file("log.csv", "id,age\n1,2\n"), &handle),
          PPR_ERROR_FORMAT, "log.csv: it is not in the format");
    FAILS(any_load(ctx, TREE, nullptr, write_file("empty", ""), &handle), PPR_ERROR_FORMAT,
          "it is empty");
    subject_free(&it);
}

START_TEST(a_learner_without_its_table_is_refused) {
    ppr_tasks *sources = blank_tasks(2, 2, 0.5);
    ppr_learner *learner = started_learner(sources, "q", 0);
    const saved data = bytes_of(ctx, LEARNER, learner);
    ck_assert_int_eq(data.bytes[data.length - 13], 'q');
    data.bytes[data.length - 13] = 'r';
    repair_checksum(data);
    void *handle = nullptr;
    FAILS(any_from_bytes(ctx, LEARNER, ppr_learner_library(learner), data, &handle),
          PPR_ERROR_FORMAT, "lacks the array 'q'");
    free(data.bytes);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

static void *failing_allocate(void *countdown, size_t bytes) {
    return --*(int64_t *)countdown == 0 ? nullptr : malloc(bytes);
}

static void deallocate(void *, void *memory, size_t) {
    free(memory);
}

static ppr_status save_load_and_move(ppr_context *context, const subject *it, const char *path) {
    void *handle = nullptr;
    ppr_learner *moved = nullptr;
    ppr_status status = any_save(context, it->kind, it->handle, path);
    status = status == PPR_OK ? any_load(context, it->kind, it->library, path, &handle) : status;
    if (status == PPR_OK && it->kind == LEARNER) {
        status = ppr_learner_move(handle, it->library, nullptr, &moved);
    }
    ppr_learner_free(moved);
    any_free(it->kind, handle);
    return status;
}

START_TEST(any_allocation_may_fail) {
    int64_t countdown = -1;
    DECLARE(ppr_context_options, options);
    options.user = &countdown;
    options.allocate = failing_allocate;
    options.deallocate = deallocate;
    ppr_context *context = nullptr;
    OK(ppr_context_new(&options, &context));
    subject it = subject_at(context, _i);
    const uint64_t before = ppr_context_memory(context);
    int64_t faults = 0;
    for (ppr_status status = PPR_ERROR_MEMORY; status != PPR_OK;) {
        countdown = ++faults;
        status = save_load_and_move(context, &it, scratch_path("saved"));
        ck_assert_int_eq(status, countdown > 0 ? PPR_OK : PPR_ERROR_MEMORY);
        ck_assert_uint_eq(ppr_context_memory(context), before);
    }
    ck_assert_int_gt(faults, 10);
    countdown = -1;
    const saved after = bytes_of(context, it.kind, it.handle);
    ck_assert(after.length == it.data.length && !memcmp(after.bytes, it.data.bytes, after.length));
    free(after.bytes);
    subject_free(&it);
    ppr_context_free(context);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_truncation_and_every_flipped_byte_is_refused, 0, subjects());
    tcase_add_loop_test(tests, wrong_contents_under_a_right_checksum_are_refused_or_harmless, 0,
                        subjects());
    tcase_add_loop_test(tests, a_huge_claim_takes_no_memory, 0, subjects());
    tcase_add_test(tests, the_frame_says_what_is_wrong);
    tcase_add_test(tests, a_learner_without_its_table_is_refused);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, subjects());
}
