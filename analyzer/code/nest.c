#include "code/nest.h"

#include "base/text.h"
#include "code/statement.h"

/** A cycle of the control flow. Cycles are indexed by their header block. */
struct cycle {
	bool wanted;       // The cycle has time, or lies directly within one that has.
	bool has_other;    // another source loop lies within it
	index_list blocks; // without those of inner cycles
	struct place place;
	struct statement statement;
};

struct nest_builder {
	struct nest *nest;
	const struct flow *flow;
	struct places *places;
	struct sources *sources;
	struct cycle *cycles;
	struct map loop_by_line; // maps {scope, line} to the loop whose body has that line
};

static bool same_line(struct place a, struct place b)
{
	return a.line && a.line == b.line && a.scope == b.scope &&
	       strcmp(base_name(a.file), base_name(b.file)) == 0;
}

/** Look up the source places of the blocks that have time or lie in a wanted cycle. */
static void locate(struct nest_builder *builder, const uint64_t *block_ns)
{
	const struct flow *flow = builder->flow;
	AUTO_FREE bool *timed = xcalloc(flow->blocks.count, sizeof *timed);
	for (uint32_t block = 0; block < flow->blocks.count; block++)
		for (uint32_t at = flow_loop_of(flow, block);
		     block_ns[block] && at != NONE && !timed[at]; at = flow->blocks.items[at].outer)
			timed[at] = true;

	for (uint32_t index = 0; index < flow->blocks.count; index++) {
		const struct block *block = &flow->blocks.items[index];
		uint32_t header = flow_loop_of(flow, index);
		bool wanted = block_ns[index];
		if (header != NONE) {
			uint32_t outer = flow->blocks.items[header].outer;
			struct cycle *cycle = &builder->cycles[header];
			wanted = cycle->wanted = timed[header] || outer == NONE || timed[outer];
			ARRAY_PUSH(&cycle->blocks, index);
		}
		for (uint32_t i = block->first; wanted && i < block->end; i++)
			builder->nest->places[i] =
				places_locate(builder->places, flow->instructions[i].address);
	}
}

/**
 * Move @place out of inlined calls until its scope holds most of @cycle. The exit test of `while
 * (next())` may be next()'s code, but the loop is in the caller.
 */
static struct place hoist_to_caller(const struct nest_builder *builder, const struct cycle *cycle,
				    struct place place)
{
	for (; place.scope; place = builder->places->scopes.items[place.scope].call) {
		int balance = 0;
		ARRAY_EACH(index, &cycle->blocks) {
			const struct block *block = &builder->flow->blocks.items[*index];
			for (uint32_t i = block->first; i < block->end; i++) {
				struct place own = builder->nest->places[i];
				bool inside = places_within(builder->places, own, place.scope).line;
				balance += inside ? 1 : own.line ? -1 : 0;
			}
		}
		if (balance > 0)
			break;
	}
	return place;
}

/**
 * Rank a loop's exits. Its own test ranks lowest, being outside inlined calls and above `break`s.
 */
static uint64_t rank_of_exit(const struct places *places, struct place place)
{
	const struct scope *scope = &places->scopes.items[place.scope];
	bool foreign = scope->file && (scope->file != place.file || place.line < scope->line);
	return (uint64_t)foreign << 63 | map_pair(scope->depth, place.line);
}

static struct place position_of(const struct nest_builder *builder, const struct cycle *cycle)
{
	struct place best = {0};
	ARRAY_EACH(index, &cycle->blocks) {
		const struct block *block = &builder->flow->blocks.items[*index];
		if (!flow_is_exit(builder->flow, *index))
			continue;
		// clang gives some branches no line.
		uint32_t last = block->end - 1;
		while (last > block->first && !builder->nest->places[last].line)
			last--;
		struct place place = builder->nest->places[last];
		if (place.line && (!best.line || rank_of_exit(builder->places, place) <
							 rank_of_exit(builder->places, best)))
			best = place;
	}
	return hoist_to_caller(builder, cycle, best);
}

static void find_statement(struct nest_builder *builder, struct cycle *cycle)
{
	struct place place = position_of(builder, cycle);
	cycle->place = places_in_own_code(builder->places, place);
	const struct source *source =
		place.line && place.scope == cycle->place.scope
			? sources_find(builder->sources, builder->places->resolver,
				       builder->places->module, place.file)
			: NULL;
	if (!source)
		return;
	cycle->statement = statement_find(source, place.line);
	cycle->place.line = cycle->statement.line;
}

/** The outermost cycle around @header's that is at @line of the same function, or NULL. */
static struct cycle *outer_cycle_at(const struct nest_builder *builder, uint32_t header,
				    uint32_t line)
{
	struct place place = builder->cycles[header].place;
	place.line = line;
	const struct block *blocks = builder->flow->blocks.items;
	struct cycle *found = NULL;
	for (uint32_t outer = blocks[header].outer; outer != NONE; outer = blocks[outer].outer)
		if (same_line(place, builder->cycles[outer].place))
			found = &builder->cycles[outer];
	return found;
}

