#include "sweep/scripts.h"

#include "base/text.h"
#include "job/slurm.h"
#include "sweep/record_options.h"

#include <ctype.h>

struct error *script_read(struct document *document, const struct node *mapping, const char *key,
			  const char **script)
{
	const struct node *node = node_get(mapping, key);
	if (!node)
		return NULL;
	AUTO_BUFFER struct buffer text = {0};
	buffer_add(&text, node->text);
	const struct node *wrong = node->kind == NODE_MAPPING || node->in_brackets ? node : NULL;
	ARRAY_EACH(line, &node->entries) {
		if (line->value->kind != NODE_TEXT && !wrong)
			wrong = line->value;
		buffer_separate(&text, "\n");
		buffer_add(&text, line->value->text);
	}
	if (wrong)
		return error_advise(
			document_error(document, wrong, "`%s` must be a shell command", key),
			"If it starts with a bracket or holds `: `, put it on a line of its own, "
			"indented, below `%s: |`.",
			key);
	while (text.length && strchr(" \t\n", text.bytes[text.length - 1]))
		buffer_truncate(&text, text.length - 1);
	*script = text.length ? intern(&document->strings, text.bytes) : NULL;
	return NULL;
}

struct error *scripts_read(struct document *document, const struct node *mapping,
			   struct scripts *scripts)
{
	TRY(script_read(document, mapping, "setup", &scripts->setup));
	TRY(script_read(document, mapping, "build", &scripts->build));
	TRY(script_read(document, mapping, "run", &scripts->run));

	const struct node *run = node_get(mapping, "run");
	AUTO(string_list_fini) string_list words = {0};
	if (!run || !scripts->run || !words_split(scripts->run, &words) || !words.count)
		return NULL;
	ARRAY_PUSH(&words, NULL);
	struct error *refusal = slurm_check_command(words.items);
	if (!refusal)
		return NULL;
	error_free(refusal);
	return error_advise(
		document_error(document, run, "sbatch would return before the job has run"),
		"Use srun here, and put `crossprof sweep` in the job script. Or give sbatch "
		"--wait.");
}

static bool is_name_char(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

bool script_mentions(const char *script, const char *name)
{
	for (const char *at = script; (at = strstr(at, name)); at++)
		if ((at == script || !is_name_char(at[-1])) && !is_name_char(at[strlen(name)]))
			return true;
	return false;
}
