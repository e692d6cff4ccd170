#pragma once

#include <stdbool.h>

/** Print the last lines of the file at @path. False if it has none. */
bool log_show_end(const char *path);
