#include "sweep/pipelines.h"

#include "base/files.h"
#include "base/text.h"

#include <unistd.h>

#define FILE_VARIABLE "CROSSPROF_PIPE_FILE"
#define TRAP_VARIABLE "CROSSPROF_PIPE"
#define SEARCH_TRAP_VARIABLE "CROSSPROF_PIPE_SEARCH"

// Status 141 is death by SIGPIPE, which only says that the reader had seen enough.
#define TRAP(excused)                                                                              \
	"crossprof_status=$?; case $crossprof_status:$- in " excused ") ;; "                       \
	"*e*) echo $crossprof_status >>\"$" FILE_VARIABLE "\";; esac"

// These commands answer "no match" or "they differ" with status 1.
#define SEARCHES "grep egrep fgrep zgrep bzgrep xzgrep rg pgrep diff cmp"

#define WORD_ENDS " \t\n;&|<>()"
#define MAX_DEPTH 100

struct insertion {
	const char *at;
	const char *text;
	size_t replaced; // The text stands for this many bytes of the script.
	uint32_t order;
};

struct here_document {
	char *delimiter;
	bool strips_tabs;
};

/** The grammar is that of POSIX, Shell Command Language, section 2.10. */
struct parser {
	const char *at;
	bool has_failed;
	uint32_t depth;
	ARRAY(struct insertion) insertions;
	ARRAY(struct here_document) pending; // Their text begins on the next line.
};

static void parse_list(struct parser *parser);

/** Give up. Every loop ends, since the rest of the script then seems empty. */
static void fail(struct parser *parser)
{
	parser->has_failed = true;
	parser->at += strlen(parser->at);
}

static bool take(struct parser *parser, const char *text)
{
	size_t length = strlen(text);
	bool is_there = strncmp(parser->at, text, length) == 0;
	parser->at += is_there ? length : 0;
	return is_there;
}

static void expect(struct parser *parser, const char *text)
{
	if (!take(parser, text))
		fail(parser);
}

static void skip_blanks(struct parser *parser)
{
	while (take(parser, " ") || take(parser, "\t") || take(parser, "\\\n"))
		;
	if (*parser->at == '#')
		parser->at += strcspn(parser->at, "\n");
}

static void skip_here_document(struct parser *parser, const struct here_document *document)
{
	for (bool is_over = false; *parser->at && !is_over; take(parser, "\n")) {
		parser->at += document->strips_tabs ? strspn(parser->at, "\t") : 0;
		size_t length = strcspn(parser->at, "\n");
		is_over = length == strlen(document->delimiter) &&
			  memcmp(parser->at, document->delimiter, length) == 0;
		parser->at += length;
	}
}

static void skip_lines(struct parser *parser)
{
	for (skip_blanks(parser); take(parser, "\n"); skip_blanks(parser)) {
		ARRAY_EACH(document, &parser->pending) {
			skip_here_document(parser, document);
			free(document->delimiter);
		}
		parser->pending.count = 0;
	}
}

static bool is_at(const struct parser *parser, const char *words)
{
	size_t length = strcspn(parser->at, WORD_ENDS);
	return length && is_one_of(parser->at, length, words);
}

static bool take_word(struct parser *parser, const char *words)
{
	bool is_there = is_at(parser, words);
	parser->at += is_there ? strcspn(parser->at, WORD_ENDS) : 0;
	return is_there;
}

/** Pass over text, with its quotes and substitutions, up to one of @ends. */
static void skip_text(struct parser *parser, const char *ends, bool is_quoted)
{
	if (++parser->depth > MAX_DEPTH)
		fail(parser);
	while (!strchr(ends, *parser->at)) {
		if (take(parser, "\\")) {
			parser->at += *parser->at != '\0';
		} else if (!is_quoted && take(parser, "'")) {
			parser->at += strcspn(parser->at, "'");
			expect(parser, "'");
		} else if (take(parser, "\"")) {
			skip_text(parser, "\"", true);
			expect(parser, "\"");
		} else if (take(parser, "`")) {
			while (!strchr("`", *parser->at))
				parser->at += *parser->at == '\\' && parser->at[1] ? 2 : 1;
			expect(parser, "`");
		} else if (take(parser, "${")) {
			skip_text(parser, "}", is_quoted);
			expect(parser, "}");
		} else if (take(parser, "$((")) {
			for (int open = 2; open && *parser->at; parser->at++)
				open += (*parser->at == '(') - (*parser->at == ')');
		} else if (take(parser, "$(")) {
			parse_list(parser);
			expect(parser, ")");
		} else {
			parser->at++;
		}
	}
	parser->depth--;
}

