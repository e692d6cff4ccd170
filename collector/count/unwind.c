// A signal may find a thread in the copies, and its handler may take a backtrace, throw, or cancel
// the thread. libgcc asks this function how to unwind. The answer is a frame that was "called" from
// the original instruction, with all registers as they are, so that the module's own rules take
// over. Registering frames with libgcc instead would make every throw take a lock.

#include "count/counter.h"

#include "dynamic.h"

#include <stddef.h>

// libgcc tells frames apart by their CFA, so ours must differ a little from the stack pointer.
#define CFA_EXCESS 2

enum {
	CFA_DEF_CFA = 0x0c,
	CFA_VAL_OFFSET = 0x14,
	CFA_VAL_EXPRESSION = 0x16,
	OP_CONST8U = 0x0e,
};

struct bases {
	void *text;
	void *data;
	void *function;
};

/** A CIE, and an FDE that covers one byte. */
struct __attribute__((packed, aligned(8))) frame {
	uint32_t cie_length;
	uint32_t cie_id;
	uint8_t cie[8];
	uint32_t fde_length;
	uint32_t cie_distance;
	uint64_t start;
	uint64_t size;
	uint8_t rules[12];
	uint64_t origin;
};

typedef const void *fde_finder(void *pc, struct bases *bases);
EXPORTED fde_finder _Unwind_Find_FDE;

struct search {
	uintptr_t caller;
	fde_finder *found;
};

/** Take the definition in the caller's own library, or else the first that is not ours. */
static int search_library(struct dl_phdr_info *object, size_t size, void *argument)
{
	struct search *search = argument;
	struct dynamic table = {0};
	bool has_caller = false;
	for (const ElfW(Phdr) *segment = object->dlpi_phdr;
	     segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
		uintptr_t address = object->dlpi_addr + segment->p_vaddr;
		if (segment->p_type == PT_DYNAMIC && address != (uintptr_t)_DYNAMIC)
			table = dynamic_read((const void *)address, object->dlpi_addr);
		has_caller |=
			segment->p_type == PT_LOAD && search->caller - address < segment->p_memsz;
	}
	fde_finder *own = dynamic_find(&table, "_Unwind_Find_FDE");
	if (own && (has_caller || !search->found))
		search->found = own;
	return own && has_caller;
}

/**
 * dlsym() would wait for any dlopen() whose constructors are running, and those may be waiting for
 * this thread. libgcc can be unloaded and come back elsewhere, and then so does the @caller.
 */
static fde_finder *find_real(uintptr_t caller)
{
	static fde_finder *_Atomic real;
	static atomic_uintptr_t known_caller;
	if (caller == known_caller)
		return real;
	struct search search = {.caller = caller};
	dl_iterate_phdr(search_library, &search);
	if (search.found) {
		real = search.found;
		known_caller = caller;
	}
	return search.found;
}

const void *_Unwind_Find_FDE(void *pc, struct bases *bases)
{
	struct origin origin;
	if (!origin_find((uintptr_t)pc, &origin) || !origin.is_ours) {
		fde_finder *real = find_real((uintptr_t)__builtin_return_address(0));
		return real ? real(pc, bases) : NULL;
	}
	static __thread struct frame frame __attribute__((tls_model("initial-exec")));
	uint32_t offset = origin.stack_bytes + CFA_EXCESS;
	frame = (struct frame){
		.cie_length = offsetof(struct frame, fde_length) - sizeof frame.cie_length,
		// Version 1, a signal frame, code aligned to 1 and data to -1.
		.cie = {1, 'z', 'S', 0, 1, 0x7f, count_arch.return_column, 0},
		.fde_length = offsetof(struct frame, origin) + sizeof frame.origin -
			      offsetof(struct frame, cie_distance),
		.cie_distance = offsetof(struct frame, cie_distance),
		.start = (uintptr_t)pc,
		.size = 1,
		.rules = {0, CFA_DEF_CFA, count_arch.sp_column, (uint8_t)(offset | 0x80),
			  (uint8_t)(offset >> 7), CFA_VAL_OFFSET, count_arch.sp_column, CFA_EXCESS,
			  CFA_VAL_EXPRESSION, count_arch.return_column, 1 + sizeof frame.origin,
			  OP_CONST8U},
		.origin = origin.address,
	};
	*bases = (struct bases){.function = pc};
	return (const char *)&frame + offsetof(struct frame, fde_length);
}
