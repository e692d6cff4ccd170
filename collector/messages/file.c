#include "messages/file.h"

#include "messages/library.h"
#include "messages/store.h"
#include "sigsafe/modules.h"
#include "sigsafe/output.h"
#include "sigsafe/process.h"
#include "sigsafe/text.h"

#include <string.h>
#include <sys/mman.h>

#define NUMBER_SIZE 10

// A record's length is padded to this many bytes, and no record is larger than a series.
#define LENGTH_SIZE 2
#define MOST_RECORD_SIZE (NUMBER_SIZE * (MESSAGE_MOST_BLOCKS + 8))
_Static_assert(MOST_RECORD_SIZE<1 << 7 * LENGTH_SIZE && MOST_RECORD_SIZE> PATH_MAX + 512,
	       "every record fits");

static uint64_t start_ticks;
static uint64_t start_ns;

/** The file in memory. Other threads may still be counting, so its size is not known beforehand. */
struct writing {
	uint8_t *bytes; // NULL once memory has run out
	size_t capacity;
	size_t size;
	size_t record_start;
	uint64_t tick_fraction; // a tick in nanoseconds, times 2^32
};

static void put_number(struct writing *out, uint64_t value)
{
	if (out->bytes)
		out->size = (size_t)(raw_put_number(out->bytes + out->size, value) - out->bytes);
}

static void put_bytes(struct writing *out, const void *bytes, size_t size)
{
	put_number(out, size);
	if (out->bytes)
		memcpy(out->bytes + out->size, bytes, size);
	out->size += size;
}

static void put_duration(struct writing *out, uint64_t ticks)
{
	put_number(out, (uint64_t)((unsigned __int128)ticks * out->tick_fraction >> 32));
}

static void begin_record(struct writing *out, enum message_record type)
{
	if (out->bytes && out->capacity - out->size < MOST_RECORD_SIZE) {
		long moved =
			SYS(mremap, out->bytes, out->capacity, 2 * out->capacity, MREMAP_MAYMOVE);
		if (moved < 0)
			SYS(munmap, out->bytes, out->capacity);
		out->bytes = moved < 0 ? NULL : (uint8_t *)moved;
		out->capacity *= 2;
	}
	put_number(out, type);
	out->record_start = out->size += LENGTH_SIZE;
}

static void end_record(struct writing *out)
{
	size_t length = out->size - out->record_start;
	if (out->bytes) {
		out->bytes[out->record_start - 2] = (uint8_t)(length | 0x80);
		out->bytes[out->record_start - 1] = (uint8_t)(length >> 7);
	}
}

static void put_module(struct writing *out, const struct module *module)
{
	const struct module_identity *identity = &module->identity;
	begin_record(out, MESSAGE_MODULE);
	put_number(out, module->number);
	put_number(out, identity->flags);
	put_bytes(out, identity->path, strlen(identity->path));
	put_bytes(out, identity->build_id, identity->build_id_size);
	put_number(out, identity->file_size);
	put_number(out, identity->modified_ns);
	end_record(out);
}

static void put_site(struct writing *out, const struct site *site)
{
	const char *name = site->call->profiling_name + 1;
	begin_record(out, MESSAGE_SITE);
	put_bytes(out, name, strlen(name));
	put_number(out, site->module ? site->module->number : RAW_MODULE_UNKNOWN);
	put_number(out, site->address);
	put_number(out, site->flags);
	put_number(out, site->bytes);
	unsigned classes = MESSAGE_SIZE_CLASSES;
	while (classes && !site->calls[classes - 1])
		classes--;
	put_number(out, classes);
	for (unsigned i = 0; i < classes; i++)
		put_number(out, site->calls[i]);
	end_record(out);
}

/** The records refer to sites and series by their places in the file, where @first_site comes next.
 */
