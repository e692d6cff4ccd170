#include "code/dataflow.h"

#include "code/step.h"
#include "profile/rows.h"

// The work grows with the product of a loop's instructions and its locations.
#define MOST_STEPS 4000

#define OPERATIONS (2 * OPERATION_OTHER - 1)
#define ARITHMETIC (OPERATIONS & ~OPERATION_OTHER)

// Each location has a mark, which holds the operations on its way and these bits.
#define MARK_DERIVED (2 * OPERATION_OTHER) // On some path it comes from the value that is followed.
#define MARK_FRESH (4 * OPERATION_OTHER)   // On some path it does not.
#define MARK_FLOATING (8 * OPERATION_OTHER) // It was computed in a floating-point register.
#define MARK_DATA (16 * OPERATION_OTHER) // Something that differs between iterations went into it.
#define MARK_LOADED OPERATION_FUNCTION   // In following addresses: it was read from an array.

struct marks {
	uint16_t of[NOWHERE + 1];
};

struct cycle {
	const struct flow *flow;
	index_list blocks;  // the header first
	uint32_t *place_of; // by block of the flow, its place in `blocks`; or NONE
	struct step *steps; // by instruction
	bool is_written[NOWHERE + 1];
};

/** What was seen while one value was followed. */
struct trace {
	bool is_used;    // It was stored in an array or compared.
	uint32_t access; // bits of enum dataflow
};

/** The mark of @step's result, given the @marks of its inputs. */
typedef uint16_t step_follower(const struct cycle *cycle, const struct step *step,
			       const struct marks *marks, struct trace *trace);

static uint16_t follow_value(const struct cycle *cycle, const struct step *step,
			     const struct marks *marks, struct trace *trace)
{
	unsigned mark = 0, derived = 0, fresh = MARK_FRESH;
	bool has_data = step->loads && step->address[0] != NOWHERE;
	for (int i = 0; i < step->input_count; i++) {
		struct step_input input = step->inputs[i];
		unsigned own = marks->of[input.location];
		if (!(own & MARK_DERIVED)) {
			has_data |= cycle->is_written[input.location];
			continue;
		}
		mark |= (own & ~MARK_FRESH) | input.operation | (derived++ ? OPERATION_OTHER : 0);
		fresh &= own;
		if (input.operation && step->targets[0] < FIRST_INTEGER_LOCATION)
			mark |= MARK_FLOATING;
	}
	trace->is_used |= derived && (step->compares || step->stores);
	return (uint16_t)(mark | fresh | (derived && has_data ? MARK_DATA : 0));
}

static uint16_t follow_address(const struct cycle *cycle, const struct step *step,
			       const struct marks *marks, struct trace *trace)
{
	unsigned address = marks->of[step->address[0]] | marks->of[step->address[1]];
	if (address & MARK_LOADED)
		trace->access |= step->stores ? DATAFLOW_STORES_BY_INDEX : DATAFLOW_LOADS_BY_INDEX;
	unsigned mark = step->loads && address & MARK_DERIVED ? MARK_DERIVED | MARK_LOADED : 0;
	for (int i = 0; i < step->input_count; i++)
		mark |= marks->of[step->inputs[i].location];
	return (uint16_t)(mark | MARK_FRESH);
}

static bool merge(struct marks *into, const struct marks *marks)
{
	unsigned gained = 0;
	for (int i = 0; i < NOWHERE; i++) {
		gained |= marks->of[i] & ~into->of[i];
		into->of[i] |= marks->of[i];
	}
	return gained;
}

