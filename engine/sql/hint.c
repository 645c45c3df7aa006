#include "engine/sql/hint.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "engine/sql/word.h"

enum { COMPARED_MAX = 64, LIST_MAX = 160 };

struct hint hint(const char *format, ...)
{
    struct hint made;
    va_list args;
    va_start(args, format);
    vsnprintf(made.text, sizeof made.text, format, args);
    va_end(args);
    return made;
}

/* How many letters must be added, dropped, changed or swapped, whatever their case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    unsigned char cost[COMPARED_MAX + 1][COMPARED_MAX + 1] = { { 0 } };
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int best = MAX(i, j);
            if (i && j) {
                int changed = cost[i - 1][j - 1] + (word_upper(a[i - 1]) != word_upper(b[j - 1]));
                best = MIN(changed, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && word_upper(a[i - 1]) == word_upper(b[j - 2]) &&
                word_upper(a[i - 2]) == word_upper(b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

static void list(struct hint *known, const char *name)
{
    size_t length = strlen(known->text);
    if (length && known->text[length - 1] == '.')
        return;
    snprintf(known->text + length, sizeof known->text - length, "%s%.*s", length ? ", " : "",
             LIST_MAX, length + strlen(name) > LIST_MAX ? "..." : name);
}

void guess_offer(struct guess *guess, const char *name)
{
    int length = (int)strnlen(guess->wanted, COMPARED_MAX);
    int distance = edit_distance(guess->wanted, length, name, (int)strnlen(name, COMPARED_MAX));
    if (distance <= MIN((length + 1) / 3, 4) && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
    list(&guess->known, name);
}

struct hint guess_hint(const struct guess *guess, const char *things)
{
    if (guess->best && word_equal(guess->best, guess->wanted))
        return hint("did you mean '%s'? Upper and lower case differ", guess->best);
    if (guess->best)
        return hint("did you mean '%s'?", guess->best);
    if (guess->known.text[0])
        return hint("the %s are %s", things, guess->known.text);
    return hint("there are no %s here", things);
}
