#include "learn/bayes/clusters.h"

#include <math.h>

void ppr_clusters_start(ppr_clusters *clusters, double *distances, uint32_t items) {
    clusters->cost = distances;
    clusters->items = clusters->count = items;
    for (uint32_t i = 0; i < items; i++) {
        clusters->size[i] = 1;
        clusters->head[i] = i;
    }
}

/* Returns false, and does nothing, if the least cost is above `most`. */
static bool merge_nearest(ppr_clusters *c, double most) {
    const size_t items = c->items;
    double least = INFINITY;
    size_t kept = 0;
    size_t gone = 0;
    for (size_t i = 0; i < items; i++) {
        for (size_t other = 0; c->size[i] > 0 && other < i; other++) {
            const double cost = c->cost[i * items + other];
            if (c->size[other] > 0 && (gone == 0 || cost < least)) {
                least = cost;
                kept = other;
                gone = i;
            }
        }
    }
    if (gone == 0 || least > most) {
        return false;
    }
    for (size_t i = 0; i < items; i++) {
        c->cost[i * items + kept] = c->cost[kept * items + i] =
            ((c->size[kept] + c->size[i]) * c->cost[kept * items + i] +
             (c->size[gone] + c->size[i]) * c->cost[gone * items + i] - c->size[i] * least) /
            (c->size[kept] + c->size[gone] + c->size[i]);
        c->head[i] = c->head[i] == gone ? (uint32_t)kept : c->head[i];
    }
    c->size[kept] += c->size[gone];
    c->size[gone] = 0;
    c->count--;
    return true;
}

void ppr_clusters_cut(ppr_clusters *clusters, uint32_t count, uint32_t *group) {
    while (merge_nearest(clusters, clusters->count > count ? INFINITY : 1e-9)) {
    }
    uint32_t found = 0;
    for (uint32_t i = 0; i < clusters->items; i++) {
        group[i] = clusters->head[i] == i ? found++ : group[clusters->head[i]];
    }
}
