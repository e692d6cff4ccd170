// This code runs before the loader has finished, so it may call nothing outside our library.

#include "interpose/redirect.h"

#include "dynamic.h"
#include "interpose/overwrite.h"

#include <link.h>
#include <string.h>

static bool done;
static int status;

static struct wrapper *wrapper_named(const char *name, struct wrapper *list, size_t count)
{
	for (size_t low = 0, high = count; low < high;) {
		size_t middle = (low + high) / 2;
		int order = strcmp(name, list[middle].name);
		if (order == 0)
			return &list[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

/** Before glibc 2.34 the functions are spread over these libraries, and some are in two. */
static bool is_glibc(const struct dynamic *table)
{
	static const char names[][16] = {"libc.so.6", "libpthread.so.0", "libdl.so.2",
					 "librt.so.1"};
	for (size_t i = 0; table->soname && i < sizeof names / sizeof *names; i++)
		if (strcmp(table->soname, names[i]) == 0)
			return true;
	return false;
}

/** Whether @relocation, of the library with @table, holds the address of a symbol. */
static bool read_reference(const struct dynamic *table, const Elf64_Rela *relocation,
			   uintptr_t *target)
{
	// Each processor has one set of types, and the two sets do not overlap.
	uint64_t type = ELF64_R_TYPE(relocation->r_info);
	if (type != R_X86_64_64 && type != R_X86_64_GLOB_DAT && type != R_X86_64_JUMP_SLOT &&
	    type != R_AARCH64_ABS64 && type != R_AARCH64_GLOB_DAT && type != R_AARCH64_JUMP_SLOT)
		return false;
	memcpy(target, (void *)(table->bias + relocation->r_offset), sizeof *target);
	return relocation->r_addend == 0;
}

static const char *name_in(const struct dynamic *table, const Elf64_Rela *relocation)
{
	return table->strings + table->symbols[ELF64_R_SYM(relocation->r_info)].st_name;
}

#define EACH_RELOCATION(relocation, table)                                                         \
	for (size_t part = 0; part < DYNAMIC_RELOCATION_LISTS; part++)                             \
		for (const Elf64_Rela *relocation = (table)->relocations[part].begin;              \
		     relocation != (table)->relocations[part].end; relocation++)

/** Give the wrappers to the references that are bound to the functions @replaced, by wrapper. */
static void redirect_references(struct overwriter *writer, const uintptr_t replaced[],
				struct wrapper *list, size_t count)
{
	// Most references lead elsewhere, and reading their names would touch many pages.
	uintptr_t lowest = UINTPTR_MAX, highest = 0;
	for (size_t i = 0; i < count; i++) {
		lowest = replaced[i] && replaced[i] < lowest ? replaced[i] : lowest;
		highest = replaced[i] > highest ? replaced[i] : highest;
	}
	for (const struct link_map *map = _r_debug.r_map; map && highest; map = map->l_next) {
		struct dynamic table = dynamic_read(map->l_ld, map->l_addr);
		EACH_RELOCATION(relocation, &table)
		{
			uintptr_t target;
			if (!read_reference(&table, relocation, &target) || target < lowest ||
			    target > highest)
				continue;
			const struct wrapper *wrapper =
				wrapper_named(name_in(&table, relocation), list, count);
			if (wrapper && replaced[wrapper - list] == target)
				overwrite_reference(writer, table.bias + relocation->r_offset,
						    (uintptr_t)wrapper->function);
		}
	}
}

void redirect_library(struct overwriter *writer, const struct dynamic *library,
		      struct wrapper *list, size_t count)
{
	uintptr_t replaced[count];
	for (size_t i = 0; i < count; i++) {
		struct wrapper *wrapper = &list[i];
		void *function = dynamic_find(library, wrapper->name);
		replaced[i] = (uintptr_t)function;
		if (!wrapper->original)
			wrapper->original = function;
		for (uint32_t index = 0;
		     function && (index = dynamic_next_version(library, wrapper->name, index));)
			if (library->bias + library->symbols[index].st_value == replaced[i])
				overwrite_symbol(writer, library->bias, &library->symbols[index],
						 (uintptr_t)wrapper->function);
	}
	redirect_references(writer, replaced, list, count);
}

static void redirect_once(void)
{
	// A program that uses _r_debug has its own copy, which the loader fills after our turn.
	if (done || !_r_debug.r_map)
		return;
	done = true;
	struct overwriter writer = overwriter_open();
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct dynamic table = dynamic_read(map->l_ld, map->l_addr);
		if (is_glibc(&table))
			redirect_library(&writer, &table, wrappers, wrapper_count);
	}
	status = overwriter_close(&writer);
}

int redirect_status(void)
{
	redirect_once();
	return status;
}

void *redirect_original(const char *name)
{
	redirect_once();
	const struct wrapper *wrapper = wrapper_named(name, wrappers, wrapper_count);
	return wrapper ? wrapper->original : NULL;
}

/** glibc's function @name, if it has one and @target is no version of it; else 0. */
static uintptr_t displaced_function(const char *name, uintptr_t target)
{
	void *function = NULL;
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct dynamic table = dynamic_read(map->l_ld, map->l_addr);
		if (!is_glibc(&table))
			continue;
		for (uint32_t index = 0; (index = dynamic_next_version(&table, name, index));)
			if (table.bias + table.symbols[index].st_value == target)
				return 0;
		function = function ? function : dynamic_find(&table, name);
	}
	return (uintptr_t)function;
}

void redirect_own_imports(void)
{
	const struct link_map *own = dynamic_own_library();
	if (!own)
		return;
	struct dynamic table = dynamic_read(own->l_ld, own->l_addr);
	EACH_RELOCATION(relocation, &table)
	{
		uintptr_t target, function;
		if (!read_reference(&table, relocation, &target) ||
		    !(function = displaced_function(name_in(&table, relocation), target)))
			continue;
		struct overwriter writer = overwriter_open();
		overwrite_reference(&writer, table.bias + relocation->r_offset, function);
		overwriter_close(&writer);
	}
}

// The resolver of an IFUNC is the only code of ours that the loader runs while it relocates.
typedef void plain_function(void);

__attribute__((used)) static plain_function *resolve_redirect(void)
{
	redirect_once();
	return redirect_once;
}

plain_function redirect_early __attribute__((ifunc("resolve_redirect"), visibility("hidden")));

__attribute__((constructor(101))) static void redirect_at_the_latest(void)
{
	redirect_early();
}
