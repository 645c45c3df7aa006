#pragma once

#include "engine/value/str.h"

/* How many bytes at the start of `text` are well-formed UTF-8. */
size_t utf8_valid_length(struct str text);
