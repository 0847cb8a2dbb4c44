/* A validated study. It is immutable, and owns everything that it points to. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"
#include "family/quadrature.h"
#include "formula/graph.h"
#include "stats/distribution.h"
#include "study/design_traits.h"
#include "study/misfits.h"
#include "study/variables.h"

enum { MAX_PARAMETERS = 64, MAX_INPUTS = 32 };

/* Rows of numbers, one after another. */
typedef struct {
    size_t count;
    int dimension;
    const double *values;
} Points;

static inline const double *points_row(const Points *points, size_t row) {
    return points->values + row * (size_t)points->dimension;
}

/* A distribution over inputs: independent marginals, or the rows of a table. */
typedef struct {
    int dimension;
    const char *const *names;
    const Distribution *marginals; /* NULL for a table */
    Points rows;
    const double *row_weights; /* a table's: they sum to 1, and are never NULL */
    const char *table;         /* the text of a table's file */
} InputSpace;

typedef struct {
    const char *name;
    Place place;
    Distribution prior;
    int draws_column; /* in a truth: the column of `draws` that gives this parameter instead of `prior`, or -1 */
} Parameter;

/* A constant or a named formula. */
typedef struct {
    const char *name, *text;
    Place place;
    int node;
} Definition;

/* A value that is carried from trial to trial: `step`, a state, or what a history function keeps. */
typedef struct {
    int start, next; /* nodes */
    bool per_input;  /* here(F): `next` is F, and the value is its sum at the present input */
} State;

/* The states of a truth or model. Its graphs read them as further inputs and further parameters, after the real ones.
 * A model's states are inputs unless they depend on its parameters; a truth's are all parameters. */
typedef struct {
    int input_count, parameter_count;
    const State *list; /* those that are inputs come first */
    Graph graph;       /* of the starts and nexts. It reads y as the last input of all */
} StateSet;

static inline int state_count(const StateSet *set) {
    return set->input_count + set->parameter_count;
}

/* How y comes about from inputs and parameters: a truth, or a model written as formulas. Overrides are applied.
 * The graph numbers inputs as the condition's target does.
 *
 * Named responses stand in a trial's row after the inputs, where formulas read them as they read inputs. The process's
 * family is then their joint one, which finds them among its arguments and takes no notice of y. */
typedef struct Process {
    const char *name;
    Graph graph;
    int parameter_count;
    const Parameter *parameters;
    int definition_count;
    const Definition *definitions; /* in written order */
    const Family *family;
    int argument_count;
    const int *arguments; /* nodes, as the family holds them; then, for messages, those that the study wrote */
    int written_count;
    const char *response_text;
    Place response_place;
    int quantity_count;        /* what is reported: the parameters, then the named formulas of parameters alone */
    const int *quantity_nodes; /* so the first parameter_count are OP_PARAMETER nodes */
    const char *const *quantity_names;
    Points draws; /* a table of parameters; no rows if it has none */
    StateSet states;
    /* Each named response as a process of its own on the same graph, given those before it; none for a plain y. */
    int named_count;
    const struct Process *named;
    int column; /* of one of those: its place in a trial's row */
    const char *response_name;
} Process;

static inline int process_response_count(const Process *process) {
    return process->named_count > 0 ? process->named_count : 1;
}

/* In written order. A plain y is the process itself. */
static inline const Process *process_response(const Process *process, int index) {
    return process->named_count > 0 ? &process->named[index] : process;
}

static inline bool response_is_named(const Process *response) {
    return response->column >= 0;
}

static inline bool process_uses_here(const Process *process) {
    for (int k = 0; k < state_count(&process->states); k++)
        if (process->states.list[k].per_input)
            return true;
    return false;
}

typedef enum { BASIS_LEGENDRE, BASIS_FOURIER } BasisKind;
typedef enum { ORDER_PRIOR_UNIFORM, ORDER_PRIOR_LOG_SQUARED } OrderPrior;

typedef struct {
    BasisKind basis;
    Graph graph;
    int argument; /* the node u of basis(u), a formula of inputs alone */
    Place basis_place;
    int max_order;
    OrderPrior order_prior;
    double coefficient_variance, noise_shape, noise_scale;
} Nested;

typedef enum { MODEL_FORMULA, MODEL_ONE_OF, MODEL_NESTED } ModelKind;

typedef struct Model {
    const char *name;
    Place place;
    ModelKind kind;
    const Process *process;             /* MODEL_FORMULA */
    const Nested *nested;               /* MODEL_NESTED */
    int member_count;                   /* 0 for a formula; max_order + 1 for nested */
    const struct Model *const *members; /* MODEL_ONE_OF; each is a MODEL_FORMULA */
    /* Formula: the process's. Nested: order, noise_variance. One of: for each member, MEMBER and then MEMBER.NAME for
     * each quantity of the member, and last a focus that they all have. */
    int quantity_count;
    const char *const *quantity_names;
    const int *shared_focus; /* NULL, or for each member the quantity that is its own value of that focus */
} Model;

/* The processes of a model: its own, or its members'. A nested model has none. */
static inline int model_process_count(const Model *model) {
    return model->kind == MODEL_ONE_OF ? model->member_count : model->kind == MODEL_FORMULA;
}

static inline const Process *model_process(const Model *model, int index) {
    return model->kind == MODEL_ONE_OF ? model->members[index]->process : model->process;
}

static inline bool model_needs_quadrature(const Model *model) {
    for (int i = 0; i < model_process_count(model); i++)
        if (family_needs_quadrature(model_process(model, i)->family))
            return true;
    return false;
}

