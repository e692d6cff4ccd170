#include "raw/reader.h"
#include "raw_builder.h"
#include "unit.h"

#include <sys/mman.h>
#include <unistd.h>

#define THREADS 3
#define MS 1000000ull
#define CODE(address) raw_location(RAW_MODULE_FIRST, address)

static struct error *open_as(const char *bytes, size_t size, struct raw_reading reading,
			     struct raw_file *file)
{
	int fd = memfd_create("raw", 0);
	assert_int_equal(write(fd, bytes, size), size);
	return raw_file_init(file, fd, reading);
}

static struct error *open_bytes(const char *bytes, size_t size, struct raw_file *file)
{
	return open_as(bytes, size, (struct raw_reading){0}, file);
}

static void read_flush(const struct raw_file *file, uint32_t thread, uint32_t flush,
		       struct raw_samples *samples)
{
	assert_success(raw_file_read_samples(file, &file->threads.items[thread].chunks.items[flush],
					     samples));
}

static uint64_t location_of(const struct raw_samples *samples, uint32_t number)
{
	return samples->dictionary->locations.items[number];
}

static uint64_t leaf_location(const struct raw_samples *samples, uint32_t leaf)
{
	return location_of(
		samples,
		samples->dictionary->nodes.items[samples->leaves.items[leaf].node].location);
}

/** A flush for each of THREADS threads; @ends receives where each stops. */
static void write_threads(size_t ends[THREADS])
{
	for (uint32_t i = 0; i < THREADS; i++) {
		flat_add(&flat, CODE(0x1000 + i), 5000);
		calltree_add(&tree, (uint64_t[]){CODE(0x1000), 7}, 2, 9000, 12);
		add_thread(100 + i,
			   &(struct thread_state){.number = i, .tid = 40 + i, .cpu_ns = 1000});
		ends[i] = file_in_hand->length;
	}
}

TEST(what_is_written_reads_back)
{
	AUTO_BUFFER struct buffer bytes = {0};
	begin_file(&bytes);
	add_process(50, (const char *[]){"host", "node", "rank", "12", NULL});
	struct module_identity module = {"/a b", RAW_MODULE_EXECUTABLE, 2, {0xab, 0x01}, 0, 0};
	add_chunk(chunk_module(chunk, 60, RAW_MODULE_FIRST, &module));
	write_threads((size_t[THREADS]){0});
	add_end(200, RAW_END_EXIT, 3000);

	AUTO_RAW_FILE struct raw_file file;
	assert_success(open_bytes(bytes.bytes, bytes.length, &file));
	assert_string_equal(raw_fact(&file, "host"), "node");
	assert_int_equal(raw_fact_number(&file, "rank", -1), 12);
	assert_string_equal(file.modules.items[RAW_MODULE_FIRST].build_id, "ab01");
	assert_true(file.end == RAW_END_EXIT && file.cpu_ns == 3000 && file.last_ns == 200);

	AUTO(raw_samples_fini) struct raw_samples samples = {0};
	read_flush(&file, 2, 0, &samples);
	assert_int_equal(location_of(&samples, samples.flat.items[0].location), CODE(0x1002));
	assert_int_equal(file.dictionary.nodes.count, 2); // The threads share them.
	assert_true(file.dictionary.nodes.items[0].parent == NONE &&
		    file.dictionary.nodes.items[1].parent == 0);
	assert_int_equal(samples.leaves.count, 1);
	assert_int_equal(leaf_location(&samples, 0), CODE(0x1000));
	assert_true(samples.leaves.items[0].weight_ns == 9000 &&
		    samples.leaves.items[0].last_ms == 12);
}

