// Any text as a compiler's command line, and as lines of flags for files. No word may be lost.

#include "compiler/flags.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	free(flags_for_file("a.c", "", text));
	// A response file would be one of this machine's.
	for (char *at = text; (at = strchr(at, '@'));)
		*at = '_';
	AUTO(string_list_fini) string_list words = {0};
	flags_split(text, &words);
	AUTO(compiler_command_fini) struct compiler_command command;
	compiler_command_init(&command, &words);
	AUTO_BUFFER struct buffer printed = {0};
	ARRAY_EACH(argument, &command.arguments) {
		argument_print(argument, &printed);
		flag_is_displaced(argument->word, &command);
		message_names_flag(text, argument->word);
	}
	AUTO(string_list_fini) string_list again = {0};
	flags_split(buffer_text(&printed), &again);
	if (again.count != words.count)
		abort();
	for (uint32_t i = 0; i < words.count; i++)
		if (strcmp(words.items[i], again.items[i]) != 0)
			abort();
	return 0;
}
