#include "tune/best_file.h"

#include "base/text.h"

#include <ctype.h>

#define COPIED_KEYS                                                                                \
	"check tolerance metric metric-is-better repeats max-repeats precision warm-up turns "     \
	"time-limit build-time-limit record join count"

static bool is_plain(const char *text)
{
	size_t length = strlen(text);
	for (const char *c = text; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("_-+=./$ ", *c))
			return false;
	return length && text[0] != ' ' && text[length - 1] != ' ' && !starts_with(text, "- ") &&
	       strcmp(text, "-") != 0;
}

static bool has_controls(const char *text, const char *allowed)
{
	for (; *text; text++)
		if (iscntrl((unsigned char)*text) && !strchr(allowed, *text))
			return true;
	return false;
}

static void add_scalar(struct buffer *out, const char *text)
{
	if (is_plain(text)) {
		buffer_add(out, text);
		return;
	}
	char quote = has_controls(text, "") ? '"' : '\'';
	buffer_add_char(out, quote);
	for (const char *c = text; *c; c++) {
		if (*c == quote || (*c == '\\' && quote == '"'))
			buffer_add_char(out, quote == '"' ? '\\' : quote);
		if (iscntrl((unsigned char)*c))
			buffer_format(out, "\\x%02x", *c);
		else
			buffer_add_char(out, *c);
	}
	buffer_add_char(out, quote);
}

/** Add a line `KEY: TEXT`, or a block if @text has several lines. NULL adds nothing. */
static void add_entry(struct buffer *out, int indent, const char *key, const char *text)
{
	if (!text)
		return;
	buffer_format(out, "%*s%s: ", indent, "", key);
	if (!strchr(text, '\n') || has_controls(text, "\n") || isspace((unsigned char)*text) ||
	    ends_with(text, "\n\n")) {
		add_scalar(out, text);
		buffer_add_char(out, '\n');
		return;
	}
	buffer_add(out, ends_with(text, "\n") ? "|\n" : "|-\n");
	while (*text) {
		int length = (int)strcspn(text, "\n");
		buffer_format(out, "%*s%.*s\n", indent + 2, "", length, text);
		text += length + (text[length] != '\0');
	}
}

static void add_node(struct buffer *out, const struct node *node)
{
	if (node->kind == NODE_TEXT) {
		add_scalar(out, node->text);
		return;
	}
	buffer_add(out, node->kind == NODE_LIST ? "[" : "{");
	ARRAY_EACH(entry, &node->entries) {
		buffer_add(out, entry == node->entries.items ? "" : ", ");
		if (entry->key) {
			add_scalar(out, entry->key->text);
			buffer_add(out, ": ");
		}
		add_node(out, entry->value);
	}
	buffer_add(out, node->kind == NODE_LIST ? "]" : "}");
}

static void add_settings(struct buffer *out, const struct plan *plan)
{
	ARRAY_EACH(entry, &plan->document.root->entries) {
		const char *key = entry->key->text;
		if (!is_one_of(key, strlen(key), COPIED_KEYS) || entry->value->is_blank)
			continue;
		if (entry->value->kind == NODE_TEXT) {
			add_entry(out, 0, key, entry->value->text);
			continue;
		}
		buffer_format(out, "%s: ", key);
		add_node(out, entry->value);
		buffer_add_char(out, '\n');
	}
}

/** Add those of @own that differ from @usual. The set-up first goes to the project. */
static void add_scripts(struct buffer *out, int indent, const struct plan *plan,
			const struct scripts *own, const struct scripts *usual)
{
	AUTO_FREE char *folder = shell_word(plan->folder);
	AUTO_FREE char *setup =
		xformat("cd %s%s%s", folder, own->setup ? "\n" : "", own->setup ? own->setup : "");
	if (!usual || compare_optional(own->setup, usual->setup) != 0)
		add_entry(out, indent, "setup", setup);
	if (!usual || compare_optional(own->build, usual->build) != 0)
		add_entry(out, indent, "build", usual && !own->build ? "" : own->build);
	if (!usual || compare_optional(own->run, usual->run) != 0)
		add_entry(out, indent, "run", own->run);
}

void best_file_add(struct buffer *text, const struct plan *plan, uint32_t count)
{
	const struct scripts *usual = &plan->builds.items[plan->variants.items[0].build].scripts;
	buffer_format(text, "# The baseline of `crossprof tune`, %s.\n",
		      count > 1 ? "and its winner" : "which nothing was shown to beat");
	add_scripts(text, 0, plan, usual, NULL);
	add_settings(text, plan);
	buffer_add(text, "variants:\n");
	for (uint32_t i = 0; i < count; i++) {
		const struct plan_variant *variant = &plan->variants.items[i];
		buffer_add(text, "  ");
		add_scalar(text, variant->name);
		buffer_add(text, ":\n");
		add_scripts(text, 4, plan, &plan->builds.items[variant->build].scripts, usual);
		if (variant->variables.count)
			buffer_add(text, "    env:\n");
		ARRAY_EACH(variable, &variant->variables)
			add_entry(text, 6, variable->name, variable->value);
	}
}
