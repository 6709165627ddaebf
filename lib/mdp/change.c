/* Barry and Hartigan's product partition model. */
#include "mdp/change.h"

#include "base/context.h"
#include "base/random.h"
#include "base/sized.h"
#include "mdp/gamma.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const ppr_change_options defaults = {
    .size = sizeof defaults, .cut_chance = 0.2, .noise_share = 0.2, .sweeps = 500, .seed = 1};

/* Noise-free data would make a weight diverge. */
constexpr double LEAST_VARIANCE_SHARE = 1e-10;

/* A series, less its mean. A partition matters only by its number of blocks, and by B, the sum of
 * squares between them. */
typedef struct model {
    const ppr_change_options *options;
    uint32_t count;
    double total;        /* The sum of squares, W + B. */
    double least_within; /* The floor under W. */
    double *sums;        /* Of the first i points. */
    double *log_prior;   /* For each number of blocks; 0 until it is needed. */
} model;

void ppr_change_options_init(ppr_change_options *options, size_t size) {
    ppr_sized_init(options, size, &defaults);
}

/* The integral of p^(b - 1) (1 - p)^(n - b) up to p0. */
static double log_prior(const model *self, uint32_t blocks) {
    const double most = self->options->cut_chance;
    return ppr_log_beta_below(blocks, self->count - blocks + 1, most, 1 - most);
}

/* The integral of v^(a - 1) (1 + v)^-m up to `most`, where m <= a leaves no beta function. In
 * u = log v it is smooth and rising, so Simpson's rule does, from where it is negligible. */
static double log_rising_integral(double a, double m, double most) {
    constexpr unsigned STRIPS = 512;
    const double top = log(most);
    const double peak = a * top - m * log1p(most);
    const double strip = (fmax(top - log(m / a / 32), 0) + 32 / a) / STRIPS;
    double sum = 1;
    for (unsigned i = 1; i <= STRIPS; i++) {
        const double u = top - i * strip;
        sum += (i % 2 ? 4 : 2) * exp(a * u - m * log1p(exp(u)) - peak);
    }
    return peak + log(sum * strip / 3);
}

/* The integral of w^((b - 1) / 2) (W + B w)^(-(n - 1) / 2) up to w0. */
static double log_likelihood(const model *self, uint32_t blocks, double between) {
    const double a = (blocks + 1) / 2.0;
    const double m = (self->count - 1) / 2.0;
    const double within = fmax(self->total - between, self->least_within);
    const double most = self->options->noise_share * between / within;
    const double flat = a * log(self->options->noise_share) - m * log(within);
    if (most * m < 1e-15) {
        return flat - log(a);
    }
    return flat - a * log(most) +
           (m > a ? ppr_log_beta_below(a, m - a, most / (1 + most), 1 / (1 + most))
                  : log_rising_integral(a, m, most));
}

static double log_weight(const model *self, uint32_t blocks, double between) {
    if (self->log_prior[blocks] == 0) {
        self->log_prior[blocks] = log_prior(self, blocks);
    }
    return self->log_prior[blocks] + log_likelihood(self, blocks, between);
}

/* What the block of points from `start` up to `end` adds to B. */
static double block(const model *self, uint32_t start, uint32_t end) {
    const double sum = self->sums[end] - self->sums[start];
    return sum * sum / (end - start);
}

/* Bit i of `cuts` is a cut after point i. */
static double log_weight_of(const model *self, uint32_t cuts) {
    double between = 0;
    uint32_t blocks = 0;
    for (uint32_t start = 0, end = 1; end <= self->count; end++) {
        if (end == self->count || (cuts >> (end - 1) & 1U)) {
            between += block(self, start, end);
            blocks++;
            start = end;
        }
    }
    return log_weight(self, blocks, between);
}

static void sum_over_partitions(const model *self, double *chances) {
    double peak = -INFINITY;
    double total = 0;
    for (uint32_t cuts = 0; cuts < 1U << (self->count - 1); cuts++) {
        const double exponent = log_weight_of(self, cuts);
        const double shrink = exponent > peak ? exp(peak - exponent) : 1;
        peak = fmax(peak, exponent);
        const double weight = exp(exponent - peak);
        total = total * shrink + weight;
        for (uint32_t i = 0; i + 1 < self->count; i++) {
            chances[i] = chances[i] * shrink + (cuts >> i & 1U ? weight : 0);
        }
    }
    for (uint32_t i = 0; i + 1 < self->count; i++) {
        chances[i] /= total;
    }
}

/* Draws each cut given the others, and adds `share` of its chance to `chances`. cut[i] is a cut
 * before point i, and there is always one after the last. */
static void sweep(const model *self, bool *cut, ppr_random *random, double share, double *chances) {
    double between = 0;
    uint32_t blocks = 0;
    for (uint32_t start = 0, end = 1; end <= self->count; end++) {
        between += cut[end] ? block(self, start, end) : 0;
        blocks += cut[end];
        start = cut[end] ? end : start;
    }
    double now = log_weight(self, blocks, between);
    for (uint32_t start = 0, at = 1, end = 1; at < self->count; at++) {
        while (end <= at || !cut[end]) {
            end++;
        }
        const double gain = block(self, start, at) + block(self, at, end) - block(self, start, end);
        const double flipped_between = cut[at] ? between - gain : between + gain;
        const uint32_t flipped_blocks = cut[at] ? blocks - 1 : blocks + 1;
        const double flipped = log_weight(self, flipped_blocks, flipped_between);
        const double flip = 1 / (1 + exp(now - flipped));
        chances[at - 1] += share * (cut[at] ? 1 - flip : flip);
        if (ppr_random_unit(random) < flip) {
            cut[at] = !cut[at];
            between = flipped_between;
            blocks = flipped_blocks;
            now = flipped;
        }
        start = cut[at] ? at : start;
    }
}

