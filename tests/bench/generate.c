// generate RUN RANKS THREADS [SEED [messages]]: the raw files of a made-up job, through the
// collector's writer. For the last word, see generate_messages.h.
//
// Its 300 functions are those of this program, and every thread has time in each. Paths are 8 to 32
// deep. Later ranks have up to 30% more work, and threads vary by 10%. Each thread flushes twice,
// and each function's time in a flush lies in one of four slices.
// It prints the CPU seconds that function_100 and the whole job must have.

#include "../unit/raw_builder.h"
#include "base/files.h"
#include "generate_messages.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/stat.h>

#define FUNCTIONS 300
#define PATHS 2000
#define PATHS_PER_FLUSH 60
#define MAX_DEPTH 32
#define FLUSHES 2
#define FLUSH_NS (18 * SECOND_NS)
#define SLICES 4
#define RANKS_PER_HOST 2
#define PERIOD_NS 2004008u
#define SECOND_NS 1000000000ull

static volatile double sink;

// clang-format off
#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define HUNDRED(X, n) TEN(X, n##0) TEN(X, n##1) TEN(X, n##2) TEN(X, n##3) TEN(X, n##4) \
	TEN(X, n##5) TEN(X, n##6) TEN(X, n##7) TEN(X, n##8) TEN(X, n##9)
#define ALL(X) HUNDRED(X, 1) HUNDRED(X, 2) HUNDRED(X, 3)
#define DEFINE(n) static void function_##n(void) { sink *= n; sink += n; sink /= n; }
#define NAME(n) function_##n,
ALL(DEFINE)
static void (*const functions[FUNCTIONS])(void) = {ALL(NAME)};
// clang-format on

static uint64_t seed;
static bool has_messages;
static uint64_t entries[FUNCTIONS];
static struct path {
	size_t depth;
	uint64_t steps[MAX_DEPTH]; // outermost first
} paths[PATHS];
static uint64_t first_ns, total_ns;

static uint32_t random_below(uint32_t limit)
{
	seed = seed * 6364136223846793005ull + 1442695040888963407ull;
	return (uint32_t)((seed >> 32) * limit >> 32);
}

/** One of 32 addresses at its start. */
static uint64_t address_in(uint32_t function)
{
	return entries[function] + random_below(32);
}

/** Each path branches off an earlier one. */
static void plan_paths(void)
{
	for (uint32_t i = 0; i < PATHS; i++) {
		struct path *path = &paths[i];
		size_t shared = 0;
		if (i) {
			*path = paths[random_below(i)];
			shared = path->depth - 1 - random_below(6);
		}
		path->depth = shared + 1 + random_below(8);
		path->depth = !i                        ? 20
			      : path->depth < 8         ? 8
			      : path->depth > MAX_DEPTH ? MAX_DEPTH
							: path->depth;
		for (size_t level = shared; level < path->depth; level++)
			path->steps[level] = address_in(random_below(FUNCTIONS));
	}
}

static void add_flush(struct thread_state *thread, double load, uint64_t now_ns)
{
	uint64_t flush_ns = 0, begin_ns = now_ns - FLUSH_NS;
	uint64_t weights_ns[FUNCTIONS], slice_ns[SLICES] = {0};
	for (uint32_t function = 0; function < FUNCTIONS; function++) {
		uint64_t samples =
			1 + (uint64_t)(load * (900 + random_below(200)) / (function + 1));
		weights_ns[function] = samples * PERIOD_NS;
		flat_add(&flat, address_in(function), weights_ns[function]);
		thread->samples += samples;
		flush_ns += weights_ns[function];
		slice_ns[(function + thread->number) % SLICES] += weights_ns[function];
		first_ns += function ? 0 : weights_ns[function];
	}
	slices.entry_count = 0;
	for (uint32_t slice = 0; slice < SLICES; slice++, begin_ns += FLUSH_NS / SLICES) {
		slices.list[slices.count = slice] =
			(struct slice){begin_ns, begin_ns + FLUSH_NS / SLICES, slice_ns[slice],
				       slices.entry_count};
		for (uint32_t function = 0; function < flat.count; function++)
			if ((function + thread->number) % SLICES == slice)
				slices_add(&slices, function, weights_ns[function]);
	}
	for (int i = 0; i < PATHS_PER_FLUSH; i++) {
		const struct path *path = &paths[random_below(1 + random_below(PATHS))];
		uint64_t steps[MAX_DEPTH];
		for (size_t level = 0; level < path->depth; level++)
			steps[level] = path->steps[path->depth - 1 - level];
		calltree_add(&tree, steps, path->depth, flush_ns / PATHS_PER_FLUSH,
			     (uint32_t)(now_ns / 1000000));
	}
	thread->cpu_ns += flush_ns;
	total_ns += flush_ns;
	add_thread(now_ns, thread);
}

static bool write_rank(const char *run, uint32_t rank, uint32_t ranks, uint32_t threads,
		       const struct module_identity *module)
{
	static struct facts facts;
	AUTO_FREE char *host = xformat("node%04u", rank / RANKS_PER_HOST);
	facts.size = 0;
	facts_add(&facts, "host", host);
	facts_add(&facts, "command", "generate");
	facts_add_number(&facts, "recording", 1);
	facts_add_number(&facts, "rate_hz", SECOND_NS / PERIOD_NS);
	facts_add_number(&facts, "rank", rank);
	facts_add_number(&facts, "size", ranks);
	if (has_messages)
		facts_add_number(&facts, "messages", true);
	AUTO_BUFFER struct buffer file = {0};
	begin_file(&file);
	add_chunk(chunk_process(chunk, SECOND_NS, &facts));
	add_chunk(chunk_module(chunk, SECOND_NS, RAW_MODULE_FIRST, module));
	size_t head_size = file.length;

	AUTO_FREE struct thread_state *states = xcalloc(threads, sizeof *states);
	uint64_t now_ns = SECOND_NS;
	for (int flush = 0; flush < FLUSHES; flush++) {
		now_ns += FLUSH_NS;
		for (uint32_t i = 0; i < threads; i++) {
			struct thread_state *thread = &states[i];
			uint32_t cpu = (rank % RANKS_PER_HOST * threads + i) % RAW_MAX_CPUS;
			thread->number = i;
			thread->tid = 1000 + i;
			thread->flags = i ? 0 : RAW_THREAD_MAIN;
			thread->source = RAW_SOURCE_PERF_USER;
			thread->start_ns = SECOND_NS;
			thread->affinity_size = cpu / 8 + 1;
			thread->affinity[cpu / 8] = (uint8_t)(1 << cpu % 8);
			add_flush(thread, 1 + 0.3 * rank / ranks, now_ns);
		}
	}
	add_tail(SECOND_NS, now_ns, head_size);

	AUTO_FREE char *folder = xformat("%s/" RAW_FOLDER "/%s", run, host);
	AUTO_FREE char *path = xformat("%s/%s.%u" RAW_SUFFIX, folder, host, rank);
	mkdir(folder, 0777);
	if (has_messages &&
	    !generate_messages(path, rank, ranks, module, raw_location_address(entries[0])))
		return false;
	FILE *out = fopen(path, "we");
	return out && (fwrite(file.bytes, 1, file.length, out) == file.length) & (fclose(out) == 0);
}

int main(int argc, char **argv)
{
	Dl_info own;
	struct stat status;
	AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
	if (argc < 4 || !program || stat(program, &status) < 0 || !dladdr(functions[0], &own)) {
		fputs("usage: generate RUN RANKS THREADS [SEED [messages]]\n", stderr);
		return 2;
	}
	for (int i = 0; i < FUNCTIONS; i++)
		entries[i] = raw_location(RAW_MODULE_FIRST,
					  (uintptr_t)functions[i] - (uintptr_t)own.dli_fbase);
	plan_paths();
	has_messages = argc > 5;
	seed += argc > 4 ? strtoull(argv[4], NULL, 10) : 0;

	struct module_identity module = {
		program, RAW_MODULE_EXECUTABLE, .file_size = (uint64_t)status.st_size,
		.modified_ns = (uint64_t)status.st_mtim.tv_sec * SECOND_NS +
			       (uint64_t)status.st_mtim.tv_nsec};
	AUTO_FREE char *raw = xformat("%s/" RAW_FOLDER, argv[1]);
	mkdir(argv[1], 0777);
	mkdir(raw, 0777);
	uint32_t ranks = (uint32_t)strtoul(argv[2], NULL, 10);
	for (uint32_t rank = 0; rank < ranks; rank++) {
		if (!write_rank(argv[1], rank, ranks, (uint32_t)strtoul(argv[3], NULL, 10),
				&module)) {
			perror(argv[1]);
			return 1;
		}
	}
	fprintf(stderr, "first_s=%.9f\ntotal_s=%.9f\n", (double)first_ns / 1e9,
		(double)total_ns / 1e9);
	return 0;
}
