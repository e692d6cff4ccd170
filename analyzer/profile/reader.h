// Reading profile.db, in any version of its format. References between rows are checked on loading.
//
// Data that grows with the job is not kept in `struct profile`, but is visited when a view needs
// it. The functions that do so take the file's @path and the @profile that was loaded from it.
#pragma once

#include "profile/rows.h"

/** An error unless @path is a profile in a format that this version reads. */
struct error *profile_check_format(const char *path);

/** Fill the zeroed @profile. */
struct error *profile_load(const char *path, struct profile *profile);

/** The raw files that the profile was made from, and their total size. */
struct error *profile_list_raw_files(const char *path, string_list *names, uint64_t *size);

/** A thread that is not @sampled has only `unsampled` time, and counts in no statistic. */
typedef void thread_visitor(const weight_list *weights, bool sampled, void *argument);
struct error *profile_each_thread(const char *path, const struct profile *profile,
				  thread_visitor *visit, void *argument);

typedef void hotspot_visitor(const struct hotspot_row *hotspot, void *argument);
struct error *profile_each_hotspot(const char *path, const struct profile *profile,
				   enum hotspot_kind kind, hotspot_visitor *visit, void *argument);

typedef void address_visitor(const struct address_row *address, void *argument);
struct error *profile_each_address(const char *path, const struct profile *profile,
				   address_visitor *visit, void *argument);
