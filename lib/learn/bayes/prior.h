/* What the sources say of a new task: a Gaussian over its numbers, given its features.
 *
 * A cell is one number of a task, such as a reward or a chance. Cells that differ between sources
 * have a coordinate, which they share if they are equal in every source, and
 *
 *     coordinate = mean + loadings · (terms of the features, hidden factors, contrast)
 *                  + its own residual.
 *
 * The contrast is 0 in the sources. At −1 a task has none of their preferences among actions. */
#pragma once

#include <ppr/method.h>

constexpr uint32_t PPR_MOST_TERMS = 24;
constexpr uint32_t PPR_MOST_FACTORS = 32;
constexpr uint32_t PPR_MOST_RANK = PPR_MOST_TERMS + PPR_MOST_FACTORS + 1;
constexpr uint32_t PPR_MOST_DONORS = 256;
constexpr uint32_t PPR_MOST_GROUPS = 16;
constexpr uint32_t PPR_TERM_ATOMS = 4;
constexpr uint32_t PPR_MOST_ATOMS = PPR_MOST_TERMS * PPR_TERM_ATOMS;

typedef enum ppr_cell_kind : uint32_t {
    PPR_CELL_AMOUNT, /* A reward or a value. */
    PPR_CELL_MOVE,   /* The chance of one successor. */
    PPR_CELL_END,    /* The chance that arriving in a state ends the episode. */
    PPR_CELL_KINDS
} ppr_cell_kind;

typedef struct ppr_coordinate {
    double mean;
    double variance; /* Between sources. */
    double own;      /* The variance that neither features nor factors explain. */
    double wide;     /* How far a task unlike the sources may stray, as a variance. */
    double noise;    /* The variance of one logged observation; 0 if there were none. */
} ppr_coordinate;

/* An atom is a simple function of one feature, or the share in one leaf of an expert's tree. */
typedef enum ppr_atom_kind : uint32_t {
    PPR_ATOM_LABEL,
    PPR_ATOM_RAMP,
    PPR_ATOM_STEP,
    PPR_ATOM_BUMP,
    PPR_ATOM_LEAF,
    PPR_ATOM_KINDS
} ppr_atom_kind;

typedef struct ppr_atom {
    double at; /* A label, a leaf, or a place on the feature's scale. */
    double width;
    double mean;
} ppr_atom;

/* A term is a product of centred atoms, standardised. */
typedef struct ppr_term {
    double mean;
    double scale;
    double importance; /* Its share in all that the terms explain. */
} ppr_term;

/* What the sources with features like a task's say of its factors. */
typedef struct ppr_likeness {
    /* They vary like those of donors weighted by exp(−locality × distance), together with
     * `steadying` more whose factors are independent. */
    double locality;
    double steadying;
    double typed; /* 1 if the donors' groups are types of task; 0 if they only share features. */
    double variance[PPR_MOST_FACTORS]; /* Of each factor within a type. */
} ppr_likeness;

typedef struct ppr_prior {
    uint32_t sources;
    uint32_t coordinates;
    uint32_t atoms;
    uint32_t terms;
    uint32_t factors;
    uint32_t donors; /* The sources whose atoms and factors are kept. */

    double *cell_mean;         /* NaN where no source knows. */
    uint32_t *cell_coordinate; /* PPR_NONE where the sources agree. */
    ppr_coordinate *coordinate;
    uint32_t *kind;
    double *loadings; /* For each coordinate, of its terms, its factors and the contrast. */
    ppr_atom *atom;
    uint32_t *atom_kind;
    uint32_t *atom_subject; /* A feature; for a leaf, a state that has the tree. */
    ppr_term *term;
    uint32_t *term_atoms; /* PPR_TERM_ATOMS for each, padded with PPR_NONE. */
    double *donor_atoms;
    double *donor_factors;
    uint32_t *donor_group;
    ppr_likeness *likeness;
} ppr_prior;

static inline uint32_t ppr_prior_rank(const ppr_prior *prior) {
    return prior->terms + prior->factors + 1;
}

/* Copies a prior into the library's store, and finds it there again. One of no sources is empty. */
[[nodiscard]] ppr_status ppr_prior_keep(const ppr_agent *agent, const char *name, size_t cells,
                                        const ppr_prior *prior);
[[nodiscard]] ppr_status ppr_prior_open(const ppr_agent *agent, const char *name, size_t cells,
                                        ppr_prior *prior);

/* Find the array "name.part" in the agent's store, or make it from `*items` unless that is null. */
[[nodiscard]] ppr_status ppr_bind_doubles(const ppr_agent *agent, const char *name,
                                          const char *part, uint64_t count, double **items);
[[nodiscard]] ppr_status ppr_bind_indices(const ppr_agent *agent, const char *name,
                                          const char *part, uint64_t count, uint32_t bound,
                                          uint32_t **items);

/* ppr_bind_doubles() for structs that hold nothing but doubles. */
#define BIND(agent, name, part, count, items)                                                      \
    ppr_bind_doubles(agent, name, part, (uint64_t)(count) * (sizeof *(items) / sizeof(double)),    \
                     (double **)&(items))

/* The centred value of an atom, or NaN if its feature is missing. */
[[nodiscard]] ppr_status ppr_atom_value(const ppr_agent *agent, const ppr_partitions *expert,
                                        uint32_t kind, uint32_t subject, ppr_atom atom,
                                        const double *features, double *value);

/* Works out every term from the atoms' values. */
void ppr_prior_terms(const ppr_prior *prior, const double *atoms, double *terms);

/* A donor's weight, if its features are this far from a task's. */
double ppr_nearness(const ppr_likeness *like, double distance);

/* Finds the factors' mean among donors with these weights, and the lower triangle of their scatter
 * about it, whose rows are `stride` apart. Returns the whole weight. */
double ppr_prior_scatter(const ppr_prior *prior, const ppr_likeness *like, const double *weights,
                         double *mean, double *scatter, size_t stride);

/* Turns that scatter into the covariance of a new task's factors. */
void ppr_prior_steady(const ppr_prior *prior, const ppr_likeness *like, double weight,
                      double *scatter, size_t stride);

/* The squared distance between two tasks' terms, each counted by its importance. */
double ppr_prior_distance(const ppr_prior *prior, const double *terms, const double *others);
