/* Which cells vary between sources, by how much beyond sampling noise, and which go as one. */
#include "base/hash.h"
#include "base/map.h"
#include "learn/bayes/fit.h"
#include "learn/bayes/matrix.h"

#include <math.h>
#include <string.h>

/* A source weighs as many as its observations, up to this. */
constexpr double FULL_WEIGHT = 30;

/* One cell's analysis of variance, with sources as the groups. */
typedef struct analysis {
    double sources;
    double weight, weight_squared;
    double noise_weight, noise_weight_squared;
    double mean, between;
    double within, freedom;
    uint64_t hash;
    size_t cell;
} analysis;

/* The share of a cell's variance that lies between sources, and the variance of that estimate. */
typedef struct share {
    double value;
    double error;
    double null_error; /* If the true share is 0. */
} share;

/* What the logged cells of one kind have in common. */
typedef struct kinship {
    double noise;
    double steadying; /* A cell's noise is drawn towards that as by this many observations. */
    share usual;
    double scatter; /* The variance of the true shares. */
} kinship;

static void add_reading(analysis *a, ppr_reading reading, uint32_t source) {
    const double weight = ppr_at_most(reading.count, FULL_WEIGHT);
    const double gap = reading.value - a->mean;
    a->sources++;
    a->between += weight * gap * gap * a->weight / (a->weight + weight);
    a->weight += weight;
    a->mean += gap * (weight / a->weight);
    a->weight_squared += weight * weight;
    uint64_t key[2] = {source};
    if (isinf(reading.count)) {
        memcpy(&key[1], &reading.value, sizeof *key);
        key[1] = (key[1] + 0x80) >> 8U; /* Rounding must not keep equal cells apart. */
    } else {
        key[1] = ~(uint64_t)a->cell; /* Logs that agree do so by chance. */
        a->noise_weight += weight / reading.count;
        a->noise_weight_squared += weight * weight / reading.count;
        a->within += reading.squares;
        a->freedom += reading.count - 1;
    }
    a->hash = ppr_hash(key, sizeof key, a->hash);
}

static double between_weight(const analysis *a) {
    return a->weight - a->weight_squared / a->weight;
}

/* The variance of the sources' values, noise and all. */
static double scatter_of(const analysis *a) {
    const double scatter = a->sources > 1 ? a->between / between_weight(a) : 0;
    return scatter > ppr_square(1e-12 * a->mean) ? scatter : 0;
}

/* How much of one observation's noise is in that. */
static double noise_part(const analysis *a) {
    return a->sources > 1
               ? (a->noise_weight - a->noise_weight_squared / a->weight) / between_weight(a)
               : 1;
}

static double noise_of(const analysis *a, const kinship *all) {
    const double freedom = a->freedom + all->steadying;
    return freedom > 0 ? (a->within + all->steadying * all->noise) / freedom : scatter_of(a);
}

static share share_of(const analysis *a, const kinship *all) {
    const double freedom = a->freedom + all->steadying;
    const double noise = noise_of(a, all);
    if (a->noise_weight == 0 || a->sources < 2 || freedom == 0 || scatter_of(a) + noise == 0) {
        return (share){0, INFINITY, INFINITY};
    }
    const double part = noise_part(a);
    const double between = scatter_of(a) - part * noise;
    const double value = ppr_within(between / ppr_at_least(between + noise, 1e-300), -1, 1);
    const double real = ppr_at_least(value, 0);
    const double chance = 2 / (a->sources - 1) + 2 / freedom;
    const double left = ppr_at_least(1 - real, 1 / (1 + freedom));
    return (share){value, chance * ppr_square((real + part * (1 - real)) * left),
                   chance * part * part};
}

/* Weights that came from the estimates would favour the low ones. */
static double say_of(const analysis *a, const kinship *all) {
    return isinf(share_of(a, all).error) ? 0 : 1 / (1e-2 + 1 / (a->freedom + 0.1));
}

