/*
 * Decimals against fractions of 128-bit integers. Operands are then padded with zeros after the
 * point, which keeps their values and sends them down the paths for wide numbers.
 */
#include <stdio.h>

#include "tests/engine/value/samples.h"

static int128 ten_to(int power)
{
    return power ? 10 * ten_to(power - 1) : 1;
}

/* With halves away from zero. */
static int128 rounded_quotient(int128 a, int128 b)
{
    int128 rest = a % b;
    bool away = 2 * MAX(rest, -rest) >= MAX(b, -b);
    return a / b + (away ? (a < 0) == (b < 0) ? 1 : -1 : 0);
}

/* Up to 10 digits, of which up to 6 follow the point. */
static struct decimal any_decimal(uint64_t *seed)
{
    int64_t value = any_int(seed) >> 31;
    return DECIMAL(value, any_between(seed, 0, 6));
}

static struct decimal padded(uint64_t *seed, struct decimal d)
{
    int zeros = random_below(seed, 2) ? any_between(seed, 0, 28) : 0;
    return DECIMAL(d.value * ten_to(zeros), d.scale + zeros);
}

static struct spelt {
    char text[VALUE_TEXT_MAX + 1];
} spelt(struct decimal d)
{
    struct spelt out;
    *print_decimal(out.text, d.value, d.scale) = '\0';
    return out;
}

static void check_result(bool good, int128 found, int128 wanted, int precision, const char *what)
{
    check(good == (MAX(wanted, -wanted) < ten_to(precision)), "%s in %d digits", what, precision);
    check(!good || found == wanted, "%s gave %s", what, spelt(DECIMAL(found, 0)).text);
}

static void check_arithmetic(uint64_t *seed, struct decimal a, struct decimal b)
{
    int128 x = a.value * ten_to(b.scale), y = b.value * ten_to(a.scale);
    int128 unit = ten_to(a.scale + b.scale);
    const struct {
        char symbol;
        bool (*apply)(struct decimal a, struct decimal b, int precision, int scale, int128 *out);
        int128 numerator, denominator;
    } cases[] = {
        { '+', decimal_add, x + y, unit },
        { '-', decimal_subtract, x - y, unit },
        { '*', decimal_multiply, a.value * b.value, unit },
        { '/', decimal_divide, x, y },
        { '%', decimal_remainder, x % y, unit },
    };
    a = padded(seed, a);
    b = padded(seed, b);
    assert_int_equal(decimal_compare(a, b), (x > y) - (x < y));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int scale = any_between(seed, 0, 17), precision = any_between(seed, scale + 1, 38);
        int128 wanted = rounded_quotient(cases[i].numerator * ten_to(scale), cases[i].denominator);
        int128 found = 0;
        char what[160];
        snprintf(what, sizeof what, "%s %c %s to %d places", spelt(a).text, cases[i].symbol,
                 spelt(b).text, scale);
        bool good = cases[i].apply(a, b, precision, scale, &found);
        check_result(good, found, wanted, precision, what);
    }
}

static void arithmetic_is_exact_and_rounds_once(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    for (int i = 0; i < ROUNDS; i++) {
        struct decimal a = any_decimal(&seed), b = any_decimal(&seed);
        if (b.value)
            check_arithmetic(&seed, a, b);
    }
}

static void the_widest_operands_overflow_without_wrapping(void **state)
{
    (void)state;
    int128 most = ten_to(38) - 1, out = 0;
    assert_false(decimal_add(DECIMAL(most, 0), DECIMAL(most, 0), 38, 0, &out));
    assert_false(decimal_multiply(DECIMAL(most, 0), DECIMAL(-most, 0), 38, 0, &out));
    assert_false(decimal_divide(DECIMAL(most, 0), DECIMAL(1, 38), 38, 6, &out));
    assert_true(decimal_multiply(DECIMAL(most, 38), DECIMAL(most, 38), 38, 38, &out));
    assert_true(out == most - 1);
    assert_true(decimal_compare(DECIMAL(-most, 0), DECIMAL(-most, 38)) < 0);
}

static void text_reads_back_at_any_scale(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    for (int i = 0; i < ROUNDS; i++) {
        struct decimal d = any_decimal(&seed);
        struct decimal wide = padded(&seed, d);
        struct spelt text = spelt(wide);
        int scale = any_between(&seed, 0, 20), precision = any_between(&seed, scale + 1, 38);
        int128 wanted = rounded_quotient(d.value * ten_to(scale), ten_to(d.scale)), found = 0;
        bool good = parse_decimal(fenced(text.text), precision, scale, &found);
        check_result(good, found, wanted, precision, text.text);
        check(decimal_to_double(wide.value, wide.scale) == strtod(text.text, NULL) &&
                  decimal_to_float(wide.value, wide.scale) == strtof(text.text, NULL),
              "%s as floating point", text.text);
    }
}

static void an_exponent_is_read_and_a_separator_is_not(void **state)
{
    (void)state;
    static const char *const bad[] = { "", ".", "-", "1,5", "1.2.3", "1 000", "1e", "NaN", "1e40" };
    int128 out = 0;
    assert_true(parse_decimal(fenced(" +1.25E+2 "), 5, 2, &out) && out == 12500);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        check(!parse_decimal(fenced(bad[i]), 38, 2, &out), "'%s' was read", bad[i]);
}

static void a_sum_may_pass_128_bits_on_the_way(void **state)
{
    (void)state;
    enum { COUNT = 1000 };
    int128 most = ten_to(38) - 1, out = 0;
    struct wide up = { 0 }, down = { 0 };
    for (int i = 0; i < COUNT; i++) {
        wide_add(&up, most);
        wide_add(&down, 7 - most);
    }
    assert_false(wide_divide(&up, 1, 0, 38, &out));
    assert_true(wide_divide(&down, COUNT, 0, 38, &out) && out == 7 - most);
    wide_merge(&up, &down);
    assert_true(wide_divide(&up, 6, 4, 38, &out));
    assert_true(out == rounded_quotient(ten_to(4) * 7 * COUNT, 6));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_is_exact_and_rounds_once),
        cmocka_unit_test(the_widest_operands_overflow_without_wrapping),
        cmocka_unit_test(text_reads_back_at_any_scale),
        cmocka_unit_test(an_exponent_is_read_and_a_separator_is_not),
        cmocka_unit_test(a_sum_may_pass_128_bits_on_the_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
