#include "finish/digest.h"

#include "base/tally.h"
#include "finish/counts.h"
#include "finish/origin.h"
#include "finish/paths.h"
#include "finish/scan.h"

// Bounds a worker's memory. More paths than this go to the leader early.
#define MAX_HELD_NODES (1u << 18)

struct digest {
	struct dictionary dictionary;
	const char *own_boot;
	struct paths paths;
	struct counts counts;
	struct tally totals; // by address, over all threads

	// Of the file in hand.
	struct raw_file *file;
	struct map address_by_location;
	ARRAY(struct known_origin {
		struct origin origin;
		uint32_t number;
	})
	origins;              // by module
	bool changed;         // it has an address that the first pass did not see
	struct map mpi_calls; // from {call, caller} to an index of mpi_times
	ARRAY(struct mpi_time {
		uint64_t key;
		uint64_t weight_ns;
	})
	mpi_times;
	struct span span;

	// Of the thread in hand.
	struct raw_samples samples;
	index_list nodes; // ours, for those of a chunk; or their phases
	struct tally addresses;
	uint64_t *frame_ns;
	uint64_t *frame_bits; // set where that is not 0, to list them in order
	uint64_t sampled_ns;
	uint64_t path_ns;
	enum thread_role role;
	struct thread_span within;
	uint64_t category_ns[CATEGORIES];
	struct buffer packed;
};

struct digest *digest_new(const struct buffer *dictionary, const char *own_boot)
{
	struct digest *digest = xcalloc(1, sizeof *digest);
	dictionary_init(&digest->dictionary, dictionary);
	const struct dictionary_sizes *sizes = &digest->dictionary.sizes;
	digest->own_boot = own_boot;
	digest->paths.meanings = digest->dictionary.meanings;
	digest->totals = tally_new(sizes->addresses);
	digest->addresses = tally_new(sizes->addresses);
	digest->frame_ns = xcalloc(sizes->frames, sizeof *digest->frame_ns);
	digest->frame_bits = xcalloc(sizes->frames / 64 + 1, sizeof *digest->frame_bits);
	return digest;
}

void digest_free(struct digest *digest)
{
	dictionary_fini(&digest->dictionary);
	paths_fini(&digest->paths);
	tally_fini(&digest->totals);
	counts_fini(&digest->counts);
	map_fini(&digest->address_by_location);
	free(digest->origins.items);
	map_fini(&digest->mpi_calls);
	free(digest->mpi_times.items);
	raw_samples_fini(&digest->samples);
	free(digest->nodes.items);
	tally_fini(&digest->addresses);
	free(digest->frame_ns);
	free(digest->frame_bits);
	free(digest->packed.bytes);
	free(digest);
}

static uint32_t look_up(struct digest *digest, uint64_t location)
{
	uint32_t module = raw_location_module(location);
	ARRAY_EXTEND(&digest->origins, module + 1);
	struct known_origin *known = &digest->origins.items[module];
	if (!known->origin.key) {
		known->origin = origin_of(digest->file, module, digest->own_boot);
		known->number = interner_find(&digest->dictionary.keys, known->origin.key);
	}
	uint32_t address =
		map_get(&digest->dictionary.addresses,
			raw_location(known->number, origin_address(&known->origin, location)));
	if (known->number == NONE || address == NONE) {
		digest->changed = true;
		address = digest->dictionary.sizes.unsampled;
	}
	return *map_at(&digest->address_by_location, location) = address;
}

static inline uint32_t address_of(struct digest *digest, uint64_t location)
{
	uint32_t known = map_get(&digest->address_by_location, location);
	return known != NONE ? known : look_up(digest, location);
}

static void add_within(struct digest *digest, enum category category, bool in_region,
		       uint64_t weight_ns)
{
	if (category == CATEGORY_MPI) {
		digest->within.mpi_ns += weight_ns;
	} else if (category != CATEGORY_OPENMP) {
		digest->within.useful_ns += weight_ns;
		digest->within.serial_ns += in_region || digest->role != ROLE_MAIN ? 0 : weight_ns;
	}
}

static void add_path(struct digest *digest, const struct raw_node *seen, struct path_node *node)
{
	node->self_ns += seen->weight_ns;
	digest->path_ns += seen->weight_ns;
	digest->category_ns[node->category] += seen->weight_ns;
	if (digest->role != ROLE_MPI)
		add_within(digest, node->category, node->in_region,
			   span_take(&digest->span, seen, node->mpi_phase));
	if (node->mpi_call == NONE)
		return;

	uint64_t key = map_pair(node->mpi_call, node->mpi_caller + 1);
	uint32_t *index = map_at(&digest->mpi_calls, key);
	if (*index == NONE)
		*index = ARRAY_PUSH(&digest->mpi_times, (struct mpi_time){key, 0});
	digest->mpi_times.items[*index].weight_ns += seen->weight_ns;
}