TEST(multiples_of_a_period_stay_exact_and_other_weights_keep_their_sum)
{
	const uint64_t period_ns = 2004008;
	const uint64_t weights_ns[][3] = {{6 * period_ns, 4 * period_ns, 2 * period_ns},
					  {period_ns, 300 * period_ns, period_ns},
					  {4000400, 3999403, 4100499},
					  {period_ns, period_ns, 2 * period_ns}};
	AUTO_BUFFER struct buffer bytes = {0};
	begin_file(&bytes);
	slices_start(&slices, 0, 0, 0);
	for (uint32_t slice = 0; slice < COUNT_OF(weights_ns); slice++) {
		// The thread sleeps for 70 ms before each 30 ms of work.
		slices_advance(&slices, (slice + 1) * 100 * MS, (slice + 1) * 30 * MS, 0);
		for (uint32_t i = 0; i < 3; i++)
			slices_add(&slices, flat_add(&flat, CODE(i), 1) - 1, weights_ns[slice][i]);
	}
	add_thread(450 * MS, &(struct thread_state){0});

	AUTO_RAW_FILE struct raw_file file;
	assert_success(open_bytes(bytes.bytes, bytes.length, &file));
	AUTO(raw_samples_fini) struct raw_samples samples = {0};
	read_flush(&file, 0, 0, &samples);
	assert_int_equal(samples.slices.count, COUNT_OF(weights_ns));
	int64_t error_ns = 0;
	for (uint32_t slice = 0; slice < COUNT_OF(weights_ns); slice++) {
		const struct raw_slice *read = &samples.slices.items[slice];
		assert_int_equal(read->age_ns, (380 - 100 * slice) * MS);
		assert_true(read->length_ns == 30 * MS && read->cpu_ns == 30 * MS &&
			    read->entries == 3);
		for (uint32_t i = 0; i < 3; i++) {
			const struct raw_entry *entry = &samples.timed[3 * slice + i];
			int64_t difference_ns = (int64_t)(entry->weight_ns - weights_ns[slice][i]);
			assert_int_equal(location_of(&samples, entry->location), CODE(i));
			assert_true(llabs(difference_ns) < (slice == 2 ? RAW_LEAST_UNIT_NS : 1));
			error_ns += difference_ns;
		}
	}
	assert_true(llabs(error_ns) <= RAW_LEAST_UNIT_NS / 2);
}

TEST(every_truncation_keeps_the_flushes_before_it)
{
	AUTO_BUFFER struct buffer bytes = {0};
	begin_file(&bytes);
	size_t ends[THREADS];
	write_threads(ends);
	AUTO(raw_samples_fini) struct raw_samples samples = {0};
	for (size_t size = 0, whole = 0; size <= bytes.length; size++) {
		whole += whole < THREADS && size == ends[whole];
		AUTO_RAW_FILE struct raw_file file;
		assert_success(open_bytes(bytes.bytes, size, &file));
		assert_int_equal(file.threads.count, whole);
		assert_true(file.damaged_bytes <= size - (whole ? ends[whole - 1] : 0));
		for (uint32_t thread = 0; thread < whole; thread++) {
			read_flush(&file, thread, 0, &samples);
			assert_true(samples.flat.count == 1 && samples.leaves.count == 1);
		}
	}
}

/** Each thread that is read has its own sample or none. Returns how many have it, and their path.
 */
static uint32_t count_whole_threads(const struct buffer *bytes)
{
	AUTO_RAW_FILE struct raw_file file;
	assert_success(open_bytes(bytes->bytes, bytes->length, &file));
	assert_true(file.damaged_bytes && file.threads.count >= THREADS - 1);
	AUTO(raw_samples_fini) struct raw_samples samples = {0};
	uint32_t whole = 0;
	for (uint32_t thread = 0; thread < file.threads.count; thread++) {
		read_flush(&file, thread, 0, &samples);
		assert_int_equal(samples.slices.items[0].entries, samples.flat.count);
		ARRAY_EACH(entry, &samples.flat)
			assert_int_equal(location_of(&samples, entry->location),
					 CODE(0x1000 + file.threads.items[thread].tid - 40));
		if (samples.leaves.count)
			assert_int_equal(leaf_location(&samples, 0), CODE(0x1000));
		whole += samples.flat.count && samples.leaves.count;
	}
	return whole;
}

TEST(a_flipped_bit_misplaces_nothing_and_after_an_end_costs_only_its_chunk)
{
	for (int has_ended = 0; has_ended < 2; has_ended++) {
		AUTO_BUFFER struct buffer bytes = {0};
		begin_file(&bytes);
		write_threads((size_t[THREADS]){0});
		if (has_ended)
			add_tail(100, 200, 0);
		uint32_t least = THREADS;
		for (size_t bit = 0; bit < 8 * bytes.length; bit++) {
			bytes.bytes[bit / 8] ^= (char)(1 << bit % 8);
			uint32_t whole = count_whole_threads(&bytes);
			least = whole < least ? whole : least;
			bytes.bytes[bit / 8] ^= (char)(1 << bit % 8);
		}
		assert_int_equal(least, has_ended ? THREADS - 1 : 0);
	}
}

