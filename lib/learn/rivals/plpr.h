/* Policy Library through Policy Reuse (Fernández and Veloso): which sources PRQ-Learning keeps. */
#pragma once

#include "learn/rivals/sources.h"

/* Takes the sources in order, and moves to the front the policy and features of those on which no
 * policy kept before gains `delta` times what their own does. Sets *kept to how many. */
[[nodiscard]] ppr_status ppr_plpr(const ppr_agent *agent, const ppr_usable *sources, double delta,
                                  uint32_t *kept);
