#include "raw/reader.h"
#include "raw_builder.h"
#include "unit.h"

#include <sys/mman.h>
#include <unistd.h>

#define THREADS 3

static struct error *open_bytes(const char *bytes, size_t size, struct raw_file *file)
{
	int fd = memfd_create("raw", 0);
	assert_int_equal(write(fd, bytes, size), size);
	return raw_file_init(file, fd, (struct raw_reading){0});
}

/** A chunk for each of THREADS threads; @ends receives where each stops. */
static void write_threads(struct buffer *bytes, size_t ends[THREADS])
{
	for (uint32_t i = 0; i < THREADS; i++) {
		flat_add(&flat, raw_location(RAW_MODULE_FIRST, 0x1000 + i), 500);
		calltree_add(&tree, (uint64_t[]){raw_location(RAW_MODULE_FIRST, 0x1000), 7}, 2, 900,
			     12);
		add_thread(bytes, 100 + i,
			   &(struct thread_state){.number = i, .tid = 40 + i, .cpu_ns = 1000});
		ends[i] = bytes->length;
	}
}

TEST(what_is_written_reads_back)
{
	AUTO_BUFFER struct buffer bytes = {0};
	add_process(&bytes, 50, (const char *[]){"host", "node", "rank", "12", NULL});
	struct module_identity module = {"/a b", RAW_MODULE_EXECUTABLE, 2, {0xab, 0x01}, 0, 0};
	buffer_add_bytes(&bytes, chunk, chunk_module(chunk, 60, RAW_MODULE_FIRST, &module));
	write_threads(&bytes, (size_t[THREADS]){0});
	add_end(&bytes, 200, RAW_END_EXIT, 3000);

	AUTO_RAW_FILE struct raw_file file;
	assert_success(open_bytes(bytes.bytes, bytes.length, &file));
	assert_string_equal(raw_fact(&file, "host"), "node");
	assert_int_equal(raw_fact_number(&file, "rank", -1), 12);
	assert_string_equal(file.modules.items[RAW_MODULE_FIRST].build_id, "ab01");
	assert_true(file.end == RAW_END_EXIT && file.cpu_ns == 3000 && file.last_ns == 200);

	AUTO(raw_samples_fini) struct raw_samples samples = {0};
	assert_success(raw_file_read_samples(&file, file.threads.items[2].chunks.items, &samples));
	assert_int_equal(samples.flat.items[0].location, raw_location(RAW_MODULE_FIRST, 0x1002));
	assert_true(samples.nodes.items[0].parent == NONE && samples.nodes.items[1].parent == 0);
	assert_true(samples.nodes.items[1].weight_ns == 900 &&
		    samples.nodes.items[1].last_ms == 12);
}

TEST(every_truncation_keeps_the_chunks_before_it)
{
	AUTO_BUFFER struct buffer bytes = {0};
	size_t ends[THREADS];
	write_threads(&bytes, ends);
	for (size_t size = 0, whole = 0; size <= bytes.length; size++) {
		whole += whole < THREADS && size == ends[whole];
		AUTO_RAW_FILE struct raw_file file;
		assert_success(open_bytes(bytes.bytes, size, &file));
		assert_int_equal(file.threads.count, whole);
		assert_int_equal(file.damaged_bytes, size - (whole ? ends[whole - 1] : 0));
	}
}

TEST(every_flipped_bit_costs_only_its_chunk)
{
	AUTO_BUFFER struct buffer bytes = {0};
	write_threads(&bytes, (size_t[THREADS]){0});
	for (size_t bit = 0; bit < 8 * bytes.length; bit++) {
		bytes.bytes[bit / 8] ^= (char)(1 << bit % 8);
		AUTO_RAW_FILE struct raw_file file;
		assert_success(open_bytes(bytes.bytes, bytes.length, &file));
		assert_int_equal(file.threads.count, THREADS - 1);
		bytes.bytes[bit / 8] ^= (char)(1 << bit % 8);
	}
}

TEST(largest_chunks_cross_the_readers_window)
{
	AUTO_BUFFER struct buffer bytes = {0};
	const uint32_t chunks = 80;
	for (uint32_t i = 0; i < chunks; i++) {
		uint64_t location = raw_location(RAW_MAX_MODULES - 1, UINT64_MAX);
		for (uint64_t n = 0; flat_add(&flat, location - n, 1ull << 58); n++)
			;
		for (uint64_t n = 0;
		     calltree_add(&tree, &(uint64_t){location - n}, 1, 1ull << 47, UINT32_MAX); n++)
			;
		add_thread(&bytes, 1, &(struct thread_state){.affinity_size = RAW_MAX_CPUS / 8});
	}
	AUTO_RAW_FILE struct raw_file file;
	assert_success(open_bytes(bytes.bytes, bytes.length, &file));
	assert_true(bytes.length > 8 * RAW_MAX_PAYLOAD);
	assert_int_equal(file.threads.items[0].chunks.count, chunks);
}

TEST(samples_after_an_exec_show_that_it_failed)
{
	AUTO_BUFFER struct buffer bytes = {0};
	add_end(&bytes, 1, RAW_END_EXEC, 0);
	write_threads(&bytes, (size_t[THREADS]){0});
	AUTO_RAW_FILE struct raw_file file;
	assert_success(open_bytes(bytes.bytes, bytes.length, &file));
	assert_int_equal(file.end, RAW_END_NONE);
}

TEST(newer_version_is_refused)
{
	struct raw_chunk_header header = {.magic = RAW_MAGIC, .version = RAW_VERSION + 1};
	memcpy(chunk, &header, sizeof header);
	header.checksum =
		raw_checksum(chunk + RAW_CHECKSUM_START, sizeof header - RAW_CHECKSUM_START);
	AUTO_RAW_FILE struct raw_file file;
	assert_error(open_bytes((char *)&header, sizeof header, &file), "newer");
}

RUN_TESTS(CASE(what_is_written_reads_back), CASE(every_truncation_keeps_the_chunks_before_it),
	  CASE(every_flipped_bit_costs_only_its_chunk),
	  CASE(largest_chunks_cross_the_readers_window),
	  CASE(samples_after_an_exec_show_that_it_failed), CASE(newer_version_is_refused))
