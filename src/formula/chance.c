#include "formula/chance.h"

#include <math.h>

#include "formula/sum.h"

/* What lies past these limits is taken as it is written. */
enum { MOST_SIGMOIDS = 4, CORNERS = 1 << MOST_SIGMOIDS, MOST_VISITS = 200 };
enum { NONE = -1, FAILURE = 0, SUCCESS = 1 };

/* A chance that stays above this keeps seven digits, however it is written. */
static const double NEAR_ZERO = 1e-9;

/* The two sides of a chance: 1 - F, and then F. */
typedef struct {
    int sides[2];
    int logs[2];   /* their logarithms, where a side would underflow long before its logarithm does; else NONE */
    bool nears[2]; /* whether a side can come near 0 */
    bool bounded;  /* whether F is sure to lie in [0, 1] */
} Sigmoid;

/* A formula that is linear in each of some sigmoids, by its value at each corner: bit s is the end of sigmoid s. */
typedef struct {
    unsigned sigmoids;
    bool subtracts; /* whether, as written, it may lose its lower tail */
    int corners[CORNERS];
} Multilinear;

typedef struct {
    Builder *builder;
    const Range *ranges;
    int parameter_count;
    int *visits;
    int count;
    Sigmoid sigmoids[MOST_SIGMOIDS];
} Expansion;

/* A side of a chance, and the same as factor × exp(log). */
typedef struct {
    int value, factor, log;
} Side;

static Multilinear expand(Expansion *expansion, int node);
static bool sides_of(const Expansion *outer, int node, Sigmoid *chance);

static int one_minus(Builder *builder, int node) {
    return builder_binary(builder, OP_SUBTRACT, builder_constant(builder, 1), node);
}

/* `a` where `node` is under the limit, and else `b`. */
static int if_under(Builder *builder, int node, double limit, int a, int b) {
    return builder_apply(builder, OP_IF, builder_binary(builder, OP_LESS, node, builder_constant(builder, limit)), a,
                         b);
}

static Multilinear plain(int node) {
    Multilinear linear = {0};
    for (int c = 0; c < CORNERS; c++)
        linear.corners[c] = node;
    return linear;
}

static Multilinear with_sigmoid(Expansion *expansion, Sigmoid sigmoid, int written) {
    int s = 0;
    while (s < expansion->count && expansion->sigmoids[s].sides[SUCCESS] != sigmoid.sides[SUCCESS])
        s++;
    if (s == MOST_SIGMOIDS)
        return plain(written);
    expansion->count += s == expansion->count;
    expansion->sigmoids[s] = sigmoid;
    Multilinear linear = {.sigmoids = 1U << s, .subtracts = sigmoid.sides[SUCCESS] != written};
    for (int c = 0; c < CORNERS; c++)
        linear.corners[c] = builder_constant(expansion->builder, c >> s & 1);
    return linear;
}

static Multilinear combined(Builder *builder, int (*combine)(Builder *, int, int), Multilinear a, Multilinear b) {
    for (int c = 0; c < CORNERS; c++)
        a.corners[c] = combine(builder, a.corners[c], b.corners[c]);
    a.sigmoids |= b.sigmoids;
    a.subtracts |= b.subtracts || combine == simplified_difference;
    return a;
}

static Sigmoid sigmoid_of(int failure, int success) {
    return (Sigmoid){{failure, success}, {NONE, NONE}, {true, true}, false};
}

/* Phi or logistic, for which 1 - F(z) = F(-z). */
static Sigmoid symmetric(Builder *builder, Operation operation, int z) {
    int mirrored = builder_unary(builder, OP_NEGATE, z);
    Sigmoid sigmoid = sigmoid_of(builder_unary(builder, operation, mirrored), builder_unary(builder, operation, z));
    sigmoid.bounded = true;
    if (operation == OP_PHI) {
        sigmoid.logs[FAILURE] = builder_unary(builder, OP_LOG_PHI, mirrored);
        sigmoid.logs[SUCCESS] = builder_unary(builder, OP_LOG_PHI, z);
    }
    return sigmoid;
}

