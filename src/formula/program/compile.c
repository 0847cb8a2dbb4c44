#include <math.h>
#include <stdlib.h>

#include "formula/program/steps.h"

/* What compiling needs to know of each node. */
typedef struct {
    int readers, last_step;
    bool needed, fused, term, spread;
} Usage;

static bool can_fuse(const Program *program, const Usage *usage, int product, int sum) {
    const Node *nodes = program->graph->nodes;
    return nodes[product].operation == OP_MULTIPLY && usage[product].readers == 1 &&
           nodes[product].uses == nodes[sum].uses;
}

static Step sum_step(const Program *program, Usage *usage, int node, Step step) {
    const Node *nodes = program->graph->nodes;
    for (int side = 0; side < 2; side++) {
        int product = nodes[node].operands[side], other = nodes[node].operands[1 - side];
        if (!can_fuse(program, usage, product, node))
            continue;
        usage[product].fused = true;
        int a = nodes[product].operands[0], b = nodes[product].operands[1];
        if (!is_fixed(program, a) && !is_fixed(program, b))
            return (Step){STEP_MULTIPLY_ADD, node, {a, b, other}, NONE, NONE, 1, 1};
        int scale = is_fixed(program, a) ? a : b, vector = is_fixed(program, a) ? b : a;
        if (is_fixed(program, other))
            return (Step){STEP_SCALE_SHIFT, node, {vector, NONE, NONE}, scale, other, 1, 1};
        return (Step){STEP_SCALE_ADD, node, {vector, other, NONE}, scale, NONE, 1, 1};
    }
    return step;
}

static bool is_whole_power(const Node *exponent) {
    return exponent->operation == OP_CONSTANT && exponent->constant == floor(exponent->constant) &&
           exponent->constant >= 2 && exponent->constant <= LARGEST_WHOLE_POWER;
}

/* The cheapest step for a node. A fixed operand of +, - or × is read as a number, which saves spreading it. */
static Step choose_step(const Program *program, Usage *usage, int node) {
    const Node *at = &program->graph->nodes[node];
    int a = at->operands[0], b = at->operands[1];
    Step step = {(int)at->operation, node, {a, b, at->operands[2]}, NONE, NONE, 1, 1};
    int fixed = is_fixed(program, a) ? a : b != NONE && is_fixed(program, b) ? b : NONE;
    Step scaled = {STEP_SCALE_SHIFT, node, {fixed == a ? b : a, NONE, NONE}, NONE, NONE, 1, 1};
    switch (at->operation) {
    case OP_ADD:
        scaled.shift = fixed;
        return sum_step(program, usage, node, fixed == NONE ? step : scaled);
    case OP_SUBTRACT:
        scaled.shift = fixed;
        *(fixed == a ? &scaled.scale_sign : &scaled.shift_sign) = -1;
        return fixed == NONE ? step : scaled;
    case OP_MULTIPLY:
        scaled.scale = fixed;
        return fixed == NONE ? step : scaled;
    case OP_NEGATE:
        scaled.scale_sign = -1;
        return scaled;
    case OP_POWER:
        if (is_whole_power(&program->graph->nodes[b]))
            return (Step){STEP_WHOLE_POWER, node, {a, NONE, NONE}, b, NONE, 1, 1};
        return fixed == a ? (Step){STEP_EXP_OF_PRODUCT, node, {b, NONE, NONE}, a, NONE, 1, 1} : step;
    default:
        return step;
    }
}

static void count_readers(const Program *program, Usage *usage) {
    for (int r = 0; r < program->root_count; r++) {
        usage[program->roots[r]].needed = true;
        usage[program->roots[r]].readers++;
    }
    for (int node = program->graph->count - 1; node >= 0; node--) {
        const int *operands = program->graph->nodes[node].operands;
        for (int k = 0; usage[node].needed && !is_leaf(&program->graph->nodes[node]) && k < 3 && operands[k] != NONE;
             k++) {
            usage[operands[k]].needed = true;
            usage[operands[k]].readers++;
        }
    }
}

/* Works back from the roots, so that a product is known to be fused before its turn comes. */
static Pass plan_pass(Program *program, Usage *usage, bool hoisted) {
    int count = program->graph->count, first = count;
    Step *steps = ARENA_NEW(&program->arena, Step, (size_t)count);
    for (int node = count - 1; node >= 0; node--)
        if (usage[node].needed && !usage[node].fused && !is_fixed(program, node) &&
            !is_leaf(&program->graph->nodes[node]) && is_hoisted(program, node) == hoisted)
            steps[--first] = choose_step(program, usage, node);
    return (Pass){steps + first, count - first};
}

