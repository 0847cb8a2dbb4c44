#include "cli/history.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define KERNEL_MARK ", kernel "

static bool needs_quotes(const char *word) {
    for (const char *c = word; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_-+=/.,:@%", *c))
            return true;
    return *word == '\0';
}

static void add_word(Text *line, const char *word) {
    const char *quote = needs_quotes(word) ? "'" : "";
    text_add(line, " ");
    text_add(line, quote);
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            text_add(line, "'\\''");
        else
            text_add_bytes(line, iscntrl((unsigned char)*c) ? " " : c, 1);
    }
    text_add(line, quote);
}

const char *history_line(const char *kernel, int argc, char **argv, Arena *arena) {
    Text words = {0};
    for (int i = 0; i < argc; i++)
        add_word(&words, argv[i]);
    return arena_format(arena, "version " ALBATROSS_VERSION "%s%s: albatross%s", kernel ? KERNEL_MARK : "",
                        kernel ? kernel : "", text_keep(&words, arena));
}

const char *history_other_kernel(const NameList *history, const char *kernel, Arena *arena) {
    for (size_t i = 0; i < history->count; i++) {
        const char *line = history->items[i], *mark = strstr(line, KERNEL_MARK), *colon = strchr(line, ':');
        if (!mark || !colon || mark > colon)
            continue;
        mark += strlen(KERNEL_MARK);
        const char *used = arena_format(arena, "%.*s", (int)(colon - mark), mark);
        if (strcmp(used, kernel) != 0)
            return used;
    }
    return NULL;
}