/** The marks after one iteration that begins with @start, over all its paths. */
static struct marks follow(const struct cycle *cycle, const struct marks *start,
			   step_follower *follower, struct trace *trace)
{
	AUTO_FREE struct marks *entries = xcalloc(cycle->blocks.count, sizeof *entries);
	AUTO_FREE bool *is_due = xcalloc(cycle->blocks.count, sizeof *is_due);
	struct marks end = {0};
	entries[0] = *start;
	is_due[0] = true;
	for (bool is_settled = false; !is_settled;) {
		is_settled = true;
		for (uint32_t place = 0; place < cycle->blocks.count; place++) {
			if (!is_due[place])
				continue;
			is_due[place] = is_settled = false;
			const struct block *block =
				&cycle->flow->blocks.items[cycle->blocks.items[place]];
			struct marks marks = entries[place];
			for (uint32_t i = block->first; i < block->end; i++) {
				const struct step *step = &cycle->steps[i];
				uint16_t mark = follower(cycle, step, &marks, trace);
				marks.of[step->targets[0]] = mark;
				marks.of[step->targets[1]] = step->calls ? MARK_FRESH : mark;
				marks.of[NOWHERE] = 0;
			}
			ARRAY_EACH(successor, &block->successors) {
				uint32_t next = cycle->place_of[*successor];
				if (next == 0)
					merge(&end, &marks);
				else if (next != NONE)
					is_due[next] |= merge(&entries[next], &marks);
			}
		}
	}
	return end;
}

/** What a floating-point value is that has @mark after an iteration. */
static uint32_t kind_of_value(unsigned mark, const struct trace *trace)
{
	unsigned arithmetic = mark & ARITHMETIC;
	if (arithmetic & OPERATION_FUNCTION || arithmetic & (arithmetic - 1))
		return DATAFLOW_RECURRENCE;
	if (mark & (OPERATION_OTHER | MARK_FRESH) || !arithmetic)
		return DATAFLOW_CARRIES_OTHER;
	if (trace->is_used)
		return arithmetic != OPERATION_ADD ? DATAFLOW_CARRIES_OTHER
		       : mark & MARK_DATA          ? DATAFLOW_RECURRENCE
						   : DATAFLOW_INDUCTION;
	return arithmetic == OPERATION_ADD ? mark & MARK_DATA ? DATAFLOW_SUM : DATAFLOW_INDUCTION
	       : arithmetic == OPERATION_MULTIPLY ? DATAFLOW_PRODUCT
	       : arithmetic == OPERATION_MINIMUM  ? DATAFLOW_MINIMUM
						  : DATAFLOW_MAXIMUM;
}

/** Whether step @index gives more than a constant, which may pass through another register. */
static bool step_has_data(const struct cycle *cycle, const struct block *block, uint32_t index,
			  bool follows_inputs)
{
	const struct step *step = &cycle->steps[index];
	bool has_data = step->calls || (step->loads && step->address[0] != NOWHERE);
	for (int input = 0; input < step->input_count; input++) {
		int location = step->inputs[input].location;
		uint32_t after = follows_inputs ? index : block->first;
		while (after > block->first && cycle->steps[after - 1].targets[0] != location &&
		       cycle->steps[after - 1].targets[1] != location &&
		       cycle->steps[after - 1].stepped != location)
			after--;
		has_data |= after > block->first && cycle->steps[after - 1].targets[0] == location
				    ? step_has_data(cycle, block, after - 1, false)
				    : cycle->is_written[location];
	}
	return has_data;
}

/** Whether @location is ever given more than a constant, as it is to restore it after a call. */
static bool is_given_data(const struct cycle *cycle, int location)
{
	ARRAY_EACH(index, &cycle->blocks) {
		const struct block *block = &cycle->flow->blocks.items[*index];
		for (uint32_t i = block->first; i < block->end; i++)
			if (cycle->steps[i].targets[0] == location &&
			    step_has_data(cycle, block, i, true))
				return true;
	}
	return false;
}

