#include "sweep/answer.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>

#define MAX_SHOWN 40

struct token {
	const char *start;
	size_t length; // The length is 0 at the end of the text.
	bool is_number;
	double value;
};

static size_t word_length(const char *text)
{
	size_t length = 0;
	while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] & 0x80)
		length++;
	return length;
}

static size_t sign_length(const char *text)
{
	return *text == '-' || *text == '+';
}

static bool read_special(struct token *token)
{
	static const char *const names[] = {"nan", "inf", "infinity"};
	size_t sign = sign_length(token->start), length = word_length(token->start + sign);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (length == strlen(names[i]) &&
		    strncasecmp(token->start + sign, names[i], length) == 0) {
			token->length = sign + length;
			token->value = strtod(token->start, NULL);
			return true;
		}
	}
	return false;
}

static bool read_decimal(struct token *token)
{
	const char *at = token->start + sign_length(token->start);
	size_t whole = count_digits(at);
	bool has_point = at[whole] == '.';
	size_t fraction = has_point ? count_digits(at + whole + 1) : 0;
	if (!whole && !fraction)
		return false;
	at += whole + has_point + fraction;
	int mantissa = (int)(at - token->start);

	const char *exponent = "0";
	size_t exponent_length = 1;
	bool lettered = *at && strchr("eEdDqQ", *at);
	size_t sign = sign_length(at + lettered), digits = count_digits(at + lettered + sign);
	// Fortran drops the letter to make room for a third digit.
	if (lettered ? digits > 0 : fraction && sign && digits == 3 && at[4] != '.') {
		exponent = at + lettered;
		exponent_length = sign + digits;
		at = exponent + exponent_length;
	}
	AUTO_FREE char *spelt =
		xformat("%.*se%.*s", mantissa, token->start, (int)exponent_length, exponent);
	token->value = strtod(spelt, NULL);
	token->length = (size_t)(at - token->start);
	// Digits of a checksum may look like an exponent out of range.
	return isfinite(token->value) && (digits <= 3 || !lettered || token->value != 0);
}

static struct token next_token(const char **text)
{
	struct token token = {.start = *text + strspn(*text, " \t\r\n\f\v")};
	token.is_number = read_special(&token) || read_decimal(&token);
	if (!token.is_number)
		token.length = word_length(token.start) ? word_length(token.start) : !!*token.start;
	*text = token.start + token.length;
	return token;
}

/** Whether @token is a whole number. If so, leave only the digits of its size in it. */
static bool trim_to_digits(struct token *token)
{
	size_t sign = sign_length(token->start), digits = count_digits(token->start + sign);
	// A point without digits after it may as well end a sentence.
	if (sign + digits + (token->start[token->length - 1] == '.') != token->length)
		return false;
	size_t zeros = strspn(token->start + sign, "0");
	token->start += sign + zeros;
	token->length = digits - zeros;
	return true;
}

static bool texts_agree(struct token a, struct token b)
{
	return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static bool tokens_agree(struct token a, struct token b, struct tolerance tolerance)
{
	if (!a.is_number || !b.is_number)
		return texts_agree(a, b);
	// The digits are compared, since a double cannot hold a checksum of 64 bits.
	if (!tolerance.covers_whole_numbers && trim_to_digits(&a) && trim_to_digits(&b))
		return a.value == b.value && texts_agree(a, b);
	if (!isfinite(a.value) || !isfinite(b.value))
		return a.value == b.value;
	double scale = fmax(fabs(a.value), fabs(b.value));
	return fabs(a.value - b.value) <= fmax(tolerance.absolute, tolerance.relative * scale);
}

static char *show(struct token token)
{
	if (!token.length)
		return xstrdup("nothing");
	AUTO_FREE char *text =
		xstrndup(token.start, token.length < MAX_SHOWN ? token.length : MAX_SHOWN);
	return xformat(token.is_number ? "%s%s" : "`%s%s`", text,
		       token.length > MAX_SHOWN ? "..." : "");
}

char *answer_difference(const char *answer, const char *reference, const char *owner,
			struct tolerance tolerance)
{
	const char *rest = answer;
	struct token ours, theirs;
	do {
		ours = next_token(&rest);
		theirs = next_token(&reference);
		if (!ours.length && !theirs.length)
			return NULL;
	} while (tokens_agree(ours, theirs, tolerance));

	AUTO_FREE char *found = show(ours);
	AUTO_FREE char *wanted = show(theirs);
	struct buffer text = {0};
	buffer_format(&text, "check gives %s", found);
	unsigned line = 1;
	for (const char *at = answer; at < ours.start; at++)
		line += *at == '\n';
	if (line > 1 && ours.length)
		buffer_format(&text, " on line %u", line);
	if (!(ours.is_number && isnan(ours.value)))
		buffer_format(&text, " where %s has %s", owner, wanted);
	return buffer_take(&text);
}

struct error *answer_number(const char *text, double *number)
{
	unsigned count = 0;
	for (struct token token; (token = next_token(&text)).length;) {
		count += token.is_number;
		if (token.is_number)
			*number = token.value;
	}
	if (count != 1)
		return count ? error_new("printed %u numbers instead of one", count)
			     : error_new("printed no number");
	return isfinite(*number) ? NULL : error_new("printed %g", *number);
}

bool answer_is_blank(const char *text)
{
	return !next_token(&text).length;
}
