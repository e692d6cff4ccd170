#include "libunwind_loader.h"

#include "dynamic.h"
#include "sigsafe/imports.h"
#include "sigsafe/text.h"
#include "sigsafe/unwind_rules.h"

#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

#define UNWINDER_NAME "libunwind-" UNWINDER_ARCH ".so.8"
#define MAX_SEGMENTS 32

// These are the tags of packed relative relocations, which glibc 2.28's headers lack.
#define TAG_RELR_SIZE 35
#define TAG_RELR 36

struct image {
	uintptr_t bias;
	const Elf64_Dyn *entries;
	struct dynamic table;
};

static bool map_segment(long fd, const Elf64_Phdr *segment, uintptr_t bias)
{
	int protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
			 (segment->p_flags & PF_X ? PROT_EXEC : 0);
	size_t lead = segment->p_vaddr & (sys_page_size - 1);
	uintptr_t start = bias + segment->p_vaddr;
	// Data is read into the zeroed memory that is already there.
	if (protection & PROT_WRITE)
		return SYS(pread64, fd, start, segment->p_filesz, segment->p_offset) ==
		       (long)segment->p_filesz;
	return SYS(mmap, start - lead, lead + segment->p_filesz, protection,
		   MAP_PRIVATE | MAP_FIXED, fd, segment->p_offset - lead) >= 0;
}

static bool map_file(long fd, struct image *image)
{
	Elf64_Ehdr header = {0};
	static Elf64_Phdr segments[MAX_SEGMENTS];
	if (SYS(pread64, fd, &header, sizeof header, 0) != sizeof header ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
	    header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_phnum > MAX_SEGMENTS)
		return false;
	const Elf64_Phdr *end = segments + header.e_phnum;
	long table_size = header.e_phnum * (long)sizeof *segments;
	if (SYS(pread64, fd, segments, table_size, header.e_phoff) != table_size)
		return false;

	size_t size = 0;
	for (const Elf64_Phdr *segment = segments; segment < end; segment++)
		if (segment->p_type == PT_LOAD)
			size = segment->p_vaddr + segment->p_memsz;
	if (!(image->bias = (uintptr_t)sys_allocate(size)))
		return false;
	for (const Elf64_Phdr *segment = segments; segment < end; segment++) {
		if (segment->p_type == PT_LOAD && !map_segment(fd, segment, image->bias))
			return false;
		if (segment->p_type == PT_DYNAMIC)
			image->entries = (const Elf64_Dyn *)(image->bias + segment->p_vaddr);
	}
	image->table = dynamic_read(image->entries, image->bias);
	return image->entries && image->table.symbols && image->table.strings;
}

static uint64_t entry_value(const struct image *image, int64_t tag)
{
	const Elf64_Dyn *entry = image->entries;
	while (entry->d_tag != DT_NULL && entry->d_tag != tag)
		entry++;
	return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static bool relocate(const struct image *image, const Elf64_Rela *relocation)
{
	const Elf64_Sym *symbol = &image->table.symbols[ELF64_R_SYM(relocation->r_info)];
	uintptr_t *place = (uintptr_t *)(image->bias + relocation->r_offset);
	switch (ELF64_R_TYPE(relocation->r_info)) {
	case R_X86_64_RELATIVE:
	case R_AARCH64_RELATIVE:
		*place = image->bias;
		break;
	case R_X86_64_64:
	case R_X86_64_GLOB_DAT:
	case R_X86_64_JUMP_SLOT:
	case R_AARCH64_ABS64:
	case R_AARCH64_GLOB_DAT:
	case R_AARCH64_JUMP_SLOT:
		*place = symbol->st_shndx != SHN_UNDEF
				 ? image->bias + symbol->st_value
				 : (uintptr_t)import_address(image->table.strings + symbol->st_name,
							     ELF64_ST_BIND(symbol->st_info) ==
								     STB_WEAK);
		break;
	// Thread-local variables serve only the caches that we turn off.
	case R_X86_64_DTPMOD64:
	case R_X86_64_DTPOFF64:
	case R_X86_64_TLSDESC:
	case R_AARCH64_TLSDESC:
	case R_X86_64_NONE:
		return true;
	default:
		return false;
	}
	*place += (uintptr_t)relocation->r_addend;
	return true;
}

static bool relocate_table(const struct image *image, int64_t table_tag, int64_t size_tag)
{
	const Elf64_Rela *table = (const Elf64_Rela *)(image->bias + entry_value(image, table_tag));
	for (size_t i = 0; i < entry_value(image, size_tag) / sizeof *table; i++)
		if (!relocate(image, &table[i]))
			return false;
	return true;
}

/** An even word is an address to relocate; an odd one is a map of the 63 words that follow. */
static void relocate_packed(const struct image *image)
{
	const uint64_t *words = (const uint64_t *)(image->bias + entry_value(image, TAG_RELR));
	uintptr_t *next = (uintptr_t *)image->bias;
	for (size_t i = 0; i < entry_value(image, TAG_RELR_SIZE) / sizeof *words; i++) {
		if (!(words[i] & 1)) {
			next = (uintptr_t *)(image->bias + words[i]);
			*next++ += image->bias;
			continue;
		}
		for (int bit = 1; bit < 64; bit++, next++)
			if (words[i] >> bit & 1)
				*next += image->bias;
	}
}

// libunwind.h turns each name into that of the processor's remote-mode function.
#define QUOTE(name) #name
#define LOOK_UP(name) dynamic_find(&image.table, QUOTE(name))

static bool load(const char *path)
{
	long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	struct image image = {0};
	bool mapped = map_file(fd, &image);
	SYS(close, fd);
	if (!mapped || !relocate_table(&image, DT_RELA, DT_RELASZ) ||
	    !relocate_table(&image, DT_JMPREL, DT_PLTRELSZ))
		return false;
	relocate_packed(&image);

	struct libunwind unw = {
		.create_addr_space = LOOK_UP(unw_create_addr_space),
		.set_caching_policy = LOOK_UP(unw_set_caching_policy),
		.init_remote = LOOK_UP(unw_init_remote),
		.step = LOOK_UP(unw_step),
		.get_reg = LOOK_UP(unw_get_reg),
		.search_unwind_table = LOOK_UP(UNW_OBJ(dwarf_search_unwind_table)),
	};
	return unw.create_addr_space && unw.set_caching_policy && unw.init_remote && unw.step &&
	       unw.get_reg && unw.search_unwind_table && unwind_rules_init(&unw);
}

const char *libunwind_load(void)
{
	// A copy beside the collector comes first, so that an installation can bring its own.
	static char beside[PATH_MAX];
	struct text text = text_begin(beside, sizeof beside);
	text_add(&text, dynamic_own_library() ? dynamic_own_library()->l_name : "");
	while (text.length && beside[text.length - 1] != '/')
		text.length--;
	text_add(&text, text.length ? UNWINDER_NAME : "");

	const char *const paths[] = {
		beside,
		UNWINDER_FOLDER "/" UNWINDER_NAME,
		"/usr/lib/" UNWINDER_ARCH "-linux-gnu/" UNWINDER_NAME,
		"/usr/lib64/" UNWINDER_NAME,
		"/usr/lib/" UNWINDER_NAME,
	};
	for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
		if (load(paths[i]))
			return paths[i];
	return NULL;
}
