#include "base/units.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"

#define LONGEST (365.0 * 24 * 3600 * NS_PER_SECOND)

/* strtod() would obey the locale of a program that has Weir in it. */
static const char *read_number(const char *at, double *number)
{
    double unit = 1;
    for (*number = 0; *at >= '0' && *at <= '9'; at++)
        *number = *number * 10 + (*at - '0');
    for (at += *at == '.'; *at >= '0' && *at <= '9'; at++)
        *number += (*at - '0') * (unit /= 10);
    return at;
}

int duration_parse(const char *text, int64_t *length)
{
    static const struct {
        const char *name;
        double length;
    } units[] = { { "us", 1e3 }, { "ms", 1e6 },   { "s", 1e9 },
                  { "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 } };
    double number;
    const char *unit = read_number(text, &number);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double nanoseconds = number * units[i].length + 0.5;
        if (strcmp(unit, units[i].name) == 0 && nanoseconds >= 1 && nanoseconds < LONGEST) {
            *length = (int64_t)nanoseconds;
            return 0;
        }
    }
    return error_set(EINVAL, "'%.40s' is not a time above zero such as 200ms, 1s, 5min or 1h",
                     text);
}

static const char SIZE_PREFIXES[] = "KMGT";

int size_parse(const char *text, uint64_t *bytes)
{
    double number;
    const char *unit = read_number(text, &number);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(SIZE_PREFIXES, *unit & ~0x20) : NULL;
    if (prefix) {
        number *= (double)(UINT64_C(1024) << 10 * (prefix - SIZE_PREFIXES));
        unit += 1 + (unit[1] == 'i');
    }
    unit += *unit == 'B' || *unit == 'b';
    if (*unit || number < 1 || number > 0x1p62)
        return error_set(EINVAL, "'%.40s' is not a size above zero such as 512M or 64GiB", text);
    *bytes = (uint64_t)number;
    return 0;
}

struct size_text size_text(uint64_t bytes)
{
    struct size_text size;
    int power = 0;
    while (SIZE_PREFIXES[power] && bytes >> 10 * (power + 1))
        power++;
    uint64_t tenths = (uint64_t)((double)bytes * 10 / (double)(UINT64_C(1) << 10 * power) + 0.5);
    char fraction[] = { tenths % 10 ? '.' : '\0', (char)('0' + tenths % 10), '\0' };
    if (power)
        snprintf(size.text, sizeof size.text, "%u%s %ciB", (unsigned)(tenths / 10), fraction,
                 SIZE_PREFIXES[power - 1]);
    else
        snprintf(size.text, sizeof size.text, "%u B", (unsigned)bytes);
    return size;
}
