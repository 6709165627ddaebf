/* A partition set as the text that an expert writes. */
#include "transfer/partitions_describe.h"

#include "base/context.h"

#include <inttypes.h>

static void write_names(ppr_writer *writer, const ppr_names *names) {
    for (uint32_t i = 0; i < names->count; i++) {
        if (i > 0) {
            ppr_write_comma(writer);
        }
        ppr_write_name(writer, names->items[i]);
    }
}

static void write_variables(ppr_writer *writer, const char *title, const ppr_variables *variables) {
    ppr_write_line(writer, title);
    for (uint32_t i = 0; i < variables->names.count; i++) {
        const ppr_definition *variable = &variables->items[i];
        ppr_write_line(writer, "    ");
        ppr_write_name(writer, variable->name);
        ppr_write(writer, variable->numeric ? ": number" : ": ");
        write_names(writer, &variable->labels);
        for (uint32_t edge = 0; edge < variable->edge_count; edge++) {
            ppr_write_comma(writer);
            ppr_write(writer, edge == 0 ? "cut at " : "");
            ppr_write_number(writer, variable->edges[edge]);
        }
        ppr_write(writer, variable->may_be_missing ? ", or missing" : "");
    }
}

static void write_definitions(ppr_writer *writer, const ppr_partitions *set) {
    const ppr_domain *domain = set->domain;
    if (domain->variables != nullptr) {
        write_variables(writer, "states:", domain->variables);
    } else {
        ppr_write_line(writer, "states: ");
        if (domain->state_names.count == 0) {
            ppr_write_number(writer, domain->states);
        } else if (domain->states == 1) {
            ppr_write_quoted(&writer->text, domain->state_names.items[0]); /* It is no count. */
        } else {
            write_names(writer, &domain->state_names);
        }
    }
    if (ppr_variables_count(set->features) > 0) {
        write_variables(writer, "features:", set->features);
    }
    ppr_write_line(writer, "actions: ");
    write_names(writer, &domain->action_names);
    ppr_write_line(writer, "discount: ");
    ppr_write_number(writer, domain->discount);
    if (domain->horizon > 0) {
        ppr_write_line(writer, "horizon: ");
        ppr_text_format(&writer->text, "%" PRIu64, domain->horizon);
    }
}

/* Writes where `action` is not allowed, or for PPR_NONE where episodes end. */
static void write_ban(ppr_writer *writer, const ppr_outline *outline, uint32_t action,
                      uint32_t *states) {
    const ppr_domain *domain = outline->set->domain;
    uint32_t count = 0;
    for (uint32_t state = 0; state < domain->states; state++) {
        const bool terminal = ppr_is_terminal(domain, state);
        if (action == PPR_NONE ? terminal : !terminal && !ppr_is_available(domain, state, action)) {
            states[count++] = state;
        }
    }
    if (count == 0) {
        return;
    }
    ppr_write_line(writer, action == PPR_NONE ? "ends " : "never ");
    ppr_write(writer, count == domain->states ? "anywhere" : "when ");
    if (count < domain->states) {
        ppr_write_states(writer, outline, states, count);
    }
    if (action != PPR_NONE) {
        ppr_write(writer, ": ");
        ppr_write_name(writer, domain->action_names.items[action]);
    }
}

static void write_partition(ppr_writer *writer, const ppr_outline *outline, uint32_t partition) {
    const uint32_t first = outline->tree_start[partition];
    const bool uncovered = partition == outline->set->uncovered;
    const char *line_break = writer->line_break;
    ppr_write_line(writer, "\n# ");
    ppr_write_heading(writer, outline, partition);
    /* As a comment, so that they are still reported when the text is read back. */
    writer->line_break = uncovered ? "\n#         " : line_break;
    for (uint32_t i = first; i < outline->tree_start[partition + 1]; i++) {
        const ppr_tree *tree = outline->set->trees[outline->trees[i]];
        ppr_write_line(writer, uncovered ? "# " : i > first ? "also " : "");
        ppr_write_scope(writer, outline, outline->trees[i]);
        ppr_write(writer, ":");
        if (tree->parts.node_count == 1) {
            ppr_write(writer, " ");
            ppr_write_leaf(writer, tree, 0, " ");
        }
        ppr_write_branches(writer, tree, 1);
    }
    writer->line_break = line_break;
}

static ppr_status write_set(ppr_pool *scratch, ppr_writer *writer, const ppr_partitions *set) {
    ppr_outline outline = {};
    TRY(ppr_outline_make(scratch, set, &outline));
    write_definitions(writer, set);
    if (set->domain->available != nullptr) {
        uint32_t *states = NEW(scratch, uint32_t, set->domain->states);
        TRY(ppr_pool_check(scratch));
        for (uint32_t action = 0; action < set->domain->actions; action++) {
            write_ban(writer, &outline, action, states);
        }
        write_ban(writer, &outline, PPR_NONE, states);
    }
    for (uint32_t partition = 0; partition < set->count; partition++) {
        if (partition % 256 == 255) {
            TRY(ppr_progress(scratch->ctx, "writing trees", partition, set->count));
        }
        write_partition(writer, &outline, partition);
    }
    ppr_write_line(writer, "");
    return PPR_OK;
}

ppr_status ppr_partitions_text(ppr_context *context, const ppr_partitions *partitions, char *buffer,
                               size_t capacity, size_t *needed) {
    REQUIRE(context, context);
    REQUIRE(context, partitions);
    ppr_writer writer = ppr_writer_start(buffer, capacity, &partitions->domain->action_names);
    ppr_pool scratch = {.ctx = context};
    const ppr_status status = write_set(&scratch, &writer, partitions);
    ppr_pool_clear(&scratch);
    TRY(status);
    return ppr_text_finish(context, &writer.text, needed);
}
