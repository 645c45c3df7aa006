#pragma once

#include <stdio.h>

#include "weir/weir.h"

/* Writes what --report promises: one JSON object. */
void report_write(FILE *to, const struct weir_report *report, bool failed);
