#include "profile/reader.h"

#include "base/cursor.h"
#include "base/files.h"
#include "base/text.h"
#include "profile/rows.h"

#include <unistd.h>

#define MAX_WEIGHT_NS (1ull << 62)

#define HEADER_SIZE 72
#define VERSION_OFFSET 60
#define APPLICATION_ID_OFFSET 68

static bool read_header(const char *path, uint8_t header[HEADER_SIZE])
{
	AUTO_CLOSE int fd = file_open_regular(path);
	return fd >= 0 && read(fd, header, HEADER_SIZE) == HEADER_SIZE &&
	       memcmp(header, "SQLite format 3", 16) == 0;
}

static uint32_t big_endian(const uint8_t *bytes)
{
	return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 |
	       bytes[3];
}

bool file_is_database(const char *path)
{
	uint8_t header[HEADER_SIZE];
	return read_header(path, header);
}

bool file_is_profile(const char *path)
{
	uint8_t header[HEADER_SIZE];
	return read_header(path, header) &&
	       big_endian(header + APPLICATION_ID_OFFSET) == PROFILE_APPLICATION_ID;
}

/** A table replaced by a view could make a query run for ever. */
static int allow_plain_reads(void *unused, int action, const char *a, const char *b,
			     const char *database, const char *view)
{
	return !view && (action == SQLITE_SELECT || action == SQLITE_READ) ? SQLITE_OK
									   : SQLITE_DENY;
}

struct error *profile_reader_init(struct profile_reader *reader, const char *path)
{
	*reader = (struct profile_reader){.path = xstrdup(path)};
	uint8_t header[HEADER_SIZE];
	if (access(path, R_OK) < 0)
		return error_advise(error_from_errno("cannot read %s", path),
				    "Check the path and its permissions.");
	if (!read_header(path, header))
		return profile_damaged(reader, error_new("it is not an SQLite database"));
	if (big_endian(header + APPLICATION_ID_OFFSET) != PROFILE_APPLICATION_ID)
		return error_advise(error_new("%s is not a crossprof profile", path),
				    "Give a run's folder or its profile.db.");
	uint32_t version = big_endian(header + VERSION_OFFSET);
	if (version > PROFILE_VERSION)
		return error_advise(error_new("%s is from a newer version of crossprof (format %u; "
					      "this one reads up to %u)",
					      path, version, PROFILE_VERSION),
				    "Upgrade crossprof to read it.");

	AUTO_BUFFER struct buffer uri = {0};
	buffer_add(&uri, path[0] == '/' ? "file://" : "file:./");
	for (const char *c = path; *c; c++)
		buffer_format(&uri, strchr("%?#", *c) ? "%%%02x" : "%c", *c);
	buffer_add(&uri, "?immutable=1");
	int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
	if (sqlite3_open_v2(uri.bytes, &reader->database, flags, NULL) != SQLITE_OK)
		return profile_damaged(reader, database_error(reader->database));
	sqlite3_exec(reader->database, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
	sqlite3_set_authorizer(reader->database, allow_plain_reads, NULL);
	return NULL;
}

void profile_reader_fini(struct profile_reader *reader)
{
	sqlite3_close(reader->database);
	free(reader->path);
}

static void load_run(struct row *row)
{
	struct profile_summary *summary = &row->profile->summary;
	const char **texts[] = {&summary->command, &summary->date,        &summary->cpu,
				&summary->engine,  &summary->kernel_time, &summary->selection};
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		*texts[i] = row_text(row);
	uint64_t *numbers[] = {&summary->wall_ns,  &summary->hosts,
			       &summary->ranks,    &summary->threads,
			       &summary->width,    &summary->samples,
			       &summary->path_ns,  &summary->complete_path_ns,
			       &summary->complete, &summary->workers,
			       &summary->status,   &summary->path_rate_hz};
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		*numbers[i] = row_count(row);
}

static void load_string(struct row *row)
{
	string_list *list = row->argument;
	ARRAY_PUSH(list, xstrdup(row_text(row)));
}

static void load_module(struct row *row)
{
	row->failed |= row_number(row) != row->profile->modules.count;
	struct profile_module module;
	module.kind = (enum module_kind)row_choice(row, module_kind_names, MODULE_KINDS);
	module.path = row_text(row);
	module.build_id = row_text(row);
	module.has_debug = row_number(row);
	module.comment = row_optional_text(row);
	ARRAY_PUSH(&row->profile->modules, module);
}

static void load_unit(struct row *row)
{
	struct profile_unit unit = {.module = row_index(row, row->profile->modules.count)};
	unit.path = row_text(row);
	unit.producer = row_optional_text(row);
	ARRAY_PUSH(&row->profile->units, unit);
}

static void load_lambda(struct row *row)
{
	struct profile_lambda lambda = {.module = row_index(row, row->profile->modules.count)};
	lambda.file = row_text(row);
	lambda.line = (uint32_t)row_number(row);
	ARRAY_PUSH(&row->profile->lambdas, lambda);
}

static void load_function(struct row *row)
{
	row->failed |= row_number(row) != row->profile->functions.count;
	struct profile_function function = {.module = row_index(row, row->profile->modules.count)};
	function.kind = (enum function_kind)row_choice(row, function_kind_names, FUNCTION_KINDS);
	function.name = row_text(row);
	function.aliases = row_optional_text(row);
	function.address = row_number(row);
	function.size = row_number(row);
	function.local = row_number(row);
	function.language = (enum language)row_choice(row, language_names, LANGUAGES);
	function.unit = row_optional_text(row);
	function.signature = row_optional_text(row);
	function.file = row_optional_text(row);
	function.line = (uint32_t)row_number(row);
	function.parent = row_optional_index(row, NONE);
	ARRAY_PUSH(&row->profile->functions, function);
}

static void load_frame(struct row *row)
{
	row->failed |= row_number(row) != row->profile->frames.count;
	struct profile_frame frame = {.function = row_index(row, row->profile->functions.count)};
	frame.outer = row_optional_index(row, row->profile->frames.count);
	frame.call_line = (uint32_t)row_number(row);
	frame.self_ns = row_count(row);
	ARRAY_PUSH(&row->profile->frames, frame);
}

static void load_event(struct row *row)
{
	row->failed |= row_number(row) != row->profile->events.count;
	struct profile_event event = {.name = row_text(row)};
	event.counted = row_number(row);
	ARRAY_PUSH(&row->profile->events, event);
}

static void load_count(struct row *row)
{
	struct profile_count count = {.event = row_index(row, row->profile->events.count)};
	count.frame = row_index(row, row->profile->frames.count);
	count.count = row_count(row);
	if (row->failed)
		return;
	row->profile->frames.items[count.frame].has_counts = true;
	ARRAY_PUSH(&row->profile->counts, count);
}

struct error *profile_reader_load(struct profile_reader *reader, struct profile *profile)
{
	TRY(rows_visit(reader,
		       "command, date, cpu, engine, kernel_time, selection, wall_ns, hosts, ranks,"
		       " threads, width, samples, path_ns, complete_path_ns, complete, workers, "
		       "status, path_rate_hz",
		       "run", load_run, profile, NULL));
	TRY(rows_visit(reader, "text", "setting", load_string, profile, &profile->settings));
	TRY(rows_visit(reader, "text", "warning", load_string, profile, &profile->warnings));
	TRY(rows_visit(reader, "id, kind, path, build_id, has_debug, comment", "module",
		       load_module, profile, NULL));
	TRY(rows_visit(reader, "module, path, producer", "unit", load_unit, profile, NULL));
	TRY(rows_visit(reader, "module, file, line", "lambda", load_lambda, profile, NULL));
	TRY(rows_visit(reader,
		       "id, module, kind, name, aliases, address, size, local, language, unit,"
		       " signature, file, line, parent",
		       "function", load_function, profile, NULL));
	TRY(rows_visit(reader, "id, function, outer_frame, call_line, self_ns", "frame", load_frame,
		       profile, NULL));