static void skip_word(struct parser *parser)
{
	skip_blanks(parser);
	if (strchr(WORD_ENDS, *parser->at))
		fail(parser);
	skip_text(parser, WORD_ENDS, false);
}

static bool take_redirection(struct parser *parser)
{
	const char *sign = parser->at + count_digits(parser->at);
	if (*sign != '<' && *sign != '>')
		return false;
	parser->at = sign;
	bool strips_tabs = take(parser, "<<-"), is_document = strips_tabs || take(parser, "<<");
	if (!is_document)
		parser->at += sign[1] && strchr(">&|", sign[1]) ? 2 : 1;
	skip_blanks(parser);
	const char *word = parser->at;
	skip_word(parser);
	if (!is_document)
		return true;
	char *delimiter = xcalloc((size_t)(parser->at - word) + 1, 1);
	for (char *end = delimiter; word < parser->at; word++)
		if (!strchr("'\"\\", *word))
			*end++ = *word;
	ARRAY_PUSH(&parser->pending,
		   (struct here_document){.delimiter = delimiter, .strips_tabs = strips_tabs});
	return true;
}

static void parse_list_until(struct parser *parser, const char *word)
{
	parse_list(parser);
	if (!take_word(parser, word))
		fail(parser);
}

static void parse_condition(struct parser *parser, const char *word)
{
	uint32_t before = parser->insertions.count;
	parse_list_until(parser, word);
	parser->insertions.count = before;
}

static void parse_case(struct parser *parser)
{
	skip_word(parser);
	skip_lines(parser);
	expect(parser, "in");
	for (skip_lines(parser); !parser->has_failed && !take_word(parser, "esac");
	     skip_lines(parser)) {
		take(parser, "(");
		do {
			skip_word(parser);
			skip_blanks(parser);
		} while (take(parser, "|"));
		expect(parser, ")");
		parse_list(parser);
		take(parser, ";;");
	}
}

static bool take_compound(struct parser *parser)
{
	if (take(parser, "(")) {
		parse_list(parser);
		expect(parser, ")");
	} else if (take_word(parser, "{")) {
		parse_list_until(parser, "}");
	} else if (take_word(parser, "if")) {
		do {
			parse_condition(parser, "then");
			parse_list(parser);
		} while (take_word(parser, "elif"));
		take_word(parser, "else");
		parse_list_until(parser, "fi");
	} else if (take_word(parser, "while until for")) {
		// The name and the values after `for` read like a command.
		parse_condition(parser, "do");
		parse_list_until(parser, "done");
	} else if (take_word(parser, "case")) {
		parse_case(parser);
	} else {
		return false;
	}
	return true;
}

static bool is_at_assignment(const struct parser *parser)
{
	const char *end = parser->at;
	while (is_identifier_char(*end))
		end++;
	return end > parser->at && *end == '=';
}

/** Pass over one command, and return whether it is one of the SEARCHES. */
static bool parse_command(struct parser *parser)
{
	const char *start = parser->at;
	bool is_compound = take_compound(parser), has_name = false, is_search = false;
	uint32_t before = parser->insertions.count;
	for (skip_blanks(parser); !strchr("\n;&|()", *parser->at); skip_blanks(parser)) {
		if (take_redirection(parser))
			continue;
		if (is_compound)
			break;
		const char *word = parser->at;
		bool is_name = !has_name && !is_at_assignment(parser);
		skip_word(parser);
		if (is_name) {
			AUTO_FREE char *path = xstrndup(word, (size_t)(parser->at - word));
			is_search = is_one_of(base_name(path), strlen(base_name(path)), SEARCHES);
			has_name = true;
		}
	}
	if (has_name)
		parser->insertions.count = before;
	if (has_name && take(parser, "(")) { // This defines a function.
		skip_blanks(parser);
		expect(parser, ")");
		skip_lines(parser);
		if (!take_compound(parser))
			fail(parser);
		skip_blanks(parser);
	}
	if (parser->at == start)
		fail(parser);
	return is_search;
}

