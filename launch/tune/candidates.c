#include "tune/candidates.h"

void field_fini(struct field *field)
{
	ARRAY_EACH(candidate, &field->candidates)
		free(candidate->exceptions.items);
	free(field->candidates.items);
	free(field->tweaks.items);
	free(field->readings.items);
}

static bool has_exception(const exception_list *exceptions, struct exception wanted)
{
	ARRAY_EACH(exception, exceptions)
		if (exception->tweak == wanted.tweak && exception->file == wanted.file)
			return true;
	return false;
}

/** Whether @other has each exception of @own that bears on a tweak of @own. */
static bool shares_exceptions(const struct candidate *own, const struct candidate *other)
{
	ARRAY_EACH(exception, &own->exceptions)
		if (own->tweaks & tweak_bit(exception->tweak) &&
		    !has_exception(&other->exceptions, *exception))
			return false;
	return true;
}

uint32_t field_find(const struct field *field, const struct candidate *wanted)
{
	ARRAY_EACH(known, &field->candidates)
		if (known->start == wanted->start && known->tweaks == wanted->tweaks &&
		    shares_exceptions(known, wanted) && shares_exceptions(wanted, known))
			return (uint32_t)(known - field->candidates.items);
	return NONE;
}

uint32_t field_add(struct field *field, const struct candidate *wanted)
{
	uint32_t index = field_find(field, wanted);
	if (index != NONE)
		return index;
	struct candidate added = {.start = wanted->start,
				  .tweaks = wanted->tweaks,
				  .twin = NONE,
				  .introduces = NONE,
				  .is_probe = wanted->is_probe};
	ARRAY_EACH(exception, &wanted->exceptions)
		if (wanted->tweaks & tweak_bit(exception->tweak))
			ARRAY_PUSH(&added.exceptions, *exception);
	return ARRAY_PUSH(&field->candidates, added);
}

uint32_t field_original(const struct field *field, uint32_t index)
{
	uint32_t twin = field->candidates.items[index].twin;
	return twin == NONE ? index : twin;
}
