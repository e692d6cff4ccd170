// Any bytes as a raw file. Checksums would stop almost every mutation, so each input is read a
// second time with its chunks sealed again.

#include "raw/reader.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
	if (!condition)
		abort();
}

static void check_location(const struct raw_dictionary *dictionary, uint32_t number)
{
	require(number < dictionary->locations.count &&
		raw_location_module(dictionary->locations.items[number]) < RAW_MAX_MODULES);
}

/** Whatever the samples refer to must be there, since finishing does not check it again. */
static void check_samples(const struct raw_samples *samples)
{
	const struct raw_dictionary *dictionary = samples->dictionary;
	ARRAY_EACH(entry, &samples->flat)
		check_location(dictionary, entry->location);
	uint32_t timed = 0;
	ARRAY_EACH(slice, &samples->slices)
		for (uint32_t left = slice->entries; left; left--)
			check_location(dictionary, samples->timed[timed++].location);
	ARRAY_EACH(leaf, &samples->leaves)
		require(leaf->node < dictionary->nodes.count && !dictionary->lost_nodes);
	for (uint32_t i = 0; !dictionary->lost_nodes && i < dictionary->nodes.count; i++) {
		const struct raw_node *node = &dictionary->nodes.items[i];
		require(node->parent == NONE || node->parent < i);
		check_location(dictionary, node->location);
	}
}

static void read_all(const uint8_t *data, size_t size, bool checks_flushes)
{
	int fd = memfd_create("raw", 0);
	require(write(fd, data, size) == (ssize_t)size);
	AUTO_RAW_FILE struct raw_file file;
	static struct raw_locations locations;
	map_clear(&locations.all);
	location_cache_clear(&locations.recent);
	struct error *error = raw_file_init(
		&file, fd,
		(struct raw_reading){.locations = &locations, .checks_flushes = checks_flushes});
	if (error) {
		error_free(error);
		return;
	}
	AUTO_RAW_FILE struct raw_file skimmed;
	error_free(raw_file_init(&skimmed, dup(fd),
				 (struct raw_reading){.locations = &locations,
						      .skims = true,
						      .trusts_summary = true}));
	AUTO(raw_samples_fini) struct raw_samples samples = {0};
	ARRAY_EACH(thread, &file.threads) {
		ARRAY_EACH(chunk, &thread->chunks) {
			error = raw_file_read_samples(&file, chunk, &samples);
			// What was checked a moment ago cannot fail now.
			require(!error || (chunk->is_flush && !checks_flushes));
			if (!error)
				check_samples(&samples);
			error_free(error);
		}
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_all(data, size, false);
	AUTO_FREE uint8_t *sealed = memcpy(xcalloc(size, 1), data, size);
	struct raw_chunk_header header;
	for (size_t at = 0; at + sizeof header <= size; at += sizeof header + header.payload_size) {
		memcpy(&header, sealed + at, sizeof header);
		if (header.payload_size > size - at - sizeof header)
			break;
		header.checksum =
			raw_checksum(sealed + at + RAW_CHECKSUM_START,
				     sizeof header + header.payload_size - RAW_CHECKSUM_START);
		memcpy(sealed + at, &header, sizeof header);
	}
	read_all(sealed, size, false);
	read_all(sealed, size, true);
	return 0;
}
