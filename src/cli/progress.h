/* Progress on standard error: a bar on a terminal, and a plain line now and then in a log. */
#pragma once

#include "dispatch/schedule.h"

typedef struct {
    const Schedule *schedule;
    int columns;   /* of the terminal; 0 for a log */
    bool frequent; /* on a terminal, or for a program that shows it in its own way */
    double began, due;
} Progress;

Progress progress_start(const Schedule *schedule);
/* Cheap unless it is time to print. */
void progress_update(Progress *progress);
void progress_end(const Progress *progress);

/* Such as "3 min 20 s". */
typedef struct {
    char text[32];
} DurationText;
DurationText duration_text(double seconds);
