// Why a program of a job is not sampled, as the collector, `record` and `finish` all tell it.
//
// The process that starts such a program leaves a note in the run: a symbolic link with the name
// RAW_UNRECORDED and a digest, whose target is "REASON CPU_MS PATH". Nothing here allocates.
// A program is inspected before it starts, since once it runs nothing of ours can tell of it.
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum unrecorded_reason {
	UNRECORDED_NONE = 0,
	UNRECORDED_32_BIT = 1,
	UNRECORDED_STATIC = 2,
	UNRECORDED_SETUID = 3,
	UNRECORDED_CAPABILITIES = 4,
	UNRECORDED_ENVIRONMENT = 5, // The program was started without the collector's variables.
	UNRECORDED_LAUNCH_TOOL =
		6, // The program was taken for a launcher or a shell, yet did much work.
	UNRECORDED_REASONS,
};

/** Reads exactly @size bytes at @offset of the file @fd. */
typedef bool elf_reader(int fd, void *to, size_t size, uint64_t offset);

/** Whether the file with the @dynamic segment is a program, and not a library or the loader. */
static inline bool elf_is_pie(int fd, elf_reader *read_at, const Elf64_Phdr *dynamic)
{
	Elf64_Dyn entry = {0};
	for (uint64_t at = 0;
	     at < dynamic->p_filesz && read_at(fd, &entry, sizeof entry, dynamic->p_offset + at) &&
	     entry.d_tag;
	     at += sizeof entry)
		if (entry.d_tag == DT_FLAGS_1)
			return entry.d_un.d_val & DF_1_PIE;
	return false;
}

/** Why the loader would preload nothing into the file @fd, as far as its content tells. */
static inline enum unrecorded_reason elf_obstacle(int fd, elf_reader *read_at)
{
	Elf64_Ehdr header = {0};
	if (!read_at(fd, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return UNRECORDED_NONE;
	if (header.e_ident[EI_CLASS] == ELFCLASS32)
		return UNRECORDED_32_BIT;
	Elf64_Phdr segment = {0}, dynamic = {0};
	for (uint64_t i = 0; i < header.e_phnum; i++) {
		if (!read_at(fd, &segment, sizeof segment, header.e_phoff + i * sizeof segment) ||
		    segment.p_type == PT_INTERP)
			return UNRECORDED_NONE;
		if (segment.p_type == PT_DYNAMIC)
			dynamic = segment;
	}
	return header.e_type == ET_EXEC || elf_is_pie(fd, read_at, &dynamic) ? UNRECORDED_STATIC
									     : UNRECORDED_NONE;
}

struct unrecorded_words {
	const char *fact; // the words that follow the program's name
	const char *remedy;
};

static inline struct unrecorded_words unrecorded_words(enum unrecorded_reason reason)
{
	static const struct unrecorded_words words[UNRECORDED_REASONS] = {
		[UNRECORDED_32_BIT] = {"is a 32-bit program", "Build it for 64 bits."},
		[UNRECORDED_STATIC] =
			{"is linked statically",
			 "Link it without -static; its own libraries may stay static."},
		[UNRECORDED_SETUID] = {"is setuid or setgid",
				       "Record a copy of it, which has no such privilege."},
		[UNRECORDED_CAPABILITIES] = {"has file capabilities",
					     "Record a copy of it, which has no such privilege."},
		[UNRECORDED_ENVIRONMENT] = {"was started without the collector's variables",
					    "Pass LD_PRELOAD and CROSSPROF_SETTINGS on to it, or "
					    "put `crossprof-exec -o RUN --` in front of it."},
		[UNRECORDED_LAUNCH_TOOL] =
			{"was taken for a launcher or a shell",
			 "If it is the program to profile, run a copy of it under another name."},
	};
	return words[reason];
}
