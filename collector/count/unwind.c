// A signal may find a thread in the copies, and its handler may take a backtrace, throw, or cancel
// the thread. libgcc asks this function how to unwind. The answer is a frame that was "called" from
// the original instruction, with all registers as they are, so that the module's own rules take
// over. Registering frames with libgcc instead would make every throw take a lock.

#include "count/counter.h"

#include <dlfcn.h>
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

/** glibc loads libgcc privately, and then only the @caller leads to it. */
static fde_finder *find_real(const void *caller)
{
	fde_finder *real = dlsym(RTLD_NEXT, "_Unwind_Find_FDE");
	Dl_info info;
	void *library = !real && dladdr(caller, &info)
				? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
				: NULL;
	if (library)
		real = dlsym(library, "_Unwind_Find_FDE");
	return real == _Unwind_Find_FDE ? NULL : real;
}

const void *_Unwind_Find_FDE(void *pc, struct bases *bases)
{
	struct origin origin;
	if (!origin_find((uintptr_t)pc, &origin) || !origin.is_ours) {
		static fde_finder *_Atomic real;
		if (!real)
			real = find_real(__builtin_return_address(0));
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
