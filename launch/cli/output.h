// What `report`, `compare` and `sweep` share: from variants on the command line to a printed table.
#pragma once

#include "base/buffer.h"
#include "cli/request.h"
#include "compare/variants/variant.h"

/** Print the table of the variants that are @arguments' words. Returns the exit status. */
int output_table(const struct arguments *arguments);

// For `sweep`, whose -o is its @folder.
struct error *output_check(const struct arguments *arguments);
int output_sweep(const struct arguments *arguments, const char *folder);

// With NULL for @file, these are of stdout.
struct error *output_check_file(const char *file,
				const variant_list *variants); // @file must be no input.
struct error *output_write(const char *file, const struct buffer *content);
