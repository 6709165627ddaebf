/* The accounts that a learner entertains of its task, before any evidence. */
#include "learn/bayes/belief.h"
#include "learn/bayes/matrix.h"
#include "learn/methods.h"

#include <math.h>
#include <string.h>

typedef enum features_are : uint8_t { TRUSTED, ANOTHERS, IGNORED } features_are;

static const struct story {
    double chance;
    double variance; /* Of the factors, and of the terms if they are ignored. */
    features_are features;
    bool like_a_donor;
    uint8_t width;
} stories[PPR_ACCOUNTS] = {
    {0.86, 1, TRUSTED, false, 0},  /* Drawn like the sources. */
    {0.86, 1, TRUSTED, true, 0},   /* Much like one source with similar features. */
    {0.10, 1, ANOTHERS, false, 0}, /* The same two, but its features mislead: drawn, */
    {0.10, 1, ANOTHERS, true, 0},  /* or like one source. */
    {0.02, 1, TRUSTED, false, 1},  /* More of an individual than the sources are. */
    {0.015, 1, IGNORED, false, 1}, /* Unlike them. */
    {0.005, 2, IGNORED, false, 2}, /* Very unlike them. */
};

/* Adds a centre, or adds to the chance of an equal one. */
static void add_centre(ppr_account *account, size_t rank, const double *centre, double chance) {
    size_t at = 0;
    while (at < account->count &&
           memcmp((const void *)&account->centres[at * rank], centre, rank * sizeof *centre) != 0) {
        at++;
    }
    memcpy(&account->centres[at * rank], centre, rank * sizeof *centre);
    account->log_chance[at] += chance;
    account->count += at == account->count;
}

/* Finds the task's terms, the donor lending whichever features it lacks, and returns their distance
 * from the donor's. With no `atoms` it lends them all. */
static double borrow(const ppr_prior *prior, size_t donor, const double *atoms, double *terms) {
    const double *theirs = &prior->donor_atoms[donor * prior->atoms];
    double filled[PPR_MOST_ATOMS];
    for (size_t i = 0; i < prior->atoms; i++) {
        filled[i] = atoms != nullptr && !isnan(atoms[i]) ? atoms[i] : theirs[i];
    }
    double their_terms[PPR_MOST_TERMS];
    ppr_prior_terms(prior, filled, terms);
    ppr_prior_terms(prior, theirs, their_terms);
    return ppr_prior_distance(prior, terms, their_terms);
}

/* Gives the factors the covariance that they have among sources with similar features. */
static void localise(const ppr_prior *prior, const double *atoms, ppr_account *account) {
    const size_t rank = ppr_prior_rank(prior);
    double weights[PPR_MOST_DONORS];
    double terms[PPR_MOST_TERMS];
    for (size_t donor = 0; donor < prior->donors; donor++) {
        weights[donor] = exp(-prior->likeness->locality * borrow(prior, donor, atoms, terms));
    }
    double *root = account->covariance;
    ppr_prior_local_root(prior, weights, prior->likeness->steadying, root);
    for (size_t k = 0; k < prior->factors; k++) {
        for (size_t other = 0; other <= k; other++) {
            account->root[(prior->terms + other) * rank + prior->terms + k] =
                root[k * prior->factors + other];
        }
    }
}

/* Each donor gives a centre. */
static void place_centres(const ppr_prior *prior, const struct story *story, const double *atoms,
                          ppr_account *account) {
    const ppr_likeness *like = prior->likeness;
    double total = 0;
    for (size_t donor = 0; donor < prior->donors; donor++) {
        double centre[PPR_MOST_RANK] = {};
        double chance = 1;
        const double *own = story->features == TRUSTED ? atoms : nullptr;
        const double distance = story->features != IGNORED ? borrow(prior, donor, own, centre) : 0;
        if (story->like_a_donor) {
            chance = exp(-ppr_at_most(like->sharpness * distance, 200));
            for (size_t k = 0; k < prior->factors; k++) {
                centre[prior->terms + k] =
                    sqrt(1 - like->variance[k]) * prior->donor_factors[donor * prior->factors + k];
            }
        }
        add_centre(account, ppr_prior_rank(prior), centre, chance);
        total += chance;
    }
    const double share = story->like_a_donor ? like->share : story->width ? 1 : 1 - like->share;
    for (size_t at = 0; at < account->count; at++) {
        account->log_chance[at] = log(account->log_chance[at] / total * story->chance * share);
    }
}

static ppr_status open_account(const ppr_agent *agent, const ppr_prior *prior,
                               const struct story *story, const double *atoms,
                               ppr_account *account) {
    const size_t rank = ppr_prior_rank(prior);
    account->width = story->width;
    account->trusts_features = story->features == TRUSTED;
    account->trusts_sources = story->features != IGNORED;
    if (story->like_a_donor && !(prior->likeness->share > 0)) {
        return PPR_OK;
    }
    const size_t most = story->features == IGNORED ? 1 : prior->donors;
    TRY(SCRATCH(agent, account->centres, most * rank));
    TRY(SCRATCH(agent, account->log_chance, most));
    TRY(SCRATCH(agent, account->root, rank * rank));
    TRY(SCRATCH(agent, account->mean, rank));
    TRY(SCRATCH(agent, account->covariance, rank * rank));
    for (size_t r = 0; r < rank; r++) {
        double variance = story->variance;
        if (r < prior->terms && story->features != IGNORED) {
            variance = story->features == TRUSTED ? 1e-4 : 0.01;
        } else if (story->like_a_donor) {
            variance = prior->likeness->variance[r - prior->terms];
        }
        account->root[r * rank + r] = sqrt(variance);
    }
    place_centres(prior, story, atoms, account);
    account->diagonal = story != stories || !(prior->likeness->locality > 0);
    if (!account->diagonal) {
        localise(prior, atoms, account);
    }
    return PPR_OK;
}

ppr_status ppr_posterior_attach(const ppr_agent *agent, const char *name, const ppr_prior *prior,
                                ppr_posterior *belief) {
    *belief = (ppr_posterior){.prior = prior};
    if (prior->coordinates == 0) {
        return PPR_OK;
    }
    const size_t rank = ppr_prior_rank(prior);
    TRY(BIND(agent, name, "estimates", prior->coordinates, belief->estimates));
    TRY(BIND(agent, name, "trust", 1, belief->trust));
    TRY(SCRATCH(agent, belief->factor, rank * rank));
    TRY(SCRATCH(agent, belief->means, prior->donors * rank));
    for (size_t w = 0; w < PPR_WIDTHS; w++) {
        TRY(SCRATCH(agent, belief->evidence[w].pull, rank));
        TRY(SCRATCH(agent, belief->evidence[w].precision, rank * rank));
        TRY(SCRATCH(agent, belief->merged[w].mean, rank));
        TRY(SCRATCH(agent, belief->merged[w].covariance, rank * rank));
    }
    double atoms[PPR_MOST_ATOMS] = {};
    for (size_t i = 0; i < prior->atoms; i++) {
        TRY(ppr_atom_value(agent, agent->partitions, prior->atom_kind[i], prior->atom_subject[i],
                           prior->atom[i], agent->features, &atoms[i]));
    }
    for (size_t a = 0; a < PPR_ACCOUNTS; a++) {
        TRY(open_account(agent, prior, &stories[a], atoms, &belief->accounts[a]));
    }
    return PPR_OK;
}
