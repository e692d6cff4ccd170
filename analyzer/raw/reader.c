#include "raw/reader.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/files.h"
#include "base/wire.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_FACTS 4096
#define WINDOW_SIZE (4 * (size_t)RAW_MAX_PAYLOAD)

#define SUMMARY_SIZE (sizeof(struct raw_chunk_header) + sizeof(struct raw_summary))

static void parse_process(struct raw_file *file, struct cursor *cursor)
{
	// The header is repeated at the end of the file, perhaps with facts that were learnt since.
	uint32_t earlier = file->facts.count;
	while (cursor->left) {
		struct raw_fact fact = {.name = wire_text(cursor, &file->strings)};
		fact.value = wire_text(cursor, &file->strings);
		bool known = earlier > MAX_FACTS;
		for (uint32_t i = 0; i < earlier && !known; i++)
			known = file->facts.items[i].name == fact.name;
		if (!known)
			ARRAY_PUSH(&file->facts, fact);
	}
}

static void parse_module(struct raw_file *file, struct cursor *cursor)
{
	uint32_t number = (uint32_t)cursor_number(cursor, RAW_MAX_MODULES - 1);
	struct raw_module module = {.flags = (uint32_t)cursor_number(cursor, UINT32_MAX)};
	module.path = wire_text(cursor, &file->strings);
	struct cursor id = cursor_bytes(cursor);
	struct buffer hex = {0};
	for (size_t i = 0; i < id.left && i < RAW_MAX_BUILD_ID; i++)
		buffer_format(&hex, "%02x", id.at[i]);
	module.build_id = intern_owned(&file->strings, buffer_take(&hex));
	module.file_size = cursor_number(cursor, UINT64_MAX);
	module.modified_ns = cursor_number(cursor, UINT64_MAX);
	if (cursor->failed || number < RAW_MODULE_FIRST)
		return;
	ARRAY_EXTEND(&file->modules, number + 1);
	file->modules.items[number] = module;
}

static inline void note_location(struct raw_locations *locations, uint64_t location)
{
	if (!locations || location_cache_has(&locations->recent, location))
		return;
	*map_at(&locations->all, location) = true;
	location_cache_put(&locations->recent, location, true);
}

/** Check the rest of a chunk that spells out its locations, and note them. */
static void check_samples(struct raw_file *file, struct cursor *cursor, enum raw_content content)
{
	if (file->reading.known_intact)
		return;
	struct raw_samples *samples = &file->checked;
	raw_samples_clear(samples);
	(content == RAW_HOLDS_EVENTS ? raw_parse_event_entries : raw_parse_spelt_out)(cursor,
										      samples);
	ARRAY_EACH(location, &samples->own_dictionary.locations)
		note_location(file->reading.locations, *location);
	ARRAY_EACH(entry, &samples->event_totals)
		note_location(file->reading.locations, entry->location);
}

/** Each entry of the dictionary took up a byte or more, so a higher number can only be damage. */
static uint32_t highest_number(const struct raw_file *file)
{
	return file->size < INT32_MAX ? (uint32_t)file->size : INT32_MAX;
}

