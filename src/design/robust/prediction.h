/* Reads any posterior, of any response family, as a few regressions with known noise. Each is a channel: the location
 * and the log scale of a continuous response, a count, or each class of a categorical response against the rest. */
#pragma once

#include "design/sampler.h"
#include "stats/matrix.h"

typedef enum { CHANNEL_LOCATION, CHANNEL_SCALE, CHANNEL_COUNT, CHANNEL_CLASS } ChannelKind;

/* What the posterior expects of y at one site. */
typedef struct {
    double centre;
    double scale;      /* of y about the centre; for a discrete response it has a floor */
    double inverse_df; /* 1 / degrees of freedom */
    double noise;      /* the variance of one observation of the channel */
    double inverse_sd; /* turns a change in the channel's mean into the units of a residual */
    bool of_log;       /* all of this is said of log y */
} Expectation;

/* One channel at some sites. */
typedef struct {
    Matrix means; /* X, with a row for each site, such that X X' is the posterior covariance of the channel's mean */
    double *natural_variances; /* for a discrete response: the posterior variance of the logit, or of the log rate */
    Expectation *expectations;
} Prediction;

typedef struct {
    const Kernels *kernels;
    bool conjugate, categorical, discrete, of_log;
    int channel_count;
    size_t parameter_count; /* of the model: the most directions that its fit can move in */
    size_t column_limit;    /* of a prediction's matrices */
    Sampler sampler;
    Prediction prediction;
    int channel_held;                   /* what `prediction` holds, or -1 */
    double *site_noises, *site_centres; /* scratch, for a conjugate posterior */
} Predictor;

Predictor predictor_make(const Setup *setup, size_t site_limit, Arena *arena);
void predictor_free(Predictor *predictor);
ChannelKind predictor_kind(const Predictor *predictor, int channel);

/* Turns to these sites, with the draws of the sampler's last start. False if the model failed there. */
bool predictor_visit(Predictor *predictor, const Knowledge *knowledge, const Points *sites);
/* It lasts until the predictor is next used. */
const Prediction *predictor_channel(Predictor *predictor, int channel);

/* How far y lies from what was expected, scaled to a variance of 1, or of less where `scale` rests on its floor. */
double channel_residual(ChannelKind kind, int channel, const Expectation *expectation, double y);
/* That variance. */
double channel_residual_variance(ChannelKind kind, const Expectation *expectation);
