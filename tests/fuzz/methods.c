/* Method strings. A method must run with any parameters that it accepts, and the string that it
 * resolves to must resolve to itself. */
#include "fuzz.h"

static void try_library(ppr_context *context, ppr_tasks *people, const ppr_library *library) {
    ppr_library *again = nullptr;
    const char *resolved = ppr_library_method(library);
    const ppr_status status = ppr_library_build(context, people, resolved, &again);
    if (status == PPR_ERROR_INVALID ||
        (again != nullptr && strcmp(resolved, ppr_library_method(again)) != 0)) {
        abort();
    }
    ppr_library_free(again);
    ppr_learner *learner = nullptr;
    ppr_domain *world = nullptr;
    if (succeeded(context, ppr_learner_new(context, library, nullptr, 1, &learner)) &&
        succeeded(context, ppr_tasks_model(people, 0, &world))) {
        succeeded(context, ppr_learner_run(learner, world, 3, nullptr));
    }
    ppr_domain_free(world);
    ppr_learner_free(learner);
}

static void try_input(ppr_context *context, char *text, size_t) {
    ppr_tasks *people = nullptr;
    ppr_library *library = nullptr;
    if (succeeded(context, ppr_grid_ctp_new(context, "GSP\n", PPR_NONE, 3, 1, &people)) &&
        succeeded(context, ppr_library_build(context, people, text, &library))) {
        try_library(context, people, library);
    }
    ppr_library_free(library);
    ppr_tasks_free(people);
}
