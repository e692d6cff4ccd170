#include "code/annotate.h"

#include "code/calls.h"
#include "code/excerpts.h"
#include "code/remarks/attach.h"
#include "code/statement.h"
#include "code/traits.h"

// A line's source text is stored in the profile only if it has this share of the time.
#define TEXT_SHARE 0.0005
#define EXCERPT_SHARE 0.002

/** A source line, a loop, or all the code of a frame. */
struct hotspot {
	uint32_t frame;
	uint32_t line;
	const char *file;
	uint64_t address;
	uint64_t self_ns;
	struct mix mix;
	struct code_traits traits;
};

typedef ARRAY(struct hotspot) hotspot_list;

/** The state of the work on one function. */
struct annotation {
	const struct resolver *resolver;
	const struct hot_function *function;
	struct sources *sources;
	struct places places;
	hotspot_list lines;
	struct map parts;       // a number for each {frame, file}
	struct map line_by_key; // from {part, line}
	hotspot_list loops;
	hotspot_list frames;
	struct map by_frame;

	const struct function_remarks *remarks;
	struct calls *calls;
	struct excerpts *excerpts;
	struct profile_writer *writer;
};

static struct hotspot *line_hotspot(struct annotation *annotation, uint32_t frame, const char *file,
				    uint32_t line)
{
	uint32_t name = interner_number(&annotation->resolver->profile->strings, file);
	uint32_t *part = map_at(&annotation->parts, map_pair(frame, name));
	if (*part == NONE)
		*part = (uint32_t)annotation->parts.count;
	uint32_t *index = map_at(&annotation->line_by_key, map_pair(*part, line));
	if (*index == NONE)
		*index = ARRAY_PUSH(&annotation->lines,
				    (struct hotspot){.frame = frame, .line = line, .file = file});
	return &annotation->lines.items[*index];
}

/** The hotspot for @place's line, or NULL if @place is unknown. */
static struct hotspot *line_hotspot_at(struct annotation *annotation, struct place place)
{
	place = places_in_own_code(&annotation->places, place);
	return place.line ? line_hotspot(annotation,
					 annotation->places.scopes.items[place.scope].frame,
					 place.file, place.line)
			  : NULL;
}

static void time_lines(struct annotation *annotation)
{
	ARRAY_EACH(id, &annotation->function->addresses) {
		const struct address *address = &annotation->resolver->addresses.items[*id];
		struct hotspot *hotspot =
			address->file && !file_is_system_header(address->file)
				? line_hotspot(annotation, address->frame, address->file,
					       address->line)
				: line_hotspot_at(annotation, places_locate(&annotation->places,
									    address->value));
		if (hotspot)
			hotspot->self_ns += address->self_ns;
	}
}

static void count_instruction(struct hotspot *hotspot, const struct instruction *instruction,
			      double ns)
{
	for (int part = 0; hotspot && part < MIX_PARTS; part++)
		if (instruction->parts & 1u << part)
			hotspot->mix.ns[part] += ns;
}

static struct hotspot *frame_hotspot(struct annotation *annotation, struct place place)
{
	uint32_t frame = annotation->places.scopes.items[place.scope].frame;
	uint32_t *index = map_at(&annotation->by_frame, frame);
	if (*index == NONE)
		*index = ARRAY_PUSH(&annotation->frames, (struct hotspot){.frame = frame});
	return &annotation->frames.items[*index];
}

static void write_details(struct annotation *annotation, struct hot_nest *hot)
{
	AUTO_FREE uint64_t *loop_ns = xcalloc(annotation->loops.count, sizeof *loop_ns);
	hot->loop_ns = loop_ns;
	const struct code_traits whole = {.is_unoptimised = traits_show_no_optimisation(hot),
					  .has_remarks = annotation->remarks->is_read,
					  .rejection = annotation->remarks->rejection};
	for (uint32_t loop = 0; loop < annotation->loops.count; loop++) {
		struct hotspot *hotspot = &annotation->loops.items[loop];
		hotspot->traits = whole;
		loop_ns[loop] = hotspot->self_ns;
		if (!hotspot->self_ns)
			continue;
		const struct source *source =
			hotspot->file ? sources_find(annotation->sources, annotation->resolver,
						     annotation->places.module, hotspot->file)
				      : NULL;
		hotspot->traits.is_collapsed =
			source && statement_is_collapsed(source, hotspot->line);
		traits_read(hot, loop, &hotspot->traits);
	}
	struct code_traits traits = whole;
	traits_read(hot, NONE, &traits);
	ARRAY_EACH(hotspot, &annotation->frames)
		hotspot->traits = traits;
	remarks_attach(hot, annotation->sources, &annotation->remarks->remarks);
	excerpts_add_instructions(annotation->excerpts, hot);
	excerpts_add_source(annotation->excerpts, hot);
	calls_add_code(annotation->calls, hot, annotation->sources, &annotation->remarks->remarks);
	hot->loop_ns = NULL;
}

