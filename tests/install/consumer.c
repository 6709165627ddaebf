/* A C99 program from outside the project. It reads a CSV file and uses threads, so that linking it
 * statically needs every library that ppr.pc names. */
#include <ppr/ppr.h>

#include <stdio.h>

int main(int argc, char **argv) {
    ppr_context_options options;
    ppr_context *context = NULL;
    ppr_domain *domain = NULL;
    double values[2] = {0, 0};
    ppr_status status = PPR_OK;

    ppr_context_options_init(&options, sizeof options);
    options.threads = 2;
    if (argc != 2 || ppr_context_new(&options, &context) != PPR_OK) {
        return 1;
    }
    status = ppr_csv_read_domain(context, argv[1], NULL, &domain);
    if (status == PPR_OK && ppr_domain_states(domain) == 2) {
        status = ppr_domain_solve(context, domain, NULL, values, NULL, NULL);
    }
    if (status == PPR_OK) {
        printf("%.3f\n", values[0]);
    } else {
        puts(ppr_status_name(status));
    }
    ppr_domain_free(domain);
    ppr_context_free(context);
    return 0;
}
