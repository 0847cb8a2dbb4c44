#include "study/settings.h"

#include "base/number.h"
#include "study/candidates.h"
#include "study/compile/priors.h"
#include "study/compile/spec.h"

enum { MAX_HALVINGS = 60 };

const char *const setting_names[SETTING_COUNT] = {
    [SETTING_TRUTH] = "truth",
    [SETTING_MODEL] = "model",
    [SETTING_DESIGN] = "design",
    [SETTING_EXPLORE] = "explore",
    [SETTING_CANDIDATES] = "candidates",
    [SETTING_REFINE] = "refine",
    [SETTING_REPEATS] = "repeats",
    [SETTING_REPRESENTATIVE_WEIGHT] = "representative_weight",
    [SETTING_INFERENCE] = "inference",
    [SETTING_PARTICLES] = "particles",
    [SETTING_GRID_POINTS] = "grid_points",
    [SETTING_LEARNING_RATE] = "learning_rate",
    [SETTING_RATE_HALVINGS] = "rate_halvings",
    [SETTING_TEST_POINTS] = "test_points",
};

static const char *const design_words[DESIGN_COUNT] = {
    [DESIGN_ADAPTIVE] = "adaptive",
    [DESIGN_RANDOM] = "random",
    [DESIGN_FIXED] = "fixed",
    [DESIGN_PREDICTIVE] = "predictive",
    [DESIGN_DISCRIMINATE] = "discriminate",
    [DESIGN_REPRESENTATIVE] = "representative",
    [DESIGN_ROBUST] = "robust",
};

static const char *const inference_words[] = {
    [INFERENCE_PARTICLES] = "particles",
    [INFERENCE_EXACT] = "exact",
    [INFERENCE_GRID] = "grid",
};

Setting setting_named(const char *key) {
    int setting = 0;
    while (setting < SETTING_COUNT && !equal(key, setting_names[setting]))
        setting++;
    return setting;
}

Condition settings_default(void) {
    return (Condition){
        .design = DESIGN_ADAPTIVE,
        .design_name = design_words[DESIGN_ADAPTIVE],
        .candidate_count = DEFAULT_CANDIDATES,
        .repeats = true,
        .representative_weight = 1,
        .inference = INFERENCE_PARTICLES,
        .particles = 4000,
        .grid_points = 101,
        .learning_rate = 1,
        .rate_halvings = 8,
    };
}

static bool read_size(Loader *loader, const Item *value, const char *key, size_t least, size_t most, size_t *size) {
    uint64_t number = 0;
    if (!value_whole(loader, value, key, least, most, &number))
        return false;
    *size = (size_t)number;
    return true;
}

static bool refuse(Loader *loader, const Item *value, const char *key, const char *expected) {
    return fail_at(loader->error, value->place, "%s must be %s, not '%s'", key, expected, excerpt(value->text).text);
}

static bool read_design(Loader *loader, const Item *value, Condition *condition) {
    int word = value_word(loader, value, "design", design_words, DESIGN_COUNT);
    if (word < 0)
        return false;
    condition->design = word;
    condition->design_name = design_words[word];
    return true;
}

static bool read_inference(Loader *loader, const Item *value, Condition *condition) {
    int word = value_word(loader, value, "inference", inference_words, LENGTH(inference_words));
    if (word < 0)
        return false;
    condition->inference = word;
    return true;
}

/* A file's name has a letter in it, other than the e of an exponent. */
static bool is_count(const Item *value) {
    const char *text = value->text;
    return value->kind != ITEM_MAPPING && text[strspn(text, "0123456789eE_.,+-*/^() " UNICODE_MINUS)] == '\0';
}

static bool read_candidates(Loader *loader, const Item *value, Condition *condition) {
    condition->candidate_count = 0;
    if (!is_count(value) || read_size(loader, value, "candidates", 2, MAX_ROWS, &condition->candidate_count))
        return true;
    return error_append(loader->error, "; a number here is a count, and values are listed as in {x: choice(0, 5)}");
}

