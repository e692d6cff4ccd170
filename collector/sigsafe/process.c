#include "sigsafe/process.h"

#include "sigsafe/text.h"

#include <sys/stat.h>
#include <unistd.h>

struct process process;

static struct stat first_stderr;
static atomic_bool warned;

void process_note_stderr(void)
{
	SYS(fstat, STDERR_FILENO, &first_stderr);
}

/** Describe @error without strerror(), which may load a message catalogue. */
static void add_error(struct text *text, int error)
{
	static const struct {
		int error;
		const char *words;
	} known[] = {
		{ENOSPC, "the disk is full"},
		{EDQUOT, "the disk quota is used up"},
		{EFBIG, "the file-size limit is reached"},
		{ENOENT, "no such file or folder"},
		{EACCES, "permission denied"},
		{EPERM, "not permitted"},
		{EROFS, "the file system is read-only"},
		{ENOSYS, "not supported"},
	};
	for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
		if (known[i].error == error) {
			text_add(text, known[i].words);
			return;
		}
	}
	text_add(text, "error ");
	text_add_number(text, (uint64_t)error, 10, 0);
}

void process_warn(const char *what, const char *subject, int error, const char *consequence)
{
	struct stat now = {0};
	if (SYS(fstat, STDERR_FILENO, &now) < 0 || now.st_ino != first_stderr.st_ino ||
	    now.st_dev != first_stderr.st_dev || atomic_exchange(&warned, true))
		return;

	static char storage[PATH_MAX + 512];
	struct text text = text_begin(storage, sizeof storage);
	text_add(&text, "crossprof: warning: ");
	if (process.rank[0]) {
		text_add(&text, "rank ");
		text_add(&text, process.rank);
		text_add(&text, ": ");
	}
	text_add(&text, what);
	size_t subject_start = text.length;
	text_add(&text, subject);
	for (size_t i = subject_start; i < text.length; i++)
		if ((unsigned char)storage[i] < ' ')
			storage[i] = '?';
	text_add(&text, " (");
	add_error(&text, -error);
	text_add(&text, ")\n  ");
	text_add(&text, consequence);
	text_add(&text, "\n");
	sys_write_all(STDERR_FILENO, storage, text.length);
}
