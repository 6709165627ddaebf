/* The accounts that a learner entertains of its task, before any evidence. Most have the mean and
 * covariance of a group of donors. */
#include "learn/bayes/belief.h"
#include "learn/bayes/matrix.h"
#include "learn/methods.h"

#include <math.h>
#include <string.h>

/* The accounts of a task that is unlike the sources, and of one that is very unlike them. */
static const struct stranger {
    double chance;
    double variance; /* Of each term and factor. */
} strangers[PPR_WIDTHS - 1] = {{0.09, 1}, {0.03, 2}};

/* Such a task may keep any share of the sources' contrasts; this is its variance about 0. */
constexpr double CONTRAST_VARIANCE = 0.3;

typedef struct roll {
    ppr_inference *inference;
    const ppr_prior *prior;
    double *space;
    double *lent;   /* For each donor: the task's terms, with that donor's features for any gaps. */
    double *theirs; /* For each donor: its own terms. */
    double distance[PPR_MOST_DONORS];
    bool gaps;
} roll;

/* One way to weigh the donors. */
typedef struct story {
    double chance;
    bool trusts_features;
    bool apart;         /* Whether each group has an account of its own. */
    const double *say;  /* In the chance and the terms. */
    const double *near; /* In the factors. */
} story;

size_t ppr_inference_space(const ppr_prior *prior) {
    const size_t rank = ppr_prior_rank(prior);
    return (PPR_MOST_ACCOUNTS + PPR_WIDTHS) * rank * (rank + 1) +
           2 * (size_t)prior->donors * prior->terms;
}

static double *take(roll *r, size_t count) {
    double *taken = memset(r->space, 0, count * sizeof *taken);
    r->space += count;
    return taken;
}

static void compare_features(roll *r, const double *atoms) {
    const ppr_prior *prior = r->prior;
    r->lent = take(r, (size_t)prior->donors * prior->terms);
    r->theirs = take(r, (size_t)prior->donors * prior->terms);
    for (size_t donor = 0; donor < prior->donors; donor++) {
        const double *theirs = &prior->donor_atoms[donor * prior->atoms];
        double filled[PPR_MOST_ATOMS];
        for (size_t i = 0; i < prior->atoms; i++) {
            filled[i] = isnan(atoms[i]) ? theirs[i] : atoms[i];
            r->gaps |= isnan(atoms[i]);
        }
        const size_t at = donor * prior->terms;
        ppr_prior_terms(prior, filled, &r->lent[at]);
        ppr_prior_terms(prior, theirs, &r->theirs[at]);
        r->distance[donor] = ppr_prior_distance(prior, &r->lent[at], &r->theirs[at]);
    }
}

static ppr_account *add_account(roll *r, ppr_account account) {
    const size_t rank = ppr_prior_rank(r->prior);
    account.mean = take(r, rank);
    account.covariance = take(r, rank * rank);
    r->inference->accounts[r->inference->count] = account;
    return &r->inference->accounts[r->inference->count++];
}

static void set_terms(const roll *r, const double *say, double total, const ppr_account *account) {
    const size_t count = r->prior->terms;
    const size_t rank = ppr_prior_rank(r->prior);
    if (account->trusts_features && !r->gaps) {
        memcpy(account->mean, r->lent, count * sizeof *r->lent);
        return;
    }
    const double *terms = account->trusts_features ? r->lent : r->theirs;
    for (size_t donor = 0; donor < r->prior->donors; donor++) {
        if (say[donor] > 0) {
            ppr_add_scaled(account->mean, say[donor] / total, &terms[donor * count], count);
        }
    }
    for (size_t donor = 0; donor < r->prior->donors; donor++) {
        double gap[PPR_MOST_TERMS];
        for (size_t m = 0; say[donor] > 0 && m < count; m++) {
            gap[m] = terms[donor * count + m] - account->mean[m];
            ppr_add_scaled(&account->covariance[m * rank], say[donor] / total * gap[m], gap, m + 1);
        }
    }
}