/** @end_offset is where the payload ends in the file. */
static void parse_thread(struct raw_file *file, struct cursor *cursor, uint64_t time_ns,
			 uint64_t end_offset, bool is_flush)
{
	uint32_t number = (uint32_t)cursor_number(cursor, UINT32_MAX);
	struct raw_thread latest = {.end_ns = time_ns};
	latest.tid = (uint32_t)cursor_number(cursor, UINT32_MAX);
	latest.flags = (uint32_t)cursor_number(cursor, UINT32_MAX);
	latest.source = (enum raw_source)cursor_number(cursor, RAW_SOURCE_TIMER);
	latest.obstacle = (enum raw_obstacle)cursor_number(cursor, RAW_OBSTACLE_TIMER);
	latest.obstacle_errno = (uint32_t)cursor_number(cursor, INT32_MAX);
	uint64_t *totals[] = {&latest.start_ns,  &latest.cpu_ns,  &latest.early_ns,
			      &latest.system_ns, &latest.lost_ns, &latest.samples,
			      &latest.paused_ns};
	for (size_t i = 0; i < COUNT_OF(totals); i++)
		*totals[i] = cursor_number(cursor, RAW_MAX_NS);
	latest.start_routine = raw_read_location(cursor);
	struct cursor affinity = cursor_bytes(cursor);
	struct raw_chunk chunk = {.offset = end_offset - cursor->left,
				  .time_ns = time_ns,
				  .size = (uint32_t)cursor->left,
				  .content = RAW_HOLDS_SAMPLES,
				  .is_flush = is_flush};
	note_location(file->reading.locations, latest.start_routine);
	if (is_flush && file->reading.checks_flushes &&
	    !raw_flush_is_sound(*cursor, highest_number(file), &file->checked))
		cursor->failed = true;
	else if (is_flush)
		raw_parse_extents(cursor, &file->dictionary, highest_number(file));
	else if (!(latest.flags & RAW_THREAD_DECLARED && file->reading.skims))
		check_samples(file, cursor, chunk.content);
	if (cursor->failed)
		return;

	uint32_t *index = map_at(&file->thread_by_number, number);
	if (*index == NONE)
		*index = ARRAY_PUSH(&file->threads, (struct raw_thread){0});
	struct raw_thread *thread = &file->threads.items[*index];
	latest.affinity = thread->affinity;
	latest.chunks = thread->chunks;
	latest.other_cores_ns = thread->other_cores_ns;
	latest.knows_run_queue = thread->knows_run_queue;
	latest.run_queue_ns = thread->run_queue_ns;
	latest.periods = thread->periods;
	latest.counter_states = thread->counter_states;
	*thread = latest;
	ARRAY_PUSH(&thread->chunks, chunk);
	for (size_t i = 0; i < affinity.left && i < RAW_MAX_CPUS / 8; i++) {
		ARRAY_EXTEND(&thread->affinity, i + 1);
		thread->affinity.items[i] |= affinity.at[i];
	}
	if (time_ns >= file->last_ns)
		file->summary.paused_ns = latest.paused_ns;
	// If samples follow an end chunk, that chunk came from an exec() that failed.
	file->end = RAW_END_NONE;
}

static void parse_event_totals(struct raw_file *file, struct cursor *cursor, uint64_t end_offset)
{
	uint32_t index = map_get(&file->thread_by_number, cursor_number(cursor, UINT32_MAX));
	uint64_t other_cores_ns = cursor_number(cursor, RAW_MAX_NS);
	struct raw_counter_state states[RAW_MAX_EVENTS];
	uint32_t events = (uint32_t)cursor_number(cursor, RAW_MAX_EVENTS);
	for (struct raw_counter_state *state = states; state < states + events; state++) {
		uint64_t *fields[] = {&state->failure,    &state->flags, &state->enabled_ns,
				      &state->running_ns, &state->lost,  &state->period};
		for (size_t i = 0; i < COUNT_OF(fields); i++)
			*fields[i] = cursor_number(cursor, RAW_MAX_NS);
	}
	struct raw_chunk chunk = {.offset = end_offset - cursor->left,
				  .size = (uint32_t)cursor->left,
				  .content = RAW_HOLDS_EVENTS};
	check_samples(file, cursor, chunk.content);
	if (cursor->failed || index == NONE)
		return;

	struct raw_thread *thread = &file->threads.items[index];
	thread->other_cores_ns = other_cores_ns;
	thread->counter_states.count = 0;
	for (uint32_t event = 0; event < events; event++)
		ARRAY_PUSH(&thread->counter_states, states[event]);
	ARRAY_PUSH(&thread->chunks, chunk);
}

static void parse_run_queue(struct raw_file *file, struct cursor *cursor)
{
	uint32_t index = map_get(&file->thread_by_number, cursor_number(cursor, UINT32_MAX));
	uint64_t run_queue_ns = cursor_number(cursor, RAW_MAX_NS);
	if (cursor->failed || index == NONE)
		return;
	file->threads.items[index].knows_run_queue = true;
	file->threads.items[index].run_queue_ns = run_queue_ns;
}

