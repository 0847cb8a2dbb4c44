/* Counter-based random streams: ChaCha20 (Bernstein 2008), keyed by seed, experiment and purpose. */
#pragma once

#include <gsl/gsl_rng.h>
#include <stdint.h>

typedef struct {
    uint64_t seed, experiment;
} StreamKey;

enum { STREAM_WORDS = 64 };

typedef struct {
    unsigned char key[32];
    uint64_t section, block;
    size_t used;
    uint64_t words[STREAM_WORDS];
} Stream;

/* Streams that differ in any of key, purpose and name are independent. `name` may be NULL. */
void stream_open(Stream *stream, StreamKey key, const char *purpose, const char *name);
/* Goes to the start of an independent section, such as a step's, whatever was drawn before. */
void stream_seek(Stream *stream, uint64_t section);

/* Strictly between 0 and 1. */
double stream_uniform(Stream *stream);
void stream_fill(Stream *stream, size_t count, uint32_t *words);
/* A view of the stream for GSL's samplers. It needs no freeing. */
gsl_rng stream_generator(Stream *stream);
