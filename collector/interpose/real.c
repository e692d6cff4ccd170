#include "interpose/real.h"

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>

#define REAL_NAME(name) #name,
static const char *const names[] = {REAL_FUNCTIONS(REAL_NAME)};

static void *_Atomic addresses[REAL_COUNT];
static atomic_bool all_resolved;

struct symbol_table {
	const Elf64_Sym *symbols;
	const char *strings;
	const Elf64_Half *versions;
	const uint32_t *gnu_hash;
	const uint32_t *sysv_hash;
};

static struct symbol_table table_of(const struct link_map *map)
{
	struct symbol_table table = {0};
	for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		// The loader relocates these entries, unless the section is read-only.
		uintptr_t address = entry->d_un.d_ptr;
		const void *target =
			(void *)(address < map->l_addr ? address + map->l_addr : address);
		if (entry->d_tag == DT_SYMTAB)
			table.symbols = target;
		else if (entry->d_tag == DT_STRTAB)
			table.strings = target;
		else if (entry->d_tag == DT_VERSYM)
			table.versions = target;
		else if (entry->d_tag == DT_GNU_HASH)
			table.gnu_hash = target;
		else if (entry->d_tag == DT_HASH)
			table.sysv_hash = target;
	}
	return table;
}

static bool defines(const struct symbol_table *table, uint32_t index, const char *name)
{
	const Elf64_Half hidden_version = 0x8000;
	const Elf64_Sym *symbol = &table->symbols[index];
	if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
	    (table->versions && (table->versions[index] & hidden_version)))
		return false;
	// Not strcmp(), which a sanitizer may intercept before it is ready to.
	const char *other = table->strings + symbol->st_name;
	for (; *name && *name == *other; name++)
		other++;
	return *name == *other;
}

/** The index of @name's default version, or 0. */
static uint32_t find(const struct symbol_table *table, const char *name)
{
	if (!table->gnu_hash) {
		for (uint32_t index = 1; table->sysv_hash && index < table->sysv_hash[1]; index++)
			if (defines(table, index, name))
				return index;
		return 0;
	}

	uint32_t hash = 5381;
	for (const char *c = name; *c; c++)
		hash = hash * 33 + (unsigned char)*c;
	uint32_t bucket_count = table->gnu_hash[0];
	uint32_t first_hashed = table->gnu_hash[1];
	const uint32_t *buckets = table->gnu_hash + 4 + 2 * (size_t)table->gnu_hash[2];
	const uint32_t *chain = buckets + bucket_count;
	for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
		if ((chain[index - first_hashed] | 1) == (hash | 1) && defines(table, index, name))
			return index;
		if (chain[index - first_hashed] & 1)
			break;
	}
	return 0;
}

void *real_find(const char *name)
{
	const struct link_map *map = _r_debug.r_map;
	while (map && map->l_ld != _DYNAMIC)
		map = map->l_next;
	while (map && (map = map->l_next)) {
		struct symbol_table table = table_of(map);
		uint32_t index = find(&table, name);
		if (index)
			return (void *)(map->l_addr + table.symbols[index].st_value);
	}
	return NULL;
}

void *real_address(enum real_function function)
{
	if (!addresses[function] && !all_resolved)
		addresses[function] = real_find(names[function]);
	return addresses[function];
}

void real_resolve_all(void)
{
	for (int function = 0; function < REAL_COUNT; function++)
		real_address(function);
	all_resolved = true;
}
