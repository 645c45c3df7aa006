#include "engine/sql/options.h"

#include <inttypes.h>

#include "engine/sql/word.h"
#include "engine/value/parse.h"

int options_open(struct options *options, struct planner *p, const struct ast_statement *statement)
{
    const struct ast_option *list = statement->table.options;
    *options = (struct options){ p, statement->name, .list = list };
    for (const struct ast_option *option = list; option; option = option->next)
        for (const struct ast_option *earlier = list; earlier != option; earlier = earlier->next)
            if (strcmp(earlier->key->text, option->key->text) == 0)
                return refuse(p->script, option->key->at, "keep one of them",
                              "the option '%s' is given twice", option->key->text);
    return 0;
}

void options_close(struct options *options)
{
    buffer_free(&options->absent);
}

const struct token *option_take(struct options *options, const char *key)
{
    bool *taken = options->taken;
    for (const struct ast_option *option = options->list; option; option = option->next, taken++) {
        if (strcmp(option->key->text, key) == 0) {
            *taken = true;
            return option->value;
        }
    }
    buffer_append(&options->absent, key, strlen(key) + 1);
    return NULL;
}

int option_require(struct options *options, const char *key, const struct token **value)
{
    const struct script *script = options->planner->script;
    if ((*value = option_take(options, key)))
        return 0;
    const bool *taken = options->taken;
    for (const struct ast_option *option = options->list; option; option = option->next) {
        struct guess guess = { .wanted = option->key->text };
        guess_offer(&guess, key);
        /* The key of one field is close to that of the next, so those get no guess. */
        if (!*taken++ && guess.best && !strchr(key, '.'))
            return refuse(script, option->key->at, guess_hint(&guess, "options").text,
                          "unknown option '%s'", option->key->text);
    }
    return refuse(script, options->table->at, hint("add '%s' = '...' to WITH (...)", key).text,
                  "the table '%s' needs the option '%s'", options->table->text, key);
}

int option_choice(struct options *options, const char *key, const char *const *choices, int *out)
{
    const struct token *value = option_take(options, key);
    if (!value)
        return 0;
    struct guess guess = { .wanted = value->text };
    for (int i = 0; choices[i]; i++) {
        if (word_equal(value->text, choices[i])) {
            *out = i;
            return 0;
        }
        guess_offer(&guess, choices[i]);
    }
    return refuse(options->planner->script, value->at, guess_hint(&guess, "choices").text,
                  "'%s' = '%s' is not supported", key, value->text);
}

int option_flag(struct options *options, const char *key, bool *out)
{
    int choice = *out;
    TRY(option_choice(options, key, (const char *[]){ "false", "true", NULL }, &choice));
    *out = choice;
    return 0;
}

int option_int(struct options *options, const char *key, int64_t least, int64_t most, int64_t *out)
{
    const struct token *value = option_take(options, key);
    if (value && (!parse_any_int(token_str(value), 64, out) || *out < least || *out > most))
        return option_refuse(
            options, key, value,
            hint("write a whole number from %" PRId64 " to %" PRId64, least, most).text);
    return 0;
}

int option_real(struct options *options, const char *key, double least, double most, double *out)
{
    const struct token *value = option_take(options, key);
    if (value && !(parse_any_double(token_str(value), out) && *out >= least && *out <= most))
        return option_refuse(options, key, value,
                             hint("write a number from %g to %g", least, most).text);
    return 0;
}

int options_finish(const struct options *options, const char *connector)
{
    const struct ast_option *option = options->list;
    for (const bool *taken = options->taken; option && *taken; taken++)
        option = option->next;
    if (!option)
        return 0;
    struct guess guess = { .wanted = option->key->text };
    const struct buffer *absent = &options->absent;
    for (size_t at = 0; at < absent->length; at += strlen(absent->data + at) + 1)
        guess_offer(&guess, absent->data + at);
    return refuse(options->planner->script, option->key->at,
                  guess_hint(&guess, "other options").text,
                  "the option '%s' is unknown, or not supported, for this %s table",
                  option->key->text, connector);
}
