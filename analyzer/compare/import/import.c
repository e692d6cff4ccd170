#include "compare/import/import.h"

#include "base/text.h"
#include "compare/import/header.h"
#include "compare/import/own_json.h"
#include "compare/import/page.h"
#include "compare/import/rows.h"
#include "names/libraries.h"
#include "profile/profile.h"

#include <iconv.h>
#include <math.h>

/** Windows tools save text as UTF-16. Anything else is taken to be UTF-8. */
static struct error *decode_text(const char *bytes, size_t size, struct buffer *text)
{
	if (size < 2 || (memcmp(bytes, "\xff\xfe", 2) != 0 && memcmp(bytes, "\xfe\xff", 2) != 0)) {
		size_t mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
		buffer_add_bytes(text, bytes + mark, size - mark);
		return NULL;
	}
	iconv_t decoder = iconv_open("UTF-8", "UTF-16");
	if (decoder == (iconv_t)-1)
		return error_advise(error_from_errno("cannot decode UTF-16"), "Save it as UTF-8.");
	size_t left = size, room = 2 * size;
	char *in = (char *)bytes, *out = buffer_reserve(text, room);
	iconv(decoder, &in, &left, &out, &room);
	iconv_close(decoder);
	buffer_truncate(text, (size_t)(out - text->bytes));
	return left ? error_advise(error_new("its UTF-16 text is damaged at byte %zu", size - left),
				   "Save it again, as UTF-8.")
		    : NULL;
}

/** MAQAO may give the program's own file name. The executable with most time becomes `binary`. */
static void name_binary(struct imported_table *table, struct imported_variant *variant)
{
	const char *binary = intern(&table->strings, NAME_BINARY), *best = NULL;
	AUTO_FREE double *coverage_pct = xcalloc(table->strings.strings.count, sizeof(double));
	double best_pct = -1;
	ARRAY_EACH(row, &variant->rows) {
		if (row->module == binary)
			return;
		double *sum_pct = &coverage_pct[interner_find(&table->strings, row->module)];
		*sum_pct += fmax(row->values[COLUMN_COVERAGE], 0);
		if (*sum_pct > best_pct && module_may_be_program(row->module)) {
			best = row->module;
			best_pct = *sum_pct;
		}
	}
	ARRAY_EACH(row, &variant->rows)
		if (row->module == best)
			row->module = binary;
}

static struct error *unknown_layout(void)
{
	return error_advise(error_new("it is neither a profile nor a function table"),
			    "Give a run's folder, its profile.db, MAQAO's functions.html or "
			    "lprof_functions.csv, or "
			    "a table whose header has the columns Name, Module and Coverage (%%).");
}

static struct error *read_sheet(const char *text, bool is_page, struct imported_table *table)
{
	AUTO(sheet_fini) struct sheet sheet = {0};
	TRY(is_page ? page_read(text, &sheet) : sheet_split(text, row_is_header, &sheet));
	return sheet.rows.count && row_is_header(sheet.rows.items) ? rows_read(&sheet, table)
								   : unknown_layout();
}

struct error *import_parse(const char *bytes, size_t size, struct imported_table *table)
{
	AUTO_BUFFER struct buffer decoded = {0};
	TRY(decode_text(bytes, size, &decoded));
	const char *text = buffer_text(&decoded), *start = text + strspn(text, " \t\r\n");
	if (strlen(text) < decoded.length)
		return unknown_layout();
	// Markdown may start with a tag too.
	bool is_page = *start == '<' && (strcasestr(start, "<table") || strcasestr(start, "<html"));
	TRY(*start == '{' ? own_json_read(text, table) : read_sheet(text, is_page, table));

	bool has_rows = false;
	ARRAY_EACH(variant, &table->variants) {
		name_binary(table, variant);
		has_rows |= variant->rows.count > 0;
	}
	return has_rows ? NULL
			: error_advise(error_new("the table has no rows"),
				       "Check that the whole of it was copied.");
}
