// Event counts by frame. There is a column for each event that the user named, and one for
// floating-point operations. That one is a weighted sum of events, called a recipe, which depends
// on each host's CPU. A worker sums the counts of its files, and the leader those of the workers.
//
// A column that missed some of the run's threads would be too low, so it is shown as NA, and a
// warning gives the reason.
#pragma once

#include "base/wire.h"
#include "profile/profile.h"
#include "raw/reader.h"

/** Reasons why an event was not counted. They share one range with errno and raw_counter_failure.
 */
enum event_failure {
	EVENT_NEVER_RAN = 2000,
	EVENT_OTHER_CORES,
	EVENT_OVERFLOWED,
	EVENT_NO_RECIPE_FOR_KERNEL,
	EVENT_NO_RECIPE_FOR_CPU,
};

struct event_column {
	struct event_status {
		uint64_t counted_ns; // the CPU time in which it was counted
		uint64_t enabled_ns;
		uint64_t running_ns;
		uint64_t failure;    // the reason that cost a thread most CPU time
		uint64_t failed_ns;  // the CPU time that it cost
		uint64_t flags;      // raw_counter_flags
		uint64_t unfinished; // an estimate of the events after each thread's last sample
		uint64_t position;   // on the command line
	} status;
	struct map by_frame;
	// Each entry's weight_ns holds a count of events here, not a time.
	weight_list sums;
};

/** A zeroed struct has no columns. */
struct event_totals {
	struct interner names;
	ARRAY(struct event_column) columns; // by the number of their name
	uint64_t cpu_ns;                    // of all threads

	// The events of the current file.
	uint32_t event_count;
	struct file_event {
		uint32_t column; // or NONE
		double weight;   // operations per event, or 0 if it is not in the recipe
		uint32_t flags;
		double scale; // corrects the current thread for multiplexing; 0 if not counted
	} events[RAW_MAX_EVENTS];
	uint32_t flops;     // the column of floating-point operations, or NONE
	uint64_t no_recipe; // the event_failure if the file's host has no recipe, else 0
};

/** Free the contents of @event_totals, and leave it ready for reuse. */
void event_totals_fini(struct event_totals *event_totals);

void event_totals_begin_file(struct event_totals *event_totals, const struct raw_file *file);

/** Events that were lost from @thread's ring buffers are charged to the frame @unsampled. */
void event_totals_begin_thread(struct event_totals *event_totals, const struct raw_thread *thread,
			       uint32_t unsampled);
void event_totals_add(struct event_totals *event_totals, uint32_t event, uint32_t frame,
		      uint64_t count);

void event_totals_pack(const struct event_totals *event_totals, struct buffer *out);
void event_totals_merge(struct event_totals *event_totals, struct cursor *packed);

/** Give @profile the events and their counts, and warn of what is missing or scaled. */
void event_totals_store(struct event_totals *event_totals, struct profile *profile);
