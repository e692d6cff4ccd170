#include "job/leftovers.h"

#include "raw/leftovers.h"
#include "settings.h"

/** The numbers at the start of the settings hold the recording's id. Later parts change. */
static char *mark_of(const char *settings)
{
	size_t length = 0;
	for (int commas = 0; commas < SETTINGS_NUMBERS; length++)
		commas += settings[length] == ',';
	return xformat(SETTINGS_VARIABLE "=%.*s", (int)length, settings);
}

void leftovers_find(const char *settings, leftover_list *leftovers)
{
	AUTO_FREE char *mark = mark_of(settings);
	leftovers_list(mark, leftovers);
}

void leftovers_note(const char *settings, struct manifest *manifest)
{
	leftovers_find(settings, &manifest->leftovers);
	if (!manifest->leftovers.count)
		return;
	manifest->leftover_mark = mark_of(settings);
	manifest->leftover_scope = leftovers_scope();
}
