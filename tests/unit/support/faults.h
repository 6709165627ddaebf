/* Fault injection. SWEEP runs a call with its first allocation failing, then its second, and so on
 * until it succeeds; or likewise with each chance to cancel it. So the handles are used again after
 * every failure, and a scenario must end with the same digest as when nothing fails. */
#pragma once

#include "support.h"

typedef enum fault_kind { NO_FAULT, ALLOCATION, CANCELLATION } fault_kind;

#define SWEEP(call)                                                                                \
    do {                                                                                           \
        start_sweep();                                                                             \
        do {                                                                                       \
            arm_fault();                                                                           \
        } while (!attempt_ended(call, #call));                                                     \
    } while (0)

/* SWEEP for a function that writes text, which joins the digest. */
#define SWEEP_TEXT(function, ...)                                                                  \
    do {                                                                                           \
        static char text[1U << 16U];                                                               \
        SWEEP(function(ctx, __VA_ARGS__, text, sizeof text, nullptr));                             \
        digest(text, strlen(text));                                                                \
    } while (0)

void start_sweep(void);
void arm_fault(void);
bool attempt_ended(ppr_status status, const char *call);

/* Adds a result to the scenario's digest. */
void digest(const void *bytes, size_t length);

/* Runs a scenario with no faults, and then with each kind, in a context that stands in for `ctx`.
 */
void sweep_scenario(const char *name, void (*scenario)(int), int argument);