static void read_code(struct annotation *annotation)
{
	const struct hot_function *function = annotation->function;
	AUTO(flow_fini) struct flow flow;
	flow_init(&flow, function->instructions.items, function->instructions.count);
	AUTO_FREE uint64_t *own_ns = xcalloc(flow.count, sizeof *own_ns);
	AUTO_FREE uint64_t *block_ns = xcalloc(flow.blocks.count, sizeof *block_ns);
	ARRAY_EACH(id, &function->addresses) {
		const struct address *address = &annotation->resolver->addresses.items[*id];
		uint32_t i = flow_find(&flow, address->value);
		if (i != NONE) {
			own_ns[i] += address->self_ns;
			block_ns[flow.block_of[i]] += address->self_ns;
		}
	}

	AUTO(nest_fini) struct nest nest;
	nest_init(&nest, &flow, block_ns, &annotation->places, annotation->sources);
	ARRAY_EACH(loop, &nest.loops)
		ARRAY_PUSH(
			&annotation->loops,
			(struct hotspot){
				.frame = annotation->places.scopes.items[loop->place.scope].frame,
				.line = loop->place.line,
				.file = loop->place.line ? loop->place.file : NULL,
				.address = loop->address});
	for (uint32_t i = 0; i < flow.count; i++) {
		const struct block *block = &flow.blocks.items[flow.block_of[i]];
		double part_ns = (double)block_ns[flow.block_of[i]] / (block->end - block->first);
		if (part_ns == 0)
			continue;
		count_instruction(line_hotspot_at(annotation, nest.places[i]),
				  &flow.instructions[i], part_ns);
		struct hotspot *frame = frame_hotspot(annotation, nest.places[i]);
		count_instruction(frame, &flow.instructions[i], part_ns);
		frame->self_ns += own_ns[i];
		if (nest.loop_of[i] >= annotation->loops.count)
			continue;
		struct hotspot *loop = &annotation->loops.items[nest.loop_of[i]];
		count_instruction(loop, &flow.instructions[i], part_ns);
		loop->self_ns += own_ns[i];
	}
	write_details(annotation, &(struct hot_nest){.function = function,
						     .flow = &flow,
						     .nest = &nest,
						     .places = &annotation->places,
						     .own_ns = own_ns,
						     .block_ns = block_ns,
						     .writer = annotation->writer});
}

static void write_hotspots(const struct annotation *annotation, const hotspot_list *hotspots,
			   enum hotspot_kind kind, uint64_t text_ns, struct profile_writer *writer)
{
	ARRAY_EACH(hotspot, hotspots) {
		if (!hotspot->self_ns)
			continue;
		const struct source *source =
			hotspot->file && hotspot->self_ns >= text_ns
				? sources_find(annotation->sources, annotation->resolver,
					       annotation->places.module, hotspot->file)
				: NULL;
		AUTO_FREE char *text = source ? source_excerpt(source, hotspot->line) : NULL;
		struct hotspot_row db_row = {.frame = hotspot->frame,
					     .file = hotspot->file,
					     .line = hotspot->line,
					     .address = hotspot->address,
					     .text = text,
					     .self_ns = hotspot->self_ns,
					     .traits = hotspot->traits};
		for (int part = 0; part < MIX_PARTS; part++)
			db_row.mix_ns[part] = hotspot->mix.ns[MIX_ALL] > 0
						      ? (uint64_t)hotspot->mix.ns[part]
						      : UNKNOWN;
		profile_write_hotspot(writer, kind, &db_row);
	}
}

static void annotation_fini(struct annotation *annotation)
{
	places_fini(&annotation->places);
	free(annotation->lines.items);
	map_fini(&annotation->parts);
	map_fini(&annotation->line_by_key);
	free(annotation->loops.items);
	free(annotation->frames.items);
	map_fini(&annotation->by_frame);
}

void annotate_write(const struct resolver *resolver, const struct path_row *nodes,
		    uint32_t node_count, const string_list *remark_folders,
		    struct profile_writer *writer)
{
	AUTO(calls_fini) struct calls calls;
	calls_init(&calls, resolver, nodes, node_count);
	AUTO(hot_functions_fini) hot_function_list functions;
	AUTO_INTERNER struct interner texts = {0};
	hot_functions_init(&functions, resolver, &calls.of_hot_code, &texts,
			   &resolver->profile->disassembly_failures);

	double total_ns = 0;
	ARRAY_EACH(function, &functions)
		total_ns += (double)function->self_ns;
	uint64_t text_ns = (uint64_t)(TEXT_SHARE * total_ns);
	AUTO(sources_fini) struct sources sources = {0};
	AUTO(remarks_fini) struct remarks remarks;
	remarks_init(&remarks, resolver, &functions, &calls.lines, remark_folders);
	struct excerpts excerpts = {&sources, .hot_ns = (uint64_t)(EXCERPT_SHARE * total_ns)};
	ARRAY_EACH(function, &functions) {
		AUTO(annotation_fini)
		struct annotation annotation = {
			.resolver = resolver,
			.function = function,
			.sources = &sources,
			.remarks = &remarks.functions.items[function - functions.items],
			.calls = &calls,
			.excerpts = &excerpts,
			.writer = writer};
		places_init(&annotation.places, resolver, function->module, function->frame);
		time_lines(&annotation);
		if (function->instructions.count)
			read_code(&annotation);
		write_hotspots(&annotation, &annotation.lines, HOTSPOT_LINE, text_ns, writer);
		write_hotspots(&annotation, &annotation.loops, HOTSPOT_LOOP, 0, writer);
		write_hotspots(&annotation, &annotation.frames, HOTSPOT_CODE, 0, writer);
	}
	calls_write(&calls, writer);
	map_fini(&excerpts.lines);
}
