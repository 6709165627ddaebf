/* Things to save, and ways to use whatever loads. The fuzzer shares them, so they do without Check
 * and abort where a call that must succeed does not. */
#pragma once

#include <ppr/ppr.h>

#define MUST(call) must_succeed(context, call, #call)
void must_succeed(const ppr_context *context, ppr_status status, const char *call);

/* calloc(), with an item to spare. */
void *zeros(size_t count, size_t size);

/* As the format numbers them. */
typedef enum saved_kind { LIBRARY = 1, LEARNER, TASKS, PARTITIONS, TREE } saved_kind;

/* Bytes from malloc(). */
typedef struct saved {
    uint8_t *bytes;
    size_t length;
} saved;

/* One call for each of the five kinds. Only a learner needs `library`. */
ppr_status any_to_bytes(ppr_context *context, saved_kind kind, const void *handle, void *buffer,
                        size_t capacity, size_t *needed);
ppr_status any_from_bytes(ppr_context *context, saved_kind kind, const ppr_library *library,
                          saved data, void **handle);
ppr_status any_save(ppr_context *context, saved_kind kind, const void *handle, const char *path);
ppr_status any_load(ppr_context *context, saved_kind kind, const ppr_library *library,
                    const char *path, void **handle);
void any_free(saved_kind kind, void *handle);
saved bytes_of(ppr_context *context, saved_kind kind, const void *handle);

/* Gives changed bytes the checksum that they now need. */
void repair_checksum(saved data);

/* An expert's text with 12 states, 3 actions and 3 features. */
extern const char SAMPLE_TEXT[];

/* Sources with the definitions in an expert's text, and with models and logs drawn from `seed`. */
ppr_tasks *sample_sources(ppr_context *context, const char *text, uint64_t seed);

/* A library of such sources. With `expert`, it also has the text's trees. */
ppr_library *sample_library(ppr_context *context, const char *text, const char *method,
                            bool expert);

int built_in_methods(void);

/* Adds `counting`, a user's method that acts at random and keeps its experience. */
void add_counting_method(ppr_context *context);

/* A learner with rules, that has met `calls` of random_call(). */
ppr_learner *sample_learner(ppr_context *context, const ppr_library *library, uint32_t calls);

/* A task set with every kind of knowledge, a partition set or a tree. */
void *sample_of(ppr_context *context, saved_kind kind);

/* What a call answered. */
typedef struct answer {
    uint64_t id;
    double probability;
    uint32_t action;
    int32_t reason;
    int64_t status;
} answer;

/* Makes the call that `bits` pick: an episode, a decision, a human's action or a part of an outcome
 * that may be late or repeated. *last_id is kept up to date. */
answer random_call(ppr_learner *learner, uint64_t bits, uint64_t *last_id);

/* SplitMix64. */
uint64_t next_bits(uint64_t *state);

/* Takes a number below `bound` out of some random bits. */
uint32_t take(uint64_t *bits, uint32_t bound);

/* Loads data of any kind and, if that works, uses the handle in every way and saves it again.
 * Returns the status of loading. */
ppr_status load_and_use(ppr_context *context, const ppr_library *library, saved data);
