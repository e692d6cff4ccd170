#include "finish/origin.h"

#include "base/text.h"

static struct origin kernel_of(struct raw_file *file, const char *own_boot)
{
	if (*own_boot && strcmp(raw_fact(file, "boot"), own_boot) == 0)
		return (struct origin){.kind = ORIGIN_KERNEL_HERE, .key = "kernel here"};
	const char *build = raw_fact(file, "kernel_build");
	if (!*build || build[count_digits(build)])
		return (struct origin){.kind = ORIGIN_KERNEL_UNKNOWN, .key = "kernel"};
	return (struct origin){.kind = ORIGIN_KERNEL_KEPT,
			       .key = intern_format(&file->strings, "kernel %s", build),
			       .recorded = {.build_id = build},
			       .start = (uint64_t)raw_fact_number(file, "kernel_text", 0)};
}

struct origin origin_of(struct raw_file *file, uint32_t number, const char *own_boot)
{
	if (number == RAW_MODULE_KERNEL)
		return kernel_of(file, own_boot);
	if (number == RAW_MODULE_MARK)
		return (struct origin){.kind = ORIGIN_MARK, .key = "mark"};
	if (number >= file->modules.count || !file->modules.items[number].path)
		return (struct origin){.kind = ORIGIN_NOWHERE, .key = "nowhere"};

	const struct raw_module *recorded = &file->modules.items[number];
	AUTO_FREE char *mark = raw_module_mark(recorded);
	return (struct origin){
		.kind = ORIGIN_FILE,
		.key = intern_format(&file->strings, "file %s/%s", base_name(recorded->path), mark),
		.recorded = *recorded};
}
