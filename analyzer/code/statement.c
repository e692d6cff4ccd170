#include "code/statement.h"

#include "base/text.h"

#include <math.h>
#include <strings.h>

#define MAX_BODY_LINES 1000
#define MAX_DIRECTIVE_LINES 20
#define MAX_SIMPLE_EXPONENT 16

static bool starts_with_word(const char *text, const char *word)
{
	size_t length = strlen(word);
	return strncasecmp(text, word, length) == 0 && !is_identifier_char(text[length]);
}

static bool is_loop(const char *text)
{
	text = skip_spaces(text);
	const char *after = text;
	while (is_identifier_char(*after))
		after++;
	if (*skip_spaces(after) == ':') // a Fortran construct's name
		text = skip_spaces(skip_spaces(after) + 1);
	return starts_with_word(text, "for") || starts_with_word(text, "do") ||
	       starts_with_word(text, "while");
}

static bool is_end_do(const char *text)
{
	text = skip_spaces(text);
	return strncasecmp(text, "end", 3) == 0 && starts_with_word(skip_spaces(text + 3), "do");
}

static bool is_loop_directive(const char *text)
{
	text = skip_spaces(text);
	if (*text == '#' ? !strstr(text, " omp ") : !*text || strncasecmp(text + 1, "$omp", 4) != 0)
		return false;
	return !strcasestr(text, " end ") &&
	       (strcasestr(text, " for") || strcasestr(text, " do") || strcasestr(text, " simd") ||
		strcasestr(text, "loop"));
}

/** The innermost of the loops that the directive on @line shares out, or 0. */
static uint32_t loop_of_directive(const struct source *source, uint32_t line)
{
	long loops = 1;
	for (uint32_t at = line; at < line + MAX_DIRECTIVE_LINES; at++) {
		const char *text = source_line(source, at);
		const char *clause = strcasestr(text, "collapse");
		if (is_loop(text) && --loops <= 0)
			return at;
		if (clause && *skip_spaces(clause + strlen("collapse")) == '(')
			loops = strtol(strchr(clause, '(') + 1, NULL, 10) & 0xff;
	}
	return 0;
}

static bool has_directive(const struct source *source, uint32_t loop)
{
	for (uint32_t at = loop; at && at + MAX_DIRECTIVE_LINES > loop; at--)
		if (is_loop_directive(source_line(source, at)))
			return loop_of_directive(source, at) == loop;
	return false;
}

static uint32_t matching_do(const struct source *source, uint32_t line)
{
	int open = 0;
	for (uint32_t at = line; at && at + MAX_BODY_LINES > line; at--) {
		open += is_end_do(source_line(source, at)) - is_loop(source_line(source, at));
		if (!open)
			return at;
	}
	return 0;
}

static size_t indentation(const char *text)
{
	size_t columns = 0;
	for (; *text == ' ' || *text == '\t'; text++)
		columns = *text == '\t' ? (columns | 7) + 1 : columns + 1;
	return columns;
}

/** The loop around @line, as the indentation shows it; or 0. */
static uint32_t enclosing_loop(const struct source *source, uint32_t line)
{
	const char *own = source_line(source, line);
	size_t inner = indentation(own) + (*skip_spaces(own) == '}');
	for (uint32_t at = line - 1; at && at + MAX_BODY_LINES > line; at--) {
		const char *text = source_line(source, at);
		// Blank lines, comments, directives and lone braces may stand anywhere.
		if (indentation(text) >= inner || strchr("#!/*{", *skip_spaces(text)))
			continue;
		if (is_loop(text))
			return at;
		inner = indentation(text) + (*skip_spaces(text) == '}');
	}
	return 0;
}

/** Whether a line has a loop within it, as do Fortran's `a(:, j) = 0` and C's `if (n) for (;;)`. */
static bool holds_loop(const char *text)
{
	int depth = 0;
	for (const char *c = text; *c && !starts_with(c, "//"); c++) {
		depth += (*c == '(') - (*c == ')');
		bool is_section =
			depth > 0 && *c == ':' && !strpbrk(text, ";?{") && !strstr(text, "::");
		bool at_word = c == text || !is_identifier_char(c[-1]);
		if (is_section ||
		    (at_word && (starts_with_word(c, "for") || starts_with_word(c, "while")) &&
		     *skip_spaces(c + strcspn(c, " (")) == '('))
			return true;
	}
	return false;
}

struct statement statement_find(const struct source *source, uint32_t line)
{
	const char *text = source_line(source, line);
	uint32_t exact = 0, around = 0;
	if (is_loop_directive(text))
		exact = loop_of_directive(source, line);
	else if (is_end_do(text))
		exact = matching_do(source, line);
	else if (*text && !is_loop(text) && !holds_loop(text))
		around = enclosing_loop(source, line);
	if (has_directive(source, around))
		return (struct statement){around, 0, 0};
	line = exact ? exact : line;
	uint32_t outer = enclosing_loop(source, around ? around : line);
	return (struct statement){line, around, has_directive(source, outer) ? outer : 0};
}

static bool collapses(const struct source *source, uint32_t directive, uint32_t line)
{
	uint32_t innermost = loop_of_directive(source, directive), first = directive;
	for (; first < innermost && !is_loop(source_line(source, first)); first++)
		if (strcasestr(source_line(source, first), "simd"))
			return false;
	return first < innermost && line <= innermost;
}

bool statement_is_collapsed(const struct source *source, uint32_t line)
{
	for (uint32_t at = line; at && at + MAX_DIRECTIVE_LINES > line; at--)
		if (is_loop_directive(source_line(source, at)) && collapses(source, at, line))
			return true;
	return false;
}

/** The end of the small whole or half number at @text, with its suffix or kind; else NULL. */
static const char *skip_simple_exponent(const char *text)
{
	text = skip_spaces(text);
	size_t length = strspn(text, "+-.0123456789");
	AUTO_FREE char *digits = xstrndup(text, length);
	char *end;
	double twice = 2 * strtod(digits, &end);
	if (!length || *end || twice != floor(twice) || fabs(twice) > 2 * MAX_SIMPLE_EXPONENT)
		return NULL;
	text += length;
	if (*text && strchr("dDeE", *text) && strtol(text + 1, &end, 10) != 0)
		return NULL;
	while (is_identifier_char(*text))
		text++;
	return skip_spaces(text);
}

/** The last argument of the call whose parenthesis is at @open, or NULL. */
static const char *last_argument(const char *open)
{
	const char *last = NULL;
	for (int depth = 0; *open; open++) {
		depth += (*open == '(') - (*open == ')');
		if (!depth)
			return last;
		last = depth == 1 && *open == ',' ? open + 1 : last;
	}
	return NULL;
}

bool statement_has_simple_power(const char *text)
{
	bool is_found = false;
	for (const char *at = text; *at; at++) {
		const char *exponent;
		if (starts_with_any(at, "pow( powf("))
			exponent = last_argument(strchr(at, '('));
		else if (starts_with(at, "**"))
			exponent = at + 2;
		else
			continue;
		bool is_enclosed = *at == 'p';
		if (exponent && !is_enclosed && *skip_spaces(exponent) == '(') {
			exponent = skip_spaces(exponent) + 1;
			is_enclosed = true;
		}
		const char *end = exponent ? skip_simple_exponent(exponent) : NULL;
		if (!end || (is_enclosed && *end != ')'))
			return false;
		is_found = true;
	}
	return is_found;
}
