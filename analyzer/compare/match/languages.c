#include "compare/match/languages.h"

#include "base/text.h"
#include "names/cxx.h"
#include "names/fortran.h"
#include "names/rust.h"

#define MOST_DEFAULT_ARGUMENTS 4

// A function with this share of its run's time does more than pass its arguments on.
#define WORKING_SHARE 0.005

struct lambda_symbol {
	const char *family;
	index_list numbers;
	const struct entity *entity;
};

static int compare_lambda_symbols(const void *a, const void *b)
{
	const struct lambda_symbol *left = a, *right = b;
	if (left->entity->run != right->entity->run)
		return ORDER(left->entity->run, right->entity->run);
	if (left->family != right->family)
		return strcmp(left->family, right->family);
	for (uint32_t i = 0; i < left->numbers.count; i++)
		if (left->numbers.items[i] != right->numbers.items[i])
			return ORDER(left->numbers.items[i], right->numbers.items[i]);
	return 0;
}

void join_lambdas_by_order(struct candidates *candidates)
{
	struct entities *entities = candidates->entities;
	AUTO_ARRAY ARRAY(struct lambda_symbol) symbols = {0};
	ARRAY_EACH(entity, &entities->all) {
		struct lambda_symbol symbol = {.entity = entity};
		AUTO_FREE char *erased =
			entity_is_named(entity) && entity->function->kind == FUNCTION_SYMBOL &&
					!entity_is_imported(entities, entity)
				? cxx_erase_lambdas(entity->source.name, &symbol.numbers)
				: NULL;
		if (!erased)
			continue;
		symbol.family = intern_format(entities->strings, "%s\n%s\n%u", entity->module,
					      erased, symbol.numbers.count);
		ARRAY_PUSH(&symbols, symbol);
	}
	ARRAY_SORT(&symbols, compare_lambda_symbols);
	for (uint32_t start = 0, end; start < symbols.count; start = end) {
		const struct lambda_symbol *list = symbols.items;
		uint32_t count = 1;
		for (end = start + 1;
		     end < symbols.count && list[end].family == list[start].family &&
		     list[end].entity->run == list[start].entity->run;
		     end++)
			count += compare_lambda_symbols(&list[end - 1], &list[end]) != 0;
		for (uint32_t i = start, rank = 0; i < end; i++) {
			rank += i > start && compare_lambda_symbols(&list[i - 1], &list[i]) != 0;
			const struct entity *entity = list[i].entity;
			ADD_CANDIDATE(candidates, entity,
				      !entity_has_debug(entity) && !entity->function->line,
				      "%s\n%u/%u", list[i].family, rank, count);
		}
	}
	join_equal_keys(candidates, false);
	ARRAY_EACH(symbol, &symbols)
		free(symbol->numbers.items);
}

void join_by_default_arguments(struct candidates *candidates)
{
	ARRAY_EACH(entity, &candidates->entities->all) {
		const char *signature = entity->signature;
		if (!signature || !entity_is_named(entity) || entity->source.rust ||
		    !strstr(signature, ">("))
			continue;
		AUTO_ARRAY index_list shown = {0};
		AUTO_ARRAY index_list all = {0};
		cxx_list_own_arguments(signature, &shown);
		cxx_list_own_arguments(entity->source.name, &all);
		// The key is the signature with only its first arguments, and the number of all.
		bool lacks_some = all.count > shown.count;
		for (uint32_t dropped = !lacks_some;
		     dropped < shown.count && dropped <= (lacks_some ? 0 : MOST_DEFAULT_ARGUMENTS);
		     dropped++)
			ADD_CANDIDATE(candidates, entity, lacks_some, "%.*s%s\n%u\n%s",
				      (int)shown.items[shown.count - 1 - dropped], signature,
				      signature + shown.items[shown.count - 1],
				      lacks_some ? all.count : shown.count,
				      entity->file ? entity->file : "");
	}
	join_equal_keys(candidates, false);
}

