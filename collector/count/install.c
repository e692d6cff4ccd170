#include "count/counter.h"
#include "sigsafe/elf_notes.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEARCH_STEP (1ul << 20)

struct installed installed[COUNT_MAX_MODULES];

struct scan {
	bool is_first;
	bool may_run;
	unsigned long long loads; // the loader's count, as of the last scan
	bool seen[COUNT_MAX_MODULES];
};

/** Write the start of @object's build id in hexadecimal. It stays empty if there is none. */
static void format_build_id(const struct dl_phdr_info *object, char *hex, size_t size)
{
	const uint8_t *id = NULL;
	size_t id_size = 0;
	for (const ElfW(Phdr) *segment = object->dlpi_phdr;
	     !id_size && segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
		if (segment->p_type == PT_NOTE)
			id_size = elf_notes_build_id(
				segment, (const uint8_t *)(object->dlpi_addr + segment->p_vaddr),
				segment->p_filesz, &id);
	*hex = '\0';
	for (size_t i = 0; i < id_size && 2 * i + 2 < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", id[i]);
}

static bool has_build_id(const struct count_module *module, const char *build_id)
{
	return *module->build_id &&
	       strncmp(module->build_id, build_id, strlen(module->build_id)) == 0;
}

int install_identify(const struct count_plan *header, const struct dl_phdr_info *object,
		     bool *is_same_build)
{
	char build_id[sizeof header->modules->build_id], path[PATH_MAX];
	format_build_id(object, build_id, sizeof build_id);
	int found = -1, matches = 0;
	for (uint32_t i = 0; i < header->module_count; i++)
		if (has_build_id(&header->modules[i], build_id) && !matches++)
			found = (int)i;
	// Copies of one file have one build id, so only their names can tell them apart.
	*is_same_build = matches == 1;
	const char *name = *object->dlpi_name ? object->dlpi_name : "/proc/self/exe";
	struct stat file;
	if (*is_same_build || !strchr(name, '/') || !realpath(name, path) || stat(path, &file) < 0)
		return found;
	for (uint32_t i = 0; !*is_same_build && i < header->module_count; i++) {
		const struct count_module *module = &header->modules[i];
		if (strcmp(module->name, strrchr(path, '/') + 1) != 0)
			continue;
		found = (int)i;
		*is_same_build = *build_id || *module->build_id
					 ? has_build_id(module, build_id)
					 : module->file_size == (uint64_t)file.st_size &&
						   module->modified_s == (uint64_t)file.st_mtime;
	}
	return found;
}

static uint8_t *map_within(uintptr_t hint, size_t size, uintptr_t low, uintptr_t high)
{
	uint8_t *code = mmap((void *)hint, size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		return NULL;
	if ((uintptr_t)code >= low && (uintptr_t)code + size <= high)
		return code;
	munmap(code, size);
	return NULL;
}

static void find_extent(const struct dl_phdr_info *object, struct installed *own)
{
	own->start = UINTPTR_MAX;
	for (const ElfW(Phdr) *segment = object->dlpi_phdr;
	     segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
		uintptr_t address = object->dlpi_addr + segment->p_vaddr;
		if (segment->p_type == PT_LOAD && address < own->start)
			own->start = address;
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			own->end = address + segment->p_memsz;
	}
}

/** Map @size bytes from which all of @object's file can be reached, and which it can reach. */
static uint8_t *map_near(const struct dl_phdr_info *object, const struct installed *own,
			 size_t size)
{
	const uintptr_t lowest = 1 << 16, reach = count_arch.reach, start = own->start,
			end = own->end;
	uintptr_t low = end > reach + lowest ? end - reach : lowest, high = start + reach;
	uint8_t *code = NULL;
	for (uintptr_t top = start; !code && top >= low + size;
	     top -= top < SEARCH_STEP ? top : SEARCH_STEP)
		code = map_within((top - size) & ~(lowest - 1), size, low, high);
	// Above a program lies its heap, so go as far away as can be. Above a library lies the
	// stack.
	for (uintptr_t top = high; !code && !*object->dlpi_name && top > end + size;
	     top -= SEARCH_STEP)
		code = map_within((top - size) & ~(lowest - 1), size, low, high);
	return code;
}

static enum count_status map_copies(const struct count_module *module,
				    const struct dl_phdr_info *object, struct installed *own)
{
	if (own->code && own->bias == object->dlpi_addr)
		return COUNT_INSTALLED;
	uint8_t *old = own->code;
	__atomic_store_n(&own->code, NULL, __ATOMIC_RELEASE);
	size_t size = module->code.count;
	if (old) {
		munmap(old, size);
		puns_unmap_stubs(module, own);
	}
	find_extent(object, own);
	uint8_t *code = map_near(object, own, size);
	if (!code)
		return COUNT_NO_ROOM;
	memcpy(code, PLAN_ARRAY(module->code), size);
	bool reaches = true;
	const struct count_fixup *fixup = PLAN_ARRAY(module->fixups);
	for (uint64_t i = 0; i < module->fixups.count; i++, fixup++)
		reaches &= count_fix(
			code + fixup->offset, fixup->kind, (uintptr_t)code + fixup->offset,
			fixup->kind == COUNT_FIXUP_TLS ? count_arch_pointer_offset()
						       : object->dlpi_addr + fixup->target);
	__builtin___clear_cache((char *)code, (char *)code + size);
	if (!reaches || mprotect(code, size, PROT_READ | PROT_EXEC) < 0) {
		munmap(code, size);
		return reaches ? COUNT_NOT_WRITABLE : COUNT_NO_ROOM;
	}
	own->bias = object->dlpi_addr;
	__atomic_store_n(&own->code, code, __ATOMIC_RELEASE);
	puns_map_stubs(module, own);
	return COUNT_INSTALLED;
}

/** Let @object's code be written, or no longer. It may be running, since libc is counted too. */
static bool allow_writing(const struct dl_phdr_info *object, bool allow)
{
	uintptr_t page = getauxval(AT_PAGESZ);
	bool succeeded = true;
	for (const ElfW(Phdr) *segment = object->dlpi_phdr;
	     segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
		uintptr_t address = object->dlpi_addr + segment->p_vaddr;
		int write = allow || segment->p_flags & PF_W ? PROT_WRITE : 0;
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			succeeded &= mprotect((void *)(address & -page),
					      address % page + segment->p_memsz,
					      PROT_READ | PROT_EXEC | write) == 0;
	}
	return succeeded;
}

static void encode_patch(const struct count_patch *patch, const struct installed *own,
			 uint8_t bytes[COUNT_PATCH_SIZE])
{
	count_arch_encode(patch, own->bias + patch->address, (uintptr_t)own->code + patch->target,
			  bytes);
}

void install_write(uintptr_t address, const uint8_t *bytes, size_t size)
{
	// The loop must not become a call of memcpy(), which may be the very code being patched.
	volatile uint8_t *site = (uint8_t *)address;
	for (size_t i = 0; i < size; i++)
		site[i] = bytes[i];
	__builtin___clear_cache((char *)address, (char *)address + size);
}

bool install_has_patch(const struct installed *own, const struct count_patch *patch)
{
	uint8_t bytes[COUNT_PATCH_SIZE] = {0};
	encode_patch(patch, own, bytes);
	return memcmp((const void *)(own->bias + patch->address), bytes, patch->size) == 0;
}

static bool is_patched(const struct count_module *module, const struct dl_phdr_info *object,
		       const struct installed *own)
{
	if (!own->code || own->bias != object->dlpi_addr)
		return false;
	const struct count_pun *pun = PLAN_ARRAY(module->puns);
	if (!module->patches.count)
		return memcmp((const void *)(own->bias + pun->address), pun->jump, pun->size) == 0;
	return install_has_patch(own, PLAN_ARRAY(module->patches));
}

static enum count_status install(const struct count_module *module,
				 const struct dl_phdr_info *object, struct installed *own)
{
	const struct count_patch *patches = PLAN_ARRAY(module->patches);
	const struct count_patch *end = patches + module->patches.count;
	for (const struct count_patch *patch = patches; patch < end; patch++)
		if (memcmp((const void *)(object->dlpi_addr + patch->address), patch->original,
			   patch->size) != 0)
			return COUNT_CODE_DIFFERS;
	enum count_status status = map_copies(module, object, own);
	if (status != COUNT_INSTALLED)
		return status;
	bool is_writable = allow_writing(object, true);
	// Until all patches are written, nothing here may call into the module. It could be libc.
	for (const struct count_patch *patch = patches; is_writable && patch < end; patch++) {
		uint8_t bytes[COUNT_PATCH_SIZE] = {0};
		encode_patch(patch, own, bytes);
		install_write(own->bias + patch->address, bytes, patch->size);
	}
	if (is_writable)
		puns_install(module, own);
	allow_writing(object, false);
	return is_writable ? COUNT_INSTALLED : COUNT_NOT_WRITABLE;
}

/** Whether nothing of @object can have run yet. */
static bool is_in_time(const struct scan *scan, const struct count_module *module,
		       const struct dl_phdr_info *object)
{
	bool is_library = *object->dlpi_name;
	return !scan->may_run && (scan->is_first || module->has_hook) &&
	       (!is_library || counter_sees_libraries());
}

static int visit(struct dl_phdr_info *object, size_t size, void *argument)
{
	struct scan *scan = argument;
	bool is_same_build;
	int index = install_identify(plan, object, &is_same_build);
	if (index < 0)
		return 0;
	const struct count_module *module = &plan->modules[index];
	struct installed *own = &installed[index];
	enum count_status status = COUNT_INSTALLED;
	if (!is_same_build)
		status = COUNT_OTHER_BUILD;
	else if (!(module->patches.count || module->puns.count) || is_patched(module, object, own))
		status = COUNT_INSTALLED;
	// One set of copies cannot serve a module that is loaded twice.
	else if (scan->seen[index] || own->has_failed || !is_in_time(scan, module, object))
		status = COUNT_TOO_LATE;
	else
		status = install(module, object, own);
	scan->seen[index] |= is_same_build;
	own->has_failed |= is_same_build && status != COUNT_INSTALLED;
	pool_note_status(index, status);
	return 0;
}

static int count_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
	*(unsigned long long *)loads = object->dlpi_adds;
	return 1;
}

void install_new_modules(bool may_run)
{
	static unsigned long long known_loads;
	struct scan scan = {.is_first = !known_loads, .may_run = may_run};
	uint64_t *counters = pool_pause();
	dl_iterate_phdr(count_loads, &scan.loads);
	if (scan.loads != known_loads)
		dl_iterate_phdr(visit, &scan);
	known_loads = scan.loads;
	pool_resume(counters);
}
