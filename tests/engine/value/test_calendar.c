/* Dates and timestamps against gmtime_r, timegm and strftime. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "tests/engine/value/samples.h"

static int64_t any_time(uint64_t *seed)
{
    return TIME_FIRST + (int64_t)random_below(seed, TIME_LAST - TIME_FIRST + 1);
}

static int ms_of(int64_t time)
{
    return (int)((time - TIME_FIRST) % 1000);
}

static struct tm fields_of(int64_t time)
{
    struct tm tm;
    gmtime_r(&(time_t){ (time - ms_of(time)) / 1000 }, &tm);
    return tm;
}

static int64_t time_of(struct tm tm)
{
    return timegm(&tm) * 1000;
}

static void spell(char *text, int64_t time)
{
    struct tm tm = fields_of(time);
    int length = sprintf(text, "%04d", tm.tm_year + 1900);
    length += (int)strftime(text + length, 20, "-%m-%d %H:%M:%S", &tm);
    sprintf(text + length, ".%03d", ms_of(time));
}

static void fields_agree_with_the_c_library(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    for (int i = 0; i < ROUNDS; i++) {
        int64_t time = any_time(&seed);
        struct tm tm = fields_of(time);
        char week[4];
        strftime(week, sizeof week, "%V", &tm);
        assert_int_equal(time_year(time), tm.tm_year + 1900);
        assert_int_equal(time_quarter(time), tm.tm_mon / 3 + 1);
        assert_int_equal(time_month(time), tm.tm_mon + 1);
        assert_int_equal(time_week(time), strtol(week, NULL, 10));
        assert_int_equal(time_day_of_year(time), tm.tm_yday + 1);
        assert_int_equal(time_day_of_month(time), tm.tm_mday);
        assert_int_equal(time_day_of_week(time), tm.tm_wday + 1);
        assert_int_equal(time_hour(time), tm.tm_hour);
        assert_int_equal(time_minute(time), tm.tm_min);
        assert_int_equal(time_second(time), tm.tm_sec);
        assert_int_equal(time_epoch(time) * 1000 + time_millisecond(time), time);
    }
}

static void timestamps_print_and_read_back(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    char text[64], room[VALUE_TEXT_MAX + 1];
    for (int i = 0; i < ROUNDS; i++) {
        int64_t time = any_time(&seed), found = 0;
        spell(text, time);
        assert_string_equal(PRINTED(print_timestamp, room, time, 3), text);
        check(parse_timestamp(fenced(text), 3, false, &found) && found == time, "%s", text);
        check(parse_timestamp(fenced(text), 0, false, &found) && found == time - ms_of(time),
              "%s to the second", text);
        text[10] = '\0';
        check(parse_date(fenced(text), &found), "%s", text);
        assert_string_equal(PRINTED(print_date, room, found), text);
    }
}

/* A text of this shape is a real time exactly when the C library spells that time the same. */
static void impossible_times_are_refused(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    char text[80], real[64];
    for (int i = 0; i < ROUNDS; i++) {
        struct tm tm = { .tm_year = any_between(&seed, 0, 125) * 4 - i % 2 };
        tm.tm_mon = any_between(&seed, -1, 12);
        tm.tm_mday = any_between(&seed, 0, 32);
        tm.tm_hour = any_between(&seed, 20, 24);
        tm.tm_min = any_between(&seed, 55, 60);
        tm.tm_sec = any_between(&seed, 55, 60);
        snprintf(text, sizeof text, "%04d-%02d-%02d %02d:%02d:%02d.000", tm.tm_year + 1900,
                 tm.tm_mon + 1, tm.tm_mday, tm.tm_hour, tm.tm_min, tm.tm_sec);
        spell(real, time_of(tm));
        int64_t found;
        check(parse_timestamp(fenced(text), 3, false, &found) == !strcmp(text, real), "%s", text);
    }
}

static void the_fast_parser_agrees_with_the_general_one(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    char text[64];
    for (int i = 0; i < ROUNDS; i++) {
        spell(text, any_time(&seed));
        text[any_between(&seed, 18, 23)] = '\0';
        maybe_spoil(&seed, text, "0369/:-. TZ\xb1");
        int64_t fast = 0, general = 0;
        bool good = parse_timestamp(fenced(text), i % 5, i % 2, &fast);
        check(good == parse_any_timestamp(fenced(text), i % 5, i % 2, &general) &&
                  (!good || fast == general),
              "'%s'", text);
    }
}

static void other_spellings_name_the_same_time(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "2013-01-02 05:00",          " 2013-1-2 5:0:0 ",       "2013-01-02T05:00:00Z",
        "2013-01-02 10:30:00+05:30", "2013-01-01 21:00:00-08", "2013-01-02 05:00:00.000000000",
    };
    struct tm tm = { .tm_year = 113, .tm_mday = 2, .tm_hour = 5 };
    int64_t found = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        check(parse_timestamp(fenced(texts[i]), 9, true, &found) && found == time_of(tm), "%s",
              texts[i]);
    assert_false(parse_timestamp(fenced("2013-01-02T05:00:00Z"), 3, false, &found));
    assert_false(parse_timestamp(fenced("2013-01-02 05:00:00.0001"), 6, false, &found));
    assert_true(parse_timestamp(fenced("2013-01-02 05:00:00.0001"), 3, false, &found));
}

static int64_t first_of_month(int year, int month)
{
    return time_of((struct tm){ .tm_year = year, .tm_mon = month, .tm_mday = 1 });
}

static void months_and_weeks_follow_the_calendar(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    for (int i = 0; i < ROUNDS; i++) {
        int64_t time = any_time(&seed), found = 0;
        struct tm tm = fields_of(time);
        int64_t clock = (time - TIME_FIRST) % MS_PER_DAY;
        assert_int_equal(time_floor(time, MS_PER_WEEK), time - clock - tm.tm_wday * MS_PER_DAY);
        assert_int_equal(time_floor_months(time, 3), first_of_month(tm.tm_year, tm.tm_mon / 3 * 3));
        assert_int_equal(time_ceil_months(time, 1),
                         first_of_month(tm.tm_year, tm.tm_mon + (tm.tm_mday > 1)));

        int months = any_between(&seed, -50, 50);
        int64_t day =
            first_of_month(tm.tm_year, tm.tm_mon + months) + (tm.tm_mday - 1) * MS_PER_DAY;
        int64_t last = first_of_month(tm.tm_year, tm.tm_mon + months + 1) - MS_PER_DAY;
        assert_true(time_add_months(time, months, &found));
        assert_int_equal(found, MIN(day, last) + clock);
        assert_false(time_add_months(time, INT64_C(1) << (22 + i % 41), &found));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_agree_with_the_c_library),
        cmocka_unit_test(timestamps_print_and_read_back),
        cmocka_unit_test(impossible_times_are_refused),
        cmocka_unit_test(the_fast_parser_agrees_with_the_general_one),
        cmocka_unit_test(other_spellings_name_the_same_time),
        cmocka_unit_test(months_and_weeks_follow_the_calendar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
