// The rules that hold for any language, and the order of all rules.

#include "compare/match/identity.h"

#include "base/text.h"
#include "compare/match/candidates.h"
#include "compare/match/languages.h"
#include "compare/match/lines.h"
#include "names/cxx.h"
#include "names/demangle.h"

static bool has_lambda(const struct entity *entity)
{
	return cxx_mentions_lambda(entity->source.name);
}

/** gcc gives an inlined static C++ function no linkage name, so its signature stands in. */
static bool lacks_symbol(const struct entity *entity)
{
	return entity->signature && entity->function->name == entity->function->signature &&
	       !entity->source.region_line;
}

static bool is_clone_or_region(const struct entity *entity)
{
	return entity->source.region || (entity->source.reasons & MERGE_PART) ||
	       ((entity->source.reasons & MERGE_CLONE) && !entity->source.serial);
}

/** Key code that has no usable name by its address in one build, or by its line in a table. */
static void add_by_address(struct candidates *candidates, const struct entity *entity)
{
	const struct entities *entities = candidates->entities;
	const char *table = entities->inputs[entity->run].table;
	const char *file = table ? table : entity_module(entities, entity)->build_id;
	if (entity->function->kind == FUNCTION_NAMELESS)
		ADD_CANDIDATE(candidates, entity, true, "%s", entity->function->name);
	else
		ADD_CANDIDATE(candidates, entity, true, "%s\n%llx\n%s", file,
			      (unsigned long long)entity->function->address,
			      entity->function->kind == FUNCTION_STRIPPED ? ""
									  : entity->function->name);
}

/**
 * Give clones and regions the home of their original function. Without debug data they are local
 * symbols, even if that function is global.
 */
static void inherit_homes(struct entities *entities)
{
	// `homes` maps original functions by name and unit, or by name alone if they are global.
	AUTO_MAP struct map homes = {0};
	struct interner *strings = entities->strings;
	for (int pass = 0; pass < 2; pass++) {
		ARRAY_EACH(entity, &entities->all) {
			if (!entity_is_named(entity) || entity_is_imported(entities, entity))
				continue;
			const char *unit =
				entity->function->unit ? base_name(entity->function->unit) : "";
			const char *name = intern_format(strings, "%u\n%s\n%s", entity->run,
							 entity->module, entity->source.name);
			const char *local = intern_format(strings, "%s\n%s", name, unit);
			if (pass == 0 && !is_clone_or_region(entity)) {
				bool global = strcmp(entity->home, HOME_GLOBAL) == 0;
				*map_at(&homes, interned_key(global ? name : local)) =
					entity_index(entities, entity);
			} else if (pass == 1 && is_clone_or_region(entity) &&
				   (!entity_has_debug(entity) || entity->source.region_line)) {
				uint32_t plain = map_get(&homes, interned_key(local));
				if (plain == NONE)
					plain = map_get(&homes, interned_key(name));
				if (plain != NONE)
					entity->home = entities->all.items[plain].home;
			}
		}
	}
}

/**
 * Whether @entity's home is too uncertain to keep it apart from others of its name. A file that
 * another run was not built from is uncertain, since it may have been renamed.
 */
static bool home_is_uncertain(const struct entities *entities, const struct entity *entity,
			      const struct map *units)
{
	if (strcmp(entity->home, HOME_UNKNOWN) == 0)
		return true;
	if (strcmp(entity->home, HOME_GLOBAL) == 0)
		return !entity_has_debug(entity);
	uint32_t file = interner_number(entities->strings, base_name(entity->home));
	if (map_get(units, map_pair(entity->run, file)) == NONE)
		return false;
	return map_get(units, map_pair(NONE, file)) != map_get(units, map_pair(NONE, NONE));
}

/** @entity's name as a key. Fortran's `ext_`, whose symbol is ext__, must not match symbol ext_. */
static const char *name_key(const struct entities *entities, const struct entity *entity)
{
	const char *name = entity->source.name;
	return entity->source.fortran && ends_with(name, "_")
		       ? intern_format(entities->strings, "%s\nfortran", name)
		       : name;
}

