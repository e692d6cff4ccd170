#include "sigsafe/modules.h"

#include "sigsafe/elf_file.h"
#include "sigsafe/elf_image.h"
#include "sigsafe/keep.h"
#include "sigsafe/maps.h"
#include "sigsafe/sys.h"

#include <limits.h>
#include <string.h>

#define CAPACITY (RAW_MAX_MODULES - RAW_MODULE_FIRST)
#define PATH_STORAGE (1u << 20)
#define MAX_GENERATED 64

// After a scan that finds nothing, handlers make no other for this many times its duration.
#define FRUITLESS_BACKOFF 200

static struct module *table;
static atomic_uint count;
static atomic_uint generations[2] = {1, 1}; // by from_start
atomic_uint modules_generation;
static char *paths;
static size_t paths_used;
static _Atomic uint64_t next_scan_ns;

// These ranges are executable but belong to no ELF file. They can be unmapped without notice, so
// the list expires.
static struct {
	_Atomic uintptr_t start;
	_Atomic uintptr_t end;
} generated[MAX_GENERATED];
static atomic_uint generated_count;
static _Atomic uint64_t generated_expiry_ns;

static bool holds(const struct module *module, uintptr_t address)
{
	return address >= module->layout.code_start && address < module->layout.code_end &&
	       (module->permanent || module->generation == generations[module->from_start]);
}

struct module *modules_find(struct module_cache *cache, uintptr_t address)
{
	const unsigned slots = sizeof cache->recent / sizeof(struct module *);
	for (unsigned i = 0; i < slots && cache->recent[i]; i++)
		if (holds(cache->recent[i], address))
			return cache->recent[i];
	for (unsigned i = 0, known = count; i < known; i++)
		if (holds(&table[i], address))
			return cache->recent[cache->next++ % slots] = &table[i];
	return NULL;
}

struct scan {
	unsigned generations[2];
	unsigned generated_count;
	uint64_t seen[RAW_MAX_MODULES / 64];
	struct mapping header; // the last one that shows the start of a file
	struct mapping moved;  // executable memory of no known file, since the last file's mapping
};

static void see(struct scan *scan, struct module *module)
{
	size_t index = (size_t)(module - table);
	scan->seen[index / 64] |= 1ull << index % 64;
	module->generation = scan->generations[module->from_start];
}

static struct module *append(const struct module *candidate, const struct mapping *mapping)
{
	size_t path_size = strlen(mapping->path) + 1;
	if (count == CAPACITY || paths_used + path_size > PATH_STORAGE)
		return NULL;
	struct module *module = &table[count];
	memcpy(module, candidate, sizeof *module);
	module->number = RAW_MODULE_FIRST + count;
	module->identity.path = memcpy(paths + paths_used, mapping->path, path_size);
	paths_used += path_size;
	module->deleted = mapping->deleted;
	if (!mapping->deleted)
		keep_by_link(module);
	count++;
	return module;
}

static bool same_module(const struct module *a, const struct module *b)
{
	return a->layout.bias == b->layout.bias && a->inode == b->inode &&
	       memcmp(a->identity.build_id, b->identity.build_id, RAW_MAX_BUILD_ID) == 0 &&
	       a->identity.modified_ns == b->identity.modified_ns;
}

/** The module for the file of @mapping, whose ELF header is at @header. */
static struct module *identify(uintptr_t header, const struct mapping *mapping, bool vdso)
{
	struct module candidate = {.inode = mapping->inode};
	candidate.identity.flags = vdso ? RAW_MODULE_VDSO : 0;
	if (!elf_image_read(header, mapping, &candidate.layout, &candidate.identity))
		return NULL;
	if (!candidate.identity.build_id_size && !mapping->deleted)
		keep_identify(mapping->path, &candidate.identity);

	for (unsigned i = 0; i < count; i++)
		if (same_module(&table[i], &candidate))
			return &table[i];
	return append(&candidate, mapping);
}

/** The module that @mapping, which is executable, belongs to. */
static struct module *module_of(const struct mapping *mapping, const struct scan *scan)
{
	for (unsigned i = 0; i < count; i++) {
		struct module *module = &table[i];
		// A library that was there from the start cannot have made way for other code.
		bool moved = (!mapping->inode || mapping->deleted) && module->from_start;
		if (((module->inode == mapping->inode && mapping->inode) || moved) &&
		    (holds(module, mapping->start) || holds(module, mapping->end - 1) ||
		     (holds(module, module->layout.code_start) &&
		      module->layout.code_start - mapping->start < mapping->end - mapping->start)))
			return module;
	}

	bool vdso = strcmp(mapping->path, "[vdso]") == 0;
	if (!vdso && (!mapping->inode || scan->header.inode != mapping->inode))
		return NULL;
	return identify(scan->header.start, mapping, vdso);
}

/**
 * The module whose code lies in scan->moved, given the @next mapping of a file. Huge-page tools
 * copy a file's code to other memory at the same address, and leave its data in place after it.
 */
