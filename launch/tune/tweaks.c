#include "tune/tweaks.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "compiler/flags.h"
#include "compiler/toolchains.h"
#include "sweep/training.h"

#include <gnu/libc-version.h>

#define MAX_REMEDIES 6
#define PROBE_LIMIT_S 10

/** Whether @flags have one that starts with one of the @prefixes. Only the last level counts. */
static bool has_flag(const char *flags, const char *prefixes)
{
	AUTO(string_list_fini) string_list words = {0};
	flags_split(flags, &words);
	bool has_level = false, has_other = false;
	ARRAY_EACH(word, &words) {
		if (flag_is_level(*word))
			has_level = starts_with_any(*word, prefixes);
		else
			has_other |= starts_with_any(*word, prefixes);
	}
	return has_level || has_other;
}

static uint32_t count_sources_with(const struct compiler_notes *notes, const char *prefixes)
{
	uint32_t count = 0;
	ARRAY_EACH(source, &notes->sources)
		count += prefixes && has_flag(source->flags, prefixes);
	return count;
}

static enum dialect dialect_of(const char *compiler)
{
	const char *family = compiler_family(compiler);
	size_t length = strlen(family);
	return is_one_of(family, length, "clang arm amd") ? DIALECT_CLANG
	       : is_one_of(family, length, "intel icc")   ? DIALECT_INTEL
	       : is_one_of(family, length, "nvidia")      ? DIALECT_NVIDIA
							  : DIALECT_GCC;
}

static bool can_train(const char *compiler, enum language language)
{
	AUTO_FREE char *merger = training_find_merger(compiler);
	return (merger || dialect_of(compiler) == DIALECT_GCC) &&
	       compiler_accepts(compiler, language, "-fprofile-generate");
}

/** The first alternative of @tweak that @compiler accepts, or NULL. */
static const char *first_accepted(struct tweaks *tweaks, const struct tweak *tweak,
				  const char *compiler, enum language language)
{
	const char *all = tweak->flags[dialect_of(compiler)];
	AUTO_FREE char *alternatives = all ? xstrdup(all) : NULL;
	for (char *rest = alternatives, *flags; (flags = strsep(&rest, "|"));)
		if (tweak->traits.kind == TWEAK_TRAINING
			    ? can_train(compiler, language)
			    : compiler_accepts(compiler, language, flags))
			return intern(&tweaks->strings, flags);
	return NULL;
}

static const char *spell(struct tweaks *tweaks, const struct tweak *tweak,
			 const struct compiler_notes *notes, const char *toolchain)
{
	if (count_sources_with(notes, tweak->unless) == notes->sources.count ||
	    count_sources_with(notes, tweak->never))
		return NULL;
	bool is_tried[LANGUAGES] = {0};
	ARRAY_EACH(source, &notes->sources) {
		if (is_tried[source->language] || source->language < LANGUAGE_C)
			continue;
		is_tried[source->language] = true;
		AUTO_FREE char *compiler = toolchain
						   ? toolchain_compiler(toolchain, source->language)
						   : xstrdup(source->compiler);
		const char *flags =
			compiler ? first_accepted(tweaks, tweak, compiler, source->language) : NULL;
		if (flags)
			return flags;
	}
	return NULL;
}

const char *tweaks_spell(struct tweaks *tweaks, const struct tweak *tweak,
			 const struct compiler_notes *notes, const char *toolchain)
{
	if (!notes->sources.count)
		return NULL;
	uint64_t key = digest_text(
		digest_number(digest_number(0, (uintptr_t)tweak), (uintptr_t)notes), toolchain);
	uint32_t *number = map_at(&tweaks->spellings, key);
	if (*number == NONE) {
		const char *flags = spell(tweaks, tweak, notes, toolchain);
		*number = interner_number(&tweaks->strings, flags ? flags : "");
	}
	const char *flags = tweaks->strings.strings.items[*number];
	return *flags ? flags : NULL;
}

const char *tweaks_own_target(struct tweaks *tweaks, const struct compiler_notes *notes)
{
	AUTO(string_list_fini) string_list words = {0};
	AUTO_BUFFER struct buffer target = {0};
	if (notes->sources.count)
		flags_split(notes->sources.items[0].flags, &words);
	ARRAY_EACH(word, &words) {
		if (!flag_is_target(*word) ||
		    count_sources_with(notes, *word) < notes->sources.count)
			continue;
		buffer_separate(&target, " ");
		buffer_add(&target, *word);
	}
	return intern(&tweaks->strings, buffer_text(&target));
}

