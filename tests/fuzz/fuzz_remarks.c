// Any bytes as an optimisation record of either kind. zlib passes on what is not compressed.

#include "code/remarks/opt_record.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_INTERNER struct interner symbols = {0};
	AUTO_MAP struct map lines = {0};
	intern(&symbols, "f");
	*map_at(&lines, 7) = true;
	for (int is_gcc = false; is_gcc <= true; is_gcc++) {
		int fd = memfd_create("record", MFD_CLOEXEC);
		if (pwrite(fd, data, size, 0) != (ssize_t)size)
			abort();
		gzFile file = gzdopen(fd, "rb");
		uint64_t left = 1 << 20;
		struct opt_record opt_record = {&symbols, &lines, .bytes_left = &left};
		error_free(
			(is_gcc ? opt_record_read_gcc : opt_record_read_llvm)(&opt_record, file));
		opt_record_fini(&opt_record);
		gzclose(file);
	}
	return 0;
}
