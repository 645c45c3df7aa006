#include "net/channel.h"

#include "base/macros.h"
#include "net/ring.h"

static void agenda_list(struct agenda *agenda, struct channel *channel)
{
    if (atomic_exchange(&channel->listed, true))
        return;
    struct channel *top = atomic_load(&agenda->top);
    do
        channel->next = top;
    while (!atomic_compare_exchange_weak(&agenda->top, &top, channel));
    waker_wake(&agenda->waker);
}

void agenda_visit(struct agenda *agenda, void (*visit)(struct channel *channel))
{
    struct channel *next = atomic_exchange(&agenda->top, NULL);
    while (next) {
        struct channel *channel = next;
        next = channel->next;
        /* An exchange, to see the news of a thread that found the channel already listed. */
        atomic_exchange(&channel->listed, false);
        visit(channel);
    }
}

static void tell(struct channel *channel, const struct channel_end *end)
{
    if (end->agenda)
        agenda_list(end->agenda, channel);
    else if (end->waker)
        waker_wake(end->waker);
}

size_t ring_span(const struct channel *channel, uint64_t position, uint64_t bytes)
{
    size_t to_end = channel->bytes - (position & (channel->bytes - 1));
    return MIN(bytes, to_end);
}

size_t channel_writable(struct channel *channel, void **at)
{
    uint64_t produced = atomic_load_explicit(&channel->produced, memory_order_relaxed);
    uint64_t consumed = atomic_load_explicit(&channel->consumed, memory_order_acquire);
    *at = channel->ring + (produced & (channel->bytes - 1));
    return ring_span(channel, produced, channel->bytes - (produced - consumed));
}

void channel_produce(struct channel *channel, size_t bytes)
{
    if (bytes == 0)
        return;
    uint64_t produced = atomic_load_explicit(&channel->produced, memory_order_relaxed);
    atomic_store_explicit(&channel->produced, produced + bytes, memory_order_release);
    tell(channel, &channel->receiver);
}

size_t channel_readable(struct channel *channel, const void **at)
{
    uint64_t consumed = atomic_load_explicit(&channel->consumed, memory_order_relaxed);
    uint64_t produced = atomic_load_explicit(&channel->produced, memory_order_acquire);
    *at = channel->ring + (consumed & (channel->bytes - 1));
    return ring_span(channel, consumed, produced - consumed);
}

void channel_consume(struct channel *channel, size_t bytes)
{
    if (bytes == 0)
        return;
    uint64_t consumed = atomic_load_explicit(&channel->consumed, memory_order_relaxed);
    atomic_store_explicit(&channel->consumed, consumed + bytes, memory_order_release);
    tell(channel, &channel->sender);
}