static void add_story(roll *r, story told) {
    const ppr_prior *prior = r->prior;
    const size_t rank = ppr_prior_rank(prior);
    double all = 0;
    double totals[PPR_MOST_GROUPS] = {};
    for (size_t donor = 0; donor < prior->donors; donor++) {
        totals[told.apart ? prior->donor_group[donor] % PPR_MOST_GROUPS : 0] += told.say[donor];
        all += told.say[donor];
    }
    for (uint32_t group = 0; group < PPR_MOST_GROUPS; group++) {
        if (!(totals[group] > 1e-3 * all)) {
            continue;
        }
        double say[PPR_MOST_DONORS];
        double near[PPR_MOST_DONORS];
        for (size_t donor = 0; donor < prior->donors; donor++) {
            const bool member = !told.apart || prior->donor_group[donor] == group;
            say[donor] = member ? told.say[donor] : 0;
            near[donor] = member ? told.near[donor] : 0;
        }
        const ppr_account *account =
            add_account(r, (ppr_account){.score = log(told.chance * totals[group] / all),
                                         .trusts_features = told.trusts_features});
        set_terms(r, say, totals[group], account);
        double *corner = &account->covariance[prior->terms * (rank + 1)];
        const double weight = ppr_prior_scatter(prior, prior->likeness, near,
                                                &account->mean[prior->terms], corner, rank);
        ppr_prior_steady(prior, prior->likeness, weight, corner, rank);
        ppr_mirror(account->covariance, rank);
    }
}

static void add_strangers(roll *r) {
    const size_t rank = ppr_prior_rank(r->prior);
    for (uint8_t width = 1; width < PPR_WIDTHS; width++) {
        const struct stranger *told = &strangers[width - 1];
        const ppr_account *account =
            add_account(r, (ppr_account){.score = log(told->chance), .width = width});
        for (size_t k = 0; k < rank; k++) {
            account->covariance[k * (rank + 1)] = k + 1 < rank ? told->variance : CONTRAST_VARIANCE;
        }
        account->mean[rank - 1] = -1;
    }
}

void ppr_inference_start(ppr_inference *inference, const ppr_posterior *belief, double misled,
                         double *space) {
    const ppr_prior *prior = belief->prior;
    const size_t rank = ppr_prior_rank(prior);
    *inference = (ppr_inference){.belief = belief};
    roll r = {.inference = inference, .prior = prior};
    r.space = space;
    compare_features(&r, belief->atoms);
    double near[PPR_MOST_DONORS];
    double far[PPR_MOST_DONORS];
    double even[PPR_MOST_DONORS];
    for (size_t donor = 0; donor < prior->donors; donor++) {
        near[donor] = ppr_nearness(prior->likeness, r.distance[donor]);
        /* The farther a donor, the more it costs to overlook and the less to rule out. */
        far[donor] = ppr_square(r.distance[donor]);
        even[donor] = 1;
    }
    const bool typed = prior->likeness->typed > 0;
    add_story(&r, (story){1 - misled, true, typed || r.gaps, typed ? near : even, near});
    add_story(&r, (story){misled, false, true, far, even});
    add_strangers(&r);
    for (size_t width = 0; width < PPR_WIDTHS; width++) {
        inference->merged[width].mean = take(&r, rank);
        inference->merged[width].covariance = take(&r, rank * rank);
    }
}

ppr_status ppr_posterior_attach(const ppr_agent *agent, const char *name, const ppr_prior *prior,
                                ppr_posterior *belief) {
    *belief = (ppr_posterior){.prior = prior};
    if (prior->coordinates == 0) {
        return PPR_OK;
    }
    TRY(BIND(agent, name, "estimates", prior->coordinates, belief->estimates));
    TRY(BIND(agent, name, "trust", 1, belief->trust));
    TRY(SCRATCH(agent, belief->atoms, prior->atoms));
    for (size_t i = 0; i < prior->atoms; i++) {
        TRY(ppr_atom_value(agent, agent->partitions, prior->atom_kind[i], prior->atom_subject[i],
                           prior->atom[i], agent->features, &belief->atoms[i]));
    }
    return PPR_OK;
}
