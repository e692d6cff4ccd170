// Diagnostics, on stderr: the cause on one line, the remedy indented below.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

enum status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_SLOWER = 3,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNAL_BASE = 128,
};

/** Print and free @error. Returns @status, or STATUS_DONE if there is no error. */
int report_error(struct error *error, int status);

/** Print a line that may hold foreign text. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** Whatever follows the first sentence of @text is its remedy. */
void warn(const char *text);

bool wants_colour(int fd);

/** The width of the terminal at @fd, else $COLUMNS, else a width that suits a file. */
size_t terminal_columns(int fd);
