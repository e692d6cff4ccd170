#include "profile/writer.h"

#include "base/files.h"
#include "base/text.h"
#include "profile/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/** Fail for the errno @number, or if that is 0 for the @reason. */
static void fail(struct profile_writer *writer, int number, const char *reason)
{
	const char *remedy = errno_remedy(number);
	writer->error = error_advise(
		error_new("cannot write %s: %s", writer->path, number ? strerror(number) : reason),
		"%s %s", writer->amends ? "It is as it was." : "The raw files are intact.",
		remedy ? remedy : "Copy the run to a folder that you can write to.");
}

/** Check the @code that SQLite returned. Its own words for a failure hide the system's. */
static void check(struct profile_writer *writer, int code)
{
	if (code == SQLITE_OK || code == SQLITE_DONE || writer->error)
		return;
	int number = code == SQLITE_FULL ? ENOSPC : 0;
	if (code == SQLITE_IOERR)
		sqlite3_file_control(writer->database, "main", SQLITE_FCNTL_LAST_ERRNO, &number);
	fail(writer, number,
	     code == sqlite3_errcode(writer->database) ? sqlite3_errmsg(writer->database)
						       : sqlite3_errstr(code));
}

static void execute(struct profile_writer *writer, const char *sql)
{
	if (!writer->error)
		check(writer, sqlite3_exec(writer->database, sql, NULL, NULL, NULL));
}

static void create_table(struct profile_writer *writer, const struct row_schema *type)
{
	AUTO_BUFFER struct buffer sql = {0};
	buffer_format(&sql, "CREATE TABLE %s (", type->table);
	for (uint32_t i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];
		bool text = field->type == FIELD_TEXT || field->type == FIELD_CHOICE;
		buffer_format(&sql, "%s %s%s%s", field->column,
			      text                        ? "TEXT"
			      : field->type == FIELD_BLOB ? "BLOB"
							  : "INTEGER",
			      field->flags & FIELD_KEY ? " PRIMARY KEY" : "",
			      i + 1 < type->field_count ? ", " : ")");
	}
	execute(writer, sql.bytes);
}

