#include "compare/variants/unlike_runs.h"

#include "base/text.h"

/** The number that the run's name ends with, or else its place. */
static uint64_t number_of(struct run_label label)
{
	const char *end = label.name + strlen(label.name), *start = end;
	while (start > label.name && count_digits(start - 1))
		start--;
	return start < end ? strtoull(start, NULL, 10) : label.place;
}

/** Whether the word after @at, which is in @command, says where output goes. */
static bool precedes_output(const char *command, const char *at)
{
	static const char *const signs[] = {">",          "> ",      " -o ",    " --output ",
					    " --output=", " --out ", " --out=", " --log ",
					    " --log=",    " tee "};
	for (size_t i = 0; i < COUNT_OF(signs); i++) {
		size_t length = strlen(signs[i]);
		if ((size_t)(at - command) >= length && starts_with(at - length, signs[i]))
			return true;
	}
	return false;
}

bool commands_are_repeats(const char *a, struct run_label a_label, const char *b,
			  struct run_label b_label)
{
	for (const char *command = a; *a && *b;) {
		size_t a_digits = count_digits(a), b_digits = count_digits(b);
		if (precedes_output(command, a) && !strchr(" >", *a) && !a_digits) {
			a += strcspn(a, " ;");
			b += strcspn(b, " ;");
			command = a;
		} else if (a_digits && b_digits) {
			// A digit of a number such as 0.1 is not the number of a run.
			bool is_fraction = a - command > 1 && a[-1] == '.' && count_digits(a - 2);
			bool are_numbers = !is_fraction &&
					   strtoull(a, NULL, 10) == number_of(a_label) &&
					   strtoull(b, NULL, 10) == number_of(b_label);
			if (!are_numbers && (a_digits != b_digits || strncmp(a, b, a_digits) != 0))
				return false;
			a += a_digits;
			b += b_digits;
		} else if (!a_digits && *a_label.name && starts_with(a, a_label.name) &&
			   starts_with(b, b_label.name) &&
			   memchr(command, ' ', (size_t)(a - command))) {
			a += strlen(a_label.name);
			b += strlen(b_label.name);
		} else if (*a++ != *b++) {
			return false;
		}
	}
	return !*a && !*b;
}

/** The name of the folder that holds @run's profile, for the caller to free. */
static char *folder_name(const struct run *run)
{
	size_t length = (size_t)(base_name(run->path) - run->path);
	AUTO_FREE char *folder = xstrndup(run->path, length - !!length);
	return xstrdup(base_name(folder));
}

static const char *thread_setting(const struct profile *profile)
{
	ARRAY_EACH(setting, &profile->settings)
		if (starts_with(*setting, "OMP_NUM_THREADS="))
			return *setting;
	return NULL;
}

static bool are_other_builds(const struct profile *a, const struct profile *b)
{
	ARRAY_EACH(own, &a->modules)
		ARRAY_EACH(other, &b->modules)
			if (own->kind != MODULE_KERNEL && own->kind != MODULE_VDSO &&
			    *own->build_id && *other->build_id &&
			    (strcmp(own->path, other->path) == 0 ||
			     (own->kind == MODULE_BINARY && other->kind == MODULE_BINARY &&
			      !starts_with_any(own->path, "/usr/bin/ /bin/") &&
			      !starts_with_any(other->path, "/usr/bin/ /bin/"))) &&
			    strcmp(own->build_id, other->build_id) != 0)
				return true;
	return false;
}

/** In what @a and @b differ, or NULL if they are repeats. */
static const char *difference(const struct run *a, const struct run *b)
{
	const struct profile_summary *first = &a->profile.summary, *second = &b->profile.summary;
	AUTO_FREE char *a_name = folder_name(a);
	AUTO_FREE char *b_name = folder_name(b);
	if (first->ranks != second->ranks)
		return "numbers of ranks";
	// How many threads of a pool are alive at once may vary a little from run to run.
	if (compare_optional(thread_setting(&a->profile), thread_setting(&b->profile)) != 0 ||
	    (first->workers && second->workers &&
	     (first->workers >= 2 * second->workers || second->workers >= 2 * first->workers)))
		return "numbers of threads";
	if (*first->command && *second->command &&
	    !commands_are_repeats(first->command, (struct run_label){a_name, a->number},
				  second->command, (struct run_label){b_name, b->number}))
		return "commands";
	return are_other_builds(&a->profile, &b->profile) ? "builds" : NULL;
}

/** Move the repeats of the first of @count runs next to it, in order. Returns how many there are.
 */
static uint32_t gather_repeats(struct run *runs, uint32_t count)
{
	uint32_t alike = 1;
	for (uint32_t i = 1; i < count; i++) {
		if (difference(runs, &runs[i]))
			continue;
		struct run moved = runs[i];
		memmove(runs + alike + 1, runs + alike, (i - alike) * sizeof *runs);
		runs[alike++] = moved;
	}
	return alike;
}

void unlike_runs_split(variant_list *variants)
{
	struct variant *whole = &variants->items[variants->count - 1];
	uint32_t first = whole->first_run, end = first + whole->runs;
	struct run *runs = variants->runs.items;
	whole->runs = gather_repeats(runs + first, end - first);
	if (first + whole->runs == end)
		return;
	AUTO_FREE char *name = whole->name;
	const char *slash = ends_with(name, "/") ? "" : "/";
	AUTO_FREE char *first_name = folder_name(runs + first);
	whole->name = xformat("%s%s%s", name, slash, first_name);
	for (uint32_t next = first + whole->runs; next < end;) {
		AUTO_FREE char *own = folder_name(runs + next);
		AUTO_FREE char *full = xformat("%s%s%s", name, slash, own);
		struct variant *part = variant_begin(variants, full);
		part->first_run = next;
		part->runs = gather_repeats(runs + next, end - next);
		warning_advise(warning_add(&part->warnings, "unlike_repeats",
					   "it is kept apart from %s%s%s, since the two are of "
					   "different %s.",
					   name, slash, first_name,
					   difference(runs + first, runs + next)),
			       "Give the repeats of each variant a folder of their own.");
		next += part->runs;
	}
}
