/* What a sample teaches about one number, of which a mean and a variance are known. */
#pragma once

/* The mean of `count` observations, each of variance `noise`. If `prize` is above 0, each was that
 * or nothing. */
typedef struct ppr_sample {
    double mean;
    double count;
    double noise;
    double prize;
} ppr_sample;

typedef struct ppr_lesson {
    double score; /* The sample's log likelihood, less a part that is the same for any number. */
    double gain;  /* The share of the way that the mean moves, and that the variance falls. */
} ppr_lesson;

ppr_lesson ppr_learn_from(ppr_sample seen, double mean, double variance);
