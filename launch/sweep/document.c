#include "sweep/document.h"

#include "base/files.h"
#include "base/text.h"

#include <yaml.h>

#define MAX_FILE_SIZE (1 << 20)
// Even when it is quoted, a text of this size fits the kernel's limit on an argument.
#define MAX_TEXT_SIZE (32 << 10)
#define MAX_NODES 20000
#define MAX_ENTRIES 1000
#define MAX_DEPTH 16
#define MAX_WORDS_LISTED 24

#define NO_BREAK_SPACE "\xc2\xa0"
#define NO_BREAK_REMEDY "Replace it with a plain space. Text copied from a web page often has them."

#define QUOTING_REMEDY                                                                             \
	"Check the indentation, brackets and quotes. A command that starts with a quote or a "     \
	"bracket,\nor holds `: `, goes on a line of its own, indented, below `run: |`."

struct anchor {
	const char *name;
	const struct node *node;
};

struct loader {
	struct document *document;
	struct buffer content;
	yaml_parser_t parser;
	yaml_event_t event;
	ARRAY(struct anchor) anchors;
	uint32_t size; // This counts nodes, aliases, and what merging copied.
};

static void loader_fini(struct loader *loader)
{
	yaml_event_delete(&loader->event);
	yaml_parser_delete(&loader->parser);
	free(loader->content.bytes);
	free(loader->anchors.items);
}

struct error *document_error(const struct document *document, const struct node *node,
			     const char *format, ...)
{
	AUTO_BUFFER struct buffer text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vformat(&text, format, arguments);
	va_end(arguments);
	return error_new("%s, line %u: %s", document->path, node->line, buffer_text(&text));
}

struct error *error_suggest(struct error *error, const char *word, const char *const *words,
			    size_t count)
{
	const char *nearest = nearest_word(word, words, count);
	for (size_t i = 0; i < count; i++)
		if (strcasecmp(word, words[i]) == 0)
			nearest = words[i];
	if (nearest)
		return error_advise(error, "Did you mean `%s`?", nearest);
	AUTO_BUFFER struct buffer list = {0};
	for (size_t i = 0; i < count && i <= MAX_WORDS_LISTED; i++) {
		buffer_separate(&list, ", ");
		buffer_add(&list, i < MAX_WORDS_LISTED ? words[i] : "...");
	}
	return count ? error_advise(error, "Choose from: %s.", buffer_text(&list)) : error;
}

const struct node *node_get(const struct node *mapping, const char *key)
{
	ARRAY_EACH(entry, &mapping->entries)
		if (entry->key && strcmp(entry->key->text, key) == 0)
			return entry->value;
	return NULL;
}

static struct error *encoding_error(const struct loader *loader)
{
	struct node place = {.line = 1};
	for (size_t i = 0; i < loader->parser.problem_offset && i < loader->content.length; i++)
		place.line += loader->content.bytes[i] == '\n';
	return error_advise(document_error(loader->document, &place, "this is not UTF-8 text (%s)",
					   loader->parser.problem),
			    "Save the file as UTF-8.");
}

/** Look on line @number for a cause of a syntax error that is hard to see, such as a tab. */
static struct error *inspect_line(const struct loader *loader, uint32_t number)
{
	const char *start = buffer_text(&loader->content);
	for (uint32_t skipped = 1; skipped < number && strchr(start, '\n'); skipped++)
		start = strchr(start, '\n') + 1;
	AUTO_FREE char *line = xstrndup(start, strcspn(start, "\n"));
	const struct document *document = loader->document;
	const struct node place = {.line = number};
	if (line[strspn(line, " ")] == '\t')
		return error_advise(document_error(document, &place, "a tab cannot indent YAML"),
				    "Indent with spaces.");
	if (strstr(line, NO_BREAK_SPACE))
		return error_advise(document_error(document, &place, "there is a no-break space"),
				    NO_BREAK_REMEDY);
	if (starts_with(line, "```"))
		return error_advise(document_error(document, &place, "this is Markdown's fence"),
				    "Remove the lines that start with ```.");
	return NULL;
}

