#include "names/shorten.h"

#include "base/text.h"
#include "names/cxx.h"
#include "names/kernels.h"
#include "names/labels.h"

#define DOTS ".."
#define ANONYMOUS "(anonymous namespace)::"

/** @name without what lies deeper than @depth in the brackets @open and @close. */
static char *collapse(const char *name, char open, char close, int depth)
{
	struct buffer out = {0};
	int level = 0;
	while (*name) {
		size_t length = cxx_operator_length(name);
		if (!length && *name == close && level > 0)
			level--;
		if (level <= depth)
			buffer_add_bytes(&out, name, length ? length : 1);
		if (!length && *name == open && level++ == depth && name[1] != close)
			buffer_add(&out, DOTS);
		name += length ? length : 1;
	}
	return buffer_take(&out);
}

/**
 * The text after the @first @mark outside any brackets, or else after the last such mark before the
 * parameters. It is all of @name if there is none.
 */
static const char *after_outer(const char *name, const char *mark, bool first)
{
	const char *found = name;
	int level = 0;
	for (const char *at = name; *at && !(level == 0 && cxx_operator_length(at)); at++) {
		if (level == 0 && *at == '(' && !first)
			break;
		level += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
		if (level == 0 && starts_with(at, mark)) {
			found = at + strlen(mark);
			if (first)
				break;
		}
	}
	return found;
}

char *shorten_middle(const char *text, size_t columns)
{
	size_t width = text_columns(text);
	if (width <= columns || columns <= strlen(DOTS))
		return xstrndup(text, text_prefix_size(text, columns));
	size_t tail = (columns - strlen(DOTS)) / 2;
	const char *end = text + text_prefix_size(text, width - tail);
	if (text_columns(end) > tail)
		end += text_prefix_size(end, 2);
	return xformat("%.*s" DOTS "%s", (int)text_prefix_size(text, columns - strlen(DOTS) - tail),
		       text, end);
}

static void replace(char **text, char *shorter)
{
	free(*text);
	*text = shorter;
}

static char *shorten_function(const char *name, size_t columns)
{
	char *text = xstrdup(name);
	for (char *at; text_columns(text) > columns && (at = strstr(text, ANONYMOUS));)
		memmove(at, at + strlen(ANONYMOUS), strlen(at + strlen(ANONYMOUS)) + 1);
	if (text_columns(text) > columns)
		replace(&text, collapse(text, '<', '>', 1));
	if (text_columns(text) > columns)
		replace(&text, collapse(text, '(', ')', 0));
	if (text_columns(text) > columns && strchr(text, '('))
		replace(&text, xstrdup(after_outer(text, " ", false)));
	if (text_columns(text) > columns)
		replace(&text, collapse(text, '<', '>', 0));

	const char *inner = text;
	for (const char *next; text_columns(inner) + (inner > text ? strlen(DOTS) : 0) > columns &&
			       (next = after_outer(inner, "::", true)) > inner &&
			       !starts_with(next, "operator()");)
		inner = next;
	replace(&text, xformat("%s%s", inner > text ? DOTS : "", inner));
	char *parameters = strstr(text, "(" DOTS ")");
	if (parameters && text_columns(text) > columns)
		*parameters = '\0';
	replace(&text, shorten_middle(text, columns));
	return text;
}

/** Drop the file from each "{lambda at FILE:LINE}" in @text. */
static void drop_lambda_files(char *text)
{
	for (char *at = text, *colon;
	     (at = strstr(at, LAMBDA_MARK)) && (colon = strchr(at, ':'));) {
		at += strlen("{lambda ");
		memmove(at, colon, strlen(colon) + 1);
	}
}

/** The function that a lambda is written in says more than its class, or than its file. */
static char *shorten_kernel(const char *kernel, size_t columns)
{
	char *text = xstrdup(kernel);
	if (text_columns(text) > columns)
		replace(&text, collapse(text, '(', ')', 0));
	if (text_columns(text) > columns)
		replace(&text, collapse(text, '<', '>', 1));
	for (int attempt = 0; attempt < 2 && text_columns(text) > columns; attempt++) {
		if (attempt)
			drop_lambda_files(text);
		for (const char *inner = text, *next;
		     (next = cxx_find_outside_brackets(inner, "::")) && !strchr("{$", next[2]);) {
			inner = next + 2;
			if (text_columns(inner) + strlen(DOTS) <= columns) {
				replace(&text, xformat(DOTS "%s", inner));
				return text;
			}
		}
	}
	const char *lambda = strstr(text, "::{lambda");
	if (lambda && text_columns(text) > columns) {
		// Only "NAME:LINE" fits.
		AUTO_FREE char *function = xstrndup(text, (size_t)(lambda - text));
		const char *name = after_outer(function, "::", false),
			   *line = strpbrk(lambda + 2, ":#");
		line = line ? line : "";
		replace(&text, xformat("%.*s%.*s", (int)strcspn(name, "(<"), name,
				       (int)strcspn(line, "}"), line));
	}
	replace(&text, shorten_function(text, columns));
	return text;
}

