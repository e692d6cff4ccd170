// Any bytes as a sweep's command. The traps only ever lengthen it.

#include "base/memory.h"
#include "sweep/pipelines.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *script = xcalloc(size + 1, 1);
	memcpy(script, data, size);
	AUTO_FREE char *watched = pipelines_watch(script);
	if (strlen(watched) < strlen(script))
		abort();
	return 0;
}
