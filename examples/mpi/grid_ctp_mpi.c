/* Spreads one experiment over MPI ranks. Each makes its share of the runs, and rank 0 merges the
 * parts. Nothing but bytes passes between them, so libppr need know nothing of MPI. */
#include "../common/cli.h"

#include <mpi.h>
#include <stdio.h>

static const char usage[] = "Usage: mpiexec -n RANKS grid_ctp_mpi [FLAGS]\n"
                            "Compares methods on Grid-CTP, and prints the learning curves as CSV. "
                            "They are the same on any\n"
                            "number of ranks.";

static ppr_experiment *run_part(ppr_context *context, cli_words methods,
                                const ppr_experiment_options *options) {
    ppr_tasks *sources = nullptr;
    ppr_tasks *targets = nullptr;
    ppr_experiment *part = nullptr;
    cli_check(ppr_grid_ctp_new(context, nullptr, PPR_NONE, 160, options->seed, &sources));
    cli_check(ppr_grid_ctp_new(context, nullptr, PPR_NONE, 160, ~options->seed, &targets));
    cli_check(ppr_experiment_run(context, sources, targets, methods.items, methods.count, options,
                                 &part));
    ppr_tasks_free(targets);
    ppr_tasks_free(sources);
    return part;
}

static void send_part(ppr_context *context, const ppr_experiment *part) {
    size_t size = 0;
    cli_check(ppr_experiment_to_bytes(context, part, nullptr, 0, &size));
    void *bytes = cli_allocate(size, 1);
    cli_check(ppr_experiment_to_bytes(context, part, bytes, size, nullptr));
    MPI_Send_c(bytes, (MPI_Count)size, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static ppr_experiment *receive_part(ppr_context *context, int rank) {
    MPI_Status status;
    MPI_Count size = 0;
    MPI_Probe(rank, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count_c(&status, MPI_BYTE, &size);
    void *bytes = cli_allocate((size_t)size, 1);
    MPI_Recv_c(bytes, size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &status);
    ppr_experiment *part = nullptr;
    cli_check(ppr_experiment_from_bytes(context, bytes, (size_t)size, &part));
    return part;
}

static void print_whole(ppr_context *context, ppr_experiment *own, uint32_t count) {
    ppr_experiment **parts = (ppr_experiment **)cli_allocate(count, sizeof *parts);
    parts[0] = own;
    for (uint32_t rank = 1; rank < count; rank++) {
        parts[rank] = receive_part(context, (int)rank);
    }
    ppr_experiment *whole = nullptr;
    cli_check(ppr_experiment_merge(context, parts, count, &whole));
    CLI_TEXT(csv, ppr_experiment_csv, context, whole, PPR_TABLE_CURVES);
    fputs(csv, stdout);
    ppr_experiment_free(whole);
    for (uint32_t rank = 1; rank < count; rank++) {
        ppr_experiment_free(parts[rank]);
    }
}

int main(int argc, char **argv) {
    const char *methods = "ppr,q";
    uint32_t threads = 1;
    ppr_experiment_options options;
    ppr_experiment_options_init(&options, sizeof options);
    const cli_flag flags[] = {
        {"methods", "A,B", "Methods, with any parameters: ppr:height=2", .text = &methods},
        {"episodes", "K", "Episodes in each run", .count = &options.episodes},
        {"runs", "N", "Runs of each method, over all ranks", .count = &options.runs},
        {"seed", "N", "All randomness comes from it", .big = &options.seed},
        {"threads", "N", "Threads in each rank", .count = &threads},
        {},
    };
    cli_parse(argc, argv, usage, flags, 0, 0);
    int rank = 0;
    int ranks = 0;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    ppr_context *context = cli_start(threads);

    /* With fewer runs than ranks, the last ranks have nothing to do. */
    const uint32_t parts =
        options.runs > 0 && options.runs < (uint32_t)ranks ? options.runs : (uint32_t)ranks;
    const uint64_t place = (uint64_t)rank;
    if (place < parts) {
        options.first_run = (uint32_t)(options.runs * place / parts);
        options.part_runs = (uint32_t)(options.runs * (place + 1) / parts) - options.first_run;
        ppr_experiment *part = run_part(context, cli_split(methods), &options);
        rank > 0 ? send_part(context, part) : print_whole(context, part, parts);
        ppr_experiment_free(part);
    }
    MPI_Finalize();
    return cli_finish();
}
