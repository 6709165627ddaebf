// A C++11 program that owns its loop, with a learner inside it. It coaches one new person, twice a
// day, starting from the policies of eight earlier people.
#include <ppr/ppr.h>

#include <cstdio>
#include <memory>
#include <random>
#include <stdexcept>

namespace {

enum Time : uint32_t { morning, evening };
enum Action : uint32_t { wait, nudge };

template <typename T> using Handle = std::unique_ptr<T, void (*)(T *)>;

struct Context {
    Handle<ppr_context> handle{nullptr, ppr_context_free};

    Context() {
        handle =
            make(ppr_context_free, [](ppr_context **out) { return ppr_context_new(nullptr, out); });
    }

    void check(ppr_status status) const {
        if (status != PPR_OK) {
            throw std::runtime_error(ppr_context_error(handle.get()));
        }
    }

    template <typename T, typename Make> Handle<T> make(void (*free)(T *), Make construct) const {
        T *made = nullptr;
        check(construct(&made));
        return Handle<T>(made, free);
    }
};

Handle<ppr_library> build_library(const Context &context) {
    ppr_context *ctx = context.handle.get();
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof options);
    options.states = options.actions = 2;
    auto domain = context.make(ppr_domain_free, [&](ppr_domain **out) {
        return ppr_domain_new(ctx, &options, nullptr, out); // Live people have no model.
    });
    auto features = context.make(ppr_variables_free,
                                 [&](ppr_variables **out) { return ppr_variables_new(ctx, out); });
    context.check(ppr_variables_add_numeric(features.get(), "wakes_at", nullptr, 0, 0));
    auto sources = context.make(ppr_tasks_free, [&](ppr_tasks **out) {
        return ppr_tasks_new(ctx, domain.get(), features.get(), out);
    });
    for (const double wakes_at : {5.0, 5.5, 6.0, 7.0, 8.5, 9.0, 10.0, 11.0}) {
        const uint32_t policy[] = {wakes_at < 8 ? nudge : wait, wakes_at < 8 ? wait : nudge};
        uint32_t task = 0;
        context.check(ppr_tasks_add(sources.get(), nullptr, &wakes_at, &task));
        context.check(ppr_tasks_set_policy(sources.get(), task, policy));
    }
    // The library keeps what it needs, so the other handles can go.
    return context.make(ppr_library_free, [&](ppr_library **out) {
        return ppr_library_build(ctx, sources.get(), nullptr, out);
    });
}

void coach() {
    const Context context;
    const auto library = build_library(context);
    const double wakes_at = 9.5;
    const auto learner = context.make(ppr_learner_free, [&](ppr_learner **out) {
        return ppr_learner_new(context.handle.get(), library.get(), &wakes_at, 1, out);
    });

    std::mt19937 luck(1); // NOLINT(bugprone-random-generator-seed): the output is meant to repeat.
    ppr_decision decision;
    ppr_outcome outcome;
    ppr_decision_init(&decision, sizeof decision);
    ppr_outcome_init(&outcome, sizeof outcome);
    int nudges[2] = {};
    for (int day = 0; day < 30; day++) {
        context.check(ppr_learner_begin_episode(learner.get()));
        for (const Time time : {morning, evening}) {
            context.check(ppr_learner_act(learner.get(), time, nullptr, &decision));
            // The person's side, which a real program would learn from its sensors.
            const double chance = decision.action == wait ? 0.3 : time == evening ? 0.8 : 0.1;
            nudges[time] += decision.action == nudge;
            outcome.id = decision.id;
            outcome.reward = std::bernoulli_distribution(chance)(luck);
            outcome.next_state = time == morning ? uint32_t{evening} : PPR_END;
            context.check(ppr_learner_observe(learner.get(), &outcome));
        }
    }
    std::printf("In 30 days: %d nudges in the morning, %d in the evening\n", nudges[morning],
                nudges[evening]);
}

} // namespace

int main(int argc, char **) {
    if (argc > 1) {
        std::puts("Usage: embed_learner\nCoaches a simulated person from a C++ loop.");
        return 0;
    }
    try {
        coach();
    } catch (const std::exception &error) {
        std::fprintf(stderr, "embed_learner: %s\n", error.what());
        return 1;
    }
}
