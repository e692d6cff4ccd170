#include "init/sweep_file.h"

#include "base/text.h"
#include "stored_sweep/layout.h"

#include <sys/utsname.h>

#define EACH_LANGUAGE(language, project)                                                           \
	for (int language = LANGUAGE_C; language < LANGUAGES; language++)                          \
		if ((project)->has_language[language])

static void add_mpi_choices(const struct project *project, const struct toolchains *toolchains,
			    struct buffer *out)
{
	EACH_LANGUAGE(language, project)
	{
		if (!toolchains->mpi_wrappers[language])
			continue;
		buffer_add(out, "  ");
		toolchains_add_mpi_choice(out, language);
		buffer_add_char(out, '\n');
	}
}

static void add_cmake(const struct project *project, struct buffer *out)
{
	static const char *const names[LANGUAGES] = {NULL, "C", "CXX", "Fortran"};
	buffer_add(out, "  cmake -S . -B \"$BUILD_DIR\" -DCMAKE_BUILD_TYPE=Release");
	EACH_LANGUAGE(language, project)
	buffer_format(out, " \\\n    -DCMAKE_%s_FLAGS_RELEASE=\"$FLAGS $INFO -DNDEBUG\"",
		      names[language]);
	if (project->needs_old_cmake)
		buffer_add(out, " \\\n    -DCMAKE_POLICY_VERSION_MINIMUM=3.5");
	buffer_add(out, "\n  cmake --build \"$BUILD_DIR\" --parallel \"$(nproc)\"\n");
}

static void add_make(const struct project *project, const struct toolchains *toolchains,
		     struct buffer *out)
{
	buffer_add(out,
		   "  # Make works on a copy of this folder, so that builds share nothing.\n"
		   "  mkdir \"$BUILD_DIR/.tree\" \"$BUILD_DIR/.tools\"\n"
		   "  tar -c --exclude-vcs --exclude-tag-all=" STORED_BUILD_LOGS " . | tar -x -C "
		   "\"$BUILD_DIR/.tree\"\n");
	ARRAY_EACH(path, &project->neighbours)
		buffer_format(out, "  cp -Rp %s \"$BUILD_DIR\"\n", *path);
	buffer_format(out, "  cd \"$BUILD_DIR/.tree%s%s\"\n", *project->folder == '.' ? "" : "/",
		      *project->folder == '.' ? "" : project->folder);
	if (strchr(project->makefile, '.'))
		buffer_format(out, "  cp %s Makefile\n", project->makefile);
	buffer_add(
		out,
		"  find . -name '*.[cCfF]*' -exec touch {} +   # so that nothing counts as built\n"
		"  touch \"$BUILD_DIR/.started\"\n"
		"  # Whichever compiler the Makefile calls, it gets the variant's, with "
		"FLAGS after its own.\n"
		"  stand_in() {\n"
		"    printf '#!/bin/sh\\nPATH=\"%s\" exec %s \"$@\" %s\\n' \"$PATH\" "
		"\"$2\" \"$FLAGS $INFO\" \\\n"
		"      >\"$BUILD_DIR/.tools/$1\"\n"
		"    chmod +x \"$BUILD_DIR/.tools/$1\"\n"
		"  }\n");
	EACH_LANGUAGE(language, project)
	buffer_format(out, "  stand_in \"$%1$s\" \"$%1$s\"\n", compiler_variables[language]);
	ARRAY_EACH(compiler, &project->compilers) {
		const char *wrapper = toolchains->mpi_wrappers[compiler->language];
		if (!compiler->is_mpi)
			buffer_format(out, "  stand_in %s \"$%s\"\n", compiler->name,
				      compiler_variables[compiler->language]);
		else if (wrapper)
			buffer_format(out, "  stand_in %s %s\n", compiler->name, wrapper);
	}
	buffer_add(out, "  PATH=\"$BUILD_DIR/.tools:$PATH\" make   # add your usual target and "
			"variables\n");
}

static void add_by_hand(const struct project *project, const struct toolchains *toolchains,
			struct buffer *out)
{
	int last = LANGUAGE_C;
	EACH_LANGUAGE(language, project)
	last = language;
	if (toolchains->mpi_wrappers[last])
		buffer_format(out, "  %s", toolchains->mpi_wrappers[last]);
	else
		buffer_format(out, "  $%s", compiler_variables[last]);
	buffer_format(out, " $FLAGS $INFO%s", project->uses_openmp ? " -fopenmp" : "");
	// Compilers leave their records and modules in the current folder.
	ARRAY_EACH(source, &project->sources)
		buffer_format(out, " \\\n    \"$sources/%s\"", *source);
	buffer_add(out, " -o program -lm\n");
}

