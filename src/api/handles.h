/* What the files of the public interface share. Each call that allocates does so under its handle's guard. */
#pragma once

#include <stdio.h>

#include "albatross/albatross.h"
#include "base/guard.h"
#include "study/study.h"

struct alb_study {
    Guard guard;
    Study *study;
};

static inline alb_status report(alb_status status, const char *message, alb_error *error) {
    if (error)
        (void)snprintf(error->message, sizeof error->message, "%s", message);
    return status;
}

static inline alb_status refuse(const Error *cause, alb_error *error) {
    return report(cause->kind == ERROR_MACHINE ? ALB_MACHINE_ERROR : ALB_INPUT_ERROR, cause->message, error);
}

static inline const char *name_at(const char *const *names, size_t count, size_t index) {
    return index < count ? names[index] : NULL;
}

static inline alb_status refuse_for_memory(alb_error *error) {
    return report(ALB_MACHINE_ERROR, "out of memory", error);
}
