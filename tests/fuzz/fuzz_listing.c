// Any text as objdump's listing for either processor: its instructions, their work and their loops.

#include "code/flow.h"
#include "count/arch/machine.h"

#include <elf.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_as(int machine, const char *listing)
{
	AUTO_INTERNER struct interner texts = {0};
	AUTO_ARRAY instruction_list instructions = {0};
	listing_parse(machine, listing, &texts, &instructions);
	ARRAY_EACH(instruction, &instructions)
		(machine == EM_AARCH64 ? aarch64_work : x86_work)(instruction);
	if (!instructions.count)
		return;
	struct flow flow;
	flow_init(&flow, instructions.items, instructions.count);
	flow_fini(&flow);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *listing = xstrndup((const char *)data, size);
	read_as(EM_X86_64, listing);
	read_as(EM_AARCH64, listing);
	return 0;
}
