// Any bytes as a sweep's notes of files. What is read must be written, and must read back the same.

#include "stored_sweep/file_notes.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int file = memfd_create("file_notes", 0);
	AUTO_FREE char *path = xformat("/proc/self/fd/%d", file);
	if (write(file, data, size) != (ssize_t)size)
		abort();
	AUTO(file_notes_fini) struct file_notes first = {0};
	AUTO(file_notes_fini) struct file_notes second = {0};
	file_notes_read(path, &first);
	if (file_notes_write(path, &first))
		abort();
	file_notes_read(path, &second);
	if (!second.exists || first.count != second.count)
		abort();
	for (uint32_t i = 0; i < first.count; i++)
		if (strcmp(first.items[i].name, second.items[i].name) != 0 ||
		    first.items[i].use != second.items[i].use ||
		    first.items[i].digest != second.items[i].digest)
			abort();
	return 0;
}
