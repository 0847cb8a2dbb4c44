/* A command's options and operands, described once for both parsing and help. */
#pragma once

#include <stdint.h>

#include "base/memory.h"

typedef struct {
    const char *name;  /* with its dashes, such as "--output" */
    const char *alias; /* such as "-o", or NULL */
    const char *value; /* what help calls its value; NULL for a flag */
    const char *help;
    bool repeats;
} Option;

typedef struct {
    const char *command;
    const char *operands; /* such as "STUDY.yaml DATA.csv" */
    size_t least_operands, most_operands;
    const char *about;
    size_t option_count;
    const Option *options;
} Usage;

typedef struct {
    size_t count;
    const char **items;
} Words;

typedef struct {
    bool help; /* if set, nothing else has been checked */
    int argc;
    char **argv; /* the command as it was given */
    Words operands;
    Words *values; /* for each option of the usage, in its order; a flag's value is its name */
} Arguments;

/* argv[0] is the command. Takes `--name value`, `--name=value`, `-o value` and `-ovalue`; `--` ends the options. */
bool arguments_parse(const Usage *usage, int argc, char **argv, Arena *arena, Arguments *arguments, Error *error);

/* NULL if the option was not given. */
static inline const char *argument(const Arguments *arguments, size_t option) {
    return arguments->values[option].count > 0 ? arguments->values[option].items[0] : NULL;
}

/* Reads the digits at the start of `text`, and returns what follows them; NULL if there are none, or too many. */
const char *read_whole_number(const char *text, uint64_t *number);

/* All three return an exit status. The first parses the arguments, and prints the help or acts. */
int command_main(const Usage *usage, int argc, char **argv, bool (*act)(const Arguments *, Arena *, Error *));
int usage_print(const Usage *usage);
int error_print(const Error *error);
