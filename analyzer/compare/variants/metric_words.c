#include "compare/variants/metric_words.h"

#include "base/files.h"
#include "base/text.h"
#include "stored_sweep/layout.h"

#include <math.h>

#define MAX_OUTPUT_SIZE (1 << 20)
#define MAX_SHOWN 60
#define SPACES " \t\r\n\f\v"

/** The length of the number that @text starts with, as C or Fortran prints it, or 0. */
static size_t number_length(const char *text)
{
	const char *at = text + (*text == '-' || *text == '+');
	if (!count_digits(at + (*at == '.')))
		return 0;
	at += strspn(at, "0123456789.");
	const char *exponent = at + (*at && strchr("eEdDqQ", *at));
	exponent += *exponent == '-' || *exponent == '+';
	return (size_t)((count_digits(exponent) ? exponent + count_digits(exponent) : at) - text);
}

/** @output without its spacing and its number. The digits in a word such as x86 stay. */
static char *words_of(const char *output)
{
	struct buffer words = {0};
	for (const char *at = output; *(at += strspn(at, SPACES));) {
		size_t length = number_length(at);
		if (!length) {
			for (length = 1; is_identifier_char(*at) && is_identifier_char(at[length]);)
				length++;
			buffer_format(&words, "%.*s", (int)length, at);
		}
		at += length;
	}
	buffer_add(&words, "");
	return buffer_take(&words);
}

/** What `metric` printed for @run, or NULL. */
static char *read_output(const struct run *run)
{
	if (isnan(run->metric))
		return NULL;
	AUTO_FREE char *folder = xstrndup(run->path, (size_t)(base_name(run->path) - run->path));
	AUTO_FREE char *path = stored_post_run_output(folder, POST_RUN_METRIC);
	AUTO_BUFFER struct buffer text = {0};
	struct error *error = file_read(path, MAX_OUTPUT_SIZE, &text);
	char *output = error ? NULL : xstrdup(buffer_text(&text));
	error_free(error);
	return output;
}

struct example {
	const char *words;
	const char *output;
	const char *variant;
	uint32_t repeat;
};

static char *describe(const struct example *example)
{
	const char *start = example->output + strspn(example->output, SPACES);
	size_t length = strlen(start);
	while (length && strchr(SPACES, start[length - 1]))
		length--;
	AUTO_FREE char *text = xstrndup(start, length < MAX_SHOWN ? length : MAX_SHOWN);
	AUTO_FREE char *shown = printable(text);
	return xformat("`%s%s` for repeat %u of %s", shown, length > MAX_SHOWN ? "..." : "",
		       example->repeat, example->variant);
}

static struct error *refuse(const struct example *first, const struct example *other)
{
	AUTO_FREE char *one = describe(first);
	AUTO_FREE char *two = describe(other);
	return error_advise(error_new("the metrics cannot be compared, since their words differ: "
				      "`metric` printed %s, but %s",
				      one, two),
			    "Make `metric` print the number in one unit and with the same words, "
			    "and run the sweep again.");
}

struct error *metric_words_check(const variant_list *variants)
{
	AUTO_INTERNER struct interner strings = {0};
	AUTO_INTERNER struct interner problems = {0};
	AUTO_FREE struct example *firsts = xcalloc(variants->count, sizeof *firsts);
	for (uint32_t index = 0; index < variants->count; index++) {
		const struct variant *variant = &variants->items[index];
		const char *problem = variant->problem ? variant->problem : "";
		struct example *first = &firsts[interner_number(&problems, problem)];
		EACH_RUN(run, variants, index) {
			AUTO_FREE char *output = read_output(&variants->runs.items[run]);
			if (!output)
				continue;
			struct example own = {.words = intern_owned(&strings, words_of(output)),
					      .output = intern(&strings, output),
					      .variant = variant->name,
					      .repeat = variants->runs.items[run].number};
			if (!first->words)
				*first = own;
			if (first->words != own.words)
				return refuse(first, &own);
		}
	}
	return NULL;
}