static kinship find_kinship(const analysis *cells, size_t count, ppr_cell_kind kind) {
    analysis sum = {};
    for (const analysis *a = cells; a < cells + count; a++) {
        if (a->noise_weight > 0) {
            sum.within += a->within;
            sum.freedom += a->freedom;
            sum.between += scatter_of(a) * (a->sources - 1);
            sum.sources += a->sources - 1;
        }
    }
    if (sum.freedom > 0 && sum.within == 0) {
        return (kinship){.usual = {.value = 1}};
    }
    /* The noise of a chance depends on its size too much to be pooled. */
    kinship all = {.steadying = kind == PPR_CELL_AMOUNT ? 4 : 0};
    if (sum.freedom == 0) {
        /* With no repeats, nothing tells differences from noise. */
        all.noise = sum.between / ppr_at_least(sum.sources, 1);
        all.usual = (share){0.1, INFINITY, INFINITY};
        return all;
    }
    all.noise = sum.within / sum.freedom;
    for (const analysis *a = cells; a < cells + count; a++) {
        sum.weight += say_of(a, &all);
        all.usual.value += say_of(a, &all) * share_of(a, &all).value;
    }
    all.usual.value = sum.weight > 0 ? ppr_at_least(all.usual.value / sum.weight, 0) : 0.1;
    double excess = 0;
    double excess_error = 0;
    for (const analysis *a = cells; a < cells + count; a++) {
        if (say_of(a, &all) > 0) {
            const share own = share_of(a, &all);
            const double part = say_of(a, &all) / sum.weight;
            const double beyond = ppr_square(own.value - all.usual.value) - own.error;
            all.usual.error += part * part * own.error;
            all.usual.null_error += part * part * own.null_error;
            excess += part * beyond;
            excess_error += ppr_square(part * beyond);
        }
    }
    all.scatter = ppr_at_least(excess - sqrt(excess_error), 0) + all.usual.error;
    return all;
}

static bool is_clear(share found, double errors) {
    return found.value > errors * sqrt(found.null_error);
}

/* Empirical Bayes: a logged cell's share is drawn towards that of its kind. */
static ppr_coordinate describe(const analysis *a, const kinship *all, ppr_cell_kind kind) {
    if (a->noise_weight == 0 || (all->noise == 0 && all->usual.value == 1)) {
        return (ppr_coordinate){.mean = a->mean, .variance = scatter_of(a)};
    }
    const share own = share_of(a, all);
    const double pull = all->scatter > 0 ? all->scatter / (all->scatter + own.error) : 0;
    double real = ppr_within(all->usual.value + pull * (own.value - all->usual.value), 0, 1);
    const double noise = noise_of(a, all);
    const double total = ppr_at_least(scatter_of(a) - noise_part(a) * noise, 0) + noise;
    if (kind == PPR_CELL_AMOUNT) {
        real = ppr_at_least(real, 0.003); /* Its mean is in doubt, if nothing else. */
    } else if (real < 0.01 || !(is_clear(all->usual, 4) || is_clear(own, 6))) {
        real = 0; /* There are many chances, and their noise would drown the factors. */
    }
    return (ppr_coordinate){.mean = a->mean, .variance = real * total, .noise = (1 - real) * total};
}

static ppr_status read_source(const ppr_fit *fit, uint32_t source, ppr_reading *readings) {
    const ppr_sheet *sheet = fit->sheet;
    TRY(ppr_progress(fit->agent->context, "reading sources", source, sheet->sources));
    memset(readings, 0, sheet->cells * sizeof *readings);
    return sheet->read(sheet->user, sheet->tasks, sheet->task[source], readings);
}

/* That the sources hardly differ in a cell says little of a task that is unlike them. */
static void set_wide(const ppr_prior *prior, uint32_t first) {
    double usual = 0;
    for (uint32_t j = first; j < prior->coordinates; j++) {
        usual += prior->coordinate[j].variance / (prior->coordinates - first);
    }
    for (uint32_t j = first; j < prior->coordinates; j++) {
        prior->coordinate[j].wide = 0.3 * prior->coordinate[j].variance + 0.7 * usual;
    }
}

/* Gives a coordinate to each cell of one kind that varies; `example` gets a cell for each. */
static ppr_status assign(ppr_fit *fit, const analysis *cells, size_t count, ppr_cell_kind kind,
                         size_t **example) {
    ppr_prior *prior = &fit->prior;
    const kinship all = find_kinship(cells, count, kind);
    const uint32_t first_new = prior->coordinates;
    ppr_map known = {};
    for (const analysis *a = cells; a < cells + count; a++) {
        const size_t cell = a->cell;
        const ppr_coordinate found = describe(a, &all, kind);
        prior->cell_mean[cell] = a->mean;
        prior->cell_coordinate[cell] = PPR_NONE;
        if (!(found.variance > 1e-280)) {
            continue;
        }
        const size_t room = prior->coordinates + 1ULL;
        TRY(ppr_map_reserve(fit->pool, &known, room));
        ppr_map_slot *slot = ppr_map_slot_of(&known, a->hash);
        if (!slot->used) {
            TRY(GROW(fit->pool, prior->coordinate, room));
            TRY(GROW(fit->pool, prior->kind, room));
            TRY(GROW(fit->pool, *example, room));
            *slot = (ppr_map_slot){a->hash, prior->coordinates++, true};
            prior->coordinate[slot->value] = found;
            prior->coordinate[slot->value].own = found.variance;
            prior->kind[slot->value] = kind;
            (*example)[slot->value] = cell;
        }
        prior->cell_coordinate[cell] = slot->value;
    }
    set_wide(prior, first_new);
    return PPR_OK;
}

