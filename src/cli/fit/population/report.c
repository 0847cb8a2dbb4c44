#include "cli/fit/population/report.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

#include "cli/table.h"

enum { DIGITS = 4, NODES = 121 };

static Credible credible(double *draws, size_t count) {
    gsl_sort(draws, 1, count);
    return (Credible){gsl_stats_quantile_from_sorted_data(draws, 1, count, 0.025),
                      gsl_stats_quantile_from_sorted_data(draws, 1, count, 0.5),
                      gsl_stats_quantile_from_sorted_data(draws, 1, count, 0.975)};
}

/* Turns a mean and standard deviation on the unbounded scale into the parameter's own, by the trapezoid rule. */
static void to_own_scale(const Scale *scale, double *mean, double *sd) {
    double values[NODES], weights[NODES], total = 0, sum = 0, squares = 0;
    for (int n = 0; n < NODES; n++) {
        double z = evenly_spaced(-12, 12, (size_t)n, NODES);
        values[n] = scale_value(scale, *mean + *sd * z);
        weights[n] = exp(-z * z / 2);
        total += weights[n];
        sum += weights[n] * values[n];
    }
    *mean = sum / total;
    for (int n = 0; n < NODES; n++)
        squares += weights[n] * (values[n] - *mean) * (values[n] - *mean);
    *sd = isnan(squares) ? INFINITY : sqrt(squares / total);
}

PopulationReport *population_report_make(const Hierarchy *hierarchy) {
    Arena *arena = hierarchy->arena;
    size_t size = hierarchy->dimension, count = hierarchy->draw_count;
    PopulationReport *report = ARENA_NEW(arena, PopulationReport, 1);
    *report = (PopulationReport){hierarchy->count, size, .effective_draws = hierarchy->effective_draws};
    double *means = ARENA_NEW(arena, double, 4 * count), *sds = means + count;
    double *own_means = sds + count, *own_sds = own_means + count;
    for (size_t j = 0; j < size; j++) {
        for (size_t draw = 0; draw < count; draw++) {
            own_means[draw] = means[draw] = hierarchy->means[draw * size + j];
            own_sds[draw] = sds[draw] = hierarchy_sd(hierarchy, draw, j);
            to_own_scale(&hierarchy->scales[j], &own_means[draw], &own_sds[draw]);
        }
        const char *name = hierarchy->condition->model->quantity_names[j];
        report->own[j] = (Spread){name, credible(own_means, count), credible(own_sds, count)};
        report->unbounded[j] =
            (Spread){scale_formula(&hierarchy->scales[j], name, arena), credible(means, count), credible(sds, count)};
    }
    return report;
}

/* A number that is not finite becomes null. */
static json_t *credible_json(Credible value) {
    return json_pack("{so? so? so?}", "q025", json_real(value.q025), "median", json_real(value.median), "q975",
                     json_real(value.q975));
}

json_t *population_report_json(const PopulationReport *report) {
    json_t *parameters = json_object();
    for (size_t j = 0; j < report->dimension; j++) {
        const Spread *own = &report->own[j], *unbounded = &report->unbounded[j];
        json_object_set_new(parameters, own->name,
                            json_pack("{so so s{ss so so}}", "mean", credible_json(own->mean), "sd",
                                      credible_json(own->sd), "unbounded", "scale", unbounded->name, "mean",
                                      credible_json(unbounded->mean), "sd", credible_json(unbounded->sd)));
    }
    return json_pack("{so so?}", "parameters", parameters, "effective_draws",
                     json_real(round(report->effective_draws)));
}

static void add_row(TextTable *table, const Spread *spread) {
    const double values[] = {spread->mean.median, spread->mean.q025, spread->mean.q975,
                             spread->sd.median,   spread->sd.q025,   spread->sd.q975};
    text_table_add(table, spread->name);
    for (size_t v = 0; v < LENGTH(values); v++)
        text_table_number(table, values[v], DIGITS);
}

void population_report_print(const PopulationReport *report, FILE *stream) {
    static const char *const headings[] = {"parameter", "mean", "2.5%", "97.5%", "sd", "2.5%", "97.5%"};
    TextTable table = text_table_start(headings, LENGTH(headings), 1);
    for (size_t j = 0; j < report->dimension; j++)
        add_row(&table, &report->own[j]);
    for (size_t j = 0; j < report->dimension; j++)
        if (report->unbounded[j].name != report->own[j].name)
            add_row(&table, &report->unbounded[j]);
    fprintf(stream, "\npopulation of %zu participants\n\n", report->participants);
    text_table_print(&table, stream);
}

void population_report_warn(const PopulationReport *report) {
    if (report->effective_draws < FEWEST_EFFECTIVE_DRAWS)
        fprintf(stderr,
                "warning: the population's intervals rest on only %.0f effective draws; compare with another "
                "--experiment, or fix a parameter that the data say little about\n",
                report->effective_draws);
}
