#include "job/claim.h"

#include "base/files.h"
#include "job/count_folder.h"
#include "profile/file_header.h"
#include "profile/profile.h"
#include "profile/reader.h"
#include "raw/run.h"
#include "raw_format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define WRITABLE_REMEDY "Give -o a folder that you can write to."

const char claim_launcher_remedy[] =
	"Start one `record`, before the launcher, or put crossprof-exec inside it:\n"
	"  crossprof record -o RUN -- mpirun -n 64 ./program\n"
	"  mpirun -n 64 crossprof-exec -o RUN -- ./program";

static struct error *being_recorded(const char *run)
{
	return error_advise(error_new("another `crossprof record` is writing to %s", run),
			    "Give each job a folder of its own. %s", claim_launcher_remedy);
}

static bool is_live(const char *run)
{
	AUTO_FREE char *raw = xformat("%s/" RAW_FOLDER, run);
	AUTO_CLOSE int folder = open(raw, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return folder >= 0 && flock(folder, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
}

static struct error *clear_earlier_run(const char *run, bool force)
{
	if (!path_is_folder(run))
		return error_advise(error_new("%s already exists, and is not a folder", run),
				    "Choose another name with -o.");
	AUTO(string_list_fini) string_list names = {0};
	TRY(folder_list(run, &names));
	if (!names.count)
		return NULL;
	if (is_live(run))
		return being_recorded(run);

	AUTO_FREE char *profile = xformat("%s/" RUN_PROFILE, run);
	AUTO_FREE char *raw = xformat("%s/" RAW_FOLDER, run);
	TRY(run_check_readable(run));
	if (access(profile, R_OK) < 0 && errno == EACCES)
		return error_from_errno("cannot read %s", profile);
	bool has_raw = run_has_raw(run);
	if (!(has_raw || (file_is_profile(profile) && !path_exists(raw))))
		return error_advise(
			error_new("%s already exists, and is not a crossprof run", run),
			"Choose another name with -o. Even --force replaces only a run.");
	if (!force)
		return error_advise(
			error_new("%s already holds a run", run),
			"Choose another name with -o, or add --force to replace it.%s%s",
			path_exists(profile) ? "" : "\n",
			path_exists(profile) ? "" : claim_launcher_remedy);
	TRY(tree_remove(profile));
	count_folders_clear(run);
	return has_raw ? run_remove_raw(run) : NULL;
}

struct error *claim_run(const char *run, bool force, struct claim *claim)
{
	*claim = (struct claim){.made_folder = !path_exists(run), .lock = -1};
	struct error *error = claim->made_folder ? folder_make(run) : clear_earlier_run(run, force);
	if (error)
		return error_advise(error, WRITABLE_REMEDY);

	// If several recordings come this far at once, mkdir() succeeds for only one of them.
	AUTO_FREE char *raw = xformat("%s/" RAW_FOLDER, run);
	if (mkdir(raw, 0777) < 0)
		return errno == EEXIST ? being_recorded(run)
				       : error_advise(error_from_errno("cannot write to %s", run),
						      WRITABLE_REMEDY);
	claim->lock = open(raw, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	flock(claim->lock, LOCK_EX | LOCK_NB); // some cluster file systems have no locks
	AUTO_FREE char *kept = xformat("%s/" RAW_KEPT_FOLDER, run);
	return folder_make(kept);
}

void claim_undo(const char *run, const struct claim *claim)
{
	error_free(run_remove_raw(run));
	if (claim->made_folder)
		rmdir(run);
}
