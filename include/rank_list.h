// Lists of ranks as users type them: "0,8-15". Nothing here allocates.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RANK_LIST_MAX_RANK 999999999

static inline bool rank_list_number(const char **list, int64_t *rank)
{
	const char *start = *list;
	for (*rank = 0; **list >= '0' && **list <= '9' && *rank <= RANK_LIST_MAX_RANK; ++*list)
		*rank = *rank * 10 + (**list - '0');
	return *list > start && *rank <= RANK_LIST_MAX_RANK;
}

/** Read one rank or range and its comma. False at the list's end, and where it is malformed. */
static inline bool rank_list_next(const char **list, int64_t *first, int64_t *last)
{
	const char *at = *list;
	if (!rank_list_number(&at, first))
		return false;
	*last = *first;
	if (*at == '-' && (at++, !rank_list_number(&at, last) || *last < *first))
		return false;
	if (*at && (*at != ',' || !*++at))
		return false;
	*list = at;
	return true;
}

/** The empty list holds every rank. */
static inline bool rank_list_holds(const char *list, int64_t rank)
{
	if (!*list)
		return true;
	for (int64_t first, last; rank_list_next(&list, &first, &last);)
		if (rank >= first && rank <= last)
			return true;
	return false;
}