static inline bool model_has_states(const Model *model) {
    for (int i = 0; i < model_process_count(model); i++)
        if (state_count(&model_process(model, i)->states) > 0)
            return true;
    return false;
}

typedef enum { INFERENCE_PARTICLES, INFERENCE_EXACT, INFERENCE_GRID } InferenceKind;

typedef enum {
    INPUT_CHOSEN,         /* by the design */
    INPUT_GIVEN,          /* drawn before each trial, and seen by the design */
    INPUT_HIDDEN,         /* drawn at each trial, and known to the truth alone */
    INPUT_TRUTH_ONLY,     /* a table's column that stays with its row, and that nothing but the truth reads */
    INPUT_IGNORED,        /* presented, but read by neither model nor design, and so drawn as `random` would draw it */
    INPUT_RESPONSE,       /* no input, but a named response; NaN until it is observed, and where it is missing */
    INPUT_TRUTH_RESPONSE, /* the same, for one that only the truth has */
} InputRole;

static inline bool input_is_seen(InputRole role) {
    return role == INPUT_CHOSEN || role == INPUT_GIVEN;
}

/* Does the experimenter have a value for it? */
static inline bool input_is_presented(InputRole role) {
    return input_is_seen(role) || role == INPUT_IGNORED;
}

static inline bool input_is_response(InputRole role) {
    return role == INPUT_RESPONSE || role == INPUT_TRUTH_RESPONSE;
}

typedef struct Protocol Protocol;

typedef struct {
    const char *key, *value;
} Entry;

struct Condition {
    const char *name;
    Place place;
    const Process *truth; /* NULL only in a study that was loaded without needing one */
    const Model *model;
    const InputSpace *target; /* the truth's own inputs, else the study's */
    InputRole roles[MAX_INPUTS];
    int response_count; /* the last so many of the target's columns are named responses, the model's first */
    bool distinguished[MAX_INPUTS]; /* the inputs by which the design can tell candidates apart */
    bool splits_tracks[MAX_INPUTS]; /* the given inputs that the design's `per` names */
    size_t track_count;             /* the combinations of their values in the target */
    size_t steps;
    size_t session; /* from 1 */

    const DesignTraits *design; /* the way of choosing */
    const char *design_name;    /* as the study calls it */
    const Protocol *protocol;   /* NULL if there are no formulas for the design to follow */
    size_t cohort;
    size_t replan; /* trials between the plans of `planned`; 0 for never */
    double doubt, holdout;
    int focus; /* among the model's quantities, or -1 */
    MisfitKind misfit;
    double misfit_size;
    double explore;
    size_t candidate_count;            /* the setting, if it is a count */
    const InputSpace *candidate_space; /* else this, with the target's inputs in the target's order */
    const InputSpace *feasible; /* what the study lets be presented, if that is less than the target; else NULL */
    double representative_weight;
    bool refine, repeats, may_stop, has_estimate;

    InferenceKind inference; /* INFERENCE_EXACT for a nested model */
    size_t particles, grid_points;
    bool quasi_random; /* the particles are lattice points, and stand in for a grid over continuous priors */
    bool safebayes;
    double learning_rate; /* 1 under SafeBayes */
    size_t rate_halvings;
    size_t test_points; /* 0 for none */

    size_t setting_count; /* every setting and override, as text for the results file */
    const Entry *settings;
    /* All that fixes this condition's numbers (seed, steps, record, settings, inputs, truth, model, digests of tables),
     * in a form that comments, layout and other conditions do not change. Keys are fit to show to a user. */
    size_t meaning_count;
    const Entry *meaning;
};

/* The columns of a trial's row before its named responses. */
static inline int condition_input_count(const Condition *condition) {
    return condition->target->dimension - condition->response_count;
}

/* Is a given input's value written into the candidates? If not, it picks out the rows that have it. */
static inline bool input_is_filled_in(const Condition *condition, int input) {
    const InputSpace *candidates = condition->candidate_space;
    return condition->roles[input] == INPUT_GIVEN &&
           (condition->target->marginals || (candidates && candidates->marginals));
}

static inline bool condition_has_role(const Condition *condition, InputRole role) {
    for (int i = 0; i < condition->target->dimension; i++)
        if (condition->roles[i] == role)
            return true;
    return false;
}

typedef struct {
    const char *name; /* the study's path as the user gave it, or a table's as the study wrote it */
    const char *text;
    size_t size;
} SourceFile;

typedef struct {
    uint64_t seed, experiments;
    size_t steps;
    bool steps_are_written;        /* and so end a live protocol too */
    bool recorded[VARIABLE_COUNT]; /* false for a variable that no condition has */
    const char *baseline;          /* the design that the others are judged against */
    const char *groups[2];         /* the truths that a group study compares, or NULL */
    size_t decision_count;
    const char *const *decision_names;

    size_t condition_count;
    const Condition *conditions;

    size_t input_count, parameter_count; /* the unions, over all conditions, that the results file uses */
    const char *const *input_names, *const *parameter_names;

    size_t response_count; /* the same for named responses */
    const char *const *response_names;

    size_t warning_count; /* of what is allowed but seldom meant; each starts with its file and line */
    const char *const *warnings;

    size_t file_count; /* the study file, then each table that it read */
    const SourceFile *files;
    Arena arena;
} Study;

typedef struct {
    size_t assignment_count;
    const char *const *assignments; /* KEY=VALUE, as for --set; seed and experiments too */
    bool truth_optional, stress;
    const char *earlier_record; /* the meaning of `record` in the results that the study goes on from, or NULL */
} StudyOptions;
