// The folder beside a profile in which a counting run finds its plan, and leaves its reports.
#pragma once

#include "base/error.h"

#define COUNT_FOLDER_REMEDY "Copy the run to a folder that you and the job can write to."

struct count_folder {
	char *path; // NULL until it is made
	int lock;   // The lock is held while the folder is in use; -1 until then.
};

/** Make a new one beside the file @profile, and remove any that killed counts have left there. */
struct error *count_folder_init(struct count_folder *folder, const char *profile);

/** Remove it. */
void count_folder_fini(struct count_folder *folder);

/** Remove those in the folder @run that no count is using. */
void count_folders_clear(const char *run);
