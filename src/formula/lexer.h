/* Splits a formula into tokens. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_NAME,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_COMMA,
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_TIMES,
    TOKEN_DIVIDE,
    TOKEN_POWER,
    TOKEN_LESS,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER,
    TOKEN_GREATER_EQUAL,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_STRAY, /* one character that has no meaning in a formula */
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *start;
    size_t length;
    double number;
} Token;

/* The first token of a string, after any spaces. */
Token token_at(const char *text);

/* How an operator is usually written. */
const char *token_symbol(TokenKind kind);

/* Is the whole string one name? */
bool is_name(const char *text);
