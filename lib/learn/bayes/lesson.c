#include "learn/bayes/lesson.h"

#include "learn/bayes/matrix.h"

#include <math.h>

/* log Γ(from + count + 1) − log Γ(from + 1), by Stirling's series. */
static double log_gamma_step(double from, double count) {
    if (!(count > 0)) {
        return 0;
    }
    const double low = from + 1;
    const double high = low + count;
    return (high - 0.5) * log(high) - (low - 0.5) * log(low) - count * (1 + 1 / (12 * low * high));
}

/* The chance of the prize is given a beta distribution. A Gaussian would take one rare win for
 * proof that the mean is wrong. */
static ppr_lesson learn_chance(ppr_sample seen, double mean, double variance) {
    /* A mean that is near a bound, or past it, has some of its spread on the inside. */
    const double edge = ppr_within(0.5 * sqrt(variance), 1e-6, 0.5);
    const double chance = ppr_within(mean, edge, 1 - edge);
    const double whole = chance * (1 - chance);
    const double strength = ppr_within(whole / variance - 1, 0.05, 1e7);
    const double won = ppr_within(seen.mean / seen.prize, 0, 1) * seen.count;
    const double gain = seen.count / (strength + seen.count);
    const double after = (strength * chance + won) / (strength + seen.count);
    return (ppr_lesson){log(whole / (after * (1 - after)) * (1 - gain)) +
                            log_gamma_step(strength * chance, won) +
                            log_gamma_step(strength * (1 - chance), seen.count - won) -
                            log_gamma_step(strength, seen.count),
                        gain};
}

ppr_lesson ppr_learn_from(ppr_sample seen, double mean, double variance) {
    if (seen.prize > 0) {
        return learn_chance(seen, mean / seen.prize, variance / seen.prize / seen.prize);
    }
    const double total = variance + seen.noise / seen.count;
    return (ppr_lesson){-(log(total) + ppr_square(seen.mean - mean) / total) / 2, variance / total};
}