/** Follow each location that the loop writes. Those that count its iterations go to @counters. */
static uint32_t find_carried(const struct cycle *cycle, struct marks *counters)
{
	uint32_t found = 0;
	for (int location = 0; location < NOWHERE; location++) {
		if (!cycle->is_written[location])
			continue;
		struct marks start = {0};
		for (int other = 0; other < NOWHERE; other++)
			start.of[other] = other == location ? MARK_DERIVED : MARK_FRESH;
		struct trace trace = {0};
		unsigned mark = follow(cycle, &start, follow_value, &trace).of[location];
		// Without arithmetic, a value is carried only if it is read and is sometimes
		// replaced.
		bool is_selected =
			trace.is_used && mark & MARK_FRESH && is_given_data(cycle, location);
		if (!(mark & MARK_DERIVED) || !(mark & OPERATIONS || is_selected))
			continue;
		if (mark & MARK_FLOATING) {
			found |= kind_of_value(mark, &trace);
			continue;
		}
		counters->of[location] |= MARK_DERIVED;
		if ((mark & ~MARK_DATA) != (MARK_DERIVED | OPERATION_ADD))
			found |= DATAFLOW_CARRIES_OTHER;
	}
	return found;
}

/** Read the steps, and note what they write. False if some are not understood. */
static bool read_steps(struct cycle *cycle, struct step_reader *reader, const char *const *callees)
{
	uint64_t changing = 0;
	ARRAY_EACH(index, &cycle->blocks) {
		const struct block *block = &cycle->flow->blocks.items[*index];
		for (uint32_t i = block->first; i < block->end; i++) {
			struct step step =
				step_read(reader, &cycle->flow->instructions[i], callees[i]);
			const uint8_t written[] = {step.targets[0], step.targets[1], step.stepped};
			for (size_t k = 0; k < COUNT_OF(written); k++) {
				cycle->is_written[written[k]] = true;
				changing |=
					written[k] < FIRST_MEMORY_LOCATION ? 1ull << written[k] : 0;
			}
			cycle->steps[i] = step;
		}
	}
	reader->changing = changing;
	return !reader->has_failed;
}

static void cycle_fini(struct cycle *cycle)
{
	free(cycle->blocks.items);
	free(cycle->place_of);
	free(cycle->steps);
}

static void step_reader_fini(struct step_reader *reader)
{
	interner_fini(&reader->places);
}

uint32_t dataflow_of(const struct flow *flow, uint32_t header, bool is_aarch64,
		     const char *const *callees)
{
	AUTO(cycle_fini)
	struct cycle cycle = {.flow = flow,
			      .place_of = xcalloc(flow->blocks.count, sizeof *cycle.place_of),
			      .steps = xcalloc(flow->count, sizeof *cycle.steps)};
	ARRAY_PUSH(&cycle.blocks, header);
	uint32_t count = 0;
	for (uint32_t block = 0; block < flow->blocks.count; block++) {
		bool is_within = flow_is_within(flow, block, header);
		if (block != header)
			cycle.place_of[block] = is_within ? ARRAY_PUSH(&cycle.blocks, block) : NONE;
		count += is_within ? flow->blocks.items[block].end - flow->blocks.items[block].first
				   : 0;
	}

	// The first reading shows which registers change, and so which addresses are fixed.
	AUTO(step_reader_fini)
	struct step_reader reader = {.is_aarch64 = is_aarch64, .changing = UINT64_MAX};
	if (count > MOST_STEPS || !read_steps(&cycle, &reader, callees) ||
	    !read_steps(&cycle, &reader, callees))
		return 0;

	struct marks counters = {0};
	struct trace trace = {.access = DATAFLOW_IS_KNOWN | find_carried(&cycle, &counters)};
	ARRAY_EACH(index, &cycle.blocks)
		for (uint32_t i = flow->blocks.items[*index].first;
		     i < flow->blocks.items[*index].end; i++) {
			const struct step *step = &cycle.steps[i];
			counters.of[step->stepped] |= MARK_DERIVED;
			trace.access |= step->stores ? DATAFLOW_STORES : 0;
			// A global variable that is written in the loop may be read there too.
			trace.access |= step->stores && step->address[0] == NOWHERE
						? DATAFLOW_CARRIES_OTHER
						: 0;
		}
	counters.of[NOWHERE] = 0;
	// An index may be loaded in one iteration and used in the next, as in a linked list.
	struct marks next = follow(&cycle, &counters, follow_address, &trace);
	merge(&counters, &next);
	follow(&cycle, &counters, follow_address, &trace);
	return trace.access;
}
