// From raw files with exact contents to the table, against values worked out on paper.

#include "base/files.h"
#include "compare/table.h"
#include "compare/table_build.h"
#include "compare/variants/load.h"
#include "finish/finish.h"
#include "raw/run.h"
#include "raw_builder.h"
#include "unit.h"

#include <dlfcn.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#define S 1000000000ull

static __attribute__((noinline)) int alpha(int x)
{
	return x + 1;
}

static __attribute__((noinline)) int beta(int x)
{
	return x * 3;
}

static uint64_t locate(int (*function)(int))
{
	Dl_info own;
	assert_true(dladdr((void *)function, &own));
	const uint8_t elf_type = ((const uint8_t *)own.dli_fbase)[16];
	const uint8_t position_independent = 3;
	return raw_location(RAW_MODULE_FIRST,
			    (uintptr_t)function - (elf_type == position_independent
							   ? (uintptr_t)own.dli_fbase
							   : 0));
}

struct thread_plan {
	uint64_t start_s, end_s, alpha_s, beta_s;
	uint8_t cpus;
};

static void write_rank(const char *run, const char *host, const char *rank, uint64_t clock_s,
		       const struct thread_plan *plans, uint32_t count)
{
	AUTO_BUFFER struct buffer file = {0};
	begin_file(&file);
	add_process(clock_s * S, (const char *[]){"host", host, "rank", rank, "size", "2",
						  "recording", "1", NULL});
	AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
	struct stat status;
	assert_int_equal(stat(program ? program : "", &status), 0);
	struct module_identity module = {program, RAW_MODULE_EXECUTABLE,
					 .file_size = (uint64_t)status.st_size,
					 .modified_ns = (uint64_t)status.st_mtim.tv_sec * S +
							(uint64_t)status.st_mtim.tv_nsec};
	add_chunk(chunk_module(chunk, clock_s * S, RAW_MODULE_FIRST, &module));

	for (uint32_t i = 0; i < count; i++) {
		const struct thread_plan *plan = &plans[i];
		// Two addresses in one function, which must be merged before the statistics.
		flat_add(&flat, locate(alpha), plan->alpha_s * S / 2);
		flat_add(&flat, locate(alpha) + 1, plan->alpha_s * S / 2);
		flat_add(&flat, locate(beta), plan->beta_s * S);
		add_thread((clock_s + plan->end_s) * S,
			   &(struct thread_state){.number = i,
						  .flags = RAW_THREAD_ENDED |
							   (i ? 0 : RAW_THREAD_MAIN),
						  .source = RAW_SOURCE_TIMER,
						  .start_ns = (clock_s + plan->start_s) * S,
						  .cpu_ns = (plan->alpha_s + plan->beta_s) * S,
						  .samples = 1,
						  .affinity_size = 1,
						  .affinity = {plan->cpus}});
	}
	add_end((clock_s + plans[0].end_s) * S, RAW_END_EXIT, 0);
	AUTO_FREE char *path = xformat("%s/raw/%s.xpr", run, host);
	assert_success(file_write(path, &file));
}

TEST(table_has_the_defined_values)
{
	char run[] = "/tmp/crossprof-unit-XXXXXX";
	assert_non_null(mkdtemp(run));
	AUTO_FREE char *raw = xformat("%s/raw", run);
	assert_int_equal(mkdir(raw, 0700), 0);
	// Three threads, but never more than two at once: width 2.
	write_rank(run, "a", "0", 100,
		   (struct thread_plan[]){
			   {0, 10, 2, 8, 0x0f}, {0, 4, 4, 0, 0x0f}, {5, 10, 4, 1, 0x0f}},
		   3);
	// Two threads on one CPU, and another clock: width 1.
	write_rank(run, "b", "1", 9000,
		   (struct thread_plan[]){{0, 12, 6, 2, 0x01}, {0, 12, 0, 3, 0x01}}, 2);

	AUTO(variant_list_fini)
	variant_list variants = {.has_raw = run_has_raw, .finish_if_needed = finish_if_needed};
	assert_success(variants_add(&variants, run));
	AUTO(table_fini) struct table table;
	assert_success(table_init(&table, &variants, 0,
				  &(struct match_options){MATCH_SOURCE, .inlining = INLINE_NONE}));
	assert_success(tree_remove(run));

	const struct profile_summary *summary = table_summary(&table, 0);
	assert_true(summary->hosts == 2 && summary->ranks == 2 && summary->threads == 5);
	assert_true(summary->width == 3 && summary->complete);
	assert_near(table.outcomes[0].wall_s, 12);
	assert_int_equal(table.rows.count, 2);

	// alpha: 2, 4, 4, 6 s, which are 20, 100, 80 and 75% of their threads.
	const double *cell = table.rows.items[0].cells[0].values;
	assert_string_equal(table.rows.items[0].id.name, "alpha");
	assert_near(cell[COLUMN_CPU], 16);
	assert_near(cell[COLUMN_COVERAGE], 100 * 16 / 30.0);
	assert_near(cell[COLUMN_TIME], 16 / 3.0);
	assert_near(cell[COLUMN_MAX_TIME], 6);
	assert_near(cell[COLUMN_THREADS], 4);
	assert_near(cell[COLUMN_DEV_TIME], sqrt(8 / 3.0));
	assert_near(cell[COLUMN_DEV_COVERAGE], sqrt(3518.75 / 3));
	assert_true(isnan(cell[COLUMN_GFLOPS]));

	// beta: 8, 1, 2, 3 s, which are 80, 20, 25 and 100%.
	cell = table.rows.items[1].cells[0].values;
	assert_near(cell[COLUMN_DEV_TIME], sqrt(29 / 3.0));
	assert_near(cell[COLUMN_DEV_COVERAGE], sqrt(4768.75 / 3));
}

TEST(threads_without_samples_add_time_but_no_statistics)
{
	struct spread spread = {0};
	spread_add(&spread, 1, 25, true);
	spread_add(&spread, 0.5, 100, false);
	struct cell cell;
	cell_from_spread(&cell, &spread, 4.5, 1);
	assert_near(cell.values[COLUMN_CPU], 1.5);
	assert_near(cell.values[COLUMN_THREADS], 1);
	assert_near(cell.values[COLUMN_DEV_TIME], 0);
}

RUN_TESTS(CASE(table_has_the_defined_values),
	  CASE(threads_without_samples_add_time_but_no_statistics))
