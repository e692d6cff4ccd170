// A YAML file as a tree whose leaves are text, exactly as typed: no, 1.10 and ~ stay what they are.
// Aliases and << are resolved, and no mapping has a key twice.
#pragma once

#include "base/error.h"
#include "base/interner.h"

enum node_kind {
	NODE_TEXT,
	NODE_LIST,
	NODE_MAPPING,
};

struct node {
	enum node_kind kind;
	uint32_t line;
	const char *text; // Only a NODE_TEXT has text that is not empty.
	bool is_blank;    // Nothing was typed, not even quotes.
	bool in_brackets;
	ARRAY(struct node_entry) entries;
};

struct node_entry {
	const struct node *key; // A key is text, or NULL in a list.
	const struct node *value;
};

struct document {
	const char *path;
	const struct node *root;
	ARRAY(struct node *) nodes;
	struct interner strings;
};

/** Read the file at @path. Call document_fini() whatever the result. */
struct error *document_init(struct document *document, const char *path);
void document_fini(struct document *document);

/** The value of @key in @mapping, or NULL if it has no such key. */
const struct node *node_get(const struct node *mapping, const char *key);

/** An error that names the file and @node's line. */
struct error *document_error(const struct document *document, const struct node *node,
			     const char *format, ...) ERROR_FORMAT(3);

/** Suggest the nearest of @words to @word, or else list them. */
struct error *error_suggest(struct error *error, const char *word, const char *const *words,
			    size_t count);
