#include "code/calls.h"

#include "base/text.h"
#include "code/statement.h"
#include "names/callees.h"
#include "names/libraries.h"
#include "names/overheads.h"
#include "names/parse_symbol.h"
#include "names/source_name.h"

#define HOT_SHARE 0.002
#define HOT_CALLEE_SHARE 0.02
#define MOST_CALLS 2000

static uint64_t place_key(uint32_t module, uint64_t address)
{
	return map_pair(module, (uint32_t)address);
}

/** As the program spelt it: `exp`, for exp@plt or for one of libm's implementations. */
static const char *plain_name(struct interner *strings, const char *symbol, bool in_glibc)
{
	const char *name = intern_owned(strings, xstrndup(symbol, strcspn(symbol, "@")));
	const char *plain = in_glibc ? source_name_of(name, LANGUAGE_C, true, strings).name : NULL;
	return plain ? plain : name;
}

/** All that lies below one address. */
struct site {
	uint64_t ns;
	uint64_t callee_ns;
	uint64_t callees_own_ns;
	uint32_t callee; // the address with most time directly below
};

void calls_init(struct calls *calls, const struct resolver *resolver, const struct path_row *nodes,
		uint32_t count)
{
	*calls = (struct calls){.resolver = resolver};
	struct profile *profile = resolver->profile;
	AUTO_FREE uint64_t *below_ns = xcalloc(count, sizeof *below_ns);
	AUTO_FREE struct site *sites = xcalloc(resolver->addresses.count, sizeof *sites);
	for (uint32_t i = count; i--;) {
		below_ns[i] += nodes[i].self_ns;
		if (nodes[i].parent == NONE)
			continue;
		below_ns[nodes[i].parent] += below_ns[i];
		struct site *site = &sites[nodes[nodes[i].parent].address];
		site->ns += below_ns[i];
		site->callees_own_ns += nodes[i].self_ns;
		if (below_ns[i] > site->callee_ns) {
			site->callee_ns = below_ns[i];
			site->callee = nodes[i].address;
		}
	}
	for (uint32_t id = 0; id < resolver->addresses.count && calls->all.count < MOST_CALLS;
	     id++) {
		const struct address *address = &resolver->addresses.items[id];
		if (!address->file || !sites[id].ns ||
		    (double)sites[id].ns < HOT_SHARE * (double)profile->summary.path_ns)
			continue;
		const struct profile_frame *frame = profile_outermost_frame(
			profile,
			&profile->frames.items[resolver->addresses.items[sites[id].callee].frame]);
		const struct profile_function *callee = &profile->functions.items[frame->function];
		bool in_glibc =
			library_is_glibc(base_name(profile->modules.items[callee->module].path));
		*map_at(&calls->by_place,
			place_key(resolver_outermost(resolver, id)->module, address->value)) =
			ARRAY_PUSH(
				&calls->all,
				(struct call_row){.frame = address->frame,
						  .file = address->file,
						  .line = address->line,
						  .callee = plain_name(&profile->strings,
								       callee->name, in_glibc),
						  .callee_frame =
							  (uint32_t)(frame - profile->frames.items),
						  .path_ns = sites[id].ns});
		*map_at(&calls->lines, address->line) = true;
		if ((double)sites[id].callees_own_ns >=
			    HOT_CALLEE_SHARE * (double)profile->summary.path_ns &&
		    !library_is_known(base_name(
			    profile->modules.items[resolver_outermost(resolver, id)->module].path)))
			ARRAY_PUSH(&calls->of_hot_code, id);
	}
}

void calls_fini(struct calls *calls)
{
	free(calls->all.items);
	free(calls->of_hot_code.items);
	map_fini(&calls->by_place);
	map_fini(&calls->lines);
}

const char *calls_target_name(const struct hot_nest *hot, const struct instruction *instruction)
{
	const struct symbol *symbol =
		instruction->target == NO_TARGET
			? NULL
			: symtab_find(&hot->places->module->symtab, instruction->target);
	return symbol && symbol->range.start == instruction->target ? symbol->name : NULL;
}

