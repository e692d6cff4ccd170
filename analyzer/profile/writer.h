// Writing profile.db. It is built under a temporary name and renamed into place. The first failure
// is remembered and reported by profile_writer_publish(), so that adding a row needs no check.
#pragma once

#include "profile/rows.h"

struct profile_writer {
	struct sqlite3 *database;
	char *path;
	bool amends; // The writer adds to a finished profile.
	char *aside; // the temporary name
	struct error *error;
	struct map by_type; // from the address of a row schema to its insert
	ARRAY(struct insert {
		struct sqlite3_stmt *statement;
		uint32_t rows;
	})
	inserts;
};

/** @threads is an estimate, which sets the page size. Call profile_writer_fini() even on error. */
struct error *profile_writer_init(struct profile_writer *writer, const char *path,
				  uint64_t threads);

/** Discards a profile that was not published. */
void profile_writer_fini(struct profile_writer *writer);

void profile_write_raw_file(struct profile_writer *writer, const struct raw_file_row *db_row);
void profile_write_host(struct profile_writer *writer, const struct host_row *db_row);
void profile_write_process(struct profile_writer *writer, const struct process_row *db_row);
void profile_write_thread(struct profile_writer *writer, const struct thread_row *db_row);
void profile_write_file(struct profile_writer *writer, const struct file_row *db_row);
void profile_write_address(struct profile_writer *writer, const struct address_row *db_row);
void profile_write_path(struct profile_writer *writer, const struct path_row *db_row);
void profile_write_wait(struct profile_writer *writer, const struct path_row *db_row);
void profile_write_frame_steps(struct profile_writer *writer, const struct frame_steps_row *db_row);
void profile_write_rank_steps(struct profile_writer *writer, const struct rank_steps_row *db_row);
void profile_write_call(struct profile_writer *writer, const struct call_row *db_row);
void profile_write_remark(struct profile_writer *writer, const struct remark_row *db_row);
void profile_write_instruction(struct profile_writer *writer, const struct instruction_row *db_row);
void profile_write_source(struct profile_writer *writer, const struct source_row *db_row);
void profile_write_message_run(struct profile_writer *writer, const struct message_run_row *db_row);
void profile_write_message_site(struct profile_writer *writer,
				const struct message_site_row *db_row);
void profile_write_message_pair(struct profile_writer *writer,
				const struct message_pair_row *db_row);
void profile_write_hotspot(struct profile_writer *writer, enum hotspot_kind kind,
			   const struct hotspot_row *hotspot);

/** Write all that @profile holds, and put the file in place. */
struct error *profile_writer_publish(struct profile_writer *writer, const struct profile *profile);

/**
 * Replace the counting in the file at @path by that of @profile, which was loaded from it and has
 * gained the functions and frames from @first_function and @first_frame on. Its format stays as it
 * is.
 */
struct error *profile_store_counting(const char *path, const struct profile *profile,
				     uint32_t first_function, uint32_t first_frame);
