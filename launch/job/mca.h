// Open MPI's parameters. Their values come from options, variables and many files, by rules that
// differ between versions and builds. So we ask the installation's own tool what they are.
#pragma once

#include "base/buffer.h"

enum open_mpi {
	OPEN_MPI_4,
	OPEN_MPI_5, // and later, whose launcher is PRRTE
};

/** What ompi_info or prte_info printed. */
struct mca_listing {
	enum open_mpi version;
	struct buffer text;
};

/**
 * List the parameters as the launcher at @executable would have them, given the environment and the
 * files that @argv names. Values that stand in @argv itself are left out. False if that failed.
 */
bool mca_list(struct mca_listing *listing, const char *executable, char **argv);
void mca_listing_fini(struct mca_listing *listing);

/** The value of the parameter that is listed as @name, for the caller to free; or NULL. */
char *mca_value(const struct mca_listing *listing, const char *name);

/** Whether the site has set @name in its override file, so that nobody else can. */
bool mca_is_fixed(const struct mca_listing *listing, const char *name);

/**
 * Whether PRRTE's parameter @name is set among Open MPI's own. Some versions translate those, and
 * prte_info does not show whether this one does.
 */
bool mca_may_be_translated(const char *name);

/** Whether the option at @option is `--mca NAME VALUE`, or one of its kin. */
bool mca_is_option(char *const *option);
