#include "recovery/shipping.h"

#include <stdlib.h>

#include "base/nodes.h"
#include "recovery/writer.h"

int shipping_open(struct shipping *shipping, const struct mesh *mesh, uint64_t peers)
{
    shipping->peers = peers;
    shipping->memory = malloc((size_t)(PAGE_BATCH + nodes_count(peers)) * sizeof(struct parcel));
    if (!shipping->memory)
        return error_no_memory();
    struct parcel *next = shipping->memory;
    for (int i = 0; i < PAGE_BATCH; i++)
        shipping->batch[i] = next++;
    for (; peers; peers &= peers - 1)
        shipping->docks[nodes_first(peers)].arriving = next++;
    return porter_open(&shipping->porter, mesh);
}

void shipping_close(struct shipping *shipping)
{
    porter_close(&shipping->porter);
    free(shipping->memory);
    buffer_free(&shipping->changes);
    buffer_free(&shipping->refs);
}

void shipping_begin(struct shipping *shipping, const struct depot *depot)
{
    shipping->depot = *depot;
    shipping->sending = shipping->peers;
    shipping->changes.length = shipping->refs.length = 0;
}

static int store_batch(struct shipping *shipping)
{
    const struct depot *depot = &shipping->depot;
    const char *pages[PAGE_BATCH] = { 0 };
    struct page_ref refs[PAGE_BATCH];
    size_t count = shipping->batched;
    shipping->batched = 0;
    for (size_t i = 0; i < count; i++)
        pages[i] = shipping->batch[i]->page;
    TRY(pagefile_write_batch(depot->file, pages, refs, count));
    for (size_t i = 0; i < count; i++) {
        const struct label *label = &shipping->batch[i]->label;
        if (refs[i].checksum != label->checksum)
            return error_set(EPROTO, "a page was damaged on its way from another node");
        if (depot->on_page)
            TRY(depot->on_page(depot->context, shipping->batch[i]));
        struct change change = { .space = label->space, .page = label->page };
        buffer_append(&shipping->changes, &change, sizeof change);
    }
    buffer_append(&shipping->refs, refs, count * sizeof *refs);
    return buffer_check(&shipping->changes) ?: buffer_check(&shipping->refs);
}

static bool fill_to(struct dock *dock, size_t length)
{
    if (dock->arrived < length)
        dock->arrived +=
            porter_take(dock->in, (char *)dock->arriving + dock->arrived, length - dock->arrived);
    return dock->arrived >= length;
}

/* Returns 1 if it took a page, and so there may be more. */
static int unload(struct shipping *shipping, int node)
{
    struct dock *dock = &shipping->docks[node];
    struct parcel *parcel = dock->arriving;
    if (!fill_to(dock, sizeof parcel->label))
        return 0;
    if (parcel->label.is_last) {
        shipping->sending &= ~node_bit((uint64_t)node);
        dock->arrived = 0;
        return 0;
    }
    if (!shards_has(&shipping->depot.expected, parcel->label.space.group) ||
        parcel->label.page >= SPACE_PAGES_MAX)
        return error_set(EPROTO, "another node sent a page that this one does not hold");
    if (!fill_to(dock, sizeof *parcel))
        return 0;
    dock->arrived = 0;
    dock->arriving = shipping->batch[shipping->batched];
    shipping->batch[shipping->batched++] = parcel;
    if (shipping->batched == PAGE_BATCH)
        TRY(store_batch(shipping));
    return 1;
}

/* Takes a batch from each dock in turn. Returns 1 if there may be more. */
static int unload_some(struct shipping *shipping)
{
    int more = 0;
    for (uint64_t nodes = shipping->sending; nodes; nodes &= nodes - 1) {
        int took = 1;
        for (int i = 0; took && i < PAGE_BATCH; i++)
            TRY(took = unload(shipping, nodes_first(nodes)));
        more |= took;
    }
    return more;
}

struct consignment {
    struct shipping *shipping;
    struct channel *channel;
    const char *bytes;
    size_t length, done;
};

static int load_more(void *context)
{
    struct consignment *c = context;
    for (int more = 1; more;) {
        c->done += porter_put(c->channel, c->bytes + c->done, c->length - c->done);
        if (c->done == c->length)
            return 1;
        TRY(more = unload_some(c->shipping));
    }
    return 0;
}

static int load(struct shipping *shipping, int node, const void *bytes, size_t length)
{
    struct consignment consignment = { shipping, shipping->docks[node].out, bytes, length, 0 };
    return porter_until(&shipping->porter, load_more, &consignment);
}

int shipping_send(struct shipping *shipping, uint64_t to, const struct label *label,
                  const char *page)
{
    for (to &= shipping->peers; to; to &= to - 1) {
        TRY(load(shipping, nodes_first(to), label, sizeof *label));
        if (!label->is_last)
            TRY(load(shipping, nodes_first(to), page, PAGE_BYTES));
    }
    return 0;
}

static int unload_rest(void *context)
{
    struct shipping *shipping = context;
    for (int more = 1; more;)
        TRY(more = unload_some(shipping));
    return shipping->sending == 0;
}

static int enter_pages(struct shipping *shipping)
{
    struct directory *directory = shipping->depot.directory;
    struct change *changes = (struct change *)shipping->changes.data;
    size_t count = shipping->changes.length / sizeof *changes;
    for (size_t i = 0; i < count; i++)
        if (!directory_add(directory, changes[i].space))
            return error_code();
    for (size_t i = 0; i < count; i++)
        changes[i].ordinal =
            (uint32_t)(directory_find(directory, changes[i].space) - directory_entries(directory));
    return write_tables(shipping->depot.file, directory, changes,
                        (const struct page_ref *)shipping->refs.data, count);
}

int shipping_end(struct shipping *shipping)
{
    TRY(shipping_send(shipping, shipping->peers, &(struct label){ .is_last = true }, NULL));
    TRY(porter_until(&shipping->porter, unload_rest, shipping));
    TRY(store_batch(shipping));
    return enter_pages(shipping);
}
