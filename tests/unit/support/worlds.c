#include "worlds.h"

ppr_domain *blank_domain(uint32_t states, uint32_t actions, double discount) {
    DECLARE(ppr_domain_options, options);
    options.states = states;
    options.actions = actions;
    options.discount = discount;
    ppr_domain *domain = nullptr;
    OK(ppr_domain_new(ctx, &options, nullptr, &domain));
    return domain;
}

ppr_tasks *blank_tasks(uint32_t states, uint32_t actions, double discount) {
    ppr_domain *domain = blank_domain(states, actions, discount);
    ppr_variables *features = nullptr;
    ppr_tasks *tasks = nullptr;
    OK(ppr_variables_new(ctx, &features));
    OK(ppr_variables_add_nominal(features, "kind", (const char *[]){"a", "b"}, 2, 0));
    OK(ppr_tasks_new(ctx, domain, features, &tasks));
    ppr_variables_free(features);
    ppr_domain_free(domain);
    return tasks;
}

ppr_learner *started_learner(ppr_tasks *sources, const char *method, double kind) {
    ppr_library *library = nullptr;
    ppr_learner *learner = nullptr;
    OK(ppr_library_build(ctx, sources, method, &library));
    OK(ppr_learner_new(ctx, library, &kind, 1, &learner));
    OK(ppr_learner_begin_episode(learner));
    ppr_library_free(library);
    return learner;
}

void teach(ppr_learner *learner, uint32_t state, uint32_t action, double reward, uint32_t next,
           int32_t ending) {
    DECLARE(ppr_decision, decision);
    DECLARE(ppr_outcome, outcome);
    OK(ppr_learner_record(learner, state, action, &decision));
    outcome.id = decision.id;
    outcome.reward = reward;
    outcome.next_state = next;
    outcome.ending = ending;
    OK(ppr_learner_observe(learner, &outcome));
}
