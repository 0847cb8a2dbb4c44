#include "cli/fit/report.h"

#include <math.h>

#include "base/number.h"
#include "study/csv/cell.h"

bool fit_report_make(Participant *participant, CheckResult *all, Arena *arena, FitReport *report, Error *error) {
    const Condition *condition = participant->condition;
    const Model *model = condition->model;
    *report = (FitReport){
        .condition = condition,
        .belief = learner_belief(participant->learner),
        .observations = participant_trials(participant),
        .stop_reason = stop_reason(participant),
        .log_evidence = condition->learning_rate == 1 && !condition->safebayes ? 0 - participant->log_loss : NAN,
        .summaries = ARENA_NEW(arena, alb_summary, model->quantity_count),
        .decision_names = {participant->study->decision_count, participant->study->decision_names},
        .decisions = ARENA_NEW(arena, double, participant->study->decision_count),
        .probabilities = ARENA_NEW(arena, double, model->member_count),
        .member_names = ARENA_NEW(arena, const char *, model->member_count),
    };
    if (!participant_next(participant, &report->next, error) ||
        !participant_information(participant, &report->next, &report->information_gain, error) ||
        !participant_estimate(participant, &report->estimate, error))
        return false;
    CheckResult result;
    check_result(participant->check, &result);
    check_result_add(all, &result);
    report->check = check_summary(&result);
    participant_decide(participant, report->decisions);
    for (int q = 0; q < model->quantity_count; q++)
        report->summaries[q] = participant_summary(participant, q);
    for (int m = 0; m < model->member_count; m++)
        report->member_names[m] = model->kind == MODEL_ONE_OF ? model->members[m]->name : arena_format(arena, "%d", m);
    if (model->member_count > 0)
        report->selected = belief_selected(report->belief, report->probabilities);
    return true;
}

/* 007, a long code and TRUE are names. */
static double plain_number(const char *text, char delimiter) {
    double value = 0;
    bool plain = !(text[0] == '0' && is_digit(text[1])) && strpbrk(text, "0123456789") &&
                 cell_read_alone(text, delimiter, &value) && fabs(value) < 1e15;
    return plain ? value : NAN;
}

void fit_report_add_row(FitReport *report, const CsvTable *table, size_t row, Arena *arena) {
    const InputSpace *target = report->condition->target;
    Names inputs = {(size_t)target->dimension, target->names};
    RowCursor cursor = {.table = table};
    while (cursor.number <= row && table_next(&cursor))
        continue;
    report->cells = ARENA_NEW(arena, NextCell, table->header.count);
    for (size_t column = 0; column < table->header.count; column++) {
        const char *header = table->header.names[column], *text = csv_cell(&cursor.record, column);
        if (*header && !names_have(inputs, header, same_but_for_case))
            report->cells[report->cell_count++] =
                (NextCell){header, arena_format(arena, "%s", text), plain_number(text, table->body.delimiter)};
    }
    csv_record_free(&cursor.record);
}
