#include "raw/reader.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/files.h"
#include "base/wire.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

// The limit is 18 years. A larger time can only be damage, and could make sums overflow.
#define MAX_NS (1ull << 59)

#define MAX_FACTS 4096
#define WINDOW_SIZE (4 * (size_t)RAW_MAX_PAYLOAD)

static inline __attribute__((always_inline)) uint64_t read_location(struct cursor *cursor)
{
	uint32_t module = (uint32_t)cursor_number(cursor, RAW_MAX_MODULES - 1);
	return raw_location(module, cursor_number(cursor, raw_location_address(UINT64_MAX)));
}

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

/**
 * Most nodes have no weight, a near parent, a low module and an address of up to four bytes. Such a
 * node is read from one word. Returns false, having read nothing, for any other.
 */
static inline bool read_plain_node(struct cursor *cursor, uint32_t index, struct raw_node *node)
{
	uint64_t word;
	if (cursor->left < sizeof word)
		return false;
	memcpy(&word, cursor->at, sizeof word);
	uint32_t back = word & 0xff, ends = ~(uint32_t)(word >> 16) & 0x80808080;
	if (word & 0x8080 || !ends || back - 1 > index)
		return false;
	unsigned address_bits = (unsigned)__builtin_ctz(ends) + 1;
	if ((uint8_t)(word >> 16 >> address_bits))
		return false;
	uint32_t address = (uint32_t)(word >> 16) & (ends ^ (ends - 1));
	address = (address & 0x007f007f) | (address & 0x7f007f00) >> 1;
	address = (address & 0x00003fff) | (address & 0x3fff0000) >> 2;
	*node = (struct raw_node){raw_location(word >> 8 & 0xff, address), .parent = index - back};
	cursor->at += 3 + address_bits / 8;
	cursor->left -= 3 + address_bits / 8;
	return true;
}

static inline __attribute__((always_inline)) struct raw_node read_node(struct cursor *cursor,
								       uint32_t index)
{
	struct raw_node node;
	if (read_plain_node(cursor, index, &node))
		return node;
	uint32_t back = (uint32_t)cursor_number(cursor, index + 1);
	cursor->failed |= back == 0;
	node = (struct raw_node){.parent = index - back}; // which is NONE for a root
	node.location = read_location(cursor);
	node.weight_ns = cursor_number(cursor, MAX_NS);
	if (node.weight_ns) {
		node.first_ms = (uint32_t)cursor_number(cursor, UINT32_MAX);
		node.last_ms = node.first_ms + (uint32_t)cursor_number(cursor, UINT32_MAX);
	}
	return node;
}

/** @samples and @locations may each be NULL. It is inlined so that those tests go away. */
static inline __attribute__((always_inline)) void
parse_samples(struct cursor *given, struct raw_samples *samples, struct raw_locations *locations)
{
	// A local copy of the cursor can stay in registers.
	struct cursor own = *given, *cursor = &own;

	uint32_t count = (uint32_t)cursor_number(cursor, cursor->left);
	if (samples)
		ARRAY_EXTEND(&samples->flat, count);
	for (uint32_t i = 0; i < count && !cursor->failed; i++) {
		struct raw_flat flat = {.location = read_location(cursor)};
		flat.weight_ns = cursor_number(cursor, MAX_NS);
		note_location(locations, flat.location);
		if (samples)
			samples->flat.items[i] = flat;
	}
	count = (uint32_t)cursor_number(cursor, cursor->left);
	if (samples)
		ARRAY_EXTEND(&samples->nodes, count);
	for (uint32_t i = 0; i < count && !cursor->failed; i++) {
		struct raw_node node = read_node(cursor, i);
		note_location(locations, node.location);
		if (samples)
			samples->nodes.items[i] = node;
	}
	*given = own;
}

static void check_samples(const struct raw_file *file, struct cursor *cursor)
{
	if (!file->reading.known_intact)
		parse_samples(cursor, NULL, file->reading.locations);
}

/** @end_offset is where the payload ends in the file. */
static void parse_thread(struct raw_file *file, struct cursor *cursor, uint64_t time_ns,
			 uint64_t end_offset)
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
		*totals[i] = cursor_number(cursor, MAX_NS);
	latest.start_routine = read_location(cursor);
	struct cursor affinity = cursor_bytes(cursor);
	struct raw_chunk chunk = {.offset = end_offset - cursor->left,
				  .time_ns = time_ns,
				  .size = (uint32_t)cursor->left,
				  .content = RAW_HOLDS_SAMPLES};
	note_location(file->reading.locations, latest.start_routine);
	if (!(latest.flags & RAW_THREAD_DECLARED && file->reading.trusts_lists))
		check_samples(file, cursor);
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
		file->paused_ns = latest.paused_ns;
	// If samples follow an end chunk, that chunk came from an exec() that failed.
	file->end = RAW_END_NONE;
}

static void parse_event_entries(struct cursor *cursor, struct raw_samples *samples,
				struct raw_locations *locations)
{
	for (uint64_t left = cursor_number(cursor, cursor->left); left && !cursor->failed; left--) {
		struct raw_event_total entry = {
			.event = (uint32_t)cursor_number(cursor, RAW_MAX_EVENTS - 1)};
		entry.location = read_location(cursor);
		entry.count = cursor_number(cursor, MAX_NS);
		note_location(locations, entry.location);
		if (samples)
			ARRAY_PUSH(&samples->event_totals, entry);
	}
}

