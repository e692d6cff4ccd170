#include "profile/messages.h"

#include "profile/scan.h"

struct error *run_messages_load(struct run_messages *messages, const char *path,
				const struct profile *profile)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	struct message_run_row summary;
	EACH_ROW(summary, &reader, &message_run_schema, &messages->strings)
	{
		messages->is_recorded = true;
		messages->summary = summary;
	}
	struct message_site_row stored;
	EACH_ROW(stored, &reader, &message_site_schema, &messages->strings)
	{
		struct message_site site = {.row = stored};
		site.row.sizes = (struct cursor){0};
		for (uint32_t i = 0; stored.sizes.left && i < SIZE_CLASSES; i++)
			site.calls_by_size[i] = cursor_number(&stored.sizes, UINT64_MAX);
		if (row_check(&scan, !stored.sizes.failed && stored.calls &&
					     (stored.frame == NONE ||
					      stored.frame < profile->frames.count)))
			ARRAY_PUSH(&messages->sites, site);
	}
	return TAKE(reader.error);
}

void run_messages_fini(struct run_messages *messages)
{
	free(messages->sites.items);
	interner_fini(&messages->strings);
}

struct error *run_messages_visit_pairs(const struct run_messages *messages, const char *path,
				       pair_visitor *visit, void *argument)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	uint32_t ranks = messages->summary.ranks;
	struct message_pair_row pair;
	EACH_ROW(pair, &reader, &message_pair_schema, NULL)
	if (row_check(&scan, (pair.sender == NONE || pair.sender < ranks) &&
				     (pair.receiver == NONE || pair.receiver < ranks)))
		visit(&pair, argument);
	return TAKE(reader.error);
}
