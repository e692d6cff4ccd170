// The files that a shell command names. Nothing is executed to find them.
#pragma once

#include "base/memory.h"

/**
 * Add the absolute path of each existing file that a word of @script names, once variables from
 * @environment and patterns are expanded. Words are also split at `=` and `,`, and `cd` is
 * followed. A program that PATH finds outside the system's folders counts too. With
 * @takes_folders, a named folder stands for its files, unless the command runs within it.
 */
void named_files_list(const char *script, const string_list *environment, bool takes_folders,
		      string_list *paths);

/**
 * Add the files below @folder, but for hidden ones and those in folders called one of the words in
 * @skipped. False, with some added, if that takes looking at more than *@budget names.
 */
bool folder_list_files(const char *folder, const char *skipped, uint32_t *budget,
		       string_list *paths);
