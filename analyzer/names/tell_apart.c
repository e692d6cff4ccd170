#include "names/tell_apart.h"

#include "base/text.h"
#include "names/shorten.h"

#include <stdio.h>

#define MOST_HINT_COLUMNS 32
#define MOST_NEIGHBOURS 64

static int compare_names(const void *a, const void *b)
{
	const struct name_to_fit *left = *(struct name_to_fit *const *)a,
				 *right = *(struct name_to_fit *const *)b;
	int order = strcmp(left->fitted, right->fitted);
	return order ? order : strcmp(left->whole, right->whole);
}

static size_t common_length(const char *a, const char *b)
{
	size_t length = 0;
	while (a[length] && a[length] == b[length])
		length++;
	return length;
}

/** The word of @name at offset @at, or the signs there. The caller frees it. */
static char *word_at(const char *name, size_t at)
{
	size_t start = at, end = at;
	while (is_identifier_char(name[end]))
		end++;
	if (end == at && name[at] && (name[at] == ' ' || strchr("(<", name[at])))
		for (start = ++end; is_identifier_char(name[end]);)
			end++;
	while (start && is_identifier_char(name[start - 1]))
		start--;
	return xstrndup(name + start, end > start ? end - start : strnlen(name + start, 1));
}

static void refit(struct name_to_fit *name, const char *ending)
{
	size_t used = text_columns(ending);
	AUTO_FREE char *front = used < name->columns
					? shorten_name(name->whole, name->columns - used)
					: xstrdup("");
	AUTO_FREE char *both = xformat("%s%s", front, ending);
	free(name->fitted);
	name->fitted = shorten_middle(both, name->columns);
}

static int compare_offsets(const void *a, const void *b)
{
	return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/** The words at which name @own parts from the sorted names around it. The caller frees them. */
static char *parting_words(struct name_to_fit **alike, const size_t *common, uint32_t count,
			   uint32_t own)
{
	const char *whole = alike[own]->whole;
	AUTO_ARRAY index_list offsets = {0};
	size_t least = SIZE_MAX;
	for (uint32_t i = own; i > 0 && own - i < MOST_NEIGHBOURS; i--)
		if (common[i] < least)
			ARRAY_PUSH(&offsets, (uint32_t)(least = common[i]));
	least = SIZE_MAX;
	for (uint32_t i = own + 1; i < count && i - own < MOST_NEIGHBOURS; i++)
		if (common[i] < least)
			ARRAY_PUSH(&offsets, (uint32_t)(least = common[i]));
	ARRAY_SORT(&offsets, compare_offsets);

	struct buffer words = {0};
	ARRAY_EACH(offset, &offsets) {
		AUTO_FREE char *word = word_at(whole, *offset);
		if (*word && !ends_with(buffer_text(&words), word)) {
			buffer_separate(&words, ",");
			buffer_add(&words, word);
		}
	}
	return buffer_take(&words);
}

static void add_hints(struct name_to_fit **alike, uint32_t count)
{
	// `common` has the length that each name shares with the one before. Equal names never
	// part.
	AUTO_FREE size_t *common = xcalloc(count, sizeof *common);
	for (uint32_t i = 1; i < count; i++)
		common[i] = strcmp(alike[i - 1]->whole, alike[i]->whole)
				    ? common_length(alike[i - 1]->whole, alike[i]->whole)
				    : SIZE_MAX;
	for (uint32_t i = 0; i < count; i++) {
		AUTO_FREE char *words = parting_words(alike, common, count, i);
		size_t room = 2 * alike[i]->columns / 5;
		AUTO_FREE char *brief =
			shorten_middle(words, room < MOST_HINT_COLUMNS ? room : MOST_HINT_COLUMNS);
		AUTO_FREE char *hint = xformat(" <%s>", brief);
		refit(alike[i], *brief ? hint : "");
	}
}

/** Number different names, going on from *@number. */
static void add_numbers(struct name_to_fit **alike, uint32_t count, uint32_t *number)
{
	for (uint32_t i = 0; i < count; i++) {
		*number += !i || strcmp(alike[i]->whole, alike[i - 1]->whole) != 0;
		char ending[16];
		snprintf(ending, sizeof ending, " #%u", *number);
		refit(alike[i], ending);
	}
}

void tell_names_apart(struct name_to_fit *names, uint32_t count)
{
	AUTO_FREE struct name_to_fit **order = xcalloc(count, sizeof(struct name_to_fit *));
	for (uint32_t i = 0; i < count; i++) {
		names[i].fitted = shorten_name(names[i].whole, names[i].columns);
		order[i] = &names[i];
	}
	uint32_t number = 0;
	for (int by_number = false; by_number <= true; by_number++) {
		qsort(order, count, sizeof(struct name_to_fit *), compare_names);
		for (uint32_t start = 0, end; start < count; start = end) {
			for (end = start + 1;
			     end < count && strcmp(order[end]->fitted, order[start]->fitted) == 0;)
				end++;
			if (strcmp(order[start]->whole, order[end - 1]->whole) == 0)
				continue;
			if (by_number)
				add_numbers(order + start, end - start, &number);
			else
				add_hints(order + start, end - start);
		}
	}
}
