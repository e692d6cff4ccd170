#include "sigsafe/counters.h"

#include "sigsafe/output.h"
#include "sigsafe/process.h"

// More samples than this in a tick would take over 1% of the thread's time.
#define BUSY_HARDWARE_SAMPLES 64
#define PERIOD_STEP 4

struct counter_plan counter_plan;

static uint32_t pmus_for(const struct event *event)
{
	bool generic = event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE;
	return generic && counter_plan.pmu_count ? counter_plan.pmu_count : 1;
}

#define EACH_COUNTER(index, pmu)                                                                   \
	for (uint32_t index = 0; index < counter_plan.events.count; index++)                       \
		for (uint32_t pmu = 0; pmu < pmus_for(&counter_plan.events.items[index]); pmu++)

/** Open a ring for @event, with the I/O lock held. Returns 0, an errno or a raw_counter_failure. */
static uint64_t open_ring(struct ring *ring, const struct event *event, uint32_t pmu,
			  uint64_t period)
{
	if (!event->has_code)
		return RAW_COUNTER_NO_CODE;
	struct perf_event_attr attributes = event_attributes(event, ring_sees_kernel());
	attributes.sample_period = period;
	if (pmus_for(event) > 1)
		attributes.config |= (uint64_t)counter_plan.pmu_types[pmu] << 32;
	else if (event->flags & RAW_EVENT_MAIN_CORES)
		attributes.type = counter_plan.pmu_types[0];

	enum raw_obstacle obstacle;
	int error =
		ring_open_event(ring, &attributes, 0, event->type == PERF_TYPE_SOFTWARE, &obstacle);
	return !error                                   ? 0
	       : obstacle == RAW_OBSTACLE_LOCKED_MEMORY ? RAW_COUNTER_NO_RING
							: (uint64_t)-error;
}

static bool owes_loss(const struct counter *counter)
{
	return counter->closed_owing || counter->retired.page || ring_owes_loss(&counter->ring);
}

static void close_ring(struct counter *counter)
{
	counter->closed_owing = owes_loss(counter);
	ring_add_times(&counter->ring, &counter->enabled_ns, &counter->running_ns);
	ring_close(&counter->ring);
	ring_close(&counter->retired);
}

void counters_start(struct counters *counters, bool has_ticks)
{
	if (!counter_plan.events.count)
		return;
	// In a forked child the rings are gone, though their addresses are still noted here.
	memset(counters->items, 0, sizeof counters->items);
	memset(counters->totals.states, 0, sizeof counters->totals.states);
	counters->totals.events = counter_plan.events.count;
	counters->totals.other_cores_ns = 0;
	flat_clear(&counters->totals.table);

	bool entered = has_ticks && io_lock_acquire(PATIENT);
	EACH_COUNTER(index, pmu) {
		const struct event *event = &counter_plan.events.items[index];
		struct counter *counter = &counters->items[index][pmu];
		uint64_t *failure = &counters->totals.states[index].failure;
		counter->period = event->period;
		if (!*failure)
			*failure = entered ? open_ring(&counter->ring, event, pmu, counter->period)
					   : RAW_COUNTER_NO_ENGINE;
	}
	if (entered)
		io_lock_release();
}

void counters_stop(struct counters *counters)
{
	EACH_COUNTER(index, pmu)
		close_ring(&counters->items[index][pmu]);
}

/**
 * Close the retired ring once the kernel has reported its loss there. Its later samples are
 * dropped, since the new ring has them too.
 */
static void settle_retired(struct counter *counter, struct raw_counter_state *state)
{
	struct ring_entry entry;
	if (!ring_peek(&counter->retired, &entry))
		return;
	if (entry.kind == RING_LOST)
		state->lost += entry.value * counter->retired_period;
	ring_close(&counter->retired);
}

static bool drain(struct counters *counters, uint32_t index, struct counter *counter,
		  struct module_cache *modules, enum patience patience)
{
	struct raw_counter_state *state = &counters->totals.states[index];
	settle_retired(counter, state);
	for (struct ring_entry entry; ring_peek(&counter->ring, &entry);
	     ring_consume(&counter->ring, &entry)) {
		struct module *module = NULL;
		if (entry.kind == RING_USER &&
		    !modules_resolve(modules, entry.value, patience, &module))
			break;
		if (entry.kind == RING_LOST)
			state->lost += entry.value * counter->period;
		else if (entry.kind == RING_THROTTLED)
			state->flags |= RAW_COUNTER_THROTTLED;
		if (entry.kind != RING_USER && entry.kind != RING_KERNEL)
			continue;
		if (entry.kind == RING_KERNEL && !process.in_kernel)
			process.in_kernel = true;
		uint64_t location = entry.kind == RING_USER
					    ? module_locate(module, entry.value)
					    : raw_location(RAW_MODULE_KERNEL, entry.value);
		if (!flat_add(&counters->totals.table, event_key(index, location), counter->period))
			return false;
	}
	return true;
}

