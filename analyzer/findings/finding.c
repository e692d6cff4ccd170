#include "findings/finding.h"

#include "base/text.h"
#include "names/shorten.h"

#define NAME_COLUMNS 60

void remedy_fini(struct remedy *remedy)
{
	free(remedy->text);
	free(remedy->flags);
	free(remedy->variables);
}

char *remedy_words(const struct remedy *remedy)
{
	return xformat("%s%s%s", remedy->flags ? remedy->flags : "",
		       remedy->flags && remedy->variables ? " " : "",
		       remedy->variables ? remedy->variables : "");
}

void finding_fini(struct finding *finding)
{
	ARRAY_EACH(place, &finding->places)
		free((char *)place->name);
	free(finding->places.items);
	free(finding->text);
	free(finding->detail);
	remedy_fini(&finding->remedy);
}

void finding_list_fini(finding_list *findings)
{
	ARRAY_EACH(finding, findings)
		finding_fini(finding);
	free(findings->items);
	*findings = (finding_list){0};
}

char *finding_name(const char *label)
{
	AUTO_FREE char *safe = printable(label);
	return shorten_name(safe, NAME_COLUMNS);
}

void finding_add_place(struct finding *finding, struct finding_place place)
{
	place.name = place.name ? printable(place.name) : finding_name(place.row->label);
	uint32_t at = 0;
	while (at < finding->places.count &&
	       strcmp(finding->places.items[at].name, place.name) != 0)
		at++;
	if (at < finding->places.count) {
		finding->places.items[at].time_s += place.time_s;
		free((char *)place.name);
		place = finding->places.items[at];
	} else {
		ARRAY_PUSH(&finding->places, place);
	}
	for (; at && finding->places.items[at - 1].time_s < place.time_s; at--)
		finding->places.items[at] = finding->places.items[at - 1];
	finding->places.items[at] = place;
}

char *finding_list_places(const struct finding *finding, uint32_t most)
{
	struct buffer text = {0};
	uint32_t count = finding->places.count;
	for (uint32_t i = 0; i < count && i < most; i++) {
		buffer_separate(&text, i + 1 == count ? " and " : ", ");
		buffer_add(&text, finding->places.items[i].name);
	}
	if (count > most)
		buffer_format(&text, " and %u more", count - most);
	return buffer_take(&text);
}
