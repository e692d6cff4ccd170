#include "names/regions.h"

#include "base/text.h"
#include "names/labels.h"

/** Parse the spellings made of the parent's name, a marker, and any numbers or clone suffixes. */
static bool parse_suffixed(const char *symbol, struct region_name *region)
{
	static const struct {
		const char *marker;
		bool fortran;
		enum region_line debug_line;
	} spellings[] = {
		{"._omp_fn.", false, REGION_LINE_AT_ENTRY},        // gcc
		{".omp_outlined", false, REGION_LINE_DECLARED},    // clang; alone up to clang 16
		{".omp_task_entry.", false, REGION_LINE_DECLARED}, // clang
		{"..omp_par", true, REGION_LINE_NOWHERE},          // flang
		{".extracted", false, REGION_LINE_AT_ENTRY},       // icx
		{".DIR.OMP.", false, REGION_LINE_AT_ENTRY},        // icx and ifx
		{"_cray$mt$", false, REGION_LINE_NOWHERE},         // Cray
		{"._OMP_", false, REGION_LINE_NOWHERE},            // Fujitsu
		{"._PRL_", false, REGION_LINE_NOWHERE},    // Fujitsu, parallelised by the compiler
		{"._loopfn.", false, REGION_LINE_NOWHERE}, // gcc, the same
		// crossprof's label, in an imported table
		{REGION_MARK, false, REGION_LINE_NOWHERE},
	};
	const char *first = NULL;
	for (size_t i = 0; i < COUNT_OF(spellings); i++) {
		const char *at = strstr(symbol, spellings[i].marker);
		if (!at || (first && first < at))
			continue;
		first = at;
		*region = (struct region_name){.parent = symbol,
					       .parent_length = (size_t)(at - symbol),
					       .fortran = spellings[i].fortran,
					       .debug_line = spellings[i].debug_line};
	}
	// Cray's marker has a second underscore, which may also be the last of a Fortran name.
	if (first && first > symbol && starts_with(first - 1, "__cray$"))
		region->parent_length--;
	if (first && starts_with_any(first, "._OMP_ ._PRL_"))
		region->fortran = ends_with(symbol, "_");
	region->lacks_underscore = first && starts_with_any(first, "_cray$ ._OMP_ ._PRL_");
	// With -g, clang moves the body into a second function whose name has "_debug__". Nested
	// regions are named after that function, so only the last marker counts.
	const char *last = first;
	for (const char *at = first; at && (at = strstr(at + 1, ".omp_outlined"));)
		last = at;
	if (last && starts_with_any(last, ".omp_outlined_debug__ .omp_outlined._debug__"))
		region->debug_line = REGION_LINE_OF_CALLER;
	return first;
}

static bool set_region(struct region_name *region, const char *parent, const char *end,
		       const char *digits)
{
	if (end <= parent || !count_digits(digits))
		return false;
	*region = (struct region_name){.parent = parent,
				       .parent_length = (size_t)(end - parent),
				       .line = (uint32_t)strtoul(digits, NULL, 10)};
	return true;
}

/** The classic Intel compilers: L_PARENT_LINE__par_region0_2_5, or __par_loop, or __task. */
static bool parse_intel(const char *symbol, struct region_name *region)
{
	if (!starts_with(symbol, "L_"))
		return false;
	for (const char *at = symbol; (at = strstr(at + 1, "__"));) {
		if (!starts_with_any(at + 2, "par_region par_loop par_section task"))
			continue;
		const char *digits = at;
		while (digits[-1] >= '0' && digits[-1] <= '9')
			digits--;
		return digits[-1] == '_' && set_region(region, symbol + 2, digits - 1, digits);
	}
	return false;
}

/** NVIDIA and classic flang: __nv_PARENT_F1L172_1_. */
static bool parse_nvidia(const char *symbol, struct region_name *region)
{
	if (!starts_with(symbol, "__nv_"))
		return false;
	for (const char *at = symbol; (at = strstr(at + 1, "_F"));) {
		size_t file = count_digits(at + 2);
		if (file && at[2 + file] == 'L')
			return set_region(region, symbol + strlen("__nv_"), at, at + 3 + file);
	}
	return false;
}

/** Cray Fortran: PARENT$ck_L172_1. */
static bool parse_cray(const char *symbol, struct region_name *region)
{
	const char *at = strstr(symbol, "$ck_L");
	return at && set_region(region, symbol, at, at + strlen("$ck_L"));
}

/** A `target` region in LLVM's compilers: __omp_offloading_DEVICE_FILE_PARENT_l172, and suffixes.
 */
static bool parse_target(const char *symbol, struct region_name *region)
{
	if (!starts_with(symbol, "__omp_offloading_"))
		return false;
	const char *parent = symbol + strlen("__omp_offloading_");
	for (int number = 0; number < 2; number++) {
		parent += strspn(parent, "0123456789abcdef");
		if (*parent++ != '_')
			return false;
	}
	const char *last = NULL;
	for (const char *at = parent; (at = strstr(at, "_l")); at++)
		last = count_digits(at + 2) ? at : last;
	if (!last || !set_region(region, parent, last, last + 2))
		return false;
	// A region nested in it has a line of its own.
	struct region_name nested;
	if (parse_suffixed(last, &nested)) {
		region->line = 0;
		region->debug_line = nested.debug_line;
	}
	return true;
}

bool region_parse(const char *symbol, struct region_name *region)
{
	struct region_name ignored;
	if (!region)
		region = &ignored;
	return parse_target(symbol, region) || parse_suffixed(symbol, region) ||
	       parse_intel(symbol, region) || parse_nvidia(symbol, region) ||
	       parse_cray(symbol, region);
}

bool region_is_anonymous_parallel(const char *symbol)
{
	return starts_with(symbol, ".omp_outlined");
}
