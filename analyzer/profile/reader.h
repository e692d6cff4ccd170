// Reading profile.db. It is opened immutable, since cluster file systems lock badly, and nothing in
// it is trusted: every reference is checked as it is loaded.
#pragma once

#include "profile/schema.h"

/** Whether @path starts as SQLite's files do, and whether it is also marked as ours. */
bool file_is_database(const char *path);
bool file_is_profile(const char *path);

struct profile_reader {
	sqlite3 *database;
	char *path;
};

#define AUTO_PROFILE_READER AUTO(profile_reader_fini)

/** Call profile_reader_fini() whatever the result. */
struct error *profile_reader_init(struct profile_reader *reader, const char *path);
void profile_reader_fini(struct profile_reader *reader);

/** Fill the zeroed @profile. */
struct error *profile_reader_load(struct profile_reader *reader, struct profile *profile);

/**
 * Visit each thread of @profile in turn. One that is not @sampled has only `unsampled` time, and
 * counts as no thread in any statistic.
 */
typedef void thread_visitor(const weight_list *weights, bool sampled, void *argument);
struct error *profile_reader_each_thread(struct profile_reader *reader,
					 const struct profile *profile, thread_visitor *visit,
					 void *argument);

/** Fill the empty @frames with the frame of each address. */
struct error *profile_reader_addresses(struct profile_reader *reader, const struct profile *profile,
				       index_list *frames);

/** The raw files that the profile was made from, and their total size. */
struct error *profile_reader_raw_files(struct profile_reader *reader, string_list *names,
				       uint64_t *size);
