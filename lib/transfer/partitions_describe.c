#include "transfer/partitions_describe.h"

#include <math.h>

/* Lists the items by key, and where each key's start. `start` has two items to spare. */
static void list_by_key(const uint32_t *key, uint32_t count, uint32_t keys, uint32_t *items,
                        uint32_t *start) {
    for (uint32_t i = 0; i < count; i++) {
        start[key[i] + 2]++;
    }
    for (uint32_t i = 2; i < keys + 2; i++) {
        start[i] += start[i - 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        items[start[key[i] + 1]++] = i;
    }
}

ppr_status ppr_outline_make(ppr_pool *pool, const ppr_partitions *set, ppr_outline *outline) {
    const uint32_t states = set->domain->states;
    size_t levels = 0;
    for (uint32_t i = 0; i < ppr_variables_count(set->domain->variables); i++) {
        const uint32_t own = set->domain->variables->items[i].levels;
        levels = own > levels ? own : levels;
    }
    outline->set = set;
    outline->trees = NEW(pool, uint32_t, set->tree_count);
    outline->tree_start = NEW(pool, uint32_t, set->count + 2ULL);
    outline->states = NEW(pool, uint32_t, states);
    outline->state_start = NEW(pool, uint32_t, set->tree_count + 2ULL);
    outline->pending = NEW(pool, uint8_t, states);
    outline->box = NEW(pool, uint32_t, states);
    outline->chosen = NEW(pool, uint8_t, levels);
    TRY(ppr_pool_check(pool));
    list_by_key(set->partition_of, set->tree_count, set->count, outline->trees,
                outline->tree_start);
    list_by_key(set->tree_of, states, set->tree_count, outline->states, outline->state_start);
    return PPR_OK;
}

static void write_list(ppr_writer *writer, const ppr_domain *domain, const uint32_t *states,
                       uint32_t count) {
    ppr_write(writer, "state = ");
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0) {
            ppr_write_comma(writer);
        }
        if (domain->state_names.count > 0) {
            ppr_write_name(writer, domain->state_names.items[states[i]]);
            continue;
        }
        ppr_text_format(&writer->text, "%u", states[i]);
        if (i + 2 < count && states[i + 2] == states[i] + 2) {
            while (i + 1 < count && states[i + 1] == states[i] + 1) {
                i++;
            }
            ppr_text_format(&writer->text, " to %u", states[i]);
        }
    }
}

/* A box is a choice of levels for each variable. It grows along one variable at a time. */
typedef struct box {
    const ppr_outline *outline;
    uint32_t size;
    uint32_t left; /* States that are still pending. */
} box;

/* Whether the box's first `face` states are all pending when moved by `shift`. */
static bool fits(const box *grown, uint32_t face, uint32_t shift) {
    bool all = true;
    for (uint32_t i = 0; all && i < face; i++) {
        all = grown->outline->pending[grown->outline->box[i] + shift];
    }
    return all;
}

/* Adds whichever later levels of a variable fit, and returns how many the box then has. */
static uint32_t extend(box *grown, const ppr_definition *variable, uint32_t stride,
                       uint8_t *chosen) {
    uint32_t *states = grown->outline->box;
    const uint32_t face = grown->size;
    const uint32_t first = states[0] / stride % variable->levels;
    uint32_t count = 1;
    chosen[first] = 1;
    for (uint32_t level = first + 1; level < variable->levels && grown->left >= face; level++) {
        const bool missing = variable->may_be_missing && level == variable->levels - 1;
        const uint32_t shift = (level - first) * stride;
        /* One condition cannot skip a bin, nor join "missing" to anything less than everything. */
        if ((missing && count < level) || (variable->numeric && !chosen[level - 1])) {
            break;
        }
        if (fits(grown, face, shift)) {
            for (uint32_t i = 0; i < face; i++) {
                states[grown->size++] = states[i] + shift;
                grown->outline->pending[states[i] + shift] = 0;
            }
            grown->left -= face;
            chosen[level] = 1;
            count++;
        }
    }
    return count;
}

