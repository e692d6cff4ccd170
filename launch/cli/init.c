#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "init/sweep_file.h"

#include <fcntl.h>
#include <unistd.h>

#define DEFAULT_FILE "sweep.yaml"

static struct error *refuse(const char *file)
{
	return error_advise(error_new("%s exists already", file),
			    "Give another name, as in `crossprof init other.yaml`, or remove it.");
}

static struct error *write_new(const char *file, const struct buffer *text)
{
	FILE *out = fopen(file, "wxe");
	if (!out)
		return error_advise(error_from_errno("cannot make %s", file),
				    "Give a new file in a folder that you can write to.");
	bool is_written = fwrite(text->bytes, 1, text->length, out) == text->length;
	if (fclose(out) == 0 && is_written)
		return NULL;
	struct error *error = error_from_errno("cannot write %s", file);
	unlink(file);
	return error;
}

/** A sweep's commands start in its file's folder. */
static void add_setup(const char *file, struct buffer *text)
{
	AUTO_FREE char *folder = xstrndup(file, (size_t)(base_name(file) - file));
	AUTO_FREE char *back = *folder ? path_between(folder, ".") : NULL;
	if (!back || !*back || strcmp(back, ".") == 0)
		return;
	AUTO_FREE char *word = shell_word(back);
	AUTO_FREE char *safe = printable(word);
	buffer_format(text,
		      "\n# Every command starts from the project's folder.\nsetup: |\n  cd %s\n",
		      safe);
}

static struct error *write_file(const char *file)
{
	struct stat status;
	if (lstat(file, &status) == 0)
		return refuse(file);
	AUTO(project_fini) struct project project;
	project_init(&project);
	bool has_sources = project.needs.has_language[LANGUAGE_C] ||
			   project.needs.has_language[LANGUAGE_CXX] ||
			   project.needs.has_language[LANGUAGE_FORTRAN];
	if (!has_sources) {
		warn("this folder has no C, C++ or Fortran sources, so the file is for a C "
		     "program, main.c.",
		     "Edit its `build` too.");
		project.needs.has_language[LANGUAGE_C] = true;
		ARRAY_PUSH(&project.sources, xstrdup("main.c"));
	}
	AUTO(toolchains_fini) struct toolchains toolchains;
	toolchains_init(&toolchains, &project.needs);
	ARRAY_EACH(toolchain, &toolchains.refused)
		say("crossprof: %s is left out: %s", toolchain->name, toolchain->error);
	if (!toolchains.usable.count)
		return error_advise(
			error_new("no compiler on the PATH can build a program like this one%s%s",
				  project_has_mpi(&project) ? ", with MPI" : "",
				  project.needs.uses_openmp ? ", with OpenMP" : ""),
			"Load your compilers' modules, and try again.");
	if (project.needs.uses_mpi && !project_has_mpi(&project))
		warn("the sources can use MPI, but the PATH has no mpicc or the like.",
		     "If they need it, load its module and run `crossprof init` again.");
	AUTO_BUFFER struct buffer text = {0};
	sweep_file_write(file, &project, &toolchains, &text);
	add_setup(file, &text);
	TRY(write_new(file, &text));

	AUTO_BUFFER struct buffer names = {0};
	ARRAY_EACH(toolchain, &toolchains.usable) {
		buffer_separate(&names, ", ");
		buffer_add(&names, toolchain->name);
	}
	AUTO_FREE char *how = project.build_file
				      ? xformat("%s/%s", project.folder, project.build_file)
				      : xstrdup("the sources here");
	AUTO_FREE char *word = shell_word(file);
	say("crossprof: wrote %s, which builds %s with %s.", file, how, names.bytes);
	say("Next: edit its `run` line, and then: crossprof sweep %s", word);
	return NULL;
}

static int run(const struct arguments *arguments)
{
	if (arguments->words.count > 1)
		return usage_error(arguments, error_new("name one file at most"));
	return report_error(
		write_file(arguments->words.count ? arguments->words.items[0] : DEFAULT_FILE),
		STATUS_FAILED);
}

const struct command init_command = {
	.name = "crossprof init",
	.summary = "write a sweep file for the project in this folder",
	.example = "crossprof init\ncrossprof sweep " DEFAULT_FILE " --dry-run",
	.usage = "[FILE]",
	.details =
		"Write FILE (" DEFAULT_FILE
		"), a sweep that builds this folder's project, by CMake,\n"
		"autotools, Make or from bare sources, with each compiler that works here. Only\n"
		"its `run` line needs editing. It never overwrites a file.",
	.run = run,
};
