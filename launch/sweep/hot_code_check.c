#include "sweep/hot_code_check.h"

#include "base/files.h"
#include "base/text.h"
#include "compiler/notes.h"
#include "compiler/project_copy.h"
#include "compiler/toolchains.h"
#include "compiler/variables.h"
#include "names/producer.h"
#include "stored_sweep/file_notes.h"
#include "sweep/private_copy.h"

// Wrong code must take this share of the run to count as hot. If it may be prebuilt on purpose, as
// a library in the project is, it must also take most of the time in the project's code.
#define HOT_SHARE 0.1
#define PREBUILT_SHARE 0.5

#define LEVELS "-O0 -O1 -O2 -O3 -Os -Ofast"

struct checker {
	const struct plan_build *build;
	char *build_dir; // a real path, as is the next
	char *folder;
	struct compiler_notes notes;
};

static void checker_fini(struct checker *checker)
{
	free(checker->build_dir);
	free(checker->folder);
	compiler_notes_fini(&checker->notes);
}

struct verdict {
	bool is_judged;
	bool may_be_meant;
	char *fault; // NULL if the code is right
};

/** Only gcc and LLVM's compilers are told apart, since the others are built on LLVM or unknown. */
static char *compare_family(const char *family, const char *producer)
{
	enum compiler compiler = compiler_of(producer);
	bool wants_gcc = strcmp(family, "gcc") == 0;
	if (!producer || !*family || compiler == COMPILER_OTHER ||
	    wants_gcc == (compiler == COMPILER_GCC))
		return NULL;
	const char *flags = strstr(producer, " -");
	return xformat("was compiled by %.*s, and not by %s",
		       (int)(flags ? (size_t)(flags - producer) : strlen(producer)), producer,
		       family);
}

static char *compare(const char *wanted_compiler, const char *wanted_flags, const char *producer)
{
	char *fault = compare_family(compiler_family(wanted_compiler), producer);
	enum compiler compiler = compiler_of(producer);
	if (fault || (compiler != COMPILER_GCC && compiler != COMPILER_CLANG))
		return fault;
	AUTO_FREE char *flags = xformat(" %s", wanted_flags);
	const char *wanted = producer_flag(flags, "-O"), *found = producer_flag(producer, "-O");
	int wanted_length = (int)strcspn(wanted, " "), found_length = (int)strcspn(found, " ");
	if (!is_one_of(wanted, (size_t)wanted_length, LEVELS) ||
	    !is_one_of(found, (size_t)found_length, LEVELS) ||
	    (wanted_length == found_length && strncmp(wanted, found, (size_t)found_length) == 0))
		return NULL;
	return xformat("was compiled with %.*s, and not with %.*s", found_length, found,
		       wanted_length, wanted);
}

/** The path in the project of @path, which may be in any build's copy. */
static const char *original_of(const char *path)
{
	const char *copy = strstr(path, "/" PROJECT_COPY "/");
	return copy ? copy + strlen("/" PROJECT_COPY) : path;
}

static bool has_copy(const struct checker *checker, const char *path)
{
	AUTO_FREE char *copy = xformat("%s/" PROJECT_COPY "%s", checker->build_dir, path);
	AUTO_FREE char *real = realpath(copy, NULL);
	return real && path_is_within(real, checker->build_dir);
}

static struct verdict judge_by_notes(const struct checker *checker, const char *module,
				     const char *unit, const char *producer)
{
	struct verdict verdict = {.is_judged = true};
	bool is_build_source = false;
	ARRAY_EACH(note, &checker->notes.sources) {
		is_build_source |= unit && strcmp(original_of(note->path), original_of(unit)) == 0;
		if (compare_optional(note->path, unit) != 0)
			continue;
		// A source may have been compiled for several programs, in several ways.
		free(verdict.fault);
		if (!(verdict.fault = compare(note->compiler, note->flags, producer)))
			return verdict;
	}
	if (verdict.fault)
		return verdict;
	bool is_own_module = path_is_within(module, checker->build_dir);
	AUTO_FREE char *namesake = stored_path(checker->build_dir, base_name(module));
	if (!is_own_module &&
	    (is_build_source || (!unit && has_copy(checker, module) && path_exists(namesake)))) {
		verdict.fault = xformat("is in %s, which this build did not make", module);
		return verdict;
	}
	if (!is_own_module || !unit)
		return (struct verdict){0};
	if (path_is_within(unit, checker->build_dir)) {
		// The stand-in did not see this file, or knew it by another name.
		const struct plan_build *build = checker->build;
		bool has_exceptions = *build_variable(build, FILE_FLAGS_VARIABLE);
		verdict.fault = compare(build_variable(build, COMPILER_VARIABLE),
					has_exceptions ? "" : build_variable(build, FLAGS_VARIABLE),
					producer);
	} else if (is_build_source || has_copy(checker, original_of(unit))) {
		verdict.fault =
			xstrdup("was compiled before this build, which did not compile it again");
		verdict.may_be_meant = !is_build_source;
	} else {
		verdict.is_judged = false;
	}
	return verdict;
}

