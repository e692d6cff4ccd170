#include "sigsafe/keep.h"

#include "job.h"
#include "sigsafe/process.h"
#include "sigsafe/text.h"

#include <sys/stat.h>

void keep_identify(const char *path, struct module_identity *identity)
{
	struct stat status = {0};
	if (SYS(newfstatat, AT_FDCWD, path, &status, 0) < 0)
		return;
	identity->file_size = (uint64_t)status.st_size;
	identity->modified_ns =
		(uint64_t)status.st_mtim.tv_sec * NS_PER_S + (uint64_t)status.st_mtim.tv_nsec;
}

static const char *kept_path(const struct module_identity *identity)
{
	static char path[PATH_MAX];
	struct text text = text_begin(path, sizeof path);
	text_add(&text, process.settings.run);
	text_add(&text, "/" RAW_KEPT_FOLDER "/");
	for (size_t i = 0; i < identity->build_id_size; i++)
		text_add_number(&text, identity->build_id[i], 16, 2);
	if (!identity->build_id_size) {
		text_add_number(&text, identity->file_size, 10, 0);
		text_add(&text, "-");
		text_add_number(&text, identity->modified_ns, 10, 0);
	}
	return path;
}

void keep_by_link(struct module *module)
{
	const char *path = module->identity.path;
	struct stat status = {0};
	if (path[0] != '/' || path_is_system(path) ||
	    SYS(newfstatat, AT_FDCWD, path, &status, 0) < 0)
		return;
	bool executable = module->identity.flags & RAW_MODULE_EXECUTABLE;
	if (!executable && status.st_uid != (uid_t)SYS(geteuid))
		return;
	long linked = SYS(linkat, AT_FDCWD, path, AT_FDCWD, kept_path(&module->identity), 0);
	module->wants_copy = linked < 0 && linked != -EEXIST;
}

static bool copy_file(long from, long to)
{
	long sent;
	while ((sent = SYS(sendfile, to, from, NULL, 1 << 30)) > 0)
		;
	sys_withdraw_signal(sent);
	return sent == 0;
}

void keep_by_copy(struct module *module)
{
	if (!module->wants_copy)
		return;
	module->wants_copy = false;

	// Of all the ranks, the one that creates the file fills it.
	const char *path = kept_path(&module->identity);
	long to = SYS(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (to < 0)
		return;
	long from = SYS(openat, AT_FDCWD, module->identity.path, O_RDONLY | O_CLOEXEC);
	struct stat status = {0};
	if (from >= 0 && SYS(fstat, from, &status) == 0 && copy_file(from, to))
		SYS(utimensat, to, NULL, ((struct timespec[]){status.st_atim, status.st_mtim}), 0);
	else
		SYS(unlinkat, AT_FDCWD, path, 0);
	if (from >= 0)
		SYS(close, from);
	SYS(close, to);
}
