#include "profile/scan.h"

#include "base/files.h"
#include "base/text.h"
#include "profile/file_header.h"

#include <assert.h>
#include <unistd.h>

/** An SQLite authorizer that refuses views, since a view could make a query run for ever. */
static int allow_plain_reads(void *unused, int action, const char *a, const char *b,
			     const char *database, const char *view)
{
	return !view && (action == SQLITE_SELECT || action == SQLITE_READ) ? SQLITE_OK
									   : SQLITE_DENY;
}

void profile_reader_fail(struct profile_reader *reader, const char *reason)
{
	if (!reader->error)
		reader->error = error_advise(
			error_new("%s is damaged: %s", reader->path, reason),
			"Copy it again, or run `crossprof finish` if the run has its raw files.");
}

static struct error *check_header(const char *path, struct file_header header)
{
	if (!header.is_ours)
		return error_advise(error_new("%s is not a crossprof profile", path),
				    "Give a run's folder or its profile.db.");
	uint32_t version = header.version;
	if (version > PROFILE_VERSION)
		return error_advise(error_new("%s is from a newer version of crossprof (format %u; "
					      "this one reads up to %u)",
					      path, version, PROFILE_VERSION),
				    "Upgrade crossprof to read it.");
	return NULL;
}

struct profile_reader profile_reader_open(const char *path)
{
	struct profile_reader reader = {.path = path};
	struct file_header header = {0};
	if (access(path, R_OK) < 0)
		reader.error = error_advise(error_from_errno("cannot read %s", path),
					    "Check the path and its permissions.");
	else if (!file_header_read(path, &header))
		profile_reader_fail(&reader, "it is not an SQLite database");
	else
		reader.error = check_header(path, header);
	if (reader.error)
		return reader;
	reader.version = header.version;

	AUTO_BUFFER struct buffer uri = {0};
	buffer_add(&uri, path[0] == '/' ? "file://" : "file:./");
	for (const char *c = path; *c; c++)
		buffer_format(&uri, strchr("%?#", *c) ? "%%%02x" : "%c", *c);
	buffer_add(&uri, "?immutable=1");
	int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
	if (sqlite3_open_v2(uri.bytes, &reader.database, flags, NULL) != SQLITE_OK) {
		profile_reader_fail(&reader, sqlite3_errmsg(reader.database));
		return reader;
	}
	sqlite3_exec(reader.database, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
	sqlite3_set_authorizer(reader.database, allow_plain_reads, NULL);
	return reader;
}

void profile_reader_fini(struct profile_reader *reader)
{
	sqlite3_close(reader->database);
	error_free(reader->error);
	interner_fini(&reader->strings);
}

/** Whether the file has @table, and in it @column unless that is NULL. */
static bool has_column(const struct profile_reader *reader, const char *table, const char *column)
{
	return sqlite3_table_column_metadata(reader->database, NULL, table, column, NULL, NULL,
					     NULL, NULL, NULL) == SQLITE_OK;
}

static bool has_field(const struct profile_reader *reader, const struct row_schema *type,
		      const struct field *field)
{
	return field->since <= reader->version && (!(field->flags & FIELD_MAY_BE_ABSENT) ||
						   has_column(reader, type->table, field->column));
}

struct row_scan row_scan_start(struct profile_reader *reader, const struct row_schema *type,
			       size_t size, struct interner *strings)
{
	assert(size == type->size);
	struct row_scan scan = {.reader = reader, .type = type, .strings = strings};
	if (reader->error || type->since > reader->version ||
	    (type->is_optional && !has_column(reader, type->table, NULL)))
		return scan;
	AUTO_BUFFER struct buffer sql = {0};
	for (uint32_t i = 0; i < type->field_count; i++)
		buffer_format(&sql, "%s %s", i ? "," : "SELECT",
			      has_field(reader, type, &type->fields[i]) ? type->fields[i].column
									: "NULL");
	buffer_format(&sql, " FROM %s", type->table);
	if (sqlite3_prepare_v2(reader->database, sql.bytes, -1, &scan.statement, NULL) != SQLITE_OK)
		profile_reader_fail(reader, sqlite3_errmsg(reader->database));
	return scan;
}

void row_scan_fini(struct row_scan *scan)
{
	sqlite3_finalize(scan->statement);
}

bool row_check(struct row_scan *scan, bool sound)
{
	if (sound)
		return true;
	AUTO_FREE char *reason = xformat("a row of `%s` makes no sense", scan->type->table);
	profile_reader_fail(scan->reader, reason);
	return false;
}

static bool read_number(const struct row_scan *scan, const struct field *field,
			sqlite3_value *stored, void *value)
{
	bool null = sqlite3_value_type(stored) == SQLITE_NULL;
	uint64_t number = (uint64_t)sqlite3_value_int64(stored);
	bool none = null && field->flags & FIELD_OPTIONAL;
	if (field->type == FIELD_ROW_NUMBER)
		return number == scan->rows;
	if (field->type == FIELD_BOOL)
		*(bool *)value = number;
	else if (field->type == FIELD_U32)
		*(uint32_t *)value = none ? NONE : (uint32_t)number;
	else
		*(uint64_t *)value = none ? UNKNOWN : number;
	if (null)
		return field->flags & (FIELD_OPTIONAL | FIELD_ZERO_IS_NULL | FIELD_MAY_BE_ABSENT) ||
		       field->since > scan->reader->version;
	return field->type == FIELD_U32 ? number <= UINT32_MAX
					: number <= INT64_MAX || field->flags & FIELD_ANY_BITS;
}

/** Returns whether what is @stored is a value that @field can have. */
static bool read_field(const struct row_scan *scan, const struct field *field,
		       sqlite3_value *stored, void *value)
{
	if (field->type == FIELD_BLOB) {
		const uint8_t *bytes = sqlite3_value_blob(stored);
		*(struct cursor *)value =
			(struct cursor){bytes, (size_t)sqlite3_value_bytes(stored), false};
		return true;
	}
	if (field->type != FIELD_TEXT && field->type != FIELD_CHOICE)
		return read_number(scan, field, stored, value);

	const char *text = (const char *)sqlite3_value_text(stored);
	if (field->type == FIELD_TEXT) {
		text = text || field->flags & FIELD_OPTIONAL ? text : "";
		*(const char **)value = scan->strings ? intern(scan->strings, text) : text;
		return true;
	}
	unsigned *choice = value;
	while (*choice < field->choice_count &&
	       compare_optional(text, field->choices[*choice]) != 0)
		++*choice;
	return *choice < field->choice_count;
}

bool row_scan_next(struct row_scan *scan, void *db_row)
{
	struct profile_reader *reader = scan->reader;
	const struct row_schema *type = scan->type;
	int result =
		scan->statement && !reader->error ? sqlite3_step(scan->statement) : SQLITE_DONE;
	if (result != SQLITE_ROW) {
		if (result != SQLITE_DONE)
			profile_reader_fail(reader, sqlite3_errmsg(reader->database));
		return false;
	}
	memset(db_row, 0, type->size);
	bool sound = true;
	for (uint32_t i = 0; i < type->field_count; i++)
		sound &= read_field(scan, &type->fields[i],
				    sqlite3_column_value(scan->statement, (int)i),
				    (char *)db_row + type->fields[i].offset);
	if (sound && type->migrate && reader->version < PROFILE_VERSION)
		type->migrate(db_row, reader->version,
			      scan->strings ? scan->strings : &reader->strings);
	scan->rows++;
	return row_check(scan, sound);
}
