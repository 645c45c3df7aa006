/*
 * Stored format: a change to any value that this file computes orphans existing state.
 *
 * A stream is named by one hash for its rows and one for each column. A reference to a column
 * hashes as what the column holds, so a projection that only renames or reorders leaves no trace.
 */
#include <endian.h>
#include <xxhash.h>

#include "engine/plan/plan.h"

struct stream {
    uint64_t rows;
    uint64_t columns[PLAN_COLUMNS_MAX];
};

static void add(uint64_t *hash, uint64_t word)
{
    word = htole64(word);
    *hash = XXH64(&word, sizeof word, *hash);
}

static void add_bytes(uint64_t *hash, const char *bytes, size_t length)
{
    add(hash, XXH64(bytes, length, 0));
}

static void add_text(uint64_t *hash, const char *text)
{
    add(hash, text != NULL);
    if (text)
        add_bytes(hash, text, strlen(text));
}

static void add_real(uint64_t *hash, double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    add(hash, bits);
}

/* NOT NULL counts, because it decides how a value is laid out in state. */
static void add_type(uint64_t *hash, struct type type)
{
    add(hash, type.kind);
    add(hash, type.precision);
    add(hash, type.scale);
    add(hash, type.not_null);
}

static void add_literal(uint64_t *hash, const struct expr *literal)
{
    if (literal->type.kind == TYPE_STRING) {
        add_bytes(hash, literal->string.bytes, literal->string.length);
    } else if (type_is_floating(literal->type)) {
        add_real(hash, literal->real);
    } else {
        add(hash, (uint64_t)literal->exact);
        add(hash, (uint64_t)(literal->exact >> 64));
    }
}

static uint64_t hash_expr(const struct expr *expr, const struct stream *input)
{
    uint64_t hash = 0;
    if (!expr)
        return hash;
    if (expr->kind == EXPR_COLUMN)
        return input->columns[expr->column];
    add(&hash, expr->kind);
    add_type(&hash, expr->type);
    if (expr->kind == EXPR_LITERAL)
        add_literal(&hash, expr);
    if (expr->kind == EXPR_CALL)
        add_text(&hash, expr->function->name);
    for (int i = 0; i < expr->arg_count; i++)
        add(&hash, hash_expr(expr->args[i], input));
    return hash;
}

static void add_file(uint64_t *hash, const struct file_options *file)
{
    add_text(hash, file->path);
    add(hash, file->format);
    add(hash, (uint8_t)file->delimiter);
    add(hash, (uint8_t)file->quote);
    add_text(hash, file->null_literal);
    add(hash, file->header);
    if (file->node_local)
        add(hash, 1);
}

static void add_datagen(uint64_t *hash, const struct datagen_options *datagen, int field_count)
{
    add(hash, (uint64_t)datagen->rows_per_second);
    add(hash, (uint64_t)datagen->rows);
    add(hash, datagen->seed);
    add(hash, (uint64_t)datagen->start_time);
    add(hash, (uint64_t)datagen->partitions);
    for (int i = 0; i < field_count; i++) {
        const struct datagen_field *field = &datagen->fields[i];
        add(hash, field->sequence);
        add(hash, (uint64_t)field->min);
        add(hash, (uint64_t)field->max);
        add_real(hash, field->real_min);
        add_real(hash, field->real_max);
        add(hash, (uint64_t)field->length);
        add(hash, field->var_len);
        add(hash, (uint64_t)field->max_past);
        add_real(hash, field->null_rate);
    }
}

/* The names of physical columns count, because a header or a JSON file has them too. */
static void add_table(uint64_t *hash, const struct table *table)
{
    add(hash, table->connector);
    if (table->connector == CONNECTOR_STDOUT)
        return;
    add(hash, (uint64_t)table->physical_count);
    for (int i = 0; i < table->physical_count; i++) {
        add_text(hash, table->columns[i].name);
        add_type(hash, table->columns[i].type);
    }
    if (table->connector == CONNECTOR_FILESYSTEM)
        add_file(hash, &table->file);
    if (table->connector == CONNECTOR_DATAGEN)
        add_datagen(hash, &table->datagen, table->physical_count);
}

/* For columns that a node makes itself, and that its rows' hash therefore accounts for. */
static void name_columns(struct stream *stream, int first, int count)
{
    for (int i = 0; i < count; i++) {
        stream->columns[first + i] = stream->rows;
        add(&stream->columns[first + i], (uint64_t)i);
    }
}

static void scan(const struct table *table, struct stream *stream)
{
    add_table(&stream->rows, table);
    name_columns(stream, 0, table->physical_count);
    for (int i = table->physical_count; i < table->column_count; i++)
        stream->columns[i] = hash_expr(table->computed[i - table->physical_count], stream);
    if (table->watermark) {
        add(&stream->rows, stream->columns[table->time_column]);
        add(&stream->rows, hash_expr(table->watermark, stream));
    }
}

/* Not inlined, to keep its array out of the frames of the recursion. */
__attribute__((noinline)) static void project(const struct node *node, struct stream *stream)
{
    uint64_t columns[PLAN_COLUMNS_MAX];
    for (int i = 0; i < node->column_count; i++)
        columns[i] = hash_expr(node->exprs[i], stream);
    memcpy(stream->columns, columns, sizeof *columns * (size_t)node->column_count);
}

static void add_window(const struct node *node, struct stream *stream)
{
    add(&stream->rows, (uint64_t)node->window.size);
    add(&stream->rows, (uint64_t)node->window.slide);
    add(&stream->rows, (uint64_t)node->window.offset);
    add(&stream->rows, hash_expr(node->time, stream));
}

static void aggregate(const struct node *node, struct stream *stream)
{
    add(&stream->rows, node->grouping);
    add_window(node, stream);
    add(&stream->rows, (uint64_t)node->key_count);
    for (int i = 0; i < node->key_count; i++)
        add(&stream->rows, hash_expr(node->keys[i], stream));
    for (int i = 0; i < node->aggregate_count; i++) {
        add(&stream->rows, node->aggregates[i].kind);
        add_type(&stream->rows, node->aggregates[i].type);
        add(&stream->rows, hash_expr(node->aggregates[i].argument, stream));
    }
    name_columns(stream, 0, node->column_count);
}

static void walk(const struct node *node, struct stream *stream)
{
    if (node->input)
        walk(node->input, stream);
    if (node->kind != NODE_PROJECT)
        add(&stream->rows, node->kind);
    switch (node->kind) {
    case NODE_SCAN:
        scan(node->table, stream);
        break;
    case NODE_FILTER:
        add(&stream->rows, hash_expr(node->condition, stream));
        break;
    case NODE_PROJECT:
        project(node, stream);
        break;
    case NODE_WINDOW:
        add_window(node, stream);
        name_columns(stream, node->column_count - WINDOW_COLUMNS, WINDOW_COLUMNS);
        break;
    case NODE_AGGREGATE:
        aggregate(node, stream);
        break;
    case NODE_SINK:
        add_table(&stream->rows, node->table);
        break;
    }
}

uint64_t node_fingerprint(const struct node *node)
{
    struct stream stream = { 0 };
    walk(node, &stream);
    for (int i = 0; i < node->column_count; i++)
        add(&stream.rows, stream.columns[i]);
    return stream.rows;
}

/* A position holds a watermark, which stays good under another delay but not for another time. */
uint64_t input_fingerprint(const struct table *table)
{
    struct stream stream = { 0 };
    uint64_t hash = 0;
    add_table(&hash, table);
    scan(table, &stream);
    add(&hash, table->watermark ? stream.columns[table->time_column] : 0);
    return hash;
}
