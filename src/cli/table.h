/* Aligned tables for people to read. */
#pragma once

#include <stdio.h>

#include "base/memory.h"

/* Set the first two members, add cells row by row (the headings first), and print. */
typedef struct {
    size_t columns;
    size_t text_columns; /* this many are aligned to the left, and the rest to the right */
    char **cells;
    size_t count, capacity;
    Arena arena;
} TextTable;

/* A table that has its headings. */
TextTable text_table_start(const char *const *headings, size_t columns, size_t text_columns);
void text_table_add(TextTable *table, const char *text);
void text_table_count(TextTable *table, size_t count);
/* To `digits` significant digits; "-" for NaN. */
void text_table_number(TextTable *table, double number, int digits);

/* Also releases the cells. */
void text_table_print(TextTable *table, FILE *stream);
