// What `--messages` counted in each run, and the traffic between ranks.
#pragma once

#include "compare/table.h"
#include "profile/messages.h"

/** A rank to which all the others send most of their point-to-point messages. */
struct hub {
	uint32_t rank;     // NONE if there is none
	double share;      // of the messages that the others send
	uint64_t messages; // to it and from it
	uint64_t bytes;
	struct hub_times {
		double point_to_point_s;
		double mpi_s; // in any call between MPI_Init and MPI_Finalize
	} own, others;        // The latter are means.
	double lead_s;        // how long before it the others reach MPI_Finalize, on average
};

/** Zeroed, it is empty. */
struct messages {
	struct run_messages *runs; // by run
	uint32_t run_count;
	struct hub *hubs; // by variant, from its first run
};

/** Fill the zeroed @messages. Call messages_fini() whatever the result. */
struct error *messages_load(struct messages *messages, const variant_list *variants);
void messages_fini(struct messages *messages);

/** Whether every run of @variant has counts. */
bool messages_are_counted(const struct messages *messages, const variant_list *variants,
			  uint32_t variant);

/** Whether the bytes of some call of @variant could not be found, so that its pairs may lack them.
 */
bool messages_lack_bytes(const struct messages *messages, const variant_list *variants,
			 uint32_t variant);

/** Whether any run was recorded with --messages. */
bool messages_were_recorded(const struct messages *messages);

/** Why @variant has no counts, as words that can follow a colon; or NULL if it has them. */
const char *messages_problem(const struct messages *messages, const variant_list *variants,
			     uint32_t variant);

/** The bytes from each rank to each, in a square of bins. */
struct traffic_matrix {
	uint32_t ranks;
	uint32_t ranks_per_bin;
	uint32_t side;
	double *bytes; // by sender's bin, then by receiver's
	double *calls;
};

void traffic_matrix_fini(struct traffic_matrix *matrix);

/** Join the bins in pairs, each way. */
void traffic_matrix_halve(struct traffic_matrix *matrix);

/** Fill @matrix from @run, with at most @most_side bins a side. */
struct error *traffic_matrix_load(struct traffic_matrix *matrix, const struct messages *messages,
				  const variant_list *variants, uint32_t run, uint32_t most_side);
