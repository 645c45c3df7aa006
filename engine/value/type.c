#include "engine/value/type.h"

#include <stdio.h>

struct type_name type_name(struct type type)
{
    static const char *const names[] = {
        [TYPE_NULL] = "NULL",
        [TYPE_BOOLEAN] = "BOOLEAN",
        [TYPE_TINYINT] = "TINYINT",
        [TYPE_SMALLINT] = "SMALLINT",
        [TYPE_INT] = "INT",
        [TYPE_BIGINT] = "BIGINT",
        [TYPE_DECIMAL] = "DECIMAL",
        [TYPE_FLOAT] = "FLOAT",
        [TYPE_DOUBLE] = "DOUBLE",
        [TYPE_STRING] = "STRING",
        [TYPE_DATE] = "DATE",
        [TYPE_TIMESTAMP] = "TIMESTAMP",
        [TYPE_TIMESTAMP_LTZ] = "TIMESTAMP_LTZ",
        [TYPE_INTERVAL] = "INTERVAL",
    };
    struct type_name name;
    if (type.kind == TYPE_DECIMAL)
        snprintf(name.text, sizeof name.text, "DECIMAL(%d, %d)", type.precision, type.scale);
    else if (type_is_timestamp(type))
        snprintf(name.text, sizeof name.text, "%s(%d)", names[type.kind], type.precision);
    else
        snprintf(name.text, sizeof name.text, "%s", names[type.kind]);
    return name;
}