static uint64_t symbol_key(const struct entities *entities, const struct entity *entity)
{
	return interned_key(intern_format(entities->strings, "%u\n%u\n%s\n%s", entity->run,
					  entity->function->module, entity->function->name,
					  entity->home));
}

static void join_by_name(struct candidates *candidates)
{
	struct entities *entities = candidates->entities;
	AUTO_MAP struct map repeats = {0}; // how often a symbol occurs with one home, minus 1
	ARRAY_EACH(entity, &entities->all)
		if (entity->function->kind == FUNCTION_SYMBOL && !entity->function->file &&
		    (entity->function->local || entity_is_imported(entities, entity)))
			++*map_at(&repeats, symbol_key(entities, entity));

	ARRAY_EACH(entity, &entities->all) {
		// Without debug data, files in different folders may have the same name.
		uint32_t repeated = map_get(&repeats, symbol_key(entities, entity));
		if (!entity_is_named(entity) || (repeated > 0 && repeated != NONE)) {
			add_by_address(candidates, entity);
			continue;
		}
		if (lacks_symbol(entity)) {
			ADD_CANDIDATE(candidates, entity, true, "%s\n%s\nsignature",
				      entity->signature, has_lambda(entity) ? "" : entity->home);
			continue;
		}
		// Lambdas' numbers hold only within one build. So do serial numbers, which are all
		// that distinguishes functions of one name whose files are unknown.
		bool no_file =
			strcmp(entity->home, HOME_UNKNOWN) == 0 ||
			(strcmp(entity->home, HOME_GLOBAL) == 0 && !entity_has_debug(entity));
		const char *serial = no_file && entity->source.serial ? entity->source.serial : "";
		bool private =
			(has_lambda(entity) || *serial) && !entity_is_imported(entities, entity);
		ADD_CANDIDATE(candidates, entity, true, "%s\n%s\n%s\n%s",
			      name_key(entities, entity), entity->home, serial,
			      private ? entity_module(entities, entity)->build_id : "");
	}
	join_equal_keys(candidates, true);
}

static void join_by_signature(struct candidates *candidates)
{
	struct entities *entities = candidates->entities;
	// A signature is ambiguous if two groups of one run have it. Functions without a symbol do
	// not count towards that, since they are the ones that this rule has to place.
	AUTO_MAP struct map roots = {0};
	AUTO_MAP struct map disputed = {0};
	for (int pass = 0; pass < 2; pass++) {
		ARRAY_EACH(entity, &entities->all) {
			if (!entity->signature || !entity_is_named(entity))
				continue;
			AUTO_FREE char *text =
				xformat("%s\n%s\n%s", entity->module, entity->signature,
					has_lambda(entity) ? "" : entity->home);
			uint32_t key = interner_number(entities->strings, text);
			if (pass == 1 && map_get(&disputed, key) == NONE)
				add_candidate(candidates, entity, true,
					      intern(entities->strings, text));
			if (pass == 1 || lacks_symbol(entity))
				continue;
			uint32_t *root = map_at(&roots, map_pair(entity->run, key));
			uint32_t own = entity_root(entities, entity_index(entities, entity));
			if (*root != NONE && *root != own)
				*map_at(&disputed, key) = true;
			*root = own;
		}
	}
	join_equal_keys(candidates, true);
}

/** Join functions by name alone, if it is unique in every run and some runs lack its file. */
static void join_without_file(struct candidates *candidates, const struct map *units)
{
	struct entities *entities = candidates->entities;
	// `placed` maps a name to the group whose file is known, or to `several`.
	AUTO_MAP struct map placed = {0};
	const uint32_t several = NONE - 1;
	for (int pass = 0; pass < 2; pass++) {
		ARRAY_EACH(entity, &entities->all) {
			// Instances of a generic Rust function may have one name.
			if (!entity_is_named(entity) || has_lambda(entity) ||
			    lacks_symbol(entity) || (entity->source.rust && entity->source.serial))
				continue;
			const char *key = intern_format(entities->strings, "%s\n%s", entity->module,
							name_key(entities, entity));
			bool uncertain = home_is_uncertain(entities, entity, units);
			uint32_t *group = map_at(&placed, interned_key(key));
			uint32_t root = entity_root(entities, entity_index(entities, entity));
			if (pass == 0 && !uncertain)
				*group = *group == NONE || *group == root ? root : several;
			if (pass == 1 && *group != several)
				add_candidate(candidates, entity, uncertain, key);
		}
	}
	join_equal_keys(candidates, false);
}

