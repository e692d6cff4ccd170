#include "raw/run.h"

#include "base/files.h"
#include "base/text.h"
#include "raw_format.h"

#include <jansson.h>

#define MANIFEST RAW_FOLDER "/record.json"
#define MAX_FOLDER_DEPTH 8

static struct error *list_folder(const char *run, const char *folder, int depth, string_list *names)
{
	AUTO_FREE char *path = xformat("%s/%s", run, folder);
	AUTO(string_list_fini) string_list entries = {0};
	TRY(folder_list(path, &entries));
	ARRAY_EACH(entry, &entries) {
		AUTO_FREE char *name = xformat("%s/%s", folder, *entry);
		AUTO_FREE char *full = xformat("%s/%s", run, name);
		if (ends_with(name, RAW_SUFFIX))
			ARRAY_PUSH(names, TAKE(name));
		else if (depth < MAX_FOLDER_DEPTH && path_is_folder(full))
			TRY(list_folder(run, name, depth + 1, names));
	}
	return NULL;
}

struct error *run_list_raw(const char *run, string_list *names)
{
	return list_folder(run, RAW_FOLDER, 0, names);
}

bool run_has_raw(const char *run)
{
	AUTO_FREE char *kept = xformat("%s/" RAW_KEPT_FOLDER, run);
	if (path_is_folder(kept))
		return true;
	AUTO(string_list_fini) string_list names = {0};
	error_free(run_list_raw(run, &names));
	return names.count > 0;
}

struct error *run_remove_raw(const char *run)
{
	AUTO_FREE char *raw = xformat("%s/" RAW_FOLDER, run);
	AUTO_FREE char *aside = file_aside_name(raw);
	return tree_remove(rename(raw, aside) == 0 ? aside : raw);
}

void manifest_fini(struct manifest *manifest)
{
	free(manifest->command);
}

void manifest_read(const char *run, struct manifest *manifest)
{
	*manifest = (struct manifest){0};
	AUTO_FREE char *path = xformat("%s/" MANIFEST, run);
	json_auto_t *root = json_load_file(path, 0, NULL);
	const char *command = json_string_value(json_object_get(root, "command"));
	const json_t *status = json_object_get(root, "status");
	if (command)
		*manifest = (struct manifest){xstrdup(command), json_is_integer(status),
					      (int)json_integer_value(status)};
}

struct error *manifest_write(const char *run, const struct manifest *manifest)
{
	AUTO_FREE char *command = valid_utf8(manifest->command);
	json_auto_t *root =
		json_pack("{s:s, s:o}", "command", command, "status",
			  manifest->ended ? json_integer(manifest->status) : json_null());
	AUTO_FREE char *text = json_dumps(root, 0);
	AUTO_BUFFER struct buffer content = {0};
	buffer_format(&content, "%s\n", text ? text : "{}");
	AUTO_FREE char *path = xformat("%s/" MANIFEST, run);
	return file_write(path, &content);
}
