// A thread finds its counters through a thread-local pointer.

#include "count/arch/arch.h"

#include "sigsafe/sys.h"

#include <sys/prctl.h>

// The return column is libgcc's own for signal frames, which leaves the link register alone.
const struct count_arch count_arch = {.reach = 127ul << 20, .sp_column = 31, .return_column = 96};

static uint64_t spare_counters[COUNT_MAX_COUNTERS];
static THREAD_LOCAL uint64_t *volatile own_counters = spare_counters;

bool count_arch_init(uint8_t *maps)
{
	spare_counters[0] = (uintptr_t)maps;
	return true;
}

bool count_arch_use_counters(uint64_t *counters)
{
	own_counters = counters;
	return true;
}

uint64_t *count_arch_counters(void)
{
	return own_counters;
}

const uint64_t *count_arch_spare_counters(void)
{
	return spare_counters;
}

uint64_t count_arch_pointer_offset(void)
{
	return (uintptr_t)&own_counters - (uintptr_t)__builtin_thread_pointer();
}

uint32_t count_arch_vector_bytes(void)
{
	long length = SYS(prctl, PR_SVE_GET_VL);
	return length < 0 ? 0 : (uint32_t)length & PR_SVE_VL_LEN_MASK;
}

void count_arch_encode(const struct count_patch *patch, uintptr_t address, uintptr_t target,
		       uint8_t bytes[COUNT_PATCH_SIZE])
{
	bytes[3] = patch->kind == COUNT_PATCH_CALL ? 0x94 : 0x14;
	count_fix(bytes, COUNT_FIXUP_BRANCH, address, target);
}

uintptr_t *count_arch_pc(ucontext_t *context)
{
	return (uintptr_t *)&context->uc_mcontext.pc;
}
