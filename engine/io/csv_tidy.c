#include "engine/io/csv_tidy.h"

#include "engine/runtime/pipeline.h"
#include "engine/value/text.h"

/* Places are in the text as it was given. What lies from `settled` on has not moved yet. */
struct tidy {
    struct csv_untidy in;
    const uint32_t *candidate; /* the next delimiter or newline, quoted or not */
    uint32_t *out;
    uint32_t at, settled, dropped;
};

/* Removes `count` bytes, by moving the bytes before them up to those that are kept. */
static void drop(struct tidy *t, uint32_t at, uint32_t count)
{
    if (t->dropped && at > t->settled)
        memmove(t->in.text + t->settled - t->dropped, t->in.text + t->settled, at - t->settled);
    t->dropped += count;
    t->settled = at + count;
}

/* Removes the quotes of the field at t->at, and moves past the closing one. */
static int unquote(struct tidy *t, uint32_t field)
{
    const char *text = t->in.text;
    drop(t, t->at, 1);
    do {
        const char *quote = memchr(text + t->at + 1, t->in.dialect.quote, t->in.length - t->at - 1);
        if (!quote)
            return error_set(ERROR_BAD_ROW, "column %u: its quote is never closed", field + 1);
        t->at = (uint32_t)(quote - text) + 1;
        drop(t, t->at - 1, 1);
    } while (text[t->at] == t->in.dialect.quote);
    while (*t->candidate < t->at)
        t->candidate++;
    return 0;
}

static int refuse_after_quote(const struct tidy *t, uint32_t field, uint32_t end)
{
    char shown[32];
    text_excerpt((struct str){ t->in.text + t->at, end - t->at }, shown, sizeof shown);
    return error_set(ERROR_BAD_ROW,
                     "column %u: '%s' follows its closing quote; write a quote inside quotes "
                     "twice, or check 'csv.field-delimiter'",
                     field + 1, shown);
}

/* Returns whether the field was the last of its row. */
static int take_field(struct tidy *t, uint32_t field)
{
    const char *text = t->in.text;
    bool quoted = t->in.dialect.quote && text[t->at] == t->in.dialect.quote;
    if (quoted)
        TRY(unquote(t, field));
    uint32_t end = *t->candidate++, kept = end;
    bool last = text[end] == '\n';
    while (kept > t->at && ((last && text[kept - 1] == '\r') || (quoted && text[kept - 1] == ' ')))
        kept--;
    if (t->in.valid < end)
        return error_set(ERROR_BAD_ROW, "column %u is not UTF-8 text; save the file as UTF-8",
                         field + 1);
    if (quoted && kept > t->at)
        return refuse_after_quote(t, field, kept);
    if (kept < end)
        drop(t, kept, end - kept);
    *t->out++ = end - t->dropped;
    t->at = end + 1;
    return last;
}

static int refuse_field_count(struct tidy *t, uint32_t found, uint32_t expected)
{
    drop(t, t->at, 0);
    uint32_t start = t->out[-1 - (ptrdiff_t)found] + 1;
    char shown[64];
    text_excerpt((struct str){ t->in.text + start, t->out[-1] - start }, shown, sizeof shown);
    return error_set(ERROR_BAD_ROW, "the row has %u column%s instead of %u: '%s'%s", found,
                     found == 1 ? "" : "s", expected, shown,
                     found == 1 ? "; if it uses another separator, set 'csv.field-delimiter'" : "");
}

static int take_row(struct tidy *t, uint32_t *fields)
{
    uint32_t found = 0;
    for (int last = false; !last;) {
        last = take_field(t, found++);
        TRY(last);
    }
    if (!*fields)
        *fields = found;
    return found == *fields ? 0 : refuse_field_count(t, found, *fields);
}

/* Also takes a line of nothing but spaces, or the Ctrl-Z with which DOS ends a file. */
static bool skip_blank_line(struct tidy *t)
{
    const char *text = t->in.text;
    uint32_t end = *t->candidate;
    if (text[end] != '\n' || t->at + strspn(text + t->at, " \r\032") < end)
        return false;
    drop(t, t->at, end + 1 - t->at);
    t->at = end + 1;
    t->candidate++;
    return true;
}

int csv_tidy(struct csv_index *index, const struct csv_untidy *input)
{
    struct tidy t = { *input, input->ends, input->ends, 0, 0, 0 };
    int result = 0;
    while (result == 0 && t.at < input->length) {
        if (skip_blank_line(&t))
            continue;
        buffer_append(&index->starts, &t.at, sizeof t.at);
        result = take_row(&t, &index->batch.fields);
        index->rows += result == 0;
    }
    drop(&t, t.at > t.settled ? t.at : t.settled, 0);
    if (buffer_check(&index->starts) == 0)
        return result;
    index->rows = index->starts.length = 0;
    return error_code();
}
