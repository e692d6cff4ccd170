#include "sigsafe/elf_image.h"

#include "sigsafe/elf_notes.h"
#include "sigsafe/sys.h"

#include <elf.h>
#include <string.h>

#define MAX_SEGMENTS 64

static bool fetch(void *to, uintptr_t from, size_t size)
{
	return sys_read_memory(to, from, size) || sys_read_memory_by_file(to, from, size);
}

static void read_build_id(const Elf64_Phdr *segment, uintptr_t bias,
			  struct module_identity *identity)
{
	static uint8_t notes[1024];
	size_t size = segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes;
	if (!fetch(notes, bias + segment->p_vaddr, size))
		return;
	const uint8_t *id = notes;
	size_t id_size = elf_notes_build_id(segment, notes, size, &id);
	identity->build_id_size =
		(uint8_t)(id_size < RAW_MAX_BUILD_ID ? id_size : RAW_MAX_BUILD_ID);
	memcpy(identity->build_id, id, identity->build_id_size);
}

static bool is_code(const Elf64_Phdr *segment)
{
	return segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
}

/**
 * The bias is taken from the code's own mapping, since lld maps a small file's first page several
 * times. If the code has moved, @code is the file's first page instead.
 */
static bool find_bias(const Elf64_Phdr *segments, size_t count, const struct mapping *code,
		      uintptr_t *bias)
{
	for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
		if ((code->executable ? is_code(segment) : segment->p_type == PT_LOAD) &&
		    code->offset >= (segment->p_offset & ~(sys_page_size - 1)) &&
		    code->offset < segment->p_offset + segment->p_filesz) {
			*bias = code->start - code->offset + segment->p_offset - segment->p_vaddr;
			return true;
		}
	}
	return false;
}

bool elf_image_read(uintptr_t header, const struct mapping *code, struct module_layout *layout,
		    struct module_identity *identity)
{
	Elf64_Ehdr file;
	static Elf64_Phdr segments[MAX_SEGMENTS];
	if (!fetch(&file, header, sizeof file) || memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 ||
	    file.e_ident[EI_CLASS] != ELFCLASS64 || file.e_phnum > MAX_SEGMENTS ||
	    !fetch(segments, header + file.e_phoff, file.e_phnum * sizeof *segments) ||
	    !find_bias(segments, file.e_phnum, code, &layout->bias))
		return false;

	layout->header = header;
	layout->code_start = UINTPTR_MAX;
	for (const Elf64_Phdr *segment = segments; segment < segments + file.e_phnum; segment++) {
		uintptr_t start = layout->bias + segment->p_vaddr;
		if (is_code(segment) && start < layout->code_start)
			layout->code_start = start;
		if (is_code(segment) && start + segment->p_memsz > layout->code_end)
			layout->code_end = start + segment->p_memsz;
		if (segment->p_type == PT_GNU_EH_FRAME)
			layout->eh_frame_hdr = start;
		if (segment->p_type == PT_NOTE && !identity->build_id_size)
			read_build_id(segment, layout->bias, identity);
	}
	for (const Elf64_Phdr *segment = segments; segment < segments + file.e_phnum; segment++) {
		uintptr_t start = layout->bias + segment->p_vaddr;
		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) &&
		    layout->eh_frame_hdr - start < segment->p_filesz) {
			layout->tables_start = start;
			layout->tables_end = start + segment->p_filesz;
		}
	}
	return true;
}