/** Without the stand-in, a variant names a compiler if its name and CC, CXX or FC agree on one. */
static struct verdict judge_by_name(const struct checker *checker, enum language language,
				    const char *unit, const char *producer)
{
	static const char *const variables[LANGUAGES] = {"", "CC", "CXX", "FC"};
	if (!unit ||
	    !(path_is_within(unit, checker->folder) || path_is_within(unit, checker->build_dir)))
		return (struct verdict){0};
	const char *compiler = build_variable(checker->build, variables[language]);
	const char *family = *compiler ? compiler_family(compiler) : "";
	if (!strstr(checker->build->name, family))
		family = "";
	return (struct verdict){
		.is_judged = true, .may_be_meant = true, .fault = compare_family(family, producer)};
}

static struct verdict judge(const struct checker *checker, const struct profile *profile,
			    const struct profile_function *function)
{
	const char *producer = profile_producer(profile, function);
	AUTO_FREE char *unit = producer && function->unit && *function->unit == '/'
				       ? realpath(function->unit, NULL)
				       : NULL;
	if (!build_uses_stand_in(checker->build))
		return judge_by_name(checker, function->language, unit, producer);
	AUTO_FREE char *module = realpath(profile->modules.items[function->module].path, NULL);
	return module ? judge_by_notes(checker, module, unit, producer) : (struct verdict){0};
}

/** The time of one source file in one module, and one of its functions. */
struct unit_time {
	const struct profile_function *function;
	uint64_t self_ns;
};

typedef ARRAY(struct unit_time) unit_time_list;

static int compare_longest_first(const void *left, const void *right)
{
	const struct unit_time *a = left, *b = right;
	return a->self_ns != b->self_ns ? ORDER(b->self_ns, a->self_ns)
					: strcmp(a->function->name, b->function->name);
}

static void sum_units(const struct profile *profile, unit_time_list *units)
{
	AUTO_INTERNER struct interner keys = {0};
	for (uint32_t i = 0; i < profile->frames.count; i++) {
		const struct profile_function *function = profile_outermost(profile, i);
		if (!profile->frames.items[i].self_ns)
			continue;
		AUTO_FREE char *key =
			xformat("%u %s", function->module, function->unit ? function->unit : "");
		uint32_t index = interner_number(&keys, key);
		ARRAY_EXTEND(units, (size_t)index + 1);
		units->items[index].function = function;
		units->items[index].self_ns += profile->frames.items[i].self_ns;
	}
	ARRAY_SORT(units, compare_longest_first);
}

char *hot_code_check(const struct sweep_state *state, uint32_t build, const struct profile *profile)
{
	AUTO_FREE char *build_dir = state_build_dir(state, build);
	AUTO(checker_fini)
	struct checker checker = {.build = &state->plan->builds.items[build],
				  .build_dir = realpath(build_dir, NULL),
				  .folder = realpath(state->plan->folder, NULL)};
	if (!checker.build->scripts.build || !checker.build_dir || !checker.folder)
		return NULL;
	error_free(compiler_notes_read(build_dir, &checker.notes));
	AUTO_ARRAY unit_time_list units = {0};
	sum_units(profile, &units);
	double judged_ns = 0, misbuilt_ns = 0, foreign_ns = 0;
	AUTO_FREE char *sentence = NULL;
	ARRAY_EACH(unit, &units) {
		struct verdict verdict = judge(&checker, profile, unit->function);
		AUTO_FREE char *fault = verdict.fault;
		double self_ns = (double)unit->self_ns;
		judged_ns += verdict.is_judged ? self_ns : 0;
		foreign_ns += fault ? self_ns : 0;
		misbuilt_ns += fault && !verdict.may_be_meant ? self_ns : 0;
		const char *file = unit->function->unit;
		if (fault && !sentence)
			sentence =
				xformat("is not what its name says: its hot code%s%s %s",
					file ? " from " : "", file ? base_name(file) : "", fault);
	}
	double hot_ns = HOT_SHARE * profile_total_ns(profile);
	bool is_wrong = misbuilt_ns > hot_ns ||
			(foreign_ns > hot_ns && foreign_ns > PREBUILT_SHARE * judged_ns);
	return is_wrong ? TAKE(sentence) : NULL;
}
