#include "code/remarks/attach.h"

#include "base/text.h"

#define MAX_DIRECTIVE_LINES 8
#define MOST_REMARKS 12 // for one loop

#define SEVERAL (NONE - 1)
#define OUTER (NONE - 2) // the line of a test that ends a loop around others

static uint64_t line_key(struct interner *files, const char *file, uint32_t line)
{
	return map_pair(interner_number(files, base_name(file)), line);
}

/** Map each line, in whichever inlined call, to the one loop whose cycles have code from it. */
static void map_lines(const struct hot_nest *hot, struct interner *files, struct map *loops)
{
	const struct flow *flow = hot->flow;
	for (uint32_t i = 0; i < flow->count; i++) {
		uint32_t block = flow->block_of[i], loop = hot->nest->loop_of[i];
		bool ends_outer = loop == NONE && i + 1 == flow->blocks.items[block].end &&
				  flow_is_exit(flow, block);
		if (flow_loop_of(flow, block) == NONE || (loop == NONE && !ends_outer))
			continue;
		loop = ends_outer ? OUTER : loop;
		uint32_t scope = ends_outer ? hot->nest->places[i].scope
					    : hot->nest->loops.items[loop].place.scope;
		for (struct place place = hot->nest->places[i]; place.line && place.scope >= scope;
		     place = hot->places->scopes.items[place.scope].call) {
			uint32_t *own = map_at(loops, line_key(files, place.file, place.line));
			*own = *own == NONE || *own == loop ? loop : SEVERAL;
		}
	}
}

/** Whether a verdict at @line is about a loop whose statement is at @place, or follows its
 * directive. */
static bool is_at_statement(const struct hot_nest *hot, struct sources *sources,
			    const struct remark *remark, struct place place)
{
	if (!place.line || strcmp(base_name(place.file), base_name(remark->loop_file)) != 0 ||
	    remark->loop_line > place.line || remark->loop_line + MAX_DIRECTIVE_LINES < place.line)
		return false;
	const struct source *source =
		sources_find(sources, hot->places->resolver, hot->places->module, place.file);
	bool is_continued = false;
	for (uint32_t line = remark->loop_line; line < place.line; line++) {
		const char *text = source ? skip_spaces(source_line(source, line)) : "?";
		if (*text && *text != '#' && *text != '!' && !is_continued)
			return false;
		is_continued = strchr(text, '\\');
	}
	return true;
}

static bool is_about(const struct hot_nest *hot, struct sources *sources,
		     const struct remark *remark, uint32_t by_line, uint32_t loop)
{
	struct place place = hot->nest->loops.items[loop].place;
	// A line above the statement belongs to the loop around it, whatever code it left inside.
	bool is_above = place.line && remark->loop_line < place.line &&
			strcmp(base_name(place.file), base_name(remark->loop_file)) == 0;
	return is_at_statement(hot, sources, remark, place) || (by_line == loop && !is_above);
}

void remarks_attach(const struct hot_nest *hot, struct sources *sources, const remark_list *remarks)
{
	if (!remarks->count)
		return;
	AUTO_INTERNER struct interner files = {0};
	AUTO_MAP struct map by_line = {0};
	map_lines(hot, &files, &by_line);
	for (uint32_t loop = 0; loop < hot->nest->loops.count; loop++) {
		const struct nest_loop *own = &hot->nest->loops.items[loop];
		AUTO_MAP struct map written = {0};
		for (uint32_t i = 0;
		     hot->loop_ns[loop] && i < remarks->count && written.count < MOST_REMARKS;
		     i++) {
			const struct remark *remark = &remarks->items[i];
			if (remark->symbol == NONE ||
			    !is_about(hot, sources, remark,
				      map_get(&by_line, line_key(&files, remark->loop_file,
								 remark->loop_line)),
				      loop))
				continue;
			uint32_t *seen = map_at(&written, interned_key(remark->text));
			bool is_here = own->place.line && strcmp(base_name(own->place.file),
								 base_name(remark->file)) == 0;
			if (*seen == NONE)
				profile_write_remark(
					hot->writer,
					&(struct remark_row){
						.frame = hot_nest_frame(hot, own->place),
						.loop = own->address,
						.kind = remark->kind,
						.text = remark->text,
						.file = is_here ? own->place.file : remark->file,
						.line = remark->line});
			*seen = true;
		}
	}
}
