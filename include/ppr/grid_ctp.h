/** @file
 *  Grid-CTP, the coach-trainee problem on a grid. */
#ifndef PPR_GRID_CTP_H
#define PPR_GRID_CTP_H

#include <ppr/tasks.h>

PPR_BEGIN_DECLS

/** @defgroup grid_ctp Grid-CTP
 *  The domain of the Partial Policy Reuse paper.
 *
 *  A coach nudges a person `north`, `east`, `south` or `west` on a map, for a day of 18 steps at
 *  discount 0.95. One time in ten the person wanders: the move is drawn from all four. Reaching a
 *  facility that the person has ends the day, with a reward drawn for that person from (0, 1) for
 *  the gym and the park, and from (−1, 0) for the candy store and the fry shop. One that they lack
 *  is an ordinary cell. The features `gym`, `park`, `candy` and `fry`, each `no` or `yes`, say
 *  which they have. A state is made of the variables `y` and `x`, from the top left.
 *  @{ */

/** Facilities, and the features' order. */
enum ppr_facility {
    PPR_FACILITY_GYM = 1,   /**< `G` on a map. */
    PPR_FACILITY_PARK = 2,  /**< `P`. */
    PPR_FACILITY_CANDY = 4, /**< `C`. */
    PPR_FACILITY_FRY = 8    /**< `F`. */
};

/** Makes @p count people, each with a model.
 *
 *  @p map has a line for each row: `.` is open, `#` a wall, `S` a start, and `G`, `P`, `C` and `F`
 *  the facilities. Of several starts one is drawn each day. NULL gives the default map.
 *
 *  @p facilities is the sum of @ref ppr_facility that everyone has. If it is @ref PPR_NONE, each 16
 *  people in turn have the 16 combinations, in an order shuffled by @p seed.
 *  @errors @ref PPR_ERROR_FORMAT, naming the line and column, for a malformed map. */
PPR_API ppr_status ppr_grid_ctp_new(ppr_context *context, const char *map, uint32_t facilities,
                                    uint32_t count, uint64_t seed, ppr_tasks **tasks);

/** @} */

PPR_END_DECLS
#endif
