#include "finish/event_totals.h"

#include <errno.h>
#include <math.h>

#define LEAST_COUNTED_SHARE 0.98
// An event's enabled and running times differ by up to this much even without multiplexing.
#define CLOCK_SLACK_NS 1000000

void event_totals_fini(struct event_totals *event_totals)
{
	ARRAY_EACH(column, &event_totals->columns) {
		map_fini(&column->by_frame);
		free(column->sums.items);
	}
	free(event_totals->columns.items);
	interner_fini(&event_totals->names);
	*event_totals = (struct event_totals){0};
}

static uint32_t column_for(struct event_totals *event_totals, const char *name, uint64_t position)
{
	uint32_t index = interner_number(&event_totals->names, name);
	if (index == event_totals->columns.count)
		ARRAY_PUSH(&event_totals->columns,
			   (struct event_column){.status.position = position});
	uint64_t *known = &event_totals->columns.items[index].status.position;
	*known = position < *known ? position : *known;
	return index;
}

void event_totals_begin_file(struct event_totals *event_totals, const struct raw_file *file)
{
	const char *no_recipe = raw_fact(file, "no_recipe");
	event_totals->no_recipe = !*no_recipe ? 0
				  : strcmp(no_recipe, RAW_NO_RECIPE_KERNEL) == 0
					  ? EVENT_NO_RECIPE_FOR_KERNEL
					  : EVENT_NO_RECIPE_FOR_CPU;
	bool has_flops = event_totals->no_recipe;
	event_totals->event_count = 0;
	ARRAY_EACH(fact, &file->facts) {
		if (strcmp(fact->name, "event") != 0 || event_totals->event_count == RAW_MAX_EVENTS)
			continue;
		char *rest;
		struct file_event event = {.weight = (double)strtoull(fact->value, &rest, 10) /
						     RAW_WEIGHT_UNIT};
		event.flags = (uint32_t)strtoul(rest, &rest, 10);
		event.column = event.flags & RAW_EVENT_SHOWN
				       ? column_for(event_totals, rest + (*rest == ' '),
						    event_totals->event_count)
				       : NONE;
		has_flops |= event.weight > 0;
		event_totals->events[event_totals->event_count++] = event;
	}
	event_totals->flops =
		has_flops ? column_for(event_totals, EVENT_FLOPS, RAW_MAX_EVENTS) : NONE;
}

static void status_add(struct event_status *sum, const struct event_status *part)
{
	sum->counted_ns += part->counted_ns;
	sum->enabled_ns += part->enabled_ns;
	sum->running_ns += part->running_ns;
	sum->flags |= part->flags;
	sum->unfinished += part->unfinished;
	// Keep the failure that cost most CPU time. The tie-break makes the order irrelevant.
	if (part->failed_ns > sum->failed_ns ||
	    (part->failed_ns == sum->failed_ns && part->failure > sum->failure)) {
		sum->failed_ns = part->failed_ns;
		sum->failure = part->failure;
	}
}

static struct event_status status_of(const struct raw_thread *thread, uint32_t index,
				     const struct file_event *event)
{
	struct raw_counter_state state = {.failure = EVENT_NEVER_RAN};
	if (index < thread->counter_states.count)
		state = thread->counter_states.items[index];
	if (state.flags & RAW_COUNTER_OWED)
		state.failure = EVENT_OVERFLOWED;
	if (state.failure || !state.running_ns)
		return (struct event_status){.failure = state.failure ? state.failure
								      : EVENT_NEVER_RAN,
					     .failed_ns = thread->cpu_ns};

	// What one kind of core counted says nothing of the time on another.
	uint64_t elsewhere_ns = event->flags & RAW_EVENT_MAIN_CORES ? thread->other_cores_ns : 0;
	elsewhere_ns = elsewhere_ns < thread->cpu_ns ? elsewhere_ns : thread->cpu_ns;
	bool multiplexed = state.enabled_ns > state.running_ns + elsewhere_ns + CLOCK_SLACK_NS;
	return (struct event_status){
		.counted_ns = thread->cpu_ns - elsewhere_ns,
		.enabled_ns = multiplexed ? state.enabled_ns - elsewhere_ns : state.running_ns,
		.running_ns = state.running_ns,
		.failure = elsewhere_ns ? EVENT_OTHER_CORES : 0,
		.failed_ns = elsewhere_ns,
		.flags = state.flags,
		.unfinished = (uint64_t)fmin((double)(state.period >> 1) *
						     (event->weight > 0 ? event->weight : 1),
					     0x1p40),
	};
}