static void note_block_read(Program *program, Usage *usage, int node, bool from_inner) {
    if (is_fixed(program, node) && !usage[node].spread) {
        usage[node].spread = true;
        program->spread_nodes[program->spread_count++] = node;
    } else if (from_inner && is_hoisted(program, node) && !usage[node].term) {
        usage[node].term = true;
        program->term_nodes[program->term_count++] = node;
    }
}

static void note_pass_reads(Program *program, Usage *usage, const Pass *pass) {
    for (int s = 0; s < pass->count; s++) {
        for (int k = 0; k < 3 && pass->steps[s].vectors[k] != NONE; k++) {
            int node = pass->steps[s].vectors[k];
            note_block_read(program, usage, node, pass == &program->inner);
            usage[node].last_step = s;
        }
    }
}

static void give_buffer(Program *program, int node, double *buffer) {
    program->blocks[node] = program->buffers[node] = buffer ? buffer : ARENA_NEW(&program->arena, double, BLOCK);
}

/* A buffer is used again once its last reader has run, which keeps a long formula within the cache. */
static void assign_buffers(Program *program, Usage *usage, const Pass *pass) {
    double **idle = NEW(double *, (size_t)pass->count);
    int idle_count = 0;
    for (int s = 0; s < pass->count; s++) {
        const Step *step = &pass->steps[s];
        give_buffer(program, step->result, idle_count > 0 ? idle[--idle_count] : NULL);
        for (int k = 0; k < 3 && step->vectors[k] != NONE; k++) {
            int node = step->vectors[k];
            bool own = !is_fixed(program, node) && !usage[node].term && !is_leaf(&program->graph->nodes[node]);
            if (own && usage[node].last_step == s) {
                idle[idle_count++] = program->buffers[node];
                usage[node].last_step = NONE;
            }
        }
    }
    free(idle);
}

static void compile(Program *program) {
    const Graph *graph = program->graph;
    Usage *usage = NEW(Usage, (size_t)graph->count);
    count_readers(program, usage);
    program->inner = plan_pass(program, usage, false);
    program->hoist = plan_pass(program, usage, true);
    note_pass_reads(program, usage, &program->hoist);
    note_pass_reads(program, usage, &program->inner);
    for (int r = 0; r < program->root_count; r++) {
        note_block_read(program, usage, program->roots[r], true);
        usage[program->roots[r]].last_step = NONE;
    }
    assign_buffers(program, usage, &program->hoist);
    assign_buffers(program, usage, &program->inner);
    for (int node = 0; node < graph->count; node++) {
        if (usage[node].spread || (usage[node].needed && is_hoisted(program, node) && is_leaf(&graph->nodes[node])))
            give_buffer(program, node, NULL);
        if (graph->nodes[node].operation == OP_CONSTANT) {
            program->numbers[node] = graph->nodes[node].constant;
            for (size_t i = 0; usage[node].spread && i < BLOCK; i++)
                program->buffers[node][i] = graph->nodes[node].constant;
        } else if (usage[node].needed && is_fixed(program, node)) {
            program->fixed_nodes[program->fixed_count++] = node;
        }
    }
    free(usage);
}

Program *program_new(const Graph *graph, const int *roots, int root_count, unsigned varying, const Kernels *kernels) {
    Program *program = NEW(Program, 1);
    *program = (Program){.graph = graph, .kernels = kernels, .varying = varying, .root_count = root_count};
    Arena *arena = &program->arena;
    size_t count = (size_t)graph->count;
    program->roots = arena_copy(arena, roots, (size_t)root_count, sizeof *roots);
    program->columns = ARENA_NEW(arena, Column, (size_t)root_count);
    program->term_nodes = ARENA_NEW(arena, int, count);
    program->fixed_nodes = ARENA_NEW(arena, int, count);
    program->spread_nodes = ARENA_NEW(arena, int, count);
    program->numbers = ARENA_NEW(arena, double, count);
    program->buffers = ARENA_NEW(arena, double *, count);
    program->blocks = ARENA_NEW(arena, const double *, count);
    compile(program);
    return program;
}

void program_free(Program *program) {
    if (program)
        arena_free(&program->arena);
    free(program);
}

int program_term_count(const Program *program) {
    return program->term_count;
}

Terms program_new_terms(const Program *program, size_t count) {
    size_t stride = (count + 7) / 8 * 8;
    return (Terms){NEW(double, stride *(size_t)program->term_count), count, stride};
}
