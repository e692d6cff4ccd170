#include "sweep/paths.h"

#include "base/buffer.h"

#include <unistd.h>

char *path_absolute(const char *path)
{
	AUTO_FREE char *here = path[0] == '/' ? xstrdup("") : get_current_dir_name();
	if (!here)
		return NULL;
	AUTO_FREE char *whole = xformat("%s/%s", here, path);
	struct buffer tidy = {0};
	for (char *rest = whole; rest;) {
		const char *part = strsep(&rest, "/");
		if (*part && strcmp(part, ".") != 0)
			buffer_format(&tidy, "/%s", part);
	}
	return tidy.length ? buffer_take(&tidy) : xstrdup("/");
}

static char *resolve_with_slash(const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	return real ? xformat("%s%s", real, real[1] ? "/" : "") : NULL;
}

char *path_between(const char *from, const char *to)
{
	AUTO_FREE char *start = resolve_with_slash(from);
	AUTO_FREE char *end = resolve_with_slash(to);
	if (!start || !end)
		return NULL;
	size_t shared = 0;
	for (size_t i = 0; start[i] && start[i] == end[i]; i++)
		if (start[i] == '/')
			shared = i + 1;
	struct buffer way = {0};
	for (const char *at = start + shared; *at; at++)
		if (*at == '/')
			buffer_add(&way, "../");
	buffer_add(&way, end + shared);
	return buffer_take(&way);
}