bool counters_drain(struct counters *counters, struct module_cache *modules, enum patience patience)
{
	EACH_COUNTER(index, pmu) {
		struct counter *counter = &counters->items[index][pmu];
		if (!modules)
			ring_discard(&counter->ring);
		else if (!drain(counters, index, counter, modules, patience))
			return false;
	}
	return true;
}

/**
 * Make an event overflow less often. Changing its period takes a descriptor, which we do not keep,
 * so a new event replaces it. The kernel reports what a full ring lost only along with the next
 * sample, so a full ring is kept as `retired` until then.
 */
static void raise_period(struct counters *counters, uint32_t index, uint32_t pmu,
			 struct module_cache *modules)
{
	const struct event *event = &counter_plan.events.items[index];
	struct counter *counter = &counters->items[index][pmu];
	struct raw_counter_state *state = &counters->totals.states[index];
	bool was_full = ring_is_full(&counter->ring);
	if (!drain(counters, index, counter, modules, PATIENT) || !io_lock_acquire(IMPATIENT))
		return;
	struct ring slower = {0};
	uint64_t period = (counter->period * PERIOD_STEP) | 1;
	if (ring_may_be_reopened(&counter->ring) && open_ring(&slower, event, pmu, period) == 0) {
		ring_add_times(&counter->ring, &counter->enabled_ns, &counter->running_ns);
		if (was_full && !counter->retired.page) {
			counter->retired = counter->ring;
			counter->retired_period = counter->period;
			counter->ring = slower;
		} else {
			ring_replace(&counter->ring, slower);
		}
		counter->period = period;
		state->flags |= event->flags & RAW_EVENT_OWN_PERIOD ? RAW_COUNTER_RAISED : 0;
	}
	io_lock_release();
}

void counters_tick(struct counters *counters, struct module_cache *modules, uint64_t passed_ns)
{
	unsigned cpu = 0;
	if (counter_plan.pmu_count && SYS(getcpu, &cpu, NULL, NULL) == 0 && cpu < RAW_MAX_CPUS &&
	    !(counter_plan.main_cpus[cpu / 8] >> cpu % 8 & 1))
		counters->totals.other_cores_ns += passed_ns;

	EACH_COUNTER(index, pmu) {
		const struct event *event = &counter_plan.events.items[index];
		struct counter *counter = &counters->items[index][pmu];
		bool costly = event->type != PERF_TYPE_SOFTWARE &&
			      !(event->flags & RAW_EVENT_OWN_PERIOD) &&
			      ring_samples(&counter->ring) > BUSY_HARDWARE_SAMPLES;
		if (costly || ring_is_full(&counter->ring))
			raise_period(counters, index, pmu, modules);
	}
}

void counters_emit(struct counters *counters, uint32_t number, uint64_t now_ns)
{
	if (!counter_plan.events.count)
		return;
	EACH_COUNTER(index, pmu) {
		const struct counter *counter = &counters->items[index][pmu];
		struct raw_counter_state *state = &counters->totals.states[index];
		uint64_t enabled_ns = counter->enabled_ns, running_ns = counter->running_ns;
		ring_add_times(&counter->ring, &enabled_ns, &running_ns);
		state->running_ns = running_ns + (pmu ? state->running_ns : 0);
		state->period = counter->period;
		if (!pmu)
			state->flags &= ~(uint64_t)RAW_COUNTER_OWED;
		state->flags |= owes_loss(counter) ? RAW_COUNTER_OWED : 0;
		if (!pmu || enabled_ns > state->enabled_ns)
			state->enabled_ns = enabled_ns;
	}
	output_advance(
		chunk_event_totals(output_reserve(now_ns), now_ns, number, &counters->totals));
	output_note_flat(&counters->totals.table);
	flat_clear(&counters->totals.table);
}
