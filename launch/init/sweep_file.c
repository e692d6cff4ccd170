#include "init/sweep_file.h"

#include "base/text.h"
#include "compiler/variables.h"

#include <sys/utsname.h>

static const char *wrapper_for(const struct project *project, enum language language)
{
	return project->needs.uses_mpi && project->needs.has_language[language]
		       ? mpi_wrapper(language)
		       : NULL;
}

bool project_has_mpi(const struct project *project)
{
	return wrapper_for(project, LANGUAGE_C) || wrapper_for(project, LANGUAGE_CXX) ||
	       wrapper_for(project, LANGUAGE_FORTRAN);
}

/** Many projects expect to be configured with MPI's wrappers, and the others do not mind. */
static void add_wrappers(const struct project *project, struct buffer *out)
{
	static const char *const variables[LANGUAGES] = {NULL, "CC", "CXX", "FC"};
	for (int language = LANGUAGE_C; language < LANGUAGES; language++)
		if (wrapper_for(project, language))
			buffer_format(out, "%s=%s ", variables[language],
				      wrapper_for(project, language));
}

static void add_cmake(const struct project *project, struct buffer *out)
{
	add_wrappers(project, out);
	buffer_format(out, "cmake -S %s -B \"$BUILD_DIR\" -DCMAKE_BUILD_TYPE=Release%s\n",
		      project->folder,
		      project->needs_old_cmake ? " -DCMAKE_POLICY_VERSION_MINIMUM=3.5" : "");
	buffer_add(out, "  cmake --build \"$BUILD_DIR\" --parallel \"$(nproc)\"\n");
}

static void add_make(const struct project *project, struct buffer *out)
{
	const char *file = project->build_file;
	if (strcmp(project->folder, ".") != 0)
		buffer_format(out, "cd %s\n  ", project->folder);
	if (strcmp(file, "config.status") == 0) {
		buffer_add(out,
			   "./config.status --recheck   # configure, with your earlier options\n"
			   "  ./config.status\n  ");
	} else if (project->kind == BUILT_BY_AUTOTOOLS) {
		if (strcmp(file, "configure") != 0)
			buffer_add(out, "autoreconf --install\n  ");
		add_wrappers(project, out);
		buffer_add(out, "./configure\n  ");
	} else if (strchr(file, '.')) {
		buffer_format(out, "cp %s Makefile\n  ", file);
	}
	buffer_add(out, "make\n");
}

static void add_by_hand(const struct project *project, const struct toolchain *toolchain,
			struct buffer *out)
{
	int last = LANGUAGE_FORTRAN;
	while (last > LANGUAGE_C && !project->needs.has_language[last])
		last--;
	const char *wrapper = wrapper_for(project, last);
	AUTO_FREE char *compiler = toolchain_compiler(toolchain->name, last);
	buffer_add(out, wrapper ? wrapper : compiler ? base_name(compiler) : toolchain->name);
	if (project->needs.uses_openmp)
		buffer_add(out, " -fopenmp");
	ARRAY_EACH(source, &project->sources)
		buffer_format(out, " %s", *source);
	buffer_add(out, " -o \"$BUILD_DIR/program\" -lm\n");
}

static void add_build(const struct project *project, const struct toolchains *toolchains,
		      struct buffer *out)
{
	buffer_add(out,
		   "# Add your usual options. Each variant builds and runs in its own copy of this "
		   "folder, and\n# whichever compiler is called, it gets the variant's.\n");
	if (project->other_folders.count) {
		buffer_add(out, "# These folders can be built too:");
		ARRAY_EACH(folder, &project->other_folders)
			buffer_format(out, " %s", *folder);
		buffer_add_char(out, '\n');
	}
	buffer_add(out, "build: |\n  ");
	if (project->kind == BUILT_BY_HAND)
		add_by_hand(project, toolchains->usable.items, out);
	else if (project->kind == BUILT_BY_CMAKE)
		add_cmake(project, out);
	else
		add_make(project, out);
}

static void add_variants(const struct toolchains *toolchains, struct buffer *out)
{
	buffer_add(out, "# Each compiler is tried with each set of flags. The first variant is the "
			"baseline.\nmatrix:\n  " COMPILER_VARIABLE ":\n");
	ARRAY_EACH(toolchain, &toolchains->usable)
		buffer_format(out, "    %s: %s\n", toolchain->family, toolchain->name);
	ARRAY_EACH(toolchain, &toolchains->refused)
		buffer_format(out, "    # %s is left out: %s\n", toolchain->name, toolchain->error);
	struct utsname names = {0};
	uname(&names);
	buffer_format(out, "  " FLAGS_VARIABLE ":\n    o3: -O3\n    native: -O3 -m%s=native\n",
		      strcmp(names.machine, "aarch64") == 0 ? "cpu" : "arch");
}

static const char *launcher(void)
{
	AUTO_FREE char *mpirun = command_find("mpirun");
	AUTO_FREE char *srun = command_find("srun");
	return mpirun || !srun ? "mpirun" : "srun";
}

void sweep_file_write(const char *name, const struct project *project,
		      const struct toolchains *toolchains, struct buffer *out)
{
	AUTO_FREE char *word = shell_word(name);
	AUTO_FREE char *safe = printable(word);
	buffer_format(
		out,
		"# Give `run` your arguments, for a few seconds or more. Then: crossprof sweep %s\n"
		"# \"$BUILD_DIR/program\" is the build's largest program; each is there by "
		"its own name too.\n",
		safe);
	if (project_has_mpi(project))
		buffer_format(out, "run: %s -n 1 \"$BUILD_DIR/program\"\n\n", launcher());
	else
		buffer_add(out, "run: exec \"$BUILD_DIR/program\"\n\n");
	buffer_add(out,
		   "# A build that gives another answer cannot win, if you say what must agree:\n"
		   "# check: grep 'final energy' \"$RUN_STDOUT\"\n"
		   "# tolerance: 1e-6\n\n");
	add_build(project, toolchains, out);
	buffer_add_char(out, '\n');
	add_variants(toolchains, out);
	buffer_add(
		out,
		"\nrepeats: 5       # rounds, each of which runs every variant once\n"
		"max-repeats: 12  # more of them, while a variant is undecided\n"
		"turns: false     # true cancels noise, for runs on one host that share no output\n"
		"count: true      # one more run of each variant, for GFLOP/s\n"
		"# setup: module load gcc openmpi\n");
	if (project->needs.uses_openmp)
		buffer_add(out, "# run-matrix: {OMP_NUM_THREADS: [1, 2, 4]}\n");
}
