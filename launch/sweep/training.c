#include "sweep/training.h"

#include "base/files.h"
#include "base/text.h"
#include "compiler/notes.h"
#include "compiler/toolchains.h"
#include "compiler/variables.h"
#include "sweep/attempt.h"
#include "sweep/private_copy.h"

/** The next TRAINING_FLAG in @flags that is a whole word, or NULL. */
static const char *find_flag(const char *flags)
{
	for (const char *at = flags; (at = strstr(at, TRAINING_FLAG)); at++)
		if (strchr(" \t\r\n", at[strlen(TRAINING_FLAG)]))
			return at;
	return NULL;
}

bool training_is_needed(const struct plan_build *build)
{
	return build_uses_stand_in(build) && find_flag(build_variable(build, FLAGS_VARIABLE));
}

char *training_flags(const struct sweep_state *state, uint32_t build, enum training_stage stage,
		     const char *flags)
{
	AUTO_FREE char *folder =
		stored_build_training(state->root, state->plan->builds.items[build].name);
	AUTO_FREE char *word = shell_word(folder);
	struct buffer text = {0};
	for (const char *at; stage != TRAINING_NONE && (at = find_flag(flags));
	     flags = at + strlen(TRAINING_FLAG))
		buffer_format(&text, "%.*s%s=%s", (int)(at - flags), flags,
			      stage == TRAINING_USE ? TRAINING_FLAG : "-fprofile-generate", word);
	buffer_add(&text, flags);
	return buffer_take(&text);
}

char *training_find_merger(const char *compiler)
{
	AUTO_FREE char *real = realpath(compiler, NULL);
	AUTO_FREE char *beside =
		real ? xformat("%.*sllvm-profdata", (int)(base_name(real) - real), real) : NULL;
	char *merger = beside ? command_find(beside) : NULL;
	return merger ? merger : command_find("llvm-profdata");
}

/** The command that turns the raw counts of LLVM's compilers in @folder into what they read. */
static const char *merge_command(struct attempt *attempt, uint32_t build, const char *folder)
{
	AUTO(compiler_notes_fini) struct compiler_notes notes = {0};
	error_free(compiler_notes_read(
		attempt_keep(attempt, state_build_dir(attempt->step->state, build)), &notes));
	AUTO_FREE char *merger =
		notes.sources.count ? training_find_merger(notes.sources.items[0].compiler) : NULL;
	return ATTEMPT_TEXT(
		attempt,
		"cd %s; set -- *.profraw; [ ! -e \"$1\" ] || %s merge -o default.profdata \"$@\"",
		attempt_keep(attempt, shell_word(folder)),
		attempt_keep(attempt, shell_word(merger ? merger : "llvm-profdata")));
}

struct error *training_run(struct step *step, uint32_t build)
{
	const struct plan *plan = step->state->plan;
	const struct plan_variant *variant = plan->variants.items;
	while (variant->build != build)
		variant++;
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, build);
	const char *folder = attempt_keep(
		&attempt, stored_build_training(step->state->root, plan->builds.items[build].name));
	TRY(tree_remove(folder));
	TRY(folder_make(folder));
	attempt_set_run_variables(&attempt, variant, 0, folder);
	attempt.what = ATTEMPT_TEXT(&attempt, "the training run of %s", variant->name);
	attempt.command.text = attempt_keep(
		&attempt, shell_wrap_run(plan->builds.items[build].scripts.run, NULL, NULL, NULL));
	attempt.command.output = attempt_path(&attempt, folder, STORED_STDOUT);
	attempt.command.errors = attempt_path(&attempt, folder, STORED_STDERR);
	TRY(attempt_execute(&attempt));
	if (step->outcome == OUTCOME_DONE) {
		attempt.what = ATTEMPT_TEXT(&attempt, "merging the counts of %s", variant->name);
		attempt.command.text = merge_command(&attempt, build, folder);
		TRY(attempt_execute(&attempt));
	}
	if (step_has_failed(step))
		attempt_show_log(&attempt, attempt.command.errors);
	return NULL;
}
