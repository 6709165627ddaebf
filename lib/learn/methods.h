/* The built-in methods, and finding any method by its string. */
#pragma once

#include "transfer/library.h"

extern const ppr_method ppr_method_bayes_ppr;
extern const ppr_method ppr_method_ppr;
extern const ppr_method ppr_method_q;
extern const ppr_method ppr_method_prq;
extern const ppr_method ppr_method_bpr;
extern const ppr_method ppr_method_shaping;
extern const ppr_method ppr_method_maxqinit;
extern const ppr_method ppr_method_thompson;
extern const ppr_method ppr_method_pooled;
extern const ppr_method ppr_method_rmax;
extern const ppr_method ppr_method_seapot;

/* Makes an empty library for a method string, or for the default method if that is null. */
[[nodiscard]] ppr_status ppr_library_for(ppr_context *ctx, const ppr_domain *domain,
                                         const ppr_variables *variables, const char *text,
                                         ppr_library **library);

/* ppr_store_scratch() for a typed pointer. */
#define SCRATCH(agent, pointer, count)                                                             \
    ppr_store_scratch((agent)->store, count, sizeof *(pointer), (void **)&(pointer))
