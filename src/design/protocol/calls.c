/* The value of each function that a protocol may call. */
#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdio.h>

#include "design/design.h"
#include "design/protocol/interpreter.h"
#include "design/protocol/isotonic.h"
#include "design/protocol/machine.h"
#include "stats/weighted.h"

static double first_where(Interpreter *interpreter, const Call *call) {
    NodeValues holds = interpreter_values(interpreter, call->second);
    for (size_t c = 0; c < interpreter->set->candidates.count; c++)
        if (candidate_is_present(interpreter->set, c) && node_value(holds, c) != 0)
            return isnan(node_value(holds, c)) ? NAN : node_value(interpreter_values(interpreter, call->value), c);
    return NAN;
}

static double first_greatest(Interpreter *interpreter, const Call *call) {
    const CandidateSet *set = interpreter->set;
    NodeValues scores = interpreter_values(interpreter, call->second);
    double greatest = -INFINITY;
    for (size_t c = 0; c < set->candidates.count && !isnan(greatest); c++)
        if (candidate_is_present(set, c) && !(node_value(scores, c) <= greatest))
            greatest = node_value(scores, c);
    for (size_t c = 0; c < set->candidates.count; c++)
        if (candidate_is_present(set, c) && node_value(scores, c) >= least_tied_with(greatest))
            return node_value(interpreter_values(interpreter, call->value), c);
    return NAN;
}

static double average(Interpreter *interpreter, const Call *call) {
    Rule *rule = &interpreter->target_rule;
    if (!rule->weights) {
        *rule = target_average_rule(interpreter->setup->condition->target, &interpreter->target_arena);
        interpreter->target.sites = rule->points;
    }
    NodeValues values = interpreter_evaluate(interpreter, &interpreter->target, call->value);
    double sum = 0;
    for (size_t s = 0; s < rule->points.count; s++)
        sum += rule->weights[s] > 0 ? rule->weights[s] * node_value(values, s) : 0;
    return sum;
}

/* Among the candidates that are still to be had, so that the best few never run out. Ties share the first place. */
static void fill_ranks(Interpreter *interpreter, Frame *frame, const Call *call, double *ranks) {
    const CandidateSet *set = interpreter->set;
    NodeValues others = interpreter_values(interpreter, call->value),
               own = interpreter_evaluate(interpreter, frame, call->value);
    double *sorted = NEW(double, set->candidates.count);
    size_t count = 0;
    for (size_t c = 0; c < set->candidates.count; c++)
        if (candidate_is_available(set, c) && !isnan(node_value(others, c)))
            sorted[count++] = node_value(others, c);
    gsl_sort(sorted, 1, count);
    for (size_t s = 0; s < frame->sites.count; s++)
        ranks[s] = isnan(node_value(own, s)) ? NAN : 1 + (double)count_below(count, sorted, node_value(own, s));
    deallocate(sorted);
}

/* The step's first number serves any input that is no candidate. It also serves `next` and the states of a design that
 * has it, so that a state can remember the number that `next` used. */
static void fill_random(Interpreter *interpreter, Frame *frame, int number, double *values) {
    int earlier = 0;
    for (int k = 0; k < number; k++)
        earlier += interpreter->protocol->calls[k].query == QUERY_RANDOM;
    char name[16];
    (void)snprintf(name, sizeof name, "%d", earlier);
    Stream stream;
    stream_open(&stream, interpreter->key, "protocol random", name);
    stream_seek(&stream, interpreter->moment.step);
    values[0] = stream_uniform(&stream);
    size_t candidate = interpreter->moment.site.candidate;
    if (frame != &interpreter->site)
        for (size_t s = 0; s < frame->sites.count; s++)
            values[s] = stream_uniform(&stream);
    else if (candidate != NO_CANDIDATE && !protocol_clause(interpreter->protocol, CLAUSE_NEXT))
        for (size_t c = 0; c <= candidate; c++)
            values[0] = stream_uniform(&stream);
}

static void fill_beta_cdf(Interpreter *interpreter, Frame *frame, const Call *call, double *values) {
    NodeValues x = interpreter_evaluate(interpreter, frame, call->value),
               a = interpreter_evaluate(interpreter, frame, call->second),
               b = interpreter_evaluate(interpreter, frame, call->third);
    for (size_t s = 0; s < frame->sites.count; s++) {
        Distribution beta = {DISTRIBUTION_BETA, .arguments = {node_value(a, s), node_value(b, s)}};
        bool valid = beta.arguments[0] > 0 && beta.arguments[1] > 0 && isfinite(beta.arguments[0] + beta.arguments[1]);
        values[s] = valid && !isnan(node_value(x, s)) ? distribution_below(&beta, node_value(x, s)) : NAN;
    }
}

/* Over the candidates that have a weight above 0. Elsewhere it is the fit at the next of them in order, or at the last.
 */
