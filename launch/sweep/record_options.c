#include "sweep/record_options.h"

#include "base/text.h"

#define SPACES " \t\n"

bool words_split(const char *text, string_list *words)
{
	while (*(text += strspn(text, SPACES))) {
		struct buffer word = {0};
		char quote = '\0';
		for (; *text && (quote || !strchr(SPACES, *text)); text++) {
			if (quote ? *text == quote : *text == '"' || *text == '\'')
				quote = quote ? '\0' : *text;
			else
				buffer_add_char(&word, *text);
		}
		ARRAY_PUSH(words, buffer_take(&word));
		if (quote)
			return false;
	}
	return true;
}

static struct error *add_line(const struct node *node, string_list *words)
{
	if (node->kind != NODE_TEXT)
		return error_new("its options must be text, as in `record: --rate 999`");
	return words_split(node->text, words) ? NULL : error_new("a quote is left open");
}

/** Add the words for a pair such as `rate: 999`, `flops: true` or `event: [cycles, faults]`. */
static struct error *add_pair(const char *key, const struct node *value, string_list *words)
{
	const char *name = key + strspn(key, "-"), *text = value->text;
	if (value->kind == NODE_MAPPING)
		return error_new("`%s` needs a value, or a list of them", key);
	ARRAY_EACH(item, &value->entries)
		TRY(item->value->kind == NODE_TEXT ? add_pair(key, item->value, words)
						   : error_new("`%s` has a list in a list", key));
	if (value->kind == NODE_LIST || is_one_of(text, strlen(text), "false no"))
		return NULL;
	bool is_flag = value->is_blank || is_one_of(text, strlen(text), "true yes");
	ARRAY_PUSH(words, is_flag ? xformat("--%s", name) : xformat("--%s=%s", name, text));
	return NULL;
}

static struct error *read_words(const struct node *node, record_checker *check, string_list *words)
{
	if (node->kind == NODE_TEXT)
		TRY(add_line(node, words));
	ARRAY_EACH(entry, &node->entries)
		TRY(entry->key ? add_pair(entry->key->text, entry->value, words)
			       : add_line(entry->value, words));
	ARRAY_EACH(word, words)
		if (strcmp(*word, "--") == 0)
			return error_advise(error_new("`--` is not an option"), "Remove it.");
	ARRAY_PUSH(words, NULL);
	words->count--;
	return check(words->items);
}

struct error *record_options_read(const struct document *document, const struct node *node,
				  record_checker *check, string_list *words)
{
	struct error *error = node ? read_words(node, check, words) : NULL;
	if (!error)
		return NULL;
	return error_advise(error_wrap(error, "%s, line %u: `record`", document->path, node->line),
			    "See `crossprof record --help`.");
}
