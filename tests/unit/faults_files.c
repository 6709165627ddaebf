/* The fault sweep, for the functions that read and write files. */
#include "support/faults.h"
#include "support/saved.h"

static char bytes[1U << 18U];
static size_t length;

static void digest_tasks(const ppr_tasks *tasks) {
    SWEEP(ppr_tasks_to_bytes(tasks, bytes, sizeof bytes, &length));
    digest(bytes, length);
}

static void reading(int) {
    const char *table =
        write_file("transitions.csv", "task;state;action;next_state;probability;reward;age;value\n"
                                      ";a;go;b;0,5;1;;\n;a;go;a;0,5;0;;\n;a;wait;a;1;0;;\n");
    write_file("rewards.csv", "task,state,reward\np,a,1\n");
    write_file("starts.csv", "state,probability\na,1\n");
    const char *people = write_file("tasks.csv", "task,role,age\np,source,31\nq,target,40\n");
    const char *log =
        write_file("log.csv", "A title\n\ntask,day,state,action,value\np,2024-03-05,a,go,1\n"
                              "p,2024-03-04,a,wait,NA\nq,2024-03-04,a,go,3\n");
    DECLARE(ppr_csv_options, options);
    options.people = people;
    DECLARE(ppr_csv_trial, trial);
    trial.action = "action";
    trial.reward = "value";
    trial.order = "day";
    trial.state = (const char *[]){"state"};
    trial.state_count = 1;
    ppr_domain *domain = nullptr;
    ppr_tree *tree = nullptr;
    ppr_tasks *sets[4] = {};
    SWEEP(ppr_csv_read_domain(ctx, table, nullptr, &domain));
    SWEEP(ppr_csv_read_family(ctx, scratch_path(""), nullptr, &sets[0], &sets[1]));
    SWEEP(ppr_csv_read_sources(ctx, log, &options, domain, &sets[2]));
    SWEEP(ppr_csv_read_trial(ctx, log, &options, &trial, &sets[3]));
    SWEEP(ppr_csv_fit_tree(ctx, log, "action", nullptr, nullptr, &tree, nullptr));
    SWEEP_TEXT(ppr_tree_text, tree);
    for (size_t i = 0; i < COUNT(sets); i++) {
        digest_tasks(sets[i]);
        ppr_tasks_free(sets[i]);
    }
    ppr_tree_free(tree);
    ppr_domain_free(domain);
}

static void saving_sources(int) {
    const char *path = scratch_path("saved");
    ppr_tasks *tasks[4] = {};
    ppr_partitions *partitions[3] = {};
    ppr_tree *trees[2] = {};
    OK(ppr_grid_ctp_new(ctx, "GSP\n", PPR_NONE, 16, 1, &tasks[0]));
    OK(ppr_tasks_reduce(tasks[0], PPR_KNOWS_LOG, 2, 1, &tasks[1]));
    OK(ppr_partitions_learn(ctx, tasks[0], nullptr, &partitions[0]));
    OK(ppr_tasks_set_expert(tasks[1], partitions[0]));
    SWEEP(ppr_tasks_save(tasks[0], path));
    SWEEP(ppr_tasks_load(ctx, path, &tasks[2]));
    digest_tasks(tasks[1]);
    SWEEP(ppr_tasks_from_bytes(ctx, bytes, length, &tasks[3]));

    SWEEP(ppr_partitions_save(ctx, partitions[0], path));
    SWEEP(ppr_partitions_load(ctx, path, &partitions[1]));
    SWEEP(ppr_partitions_to_bytes(ctx, partitions[1], bytes, sizeof bytes, &length));
    SWEEP(ppr_partitions_from_bytes(ctx, bytes, length, &partitions[2]));

    SWEEP(ppr_tree_save(ctx, ppr_partitions_tree(partitions[2], 1), path));
    SWEEP(ppr_tree_load(ctx, path, &trees[0]));
    SWEEP(ppr_tree_to_bytes(ctx, trees[0], bytes, sizeof bytes, &length));
    SWEEP(ppr_tree_from_bytes(ctx, bytes, length, &trees[1]));
    SWEEP_TEXT(ppr_tree_text, trees[1]);
    for (size_t i = 0; i < 4; i++) {
        digest_tasks(tasks[i]);
        ppr_tasks_free(tasks[i]);
        ppr_partitions_free(i < 3 ? partitions[i] : nullptr);
        ppr_tree_free(i < 2 ? trees[i] : nullptr);
    }
}

static void saving_learners(int method) {
    const char *path = scratch_path("saved");
    ppr_tasks *people = nullptr;
    ppr_domain *world = nullptr;
    ppr_library *libraries[3] = {};
    ppr_learner *learners[4] = {};
    OK(ppr_grid_ctp_new(ctx, "GSP\n", PPR_NONE, 6, 1, &people));
    OK(ppr_tasks_model(people, 0, &world));
    OK(ppr_library_build(ctx, people, ppr_context_method(ctx, (uint32_t)method)->name,
                         &libraries[0]));
    SWEEP(ppr_library_save(ctx, libraries[0], path));
    SWEEP(ppr_library_load(ctx, path, &libraries[1]));
    SWEEP(ppr_library_to_bytes(ctx, libraries[1], bytes, sizeof bytes, &length));
    SWEEP(ppr_library_from_bytes(ctx, bytes, length, &libraries[2]));

    DECLARE(ppr_decision, decision);
    DECLARE(ppr_learner_options, rules);
    OK(ppr_learner_new(ctx, libraries[0], nullptr, 1, &learners[0]));
    OK(ppr_learner_run(learners[0], world, 3, nullptr));
    OK(ppr_learner_begin_episode(learners[0]));
    OK(ppr_learner_act(learners[0], 1, nullptr, &decision));
    SWEEP(ppr_learner_rules(learners[0], &rules));
    SWEEP(ppr_learner_save(learners[0], path));
    SWEEP(ppr_learner_load(ctx, libraries[1], path, &learners[1]));
    SWEEP(ppr_learner_to_bytes(learners[1], bytes, sizeof bytes, &length));
    SWEEP(ppr_learner_from_bytes(ctx, libraries[2], bytes, length, &learners[2]));
    SWEEP(ppr_learner_move(learners[2], libraries[0], nullptr, &learners[3]));
    OK(ppr_learner_to_bytes(learners[3], bytes, sizeof bytes, &length));
    digest(bytes, length);
    for (size_t i = 0; i < 4; i++) {
        ppr_learner_free(learners[i]);
        ppr_library_free(i < 3 ? libraries[i] : nullptr);
    }
    ppr_domain_free(world);
    ppr_tasks_free(people);
}

START_TEST(reading_survives) {
    sweep_scenario("reading CSV", reading, 0);
}

START_TEST(saving_sources_survives) {
    sweep_scenario("saving sources", saving_sources, 0);
}

START_TEST(saving_learners_survives) {
    sweep_scenario(format("saving %s", ppr_context_method(ctx, (uint32_t)_i)->name),
                   saving_learners, _i);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, reading_survives);
    tcase_add_test(tests, saving_sources_survives);
    tcase_add_loop_test(tests, saving_learners_survives, 0, built_in_methods());
}
