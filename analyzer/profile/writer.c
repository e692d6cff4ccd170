#include "profile/writer.h"

#include "base/files.h"
#include "base/text.h"

#include <unistd.h>

static void check(struct profile_writer *writer, bool succeeded)
{
	if (succeeded || writer->error)
		return;
	int number = sqlite3_system_errno(writer->database);
	writer->error =
		number ? error_new("%s", strerror(number)) : database_error(writer->database);
	error_wrap(writer->error, "cannot write %s", writer->path);
	error_advise(writer->error, "The raw files are intact. Make room, or copy the run to a "
				    "folder of your own, and finish it there.");
}

static void execute(struct profile_writer *writer, const char *sql)
{
	check(writer, sqlite3_exec(writer->database, sql, NULL, NULL, NULL) == SQLITE_OK);
}

struct error *profile_writer_init(struct profile_writer *writer, const char *path, uint64_t threads)
{
	// SQLite would take a relative path that starts with "file:" for a URI.
	AUTO_FREE char *anchored = xformat("%s%s", path[0] == '/' ? "" : "./", path);
	*writer =
		(struct profile_writer){.path = xstrdup(path), .aside = file_aside_name(anchored)};

	// Nobody else knows the file, so it needs neither locks nor a journal.
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
	check(writer,
	      sqlite3_open_v2(writer->aside, &writer->database, flags, "unix-none") == SQLITE_OK);
	// Small pages keep a small profile small; large ones suit a parallel file system.
	int page_size = threads < 1000 ? 1024 : 65536;
	AUTO_FREE char *setup =
		xformat("PRAGMA page_size = %d; PRAGMA journal_mode = OFF;"
			"PRAGMA synchronous = OFF; BEGIN;"
			"PRAGMA application_id = %d; PRAGMA user_version = %d; %s",
			page_size, PROFILE_APPLICATION_ID, PROFILE_VERSION, schema_sql);
	execute(writer, setup);
	return TAKE(writer->error);
}

static void close_database(struct profile_writer *writer)
{
	ARRAY_EACH(insert, &writer->inserts)
		sqlite3_finalize(*insert);
	writer->inserts.count = 0;
	sqlite3_close(TAKE(writer->database));
}

void profile_writer_fini(struct profile_writer *writer)
{
	close_database(writer);
	if (writer->aside)
		unlink(writer->aside);
	error_free(writer->error);
	map_fini(&writer->by_table);
	free(writer->inserts.items);
	free(writer->aside);
	free(writer->path);
}

static sqlite3_stmt *insert_for(struct profile_writer *writer, const char *table, size_t count)
{
	uint32_t *index = map_at(&writer->by_table, (uintptr_t)table);
	if (*index == NONE) {
		AUTO_BUFFER struct buffer sql = {0};
		buffer_format(&sql, "INSERT INTO %s VALUES (", table);
		for (size_t i = 1; i <= count; i++)
			buffer_add(&sql, i < count ? "?," : "?)");
		sqlite3_stmt *insert = NULL;
		check(writer, sqlite3_prepare_v2(writer->database, sql.bytes, -1, &insert, NULL) ==
				      SQLITE_OK);
		*index = ARRAY_PUSH(&writer->inserts, insert);
	}
	return writer->inserts.items[*index];
}

void profile_writer_insert(struct profile_writer *writer, const char *table,
			   const struct value *values, size_t count)
{
	sqlite3_stmt *insert = insert_for(writer, table, count);
	if (writer->error)
		return;
	for (int i = 0; i < (int)count; i++) {
		const struct value *value = &values[i];
		if (value->type == VALUE_NUMBER)
			sqlite3_bind_int64(insert, i + 1, (sqlite3_int64)value->number);
		else if (value->type == VALUE_TEXT)
			sqlite3_bind_text(insert, i + 1, valid_utf8(value->bytes), -1, free);
		else if (value->type == VALUE_BLOB)
			sqlite3_bind_blob64(insert, i + 1, value->bytes, value->number,
					    SQLITE_STATIC);
		else
			sqlite3_bind_null(insert, i + 1);
	}
	check(writer, sqlite3_step(insert) == SQLITE_DONE);
	sqlite3_reset(insert);
}

void profile_writer_add_names(struct profile_writer *writer, const struct profile *profile)
{
	for (uint32_t id = 0; id < profile->functions.count; id++) {
		const struct profile_function *function = &profile->functions.items[id];
		PROFILE_INSERT(writer, "function", value_number(id), value_number(function->module),
			       value_text(function_kind_names[function->kind]),
			       value_text(function->name), value_text(function->aliases),
			       value_number_if(function->size, function->address),
			       value_number_if(function->size, function->size),
			       value_number(function->local),
			       value_text(language_names[function->language]),
			       value_text(function->unit), value_text(function->signature),
			       value_text(function->file),
			       value_number_if(function->line, function->line),
			       value_index(function->parent));
	}
	for (uint32_t id = 0; id < profile->frames.count; id++) {
		const struct profile_frame *frame = &profile->frames.items[id];
		PROFILE_INSERT(writer, "frame", value_number(id), value_number(frame->function),
			       value_index(frame->outer),
			       value_number_if(frame->call_line, frame->call_line),
			       value_number(frame->self_ns));
	}
	ARRAY_EACH(unit, &profile->units)
		PROFILE_INSERT(writer, "unit", value_number(unit->module), value_text(unit->path),
			       value_text(unit->producer));
	ARRAY_EACH(lambda, &profile->lambdas)
		PROFILE_INSERT(writer, "lambda", value_number(lambda->module),
			       value_text(lambda->file), value_number(lambda->line));
	ARRAY_EACH(setting, &profile->settings)
		PROFILE_INSERT(writer, "setting", value_text(*setting));
	ARRAY_EACH(warning, &profile->warnings)
		PROFILE_INSERT(writer, "warning", value_text(*warning));
}

struct error *profile_writer_publish(struct profile_writer *writer)
{
	if (!writer->error)
		execute(writer, "COMMIT");
	close_database(writer);
	return writer->error ? TAKE(writer->error) : file_publish(writer->aside, writer->path);
}