static int one_minus_exp(Builder *builder, int exponent) {
    return builder_unary(builder, OP_NEGATE, builder_unary(builder, OP_EXPM1, exponent));
}

static Multilinear expand_exp(Expansion *expansion, int node, int exponent) {
    Sigmoid sigmoid = sigmoid_of(one_minus_exp(expansion->builder, exponent), node);
    sigmoid.logs[SUCCESS] = exponent;
    return with_sigmoid(expansion, sigmoid, node);
}

/* tanh z = 2 logistic(2z) - 1 */
static Multilinear expand_tanh(Expansion *expansion, int z) {
    Builder *builder = expansion->builder;
    int two = builder_constant(builder, 2);
    Multilinear half =
        expand(expansion, builder_unary(builder, OP_LOGISTIC, builder_binary(builder, OP_MULTIPLY, two, z)));
    return combined(builder, simplified_difference, combined(builder, simplified_product, half, plain(two)),
                    plain(builder_constant(builder, 1)));
}

static Multilinear expand_power(Expansion *expansion, int node, int base, int exponent) {
    Builder *builder = expansion->builder;
    Sigmoid inner;
    if (!sides_of(expansion, base, &inner) && builder->nodes[exponent].operation == OP_CONSTANT)
        return plain(node);
    int success = builder_binary(builder, OP_POWER, inner.sides[SUCCESS], exponent);
    int log_base = builder_unary(builder, OP_LOG1P, builder_unary(builder, OP_NEGATE, inner.sides[FAILURE]));
    int near_one = one_minus_exp(builder, builder_binary(builder, OP_MULTIPLY, exponent, log_base));
    int failure = if_under(builder, inner.sides[FAILURE], 0.9, near_one, one_minus(builder, success));
    return with_sigmoid(expansion, sigmoid_of(failure, success), node);
}

/* a / (a + b), which is logistic(log a - log b). */
static Multilinear expand_share(Expansion *expansion, int a, int b) {
    Builder *builder = expansion->builder;
    int one = builder_constant(builder, 1);
    Node left = builder->nodes[a], right = builder->nodes[b];
    if (a == one && right.operation == OP_EXP)
        return expand(expansion,
                      builder_unary(builder, OP_LOGISTIC, builder_unary(builder, OP_NEGATE, right.operands[0])));
    if (b == one && left.operation == OP_EXP)
        return expand(expansion, builder_unary(builder, OP_LOGISTIC, left.operands[0]));
    int total = builder_binary(builder, OP_ADD, a, b), share = builder_binary(builder, OP_DIVIDE, a, total);
    /* b / (a + b) would be NaN where b overflows. */
    int rest = builder_binary(builder, OP_DIVIDE, one,
                              builder_binary(builder, OP_ADD, one, builder_binary(builder, OP_DIVIDE, a, b)));
    return with_sigmoid(expansion, sigmoid_of(rest, share), share);
}

/* The node that `factor` multiplies to give `product`, or NONE. */
static int cofactor(Builder *builder, int product, int factor) {
    Node node = builder->nodes[product];
    if (builder_is_constant(builder, factor, 1))
        return product;
    if (product == factor)
        return builder_constant(builder, 1);
    for (int k = 0; node.operation == OP_MULTIPLY && k < 2; k++)
        if (node.operands[k] == factor)
            return node.operands[1 - k];
    return NONE;
}

static Multilinear expand_product(Expansion *expansion, int node, int a, int b) {
    Builder *builder = expansion->builder;
    Multilinear left = expand(expansion, a), right = expand(expansion, b);
    if (!(left.sigmoids & right.sigmoids))
        return combined(builder, simplified_product, left, right);
    /* It is not linear in a sigmoid that both hold, but 1 - ab = (1 - a) + a (1 - b). */
    Sigmoid of_a, of_b;
    sides_of(expansion, a, &of_a);
    sides_of(expansion, b, &of_b);
    int second_fails = builder_binary(builder, OP_MULTIPLY, of_a.sides[SUCCESS], of_b.sides[FAILURE]);
    Sigmoid both = sigmoid_of(builder_binary(builder, OP_ADD, of_a.sides[FAILURE], second_fails),
                              builder_binary(builder, OP_MULTIPLY, of_a.sides[SUCCESS], of_b.sides[SUCCESS]));
    return with_sigmoid(expansion, both, node);
}

