#include "learn/rivals/outlook.h"

ppr_status ppr_outlook_attach(const ppr_agent *agent, ppr_outlook *outlook) {
    TRY(SCRATCH(agent, outlook->tally, ppr_pairs(agent)));
    for (uint32_t index = 0; index < agent->experience->pair_count; index++) {
        const ppr_pair_counts *counts = &agent->experience->pairs[index];
        outlook->tally[(size_t)counts->state * agent->actions + counts->action] = index + 1;
    }
    const uint64_t marks = agent->discount < 1 ? 0 : agent->states + 1ULL;
    return ppr_store_doubles(agent->store, "last visits", marks, &outlook->marks);
}

bool ppr_outlook_see(const ppr_agent *agent, const ppr_outlook *outlook,
                     const ppr_transition *transition) {
    uint32_t *tally =
        &outlook->tally[(size_t)transition->state * agent->actions + transition->action];
    *tally = *tally > 0 ? *tally : agent->experience->pair_count;
    if (agent->discount < 1 || outlook->marks[agent->states] != 0) {
        return false;
    }
    const bool stays =
        transition->next_state == transition->state && transition->ending != PPR_TERMINAL;
    const bool loops = stays || outlook->marks[transition->state] == (double)transition->episode;
    outlook->marks[transition->state] = (double)transition->episode;
    outlook->marks[agent->states] = loops;
    return loops;
}
