#include "sweep/named_files.h"

#include "base/files.h"
#include "base/text.h"
#include "stored_sweep/file_notes.h"
#include "sweep/environment.h"

#include <glob.h>

// The files are looked at before and after each run, which must stay quick on a shared file system.
#define MAX_FOLDER_FILES 2000

#define WORD_ENDS " \t\n;&|<>()`"

struct search {
	string_list environment;
	string_list folders; // The command may be in any of these.
	bool takes_folders;
	string_list *paths;
};

bool folder_list_files(const char *folder, const char *skipped, uint32_t *budget,
		       string_list *paths)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(folder, &names));
	ARRAY_EACH(name, &names) {
		if (!*budget)
			return false;
		--*budget;
		AUTO_FREE char *path = stored_path(folder, *name);
		struct stat status;
		if (**name == '.' || lstat(path, &status) < 0)
			continue;
		if (!S_ISDIR(status.st_mode)) {
			if (file_stamp(path))
				ARRAY_PUSH(paths, TAKE(path));
		} else if (!is_one_of(*name, strlen(*name), skipped) &&
			   !folder_list_files(path, skipped, budget, paths)) {
			return false;
		}
	}
	return true;
}

static void add_path(struct search *search, const char *path)
{
	if (starts_with_any(path, "/proc/ /sys/"))
		return;
	if (file_stamp(path)) {
		ARRAY_PUSH(search->paths, xstrdup(path));
		return;
	}
	AUTO_FREE char *real = search->takes_folders ? realpath(path, NULL) : NULL;
	if (!real || is_one_of(real, strlen(real), "/tmp /var/tmp /dev /dev/shm /proc /sys"))
		return;
	ARRAY_EACH(folder, &search->folders) {
		AUTO_FREE char *current = realpath(*folder, NULL);
		if (current && path_is_within(current, real))
			return;
	}
	uint32_t budget = MAX_FOLDER_FILES;
	folder_list_files(path, "", &budget, search->paths);
}

static void add_name(struct search *search, const char *name)
{
	while (starts_with(name, "./"))
		name += 2;
	if (!*name)
		return;
	ARRAY_EACH(folder, &search->folders) {
		AUTO_FREE char *path = file_note_path(*folder, name);
		glob_t found = {0};
		if (path_exists(path))
			add_path(search, path);
		else if (strpbrk(name, "*?[") && name[strspn(name, "*?/")] &&
			 glob(path, 0, NULL, &found) == 0)
			for (size_t i = 0; i < found.gl_pathc && i < MAX_FOLDER_FILES; i++)
				add_path(search, found.gl_pathv[i]);
		globfree(&found);
	}
	AUTO_FREE char *program = environment_find_program(&search->environment, name);
	if (program && !starts_with_any(program, "/usr/bin/ /bin/ /usr/sbin/ /sbin/"))
		add_path(search, program);
}

/** Add the value of the variable whose name follows a dollar sign at @at. Returns what is left. */
static const char *expand(const struct search *search, const char *at, struct buffer *word)
{
	bool has_braces = *at == '{';
	const char *start = at + has_braces, *end = start;
	while (is_identifier_char(*end) && *end != '$')
		end++;
	AUTO_FREE char *name = xstrndup(start, (size_t)(end - start));
	const char *value = environment_get(&search->environment, name);
	const char *close = has_braces ? strchrnul(end, '}') : end;
	if (value && *value) {
		buffer_add(word, value);
	} else if (has_braces && starts_with_any(end, ":- -")) {
		const char *fallback = strchr(end, '-') + 1;
		buffer_add_bytes(word, fallback, (size_t)(close - fallback));
	} else if (!value) {
		buffer_add_char(word, '$'); // The rest of the word must not pass for a path.
	}
	return close + (has_braces && *close);
}

/** Read the word at @at without its quotes. Returns what is left. */
static const char *read_word(const struct search *search, const char *at, struct buffer *word)
{
	if (starts_with(at, "~/")) {
		expand(search, "HOME", word);
		at++;
	}
	for (char quote = '\0'; *at && (quote || !strchr(WORD_ENDS, *at));) {
		char c = *at++;
		if (quote ? c == quote : c == '"' || c == '\'')
			quote = quote ? '\0' : c;
		else if (c == '$' && quote != '\'')
			at = expand(search, at, word);
		else if (c != '\\' || quote || !*at)
			buffer_add_char(word, c);
		else if (*at++ != '\n')
			buffer_add_char(word, at[-1]);
	}
	return at;
}

static void add_word(struct search *search, char *word)
{
	add_name(search, word);
	char *equals = strchr(word, '=');
	if (equals)
		ARRAY_PUSH(&search->environment, xstrdup(word));
	for (char *rest = strpbrk(word, WORD_ENDS "=,") ? word : NULL; rest;)
		add_name(search, strsep(&rest, WORD_ENDS "=,"));
}

void named_files_list(const char *script, const string_list *environment, bool takes_folders,
		      string_list *paths)
{
	struct search search = {.takes_folders = takes_folders, .paths = paths};
	ARRAY_EACH(entry, environment)
		ARRAY_PUSH(&search.environment, xstrdup(*entry));
	const char *current = environment_get(environment, "PWD");
	ARRAY_PUSH(&search.folders, xstrdup(current ? current : "/"));
	bool follows_cd = false;
	for (const char *at = script; at && *(at += strspn(at, WORD_ENDS));) {
		if (*at == '#') {
			at = strchr(at, '\n');
			continue;
		}
		AUTO_BUFFER struct buffer word = {0};
		at = read_word(&search, at, &word);
		if (!word.length)
			continue;
		bool is_cd = is_one_of(word.bytes, word.length, "cd pushd -wdir --wdir --chdir");
		if (follows_cd)
			ARRAY_PUSH(&search.folders,
				   file_note_path(search.folders.items[search.folders.count - 1],
						  word.bytes));
		else
			add_word(&search, word.bytes);
		follows_cd = is_cd;
	}
	string_list_fini(&search.environment);
	string_list_fini(&search.folders);
}
