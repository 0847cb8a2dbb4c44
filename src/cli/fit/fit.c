#include "cli/fit/fit.h"

#include <stdlib.h>

#include "cli/fit/report.h"
#include "cli/fit/warnings.h"
#include "cli/options.h"
#include "study/csv/observations.h"
#include "study/load.h"

enum { OPTION_CONDITION, OPTION_SET, OPTION_EXPERIMENT, OPTION_JSON };
enum { MOST_OBSERVATIONS = 100000 };

static const Option options[] = {
    [OPTION_CONDITION] = {"--condition", NULL, "NAME", "which condition to use, if the study has several", false},
    [OPTION_SET] = {"--set", NULL, "KEY=VALUE", "replace a key of the study everywhere; the value is YAML", true},
    [OPTION_EXPERIMENT] = {"--experiment", NULL, "N", "which random streams to use, one per participant (default 0)",
                           false},
    [OPTION_JSON] = {"--json", NULL, NULL, "print JSON", false},
};

static const Usage usage = {
    .command = "fit",
    .operands = "STUDY.yaml DATA.csv",
    .least_operands = 2,
    .most_operands = 2,
    .about = "Replay real observations through a condition's model, and say what to measure next.\n"
             "DATA.csv has a column for each input and one for y. It may have no rows.",
    .option_count = LENGTH(options),
    .options = options,
};

static bool read_data(const char *path, const InputSpace *inputs, Arena *arena, Observations *data, Error *error) {
    if (!observations_load(path, inputs, arena, data, error))
        return false;
    return data->inputs.count <= MOST_OBSERVATIONS ||
           fail_at(error, (Place){path, 0}, "%zu observations are past the limit of 100,000 steps", data->inputs.count);
}

static bool observe_all(Participant *participant, const Observations *data, const char *path, Error *error) {
    for (size_t row = 0; row < data->inputs.count; row++) {
        Error cause;
        if (!participant_observe(participant, points_row(&data->inputs, row), data->responses[row], &cause))
            return fail_at(error, (Place){path, data->lines[row]}, "data row %zu: %s", row + 1, cause.message);
    }
    return true;
}

static bool fit_data(Participant *participant, const char *path, bool json, Arena *arena, Error *error) {
    Observations data;
    FitReport report;
    if (!read_data(path, participant->condition->target, arena, &data, error) ||
        !observe_all(participant, &data, path, error) || !fit_report_make(participant, arena, &report, error))
        return false;
    warn_of_unmatched_rows(learner_setup(participant->learner), &data, path);
    warn_of_poor_grid(learner_belief(participant->learner)->in_force);
    (json ? fit_report_print_json : fit_report_print_text)(&report);
    return true;
}

static bool read_experiment(const char *text, uint64_t *experiment, Error *error) {
    const char *rest = text ? read_whole_number(text, experiment) : "";
    if (rest && *rest == '\0')
        return true;
    return fail_at(error, (Place){"--experiment", 0}, "expected a whole number from 0, not '%s'", text);
}

static bool fit(const Arguments *arguments, Arena *arena, Error *error) {
    uint64_t experiment = 0;
    if (!read_experiment(argument(arguments, OPTION_EXPERIMENT), &experiment, error))
        return false;
    Words assignments = arguments->values[OPTION_SET];
    StudyOptions study_options = {assignments.count, assignments.items, .truth_optional = true};
    Study *study = study_load(arguments->operands.items[0], &study_options, error);
    if (!study)
        return false;

    Participant participant;
    bool done =
        participant_open(&participant, study, argument(arguments, OPTION_CONDITION), experiment, error) &&
        fit_data(&participant, arguments->operands.items[1], argument(arguments, OPTION_JSON) != NULL, arena, error);
    participant_close(&participant);
    study_free(study);
    return done;
}

int fit_command(int argc, char **argv) {
    Arena arena = {0};
    Arguments arguments;
    Error error;
    int status = EXIT_SUCCESS;
    bool parsed = arguments_parse(&usage, argc, argv, &arena, &arguments, &error);
    if (parsed && arguments.help)
        status = usage_print(&usage);
    else if (!parsed || !fit(&arguments, &arena, &error))
        status = error_print(&error);
    arena_free(&arena);
    return status;
}
