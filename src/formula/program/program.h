/* Some nodes of a graph, compiled to run over blocks of values. One side varies along the block: the parameters (many
 * particles at one input) or the inputs (one parameter vector at many inputs). The other side is fixed. What depends on
 * only one side is hoisted out of the loop over both. */
#pragma once

#include "base/cache.h"
#include "formula/graph.h"
#include "formula/program/block.h"
#include "kernels/kernels.h"

typedef struct Program Program;

/* The hoisted values for a set of particles or inputs: term t of item i is values[t × stride + i]. */
typedef struct {
    double *values;
    size_t count, stride;
} Terms;

/* The values of one root over a block. If `uniform`, they are all the same. */
typedef struct {
    const double *values;
    bool uniform;
    const double *logs; /* NULL, or their logarithms */
} Column;

/* `varying` is USES_PARAMETERS or USES_INPUTS. The graph must outlive the program. */
Program *program_new(const Graph *graph, const int *roots, int root_count, unsigned varying, const Kernels *kernels);
/* Lets one of the roots, which must vary, be run in single precision too. Call it before making any terms. */
void program_add_single(Program *program, int root);
/* Keeps the logarithm of a root among the terms, if only the varying side enters it. Call it before making any. */
void program_keep_logs(Program *program, int root);
void program_free(Program *program);

int program_term_count(const Program *program);
/* Room for the terms of `count` items; free its `values`. */
Terms program_new_terms(const Program *program, size_t count);

/* Fills terms->count items. Variable v of item i is values[v × variable_stride + i × item_stride]. */
void program_hoist(Program *program, const double *values, size_t variable_stride, size_t item_stride, Terms *terms);
/* Sets the side that does not vary. Returns a key that changes when that side does. */
CacheKey program_fix(Program *program, const double *values);
/* A column for each root, over at most BLOCK items from `start`. They last until the program is next used. */
const Column *program_run(Program *program, const Terms *terms, size_t start, size_t count);
/* NULL unless that root's logarithms are kept. */
const double *program_logs(const Program *program, const Terms *terms, int root, size_t start);
/* That one root over any number of items, and its range. Its roundings may come in any order, so the caller must judge
 * the result. */
Range program_run_single(Program *program, const Terms *terms, size_t start, size_t count, float *out);
/* The most that any term's size exceeds its spread over the items, as a factor. It notes their ranges. */
double program_size_over_spread(Program *program, const Terms *terms);
/* Bounds on the single-precision root over the items whose ranges were last noted, or NaN. */
Range program_bound(Program *program);