static void put_timings(struct writing *out, const struct store *store, const struct site *sites,
			uint32_t first_site)
{
	const struct series *all_series = store->series;
	for (const struct series *series = all_series; series; series = series->next) {
		uint32_t blocks = series->blocks;
		begin_record(out, MESSAGE_SERIES);
		put_number(out, series->key);
		put_number(out, series->ranks);
		put_number(out, blocks);
		for (uint32_t block = 0; block < blocks; block++)
			put_duration(out, series->ticks[block]);
		end_record(out);
	}
	for (const struct timing *timing = store->timings; timing; timing = timing->next) {
		if (!sites || !all_series || timing->site->number > sites->number ||
		    timing->series->number > all_series->number)
			continue;
		begin_record(out, MESSAGE_TIMING);
		put_number(out, first_site + sites->number - timing->site->number);
		put_number(out, all_series->number - timing->series->number);
		put_number(out, timing->calls);
		put_duration(out, timing->ticks);
		end_record(out);
	}
}

static void put_counts(struct writing *out)
{
	// The order of collectives is known only within one thread.
	unsigned timed_stores = 0;
	for (const struct store *store = all_stores; store; store = store->next)
		timed_stores += store->series != NULL;

	uint64_t written[RAW_MAX_MODULES / 64] = {0};
	uint32_t site_count = 0;
	for (const struct store *store = all_stores; store; store = store->next) {
		const struct site *sites = store->sites;
		uint32_t first_site = site_count;
		for (const struct site *site = sites; site; site = site->next, site_count++) {
			uint32_t number = site->module ? site->module->number : 0;
			if (site->module && !(written[number / 64] >> number % 64 & 1))
				put_module(out, site->module);
			written[number / 64] |= 1ull << number % 64;
			put_site(out, site);
		}
		for (const struct partner *partner = store->partners; partner;
		     partner = partner->next) {
			begin_record(out, MESSAGE_PARTNER);
			put_number(out, (uint64_t)partner->rank + 1);
			put_number(out, partner->route);
			put_number(out, partner->calls);
			put_number(out, partner->bytes);
			end_record(out);
		}
		if (timed_stores == 1)
			put_timings(out, store, sites, first_site);
	}
}

void message_file_start(void)
{
	start_ticks = arch_ticks();
	start_ns = sys_clock_ns(CLOCK_MONOTONIC);
}

static uint64_t tick_fraction(void)
{
	// Both are shifted, so that the product fits in 64 bits.
	uint64_t ticks = arch_ticks() - start_ticks;
	uint64_t elapsed_ns = sys_clock_ns(CLOCK_MONOTONIC) - start_ns;
	for (; elapsed_ns >> 32; elapsed_ns >>= 1)
		ticks >>= 1;
	return sys_turn_clock || !ticks ? 1ull << 32 : (elapsed_ns << 32) / ticks;
}

static void save(struct writing *out)
{
	static char path[PATH_MAX];
	struct text text = text_begin(path, sizeof path);
	text_add(&text, output_path());
	text_add(&text, MESSAGE_SUFFIX);
	const uint32_t header[] = {MESSAGE_MAGIC, raw_checksum(out->bytes + MESSAGE_HEADER_SIZE,
							       out->size - MESSAGE_HEADER_SIZE)};
	memcpy(out->bytes, header, sizeof header);
	// Finishing tells of a file that is missing or cut short.
	long fd = SYS(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (fd >= 0) {
		sys_write_all((int)fd, out->bytes, out->size);
		SYS(close, fd);
	}
}

void message_file_write(void)
{
	const size_t first_capacity = 65536;
	struct writing out = {.bytes = sys_allocate(first_capacity),
			      .capacity = first_capacity,
			      .size = MESSAGE_HEADER_SIZE,
			      .tick_fraction = tick_fraction()};
	// A forked child has a copy of its parent's counts, unless it has started MPI itself.
	bool is_copy = mpi.state == MESSAGES_COUNTED && mpi.starter != process.pid;
	enum message_state state = is_copy            ? MESSAGES_NO_MPI
				   : stores_are_short ? MESSAGES_NO_MEMORY
						      : mpi.state;
	begin_record(&out, MESSAGE_PROCESS);
	put_number(&out, state);
	put_number(&out, mpi.has_world ? (uint64_t)mpi.world_rank + 1 : 0);
	put_number(&out, (uint64_t)mpi.world_size);
	end_record(&out);
	if (state == MESSAGES_COUNTED)
		put_counts(&out);
	if (out.bytes) {
		save(&out);
		SYS(munmap, out.bytes, out.capacity);
	}
}