static void add_samples(struct digest *digest)
{
	ARRAY_EACH(entry, &digest->samples.counts)
		counts_add(&digest->counts, entry->event,
			   digest->dictionary.meanings[address_of(digest, entry->location)].frame,
			   entry->count);
	ARRAY_EACH(flat, &digest->samples.flat) {
		tally_add(&digest->addresses, address_of(digest, flat->location), flat->weight_ns);
		digest->sampled_ns += flat->weight_ns;
	}
	ARRAY_EXTEND(&digest->nodes, digest->samples.nodes.count);
	for (uint32_t i = 0; i < digest->samples.nodes.count; i++) {
		const struct raw_node *seen = &digest->samples.nodes.items[i];
		uint32_t parent = seen->parent < i ? digest->nodes.items[seen->parent] : NONE;
		uint32_t node =
			paths_step(&digest->paths, parent, address_of(digest, seen->location));
		digest->nodes.items[i] = node;
		if (seen->weight_ns)
			add_path(digest, seen, &digest->paths.nodes.items[node]);
	}
}

static void apply_account(struct digest *digest, const struct account *account)
{
	struct tally *addresses = &digest->addresses;
	for (uint32_t i = 0; account->scale != 1 && i < addresses->touched.count; i++) {
		uint64_t *sum = &addresses->sums[addresses->touched.items[i]];
		*sum = (uint64_t)((double)*sum * account->scale);
	}
	tally_add(addresses, digest->dictionary.sizes.unknown_kernel, account->kernel_ns);
	for (int gap = 0; gap < GAPS; gap++)
		tally_add(addresses, digest->dictionary.sizes.unsampled, account->gap_ns[gap]);
}

/** Move the thread's time to the totals, and pack it by frame. Returns the sum. */
static uint64_t settle_weights(struct digest *digest)
{
	uint64_t total_ns = 0;
	ARRAY_EACH(address, &digest->addresses.touched) {
		const struct meaning *meaning = &digest->dictionary.meanings[*address];
		uint64_t weight_ns = digest->addresses.sums[*address];
		digest->addresses.sums[*address] = 0;
		total_ns += weight_ns;
		tally_add(&digest->totals, *address, weight_ns);
		digest->frame_ns[meaning->frame] += weight_ns;
		digest->frame_bits[meaning->frame / 64] |= (uint64_t)(weight_ns > 0)
							   << meaning->frame % 64;
		if (digest->path_ns)
			continue;
		enum category category =
			digest->role == ROLE_MPI ? CATEGORY_MPI : meaning->category;
		digest->category_ns[category] += weight_ns;
		if (*address != digest->dictionary.sizes.unsampled)
			add_within(digest, category, true, weight_ns);
	}
	digest->addresses.touched.count = 0;

	buffer_truncate(&digest->packed, 0);
	for (uint32_t word = 0, previous = 0; word <= digest->dictionary.sizes.frames / 64;
	     word++) {
		for (uint64_t *bits = &digest->frame_bits[word]; *bits; *bits &= *bits - 1) {
			uint32_t frame = 64 * word + (uint32_t)__builtin_ctzll(*bits);
			wire_put_number(&digest->packed, frame - previous);
			wire_put_number(&digest->packed, digest->frame_ns[frame]);
			digest->frame_ns[frame] = 0;
			previous = frame;
		}
	}
	return total_ns;
}

static void put_thread(struct digest *digest, const struct raw_thread *raw, bool seen,
		       const struct account *account, struct buffer *answer)
{
	apply_account(digest, account);
	struct thread_row row = {
		.start_ns = raw->start_ns,
		.end_ns = raw->flags & RAW_THREAD_ENDED ? raw->end_ns : 0,
		.samples = digest->sampled_ns ? raw->samples : 0,
		.cpu_ns = settle_weights(digest),
		.tid = raw->tid,
		.flags = raw->flags,
		.routine = raw->start_routine ? address_of(digest, raw->start_routine) : NONE,
		.obstacle_errno = raw->obstacle_errno,
		.source = (uint8_t)raw->source,
		.obstacle = (uint8_t)raw->obstacle,
		.seen = seen,
	};
	row.role = (uint8_t)digest->role;
	row.within = digest->within;
	memcpy(row.gap_ns, account->gap_ns, sizeof row.gap_ns);
	WIRE_PUT(answer, &row);
	wire_put_bytes(answer, raw->affinity.items, raw->affinity.count);
	wire_put_bytes(answer, digest->packed.bytes, digest->packed.length);

	buffer_truncate(&digest->packed, 0);
	for (int category = 0; category < CATEGORIES; category++)
		wire_put_number(&digest->packed, digest->category_ns[category]);
	wire_put_bytes(answer, digest->packed.bytes, digest->packed.length);
	memset(digest->category_ns, 0, sizeof digest->category_ns);
	digest->sampled_ns = digest->path_ns = 0;
	digest->within = (struct thread_span){0};
	digest->role = ROLE_OTHER;
}

static int compare_mpi_times(const void *a, const void *b)
{
	return ORDER(((const struct mpi_time *)a)->key, ((const struct mpi_time *)b)->key);
}