static Multilinear expand_quotient(Expansion *expansion, int top, int bottom) {
    Builder *builder = expansion->builder;
    Node sum = builder->nodes[bottom];
    /* A term that the numerator holds is tried before a term of 1, which any numerator holds. */
    int first = sum.operation == OP_ADD && builder_is_constant(builder, sum.operands[0], 1);
    for (int k = 0; sum.operation == OP_ADD && k < 2; k++) {
        int a = sum.operands[k ^ first], b = sum.operands[1 ^ k ^ first], rest = cofactor(builder, top, a);
        if (rest == NONE)
            continue;
        Multilinear factor = expand(expansion, rest), share = expand_share(expansion, a, b);
        return combined(builder, simplified_product, factor.sigmoids & share.sigmoids ? plain(rest) : factor, share);
    }
    Multilinear inverse = plain(builder_binary(builder, OP_DIVIDE, builder_constant(builder, 1), bottom));
    return combined(builder, simplified_product, expand(expansion, top), inverse);
}

/* if, min or max: each side is chosen from that side of the two branches. */
static Multilinear expand_choice(Expansion *expansion, int node) {
    Builder *builder = expansion->builder;
    Node at = builder->nodes[node];
    const int *branches = at.operands + (at.operation == OP_IF);
    Sigmoid a, b, chosen = sigmoid_of(NONE, NONE);
    bool in_a = sides_of(expansion, branches[0], &a), in_b = sides_of(expansion, branches[1], &b);
    if (!in_a && !in_b)
        return plain(node);
    for (int side = 0; side < 2; side++) {
        bool greater = at.operation == (side == SUCCESS ? OP_MAX : OP_MIN);
        chosen.nears[side] = greater ? a.nears[side] && b.nears[side] : a.nears[side] || b.nears[side];
        if (at.operation == OP_IF)
            chosen.sides[side] = builder_apply(builder, OP_IF, at.operands[0], a.sides[side], b.sides[side]);
        else
            chosen.sides[side] = builder_binary(builder, greater ? OP_MAX : OP_MIN, a.sides[side], b.sides[side]);
    }
    return with_sigmoid(expansion, chosen, node);
}

static Multilinear expand_operation(Expansion *expansion, int node) {
    Builder *builder = expansion->builder;
    Node at = builder->nodes[node];
    int a = at.operands[0], b = at.operands[1];
    switch (at.operation) {
    case OP_ADD:
    case OP_SUBTRACT: {
        Multilinear left = expand(expansion, a), right = expand(expansion, b);
        return combined(builder, at.operation == OP_ADD ? simplified_sum : simplified_difference, left, right);
    }
    case OP_NEGATE: {
        Multilinear inner = expand(expansion, a);
        return combined(builder, simplified_difference, plain(builder_constant(builder, 0)), inner);
    }
    case OP_MULTIPLY:
        return expand_product(expansion, node, a, b);
    case OP_DIVIDE:
        return expand_quotient(expansion, a, b);
    case OP_POWER:
        return expand_power(expansion, node, a, b);
    case OP_PHI:
    case OP_LOGISTIC:
        return with_sigmoid(expansion, symmetric(builder, at.operation, a), node);
    case OP_TANH:
        return expand_tanh(expansion, a);
    case OP_EXP:
        return expand_exp(expansion, node, a);
    case OP_IF:
    case OP_MIN:
    case OP_MAX:
        return expand_choice(expansion, node);
    default:
        return plain(node);
    }
}

static Multilinear expand(Expansion *expansion, int node) {
    if (++*expansion->visits > MOST_VISITS)
        return plain(node);
    Multilinear linear = expand_operation(expansion, node);
    return linear.sigmoids ? linear : plain(node);
}

