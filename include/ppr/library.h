/** @file
 *  Libraries: what one method keeps from the sources. */
#ifndef PPR_LIBRARY_H
#define PPR_LIBRARY_H

#include <ppr/partitions.h>

PPR_BEGIN_DECLS

/** @defgroup library Libraries
 *  What one method needs from the sources, with the definitions of states, actions and features.
 *
 *  A library holds no names of tasks, no raw log, and none of the domain's dynamics but what its
 *  method kept from the sources.
 *  @{ */

/** A library. It is read-only, and learners on any number of threads may share it with no lock. */
typedef struct ppr_library ppr_library;

/** Builds a library from @p sources, which may be empty and may be freed afterwards.
 *
 *  @p method is a name with any parameters, as in `ppr:height=2:theta=0.05`, or NULL for the
 *  default method; see @ref methods.
 *  @errors @ref PPR_ERROR_INVALID for an unknown method or parameter, or a value out of range;
 *  @ref PPR_ERROR_UNSUPPORTED if the method cannot use sources of this kind.
 *  @cost Most methods first solve the sources, and then take time about linear in sources × the
 *  model's rows; see @ref benchmarks. */
PPR_API ppr_status ppr_library_build(ppr_context *context, ppr_tasks *sources, const char *method,
                                     ppr_library **library);

/** Lets go of a library. Its learners stay valid. */
PPR_API void ppr_library_free(ppr_library *library);

/** The method with every parameter written out. The library owns the text. */
PPR_API const char *ppr_library_method(const ppr_library *library);

/** The definitions of the states and actions, with no dynamics. The library owns them. */
PPR_API const ppr_domain *ppr_library_domain(const ppr_library *library);

/** The definitions of the features. The library owns them. */
PPR_API const ppr_variables *ppr_library_variables(const ppr_library *library);

/** The partitions and the trees that group the sources, or NULL if the method keeps none. The
 *  library owns them. */
PPR_API const ppr_partitions *ppr_library_partitions(const ppr_library *library);

/** @} */

PPR_END_DECLS
#endif
