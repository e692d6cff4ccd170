#include "raw/run.h"

#include "base/files.h"
#include "base/text.h"
#include "job.h"
#include "message_format.h"
#include "raw_format.h"

#include <jansson.h>
#include <limits.h>
#include <unistd.h>

// A command that seems to have run for over a year has a damaged manifest.
#define MAX_COMMAND_NS (366 * 86400 * 1000000000ll)

#define MANIFEST RAW_FOLDER "/record.json"
#define MAX_FOLDER_DEPTH 8

/** The listing stops once @names has @most. */
static struct error *list_folder(const char *run, const char *folder, int depth, uint32_t most,
				 string_list *names)
{
	AUTO_FREE char *path = xformat("%s/%s", run, folder);
	AUTO(string_list_fini) string_list entries = {0};
	TRY(folder_list(path, &entries));
	ARRAY_EACH(entry, &entries) {
		if (names->count == most)
			break;
		AUTO_FREE char *name = xformat("%s/%s", folder, *entry);
		AUTO_FREE char *full = xformat("%s/%s", run, name);
		if (ends_with(name, RAW_SUFFIX))
			ARRAY_PUSH(names, TAKE(name));
		else if (depth < MAX_FOLDER_DEPTH && path_is_folder(full))
			TRY(list_folder(run, name, depth + 1, most, names));
	}
	return NULL;
}

struct error *run_list_raw(const char *run, string_list *names)
{
	return list_folder(run, RAW_FOLDER, 0, NONE, names);
}

bool run_has_raw(const char *run)
{
	AUTO_FREE char *kept = xformat("%s/" RAW_KEPT_FOLDER, run);
	if (path_is_folder(kept))
		return true;
	AUTO(string_list_fini) string_list names = {0};
	error_free(list_folder(run, RAW_FOLDER, 0, 1, &names));
	return names.count > 0;
}

struct error *run_check_readable(const char *run)
{
	AUTO_FREE char *raw = xformat("%s/" RAW_FOLDER, run);
	AUTO(string_list_fini) string_list names = {0};
	return path_is_folder(raw) && !run_has_raw(run) ? run_list_raw(run, &names) : NULL;
}

bool file_belongs_to_raw_run(const char *path)
{
	return ends_with(path, RAW_SUFFIX) || ends_with(path, RAW_SUFFIX MESSAGE_SUFFIX) ||
	       ends_with(path, "/" MANIFEST) || strstr(path, "/" RAW_KEPT_FOLDER "/");
}

struct error *run_remove_raw(const char *run)
{
	AUTO_FREE char *raw = xformat("%s/" RAW_FOLDER, run);
	AUTO_FREE char *aside = file_aside_name(raw);
	return tree_remove(rename(raw, aside) == 0 ? aside : raw);
}

static int compare_unrecorded(const void *a, const void *b)
{
	const struct unrecorded *left = a, *right = b;
	return left->reason != right->reason ? ORDER(left->reason, right->reason)
					     : strcmp(left->path, right->path);
}

void run_list_unrecorded(const char *run, unrecorded_list *programs)
{
	AUTO_FREE char *folder = xformat("%s/" RAW_FOLDER, run);
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(folder, &names));
	ARRAY_EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s/%s", folder, *name);
		char note[PATH_MAX] = "", *rest;
		if (!starts_with(*name, RAW_UNRECORDED) ||
		    readlink(path, note, sizeof note - 1) < 0)
			continue;
		unsigned long reason = strtoul(note, &rest, 10);
		uint64_t cpu_ms = strtoull(rest, &rest, 10);
		if (reason && reason < UNRECORDED_REASONS && *rest == ' ')
			ARRAY_PUSH(programs,
				   (struct unrecorded){.reason = (enum unrecorded_reason)reason,
						       .cpu_ns = cpu_ms * 1000000,
						       .path = xstrdup(rest + 1),
						       .may_be_transport =
							       reason == UNRECORDED_ENVIRONMENT &&
							       path_is_system(rest + 1)});
	}
	ARRAY_SORT(programs, compare_unrecorded);
}

void unrecorded_list_fini(unrecorded_list *programs)
{
	ARRAY_EACH(program, programs)
		free(program->path);
	free(programs->items);
}

void manifest_fini(struct manifest *manifest)
{
	ARRAY_EACH(leftover, &manifest->leftovers)
		free(leftover->name);
	free(manifest->leftovers.items);
	free(manifest->leftover_mark);
	free(manifest->leftover_scope);
	free(manifest->command);
	free(manifest->program);
	free(manifest->times.launcher_spans.items);
	string_list_fini(&manifest->remark_folders);
	string_list_fini(&manifest->source_folders);
	free(manifest->job_folder);
}

static void read_folders(const json_t *array, string_list *folders)
{
	size_t index;
	json_t *entry;
	json_array_foreach(array, index, entry) {
		if (json_is_string(entry))
			ARRAY_PUSH(folders, xstrdup(json_string_value(entry)));
	}
}