static bool read_learning_rate(Loader *loader, const Item *value, Condition *condition) {
    const char *const word = "safebayes";
    condition->learning_rate = 1;
    condition->safebayes = equal(value->text, word);
    if (condition->safebayes)
        return true;
    if (is_name(value->text) && !equal(value->text, "pi"))
        return refuse(loader, value, "learning_rate", "a number above 0, or 'safebayes'");
    return value_number(loader, value, "learning_rate", &condition->learning_rate) &&
           (condition->learning_rate > 0 || refuse(loader, value, "learning_rate", "above 0"));
}

static bool read_rate_halvings(Loader *loader, const Item *value, Condition *condition) {
    size_t halvings = 0;
    if (!read_size(loader, value, "rate_halvings", 0, MAX_HALVINGS, &halvings))
        return false;
    condition->rate_halvings = (int)halvings;
    return true;
}

static bool read_test_points(Loader *loader, const Item *value, Condition *condition) {
    condition->test_points = 0;
    return same_but_for_case(value->text, "none") || same_but_for_case(value->text, "null") ||
           equal(value->text, "~") || read_size(loader, value, "test_points", 1, MAX_ROWS, &condition->test_points);
}

bool setting_read(Loader *loader, Setting setting, const Item *value, Condition *condition) {
    const char *key = setting_names[setting];
    switch (setting) {
    case SETTING_TRUTH:
        return spec_list_find(loader, &loader->truths, value, key) != NULL;
    case SETTING_MODEL:
        return spec_list_find(loader, &loader->models, value, key) != NULL;
    case SETTING_DESIGN:
        return read_design(loader, value, condition);
    case SETTING_EXPLORE:
        return value_number(loader, value, key, &condition->explore) &&
               ((condition->explore >= 0 && condition->explore <= 1) || refuse(loader, value, key, "from 0 to 1"));
    case SETTING_CANDIDATES:
        return read_candidates(loader, value, condition);
    case SETTING_REFINE:
        return value_boolean(loader, value, key, &condition->refine);
    case SETTING_REPEATS:
        return value_boolean(loader, value, key, &condition->repeats);
    case SETTING_REPRESENTATIVE_WEIGHT:
        return value_number(loader, value, key, &condition->representative_weight) &&
               (condition->representative_weight >= 0 || refuse(loader, value, key, "0 or more"));
    case SETTING_INFERENCE:
        return read_inference(loader, value, condition);
    case SETTING_PARTICLES:
        return read_size(loader, value, key, 2, MAX_NODES, &condition->particles);
    case SETTING_GRID_POINTS:
        return read_size(loader, value, key, 2, MAX_NODES, &condition->grid_points);
    case SETTING_LEARNING_RATE:
        return read_learning_rate(loader, value, condition);
    case SETTING_RATE_HALVINGS:
        return read_rate_halvings(loader, value, condition);
    default:
        return read_test_points(loader, value, condition);
    }
}

static const char *number(Loader *loader, double value) {
    NumberText written = number_text(value + 0.0);
    return pool_intern(&loader->pool, written.text, strlen(written.text));
}

const char *setting_text(Loader *loader, Setting setting, const Condition *condition) {
    switch (setting) {
    case SETTING_DESIGN:
        return condition->design_name;
    case SETTING_EXPLORE:
        return number(loader, condition->explore);
    case SETTING_CANDIDATES:
        return number(loader, (double)condition->candidate_count);
    case SETTING_REFINE:
        return condition->refine ? "true" : "false";
    case SETTING_REPEATS:
        return condition->repeats ? "true" : "false";
    case SETTING_REPRESENTATIVE_WEIGHT:
        return number(loader, condition->representative_weight);
    case SETTING_INFERENCE:
        return inference_words[condition->inference];
    case SETTING_PARTICLES:
        return number(loader, (double)condition->particles);
    case SETTING_GRID_POINTS:
        return number(loader, (double)condition->grid_points);
    case SETTING_LEARNING_RATE:
        return condition->safebayes ? "safebayes" : number(loader, condition->learning_rate);
    case SETTING_RATE_HALVINGS:
        return number(loader, condition->rate_halvings);
    default:
        return condition->test_points == 0 ? "none" : number(loader, (double)condition->test_points);
    }
}
