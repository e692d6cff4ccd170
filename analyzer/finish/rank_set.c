#include "finish/rank_set.h"

#include "base/text.h"
#include "rank_list.h"

#define MAX_LISTED 12

void rank_set_add(rank_set *ranges, uint32_t first, uint32_t last)
{
	struct rank_range *latest = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
	if (!latest || first > latest->last + 1)
		ARRAY_PUSH(ranges, (struct rank_range){first, last});
	else if (last > latest->last)
		latest->last = last;
}

static int compare_starts(const void *a, const void *b)
{
	return ORDER(((const struct rank_range *)a)->first, ((const struct rank_range *)b)->first);
}

void rank_set_parse(rank_set *ranges, const char *list, uint32_t size)
{
	if (!*list)
		rank_set_add(ranges, 0, size - 1);
	AUTO_ARRAY rank_set typed = {0};
	for (int64_t first, last; rank_list_next(&list, &first, &last);)
		ARRAY_PUSH(&typed, (struct rank_range){(uint32_t)first, (uint32_t)last});
	ARRAY_SORT(&typed, compare_starts);
	ARRAY_EACH(range, &typed)
		if (range->first < size)
			rank_set_add(ranges, range->first,
				     range->last < size ? range->last : size - 1);
}

char *rank_set_describe(const rank_set *ranges)
{
	AUTO_BUFFER struct buffer list = {0};
	uint64_t count = 0, unlisted = 0;
	ARRAY_EACH(range, ranges) {
		uint32_t length = range->last - range->first + 1;
		count += length;
		if (range - ranges->items >= MAX_LISTED) {
			unlisted += length;
			continue;
		}
		buffer_separate(&list, ", ");
		buffer_format(&list, "%u", range->first);
		if (length > 1)
			buffer_format(&list, "-%u", range->last);
	}
	if (unlisted)
		buffer_format(&list, " and %llu more", (unsigned long long)unlisted);
	return xformat("rank%s %s", plural(count), buffer_text(&list));
}

char *ranks_describe(const index_list *ranks)
{
	AUTO_ARRAY rank_set ranges = {0};
	ARRAY_EACH(rank, ranks)
		rank_set_add(&ranges, *rank, *rank);
	return rank_set_describe(&ranges);
}
