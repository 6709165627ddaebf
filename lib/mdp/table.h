/* Turning a caller's ppr_model into a domain's table. */
#pragma once

#include "mdp/domain.h"

/* Replaces rows of the domain's table by the model's, and sets `available` and `terminal` to
 * match. `strict` refuses rows of an unavailable action, which are otherwise dropped. */
[[nodiscard]] ppr_status ppr_table_set_rows(ppr_domain *domain, const ppr_model *model,
                                            bool strict);

/* Sets the table's `twin`, if its rows are long. */
[[nodiscard]] ppr_status ppr_table_find_twins(ppr_domain *domain);

/* Adds the model's reward rules to the domain's table. */
[[nodiscard]] ppr_status ppr_table_add_rules(ppr_domain *domain, const ppr_model *model);

/* Sets `available` to `mask`, which is from the domain's pool, and `terminal` to the states that it
 * leaves with no action. */
[[nodiscard]] ppr_status ppr_domain_set_mask(ppr_domain *domain, uint8_t *mask);