static struct raw_period read_period(struct cursor *cursor)
{
	uint32_t mean_ns = (uint32_t)cursor_number(cursor, UINT32_MAX);
	return (struct raw_period){mean_ns, (uint32_t)cursor_number(cursor, UINT32_MAX)};
}

static void parse_periods(struct raw_file *file, struct cursor *cursor)
{
	uint32_t index = map_get(&file->thread_by_number, cursor_number(cursor, UINT32_MAX));
	struct raw_periods periods;
	periods.flat = read_period(cursor);
	periods.paths = read_period(cursor);
	periods.covered_ns = cursor_number(cursor, RAW_MAX_NS);
	if (!cursor->failed && index != NONE)
		file->threads.items[index].periods = periods;
}

/** Parse a chunk that has a thread's number, and then @content in the form of samples. */
static void parse_further_samples(struct raw_file *file, struct cursor *cursor, uint64_t end_offset,
				  enum raw_content content)
{
	uint32_t index = map_get(&file->thread_by_number, cursor_number(cursor, UINT32_MAX));
	struct raw_chunk chunk = {.offset = end_offset - cursor->left,
				  .size = (uint32_t)cursor->left,
				  .content = content};
	check_samples(file, cursor, content);
	if (!cursor->failed && index != NONE)
		ARRAY_PUSH(&file->threads.items[index].chunks, chunk);
}

static void parse_declared(struct raw_file *file, struct cursor *cursor)
{
	while (file->reading.skims && cursor->left)
		note_location(file->reading.locations, raw_read_location(cursor));
}

static void parse_usage(struct raw_file *file, struct cursor *cursor)
{
	struct raw_usage usage;
	uint64_t *fields[] = {&usage.page_faults, &usage.system_ns, &usage.peak_bytes,
			      &usage.page_size};
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		*fields[i] = cursor_number(cursor, RAW_MAX_NS);
	if (cursor->failed)
		return;
	// A process that has used up its descriptors can no longer read its peak.
	if (usage.peak_bytes < file->usage.peak_bytes)
		usage.peak_bytes = file->usage.peak_bytes;
	file->usage = usage;
}

static void parse_end(struct raw_file *file, struct cursor *cursor)
{
	file->end = (enum raw_end)cursor_number(cursor, RAW_END_DURATION);
	file->end_detail = (uint32_t)cursor_number(cursor, INT32_MAX);
	file->cpu_ns = cursor_number(cursor, RAW_MAX_NS);
}

static void parse_summary(struct raw_file *file, struct cursor *cursor)
{
	if (cursor->left == sizeof file->stated)
		memcpy(&file->stated, cursor->at, sizeof file->stated);
}

static bool parse_chunk(struct raw_file *file, const struct raw_chunk_header *header,
			const uint8_t *payload, uint64_t end_offset)
{
	struct cursor cursor = {payload, header->payload_size, header->time_ns > RAW_MAX_NS};
	if (header->type == RAW_PROCESS)
		parse_process(file, &cursor);
	else if (header->type == RAW_MODULE)
		parse_module(file, &cursor);
	else if (header->type == RAW_THREAD || header->type == RAW_FLUSH)
		parse_thread(file, &cursor, header->time_ns, end_offset, header->type == RAW_FLUSH);
	else if (header->type == RAW_LOCATIONS)
		raw_parse_locations(&cursor, &file->dictionary, highest_number(file));
	else if (header->type == RAW_NODES && !file->reading.skims)
		raw_parse_nodes(&cursor, &file->dictionary, highest_number(file));
	else if (header->type == RAW_SUMMARY && end_offset == file->size)
		parse_summary(file, &cursor);
	else if (header->type == RAW_EVENT_TOTALS)
		parse_event_totals(file, &cursor, end_offset);
	else if (header->type == RAW_RUN_QUEUE)
		parse_run_queue(file, &cursor);
	else if (header->type == RAW_PERIODS)
		parse_periods(file, &cursor);
	else if (header->type == RAW_BLOCKED)
		parse_further_samples(file, &cursor, end_offset, RAW_HOLDS_BLOCKED);
	else if (header->type == RAW_SUBNORMALS)
		parse_further_samples(file, &cursor, end_offset, RAW_HOLDS_SUBNORMALS);
	else if (header->type == RAW_USAGE)
		parse_usage(file, &cursor);
	else if (header->type == RAW_DECLARED)
		parse_declared(file, &cursor);
	else if (header->type == RAW_END)
		parse_end(file, &cursor);
	if (cursor.failed)
		return false;
	if (!file->summary.first_ns)
		file->summary.first_ns = header->time_ns;
	if (header->time_ns > file->last_ns)
		file->last_ns = header->time_ns;
	return true;
}

