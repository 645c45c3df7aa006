/* Integers and floating point, to and from text, against the C library. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "engine/value/digits.h"
#include "tests/engine/value/samples.h"

/* Those beside the digits in ASCII, and those whose low bits look like a digit or a point. */
#define SPOILERS "/:.-+e0\xb5\xae"

static void check_int(const char *text, int bits)
{
    char *end;
    errno = 0;
    int64_t wanted = strtoll(text, &end, 10), found = 0, most = INT64_MAX >> (64 - bits);
    bool good = end > text && !*end && !errno && wanted <= most && wanted >= -most - 1;
    check(parse_int(fenced(text), bits, &found) == good, "'%s' in %d bits", text, bits);
    check(!good || found == wanted, "'%s' gave %" PRId64, text, found);
}

static void integers_read_and_print_as_in_the_c_library(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    char text[VALUE_TEXT_MAX], room[VALUE_TEXT_MAX + 1];
    for (int i = 0; i < ROUNDS; i++) {
        int64_t value = any_int(&seed);
        snprintf(text, sizeof text, "%" PRId64, value);
        assert_string_equal(PRINTED(print_int, room, value), text);
        maybe_spoil(&seed, text, SPOILERS);
        check_int(text, 8 << i % 4);
    }
}

static void integers_end_where_their_type_does(void **state)
{
    (void)state;
    char room[VALUE_TEXT_MAX + 1];
    for (int bits = 8; bits <= 64; bits *= 2) {
        int128 edge = (int128)1 << (bits - 1);
        for (int step = -1; step <= 1; step++) {
            check_int(PRINTED(print_decimal, room, edge + step, 0), bits);
            check_int(PRINTED(print_decimal, room, -edge + step, 0), bits);
        }
    }
    check_int("", 64);
    check_int("-", 64);
    check_int("000000000000000000000000000007", 8);
}

static void check_real(const char *text)
{
    char *end;
    double wanted = strtod(text, &end), found = 0;
    float wanted_float = strtof(text, NULL), found_float = 0;
    bool whole = end > text && !*end;
    bool good = parse_double(fenced(text), &found);
    check(good == (whole && isfinite(wanted)), "'%s' as DOUBLE", text);
    check(!good || double_compare(found, wanted) == 0, "'%s' gave %a", text, found);
    good = parse_float(fenced(text), &found_float);
    check(good == (whole && isfinite(wanted_float)), "'%s' as FLOAT", text);
    check(!good || double_compare(found_float, wanted_float) == 0, "'%s' gave %a", text,
          found_float);
}

static void reals_read_as_strtod_reads_them(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    char text[128];
    for (int i = 0; i < ROUNDS; i++) {
        int64_t whole = any_int(&seed) >> i % 5 * 12, fraction = any_int(&seed) >> i % 7 * 9;
        int length = snprintf(text, sizeof text, "%" PRId64 ".%" PRId64, whole,
                              fraction < 0 ? ~fraction : fraction);
        if (i % 3 == 0)
            snprintf(text + length, 8, "E%d", any_between(&seed, -350, 320));
        maybe_spoil(&seed, text, SPOILERS);
        check_real(text);
    }
}

static void a_far_digit_breaks_a_tie(void **state)
{
    (void)state;
    char text[1000];
    for (int last = 0; last <= 1; last++) {
        snprintf(text, sizeof text, "9007199254740993.%0900d", last);
        check_real(text);
    }
    check_real("1e99999999999999999999");
    check_real("1e-99999999999999999999");
    check_real("-0");
    check_real(".");
}

