// Migrations fill in what the rows of older formats lack, as those rows are read.

#include "base/text.h"
#include "profile/schema.h"

#include <time.h>

/** Format 1 stores the run's start only as text, to the second. */
void migrate_run(void *db_row, uint32_t version, struct interner *strings)
{
	struct profile_summary *run = db_row;
	struct tm fields = {0};
	if (version < 2 && strptime(run->date, "%Y-%m-%dT%H:%M:%SZ", &fields) &&
	    timegm(&fields) > 0)
		run->date_ns = (uint64_t)timegm(&fields) * 1000000000u;
}

void migrate_hotspot(void *db_row, uint32_t version, struct interner *strings)
{
	if (version < 2)
		((struct hotspot_row *)db_row)->mix_ns[MIX_STACK] = 0;
}

/** The warnings of format 1, each recognised by words in its text. The first match wins. */
static const struct {
	const char *words;
	const char *kind;
	bool follows_subject;
} first_warnings[] = {
	{" is gone, damaged, or no longer ", "missing_binary", true},
	{" is truncated: ", "damaged_file", true},
	{" is damaged: ", "damaged_file", true},
	{" more raw files are damaged", "damaged_file", false},
	{" is NA, since ", "event_not_counted", true},
	{" had a counter for ", "event_scaled", true},
	{" may be ", "event_unfinished", true},
	{" came too often for its period", "event_period_raised", true},
	{" is too low, since the kernel ", "event_throttled", true},
	{" cut short", "cut_short", false},
	{"`crossprof record` was killed", "record_killed", false},
	{"the run is incomplete: ", "missing_ranks", false},
	{"ranks are missing from ", "missing_ranks", false},
	{"the command exited with status ", "exit_status", false},
	{" in the job's other programs", "other_programs", false},
	{" of the CPU time is unsampled", "unsampled", false},
	{"perf's rings would have used ", "no_locked_memory", false},
	{"timer_create failed", "no_timer", false},
	{"perf_event", "no_perf_event", false},
	{"sampling cost too much", "rate_lowered", false},
	{"libunwind could not be loaded", "no_unwinder", false},
};

/** Format 1 stores a warning only as text, whose first sentence is the cause. */
void migrate_warning(void *db_row, uint32_t version, struct interner *strings)
{
	struct warning_row *warning = db_row;
	if (version >= 2)
		return;
	const char *end = strstr(warning->text, ". ");
	warning->cause = end ? intern_owned(strings, xstrndup(warning->text,
							      (size_t)(end + 1 - warning->text)))
			     : warning->text;
	warning->remedy = end ? end + 2 : NULL;
	for (size_t i = 0; i < COUNT_OF(first_warnings); i++) {
		const char *at = strstr(warning->cause, first_warnings[i].words);
		if (!at)
			continue;
		warning->kind = first_warnings[i].kind;
		if (first_warnings[i].follows_subject)
			warning->subject = intern_owned(
				strings, xstrndup(warning->cause, (size_t)(at - warning->cause)));
		return;
	}
	warning->kind = "other";
	warning->subject = warning->cause;
}