static void insert(struct parser *parser, const char *at, const char *text, size_t replaced)
{
	struct insertion insertion = {
		.at = at, .text = text, .replaced = replaced, .order = parser->insertions.count};
	ARRAY_PUSH(&parser->insertions, insertion);
}

static void parse_pipeline(struct parser *parser)
{
	uint32_t before = parser->insertions.count;
	bool is_negated = take_word(parser, "!");
	for (skip_blanks(parser);; skip_lines(parser)) {
		const char *start = parser->at;
		// With `exec`, no shell would be left to run the trap.
		size_t replaced = is_at(parser, "exec") ? strlen("exec") : 0;
		bool is_search = parse_command(parser);
		if (parser->at[0] != '|' || parser->at[1] == '|')
			break;
		insert(parser, start,
		       is_search ? "{ trap \"$" SEARCH_TRAP_VARIABLE "\" EXIT; "
				 : "{ trap \"$" TRAP_VARIABLE "\" EXIT; ",
		       replaced);
		insert(parser, parser->at++, "; } ", 0);
	}
	if (is_negated)
		parser->insertions.count = before;
}

static void parse_list(struct parser *parser)
{
	if (++parser->depth > MAX_DEPTH)
		fail(parser);
	for (skip_lines(parser); !strchr(")", *parser->at) && strncmp(parser->at, ";;", 2) != 0 &&
				 !is_at(parser, "then elif else fi do done esac }");
	     skip_lines(parser)) {
		uint32_t before = parser->insertions.count;
		for (parse_pipeline(parser);; parse_pipeline(parser)) {
			if (take(parser, "||"))
				parser->insertions.count = before;
			else if (!take(parser, "&&"))
				break;
			skip_lines(parser);
		}
		if (take(parser, "&"))
			parser->insertions.count = before;
		else if (strncmp(parser->at, ";;", 2) != 0)
			take(parser, ";");
	}
	parser->depth--;
}

/** Of two groups that open at one place, the outer one was inserted last. */
static int compare_insertions(const void *a, const void *b)
{
	const struct insertion *left = a, *right = b;
	return left->at != right->at ? ORDER(left->at, right->at)
				     : ORDER(right->order, left->order);
}

char *pipelines_watch(const char *script)
{
	struct parser parser = {.at = script};
	parse_list(&parser);
	// Where `sh` is bash, a script may use its [[ a|b ]], in which a bar is no pipe.
	if (parser.has_failed || *parser.at || strstr(script, "[[ "))
		parser.insertions.count = 0;
	ARRAY_SORT(&parser.insertions, compare_insertions);
	struct buffer text = {0};
	ARRAY_EACH(insertion, &parser.insertions) {
		buffer_format(&text, "%.*s%s", (int)(insertion->at - script), script,
			      insertion->text);
		script = insertion->at + insertion->replaced;
	}
	buffer_add(&text, script);
	ARRAY_EACH(document, &parser.pending)
		free(document->delimiter);
	free(parser.pending.items);
	free(parser.insertions.items);
	return buffer_take(&text);
}

void pipelines_export(const char *path)
{
	setenv(FILE_VARIABLE, path, true);
	setenv(TRAP_VARIABLE, TRAP("0:*|141:*"), true);
	setenv(SEARCH_TRAP_VARIABLE, TRAP("[01]:*|141:*"), true);
}

int pipelines_take_failure(const char *path)
{
	AUTO_BUFFER struct buffer text = {0};
	error_free(file_read(path, 1 << 20, &text));
	unlink(path);
	return (int)strtol(buffer_text(&text), NULL, 10);
}
