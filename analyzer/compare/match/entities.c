#include "compare/match/entities.h"

#include "base/text.h"
#include "names/fortran.h"
#include "names/libraries.h"
#include "names/parse_symbol.h"

#define MAX_REGION_NESTING 32
#define MAX_PATH_STEPS 16

uint32_t entity_root(struct entities *entities, uint32_t index)
{
	struct entity *all = entities->all.items;
	while (all[index].group != index)
		index = all[index].group = all[all[index].group].group;
	return index;
}

void entities_join(struct entities *entities, uint32_t a, uint32_t b)
{
	uint32_t root = entity_root(entities, a);
	entities->all.items[entity_root(entities, b)].group = root;
}

bool module_is_own(const struct profile_module *module)
{
	const char *name = profile_module_name(module);
	// An imported table calls everything a library.
	bool is_library = module->kind == MODULE_LIBRARY && strstr(name, ".so");
	return module->kind == MODULE_BINARY || module->kind == MODULE_PROGRAM ||
	       (is_library && !library_is_known(name));
}

static struct source_name name_entity(struct entities *entities, const struct entity *entity)
{
	const struct profile_function *function = entity->function;
	const struct profile_module *module = entity_module(entities, entity);
	if (function->kind > FUNCTION_INLINED)
		return (struct source_name){.name = intern(entities->strings, function->name)};

	// A C function whose symbol was set with an asm label may follow another language's rules.
	bool relabelled = function->language == LANGUAGE_C && function->signature &&
			  !starts_with(function->name, function->signature);
	struct source_name source =
		source_name_of(function->name, relabelled ? LANGUAGE_UNKNOWN : function->language,
			       library_is_glibc(base_name(module->path)), entities->strings);
	// gfortran's and NVIDIA's symbols may omit the module and the host procedure, which the
	// debug data has. With flang it is the debug data that omits the host.
	bool qualified = source.name &&
			 (strstr(source.name, "::") || strcmp(source.name, "main") == 0) &&
			 (source.reasons & MERGE_FORTRAN);
	qualified &= !(source.scope_is_guess && !source.contained && function->signature &&
		       strstr(function->signature, "::"));
	if (function->language == LANGUAGE_FORTRAN && function->signature && !source.region &&
	    !qualified) {
		source.scope_is_guess = false;
		fortran_signature_parse(function->signature, entities->strings, &source);
		const char *scope = strstr(source.name, "::");
		source.contained = source.hostless || starts_with(source.name, "main::") ||
				   (scope && strstr(scope + 2, "::"));
		source.hostless = false;
		source.serial = NULL;
		if (strcmp(source.name, function->name) != 0)
			source.reasons |= MERGE_FORTRAN;
	}
	return source;
}

static const char *last_steps(const char *path, uint32_t steps)
{
	const char *at = path + strlen(path);
	while (at > path && (at[-1] != '/' || --steps))
		at--;
	return at;
}

/** The search for how many trailing components of a path tell files of one base name apart. */
struct file_steps {
	struct interner *strings;
	struct map by_base_name; // the components needed, if more than 1
	struct map seen;         // from {run, the path's end} to the path
	uint32_t steps;          // the number of components being tried
	bool grew;
};

static void try_path(struct file_steps *files, uint32_t run, const char *path)
{
	if (!path || !strchr(path, '/'))
		return;
	uint32_t base = interner_number(files->strings, base_name(path));
	uint32_t needed = map_get(&files->by_base_name, base);
	if ((needed == NONE ? 1 : needed) < files->steps)
		return;
	uint32_t end = interner_number(files->strings, last_steps(path, files->steps));
	uint32_t whole = interner_number(files->strings, path);
	uint32_t *seen = map_at(&files->seen, map_pair(run, end));
	if (*seen != NONE && *seen != whole) {
		*map_at(&files->by_base_name, base) = files->steps + 1;
		files->grew = true;
	}
	*seen = whole;
}

/** Name each file by the shortest unique end of its path, since builds differ in their folders. */
static void name_files(struct entities *entities)
{
	struct file_steps files = {.strings = entities->strings, .grew = true};
	for (files.steps = 1; files.grew && files.steps < MAX_PATH_STEPS; files.steps++) {
		files.grew = false;
		for (uint32_t run = 0; run < entities->run_count; run++) {
			const struct profile *profile = entities->inputs[run].profile;
			ARRAY_EACH(unit, &profile->units)
				try_path(&files, run, unit->path);
			ARRAY_EACH(function, &profile->functions)
				try_path(&files, run, function->file);
		}
	}
	ARRAY_EACH(entity, &entities->all) {
		const char *path = entity->function->file;
		if (!path)
			continue;
		uint32_t steps = map_get(&files.by_base_name,
					 interner_number(files.strings, base_name(path)));
		entity->file =
			intern(entities->strings, last_steps(path, steps == NONE ? 1 : steps));
	}
	map_fini(&files.by_base_name);
	map_fini(&files.seen);
}

static const char *home_of(struct entities *entities, const struct entity *entity)
{
	const struct profile_function *function = entity->function;
	const struct source_name *source = &entity->source;
	if (entities->inputs[entity->run].table)
		return function->local && entity->file ? entity->file : HOME_UNKNOWN;
	// A Rust function's path is unique, and whether it is local depends on the optimiser.
	if (source->hostless || source->rust)
		return HOME_UNKNOWN;
	// A Fortran procedure's name is unique, and compilers differ in whether they make a private
	// one local, so its file is not used.
	if (source->fortran || function->kind > FUNCTION_INLINED)
		return source->submodule ? source->submodule : HOME_GLOBAL;
	if (!function->local)
		return HOME_GLOBAL;
	if (function->signature && entity->file)
		return entity->file;
	return function->unit ? base_name(function->unit) : HOME_UNKNOWN;
}

/** The function that a region was written in, through any regions around it. */
static uint32_t owner_of(const struct entities *entities, uint32_t index)
{
	const struct entity *all = entities->all.items;
	for (int i = 0; i < MAX_REGION_NESTING && all[index].source.region; i++) {
		if (all[index].function->parent == NONE)
			break;
		index = entities->first[all[index].run] + all[index].function->parent;
	}
	return index;
}

void entities_init(struct entities *entities, const struct match_input *inputs, size_t count,
		   struct interner *strings)
{
	*entities = (struct entities){.inputs = inputs,
				      .run_count = (uint32_t)count,
				      .strings = strings,
				      .first = xcalloc(count, sizeof(uint32_t))};
	for (uint32_t run = 0; run < count; run++) {
		entities->first[run] = entities->all.count;
		ARRAY_EACH(function, &inputs[run].profile->functions) {
			struct entity entity = {
				.function = function, .run = run, .group = entities->all.count};
			entity.source = name_entity(entities, &entity);
			ARRAY_PUSH(&entities->all, entity);
		}
	}
}

void entities_find_homes(struct entities *entities)
{
	name_files(entities);
	ARRAY_EACH(entity, &entities->all) {
		entity->home = intern(entities->strings, home_of(entities, entity));
		entity->owner = owner_of(entities, entity_index(entities, entity));
	}
}

void entities_fini(struct entities *entities)
{
	free(entities->all.items);
	free(entities->first);
}
