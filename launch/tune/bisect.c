#include "tune/bisect.h"

// A tweak that breaks more files than this does not suit the program.
#define MAX_STRICT_FILES 4

struct bisection {
	struct field *field;
	struct workbench *bench;
	uint32_t tweak;
	struct candidate base; // It has the exceptions that are found so far.
};

static void bisection_fini(struct bisection *bisection)
{
	free(bisection->base.exceptions.items);
}

static bool is_spared(const struct bisection *bisection, uint32_t file)
{
	ARRAY_EACH(exception, &bisection->base.exceptions)
		if (exception->tweak == bisection->tweak && exception->file == file)
			return true;
	return false;
}

/** Try the tweak on just the first @files. *@index is NONE if there is no time for that. */
static struct error *probe(struct bisection *bisection, uint32_t files, uint32_t *index)
{
	struct field *field = bisection->field;
	struct candidate *base = &bisection->base;
	uint32_t found = base->exceptions.count;
	*index = NONE;
	if (!bisection->bench->affords(bisection->bench, 1, 1))
		return NULL;
	for (uint32_t file = files; file < field->files; file++)
		if (!is_spared(bisection, file))
			ARRAY_PUSH(&base->exceptions, (struct exception){bisection->tweak, file});
	*index = field_add(field, base);
	base->exceptions.count = found;

	uint32_t subject = *index;
	const index_list alone = {.items = &subject, .count = 1};
	if (field_state(field, subject) == CANDIDATE_PLANNED)
		TRY(bisection->bench->build(bisection->bench, &alone));
	subject = field_original(field, subject);
	return field_state(field, subject) == CANDIDATE_BUILT
		       ? bisection->bench->run(bisection->bench, &alone)
		       : NULL;
}

struct error *bisect(struct field *field, struct workbench *bench, uint32_t wrong, uint32_t tweak,
		     uint32_t *mended)
{
	const struct candidate *candidate = &field->candidates.items[wrong];
	AUTO(bisection_fini)
	struct bisection bisection = {
		.field = field,
		.bench = bench,
		.tweak = tweak,
		.base = {.start = candidate->start, .tweaks = candidate->tweaks, .is_probe = true}};
	ARRAY_EACH(exception, &candidate->exceptions)
		ARRAY_PUSH(&bisection.base.exceptions, *exception);
	*mended = NONE;

	// The answer is right with the tweak on the first `right` files, and wrong with `broken`.
	uint32_t right = 0, index;
	for (uint32_t strict = 1; strict <= MAX_STRICT_FILES && strict < field->files; strict++) {
		uint32_t broken = field->files;
		while (broken - right > 1) {
			uint32_t middle = right + (broken - right) / 2;
			TRY(probe(&bisection, middle, &index));
			if (index == NONE)
				return NULL;
			*(field_state(field, index) == CANDIDATE_RIGHT ? &right : &broken) = middle;
		}
		// The fault may lie in no file: a flag can change the start-up code that is linked.
		if (!right) {
			TRY(probe(&bisection, 0, &index));
			if (index == NONE || field_state(field, index) != CANDIDATE_RIGHT)
				return NULL;
		}
		ARRAY_PUSH(&bisection.base.exceptions, (struct exception){tweak, right});
		right++;
		TRY(probe(&bisection, field->files, &index));
		if (index != NONE && field_state(field, index) == CANDIDATE_RIGHT) {
			field->candidates.items[index].is_probe = false;
			field->candidates.items[field_original(field, index)].is_probe = false;
			*mended = index;
		}
		if (index == NONE || *mended != NONE || right == field->files)
			break;
	}
	return NULL;
}
