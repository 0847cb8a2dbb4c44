#include "formula/syntax.h"

#include <math.h>

#include "base/number.h"

/* Each parsing function returns a term's number, or -1 after an error. */
typedef struct {
    const char *text;
    Place place;
    Error *error;
    Token token;
    Term *terms;
    size_t count, capacity;
    int brackets, signs, powers; /* how many of each are open */
} Parser;

static int parse_chain(Parser *parser, TermKind kind);
static int parse_signed(Parser *parser);

static void advance(Parser *parser) {
    parser->token = token_at(parser->token.start + parser->token.length);
}

static int add_term(Parser *parser, TermKind kind, int first) {
    parser->terms = reserve(parser->terms, &parser->capacity, parser->count + 1, sizeof(Term));
    parser->terms[parser->count] = (Term){.kind = kind, .first = first, .next = -1};
    return (int)parser->count++;
}

static int refuse(Parser *parser, const char *cause) {
    fail_at(parser->error, parser->place, "in '%s': %s", excerpt(parser->text).text, cause);
    return -1;
}

static const char *advice(const Parser *parser, bool after_value) {
    const Token *token = &parser->token;
    if (token->kind == TOKEN_COMMA && token->start > parser->text && is_digit(token->start[-1]) &&
        is_digit(token->start[1]))
        return "; write a number with no comma, as in 1000 or 0.5";
    if (*token->start == '&' || *token->start == '|' || starts_with(token->start, "and ") ||
        starts_with(token->start, "or "))
        return "; join conditions with * for 'and', or with max() for 'or'";
    if (after_value && (token->kind == TOKEN_NAME || token->kind == TOKEN_OPEN || token->kind == TOKEN_NUMBER))
        return "; an operator such as * is missing, or a number has a space in it";
    if (token->kind != TOKEN_STRAY)
        return "";
    if ((unsigned char)*token->start >= 0x80)
        return "; this character is not ASCII, and may have been pasted: type it again";
    switch (*token->start) {
    case '=':
        return "; write == to compare, and give arguments in order, without their names";
    case '[':
        return "; a formula has round brackets only";
    case '%':
        return "; write 50% as 0.5";
    case '#':
        return "; a comment needs a space before the #";
    case ':':
        return "; a key needs a space after its colon";
    default:
        return "";
    }
}

static int unexpected(Parser *parser, bool after_value) {
    const Token *token = &parser->token;
    if (token->kind == TOKEN_END)
        return refuse(parser, after_value ? "a closing bracket is missing" : "a value is missing at the end");
    refuse(parser, "unexpected ");
    error_append(parser->error, "'%s'", excerpt_of(token->start, token->length).text);
    if (strlen(parser->text) >= sizeof(Excerpt))
        error_append(parser->error, " at character %zu", (size_t)(token->start - parser->text) + 1);
    error_append(parser->error, "%s", advice(parser, after_value));
    return -1;
}

/* Steps over the token that opens a level. */
static bool descend(Parser *parser, int *depth) {
    advance(parser);
    if (++*depth <= MAX_NESTING)
        return true;
    refuse(parser, "the formula is nested too deeply");
    return error_append(parser->error, " (the limit is %d levels)", MAX_NESTING);
}

static int close_bracket(Parser *parser, int term) {
    if (term < 0)
        return -1;
    if (parser->token.kind != TOKEN_CLOSE)
        return unexpected(parser, true);
    parser->brackets--;
    advance(parser);
    return term;
}

static int parse_arguments(Parser *parser, int call) {
    for (int last = -1; last < 0 ? parser->token.kind != TOKEN_CLOSE : parser->token.kind == TOKEN_COMMA;) {
        if (last >= 0)
            advance(parser);
        int argument = parse_chain(parser, TERM_COMPARISON);
        if (argument < 0)
            return -1;
        if (last < 0)
            parser->terms[call].first = argument;
        else
            parser->terms[last].next = argument;
        parser->terms[call].count++;
        last = argument;
    }
    return call;
}

static int parse_call(Parser *parser, Token name) {
    const Callee *callee = callee_find(name.start, name.length, parser->place, parser->error);
    if (!callee || !descend(parser, &parser->brackets))
        return -1;
    int call = add_term(parser, TERM_CALL, -1);
    parser->terms[call].callee = callee;
    if (close_bracket(parser, parse_arguments(parser, call)) < 0)
        return -1;
    int count = parser->terms[call].count;
    if (count >= callee->least && count <= callee->most)
        return call;
    refuse(parser, callee->name);
    error_append(parser->error, "(%s) takes %s%d argument%s, not %d", callee->signature,
                 callee->most > callee->least ? "at least " : "", callee->least, callee->least != 1 ? "s" : "", count);
    return -1;
}

static int parse_number(Parser *parser) {
    Token token = parser->token;
    if (!isfinite(token.number))
        return refuse(parser, "a number is too large");
    /* choice(1,000, 2,000) would otherwise have four values. */
    if (token.start - parser->text >= 2 && token.start[-1] == ',' && is_digit(token.start[-2]) &&
        token.start[0] == '0' && is_digit(token.start[1]))
        return refuse(parser, "write a number with no comma, as in 1000 or 0.05");
    advance(parser);
    int term = add_term(parser, TERM_NUMBER, -1);
    parser->terms[term].number = token.number;
    return term;
}