static void open_aside(struct profile_writer *writer, const char *path, bool amends)
{
	// SQLite would take a relative path that starts with "file:" for a URI.
	AUTO_FREE char *anchored = xformat("%s%s", path[0] == '/' ? "" : "./", path);
	*writer = (struct profile_writer){
		.path = xstrdup(path), .aside = file_aside_name(anchored), .amends = amends};
	// Where SQLite cannot make a file it tries to read it, and then reports that it is missing.
	AUTO_CLOSE int fd = open(writer->aside, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (fd < 0) {
		fail(writer, errno, NULL);
		return;
	}

	// Nobody else knows the file, so it needs neither locks nor a journal.
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
	check(writer, sqlite3_open_v2(writer->aside, &writer->database, flags, "unix-none"));
}

struct error *profile_writer_init(struct profile_writer *writer, const char *path, uint64_t threads)
{
	open_aside(writer, path, false);
	// Small pages keep a small profile small; large ones suit a parallel file system.
	int page_size = threads < 1000 ? 1024 : 65536;
	AUTO_FREE char *setup = xformat("PRAGMA page_size = %d; PRAGMA journal_mode = OFF;"
					"PRAGMA synchronous = OFF; BEGIN;"
					"PRAGMA application_id = %d; PRAGMA user_version = %d",
					page_size, PROFILE_APPLICATION_ID, PROFILE_VERSION);
	execute(writer, setup);
	for (const struct row_schema *const *type = row_schemas; *type; type++)
		create_table(writer, *type);
	return TAKE(writer->error);
}

static void close_database(struct profile_writer *writer)
{
	ARRAY_EACH(insert, &writer->inserts)
		sqlite3_finalize(insert->statement);
	writer->inserts.count = 0;
	sqlite3_close(TAKE(writer->database));
}

void profile_writer_fini(struct profile_writer *writer)
{
	close_database(writer);
	if (writer->aside)
		unlink(writer->aside);
	error_free(writer->error);
	map_fini(&writer->by_type);
	free(writer->inserts.items);
	free(writer->aside);
	free(writer->path);
}

static struct insert *insert_for(struct profile_writer *writer, const struct row_schema *type)
{
	uint32_t *index = map_at(&writer->by_type, (uintptr_t)type);
	if (*index == NONE) {
		AUTO_BUFFER struct buffer sql = {0};
		buffer_format(&sql, "INSERT INTO %s VALUES (", type->table);
		for (uint32_t i = 1; i <= type->field_count; i++)
			buffer_add(&sql, i < type->field_count ? "?," : "?)");
		struct insert insert = {0};
		check(writer,
		      sqlite3_prepare_v2(writer->database, sql.bytes, -1, &insert.statement, NULL));
		*index = ARRAY_PUSH(&writer->inserts, insert);
	}
	return &writer->inserts.items[*index];
}

static void bind_number(sqlite3_stmt *statement, int place, unsigned flags, uint64_t number,
			uint64_t none)
{
	if ((flags & FIELD_OPTIONAL && number == none) || (flags & FIELD_ZERO_IS_NULL && !number))
		sqlite3_bind_null(statement, place);
	else
		sqlite3_bind_int64(statement, place, (sqlite3_int64)number);
}

static void bind_field(const struct insert *insert, int place, const struct field *field,
		       const void *value)
{
	sqlite3_stmt *statement = insert->statement;
	const char *const *text = value;
	const struct cursor *blob = value;
	switch (field->type) {
	case FIELD_ROW_NUMBER:
		sqlite3_bind_int64(statement, place, insert->rows);
		break;
	case FIELD_BOOL:
		sqlite3_bind_int(statement, place, *(const bool *)value);
		break;
	case FIELD_U32:
		bind_number(statement, place, field->flags, *(const uint32_t *)value, NONE);
		break;
	case FIELD_U64:
		bind_number(statement, place, field->flags, *(const uint64_t *)value, UNKNOWN);
		break;
	case FIELD_TEXT:
		sqlite3_bind_text(statement, place, *text ? valid_utf8(*text) : NULL, -1, free);
		break;
	case FIELD_CHOICE:
		sqlite3_bind_text(statement, place, field->choices[*(const unsigned *)value], -1,
				  SQLITE_STATIC);
		break;
	case FIELD_BLOB:
		sqlite3_bind_blob64(statement, place, blob->left ? (const void *)blob->at : "",
				    blob->left, SQLITE_STATIC);
		break;
	}
}

static void write_row(struct profile_writer *writer, const struct row_schema *type,
		      const void *db_row)
{
	struct insert *insert = insert_for(writer, type);
	if (writer->error)
		return;
	for (uint32_t i = 0; i < type->field_count; i++)
		bind_field(insert, (int)i + 1, &type->fields[i],
			   (const char *)db_row + type->fields[i].offset);
	check(writer, sqlite3_step(insert->statement));
	sqlite3_reset(insert->statement);
	insert->rows++;
}

#define DEFINE_WRITER(name)                                                                        \
	void profile_write_##name(struct profile_writer *writer, const struct name##_row *db_row)  \
	{                                                                                          \
		write_row(writer, &name##_schema, db_row);                                         \
	}

DEFINE_WRITER(raw_file)
DEFINE_WRITER(host)
DEFINE_WRITER(process)
DEFINE_WRITER(thread)
DEFINE_WRITER(file)
DEFINE_WRITER(address)
DEFINE_WRITER(path)
DEFINE_WRITER(call)
DEFINE_WRITER(remark)
DEFINE_WRITER(instruction)
DEFINE_WRITER(source)
DEFINE_WRITER(frame_steps)
DEFINE_WRITER(rank_steps)

/** Write a row of a table that only some profiles have. */
static void write_optional(struct profile_writer *writer, const struct row_schema *type,
			   const void *db_row)
{
	if (map_get(&writer->by_type, (uintptr_t)type) == NONE)
		create_table(writer, type);
	write_row(writer, type, db_row);
}

void profile_write_message_run(struct profile_writer *writer, const struct message_run_row *db_row)
{
	write_optional(writer, &message_run_schema, db_row);
}

void profile_write_message_site(struct profile_writer *writer,
				const struct message_site_row *db_row)
{
	write_optional(writer, &message_site_schema, db_row);
}

void profile_write_message_pair(struct profile_writer *writer,
				const struct message_pair_row *db_row)
{
	write_optional(writer, &message_pair_schema, db_row);
}

void profile_write_wait(struct profile_writer *writer, const struct path_row *db_row)
{
	write_row(writer, &wait_schema, db_row);
}

void profile_write_hotspot(struct profile_writer *writer, enum hotspot_kind kind,
			   const struct hotspot_row *hotspot)
{
	write_row(writer, hotspot_schemas(kind), hotspot);
}

static void write_profile(struct profile_writer *writer, const struct profile *profile)
{
	write_row(writer, &run_schema, &profile->summary);
	ARRAY_EACH(setting, &profile->settings)
		write_row(writer, &setting_schema, &(struct text_row){*setting});
	ARRAY_EACH(failure, &profile->disassembly_failures)
		write_row(writer, &failure_schema, &(struct text_row){*failure});
	ARRAY_EACH(warning, &profile->warnings) {
		AUTO_FREE char *text = warning_text(warning);
		write_row(writer, &warning_schema,
			  &(struct warning_row){.text = text,
						.kind = warning->kind,
						.subject = warning->subject,
						.cause = warning->cause,
						.remedy = warning->remedy});
	}
	ARRAY_EACH(module, &profile->modules)
		write_row(writer, &module_schema,
			  &(struct module_row){*module, profile_module_name(module)});
	ARRAY_EACH(unit, &profile->units)
		write_row(writer, &unit_schema, unit);
	ARRAY_EACH(lambda, &profile->lambdas)
		write_row(writer, &lambda_schema, lambda);
	ARRAY_EACH(function, &profile->functions)
		write_row(writer, &function_schema, function);
	ARRAY_EACH(frame, &profile->frames)
		write_row(writer, &frame_schema, frame);
	ARRAY_EACH(event, &profile->events)
		write_row(writer, &event_schema, event);
	ARRAY_EACH(count, &profile->event_totals)
		write_row(writer, &event_total_schema, count);
}

static struct error *publish(struct profile_writer *writer)
{
	if (!writer->error)
		execute(writer, "COMMIT");
	close_database(writer);
	return writer->error ? TAKE(writer->error) : file_publish(writer->aside, writer->path);
}

struct error *profile_writer_publish(struct profile_writer *writer, const struct profile *profile)
{
	write_profile(writer, profile);
	return publish(writer);
}

/** Make the new file a copy of the one that it is to replace. */
static struct error *copy_database(struct profile_writer *writer)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(writer->path);
	TRY(TAKE(reader.error));
	execute(writer, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
	sqlite3_backup *backup =
		sqlite3_backup_init(writer->database, "main", reader.database, "main");
	check(writer, backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(writer->database));
	sqlite3_backup_finish(backup);
	execute(writer, "BEGIN");
	return TAKE(writer->error);
}

struct error *profile_store_counting(const char *path, const struct profile *profile,
				     uint32_t first_function, uint32_t first_frame)
{
	AUTO(profile_writer_fini) struct profile_writer writer;
	open_aside(&writer, path, true);
	TRY(TAKE(writer.error));
	TRY(copy_database(&writer));
	for (const struct row_schema *const *type = counting_row_schemas; *type; type++) {
		AUTO_FREE char *sql = xformat("DROP TABLE IF EXISTS %s", (*type)->table);
		execute(&writer, sql);
		create_table(&writer, *type);
	}
	insert_for(&writer, &function_schema)->rows = first_function;
	for (uint32_t i = first_function; i < profile->functions.count; i++)
		write_row(&writer, &function_schema, &profile->functions.items[i]);
	insert_for(&writer, &frame_schema)->rows = first_frame;
	for (uint32_t i = first_frame; i < profile->frames.count; i++)
		write_row(&writer, &frame_schema, &profile->frames.items[i]);

	const struct profile_counting *counting = &profile->counting;
	write_row(&writer, &counting_schema, counting);
	ARRAY_EACH(warning, &counting->warnings)
		write_row(&writer, &counting_warning_schema,
			  &(struct warning_row){.kind = warning->kind,
						.cause = warning->cause,
						.remedy = warning->remedy});
	ARRAY_EACH(work, &counting->frames)
		write_row(&writer, &work_schema, work);
	ARRAY_EACH(work, &counting->loops)
		write_row(&writer, &loop_work_schema, work);
	return publish(&writer);
}
