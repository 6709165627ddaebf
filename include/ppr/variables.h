/** @file
 *  Named variables: the features of tasks and the parts of a state. */
#ifndef PPR_VARIABLES_H
#define PPR_VARIABLES_H

#include <ppr/context.h>

PPR_BEGIN_DECLS

/** @defgroup variables Variables
 *  The definitions of a task's features, or of the parts of a state.
 *
 *  Values travel as one `double` for each variable: the number itself, the index of a label, or
 *  NaN for missing.
 *  @{ */

/** A list of named variables. It is read-only, and may be shared by threads, while another handle
 *  uses it. */
typedef struct ppr_variables ppr_variables;

/** The kinds of variable. */
enum ppr_variable_kind {
    PPR_NOMINAL = 0, /**< One of a list of labels. */
    PPR_NUMERIC = 1  /**< A number. */
};

/** Flags of a variable. */
enum ppr_variable_flag {
    /** As part of a state, it has one more level, the last, for a missing reading. A feature may
     *  always be missing. */
    PPR_MAY_BE_MISSING = 1
};

/** One variable, as ppr_variables_get() reports it. The list owns what the pointers point to. */
typedef struct ppr_variable {
    size_t size;               /**< Set by ppr_variable_init(). */
    const char *name;          /**< Its name. */
    const char *const *labels; /**< The labels of a nominal variable, else NULL. */
    const double *edges;       /**< The bin edges of a numeric variable, else NULL. */
    uint32_t count;            /**< How many labels or edges. */
    uint32_t levels;           /**< How many values it takes as part of a state. */
    int32_t kind;              /**< A @ref ppr_variable_kind. */
    uint32_t flags;            /**< Any of @ref ppr_variable_flag. */
} ppr_variable;

/** Prepares @p variable for ppr_variables_get(). Pass `sizeof *variable` as @p size. */
PPR_API void ppr_variable_init(ppr_variable *variable, size_t size);

/** Makes an empty list. */
PPR_API ppr_status ppr_variables_new(ppr_context *context, ppr_variables **variables);

/** Lets go of a list. */
PPR_API void ppr_variables_free(ppr_variables *variables);

/** Adds a variable that takes one of @p count distinct labels.
 *  @errors @ref PPR_ERROR_INVALID for an empty or repeated name or label;
 *  @ref PPR_ERROR_ORDER while another handle uses the list. */
PPR_API ppr_status ppr_variables_add_nominal(ppr_variables *variables, const char *name,
                                             const char *const *labels, uint32_t count,
                                             uint32_t flags);

/** Adds a numeric variable.
 *
 *  As part of a state it is cut at @p count rising @p edges into `count + 1` levels, and a value
 *  equal to an edge falls below it. A feature needs no edges.
 *  @errors As ppr_variables_add_nominal(), and for edges that are not finite and rising. */
PPR_API ppr_status ppr_variables_add_numeric(ppr_variables *variables, const char *name,
                                             const double *edges, uint32_t count, uint32_t flags);

/** How many variables there are; 0 for NULL. */
PPR_API uint32_t ppr_variables_count(const ppr_variables *variables);

/** The index of the variable called @p name, or @ref PPR_NONE. */
PPR_API uint32_t ppr_variables_find(const ppr_variables *variables, const char *name);

/** Reports the variable at @p index. */
PPR_API ppr_status ppr_variables_get(ppr_context *context, const ppr_variables *variables,
                                     uint32_t index, ppr_variable *variable);

/** Turns @p text into a value of the variable at @p index.
 *
 *  NULL, an empty text, `?` and `NA` mean missing, unless they are labels.
 *  @errors @ref PPR_ERROR_INVALID for a label that was never declared, which is more often a typo
 *  than news; pass NaN to treat it as missing. */
PPR_API ppr_status ppr_variables_parse(ppr_context *context, const ppr_variables *variables,
                                       uint32_t index, const char *text, double *value);

/** @} */

PPR_END_DECLS
#endif
