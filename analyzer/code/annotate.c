#include "code/annotate.h"

#include "code/calls.h"
#include "code/excerpts.h"
#include "code/remarks/attach.h"
#include "code/traits.h"

// A line's source text is stored in the profile only if it has this share of the time.
#define TEXT_SHARE 0.0005
#define EXCERPT_SHARE 0.002

/** A source line, a loop, or all the code of a frame. */
struct spot {
	uint32_t frame;
	uint32_t line;
	const char *file;
	uint64_t address;
	uint64_t self_ns;
	struct mix mix;
	struct code_traits traits;
};

typedef ARRAY(struct spot) spot_list;

/** The state of the work on one function. */
struct annotation {
	const struct resolver *resolver;
	const struct hot_function *function;
	struct sources *sources;
	struct places places;
	spot_list lines;
	struct map parts;       // a number for each {frame, file}
	struct map line_by_key; // from {part, line}
	spot_list loops;
	spot_list frames;
	struct map by_frame;

	const struct function_remarks *remarks;
	struct calls *calls;
	struct excerpts *excerpts;
	struct profile_writer *writer;
};

static struct spot *line_spot(struct annotation *annotation, uint32_t frame, const char *file,
			      uint32_t line)
{
	uint32_t name = interner_number(&annotation->resolver->profile->strings, file);
	uint32_t *part = map_at(&annotation->parts, map_pair(frame, name));
	if (*part == NONE)
		*part = (uint32_t)annotation->parts.count;
	uint32_t *index = map_at(&annotation->line_by_key, map_pair(*part, line));
	if (*index == NONE)
		*index = ARRAY_PUSH(&annotation->lines, (struct spot){frame, line, .file = file});
	return &annotation->lines.items[*index];
}

/** The spot for @place's line, or NULL if @place is unknown. */
static struct spot *line_spot_at(struct annotation *annotation, struct place place)
{
	place = places_in_own_code(&annotation->places, place);
	return place.line
		       ? line_spot(annotation, annotation->places.scopes.items[place.scope].frame,
				   place.file, place.line)
		       : NULL;
}

static void time_lines(struct annotation *annotation)
{
	ARRAY_EACH(id, &annotation->function->addresses) {
		const struct address *address = &annotation->resolver->addresses.items[*id];
		struct spot *spot =
			address->file && !file_is_system_header(address->file)
				? line_spot(annotation, address->frame, address->file,
					    address->line)
				: line_spot_at(annotation,
					       places_locate(&annotation->places, address->value));
		if (spot)
			spot->self_ns += address->self_ns;
	}
}

static void count_instruction(struct spot *spot, const struct instruction *instruction, double ns)
{
	for (int part = 0; spot && part < MIX_PARTS; part++)
		if (instruction->parts & 1u << part)
			spot->mix.ns[part] += ns;
}

static struct spot *frame_spot(struct annotation *annotation, struct place place)
{
	uint32_t frame = annotation->places.scopes.items[place.scope].frame;
	uint32_t *index = map_at(&annotation->by_frame, frame);
	if (*index == NONE)
		*index = ARRAY_PUSH(&annotation->frames, (struct spot){.frame = frame});
	return &annotation->frames.items[*index];
}

