// The matrices of messages. Most cells of a large job's are empty, so only the others are listed.

#include "render/html/html_data.h"

// A matrix is drawn this many pixels wide, or a few more.
#define MOST_SIDE 256

// A cell is its place, its bytes and its messages.
#define CELL_BYTES 30

static size_t used_cells(const struct traffic_matrix *matrix)
{
	size_t used = 0;
	for (size_t bin = 0; bin < (size_t)matrix->side * matrix->side; bin++)
		used += matrix->calls[bin] > 0;
	return used;
}

static json_t *matrix_json(const struct traffic_matrix *matrix)
{
	json_t *cells = json_array();
	for (size_t bin = 0; bin < (size_t)matrix->side * matrix->side; bin++) {
		if (matrix->calls[bin] == 0)
			continue;
		json_array_append_new(cells, json_integer((json_int_t)bin));
		json_array_append_new(cells, html_number(matrix->bytes[bin]));
		json_array_append_new(cells, html_number(matrix->calls[bin]));
	}
	return json_pack("{s:I, s:I, s:I, s:o}", "ranks", (json_int_t)matrix->ranks,
			 "ranks_per_bin", (json_int_t)matrix->ranks_per_bin, "side",
			 (json_int_t)matrix->side, "cells", cells);
}

struct error *html_add_matrices(const struct report *report, size_t bytes, json_t *matrices)
{
	const variant_list *variants = report->table.variants;
	const struct messages *messages = &report->measures.messages;
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		AUTO(traffic_matrix_fini) struct traffic_matrix matrix = {0};
		if (messages_are_counted(messages, variants, variant) &&
		    !messages_lack_bytes(messages, variants, variant) && !variants->stretch.is_cut)
			TRY(traffic_matrix_load(&matrix, messages, variants,
						variants->items[variant].first_run, MOST_SIDE));
		while (matrix.side > 1 &&
		       used_cells(&matrix) * CELL_BYTES > bytes / variants->count)
			traffic_matrix_halve(&matrix);
		json_array_append_new(matrices,
				      used_cells(&matrix) ? matrix_json(&matrix) : json_null());
	}
	return NULL;
}
