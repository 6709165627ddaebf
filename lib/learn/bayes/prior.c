/* Keeping a prior in the library's store, and reading a task's features through it. */
#include "learn/bayes/prior.h"

#include "base/number.h"
#include "learn/bayes/matrix.h"

#include <math.h>
#include <string.h>

ppr_status ppr_bind_doubles(const ppr_agent *agent, const char *name, const char *part,
                            uint64_t count, double **items) {
    char full[32];
    ppr_format(full, sizeof full, "%s.%s", name, part);
    const double *given = *items;
    TRY(ppr_store_doubles(agent->store, full, count, items));
    if (given != nullptr && count > 0) {
        memcpy(*items, given, count * sizeof *given);
    }
    return PPR_OK;
}

ppr_status ppr_bind_indices(const ppr_agent *agent, const char *name, const char *part,
                            uint64_t count, uint32_t bound, uint32_t **items) {
    char full[32];
    ppr_format(full, sizeof full, "%s.%s", name, part);
    const uint32_t *given = *items;
    TRY(ppr_store_indices(agent->store, full, count, bound, items));
    if (given != nullptr && count > 0) {
        memcpy(*items, given, count * sizeof *given);
    }
    return PPR_OK;
}

static ppr_status bind_sizes(const ppr_agent *agent, const char *name, size_t cells, ppr_prior *p,
                             bool keeping) {
    uint32_t given[] = {p->sources, p->coordinates, p->atoms, p->terms, p->factors, p->donors};
    uint32_t *sizes = keeping ? given : nullptr;
    TRY(ppr_bind_indices(agent, name, "sizes", sizeof given / sizeof *given, PPR_NONE, &sizes));
    p->sources = sizes[0];
    p->coordinates = sizes[1];
    p->atoms = sizes[2];
    p->terms = sizes[3];
    p->factors = sizes[4];
    p->donors = sizes[5];
    if (p->coordinates > cells || p->atoms > PPR_MOST_ATOMS || p->terms > PPR_MOST_TERMS ||
        p->factors > PPR_MOST_FACTORS || p->donors > PPR_MOST_DONORS ||
        (p->donors == 0) != (p->sources == 0) || (p->sources == 0 && p->coordinates > 0)) {
        return FAIL(agent->context, PPR_ERROR_FORMAT, "the sizes of '%s' are impossible", name);
    }
    return PPR_OK;
}

static ppr_status bind(const ppr_agent *agent, const char *name, size_t cells, ppr_prior *p) {
    if (p->sources == 0) {
        return PPR_OK;
    }
    TRY(ppr_bind_doubles(agent, name, "cell_mean", cells, &p->cell_mean));
    TRY(ppr_bind_indices(agent, name, "cell_coordinate", cells, p->coordinates,
                         &p->cell_coordinate));
    TRY(BIND(agent, name, "coordinate", p->coordinates, p->coordinate));
    TRY(ppr_bind_indices(agent, name, "kind", p->coordinates, PPR_CELL_KINDS, &p->kind));
    TRY(ppr_bind_doubles(agent, name, "loadings", (uint64_t)p->coordinates * ppr_prior_rank(p),
                         &p->loadings));
    TRY(BIND(agent, name, "atom", p->atoms, p->atom));
    TRY(ppr_bind_indices(agent, name, "atom_kind", p->atoms, PPR_ATOM_KINDS, &p->atom_kind));
    TRY(ppr_bind_indices(agent, name, "atom_subject", p->atoms, PPR_NONE, &p->atom_subject));
    TRY(BIND(agent, name, "term", p->terms, p->term));
    TRY(ppr_bind_indices(agent, name, "term_atoms", (uint64_t)p->terms * PPR_TERM_ATOMS, p->atoms,
                         &p->term_atoms));
    TRY(ppr_bind_doubles(agent, name, "donor_atoms", (uint64_t)p->donors * p->atoms,
                         &p->donor_atoms));
    TRY(ppr_bind_doubles(agent, name, "donor_factors", (uint64_t)p->donors * p->factors,
                         &p->donor_factors));
    TRY(ppr_bind_indices(agent, name, "donor_group", p->donors, PPR_MOST_GROUPS, &p->donor_group));
    return BIND(agent, name, "likeness", 1, p->likeness);
}

ppr_status ppr_prior_keep(const ppr_agent *agent, const char *name, size_t cells,
                          const ppr_prior *prior) {
    ppr_prior kept = *prior;
    TRY(bind_sizes(agent, name, cells, &kept, true));
    return bind(agent, name, cells, &kept);
}

