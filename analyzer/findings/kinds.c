#include "findings/kinds.h"

#include "findings/advice.h"
#include "findings/counted.h"
#include "findings/differences.h"
#include "findings/messages.h"
#include "findings/overheads.h"
#include "findings/parallel.h"
#include "findings/slower_code.h"
#include "findings/timeline.h"
#include "findings/waits.h"

// A gain of under a twentieth of the run is seldom worth a user's time.
// clang-format off
#define WORTH_A_CHANGE {.seconds = 0.05, .share_of_wall = 0.05}

// Call paths are few, so what they show must also stand well clear of their sampling error.
#define CLEAR_IN_PATHS {.seconds = 0.05, .share_of_wall = 0.05, .sampling_errors = 4}

#define ADVICE(name, adviser) \
	{.key = (name), .rule = (adviser), .applies = is_worth_tuning, .least = WORTH_A_CHANGE, \
	 .word = word_advice}
// clang-format on

// The rules run in this order, so that one can leave out what an earlier one has told.
// Findings are shown by what is at stake, whatever their kinds.
const struct finding_kind finding_kinds[] = {
	// messages.c. The first two name a cause, and so take the place of the kind `mpi`.
	{.key = "tiny_messages",
	 .rule = find_tiny_messages,
	 .applies = has_messages_to_tune,
	 .least = CLEAR_IN_PATHS,
	 .view = "mpi",
	 .most = 3},
	{.key = "hub_rank",
	 .rule = find_hub_rank,
	 .applies = has_messages_to_tune,
	 .least = CLEAR_IN_PATHS,
	 .view = "messages"},
	{.key = "traffic_difference",
	 .rule = find_traffic_difference,
	 .view = "mpi,messages",
	 .explains_difference = true},

	// parallel.c
	{.key = "serial",
	 .rule = find_serial_code,
	 .applies = has_paths_to_tune,
	 .least = CLEAR_IN_PATHS,
	 .view = "efficiency,threads"},
	{.key = "uneven_ranks",
	 .rule = find_uneven_ranks,
	 .applies = has_paths_to_tune,
	 .least = CLEAR_IN_PATHS,
	 .view = "efficiency,threads"},
	{.key = "uneven_regions",
	 .rule = find_uneven_regions,
	 .applies = has_paths_to_tune,
	 .least = CLEAR_IN_PATHS,
	 .view = "efficiency,threads"},
	{.key = "mpi",
	 .rule = find_mpi_time,
	 .applies = has_paths_to_tune,
	 .least = CLEAR_IN_PATHS,
	 .view = "mpi"},

	// differences.c
	{.key = "build_difference",
	 .rule = find_build_difference,
	 .applies = is_best_rival,
	 .least = WORTH_A_CHANGE,
	 .view = "summary",
	 .comes_first = true},

	// advice.c. This kind comes before the allocator's, which leaves its lines out.
	ADVICE("array_temporary", advise_on_calls),

	// overheads.c, which has its own least share
	{.key = "page_faults",
	 .rule = find_page_faults,
	 .applies = has_paths_to_tune,
	 .least = {.seconds = 0.05},
	 .view = "summary,categories"},
	{.key = "allocator",
	 .rule = find_allocator,
	 .applies = has_paths_to_tune,
	 .least = {.seconds = 0.05, .sampling_errors = 3},
	 .view = "callers"},
	{.key = "dynamic_schedule",
	 .rule = find_dynamic_schedule,
	 .applies = has_paths_to_tune,
	 .least = {.seconds = 0.05, .sampling_errors = 3},
	 .view = "categories"},
	{.key = "locks",
	 .rule = find_locks,
	 .applies = has_paths_to_tune,
	 .least = {.seconds = 0.05, .sampling_errors = 3},
	 .view = "categories"},
	{.key = "atomics",
	 .rule = find_atomics,
	 .applies = has_paths_to_tune,
	 .least = {.seconds = 0.05, .sampling_errors = 3},
	 .view = "lines"},
	{.key = "small_regions",
	 .rule = find_small_regions,
	 .applies = has_paths_to_tune,
	 .least = {.seconds = 0.05, .sampling_errors = 3},
	 .view = "categories"},
	{.key = "subnormals",
	 .rule = find_subnormals,
	 .applies = has_paths_to_tune,
	 .least = {.seconds = 0.05, .sampling_errors = 3},
	 .view = "lines"},
	{.key = "reference_blas",
	 .rule = find_reference_blas,
	 .applies = is_worth_tuning,
	 .least = {.seconds = 0.05},
	 .view = "callers"},

	// parallel.c. This kind tells only what those above have not.
	{.key = "costly_library",
	 .rule = find_costly_libraries,
	 .applies = has_paths_to_tune,
	 .least = CLEAR_IN_PATHS,
	 .view = "categories,callers"},

	// slower_code.c
	{.key = "same_instructions",
	 .rule = find_same_instructions,
	 .applies = differs_from_baseline,
	 .least = WORTH_A_CHANGE,
	 .explains_difference = true,
	 .most = 1},
	{.key = "vector_width",
	 .rule = find_vector_width,
	 .applies = differs_from_baseline,
	 .least = {.share_of_wall = 0.02},
	 .explains_difference = true,
	 .most = 2},
	{.key = "slower_loops",
	 .rule = find_slower_loops,
	 .applies = is_best_rival,
	 .least = {.share_of_wall = 0.04},
	 .explains_difference = true},

	// counted.c
	{.key = "memory_roof",
	 .rule = find_memory_roof,
	 .applies = is_best_with_roofs,
	 .least = {.share_of_wall = 0.05}},
	{.key = "more_instructions",
	 .rule = find_more_instructions,
	 .applies = differs_from_baseline,
	 .least = {.share_of_wall = 0.05}},

	// advice.c, with the causes in causes.c
	ADVICE("not_vectorised", advise_on_loops),
	ADVICE("old_target", advise_on_loops),
	ADVICE("not_optimised", advise_on_functions),
	ADVICE("checks", advise_on_functions),
	ADVICE("not_inlined", advise_on_calls),
	ADVICE("hot_call", advise_on_calls),

	// timeline.c. A pattern has passed the thresholds of measures/patterns.c.
	{.key = "start_up", .rule = find_start_up, .applies = has_right_answer, .view = "timeline"},
	{.key = "slowdown", .rule = find_slowdown, .applies = has_right_answer, .view = "timeline"},
	{.key = "stall", .rule = find_stall, .applies = has_right_answer, .view = "timeline"},

	// waits.c. Without --waits, nothing tells a slow file from the sleep of an idle team, so
	// unnamed time needs a larger share.
	{.key = "blocked",
	 .rule = find_unnamed_waits,
	 .least = {.seconds = 0.2, .share_of_wall = 0.25}},
	{.key = "wait_difference",
	 .rule = find_wait_differences,
	 .applies = differs_from_baseline,
	 .least = {.seconds = 0.1},
	 .view = "waits",
	 .explains_difference = true},
	{.key = "wait",
	 .rule = find_long_waits,
	 .least = {.seconds = 0.2, .share_of_wall = 0.1},
	 .view = "waits"},
};

const size_t finding_kind_count = COUNT_OF(finding_kinds);
