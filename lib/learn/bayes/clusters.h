/* Ward's agglomerative clustering of the donors. */
#pragma once

#include "learn/bayes/prior.h"

typedef struct ppr_clusters {
    double *cost; /* Of merging each two. */
    uint32_t items;
    uint32_t count;
    uint32_t head[PPR_MOST_DONORS]; /* The first item of each item's cluster. */
    double size[PPR_MOST_DONORS];   /* Of the cluster that each item heads; otherwise 0. */
} ppr_clusters;

/* Puts each item in a cluster of its own. It uses up the squared distances between them. */
void ppr_clusters_start(ppr_clusters *clusters, double *distances, uint32_t items);

/* Merges until there are at most `count` clusters, no two alike, and numbers each item's. */
void ppr_clusters_cut(ppr_clusters *clusters, uint32_t count, uint32_t *group);