static void add_build(const struct project *project, const struct toolchains *toolchains,
		      struct buffer *out)
{
	buffer_add(out,
		   "# This runs once for each variant, whose variables it is given.\nbuild: |\n");
	add_mpi_choices(project, toolchains, out);
	if (project->kind == BUILT_BY_HAND) {
		buffer_add(out, "  sources=$PWD\n  cd \"$BUILD_DIR\"\n");
		add_by_hand(project, toolchains, out);
		return;
	}
	if (project->kind == BUILT_BY_CMAKE) {
		buffer_add(out, "  touch \"$BUILD_DIR/.started\"\n");
		add_cmake(project, out);
	} else {
		add_make(project, toolchains, out);
	}
	buffer_add(
		out,
		"  # Link each new program into $BUILD_DIR, and call the largest `program` too.\n"
		"  cd \"$BUILD_DIR\"\n"
		"  find . -name CMakeFiles -prune -o -name .tools -prune -o -type f -perm -u+x \\\n"
		"    -newer .started ! -name '*.so*' -printf '%s %P\\n' | sort "
		"-n |\n"
		"    while read -r _ file; do\n"
		"      [ -e \"${file##*/}\" ] || ln -s \"$file\" .\n"
		"      [ \"$file\" = program ] || ln -sf \"$file\" program\n"
		"    done\n");
}

static void add_variants(const struct project *project, const struct toolchains *toolchains,
			 struct buffer *out)
{
	buffer_add(out,
		   "# The compilers that were found. INFO does not slow the code: it lets "
		   "crossprof name inlined\n"
		   "# functions, and give the compiler's reasons for a scalar loop.\nvariants:\n");
	ARRAY_EACH(toolchain, &toolchains->usable) {
		buffer_format(out, "  %s: {", toolchain->name);
		EACH_LANGUAGE(language, project)
		buffer_format(out, "%s: %s, ", compiler_variables[language],
			      toolchain->compilers[language]);
		buffer_format(out, "INFO: %s}\n", toolchain->info_flags);
	}
	ARRAY_EACH(name, &toolchains->refused)
		buffer_format(out, "  # %s is left out: it could not build a small program%s%s.\n",
			      *name, toolchains->launcher ? " with this MPI" : "",
			      !project->uses_openmp  ? ""
			      : toolchains->launcher ? " and OpenMP"
						     : " with OpenMP");
	struct utsname names = {0};
	uname(&names);
	buffer_format(out,
		      "\n# Each compiler is tried with each of these. The first variant is the "
		      "baseline.\n"
		      "matrix:\n  FLAGS:\n    o3: -O3\n    native: -O3 -m%s=native\n",
		      strcmp(names.machine, "aarch64") == 0 ? "cpu" : "arch");
}

void sweep_file_write(const char *name, const struct project *project,
		      const struct toolchains *toolchains, struct buffer *out)
{
	AUTO_FREE char *word = shell_word(name);
	AUTO_FREE char *safe = printable(word);
	buffer_format(out,
		      "# Edit the `run` line, and then: crossprof sweep %s\n\n"
		      "# Give it your arguments, for a run of a few seconds or more. It starts in "
		      "this folder.\n"
		      "# \"$BUILD_DIR/program\" is the build's largest program; each is there by "
		      "its own name too.\n",
		      safe);
	if (toolchains->launcher)
		buffer_format(out, "run: %s -n 1 \"$BUILD_DIR/program\"\n\n", toolchains->launcher);
	else
		buffer_add(out, "run: exec \"$BUILD_DIR/program\"\n\n");
	add_variants(project, toolchains, out);
	buffer_add(out,
		   "\nrepeats: 5       # rounds, each of which runs every variant once\n"
		   "max-repeats: 12  # more of them, while a variant is undecided\n"
		   "count: true      # one more run of each variant, for GFLOP/s\n\n"
		   "# A build that gives another answer cannot win, if you say what must agree:\n"
		   "# check: grep 'final energy' \"$RUN_STDOUT\"\n"
		   "# tolerance: 1e-6\n\n"
		   "# setup: module load gcc openmpi\n");
	if (project->uses_openmp)
		buffer_add(out, "# run-matrix:\n#   OMP_NUM_THREADS: [1, 2, 4]\n");
	buffer_add_char(out, '\n');
	add_build(project, toolchains, out);
}