/* Tries the parameters at the ends of their ranges: all low, all high, and in scattered combinations. */
static bool may_near_zero(const Expansion *expansion, int node) {
    const Node *at = &expansion->builder->nodes[node];
    if (at->operation == OP_CONSTANT)
        return fabs(at->constant) < NEAR_ZERO;
    if (at->uses != USES_PARAMETERS)
        return true;
    Arena arena = {0};
    Graph graph = builder_extract(expansion->builder, &node, 1, &arena);
    bool near = false;
    for (int n = 0; n < graph.count; n++)
        near |= graph.nodes[n].operation == OP_PARAMETER && graph.nodes[n].index >= expansion->parameter_count;
    double *parameters = ARENA_NEW(&arena, double, expansion->parameter_count);
    double *values = ARENA_NEW(&arena, double, graph.count);
    for (uint64_t trial = 0; trial < 64 && !near; trial++) {
        uint64_t high = trial == 1 ? UINT64_MAX : trial * UINT64_C(0x9E3779B97F4A7C15);
        for (int p = 0; p < expansion->parameter_count; p++)
            parameters[p] = high >> p % 64 & 1 ? expansion->ranges[p].greatest : expansion->ranges[p].least;
        graph_evaluate(&graph, NULL, parameters, values);
        near = fabs(values[node]) < NEAR_ZERO;
    }
    arena_free(&arena);
    return near;
}

static bool side_nears_zero(const Expansion *expansion, const Multilinear *side) {
    for (unsigned c = 0; c < CORNERS; c++) {
        bool reached = (c & ~side->sigmoids) == 0;
        for (int s = 0; s < expansion->count; s++)
            if (side->sigmoids >> s & 1)
                reached &= expansion->sigmoids[s].nears[!(c >> s & 1)];
        if (reached && may_near_zero(expansion, side->corners[c]))
            return true;
    }
    return false;
}

static Multilinear complement_of(Builder *builder, Multilinear linear) {
    return combined(builder, simplified_difference, plain(builder_constant(builder, 1)), linear);
}

/* Weights that sum to 1 may do so only to rounding, which would then pass for a lapse rate. */
static Multilinear without_rounding(Builder *builder, Multilinear side) {
    for (int *corner = side.corners; corner < side.corners + CORNERS; corner++)
        if (builder->nodes[*corner].operation == OP_ADD)
            *corner = if_under(builder, builder_unary(builder, OP_ABS, *corner), 1e-15, builder_constant(builder, 0),
                               *corner);
    return side;
}

/* Sums over the ends of sigmoid `s` and those after it. */
static Side sum_corners(const Expansion *expansion, const Multilinear *linear, int s, unsigned corner) {
    Builder *builder = expansion->builder;
    int zero = builder_constant(builder, 0);
    if (s == expansion->count || s == MOST_SIGMOIDS)
        return (Side){linear->corners[corner], linear->corners[corner], zero};
    Side ends[2] = {sum_corners(expansion, linear, s + 1, corner),
                    sum_corners(expansion, linear, s + 1, corner | 1U << s)};
    if (ends[FAILURE].value == ends[SUCCESS].value)
        return ends[SUCCESS];
    const Sigmoid *sigmoid = &expansion->sigmoids[s];
    int value = zero;
    for (int end = 0; end < 2; end++)
        value =
            builder_binary(builder, OP_ADD, value, simplified_product(builder, ends[end].value, sigmoid->sides[end]));
    if (ends[FAILURE].value != zero && ends[SUCCESS].value != zero)
        return (Side){value, value, zero};
    int end = ends[SUCCESS].value != zero;
    Side side = {value, ends[end].factor, ends[end].log};
    if (sigmoid->logs[end] == NONE)
        side.factor = builder_binary(builder, OP_MULTIPLY, side.factor, sigmoid->sides[end]);
    else
        side.log = builder_binary(builder, OP_ADD, side.log, sigmoid->logs[end]);
    return side;
}

static bool is_bounded(const Expansion *expansion, const Multilinear *linear) {
    for (int s = 0; s < expansion->count; s++)
        if (linear->sigmoids >> s & 1 && !expansion->sigmoids[s].bounded)
            return false;
    return true;
}

static bool is_sum(const Expansion *expansion, Side side) {
    return side.factor == side.value && expansion->builder->nodes[side.value].operation == OP_ADD;
}

