/* Moving a learner to a rebuilt library. What it has seen of its own task goes with it; what it
 * made of the old library's sources is the method's to work out anew. */
#include "learn/learner.h"
#include "mdp/domain_move.h"
#include "mdp/experience_save.h"

#include <ppr/save.h>

#include <math.h>
#include <string.h>

typedef struct move {
    ppr_pool scratch;
    const ppr_learner *from;
    ppr_learner *to;
    ppr_places places;
} move;

static ppr_status move_feature(ppr_context *ctx, const ppr_definition *from, double value,
                               const ppr_definition *to, double *moved) {
    if (from->numeric != to->numeric) {
        return FAIL(ctx, PPR_ERROR_MISMATCH, "the feature '%s' is no longer %s", from->name,
                    from->numeric ? "numeric" : "nominal");
    }
    const char *label = from->numeric ? nullptr : from->labels.items[(uint32_t)value];
    *moved = label != nullptr ? ppr_place_of(&to->labels, label) : value;
    if (label != nullptr && *moved == PPR_NONE) {
        return FAIL(ctx, PPR_ERROR_MISMATCH,
                    "the feature '%s': the learner's label '%s' is gone; there are %s", from->name,
                    label, ppr_names_list(&to->labels).text);
    }
    return PPR_OK;
}

/* Fills the gaps in `features`, which are those of `to`. */
static ppr_status move_features(const ppr_agent *from, const ppr_variables *to, double *features) {
    for (uint32_t i = 0; i < to->names.count; i++) {
        const uint32_t old = ppr_place_of(&from->variables->names, to->items[i].name);
        if (isnan(features[i]) && old != PPR_NONE && !isnan(from->features[old])) {
            TRY(move_feature(from->context, &from->variables->items[old], from->features[old],
                             &to->items[i], &features[i]));
        }
    }
    return PPR_OK;
}

static ppr_status move_rules(move *self) {
    ppr_learner_options rules = self->from->rules;
    if (rules.idle_action != PPR_NONE) {
        rules.idle_action = self->places.action[rules.idle_action];
    }
    if (rules.costs != nullptr) {
        double *costs = NEW(&self->scratch, double, self->to->agent.actions);
        TRY(ppr_pool_check(&self->scratch));
        for (uint32_t action = 0; action < self->from->agent.actions; action++) {
            costs[self->places.action[action]] = rules.costs[action];
        }
        rules.costs = costs;
    }
    return ppr_learner_configure(self->to, &rules);
}

/* Returns whether the new library still allows the pair. */
static bool move_pair(const move *self, uint32_t *state, uint32_t *action) {
    *state = self->places.state[*state];
    *action = self->places.action[*action];
    return ppr_is_available(self->to->agent.domain, *state, *action);
}

static uint32_t move_successor(const move *self, uint32_t next) {
    return next < self->from->agent.states ? self->places.state[next] : next;
}

static ppr_status move_decisions(const move *self) {
    const ppr_learner *from = self->from;
    ppr_learner *to = self->to;
    TRY(ppr_learner_grow_ring(to, from->pending > 0 ? from->ring_mask + 1ULL : 0));
    for (uint32_t slot = 0; slot <= from->ring_mask; slot++) {
        ppr_open_decision decision = from->ring[slot];
        ppr_transition *now = &decision.transition;
        if (decision.id != 0 && move_pair(self, &now->state, &now->action)) {
            now->next_state = move_successor(self, now->next_state);
            now->ending = ppr_ending_at(to->agent.domain, now->next_state, now->ending);
            to->ring[decision.id & to->ring_mask] = decision;
            to->pending++;
        }
    }
    return PPR_OK;
}

