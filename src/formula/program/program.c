#include "formula/program/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formula/interval.h"
#include "formula/program/outer.h"
#include "formula/program/pass.h"

struct Program {
    Side side;
    int root_count, term_count, fixed_count, leaf_count, single_root;
    int logged_node; /* NONE, or the term whose logarithm follows the last */
    int *roots, *term_nodes, *fixed_nodes, *leaf_nodes;
    Pass hoist, inner, single;
    Outer *outer; /* NULL, or what the single-precision pass is spared */

    CacheKey fixed_key;
    size_t spread_length; /* how far the blocks of the fixed roots are filled */
    Column *columns;
    Range *ranges;      /* by node */
    bool *under_single; /* by node: the single-precision root needs it */
    Arena arena;
};

/* Sorts the nodes that the roots need. A term is a hoisted node that a root is, or that the inner loop reads. */
static void sort_nodes(Program *program) {
    const Graph *graph = program->side.graph;
    bool *needed = NEW(bool, (size_t)graph->count), *inner = NEW(bool, (size_t)graph->count);
    for (int r = 0; r < program->root_count; r++)
        needed[program->roots[r]] = inner[program->roots[r]] = true;
    for (int node = graph->count - 1; node >= 0; node--) {
        const Node *at = &graph->nodes[node];
        for (int k = 0; needed[node] && !is_leaf(at) && k < 3 && at->operands[k] != NONE; k++) {
            needed[at->operands[k]] = true;
            inner[at->operands[k]] |= !is_hoisted(&program->side, node);
        }
    }
    for (int node = 0; node < graph->count; node++) {
        if (graph->nodes[node].operation == OP_CONSTANT)
            program->side.numbers[node] = graph->nodes[node].constant;
        else if (needed[node] && is_fixed(&program->side, node))
            program->fixed_nodes[program->fixed_count++] = node;
        if (inner[node] && is_hoisted(&program->side, node))
            program->term_nodes[program->term_count++] = node;
        if (needed[node] && is_hoisted(&program->side, node) && is_leaf(&graph->nodes[node]))
            program->leaf_nodes[program->leaf_count++] = node;
    }
    deallocate(needed);
    deallocate(inner);
}

Program *program_new(const Graph *graph, const int *roots, int root_count, unsigned varying, const Kernels *kernels) {
    Program *program = NEW(Program, 1);
    *program = (Program){.side = {graph, kernels, varying, NULL}, .root_count = root_count, .logged_node = NONE};
    Arena *arena = &program->arena;
    size_t count = (size_t)graph->count;
    program->roots = arena_copy(arena, roots, (size_t)root_count, sizeof *roots);
    program->columns = ARENA_NEW(arena, Column, (size_t)root_count);
    program->term_nodes = ARENA_NEW(arena, int, count);
    program->fixed_nodes = ARENA_NEW(arena, int, count);
    program->leaf_nodes = ARENA_NEW(arena, int, count);
    program->side.numbers = ARENA_NEW(arena, double, count);
    sort_nodes(program);
    bool *hoisted = ARENA_NEW(arena, bool, count), *inner = ARENA_NEW(arena, bool, count);
    for (int node = 0; node < graph->count; node++) {
        hoisted[node] = is_hoisted(&program->side, node);
        inner[node] = !hoisted[node] && !is_fixed(&program->side, node);
    }
    program->hoist.may_compute = hoisted;
    program->inner.may_compute = inner;
    pass_compile(&program->side, &program->hoist, program->term_nodes, program->term_count, &program->arena);
    pass_compile(&program->side, &program->inner, roots, root_count, &program->arena);
    for (int l = 0; l < program->leaf_count; l++)
        program->hoist.buffers[program->leaf_nodes[l]] = ARENA_NEW(arena, double, BLOCK);
    for (int r = 0; r < root_count; r++)
        if (is_fixed(&program->side, roots[r]) && !program->inner.buffers[roots[r]])
            program->inner.blocks[roots[r]] = program->inner.buffers[roots[r]] = ARENA_NEW(arena, double, BLOCK);
    return program;
}

void program_add_single(Program *program, int root) {
    program->single.single = true;
    program->single_root = program->roots[root];
    program->ranges = ARENA_NEW(&program->arena, Range, (size_t)program->side.graph->count);
    program->under_single = arena_adopt(&program->arena, graph_needed(program->side.graph, &program->single_root, 1));
    bool *inner =
        arena_copy(&program->arena, program->inner.may_compute, (size_t)program->side.graph->count, sizeof(bool));
    program->outer = outer_new(&program->side, program->single_root, inner, &program->arena);
    program->single.may_compute = inner;
    pass_compile(&program->side, &program->single, &program->single_root, 1, &program->arena);
}

void program_keep_logs(Program *program, int root) {
    if (is_hoisted(&program->side, program->roots[root]))
        program->logged_node = program->roots[root];
}

void program_free(Program *program) {
    if (!program)
        return;
    outer_free(program->outer);
    arena_free(&program->arena);
    deallocate(program);
}

int program_term_count(const Program *program) {
    return program->term_count + (program->logged_node != NONE);
}

Terms program_new_terms(const Program *program, size_t count) {
    size_t stride = (count + 15) / 16 * 16, size = stride * (size_t)program_term_count(program);
    return (Terms){NEW(double, program->single.single ? size + size / 2 : size), count, stride};
}

static float *single_terms(const Program *program, const Terms *terms, int term) {
    return (float *)(terms->values + (size_t)program_term_count(program) * terms->stride) +
           (size_t)term * terms->stride;
}

static double *logs_of(const Program *program, const Terms *terms) {
    return terms->values + (size_t)program->term_count * terms->stride;
}

