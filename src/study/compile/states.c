#include "study/compile/states.h"

#include "formula/rewrite.h"

/* The starts and nexts of the block's calls, in turn, as a graph of their own. */
typedef struct {
    Graph graph;
    int roots[2 * MAX_CALLS];
    bool of_parameters[LEAF_COUNT];
    int places[MAX_CALLS]; /* among the further inputs, or among the further parameters */
} Updates;

static void gather_updates(Block *block, Updates *updates, Arena *arena) {
    Builder *builder = &block->scope.builder;
    for (int k = 0, *root = updates->roots; k < block->call_count; k++, root += 2) {
        root[0] = block->calls[k].second;
        root[1] = block->calls[k].value;
        if (block->calls[k].query == QUERY_STEP) {
            root[0] = builder_constant(builder, 1);
            root[1] = builder_binary(builder, OP_ADD, block_leaf(block, FIRST_CALL_LEAF + k), root[0]);
        }
    }
    updates->graph = builder_extract(builder, updates->roots, 2 * (size_t)block->call_count, arena);
}

static bool check_starts(Block *block, const Updates *updates) {
    for (int k = 0, j = 0; k < block->call_count; k++, j += 2)
        if (updates->graph.nodes[updates->roots[j]].uses & USES_INPUTS)
            return block_refuse(block, block->sources[k].formula,
                                "the value to start from may use constants and parameters alone") >= 0;
    return true;
}

/* A state depends on the parameters if it uses one, or uses a state that does. */
static void find_dependence(const Block *block, Updates *updates) {
    for (bool changed = true; changed;) {
        bool *reads = nodes_reading(&updates->graph, updates->of_parameters);
        changed = false;
        for (int j = 0; j < 2 * block->call_count; j++) {
            int root = updates->roots[j];
            bool *known = &updates->of_parameters[FIRST_CALL_LEAF + j / 2];
            if (!*known && (reads[root] || updates->graph.nodes[root].uses & USES_PARAMETERS))
                changed = *known = true;
        }
        deallocate(reads);
    }
}

static bool place_states(Block *block, bool is_truth, Process *process, Updates *updates) {
    StateSet *set = &process->states;
    for (int k = 0; k < block->call_count; k++) {
        const Formula *formula = block->sources[k].formula;
        bool *is_parameter = &updates->of_parameters[FIRST_CALL_LEAF + k];
        if (!is_truth && *is_parameter && block->calls[k].query == QUERY_HERE)
            return block_refuse(block, formula,
                                "in a model, here() cannot depend on the parameters, since every particle would need "
                                "a sum for every input; use a state for each input instead") >= 0;
        *is_parameter = *is_parameter || is_truth;
        updates->places[k] = *is_parameter ? set->parameter_count++ : set->input_count++;
        if (process->parameter_count + set->parameter_count > MAX_PARAMETERS ||
            (int)block->inputs->names.count + set->input_count > MAX_INPUTS)
            return block_refuse(block, formula, "the states and the %s come to more than the limit of %d",
                                *is_parameter ? "parameters" : "inputs",
                                *is_parameter ? MAX_PARAMETERS : MAX_INPUTS) >= 0;
    }
    return true;
}

/* The same graph on its final leaves. */
static Graph with_final_leaves(const Block *block, const Process *process, const Updates *updates, const Graph *graph,
                               int *roots, size_t root_count) {
    Builder builder = {0};
    int dimension = (int)block->inputs->names.count, leaves[LEAF_COUNT] = {0};
    for (int i = 0; i < dimension; i++)
        leaves[i] = builder_variable(&builder, OP_INPUT, i);
    leaves[Y_LEAF] = builder_variable(&builder, OP_INPUT, dimension + process->states.input_count);
    for (int k = 0; k < block->call_count; k++)
        leaves[FIRST_CALL_LEAF + k] =
            updates->of_parameters[FIRST_CALL_LEAF + k]
                ? builder_variable(&builder, OP_PARAMETER, process->parameter_count + updates->places[k])
                : builder_variable(&builder, OP_INPUT, dimension + updates->places[k]);
    int *copies = NEW(int, (size_t)graph->count);
    graph_copy(graph, leaves, &builder, copies);
    for (size_t i = 0; i < root_count; i++)
        roots[i] = copies[roots[i]];
    Graph result = builder_extract(&builder, roots, root_count, block->loader->arena);
    deallocate(copies);
    builder_free(&builder);
    return result;
}

bool states_settle(Block *block, bool is_truth, Process *process, int *nodes, size_t node_count) {
    if (block->call_count == 0)
        return true;
    Updates updates = {0};
    gather_updates(block, &updates, &block->loader->scratch);
    find_dependence(block, &updates);
    if (!check_starts(block, &updates) || !place_states(block, is_truth, process, &updates))
        return false;
    StateSet *set = &process->states;
    process->graph = with_final_leaves(block, process, &updates, &process->graph, nodes, node_count);
    set->graph =
        with_final_leaves(block, process, &updates, &updates.graph, updates.roots, 2 * (size_t)block->call_count);
    State *list = ARENA_NEW(block->loader->arena, State, (size_t)block->call_count);
    for (int k = 0, j = 0; k < block->call_count; k++, j += 2) {
        int place = updates.places[k] + (updates.of_parameters[FIRST_CALL_LEAF + k] ? set->input_count : 0);
        list[place] = (State){updates.roots[j], updates.roots[j + 1], block->calls[k].query == QUERY_HERE};
    }
    set->list = list;
    return true;
}