/**
 * Decide whether a cycle belongs to its own line or to the source loop around that line. Each
 * enclosing source loop has a cycle of its own, so the enclosing cycles show which is taken.
 */
static void disambiguate_statement(struct nest_builder *builder, uint32_t header)
{
	struct cycle *cycle = &builder->cycles[header];
	struct statement statement = cycle->statement;
	struct cycle *outer = outer_cycle_at(builder, header,
					     statement.around ? statement.around : statement.line);
	if (outer && statement.shared && !outer_cycle_at(builder, header, statement.shared)) {
		outer->place.line = statement.shared;
		outer->statement = (struct statement){statement.shared, 0, 0};
		outer = NULL;
	}
	if (statement.around && (!outer || outer->statement.around))
		cycle->place.line = statement.around;
}

/**
 * Find each cycle's source loop, and mark the cycles that contain a different one. One loop may
 * give nested cycles, since a `continue` often has its own.
 */
static void position_cycles(struct nest_builder *builder)
{
	const struct flow *flow = builder->flow;
	struct cycle *cycles = builder->cycles;
	for (uint32_t header = 0; header < flow->blocks.count; header++)
		if (cycles[header].wanted)
			find_statement(builder, &cycles[header]);
	for (uint32_t header = 0; header < flow->blocks.count; header++)
		if (cycles[header].statement.line)
			disambiguate_statement(builder, header);
	for (uint32_t header = 0; header < flow->blocks.count; header++) {
		uint32_t outer = flow->blocks.items[header].outer;
		if (!flow->blocks.items[header].is_header || outer == NONE ||
		    same_line(cycles[header].place, cycles[outer].place))
			continue;
		for (; outer != NONE && !cycles[outer].has_other;
		     outer = flow->blocks.items[outer].outer)
			cycles[outer].has_other = true;
	}
}

static uint32_t loop_for(struct nest_builder *builder, uint32_t header)
{
	const struct flow *flow = builder->flow;
	struct nest *nest = builder->nest;
	struct nest_loop loop = {builder->cycles[header].place,
				 flow->instructions[flow->blocks.items[header].first].address};
	for (uint32_t index = 0; index < nest->loops.count; index++)
		if (same_line(nest->loops.items[index].place, loop.place))
			return index;
	return ARRAY_PUSH(&nest->loops, loop);
}

static void assign_cycle(struct nest_builder *builder, uint32_t header)
{
	const struct cycle *cycle = &builder->cycles[header];
	uint32_t loop = loop_for(builder, header);
	if (cycle->place.line)
		*map_at(&builder->loop_by_line, map_pair(cycle->place.scope, cycle->place.line)) =
			loop;
	ARRAY_EACH(index, &cycle->blocks) {
		const struct block *block = &builder->flow->blocks.items[*index];
		for (uint32_t i = block->first; i < block->end; i++) {
			builder->nest->loop_of[i] = loop;
			struct place own = places_within(builder->places, builder->nest->places[i],
							 cycle->place.scope);
			if (!cycle->place.line || own.file != cycle->place.file ||
			    own.line < cycle->place.line)
				continue;
			uint32_t *owner =
				map_at(&builder->loop_by_line, map_pair(own.scope, own.line));
			// A line is in the last loop that starts above it.
			if (*owner == NONE ||
			    builder->nest->loops.items[*owner].place.line < cycle->place.line)
				*owner = loop;
		}
	}
}

static uint32_t loop_of_line(const struct nest_builder *builder, struct place place)
{
	for (; place.line; place = builder->places->scopes.items[place.scope].call) {
		uint32_t loop = map_get(&builder->loop_by_line, map_pair(place.scope, place.line));
		if (loop != NONE && builder->nest->loops.items[loop].place.file == place.file)
			return loop;
	}
	return NONE;
}

void nest_init(struct nest *nest, const struct flow *flow, const uint64_t *block_ns,
	       struct places *places, struct sources *sources)
{
	*nest = (struct nest){xcalloc(flow->count, sizeof *nest->places),
			      xcalloc(flow->count, sizeof *nest->loop_of),
			      {0}};
	memset(nest->loop_of, 0xff, flow->count * sizeof *nest->loop_of);
	AUTO_FREE struct cycle *cycles = xcalloc(flow->blocks.count, sizeof *cycles);
	struct nest_builder builder = {
		.nest = nest, .flow = flow, .places = places, .sources = sources, .cycles = cycles};
	locate(&builder, block_ns);
	position_cycles(&builder);
	for (uint32_t header = 0; header < flow->blocks.count; header++) {
		if (cycles[header].wanted && !cycles[header].has_other)
			assign_cycle(&builder, header);
		free(cycles[header].blocks.items);
	}
	for (uint32_t i = 0; i < flow->count; i++)
		if (nest->loop_of[i] == NONE)
			nest->loop_of[i] = loop_of_line(&builder, nest->places[i]);
	map_fini(&builder.loop_by_line);
}

void nest_fini(struct nest *nest)
{
	free(nest->places);
	free(nest->loop_of);
	free(nest->loops.items);
}
