#include "tools/launch/protocol.h"

#include <string.h>

#include "base/clock.h"
#include "base/units.h"

int word_unpack(const struct message *message, void *into, size_t size)
{
    if (message->bytes.length != size)
        return error_set(EPROTO, "a message has %zu bytes instead of %zu", message->bytes.length,
                         size);
    memcpy(into, message->bytes.data, size);
    return 0;
}

int protocol_timeout(const struct launch_options *launch, int64_t *timeout)
{
    if (duration_parse(launch->timeout ?: "30s", timeout) < 0)
        return error_wrap("--ssh-timeout");
    if (*timeout < NS_PER_SECOND || *timeout > 86400 * NS_PER_SECOND)
        return error_set(EINVAL, "--ssh-timeout is from a second to a day");
    return 0;
}
