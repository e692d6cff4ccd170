#include "job/mca.h"

#include "base/files.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "job/launcher_options.h"

#include <ctype.h>
#include <unistd.h>

// The tool takes about 10 ms. This allows for a parallel file system on a bad day.
#define TIME_LIMIT_S 30

#define MAX_FILE_SIZE (1 << 20)

bool mca_is_option(char *const *option)
{
	return option_is(option[0], "mca gmca prtemca") && option[1] && option[2];
}

/** The tools take none of the launcher's options, but each that names files has a variable. */
static void export_file_options(const void *argv)
{
	EACH_OPTION(option, (char **)argv) {
		if (option_is(*option, "tune") && option[1])
			setenv("OMPI_MCA_mca_base_envar_file_prefix", option[1], true);
		if (option_is(*option, "am") && option[1])
			setenv("OMPI_MCA_mca_base_param_file_prefix", option[1], true);
		if (mca_is_option(option) && starts_with(option[1], "mca_")) {
			AUTO_FREE char *variable = xformat("OMPI_MCA_%s", option[1]);
			setenv(variable, option[2], true);
		}
	}
	// Loading the components would take a quarter of a second, and may open devices.
	setenv("OMPI_MCA_mca_base_component_path", "/nonexistent", true);
}

/** Under Open MPI's personality, prte_info would take only mpirun's options. */
static void drop_personality(const void *unused)
{
	unsetenv("PRTE_MCA_schizo_proxy");
}

static char *find_tool(const char *executable, enum open_mpi version)
{
	static const char *const names[][2] = {[OPEN_MPI_4] = {"ompi_info", "orte-info"},
					       [OPEN_MPI_5] = {"ompi-prte_info", "prte_info"}};
	int folder_length = (int)(base_name(executable) - executable);
	for (size_t i = 0; i < COUNT_OF(names[version]); i++) {
		AUTO_FREE char *path =
			xformat("%.*s%s", folder_length, executable, names[version][i]);
		if (access(path, X_OK) == 0)
			return TAKE(path);
	}
	return NULL;
}

/** prte_info has no format for programs to read, and wraps its lines. Make them one again. */
static void join_lines(struct buffer *text)
{
	size_t length = 0;
	for (size_t i = 0; i < text->length; i++)
		if (!isspace((unsigned char)text->bytes[i]))
			text->bytes[length++] = text->bytes[i];
		else if (length && text->bytes[length - 1] != ' ')
			text->bytes[length++] = ' ';
	buffer_truncate(text, length);
}

bool mca_list(struct mca_listing *listing, const char *executable, char **argv)
{
	AUTO_FREE char *tool = find_tool(executable, listing->version);
	if (!tool)
		return false;
	bool is_old = listing->version == OPEN_MPI_4;
	char *old_words[] = {tool, "--parsable", "--param", "orte", "all", "--level", "9", NULL};
	char *new_words[] = {tool, "--all", NULL};
	if (ends_with(tool, "/orte-info"))
		old_words[COUNT_OF(old_words) - 3] = NULL; // orte-info has no levels.
	struct subprocess child = {
		.program = tool,
		.argv = is_old ? old_words : new_words,
		.streams = (int[]){STREAM_DEV_NULL, STREAM_INHERITED, STREAM_DEV_NULL},
		.prepare = is_old ? export_file_options : drop_personality,
		.argument = argv,
	};
	// What it printed counts, even if it went on to fail.
	error_free(subprocess_read(child, TIME_LIMIT_S, &listing->text));
	if (!is_old && listing->text.length)
		join_lines(&listing->text);
	return listing->text.length;
}

void mca_listing_fini(struct mca_listing *listing)
{
	free(listing->text.bytes);
}

static char *text_between(const struct mca_listing *listing, const char *before, const char *after)
{
	const char *start = strstr(buffer_text(&listing->text), before);
	const char *end = start ? strstr(start += strlen(before), after) : NULL;
	return end ? xstrndup(start, (size_t)(end - start)) : NULL;
}

char *mca_value(const struct mca_listing *listing, const char *name)
{
	if (listing->version == OPEN_MPI_5) {
		AUTO_FREE char *before = xformat("\"%s\" (current value: \"", name);
		return text_between(listing, before, "\", data source");
	}
	AUTO_FREE char *before = xformat(":param:%s:value:", name);
	AUTO_FREE char *value = text_between(listing, before, "\n");
	bool is_quoted = value && *value == '"' && strchr(value, ':');
	return is_quoted ? xstrndup(value + 1, strlen(value) - 2) : TAKE(value);
}

bool mca_is_fixed(const struct mca_listing *listing, const char *name)
{
	AUTO_FREE char *before = xformat(":param:%s:source:", name);
	AUTO_FREE char *source = text_between(listing, before, "\n");
	return source && strstr(source, "mca-params-override.conf");
}

static bool file_sets(const char *folder, const char *file, const char *name)
{
	AUTO_FREE char *path = xformat("%s/%s", folder ? folder : "", file);
	AUTO_CLOSE int regular = file_open_regular(path);
	AUTO_BUFFER struct buffer content = {0};
	if (folder && regular >= 0)
		error_free(file_read(path, MAX_FILE_SIZE, &content));
	for (char *rest = content.bytes; rest;) {
		const char *line = strsep(&rest, "\n");
		if (starts_with(line + strspn(line, " \t"), name))
			return true;
	}
	return false;
}

bool mca_may_be_translated(const char *name)
{
	AUTO_FREE char *variable = xformat("OMPI_MCA_%s", name);
	return getenv(variable) || file_sets(getenv("HOME"), ".openmpi/mca-params.conf", name) ||
	       file_sets(getenv("OMPIHOME"), "etc/openmpi-mca-params.conf", name);
}
