// insert_rows FILE THREADS FUNCTIONS: the plain way to store a profile, at SQLite's best speed.

#include <sqlite3.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	sqlite3 *database;
	sqlite3_stmt *insert;
	if (argc < 4 ||
	    sqlite3_open_v2(argv[1], &database,
			    SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
			    NULL) ||
	    sqlite3_exec(database,
			 "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
			 "CREATE TABLE weight (thread, function, ns)",
			 NULL, NULL, NULL) ||
	    sqlite3_prepare_v2(database, "INSERT INTO weight VALUES (?, ?, ?)", -1, &insert, NULL))
		return 1;
	long threads = strtol(argv[2], NULL, 10), functions = strtol(argv[3], NULL, 10);
	for (long thread = 0; thread < threads; thread++) {
		for (long function = 0; function < functions; function++) {
			sqlite3_bind_int64(insert, 1, thread);
			sqlite3_bind_int64(insert, 2, function);
			sqlite3_bind_int64(insert, 3, 2004008 * (function + 1));
			if (sqlite3_step(insert) != SQLITE_DONE)
				return 1;
			sqlite3_reset(insert);
		}
	}
	return sqlite3_exec(database, "COMMIT", NULL, NULL, NULL);
}