/** glibc has the tunable from 2.35, and it matters only where huge pages must be asked for. */
static bool can_ask_for_huge_pages(void)
{
	AUTO_BUFFER struct buffer mode = {0};
	error_free(file_read("/sys/kernel/mm/transparent_hugepage/enabled", 4096, &mode));
	return strverscmp(gnu_get_libc_version(), "2.35") >= 0 &&
	       strstr(buffer_text(&mode), "[madvise]");
}

/** The loader complains of a library that it cannot preload, and goes on without it. */
static bool can_preload(const char *variable)
{
	AUTO_FREE char *script = xformat("%s sh -c : 2>&1", variable);
	AUTO_BUFFER struct buffer output = {0};
	struct subprocess shell = {"sh", .argv = (char *[]){"sh", "-c", script, NULL}};
	struct error *error = subprocess_read(shell, PROBE_LIMIT_S, &output);
	error_free(error);
	return !error && !output.length;
}

/** The first of the @alternatives that works here, or NULL. */
static const char *working_variables(struct tweaks *tweaks, const char *alternatives)
{
	AUTO_FREE char *copy = xstrdup(alternatives);
	for (char *rest = copy, *variables; (variables = strsep(&rest, "|"));)
		if (starts_with(variables, "LD_PRELOAD=")       ? can_preload(variables)
		    : strstr(variables, "glibc.malloc.hugetlb") ? can_ask_for_huge_pages()
								: true)
			return intern(&tweaks->strings, variables);
	return NULL;
}

static void add_compilers(struct tweaks *tweaks, struct tweak tweak, const struct program *program,
			  const struct compiler_notes *notes)
{
	struct toolchain_needs needs = {.uses_mpi = program->traits & HAS_MPI,
					.uses_openmp =
						count_sources_with(notes, "-fopenmp -qopenmp")};
	ARRAY_EACH(source, &notes->sources)
		needs.has_language[source->language] = true;
	AUTO(toolchains_fini) struct toolchains toolchains;
	toolchains_init(&toolchains, &needs);
	const char *own = compiler_family(notes->sources.items[0].compiler);
	ARRAY_EACH(toolchain, &toolchains.usable) {
		tweak.name = tweak.toolchain = intern(&tweaks->strings, toolchain->name);
		if (strcmp(toolchain->family, own) != 0)
			ARRAY_PUSH(&tweaks->list, tweak);
	}
	ARRAY_EACH(toolchain, &toolchains.refused)
		if (strcmp(toolchain->family, own) != 0)
			ARRAY_PUSH(&tweaks->refused,
				   intern_format(&tweaks->strings, "%s was left out: %s",
						 toolchain->name, toolchain->error));
}

static void leave_out(struct tweaks *tweaks, const char *words)
{
	ARRAY_EACH(known, &tweaks->left_out)
		if (strcmp(*known, words) == 0)
			return;
	ARRAY_PUSH(&tweaks->left_out, intern(&tweaks->strings, words));
}

/** What @tweak adds to the baseline, without asking the compiler; or NULL. */
static const char *usual_words(const struct tweak *tweak, const struct compiler_notes *notes)
{
	if (tweak->variables || !notes->sources.count)
		return tweak->variables;
	return tweak->flags[dialect_of(notes->sources.items[0].compiler)];
}

static bool is_relevant(const struct tweak *row, const struct program *program, bool has_check)
{
	return !(row->needs & ~program->traits) && !(row->is_for_unchecked && has_check);
}

/** Whether @words are the first of the @alternatives, which may be NULL. */
static bool begins(const char *alternatives, const char *words)
{
	return alternatives && starts_with(alternatives, words) &&
	       strcspn(alternatives, "|") == strlen(words);
}

static bool is_advised(const struct tweaks *tweaks, const char *alternatives)
{
	ARRAY_EACH(tweak, &tweaks->list)
		if (tweak->remedy && begins(alternatives, tweak->remedy))
			return true;
	return false;
}

