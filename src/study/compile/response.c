#include "study/compile/response.h"

#include "family/censored.h"
#include "family/mixed.h"
#include "family/table.h"
#include "family/wiener.h"
#include "formula/chance.h"
#include "formula/sum.h"

typedef struct {
    Loader *loader;
    Scope *scope;
    const Formula *formula;
    Place place;
    const Process *process;
    /* Nodes. Each takes its place before it is checked, and a family may hold one more than is written. */
    int held[MAX_ARGUMENTS + 1 + MAX_MIXED_RESPONSES], written[MAX_ARGUMENTS], held_count, written_count;
    PartPlace parts[MAX_MIXED_RESPONSES];
    int part_count;
} ResponseReader;

/* Where a parameter is at all likely to be. */
static Range likely_range(const Distribution *prior) {
    if (prior->kind != DISTRIBUTION_DISCRETE)
        return (Range){distribution_transform(prior, 0.001), distribution_transform(prior, 0.999)};
    Range range = {0, 0};
    distribution_support(prior, &range.least, &range.greatest);
    return range;
}

/* Holds a chance as its logit if a tail is at stake, and returns the family that then takes it. */
static const Family *keep_tails(const ResponseReader *reader, const Family *family, int *chance) {
    const Process *process = reader->process;
    Range ranges[MAX_PARAMETERS];
    for (int p = 0; p < process->parameter_count; p++)
        ranges[p] = likely_range(&process->parameters[p].prior);
    int log_odds = chance_log_odds(&reader->scope->builder, *chance, ranges, process->parameter_count);
    if (log_odds < 0)
        return family;
    *chance = log_odds;
    return family->by_log_odds;
}

static bool refuse(const ResponseReader *reader, const char *cause) {
    return fail_at(reader->loader->error, reader->place, "in '%s': %s", excerpt(reader->formula->text).text, cause);
}

static bool calls(const ResponseReader *reader, int term, const char *name) {
    const Callee *callee = formula_callee(reader->formula, term);
    return callee && equal(callee->name, name);
}

/* The node of an argument, which it notes as written; or -1. */
static int read_argument(ResponseReader *reader, int term) {
    if (reader->written_count == MAX_ARGUMENTS) {
        fail_at(reader->loader->error, reader->place, "y has more arguments than the limit of %d", MAX_ARGUMENTS);
        return -1;
    }
    return reader->written[reader->written_count++] =
               scope_compile(reader->scope, reader->formula, term, reader->loader->error);
}

static const Family *refuse_family(const ResponseReader *reader, int term) {
    Error *error = reader->loader->error;
    if (calls(reader, term, "wiener")) {
        refuse(reader, "wiener gives two responses, so it cannot be censored or a part of a mixture");
        return NULL;
    }
    Text written = {0};
    formula_write(reader->formula, term, &written);
    if (term == reader->formula->root)
        fail_at(error, reader->place, "y must be a distribution of responses, such as normal(mean, sd), not '%s'",
                excerpt(reader->formula->text).text);
    else
        fail_at(error, reader->place, "in '%s': '%s' stands where a distribution of responses must",
                excerpt(reader->formula->text).text, excerpt(written.bytes).text);
    deallocate(written.bytes);
    for (int i = 0; families[i]; i++)
        error_append(error, "%s%s", i ? ", " : "; there are: ", families[i]->name);
    error_append(error, ", censored, mixture");
    return NULL;
}

/* Each reader of a response adds to the held arguments, and returns the family, or NULL after an error. */
static const Family *read_plain(ResponseReader *reader, int term) {
    const Family *const *row = families;
    while (*row && !calls(reader, term, (*row)->name))
        row++;
    const Family *family = *row;
    if (!family)
        return refuse_family(reader, term);
    const Term *terms = reader->formula->terms;
    if (terms[term].count > MAX_ARGUMENTS) {
        fail_at(reader->loader->error, reader->place, "y has more categories than the limit of %d", MAX_ARGUMENTS);
        return NULL;
    }
    int *arguments = reader->held + reader->held_count;
    for (int i = terms[term].first; i >= 0; i = terms[i].next)
        if ((reader->held[reader->held_count++] = read_argument(reader, i)) < 0)
            return NULL;
    /* Likelihoods would jump at ends that differ between particles, where no quadrature can follow them. */
    for (int a = 0; is_bounded(family) && !family->circular && a < terms[term].count; a++) {
        if (reader->scope->builder.nodes[arguments[a]].uses & USES_PARAMETERS) {
            refuse(reader, "the ends of a uniform response must be known, so they cannot depend on a parameter");
            return NULL;
        }
    }
    if (family->hold)
        reader->held_count += family->hold(&reader->scope->builder, arguments, terms[term].count) - terms[term].count;
    return family->by_log_odds ? keep_tails(reader, family, &arguments[terms[term].count - 1]) : family;
}

