#include "mdp/gamma.h"

#include <math.h>

/* Stirling's series, after stepping up to where it is exact to rounding. */
double ppr_log_gamma(double x) {
    constexpr double LOG_ROOT_TWO_PI = 0.91893853320467274;
    double product = 1;
    while (x < 12) {
        product *= x++;
    }
    const double y = 1 / (x * x);
    const double tail = (1.0 / 12 - (1.0 / 360 - (1.0 / 1260 - y / 1680) * y) * y) / x;
    return (x - 0.5) * log(x) - x + LOG_ROOT_TWO_PI + tail - log(product);
}

/* The continued fraction of DLMF 8.17.22, by Lentz's method. It is quick below the mean. */
static double below_mean(double a, double b, double x, double rest) {
    double upper = 1;
    double lower = 0;
    double fraction = 1;
    for (unsigned term = 1; term < 100000; term++) {
        const double k = term >> 1U;
        const double top = term % 2 ? -(a + k) * (a + b + k) : k * (b - k);
        const double part = top * x / ((a + term - 1) * (a + term));
        upper = 1 + part / upper;
        lower = 1 / (1 + part * lower);
        fraction *= upper * lower;
        if (!(fabs(upper * lower - 1) > 1e-13)) {
            break;
        }
    }
    return a * log(x) + b * log(rest) - log(a * fraction);
}

double ppr_log_beta_below(double a, double b, double x, double rest) {
    if (x < (a + 1) / (a + b + 2)) {
        return below_mean(a, b, x, rest);
    }
    const double whole = ppr_log_gamma(a) + ppr_log_gamma(b) - ppr_log_gamma(a + b);
    /* NOLINTNEXTLINE(readability-suspicious-call-argument): the other tail swaps them. */
    return rest > 0 ? whole + log1p(-exp(below_mean(b, a, rest, x) - whole)) : whole;
}
