/* Choosing functions of the features by forward selection. Candidates are judged on the sources'
 * main directions of variation, so that all coordinates share the evidence for a term. */
#include "base/sort.h"
#include "base/variables.h"
#include "learn/bayes/fit.h"
#include "learn/bayes/matrix.h"

#include <math.h>
#include <string.h>

constexpr size_t MOST_ROWS = 1024; /* Sources beyond these only set the slopes. */
constexpr size_t MOST_AXES = 20;
constexpr size_t MOST_STEPS = 24;
constexpr size_t BUMPS = 5;
constexpr size_t SHORT_LIST = 128;

typedef struct candidate {
    ppr_atom atom;
    uint32_t kind;
    uint32_t subject;
    double rivals; /* The logarithm of how many like it were tried. */
    double score;
    double *values; /* For each row; 0 where it is missing. */
    uint32_t kept;  /* Its index in the prior, or PPR_NONE. */
} candidate;

typedef struct product {
    uint32_t atoms[PPR_TERM_ATOMS];
    uint32_t count;
    double score;
} product;

typedef struct search {
    ppr_fit *fit;
    size_t rows;
    /* Orthonormal: a constant and the terms chosen, and then what they leave of the axes. */
    double *basis;
    size_t chosen;
    size_t axes;
    double *column;
    candidate *list;
    uint32_t listed;
} search;

static const double *features_of(const ppr_fit *fit, size_t source) {
    return ppr_tasks_features(fit->sheet->tasks, fit->sheet->task[source]);
}

static ppr_status evaluate(const ppr_fit *fit, const candidate *c, size_t source, double *value) {
    return ppr_atom_value(fit->agent, ppr_tasks_expert(fit->sheet->tasks), c->kind, c->subject,
                          c->atom, features_of(fit, source), value);
}

/* The log Bayes factor for a column that acts on some of the axes, under Zellner's prior. */
static double evidence(const search *s, const double *column) {
    constexpr double ACTING = 0.25;
    const double length = ppr_dot(column, column, s->rows);
    double left = length;
    for (size_t m = 0; m < s->chosen; m++) {
        left -= ppr_square(ppr_dot(column, &s->basis[m * s->rows], s->rows));
    }
    if (!(left > 0.02 * length)) {
        return -INFINITY;
    }
    const double freedom = (double)(s->rows - s->chosen);
    const double g = 1 + freedom / 4;
    const double cost = log((1 - ACTING) / ACTING) + log(1 + g) / 2;
    double score = 0;
    for (size_t k = 0; k < s->axes; k++) {
        const double *axis = &s->basis[(s->chosen + k) * s->rows];
        const double fit = ppr_at_most(ppr_square(ppr_dot(column, axis, s->rows)) / left, 1);
        const double odds = -freedom / 2 * log(1 - fit * g / (1 + g)) - cost;
        score += log(1 - ACTING) + (odds > 30 ? odds : log(1 + exp(odds)));
    }
    return score;
}

static bool scores_higher(const void *a, const void *b, const void *) {
    return ((const candidate *)a)->score > ((const candidate *)b)->score;
}

/* Puts an atom on the short list, if need be in place of the one that explains least. */
static ppr_status offer(search *s, candidate c) {
    double sum = 0;
    double known = 0;
    for (size_t row = 0; row < s->rows; row++) {
        TRY(evaluate(s->fit, &c, ppr_spread(row, s->rows, s->fit->prior.sources), &s->column[row]));
        sum += isnan(s->column[row]) ? 0 : s->column[row];
        known += !isnan(s->column[row]);
    }
    c.atom.mean = sum / ppr_at_least(known, 1);
    for (size_t row = 0; row < s->rows; row++) {
        s->column[row] = isnan(s->column[row]) ? 0 : s->column[row] - c.atom.mean;
    }
    c.score = evidence(s, s->column) - c.rivals;
    c.kept = PPR_NONE;
    if (isinf(c.score)) {
        return PPR_OK;
    }
    if (s->listed == 2 * SHORT_LIST) {
        ppr_sort(s->list, s->listed, sizeof *s->list, scores_higher, nullptr);
        for (; s->listed > SHORT_LIST; s->listed--) {
            ppr_pool_release(s->fit->pool, s->list[s->listed - 1].values);
        }
    }
    c.values = COPY(s->fit->pool, s->column, s->rows);
    s->list[s->listed++] = c;
    return ppr_pool_check(s->fit->pool);
}

static bool is_lower(const void *a, const void *b, const void *) {
    return *(const double *)a < *(const double *)b;
}

