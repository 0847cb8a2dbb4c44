/* Reads any posterior, of any response family, as a few regressions with known noise. Each is a channel: the location
 * and the log scale of a continuous response, a count, or each class of a categorical response against the rest. */
#pragma once

#include "design/sampler.h"
#include "stats/matrix.h"

typedef enum { CHANNEL_LOCATION, CHANNEL_SCALE, CHANNEL_COUNT, CHANNEL_CLASS } ChannelKind;

/* What the posterior expects of y at one site. */
typedef struct {
    double centre;
    double scale;     /* of y about the centre; for a discrete response it has a floor */
    double heaviness; /* 1 / degrees of freedom */
    double noise;     /* the variance of one observation of the channel */
    double gearing;   /* turns a change in the channel's mean into the units of a residual */
} Expectation;

/* One channel at some sites. */
typedef struct {
    Matrix means; /* X, with a row for each site, such that X X' is the posterior covariance of the channel's mean */
    double *natural_variances; /* for a discrete response: the posterior variance of the logit, or of the log rate */
    Expectation *expectations;
} Reading;

typedef struct {
    const Kernels *kernels;
    bool conjugate, categorical, discrete;
    int channel_count;
    size_t parameter_count; /* of the model: the most directions that its fit can move in */
    size_t column_limit;    /* of a reading's matrices */
    Sampler sampler;
    Reading reading;
    int channel_read; /* what `reading` holds, or -1 */
    double *work, *more_work;
} Reader;

Reader reader_make(const Setup *setup, size_t site_limit, Arena *arena);
void reader_free(Reader *reader);
ChannelKind reader_kind(const Reader *reader, int channel);

/* Turns to these sites, with the draws of the sampler's last start. False if the model failed there. */
bool reader_visit(Reader *reader, const Knowledge *knowledge, const Points *sites);
/* It lasts until the reader is next used. */
const Reading *reader_read(Reader *reader, int channel);

/* How far y lies from what was expected, scaled to a variance of 1, or of less where `scale` rests on its floor. */
double channel_residual(ChannelKind kind, int channel, const Expectation *expectation, double y);
/* That variance. */
double channel_residual_variance(ChannelKind kind, const Expectation *expectation);