static json_t *pack_folders(const string_list *folders)
{
	json_t *array = json_array();
	ARRAY_EACH(folder, folders)
		json_array_append_new(array, json_string(*folder));
	return array;
}

static void read_times(json_t *json, struct command_times *times)
{
	json_int_t date_ns, length_ns, start_ns, end_ns, earliest_ns = 0;
	json_t *spans, *span;
	if (json_unpack(json, "{s:I, s:I, s:o}", "began_ns", &date_ns, "length_ns", &length_ns,
			"launcher_spans", &spans) != 0 ||
	    date_ns < 0 || length_ns < 0 || length_ns > MAX_COMMAND_NS)
		return;
	times->date_ns = (uint64_t)date_ns;
	times->length_ns = (uint64_t)length_ns;
	size_t index;
	json_array_foreach(spans, index, span) {
		if (json_unpack(span, "[II]", &start_ns, &end_ns) != 0 || start_ns < earliest_ns ||
		    end_ns < start_ns || start_ns > length_ns)
			continue;
		earliest_ns = end_ns < length_ns ? end_ns : length_ns;
		ARRAY_PUSH(&times->launcher_spans,
			   (struct launcher_span){.start_ns = (uint64_t)start_ns,
						  .end_ns = (uint64_t)earliest_ns});
	}
}

static json_t *pack_times(const struct command_times *times)
{
	json_t *spans = json_array();
	ARRAY_EACH(span, &times->launcher_spans)
		json_array_append_new(spans, json_pack("[II]", (json_int_t)span->start_ns,
						       (json_int_t)span->end_ns));
	return json_pack("{s:I, s:I, s:o}", "began_ns", (json_int_t)times->date_ns, "length_ns",
			 (json_int_t)times->length_ns, "launcher_spans", spans);
}

void manifest_read(const char *run, struct manifest *manifest)
{
	*manifest = (struct manifest){0};
	AUTO_FREE char *path = xformat("%s/" MANIFEST, run);
	json_auto_t *root = json_load_file(path, 0, NULL);
	const char *command = json_string_value(json_object_get(root, "command"));
	const json_t *status = json_object_get(root, "status");
	if (command)
		*manifest = (struct manifest){.command = xstrdup(command),
					      .ended = json_is_integer(status),
					      .status = (int)json_integer_value(status)};
	read_folders(json_object_get(root, "remarks"), &manifest->remark_folders);
	read_folders(json_object_get(root, "sources"), &manifest->source_folders);
	const char *job_folder = json_string_value(json_object_get(root, "folder"));
	const char *program = json_string_value(json_object_get(root, "program"));
	manifest->program = program ? xstrdup(program) : NULL;
	read_times(json_object_get(root, "times"), &manifest->times);
	manifest->job_folder = job_folder ? xstrdup(job_folder) : NULL;
	size_t index;
	json_t *entry;
	json_array_foreach(json_object_get(root, "left_running"), index, entry) {
		json_int_t pid;
		const char *name;
		bool is_tool = json_is_true(json_object_get(entry, "is_tool"));
		if (json_unpack(entry, "{s:I, s:s}", "pid", &pid, "name", &name) == 0)
			ARRAY_PUSH(&manifest->leftovers,
				   (struct leftover){pid, xstrdup(name), is_tool});
	}
	const char *mark, *scope;
	if (json_unpack(root, "{s:s, s:s}", "mark", &mark, "scope", &scope) == 0) {
		manifest->leftover_mark = xstrdup(mark);
		manifest->leftover_scope = xstrdup(scope);
	}
}

struct error *manifest_write(const char *run, const struct manifest *manifest)
{
	AUTO_FREE char *command = valid_utf8(manifest->command);
	json_t *leftovers = json_array();
	ARRAY_EACH(leftover, &manifest->leftovers)
		json_array_append_new(
			leftovers, json_pack("{s:I, s:s, s:b}", "pid", (json_int_t)leftover->pid,
					     "name", leftover->name, "is_tool", leftover->is_tool));
	json_auto_t *root =
		json_pack("{s:s, s:o?, s:o, s:o, s:o, s:o}", "command", command, "folder",
			  json_string(manifest->job_folder), "remarks",
			  pack_folders(&manifest->remark_folders), "sources",
			  pack_folders(&manifest->source_folders), "status",
			  manifest->ended ? json_integer(manifest->status) : json_null(),
			  "left_running", leftovers);
	if (manifest->times.length_ns) {
		json_object_set_new(root, "program", json_string(manifest->program));
		json_object_set_new(root, "times", pack_times(&manifest->times));
	}
	if (manifest->leftover_mark) {
		json_object_set_new(root, "mark", json_string(manifest->leftover_mark));
		json_object_set_new(root, "scope", json_string(manifest->leftover_scope));
	}
	AUTO_FREE char *text = json_dumps(root, 0);
	AUTO_BUFFER struct buffer content = {0};
	buffer_format(&content, "%s\n", text ? text : "{}");
	AUTO_FREE char *path = xformat("%s/" MANIFEST, run);
	struct error *error = file_write(path, &content);
	if (error)
		file_overwrite(path, &content);
	return error;
}
