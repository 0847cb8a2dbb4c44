/* A model's graph, extended with the derivatives of its response's arguments. */
#pragma once

#include "study/study.h"

typedef struct {
    int argument, parameter;
} Slope;

typedef struct {
    Graph graph;
    /* The arguments; then, if the last is a probability, its complement; then the slopes that are not always 0. */
    int *roots;
    int value_count, slope_count;
    Slope *slopes;
    bool jumps[MAX_PARAMETERS]; /* whether the response can jump as this parameter moves */
    bool rough;                 /* whether it has a jump or a kink in any */
} Derivatives;

Derivatives derivatives_make(const Process *process, Arena *arena);
