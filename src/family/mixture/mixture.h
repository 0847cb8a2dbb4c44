/* A predictive distribution of y as a short weighted list of responses, and the entropies that follow from it. */
#pragma once

#include "family/family.h"

typedef struct {
    const Family *family; /* normal, student_t, binomial or poisson; NULL for all mass on the integer arguments[0] */
    double arguments[3];
    double weight;
    int member; /* components of one member must be adjacent */
} Component;

typedef struct MixtureScratch MixtureScratch;

/* Starts zeroed. Set `count` to 0 to reuse it. */
typedef struct {
    Component *components;
    size_t count, capacity;
    MixtureScratch *scratch;
} Mixture;

/* In nats. The weights should sum to 1. */
typedef struct {
    double whole;           /* H(y) */
    double given_member;    /* H(y | member) */
    double given_component; /* H(y | component), on the same nodes, so that errors cancel in a difference */
} Entropies;

void mixture_add(Mixture *mixture, Component component);
Entropies mixture_entropies(Mixture *mixture, const Kernels *kernels);
void mixture_free(Mixture *mixture);
