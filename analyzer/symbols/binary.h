// An ELF file that was mapped during the run, opened with whatever debug data belongs to it.
// Addresses are those of the file itself.
#pragma once

#include "profile/profile.h"

#include <elfutils/libdwfl.h>

/** A file as it was during the run. */
struct mapped_file {
	enum module_kind kind;
	const char *path;
	const char *kept_path; // where the run has a copy, if it has one
	const char *build_id;  // hexadecimal, and cut if it is very long; empty without one
	const char *mark;      // the build id, or else the size and modification time
	uint64_t file_size;
	uint64_t modified_ns;
	bool is_collector;
};

struct binary {
	Dwfl *session;
	Dwfl_Module *module;
	Elf *elf;
	uint64_t bias; // libdwfl's addresses minus the file's
	int machine;
};

/** Open the file that was mapped, or the run's copy. False if neither matches @recorded. */
bool binary_init(struct binary *binary, const struct mapped_file *recorded);
void binary_fini(struct binary *binary);

/** Whether the file at @path is an ELF file, and whether it is the one that was @recorded. */
bool binary_is_elf(const char *path);
bool binary_is_recorded(const char *path, const struct mapped_file *recorded);

/** When it was built. Either path may hold a later copy or build, so the earlier is used. */
uint64_t binary_built_ns(const struct mapped_file *recorded);

/** The EM_ number of the machine that this program runs on. */
int binary_native_machine(void);

/** Whether @binary has an undefined dynamic symbol @name. */
bool binary_imports(const struct binary *binary, const char *name);

/** Whether the loader has to write to @binary's code. */
bool binary_relocates_code(const struct binary *binary);

struct section {
	const char *name;
	GElf_Shdr header;
	Elf_Data *data; // NULL if the file holds none
	Elf_Scn *handle;
};

/** Step through the sections, from a zeroed @section. */
bool binary_next_section(const struct binary *binary, struct section *section);

/** The @size bytes that are loaded at @address, or NULL. */
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, uint64_t size);

/** What the compilers wrote in .comment, a line each. The caller frees it. */
char *binary_comment(const struct binary *binary);

struct range {
	uint64_t start;
	uint64_t end;
};

/**
 * The last of @count @items that starts at or before @address, or NULL. Each item begins with a
 * struct range, and the items are sorted.
 */
void *range_before(const void *items, size_t count, size_t item_size, uint64_t address);

/** The item of a sorted array that holds @address, or NULL. */
#define RANGE_FIND(array, address)                                                                 \
	({                                                                                         \
		__typeof__((array)->items) nearest = range_before(                                 \
			(array)->items, (array)->count, sizeof *(array)->items, address);          \
		nearest && (address) < ((const struct range *)nearest)->end ? nearest : NULL;      \
	})

/** A qsort() comparison for items that begin with a struct range. */
int range_compare(const void *a, const void *b);

typedef ARRAY(struct range) range_list;

/** The bounds of every function that has an entry in the unwind table, sorted. */
void binary_unwind_ranges(const struct binary *binary, range_list *ranges);

/** The bounds of the segments that hold code. */
void binary_code_ranges(const struct binary *binary, range_list *ranges);
