#include "base/error.h"

#include "base/buffer.h"

#include <errno.h>

#define FORMATTED(format)                                                                          \
	({                                                                                         \
		struct buffer text = {0};                                                          \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		buffer_vformat(&text, format, arguments);                                          \
		va_end(arguments);                                                                 \
		buffer_take(&text);                                                                \
	})

static struct error *with_cause(char *cause)
{
	struct error *error = xcalloc(1, sizeof *error);
	error->cause = cause;
	return error;
}

struct error *error_new(const char *format, ...)
{
	return with_cause(FORMATTED(format));
}

const char *errno_remedy(int number)
{
	return number == ENOSPC   ? "Make room on that disk, or use another."
	       : number == EDQUOT ? "Make room within your quota, or use another disk."
	       : number == EFBIG  ? "Raise the limit on a file's size, `ulimit -f`."
	       : number == EMFILE ? "Raise the limit on open files, `ulimit -n`."
				  : NULL;
}

struct error *error_from_errno(const char *format, ...)
{
	int number = errno;
	AUTO_FREE char *what = FORMATTED(format);
	struct error *error = with_cause(xformat("%s: %s", what, strerror(number)));
	return errno_remedy(number) ? error_advise(error, "%s", errno_remedy(number)) : error;
}

void error_free(struct error *error)
{
	if (!error)
		return;
	free(error->cause);
	free(error->remedy);
	free(error);
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
	AUTO_FREE char *context = FORMATTED(format);
	AUTO_FREE char *cause = error->cause;
	error->cause = xformat("%s: %s", context, cause);
	return error;
}

struct error *error_advise(struct error *error, const char *format, ...)
{
	if (!error->remedy)
		error->remedy = FORMATTED(format);
	return error;
}