/* Writes the levels chosen for a variable, from `first` on, which are not all of them. */
static void write_levels(ppr_writer *writer, const ppr_variables *variables, uint32_t index,
                         const uint8_t *chosen, uint32_t first, uint32_t count) {
    const ppr_definition *variable = &variables->items[index];
    const uint32_t known = variable->levels - variable->may_be_missing;
    ppr_term term = {.variable = index};
    if (first == known || count == known) {
        term.flags = PPR_TERM_MISSING | (first == known ? 0 : PPR_TERM_NOT);
        ppr_write_term(writer, variables, &term);
    } else if (variable->numeric) {
        term.low = first > 0 ? variable->edges[first - 1] : -INFINITY;
        term.high = first + count < known ? variable->edges[first + count - 1] : INFINITY;
        term.flags = PPR_TERM_ABOVE_LOW;
        ppr_write_term(writer, variables, &term);
    } else {
        for (uint32_t level = first; count > 0; level++) {
            if (chosen[level]) {
                term.low = term.high = level;
                ppr_write_term(writer, variables, &term);
                term.flags = PPR_TERM_ALSO;
                count--;
            }
        }
    }
}

static void write_box(ppr_writer *writer, box *grown) {
    const ppr_domain *domain = grown->outline->set->domain;
    const uint32_t corner = grown->outline->box[0];
    const char *joint = "";
    uint32_t stride = domain->states;
    for (uint32_t i = 0; i < domain->variables->names.count; i++) {
        const ppr_definition *variable = &domain->variables->items[i];
        uint8_t *chosen = grown->outline->chosen;
        const uint32_t face = grown->size;
        stride /= variable->levels;
        const uint32_t first = corner / stride % variable->levels;
        const uint32_t count = extend(grown, variable, stride, chosen);
        if (count < variable->levels) {
            ppr_write(writer, joint);
            write_levels(writer, domain->variables, i, chosen, first, count);
            joint = " and ";
        }
        for (uint32_t layer = 0; layer < count; layer++) {
            chosen[grown->outline->box[(size_t)layer * face] / stride % variable->levels] = 0;
        }
    }
}

void ppr_write_states(ppr_writer *writer, const ppr_outline *outline, const uint32_t *states,
                      uint32_t count) {
    if (outline->set->domain->variables == nullptr) {
        write_list(writer, outline->set->domain, states, count);
        return;
    }
    box grown = {.outline = outline, .left = count};
    for (uint32_t i = 0; i < count; i++) {
        outline->pending[states[i]] = 1;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (outline->pending[states[i]]) {
            if (i > 0) {
                writer->line_start = writer->text.length;
                ppr_write(writer, writer->line_break);
                ppr_write(writer, "or ");
            }
            outline->pending[states[i]] = 0;
            outline->box[0] = states[i];
            grown.size = 1;
            grown.left--;
            write_box(writer, &grown);
        }
    }
}

void ppr_write_scope(ppr_writer *writer, const ppr_outline *outline, uint32_t tree) {
    const uint32_t *start = &outline->state_start[tree];
    if (start[1] - start[0] == outline->set->domain->states) {
        ppr_write(writer, "everywhere");
    } else {
        ppr_write(writer, "when ");
        ppr_write_states(writer, outline, outline->states + start[0], start[1] - start[0]);
    }
}

void ppr_write_heading(ppr_writer *writer, const ppr_outline *outline, uint32_t partition) {
    uint32_t states = 0;
    for (uint32_t i = outline->tree_start[partition]; i < outline->tree_start[partition + 1]; i++) {
        const uint32_t *start = &outline->state_start[outline->trees[i]];
        states += start[1] - start[0];
    }
    ppr_text_format(&writer->text, "Partition %u: %u state%s%s", partition, states,
                    states == 1 ? "" : "s",
                    partition == outline->set->uncovered ? " that no group covers" : "");
}
