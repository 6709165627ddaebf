/* Bins hold about equal shares of what is left, so a heap of equal values, such as zeros, costs one
 * bin and not several. Edges are then rounded as far as they can be while few values change bin. */
#include "io/bins.h"

#include "base/number.h"

/* How many values are at most `edge`. */
static uint32_t count_up_to(const double *sorted, uint32_t count, double edge) {
    uint32_t low = 0;
    while (low < count) {
        const uint32_t middle = low + (count - low) / 2;
        if (sorted[middle] <= edge) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

/* An edge with few digits near the one that ends a bin at `end`. Neither side is left empty. */
static double round_edge(const double *sorted, uint32_t count, uint32_t end, uint32_t slack) {
    for (int digits = 1; digits <= 15; digits++) {
        for (uint32_t near = end - 1; near <= end; near++) {
            char text[32];
            double edge = 0;
            const size_t length = ppr_format(text, sizeof text, "%.*g", digits, sorted[near]);
            const uint32_t moved =
                ppr_parse_number(text, length, &edge) ? count_up_to(sorted, count, edge) : 0;
            if (moved > 0 && moved < count && (moved > end ? moved - end : end - moved) <= slack) {
                return edge;
            }
        }
    }
    return sorted[end - 1];
}

uint32_t ppr_choose_edges(const double *sorted, uint32_t count, uint32_t bins, double *edges) {
    uint32_t found = 0;
    for (; bins > 1 && count > 1 && sorted[0] < sorted[count - 1]; bins--) {
        const uint32_t share = count / bins > 0 ? count / bins : 1;
        const uint32_t heap = count_up_to(sorted, count, sorted[0]);
        uint32_t end = count_up_to(sorted, count, sorted[share - 1]);
        if (end == count) { /* The greatest value is a heap too: stop just below it. */
            while (sorted[end - 1] == sorted[count - 1]) {
                end--;
            }
        }
        const bool alone = found == 0 && heap > 1 && 2 * heap >= share;
        const double edge = alone ? sorted[0] : round_edge(sorted, count, end, share / 5);
        edges[found++] = edge;
        end = count_up_to(sorted, count, edge);
        sorted += end;
        count -= end;
    }
    return found;
}
