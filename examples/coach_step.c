/* The deployed side of a coach: each call loads one person's learner, does one thing, saves, and
 * only then answers. */
#include "common/readings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: coach_step LIBRARY PERSON start [FEATURE=VALUE ...]\n"
    "       coach_step LIBRARY PERSON decide [VARIABLE=VALUE ...]\n"
    "       coach_step LIBRARY PERSON outcome --id N [--reward R] [VARIABLE=VALUE ...]\n"
    "       coach_step LIBRARY PERSON move --to LIBRARY [FEATURE=VALUE ...]\n\n"
    "PERSON is the file of one person's learner. `decide` turns readings into a decision.\n"
    "`outcome` takes a reward, the readings that followed, or both. Where states are not made of\n"
    "variables, give state=NAME. Rules go with any call, and last until they are changed.\n\n"
    "The answer is a line of JSON. The exit status is 3 for an outcome that was reported before\n"
    "and 4 for one that has expired. examples/data/coach.ppr is a sample LIBRARY.";

enum { EXIT_REPEATED = 3, EXIT_EXPIRED = 4 };

/* A number that was not given. */
constexpr uint64_t UNSET = UINT64_MAX - 1;

typedef struct request {
    const char *path;
    cli_words readings;
    uint64_t seed;
    uint64_t after;
    uint64_t id;
    double reward;
    const char *ending;
    const char *unavailable;
    const char *human;
    const char *to;
    bool new_episode;

    double floor;
    double ceiling;
    uint64_t budget;
    uint32_t window;
    const char *idle;
    const char *costs;
} request;

static ppr_context *context;

/* Waits for other calls for this person. Saving puts a new file at the path, so the lock counts
 * only if its file is still the one there. It lasts until the program ends. */
static void lock(const char *path) {
    for (;;) {
        struct stat locked = {};
        struct stat current = {};
        const int file = open(path, O_RDONLY | O_CLOEXEC);
        if (file < 0 || flock(file, LOCK_EX) != 0 || fstat(file, &locked) != 0 ||
            stat(path, &current) != 0) {
            cli_fail("cannot open %s: %s", path, strerror(errno));
        }
        if (locked.st_dev == current.st_dev && locked.st_ino == current.st_ino) {
            return;
        }
        close(file);
    }
}

static const ppr_domain *domain_of(const ppr_learner *learner) {
    return ppr_library_domain(ppr_learner_library(learner));
}

static uint32_t find_action(const ppr_domain *domain, const char *name) {
    const uint32_t action = ppr_domain_find_action(domain, name);
    if (action == PPR_NONE) {
        cli_fail("the library has no action '%s'", name);
    }
    return action;
}

static uint32_t find_state(const ppr_domain *domain, cli_words readings) {
    uint32_t state = ppr_domain_states(domain) == 1 && readings.count == 0 ? 0 : PPR_NONE;
    if (ppr_domain_variables(domain) != nullptr) {
        const double *values = cli_readings(context, ppr_domain_variables(domain), readings);
        cli_check(ppr_domain_encode(context, domain, values, &state));
    } else if (readings.count == 1 && strncmp(readings.items[0], "state=", 6) == 0) {
        state = ppr_domain_find_state(domain, readings.items[0] + 6);
    }
    if (state == PPR_NONE) {
        cli_fail("give one of the library's states as state=NAME");
    }
    return state;
}

static const double *read_costs(const ppr_domain *domain, const char *list) {
    ppr_variables *actions = nullptr;
    cli_check(ppr_variables_new(context, &actions));
    for (uint32_t action = 0; action < ppr_domain_actions(domain); action++) {
        cli_check(ppr_variables_add_numeric(actions, ppr_domain_action_name(domain, action),
                                            nullptr, 0, 0));
    }
    double *costs = cli_readings(context, actions, cli_split(list));
    for (uint32_t action = 0; action < ppr_domain_actions(domain); action++) {
        costs[action] = isnan(costs[action]) ? 0 : costs[action];
    }
    ppr_variables_free(actions);
    return costs;
}

static void change_rules(ppr_learner *learner, const request *call) {
    ppr_learner_options rules;
    ppr_learner_options_init(&rules, sizeof rules);
    cli_check(ppr_learner_rules(learner, &rules));
    rules.nudge_floor = isnan(call->floor) ? rules.nudge_floor : call->floor;
    rules.nudge_ceiling = isnan(call->ceiling) ? rules.nudge_ceiling : call->ceiling;
    rules.budget = call->budget == UNSET ? rules.budget : call->budget;
    rules.window = call->window == PPR_NONE ? rules.window : call->window;
    rules.idle_action =
        call->idle ? find_action(domain_of(learner), call->idle) : rules.idle_action;
    rules.costs = call->costs ? read_costs(domain_of(learner), call->costs) : rules.costs;
    cli_check(ppr_learner_configure(learner, &rules));
}

