#include "job/agent.h"

#include "base/console.h"
#include "base/text.h"
#include "job/launcher_options.h"
#include "job/sampling.h"

#include <unistd.h>

#define OLD_PARAMETER "orte_fork_agent"
#define NEW_PARAMETER "odls_base_exec_agent"
#define SETTINGS_OPTION " --settings="
#define RUNTIME_OPTION "exec-agent="

// Commas separate Open MPI 5's runtime options, so the agent's settings have this in their place.
#define COMMA_STAND_IN '+'

struct error *agent_find(char **path)
{
	*path = installed_path("bin/crossprof-exec");
	struct error *error = NULL;
	if (access(*path, X_OK) < 0)
		error = error_from_errno("cannot run %s, through which Open MPI starts the ranks",
					 *path);
	else if (strpbrk(*path, "\"'`\\"))
		error = error_new("Open MPI would pass %s through a remote shell, quotes and all",
				  *path);
	return error ? error_advise(error,
				    "Install crossprof again at a plain path, or add --no-agent.")
		     : NULL;
}

static char *replace_all(const char *text, char from, char to)
{
	char *copy = xstrdup(text);
	for (char *at = copy; (at = strchr(at, from));)
		*at = to;
	return copy;
}

char *agent_settings(const char *word)
{
	return replace_all(word, COMMA_STAND_IN, ',');
}

/** Our agent, @own, and then the user's. A launcher that a rank starts has inherited ours. */
static char *chain(const char *own, const char *users)
{
	if (strstr(users, "/crossprof-exec" SETTINGS_OPTION))
		return xstrdup(users);
	return xformat("%s%s%s", own, *users ? " " : "", users);
}

/** Open MPI takes a pair of quotes off the value of --mca. */
static char *unquote(const char *value)
{
	size_t length = strlen(value);
	return length >= 2 && value[0] == '"' && value[length - 1] == '"'
		       ? xstrndup(value + 1, length - 2)
		       : xstrdup(value);
}

/** The list of runtime options @list, with ours before any agent in it. */
static char *chain_in_list(const char *own, const char *list)
{
	struct buffer amended = {0};
	AUTO_FREE char *copy = xstrdup(list);
	for (char *rest = copy; rest;) {
		const char *item = strsep(&rest, ",");
		const char *users = strchr(item, '=');
		size_t name_length = users ? (size_t)(users++ - item) : 0;
		// A name may be cut short, but `e` alone would be ambiguous.
		if (name_length > 1 && *users && !strchr(own, ',') &&
		    strncasecmp(item, RUNTIME_OPTION, name_length) == 0) {
			AUTO_FREE char *agent = chain(own, users);
			buffer_format(&amended, "%.*s%s", (int)(users - item), item, agent);
		} else {
			buffer_add(&amended, item);
		}
		buffer_add(&amended, rest ? "," : "");
	}
	return buffer_take(&amended);
}

static void chain_in_options(const char *own, const char *parameter, char **argv)
{
	EACH_OPTION(option, argv) {
		const char *equals = strchrnul(*option, '=');
		AUTO_FREE char *name = xstrndup(*option, (size_t)(equals - *option));
		bool is_list = option_is(name, "rtos runtime-options");
		if (mca_is_option(option)) {
			AUTO_FREE char *value = unquote(option[2]);
			if (strcmp(option[1], parameter) == 0)
				option[2] = chain(own, value);
			else if (ends_with(option[1], "_rtos") ||
				 ends_with(option[1], "_runtime_options"))
				option[2] = chain_in_list(own, value);
		} else if (is_list || option_is(name, "exec-agent")) {
			const char *value = *equals ? equals + 1 : option[1];
			AUTO_FREE char *amended = !value    ? NULL
						  : is_list ? chain_in_list(own, value)
							    : chain(own, value);
			if (*equals)
				*option = xformat("%s=%s", name, amended);
			else if (amended)
				option[1] = TAKE(amended);
		}
	}
}

/** The runtime options have a default, under a name that depends on the version. */
static void chain_in_default_list(const char *own, const struct mca_listing *listing)
{
	static const char *const names[] = {"rtos", "runtime_options", "default_runtime_options"};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		AUTO_FREE char *list = mca_value(listing, names[i]);
		AUTO_FREE char *amended = list ? chain_in_list(own, list) : NULL;
		if (!list || strcmp(list, amended) == 0)
			continue;
		// A variable of an older name would still have the user's value.
		for (size_t other = 0; other < COUNT_OF(names); other++) {
			AUTO_FREE char *variable = xformat("PRTE_MCA_prte_%s", names[other]);
			if (other == i || getenv(variable))
				setenv(variable, amended, true);
		}
	}
}

static void warn_of_no_agent(const char *cause)
{
	AUTO_FREE char *text = xformat("%s, so ranks on other hosts will be missed.", cause);
	warn(text, "To reach them, put crossprof-exec inside the launcher.");
}

void agent_install(const char *path, const char *settings, enum open_mpi version,
		   const char *executable, char **argv)
{
	const char *parameter = version == OPEN_MPI_4 ? OLD_PARAMETER : NEW_PARAMETER;
	AUTO_FREE char *word = replace_all(settings, ',', COMMA_STAND_IN);
	AUTO_FREE char *own = xformat("%s" SETTINGS_OPTION "%s --", path, word);
	AUTO_FREE char *variable =
		xformat("%s_MCA_%s", version == OPEN_MPI_4 ? "OMPI" : "PRTE", parameter);

	AUTO(mca_listing_fini) struct mca_listing listing = {.version = version};
	AUTO_FREE char *listed =
		mca_list(&listing, executable, argv) ? mca_value(&listing, parameter) : NULL;
	if (mca_is_fixed(&listing, parameter)) {
		warn_of_no_agent("Open MPI's override file fixes " OLD_PARAMETER);
		return;
	}
	chain_in_options(own, parameter, argv);
	if (version == OPEN_MPI_5)
		chain_in_default_list(own, &listing);
	const char *users = getenv(variable) ? getenv(variable) : listed;
	if (version == OPEN_MPI_5 && users && !*users && mca_may_be_translated(parameter)) {
		warn_of_no_agent(NEW_PARAMETER " is set for Open MPI and not for PRRTE, which may "
					       "or may not follow it");
	} else if (users) {
		AUTO_FREE char *agent = chain(own, users);
		setenv(variable, agent, true);
	} else {
		warn_of_no_agent(
			version == OPEN_MPI_4
				? "no ompi_info beside the launcher tells Open MPI's agent"
				: "no prte_info beside the launcher tells Open MPI's agent");
	}
}
