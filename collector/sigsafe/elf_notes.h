// Finding a file's GNU build id among its ELF notes.
#pragma once

#include <elf.h>
#include <stddef.h>

/**
 * Find the id in the first @size bytes of the PT_NOTE @segment, which are at @notes. Returns its
 * length and points *@id at it, or returns 0.
 */
size_t elf_notes_build_id(const Elf64_Phdr *segment, const uint8_t *notes, size_t size,
			  const uint8_t **id);