static void print_action(const ppr_domain *domain, uint32_t action) {
    putchar('"');
    for (const char *at = ppr_domain_action_name(domain, action); *at != '\0'; at++) {
        const bool plain = (unsigned char)*at >= ' ' && *at != '"' && *at != '\\';
        printf(plain ? "%c" : "\\u%04x", *at);
    }
    putchar('"');
}

/* `chances` is null where a human chose. */
static void print_decision(const ppr_domain *domain, const ppr_decision *made,
                           const double *chances) {
    static const char *const reasons[] = {"own", "expert", "exploration", "forced", "human"};
    printf("\"id\": %" PRIu64 ", \"action\": ", made->id);
    print_action(domain, made->action);
    printf(", \"reason\": \"%s\", \"probability\": ", reasons[made->reason]);
    if (chances == nullptr) {
        fputs("null, ", stdout);
        return;
    }
    printf("%.17g, \"distribution\": {", made->probability);
    for (uint32_t action = 0; action < ppr_domain_actions(domain); action++) {
        print_action(domain, action);
        printf(": %.17g%s, ", chances[action], action + 1 < ppr_domain_actions(domain) ? "" : "}");
    }
}

static ppr_learner *start(const ppr_library *library, const request *call) {
    lock(dirname(cli_format("%s", call->path)));
    if (access(call->path, F_OK) == 0) {
        cli_fail("%s has already been started", call->path);
    }
    /* People who shared a seed would be randomised alike. */
    uint64_t seed = call->seed;
    if (seed == UNSET && getentropy(&seed, sizeof seed) != 0) {
        cli_fail("cannot draw a seed: %s", strerror(errno));
    }
    const double *features = cli_readings(context, ppr_library_variables(library), call->readings);
    ppr_learner *learner = nullptr;
    cli_check(ppr_learner_new(context, library, features, seed, &learner));
    return learner;
}

static ppr_learner *move(ppr_learner *learner, const request *call) {
    ppr_library *library = nullptr;
    ppr_learner *moved = nullptr;
    cli_check(ppr_library_load(context, call->to, &library));
    const double *features = cli_readings(context, ppr_library_variables(library), call->readings);
    cli_check(ppr_learner_move(learner, library, features, &moved));
    ppr_library_free(library);
    ppr_learner_free(learner);
    return moved;
}

/* Gives a decision its successor, unless it has one or no longer needs one. */
static void follow(ppr_learner *learner, uint64_t id, uint32_t state, int32_t ending) {
    ppr_outcome outcome;
    ppr_outcome_init(&outcome, sizeof outcome);
    outcome.id = id;
    outcome.parts = PPR_PART_NEXT_STATE | PPR_PART_ENDING;
    outcome.next_state = state;
    outcome.ending = ending;
    const ppr_status status = ppr_learner_observe(learner, &outcome);
    cli_check(status == PPR_ERROR_REPEATED || status == PPR_ERROR_EXPIRED ? PPR_OK : status);
}

/* Returns every action's chance, or null where a human chose. */
static const double *decide(ppr_learner *learner, const request *call, ppr_decision *made) {
    const ppr_domain *domain = domain_of(learner);
    const uint32_t actions = ppr_domain_actions(domain);
    const uint32_t state = find_state(domain, call->readings);
    uint8_t *available = memset(cli_allocate(actions, 1), 1, actions);
    const cli_words unavailable = cli_split(call->unavailable);
    for (uint32_t i = 0; i < unavailable.count; i++) {
        available[find_action(domain, unavailable.items[i])] = 0;
    }
    if (call->after != UNSET) {
        follow(learner, call->after, state, call->new_episode ? PPR_CUT_OFF : PPR_CONTINUES);
    }
    double *chances = cli_allocate(actions, sizeof *chances);
    if (call->new_episode ||
        ppr_learner_distribution(learner, state, available, chances) == PPR_ERROR_ORDER) {
        cli_check(ppr_learner_begin_episode(learner));
    }
    if (call->human != nullptr) {
        cli_check(ppr_learner_record(learner, state, find_action(domain, call->human), made));
        return nullptr;
    }
    cli_check(ppr_learner_distribution(learner, state, available, chances));
    cli_check(ppr_learner_act(learner, state, available, made));
    return chances;
}

static ppr_status report(ppr_learner *learner, const request *call) {
    static const char *const endings[] = {"continues", "terminal", "cut-off"};
    ppr_outcome outcome;
    ppr_outcome_init(&outcome, sizeof outcome);
    outcome.id = call->id;
    outcome.reward = call->reward;
    outcome.parts = isnan(call->reward) ? 0U : PPR_PART_REWARD;
    /* With one state, the successor goes without saying. */
    const bool lone = ppr_domain_states(domain_of(learner)) == 1;
    if (call->readings.count > 0 || (lone && call->ending != nullptr)) {
        outcome.next_state = find_state(domain_of(learner), call->readings);
        outcome.parts |= PPR_PART_NEXT_STATE | PPR_PART_ENDING;
    }
    while (call->ending != nullptr && strcmp(call->ending, endings[outcome.ending]) != 0) {
        if (++outcome.ending > PPR_CUT_OFF) {
            cli_fail("--ending is continues, terminal or cut-off, not '%s'", call->ending);
        }
    }
    outcome.parts |= call->ending != nullptr ? PPR_PART_ENDING : 0U;
    if (call->id == UNSET || outcome.parts == 0) {
        cli_fail("an outcome needs --id, and a reward, readings or an ending");
    }
    const ppr_status status = ppr_learner_observe(learner, &outcome);
    if (status == PPR_OK && lone) {
        follow(learner, call->id, 0, PPR_CONTINUES);
    }
    return status;
}

