// The working state of one matching. An entity is one function of one run. Entities that prove to
// be the same source function are joined into a group, by union-find.
//
// An entity's home tells it from other functions of the same name. It is the source file of a
// static function, the submodule of a Fortran procedure, or one of the two values below.
#pragma once

#include "compare/match/match_types.h"

// HOME_GLOBAL is the home of a global function. HOME_UNKNOWN is that of a function whose file is
// not known.
#define HOME_GLOBAL "!"
#define HOME_UNKNOWN "?"

struct entity {
	const struct profile_function *function;
	uint32_t run;
	struct source_name source;
	const char *module; // the library's name, normally without its version
	const char *file;   // the shortest end of its path that is unique; or NULL
	const char *home;
	const char *signature; // normalised for comparison; or NULL
	uint32_t owner;        // for a region, the entity of its parent function; else itself
	uint32_t group;        // see entity_root()
};

struct entities {
	const struct match_input *inputs;
	uint32_t run_count;
	struct interner *strings;
	ARRAY(struct entity) all;
	uint32_t *first; // by run: the index of its first entity; its functions follow in order
};

void entities_init(struct entities *entities, const struct match_input *inputs, size_t count,
		   struct interner *strings);
void entities_fini(struct entities *entities);

/** Set each entity's file, home and owner, once modules_name() has set its module. */
void entities_find_homes(struct entities *entities);

static inline uint32_t entity_index(const struct entities *entities, const struct entity *entity)
{
	return (uint32_t)(entity - entities->all.items);
}

static inline const struct profile *entity_profile(const struct entities *entities,
						   const struct entity *entity)
{
	return entities->inputs[entity->run].profile;
}

static inline const struct profile_module *entity_module(const struct entities *entities,
							 const struct entity *entity)
{
	return &entity_profile(entities, entity)->modules.items[entity->function->module];
}

/** Whether @entity has a name from the source, unlike anonymous regions and stripped code. */
static inline bool entity_is_named(const struct entity *entity)
{
	return entity->source.name && entity->function->kind <= FUNCTION_INLINED;
}

static inline bool entity_has_debug(const struct entity *entity)
{
	return entity->function->signature;
}

static inline bool entity_is_imported(const struct entities *entities, const struct entity *entity)
{
	return entities->inputs[entity->run].table;
}

/** Whether @module holds the user's own code, as far as its name tells. */
bool module_is_own(const struct profile_module *module);

/** The one entity that stands for all that have been joined with @index. */
uint32_t entity_root(struct entities *entities, uint32_t index);
void entities_join(struct entities *entities, uint32_t a, uint32_t b);
