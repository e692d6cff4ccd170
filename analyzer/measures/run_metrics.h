// What a run's threads show as a whole: categories, the POP metrics, and how threads were bound.
//
// Threads come and go, so these count lanes: a rank has as many as it had workers alive at once,
// and a thread takes over the lane of one that has ended. A main thread that only takes turns with
// the threads that it starts, as when it hands out work and joins them, shares a lane with one.
#pragma once

#include "compare/variants/variant.h"
#include "measures/patterns.h"
#include "names/category.h"
#include "profile/thread_list.h"

/** The category of the function that holds @frame's code, whoever called it. */
static inline enum category frame_category(const struct profile *profile, uint32_t frame)
{
	return category_of(profile_code_name(profile, profile_outermost(profile, frame)));
}

struct lane {
	uint32_t process; // that of its busiest thread, as is its affinity
	uint32_t affinity;
	uint64_t busiest_ns;
	uint64_t end_ns;
	uint64_t cpu_ns;
	uint64_t useful_ns;
	uint64_t serial_ns;
	uint64_t mpi_ns;
	uint64_t run_queue_ns; // for a CPU
	bool first_of_rank;
	bool in_team; // it holds an OpenMP worker, or the main thread of a process that has those
	bool leads_team;                  // it holds such a main thread
	const struct listed_thread *main; // its last thread, if that is a main thread
};

typedef ARRAY(struct lane) lane_list;

/** A measure is NAN where it does not apply. Seconds and shares are within MPI_Init and
 * MPI_Finalize. */
enum measure {
	MEASURE_PARALLEL,
	MEASURE_LOAD_BALANCE,
	MEASURE_COMMUNICATION,
	MEASURE_CPU_AVAILABILITY,
	MEASURE_MPI_PARALLEL,
	MEASURE_MPI_LOAD_BALANCE,
	MEASURE_MPI_COMMUNICATION,
	MEASURE_OPENMP_PARALLEL,
	MEASURE_OPENMP_LOAD_BALANCE,
	MEASURE_SERIAL_SHARE,
	MEASURE_ELAPSED,
	MEASURE_MEAN_USEFUL,
	MEASURE_MAX_USEFUL,
	MEASURE_LANES,
	// The rest are for findings only.
	MEASURE_MAX_SERIAL,
	MEASURE_IDLE_IN_SERIAL, // the share of a team that serial code leaves idle
	MEASURE_MAX_WAIT,       // of any lane, for a CPU
	MEASURE_MAX_BUSY,       // the most that a lane ran or waited for a CPU, in the whole run
	MEASURE_MEAN_RANK_WORK, // a rank's work is the useful time of its busiest lane
	MEASURE_MAX_RANK_WORK,
	MEASURE_LEAST_MPI,   // of any rank
	MEASURE_REGION_WAIT, // the mean over ranks of a region's busiest lane less its mean one
	MEASURES,
};

struct binding {
	char *text;    // "a CPU for each thread", and so on
	char *sharing; // "4 busy threads on 2 CPUs of node01", or NULL if none shared a core
	bool shares_only_cores; // each had a CPU of its own
};

struct run_metrics {
	double category_s[CATEGORIES];       // as Time
	double whole_category_s[CATEGORIES]; // as Time in the whole run, even if it is cut
	struct pattern patterns[PATTERN_KINDS];
	double measures[MEASURES];
	bool *is_useful; // by table_row.number: the program's own work, and maths
	char *busiest_rank;
	bool lacks_ranks; // The measures that compare ranks are then NAN.
	bool lacks_paths; // Too few are complete to tell serial code from parallel.
	struct binding binding;
};

/** Fill the zeroed @metrics. For an imported run, only categories, and those without paths. */
struct error *run_metrics_init(struct run_metrics *metrics, const struct run *run);
void run_metrics_fini(struct run_metrics *metrics);

// These are the parts of run_metrics_init(). @lanes are those of one rank after another.
void pop_measure(struct run_metrics *metrics, const struct thread_list *thread_list,
		 const lane_list *lanes, const struct profile_summary *summary);
struct binding binding_of(const struct thread_list *thread_list, const lane_list *lanes);