static ppr_status tabulate(ppr_fit *fit, const size_t *example, ppr_reading *readings) {
    const ppr_prior *prior = &fit->prior;
    fit->residual = NEW(fit->pool, double, ppr_times(prior->coordinates, prior->sources));
    fit->error = NEW(fit->pool, double, ppr_times(prior->coordinates, prior->sources));
    TRY(ppr_pool_check(fit->pool));
    for (uint32_t source = 0; example != nullptr && source < prior->sources; source++) {
        TRY(read_source(fit, source, readings));
        for (size_t j = 0; j < prior->coordinates; j++) {
            const ppr_reading reading = readings[example[j]];
            const ppr_coordinate *c = &prior->coordinate[j];
            const bool known = reading.count > 0;
            fit->residual[j * prior->sources + source] = known ? reading.value - c->mean : 0;
            fit->error[j * prior->sources + source] = known ? c->noise / reading.count : INFINITY;
        }
    }
    return PPR_OK;
}

/* Most cells of models are exactly equal in all of them. This sets those, and starts an analysis
 * for each of the others. */
static ppr_status find_unsettled(ppr_fit *fit, ppr_reading *readings, analysis **cells,
                                 size_t *count) {
    const ppr_sheet *sheet = fit->sheet;
    double *mean = fit->prior.cell_mean;
    uint32_t *coordinate = fit->prior.cell_coordinate;
    for (size_t cell = 0; cell < sheet->cells; cell++) {
        mean[cell] = NAN;
        coordinate[cell] = PPR_NONE;
    }
    for (uint32_t source = 0; source < sheet->sources; source++) {
        TRY(read_source(fit, source, readings));
        for (size_t cell = 0; cell < sheet->cells; cell++) {
            const ppr_reading reading = readings[cell];
            if (reading.count > 0 && coordinate[cell] == PPR_NONE) {
                if (!isinf(reading.count) || fabs(reading.value - mean[cell]) > 0) {
                    coordinate[cell] = 0;
                    ++*count;
                }
                mean[cell] = reading.value;
            }
        }
    }
    *cells = NEW(fit->pool, analysis, *count);
    TRY(ppr_pool_check(fit->pool));
    for (size_t cell = 0, i = 0; i < *count; cell++) {
        (*cells)[i].cell = cell;
        i += coordinate[cell] == 0;
    }
    return PPR_OK;
}

ppr_status ppr_fit_coordinates(ppr_fit *fit) {
    const ppr_sheet *sheet = fit->sheet;
    TRY(ppr_check_limit(fit->agent->context, "numbers in a task", sheet->cells, PPR_NONE - 1));
    ppr_reading *readings = NEW(fit->pool, ppr_reading, sheet->cells);
    fit->prior.sources = sheet->sources;
    fit->prior.cell_mean = NEW(fit->pool, double, sheet->cells);
    fit->prior.cell_coordinate = NEW(fit->pool, uint32_t, sheet->cells);
    TRY(ppr_pool_check(fit->pool));
    analysis *cells = nullptr;
    size_t count = 0;
    TRY(find_unsettled(fit, readings, &cells, &count));
    for (uint32_t source = 0; count > 0 && source < sheet->sources; source++) {
        TRY(read_source(fit, source, readings));
        for (analysis *a = cells; a < cells + count; a++) {
            if (readings[a->cell].count > 0) {
                add_reading(a, readings[a->cell], source);
            }
        }
    }
    size_t *example = nullptr;
    const size_t ends[PPR_CELL_KINDS] = {sheet->first_move, sheet->first_end, sheet->cells};
    size_t done = 0;
    for (ppr_cell_kind kind = 0; kind < PPR_CELL_KINDS; kind++) {
        const size_t first = done;
        while (done < count && cells[done].cell < ends[kind]) {
            done++;
        }
        TRY(assign(fit, cells + first, done - first, kind, &example));
    }
    ppr_pool_release(fit->pool, cells);
    TRY(tabulate(fit, example, readings));
    ppr_pool_release(fit->pool, readings);
    return PPR_OK;
}
