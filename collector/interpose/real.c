#include "interpose/real.h"

#include "dynamic.h"
#include "interpose/redirect.h"

#include <link.h>

#define REAL_NAME(name) #name,
static const char *const names[] = {REAL_FUNCTIONS(REAL_NAME)};

static void *_Atomic addresses[REAL_COUNT];

/** The first definition of @name after the library *@map, which is moved on to its library. */
static void *find_after(const struct link_map **map, const char *name)
{
	while (*map && (*map = (*map)->l_next)) {
		struct dynamic table = dynamic_read((*map)->l_ld, (*map)->l_addr);
		void *address = dynamic_find(&table, name);
		if (address)
			return address;
	}
	return NULL;
}

void *real_find(const char *name)
{
	const struct link_map *map = dynamic_own_library();
	return find_after(&map, name);
}

// A program that has no libdl has loaded no plugin, so the collector need not link it.
#define LOADER(function) ((__typeof__(function) *)real_find(#function))

/** Search as the loader does for code at @caller: the global scope, then its own dependencies. */
static void *ask_loader(const char *name, const void *caller)
{
	if (!LOADER(dlsym) || !LOADER(dladdr) || !LOADER(dlopen) || !REAL(dlclose))
		return NULL;
	void *address = LOADER(dlsym)(RTLD_NEXT, name);
	Dl_info info;
	if (address || !LOADER(dladdr)(caller, &info))
		return address;
	void *library = LOADER(dlopen)(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (!library)
		return NULL;
	address = LOADER(dlsym)(library, name);
	REAL(dlclose)(library);
	// The program's own handle gives our wrapper again.
	const struct link_map *own = dynamic_own_library();
	struct dynamic table = dynamic_read(own->l_ld, own->l_addr);
	return address == dynamic_find(&table, name) ? NULL : address;
}

void *real_find_for(const char *name, const void *caller)
{
	const struct link_map *map = dynamic_own_library();
	void *first = find_after(&map, name);
	void *chosen = find_after(&map, name) ? ask_loader(name, caller) : NULL;
	return chosen ? chosen : first;
}

void *real_address(enum real_function function)
{
	if (!addresses[function])
		addresses[function] = redirect_original(names[function]);
	return addresses[function];
}
