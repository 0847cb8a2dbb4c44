#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/text.h"

/* What getopt_long returns for an operand, and for the long form of the first option. */
enum { OPERAND = 1, FIRST_LONG = 256 };

static const struct option *long_forms(const Usage *usage, Arena *arena) {
    struct option *forms = ARENA_NEW(arena, struct option, usage->option_count + 1);
    for (size_t i = 0; i < usage->option_count; i++) {
        const Option *option = &usage->options[i];
        forms[i] = (struct option){option->name + strlen("--"), option->value ? required_argument : no_argument, NULL,
                                   FIRST_LONG + (int)i};
    }
    return forms;
}

static const char *short_forms(const Usage *usage, Arena *arena) {
    /* Operands come in their turn, so argv keeps its order for the file's history; and the messages are ours. */
    const char *forms = "-:";
    for (const Option *option = usage->options; option < usage->options + usage->option_count; option++)
        if (option->alias)
            forms = arena_format(arena, "%s%c%s", forms, option->alias[1], option->value ? ":" : "");
    return forms;
}

/* getopt_long also takes the start of a name, which a later option could make ambiguous in somebody's script. */
static const Option *find_option(const Usage *usage, int code, const char *word) {
    for (size_t i = 0; i < usage->option_count; i++) {
        const Option *option = &usage->options[i];
        if (code == FIRST_LONG + (int)i ? starts_with(word, option->name) : option->alias && code == option->alias[1])
            return option;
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

/* Takes what getopt_long has just found in `word`. */
static bool take_option(const Usage *usage, int code, const char *word, Arena *arena, Arguments *arguments,
                        Error *error) {
    bool refused = code == '?' || code == ':';
    const Option *option = find_option(usage, refused ? optopt : code, word);
    if (!option)
        return refuse_unknown(usage, word, arena, error);
    if (refused && !option->value)
        return fail(error, ERROR_INPUT, "albatross %s: %s takes no value", usage->command, option->name);
    const char *value = refused || !option->value ? NULL : optarg;
    if (value && value == word + strlen("-o") && *value == '=')
        value++;
    bool is_next_option = value && starts_with(value, "--") && (!word[2] || equal(word, option->name));
    if (option->value && (!value || !*value || is_next_option))
        return fail(error, ERROR_INPUT, "albatross %s: %s needs a value, %s", usage->command, option->name,
                    option->value);

    Words *values = &arguments->values[option - usage->options];
    if (values->count > 0 && !option->value)
        return true;
    if (values->count > 0 && !option->repeats)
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
        .argc = argc,
        .argv = argv,
        .help = asks_for_help(argc, argv),
        .operands.items = ARENA_NEW(arena, const char *, argc),
        .values = ARENA_NEW(arena, Words, usage->option_count),
    };
    if (arguments->help)
        return true;
    for (size_t i = 0; i < usage->option_count; i++)
        arguments->values[i].items = ARENA_NEW(arena, const char *, argc);

    const struct option *longs = long_forms(usage, arena);
    const char *shorts = short_forms(usage, arena);
    Words *operands = &arguments->operands;
    optind = 0;
    for (int at = 1, code = 0; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1; at = optind) {
        if (code == OPERAND)
            operands->items[operands->count++] = optarg;
        else if (!take_option(usage, code, argv[at], arena, arguments, error))
            return false;
    }
    while (optind < argc)
        operands->items[operands->count++] = argv[optind++];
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

int command_main(const Usage *usage, int argc, char **argv, bool (*act)(const Arguments *, Arena *, Error *)) {
    Arena arena = {0};
    Arguments arguments;
    Error error = {0};
    bool done = arguments_parse(usage, argc, argv, &arena, &arguments, &error) &&
                (arguments.help ? usage_print(usage) == 0 : act(&arguments, &arena, &error));
    arena_free(&arena);
    return done ? 0 : error_print(&error);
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
