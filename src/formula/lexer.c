#include "formula/lexer.h"

#include "base/index.h"
#include "base/number.h"
#include "base/text.h"

/* A symbol stands before any that it starts with, and the last spelling of a kind is its usual one. */
static const struct {
    const char *text;
    TokenKind kind;
} symbols[] = {
    {"+", TOKEN_PLUS},           {UNICODE_MINUS, TOKEN_MINUS}, {"-", TOKEN_MINUS},       {"**", TOKEN_POWER},
    {"*", TOKEN_TIMES},          {"/", TOKEN_DIVIDE},          {"^", TOKEN_POWER},       {"(", TOKEN_OPEN},
    {")", TOKEN_CLOSE},          {",", TOKEN_COMMA},           {"<=", TOKEN_LESS_EQUAL}, {"<", TOKEN_LESS},
    {">=", TOKEN_GREATER_EQUAL}, {">", TOKEN_GREATER},         {"==", TOKEN_EQUAL},      {"!=", TOKEN_NOT_EQUAL},
};

static bool is_letter(char c) {
    return c == '_' || (lower_case(c) >= 'a' && lower_case(c) <= 'z');
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (is_letter(text[length]) || (length > 0 && is_digit(text[length])))
        length++;
    return length;
}

bool is_name(const char *text) {
    return *text && text[name_length(text)] == '\0';
}

Token token_at(const char *text) {
    while (space_length(text) > 0)
        text += space_length(text);
    if (*text == '\0')
        return (Token){.kind = TOKEN_END, .start = text};
    if (is_letter(*text))
        return (Token){.kind = TOKEN_NAME, .start = text, .length = name_length(text)};
    double number = 0;
    size_t length = number_scan(text, &number);
    if (length > 0)
        return (Token){TOKEN_NUMBER, text, length, number};
    for (size_t i = 0; i < LENGTH(symbols); i++)
        if (starts_with(text, symbols[i].text))
            return (Token){.kind = symbols[i].kind, .start = text, .length = strlen(symbols[i].text)};
    length = 1;
    while (length < 4 && ((unsigned char)text[length] & 0xC0) == 0x80)
        length++;
    return (Token){.kind = TOKEN_STRAY, .start = text, .length = length};
}

const char *token_symbol(TokenKind kind) {
    for (size_t i = LENGTH(symbols); i-- > 0;)
        if (symbols[i].kind == kind)
            return symbols[i].text;
    return "";
}
