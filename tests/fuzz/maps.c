/* The maps of Grid-CTP and Taxi. */
#include "fuzz.h"

static void try_input(ppr_context *context, char *text, size_t length) {
    ppr_tasks *people = nullptr;
    ppr_tasks *taxis = nullptr;
    succeeded(context, ppr_grid_ctp_new(context, text, PPR_NONE, 2, length, &people));
    succeeded(context, ppr_taxi_new(context, text, 0.1 * (double)(length % 2), length % 3, 1,
                                    length, &taxis));
    ppr_tasks_free(people);
    ppr_tasks_free(taxis);
}
