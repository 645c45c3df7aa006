/* Type names. */
#include "engine/sql/parser.h"
#include "engine/value/decimal.h"

static const struct named_type {
    const char *words;
    enum type_kind kind;
    bool padded;
} named_types[] = {
    { "STRING", TYPE_STRING, false },
    { "INT", TYPE_INT, false },
    { "BIGINT", TYPE_BIGINT, false },
    { "DOUBLE PRECISION", TYPE_DOUBLE, false },
    { "DOUBLE", TYPE_DOUBLE, false },
    { "DECIMAL", TYPE_DECIMAL, false },
    { "BOOLEAN", TYPE_BOOLEAN, false },
    { "TIMESTAMP", TYPE_TIMESTAMP, false },
    { "TIMESTAMP_LTZ", TYPE_TIMESTAMP_LTZ, false },
    { "DATE", TYPE_DATE, false },
    { "FLOAT", TYPE_FLOAT, false },
    { "TINYINT", TYPE_TINYINT, false },
    { "SMALLINT", TYPE_SMALLINT, false },
    { "INTEGER", TYPE_INT, false },
    { "NUMERIC", TYPE_DECIMAL, false },
    { "DEC", TYPE_DECIMAL, false },
    { "VARCHAR", TYPE_STRING, false },
    { "CHARACTER VARYING", TYPE_STRING, false },
    { "CHARACTER", TYPE_STRING, true },
    { "CHAR", TYPE_STRING, true },
};

static int parse_decimal_bounds(struct parser *p, struct type *type)
{
    int precision = 10, scale = 0;
    if (parser_take(p, "(")) {
        TRY(parser_bound(p, "precision", 1, DECIMAL_DIGITS_MAX, &precision));
        if (parser_take(p, ","))
            TRY(parser_bound(p, "scale", 0, precision, &scale));
        TRY(parser_expect(p, ")"));
    }
    type->precision = (uint8_t)precision;
    type->scale = (uint8_t)scale;
    return 0;
}

static int parse_timestamp_bounds(struct parser *p, struct type *type)
{
    int precision = 6;
    if (parser_take(p, "(")) {
        TRY(parser_bound(p, "precision", 0, 9, &precision));
        TRY(parser_expect(p, ")"));
    }
    type->precision = (uint8_t)precision;
    if (parser_at(p, "WITH TIME ZONE"))
        return refuse_unsupported(p->script, p->next, "TIMESTAMP WITH TIME ZONE",
                                  "use TIMESTAMP_LTZ(3), which reads offsets and keeps UTC");
    if (parser_take(p, "WITH LOCAL TIME ZONE"))
        type->kind = TYPE_TIMESTAMP_LTZ;
    else
        parser_take(p, "WITHOUT TIME ZONE");
    return 0;
}

static int parse_length(struct parser *p, struct ast_type *type)
{
    type->length = type->padded;
    if (!parser_take(p, "("))
        return 0;
    TRY(parser_bound(p, "length", 1, type->padded ? SQL_STRING_LENGTH_MAX : INT32_MAX,
                     &type->length));
    /* That is how Flink spells STRING. */
    if (type->length == INT32_MAX)
        type->length = 0;
    return parser_expect(p, ")");
}

static int refuse_type(const struct parser *p)
{
    TRY(unsupported(p->script, p->next, AS_TYPE));
    if (p->next->kind != TOKEN_WORD)
        return parser_unexpected(p, "a type");
    struct guess guess = { .wanted = p->next->text };
    for (size_t i = 0; i < COUNT_OF(named_types); i++)
        guess_offer(&guess, named_types[i].words);
    return refuse(p->script, p->next->at, guess_hint(&guess, "types").text, "unknown type '%s'",
                  p->next->text);
}

int parse_type(struct parser *p, struct ast_type *out)
{
    const struct named_type *named = named_types;
    while (!parser_take(p, named->words))
        if (++named == named_types + COUNT_OF(named_types))
            return refuse_type(p);
    *out = (struct ast_type){ .type.kind = named->kind, .padded = named->padded };
    if (named->kind == TYPE_DECIMAL)
        return parse_decimal_bounds(p, &out->type);
    if (type_is_timestamp(out->type))
        return parse_timestamp_bounds(p, &out->type);
    return named->kind == TYPE_STRING ? parse_length(p, out) : 0;
}
