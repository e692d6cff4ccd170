#include "sweep/build_code.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/text.h"
#include "compiler/project_copy.h"
#include "compiler/variables.h"
#include "sweep/definitions.h"
#include "sweep/environment.h"
#include "sweep/inputs.h"
#include "sweep/named_files.h"
#include "sweep/project_files.h"
#include "symbols/machine_code.h"

#include <inttypes.h>

#define MAX_BUILD_FILES 200000
#define MAX_SCRIPT_SIZE (1 << 20)

bool build_code_list_products(const char *build_dir, string_list *paths)
{
	uint32_t budget = MAX_BUILD_FILES;
	return folder_list_files(build_dir, "CMakeFiles " STORED_OPT_RECORDS, &budget, paths);
}

uint64_t build_code_digest(const char *build_dir)
{
	AUTO(string_list_fini) string_list paths = {0};
	uint64_t digest = 0;
	if (!build_code_list_products(build_dir, &paths))
		return 0;
	ARRAY_EACH(path, &paths) {
		uint64_t code = machine_code_digest(*path, build_dir);
		if (code)
			digest =
				digest_number(digest_text(digest, *path + strlen(build_dir)), code);
	}
	return digest;
}

void build_code_list_run_files(const struct sweep_state *state, uint32_t build,
			       const string_list *environment, string_list *paths)
{
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++)
		if (state->plan->variants.items[variant].build == build)
			inputs_list(state, variant, 1, environment, paths);
}

/** Whether @path is a file that compilers and build tools leave, and that no run reads. */
static bool is_by_product(const char *path)
{
	const char *name = base_name(path), *dot = strrchr(name, '.');
	return (path_has_source_name(name) && !ends_with(name, ".sh")) ||
	       starts_with_any(name,
			       "CMakeCache.txt compile_commands.json config.status libtool") ||
	       strstr(name, ".opt.") || strstr(name, ".opt-record.") ||
	       (dot && is_one_of(dot + 1, strlen(dot + 1),
				 "o a lo la d dwo mod smod log ninja optrpt i ii su map"));
}

/** Whether @path is still as it was copied from the project, and so the same in every build. */
static bool is_plain_copy(const char *build_dir, const char *path)
{
	const char *original = project_copy_original(build_dir, path);
	struct stat own, other;
	return original && stat(path, &own) == 0 && stat(original, &other) == 0 &&
	       file_modified_ns(&own) == file_modified_ns(&other);
}

/** Add the files other than programs that the build made, such as an input or a script. */
static uint64_t add_data(uint64_t digest, const char *build_dir, const string_list *run_files)
{
	AUTO(string_list_fini) string_list paths = {0};
	build_code_list_products(build_dir, &paths);
	ARRAY_EACH(path, &paths) {
		bool is_for_runs = !is_by_product(*path);
		ARRAY_EACH(named, run_files)
			is_for_runs |= strcmp(*named, *path) == 0;
		if (is_for_runs && !is_plain_copy(build_dir, *path) &&
		    !machine_code_digest(*path, NULL))
			digest = digest_number(digest_text(digest, *path + strlen(build_dir)),
					       file_digest(*path));
	}
	return digest;
}

static bool file_mentions(const char *path, const char *name)
{
	AUTO_BUFFER struct buffer text = {0};
	error_free(file_read(path, MAX_SCRIPT_SIZE, &text));
	return script_mentions(buffer_text(&text), name);
}

/** Whether the build is seen to use the variable @name, and nothing suggests that a run does. */
static bool is_for_build_only(const struct plan *plan, const struct scripts *scripts,
			      const char *name, const struct file_notes *sources,
			      const string_list *run_files)
{
	if (definition_is_read_by_runtimes(name) || script_mentions(scripts->run, name) ||
	    (scripts->setup && script_mentions(scripts->setup, name)))
		return false;
	ARRAY_EACH(path, run_files)
		if (file_mentions(*path, name))
			return false;
	bool is_used = script_mentions(scripts->build, name) ||
		       is_one_of(name, strlen(name), COMPILER_VARIABLES " " STAND_IN_CHOICES);
	AUTO_FREE char *quoted = xformat("\"%s\"", name);
	AUTO_FREE char *in_fortran = xformat("'%s'", name);
	ARRAY_EACH(note, sources) {
		if (note->use != USE_READ || starts_with(note->name, "/usr/"))
			continue;
		AUTO_FREE char *path = file_note_path(plan->folder, note->name);
		if (file_mentions(path, quoted) || file_mentions(path, in_fortran))
			return false; // The program may ask for the variable.
		const char *file = base_name(path);
		is_used |= (strcasestr(file, "make") || ends_with(file, ".mk") ||
			    ends_with(file, ".sh")) &&
			   file_mentions(path, name);
	}
	return is_used;
}

char *build_code_key(const struct sweep_state *state, uint32_t index,
		     const string_list *environment, const struct file_notes *sources)
{
	const struct plan_build *build = &state->plan->builds.items[index];
	AUTO_FREE char *build_dir = state_build_dir(state, index);
	uint64_t digest = build_code_digest(build_dir);
	if (!digest)
		return xstrdup("");
	AUTO(string_list_fini) string_list run_files = {0};
	build_code_list_run_files(state, index, environment, &run_files);
	digest = add_data(digest, build_dir, &run_files);
	ARRAY_EACH(variable, &build->variables)
		if (!is_for_build_only(state->plan, &build->scripts, variable->name, sources,
				       &run_files))
			digest += definition_variable_digest(variable);
	return xformat("%016" PRIx64, digest);
}