const double *program_logs(const Program *program, const Terms *terms, int root, size_t start) {
    return program->roots[root] == program->logged_node ? logs_of(program, terms) + start : NULL;
}

void program_hoist(Program *program, const double *values, size_t variable_stride, size_t item_stride, Terms *terms) {
    Pass *pass = &program->hoist;
    outer_forget(program->outer);
    for (size_t start = 0; start < terms->count; start += BLOCK) {
        size_t count = smaller(BLOCK, terms->count - start);
        for (int l = 0; l < program->leaf_count; l++) {
            int node = program->leaf_nodes[l];
            const double *from =
                values + (size_t)program->side.graph->nodes[node].index * variable_stride + start * item_stride;
            double *gathered = pass->buffers[node];
            pass->blocks[node] = item_stride == 1 ? from : gathered;
            for (size_t i = 0; item_stride != 1 && i < count; i++)
                gathered[i] = from[i * item_stride];
        }
        pass_run(&program->side, pass, count);
        for (int t = 0; t < program->term_count; t++) {
            const double *block = pass->blocks[program->term_nodes[t]];
            memcpy(terms->values + (size_t)t * terms->stride + start, block, count * sizeof *block);
            if (program->single.single)
                program->side.kernels->narrow(count, block, 0, single_terms(program, terms, t) + start);
        }
        if (program->logged_node != NONE)
            program->side.kernels->log(count, pass->blocks[program->logged_node], logs_of(program, terms) + start);
    }
}

static bool is_fixed_at(const Program *program, const double *values) {
    for (int f = 0; f < program->fixed_count; f++) {
        const Node *at = &program->side.graph->nodes[program->fixed_nodes[f]];
        double present = program->side.numbers[program->fixed_nodes[f]];
        if (is_leaf(at) && (present != values[at->index] || signbit(present) != signbit(values[at->index])))
            return false;
    }
    return program->fixed_key != NO_KEY;
}

CacheKey program_fix(Program *program, const double *values) {
    if (is_fixed_at(program, values))
        return program->fixed_key;
    double *numbers = program->side.numbers;
    for (int f = 0; f < program->fixed_count; f++) {
        int node = program->fixed_nodes[f];
        const Node *at = &program->side.graph->nodes[node];
        double operands[3] = {0};
        for (int k = 0; !is_leaf(at) && k < 3 && at->operands[k] != NONE; k++)
            operands[k] = numbers[at->operands[k]];
        numbers[node] =
            is_leaf(at) ? values[at->index] : operation_apply(at->operation, operands[0], operands[1], operands[2]);
    }
    program->spread_length = 0;
    program->inner.prepared = program->single.prepared = false;
    outer_follow(program->outer);
    return ++program->fixed_key;
}

static void spread_fixed_roots(Program *program, size_t count) {
    for (int r = 0; r < program->root_count; r++) {
        int node = program->roots[r];
        if (is_fixed(&program->side, node))
            program->side.kernels->scale_shift(count, program->inner.ones, program->side.numbers[node], -0.0,
                                               program->inner.buffers[node]);
    }
    program->spread_length = count;
}

const Column *program_run(Program *program, const Terms *terms, size_t start, size_t count) {
    Pass *pass = &program->inner;
    if (program->spread_length < count)
        spread_fixed_roots(program, count);
    for (int t = 0; t < program->term_count; t++)
        pass->blocks[program->term_nodes[t]] = terms->values + (size_t)t * terms->stride + start;
    pass_run(&program->side, pass, count);
    for (int r = 0; r < program->root_count; r++)
        program->columns[r] = (Column){pass->blocks[program->roots[r]], is_fixed(&program->side, program->roots[r]),
                                       program_logs(program, terms, r, start)};
    return program->columns;
}

Range program_run_single(Program *program, const Terms *terms, size_t start, size_t count, float *out) {
    Pass *pass = &program->single;
    Range range = {INFINITY, -INFINITY};
    bool outer_stale = outer_begin(program->outer, terms->values + start, count);
    for (size_t done = 0; done < count; done += SINGLE_BLOCK) {
        size_t length = smaller(SINGLE_BLOCK, count - done);
        for (int t = 0; t < program->term_count; t++)
            pass->blocks[program->term_nodes[t]] = single_terms(program, terms, t) + start + done;
        outer_give(program->outer, outer_stale, program->term_nodes, program->term_count, done, length, pass);
        pass->buffers[program->single_root] = out + done;
        pass_run(&program->side, pass, length);
        if (pass->step_count == 0)
            memcpy(out + done, pass->blocks[program->single_root], length * sizeof *out);
        range = range_union(range, program->side.kernels->range_single(length, out + done));
    }
    return range;
}

double program_size_over_spread(Program *program, const Terms *terms) {
    double most = 0;
    for (int t = 0; t < program->term_count; t++) {
        Range range = program->side.kernels->range(terms->count, terms->values + (size_t)t * terms->stride);
        program->ranges[program->term_nodes[t]] = range;
        if (range.greatest > range.least)
            most = fmax(most, fmax(-range.least, range.greatest) / (range.greatest - range.least));
    }
    return most;
}

static Range range_of(const Program *program, int node) {
    double number = node == NONE ? 0 : program->side.numbers[node];
    return node == NONE || is_fixed(&program->side, node) ? (Range){number, number} : program->ranges[node];
}

Range program_bound(Program *program) {
    for (int node = 0; node <= program->single_root; node++) {
        const Node *at = &program->side.graph->nodes[node];
        if (!program->under_single[node] || !program->inner.may_compute[node])
            continue;
        program->ranges[node] =
            operation_range(at->operation, range_of(program, at->operands[0]), range_of(program, at->operands[1]));
        if (isnan(program->ranges[node].least))
            return program->ranges[node];
    }
    return program->ranges[program->single_root];
}