static void write_remarks(const struct hot_nest *hot, const struct call_row *call,
			  const remark_list *remarks)
{
	const int most = 3;
	int written = 0;
	ARRAY_EACH(remark, remarks)
		if (remark->symbol == NONE && remark->line == call->line &&
		    strcmp(base_name(remark->file), base_name(call->file)) == 0 && written++ < most)
			profile_write_remark(hot->writer, &(struct remark_row){.frame = call->frame,
									       .loop = call->loop,
									       .kind = remark->kind,
									       .text = remark->text,
									       .file = call->file,
									       .line = call->line});
}

/** The frame of the function @name in @module, or @otherwise. */
static uint32_t own_frame(const struct profile *profile, uint32_t module, const char *name,
			  uint32_t otherwise)
{
	ARRAY_EACH(frame, &profile->frames) {
		const struct profile_function *function =
			&profile->functions.items[frame->function];
		if (frame->outer == NONE && function->module == module &&
		    strcmp(function->name, name) == 0)
			return (uint32_t)(frame - profile->frames.items);
	}
	return otherwise;
}

static bool defines(const struct symtab *symtab, const char *name)
{
	ARRAY_EACH(symbol, &symtab->symbols)
		if (strcmp(symbol->name, name) == 0)
			return true;
	return false;
}

void calls_add_code(struct calls *calls, const struct hot_nest *hot, struct sources *sources,
		    const remark_list *remarks)
{
	const struct flow *flow = hot->flow;
	for (uint32_t i = 0; i + 1 < flow->count; i++) {
		const struct instruction *instruction = &flow->instructions[i];
		if (instruction->control != CONTROL_CALL)
			continue;
		const char *target = calls_target_name(hot, instruction);
		const char *name =
			target ? plain_name(&calls->resolver->profile->strings, target, false) : "";
		uint32_t index = map_get(&calls->by_place, place_key(hot->function->module,
								     instruction[1].address - 1));
		// The calls that set a loop up, such as OpenMP's, have its line but are not in its
		// cycle.
		uint32_t header = flow_loop_of(flow, flow->block_of[i]);
		bool is_in_cycle =
			header != NONE && hot->nest->loop_of[flow->blocks.items[header].first] ==
						  hot->nest->loop_of[i];
		uint64_t loop = is_in_cycle ? hot_nest_loop(hot, i) : 0;
		if (index == NONE) {
			struct place place =
				loop || callee_kind_of(name) != CALLEE_OTHER
					? places_locate(hot->places, instruction->address)
					: (struct place){0};
			if (!place.line || calls->all.count >= 2 * MOST_CALLS)
				continue;
			index = ARRAY_PUSH(&calls->all,
					   (struct call_row){.frame = hot_nest_frame(hot, place),
							     .file = place.file,
							     .line = place.line,
							     .callee = name,
							     .callee_frame = NONE});
		}
		struct call_row *call = &calls->all.items[index];
		call->loop = loop;
		call->in_loop = header != NONE;
		call->callee = target ? name : call->callee;
		call->is_through_plt = target && ends_with(target, "@plt") && call->path_ns &&
				       defines(&hot->places->module->symtab, name);
		// The paths may have found only the stub of a short function.
		if (call->is_through_plt)
			call->callee_frame =
				own_frame(calls->resolver->profile, hot->function->module, name,
					  call->callee_frame);
		const struct source *source =
			is_one_of(call->callee, strlen(call->callee), "pow powf")
				? sources_find(sources, calls->resolver, hot->places->module,
					       call->file)
				: NULL;
		call->has_simple_power =
			source && statement_has_simple_power(source_line(source, call->line));
		if (call->path_ns && call->in_loop && callee_kind_of(call->callee) == CALLEE_OTHER)
			write_remarks(hot, call, remarks);
	}
}

void calls_write(const struct calls *calls, struct profile_writer *writer)
{
	ARRAY_EACH(call, &calls->all)
		if (call->in_loop || call->is_through_plt ||
		    callee_kind_of(call->callee) != CALLEE_OTHER ||
		    overhead_of_call(call->callee) != OVERHEAD_NONE)
			profile_write_call(writer, call);
}
