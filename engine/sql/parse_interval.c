/* INTERVAL '1' HOUR, INTERVAL '1 02:30' DAY TO MINUTE, and the units of time. */
#include "engine/sql/parser.h"
#include "engine/value/calendar.h"
#include "engine/value/scan.h"

static const struct unit {
    const char *name, *plural;
    int64_t length;
    enum ast_kind kind;
    char separator; /* that joins it to the unit above in one literal, or 0 */
} units[] = {
    { "QUARTER", "QUARTERS", 3, AST_MONTHS, 0 },
    { "YEAR", "YEARS", 12, AST_MONTHS, 0 },
    { "MONTH", "MONTHS", 1, AST_MONTHS, '-' },
    { "WEEK", "WEEKS", MS_PER_WEEK, AST_INTERVAL, 0 },
    { "DAY", "DAYS", MS_PER_DAY, AST_INTERVAL, 0 },
    { "HOUR", "HOURS", MS_PER_HOUR, AST_INTERVAL, ' ' },
    { "MINUTE", "MINUTES", MS_PER_MINUTE, AST_INTERVAL, ':' },
    { "SECOND", "SECONDS", MS_PER_SECOND, AST_INTERVAL, ':' },
    { "MILLISECOND", "MILLISECONDS", 1, AST_INTERVAL, 0 },
};

/* A precision after the unit, as in DAY(3), limits nothing here. */
static int take_unit(struct parser *p, const struct unit **out)
{
    int precision;
    for (*out = units; *out < units + COUNT_OF(units); ++*out) {
        if (!parser_take(p, (*out)->name) && !parser_take(p, (*out)->plural))
            continue;
        if (!parser_take(p, "("))
            return 0;
        do
            TRY(parser_bound(p, "precision", 0, 9, &precision));
        while (parser_take(p, ","));
        return parser_expect(p, ")");
    }
    struct guess guess = { .wanted = p->next->text };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        guess_offer(&guess, units[i].name);
    return refuse(p->script, p->next->at,
                  p->next->kind == TOKEN_WORD ? guess_hint(&guess, "units").text
                                              : "write INTERVAL '5' MINUTE",
                  "expected a unit of time");
}

int parse_unit(struct parser *p, struct ast_expr **out)
{
    const struct token *first = p->next;
    const struct unit *unit;
    TRY(take_unit(p, &unit));
    TRY(parser_node(p, unit->kind, first, out));
    (*out)->count = unit->length;
    return 0;
}

/* Digits beyond the third must be zeros. */
static bool read_milliseconds(struct str *text, int64_t *total)
{
    struct str digits = scan_digits(text);
    int worth = 100;
    for (size_t i = 0; i < digits.length; i++, worth /= 10) {
        if (!worth && digits.bytes[i] != '0')
            return false;
        *total += (int64_t)worth * (digits.bytes[i] - '0');
    }
    return true;
}

static bool read_fields(struct str text, const struct unit *from, const struct unit *to,
                        int64_t *total)
{
    text = scan_trim(text);
    bool minus = scan_minus(&text);
    for (const struct unit *unit = from; unit <= to; unit++) {
        if (unit > from && (!unit->separator || !scan_byte(&text, unit->separator)))
            return false;
        int64_t limit = (unit > from ? unit[-1].length : INT64_C(1) << 52) / unit->length;
        struct str digits = scan_digits(&text);
        int64_t field = scan_value(digits, limit);
        if (!digits.length || field == limit)
            return false;
        *total += field * unit->length;
    }
    if (to->length == MS_PER_SECOND && scan_byte(&text, '.') && !read_milliseconds(&text, total))
        return false;
    *total = minus ? -*total : *total;
    return from <= to && !text.length;
}

int parse_interval(struct parser *p, struct ast_expr **out)
{
    const struct token *first = p->next++;
    bool minus = !parser_take(p, "+") && parser_take(p, "-");
    const struct token *value = p->next;
    if (value->kind == TOKEN_NUMBER)
        p->next++;
    else
        TRY(parser_string(p, &value));
    const struct unit *from, *to;
    TRY(take_unit(p, &from));
    to = from;
    if (parser_take(p, "TO"))
        TRY(take_unit(p, &to));
    int64_t count = 0;
    if (!read_fields((struct str){ value->text, strlen(value->text) }, from, to, &count))
        return refuse(p->script, value->at,
                      "write INTERVAL '5' MINUTE, INTERVAL '0.25' SECOND or INTERVAL '1 02:30' DAY "
                      "TO MINUTE; time is kept in milliseconds",
                      "cannot read '%s' as an interval of this unit", value->text);
    TRY(parser_node(p, from->kind, first, out));
    (*out)->count = minus ? -count : count;
    return 0;
}
