#include "symbols/debuginfod.h"

#include "base/buffer.h"
#include "base/files.h"
#include "base/system.h"
#include "base/text.h"

#include <math.h>

#define URLS "DEBUGINFOD_URLS"
#define BUDGET_S 3

static double spent_s;
static unsigned unanswered;

static bool has_file(const char *root, const char *folder, const char *name)
{
	AUTO_FREE char *path = xformat("%s%s/%s", root, folder, name);
	return path_exists(path);
}

/** Whether one of the places where libdwfl looks by default has a file @name for @file. */
static bool has_candidate(const char *file, const char *name)
{
	AUTO_FREE char *folder = xstrndup(file, (size_t)(base_name(file) - file));
	const char *beside = *folder ? folder : ".";
	bool is_found = (strcmp(name, base_name(file)) != 0 && has_file("", beside, name)) ||
			has_file(beside, "/.debug", name);
	for (const char *rest = strchr(folder, '/'); rest && !is_found;
	     rest = strchr(rest + 1, '/'))
		is_found = has_file(SYSTEM_DEBUG_FOLDER, rest, name);
	return is_found;
}

/** Whether a search by name might find debug data for @file, whose debug link may be NULL. */
static bool may_find_by_name(const char *file, const char *link)
{
	AUTO_FREE char *real = realpath(file, NULL);
	const char *files[] = {file, real ? real : file};
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		AUTO_FREE char *usual = xformat("%s.debug", base_name(files[i]));
		if (has_candidate(files[i], link ? link : usual) ||
		    (!link && has_candidate(files[i], base_name(files[i]))))
			return true;
	}
	return false;
}

/** Whether libdwfl has the debug data already, and now looks for the part that dwz split off. */
static bool seeks_shared_part(Dwfl_Module *module)
{
	Dwarf_Addr bias;
	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	return bias != (Dwarf_Addr)-1;
}

int debuginfod_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    const char *file, const char *link, GElf_Word checksum, char **found)
{
	const char *given = getenv(URLS);
	// After a search in vain, libdwfl loads its client and 30 libraries, even if no server is
	// named. That would take a third of the time in which a short run is finished.
	if ((!given || !*given) && !getenv(DEBUG_PATH_VARIABLE) && file &&
	    !seeks_shared_part(module) && !may_find_by_name(file, link))
		return dwfl_build_id_find_debuginfo(module, data, name, base, file, link, checksum,
						    found);
	if (!given || !*given || getenv("DEBUGINFOD_TIMEOUT") || getenv("DEBUGINFOD_MAXTIME"))
		return dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum,
						    found);

	// The environment is the only way to reach libdwfl's client. It is put back afterwards.
	AUTO_FREE char *urls = xstrdup(given);
	AUTO_FREE char *left = xformat("%.0f", ceil(BUDGET_S - spent_s));
	bool sets_retries = !getenv("DEBUGINFOD_RETRY_LIMIT");
	setenv(URLS, spent_s < BUDGET_S ? urls : "", true);
	setenv("DEBUGINFOD_TIMEOUT", left, true);
	setenv("DEBUGINFOD_MAXTIME", left, true);
	setenv("DEBUGINFOD_RETRY_LIMIT", "0", false);
	double start_s = clock_s();
	int fd =
		dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
	spent_s += clock_s() - start_s;
	unanswered += fd < 0 && spent_s >= BUDGET_S;
	setenv(URLS, urls, true);
	unsetenv("DEBUGINFOD_TIMEOUT");
	unsetenv("DEBUGINFOD_MAXTIME");
	if (sets_retries)
		unsetenv("DEBUGINFOD_RETRY_LIMIT");
	return fd;
}

void debuginfod_warn(warning_list *warnings)
{
	if (unanswered)
		warning_advise(
			warning_add(warnings, "debuginfod_slow",
				    "the debuginfod servers in " URLS
				    " did not answer within %d s, so "
				    "stripped files may lack names.",
				    BUDGET_S),
			"Unset that variable, or allow more seconds with DEBUGINFOD_TIMEOUT.");
	unanswered = 0;
}