void event_totals_begin_thread(struct event_totals *event_totals, const struct raw_thread *thread,
			       uint32_t unsampled)
{
	event_totals->cpu_ns += thread->cpu_ns;
	// The recipe counts as measured only for as long as its least measured event.
	struct event_status flops = {.failure = event_totals->no_recipe,
				     .failed_ns = event_totals->no_recipe ? thread->cpu_ns : 0};
	uint64_t flops_counted_ns = event_totals->no_recipe ? 0 : thread->cpu_ns;
	for (uint32_t index = 0; index < event_totals->event_count; index++) {
		struct file_event *event = &event_totals->events[index];
		struct event_status status = status_of(thread, index, event);
		if (event->column != NONE)
			status_add(&event_totals->columns.items[event->column].status, &status);
		if (event->weight > 0) {
			status_add(&flops, &status);
			flops_counted_ns = status.counted_ns < flops_counted_ns ? status.counted_ns
										: flops_counted_ns;
		}
		event->scale = status.running_ns
				       ? (double)status.enabled_ns / (double)status.running_ns
				       : 0;
		if (status.running_ns)
			event_totals_add(event_totals, index, unsampled,
					 thread->counter_states.items[index].lost);
	}
	flops.counted_ns = flops_counted_ns;
	if (event_totals->flops != NONE)
		status_add(&event_totals->columns.items[event_totals->flops].status, &flops);
}

static void column_add(struct event_column *column, uint32_t frame, uint64_t count)
{
	if (!count)
		return;
	uint32_t *index = map_at(&column->by_frame, frame);
	if (*index == NONE)
		*index = ARRAY_PUSH(&column->sums, (struct frame_weight){frame, 0});
	column->sums.items[*index].weight_ns += count;
}

static uint64_t round_count(double count)
{
	return (uint64_t)fmin(count + 0.5, 0x1p62);
}

void event_totals_add(struct event_totals *event_totals, uint32_t index, uint32_t frame,
		      uint64_t count)
{
	const struct file_event *event = &event_totals->events[index];
	if (index >= event_totals->event_count)
		return;
	if (event->column != NONE)
		column_add(&event_totals->columns.items[event->column], frame,
			   round_count((double)count * event->scale));
	if (event->weight > 0)
		column_add(&event_totals->columns.items[event_totals->flops], frame,
			   round_count((double)count * event->scale * event->weight));
}

void event_totals_pack(const struct event_totals *event_totals, struct buffer *out)
{
	wire_put_number(out, event_totals->cpu_ns);
	wire_put_number(out, event_totals->columns.count);
	for (uint32_t index = 0; index < event_totals->columns.count; index++) {
		const struct event_column *column = &event_totals->columns.items[index];
		wire_put_text(out, event_totals->names.strings.items[index]);
		WIRE_PUT(out, &column->status);
		wire_put_number(out, column->sums.count);
		ARRAY_EACH(sum, &column->sums) {
			wire_put_number(out, sum->frame);
			wire_put_number(out, sum->weight_ns);
		}
	}
}

void event_totals_merge(struct event_totals *event_totals, struct cursor *packed)
{
	event_totals->cpu_ns += cursor_number(packed, UINT64_MAX);
	for (uint64_t columns = cursor_number(packed, packed->left); columns; columns--) {
		const char *name = wire_text(packed, &event_totals->names);
		struct event_status status;
		WIRE_TAKE(packed, &status);
		uint32_t index = column_for(event_totals, name, status.position);
		status_add(&event_totals->columns.items[index].status, &status);
		for (uint64_t left = cursor_number(packed, packed->left); left; left--) {
			uint32_t frame = (uint32_t)cursor_number(packed, NONE);
			column_add(&event_totals->columns.items[index], frame,
				   cursor_number(packed, UINT64_MAX));
		}
	}
}

#define ASK_DOCTOR "`crossprof doctor` there says more."

/** Why an event was not counted. The reason is NULL for an errno that has no text here. */
struct explanation {
	uint64_t failure;
	const char *reason;
	const char *remedy;
};

static struct explanation explain_failure(uint64_t failure)
{
	static const struct explanation known[] = {
		{ENOENT, "the host has no such counter, as in most virtual machines", ASK_DOCTOR},
		{EACCES, "perf_event refused it",
		 "Ask for kernel.perf_event_paranoid=2, or 1 for an event of the kernel's."},
		{RAW_COUNTER_NO_CODE, "the host's CPU has no event of that name",
		 "`crossprof doctor --events` there lists them."},
		{RAW_COUNTER_NO_RING, "its rings would have used the job's locked memory",
		 "Count fewer events, or ask for a larger kernel.perf_event_mlock_kb."},
		{RAW_COUNTER_NO_ENGINE, "no engine could start", ASK_DOCTOR},
		{EVENT_NEVER_RAN, "the kernel never gave it a counter",
		 "Count fewer events, or stop whatever else is using them."},
		{EVENT_OVERFLOWED, "it came faster than its samples could be collected",
		 "Give it a longer period."},
		{EVENT_OTHER_CORES, "threads ran on cores of another kind, which do not count it",
		 "Pin them to the large cores."},
		{EVENT_NO_RECIPE_FOR_KERNEL, "this CPU needs Linux 5.10 or RHEL 8.6 to count them",
		 "If the kernel has that support added, give the recipe yourself."},
		{EVENT_NO_RECIPE_FOR_CPU,
		 "no counter of floating-point operations is known for the host's CPU",
		 "If it has one, give --flops=EVENT*WEIGHT."},
	};
	uint64_t kind = failure == ENODEV || failure == EOPNOTSUPP ? ENOENT
			: failure == EPERM                         ? EACCES
								   : failure;
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (known[i].failure == kind)
			return known[i];
	return (struct explanation){failure, NULL, ASK_DOCTOR};
}

