/* C4.5's error-based pruning, with subtree raising. */
#include "tree/c45.h"

#include <math.h>

/* A simpler tree is taken if it is at most this much worse. */
constexpr double SLACK = 0.1 + PPR_TREE_TIE;

static double upper_limit(double z, double weight, double wrong) {
    const double f = wrong + 0.5;
    if (f >= weight) {
        return fmax(weight, wrong);
    }
    return weight * (f + z * z / 2 + z * sqrt(f * (1 - f / weight) + z * z / 4)) / (weight + z * z);
}

/* The errors to expect of a leaf that gets `wrong` of `weight` wrong. */
static double estimate(const ppr_training *training, double weight, double wrong) {
    if (weight < PPR_TREE_TIE) {
        return 0;
    }
    if (wrong >= 1) {
        return upper_limit(training->deviate, weight, wrong);
    }
    const double flawless = weight * (1 - pow(training->options.confidence, 1 / weight));
    return flawless + wrong * (upper_limit(training->deviate, weight, 1) - flawless);
}

/* Adds to `trial` what a subtree would get wrong of the cases that it now has. */
static ppr_status try_cases(ppr_fitter *fitter, uint32_t node, bool *descend) {
    const ppr_node *here = &fitter->draft.nodes[node];
    const ppr_site *site = &fitter->sites[node];
    const ppr_case *cases = fitter->cases;
    double weight = 0;
    for (uint32_t i = site->begin; i < site->end; i++) {
        weight += cases[i].weight;
    }
    if (site->end - site->begin == site->held && fabs(weight - here->weight) < 1e-10) {
        fitter->trial += site->errors; /* They are the cases that it had. */
        *descend = false;
    } else if (here->branches == 0) {
        double most = 0;
        for (uint32_t i = site->begin; i < site->end; i++) {
            const double sum = fitter->by_class[cases[i].label] += cases[i].weight;
            most = sum > most ? sum : most;
        }
        for (uint32_t i = site->begin; i < site->end; i++) {
            fitter->by_class[cases[i].label] = 0;
        }
        fitter->trial += estimate(fitter->training, weight, weight - most);
    }
    return PPR_OK;
}

/* Weighs a node afresh, as raising a branch changes the cases below it. */
static ppr_status assess(ppr_fitter *fitter, uint32_t node, bool *) {
    TRY(ppr_weigh_node(fitter, node));
    ppr_site *site = &fitter->sites[node];
    site->errors = estimate(fitter->training, fitter->draft.nodes[node].weight, site->wrong);
    return PPR_OK;
}

static ppr_status simplify(ppr_fitter *fitter, uint32_t node, bool *again) {
    ppr_node *nodes = fitter->draft.nodes;
    ppr_node *here = &nodes[node];
    ppr_site *site = &fitter->sites[node];
    const double as_leaf = site->errors;
    double as_is = 0;
    uint32_t largest = here->first;
    for (uint32_t child = here->first; child < here->first + here->branches; child++) {
        as_is += fitter->sites[child].errors;
        largest = nodes[largest].weight - nodes[child].weight < PPR_TREE_TIE ? child : largest;
    }
    ppr_site *raised = &fitter->sites[largest];
    raised->begin = site->begin;
    raised->end = site->end;
    fitter->trial = 0;
    TRY(ppr_descend(fitter, largest, try_cases, nullptr));
    if (as_leaf < as_is + SLACK && as_leaf < fitter->trial + SLACK) {
        here->branches = 0;
    } else if (fitter->trial < as_is + SLACK) {
        here->feature = nodes[largest].feature;
        here->threshold = nodes[largest].threshold;
        here->branches = nodes[largest].branches;
        here->first = nodes[largest].first;
        site->test = raised->test;
        site->rank = raised->rank;
        *again = true;
    } else {
        site->errors = as_is;
    }
    return PPR_OK;
}

ppr_status ppr_prune(ppr_fitter *fitter) {
    fitter->draft.portion_count = 0;
    return ppr_descend(fitter, 0, assess, simplify);
}