static struct error *syntax_error(const struct loader *loader)
{
	const yaml_parser_t *parser = &loader->parser;
	if (parser->error == YAML_READER_ERROR)
		return encoding_error(loader);
	struct node place = {.line = (uint32_t)parser->problem_mark.line + 1};
	TRY(inspect_line(loader, place.line));
	if (place.line > 1)
		TRY(inspect_line(loader, place.line - 1));

	// An open quote or bracket, or a missing colon, is noticed only further down.
	const char *context = parser->context ? parser->context : "";
	if (strstr(context, "flow") || strstr(context, "quoted") || strstr(context, "simple key"))
		place.line = (uint32_t)parser->context_mark.line + 1;
	TRY(inspect_line(loader, place.line));
	return error_advise(document_error(loader->document, &place, "this is not YAML: %s%s%s",
					   parser->problem ? parser->problem : "out of memory",
					   *context ? " " : "", context),
			    QUOTING_REMEDY);
}

static struct error *advance(struct loader *loader)
{
	yaml_event_delete(&loader->event);
	return yaml_parser_parse(&loader->parser, &loader->event) ? NULL : syntax_error(loader);
}

static struct error *grow(struct loader *loader, const struct node *place, uint32_t nodes)
{
	if ((loader->size += nodes) <= MAX_NODES)
		return NULL;
	return document_error(loader->document, place,
			      "the file has more than the limit of %d keys and values", MAX_NODES);
}

static struct error *merge(struct loader *loader, struct node *mapping, const struct node *source)
{
	if (source->kind != NODE_MAPPING)
		return document_error(loader->document, source,
				      "<< takes a mapping, or a list of them");
	TRY(grow(loader, mapping, source->entries.count));
	ARRAY_EACH(entry, &source->entries)
		if (!node_get(mapping, entry->key->text))
			ARRAY_PUSH(&mapping->entries, *entry);
	return NULL;
}

static struct error *check_key(const struct document *document, const struct node *mapping,
			       const struct node *key)
{
	if (key->kind != NODE_TEXT)
		return error_advise(document_error(document, key, "a key must be plain text"),
				    QUOTING_REMEDY);
	if (strstr(key->text, NO_BREAK_SPACE))
		return error_advise(document_error(document, key, "there is a no-break space"),
				    NO_BREAK_REMEDY);
	ARRAY_EACH(entry, &mapping->entries)
		if (entry->key->text == key->text)
			return error_advise(document_error(document, key,
							   "`%s` is already given on line %u",
							   key->text, entry->key->line),
					    "Keep one of them.");
	return NULL;
}

static struct error *load_node(struct loader *loader, int depth, const struct node **loaded);

static struct error *load_entries(struct loader *loader, int depth, struct node *node)
{
	if (depth > MAX_DEPTH)
		return document_error(loader->document, node,
				      "this is nested deeper than the limit of %d", MAX_DEPTH);
	AUTO_ARRAY ARRAY(const struct node *) merged = {0};
	for (;;) {
		TRY(advance(loader));
		if (loader->event.type == YAML_SEQUENCE_END_EVENT ||
		    loader->event.type == YAML_MAPPING_END_EVENT)
			break;
		if (node->entries.count == MAX_ENTRIES)
			return document_error(loader->document, node,
					      "this has more than the limit of %d entries",
					      MAX_ENTRIES);
		struct node_entry entry = {0};
		if (node->kind == NODE_MAPPING) {
			TRY(load_node(loader, depth + 1, &entry.key));
			TRY(check_key(loader->document, node, entry.key));
			TRY(advance(loader));
		}
		TRY(load_node(loader, depth + 1, &entry.value));
		if (!entry.key || strcmp(entry.key->text, "<<") != 0)
			ARRAY_PUSH(&node->entries, entry);
		else if (entry.value->kind != NODE_LIST)
			ARRAY_PUSH(&merged, entry.value);
		else
			ARRAY_EACH(item, &entry.value->entries)
				ARRAY_PUSH(&merged, item->value);
	}
	ARRAY_EACH(source, &merged)
		TRY(merge(loader, node, *source));
	return NULL;
}

