#include "sigsafe/elf_notes.h"

#include <string.h>

size_t elf_notes_build_id(const Elf64_Phdr *segment, const uint8_t *notes, size_t size,
			  const uint8_t **id)
{
	size_t padding = segment->p_align == 8 ? 7 : 3;
	for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
		Elf64_Nhdr note;
		memcpy(&note, notes + at, sizeof note);
		size_t name = at + sizeof note;
		size_t description = (name + note.n_namesz + padding) & ~padding;
		if (description + note.n_descsz > size)
			return 0;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
		    memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
			*id = notes + description;
			return note.n_descsz;
		}
		at = (description + note.n_descsz + padding) & ~padding;
	}
	return 0;
}
