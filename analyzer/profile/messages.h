// What `--messages` counted in a run. Only a profile that was recorded so has these tables.
#pragma once

#include "profile/rows.h"

/** Zeroed, it is that of a run that was recorded without --messages. */
struct run_messages {
	bool is_recorded;
	struct message_run_row summary;
	ARRAY(struct message_site {
		struct message_site_row row; // without its blob
		uint64_t calls_by_size[SIZE_CLASSES];
	})
	sites;
	struct interner strings;
};

/** Fill the zeroed @messages. @profile is the one that was loaded from @path. */
struct error *run_messages_load(struct run_messages *messages, const char *path,
				const struct profile *profile);
void run_messages_fini(struct run_messages *messages);

/** The most bytes that a call in @size_class has. */
static inline uint64_t size_class_bytes(uint32_t size_class)
{
	return size_class ? 1ull << (size_class - 1) : 0;
}

/** The pairs grow with the job, so they are not kept. One pair may be visited several times. */
typedef void pair_visitor(const struct message_pair_row *pair, void *argument);
struct error *run_messages_visit_pairs(const struct run_messages *messages, const char *path,
				       pair_visitor *visit, void *argument);
