#include "engine/failover/board.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"

enum { FORMAT = 1, ERRNO_MAX = 4095 };

#define AGREEMENT "agreement"
#define ALIVE "alive/%016" PRIx64 "/"

const char *board_prefix(const struct cluster *cluster)
{
    return cluster->etcd.prefix ?: "/weir";
}

/* JSON's integers are signed, so hashes lose their top bit. */
uint64_t board_file(const struct cluster *cluster)
{
    uint64_t hash = hash_words((uint64_t[]){ cluster->standbys, cluster->leavers }, 2);
    for (int i = 0; i < cluster->count; i++) {
        const struct mesh_node *node = &cluster->nodes[i];
        hash = XXH3_64bits_withSeed(node->name, strlen(node->name), hash);
        hash = XXH3_64bits_withSeed(node->address, strlen(node->address), hash);
    }
    return hash >> 1 | 1;
}

static int key_of(struct path *key, const struct cluster *cluster, const char *name)
{
    const char *prefix = board_prefix(cluster);
    return path_format(key, "%s%s%s", prefix, prefix[strlen(prefix) - 1] == '/' ? "" : "/", name);
}

static uint64_t node_called(const struct cluster *cluster, const char *name)
{
    for (int i = 0; i < cluster->count; i++)
        if (strcmp(cluster->nodes[i].name, name) == 0)
            return node_bit(i);
    return 0;
}

static uint64_t nodes_called(const struct cluster *cluster, const json_t *names)
{
    uint64_t nodes = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        nodes |= node_called(cluster, json_string_value(json_array_get(names, i)) ?: "");
    return nodes;
}

static json_t *names_of(const struct cluster *cluster, uint64_t nodes)
{
    json_t *names = json_array();
    for (; nodes; nodes &= nodes - 1) {
        if (json_array_append_new(names, json_string(cluster->nodes[nodes_first(nodes)].name))) {
            json_decref(names);
            return NULL;
        }
    }
    return names;
}

/* A message may quote a bad row, whose bytes need not be the UTF-8 that JSON wants. */
static json_t *message_of(const struct error *error)
{
    json_t *string = json_string(error->message);
    struct error plain = *error;
    for (char *c = plain.message; !string && *c; c++)
        if (*c & 0x80)
            *c = '?';
    return string ?: json_string(plain.message);
}

#define LAYOUT "{s:i, s:I, s:I, s:o, s:b, s:{s:I, s:I, s:I}, s:o, s:I, s:{s:I, s:b, s:i, s:o}}"

static json_t *agreement_pack(const struct agreement *a, const struct cluster *cluster)
{
    return json_pack(
        LAYOUT, "format", FORMAT, "file", (json_int_t)a->file, "view", (json_int_t)a->view,
        "members", names_of(cluster, a->members), "has_run", a->has_run, "floor", "run",
        (json_int_t)a->floor.run, "chosen_in", (json_int_t)a->floor.chosen_in, "snapshot",
        (json_int_t)a->floor.number, "holders", names_of(cluster, a->holders), "incarnation",
        (json_int_t)a->incarnation, "end", "revision", (json_int_t)a->end.revision, "finished",
        a->end.finished, "errno", -a->end.error.code, "message", message_of(&a->end.error));
}

static bool agreement_unpack(struct agreement *a, const struct cluster *cluster, json_t *json)
{
    int format, has_run, finished, errnum;
    json_int_t file, view, run, chosen_in, number, incarnation, ended;
    json_t *members, *holders, *message;
    if (json_unpack(json, LAYOUT, "format", &format, "file", &file, "view", &view, "members",
                    &members, "has_run", &has_run, "floor", "run", &run, "chosen_in", &chosen_in,
                    "snapshot", &number, "holders", &holders, "incarnation", &incarnation, "end",
                    "revision", &ended, "finished", &finished, "errno", &errnum, "message",
                    &message) < 0 ||
        format != FORMAT || errnum < 0 || errnum > ERRNO_MAX)
        return false;
    *a = (struct agreement){ .file = (uint64_t)file,
                             .view = (uint64_t)view,
                             .members = nodes_called(cluster, members),
                             .has_run = has_run,
                             .floor = { (uint64_t)run, (uint64_t)chosen_in, (uint64_t)number },
                             .holders = nodes_called(cluster, holders),
                             .incarnation = (uint64_t)incarnation,
                             .end = { ended, finished, { .code = -errnum } } };
    snprintf(a->end.error.message, sizeof a->end.error.message, "%s",
             json_string_value(message) ?: "");
    return true;
}

struct reading {
    struct board *board;
    const struct cluster *cluster;
    size_t prefix_length;
    uint64_t file;
};

static int take_agreement(struct reading *reading, const struct etcd_entry *entry)
{
    json_t *json = json_loads(entry->value, 0, NULL);
    bool understood = agreement_unpack(&reading->board->agreement, reading->cluster, json);
    json_decref(json);
    reading->board->written = entry->revision;
    if (understood)
        return 0;
    return error_set(EBADMSG,
                     "etcd's key %s was not written by this version of Weir; choose another "
                     "etcd-prefix, or delete the key",
                     entry->key);
}

/* The name of the node, if this is the key of a live one with that cluster file; or NULL. */
static const char *alive_with(const char *key, uint64_t file)
{
    char start[32];
    size_t length = (size_t)snprintf(start, sizeof start, ALIVE, file);
    return strncmp(key, start, length) == 0 ? key + length : NULL;
}

/* Keys come in order, so the agreement is first. */
static int take_entry(void *context, const struct etcd_entry *entry)
{
    struct reading *reading = context;
    const char *key = entry->key + strnlen(entry->key, reading->prefix_length);
    if (strcmp(key, AGREEMENT) == 0)
        return take_agreement(reading, entry);
    const char *name = alive_with(key, reading->file);
    if (name)
        reading->board->alive |= node_called(reading->cluster, name);
    else if (alive_with(key, reading->board->agreement.file))
        reading->board->strangers = true;
    return 0;
}

int board_read(struct board *board, struct etcd *etcd, const struct cluster *cluster)
{
    struct path prefix;
    TRY(key_of(&prefix, cluster, ""));
    *board = (struct board){ 0 };
    struct reading reading = { board, cluster, strlen(prefix.text), board_file(cluster) };
    return etcd_list(etcd, prefix.text, take_entry, &reading, &board->read);
}

int board_write(const struct board *board, struct etcd *etcd, const struct cluster *cluster,
                const struct agreement *next)
{
    struct path key;
    TRY(key_of(&key, cluster, AGREEMENT));
    json_t *json = agreement_pack(next, cluster);
    char *text = json_dumps(json, 0);
    int result = text ? etcd_swap(etcd, key.text, board->written, text) : error_no_memory();
    free(text);
    json_decref(json);
    return result;
}

int board_sign_in(struct etcd *etcd, const struct cluster *cluster, int self, int64_t lease)
{
    const struct mesh_node *node = &cluster->nodes[self];
    struct path name, key;
    TRY(path_format(&name, ALIVE "%s", board_file(cluster), node->name));
    TRY(key_of(&key, cluster, name.text));
    return etcd_put(etcd, key.text, node->address, lease);
}
