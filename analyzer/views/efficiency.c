// The POP metrics as a view. pop.c works them out.

#include "views/views.h"

static const struct {
	const char *key;
	const char *name;
	uint32_t depth;
	enum view_unit unit;
} facts[] = {
	[MEASURE_PARALLEL] = {"parallel", "Parallel efficiency", 0, UNIT_SHARE},
	[MEASURE_LOAD_BALANCE] = {"load_balance", "Load balance", 1, UNIT_SHARE},
	[MEASURE_COMMUNICATION] = {"communication", "Communication", 1, UNIT_SHARE},
	[MEASURE_CPU_AVAILABILITY] = {"cpu_availability", "CPUs available", 1, UNIT_SHARE},
	[MEASURE_MPI_PARALLEL] = {"mpi_parallel", "MPI's part", 0, UNIT_SHARE},
	[MEASURE_MPI_LOAD_BALANCE] = {"mpi_load_balance", "Load balance of ranks", 1, UNIT_SHARE},
	[MEASURE_MPI_COMMUNICATION] = {"mpi_communication", "Communication of ranks", 1,
				       UNIT_SHARE},
	[MEASURE_OPENMP_PARALLEL] = {"openmp_parallel", "OpenMP's part", 0, UNIT_SHARE},
	[MEASURE_OPENMP_LOAD_BALANCE] = {"openmp_load_balance", "Load balance in regions", 1,
					 UNIT_SHARE},
	[MEASURE_SERIAL_SHARE] = {"serial_share", "Serial share of the time", 1, UNIT_SHARE},
	[MEASURE_ELAPSED] = {"elapsed_s", "Elapsed (s)", 0, UNIT_SECONDS},
	[MEASURE_MEAN_USEFUL] = {"mean_useful_s", "Useful, mean (s)", 0, UNIT_SECONDS},
	[MEASURE_MAX_USEFUL] = {"max_useful_s", "Useful, most (s)", 0, UNIT_SECONDS},
	[MEASURE_LANES] = {"threads", "Threads", 0, UNIT_COUNT},
};

static void warn_of_too_few_cores(struct report *report)
{
	struct table *table = &report->table;
	const struct profile_summary *first = NULL;
	const char *name = NULL;
	uint32_t others = 0;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		const struct profile_summary *summary = table_summary(table, variant);
		if (!(measures_mean(&report->measures, variant, MEASURE_LANES) >
		      (double)summary->width) ||
		    summary->workers <= summary->width)
			continue;
		if (first) {
			others++;
			continue;
		}
		first = summary;
		name = table->variants->items[variant].name;
	}
	if (!first)
		return;
	AUTO_BUFFER struct buffer text = {0};
	buffer_format(&text, "%s has more threads than cores (%llu on %llu)", name,
		      (unsigned long long)first->workers, (unsigned long long)first->width);
	if (others)
		buffer_format(&text, ", as %s %u more", others == 1 ? "has" : "have", others);
	warning_advise(warning_add(&table->warnings, "too_few_cores",
				   "%s, so waiting for a core lowers efficiency.", text.bytes),
		       "Run no more than there are cores.");
}

static void note_gaps(const struct report *report, uint32_t variant, struct view *view)
{
	bool lacks_ranks = false, lacks_paths = false;
	EACH_RUN(run, report->table.variants, variant) {
		lacks_ranks |= report->measures.runs[run].lacks_ranks;
		lacks_paths |= report->measures.runs[run].lacks_paths;
	}
	const char *name = report->table.variants->items[variant].name;
	if (lacks_ranks)
		view_note(view,
			  "%s lacks some ranks, so who waits for whom is not known. Its other "
			  "figures are of the ranks that were measured.",
			  name);
	if (lacks_paths)
		view_note(view,
			  "%s has too many incomplete paths to tell serial code from parallel. "
			  "Build it with -g or -funwind-tables, and do not strip it.",
			  name);
}

struct error *efficiency_add(struct report *report)
{
	const struct table *table = &report->table;
	struct view *view =
		view_add_facts(&report->views, "efficiency", "Efficiency", table->variants->count);
	view_note(view,
		  "From the call paths, between MPI_Init and MPI_Finalize. Useful time is CPU time "
		  "outside MPI and the OpenMP runtime, so a thread that sleeps is waiting.");
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		for (uint32_t measure = 0; measure < COUNT_OF(facts); measure++) {
			view_fact(view, variant, facts[measure].key, facts[measure].name,
				  facts[measure].unit)
				->number = measures_mean(&report->measures, variant, measure);
			view->rows.items[measure].depth = facts[measure].depth;
		}
		const char *name = table->variants->items[variant].name;
		const struct profile_summary *summary = table_summary(table, variant);
		if (variant_run(table->variants, variant)->imported)
			view_note(view, "%s is a table, which has no threads.", name);
		else if (!summary->path_ns)
			view_note(view,
				  "%s has no paths: its figures are for the whole run, and count "
				  "what the runtimes call in other libraries as useful.",
				  name);
		note_gaps(report, variant, view);
	}
	warn_of_too_few_cores(report);
	return NULL;
}