static bool read_part(ResponseReader *reader, int term) {
    if (calls(reader, term, "censored"))
        return refuse(reader, "a part of a mixture cannot be censored; write censored(mixture(...), from, to)");
    if (reader->part_count == MAX_MIXED_RESPONSES)
        return refuse(reader, "a mixture has more responses than the limit of 8");
    int first = ++reader->held_count; /* its weight comes later */
    const Family *family = read_plain(reader, term);
    if (!family)
        return false;
    reader->held[first - 1] = builder_constant(&reader->scope->builder, 1);
    reader->parts[reader->part_count++] = (PartPlace){family, first, reader->held_count - first};
    return family->discrete == reader->parts[0].family->discrete ||
           refuse(reader, "the responses of a mixture must be all continuous or all discrete");
}

static void scale_weights(ResponseReader *reader, int first_part, Operation operation, int node) {
    for (int p = first_part; p < reader->part_count; p++) {
        int *weight = &reader->held[reader->parts[p].first - 1];
        *weight = builder_binary(&reader->scope->builder, operation, *weight, node);
    }
}

/* Lays any mixtures inside it flat, and scales the weights to sum to 1. */
static bool read_parts(ResponseReader *reader, int term) {
    Builder *builder = &reader->scope->builder;
    const Term *terms = reader->formula->terms;
    if (!calls(reader, term, "mixture"))
        return read_part(reader, term);
    if (terms[term].count % 2 != 0)
        return refuse(reader, "mixture(w1, response, w2, response, ...) takes a weight before each response");
    int total = builder_constant(builder, 0), first_part = reader->part_count;
    for (int i = terms[term].first; i >= 0; i = terms[terms[i].next].next) {
        int weight = read_argument(reader, i), own_first = reader->part_count;
        if (weight < 0 || !read_parts(reader, terms[i].next))
            return false;
        scale_weights(reader, own_first, OP_MULTIPLY, weight);
        total = simplified_sum(builder, total, weight);
    }
    /* Not by a total below 0, or weights that are all negative would pass. */
    int size = builder_binary(builder, OP_MAX, total, builder_constant(builder, 0));
    scale_weights(reader, first_part, OP_DIVIDE, size);
    return true;
}

static const Family *read_uncensored(ResponseReader *reader, int term) {
    if (!calls(reader, term, "mixture"))
        return read_plain(reader, term);
    return read_parts(reader, term) ? mixed_family(reader->parts, reader->part_count, reader->loader->arena) : NULL;
}

static bool read_ends(ResponseReader *reader, int term) {
    for (; term >= 0; term = reader->formula->terms[term].next) {
        int end = reader->held[reader->held_count++] = read_argument(reader, term);
        if (end < 0)
            return false;
        if (reader->scope->builder.nodes[end].uses & USES_PARAMETERS)
            return refuse(reader,
                          "the ends of a censored response must be known, so they cannot depend on a parameter");
    }
    return true;
}

static const Family *read_response(ResponseReader *reader, int term) {
    if (!calls(reader, term, "censored"))
        return read_uncensored(reader, term);
    int inner = reader->formula->terms[term].first;
    if (calls(reader, inner, "censored")) {
        refuse(reader, "a response can be censored only once");
        return NULL;
    }
    const Family *family = read_uncensored(reader, inner);
    if (family && family->discrete)
        refuse(reader, "only a continuous response can be censored");
    if (!family || family->discrete || !read_ends(reader, reader->formula->terms[inner].next))
        return NULL;
    return censored_family(family, reader->held_count - 2, reader->loader->arena);
}

static CompiledResponse compiled(const ResponseReader *reader, const Family *family, const int *held, int count) {
    CompiledResponse response = {family, count, reader->written_count, .text = reader->formula->text,
                                 .place = reader->place};
    memcpy(response.arguments, held, (size_t)count * sizeof *held);
    memcpy(response.arguments + count, reader->written, (size_t)reader->written_count * sizeof *held);
    return response;
}

int responses_of_line(const Formula *formula) {
    const Callee *callee = formula_callee(formula, formula->root);
    return callee && equal(callee->name, "wiener") ? 2 : 1;
}

/* By the chain rule: the choice, and then the time given the choice. */
static bool compile_wiener(ResponseReader *reader, int choice, CompiledResponse *responses) {
    Builder *builder = &reader->scope->builder;
    const Term *terms = reader->formula->terms;
    for (int i = terms[reader->formula->root].first; i >= 0; i = terms[i].next)
        if ((reader->held[reader->held_count++] = read_argument(reader, i)) < 0)
            return false;
    int log_odds = wiener_choice_log_odds(builder, reader->held);
    reader->held[reader->held_count++] = choice;
    reader->held[reader->held_count++] = builder_constant(builder, 0);
    responses[0] = compiled(reader, &bernoulli_logit_family, &log_odds, 1);
    responses[1] = compiled(reader, &wiener_time_family, reader->held, reader->held_count);
    return true;
}

bool response_compile(Loader *loader, Scope *scope, const Formula *formula, Place place, const Process *process,
                      int first, CompiledResponse *responses) {
    ResponseReader reader = {loader, scope, formula, place, .process = process};
    if (responses_of_line(formula) == 2)
        return compile_wiener(&reader, first, responses);
    const Family *family = read_response(&reader, formula->root);
    if (family && reader.held_count > MAX_ARGUMENTS)
        return fail_at(loader->error, place, "y has more arguments than the limit of %d", MAX_ARGUMENTS);
    if (family)
        *responses = compiled(&reader, family, reader.held, reader.held_count);
    return family != NULL;
}