/* A flag that would be ignored is more likely a mistake. */
static void check_command(const char *command, const request *call) {
    const struct {
        const char *command;
        const char *flags;
        bool given;
    } uses[] = {
        {"start", "--seed goes", call->seed != UNSET},
        {"decide", "--new-episode, --after, --unavailable and --human go",
         call->new_episode || call->after != UNSET || call->unavailable || call->human},
        {"outcome", "--id, --reward and --ending go",
         call->id != UNSET || !isnan(call->reward) || call->ending},
        {"move", "--to goes", call->to != nullptr},
    };
    bool known = false;
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++) {
        known = known || strcmp(command, uses[i].command) == 0;
    }
    if (!known || (strcmp(command, "move") == 0 && call->to == nullptr)) {
        cli_fail(known ? "%s needs --to" : "'%s' is not start, decide, outcome or move", command);
    }
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++) {
        if (uses[i].given && strcmp(command, uses[i].command) != 0) {
            cli_fail("%s with %s, not with %s", uses[i].flags, uses[i].command, command);
        }
    }
}

int main(int argc, char **argv) {
    request call = {
        .seed = UNSET, .after = UNSET, .id = UNSET, .budget = UNSET, .window = PPR_NONE};
    call.reward = call.floor = call.ceiling = NAN;
    const cli_flag flags[] = {
        {"seed", "N", "start: the seed, if not one drawn at random", .big = &call.seed},
        {"new-episode", nullptr, "decide: begin an episode first", .on = &call.new_episode},
        {"after", "N", "decide: these readings are what followed decision N", .big = &call.after},
        {"unavailable", "A,B", "decide: actions ruled out just now", .text = &call.unavailable},
        {"human", "ACTION", "decide: record what a human chose instead", .text = &call.human},
        {"id", "N", "outcome: the decision", .big = &call.id},
        {"reward", "R", "outcome: its reward", .number = &call.reward},
        {"ending", "WORD", "outcome: continues, terminal or cut-off", .text = &call.ending},
        {"to", "LIBRARY", "move: the rebuilt library", .text = &call.to},
        {"floor", "P", "Rule: the least chance of a nudge", .number = &call.floor},
        {"ceiling", "P", "Rule: the greatest chance of a nudge", .number = &call.ceiling},
        {"budget", "N", "Rule: the most nudges in an episode", .big = &call.budget},
        {"idle", "ACTION", "Rule: the action that is no nudge", .text = &call.idle},
        {"costs", "A=C,B=D", "Rule: what actions cost, in units of reward", .text = &call.costs},
        {"window", "N", "Rule: how many decisions can wait for outcomes", .count = &call.window},
        {},
    };
    const cli_words words = cli_parse(argc, argv, USAGE, flags, 3, UINT32_MAX);
    const char *command = words.items[2];
    call.path = words.items[1];
    call.readings = (cli_words){words.items + 3, words.count - 3};
    check_command(command, &call);

    context = cli_start(1);
    ppr_library *library = nullptr;
    ppr_learner *learner = nullptr;
    cli_check(ppr_library_load(context, words.items[0], &library));
    if (strcmp(command, "start") == 0) {
        learner = start(library, &call);
    } else {
        lock(call.path);
        cli_check(ppr_learner_load(context, library, call.path, &learner));
    }
    learner = call.to != nullptr ? move(learner, &call) : learner;
    change_rules(learner, &call);
    ppr_decision made;
    ppr_decision_init(&made, sizeof made);
    const double *chances =
        strcmp(command, "decide") == 0 ? decide(learner, &call, &made) : nullptr;
    const ppr_status status = strcmp(command, "outcome") == 0 ? report(learner, &call) : PPR_OK;
    const int refusal = status == PPR_ERROR_REPEATED  ? EXIT_REPEATED
                        : status == PPR_ERROR_EXPIRED ? EXIT_EXPIRED
                                                      : 0;
    if (refusal != 0) {
        fprintf(stderr, "coach_step: %s\n", ppr_context_error(context));
    } else {
        cli_check(status);
        cli_check(ppr_learner_save(learner, call.path));
        putchar('{');
        if (made.id > 0) {
            print_decision(domain_of(learner), &made, chances);
        }
        printf("\"pending\": %u}\n", ppr_learner_pending(learner));
    }
    ppr_learner_free(learner);
    ppr_library_free(library);
    return cli_finish() + refusal;
}
