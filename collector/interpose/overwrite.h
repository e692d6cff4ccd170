// Changing the loader's tables in memory, most of which are read-only.
//
// A write through /proc/self/mem changes the process's own copy of a page and leaves its mappings
// as they were. Where that is refused, the page is made writable for a moment.
#pragma once

#include <elf.h>
#include <stdint.h>

struct overwriter {
	long memory; // the descriptor of /proc/self/mem, or negative
	int error;
};

struct overwriter overwriter_open(void);

/** Returns 0, or the -errno of a write that failed. */
int overwriter_close(struct overwriter *writer);

/** Make the pointer at @address, which the loader has filled, lead to @function. */
void overwrite_reference(struct overwriter *writer, uintptr_t address, uintptr_t function);

/** Make @symbol lead to @function. Its library has its ELF header at @bias, as glibc's have. */
void overwrite_symbol(struct overwriter *writer, uintptr_t bias, const Elf64_Sym *symbol,
		      uintptr_t function);
