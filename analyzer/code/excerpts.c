#include "code/excerpts.h"

#include "base/text.h"
#include "code/calls.h"

#define MOST_INSTRUCTIONS 8000
#define MOST_IN_FUNCTION 2000
#define MOST_LINES 3000
#define MOST_LINES_WHOLE 250 // Of a longer function, only the lines near those with time are kept.
#define NEAR_LINES 3
#define MAX_LINE_SIZE 200

/** With its spaces squeezed, and its target as the file has it. */
static char *text_of(const struct hot_nest *hot, const struct instruction *instruction)
{
	struct words words = words_of(instruction->text);
	const char *target = instruction->target == NO_TARGET ? NULL : strstr(words.operands, "0x");
	for (const char *later = target; later; later = strstr(later + 1, "0x"))
		target = later;
	struct buffer text = {0};
	buffer_format(&text, "%s%s%.*s", words.mnemonic, *words.operands ? " " : "",
		      (int)(target ? (size_t)(target - words.operands) : strlen(words.operands)),
		      words.operands);
	const char *name = target ? calls_target_name(hot, instruction) : NULL;
	if (name)
		buffer_format(&text, "%.*s", MAX_LINE_SIZE, name);
	else if (target)
		buffer_format(&text, "%llx", (unsigned long long)instruction->target);
	return buffer_take(&text);
}

/** Mark the blocks to keep: whole cycles of hot loops, and other blocks if they are hot together.
 */
static bool *choose_blocks(const struct excerpts *excerpts, const struct hot_nest *hot,
			   uint64_t least_ns)
{
	const struct flow *flow = hot->flow;
	AUTO_FREE uint64_t *cycle_ns = xcalloc(flow->blocks.count, sizeof *cycle_ns);
	uint64_t outside_ns = 0;
	for (uint32_t block = 0; block < flow->blocks.count; block++) {
		uint32_t header = flow_loop_of(flow, block);
		if (hot->nest->loop_of[flow->blocks.items[block].first] == NONE)
			outside_ns += hot->block_ns[block];
		else if (header != NONE)
			cycle_ns[header] += hot->block_ns[block];
	}
	bool *is_kept = xcalloc(flow->blocks.count, sizeof *is_kept);
	for (uint32_t block = 0; block < flow->blocks.count; block++) {
		uint32_t loop = hot->nest->loop_of[flow->blocks.items[block].first],
			 header = flow_loop_of(flow, block);
		uint64_t own_ns =
			loop != NONE && header != NONE && cycle_ns[header] > hot->block_ns[block]
				? cycle_ns[header]
				: hot->block_ns[block];
		bool is_innermost = header != NONE &&
				    hot->nest->loop_of[flow->blocks.items[header].first] == loop;
		is_kept[block] =
			(is_innermost ? own_ns : hot->block_ns[block]) >= least_ns &&
			(loop == NONE ? outside_ns : hot->loop_ns[loop]) >= excerpts->hot_ns;
	}
	return is_kept;
}

void excerpts_add_instructions(struct excerpts *excerpts, const struct hot_nest *hot)
{
	const struct flow *flow = hot->flow;
	AUTO_FREE bool *is_kept = NULL;
	uint32_t count = UINT32_MAX;
	for (uint64_t least_ns = excerpts->hot_ns / 8 + 1;
	     count > MOST_IN_FUNCTION || excerpts->instructions + count > MOST_INSTRUCTIONS;
	     least_ns *= 2) {
		free(is_kept);
		is_kept = choose_blocks(excerpts, hot, least_ns);
		count = 0;
		for (uint32_t i = 0; i < flow->count; i++)
			count += is_kept[flow->block_of[i]];
	}
	excerpts->instructions += count;
	for (uint32_t i = 0; i < flow->count; i++) {
		if (!is_kept[flow->block_of[i]] ||
		    (flow->instructions[i].control == CONTROL_PADDING && !hot->own_ns[i]))
			continue;
		uint64_t loop = hot_nest_loop(hot, i);
		struct place own = places_in_own_code(hot->places, hot->nest->places[i]);
		struct place place =
			loop ? hot->nest->loops.items[hot->nest->loop_of[i]].place : own;
		AUTO_FREE char *text = text_of(hot, &flow->instructions[i]);
		profile_write_instruction(
			hot->writer,
			&(struct instruction_row){
				.frame = hot_nest_frame(hot, place),
				.loop = loop,
				.address = flow->instructions[i].address,
				.text = text,
				.line = places_within(hot->places, own, place.scope).line,
				.self_ns = hot->own_ns[i]});
	}
}

static void add_lines(struct excerpts *excerpts, const struct hot_nest *hot, const char *file,
		      int64_t first, int64_t last)
{
	const struct source *source =
		sources_find(excerpts->sources, hot->places->resolver, hot->places->module, file);
	uint32_t number = interner_number(&hot->places->resolver->profile->strings, file);
	for (int64_t line = first < 1 ? 1 : first;
	     source && line <= last && line <= source->starts.count &&
	     excerpts->lines.count < MOST_LINES;
	     line++) {
		uint32_t *is_written = map_at(&excerpts->lines, map_pair(number, (uint32_t)line));
		const char *whole = source_line(source, (uint32_t)line);
		size_t size = strcspn(whole, "\r");
		for (size = size < MAX_LINE_SIZE ? size : MAX_LINE_SIZE;
		     size && (whole[size] & 0xc0) == 0x80;)
			size--;
		AUTO_FREE char *text = xstrndup(whole, size);
		if (*is_written == NONE)
			profile_write_source(hot->writer,
					     &(struct source_row){file, (uint32_t)line, text});
		*is_written = true;
	}
}

void excerpts_add_source(struct excerpts *excerpts, const struct hot_nest *hot)
{
	const struct flow *flow = hot->flow;
	const struct places *places = hot->places;
	AUTO_FREE uint64_t *scope_ns = xcalloc(places->scopes.count, sizeof *scope_ns);
	AUTO_FREE uint32_t *last_lines = xcalloc(places->scopes.count, sizeof *last_lines);
	for (uint32_t i = 0; i < flow->count; i++) {
		for (struct place place = hot->nest->places[i]; place.line;
		     place = places->scopes.items[place.scope].call) {
			scope_ns[place.scope] += hot->own_ns[i];
			if (place.file == places->scopes.items[place.scope].file &&
			    place.line > last_lines[place.scope])
				last_lines[place.scope] = place.line;
		}
	}
	for (uint32_t i = 0; i < flow->count; i++)
		for (struct place place = hot->nest->places[i]; hot->own_ns[i] && place.line;
		     place = places->scopes.items[place.scope].call)
			if (scope_ns[place.scope] >= excerpts->hot_ns &&
			    !file_is_system_header(place.file))
				add_lines(excerpts, hot, place.file,
					  (int64_t)place.line - NEAR_LINES,
					  place.line + NEAR_LINES);
	for (uint32_t index = 0; index < places->scopes.count; index++) {
		const struct scope *scope = &places->scopes.items[index];
		if (scope->line && scope->file && scope_ns[index] >= excerpts->hot_ns &&
		    !file_is_system_header(scope->file) &&
		    last_lines[index] - scope->line <= MOST_LINES_WHOLE)
			add_lines(excerpts, hot, scope->file, scope->line, last_lines[index] + 1);
	}
}