void join_fortran(struct candidates *candidates)
{
	struct entities *entities = candidates->entities;
	// Without debug data, a region may be known to be Fortran while its global parent is not.
	ARRAY_EACH(entity, &entities->all) {
		const char *name = entity->source.name;
		if (!entity_is_named(entity) || entity_has_debug(entity) || strchr(name, ':'))
			continue;
		if (entity->source.fortran && entity->source.region)
			ADD_CANDIDATE(candidates, entity, true, "%u\n%s_", entity->run, name);
		else if (!entity->function->language && !entity->function->local &&
			 ends_with(name, "_"))
			ADD_CANDIDATE(candidates, entity, true, "%u\n%s", entity->run, name);
	}
	join_equal_keys(candidates, true);

	// NVIDIA and classic flang: MODULE_NAME_. Any compiler, in a table: NAME_.
	ARRAY_EACH(entity, &entities->all) {
		const char *name = entity->source.name;
		if (!entity_is_named(entity))
			continue;
		if (!entity->source.fortran) {
			if (!entity->function->language && ends_with(name, "_"))
				ADD_CANDIDATE(candidates, entity, true, "%s", name);
			continue;
		}
		// Intel's MODULE_mp_NAME_ is such a symbol too, if it could be split in another
		// way.
		AUTO_FREE char *flat = fortran_flat_name(name, "_");
		AUTO_FREE char *intel = fortran_flat_name(name, "_mp_");
		bool is_flat = !entity_has_debug(entity) && !strchr(name, ':');
		if (strchr(name, ':'))
			ADD_CANDIDATE(candidates, entity, entity->source.scope_is_guess, "%s",
				      intel);
		ADD_CANDIDATE(candidates, entity, is_flat, "%s", flat);
	}
	join_equal_keys(candidates, false);

	// gfortran without debug data: NAME.N for a contained procedure.
	ARRAY_EACH(entity, &entities->all) {
		if (!entity_is_named(entity) || !entity->source.fortran)
			continue;
		const char *name = entity->source.name;
		const char *last = strrchr(name, ':');
		if (entity->source.hostless || entity->source.contained)
			ADD_CANDIDATE(candidates, entity, entity->source.hostless, "%s",
				      last ? last + 1 : name);
	}
	join_equal_keys(candidates, false);
}

void join_rust(struct candidates *candidates)
{
	ARRAY_EACH(entity, &candidates->entities->all) {
		if (!entity->source.rust)
			continue;
		AUTO_FREE char *key = rust_name_key(entity->source.name);
		ADD_CANDIDATE(candidates, entity,
			      entity->source.serial && !entity_has_debug(entity), "%s", key);
	}
	join_equal_keys(candidates, false);
}

/** Mark the entities that hold code with much time, and the groups that have one of those. */
static void find_working(struct entities *entities, bool *is_working, bool *group_is_working)
{
	AUTO_FREE double *shares = xcalloc(entities->all.count, sizeof *shares);
	for (uint32_t run = 0; run < entities->run_count; run++) {
		const struct profile *profile = entities->inputs[run].profile;
		double total_ns = profile_total_ns(profile);
		ARRAY_EACH(frame, &profile->frames) {
			uint32_t index = entities->first[run] +
					 profile_outermost_frame(profile, frame)->function;
			shares[index] += (double)frame->self_ns;
			if (frame->self_ns && shares[index] >= WORKING_SHARE * total_ns)
				is_working[index] = group_is_working[entity_root(entities, index)] =
					true;
		}
	}
}

/** gfortran's symbol for a shared body has the name of its procedure, but not that of its module.
 */
static bool has_same_own_name(const struct entity *a, const struct entity *b)
{
	if (!entity_is_named(a) || !entity_is_named(b))
		return false;
	const char *names[] = {a->source.name, b->source.name};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		names[i] = strchr(names[i], ':') ? strrchr(names[i], ':') + 1 : names[i];
	size_t length = strlen(names[1]);
	return starts_with(names[0], names[1]) &&
	       (!names[0][length] || (!a->source.fortran && strcmp(names[0] + length, "_") == 0));
}

void join_entry_points(struct entities *entities)
{
	uint32_t count = entities->all.count;
	AUTO_FREE bool *is_working = xcalloc(count, sizeof *is_working);
	AUTO_FREE bool *group_is_working = xcalloc(count, sizeof *group_is_working);
	AUTO_FREE bool *group_is_entry = xcalloc(count, sizeof *group_is_entry);
	find_working(entities, is_working, group_is_working);
	AUTO_ARRAY index_list joined = {0};
	for (uint32_t index = 0; index < count; index++) {
		const struct entity *entry = &entities->all.items[index];
		if (entry->source.region || entry->function->parent == NONE)
			continue;
		const struct entity *body =
			&entities->all.items[entities->first[entry->run] + entry->function->parent];
		uint32_t root = entity_root(entities, index);
		// Without debug data, all that is known is that it calls gfortran's shared body. If
		// it is an entry point, it does no work there, and flang's copy of the body does.
		bool is_entry =
			entity_has_debug(entry) || (!is_working[index] && group_is_working[root]);
		bool is_procedure = has_same_own_name(entry, body);
		if (!is_entry && !is_procedure)
			continue;
		group_is_entry[root] |= !is_procedure;
		ARRAY_PUSH(&joined, index);
	}
	for (uint32_t index = 0; index < count; index++)
		if (group_is_entry[entity_root(entities, index)])
			entities->all.items[index].source.reasons |= MERGE_ENTRY;
	ARRAY_EACH(index, &joined) {
		const struct entity *entry = &entities->all.items[*index];
		entities_join(entities, entities->first[entry->run] + entry->function->parent,
			      *index);
	}
}
