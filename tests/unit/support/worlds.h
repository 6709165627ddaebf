/* Small domains whose answers can be worked out by hand. */
#pragma once

#include "support.h"

/* A domain with no dynamics. */
ppr_domain *blank_domain(uint32_t states, uint32_t actions, double discount);

/* An empty task set of such a domain, with one feature, `kind`, that is `a` or `b`. */
ppr_tasks *blank_tasks(uint32_t states, uint32_t actions, double discount);

/* A learner of `method` over `sources`, in its first episode. `kind` may be NaN. */
ppr_learner *started_learner(ppr_tasks *sources, const char *method, double kind);

/* Has the learner take `action` as a human's choice, and reports the outcome. */
void teach(ppr_learner *learner, uint32_t state, uint32_t action, double reward, uint32_t next,
           int32_t ending);
