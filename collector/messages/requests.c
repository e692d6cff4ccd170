#include "messages/requests.h"

struct request {
	uint64_t bytes;
	struct piece *pieces;
	uint32_t count;
	uint32_t capacity;
	bool is_known;
	bool is_to_partner;
};

static struct shared_store requests;

/** Take the lock, and return the entry of @handle or NULL. */
static struct request *lock_request(mpi_word handle)
{
	return shared_store_lock(&requests, handle, ENTRY_REQUEST, sizeof(struct request));
}

void request_remember(mpi_word handle, const struct payload *payload)
{
	struct request *request = lock_request(handle);
	if (request && payload->count > request->capacity) {
		request->pieces =
			store_allocate(requests.store, payload->count * sizeof *request->pieces);
		request->capacity = request->pieces ? payload->count : 0;
	}
	if (request) {
		request->is_known = !payload->is_unknown && payload->count <= request->capacity;
		request->is_to_partner = payload->is_to_partner;
		request->bytes = payload->bytes;
		request->count = request->is_known ? payload->count : 0;
		for (uint32_t i = 0; i < request->count; i++)
			request->pieces[i] = payload->pieces[i];
	}
	shared_store_unlock(&requests);
}

void request_forget(mpi_word handle)
{
	if (!requests.store)
		return;
	struct request *request = lock_request(handle);
	if (request)
		request->is_known = false;
	shared_store_unlock(&requests);
}

void request_recall(mpi_word handle, mpi_word new_handle, struct payload *payload)
{
	const struct request *request = lock_request(handle);
	bool is_known = request && request->is_known;
	payload->is_unknown = !is_known;
	payload->is_to_partner = is_known && request->is_to_partner;
	payload->bytes = is_known ? request->bytes : 0;
	payload->count = is_known ? request->count : 0;
	for (uint32_t i = 0; i < payload->count; i++)
		payload->pieces[i] = request->pieces[i];
	shared_store_unlock(&requests);
	if (new_handle != handle) {
		request_forget(handle);
		request_remember(new_handle, payload);
	}
}