/**
 * Join functions by name and compilation unit. This covers a header's function in a run without
 * debug data, and a function that became `static` between runs.
 */
static void join_by_unit(struct candidates *candidates)
{
	ARRAY_EACH(entity, &candidates->entities->all) {
		const char *unit = entity->function->unit;
		if (entity_is_named(entity) && unit && !has_lambda(entity) &&
		    !lacks_symbol(entity) && !entity->source.region)
			ADD_CANDIDATE(candidates, entity,
				      !entity_has_debug(entity) || !entity->function->local,
				      "%s\n%s", entity->source.name, base_name(unit));
	}
	join_equal_keys(candidates, false);
}

/** Join by global symbol, since a run without debug data may mistake a function's language. */
static void join_by_global_symbol(struct candidates *candidates)
{
	ARRAY_EACH(entity, &candidates->entities->all)
		if (entity_is_named(entity) && entity->function->kind == FUNCTION_SYMBOL &&
		    !entity->function->local && !entity_is_imported(candidates->entities, entity) &&
		    ends_with(entity->function->name, "_"))
			ADD_CANDIDATE(candidates, entity, !entity_has_debug(entity), "%s",
				      entity->function->name);
	join_equal_keys(candidates, false);
}

static void note_unit(struct map *units, uint32_t run, uint32_t name)
{
	uint32_t *is_known = map_at(units, map_pair(run, name));
	if (*is_known != NONE)
		return;
	*is_known = true;
	++*map_at(units, map_pair(NONE, name));
}

/**
 * Give @units a key {run, base name} for each unit, and {run, NONE} for each run with any. A key
 * with NONE for its run has the number of the runs that have that key, minus 1.
 */
static void list_units(const struct entities *entities, struct map *units)
{
	for (uint32_t run = 0; run < entities->run_count; run++) {
		ARRAY_EACH(unit, &entities->inputs[run].profile->units) {
			note_unit(units, run,
				  interner_number(entities->strings, base_name(unit->path)));
			note_unit(units, run, NONE);
		}
	}
}

void identity_join_by_source(struct entities *entities)
{
	AUTO_MAP struct map units = {0};
	list_units(entities, &units);
	lines_key_signatures(entities);
	inherit_homes(entities);
	// A region has its parent's home, whatever the symbol table says.
	ARRAY_EACH(entity, &entities->all)
		if (entity->owner != entity_index(entities, entity))
			entity->home = entities->all.items[entity->owner].home;

	struct candidates candidates = {.entities = entities};
	join_by_name(&candidates);
	ARRAY_EACH(entity, &entities->all)
		entities_join(entities, entity->owner, entity_index(entities, entity));
	join_by_signature(&candidates);
	join_by_default_arguments(&candidates);
	join_lambdas_by_order(&candidates);
	join_by_unit(&candidates);
	join_by_global_symbol(&candidates);
	join_without_file(&candidates, &units);
	join_fortran(&candidates);
	join_rust(&candidates);
	join_entry_points(entities);
	free(candidates.list.items);
}

void identity_join_by_symbol(struct entities *entities)
{
	struct candidates candidates = {.entities = entities};
	ARRAY_EACH(entity, &entities->all)
		if (entity->function->kind != FUNCTION_INLINED)
			add_by_address(&candidates, entity);
	join_equal_keys(&candidates, true);
	for (int by_unit = 1; by_unit >= 0; by_unit--) {
		ARRAY_EACH(entity, &entities->all) {
			const struct profile_function *function = entity->function;
			if (function->kind != FUNCTION_SYMBOL || (by_unit && !function->unit))
				continue;
			AUTO_FREE char *name = demangle(function->name);
			const char *unit = entity->file && function->file == function->unit
						   ? entity->file
					   : function->unit ? base_name(function->unit)
							    : "";
			ADD_CANDIDATE(&candidates, entity, true, "%s\n%s", name,
				      by_unit ? unit : "");
		}
		join_equal_keys(&candidates, false);
	}
	free(candidates.list.items);
}