static struct module *module_of_moved(const struct mapping *next, const struct scan *scan)
{
	// The file's header is before its code, or was part of the code and moved with it.
	const struct mapping *moved = &scan->moved;
	uintptr_t header = scan->header.inode == next->inode && scan->header.start < moved->start
				   ? scan->header.start
				   : moved->start;
	struct mapping start = *next;
	start.start = header;
	start.offset = 0;
	start.executable = false;
	struct module_layout layout = {0};
	struct module_identity identity = {0};
	if (!elf_image_read(header, &start, &layout, &identity) ||
	    layout.code_start >= moved->end || layout.code_end <= moved->start)
		return NULL;
	if (header != moved->start || moved->inode == next->inode ||
	    elf_file_is_at(next->path, header))
		return identify(header, &start, false);

	// An executable may have had its data moved too, which leaves no mapping of its file.
	static char program[PATH_MAX];
	long length =
		SYS(readlinkat, AT_FDCWD, "/proc/thread-self/exe", program, sizeof program - 1);
	program[length > 0 ? length : 0] = '\0';
	start = (struct mapping){.start = header, .path = program};
	return elf_file_is_at(program, header) ? identify(header, &start, false) : NULL;
}

static void note_generated(struct scan *scan)
{
	if (scan->moved.end && scan->generated_count < MAX_GENERATED) {
		generated[scan->generated_count].start = scan->moved.start;
		generated[scan->generated_count++].end = scan->moved.end;
	}
	scan->moved.end = 0;
}

static void visit(const struct mapping *mapping, void *argument)
{
	struct scan *scan = argument;
	bool follows_moved =
		scan->moved.end && mapping->inode && (!mapping->executable || !mapping->deleted);
	struct module *module = follows_moved ? module_of_moved(mapping, scan) : NULL;
	if (module) {
		see(scan, module);
		scan->moved.end = 0;
	} else if (follows_moved) {
		note_generated(scan);
	}
	// Huge pages show as a deleted file. Such a file's code is identified like moved code, by
	// the data that follows it, unless the file's own header came before.
	bool is_copy =
		mapping->deleted && mapping->executable && mapping->inode != scan->header.inode;
	if (mapping->offset == 0 && mapping->readable && !is_copy &&
	    (mapping->inode || mapping->path[0] == '['))
		scan->header = *mapping;
	if (!mapping->executable)
		return;
	if ((module = module_of(mapping, scan))) {
		see(scan, module);
	} else if (scan->moved.end == mapping->start) {
		scan->moved.end = mapping->end;
	} else {
		note_generated(scan);
		scan->moved = *mapping;
	}
}

static bool scan_mappings(void)
{
	struct scan scan = {.generations = {generations[false], generations[true]}};
	generated_count = 0;
	if (!maps_read(visit, &scan))
		return false;
	note_generated(&scan);
	generated_count = scan.generated_count;
	// libc unloads its character converters without going through dlclose().
	for (unsigned i = 0; i < count; i++)
		if (!(scan.seen[i / 64] >> i % 64 & 1))
			table[i].generation = 0;
	return true;
}

static bool is_generated(uintptr_t address)
{
	for (unsigned i = 0; i < generated_count; i++)
		if (address >= generated[i].start && address < generated[i].end)
			return true;
	return false;
}

bool modules_resolve(struct module_cache *cache, uintptr_t address, enum patience patience,
		     struct module **found)
{
	if ((*found = modules_find(cache, address)))
		return true;
	uint64_t start_ns = sys_now_ns();
	if (start_ns < generated_expiry_ns && is_generated(address))
		return true;
	if ((patience == IMPATIENT && start_ns < next_scan_ns) || !io_lock_acquire(patience))
		return patience == PATIENT;

	// The scan is timed by the CPU clock, or one preemption would put scans off for seconds.
	uint64_t cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	scan_mappings();
	uint64_t backoff_ns = FRUITLESS_BACKOFF * (sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
	*found = modules_find(cache, address);
	generated_expiry_ns = start_ns + backoff_ns;
	next_scan_ns = *found || is_generated(address) ? 0 : start_ns + backoff_ns;
	io_lock_release();
	return true;
}

bool modules_init(const uintptr_t *permanent, size_t permanent_count)
{
	table = sys_allocate(CAPACITY * sizeof *table);
	paths = sys_allocate(PATH_STORAGE);
	if (!table || !paths || !scan_mappings())
		return false;
	for (unsigned i = 0; i < count; i++)
		for (size_t j = 0; j < permanent_count; j++)
			table[i].permanent |= holds(&table[i], permanent[j]);
	return true;
}

void modules_note_loaded(uintptr_t bias)
{
	for (unsigned i = 0; i < count; i++)
		table[i].from_start |= table[i].layout.bias == bias;
}

void modules_next_generation(bool from_start)
{
	modules_generation++;
	generations[false]++;
	generations[true] += from_start;
	next_scan_ns = 0;
}

struct module *modules_next(struct module *previous)
{
	struct module *next = previous ? previous + 1 : table;
	return next < table + count ? next : NULL;
}

struct module *modules_next_unwritten(struct module *previous)
{
	struct module *module = previous;
	while ((module = modules_next(module)) && (module->written || !module->used))
		;
	if (module)
		module->written = true;
	return module;
}

void modules_forget_written(void)
{
	for (unsigned i = 0; i < count; i++)
		table[i].written = false;
}
