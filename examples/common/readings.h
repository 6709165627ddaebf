/* Values given on the command line as NAME=VALUE. */
#pragma once

#include "cli.h"

/* A value for each of `variables`, missing for those that no word names. */
double *cli_readings(ppr_context *context, const ppr_variables *variables, cli_words words);
