#include "profile/call_paths.h"

#include "profile/scan.h"

static void load_addresses(struct call_paths *paths, struct profile_reader *reader,
			   const struct profile *profile)
{
	struct file_row file;
	EACH_ROW(file, reader, &file_schema, NULL)
	ARRAY_PUSH(&paths->files, xstrdup(file.path));
	struct address_row address;
	EACH_ROW(address, reader, &address_schema, NULL)
	if (row_check(&scan, address.frame < profile->frames.count &&
				     (address.file == NONE || address.file < paths->files.count)))
		ARRAY_PUSH(&paths->addresses, address);
}

static struct error *load(struct call_paths *paths, const char *path, const struct profile *profile,
			  const struct row_schema *type)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	load_addresses(paths, &reader, profile);
	struct path_row node;
	EACH_ROW(node, &reader, type, NULL)
	if (row_check(&scan, node.address < paths->addresses.count &&
				     (node.parent == NONE || node.parent < paths->nodes.count)))
		ARRAY_PUSH(&paths->nodes, node);
	return TAKE(reader.error);
}

struct error *call_paths_load(struct call_paths *paths, const char *path,
			      const struct profile *profile)
{
	return load(paths, path, profile, &path_schema);
}

struct error *call_paths_load_waits(struct call_paths *paths, const char *path,
				    const struct profile *profile)
{
	return load(paths, path, profile, &wait_schema);
}

void call_paths_fini(struct call_paths *paths)
{
	string_list_fini(&paths->files);
	free(paths->addresses.items);
	free(paths->nodes.items);
}

static bool unpack_calls(struct cursor packed, const struct call_paths *paths, mpi_call_list *calls)
{
	const struct address_row *addresses = paths->addresses.items;
	calls->count = 0;
	while (packed.left && paths->addresses.count) {
		uint64_t call = cursor_number(&packed, paths->addresses.count - 1);
		uint64_t caller = cursor_number(&packed, paths->addresses.count);
		ARRAY_PUSH(calls,
			   (struct mpi_call_time){addresses[call].frame,
						  caller ? addresses[caller - 1].frame : NONE,
						  cursor_number(&packed, UINT64_MAX)});
	}
	return !packed.failed;
}

struct error *mpi_calls_visit(const char *path, const struct profile *profile,
			      mpi_calls_visitor *visit, void *argument)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	AUTO(call_paths_fini) struct call_paths paths = {0};
	load_addresses(&paths, &reader, profile);
	AUTO_ARRAY mpi_call_list calls = {0};
	struct process_row process;
	EACH_ROW(process, &reader, &process_schema, NULL)
	if (row_check(&scan, unpack_calls(process.mpi_calls, &paths, &calls)))
		visit(process.rank, &calls, argument);
	return TAKE(reader.error);
}
