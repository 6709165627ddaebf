#include "csv_support.h"

#include <stdio.h>
#include <stdlib.h>

bool can_read_csv(void) {
    ppr_context *context = nullptr;
    ppr_domain *domain = nullptr;
    const bool can = ppr_context_new(nullptr, &context) != PPR_OK ||
                     ppr_csv_read_domain(context, "", nullptr, &domain) != PPR_ERROR_UNSUPPORTED;
    ppr_context_free(context);
    if (!can) {
        puts("SKIPPED: the tests that read CSV, which this build leaves out");
        fflush(stdout);
    }
    return can;
}

typedef struct fault {
    int64_t turns_left;
    ppr_status status; /* What the fault should cause, once it has struck. */
} fault;

static bool strikes(fault *self, ppr_status status) {
    self->status = self->turns_left == 0 ? status : self->status;
    return self->turns_left-- == 0;
}

static void *allocate(void *user, size_t bytes) {
    return strikes(user, PPR_ERROR_MEMORY) ? nullptr : malloc(bytes);
}

static void deallocate(void *, void *memory, size_t) {
    free(memory);
}

static ppr_status progress(void *user, const char *, uint64_t, uint64_t) {
    return strikes(user, PPR_ERROR_CANCELLED) ? PPR_ERROR_CANCELLED : PPR_OK;
}

void fail_at_every_turn(csv_scenario *scenario) {
    fault self = {.turns_left = -1};
    DECLARE(ppr_context_options, options);
    options.user = &self;
    options.allocate = allocate;
    options.deallocate = deallocate;
    options.progress = progress;
    ppr_context *context = nullptr;
    ck_assert_int_eq(ppr_context_new(&options, &context), PPR_OK);
    const uint64_t memory = ppr_context_memory(context);
    int64_t turn = 0;
    do {
        self = (fault){.turns_left = turn++};
        const ppr_status status = scenario(context);
        ck_assert_msg(status == self.status, "turn %d: %s", (int)turn, ppr_context_error(context));
        ck_assert_uint_eq(ppr_context_memory(context), memory);
    } while (self.status != PPR_OK);
    ck_assert_int_gt(turn, 20);
    ppr_context_free(context);
}
