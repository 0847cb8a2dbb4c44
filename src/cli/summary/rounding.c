#include "cli/summary/rounding.h"

#include <math.h>
#include <stdio.h>

enum { MOST_DECIMALS = 6, DIGITS_WITHOUT_ERROR = 4 };
static const double LEAST_PLAIN = 1e-5, MOST_PLAIN = 1e9;
/* A standard error this far below its mean is the rounding of values that are all the same. */
static const double ROUNDING = 1e-9;

static double size_of(const Mean *mean) {
    return fmax(fabs(mean->mean), mean->standard_error);
}

static bool is_plain(const Mean *mean) {
    return size_of(mean) >= LEAST_PLAIN && size_of(mean) < MOST_PLAIN;
}

static double decimals_for(double number, int digits) {
    return digits - 1 - floor(log10(number));
}

int shared_decimals(const ConditionTally *tallies, size_t count, size_t measure) {
    double decimals = 0, largest_error = 0;
    for (size_t i = 0; i < count; i++) {
        const Mean *mean = &tallies[i].means[measure];
        if (!is_plain(mean))
            continue;
        if (mean->standard_error > ROUNDING * size_of(mean)) {
            decimals = fmax(decimals, decimals_for(mean->standard_error, 1));
            largest_error = fmax(largest_error, mean->standard_error);
        } else {
            decimals = fmax(decimals, decimals_for(size_of(mean), DIGITS_WITHOUT_ERROR));
        }
    }
    if (largest_error > 0)
        decimals = fmax(decimals, decimals_for(largest_error, 2));
    return (int)fmin(decimals, MOST_DECIMALS);
}

static void write_number(char *text, size_t size, double number, bool plain, int decimals) {
    if (isnan(number))
        snprintf(text, size, "-");
    else
        snprintf(text, size, plain ? "%.*f" : "%.*e", decimals, number);
}

MeanText mean_text(const Mean *mean, int decimals) {
    bool plain = is_plain(mean) || size_of(mean) == 0;
    MeanText text;
    write_number(text.mean, sizeof text.mean, mean->mean, plain, plain ? decimals : 2);
    write_number(text.standard_error, sizeof text.standard_error, mean->standard_error, plain, plain ? decimals : 1);
    return text;
}
