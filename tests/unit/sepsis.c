/* ICU-Sepsis (Choudhary, Gupta and Thomas 2024), whose returns are published. */
#include "support/support.h"

#include <ppr/plan.h>
#include <stdlib.h>

constexpr uint32_t STATES = 716;
constexpr uint32_t ACTIONS = 25;
constexpr uint32_t SURVIVED = 714;

static const char *archive(void) {
    return outside_data("icu-sepsis/icu-sepsis-csv-tables.tar.gz");
}

static char *read_table(const char *name) {
    return read_file(scratch_path(format("icu-sepsis-csv-tables/%s.csv", name)));
}

static double next_number(char **text) {
    /* Most of the largest table is zeros. */
    if (strncmp(*text, "0.0,", 4) == 0) {
        *text += 4;
        return 0;
    }
    const double number = strtod(*text, text);
    *text += **text == ',';
    return number;
}

static void read_numbers(const char *name, double *numbers, size_t count) {
    char *text = read_table(name);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = next_number(&text);
    }
}

/* Pairs are asked for in the order of the table's lines. */
static ppr_status successors(void *text, ppr_context *, uint32_t, uint32_t, ppr_successors *list) {
    ppr_status status = PPR_OK;
    for (uint32_t next = 0; next < STATES; next++) {
        const double chance = next_number(text);
        status = chance > 0 ? ppr_successors_add(list, next, chance, next == SURVIVED) : status;
    }
    return status;
}

static double starts[STATES], values[STATES], chances[(size_t)STATES * ACTIONS];

static void check_return(double published) {
    double mean = 0;
    for (size_t state = 0; state < STATES; state++) {
        mean += starts[state] * values[state];
    }
    ck_assert_double_eq_tol(mean, published, 0.5e-5);
}

START_TEST(three_policies_have_their_published_returns) {
    char *output = nullptr;
    char *errors = nullptr;
    const char *unpack = format("tar -xzf '%s' -C '%s'", archive(), scratch_path("."));
    ck_assert_int_eq(run_command(unpack, &output, &errors), 0);
    read_numbers("initialStateDistribution", starts, STATES);
    DECLARE(ppr_domain_options, options);
    options.states = STATES;
    options.actions = ACTIONS;
    options.discount = 1;
    char *text = read_table("transitionFunction");
    DECLARE(ppr_model, model);
    model.user = (void *)&text;
    model.successors = successors;
    ppr_domain *domain = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &domain));

    uint32_t policy[STATES];
    OK(ppr_domain_solve(ctx, domain, nullptr, values, nullptr, policy));
    check_return(0.87514);
    for (size_t state = 0; state < STATES; state++) {
        chances[state * ACTIONS + policy[state]] = 1;
    }
    OK(ppr_domain_evaluate(ctx, domain, nullptr, chances, values));
    check_return(0.87514);

    for (size_t pair = 0; pair < COUNT(chances); pair++) {
        chances[pair] = 1.0 / ACTIONS;
    }
    OK(ppr_domain_evaluate(ctx, domain, nullptr, chances, values));
    check_return(0.78007);

    read_numbers("expertPolicy", chances, COUNT(chances));
    OK(ppr_domain_evaluate(ctx, domain, nullptr, chances, values));
    check_return(0.78184);
    ppr_domain_free(domain);
}

void add_tests(TCase *tests) {
    if (archive() != nullptr) {
        tcase_add_test(tests, three_policies_have_their_published_returns);
    }
}