/** The size of the intact chunk at @bytes, or 0. */
static size_t intact_size(const uint8_t *bytes, size_t available, bool trusted,
			  struct raw_chunk_header *header)
{
	if (available < sizeof *header)
		return 0;
	memcpy(header, bytes, sizeof *header);
	size_t size = sizeof *header + header->payload_size;
	if (header->magic != RAW_MAGIC || header->payload_size > RAW_MAX_PAYLOAD ||
	    size > available)
		return 0;
	if (trusted)
		return size;
	uint32_t checksum = raw_checksum(bytes + RAW_CHECKSUM_START, size - RAW_CHECKSUM_START);
	return checksum == header->checksum ? size : 0;
}

static struct error *read_exactly(int fd, uint8_t *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(fd, bytes + done, size - done, (off_t)(offset + done));
		if (got <= 0)
			return got ? error_from_errno("cannot read it")
				   : error_new("it became shorter while it was read");
		done += (size_t)got;
	}
	return NULL;
}

/** Read the chunks from @start on. */
static struct error *read_chunks(struct raw_file *file, uint64_t start)
{
	// The window always holds the largest chunk that could start at `offset`.
	file->window = xrealloc(
		NULL, file->size - start < WINDOW_SIZE ? file->size - start : WINDOW_SIZE, 1);
	file->window_end = start;
	for (uint64_t offset = start; offset < file->size;) {
		struct raw_chunk_header header;
		if (file->window_end < file->size &&
		    file->window_end - offset < sizeof header + RAW_MAX_PAYLOAD) {
			file->window_start = offset;
			file->window_end = file->size - offset < WINDOW_SIZE ? file->size
									     : offset + WINDOW_SIZE;
			TRY(read_exactly(file->fd, file->window, file->window_end - offset,
					 offset));
		}
		const uint8_t *bytes = file->window + (offset - file->window_start);
		size_t size = intact_size(bytes, file->window_end - offset,
					  file->reading.known_intact, &header);
		if (size && header.version > RAW_VERSION)
			return error_advise(error_new("a newer crossprof wrote it (raw format %u; "
						      "this one reads up to %u)",
						      header.version, RAW_VERSION),
					    "Finish the run with that version, or upgrade.");
		file->truncated =
			!size || !parse_chunk(file, &header, bytes + sizeof header, offset + size);
		size += !size;
		if (file->truncated)
			file->damaged_bytes += size;
		offset += size;
	}
	return NULL;
}

/** Where the tail of @file starts, or 0 if the whole file may as well be read. */
static uint64_t find_tail(const struct raw_file *file)
{
	uint8_t bytes[SUMMARY_SIZE];
	struct raw_chunk_header header;
	struct raw_summary summary;
	if (file->size < sizeof bytes ||
	    pread(file->fd, bytes, sizeof bytes, (off_t)(file->size - sizeof bytes)) !=
		    sizeof bytes ||
	    intact_size(bytes, sizeof bytes, false, &header) != sizeof bytes ||
	    header.type != RAW_SUMMARY)
		return 0;
	memcpy(&summary, bytes + sizeof header, sizeof summary);
	// A thread's chunk has over a dozen bytes.
	bool is_sound = summary.tail_offset < file->size && summary.threads < file->size / 12 &&
			(summary.first_ns | summary.thread_start_ns | summary.paused_ns |
			 summary.cpu_ns | summary.longest_thread_ns) < RAW_MAX_NS;
	return is_sound && summary.tail_offset > file->size / 2 ? summary.tail_offset : 0;
}

