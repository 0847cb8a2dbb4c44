#include "cli/table.h"

#include <ctype.h>
#include <math.h>

static void add_cell(TextTable *table, char *cell) {
    table->cells = reserve(table->cells, &table->capacity, table->count + 1, sizeof *table->cells);
    table->cells[table->count++] = cell;
}

void text_table_add(TextTable *table, const char *text) {
    char *cell = arena_format(&table->arena, "%s", text);
    /* A name must not break its row, or steer the terminal. */
    for (char *c = cell; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    add_cell(table, cell);
}

TextTable text_table_start(const char *const *headings, size_t columns, size_t text_columns) {
    TextTable table = {.columns = columns, .text_columns = text_columns};
    for (size_t c = 0; c < columns; c++)
        text_table_add(&table, headings[c]);
    return table;
}

void text_table_count(TextTable *table, size_t count) {
    add_cell(table, arena_format(&table->arena, "%zu", count));
}

void text_table_number(TextTable *table, double number, int digits) {
    if (isnan(number)) {
        text_table_add(table, "-");
        return;
    }
    double size = fabs(number);
    if (size >= 1e-4 && size < 1e9)
        add_cell(table, arena_format(&table->arena, "%.*f", (int)fmax(0, digits - 1 - floor(log10(size))), number));
    else
        add_cell(table, arena_format(&table->arena, "%.*g", digits, number));
}

static size_t characters(const char *utf8) {
    size_t count = 0;
    for (; *utf8; utf8++)
        count += ((unsigned char)*utf8 & 0xC0) != 0x80;
    return count;
}

void text_table_print(TextTable *table, FILE *stream) {
    size_t *widths = ARENA_NEW(&table->arena, size_t, table->columns);
    for (size_t i = 0; i < table->count; i++)
        widths[i % table->columns] = larger(widths[i % table->columns], characters(table->cells[i]));

    for (size_t i = 0; i < table->count; i++) {
        size_t column = i % table->columns;
        bool last = column + 1 == table->columns;
        int padding = (int)(widths[column] - characters(table->cells[i]));
        if (column < table->text_columns)
            fprintf(stream, "%s%*s", table->cells[i], last ? 0 : padding, "");
        else
            fprintf(stream, "%*s%s", padding, "", table->cells[i]);
        fputs(last ? "\n" : "  ", stream);
    }
    deallocate(table->cells);
    arena_free(&table->arena);
    *table = (TextTable){0};
}
