// Any bytes as a process's counts of MPI's calls. The checksum would stop almost every mutation, so
// each input is read a second time with its header mended.

#include "finish/collective_waits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_all(const uint8_t *data, size_t size)
{
	AUTO(raw_messages_fini) struct raw_messages messages = {0};
	if (!raw_messages_parse(&messages, data, size))
		return;
	AUTO(collective_waits_fini) struct collective_waits waits = {0};
	collective_waits_add(&waits, 0, &messages);
	ARRAY_EACH(timing, &messages.timings)
		if (timing->site >= messages.sites.count ||
		    collective_waits_own_ns(&waits, 0, &messages.series.items[timing->series]) < 0)
			abort();
	ARRAY_EACH(site, &messages.sites)
		if (site->module != NONE && site->module >= messages.modules.count)
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_all(data, size);
	if (size < MESSAGE_HEADER_SIZE)
		return 0;
	AUTO_FREE uint8_t *sealed = memcpy(xcalloc(size, 1), data, size);
	const uint32_t header[] = {MESSAGE_MAGIC, raw_checksum(data + MESSAGE_HEADER_SIZE,
							       size - MESSAGE_HEADER_SIZE)};
	memcpy(sealed, header, sizeof header);
	read_all(sealed, size);
	return 0;
}