static void sum_threads(struct raw_file *file)
{
	struct raw_summary *summary = &file->summary;
	ARRAY_EACH(thread, &file->threads) {
		if (!summary->threads++ || thread->start_ns < summary->thread_start_ns)
			summary->thread_start_ns = thread->start_ns;
		summary->cpu_ns += thread->cpu_ns;
		summary->samples += thread->samples;
		if (thread->cpu_ns > summary->longest_thread_ns)
			summary->longest_thread_ns = thread->cpu_ns;
	}
	summary->tail_offset = file->stated.tail_offset;
}

struct error *raw_file_init(struct raw_file *file, int fd, struct raw_reading reading)
{
	*file = (struct raw_file){.fd = fd, .reading = reading};
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return error_from_errno("cannot open it");
	file->size = reading.known_size ? reading.known_size : (uint64_t)status.st_size;
	uint64_t start = reading.trusts_summary ? find_tail(file) : 0;
	TRY(read_chunks(file, start));
	if ((file->is_only_tail = start > 0))
		file->summary = file->stated;
	else
		sum_threads(file);
	if (!reading.skims)
		raw_dictionary_close(&file->dictionary);
	return NULL;
}

bool raw_file_matches_summary(const struct raw_file *file)
{
	return !file->damaged_bytes &&
	       memcmp(&file->summary, &file->stated, sizeof file->stated) == 0;
}

struct error *raw_file_open(struct raw_file *file, const char *run, const char *name,
			    struct raw_reading reading)
{
	AUTO_FREE char *path = xformat("%s/%s", run, name);
	struct error *error = raw_file_init(file, file_open_regular(path), reading);
	return error ? error_wrap(error, "%s", path) : NULL;
}

void raw_file_fini(struct raw_file *file)
{
	free(file->window);
	close_descriptor(&file->fd);
	ARRAY_EACH(thread, &file->threads) {
		free(thread->affinity.items);
		free(thread->chunks.items);
		free(thread->counter_states.items);
	}
	free(file->threads.items);
	free(file->modules.items);
	free(file->facts.items);
	raw_dictionary_fini(&file->dictionary);
	raw_samples_fini(&file->checked);
	map_fini(&file->thread_by_number);
	interner_fini(&file->strings);
}

const char *raw_fact(const struct raw_file *file, const char *name)
{
	ARRAY_EACH(fact, &file->facts)
		if (strcmp(fact->name, name) == 0)
			return fact->value;
	return "";
}

int64_t raw_fact_number(const struct raw_file *file, const char *name, int64_t otherwise)
{
	const char *text = raw_fact(file, name);
	char *end;
	errno = 0;
	long long value = strtoll(text, &end, 10);
	return *text && !*end && !errno ? value : otherwise;
}

struct error *raw_file_read_samples(const struct raw_file *file, const struct raw_chunk *chunk,
				    struct raw_samples *samples)
{
	raw_samples_clear(samples);
	bool in_window = chunk->offset >= file->window_start;
	if (!in_window) {
		samples->bytes = xrealloc(samples->bytes, chunk->size + 1, 1);
		TRY(read_exactly(file->fd, samples->bytes, chunk->size, chunk->offset));
	}
	struct cursor cursor = {in_window ? file->window + (chunk->offset - file->window_start)
					  : samples->bytes,
				chunk->size, false};
	if (chunk->is_flush)
		raw_parse_flush(&cursor, &file->dictionary, samples);
	else if (chunk->content == RAW_HOLDS_EVENTS)
		raw_parse_event_entries(&cursor, samples);
	else
		raw_parse_spelt_out(&cursor, samples);
	return cursor.failed ? error_new("it changed while it was read") : NULL;
}

char *raw_module_mark(const struct raw_module *recorded)
{
	if (*recorded->build_id)
		return xstrdup(recorded->build_id);
	return xformat("%llu-%llu", (unsigned long long)recorded->file_size,
		       (unsigned long long)recorded->modified_ns);
}
