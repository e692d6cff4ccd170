#include "compare/match/modules.h"

#include "base/text.h"
#include "names/cxx.h"
#include "names/libraries.h"
#include "names/runtimes.h"

// Without sources to go by, libraries whose names are unlike must share this many functions.
#define LEAST_SHARED_FUNCTIONS 3

// A name that more libraries have than this tells nothing about them.
#define MOST_HOLDERS 64

enum evidence {
	EVIDENCE_FUNCTIONS,
	EVIDENCE_SOURCES,
	EVIDENCE_KINDS,
};

/** The modules of all runs that have one name. */
struct library {
	const char *name;
	bool is_own;
	uint32_t counts[EVIDENCE_KINDS]; // of the distinct names that it has
	uint32_t group;                  // see root_of()
	bool clashes;                    // of a root: some run has two libraries of its group
};

struct libraries {
	struct entities *entities;
	ARRAY(struct library) all;
	struct map by_name;
	struct map by_module; // from {run, module}
	struct interner names[EVIDENCE_KINDS];
	ARRAY(index_list) holders[EVIDENCE_KINDS]; // by name: the libraries that have it
	struct map shared[EVIDENCE_KINDS]; // from two libraries to their common names, minus 1
};

static void libraries_fini(struct libraries *libraries)
{
	free(libraries->all.items);
	map_fini(&libraries->by_name);
	map_fini(&libraries->by_module);
	for (int kind = 0; kind < EVIDENCE_KINDS; kind++) {
		interner_fini(&libraries->names[kind]);
		ARRAY_EACH(list, &libraries->holders[kind])
			free(list->items);
		free(libraries->holders[kind].items);
		map_fini(&libraries->shared[kind]);
	}
}

#define EACH_MODULE(run, module, entities)                                                         \
	for (uint32_t run = 0; (run) < (entities)->run_count; (run)++)                             \
		ARRAY_EACH(module, &(entities)->inputs[run].profile->modules)

static uint64_t module_key(const struct entities *entities, uint32_t run,
			   const struct profile_module *module)
{
	return map_pair(run, (uint32_t)(module - entities->inputs[run].profile->modules.items));
}

/** Libraries lose their versions, unless one run has two that would then clash. */
static void list_libraries(struct libraries *libraries, enum match_mode mode)
{
	struct entities *entities = libraries->entities;
	struct interner *strings = entities->strings;
	AUTO_MAP struct map holders = {0};
	AUTO_MAP struct map clashes = {0};
	EACH_MODULE(run, module, entities) {
		uint32_t name = interner_number(strings, profile_module_name(module));
		AUTO_FREE char *text = library_key(profile_module_name(module));
		uint32_t key = interner_number(strings, text);
		uint32_t *holder = map_at(&holders, map_pair(run, key));
		if (*holder != NONE && *holder != name)
			*map_at(&clashes, key) = true;
		*holder = name;
	}
	EACH_MODULE(run, module, entities) {
		const char *whole = profile_module_name(module);
		AUTO_FREE char *key = library_key(whole);
		bool exact = mode == MATCH_SYMBOL ||
			     map_get(&clashes, interner_number(strings, key)) != NONE;
		const char *name = intern(strings, exact ? whole : key);
		uint32_t *index = map_at(&libraries->by_name, interned_key(name));
		if (*index == NONE)
			*index = ARRAY_PUSH(
				&libraries->all,
				(struct library){.name = name,
						 .is_own = module->kind != MODULE_BINARY &&
							   module_is_own(module),
						 .group = libraries->all.count});
		*map_at(&libraries->by_module, module_key(entities, run, module)) = *index;
	}
}

static struct library *library_of(const struct libraries *libraries, uint32_t run, uint32_t module)
{
	return &libraries->all.items[map_get(&libraries->by_module, map_pair(run, module))];
}

static void note_name(struct libraries *libraries, enum evidence kind, uint32_t run,
		      uint32_t module, const char *name)
{
	uint32_t index = map_get(&libraries->by_module, map_pair(run, module));
	if (!libraries->all.items[index].is_own)
		return;
	uint32_t number = interner_number(&libraries->names[kind], name);
	ARRAY_EXTEND(&libraries->holders[kind], (size_t)number + 1);
	index_list *holders = &libraries->holders[kind].items[number];
	ARRAY_EACH(holder, holders)
		if (*holder == index)
			return;
	if (holders->count > MOST_HOLDERS)
		return;
	libraries->all.items[index].counts[kind]++;
	ARRAY_EACH(holder, holders)
		++*map_at(&libraries->shared[kind],
			  *holder < index ? map_pair(*holder, index) : map_pair(index, *holder));
	ARRAY_PUSH(holders, index);
}

/** Whether @entity is the library's own code, and not what the toolchain puts in every library. */
static bool is_evidence(const struct entity *entity)
{
	const struct profile_function *function = entity->function;
	const char *name = entity->source.name;
	return name && function->kind <= FUNCTION_INLINED && !strchr(name, '@') &&
	       !symbol_is_startup_code(name) &&
	       !starts_with_any(cxx_after_return_type(name), "std:: __gnu_cxx::");
}

