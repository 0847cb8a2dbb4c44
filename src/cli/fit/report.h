/* What `fit` prints, as tables or as JSON. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "api/participant.h"
#include "study/csv/table.h"

/* A column of the table that `next` is a row of. */
typedef struct {
    const char *header, *text;
    double value; /* NaN unless the text is plainly a number */
} NextCell;

typedef struct {
    const char *group; /* or NULL */
    const Condition *condition;
    const Belief *belief;
    size_t observations;
    double log_evidence, estimate;
    alb_summary *summaries;
    alb_check check;
    Names decision_names;
    double *decisions; /* 1, 0 or NaN */
    Proposal next;
    const char *stop_reason; /* if there is no next */
    double information_gain;
    size_t cell_count;
    NextCell *cells; /* the columns that are not inputs */
    int selected;
    double *probabilities;
    const char **member_names;
} FitReport;

/* The report lasts until the participant is next used. Its check is also added to `all`. */
bool fit_report_make(Participant *participant, CheckResult *all, Arena *arena, FitReport *report, Error *error);
/* Makes `next` show the whole of this row. */
void fit_report_add_row(FitReport *report, const CsvTable *table, size_t row, Arena *arena);

static inline bool fit_report_stops(const FitReport *report) {
    return !report->next.exists && !report->next.lacking;
}

json_t *fit_report_json(const FitReport *report);
void fit_report_print(const FitReport *report, FILE *stream);

json_t *check_json(const alb_check *check);
void check_print(const alb_check *check, FILE *stream);