	TRY(rows_visit(reader, "id, name, counted", "event", load_event, profile, NULL));
	TRY(rows_visit(reader, "event, frame, count", "event_count", load_count, profile, NULL));
	ARRAY_EACH(function, &profile->functions)
		if (function->parent != NONE && function->parent >= profile->functions.count)
			return profile_damaged(reader, error_new("a function's parent is missing"));
	if (!profile->summary.width || !profile->frames.count)
		return profile_damaged(reader, error_new("it describes no run"));
	return NULL;
}

struct thread_visit {
	const struct profile *profile;
	thread_visitor *visit;
	void *argument;
	weight_list weights;
};

static void load_thread(struct row *row)
{
	struct thread_visit *visit = row->argument;
	bool sampled = row_number(row) > 0;
	struct cursor cursor = row_blob(row);

	ARRAY_EXTEND(&visit->weights, cursor.left / 2 + 1);
	struct frame_weight *next = visit->weights.items;
	for (uint64_t frame = 0; cursor.left && !cursor.failed;) {
		frame += cursor_number(&cursor, NONE);
		*next++ = (struct frame_weight){(uint32_t)frame,
						cursor_number(&cursor, MAX_WEIGHT_NS)};
		cursor.failed |= frame >= visit->profile->frames.count;
	}
	visit->weights.count = (uint32_t)(next - visit->weights.items);
	row->failed |= cursor.failed;
	if (!row->failed)
		visit->visit(&visit->weights, sampled, visit->argument);
}

struct error *profile_reader_each_thread(struct profile_reader *reader,
					 const struct profile *profile, thread_visitor *visit,
					 void *argument)
{
	struct thread_visit state = {profile, visit, argument, {0}};
	struct error *error =
		rows_visit(reader, "samples, weights", "thread", load_thread, NULL, &state);
	free(state.weights.items);
	return error;
}

struct address_list {
	uint32_t frame_count;
	index_list *frames;
};

static void load_address(struct row *row)
{
	struct address_list *list = row->argument;
	row->failed |= row_number(row) != list->frames->count;
	ARRAY_PUSH(list->frames, row_index(row, list->frame_count));
}

struct error *profile_reader_addresses(struct profile_reader *reader, const struct profile *profile,
				       index_list *frames)
{
	return rows_visit(reader, "id, frame", "address", load_address, NULL,
			  &(struct address_list){profile->frames.count, frames});
}

struct raw_list {
	string_list *names;
	uint64_t size;
};

static void load_raw_file(struct row *row)
{
	struct raw_list *list = row->argument;
	const char *name = row_plain_text(row);
	ARRAY_PUSH(list->names, xstrdup(name ? name : ""));
	list->size += row_count(row);
}

struct error *profile_reader_raw_files(struct profile_reader *reader, string_list *names,
				       uint64_t *size)
{
	struct raw_list list = {names, 0};
	TRY(rows_visit(reader, "name, size", "raw_file", load_raw_file, NULL, &list));
	*size = list.size;
	return NULL;
}