ppr_status ppr_prior_open(const ppr_agent *agent, const char *name, size_t cells,
                          ppr_prior *prior) {
    *prior = (ppr_prior){};
    TRY(bind_sizes(agent, name, cells, prior, false));
    TRY(bind(agent, name, cells, prior));
    const uint32_t trees = agent->partitions != nullptr ? agent->states : 0;
    for (uint32_t i = 0; prior->sources > 0 && i < prior->atoms; i++) {
        const bool leaf = prior->atom_kind[i] == PPR_ATOM_LEAF;
        if (prior->atom_subject[i] >= (leaf ? trees : ppr_variables_count(agent->variables))) {
            return FAIL(agent->context, PPR_ERROR_FORMAT, "'%s' tests a feature that is not there",
                        name);
        }
    }
    return PPR_OK;
}

static ppr_status leaf_share(ppr_pool *scratch, const ppr_tree *tree, const double *features,
                             double leaf, double *share) {
    size_t count = ppr_tree_leaves(tree);
    uint32_t *leaves = NEW(scratch, uint32_t, count);
    double *shares = NEW(scratch, double, count);
    TRY(ppr_pool_check(scratch));
    TRY(ppr_tree_reach(scratch->ctx, tree, features, leaves, shares, count, &count));
    for (size_t i = 0; i < count; i++) {
        *share += leaves[i] == leaf ? shares[i] : 0;
    }
    return PPR_OK;
}

ppr_status ppr_atom_value(const ppr_agent *agent, const ppr_partitions *expert, uint32_t kind,
                          uint32_t subject, ppr_atom atom, const double *features, double *value) {
    *value = -atom.mean;
    if (kind == PPR_ATOM_LEAF) {
        ppr_pool scratch = {.ctx = agent->context};
        const ppr_status status =
            leaf_share(&scratch, ppr_partitions_tree(expert, subject), features, atom.at, value);
        ppr_pool_clear(&scratch);
        return status;
    }
    const double x = features[subject];
    if (isnan(x)) {
        *value = NAN;
    } else if (kind == PPR_ATOM_LABEL) {
        *value += x == atom.at;
    } else if (kind == PPR_ATOM_STEP) {
        *value += x > atom.at;
    } else if (kind == PPR_ATOM_RAMP) {
        *value += ppr_within((x - atom.at) / atom.width, 0, 1);
    } else {
        *value += exp(-ppr_square(ppr_within((x - atom.at) / atom.width, -9, 9)));
    }
    return PPR_OK;
}

void ppr_prior_terms(const ppr_prior *prior, const double *atoms, double *terms) {
    for (size_t m = 0; m < prior->terms; m++) {
        double product = 1;
        for (size_t i = 0; i < PPR_TERM_ATOMS; i++) {
            const uint32_t atom = prior->term_atoms[m * PPR_TERM_ATOMS + i];
            product *= atom != PPR_NONE ? atoms[atom] : 1;
        }
        terms[m] = (product - prior->term[m].mean) * prior->term[m].scale;
    }
}

double ppr_prior_distance(const ppr_prior *prior, const double *terms, const double *others) {
    double distance = 0;
    for (uint32_t m = 0; m < prior->terms; m++) {
        distance += prior->term[m].importance * ppr_square(terms[m] - others[m]);
    }
    return distance;
}

double ppr_nearness(const ppr_likeness *like, double distance) {
    return like->locality * distance > 0 ? exp(-ppr_at_most(like->locality * distance, 200)) : 1;
}

double ppr_prior_scatter(const ppr_prior *prior, const ppr_likeness *like, const double *weights,
                         double *mean, double *scatter, size_t stride) {
    const size_t count = prior->factors;
    double total = 0;
    for (size_t donor = 0; donor < prior->donors; donor++) {
        total += weights[donor];
    }
    for (size_t k = 0; k < count; k++) {
        memset(&scatter[k * stride], 0, (k + 1) * sizeof *scatter);
        mean[k] = 0;
    }
    /* Without types, the slopes have already said all that features can of the mean. */
    for (size_t donor = 0; like->typed > 0 && donor < prior->donors; donor++) {
        if (weights[donor] > 0) {
            ppr_add_scaled(mean, weights[donor] / (total + 0.01),
                           &prior->donor_factors[donor * count], count);
        }
    }
    const double least = 1e-4 * (total + like->steadying);
    for (size_t donor = 0; donor < prior->donors; donor++) {
        double gap[PPR_MOST_FACTORS];
        for (size_t k = 0; weights[donor] > least && k < count; k++) {
            gap[k] = prior->donor_factors[donor * count + k] - mean[k];
            ppr_add_scaled(&scatter[k * stride], weights[donor] * gap[k], gap, k + 1);
        }
    }
    return total;
}

void ppr_prior_steady(const ppr_prior *prior, const ppr_likeness *like, double weight,
                      double *scatter, size_t stride) {
    const bool typed = like->typed > 0;
    const double widening = typed ? 1 + 1 / (weight + 0.1) : 1; /* For the error in the mean. */
    const double scale = widening / (weight + like->steadying);
    for (size_t k = 0; k < prior->factors; k++) {
        scatter[k * stride + k] += like->steadying * (typed ? like->variance[k] : 1);
        for (size_t other = 0; other <= k; other++) {
            scatter[k * stride + other] *= scale;
        }
    }
}