static void write_details(struct annotation *annotation, struct hot_nest *hot)
{
	AUTO_FREE uint64_t *loop_ns = xcalloc(annotation->loops.count, sizeof *loop_ns);
	hot->loop_ns = loop_ns;
	const struct code_traits whole = {.is_unoptimised = traits_show_no_optimisation(hot),
					  .has_remarks = annotation->remarks->is_read,
					  .doubt = annotation->remarks->doubt};
	for (uint32_t loop = 0; loop < annotation->loops.count; loop++) {
		struct spot *spot = &annotation->loops.items[loop];
		spot->traits = whole;
		if ((loop_ns[loop] = spot->self_ns))
			traits_read(hot, loop, &spot->traits);
	}
	struct code_traits traits = whole;
	traits_read(hot, NONE, &traits);
	ARRAY_EACH(spot, &annotation->frames)
		spot->traits = traits;
	remarks_attach(hot, annotation->sources, &annotation->remarks->remarks);
	excerpts_add_instructions(annotation->excerpts, hot);
	excerpts_add_source(annotation->excerpts, hot);
	calls_add_code(annotation->calls, hot, &annotation->remarks->remarks);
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
		ARRAY_PUSH(&annotation->loops,
			   (struct spot){annotation->places.scopes.items[loop->place.scope].frame,
					 loop->place.line,
					 loop->place.line ? loop->place.file : NULL,
					 .address = loop->address});
	for (uint32_t i = 0; i < flow.count; i++) {
		const struct block *block = &flow.blocks.items[flow.block_of[i]];
		double part_ns = (double)block_ns[flow.block_of[i]] / (block->end - block->first);
		if (part_ns == 0)
			continue;
		count_instruction(line_spot_at(annotation, nest.places[i]), &flow.instructions[i],
				  part_ns);
		struct spot *frame = frame_spot(annotation, nest.places[i]);
		count_instruction(frame, &flow.instructions[i], part_ns);
		frame->self_ns += own_ns[i];
		if (nest.loop_of[i] >= annotation->loops.count)
			continue;
		struct spot *loop = &annotation->loops.items[nest.loop_of[i]];
		count_instruction(loop, &flow.instructions[i], part_ns);
		loop->self_ns += own_ns[i];
	}
	write_details(annotation,
		      &(struct hot_nest){function, &flow, &nest, &annotation->places, own_ns,
					 block_ns, .writer = annotation->writer});
}

static void write_spots(const struct annotation *annotation, const spot_list *spots,
			enum spot_kind kind, uint64_t text_ns, struct profile_writer *writer)
{
	ARRAY_EACH(spot, spots) {
		if (!spot->self_ns)
			continue;
		const struct source *source =
			spot->file && spot->self_ns >= text_ns
				? sources_find(annotation->sources, annotation->resolver,
					       annotation->places.module, spot->file)
				: NULL;
		AUTO_FREE char *text = source ? source_excerpt(source, spot->line) : NULL;
		struct spot_record record = {
			spot->frame,           spot->file, spot->line,
			spot->address,         text,       .self_ns = spot->self_ns,
			.traits = spot->traits};
		for (int part = 0; part < MIX_PARTS; part++)
			record.mix_ns[part] =
				spot->mix.ns[MIX_ALL] > 0 ? (uint64_t)spot->mix.ns[part] : UNKNOWN;
		profile_write_spot(writer, kind, &record);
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

void annotate_write(const struct resolver *resolver, const struct path_record *nodes,
		    uint32_t node_count, const string_list *remark_folders,
		    struct profile_writer *writer)
{
	AUTO(hot_functions_fini) hot_function_list functions;
	AUTO_INTERNER struct interner texts = {0};
	hot_functions_init(&functions, resolver, &texts, &resolver->profile->disassembly_failures);

	double total_ns = 0;
	ARRAY_EACH(function, &functions)
		total_ns += (double)function->self_ns;
	uint64_t text_ns = (uint64_t)(TEXT_SHARE * total_ns);
	AUTO(sources_fini) struct sources sources = {0};
	AUTO(calls_fini) struct calls calls;
	calls_init(&calls, resolver, nodes, node_count);
	AUTO(remarks_fini) struct remarks remarks;
	remarks_init(&remarks, resolver, &functions, &calls.lines, remark_folders);
	struct excerpts excerpts = {&sources, .hot_ns = (uint64_t)(EXCERPT_SHARE * total_ns)};
	ARRAY_EACH(function, &functions) {
		AUTO(annotation_fini)
		struct annotation annotation = {
			resolver,
			function,
			&sources,
			.remarks = &remarks.functions.items[function - functions.items],
			.calls = &calls,
			.excerpts = &excerpts,
			.writer = writer};
		places_init(&annotation.places, resolver, function->module, function->frame);
		time_lines(&annotation);
		if (function->instructions.count)
			read_code(&annotation);
		write_spots(&annotation, &annotation.lines, SPOT_LINE, text_ns, writer);
		write_spots(&annotation, &annotation.loops, SPOT_LOOP, 0, writer);
		write_spots(&annotation, &annotation.frames, SPOT_CODE, 0, writer);
	}
	calls_write(&calls, writer);
	map_fini(&excerpts.lines);
}