static void put_process(struct digest *digest, struct buffer *answer)
{
	WIRE_PUT(answer, &digest->span);
	ARRAY_SORT(&digest->mpi_times, compare_mpi_times);
	buffer_truncate(&digest->packed, 0);
	ARRAY_EACH(time, &digest->mpi_times) {
		wire_put_number(&digest->packed, time->key >> 32);
		wire_put_number(&digest->packed, (uint32_t)time->key);
		wire_put_number(&digest->packed, time->weight_ns);
	}
	wire_put_bytes(answer, digest->packed.bytes, digest->packed.length);
}

static void begin_file(struct digest *digest, struct raw_file *file)
{
	digest->file = file;
	counts_begin_file(&digest->counts, file);
	uint32_t finalize_ms = (uint32_t)raw_fact_number(file, "finalize_ms", 0);
	digest->span = (struct span){.first_in_finalize_ms = finalize_ms, .last_ms = finalize_ms};
	digest->mpi_times.count = 0;
	ARRAY_EACH(known, &digest->origins)
		known->origin.key = NULL;
	map_clear(&digest->address_by_location);
	map_clear(&digest->mpi_calls);
}

static struct error *bound_span(struct digest *digest, const struct raw_thread *thread)
{
	ARRAY_EACH(chunk, &thread->chunks) {
		TRY(raw_file_read_samples(digest->file, chunk, &digest->samples));
		ARRAY_EXTEND(&digest->nodes, digest->samples.nodes.count);
		for (uint32_t i = 0; i < digest->samples.nodes.count; i++) {
			const struct raw_node *seen = &digest->samples.nodes.items[i];
			uint32_t phase = seen->parent < i ? digest->nodes.items[seen->parent]
							  : MPI_PHASE_NONE;
			if (phase == MPI_PHASE_NONE)
				phase = digest->dictionary
						.meanings[address_of(digest, seen->location)]
						.mpi_phase;
			digest->nodes.items[i] = phase;
			if (seen->weight_ns)
				span_bound(&digest->span, seen, phase);
		}
	}
	return NULL;
}

static enum thread_role role_of(struct digest *digest, const struct raw_thread *thread)
{
	if (thread->flags & RAW_THREAD_MAIN)
		return ROLE_MAIN;
	return thread->start_routine
		       ? digest->dictionary.meanings[address_of(digest, thread->start_routine)].role
		       : ROLE_OTHER;
}

/** The main thread, then the others as they were made, which is how OpenMP numbers them. */
static int compare_threads(const void *a, const void *b)
{
	const struct raw_thread *left = a, *right = b;
	int order = ORDER(right->flags & RAW_THREAD_MAIN, left->flags & RAW_THREAD_MAIN);
	if (!order)
		order = ORDER(left->tid, right->tid);
	return order ? order : ORDER(left->start_ns, right->start_ns);
}

struct error *digest_file(struct digest *digest, struct raw_file *file, struct buffer *answer)
{
	begin_file(digest, file);
	ARRAY_SORT(&file->threads, compare_threads);
	if (file->threads.count && digest->dictionary.sizes.has_mpi_phases)
		TRY(bound_span(digest, file->threads.items));
	struct file_totals totals = file_totals_of(file);
	wire_put_number(answer, file->threads.count + totals.has_unseen_threads);

	int64_t rate_hz = raw_fact_number(file, "rate_hz", 0);
	uint64_t unseen_ns = totals.cpu_ns;
	ARRAY_EACH(thread, &file->threads) {
		digest->role = role_of(digest, thread);
		counts_begin_thread(
			&digest->counts, thread,
			digest->dictionary.meanings[digest->dictionary.sizes.unsampled].frame);
		ARRAY_EACH(chunk, &thread->chunks) {
			TRY(raw_file_read_samples(file, chunk, &digest->samples));
			add_samples(digest);
		}
		struct account account =
			account_thread(thread, digest->sampled_ns,
				       rate_hz > 0 ? 1000000000u / (uint64_t)rate_hz : 0);
		put_thread(digest, thread, true, &account, answer);
		unseen_ns -= thread->cpu_ns;
	}
	if (totals.has_unseen_threads)
		put_thread(digest, &(struct raw_thread){.start_ns = totals.start_ns}, false,
			   &(struct account){.gap_ns[GAP_UNSEEN_THREAD] = unseen_ns}, answer);
	put_process(digest, answer);

	if (digest->paths.nodes.count > MAX_HELD_NODES)
		digest_hand_over(digest, answer);
	return digest->changed ? error_new("it changed while it was read") : NULL;
}

void digest_hand_over(struct digest *digest, struct buffer *answer)
{
	paths_pack(&digest->paths, answer);
	paths_fini(&digest->paths);
	counts_pack(&digest->counts, answer);
	counts_fini(&digest->counts);
	ARRAY_EACH(address, &digest->totals.touched) {
		wire_put_number(answer, *address);
		wire_put_number(answer, digest->totals.sums[*address]);
	}
	tally_clear(&digest->totals);
}
