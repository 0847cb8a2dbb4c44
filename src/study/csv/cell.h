/* Numbers as spreadsheets write them. */
#pragma once

#include <stdbool.h>

typedef enum {
    CELL_BAD,
    CELL_NUMBER,
    CELL_GROUPED, /* a number, if its points or commas separate thousands */
} CellKind;

/* Reads a finite number whose decimal mark is '.' or ','. TRUE and FALSE are 1 and 0. */
CellKind cell_read(const char *cell, char decimal_mark, double *value);

static inline char other_mark(char decimal_mark) {
    return decimal_mark == '.' ? ',' : '.';
}

/* Is it a number with either decimal mark? */
bool cell_is_number(const char *cell);
