/*
 * The scalar functions. To add one, write it in engine/value and give it a signature. It needs a
 * form only if its type follows its arguments', or if some of them may be left out.
 */
#include "engine/sql/call.h"
#include "engine/value/calendar.h"
#include "engine/value/decimal.h"
#include "engine/value/text.h"

#define RESULT(name)        \
    {                       \
        .kind = TYPE_##name \
    }
#define RESULT_TIME(name)                             \
    {                                                 \
        .kind = TYPE_##name, .precision = TIME_DIGITS \
    }

const struct signature signatures[] = {
    { { "CHAR_LENGTH", "text_length", CALL_PLAIN }, "S", RESULT(INT) },
    { { "CONCAT", "text_concat", CALL_ALLOCATES }, "SS", RESULT(STRING) },
    { { "LIKE", "text_like", CALL_PLAIN }, "SSS", RESULT(BOOLEAN) },
    { { "LOWER", "text_lower", CALL_ALLOCATES }, "S", RESULT(STRING) },
    { { "UPPER", "text_upper", CALL_ALLOCATES }, "S", RESULT(STRING) },
    { { "SUBSTRING", "text_suffix", CALL_PLAIN }, "SI", RESULT(STRING) },
    { { "SUBSTRING", "text_substring", CALL_OR_NULL }, "SII", RESULT(STRING) },
    { { "TRIM", "text_trim", CALL_PLAIN }, "SS", RESULT(STRING) },
    { { "TRIM LEADING", "text_trim_start", CALL_PLAIN }, "SS", RESULT(STRING) },
    { { "TRIM TRAILING", "text_trim_end", CALL_PLAIN }, "SS", RESULT(STRING) },

    { { "TO_TIMESTAMP", "text_to_timestamp", CALL_OR_NULL }, "S", RESULT_TIME(TIMESTAMP) },
    { { "TO_TIMESTAMP_LTZ", "time_from_int", CALL_OR_NULL }, "II", RESULT_TIME(TIMESTAMP_LTZ) },
    { { "TO_TIMESTAMP_LTZ", "time_from_double", CALL_OR_NULL }, "NI", RESULT_TIME(TIMESTAMP_LTZ) },
    { { "YEAR", "time_year", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { "QUARTER", "time_quarter", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { "MONTH", "time_month", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { "WEEK", "time_week", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { "DAYOFYEAR", "time_day_of_year", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { "DAYOFMONTH", "time_day_of_month", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { "DAYOFWEEK", "time_day_of_week", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { "HOUR", "time_hour", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { "MINUTE", "time_minute", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { "SECOND", "time_second", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { "MILLISECOND", "time_millisecond", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { "EPOCH", "time_epoch", CALL_PLAIN }, "T", RESULT(BIGINT) },
    { { 0 }, NULL, { 0 } },
};

/* Calls the signature of the same name with other arguments. */
static struct expr *call_with(const struct call *call, struct expr **args, int count)
{
    for (int i = 0; i < count; i++)
        if (!args[i])
            return NULL;
    return call_signature(&(struct call){ call->site, call->name, args, .count = count });
}

static struct expr *synonym_of(struct call *call, const char *name)
{
    call->name = name;
    return call_signature(call);
}

static struct expr *character_length(struct call *call)
{
    return synonym_of(call, "CHAR_LENGTH");
}

static struct expr *substr(struct call *call)
{
    return synonym_of(call, "SUBSTRING");
}

static struct expr *concat(struct call *call)
{
    struct expr *joined = call->args[0];
    for (int i = 0; i < call->count; i++)
        if (call->args[i]->type.kind != TYPE_STRING && call->args[i]->type.kind != TYPE_NULL)
            return call_mismatch(call, "it joins strings; use CAST(x AS STRING)");
    call->name = "CONCAT";
    for (int i = 1; i < call->count; i++)
        joined = call_with(call, ARGS(joined, call->args[i]));
    return joined;
}

static struct expr *like(struct call *call)
{
    struct expr *escape = call->count == 3 ? call->args[2] : build_string(&call->site, "\\");
    if (escape && (escape->kind != EXPR_LITERAL || escape->type.kind != TYPE_STRING ||
                   text_length(escape->string) != 1))
        return site_refuse(&call->site, "write, for example, ESCAPE '!'",
                           "ESCAPE takes one character in quotes");
    return call_with(call, ARGS(call->args[0], call->args[1], escape));
}

static struct expr *trim(struct call *call)
{
    struct expr *set = call->count == 2 ? call->args[0] : build_string(&call->site, " ");
    return call_with(call, ARGS(call->args[call->count - 1], set));
}

static struct expr *to_timestamp(struct call *call)
{
    if (call->count == 2)
        return site_refuse(&call->site, "without one it reads yyyy-MM-dd HH:mm:ss.SSS",
                           "TO_TIMESTAMP with a format is not supported yet");
    return call_signature(call);
}

static bool is_int_literal(const struct expr *expr)
{
    return expr->kind == EXPR_LITERAL && type_is_integer(expr->type);
}

static struct expr *to_timestamp_ltz(struct call *call)
{
    struct expr *unit = call->count == 2 ? call->args[1] : build_int(&call->site, TIME_DIGITS);
    if (unit && (!is_int_literal(unit) || (unit->exact != 0 && unit->exact != TIME_DIGITS)))
        return site_refuse(&call->site, "write 0 for seconds, or 3 for milliseconds",
                           "the second argument of TO_TIMESTAMP_LTZ must be 0 or 3");
    return call_with(call, ARGS(call->args[0], unit));
}

/* Checks that the first argument is a number, and gives a bare NULL a type. */
static struct expr *number_argument(struct call *call)
{
    struct expr *arg = call->args[0];
    if (arg->type.kind == TYPE_NULL)
        return coerce(call->site.planner, arg, TYPE(INT));
    return type_is_numeric(arg->type) ? arg : call_mismatch(call, "it takes a number");
}

static struct expr *absolute(struct call *call)
{
    static const struct function of_int = { "ABS", "int_abs", CALL_CHECKED };
    static const struct function of_decimal = { "ABS", "decimal_abs", CALL_PLAIN };
    static const struct function of_double = { "ABS", "__builtin_fabs", CALL_PLAIN };
    const struct site *site = &call->site;
    struct expr *arg = number_argument(call);
    if (!arg)
        return NULL;
    if (type_is_integer(arg->type))
        return build_call(site, &of_int, arg->type,
                          ARGS(arg, build_int(site, type_bits(arg->type))));
    return build_call(site, type_is_floating(arg->type) ? &of_double : &of_decimal, arg->type,
                      ARGS(arg));
}

static struct expr *round_decimal(const struct site *site, struct expr *arg, struct expr *places)
{
    static const struct function of_decimal = { "ROUND", "decimal_round", CALL_CHECKED };
    struct type type = arg->type;
    if (!is_int_literal(places))
        return site_refuse(site, "write a number, or CAST the value to DOUBLE",
                           "ROUND of a DECIMAL needs a constant number of places");
    if (places->exact >= type.scale)
        return arg;
    type.scale = (uint8_t)MAX(places->exact, 0);
    type.precision = MIN(type.precision - arg->type.scale + 1 + type.scale, DECIMAL_DIGITS_MAX);
    return build_call(
        site, &of_decimal, type,
        ARGS(arg, places, build_int(site, arg->type.scale), build_int(site, type.precision)));
}

static struct expr *round_number(struct call *call)
{
    static const struct function of_int = { "ROUND", "int_round", CALL_CHECKED };
    static const struct function of_float = { "ROUND", "float_round", CALL_PLAIN };
    static const struct function of_double = { "ROUND", "double_round", CALL_PLAIN };
    const struct site *site = &call->site;
    struct expr *arg = number_argument(call);
    struct expr *places = call->count == 2 ? call->args[1] : build_int(site, 0);
    if (!arg || !places)
        return NULL;
    if (places->type.kind == TYPE_NULL)
        return build_null(site, arg->type);
    if (!type_is_integer(places->type))
        return call_mismatch(call, "the number of places is an integer");
    if (arg->type.kind == TYPE_DECIMAL)
        return round_decimal(site, arg, places);
    if (type_is_integer(arg->type))
        return build_call(site, &of_int, arg->type,
                          ARGS(arg, places, build_int(site, type_bits(arg->type))));
    return build_call(site, arg->type.kind == TYPE_FLOAT ? &of_float : &of_double, arg->type,
                      ARGS(arg, places));
}

/* FLOOR or CEIL. */
struct direction {
    struct function of_decimal, of_double, to_unit, to_months;
};

static struct expr *move_time(struct call *call, const struct direction *direction)
{
    struct planner *p = call->site.planner;
    struct expr *time = call->args[0];
    if (!type_is_time(time->type))
        return call_mismatch(call, "only a date or a timestamp goes with TO");
    struct type type = type_is_timestamp(time->type) ? time->type : TYPE(TIMESTAMP);
    const struct function *function = call->months ? &direction->to_months : &direction->to_unit;
    return coerce(
        p, build_call(&call->site, function, type, ARGS(coerce(p, time, type), call->args[1])),
        time->type);
}

static struct expr *move(struct call *call, const struct direction *direction)
{
    const struct site *site = &call->site;
    if (call->count == 2)
        return move_time(call, direction);
    if (call->months || type_is_time(call->args[0]->type))
        return call_mismatch(call, hint("write, for example, %s(t TO HOUR)", call->name).text);
    struct expr *arg = number_argument(call);
    if (!arg || type_is_integer(arg->type))
        return arg;
    if (type_is_floating(arg->type))
        return build_call(site, &direction->of_double, arg->type, ARGS(arg));
    struct type type = { TYPE_DECIMAL, .precision = arg->type.precision };
    return build_call(site, &direction->of_decimal, type,
                      ARGS(arg, build_int(site, arg->type.scale)));
}

static struct expr *move_down(struct call *call)
{
    static const struct direction down = {
        { "FLOOR", "decimal_floor", CALL_PLAIN },
        { "FLOOR", "double_floor", CALL_PLAIN },
        { "FLOOR", "time_floor", CALL_PLAIN },
        { "FLOOR", "time_floor_months", CALL_PLAIN },
    };
    return move(call, &down);
}

static struct expr *move_up(struct call *call)
{
    static const struct direction up = {
        { "CEIL", "decimal_ceil", CALL_PLAIN },
        { "CEIL", "double_ceil", CALL_PLAIN },
        { "CEIL", "time_ceil", CALL_PLAIN },
        { "CEIL", "time_ceil_months", CALL_PLAIN },
    };
    return move(call, &up);
}

const struct form function_forms[] = {
    { "||", 2, 2, concat, EXPR_CALL },
    { "CONCAT", 1, SQL_DEPTH_MAX, concat, EXPR_CALL },
    { "CHARACTER_LENGTH", 1, 1, character_length, EXPR_CALL },
    { "SUBSTR", 2, 3, substr, EXPR_CALL },
    { "LIKE", 2, 3, like, EXPR_CALL },
    { "TRIM", 1, 2, trim, EXPR_CALL },
    { "TRIM LEADING", 1, 2, trim, EXPR_CALL },
    { "TRIM TRAILING", 1, 2, trim, EXPR_CALL },
    { "TO_TIMESTAMP", 1, 2, to_timestamp, EXPR_CALL },
    { "TO_TIMESTAMP_LTZ", 1, 2, to_timestamp_ltz, EXPR_CALL },
    { "ABS", 1, 1, absolute, EXPR_CALL },
    { "ROUND", 1, 2, round_number, EXPR_CALL },
    { "FLOOR", 1, 2, move_down, EXPR_CALL },
    { "CEIL", 1, 2, move_up, EXPR_CALL },
    { "CEILING", 1, 2, move_up, EXPR_CALL },
    { 0 },
};
