#include "count/traffic.h"

#include <math.h>

#define LINE_BYTES 64
#define MIB 1048576.0

// The plan is made before the roofs are measured, so the modelled cache has a usual size: this much
// for a host, or for each thread if that is more. The footprint is held against the real sizes.
#define HOST_CACHE_BYTES (16 * MIB)
#define THREAD_CACHE_BYTES (2 * MIB)
#define MOST_CACHE_CHUNKS 4095

// Addresses from the same registers are one stream if they are this close. Unrolling leaves less.
#define STREAM_BYTES 1024
#define MOST_CHUNK_SHIFT 4

// An instruction's neighbours in a stream are looked for among this many before it.
#define NEAR_OPS 256

// The length of SVE's vectors is not known to the plan, and too large a chunk is the lesser error.
#define SVE_GRANULES 4

uint32_t traffic_cache_chunks(const struct profile_summary *summary)
{
	double processes = fmax((double)summary->ranks, 1);
	double bytes = fmax(HOST_CACHE_BYTES * fmax((double)summary->hosts, 1),
			    THREAD_CACHE_BYTES * fmax((double)summary->width, processes)) /
		       processes;
	return (uint32_t)fmin(bytes / (1 << COUNT_CHUNK_SHIFT), MOST_CACHE_CHUNKS);
}

/** A memory operand, as the text of its registers and a displacement. */
struct operand {
	const char *registers; // NULL if the instruction has no such operand
	size_t length;
	int64_t displacement;
};

/** Read [rax+rbx*8-0x10] or [x0, #16]. */
static struct operand operand_of(const struct op *op)
{
	const char *open = strstr(op->listed->text, " [");
	if (!open || !(op->work.loaded || op->work.stored) || op->listed->parts & 1u << MIX_STACK)
		return (struct operand){0};
	const char *end = strchrnul(open, ']');
	for (const char *at = open; at < end; at++) {
		bool is_x86 = (*at == '+' || *at == '-') && at[1] == '0';
		if (is_x86 || strncmp(at, ", #", 3) == 0)
			return (struct operand){open, (size_t)(at - open),
						(int32_t)strtoll(is_x86 ? at : at + 3, NULL, 0)};
	}
	return (struct operand){open, (size_t)(end - open), 0};
}

/** What an instruction and those before it in its block do with its stream. */
struct stream_use {
	uint32_t ops;
	uint32_t bytes;
	bool is_covered;  // One of those before it tells the model all that it would.
	bool is_new_line; // None of those before it may use its cache line.
};

static uint32_t bytes_of(const struct op *op)
{
	return (op->work.loaded > op->work.stored ? op->work.loaded : op->work.stored) *
	       (op->work.is_scalable ? SVE_GRANULES : 1u);
}

static struct stream_use stream_use_of(const struct counted_function *function, uint32_t op)
{
	struct operand own = operand_of(&function->ops[op]);
	if (!own.registers)
		return (struct stream_use){0};
	struct stream_use use = {
		.ops = 1, .bytes = bytes_of(&function->ops[op]), .is_new_line = true};
	uint32_t first = function->flow.blocks.items[function->flow.block_of[op]].first;
	for (uint32_t i = op - first > NEAR_OPS ? op - NEAR_OPS : first; i < op; i++) {
		struct operand other = operand_of(&function->ops[i]);
		int64_t distance = llabs(other.displacement - own.displacement);
		if (!other.registers || other.length != own.length || distance >= STREAM_BYTES ||
		    memcmp(other.registers, own.registers, own.length) != 0)
			continue;
		use.ops++;
		use.bytes += bytes_of(&function->ops[i]);
		use.is_new_line &= distance >= LINE_BYTES;
		// The very same operand may be that of a register which now holds another array.
		use.is_covered |= distance &&
				  (function->ops[i].work.stored || !function->ops[op].work.stored);
	}
	// Where each has a line of its own, the stream is sparse and uses more than its bytes.
	if (use.is_new_line && use.bytes < use.ops * LINE_BYTES)
		use.bytes = use.ops * LINE_BYTES;
	return use;
}

bool traffic_starts_stream(const struct counted_function *function, uint32_t op)
{
	return stream_use_of(function, op).ops == 1;
}

bool traffic_needs_address(const struct counted_function *function, uint32_t op)
{
	struct stream_use use = stream_use_of(function, op);
	return use.ops && !use.is_covered;
}

uint32_t traffic_chunk_shift(const struct counted_function *function, uint32_t block,
			     uint32_t copies)
{
	const struct block *own = &function->flow.blocks.items[block];
	uint32_t shift = 0;
	for (uint32_t i = own->first; i < own->end; i++) {
		uint32_t lines = (stream_use_of(function, i).bytes + LINE_BYTES - 1) / LINE_BYTES;
		while (shift < MOST_CHUNK_SHIFT && 1u << shift < lines * copies)
			shift++;
	}
	return shift;
}

void traffic_add(struct profile_work *work, const struct counted_function *function, uint32_t block,
		 const uint64_t *counters, uint64_t runs, uint64_t trips)
{
	const struct counted_block *own = &function->blocks[block];
	if (own->map == NONE)
		return;
	double used_bytes = 0, line_bytes = 0;
	for (uint32_t i = function->flow.blocks.items[block].first;
	     i < function->flow.blocks.items[block].end; i++) {
		struct stream_use use = stream_use_of(function, i);
		double bytes = use.ops ? bytes_of(&function->ops[i]) : 0;
		used_bytes += bytes;
		line_bytes += use.is_new_line ? fmax(bytes, LINE_BYTES) : 0;
	}
	// A chunk is too coarse to show that a walk down a column finds the lines of the last one.
	// So whole lines count only if those of one entry into the loop overflow the cache.
	bool overflows = (double)trips * line_bytes > THREAD_CACHE_BYTES;
	double most_bytes = (double)runs * fmax(overflows ? line_bytes : 0, used_bytes);
	uint64_t *sums[TRAFFIC_COUNTERS] = {[TRAFFIC_FETCHED] = &work->fetched_bytes,
					    [TRAFFIC_DIRTIED] = &work->dirtied_bytes,
					    [TRAFFIC_ADVANCED] = &work->streamed_bytes};
	for (uint32_t kind = 0; kind < TRAFFIC_COUNTERS; kind++)
		*sums[kind] += (uint64_t)fmin(ldexp((double)counters[own->traffic_counters + kind],
						    COUNT_CHUNK_SHIFT + (int)own->chunk_shift),
					      most_bytes);
}