static const char *title_of(const char *name)
{
	return strcmp(name, EVENT_FLOPS) == 0 ? "GFLOP/s" : name;
}

static void warn_of_column(const struct event_totals *event_totals, const char *name,
			   const struct event_column *column, bool counted, warning_list *warnings)
{
	const struct event_status *status = &column->status;
	bool flops = strcmp(name, EVENT_FLOPS) == 0;
	const char *subject = title_of(name);
	if (!counted) {
		struct explanation why =
			explain_failure(status->failure ? status->failure : EVENT_NEVER_RAN);
		AUTO_FREE char *reason = why.reason ? xstrdup(why.reason)
						    : xformat("perf_event_open failed (%s)",
							      strerror((int)why.failure));
		AUTO_FREE char *share = xformat(" in %.0f%% of the CPU time",
						100 - 100 * (double)status->counted_ns /
								(double)event_totals->cpu_ns);
		warning_advise(warning_add(warnings, "event_not_counted",
					   "%s is NA, since %s not counted%s: %s.", subject,
					   flops ? "operations were" : "it was",
					   status->counted_ns ? share : "", reason),
			       why.remedy);
		return;
	}
	if ((double)status->running_ns < 0.99 * (double)status->enabled_ns)
		warning_advise(
			warning_add(warnings, "event_scaled",
				    "%s had a counter for %.0f%% of the time, and is scaled up "
				    "from that.",
				    subject,
				    100 * (double)status->running_ns / (double)status->enabled_ns),
			"Fewer events at once need no scaling.");
	double total = (double)status->unfinished;
	ARRAY_EACH(sum, &column->sums)
		total += (double)sum->weight_ns;
	if ((double)status->unfinished > 0.05 * total)
		warning_advise(warning_add(warnings, "event_unfinished",
					   "%s may be %.0f%% too low, since what each thread "
					   "counts after its last sample is not seen.",
					   subject, 100 * (double)status->unfinished / total),
			       "Give it a shorter period, or run for longer.");
	if (status->flags & RAW_COUNTER_RAISED)
		warning_advise(warning_add(warnings, "event_period_raised",
					   "%s came too often for its period, which was raised.",
					   subject),
			       "Counts that found no room are in `unsampled`.");
	if (status->flags & RAW_COUNTER_THROTTLED)
		warning_advise(warning_add(warnings, "event_throttled",
					   "%s is too low, since the kernel held its samples back.",
					   subject),
			       "Give it a longer period.");
}

static int compare_columns(const void *a, const void *b, void *argument)
{
	const struct event_totals *event_totals = argument;
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	int order = ORDER(event_totals->columns.items[left].status.position,
			  event_totals->columns.items[right].status.position);
	return order ? order
		     : strcmp(event_totals->names.strings.items[left],
			      event_totals->names.strings.items[right]);
}

static int compare_sums(const void *a, const void *b)
{
	return ORDER(((const struct frame_weight *)a)->frame,
		     ((const struct frame_weight *)b)->frame);
}

void event_totals_store(struct event_totals *event_totals, struct profile *profile)
{
	AUTO_FREE uint32_t *order = xcalloc(event_totals->columns.count, sizeof *order);
	for (uint32_t id = 0; id < event_totals->columns.count; id++)
		order[id] = id;
	qsort_r(order, event_totals->columns.count, sizeof *order, compare_columns, event_totals);

	for (uint32_t id = 0; id < event_totals->columns.count; id++) {
		struct event_column *column = &event_totals->columns.items[order[id]];
		const char *name = event_totals->names.strings.items[order[id]];
		const struct event_status *status = &column->status;
		bool counted = status->counted_ns &&
			       (double)status->counted_ns >=
				       LEAST_COUNTED_SHARE * (double)event_totals->cpu_ns;
		uint32_t first_warning = profile->warnings.count;
		warn_of_column(event_totals, name, column, counted, &profile->warnings);
		while (first_warning < profile->warnings.count)
			warning_about(&profile->warnings.items[first_warning++], title_of(name));
		ARRAY_PUSH(&profile->events,
			   (struct profile_event){.name = intern(&profile->strings, name),
						  .counted = counted,
						  .enabled_ns = status->enabled_ns,
						  .running_ns = status->running_ns});
		ARRAY_SORT(&column->sums, compare_sums);
		for (uint32_t i = 0; counted && i < column->sums.count; i++)
			ARRAY_PUSH(&profile->event_totals,
				   (struct profile_event_total){id, column->sums.items[i].frame,
								column->sums.items[i].weight_ns});
	}
}
