/* Format 1 is as docs/formats.md says, and what was once saved in it still loads.
 *
 * With PPR_WRITE_SAMPLES set to `all`, or to methods with commas between them, this suite first
 * writes tests/data/format1 and examples/data/coach.ppr anew. After a release, only add to them. */
#include "support/saved.h"
#include "support/support.h"
#include "support/worlds.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const KINDS[] = {"", "library", "learner", "tasks", "partitions", "tree"};

static const char *sample_path(const char *name, const char *kind) {
    return source_path(format("tests/data/format1/%s.%s", name, kind));
}

static bool is_rewritten(const char *name) {
    const char *wanted = getenv("PPR_WRITE_SAMPLES");
    return wanted != nullptr && (strcmp(wanted, "all") == 0 ||
                                 strstr(format(",%s,", wanted), format(",%s,", name)) != nullptr);
}

static void write_sample(saved_kind kind, void *handle, const char *path) {
    OK(any_save(ctx, kind, handle, path));
    ck_assert_int_eq(chmod(path, 0644), 0);
}

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    ck_assert(file != nullptr && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Loads a sample, which must come out the same when it is saved again. */
static void *load_sample(saved_kind kind, const ppr_library *library, const char *path) {
    void *handle = nullptr;
    OK(any_load(ctx, kind, library, path, &handle));
    const saved again = bytes_of(ctx, kind, handle);
    struct stat facts = {};
    ck_assert(stat(path, &facts) == 0 && (size_t)facts.st_size == again.length);
    ck_assert_msg(memcmp(read_file(path), again.bytes, again.length) == 0, "%s changed", path);
    free(again.bytes);
    return handle;
}

/* With few enough digits to be the same with any libm. */
static const char *beliefs(ppr_learner *learner) {
    const char *text = format("pending: %u\n", ppr_learner_pending(learner));
    for (uint32_t state = 0; state < 9; state++) {
        double q[3];
        uint32_t action = 0;
        OK(ppr_learner_values(learner, state, q));
        OK(ppr_learner_advise(learner, state, &action));
        text = format("%sstate %u: action %d, values", text, state, (int)action);
        for (size_t i = 0; i < COUNT(q); i++) {
            text = isnan(q[i]) ? format("%s ?", text) : format("%s %.6f", text, q[i]);
        }
        text = format("%s\n", text);
    }
    return text;
}

START_TEST(a_methods_sample_still_knows_what_it_knew) {
    const char *name = ppr_context_method(ctx, (uint32_t)_i)->name;
    if (is_rewritten(name)) {
        ppr_library *library = sample_library(ctx, SAMPLE_TEXT, name, false);
        ppr_learner *learner = sample_learner(ctx, library, 150);
        write_sample(LIBRARY, library, sample_path(name, "library"));
        write_sample(LEARNER, learner, sample_path(name, "learner"));
        write_text(sample_path(name, "txt"), beliefs(learner));
        ppr_learner_free(learner);
        ppr_library_free(library);
    }
    ppr_library *library = load_sample(LIBRARY, nullptr, sample_path(name, "library"));
    ppr_learner *learner = load_sample(LEARNER, library, sample_path(name, "learner"));
    ck_assert_str_eq(beliefs(learner), read_file(sample_path(name, "txt")));
    ppr_learner_free(learner);
    ppr_library_free(library);
}

START_TEST(the_other_samples_still_load) {
    void *handles[TREE + 1] = {};
    for (saved_kind kind = TASKS; kind <= TREE; kind++) {
        if (is_rewritten("all")) {
            void *handle = sample_of(ctx, kind);
            write_sample(kind, handle, sample_path("sample", KINDS[kind]));
            any_free(kind, handle);
        }
        handles[kind] = load_sample(kind, nullptr, sample_path("sample", KINDS[kind]));
    }
    ck_assert_uint_eq(ppr_tasks_knowledge(handles[TASKS], 0), PPR_KNOWS_MODEL | PPR_KNOWS_LOG);
    ck_assert_uint_eq(ppr_tasks_find(handles[TASKS], "counted"), 6);
    ck_assert_double_eq(ppr_partitions_firmness(handles[PARTITIONS], 0, 0), 25);
    uint32_t class_index = 0;
    OK(ppr_tree_classify(ctx, handles[TREE], (double[]){80, NAN, 0}, &class_index));
    ck_assert_uint_eq(class_index, 1);
    for (saved_kind kind = TASKS; kind <= TREE; kind++) {
        any_free(kind, handles[kind]);
    }
}

START_TEST(the_examples_library_has_the_examples_text) {
    const char *path = source_path("examples/data/coach.ppr");
    const char *text = read_file(source_path("examples/data/expert.txt"));
    ppr_partitions *expert = nullptr;
    ppr_library *library = nullptr;
    OK(ppr_partitions_parse(ctx, text, strlen(text), nullptr, nullptr, &expert));
    if (is_rewritten("all")) {
        ppr_tasks *sources = nullptr;
        OK(ppr_tasks_new(ctx, ppr_partitions_domain(expert), ppr_partitions_variables(expert),
                         &sources));
        OK(ppr_tasks_set_expert(sources, expert));
        OK(ppr_library_build(ctx, sources, nullptr, &library));
        write_sample(LIBRARY, library, path);
        ppr_library_free(library);
        ppr_tasks_free(sources);
    }
    library = load_sample(LIBRARY, nullptr, path);
    static char texts[2][8192];
    OK(ppr_partitions_text(ctx, expert, texts[0], sizeof *texts, nullptr));
    OK(ppr_partitions_text(ctx, ppr_library_partitions(library), texts[1], sizeof *texts, nullptr));
    ck_assert(strcmp(texts[0], texts[1]) == 0);
    ppr_library_free(library);
    ppr_partitions_free(expert);
}

/* The example in docs/formats.md, put together from the description. */
START_TEST(the_bytes_are_as_described) {
    uint8_t bytes[] = "\x89PPR\r\n\x1A\n\x01\x01"
                      "q:alpha=0.1:epsilon=0.1:temperature=0\0"
                      "\x00\xAC\x02\x00"
                      "\x02"
                      "0\0"
                      "1\0"
                      "\0\0\0\0\0\0\xE0\x3F"
                      "\x00\x00\x00"
                      "\x01\x04\x01\x04\0\0\0\0\0\0\xF0\x3F"
                      "\x01kind\0\x00\x02"
                      "a\0"
                      "b\0"
                      "\x00\x00"
                      "checksum";
    const saved described = {bytes, sizeof bytes - 1};
    repair_checksum(described);
    ppr_tasks *sources = blank_tasks(300, 2, 0.5);
    ppr_library *library = nullptr;
    OK(ppr_library_build(ctx, sources, "q", &library));
    const saved written = bytes_of(ctx, LIBRARY, library);
    ck_assert_uint_eq(written.length, described.length);
    ck_assert_mem_eq(written.bytes, described.bytes, written.length);
    free(written.bytes);
    ppr_library_free(library);
    ppr_tasks_free(sources);
}

void add_tests(TCase *tests) {
    for (int i = 0; i < built_in_methods(); i++) {
        const char *name = ppr_context_method(nullptr, (uint32_t)i)->name;
        if (is_rewritten(name) || access(sample_path(name, "library"), F_OK) == 0) {
            tcase_add_loop_test(tests, a_methods_sample_still_knows_what_it_knew, i, i + 1);
        } else {
            printf("SKIPPED: the method %s has no saved sample\n", name);
            fflush(stdout);
        }
    }
    tcase_add_test(tests, the_other_samples_still_load);
    tcase_add_test(tests, the_examples_library_has_the_examples_text);
    tcase_add_test(tests, the_bytes_are_as_described);
}
