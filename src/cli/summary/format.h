/* The forms in which a summary is printed. */
#pragma once

typedef enum {
    SUMMARY_TABLE,
    SUMMARY_CSV,
    SUMMARY_JSON,
    SUMMARY_FINISHED, /* one number, from `status` alone */
} SummaryFormat;