static double read_as(bool single, const char *text)
{
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

/* Neither neighbour with a digit less may read back. */
static void check_shortest(double value, bool single)
{
    char room[VALUE_TEXT_MAX + 1];
    const char *text = single ? PRINTED(print_float, room, (float)value, PLAIN_IN_OUTPUT)
                              : PRINTED(print_double, room, value, PLAIN_IN_OUTPUT);
    check(double_compare(read_as(single, text), value) == 0, "%a printed as %s", value, text);
    if (!isfinite(value) || value == 0)
        return;
    struct digits digits = single ? digits_of_float((float)value) : digits_of_double(value);
    for (uint64_t up = 0; up <= 1; up++) {
        snprintf(room, sizeof room, "%" PRIu64 "e%d", digits.value / 10 + up, digits.exponent + 1);
        check(read_as(single, room) != fabs(value), "%a has the shorter form %s", value, room);
    }
}

static void reals_print_the_fewest_digits_that_read_back(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    for (int i = 0; i < ROUNDS; i++) {
        double value = (double)any_int(&seed);
        value = i % 2 ? ldexp(value, any_between(&seed, -100, 10)) : value / pow(10, i % 23);
        if (i % 16 == 0)
            value = ldexp(value, any_between(&seed, -1100, 1000));
        check_shortest(value, false);
        check_shortest((float)value, true);
    }
    for (int power = DBL_MIN_EXP - DBL_MANT_DIG; power <= DBL_MAX_EXP; power++) {
        check_shortest(ldexp(1, power), false);
        check_shortest(ldexpf(1, power), true);
    }
}

static void very_large_and_small_reals_get_an_exponent(void **state)
{
    (void)state;
    static const char *const texts[] = { "0.0",    "-0.0",    "0.001", "9.9E-4",   "120.0",
                                         "1.0E16", "-1.5E20", "NaN",   "Infinity", "-Infinity" };
    char room[VALUE_TEXT_MAX + 1];
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        double value = 0;
        assert_true(parse_double(fenced(texts[i]), &value));
        assert_string_equal(PRINTED(print_double, room, value, PLAIN_IN_OUTPUT), texts[i]);
    }
    assert_string_equal(PRINTED(print_double, room, 9999999, PLAIN_IN_CAST), "9999999.0");
    assert_string_equal(PRINTED(print_double, room, 1e7, PLAIN_IN_CAST), "1.0E7");
}

/* Most of these halves lie just below or just above the double that holds them. */
static void reals_round_as_they_print(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    for (int i = 0; i < ROUNDS; i++) {
        int thousandths = any_between(&seed, 0, 999999), sign = i % 2 ? 1 : -1;
        int hundredths = sign * ((thousandths + 5) / 10);
        double value = sign * thousandths / 1e3;
        int128 exact = 0;
        check(double_round(value, 2) == hundredths / 1e2, "%.3f as DOUBLE", value);
        check(float_round((float)value, 2) == hundredths / 1e2F, "%.3f as FLOAT", value);
        check(double_to_decimal(value, 6, 2, &exact) && exact == hundredths, "%.3f", value);
    }
    assert_true(double_round(1e300, INT64_MAX) == 1e300 && double_round(1e300, INT64_MIN) == 0);
}

static void check_wide(bool good, int64_t found, int128 wanted, int bits)
{
    int128 edge = (int128)1 << (bits - 1);
    assert_int_equal(good, wanted >= -edge && wanted < edge);
    assert_true(!good || found == wanted);
}

static void integer_arithmetic_notices_every_overflow(void **state)
{
    (void)state;
    for (int bits = 8; bits <= 64; bits *= 2) {
        int64_t most = INT64_MAX >> (64 - bits), out = 0;
        const int64_t values[] = { -most - 1, -most, -2, -1, 1, 2, most / 2, most / 2 + 1, most };
        for (size_t i = 0; i < COUNT_OF(values) * COUNT_OF(values); i++) {
            int64_t a = values[i / COUNT_OF(values)], b = values[i % COUNT_OF(values)];
            bool good = int_add(a, b, bits, &out);
            check_wide(good, out, (int128)a + b, bits);
            good = int_subtract(a, b, bits, &out);
            check_wide(good, out, (int128)a - b, bits);
            good = int_multiply(a, b, bits, &out);
            check_wide(good, out, (int128)a * b, bits);
            good = int_divide(a, b, bits, &out);
            check_wide(good, out, (int128)a / b, bits);
            assert_true(int_remainder(a, b) == (int128)a % b);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_read_and_print_as_in_the_c_library),
        cmocka_unit_test(integers_end_where_their_type_does),
        cmocka_unit_test(reals_read_as_strtod_reads_them),
        cmocka_unit_test(a_far_digit_breaks_a_tie),
        cmocka_unit_test(reals_print_the_fewest_digits_that_read_back),
        cmocka_unit_test(very_large_and_small_reals_get_an_exponent),
        cmocka_unit_test(reals_round_as_they_print),
        cmocka_unit_test(integer_arithmetic_notices_every_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
