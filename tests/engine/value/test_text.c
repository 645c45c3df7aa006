/* String functions against the C library's wide characters. */
#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#include "tests/engine/value/samples.h"

enum { LENGTH_MAX = 7 };

struct sample {
    wchar_t wide[LENGTH_MAX + 1];
    char bytes[4 * LENGTH_MAX + 1];
};

static struct sample sample_of(const wchar_t *wide, size_t length)
{
    struct sample sample = { 0 };
    wcsncpy(sample.wide, wide, length);
    wcstombs(sample.bytes, sample.wide, sizeof sample.bytes);
    return sample;
}

static struct sample any_sample(uint64_t *seed, const wchar_t *letters)
{
    wchar_t wide[LENGTH_MAX + 1] = { 0 };
    for (size_t i = 0; i < LENGTH_MAX; i++)
        wide[i] = letters[random_below(seed, wcslen(letters))];
    return sample_of(wide, random_below(seed, LENGTH_MAX + 1));
}

static void check_text(struct str found, struct sample wanted)
{
    check(str_equal(found, str_of(wanted.bytes)), "wanted '%s', found '%.*s'", wanted.bytes,
          (int)found.length, found.bytes);
}

static void positions_count_characters(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    for (int i = 0; i < ROUNDS; i++) {
        struct sample text = any_sample(&seed, L"aé€😀");
        int length = (int)wcslen(text.wide), start = any_between(&seed, -9, 9);
        int count = any_between(&seed, 0, LENGTH_MAX);
        int skipped = start < 0 ? length + start : MAX(start - 1, 0);
        struct str found;
        assert_int_equal(text_length(fenced(text.bytes)), length);
        assert_true(text_substring(fenced(text.bytes), start, count, &found));
        check_text(found, sample_of(skipped < 0 || skipped > length ? L"" : text.wide + skipped,
                                    (size_t)count));
    }
}

static void trimming_removes_any_of_a_set(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    for (int i = 0; i < ROUNDS; i++) {
        struct sample text = any_sample(&seed, L"aéè€"), set = any_sample(&seed, L"aé€ ");
        const wchar_t *start = text.wide + wcsspn(text.wide, set.wide);
        size_t length = wcslen(start);
        while (length && wcschr(set.wide, start[length - 1]))
            length--;
        check_text(text_trim(fenced(text.bytes), str_of(set.bytes)), sample_of(start, length));
    }
}

/* Tries every way to share the text among the wildcards. The escape is '!'. */
static bool matches(const wchar_t *text, const wchar_t *pattern)
{
    if (!*pattern)
        return !*text;
    if (*pattern == '!' && pattern[1] && wcschr(L"%_!", pattern[1]))
        return *text == pattern[1] && matches(text + 1, pattern + 2);
    if (*pattern == '%')
        return matches(text, pattern + 1) || (*text && matches(text + 1, pattern));
    return *text && (*pattern == '_' || *pattern == *text) && matches(text + 1, pattern + 1);
}

static void like_agrees_with_a_full_search(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    for (int i = 0; i < ROUNDS; i++) {
        struct sample text = any_sample(&seed, L"aaéé%!"), pattern = any_sample(&seed, L"aé%%_!");
        check(text_like(fenced(text.bytes), str_of(pattern.bytes), STR("!")) ==
                  matches(text.wide, pattern.wide),
              "'%s' LIKE '%s'", text.bytes, pattern.bytes);
    }
}

/* A letter outside the alphabets that are covered may stay as it is, but must not turn wrong. */
static void case_changes_agree_with_the_c_library(void **state)
{
    (void)state;
    struct arena arena = { 0 };
    for (wchar_t code = 1; code < 0x800; code++) {
        struct sample letter = sample_of(&code, 1);
        struct str text = str_of(letter.bytes), upper, lower;
        bool covered = code < 0x80 || (code >= 0xc0 && code < 0x130) ||
                       (code >= 0x386 && code < 0x3cf) || (code >= 0x400 && code < 0x460);
        assert_true(text_upper(&arena, text, &upper));
        assert_true(text_lower(&arena, text, &lower));
        if (code == L'ß')
            check_text(upper, sample_of(L"SS", 2));
        else if (covered || !str_equal(upper, text))
            check_text(upper, sample_of(&(wchar_t){ (wchar_t)towupper(code) }, 1));
        if (covered || !str_equal(lower, text))
            check_text(lower, sample_of(&(wchar_t){ (wchar_t)towlower(code) }, 1));
    }
    arena_free(&arena);
}

static void an_excerpt_is_one_line_of_whole_characters(void **state)
{
    (void)state;
    char out[8];
    text_excerpt(STR("a\n\033b"), out, sizeof out);
    assert_string_equal(out, "a  b");
    text_excerpt(STR("€€€"), out, sizeof out);
    assert_string_equal(out, "€...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(positions_count_characters),
        cmocka_unit_test(trimming_removes_any_of_a_set),
        cmocka_unit_test(like_agrees_with_a_full_search),
        cmocka_unit_test(case_changes_agree_with_the_c_library),
        cmocka_unit_test(an_excerpt_is_one_line_of_whole_characters),
    };
    return setlocale(LC_CTYPE, "C.UTF-8") ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