static struct error *load_text(struct loader *loader, struct node *node)
{
	const __typeof__(loader->event.data.scalar) *scalar = &loader->event.data.scalar;
	const char *text = (const char *)scalar->value, *tag = (const char *)scalar->tag;
	if (scalar->length > MAX_TEXT_SIZE)
		return error_advise(document_error(loader->document, node,
						   "this is longer than the limit of %d KiB",
						   MAX_TEXT_SIZE >> 10),
				    "Move it into a script.");
	if (strlen(text) != scalar->length)
		return document_error(loader->document, node, "a value cannot hold a NUL");
	// Tags are refused, or `! grep NaN` would lose its first word.
	if (tag && strcmp(tag, YAML_STR_TAG) != 0)
		return error_advise(
			document_error(loader->document, node, "YAML takes `%s` for a tag", tag),
			"Put a value that starts with ! in quotes.");
	node->text = intern(&loader->document->strings, text);
	node->is_blank = !*text && scalar->style == YAML_PLAIN_SCALAR_STYLE;
	return NULL;
}

static struct error *resolve_alias(const struct loader *loader, const struct node *place,
				   const struct node **loaded)
{
	const char *name = (const char *)loader->event.data.alias.anchor;
	for (uint32_t i = loader->anchors.count; i-- > 0;) {
		if (strcmp(loader->anchors.items[i].name, name) == 0) {
			*loaded = loader->anchors.items[i].node;
			return NULL;
		}
	}
	return error_advise(
		document_error(loader->document, place, "no &%s comes before *%s", name, name),
		"Put a value that starts with * in quotes.");
}

/** Load the node that starts at the current event, and stop at its last. */
static struct error *load_node(struct loader *loader, int depth, const struct node **loaded)
{
	const yaml_event_t *event = &loader->event;
	struct node *node = xcalloc(1, sizeof *node);
	*node = (struct node){.line = (uint32_t)event->start_mark.line + 1, .text = ""};
	ARRAY_PUSH(&loader->document->nodes, node);
	*loaded = node;
	TRY(grow(loader, node, 1));

	const yaml_char_t *anchor;
	if (event->type == YAML_ALIAS_EVENT)
		return resolve_alias(loader, node, loaded);
	if (event->type == YAML_SCALAR_EVENT) {
		anchor = event->data.scalar.anchor;
	} else if (event->type == YAML_SEQUENCE_START_EVENT) {
		node->kind = NODE_LIST;
		node->in_brackets = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
		anchor = event->data.sequence_start.anchor;
	} else {
		node->kind = NODE_MAPPING;
		anchor = event->data.mapping_start.anchor;
	}
	const char *name = intern(&loader->document->strings, (const char *)anchor);
	TRY(node->kind == NODE_TEXT ? load_text(loader, node) : load_entries(loader, depth, node));
	// The anchor is added only after its node is complete, so that no node can contain itself.
	if (name)
		ARRAY_PUSH(&loader->anchors, (struct anchor){name, node});
	return NULL;
}

struct error *document_init(struct document *document, const char *path)
{
	static const struct node nothing = {.line = 1, .text = "", .is_blank = true};
	*document = (struct document){.path = path, .root = &nothing};
	AUTO(loader_fini) struct loader loader = {.document = document};
	if (!yaml_parser_initialize(&loader.parser))
		return error_new("out of memory");
	TRY(file_read(path, MAX_FILE_SIZE, &loader.content));
	yaml_parser_set_input_string(&loader.parser,
				     (const unsigned char *)buffer_text(&loader.content),
				     loader.content.length);
	do {
		TRY(advance(&loader));
		if (loader.event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		const struct node *root;
		TRY(advance(&loader));
		TRY(load_node(&loader, 0, &root));
		if (document->root->is_blank)
			document->root = root;
		else if (!root->is_blank)
			return error_advise(
				document_error(document, root, "a second document starts here"),
				"Remove the --- above it, or give each sweep its own file.");
	} while (loader.event.type != YAML_STREAM_END_EVENT);
	return NULL;
}

void document_fini(struct document *document)
{
	ARRAY_EACH(node, &document->nodes) {
		free((*node)->entries.items);
		free(*node);
	}
	free(document->nodes.items);
	interner_fini(&document->strings);
}
