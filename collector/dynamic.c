#include "dynamic.h"

#include <link.h>
#include <string.h>

const struct link_map *dynamic_own_library(void)
{
	const struct link_map *map = _r_debug.r_map;
	while (map && map->l_ld != _DYNAMIC)
		map = map->l_next;
	return map;
}

static struct dynamic_relocations relocations_of(const Elf64_Rela *list, size_t size,
						 size_t skipped)
{
	size_t count = size / sizeof *list;
	return list && skipped < count ? (struct dynamic_relocations){list + skipped, list + count}
				       : (struct dynamic_relocations){0};
}

struct dynamic dynamic_read(const Elf64_Dyn *entries, uintptr_t bias)
{
	struct dynamic table = {.bias = bias};
	const Elf64_Rela *plt = NULL, *others = NULL;
	size_t plt_size = 0, others_size = 0, relative_count = 0, soname = 0;
	for (const Elf64_Dyn *entry = entries; entry && entry->d_tag != DT_NULL; entry++) {
		// The loader relocates these entries, unless the section is read-only.
		uintptr_t address = entry->d_un.d_ptr;
		const void *target = (void *)(address < bias ? address + bias : address);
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
		else if (entry->d_tag == DT_SONAME)
			soname = entry->d_un.d_val;
		else if (entry->d_tag == DT_JMPREL)
			plt = target;
		else if (entry->d_tag == DT_PLTRELSZ)
			plt_size = entry->d_un.d_val;
		else if (entry->d_tag == DT_RELA)
			others = target;
		else if (entry->d_tag == DT_RELASZ)
			others_size = entry->d_un.d_val;
		else if (entry->d_tag == DT_RELACOUNT)
			relative_count = entry->d_un.d_val;
	}
	table.soname = table.strings && soname ? table.strings + soname : NULL;
	table.relocations[0] = relocations_of(plt, plt_size, 0);
	table.relocations[1] = relocations_of(others, others_size, relative_count);
	return table;
}

static bool defines(const struct dynamic *table, uint32_t index, const char *name)
{
	const Elf64_Sym *symbol = &table->symbols[index];
	return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
	       strcmp(table->strings + symbol->st_name, name) == 0;
}

uint32_t dynamic_next_version(const struct dynamic *table, const char *name, uint32_t previous)
{
	if (!table->symbols || !table->strings)
		return 0;
	if (!table->gnu_hash) {
		for (uint32_t index = previous + 1; table->sysv_hash && index < table->sysv_hash[1];
		     index++)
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
		if (index > previous && (chain[index - first_hashed] | 1) == (hash | 1) &&
		    defines(table, index, name))
			return index;
		if (chain[index - first_hashed] & 1)
			break;
	}
	return 0;
}

void *dynamic_find(const struct dynamic *table, const char *name)
{
	const Elf64_Half hidden_version = 0x8000;
	for (uint32_t index = 0; (index = dynamic_next_version(table, name, index));)
		if (!table->versions || !(table->versions[index] & hidden_version))
			return (void *)(table->bias + table->symbols[index].st_value);
	return NULL;
}

bool dynamic_imports(const struct dynamic *table, const char *prefix)
{
	// The imports come before the symbols that GNU's table hashes, but for those whose address
	// the program takes.
	uint32_t count = table->sysv_hash  ? table->sysv_hash[1]
			 : table->gnu_hash ? table->gnu_hash[1]
					   : 0;
	for (uint32_t index = 1; table->symbols && table->strings && index < count; index++)
		if (table->symbols[index].st_shndx == SHN_UNDEF &&
		    strncmp(table->strings + table->symbols[index].st_name, prefix,
			    strlen(prefix)) == 0)
			return true;
	return false;
}
