#include "interpose/overwrite.h"

#include "sigsafe/sys.h"

#include <string.h>
#include <sys/mman.h>

#define SMALLEST_PAGE 4096
#define LARGEST_PAGE 65536

struct overwriter overwriter_open(void)
{
	long memory = SYS(openat, AT_FDCWD, "/proc/self/mem", O_RDWR | O_CLOEXEC);
	// Under an emulator, the file may have other addresses than the program.
	const uintptr_t probe = (uintptr_t)&probe;
	uintptr_t seen = 0;
	if (memory >= 0 &&
	    (SYS(pread64, memory, &seen, sizeof seen, &probe) < 0 || seen != probe)) {
		SYS(close, memory);
		memory = -1;
	}
	return (struct overwriter){.memory = memory};
}

int overwriter_close(struct overwriter *writer)
{
	if (writer->memory >= 0)
		SYS(close, writer->memory);
	return writer->error;
}

static bool write_through_file(const struct overwriter *writer, uintptr_t address, uintptr_t value)
{
	return writer->memory >= 0 &&
	       SYS(pwrite64, writer->memory, &value, sizeof value, address) == sizeof value;
}

/** The page size is found by trying, since getauxval() cannot be called yet. */
static int protect(uintptr_t address, int protection)
{
	long result = -EINVAL;
	for (uintptr_t size = SMALLEST_PAGE; result == -EINVAL && size <= LARGEST_PAGE; size *= 2)
		result =
			SYS(mprotect, address & -size, address % size + sizeof address, protection);
	return (int)result;
}

static void write_unprotected(struct overwriter *writer, uintptr_t address, uintptr_t value,
			      int protection)
{
	int error = protect(address, protection | PROT_WRITE);
	if (error) {
		writer->error = error;
		return;
	}
	memcpy((void *)address, &value, sizeof value);
	protect(address, protection);
}

void overwrite_reference(struct overwriter *writer, uintptr_t address, uintptr_t function)
{
	if (write_through_file(writer, address, function))
		return;
	// This call stores a word, or fails if the page is read-only.
	if (SYS(rt_sigpending, address, sizeof(sys_sigset)) == 0)
		memcpy((void *)address, &function, sizeof function);
	else
		write_unprotected(writer, address, function, PROT_READ);
}

void overwrite_symbol(struct overwriter *writer, uintptr_t bias, const Elf64_Sym *symbol,
		      uintptr_t function)
{
	uintptr_t address = (uintptr_t)&symbol->st_value;
	if (write_through_file(writer, address, function - bias))
		return;
	// Some linkers put the symbols in one segment with the code.
	const Elf64_Ehdr *header = (const void *)bias;
	const Elf64_Phdr *segments = (const void *)(bias + header->e_phoff);
	int protection = PROT_READ;
	for (const Elf64_Phdr *at = segments; at < segments + header->e_phnum; at++)
		if (at->p_type == PT_LOAD && address - bias - at->p_vaddr < at->p_memsz)
			protection |= (at->p_flags & PF_X ? PROT_EXEC : 0) |
				      (at->p_flags & PF_W ? PROT_WRITE : 0);
	write_unprotected(writer, address, function - bias, protection);
}
