/* An evaluation in plain words. */
#include "base/number.h"
#include "base/sized.h"
#include "eval/off_policy.h"

#include <inttypes.h>

static const char *const titles[PPR_ESTIMATES] = {"as logged",
                                                  "pooled",
                                                  "personalised",
                                                  "pooled - logged",
                                                  "personalised - logged",
                                                  "personalised - pooled"};

static const char *const names[PPR_POLICIES] = {"what was logged", "the pooled policy",
                                                "the personalised policy"};

/* Shows two digits of the half-width, and the estimate to the same place. */
static ppr_label interval(double estimate, double ci95, bool difference) {
    ppr_label label = {"not supported"};
    if (isfinite(estimate) && isfinite(ci95)) {
        const double unit = ci95 > 1e-9 * fabs(estimate) ? ci95 : fabs(estimate) / 100;
        const double places = unit > 0 ? fmax(0, 1 - floor(log10(unit))) : 0;
        const char *sign = difference && estimate > 0 ? "+" : "";
        if (places > 9 || fmax(fabs(estimate), ci95) >= 1e9) {
            ppr_format(label.text, sizeof label.text, "%s%.4g +/- %.2g", sign, estimate, ci95);
        } else {
            ppr_format(label.text, sizeof label.text, "%s%.*f +/- %.*f", sign, (int)places,
                       estimate, (int)places, ci95);
        }
    }
    return label;
}

static void write_table(const ppr_evaluation *found, ppr_text *text) {
    ppr_text_format(text,
                    "From %" PRIu64 " decisions by %u people, each advised by libraries built "
                    "without them (%u folds).\n",
                    found->decisions, found->people, found->folds);
    if (found->discount == 0) {
        ppr_text_add(text, "A value is the mean reward of a decision");
    } else {
        ppr_text_format(text,
                        "A value is the return of an episode's first %" PRIu64 " decision%s, at "
                        "discount %g",
                        found->steps, found->steps == 1 ? "" : "s", found->discount);
    }
    ppr_text_format(text, ", with its 95%% interval.\n\n  %-23s %-21s %-21s %s\n", "",
                    "doubly robust", "weighted sampling", "effective sample");
    for (uint32_t i = 0; i < PPR_ESTIMATES; i++) {
        const bool difference = i >= PPR_POLICIES;
        ppr_text_format(text, "  %-23s %-21s %-*s", titles[i],
                        interval(found->estimate[i], found->ci95[i], difference).text,
                        difference ? 0 : 21,
                        interval(found->weighted[i], found->weighted_ci95[i], difference).text);
        if (!difference) {
            ppr_text_format(text, " %.0f of %" PRIu64, floor(found->effective_size[i] + 1e-6),
                            found->episodes);
        }
        ppr_text_add(text, "\n");
    }
    ppr_text_add(text, "\n");
}

static void write_lack(const ppr_evaluation *found, uint32_t policy, const char *name,
                       ppr_text *text) {
    ppr_text_format(text, "The logs do not support an estimate for %s:\n", name);
    if (found->finding[policy] == PPR_FINDING_FEW_PEOPLE) {
        ppr_text_format(text, "  fewer than %u people have a reward.\n", PPR_FEWEST_PEOPLE);
    } else if (found->finding[policy] == PPR_FINDING_FEW_MATCHES) {
        ppr_text_format(
            text, "  too few %s followed the advice, for an effective sample under %u.%s\n",
            found->discount > 0 ? "episodes" : "decisions", PPR_FEWEST_MATCHES,
            found->steps > 1 ? "\n  Shorter episodes or a lower discount would help." : "");
    } else {
        ppr_text_add(text, "  the trial never tried some of the advice, or the probabilities given "
                           "do not fit its actions.\n");
    }
}

static void write_lacks(const ppr_evaluation *found, ppr_text *text) {
    const int32_t *finding = found->finding;
    if (finding[PPR_ESTIMATE_POOLED] < 0 &&
        finding[PPR_ESTIMATE_POOLED] == finding[PPR_ESTIMATE_PERSONALISED]) {
        write_lack(found, PPR_ESTIMATE_POOLED, "either policy", text);
        return;
    }
    for (uint32_t policy = PPR_ESTIMATE_POOLED; policy < PPR_POLICIES; policy++) {
        if (finding[policy] < 0) {
            write_lack(found, policy, names[policy], text);
        }
    }
}

static void write_comparison(const ppr_evaluation *found, uint32_t estimate, ppr_text *text) {
    const char *first = names[ppr_first_policy(estimate)];
    const char *second = names[ppr_second_policy(estimate)];
    const int32_t finding = found->finding[estimate];
    if (finding == PPR_FINDING_SAME) {
        ppr_text_format(text, "At every logged decision, %s is the same as %s.\n", first, second);
    } else if (finding == PPR_FINDING_UNCLEAR) {
        ppr_text_format(text, "The data cannot tell %s from %s.\n", first, second);
    } else if (finding == PPR_FINDING_BETTER || finding == PPR_FINDING_WORSE) {
        ppr_text_format(text, "The data shows that %s does %s than %s.\n", first,
                        finding == PPR_FINDING_BETTER ? "better" : "worse", second);
    }
}

static void write_count(ppr_text *text, const char *what, uint64_t count, const char *remark) {
    if (count > 0) {
        ppr_text_format(text, "Decisions %s: %" PRIu64 ".%s\n", what, count, remark);
    }
}

ppr_status ppr_evaluation_text(ppr_context *context, const ppr_evaluation *evaluation, char *buffer,
                               size_t capacity, size_t *needed) {
    REQUIRE(context, evaluation);
    ppr_evaluation found = {.size = sizeof found};
    TRY(ppr_sized_read(context, "ppr_evaluation", evaluation, &found));
    ppr_text text = ppr_text_start(buffer, capacity);
    write_table(&found, &text);
    write_lacks(&found, &text);
    for (uint32_t estimate = PPR_ESTIMATES; estimate-- > PPR_POLICIES;) {
        write_comparison(&found, estimate, &text);
    }
    write_count(&text, "at which the two policies differ", found.differences, "");
    write_count(&text, "with no probability", found.overridden,
                " Every policy leaves them as they were made.");
    write_count(&text, "with no personalised advice", found.unadvised,
                " There it does as the trial did.");
    write_count(&text, "with no reward", found.unrewarded,
                " They are taken to be like others of their state and action.");
    return ppr_text_finish(context, &text, needed);
}
