/* Method strings, such as "ppr:height=2", read against the lines of ppr_method::parameters. */
#pragma once

#include "base/text.h"

#include <ppr/method.h>

constexpr uint32_t PPR_MAX_PARAMETERS = 64;

/* Gives each parameter its value from `settings`, which is what follows the method's name, or else
 * its default. It also checks the method's own lines. */
[[nodiscard]] ppr_status ppr_parameters_read(ppr_context *ctx, const ppr_method *method,
                                             const char *settings, double *values);

/* Writes the method's name and every parameter, in a form that reads back exactly. */
void ppr_parameters_write(const ppr_method *method, const double *values, ppr_text *text);
