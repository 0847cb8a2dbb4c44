/* The settings of a condition. */
#pragma once

#include "study/compile/meaning.h"

typedef enum {
    SETTING_TRUTH,
    SETTING_MODEL,
    SETTING_DESIGN,
    SETTING_EXPLORE,
    SETTING_CANDIDATES,
    SETTING_REFINE,
    SETTING_REPEATS,
    SETTING_REPRESENTATIVE_WEIGHT,
    SETTING_INFERENCE,
    SETTING_PARTICLES,
    SETTING_GRID_POINTS,
    SETTING_LEARNING_RATE,
    SETTING_RATE_HALVINGS,
    SETTING_TEST_POINTS,
    SETTING_COUNT,
} Setting;

extern const char *const setting_names[SETTING_COUNT];

/* SETTING_COUNT if it is none. */
Setting setting_named(const char *key);

/* A condition with every default. */
Condition settings_default(void);

/* Reads one value into the condition. The truth, the model, and candidates that are no count are only checked for
 * their form; candidate_count is then 0. */
bool setting_read(Loader *loader, Setting setting, const Item *value, Condition *condition);

/* The value of a setting from `design` on, in the one spelling that stored results hold. */
const char *setting_text(Loader *loader, Setting setting, const Condition *condition);
