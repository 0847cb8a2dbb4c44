/* Three interfaces to every kind of posterior: belief, information and scoring.
 *
 * Only reset and observe change what a posterior believes. The other calls may fill caches, but what they return must
 * not depend on which of them ran before, since `record` and the rank count must not change a single bit.
 * A call that meets an invalid model raises the setup's failure, and returns anything. */
#pragma once

#include "family/mixture/mixture.h"
#include "stats/stream.h"
#include "trial/evaluator.h"
#include "trial/log.h"
#include "trial/test_set.h"

/* What a posterior and a design may know of a condition: all but the truth. It outlives them both. */
typedef struct {
    const Kernels *kernels;
    const Condition *condition;
    Points candidates;
    Failure *failure;
    const TrialLog *log; /* it already holds a trial when a posterior is asked to observe it */
    /* NULL without a holdout. With one, each experiment has another target: the rows marked here, which it may not
     * pick. */
    const bool *held_out;
} Setup;

static inline bool setup_conjugate(const Setup *setup) {
    return setup->condition->inference == INFERENCE_EXACT && setup->condition->model->kind != MODEL_ONE_OF;
}

/* An input. If it is a candidate, its number lets tables be used. */
typedef struct {
    const double *x;
    size_t candidate;
} Site;

static inline Site setup_site(const Setup *setup, size_t candidate) {
    return (Site){points_row(&setup->candidates, candidate), candidate};
}

/* How an observation looked under the posterior just before it. */
typedef struct {
    double log_predictive;          /* log E[p]; -INFINITY if it was impossible, which leaves the posterior unusable */
    double log_evidence;            /* log E[p ^ rate] */
    double expected_log_likelihood; /* E[log p]; needed only under SafeBayes */
} Assessment;

/* Equally weighted posterior draws, and what each says of y at each of some inputs. The caller owns the arrays. */
typedef struct {
    size_t count;
    int width;               /* room for arguments: model_argument_width */
    const Family **families; /* for each draw, as are argument_counts */
    int *argument_counts;
    double *arguments; /* those of a draw at a site start at (site × count + draw) × width */
} Ensemble;

static inline Response ensemble_response(const Ensemble *ensemble, size_t site, size_t draw) {
    const double *arguments = ensemble->arguments + (site * ensemble->count + draw) * (size_t)ensemble->width;
    return (Response){ensemble->families[draw], ensemble->argument_counts[draw], arguments};
}

/* The posterior of one formula as weighted parameter vectors. The arrays last until the next reset or observation.
 * Particles and grids give their own; an exact posterior gives a fixed quasi-random sample. */
typedef struct {
    const Process *process;
    double probability;    /* of this member; 1 for a model that has none */
    size_t count;          /* 0 for a member that the data have ruled out */
    const double *values;  /* parameter p of vector i is values[p × count + i] */
    const double *weights; /* they sum to 1; many may be 0 */
    const double *latents; /* NULL, or the particles' own, laid out like `values` */
    uint64_t stamp;        /* changes whenever `values` do, but not with the weights */
} ParameterSample;

typedef struct Posterior Posterior;

/* Learning, and what has been learnt of the parameters. */
typedef struct {
    void (*free)(Posterior *posterior);
    /* Back to the prior. */
    void (*reset)(Posterior *posterior, StreamKey key);
    Assessment (*observe)(Posterior *posterior, Site site, double y);

    /* These three follow the model's quantity_names. `deviations` may be NULL. A NaN value has a NaN rank. */
    void (*moments)(Posterior *posterior, double *means, double *deviations);
    void (*ranks)(Posterior *posterior, const double *values, double *ranks);
    double (*quantile)(Posterior *posterior, int quantity, double probability);
    /* For each `process` below model_process_count, so not for a nested model. */
    ParameterSample (*parameter_sample)(Posterior *posterior, int process);
    /* NaN if inference is exact. */
    double (*effective_samples)(Posterior *posterior);
    /* Only for a model with members. */
    void (*member_probabilities)(Posterior *posterior, double *probabilities);
} BeliefMethods;

/* What a design asks: what the next answer may be, and what it would teach. */
typedef struct {
    /* The mutual information between y and the parameters, as accurately as this posterior can give it. */
    double (*at)(Posterior *posterior, const double *x);
    /* For designs alone. Fills an upper bound on it for every candidate; true if the bounds are the values. */
    bool (*bounds)(Posterior *posterior, double *bounds);
    /* For designs alone. Its value at a candidate, or any upper bound below `to_beat` if the value is below that. */
    double (*at_candidate)(Posterior *posterior, size_t candidate, double to_beat);
    /* Adds the predictive's components, with weights that sum to 1, tagged by member. */
    void (*forecast)(Posterior *posterior, Site site, Mixture *mixture);
    /* The predictive mean of y at any inputs. */
    void (*predictive_means)(Posterior *posterior, const Points *sites, double *means);
    /* Fills draws first to first + count - 1 of the ensemble. */
    void (*draw)(Posterior *posterior, Stream *stream, const Points *sites, size_t first, size_t count,
                 Ensemble *ensemble);
    /* Only if setup_conjugate holds. Fills a sites × rank matrix F, by rows, such that F F' is the covariance of the
     * mean of y between sites, and the noise variance at each. Returns the rank: at most model_rank_limit. */
    int (*mean_factor)(Posterior *posterior, const Points *sites, double *factor, double *noise_variances);
} InformationMethods;

/* How well it predicts the truth. Only the recorder may ask. */
typedef struct {
    /* The log predictive at each of the test set's outcomes. */
    void (*log_predictive)(Posterior *posterior, const TestSet *test_set, double *log_predictive);
    /* The predictive mean at each of the test set's sites. */
    void (*means)(Posterior *posterior, const TestSet *test_set, double *means);
    /* The expected log loss of the predictive, and that of one draw from the posterior. */
    double (*risk)(Posterior *posterior, const TestSet *test_set);
    double (*randomized_risk)(Posterior *posterior, const TestSet *test_set);
} ScoringMethods;

/* The first member of every kind of posterior. */
struct Posterior {
    const BeliefMethods *belief;
    const InformationMethods *information;
    const ScoringMethods *scoring;
    const Setup *setup;
    const Model *model;
    double rate;
    bool unreliable; /* since the last reset there were signs that its particles cannot be trusted */
};

/* Makes a posterior at a fixed learning rate. Reset it before use.
 * `sibling` is NULL, or the same model's posterior at another rate, which must outlive this one: the two may share
 * tables and scratch space. */
typedef Posterior *PosteriorMaker(const Setup *setup, const Model *model, double rate, Posterior *sibling);

/* What a condition asks of its posteriors, for estimates of their memory. */
typedef struct {
    const Condition *condition;
    double rates, candidates;
    bool scores_candidates;
    double test_sites; /* at most */
} Workload;

int model_argument_width(const Model *model);
int model_rank_limit(const Model *model);

/* The expected squared error of the predictive mean. */
double posterior_squared_risk(Posterior *posterior, const TestSet *test_set);

/* Methods for a posterior that has no better: NaN for `effective_samples`, `at` for `at_candidate`, and a sum over
 * `log_predictive` for `risk`. */
double posterior_no_samples(Posterior *posterior);
double posterior_information_at_candidate(Posterior *posterior, size_t candidate, double to_beat);
double posterior_summed_risk(Posterior *posterior, const TestSet *test_set);
