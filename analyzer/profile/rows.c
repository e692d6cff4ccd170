#include "profile/rows.h"

#include "base/text.h"
#include "profile/schema.h"

#include <math.h>

struct error *profile_damaged(const struct profile_reader *reader, struct error *error)
{
	return error_advise(
		error_wrap(error, "%s is damaged", reader->path),
		"Copy it again, or run `crossprof finish` if the run has its raw files.");
}

uint64_t row_number(struct row *row)
{
	return (uint64_t)sqlite3_column_int64(row->statement, row->column++);
}

uint64_t row_count(struct row *row)
{
	uint64_t count = row_number(row);
	row->failed |= count > INT64_MAX;
	return count;
}

uint32_t row_optional_index(struct row *row, uint32_t count)
{
	bool null = sqlite3_column_type(row->statement, row->column) == SQLITE_NULL;
	uint64_t index = row_number(row);
	row->failed |= !null && index >= count;
	return null ? NONE : (uint32_t)index;
}

uint32_t row_index(struct row *row, uint32_t count)
{
	uint32_t index = row_optional_index(row, count);
	row->failed |= index == NONE;
	return index;
}

const char *row_plain_text(struct row *row)
{
	return (const char *)sqlite3_column_text(row->statement, row->column++);
}

const char *row_optional_text(struct row *row)
{
	return intern(&row->profile->strings, row_plain_text(row));
}

const char *row_text(struct row *row)
{
	const char *text = row_optional_text(row);
	return text ? text : intern(&row->profile->strings, "");
}

int row_choice(struct row *row, const char *const *names, int count)
{
	const char *text = row_plain_text(row);
	for (int i = 0; i < count; i++)
		if (compare_optional(text, names[i]) == 0)
			return i;
	row->failed = true;
	return 0;
}

struct error *rows_visit(struct profile_reader *reader, const char *columns, const char *table,
			 void (*load)(struct row *), struct profile *profile, void *argument)
{
	AUTO_FREE char *sql = xformat("SELECT %s FROM %s", columns, table);
	AUTO_STATEMENT sqlite3_stmt *statement = NULL;
	if (sqlite3_prepare_v2(reader->database, sql, -1, &statement, NULL) != SQLITE_OK)
		return profile_damaged(reader, database_error(reader->database));
	int result;
	while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
		struct row row = {statement, profile, argument, 0, false};
		load(&row);
		if (row.failed)
			return profile_damaged(reader,
					       error_new("a row of `%s` makes no sense", table));
	}
	return result == SQLITE_DONE ? NULL
				     : profile_damaged(reader, database_error(reader->database));
}

struct cursor row_blob(struct row *row)
{
	struct cursor cursor = {.at = sqlite3_column_blob(row->statement, row->column)};
	cursor.left = (size_t)sqlite3_column_bytes(row->statement, row->column++);
	return cursor;
}

double row_real(struct row *row)
{
	bool null = sqlite3_column_type(row->statement, row->column) == SQLITE_NULL;
	double value = sqlite3_column_double(row->statement, row->column++);
	return null ? NAN : value;
}
