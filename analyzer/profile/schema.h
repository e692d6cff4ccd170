// The layout of profile.db, which docs/formats.md explains, and a thin layer over SQLite.
#pragma once

#include "base/error.h"
#include "profile/profile.h"

#include <sqlite3.h>

#define PROFILE_VERSION 1
#define PROFILE_APPLICATION_ID 0x58505246 // "XPRF"

extern const char schema_sql[];

// How enumerations are spelt in the database.
extern const char *const module_kind_names[MODULE_KINDS];
extern const char *const function_kind_names[FUNCTION_KINDS];
extern const char *const language_names[LANGUAGES];
extern const char *const thread_role_names[ROLES];

#define AUTO_STATEMENT AUTO(statement_fini)

void statement_fini(sqlite3_stmt **statement);

/** SQLite's account of the last failure. */
struct error *database_error(sqlite3 *database);
