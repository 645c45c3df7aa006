#pragma once

/* Marks a function that generated code calls, so that dlopen can find it. All else is hidden. */
#define EXPORTED __attribute__((visibility("default")))