static void parse_event_totals(struct raw_file *file, struct cursor *cursor, uint64_t end_offset)
{
	uint32_t index = map_get(&file->thread_by_number, cursor_number(cursor, UINT32_MAX));
	uint64_t other_cores_ns = cursor_number(cursor, MAX_NS);
	struct raw_counter_state states[RAW_MAX_EVENTS];
	uint32_t events = (uint32_t)cursor_number(cursor, RAW_MAX_EVENTS);
	for (struct raw_counter_state *state = states; state < states + events; state++) {
		uint64_t *fields[] = {&state->failure,    &state->flags, &state->enabled_ns,
				      &state->running_ns, &state->lost,  &state->period};
		for (size_t i = 0; i < COUNT_OF(fields); i++)
			*fields[i] = cursor_number(cursor, MAX_NS);
	}
	struct raw_chunk chunk = {.offset = end_offset - cursor->left,
				  .size = (uint32_t)cursor->left,
				  .content = RAW_HOLDS_EVENTS};
	parse_event_entries(cursor, NULL, file->reading.locations);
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
	uint64_t run_queue_ns = cursor_number(cursor, MAX_NS);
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
	periods.covered_ns = cursor_number(cursor, MAX_NS);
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
	check_samples(file, cursor);
	if (!cursor->failed && index != NONE)
		ARRAY_PUSH(&file->threads.items[index].chunks, chunk);
}

static void parse_locations(struct raw_file *file, struct cursor *cursor)
{
	while (file->reading.trusts_lists && cursor->left)
		note_location(file->reading.locations, read_location(cursor));
}

static void parse_usage(struct raw_file *file, struct cursor *cursor)
{
	struct raw_usage usage;
	uint64_t *fields[] = {&usage.page_faults, &usage.system_ns, &usage.peak_bytes,
			      &usage.page_size};
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		*fields[i] = cursor_number(cursor, MAX_NS);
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
	file->cpu_ns = cursor_number(cursor, MAX_NS);
}

static bool parse_chunk(struct raw_file *file, const struct raw_chunk_header *header,
			const uint8_t *payload, uint64_t end_offset)
{
	struct cursor cursor = {payload, header->payload_size, header->time_ns > MAX_NS};
	if (header->type == RAW_PROCESS)
		parse_process(file, &cursor);
	else if (header->type == RAW_MODULE)
		parse_module(file, &cursor);
	else if (header->type == RAW_THREAD)
		parse_thread(file, &cursor, header->time_ns, end_offset);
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
	else if (header->type == RAW_LOCATIONS)
		parse_locations(file, &cursor);
	else if (header->type == RAW_END)
		parse_end(file, &cursor);
	if (cursor.failed)
		return false;
	if (!file->first_ns)
		file->first_ns = header->time_ns;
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

struct error *raw_file_init(struct raw_file *file, int fd, struct raw_reading reading)
{
	*file = (struct raw_file){.fd = fd, .reading = reading};
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return error_from_errno("cannot open it");
	file->size = reading.known_size ? reading.known_size : (uint64_t)status.st_size;

	// The window always holds the largest chunk that could start at `offset`.
	file->window = xrealloc(NULL, file->size < WINDOW_SIZE ? file->size : WINDOW_SIZE, 1);
	for (uint64_t offset = 0; offset < file->size;) {
		struct raw_chunk_header header;
		if (file->window_end < file->size &&
		    file->window_end - offset < sizeof header + RAW_MAX_PAYLOAD) {
			file->window_start = offset;
			file->window_end = file->size - offset < WINDOW_SIZE ? file->size
									     : offset + WINDOW_SIZE;
			TRY(read_exactly(fd, file->window, file->window_end - offset, offset));
		}
		const uint8_t *bytes = file->window + (offset - file->window_start);
		size_t size = intact_size(bytes, file->window_end - offset, reading.known_intact,
					  &header);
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

void raw_samples_fini(struct raw_samples *samples)
{
	free(samples->flat.items);
	free(samples->event_totals.items);
	free(samples->nodes.items);
	free(samples->bytes);
}

struct error *raw_file_read_samples(const struct raw_file *file, const struct raw_chunk *chunk,
				    struct raw_samples *samples)
{
	samples->event_totals.count = samples->flat.count = samples->nodes.count = 0;
	bool in_window = chunk->offset >= file->window_start;
	if (!in_window) {
		samples->bytes = xrealloc(samples->bytes, chunk->size + 1, 1);
		TRY(read_exactly(file->fd, samples->bytes, chunk->size, chunk->offset));
	}
	struct cursor cursor = {in_window ? file->window + (chunk->offset - file->window_start)
					  : samples->bytes,
				chunk->size, false};
	if (chunk->content == RAW_HOLDS_EVENTS)
		parse_event_entries(&cursor, samples, NULL);
	else
		parse_samples(&cursor, samples, NULL);
	// The slices are not checked before they are used, so damage costs only their timeline.
	struct cursor rest = cursor;
	samples->slices = cursor_bytes(&rest);
	return cursor.failed ? error_new("it changed while it was read") : NULL;
}

char *raw_module_mark(const struct raw_module *recorded)
{
	if (*recorded->build_id)
		return xstrdup(recorded->build_id);
	return xformat("%llu-%llu", (unsigned long long)recorded->file_size,
		       (unsigned long long)recorded->modified_ns);
}
