#include "sweep/keep_opt_records.h"

#include "base/files.h"
#include "base/text.h"
#include "sweep/record_options.h"

#include <fcntl.h>
#include <sys/sendfile.h>

void opt_records_list(struct opt_record_search *found, const char *folder, const char *script)
{
	opt_record_search_add(found, folder, OPT_RECORD_SEARCH_THOROUGH);
	AUTO(string_list_fini) string_list words = {0};
	words_split(script, &words);
	ARRAY_EACH(word, &words) {
		AUTO_FREE char *path = xformat("%s/%.*s", **word == '/' ? "" : folder,
					       (int)strcspn(*word, ";&"), *word);
		if ((**word == '/' && (*word)[1]) || starts_with(*word, ".."))
			opt_record_search_add(found, path, OPT_RECORD_SEARCH_THOROUGH / 10);
	}
}

static struct error *copy(const struct opt_record_file *file, const char *target)
{
	AUTO_FREE char *path = xformat("%s%s", target, file->path);
	AUTO_FREE char *folder = xstrndup(path, (size_t)(strrchr(path, '/') - path));
	TRY(folder_make(folder));
	AUTO_CLOSE int from = file_open_regular(file->path);
	AUTO_CLOSE int to = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	struct stat status;
	ssize_t length = from < 0 || to < 0 || fstat(from, &status) < 0 ? -1 : 1;
	while (length > 0)
		length = sendfile(to, from, NULL, INT32_MAX);
	if (length < 0 || futimens(to, (struct timespec[]){status.st_atim, status.st_mtim}) < 0)
		return error_from_errno("cannot copy %s to %s", file->path, folder);
	return NULL;
}

struct error *opt_records_keep(const struct opt_record_search *before,
			       const struct opt_record_search *now, const char *target)
{
	AUTO_INTERNER struct interner old = {0};
	ARRAY_EACH(file, &before->files)
		intern_format(&old, "%llu%s", (unsigned long long)file->modified_ns, file->path);
	ARRAY_EACH(file, &now->files) {
		AUTO_FREE char *key =
			xformat("%llu%s", (unsigned long long)file->modified_ns, file->path);
		if (interner_find(&old, key) == NONE)
			TRY(copy(file, target));
	}
	return NULL;
}
