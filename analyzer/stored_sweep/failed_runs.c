#include "stored_sweep/failed_runs.h"

#include "base/files.h"
#include "base/subprocess.h"
#include "base/system.h"
#include "base/text.h"
#include "profile/reader.h"
#include "stored_sweep/reader.h"

#include <jansson.h>
#include <signal.h>

bool status_is_failure(uint64_t status)
{
	return status && status != UNKNOWN && status != STATUS_SIGNAL_BASE + SIGHUP &&
	       status != STATUS_SIGNAL_BASE + SIGINT && status != STATUS_SIGNAL_BASE + SIGTERM;
}

struct ending {
	uint64_t status;
	uint64_t date_ns;
};

/** How and when the run in the folder @run ended, even if it has no profile. */
static struct ending read_ending(const char *run)
{
	AUTO_FREE char *path = stored_path(run, RUN_PROFILE);
	AUTO(profile_fini) struct profile profile = {0};
	struct error *error = profile_load(path, &profile);
	if (!error)
		return (struct ending){.status = profile.summary.status,
				       .date_ns = profile.summary.date_ns};
	error_free(error);
	AUTO_FREE char *manifest = stored_path(run, "raw/record.json");
	struct stat file;
	if (stat(manifest, &file) < 0)
		return (struct ending){.status = UNKNOWN, .date_ns = UNKNOWN};
	json_auto_t *root = json_load_file(manifest, 0, NULL);
	return (struct ending){
		.status = (uint64_t)json_integer_value(json_object_get(root, "status")),
		.date_ns = file_modified_ns(&file),
	};
}

uint64_t stored_run_status(const char *run)
{
	return read_ending(run).status;
}

/**
 * Format 1 kept the logs of a failure after the variant was mended. Such a failure is of the
 * present definition if its repeat is still missing, or if a repeat that is still kept came before
 * it.
 */
static bool failed_in_format_1(const char *folder, const string_list *names, const char *attempt,
			       uint32_t number)
{
	AUTO_FREE char *run = stored_path(attempt, STORED_STAGED_RUN);
	struct ending ending = read_ending(run);
	if (!status_is_failure(ending.status))
		return false;
	bool is_redone = false;
	ARRAY_EACH(name, names) {
		if (!stored_repeat_number(*name))
			continue;
		is_redone |= stored_repeat_number(*name) == number;
		AUTO_FREE char *repeat = stored_path(folder, *name);
		if (read_ending(repeat).date_ns < ending.date_ns)
			return true;
	}
	return !is_redone;
}

struct error *stored_failed_runs(const char *folder, index_list *numbers)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(folder, &names));
	string_list_sort_by_version(&names);
	for (int wants_repeats = 0; wants_repeats < 2; wants_repeats++) {
		ARRAY_EACH(name, &names) {
			uint32_t number = stored_failed_number(*name);
			if (number == NONE || (number > 0) != wants_repeats)
				continue;
			AUTO_FREE char *path = stored_path(folder, *name);
			AUTO(stored_repeat_fini) struct stored_repeat attempt;
			TRY(stored_repeat_read(path, &attempt));
			if (attempt.exists ? attempt.failure != NULL
					   : failed_in_format_1(folder, &names, path, number))
				ARRAY_PUSH(numbers, number);
		}
	}
	return NULL;
}

char *stored_interrupted_folder(const char *attempt)
{
	AUTO_FREE char *failed = stored_failed_folder(attempt);
	if (!failed)
		return NULL;
	AUTO(stored_repeat_fini) struct stored_repeat earlier;
	error_free(stored_repeat_read(failed, &earlier));
	// An attempt of format 1 may be a failure too.
	bool is_taken = earlier.exists ? earlier.failure != NULL : path_exists(failed);
	return is_taken ? xformat("%s-stopped", failed) : TAKE(failed);
}
