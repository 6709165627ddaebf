#include "saved.h"

#include <stdio.h>
#include <stdlib.h>

#include <xxhash.h>

void must_succeed(const ppr_context *context, ppr_status status, const char *call) {
    if (status != PPR_OK) {
        fprintf(stderr, "%s: %s\n", call, ppr_context_error(context));
        abort();
    }
}

void *zeros(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (memory == nullptr) {
        abort();
    }
    return memory;
}

ppr_status any_to_bytes(ppr_context *context, saved_kind kind, const void *handle, void *buffer,
                        size_t capacity, size_t *needed) {
    switch (kind) {
    case LIBRARY:
        return ppr_library_to_bytes(context, handle, buffer, capacity, needed);
    case LEARNER:
        return ppr_learner_to_bytes(handle, buffer, capacity, needed);
    case TASKS:
        return ppr_tasks_to_bytes(handle, buffer, capacity, needed);
    case PARTITIONS:
        return ppr_partitions_to_bytes(context, handle, buffer, capacity, needed);
    default:
        return ppr_tree_to_bytes(context, handle, buffer, capacity, needed);
    }
}

ppr_status any_from_bytes(ppr_context *context, saved_kind kind, const ppr_library *library,
                          saved data, void **handle) {
    switch (kind) {
    case LIBRARY:
        return ppr_library_from_bytes(context, data.bytes, data.length, (void *)handle);
    case LEARNER:
        return ppr_learner_from_bytes(context, library, data.bytes, data.length, (void *)handle);
    case TASKS:
        return ppr_tasks_from_bytes(context, data.bytes, data.length, (void *)handle);
    case PARTITIONS:
        return ppr_partitions_from_bytes(context, data.bytes, data.length, (void *)handle);
    default:
        return ppr_tree_from_bytes(context, data.bytes, data.length, (void *)handle);
    }
}

ppr_status any_save(ppr_context *context, saved_kind kind, const void *handle, const char *path) {
    switch (kind) {
    case LIBRARY:
        return ppr_library_save(context, handle, path);
    case LEARNER:
        return ppr_learner_save(handle, path);
    case TASKS:
        return ppr_tasks_save(handle, path);
    case PARTITIONS:
        return ppr_partitions_save(context, handle, path);
    default:
        return ppr_tree_save(context, handle, path);
    }
}

ppr_status any_load(ppr_context *context, saved_kind kind, const ppr_library *library,
                    const char *path, void **handle) {
    switch (kind) {
    case LIBRARY:
        return ppr_library_load(context, path, (void *)handle);
    case LEARNER:
        return ppr_learner_load(context, library, path, (void *)handle);
    case TASKS:
        return ppr_tasks_load(context, path, (void *)handle);
    case PARTITIONS:
        return ppr_partitions_load(context, path, (void *)handle);
    default:
        return ppr_tree_load(context, path, (void *)handle);
    }
}

void any_free(saved_kind kind, void *handle) {
    ppr_library_free(kind == LIBRARY ? handle : nullptr);
    ppr_learner_free(kind == LEARNER ? handle : nullptr);
    ppr_tasks_free(kind == TASKS ? handle : nullptr);
    ppr_partitions_free(kind == PARTITIONS ? handle : nullptr);
    ppr_tree_free(kind == TREE ? handle : nullptr);
}

saved bytes_of(ppr_context *context, saved_kind kind, const void *handle) {
    saved data = {};
    MUST(any_to_bytes(context, kind, handle, nullptr, 0, &data.length));
    data.bytes = zeros(data.length - 1, 1);
    MUST(any_to_bytes(context, kind, handle, data.bytes, data.length, nullptr));
    return data;
}

void repair_checksum(saved data) {
    if (data.bytes != nullptr && data.length >= 8) {
        const uint64_t checksum = XXH64(data.bytes, data.length - 8, 0);
        for (size_t i = 0; i < 8; i++) {
            data.bytes[data.length - 8 + i] = (uint8_t)(checksum >> (8 * i));
        }
    }
}

uint64_t next_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

uint32_t take(uint64_t *bits, uint32_t bound) {
    const uint32_t taken = (uint32_t)(*bits % bound);
    *bits /= bound;
    return taken;
}

int built_in_methods(void) {
    uint32_t count = 0;
    while (ppr_context_method(nullptr, count) != nullptr) {
        count++;
    }
    return (int)count;
}
