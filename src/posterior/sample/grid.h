/* A posterior on a product grid: the values of discrete priors, and evenly spaced quantiles of continuous ones. */
#pragma once

#include "posterior/posterior.h"

Posterior *grid_new(const Setup *setup, const Model *model, double rate, Posterior *sibling);
double grid_bytes(const Workload *load, const Process *process);

/* The number of nodes along one parameter, and in all. */
size_t grid_axis_count(const Distribution *prior, size_t grid_points);
double grid_axis_value(const Distribution *prior, size_t grid_points, size_t index);
size_t grid_node_count(const Process *process, size_t grid_points);

#define GRID_MEMORY_BUDGET (96.0 * 1024 * 1024)