static ppr_status move_experience(move *self) {
    const ppr_experience *from = &self->from->experience;
    ppr_experience *to = &self->to->experience;
    if (from->pair_count == 0) {
        return PPR_OK;
    }
    TRY(ppr_experience_reserve(&self->to->handle.pool, to, from->pair_count, from->arrival_count));
    uint32_t *pair_of = NEW(&self->scratch, uint32_t, from->arrival_count);
    TRY(ppr_pool_check(&self->scratch));
    for (uint32_t i = 0; i < from->pair_count; i++) {
        ppr_pair_counts pair = from->pairs[i];
        const bool kept =
            move_pair(self, &pair.state, &pair.action) && ppr_experience_restore_pair(to, &pair);
        for (uint32_t at = pair.arrival; at != PPR_NONE; at = from->arrivals[at].older) {
            pair_of[at] = kept ? to->pair_count - 1 : PPR_NONE;
        }
    }
    for (uint32_t at = 0; at < from->arrival_count; at++) {
        ppr_arrival arrival = from->arrivals[at];
        arrival.next = move_successor(self, arrival.next);
        if (pair_of[at] != PPR_NONE) {
            ppr_experience_restore_arrival(to, pair_of[at], &arrival);
        }
    }
    return PPR_OK;
}

static ppr_status move_table(const move *self, const ppr_array *array) {
    const double *value = array->items;
    double *table = nullptr;
    TRY(ppr_store_table(&self->to->store, array->name, &table));
    for (uint32_t state = 0; state < self->from->agent.states; state++) {
        double *row = &table[(size_t)self->places.state[state] * self->to->agent.actions];
        for (uint32_t action = 0; action < self->from->agent.actions; action++, value++) {
            /* Memory that is never touched keeps a large, sparse table cheap. */
            if (*value != 0 || signbit(*value)) {
                row[self->places.action[action]] = *value;
            }
        }
    }
    return PPR_OK;
}

static void move_counters(const ppr_learner *from, ppr_learner *to) {
    to->random = from->random;
    to->world_random = from->world_random;
    to->agent.episode = from->agent.episode;
    to->agent.step = from->agent.step;
    to->in_episode = from->in_episode;
    to->nudges = from->nudges;
    to->last_id = from->last_id;
    to->expired = from->expired;
}

/* What one method learned, or learned at one discount, means something else to another. */
static ppr_status check_kin(const ppr_learner *learner, const ppr_library *library) {
    const ppr_agent *agent = &learner->agent;
    if (strcmp(learner->method->name, library->method->name) != 0) {
        return FAIL(agent->context, PPR_ERROR_MISMATCH, "the method was '%s', and now is '%s'",
                    learner->method->name, library->method->name);
    }
    if (agent->discount != library->agent.discount) {
        return FAIL(agent->context, PPR_ERROR_MISMATCH, "the discount was %g, and now is %g",
                    agent->discount, library->agent.discount);
    }
    return PPR_OK;
}

static ppr_status move_all(move *self, const ppr_library *library, const double *given) {
    const ppr_learner *from = self->from;
    ppr_context *ctx = from->agent.context;
    const ppr_variables *variables = library->agent.variables;
    TRY(check_kin(from, library));
    TRY(ppr_places_find(&self->scratch, from->agent.domain, library->agent.domain, &self->places));
    double *features = NEW(&self->scratch, double, variables->names.count);
    TRY(ppr_pool_check(&self->scratch));
    TRY(ppr_variables_take(ctx, variables, given, features));
    TRY(move_features(&from->agent, variables, features));
    TRY(ppr_learner_make(ctx, library, features, 0, &self->to));
    move_counters(from, self->to);
    TRY(move_rules(self));
    TRY(move_decisions(self));
    TRY(move_experience(self));
    for (uint32_t i = 0; i < from->store.count; i++) {
        const ppr_array *array = &from->store.arrays[i];
        TRY(array->type == PPR_ARRAY_TABLE ? move_table(self, array) : PPR_OK);
    }
    return ppr_learner_attach(self->to, PPR_ORIGIN_MOVED);
}

ppr_status ppr_learner_move(const ppr_learner *learner, const ppr_library *library,
                            const double *features, ppr_learner **moved) {
    REQUIRE(nullptr, learner);
    ppr_context *ctx = learner->agent.context;
    REQUIRE(ctx, library);
    REQUIRE(ctx, moved);
    move self = {.scratch = {.ctx = ctx}, .from = learner};
    const ppr_status status = move_all(&self, library, features);
    ppr_pool_clear(&self.scratch);
    if (status != PPR_OK) {
        ppr_prefix_error(ctx, status, "the learner cannot move to that library");
    }
    return HAND_OVER(status, self.to, moved);
}