/** A remedy that is also in the table is that row, which knows how other compilers spell it. */
static struct tweak tweak_of_remedy(struct tweaks *tweaks, const struct remedy *remedy,
				    const char *words, const struct compiler_notes *notes)
{
	for (const struct tweak *row = tweak_table; row->name; row++)
		if (begins(usual_words(row, notes), words))
			return *row;
	struct tweak tweak = {
		.name = intern_format(&tweaks->strings, "remedy%u", tweaks->list.count + 1),
		.traits = {.kind = remedy->flags ? TWEAK_FLAGS : TWEAK_VARIABLES,
			   .needs_foundation = remedy->flags && remedy->may_change_results},
		.variables = intern(&tweaks->strings, remedy->variables)};
	for (int dialect = 0; dialect < DIALECTS; dialect++)
		tweak.flags[dialect] = intern(&tweaks->strings, remedy->flags);
	return tweak;
}

/** Once a compiler may reorder arithmetic, any flag may change how it does so. */
static bool may_change_results(const struct tweak *tweak, const struct compiler_notes *notes)
{
	bool is_loose =
		count_sources_with(notes, "-Ofast -ffast-math -fassociative-math -funsafe-math") ||
		(notes->sources.count &&
		 dialect_of(notes->sources.items[0].compiler) == DIALECT_INTEL);
	return tweak->traits.may_change_results ||
	       (is_loose && tweak->traits.kind != TWEAK_VARIABLES);
}

static void add_remedies(struct tweaks *tweaks, const struct program *program,
			 const struct compiler_notes *notes, bool has_check)
{
	ARRAY_EACH(finding, &program->findings) {
		const struct remedy *remedy = &finding->remedy;
		const char *words = intern_owned(&tweaks->strings, remedy_words(remedy));
		if (tweaks->list.count == MAX_REMEDIES || is_advised(tweaks, words) ||
		    (remedy->flags && !(program->traits & HAS_OWN_CODE)))
			continue;
		struct tweak tweak = tweak_of_remedy(tweaks, remedy, words, notes);
		tweak.remedy = words;
		tweak.traits.spread = LARGE_SPREAD;
		tweak.traits.may_change_results |= remedy->may_change_results;
		const char *end = strstr(finding->text, ". ");
		tweak.why = intern_format(&tweaks->strings, "A finding advised it: %.*s",
					  end ? (int)(end + 1 - finding->text) : INT32_MAX,
					  finding->text);
		if (!has_check && may_change_results(&tweak, notes))
			leave_out(tweaks, words);
		else
			ARRAY_PUSH(&tweaks->list, tweak);
	}
}

static void add_row(struct tweaks *tweaks, struct tweak row, const struct program *program,
		    const struct compiler_notes *notes, bool has_check)
{
	if (!has_check && may_change_results(&row, notes)) {
		const char *words = row.traits.kind == TWEAK_COMPILER
					    ? "other compilers"
					    : spell(tweaks, &row, notes, NULL);
		if (words)
			leave_out(tweaks, words);
	} else if (row.traits.kind == TWEAK_COMPILER) {
		add_compilers(tweaks, row, program, notes);
	} else if (!row.variables || (row.variables = working_variables(tweaks, row.variables))) {
		ARRAY_PUSH(&tweaks->list, row);
	}
}

void tweaks_init(struct tweaks *tweaks, const struct program *program,
		 const struct compiler_notes *notes, bool has_check)
{
	*tweaks = (struct tweaks){0};
	add_remedies(tweaks, program, notes, has_check);
	for (const struct tweak *row = tweak_table; row->name; row++)
		if (is_relevant(row, program, has_check) &&
		    !is_advised(tweaks, usual_words(row, notes)))
			add_row(tweaks, *row, program, notes, has_check);
	ARRAY_EACH(tweak, &tweaks->list)
		for (uint32_t other = 0; other < tweaks->list.count; other++)
			if (tweak->group != GROUP_NONE &&
			    tweaks->list.items[other].group == tweak->group)
				tweak->traits.excludes |= tweak_bit(other);
}

void tweaks_fini(struct tweaks *tweaks)
{
	free(tweaks->list.items);
	free(tweaks->left_out.items);
	free(tweaks->refused.items);
	interner_fini(&tweaks->strings);
	map_fini(&tweaks->spellings);
}
