/* When to plan, and when to stop trusting the source in part of the world. */
#include "learn/seapot/seapot.h"

/* Whether the source, still trusted here, has lost nearly all that it promised, or promised
 * nothing. */
static bool has_failed(const seapot *self, uint32_t state) {
    const double share = self->agent->parameters[PROMISE];
    const double promised = seapot_promise(self, state);
    const double left = self->values[state] - seapot_idle_value(self);
    const bool failed = promised > 0 ? left < share * promised : promised == 0;
    return failed && share > 0 && !seapot_abandoned(self, state) &&
           !ppr_predictor_ends(&self->source->model, state);
}

void ppr_seapot_abandon(seapot *self, uint32_t state) {
    self->abandoned[state] = 0;
    self->notes->good_news = 1;
    self->values[state] = ppr_seapot_best(self, state, nullptr);
}

void ppr_seapot_settle(seapot *self, uint32_t state) {
    const double best = ppr_seapot_best(self, state, nullptr);
    if (!seapot_is_off(self, state, best) && !has_failed(self, state)) {
        self->values[state] = best; /* Small errors must still wear off, or they could loop. */
        return;
    }
    uint32_t count = 0;
    const uint32_t *solved = ppr_seapot_replan(self, state, &count);
    if (!has_failed(self, state) && !seapot_abandoned(self, state)) {
        return;
    }
    bool widened = false;
    for (uint32_t i = 0; i < count; i++) {
        if (has_failed(self, solved[i])) {
            ppr_seapot_abandon(self, solved[i]);
            widened = true;
        }
    }
    if (widened) {
        ppr_seapot_replan(self, state, &count);
    }
}
