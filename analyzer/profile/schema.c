#include "profile/schema.h"

#define SPOT_COLUMNS                                                                               \
	"(frame INTEGER, file TEXT, line INTEGER, address INTEGER, text TEXT, self_ns INTEGER,"    \
	" all_ns INTEGER, scalar_ns INTEGER, v128_ns INTEGER, v256_ns INTEGER, v512_ns INTEGER,"   \
	" neon_ns INTEGER, sve_ns INTEGER, fma_ns INTEGER, divide_ns INTEGER, gather_ns INTEGER);"

const char schema_sql[] =
	"CREATE TABLE run (command TEXT, date TEXT, cpu TEXT, engine TEXT, kernel_time TEXT,"
	" wall_ns INTEGER, hosts INTEGER, ranks INTEGER, threads INTEGER, width INTEGER,"
	" samples INTEGER, path_ns INTEGER, complete_path_ns INTEGER, complete INTEGER,"
	" rate_hz INTEGER, path_rate_hz INTEGER, status INTEGER, crossprof_version TEXT,"
	" selection TEXT, workers INTEGER);"
	"CREATE TABLE setting (text TEXT);"
	"CREATE TABLE warning (text TEXT);"
	"CREATE TABLE raw_file (name TEXT, size INTEGER);"
	"CREATE TABLE host (id INTEGER PRIMARY KEY, name TEXT, cpu TEXT, machine TEXT,"
	" kernel TEXT, siblings TEXT);"
	"CREATE TABLE module (id INTEGER PRIMARY KEY, kind TEXT, name TEXT, path TEXT,"
	" build_id TEXT, has_debug INTEGER, comment TEXT);"
	"CREATE TABLE unit (module INTEGER, path TEXT, producer TEXT);"
	"CREATE TABLE lambda (module INTEGER, file TEXT, line INTEGER);"
	"CREATE TABLE function (id INTEGER PRIMARY KEY, module INTEGER, kind TEXT, name TEXT,"
	" aliases TEXT, address INTEGER, size INTEGER, local INTEGER, language TEXT, unit TEXT,"
	" signature TEXT, file TEXT, line INTEGER, parent INTEGER);"
	"CREATE TABLE frame (id INTEGER PRIMARY KEY, function INTEGER, outer_frame INTEGER,"
	" call_line INTEGER, self_ns INTEGER);"
	"CREATE TABLE event (id INTEGER PRIMARY KEY, name TEXT, counted INTEGER,"
	" enabled_ns INTEGER, running_ns INTEGER);"
	"CREATE TABLE event_count (event INTEGER, frame INTEGER, count INTEGER);"
	"CREATE TABLE file (id INTEGER PRIMARY KEY, path TEXT);"
	"CREATE TABLE address (id INTEGER PRIMARY KEY, frame INTEGER, address INTEGER,"
	" file INTEGER, line INTEGER, self_ns INTEGER);"
	"CREATE TABLE line " SPOT_COLUMNS "CREATE TABLE loop " SPOT_COLUMNS
	"CREATE TABLE objdump_failure (text TEXT);"
	"CREATE TABLE path (id INTEGER PRIMARY KEY, parent INTEGER, address INTEGER,"
	" self_ns INTEGER);"
	"CREATE TABLE process (id INTEGER PRIMARY KEY, host INTEGER, pid INTEGER, rank INTEGER,"
	" size INTEGER, launch TEXT, module INTEGER, start_ns INTEGER, end_ns INTEGER,"
	" paused_ns INTEGER, ending TEXT, ending_detail INTEGER, mpi_init_end_ns INTEGER,"
	" mpi_finalize_start_ns INTEGER, mpi_calls BLOB);"
	"CREATE TABLE thread (id INTEGER PRIMARY KEY, process INTEGER, tid INTEGER, role TEXT,"
	" start_routine INTEGER, start_ns INTEGER, end_ns INTEGER, affinity BLOB, source TEXT,"
	" samples INTEGER, cpu_ns INTEGER, useful_ns INTEGER, serial_ns INTEGER, mpi_ns INTEGER,"
	" categories BLOB, weights BLOB);";

const char *const module_kind_names[] = {"library", "binary", "program", "kernel", "vdso", "none"};
const char *const function_kind_names[] = {"symbol", "inlined", "stripped", "nameless"};
const char *const language_names[] = {NULL, "c", "c++", "fortran"};
const char *const thread_role_names[] = {"main", "openmp", "mpi", "other"};

void statement_fini(sqlite3_stmt **statement)
{
	sqlite3_finalize(*statement);
}

struct error *database_error(sqlite3 *database)
{
	return error_new("%s", sqlite3_errmsg(database));
}
