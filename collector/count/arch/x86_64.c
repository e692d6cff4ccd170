// A thread's counters lie at the base of its GS. A new thread keeps that of its creator.

#include "count/arch/arch.h"

#include "sigsafe/sys.h"

#include <asm/prctl.h>

const struct count_arch count_arch = {.reach = 2040ul << 20, .sp_column = 7, .return_column = 16};

uint64_t *count_arch_counters(void)
{
	uint64_t *counters = NULL;
	SYS(arch_prctl, ARCH_GET_GS, &counters);
	return counters;
}

bool count_arch_init(uint8_t *maps)
{
	return !count_arch_counters();
}

bool count_arch_use_counters(uint64_t *counters)
{
	return SYS(arch_prctl, ARCH_SET_GS, counters) == 0;
}

const uint64_t *count_arch_spare_counters(void)
{
	return NULL;
}

uint64_t count_arch_pointer_offset(void)
{
	return 0;
}

uint32_t count_arch_vector_bytes(void)
{
	return 0;
}

void count_arch_encode(const struct count_patch *patch, uintptr_t address, uintptr_t target,
		       uint8_t bytes[COUNT_PATCH_SIZE])
{
	if (patch->kind == COUNT_PATCH_SHORT_JUMP) {
		bytes[0] = 0xeb;
		bytes[1] = (uint8_t)patch->target;
		return;
	}
	bytes[0] = patch->kind == COUNT_PATCH_CALL ? 0xe8 : 0xe9;
	count_fix(bytes + 1, COUNT_FIXUP_REL32, address + 1, target);
}

uintptr_t *count_arch_pc(ucontext_t *context)
{
	return (uintptr_t *)&context->uc_mcontext.gregs[REG_RIP];
}
