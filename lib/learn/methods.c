#include "learn/methods.h"

#include "base/context.h"
#include "base/sized.h"
#include "learn/parameters.h"
#include "transfer/tasks.h"

#include <string.h>

/* The first is the default. */
static const ppr_method *const built_in[] = {
    &ppr_method_bayes_ppr, &ppr_method_ppr,     &ppr_method_q,        &ppr_method_prq,
    &ppr_method_bpr,       &ppr_method_shaping, &ppr_method_maxqinit, &ppr_method_thompson,
    &ppr_method_pooled,    &ppr_method_rmax,    &ppr_method_seapot,
};
constexpr uint32_t BUILT_IN = sizeof built_in / sizeof *built_in;

typedef struct ppr_added_method {
    ppr_method method;
    struct ppr_added_method *next;
} ppr_added_method;

void ppr_method_init(ppr_method *method, size_t size) {
    ppr_sized_init(method, size, &(ppr_method){.size = sizeof *method});
}

const ppr_method *ppr_context_method(const ppr_context *context, uint32_t index) {
    if (index < BUILT_IN) {
        return built_in[index];
    }
    index -= BUILT_IN;
    const ppr_added_method *added = context != nullptr ? context->root->methods : nullptr;
    for (; added != nullptr && index > 0; index--) {
        added = added->next;
    }
    return added != nullptr ? &added->method : nullptr;
}

static const ppr_method *find(const ppr_context *ctx, const char *name, size_t length) {
    const ppr_method *method = nullptr;
    for (uint32_t i = 0; (method = ppr_context_method(ctx, i)) != nullptr; i++) {
        if (strlen(method->name) == length && memcmp(method->name, name, length) == 0) {
            break;
        }
    }
    return method;
}

static void release_methods(ppr_context *ctx) {
    for (const ppr_added_method *added = ctx->methods; added != nullptr; added = added->next) {
        if (added->method.release != nullptr) {
            added->method.release(added->method.user);
        }
    }
}

static ppr_status check_method(ppr_context *ctx, const ppr_method *method) {
    const char *name = method->name;
    if (name[0] == '\0' || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")] != '\0') {
        return INVALID(ctx, "a name has only lower-case letters, digits, - and _");
    }
    if (find(ctx, name, strlen(name)) != nullptr) {
        return INVALID(ctx, "that name is taken");
    }
    if (method->choose == nullptr) {
        return INVALID(ctx, "it needs a `choose` callback");
    }
    constexpr uint32_t FLAGS = PPR_METHOD_THREAD_SAFE | PPR_METHOD_EXPERIENCE;
    if ((method->flags & ~FLAGS) != 0 || method->reserved != 0) {
        return INVALID(ctx, "it sets an unknown flag or a reserved field");
    }
    double defaults[PPR_MAX_PARAMETERS];
    return ppr_parameters_read(ctx, method, "", defaults);
}

static const char *copy_text(ppr_pool *pool, const char *text) {
    return ppr_pool_string(pool, text, text != nullptr ? strlen(text) : 0);
}

ppr_status ppr_context_add_method(ppr_context *context, const ppr_method *method) {
    REQUIRE(context, context);
    REQUIRE(context, method);
    ppr_method given = {.size = sizeof given};
    TRY(ppr_sized_read(context, "ppr_method", method, &given));
    REQUIRE(context, given.name);
    if (context->root != context) {
        return FAIL(context, PPR_ERROR_ORDER, "a method cannot be added from inside a callback");
    }
    TRY_AT(context, check_method(context, &given), "method '%s'", given.name);
    ppr_pool *pool = &context->pool;
    const uint32_t count = ppr_parameter_count(&given);
    const char **lines = NEW(pool, const char *, count + 1);
    for (uint32_t i = 0; lines != nullptr && i < count; i++) {
        lines[i] = copy_text(pool, given.parameters[i]);
    }
    given.parameters = lines;
    given.name = copy_text(pool, given.name);
    given.summary = copy_text(pool, given.summary);
    ppr_added_method *added = NEW(pool, ppr_added_method, 1);
    TRY(ppr_pool_check(pool));
    added->method = given;
    ppr_added_method **end = &context->methods;
    while (*end != nullptr) {
        end = &(*end)->next;
    }
    *end = added;
    context->release_methods = release_methods;
    return PPR_OK;
}

static ppr_status unknown(ppr_context *ctx, const char *name, size_t length) {
    char list[512];
    ppr_text text = ppr_text_start(list, sizeof list);
    const ppr_method *method = nullptr;
    for (uint32_t i = 0; (method = ppr_context_method(ctx, i)) != nullptr; i++) {
        ppr_text_format(&text, "%s%s", i > 0 ? ", " : "", method->name);
    }
    return INVALID(ctx, "there is no method '%.*s'; there are %s", length < 99 ? (int)length : 99,
                   name, list);
}

ppr_status ppr_library_for(ppr_context *ctx, const ppr_domain *domain,
                           const ppr_variables *variables, const char *text,
                           ppr_library **library) {
    text = text != nullptr ? text : built_in[0]->name;
    const size_t length = strcspn(text, ":");
    const ppr_method *method = find(ctx, text, length);
    if (method == nullptr) {
        return unknown(ctx, text, length);
    }
    double values[PPR_MAX_PARAMETERS];
    const char *settings = text + length + (text[length] == ':');
    TRY_AT(ctx, ppr_parameters_read(ctx, method, settings, values), "method '%.99s'", text);
    char resolved[4096];
    ppr_text written = ppr_text_start(resolved, sizeof resolved);
    ppr_parameters_write(method, values, &written);
    TRY(ppr_check_limit(ctx, "bytes of parameters", written.length, sizeof resolved - 1));
    return ppr_library_new(ctx, domain, variables, method, values, resolved, library);
}

static ppr_status check_usable(ppr_context *ctx, const ppr_tasks *sources) {
    for (uint32_t task = 0; task < sources->names.count; task++) {
        if (ppr_tasks_knowledge(sources, task) == PPR_KNOWS_MODEL &&
            sources->items[task].model->dynamics == PPR_DYNAMICS_SIMULATOR) {
            return FAIL(
                ctx, PPR_ERROR_UNSUPPORTED,
                "source '%s' is only a simulator: draw a log from it with ppr_tasks_reduce()",
                sources->names.items[task]);
        }
    }
    return PPR_OK;
}

static ppr_status fill(ppr_library *library, ppr_tasks *sources) {
    ppr_context *ctx = library->agent.context;
    ppr_clear_error(ctx);
    if (library->method->build != nullptr) {
        TRY(check_usable(ctx, sources));
        TRY(library->method->build(&library->agent, sources));
    }
    if (library->store.partitions != nullptr) {
        TRY(ppr_tasks_match(ctx, sources, ppr_partitions_domain(library->store.partitions),
                            ppr_partitions_variables(library->store.partitions)));
    }
    return ppr_library_open(library);
}

ppr_status ppr_library_build(ppr_context *context, ppr_tasks *sources, const char *method,
                             ppr_library **library) {
    REQUIRE(context, library);
    TRY(ppr_tasks_check_owner(context, "sources", sources));
    ppr_library *made = nullptr;
    TRY(ppr_library_for(context, sources->domain, sources->variables, method, &made));
    const ppr_status status = fill(made, sources);
    if (status != PPR_OK) {
        ppr_prefix_error(context, status, "method '%s'", made->method->name);
    }
    return HAND_OVER(status, made, library);
}