TEST(the_tail_tells_what_the_whole_file_does)
{
	AUTO_BUFFER struct buffer bytes = {0};
	begin_file(&bytes);
	add_process(50, (const char *[]){"rank", "12", NULL});
	size_t head_size = bytes.length;
	struct thread_state threads[] = {{.number = 0, .start_ns = 40},
					 {.number = 1, .start_ns = 30}};
	for (uint32_t flush = 0; flush < 20; flush++) {
		struct thread_state *thread = &threads[flush % 2];
		thread->cpu_ns += 1000 + flush;
		thread->samples++;
		thread->paused_ns = flush;
		flat_add(&flat, CODE(flush % 7), 1000);
		add_thread(100 + flush, thread);
	}
	add_tail(50, 200, head_size);

	const struct raw_reading trusting = {.skims = true, .trusts_summary = true};
	AUTO_RAW_FILE struct raw_file tail;
	AUTO_RAW_FILE struct raw_file whole;
	assert_success(open_as(bytes.bytes, bytes.length, trusting, &tail));
	assert_success(open_bytes(bytes.bytes, bytes.length, &whole));
	assert_true(tail.is_only_tail && !whole.is_only_tail && raw_file_matches_summary(&whole));
	assert_memory_equal(&tail.summary, &whole.summary, sizeof tail.summary);
	assert_true(tail.summary.threads == 2 && tail.summary.cpu_ns == 20190 &&
		    tail.summary.longest_thread_ns == 10100 && tail.summary.thread_start_ns == 30);
	assert_true(tail.dictionary.locations.count == 8 && !tail.dictionary.lost_locations);
	assert_true(raw_fact_number(&tail, "rank", -1) == 12 && tail.end == RAW_END_EXIT);

	// A summary counts only at the very end, since exec() may fail.
	add_thread(300, threads);
	AUTO_RAW_FILE struct raw_file longer;
	assert_success(open_as(bytes.bytes, bytes.length, trusting, &longer));
	assert_true(!longer.is_only_tail && longer.end == RAW_END_NONE);
}

TEST(largest_flushes_fill_the_dictionary_and_cross_the_readers_window)
{
	AUTO_BUFFER struct buffer bytes = {0};
	begin_file(&bytes);
	const uint32_t flushes = 60;
	const uint64_t top = raw_location(RAW_MAX_MODULES - 1, UINT64_MAX);
	struct thread_state thread = {.affinity_size = RAW_MAX_CPUS / 8};
	for (uint64_t i = 0; i < flushes; i++) {
		uint64_t location = top - 10000 * i;
		for (uint64_t n = 0; flat_add(&flat, location - n, (1ull << 58) + n); n++)
			;
		for (uint64_t n = 0; calltree_add(&tree, &(uint64_t){location - n}, 1, 1ull << 47,
						  n % 2 ? UINT32_MAX : 0);
		     n++)
			;
		add_thread(1, &thread);
	}
	add_tail(1, 2, 0);
	AUTO_RAW_FILE struct raw_file file;
	assert_success(open_as(bytes.bytes, bytes.length,
			       (struct raw_reading){.trusts_summary = true}, &file));
	assert_true(bytes.length > 5 * RAW_MAX_PAYLOAD && !file.damaged_bytes &&
		    !file.is_only_tail);
	assert_int_equal(file.threads.items[0].chunks.count, flushes);
	AUTO(raw_samples_fini) struct raw_samples samples = {0};
	for (uint64_t i = 0; i < flushes; i++) {
		read_flush(&file, 0, (uint32_t)i, &samples);
		assert_true(samples.flat.count == FLAT_CAPACITY &&
			    samples.leaves.count == CALLTREE_CAPACITY);
		for (uint32_t n = 0; n < FLAT_CAPACITY; n++)
			assert_int_equal(location_of(&samples, samples.flat.items[n].location),
					 top - 10000 * i - n);
		for (uint32_t n = 0; n < CALLTREE_CAPACITY; n++)
			assert_int_equal(leaf_location(&samples, n), top - 10000 * i - n);
	}
}

TEST(samples_after_an_exec_show_that_it_failed)
{
	AUTO_BUFFER struct buffer bytes = {0};
	begin_file(&bytes);
	add_end(1, RAW_END_EXEC, 0);
	write_threads((size_t[THREADS]){0});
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

RUN_TESTS(CASE(what_is_written_reads_back),
	  CASE(multiples_of_a_period_stay_exact_and_other_weights_keep_their_sum),
	  CASE(every_truncation_keeps_the_flushes_before_it),
	  CASE(a_flipped_bit_misplaces_nothing_and_after_an_end_costs_only_its_chunk),
	  CASE(the_tail_tells_what_the_whole_file_does),
	  CASE(largest_flushes_fill_the_dictionary_and_cross_the_readers_window),
	  CASE(samples_after_an_exec_show_that_it_failed), CASE(newer_version_is_refused))
