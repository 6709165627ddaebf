#include "base/sort.h"

#include <stdint.h>
#include <string.h>

typedef struct heap {
    char *items;
    size_t size;
    ppr_before *before;
    const void *user;
} heap;

static bool goes_before(const heap *h, size_t a, size_t b) {
    return h->before(h->items + a * h->size, h->items + b * h->size, h->user);
}

static void swap(const heap *h, size_t a, size_t b) {
    char *x = h->items + a * h->size;
    char *y = h->items + b * h->size;
    size_t i = 0;
    for (uint32_t word = 0; i + sizeof word <= h->size; i += sizeof word) {
        memcpy(&word, &x[i], sizeof word);
        memcpy(&x[i], &y[i], sizeof word);
        memcpy(&y[i], &word, sizeof word);
    }
    for (; i < h->size; i++) {
        const char held = x[i];
        x[i] = y[i];
        y[i] = held;
    }
}

static void sift_down(const heap *h, size_t node, size_t count) {
    for (size_t child = 2 * node + 1; child < count; child = 2 * node + 1) {
        if (child + 1 < count && goes_before(h, child, child + 1)) {
            child++;
        }
        if (!goes_before(h, node, child)) {
            return;
        }
        swap(h, node, child);
        node = child;
    }
}

void ppr_sort(void *items, size_t count, size_t size, ppr_before *before, const void *user) {
    const heap h = {.items = items, .size = size, .before = before, .user = user};
    size_t sorted = 1;
    while (sorted < count && !goes_before(&h, sorted, sorted - 1)) {
        sorted++;
    }
    if (sorted >= count) {
        return;
    }
    for (size_t node = count / 2; node-- > 0;) {
        sift_down(&h, node, count);
    }
    for (size_t last = count - 1; last > 0; last--) {
        swap(&h, 0, last);
        sift_down(&h, 0, last);
    }
}