/* The terms of a sum are large, and cancel, where a "sigmoid" such as exp(x) is far outside [0, 1]. */
static Side side_of(const Expansion *expansion, const Multilinear *linear, int written) {
    Side side = sum_corners(expansion, linear, 0, 0);
    if (is_sum(expansion, side) && !is_bounded(expansion, linear))
        side.value = side.factor = if_under(expansion->builder, written, 1e-3, side.value, written);
    return side;
}

typedef struct {
    Side sides[2];
    bool nears[2], in_doubt; /* whether a tail is at stake */
} BothSides;

static bool has_phi(const Expansion *expansion) {
    for (int s = 0; s < expansion->count; s++)
        if (expansion->sigmoids[s].logs[FAILURE] != NONE)
            return true;
    return false;
}

static BothSides tails_of(Expansion *expansion, int p) {
    Builder *builder = expansion->builder;
    Multilinear success = expand(expansion, p), failure = complement_of(builder, success);
    int q = one_minus(builder, p), zero = builder_constant(builder, 0);
    BothSides tails = {.sides = {{q, q, zero}, {p, p, zero}},
                       .nears = {side_nears_zero(expansion, &failure), side_nears_zero(expansion, &success)}};
    if (!success.sigmoids)
        return tails;
    failure = without_rounding(builder, failure);
    if (tails.nears[FAILURE])
        tails.sides[FAILURE] = side_of(expansion, &failure, q);
    if (tails.nears[SUCCESS])
        tails.sides[SUCCESS] = side_of(expansion, &success, p);
    /* Phi underflows where a study may well go. */
    tails.in_doubt = tails.nears[FAILURE] || (tails.nears[SUCCESS] && (success.subtracts || has_phi(expansion)));
    return tails;
}

/* False if the node holds no sigmoid. */
static bool sides_of(const Expansion *outer, int node, Sigmoid *chance) {
    Expansion inner = *outer;
    inner.count = 0;
    BothSides tails = tails_of(&inner, node);
    *chance = sigmoid_of(tails.sides[FAILURE].value, tails.sides[SUCCESS].value);
    chance->nears[FAILURE] = tails.nears[FAILURE];
    chance->nears[SUCCESS] = tails.nears[SUCCESS];
    return inner.count > 0;
}

int chance_complement(Builder *builder, int p) {
    Expansion expansion = {builder, .visits = &(int){0}};
    return tails_of(&expansion, p).sides[FAILURE].value;
}

static bool never_negative(const Builder *builder, int node, int depth) {
    Node at = builder->nodes[node];
    if (at.operation == OP_ADD || at.operation == OP_MULTIPLY)
        return depth > 0 && never_negative(builder, at.operands[0], depth - 1) &&
               never_negative(builder, at.operands[1], depth - 1);
    return at.operation == OP_CONSTANT ? at.constant >= 0 : at.operation == OP_PHI || at.operation == OP_LOGISTIC;
}

/* A side that rounding alone takes below 0 is 0; one further below is NaN. */
static int log_of(Builder *builder, Side side) {
    int factor = side.factor;
    if (!never_negative(builder, factor, 2 * MOST_SIGMOIDS))
        factor = if_under(builder, factor, -1e-14, factor,
                          builder_binary(builder, OP_MAX, factor, builder_constant(builder, 0)));
    return builder_binary(builder, OP_ADD, builder_unary(builder, OP_LOG, factor), side.log);
}

int chance_log_odds(Builder *builder, int p, const Range *ranges, int parameter_count) {
    Expansion expansion = {builder, ranges, parameter_count, .visits = &(int){0}};
    BothSides tails = tails_of(&expansion, p);
    if (!tails.in_doubt)
        return NONE;
    Node success = builder->nodes[tails.sides[SUCCESS].value];
    if (success.operation == OP_LOGISTIC)
        return success.operands[0];
    int log_success = log_of(builder, tails.sides[SUCCESS]);
    return builder_binary(builder, OP_SUBTRACT, log_success, log_of(builder, tails.sides[FAILURE]));
}
