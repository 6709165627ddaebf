/* What the suites that read CSV share. */
#pragma once

#include "support.h"

/* False in a build without CSV, where it reports the suite's tests as skipped. */
bool can_read_csv(void);

/* A call that makes its handles with `context`, and frees them again if it succeeds. */
typedef ppr_status csv_scenario(ppr_context *context);

/* Runs it with the first allocation failing, then the second, and so on, and likewise cancelled at
 * each report of progress. Each run must fail for that reason alone, and leak nothing. */
void fail_at_every_turn(csv_scenario *scenario);
