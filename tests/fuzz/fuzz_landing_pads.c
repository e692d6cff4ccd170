// Any bytes as an .eh_frame section and, at the same addresses, as the tables that it points to.

#include "count/landing_pads.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void add_up(uint64_t function, uint64_t pad, void *sum)
{
	*(uint64_t *)sum += pad - function;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct loaded_bytes section = {.bytes = data, .size = size, .address = 0x1000};
	uint64_t sum = 0;
	landing_pads_find(section, section, add_up, &sum);
	return 0;
}
