/** @file
 *  Dietterich's Taxi, on any map. */
#ifndef PPR_TAXI_H
#define PPR_TAXI_H

#include <ppr/tasks.h>

PPR_BEGIN_DECLS

/** @defgroup taxi Taxi
 *  The domain on which SEAPoT is tested; see @ref seapot.
 *
 *  A taxi fetches a passenger from one stand and takes them to another, within 300 steps at
 *  discount 0.99. The actions are `south`, `north`, `east`, `west`, `pickup` and `dropoff`. A step
 *  earns −1, a pick-up or drop-off that is not possible −10, and the delivery 20, which leads to
 *  @ref PPR_END. A passenger may be left at any stand.
 *
 *  A state is made of the variables `y` and `x` (from the top left), `passenger` (a stand, or
 *  `aboard`) and `destination`, with stands in reading order; so states and actions have the
 *  numbers that Gymnasium gives them. Its features are y, x and whether the passenger is aboard.
 *  Each episode draws a cell, and two different stands.
 *  @{ */

/** The classic map, which makes 500 states. */
#define PPR_TAXI_CLASSIC                                                                           \
    "+---------+\n"                                                                                \
    "|R: | : :G|\n"                                                                                \
    "| : | : : |\n"                                                                                \
    "| : : : : |\n"                                                                                \
    "| | : | : |\n"                                                                                \
    "|Y| : |B: |\n"                                                                                \
    "+---------+\n"

/** Makes @p count tasks, each with a model in which @p walls more walls stand on the map.
 *
 *  @p map is drawn like @ref PPR_TAXI_CLASSIC. A cell is a space, or a stand's letter; between two
 *  cells `|` is a wall and `:` is none. A line that starts with `+` may come between two rows, with
 *  `-` under each cell that has a wall to its south. NULL gives the classic map at 20 × 20, which
 *  makes 8,000 states.
 *
 *  With chance @p slip a move goes to the left or the right of where it was meant to.
 *
 *  An added wall parts two neighbouring cells, and never cuts one part of the map off from another.
 *  With the same @p seed, a task with more walls has all those of the same task with fewer.
 *  @errors @ref PPR_ERROR_FORMAT, naming the place, for a malformed map; @ref PPR_ERROR_INVALID if
 *  it has no room for so many walls.
 *  @cost Linear in states × tasks. */
PPR_API ppr_status ppr_taxi_new(ppr_context *context, const char *map, double slip, uint32_t walls,
                                uint32_t count, uint64_t seed, ppr_tasks **tasks);

/** @} */

PPR_END_DECLS
#endif
