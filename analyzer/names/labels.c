#include "names/labels.h"

#include "base/text.h"
#include "names/files.h"

char *label_of_region(const char *parent, const char *file, uint32_t line)
{
	const char *mark = REGION_MARK;
	return xformat("%s%s %s%s%u]", parent ? parent : "", mark + !parent, file ? file : "line ",
		       file ? ":" : "", line);
}

char *label_of_all_regions(const char *parent)
{
	return xformat("%s" REGION_MARK "]", parent);
}

const char *label_region_part(const char *label)
{
	return strstr(label, REGION_MARK);
}

static const char *intern_between(struct interner *strings, const char *start, const char *end)
{
	return intern_owned(strings, xstrndup(start, (size_t)(end - start)));
}

struct label_parts label_parse(const char *label, struct interner *strings)
{
	const char *number = strstr(label, NUMBER_MARK);
	if (number && ends_with(number, ")"))
		label = intern_between(strings, label, number);
	struct label_parts parts = {.name = intern(strings, label)};
	const char *open = strrchr(label, '(');
	if (open && open > label && open[-1] == ' ' && ends_with(open, ")")) {
		const char *file = intern_between(strings, open + 1, open + strlen(open) - 1);
		if (language_of_file(file) != LANGUAGE_UNKNOWN || ends_with(file, ".h"))
			parts = (struct label_parts){
				.name = intern_between(strings, label, open - 1),
				.file = file,
				.is_namesake = true};
	}
	const char *region = label_region_part(parts.name);
	const char *colon = region ? strrchr(region, ':') : NULL;
	if (colon && starts_with(region, REGION_MARK " ")) {
		parts.file = intern_between(strings, region + strlen(REGION_MARK " "), colon);
		parts.line = (uint32_t)strtoul(colon + 1, NULL, 10);
	}
	if (strstr(parts.name, LAMBDA_MARK))
		parts.lambda_signature =
			region ? intern_between(strings, parts.name, region) : parts.name;
	return parts;
}
