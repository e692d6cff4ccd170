#include "interpose/real.h"

#include "dynamic.h"
#include "interpose/redirect.h"

#include <link.h>

#define REAL_NAME(name) #name,
static const char *const names[] = {REAL_FUNCTIONS(REAL_NAME)};

static void *_Atomic addresses[REAL_COUNT];

void *real_find(const char *name)
{
	for (const struct link_map *map = dynamic_own_library(); map && (map = map->l_next);) {
		struct dynamic table = dynamic_read(map->l_ld, map->l_addr);
		void *address = dynamic_find(&table, name);
		if (address)
			return address;
	}
	return NULL;
}

void *real_address(enum real_function function)
{
	if (!addresses[function])
		addresses[function] = redirect_original(names[function]);
	return addresses[function];
}