static void gather_evidence(struct libraries *libraries)
{
	struct entities *entities = libraries->entities;
	ARRAY_EACH(entity, &entities->all)
		if (library_of(libraries, entity->run, entity->function->module)->is_own &&
		    is_evidence(entity))
			note_name(libraries, EVIDENCE_FUNCTIONS, entity->run,
				  entity->function->module, entity->source.name);
	for (uint32_t run = 0; run < entities->run_count; run++)
		ARRAY_EACH(unit, &entities->inputs[run].profile->units)
			note_name(libraries, EVIDENCE_SOURCES, run, unit->module,
				  base_name(unit->path));
}

/** Whether one name is the other with something added, as libmd_mpi.so and libmd.so. */
static bool names_are_alike(const char *a, const char *b)
{
	const char *names[] = {a + (starts_with(a, "lib") ? 3 : 0),
			       b + (starts_with(b, "lib") ? 3 : 0)};
	AUTO_FREE char *first = xstrndup(names[0], strcspn(names[0], "."));
	AUTO_FREE char *second = xstrndup(names[1], strcspn(names[1], "."));
	return strstr(first, second) || strstr(second, first);
}

/** Whether the two libraries of @pair share at least half of what the smaller one has. */
static bool share_most(const struct libraries *libraries, enum evidence kind, uint64_t pair)
{
	uint32_t shared = map_get(&libraries->shared[kind], pair) + 1;
	uint32_t first = libraries->all.items[pair >> 32].counts[kind],
		 second = libraries->all.items[(uint32_t)pair].counts[kind];
	return shared && 2 * shared >= (first < second ? first : second);
}

static bool are_one(const struct libraries *libraries, uint64_t pair, uint32_t shared_functions)
{
	const struct library *a = &libraries->all.items[pair >> 32],
			     *b = &libraries->all.items[(uint32_t)pair];
	if (a->counts[EVIDENCE_SOURCES] && b->counts[EVIDENCE_SOURCES])
		return share_most(libraries, EVIDENCE_SOURCES, pair);
	return share_most(libraries, EVIDENCE_FUNCTIONS, pair) &&
	       (shared_functions >= LEAST_SHARED_FUNCTIONS || names_are_alike(a->name, b->name));
}

static uint32_t root_of(struct libraries *libraries, uint32_t index)
{
	struct library *all = libraries->all.items;
	while (all[index].group != index)
		index = all[index].group = all[all[index].group].group;
	return index;
}

/** Whether some run has both libraries of @pair. */
static bool run_together(const struct libraries *libraries, const struct map *present,
			 uint64_t pair)
{
	for (uint32_t run = 0; run < libraries->entities->run_count; run++)
		if (map_get(present, map_pair(run, (uint32_t)(pair >> 32))) != NONE &&
		    map_get(present, map_pair(run, (uint32_t)pair)) != NONE)
			return true;
	return false;
}

/** A group's root is the library with the shortest name, which then stands for all. */
static void join_libraries(struct libraries *libraries)
{
	AUTO_MAP struct map present = {0};
	MAP_EACH(slot, &libraries->by_module)
		*map_at(&present, map_pair((uint32_t)(slot->key >> 32), slot->value)) = true;
	struct library *all = libraries->all.items;
	MAP_EACH(slot, &libraries->shared[EVIDENCE_FUNCTIONS]) {
		if (!are_one(libraries, slot->key, slot->value + 1) ||
		    run_together(libraries, &present, slot->key))
			continue;
		uint32_t a = root_of(libraries, (uint32_t)(slot->key >> 32)),
			 b = root_of(libraries, (uint32_t)slot->key);
		int order = ORDER(strlen(all[a].name), strlen(all[b].name));
		bool a_leads = (order ? order : strcmp(all[a].name, all[b].name)) < 0;
		all[a_leads ? b : a].group = a_leads ? a : b;
	}

	AUTO_MAP struct map members = {
		0}; // from {run, root} to the library of that group in the run
	MAP_EACH(slot, &libraries->by_module) {
		uint32_t root = root_of(libraries, slot->value);
		uint32_t *member = map_at(&members, map_pair((uint32_t)(slot->key >> 32), root));
		all[root].clashes |= *member != NONE && *member != slot->value;
		*member = slot->value;
	}
}

void modules_name(struct entities *entities, enum match_mode mode)
{
	AUTO(libraries_fini) struct libraries libraries = {.entities = entities};
	list_libraries(&libraries, mode);
	if (!libraries.all.count)
		return;
	if (mode == MATCH_SOURCE) {
		gather_evidence(&libraries);
		join_libraries(&libraries);
	}
	ARRAY_EACH(entity, &entities->all) {
		uint32_t own = map_get(&libraries.by_module,
				       map_pair(entity->run, entity->function->module));
		const struct library *root = &libraries.all.items[root_of(&libraries, own)];
		entity->module = root->clashes ? libraries.all.items[own].name : root->name;
	}
}