static ppr_status offer_feature(search *s, uint32_t feature, double *sorted) {
    size_t count = 0;
    for (size_t row = 0; row < s->rows; row++) {
        sorted[count] =
            features_of(s->fit, ppr_spread(row, s->rows, s->fit->prior.sources))[feature];
        count += isnan(sorted[count]) ? 0U : 1U;
    }
    ppr_sort(sorted, count, sizeof *sorted, is_lower, nullptr);
    if (count < 2 || sorted[0] == sorted[count - 1]) {
        return PPR_OK;
    }
    const ppr_variables *variables = s->fit->agent->variables;
    const ppr_definition *definition = &variables->items[feature];
    candidate c = {.subject = feature, .rivals = log(variables->names.count)};
    if (!definition->numeric) {
        const bool binary = definition->labels.count == 2;
        c.rivals += binary ? 0 : log(definition->labels.count);
        for (size_t i = 0; i < (binary ? 1 : count); i++) {
            c.atom.at = sorted[i];
            TRY(i == 0 || sorted[i] != sorted[i - 1] ? offer(s, c) : PPR_OK);
        }
        return PPR_OK;
    }
    /* The ramp levels off near the ends, so that an outlier has no leverage. */
    const double low = sorted[count / 40];
    const double range = sorted[count - 1 - count / 40] - low;
    const bool smooth = range > 0 && isfinite(range);
    c.kind = PPR_ATOM_RAMP;
    c.atom = (ppr_atom){.at = low, .width = range};
    TRY(smooth ? offer(s, c) : PPR_OK);
    c.rivals += 2;
    c.kind = PPR_ATOM_BUMP;
    for (size_t i = 0; smooth && i < BUMPS; i++) {
        c.atom = (ppr_atom){.at = low + range * ((double)i + 0.5) / BUMPS, .width = range / 4};
        TRY(offer(s, c));
    }
    c.kind = PPR_ATOM_STEP;
    for (size_t i = 1, due = 1; i < count; i++) {
        if (i >= due && sorted[i] != sorted[i - 1]) {
            c.atom = (ppr_atom){.at = sorted[i - 1] / 2 + sorted[i] / 2};
            due = i + (count + MOST_STEPS - 1) / MOST_STEPS;
            TRY(offer(s, c));
        }
    }
    return PPR_OK;
}

/* An expert's groups pay nothing for having been searched for. */
static ppr_status offer_leaves(search *s) {
    const ppr_partitions *expert = ppr_tasks_expert(s->fit->sheet->tasks);
    if (expert == nullptr) {
        return PPR_OK;
    }
    bool *offered = NEW(s->fit->pool, bool, ppr_partitions_count(expert));
    TRY(ppr_pool_check(s->fit->pool));
    for (uint32_t state = 0; state < s->fit->agent->states; state++) {
        const uint32_t partition = ppr_partitions_of(expert, state);
        const uint32_t leaves = ppr_tree_leaves(ppr_partitions_tree(expert, state));
        for (uint32_t leaf = 0; !offered[partition] && leaf < leaves; leaf++) {
            TRY(offer(s, (candidate){{.at = leaf}, PPR_ATOM_LEAF, state, .rivals = -2}));
        }
        offered[partition] = true;
    }
    return PPR_OK;
}

static void multiply(const search *s, product p, double *column) {
    memcpy(column, s->list[p.atoms[0]].values, s->rows * sizeof *column);
    for (uint32_t i = 1; i < p.count; i++) {
        for (size_t row = 0; row < s->rows; row++) {
            column[row] *= s->list[p.atoms[i]].values[row];
        }
    }
}

/* Tries `stem` times each of the first `count` atoms. The stem has cost this much to find. */
static void extend(const search *s, product stem, double cost, uint32_t count, product *best) {
    for (uint32_t atom = 0; stem.count < PPR_TERM_ATOMS && atom < count; atom++) {
        const candidate *c = &s->list[atom];
        bool fresh = true;
        for (uint32_t i = 0; i < stem.count; i++) {
            const candidate *other = &s->list[stem.atoms[i]];
            fresh = fresh && (other->subject != c->subject ||
                              (other->kind == PPR_ATOM_LEAF) != (c->kind == PPR_ATOM_LEAF));
        }
        if (fresh) {
            product p = stem;
            p.atoms[p.count++] = atom;
            multiply(s, p, s->column);
            p.score = evidence(s, s->column) - cost - c->rivals;
            *best = p.score > best->score ? p : *best;
        }
    }
}

static product find_best(const search *s, const product *chosen, uint32_t count) {
    /* Each slope is tested again, so a useless term costs less than a missed one. */
    product best = {.score = -2};
    extend(s, (product){}, 0, s->listed, &best);
    for (uint32_t m = 0; m < count; m++) {
        extend(s, chosen[m], 2 + log(count), s->listed, &best);
    }
    /* Pairs with no effect apart, as in an exclusive or, take longest and so come last. */
    const uint32_t paired = (uint32_t)ppr_at_most(s->listed, sqrt(1.5e6 / (double)s->rows));
    for (uint32_t atom = 1; (count < 4 || best.count == 0) && atom < paired; atom++) {
        extend(s, (product){.atoms = {atom}, .count = 1}, 2 + s->list[atom].rivals, atom, &best);
    }
    return best;
}

