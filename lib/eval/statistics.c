#include "eval/statistics.h"

#include <math.h>

void ppr_sample_add(ppr_sample *sample, double value) {
    const double gap = value - sample->mean;
    sample->mean += gap / (double)++sample->count;
    sample->squares += gap * (value - sample->mean);
}

double ppr_student_975(uint64_t freedom) {
    static const double few[] = {NAN,      12.70620, 4.302653, 3.182446,
                                 2.776445, 2.570582, 2.446912, 2.364624};
    if (freedom < sizeof few / sizeof *few) {
        return few[freedom];
    }
    /* Fisher's expansion about the normal quantile. */
    const double z = 1.959963984540054;
    const double z2 = z * z;
    const double n = (double)freedom;
    const double g1 = (z2 + 1) / 4;
    const double g2 = ((5 * z2 + 16) * z2 + 3) / 96;
    const double g3 = (((3 * z2 + 19) * z2 + 17) * z2 - 15) / 384;
    const double g4 = ((((79 * z2 + 776) * z2 + 1482) * z2 - 1920) * z2 - 945) / 92160;
    return z * (1 + (g1 + (g2 + (g3 + g4 / n) / n) / n) / n);
}

double ppr_sample_ci95(const ppr_sample *sample) {
    if (sample->count < 2) {
        return NAN;
    }
    const double count = (double)sample->count;
    return ppr_student_975(sample->count - 1) * sqrt(sample->squares / (count - 1) / count);
}
