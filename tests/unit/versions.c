/* Programs built against older and newer headers: their structs are shorter or longer than ours. */
#include "support/worlds.h"

/* Exactly `size` bytes, so that a sanitizer sees any access beyond them. */
#define SIZED(type, name, size)                                                                    \
    typeof(type) *(name) = nullptr;                                                                \
    OK(ppr_context_allocate(ctx, 1, size, (void **)&(name)));                                      \
    type##_init(name, size)

START_TEST(fields_that_an_older_caller_lacks_take_their_defaults) {
    SIZED(ppr_learner_options, rules, offsetof(ppr_learner_options, window));
    rules->nudge_floor = 0.25;
    rules->idle_action = 0;
    ppr_tasks *none = blank_tasks(1, 2, 0.5);
    ppr_learner *learner = started_learner(none, "q", 0);
    OK(ppr_learner_configure(learner, rules));
    DECLARE(ppr_learner_options, held);
    OK(ppr_learner_rules(learner, &held));
    ck_assert(held.nudge_floor == 0.25 && held.budget == UINT64_MAX && held.window == 1024);

    SIZED(ppr_decision, decision, offsetof(ppr_decision, reason));
    SIZED(ppr_outcome, outcome, offsetof(ppr_outcome, ending));
    OK(ppr_learner_act(learner, 0, nullptr, decision));
    ck_assert(decision->size == offsetof(ppr_decision, reason) && decision->probability == 0.5);
    outcome->id = decision->id;
    outcome->reward = 1;
    outcome->next_state = 0;
    OK(ppr_learner_observe(learner, outcome));
    ck_assert_uint_eq(ppr_learner_pending(learner), 0);
    ppr_context_deallocate(ctx, outcome);
    ppr_context_deallocate(ctx, decision);
    ppr_context_deallocate(ctx, rules);
    ppr_learner_free(learner);
    ppr_tasks_free(none);
}

START_TEST(a_newer_callers_fields_must_be_zero_going_in_and_are_left_alone_coming_out) {
    struct {
        ppr_domain_options options;
        uint64_t newer;
    } in = {.newer = 9};
    ppr_domain *domain = nullptr;
    ppr_domain_options_init(&in.options, sizeof in);
    in.options.states = in.options.actions = 1;
    OK(ppr_domain_new(ctx, &in.options, nullptr, &domain));
    ppr_domain_free(domain);
    in.newer = 1;
    FAILS(ppr_domain_new(ctx, &in.options, nullptr, &domain), PPR_ERROR_UNSUPPORTED,
          "does not know");

    struct {
        ppr_decision decision;
        uint64_t newer;
    } out;
    ppr_decision_init(&out.decision, sizeof out);
    out.newer = 7;
    ppr_tasks *none = blank_tasks(1, 2, 0.5);
    ppr_learner *learner = started_learner(none, "q", 0);
    OK(ppr_learner_act(learner, 0, nullptr, &out.decision));
    ck_assert(out.decision.id == 1 && out.decision.size == sizeof out && out.newer == 7);
    ppr_learner_free(learner);
    ppr_tasks_free(none);
}

START_TEST(a_struct_that_was_never_initialised_is_refused) {
    ppr_domain *domain = nullptr;
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof(void *));
    FAILS(ppr_domain_new(ctx, &options, nullptr, &domain), PPR_ERROR_INVALID, "with its size");
    FAILS(ppr_domain_new(ctx, &(ppr_domain_options){.states = 1}, nullptr, &domain),
          PPR_ERROR_INVALID, "ppr_domain_options_init()");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, fields_that_an_older_caller_lacks_take_their_defaults);
    tcase_add_test(tests,
                   a_newer_callers_fields_must_be_zero_going_in_and_are_left_alone_coming_out);
    tcase_add_test(tests, a_struct_that_was_never_initialised_is_refused);
}