/** @name's kernel, then as room allows the function that runs it, and @region; or NULL. */
static char *shorten_dispatch(const char *name, const char *region, size_t columns)
{
	const size_t least_kernel = 8;
	AUTO_FREE char *kernel = kernel_of(name);
	// The region's line is the dispatcher's, which is the same for every kernel.
	const char *suffix = region ? REGION_MARK "]" : "";
	if (!kernel || columns < strlen(suffix) + least_kernel)
		return NULL;
	columns -= strlen(suffix);
	AUTO_FREE char *front = shorten_kernel(kernel, columns);
	const char *own = cxx_after_return_type(name);
	const char *last = own;
	for (const char *next; (next = cxx_find_outside_brackets(last, "::"));)
		last = next + 2;
	int length = (int)(cxx_operator_length(last) ? 0 : strcspn(last, "<("));
	if (length && !starts_with(own, kernel) &&
	    text_columns(front) + strlen(" in ") + (size_t)length <= columns)
		return xformat("%s in %.*s%s", front, length, last, suffix);
	return xformat("%s%s", front, suffix);
}

/** Shorten "A or B or C" so that it still shows that there are several. @mark follows A. */
static char *shorten_twins(const char *name, const char *mark, size_t columns)
{
	const size_t least_name = 8;
	AUTO_FREE char *first = xstrndup(name, (size_t)(mark - name));
	const char *rest = mark + strlen(TWIN_MARK);
	if (columns < strlen(TWIN_MARK DOTS) + least_name)
		return shorten_middle(name, columns);
	size_t room = columns - strlen(TWIN_MARK);
	bool both_fit = room >= 2 * least_name;
	size_t rest_columns = both_fit ? text_columns(rest) : strlen(DOTS);
	AUTO_FREE char *front =
		shorten_name(first, room - (rest_columns < room / 2 ? rest_columns : room / 2));
	AUTO_FREE char *back =
		both_fit ? shorten_name(rest, room - text_columns(front)) : xstrdup(DOTS);
	return xformat("%s" TWIN_MARK "%s", front, back);
}

/** What @function takes without its parameters and template arguments, and with at most @scopes. */
static size_t bare_columns(const char *function, uint32_t scopes)
{
	AUTO_FREE char *text = collapse(function, '(', ')', 0);
	if (strchr(text, '('))
		replace(&text, xstrdup(after_outer(text, " ", false)));
	replace(&text, collapse(text, '<', '>', 0));
	uint32_t count = 0;
	for (const char *at = text, *next; (next = after_outer(at, "::", true)) > at; at = next)
		count++;
	const char *inner = text;
	for (; count > scopes; count--)
		inner = after_outer(inner, "::", true);
	return text_columns(inner) + (inner > text ? strlen(DOTS) : 0) -
	       (ends_with(inner, "(" DOTS ")") ? strlen("(" DOTS ")") : 0);
}

size_t shorten_plain_columns(const char *name)
{
	const char *region = label_region_part(name);
	AUTO_FREE char *parent = xstrndup(name, region ? (size_t)(region - name) : strlen(name));
	return bare_columns(parent, UINT32_MAX) + (strchr(parent, '(') ? strlen("(" DOTS ")") : 0) +
	       (region ? text_columns(region) : 0);
}

size_t shorten_least_columns(const char *name)
{
	const char *region = label_region_part(name), *line = region ? strrchr(region, ':') : NULL;
	AUTO_FREE char *parent = xstrndup(name, region ? (size_t)(region - name) : strlen(name));
	// A method, such as `build`, says little without its class.
	size_t own = strchr(parent, '(')
			     ? bare_columns(parent, 1) +
				       strlen("(" DOTS ")") * (strstr(parent, "::") != NULL)
			     : bare_columns(parent, 0);
	return own + (line     ? strlen(REGION_MARK " ") + strlen(line)
		      : region ? text_columns(region)
			       : 0);
}

char *shorten_name(const char *name, size_t columns)
{
	if (text_columns(name) <= columns)
		return xstrdup(name);
	const char *twin = strstr(name, TWIN_MARK);
	if (twin)
		return shorten_twins(name, twin, columns);
	const char *region = label_region_part(name);
	AUTO_FREE char *parent = xstrndup(name, region ? (size_t)(region - name) : strlen(name));
	char *dispatch = shorten_dispatch(parent, region, columns);
	if (dispatch || !region)
		return dispatch ? dispatch : shorten_function(name, columns);

	// The suffix that tells a function's regions apart must survive the shortening.
	const char *line = strrchr(region, ':');
	bool drop_file = line && (text_columns(region) > columns / 2 ||
				  bare_columns(parent, 0) + text_columns(region) > columns);
	AUTO_FREE char *suffix = drop_file ? xformat(REGION_MARK " %s", line) : xstrdup(region);
	if (text_columns(suffix) + strlen(DOTS) >= columns)
		return shorten_middle(name, columns);
	AUTO_FREE char *front = shorten_function(parent, columns - text_columns(suffix));
	return xformat("%s%s", front, suffix);
}