static ppr_status sample_partitions(ppr_pool *scratch, const model *self, double *chances) {
    bool *cut = NEW(scratch, bool, self->count + 1ULL);
    TRY(ppr_pool_check(scratch));
    /* From every cut: from none, a short block would need two to be drawn at once. */
    memset(cut, true, self->count + 1ULL);
    ppr_random random = ppr_random_start(self->options->seed);
    const uint64_t kept = self->options->sweeps;
    const uint64_t sweeps = kept + kept / 10 + 1;
    for (uint64_t done = 0; done < sweeps; done++) {
        TRY(ppr_progress(scratch->ctx, "sampling partitions", done, sweeps));
        sweep(self, cut, &random, done < sweeps - kept ? 0 : 1 / (double)kept, chances);
    }
    return PPR_OK;
}

/* The posterior does not depend on the series' level or scale, so both are taken out. */
static void read_series(model *self, const double *series) {
    double largest = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        largest = fmax(largest, fabs(series[i]));
    }
    const int scale = largest > 0 ? -ilogb(largest) : 0;
    double mean = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        mean += (ldexp(series[i], scale) - mean) / (i + 1);
    }
    for (uint32_t i = 0; i < self->count; i++) {
        const double point = ldexp(series[i], scale) - mean;
        self->sums[i + 1] = self->sums[i] + point;
        self->total += point * point;
    }
    const double floor = ldexp(self->options->variance_floor, 2 * scale) * (self->count - 1);
    self->least_within =
        self->total > 0 ? fmax(fmin(floor, 1e200), LEAST_VARIANCE_SHARE * self->total) : 1;
}

static ppr_status find_posterior(ppr_pool *scratch, model *self, const double *series,
                                 double *probabilities) {
    self->sums = NEW(scratch, double, self->count + 1ULL);
    self->log_prior = NEW(scratch, double, self->count + 1ULL);
    double *chances = NEW(scratch, double, self->count);
    TRY(ppr_pool_check(scratch));
    read_series(self, series);
    if (self->count <= PPR_CHANGE_EXACT) {
        sum_over_partitions(self, chances);
    } else {
        TRY(sample_partitions(scratch, self, chances));
    }
    for (uint32_t i = 0; i + 1 < self->count; i++) {
        probabilities[i] = fmin(chances[i], 1);
    }
    return PPR_OK;
}

static ppr_status check_options(ppr_context *ctx, const ppr_change_options *options) {
    if (!(options->cut_chance > 0 && options->cut_chance <= 1 && options->noise_share > 0 &&
          options->noise_share <= 1)) {
        return INVALID(ctx, "cut_chance is %g and noise_share %g; each must be above 0, up to 1",
                       options->cut_chance, options->noise_share);
    }
    if (!(options->variance_floor >= 0 && isfinite(options->variance_floor))) {
        return INVALID(ctx, "variance_floor is %g; it must be 0 or more", options->variance_floor);
    }
    TRY(ppr_check_limit(ctx, "sweeps", options->sweeps, UINT32_MAX));
    return options->sweeps > 0 ? PPR_OK : INVALID(ctx, "sweeps must be at least 1");
}

ppr_status ppr_change_posterior(ppr_context *context, const double *series, uint64_t count,
                                const ppr_change_options *options, double *probabilities) {
    REQUIRE(context, context);
    REQUIRE(context, series);
    REQUIRE(context, probabilities);
    ppr_change_options chosen = defaults;
    TRY(ppr_sized_read(context, "ppr_change_options", options, &chosen));
    TRY(check_options(context, &chosen));
    TRY(ppr_check_limit(context, "points", count, PPR_MAX_ROWS));
    for (uint64_t i = 0; i < count; i++) {
        if (!isfinite(series[i])) {
            return INVALID(context, "point %" PRIu64 " is %g; it must be finite", i, series[i]);
        }
    }
    model self = {.options = &chosen, .count = (uint32_t)count};
    ppr_pool scratch = {.ctx = context};
    const ppr_status status =
        count > 1 ? find_posterior(&scratch, &self, series, probabilities) : PPR_OK;
    ppr_pool_clear(&scratch);
    return status;
}

double ppr_change_rise(const double *series, double variance_floor, uint32_t *start) {
    constexpr uint32_t COUNT = PPR_CHANGE_WINDOW;
    ppr_change_options options = defaults;
    options.variance_floor = variance_floor;
    double sums[COUNT + 1] = {};
    double priors[3] = {};
    model self = {.options = &options, .count = COUNT, .sums = sums, .log_prior = priors};
    read_series(&self, series);
    const double no_cut = log_weight(&self, 1, 0);
    double all = 1;
    double rises = 0;
    double likeliest = 0;
    *start = COUNT;
    for (uint32_t at = 1; at < COUNT; at++) {
        const double between = block(&self, 0, at) + block(&self, at, COUNT);
        const double odds = exp(log_weight(&self, 2, between) - no_cut);
        const double rise = sums[at] < 0 ? odds : 0;
        all += odds;
        rises += rise;
        *start = rise > likeliest ? at : *start;
        likeliest = fmax(likeliest, rise);
    }
    return rises / all;
}
