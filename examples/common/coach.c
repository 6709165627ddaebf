#include "coach.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

ppr_variable coach_variable(const ppr_variables *variables, uint32_t index) {
    ppr_variable variable;
    ppr_variable_init(&variable, sizeof variable);
    cli_check(ppr_variables_get(nullptr, variables, index, &variable));
    return variable;
}

static void print_bins(const ppr_variables *variables) {
    for (uint32_t i = 0; i < ppr_variables_count(variables); i++) {
        const ppr_variable variable = coach_variable(variables, i);
        if (variable.kind != PPR_NUMERIC || variable.count == 0) {
            continue;
        }
        printf("%s is cut into %u bins. To keep them: --edges %s", variable.name,
               variable.count + 1, variable.name);
        for (uint32_t edge = 0; edge < variable.count; edge++) {
            printf("%c%.15g", edge == 0 ? '=' : ':', variable.edges[edge]);
        }
        puts((variable.flags & PPR_MAY_BE_MISSING) != 0 ? ":NA" : "");
    }
}

void coach_print_data(const coach_report *report, uint64_t left_out) {
    const ppr_tasks *sources = report->sources;
    uint64_t rows = 0;
    uint64_t unrewarded = 0;
    for (uint32_t task = 0; task < ppr_tasks_count(sources); task++) {
        ppr_log log;
        ppr_log_init(&log, sizeof log);
        cli_check(ppr_tasks_log(sources, task, &log));
        rows += log.rows;
        for (uint64_t row = 0; row < log.rows; row++) {
            unrewarded += isnan(log.reward[row]) ? 1U : 0U;
        }
    }
    printf("THE DATA\n\nLearning from %" PRIu64 " decisions by %u people", rows,
           ppr_tasks_count(sources));
    if (report->newcomer != nullptr) {
        printf(", with person %s held out", report->newcomer);
    }
    printf(".\nThe aim is more %s, at discount %g.\n", report->trial->reward,
           report->trial->discount);
    if (unrewarded > 0) {
        printf("Decisions with no reward recorded: %" PRIu64 ". They are not counted as 0.\n",
               unrewarded);
    }
    if (left_out > 0) {
        printf("Rows left out: %" PRIu64 ".\n", left_out);
    }
    print_bins(ppr_domain_variables(ppr_tasks_domain(sources)));
}

static const char *state_name(ppr_context *context, const ppr_domain *domain, uint32_t state) {
    CLI_TEXT(name, ppr_domain_state_name, context, domain, state);
    return ppr_domain_variables(domain) != nullptr ? name : "always";
}

/* Action 0 is allowed everywhere, and the others all together or not at all. */
static bool has_choice(const ppr_domain *domain, uint32_t state) {
    return ppr_domain_available(domain, state, 1) != 0;
}

static int name_width(ppr_context *context, const ppr_domain *domain) {
    size_t width = sizeof "always";
    for (uint32_t state = 0; state < ppr_domain_states(domain); state++) {
        size_t size = 0;
        cli_check(ppr_domain_state_name(context, domain, state, nullptr, 0, &size));
        width = has_choice(domain, state) && size > width ? size : width;
    }
    return (int)width;
}

/* Over people, their mean reward after an action less that after action 0, by Welford's update. */
typedef struct effect {
    double mean;
    double squares;
    uint32_t people;
} effect;

static void add_person(const coach_report *report, uint32_t task, effect *effects) {
    const uint32_t actions = ppr_domain_actions(ppr_tasks_domain(report->sources));
    const ppr_experience *seen = nullptr;
    cli_check(ppr_tasks_experience(report->sources, task, &seen));
    ppr_tally tried;
    ppr_tally usual;
    ppr_tally_init(&tried, sizeof tried);
    ppr_tally_init(&usual, sizeof usual);
    for (uint32_t i = 0; i < ppr_experience_count(seen); i++) {
        cli_check(ppr_experience_tally(report->context, seen, i, &tried));
        const uint32_t other = ppr_experience_find(seen, tried.state, 0);
        if (other == i || other == PPR_NONE) {
            continue;
        }
        cli_check(ppr_experience_tally(report->context, seen, other, &usual));
        if (tried.rewards > 0 && usual.rewards > 0) {
            effect *sum = &effects[(size_t)tried.state * actions + tried.action];
            const double surprise = tried.mean - usual.mean - sum->mean;
            sum->mean += surprise / ++sum->people;
            sum->squares += surprise * (tried.mean - usual.mean - sum->mean);
        }
    }
}

