#include "loops/nest.h"

#include "base/text.h"
#include "loops/statement.h"

/** A cycle of the control flow, at the index of its header. */
struct cycle {
	bool wanted;       // it has time, or is directly in a cycle that has
	bool has_other;    // another source loop lies within it
	index_list blocks; // without those of inner cycles
	struct place place;
	struct statement statement;
};

struct division {
	struct nest *nest;
	const struct flow *flow;
	struct places *places;
	struct sources *sources;
	struct cycle *cycles;
	struct map loop_by_line; // from {scope, line}, for every line of its body
};

static bool same_line(struct place a, struct place b)
{
	return a.line && a.line == b.line && a.scope == b.scope &&
	       strcmp(base_name(a.file), base_name(b.file)) == 0;
}

/** Only what has time, or may explain some, is looked up. */
static void locate(struct division *division, const uint64_t *block_ns)
{
	const struct flow *flow = division->flow;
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
			struct cycle *cycle = &division->cycles[header];
			wanted = cycle->wanted = timed[header] || outer == NONE || timed[outer];
			ARRAY_PUSH(&cycle->blocks, index);
		}
		for (uint32_t i = block->first; wanted && i < block->end; i++)
			division->nest->places[i] =
				places_locate(division->places, flow->instructions[i].address);
	}
}

/** The test of `while (next())` may be next()'s code, but that is not where the loop is. */
static struct place widen(const struct division *division, const struct cycle *cycle,
			  struct place place)
{
	for (; place.scope; place = division->places->scopes.items[place.scope].call) {
		int balance = 0;
		ARRAY_EACH(index, &cycle->blocks) {
			const struct block *block = &division->flow->blocks.items[*index];
			for (uint32_t i = block->first; i < block->end; i++) {
				struct place own = division->nest->places[i];
				bool inside =
					places_within(division->places, own, place.scope).line;
				balance += inside ? 1 : own.line ? -1 : 0;
			}
		}
		if (balance > 0)
			break;
	}
	return place;
}

/** Lowest for the loop's own test, which is outside inlined calls and above any `break`. */
static uint64_t rank_of_exit(const struct places *places, struct place place)
{
	const struct scope *scope = &places->scopes.items[place.scope];
	bool stray = scope->file && (scope->file != place.file || place.line < scope->line);
	return (uint64_t)stray << 63 | map_pair(scope->depth, place.line);
}

static struct place position_of(const struct division *division, const struct cycle *cycle)
{
	struct place best = {0};
	ARRAY_EACH(index, &cycle->blocks) {
		const struct block *block = &division->flow->blocks.items[*index];
		if (!flow_is_exit(division->flow, *index))
			continue;
		// clang gives some branches no line.
		uint32_t last = block->end - 1;
		while (last > block->first && !division->nest->places[last].line)
			last--;
		struct place place = division->nest->places[last];
		if (place.line && (!best.line || rank_of_exit(division->places, place) <
							 rank_of_exit(division->places, best)))
			best = place;
	}
	return widen(division, cycle, best);
}

static void find_statement(struct division *division, struct cycle *cycle)
{
	struct place place = position_of(division, cycle);
	cycle->place = places_in_own_code(division->places, place);
	const struct source *source = place.line && place.scope == cycle->place.scope
					      ? sources_find(division->sources, place.file,
							     &division->places->module->recorded)
					      : NULL;
	if (!source)
		return;
	cycle->statement = statement_find(source, place.line);
	cycle->place.line = cycle->statement.line;
}

/** The outermost cycle around @header's that is at @line of the same function, or NULL. */
static struct cycle *outer_cycle_at(const struct division *division, uint32_t header, uint32_t line)
{
	struct place place = division->cycles[header].place;
	place.line = line;
	const struct block *blocks = division->flow->blocks.items;
	struct cycle *found = NULL;
	for (uint32_t outer = blocks[header].outer; outer != NONE; outer = blocks[outer].outer)
		if (same_line(place, division->cycles[outer].place))
			found = &division->cycles[outer];
	return found;
}

/** Where the text leaves doubt, the other cycles decide: every loop around this one has its own. */
static void settle_statement(struct division *division, uint32_t header)
{
	struct cycle *cycle = &division->cycles[header];
	struct statement statement = cycle->statement;
	struct cycle *rival = outer_cycle_at(division, header,
					     statement.around ? statement.around : statement.line);
	if (rival && statement.shared && !outer_cycle_at(division, header, statement.shared)) {
		rival->place.line = statement.shared;
		rival->statement = (struct statement){statement.shared, 0, 0};
		rival = NULL;
	}
	if (statement.around && (!rival || rival->statement.around))
		cycle->place.line = statement.around;
}

/** One statement may give nested cycles: a `continue` often has its own. */
static void position_cycles(struct division *division)
{
	const struct flow *flow = division->flow;
	struct cycle *cycles = division->cycles;
	for (uint32_t header = 0; header < flow->blocks.count; header++)
		if (cycles[header].wanted)
			find_statement(division, &cycles[header]);
	for (uint32_t header = 0; header < flow->blocks.count; header++)
		if (cycles[header].statement.line)
			settle_statement(division, header);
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

static uint32_t loop_for(struct division *division, uint32_t header)
{
	const struct flow *flow = division->flow;
	struct nest *nest = division->nest;
	struct nest_loop loop = {division->cycles[header].place,
				 flow->instructions[flow->blocks.items[header].first].address};
	for (uint32_t index = 0; index < nest->loops.count; index++)
		if (same_line(nest->loops.items[index].place, loop.place))
			return index;
	return ARRAY_PUSH(&nest->loops, loop);
}

static void claim_cycle(struct division *division, uint32_t header)
{
	const struct cycle *cycle = &division->cycles[header];
	uint32_t loop = loop_for(division, header);
	if (cycle->place.line)
		*map_at(&division->loop_by_line, map_pair(cycle->place.scope, cycle->place.line)) =
			loop;
	ARRAY_EACH(index, &cycle->blocks) {
		const struct block *block = &division->flow->blocks.items[*index];
		for (uint32_t i = block->first; i < block->end; i++) {
			division->nest->loop_of[i] = loop;
			struct place own = places_within(
				division->places, division->nest->places[i], cycle->place.scope);
			if (!cycle->place.line || own.file != cycle->place.file ||
			    own.line < cycle->place.line)
				continue;
			uint32_t *owner =
				map_at(&division->loop_by_line, map_pair(own.scope, own.line));
			// A line is in the last loop that starts above it.
			if (*owner == NONE ||
			    division->nest->loops.items[*owner].place.line < cycle->place.line)
				*owner = loop;
		}
	}
}

static uint32_t loop_of_line(const struct division *division, struct place place)
{
	for (; place.line; place = division->places->scopes.items[place.scope].call) {
		uint32_t loop = map_get(&division->loop_by_line, map_pair(place.scope, place.line));
		if (loop != NONE && division->nest->loops.items[loop].place.file == place.file)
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
	struct division division = {nest, flow, places, sources, cycles, {0}};
	locate(&division, block_ns);
	position_cycles(&division);
	for (uint32_t header = 0; header < flow->blocks.count; header++) {
		if (cycles[header].wanted && !cycles[header].has_other)
			claim_cycle(&division, header);
		free(cycles[header].blocks.items);
	}
	for (uint32_t i = 0; i < flow->count; i++)
		if (nest->loop_of[i] == NONE)
			nest->loop_of[i] = loop_of_line(&division, nest->places[i]);
	map_fini(&division.loop_by_line);
}

void nest_fini(struct nest *nest)
{
	free(nest->places);
	free(nest->loop_of);
	free(nest->loops.items);
}