static int parse_value(Parser *parser) {
    Token token = parser->token;
    if (token.kind == TOKEN_NUMBER)
        return parse_number(parser);
    if (token.kind == TOKEN_OPEN)
        return descend(parser, &parser->brackets) ? close_bracket(parser, parse_chain(parser, TERM_COMPARISON)) : -1;
    if (token.kind != TOKEN_NAME)
        return unexpected(parser, false);
    advance(parser);
    if (parser->token.kind == TOKEN_OPEN)
        return parse_call(parser, token);
    int term = add_term(parser, TERM_NAME, -1);
    parser->terms[term].name = token.start;
    parser->terms[term].count = (int)token.length;
    return term;
}

static int parse_power(Parser *parser) {
    int base = parse_value(parser);
    if (base < 0 || parser->token.kind != TOKEN_POWER)
        return base;
    int exponent = descend(parser, &parser->powers) ? parse_signed(parser) : -1;
    if (exponent < 0)
        return -1;
    parser->powers--;
    parser->terms[base].next = exponent;
    parser->terms[exponent].joint = TOKEN_POWER;
    return add_term(parser, TERM_POWER, base);
}

static int parse_signed(Parser *parser) {
    TokenKind sign = parser->token.kind;
    if (sign != TOKEN_MINUS && sign != TOKEN_PLUS)
        return parse_power(parser);
    int operand = descend(parser, &parser->signs) ? parse_signed(parser) : -1;
    parser->signs--;
    return operand < 0 || sign == TOKEN_PLUS ? operand : add_term(parser, TERM_NEGATION, operand);
}

static bool joins(TermKind kind, TokenKind token) {
    if (kind == TERM_COMPARISON)
        return token >= TOKEN_LESS && token <= TOKEN_NOT_EQUAL;
    if (kind == TERM_SUM)
        return token == TOKEN_PLUS || token == TOKEN_MINUS;
    return token == TOKEN_TIMES || token == TOKEN_DIVIDE;
}

static int parse_operand(Parser *parser, TermKind kind) {
    return kind == TERM_PRODUCT ? parse_signed(parser) : parse_chain(parser, kind + 1);
}

/* A comparison, sum or product, or just its one operand. */
static int parse_chain(Parser *parser, TermKind kind) {
    int first = parse_operand(parser, kind), last = first;
    while (last >= 0 && joins(kind, parser->token.kind)) {
        if (kind == TERM_COMPARISON && last != first)
            return refuse(parser, "comparisons cannot be chained; write (a < b) * (b < c)");
        TokenKind joint = parser->token.kind;
        advance(parser);
        int operand = parse_operand(parser, kind);
        if (operand < 0)
            return -1;
        parser->terms[operand].joint = joint;
        parser->terms[last].next = operand;
        last = operand;
    }
    return last == first ? first : add_term(parser, kind, first);
}

bool formula_parse(const char *text, Place place, Arena *arena, Formula *formula, Error *error) {
    Parser parser = {.text = text, .place = place, .error = error, .token = token_at(text)};
    int root = parse_chain(&parser, TERM_COMPARISON);
    if (root >= 0 && parser.token.kind != TOKEN_END)
        root = unexpected(&parser, true);
    *formula = (Formula){text, place, arena_adopt(arena, parser.terms), (int)parser.count, root};
    return root >= 0;
}

bool formula_has_role(const Formula *formula, Role role) {
    for (int term = 0; term < formula->count; term++)
        if (formula_callee(formula, term) && formula_callee(formula, term)->role == role)
            return true;
    return false;
}

static void write_operand(const Formula *formula, int term, bool bracketed, Text *text) {
    text_add(text, bracketed ? "(" : "");
    formula_write(formula, term, text);
    text_add(text, bracketed ? ")" : "");
}

static bool needs_brackets(TermKind parent, TermKind operand, bool first) {
    if (parent == TERM_POWER)
        return first ? operand <= TERM_POWER : operand < TERM_NEGATION;
    return operand < parent || (operand == parent && (!first || parent == TERM_COMPARISON));
}

void formula_write(const Formula *formula, int term, Text *text) {
    const Term *terms = formula->terms, *parent = &terms[term];
    if (parent->kind == TERM_NUMBER) {
        text_add(text, number_text(parent->number).text);
    } else if (parent->kind == TERM_NAME) {
        text_add_bytes(text, parent->name, (size_t)parent->count);
    } else if (parent->kind == TERM_CALL) {
        text_add(text, parent->callee->name);
        text_add(text, "(");
        for (int i = parent->first; i >= 0; i = terms[i].next) {
            text_add(text, i == parent->first ? "" : ", ");
            formula_write(formula, i, text);
        }
        text_add(text, ")");
    } else {
        const char *space = parent->kind <= TERM_SUM ? " " : "";
        text_add(text, parent->kind == TERM_NEGATION ? "-" : "");
        for (int i = parent->first; i >= 0; i = terms[i].next) {
            if (i != parent->first) {
                text_add(text, space);
                text_add(text, token_symbol(terms[i].joint));
                text_add(text, space);
            }
            write_operand(formula, i, needs_brackets(parent->kind, terms[i].kind, i == parent->first), text);
        }
    }
}
