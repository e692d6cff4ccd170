// Reading the dynamic section of a library in memory, without the loader and its lock.
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>

#define DYNAMIC_RELOCATION_LISTS 2

struct dynamic {
	uintptr_t bias;
	const Elf64_Sym *symbols;
	const char *strings;
	const Elf64_Half *versions;
	const uint32_t *gnu_hash;
	const uint32_t *sysv_hash;
	const char *soname; // or NULL
	// The PLT's relocations, and the others without the relative ones at their start.
	struct dynamic_relocations {
		const Elf64_Rela *begin, *end;
	} relocations[DYNAMIC_RELOCATION_LISTS];
};

/** The loader's entry for the library that holds this code. */
const struct link_map *dynamic_own_library(void);

struct dynamic dynamic_read(const Elf64_Dyn *entries, uintptr_t bias);

/** The default version of the function @name, if this library defines it; else NULL. */
void *dynamic_find(const struct dynamic *table, const char *name);

/** The index of the next symbol after @previous, at first 0, that defines @name; or 0. */
uint32_t dynamic_next_version(const struct dynamic *table, const char *name, uint32_t previous);

/** Whether this file calls a function of another whose name starts with @prefix. */
bool dynamic_imports(const struct dynamic *table, const char *prefix);