/* Makes `column` the next row of the basis, and takes it out of the axes. */
static void deflate(search *s) {
    double *row = &s->basis[s->chosen * s->rows];
    memmove(row + s->rows, row, s->axes * s->rows * sizeof *row);
    memcpy(row, s->column, s->rows * sizeof *row);
    ppr_orthonormalise(s->basis, s->chosen++, s->rows);
    size_t kept = 0;
    for (size_t k = 0; k < s->axes; k++) {
        memmove(row + (1 + kept) * s->rows, row + (1 + k) * s->rows, s->rows * sizeof *row);
        kept += ppr_orthonormalise(s->basis, s->chosen + kept, s->rows);
    }
    s->axes = kept;
}

static void keep_term(search *s, product p) {
    ppr_prior *prior = &s->fit->prior;
    uint32_t *atoms = &prior->term_atoms[(size_t)prior->terms * PPR_TERM_ATOMS];
    memset(atoms, 0xFF, PPR_TERM_ATOMS * sizeof *atoms);
    for (uint32_t i = 0; i < p.count; i++) {
        candidate *c = &s->list[p.atoms[i]];
        if (c->kept == PPR_NONE) {
            c->kept = prior->atoms++;
            prior->atom[c->kept] = c->atom;
            prior->atom_kind[c->kept] = c->kind;
            prior->atom_subject[c->kept] = c->subject;
        }
        atoms[i] = c->kept;
    }
    multiply(s, p, s->column);
    double mean = 0;
    for (size_t row = 0; row < s->rows; row++) {
        mean += s->column[row] / (double)s->rows;
    }
    const double variance = ppr_dot(s->column, s->column, s->rows) / (double)s->rows - mean * mean;
    prior->term[prior->terms++] = (ppr_term){.mean = mean, .scale = 1 / sqrt(variance)};
    deflate(s);
}

static ppr_status select_terms(ppr_fit *fit) {
    const size_t sources = fit->prior.sources;
    search s = {.fit = fit, .rows = sources < MOST_ROWS ? sources : MOST_ROWS};
    s.axes = s.rows / 3 < MOST_AXES ? s.rows / 3 : MOST_AXES;
    double *axes = nullptr;
    TRY(ppr_fit_axes(fit, s.axes, &axes));
    s.basis = NEW(fit->pool, double, (1 + PPR_MOST_TERMS + MOST_AXES) * s.rows);
    s.column = NEW(fit->pool, double, s.rows);
    s.list = NEW(fit->pool, candidate, 2 * SHORT_LIST);
    double *sorted = NEW(fit->pool, double, s.rows);
    TRY(ppr_pool_check(fit->pool));
    for (size_t row = 0; row < s.rows; row++) {
        s.column[row] = 1;
        for (size_t k = 0; k < s.axes; k++) {
            s.basis[k * s.rows + row] = axes[k * sources + ppr_spread(row, s.rows, sources)];
        }
    }
    deflate(&s);
    TRY(offer_leaves(&s));
    for (uint32_t feature = 0; feature < fit->agent->variables->names.count; feature++) {
        TRY(offer_feature(&s, feature, sorted));
    }
    ppr_sort(s.list, s.listed, sizeof *s.list, scores_higher, nullptr);
    product chosen[PPR_MOST_TERMS] = {};
    for (uint32_t m = 0; m < PPR_MOST_TERMS && m < s.rows / 3 && s.axes > 0; m++) {
        TRY(ppr_progress(fit->agent->context, "choosing features", m, PPR_MOST_TERMS));
        chosen[m] = find_best(&s, chosen, m);
        if (chosen[m].count == 0) {
            break;
        }
        keep_term(&s, chosen[m]);
    }
    return PPR_OK;
}

ppr_status ppr_fit_terms(ppr_fit *fit) {
    ppr_prior *prior = &fit->prior;
    prior->atom = NEW(fit->pool, ppr_atom, PPR_MOST_ATOMS);
    prior->atom_kind = NEW(fit->pool, uint32_t, PPR_MOST_ATOMS);
    prior->atom_subject = NEW(fit->pool, uint32_t, PPR_MOST_ATOMS);
    prior->term = NEW(fit->pool, ppr_term, PPR_MOST_TERMS);
    prior->term_atoms = NEW(fit->pool, uint32_t, PPR_MOST_ATOMS);
    TRY(ppr_pool_check(fit->pool));
    if (prior->coordinates > 0 && fit->agent->variables->names.count > 0) {
        TRY(select_terms(fit));
    }
    fit->atoms = NEW(fit->pool, double, (size_t)prior->sources * prior->atoms);
    TRY(ppr_pool_check(fit->pool));
    for (size_t source = 0; source < prior->sources; source++) {
        for (uint32_t i = 0; i < prior->atoms; i++) {
            const candidate c = {prior->atom[i], prior->atom_kind[i],
                                 .subject = prior->atom_subject[i]};
            TRY(evaluate(fit, &c, source, &fit->atoms[source * prior->atoms + i]));
        }
    }
    return PPR_OK;
}