void coach_print_effects(const coach_report *report) {
    constexpr uint32_t FEWEST_PEOPLE = 10; /* With fewer, two standard errors promise too much. */
    const ppr_domain *domain = ppr_tasks_domain(report->sources);
    const uint32_t actions = ppr_domain_actions(domain);
    const size_t pairs = (size_t)ppr_domain_states(domain) * actions;
    effect *effects = cli_allocate(pairs, sizeof *effects);
    for (uint32_t task = 0; task < ppr_tasks_count(report->sources); task++) {
        add_person(report, task, effects);
    }
    printf("\nTHE AVERAGE PERSON\n\n"
           "The change in %s against %s = %s, give or take two standard errors.\n"
           "It is averaged over the people who had both, and is shown where at least %u did.\n"
           "Chance alone makes about one line in twenty look better or worse.\n\n",
           report->trial->reward, report->trial->action, ppr_domain_action_name(domain, 0),
           FEWEST_PEOPLE);
    const int width = name_width(report->context, domain);
    bool shown = false;
    for (size_t pair = 0; pair < pairs; pair++) {
        const effect *found = &effects[pair];
        if (found->people >= FEWEST_PEOPLE) {
            const double margin = 2 * sqrt(found->squares / (found->people - 1) / found->people);
            const int places = margin > 0 ? (int)fmax(0, 1 - floor(log10(margin))) : 2;
            printf("  %-*s %s = %s: %+.*f +/- %.*f (%s)\n", width,
                   state_name(report->context, domain, (uint32_t)(pair / actions)),
                   report->trial->action,
                   ppr_domain_action_name(domain, (uint32_t)(pair % actions)), places, found->mean,
                   places, margin,
                   fabs(found->mean) <= margin ? "unclear"
                   : found->mean > 0           ? "better"
                                               : "worse");
            shown = true;
        }
    }
    printf("%s", shown ? "" : "  Too few people had both in any state.\n");
}

void coach_print_partitions(const coach_report *report, const char *folder) {
    const ppr_partitions *partitions = report->partitions;
    CLI_TEXT(text, ppr_partitions_text, report->context, partitions);
    if (folder != nullptr) {
        CLI_TEXT(dot, ppr_partitions_dot, report->context, partitions);
        cli_write_file(folder, "partitions.txt", text);
        cli_write_file(folder, "partitions.dot", dot);
    }
    printf(
        "\nWHO DID BEST WITH WHAT\n\n"
        "Each person, or source, votes for the value of '%s' that seemed best for them in each\n"
        "state. A short log leans on everyone else's, so a united vote is no proof, and with few\n"
        "people a split may be chance. States that sort people alike share a partition.\n\n%s",
        report->trial->action, text);
}

static void print_features(const ppr_variables *variables, const double *features) {
    for (uint32_t i = 0; i < ppr_variables_count(variables); i++) {
        const ppr_variable variable = coach_variable(variables, i);
        printf("%s%s ", i > 0 ? ", " : " (", variable.name);
        if (isnan(features[i])) {
            printf("is missing");
        } else if (variable.kind == PPR_NOMINAL) {
            printf("= %s", variable.labels[(uint32_t)features[i]]);
        } else {
            printf("= %.15g", features[i]);
        }
    }
    printf("%s", ppr_variables_count(variables) > 0 ? ")" : "");
}

/* Whether the printed tree of a state names another action for someone with these features. */
static bool tree_differs(const coach_report *report, const double *features, uint32_t state,
                         uint32_t action) {
    uint32_t voted = PPR_NONE;
    cli_check(ppr_tree_classify(report->context, ppr_partitions_tree(report->partitions, state),
                                features, &voted));
    return action != PPR_NONE && voted != PPR_NONE && voted != action;
}

