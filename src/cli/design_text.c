#include "cli/design_text.h"

#include <stdio.h>

#include "base/nearest.h"
#include "cli/options.h"
#include "study/designs/shipped.h"

enum { DESIGN };

static const Option options[] = {
    [DESIGN] = {"--design", NULL, "NAME", "a design that comes with albatross", false},
};

static const Usage usage = {
    "check",         "--design NAME", 0, 0, "Prints a design's text, ready to paste under `designs:` in a study.",
    LENGTH(options), options,
};

bool design_text_is_asked_for(int argc, char **argv) {
    for (int i = 1; i < argc && !equal(argv[i], "--"); i++)
        if (equal(argv[i], "--design") || starts_with(argv[i], "--design="))
            return true;
    return false;
}

static bool refuse_unknown(const char *name, Error *error) {
    fail_at(error, (Place){"--design", 0}, "no design that comes as text is called '%s'", excerpt(name).text);
    Nearest nearest = nearest_to(name, strlen(name));
    for (const ShippedDesign *design = shipped_designs; design->name; design++)
        nearest_consider(&nearest, design->name);
    return nearest_suggest(&nearest, error);
}

static bool print_design(const Arguments *arguments, Arena *arena, Error *error) {
    (void)arena;
    const char *name = argument(arguments, DESIGN);
    const ShippedDesign *design = shipped_design(name);
    if (!design)
        return refuse_unknown(name, error);
    printf("  %s:\n", design->name);
    for (const char *line = design->text; *line;) {
        int length = (int)strcspn(line, "\n");
        printf("%s%.*s\n", length > 0 ? "    " : "", length, line);
        line += length + (line[length] == '\n');
    }
    return true;
}

int design_text_command(int argc, char **argv) {
    return command_main(&usage, argc, argv, print_design);
}
