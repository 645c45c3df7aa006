#include "engine/sql/source.h"

#include <iconv.h>
#include <stdio.h>

#include "engine/sql/bounds.h"
#include "engine/value/text.h"

enum { SHOWN_BEFORE = 100, SHOWN_AFTER = 60, SHOWN_BYTES = 600 };

#define SAVE_AS_UTF8 "save the job as UTF-8 text"

static bool starts(const struct source *source, uint32_t at, const char *text)
{
    size_t length = strlen(text);
    return source->file.length - at >= length && memcmp(source->file.bytes + at, text, length) == 0;
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

static void put(struct source *source, char byte, uint32_t at)
{
    buffer_append(&source->text, &byte, 1);
    buffer_append(&source->places, &at, sizeof at);
}

static int refuse_size(const struct source *source, uint32_t at)
{
    return refuse(source, at, "split it into smaller jobs", "the job is longer than %d bytes",
                  SQL_BYTES_MAX);
}

static const char *definition(const struct sql_input *input, struct str name)
{
    for (size_t i = input->definition_count; i-- > 0;) {
        const char *text = input->definitions[i];
        if (strcspn(text, "=") == name.length && text[name.length] == '=' &&
            memcmp(text, name.bytes, name.length) == 0)
            return text + name.length + 1;
    }
    return NULL;
}

static bool has_control(const char *start, const char *end)
{
    while (start < end && (unsigned char)*start >= ' ')
        start++;
    return start < end;
}

/* Between quotes, a quote in the value is doubled, so that the value arrives as it was given. */
static int substitute(struct source *source, const struct sql_input *input, char quote,
                      uint32_t *at)
{
    const char *start = source->file.bytes + *at + 2;
    const char *end = memchr(start, '}', MIN(source->file.length - *at - 2, SQL_NAME_MAX));
    if (!end || has_control(start, end))
        return refuse(source, *at, "write ${name}", "'${' has no '}'");
    int length = (int)(end - start);
    const char *value = definition(input, (struct str){ start, (size_t)length });
    if (!value)
        return refuse(source, *at, hint("give it a value with -D %.*s=VALUE", length, start).text,
                      "${%.*s} is not defined", length, start);
    for (; *value && source->text.length <= SQL_BYTES_MAX; value++) {
        put(source, *value, *at);
        if (*value == quote)
            put(source, quote, *at);
    }
    *at += (uint32_t)length + 3;
    return 0;
}

static int skip_comment(struct source *source, uint32_t *at)
{
    const char *bytes = source->file.bytes;
    put(source, ' ', *at);
    if (bytes[*at] == '-') {
        while (*at < source->file.length && !ends_line(bytes[*at]))
            ++*at;
        return 0;
    }
    if (starts(source, *at, "/*+"))
        return refuse(source, *at, "remove it, and put any options in the table's WITH clause",
                      "a query hint is not supported yet");
    const char *end = memmem(bytes + *at + 2, source->file.length - *at - 2, "*/", 2);
    if (!end)
        return refuse(source, *at, "end it with */", "this comment never ends");
    *at = (uint32_t)(end + 2 - bytes);
    return 0;
}

static int expand(struct source *source, const struct sql_input *input)
{
    char quote = 0;
    uint32_t at = 0;
    while (at < source->file.length) {
        char byte = source->file.bytes[at];
        if (starts(source, at, "${")) {
            TRY(substitute(source, input, quote, &at));
        } else if (!quote && (starts(source, at, "--") || starts(source, at, "/*"))) {
            TRY(skip_comment(source, &at));
        } else if (!byte) {
            return refuse(source, at, SAVE_AS_UTF8, "the job has a zero byte");
        } else {
            if (byte == quote)
                quote = 0;
            else if (!quote && (byte == '\'' || byte == '`'))
                quote = byte;
            put(source, byte, at++);
        }
        if (source->text.length > SQL_BYTES_MAX)
            return refuse_size(source, at);
    }
    put(source, '\0', at);
    TRY(buffer_check(&source->text));
    return buffer_check(&source->places);
}

/* A string in another encoding would silently match nothing. Comments may hold any bytes. */
static int check_encoding(const struct source *source)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    if ((intptr_t)converter == -1)
        return error_errno("cannot check that the job is UTF-8");
    char *rest = source->text.data;
    size_t left = source->text.length;
    bool more;
    do {
        char unused[1024], *out = unused;
        size_t room = sizeof unused;
        more = iconv(converter, &rest, &left, &out, &room) == (size_t)-1 && errno == E2BIG;
    } while (more);
    iconv_close(converter);
    return left ? refuse(source, source_place(source, rest), SAVE_AS_UTF8, "this is not UTF-8") : 0;
}

int source_open(struct source *source, const struct sql_input *input)
{
    *source = (struct source){ input->name, .file = { input->text ?: "", input->length } };
    if (starts(source, 0, "\xef\xbb\xbf"))
        source->file = (struct str){ source->file.bytes + 3, input->length - 3 };
    if (source->file.length > SQL_BYTES_MAX)
        return refuse_size(source, SQL_BYTES_MAX);
    TRY(expand(source, input));
    return check_encoding(source);
}

void source_close(struct source *source)
{
    buffer_free(&source->text);
    buffer_free(&source->places);
}

uint32_t source_place(const struct source *source, const char *byte)
{
    return ((const uint32_t *)(const void *)source->places.data)[byte - source->text.data];
}

static struct str line_before(const struct source *source, uint32_t at)
{
    struct str line = { source->file.bytes + at, 0 };
    while (line.length < at && !ends_line(line.bytes[-1]))
        line = (struct str){ line.bytes - 1, line.length + 1 };
    return line;
}

struct position {
    int line, column; /* from 1; a column is a character */
};

static struct position source_position(const struct source *source, uint32_t at)
{
    struct position position = { 1, (int)text_length(line_before(source, at)) + 1 };
    for (uint32_t i = 0; i < at; i++)
        position.line += ends_line(source->file.bytes[i]) && !starts(source, i, "\r\n");
    return position;
}

const char *source_describe(const struct source *source, uint32_t at, struct arena *arena)
{
    struct position position = source_position(source, at);
    return arena_printf(arena, "%s:%d:%d", source->name, position.line, position.column);
}

/* The line of a place, or the part of a long one around it, and how far along that the place is. */
static int show_line(const struct source *source, uint32_t at, char *shown)
{
    struct str before = line_before(source, at);
    struct str after = { source->file.bytes + at, 0 };
    while (at + after.length < source->file.length && !ends_line(after.bytes[after.length]))
        after.length++;
    if (text_length(before) > SHOWN_BEFORE)
        before = text_suffix(before, -SHOWN_BEFORE);
    after = text_prefix(after, SHOWN_AFTER);
    text_excerpt((struct str){ before.bytes, before.length + after.length }, shown, SHOWN_BYTES);
    return (int)text_length(before);
}

void source_report(const struct source *source, uint32_t at, const char *advice, const char *format,
                   ...)
{
    char message[SHOWN_BYTES], line[SHOWN_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    text_excerpt((struct str){ line, strlen(line) }, message, sizeof message - 1);

    struct position position = source_position(source, at);
    int caret = show_line(source, at, line);
    error_record(EINVAL, "%s:%d:%d: %s\n    %s\n    %*s^\nhint: %s", source->name, position.line,
                 position.column, message, line, caret, "", advice);
}
