#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"

/* Sets `attached` to a value written in the same word, if there is one. */
static const Option *find_option(const Usage *usage, const char *word, const char **attached) {
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < usage->option_count; i++) {
        const Option *option = &usage->options[i];
        if (strlen(option->name) == length && strncmp(word, option->name, length) == 0) {
            *attached = word[length] == '=' ? word + length + 1 : NULL;
            return option;
        }
        if (option->alias && strncmp(word, option->alias, 2) == 0) {
            const char *value = word[2] == '=' ? word + 3 : word + 2;
            *attached = word[2] == '\0' ? NULL : value;
            return option;
        }
    }
    return NULL;
}

static bool refuse_unknown(const Usage *usage, const char *word, Arena *arena, Error *error) {
    const char *name = arena_format(arena, "%.*s", (int)strcspn(word, "="), word);
    Nearest nearest = nearest_to(name, strlen(name));
    for (size_t i = 0; i < usage->option_count; i++)
        nearest_consider(&nearest, usage->options[i].name);
    fail(error, ERROR_INPUT, "albatross %s: unknown option '%s'", usage->command, name);
    return nearest_suggest(&nearest, error);
}

/* Takes the option at argv[*index], and its value. */
static bool take_option(const Usage *usage, int argc, char **argv, int *index, Arena *arena, Arguments *arguments,
                        Error *error) {
    const char *value = NULL;
    const Option *option = find_option(usage, argv[*index], &value);
    if (!option)
        return refuse_unknown(usage, argv[*index], arena, error);
    if (!option->value && value)
        return fail(error, ERROR_INPUT, "albatross %s: %s takes no value", usage->command, option->name);
    if (option->value && !value && *index + 1 < argc && strncmp(argv[*index + 1], "--", 2) != 0)
        value = argv[++*index];
    if (option->value && (!value || !*value))
        return fail(error, ERROR_INPUT, "albatross %s: %s needs a value, %s", usage->command, option->name,
                    option->value);

    Words *values = &arguments->values[option - usage->options];
    if (values->count > 0 && option->value && !option->repeats)
        return fail(error, ERROR_INPUT, "albatross %s: %s is given twice", usage->command, option->name);
    values->items[values->count++] = value ? value : option->name;
    return true;
}

static bool asks_for_help(int argc, char **argv) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return true;
    return false;
}

static bool check_operands(const Usage *usage, const Words *operands, Error *error) {
    if (operands->count < usage->least_operands)
        return fail(error, ERROR_INPUT, "albatross %s: needs %s; see albatross %s --help", usage->command,
                    usage->operands, usage->command);
    if (operands->count > usage->most_operands)
        return fail(error, ERROR_INPUT, "albatross %s: takes only %s, but was also given '%s'", usage->command,
                    usage->operands, operands->items[usage->most_operands]);
    return true;
}

bool arguments_parse(const Usage *usage, int argc, char **argv, Arena *arena, Arguments *arguments, Error *error) {
    *arguments = (Arguments){
        .help = asks_for_help(argc, argv),
        .operands.items = ARENA_NEW(arena, const char *, argc),
        .values = ARENA_NEW(arena, Words, usage->option_count),
    };
    if (arguments->help)
        return true;
    for (size_t i = 0; i < usage->option_count; i++)
        arguments->values[i].items = ARENA_NEW(arena, const char *, argc);

    bool options_ended = false;
    for (int i = 1; i < argc; i++) {
        if (options_ended || argv[i][0] != '-' || argv[i][1] == '\0')
            arguments->operands.items[arguments->operands.count++] = argv[i];
        else if (strcmp(argv[i], "--") == 0)
            options_ended = true;
        else if (!take_option(usage, argc, argv, &i, arena, arguments, error))
            return false;
    }
    return check_operands(usage, &arguments->operands, error);
}

const char *read_whole_number(const char *text, uint64_t *number) {
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return errno == 0 ? end : NULL;
}

int usage_print(const Usage *usage) {
    printf("Usage: albatross %s %s [options]\n\n%s\n\nOptions:\n", usage->command, usage->operands, usage->about);
    for (size_t i = 0; i < usage->option_count; i++) {
        const Option *option = &usage->options[i];
        char alias[8] = "", left[64];
        if (option->alias)
            snprintf(alias, sizeof alias, "%s, ", option->alias);
        snprintf(left, sizeof left, "%s%s %s", alias, option->name, option->value ? option->value : "");
        printf("  %-22s %s%s\n", left, option->help, option->repeats ? " (may be repeated)" : "");
    }
    printf("  %-22s %s\n", "-h, --help", "show this help");
    return 0;
}

int error_print(const Error *error) {
    fprintf(stderr, "%s\n", error->message);
    return (int)error->kind;
}
