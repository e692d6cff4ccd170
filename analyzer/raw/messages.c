#include "raw/messages.h"

#include "base/files.h"
#include "base/wire.h"

// A rank that has a million partners writes a tenth of this.
#define MOST_FILE_BYTES (256 << 20)

// No process lives for 36 years, and sums of such numbers stay exact.
#define MOST_NS (1ull << 60)

void raw_messages_fini(struct raw_messages *messages)
{
	free(messages->modules.items);
	free(messages->sites.items);
	free(messages->partners.items);
	free(messages->series.items);
	free(messages->durations_ns.items);
	free(messages->timings.items);
	interner_fini(&messages->strings);
}

/** A rank is written plus one, so that 0 stands for none. */
static uint32_t read_rank(struct cursor *payload)
{
	return (uint32_t)cursor_number(payload, INT32_MAX) - 1;
}

static void read_module(struct raw_messages *messages, struct map *by_number,
			struct cursor *payload)
{
	uint64_t number = cursor_number(payload, RAW_MAX_MODULES - 1);
	struct raw_module module = {.flags = (uint32_t)cursor_number(payload, UINT32_MAX)};
	module.path = wire_text(payload, &messages->strings);
	struct cursor build_id = cursor_bytes(payload);
	AUTO_BUFFER struct buffer hex = {0};
	for (size_t i = 0; i < build_id.left && i < RAW_MAX_BUILD_ID; i++)
		buffer_format(&hex, "%02x", build_id.at[i]);
	module.build_id = intern(&messages->strings, buffer_text(&hex));
	module.file_size = cursor_number(payload, UINT64_MAX);
	module.modified_ns = cursor_number(payload, UINT64_MAX);
	*map_at(by_number, number) = ARRAY_PUSH(&messages->modules, module);
}

static void read_site(struct raw_messages *messages, const struct map *modules,
		      struct cursor *payload)
{
	struct raw_message_site site = {.call = wire_text(payload, &messages->strings)};
	site.module = map_get(modules, cursor_number(payload, RAW_MAX_MODULES - 1));
	site.address = cursor_number(payload, raw_location_address(UINT64_MAX));
	site.flags = (uint32_t)cursor_number(payload, UINT32_MAX);
	site.bytes = cursor_number(payload, INT64_MAX);
	uint64_t classes = cursor_number(payload, MESSAGE_SIZE_CLASSES);
	for (uint64_t i = 0; i < classes; i++)
		site.calls[i] = cursor_number(payload, INT64_MAX);
	ARRAY_PUSH(&messages->sites, site);
}

static void read_partner(struct raw_messages *messages, struct cursor *payload)
{
	struct raw_partner partner = {.rank = read_rank(payload)};
	partner.route = (enum message_route)cursor_number(payload, MESSAGE_ROUTES - 1);
	partner.calls = cursor_number(payload, INT64_MAX);
	partner.bytes = cursor_number(payload, INT64_MAX);
	ARRAY_PUSH(&messages->partners, partner);
}

static void read_series(struct raw_messages *messages, struct cursor *payload)
{
	struct raw_series series = {.key = cursor_number(payload, UINT64_MAX),
				    .first_duration = messages->durations_ns.count};
	series.ranks = (uint32_t)cursor_number(payload, INT32_MAX);
	series.blocks = (uint32_t)cursor_number(payload, MESSAGE_MOST_BLOCKS);
	for (uint32_t block = 0; block < series.blocks && !payload->failed; block++)
		ARRAY_PUSH(&messages->durations_ns, cursor_number(payload, MOST_NS));
	ARRAY_PUSH(&messages->series, series);
}

static void read_timing(struct raw_messages *messages, struct cursor *payload)
{
	struct raw_timing timing = {.site = (uint32_t)cursor_number(payload, UINT32_MAX)};
	timing.series = (uint32_t)cursor_number(payload, UINT32_MAX);
	timing.calls = cursor_number(payload, INT64_MAX);
	timing.ns = cursor_number(payload, MOST_NS);
	payload->failed |=
		timing.site >= messages->sites.count || timing.series >= messages->series.count;
	ARRAY_PUSH(&messages->timings, timing);
}

bool raw_messages_parse(struct raw_messages *messages, const uint8_t *bytes, size_t size)
{
	uint32_t header[2];
	if (size < MESSAGE_HEADER_SIZE)
		return false;
	memcpy(header, bytes, sizeof header);
	struct cursor rest = {.at = bytes + sizeof header, .left = size - sizeof header};
	if (header[0] != MESSAGE_MAGIC || header[1] != raw_checksum(rest.at, rest.left))
		return false;

	AUTO_MAP struct map modules = {0};
	bool has_process = false;
	while (rest.left) {
		uint64_t type = cursor_number(&rest, UINT64_MAX);
		struct cursor payload = cursor_bytes(&rest);
		if (type == MESSAGE_PROCESS) {
			messages->state =
				(enum message_state)cursor_number(&payload, MESSAGE_STATES - 1);
			messages->rank = read_rank(&payload);
			messages->ranks = (uint32_t)cursor_number(&payload, INT32_MAX);
			has_process = true;
		} else if (type == MESSAGE_MODULE) {
			read_module(messages, &modules, &payload);
		} else if (type == MESSAGE_SITE) {
			read_site(messages, &modules, &payload);
		} else if (type == MESSAGE_PARTNER) {
			read_partner(messages, &payload);
		} else if (type == MESSAGE_SERIES) {
			read_series(messages, &payload);
		} else if (type == MESSAGE_TIMING) {
			read_timing(messages, &payload);
		}
		if (payload.failed)
			return false;
	}
	return has_process && !rest.failed;
}

bool raw_messages_read(struct raw_messages *messages, const char *run, const char *name)
{
	AUTO_FREE char *path = xformat("%s/%s" MESSAGE_SUFFIX, run, name);
	AUTO_BUFFER struct buffer content = {0};
	// Opening a pipe of that name would wait for ever.
	struct stat status;
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return false;
	struct error *error = file_read(path, MOST_FILE_BYTES, &content);
	bool was_read = !error;
	error_free(error);
	return was_read &&
	       raw_messages_parse(messages, (const uint8_t *)buffer_text(&content), content.length);
}
