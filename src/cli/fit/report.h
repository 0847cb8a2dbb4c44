/* What `fit` prints, as tables or as JSON. */
#pragma once

#include "api/participant.h"

typedef struct {
    const Condition *condition;
    const Belief *belief;
    size_t observations;
    double log_evidence;
    alb_summary *summaries;
    Proposal next;
    int selected;
    double *probabilities;
    const char **member_names;
} FitReport;

/* The report lasts until the participant is next used. */
bool fit_report_make(Participant *participant, Arena *arena, FitReport *report, Error *error);
void fit_report_print_json(const FitReport *report);
void fit_report_print_text(const FitReport *report);
