/* An expert's text. Whatever is read must print as text that can be read again. */
#include "fuzz.h"

static void try_input(ppr_context *context, char *text, size_t length) {
    static char printed[1U << 20U];
    ppr_partitions *partitions = nullptr;
    if (!succeeded(context,
                   ppr_partitions_parse(context, text, length, nullptr, nullptr, &partitions))) {
        return;
    }
    if (ppr_domain_states(ppr_partitions_domain(partitions)) <= 2000) {
        succeeded(context,
                  ppr_partitions_dot(context, partitions, printed, sizeof printed, nullptr));
        if (succeeded(context,
                      ppr_partitions_text(context, partitions, printed, sizeof printed, nullptr))) {
            ppr_partitions *again = nullptr;
            const ppr_status status =
                ppr_partitions_parse(context, printed, strlen(printed), nullptr, nullptr, &again);
            if (status != PPR_OK && status != PPR_ERROR_LIMIT && status != PPR_ERROR_CANCELLED) {
                abort();
            }
            ppr_partitions_free(again);
        }
    }
    ppr_partitions_free(partitions);
}