static const double *all_missing(const ppr_variables *variables) {
    double *features = cli_allocate(ppr_variables_count(variables), sizeof *features);
    for (uint32_t i = 0; i < ppr_variables_count(variables); i++) {
        features[i] = NAN;
    }
    return features;
}

void coach_print_policy(const coach_report *report, const ppr_library *library,
                        const double *features) {
    const ppr_csv_trial *trial = report->trial;
    const ppr_domain *domain = ppr_library_domain(library);
    const char *method = ppr_library_method(library);
    printf("\nTHE STARTING POLICY\n\n");
    if (features != nullptr) {
        printf("For person %s", report->newcomer);
        print_features(ppr_library_variables(library), features);
    } else {
        printf("For someone of whom nothing is known");
        features = all_missing(ppr_library_variables(library));
    }
    printf(", by the method %.*s.\nIt is a first guess, which the learner revises as their own "
           "rewards come in.\n\n",
           (int)strcspn(method, ":"), method);
    const int width = name_width(report->context, domain);
    if (trial->available != nullptr) {
        printf("  %-*s ->  %s = %s (the only choice)\n", width,
               cli_format("%s = 0", trial->available), trial->action,
               ppr_domain_action_name(domain, 0));
    }
    ppr_learner *learner = nullptr;
    cli_check(ppr_learner_new(report->context, library, features, 0, &learner));
    bool any_differs = false;
    for (uint32_t state = 0; state < ppr_domain_states(domain); state++) {
        if (has_choice(domain, state)) {
            uint32_t action = PPR_NONE;
            cli_check(ppr_learner_advise(learner, state, &action));
            const bool differs = tree_differs(report, features, state, action);
            any_differs |= differs;
            printf("  %-*s ->  %s%s\n", width, state_name(report->context, domain, state),
                   action == PPR_NONE ? "no advice yet"
                                      : cli_format("%s = %s", trial->action,
                                                   ppr_domain_action_name(domain, action)),
                   differs ? " *" : "");
        }
    }
    if (any_differs) {
        printf(
            "\n* The tree above says otherwise. It only counts votes, while the method weighs the "
            "logs and\n  features in its own way. They part where the evidence is thin, or the "
            "tree too short.\n");
    }
    ppr_learner_free(learner);
}

/* What the findings mean for the sections above, which were fitted to the very same data. */
static const char *moral(const ppr_evaluation *evaluation) {
    const int32_t over_pooled = evaluation->finding[PPR_ESTIMATE_PERSONALISED_OVER_POOLED];
    const int32_t over_logged = evaluation->finding[PPR_ESTIMATE_PERSONALISED_OVER_LOGGED];
    if (over_logged < 0) {
        return "So the trees and the starting policy above are untested.";
    }
    if (over_logged == PPR_FINDING_WORSE) {
        return "So what the trial did is a better start than the policy above.";
    }
    if (over_pooled == PPR_FINDING_WORSE) {
        return "So one policy for everyone, from --method pooled, is a better start than the one "
               "above.";
    }
    if (over_logged != PPR_FINDING_BETTER) {
        return "So nothing shows that the trees or the starting policy above would improve on the "
               "trial.";
    }
    return over_pooled == PPR_FINDING_BETTER
               ? "So going by people's features helps on the whole, though any one split above may "
                 "be chance."
               : "So the advice helps, but nothing shows that it should differ between people.";
}

void coach_print_evaluation(const coach_report *report, const ppr_evaluation *evaluation) {
    printf("\nWOULD IT HELP?\n\n");
    if (evaluation == nullptr) {
        printf("Nothing above has been tested on people it was not fitted to. For that, give the "
               "chance that\neach action had, as a number or a column: for example, --probability "
               "0.5 --probability-of nudge.\n");
        return;
    }
    CLI_TEXT(text, ppr_evaluation_text, report->context, evaluation);
    printf("Personalised is each person's starting policy, never revised. Pooled is one policy for "
           "everyone.\n%s\n%s\n",
           text, moral(evaluation));
}
