// Any bytes as each JSON file of a sweep's folder. Whatever is read must be written, and what is
// written must read back to the same text.

#include "base/files.h"
#include "stored_sweep/reader.h"
#include "stored_sweep/writer.h"

#include <sys/mman.h>
#include <unistd.h>

#define BUILD "build"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// All four files in this folder are links to one file in memory, so no input waits for a disk.
static char folder[] = "/tmp/crossprof-fuzz-XXXXXX";
static int shared_file = -1;
static char *shared_path;

static void require(bool holds)
{
	if (!holds)
		abort();
}

static void remove_folder(void)
{
	error_free(tree_remove(folder));
}

static void make_folder(void)
{
	require(mkdtemp(folder) && atexit(remove_folder) == 0);
	shared_file = memfd_create("stored_sweep", 0);
	shared_path = xformat("/proc/self/fd/%d", shared_file);
	AUTO_FREE char *logs = stored_path(folder, STORED_BUILD_LOGS);
	require(!folder_make(logs));
	char *links[] = {stored_path(folder, STORED_SWEEP_FILE),
			 stored_path(folder, STORED_VARIANT_FILE),
			 stored_path(folder, STORED_REPEAT_FILE), stored_build_file(folder, BUILD)};
	for (size_t i = 0; i < COUNT_OF(links); i++) {
		require(symlink(shared_path, links[i]) == 0);
		free(links[i]);
	}
}

static bool succeeded(struct error *error)
{
	bool is_success = !error;
	error_free(error);
	return is_success;
}

// Each of these reads one kind of file and writes it again. It returns false if it is unusable.

static bool rewrite_sweep(void)
{
	AUTO(stored_sweep_fini) struct stored_sweep sweep;
	if (!succeeded(stored_sweep_read(folder, &sweep)))
		return false;
	require(!stored_sweep_check_version(folder) && !stored_sweep_write(folder, &sweep));
	return true;
}

static bool rewrite_variant(void)
{
	AUTO(stored_variant_fini) struct stored_variant variant;
	if (!succeeded(stored_variant_read(folder, &variant)))
		return false;
	require(!stored_variant_write(folder, &variant));
	return true;
}

static bool rewrite_repeat(void)
{
	AUTO(stored_repeat_fini) struct stored_repeat repeat;
	if (!succeeded(stored_repeat_read(folder, &repeat)) || !repeat.definition.build_id)
		return false;
	require(repeat_definitions_equal(&repeat.definition, &repeat.definition));
	require(!stored_repeat_write(folder, &repeat));
	return true;
}

static bool rewrite_build(void)
{
	AUTO(stored_build_fini) struct stored_build build;
	if (!succeeded(stored_build_read(folder, BUILD, &build)) || !build.id)
		return false;
	require(build_definitions_equal(&build.definition, &build.definition));
	require(!stored_build_write(folder, BUILD, &build));
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!shared_path)
		make_folder();
	bool (*const rewrites[])(void) = {rewrite_sweep, rewrite_variant, rewrite_repeat,
					  rewrite_build};
	for (size_t i = 0; i < COUNT_OF(rewrites); i++) {
		require(ftruncate(shared_file, 0) == 0 &&
			pwrite(shared_file, data, size, 0) == (ssize_t)size);
		if (!rewrites[i]())
			continue;
		AUTO_BUFFER struct buffer first = {0};
		AUTO_BUFFER struct buffer second = {0};
		require(!file_read(shared_path, SIZE_MAX / 2, &first) && rewrites[i]() &&
			!file_read(shared_path, SIZE_MAX / 2, &second));
		require(strcmp(buffer_text(&first), buffer_text(&second)) == 0);
	}
	return 0;
}