static void fill_isotonic(Interpreter *interpreter, Frame *frame, const Call *call, double *fitted) {
    const CandidateSet *set = interpreter->set;
    NodeValues values = interpreter_values(interpreter, call->value),
               weights = interpreter_values(interpreter, call->second),
               orders = interpreter_values(interpreter, call->third),
               own = interpreter_evaluate(interpreter, frame, call->third);
    WeightedPoint *points = NEW(WeightedPoint, set->candidates.count);
    size_t count = 0;
    for (size_t c = 0; c < set->candidates.count; c++)
        if (candidate_is_present(set, c) && node_value(weights, c) > 0 && !isnan(node_value(orders, c)))
            points[count++] = (WeightedPoint){node_value(orders, c), node_value(values, c), node_value(weights, c)};
    count = isotonic_fit(points, count);
    for (size_t s = 0; s < frame->sites.count; s++)
        fitted[s] = isotonic_value(points, count, node_value(own, s));
    deallocate(points);
}

static bool is_known(const double *x, int dimension) {
    for (int i = 0; i < dimension; i++)
        if (isnan(x[i]))
            return false;
    return true;
}

static void fill_information(Interpreter *interpreter, const Frame *frame, double *values) {
    Posterior *posterior = interpreter->moment.posterior;
    const InformationMethods *information = posterior->information;
    Information *quadrature = interpreter->information;
    if (quadrature && !interpreter->has_information)
        information_take(quadrature, posterior);
    interpreter->has_information = true;
    bool tabulated = frame == &interpreter->candidates && !interpreter->set->filled_in && !quadrature;
    if (tabulated && information->bounds(posterior, values))
        return;
    for (size_t s = 0; s < frame->sites.count; s++) {
        const double *x = points_row(&frame->sites, s);
        if (failed(interpreter->setup->failure) || !is_known(x, condition_input_count(interpreter->setup->condition)))
            values[s] = NAN;
        else if (quadrature)
            values[s] = information_at(quadrature, x);
        else
            values[s] = tabulated ? information->at_candidate(posterior, s, -INFINITY) : information->at(posterior, x);
    }
}

static void fill_over_posterior(Interpreter *interpreter, Frame *frame, int number, double *values) {
    const Call *call = &interpreter->protocol->calls[number];
    int processes = model_process_count(interpreter->setup->condition->model);
    size_t count = 0;
    for (int m = 0; m < processes; m++)
        count += (size_t)call->integrands[m].argument_count;
    double *arguments = NEW(double, count);
    for (size_t s = 0; s < frame->sites.count; s++) {
        double *argument = arguments;
        for (const Integrand *integrand = call->integrands; integrand < call->integrands + processes; integrand++)
            for (int a = 0; a < integrand->argument_count; a++)
                *argument++ = node_value(interpreter_evaluate(interpreter, frame, integrand->arguments[a]), s);
        double share = call->second < 0 ? 0 : node_value(interpreter_evaluate(interpreter, frame, call->second), s);
        values[s] = integrator_value(interpreter->integrator, number, arguments, share);
    }
    deallocate(arguments);
}

static double value_at_site(Interpreter *interpreter, int number, const double *x) {
    const Call *call = &interpreter->protocol->calls[number];
    const Track *track = call->per_track ? interpreter->moment.track : NULL;
    switch (call->query) {
    case QUERY_STEP:
        return (double)(interpreter->moment.step - (track ? interpreter->setup->log->count - track->trials : 0));
    case QUERY_HERE:
        return input_sums_get(&interpreter->sums, x, (size_t)number);
    case QUERY_MODEL_STATE:
        return states_at(&interpreter->model_states[call->process], x)[call->input];
    case QUERY_AT:
        return first_where(interpreter, call);
    case QUERY_BEST:
        return first_greatest(interpreter, call);
    case QUERY_AVERAGE:
        return average(interpreter, call);
    default:
        return track && track->trials > 0 ? track->states[number] : interpreter->states[number];
    }
}

void interpreter_call(Interpreter *interpreter, Frame *frame, int number, double *values) {
    const Call *call = &interpreter->protocol->calls[number];
    if (query_is_of_posterior(call->query))
        fill_over_posterior(interpreter, frame, number, values);
    else if (call->query == QUERY_INFORMATION)
        fill_information(interpreter, frame, values);
    else if (call->query == QUERY_RANK)
        fill_ranks(interpreter, frame, call, values);
    else if (call->query == QUERY_BETA_CDF)
        fill_beta_cdf(interpreter, frame, call, values);
    else if (call->query == QUERY_ISOTONIC)
        fill_isotonic(interpreter, frame, call, values);
    else if (call->query == QUERY_RANDOM)
        fill_random(interpreter, frame, number, values);
    else
        for (size_t s = 0; s < frame->sites.count; s++)
            values[s] = value_at_site(interpreter, number, points_row(&frame->sites, s));
}
