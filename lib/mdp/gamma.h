/* The gamma and beta functions, in logarithms. */
#pragma once

/* For x > 0. Unlike lgamma(), it writes no global. */
double ppr_log_gamma(double x);

/* The integral of t^(a - 1) (1 - t)^(b - 1) from 0 to x, for a and b above 0. `rest` is 1 - x,
 * which the caller may know more exactly. */
double ppr_log_beta_below(double a, double b, double x, double rest);
