/* Makes the history of a truth or model into further inputs and parameters, so that all that evaluates a formula works
 * for one with states too. */
#pragma once

#include "study/compile/block.h"

/* The process's graph has the block's leaves. Gives it a graph without them, and its `states`. `nodes` are all its
 * references to the graph, which get their new numbers. */
bool states_settle(Block *block, bool is_truth, Process *process, int *nodes, size_t node_count);
