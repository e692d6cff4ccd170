#include "finish/step_sums.h"

#include "profile/steps.h"

#include <math.h>

// The peaks at which steps take one byte, and two. A frame gets two from HOT_SHARE of the time.
#define COARSE_PEAK 127
#define FINE_PEAK 16383
#define HOT_SHARE 0.002

static size_t line_count(const struct step_sums *sums)
{
	return sums->table->sizes.frames + (size_t)MAX_RANK_BINS * CATEGORIES;
}

static size_t category_line(const struct step_sums *sums, uint32_t bin, int category)
{
	return sums->table->sizes.frames + (size_t)bin * CATEGORIES + (size_t)category;
}

void step_sums_fini(struct step_sums *sums)
{
	for (size_t line = 0; sums->lines && line < line_count(sums); line++)
		free(sums->lines[line]);
	free(sums->lines);
	*sums = (struct step_sums){.table = sums->table};
}

static void make_lines(struct step_sums *sums)
{
	if (!sums->lines)
		sums->lines = xcalloc(line_count(sums), sizeof(int64_t *));
}

static inline int64_t *line_at(struct step_sums *sums, size_t line)
{
	if (!sums->lines[line])
		sums->lines[line] = xcalloc(sums->table->sizes.steps + 1, sizeof(int64_t));
	return sums->lines[line];
}

/** The steps that a slice covers, and its share in the first and in each whole one. */
struct cover {
	uint32_t first;
	uint32_t last;
	double first_share;
	double whole_share;
};

static struct cover cover_of(const struct address_table_sizes *sizes, int64_t begin_ns,
			     uint64_t length_ns)
{
	double begin = (double)begin_ns / (double)sizes->step_ns;
	double end = begin + (double)length_ns / (double)sizes->step_ns,
	       most = (double)sizes->steps - 1e-6;
	begin = begin < 0 ? 0 : begin > most ? most : begin;
	end = end < begin ? begin : end > most ? most : end;
	struct cover cover = {.first = (uint32_t)begin, .last = (uint32_t)end, .first_share = 1};
	if (cover.last > cover.first) {
		cover.whole_share = 1 / (end - begin);
		cover.first_share = (cover.first + 1 - begin) * cover.whole_share;
	}
	return cover;
}

static inline void spread(int64_t *line, const struct cover *cover, int64_t weight_ns)
{
	int64_t first_ns = (int64_t)((double)weight_ns * cover->first_share);
	line[cover->first] += first_ns;
	line[cover->first + 1] -= first_ns;
	if (cover->last == cover->first)
		return;
	int64_t whole_ns = (int64_t)((double)weight_ns * cover->whole_share);
	int64_t last_ns = weight_ns - first_ns - whole_ns * (cover->last - cover->first - 1);
	line[cover->first + 1] += whole_ns;
	line[cover->last] += last_ns - whole_ns;
	line[cover->last + 1] -= last_ns;
}

/** Time without samples gives the shape of both rows that may get it. */
static int64_t add_remainder(struct step_sums *sums, const struct cover *cover,
			     int64_t remainder_ns)
{
	const struct address_table *table = sums->table;
	remainder_ns -= sums->surplus_ns;
	sums->surplus_ns = remainder_ns < 0 ? -remainder_ns : 0;
	if (remainder_ns <= 0)
		return 0;
	spread(line_at(sums, table->infos[table->sizes.unsampled].frame), cover, remainder_ns);
	spread(line_at(sums, table->infos[table->sizes.unknown_kernel].frame), cover, remainder_ns);
	return remainder_ns;
}

void step_sums_add(struct step_sums *sums, const struct timed_chunk *chunk)
{
	const struct address_table *table = sums->table;
	sums->is_incomplete |= !chunk->samples->slices.count;
	make_lines(sums);
	struct category_shares shares = thread_categories_shares(chunk->sums);
	const struct raw_entry *entry = chunk->samples->timed;
	ARRAY_EACH(slice, &chunk->samples->slices) {
		struct cover cover = cover_of(
			&table->sizes, chunk->time_ns - (int64_t)slice->age_ns, slice->length_ns);
		int64_t own_ns[CATEGORIES + 1] = {0}, sampled_ns = 0;
		for (uint32_t left = slice->entries; left; left--, entry++) {
			int64_t weight_ns = (int64_t)entry->weight_ns;
			struct located located = chunk->locations[entry->location];
			spread(line_at(sums, located.frame), &cover, weight_ns);
			own_ns[located.own] += weight_ns;
			sampled_ns += weight_ns;
		}
		int64_t remainder_ns =
			add_remainder(sums, &cover, (int64_t)slice->cpu_ns - sampled_ns);
		own_ns[OWN_KERNEL] += chunk->hides_kernel ? remainder_ns : 0;

		double category_ns[CATEGORIES] = {0};
		for (int own = 0; own <= OWN_KERNEL; own++)
			for (int category = 0; own_ns[own] && category < CATEGORIES; category++)
				category_ns[chunk->is_mpi_thread ? CATEGORY_MPI : category] +=
					(double)own_ns[own] * shares.of[own][category];
		for (int category = 0; category < CATEGORIES; category++)
			if (category_ns[category] >= 1)
				spread(line_at(sums, category_line(sums, chunk->bin, category)),
				       &cover, (int64_t)category_ns[category]);
	}
}

void step_sums_pack(const struct step_sums *sums, struct buffer *out)
{
	wire_put_number(out, sums->is_incomplete);
	for (size_t line = 0; sums->lines && line < line_count(sums); line++) {
		if (!sums->lines[line])
			continue;
		wire_put_number(out, line + 1);
		for (uint32_t step = 0; step < sums->table->sizes.steps; step++) {
			// The sign goes into the lowest bit, to keep small numbers short.
			int64_t value = sums->lines[line][step];
			wire_put_number(out, (uint64_t)llabs(value) << 1 | (value < 0));
		}
	}
	wire_put_number(out, 0);
}

void step_sums_merge(struct step_sums *sums, struct cursor *packed)
{
	sums->is_incomplete |= cursor_number(packed, true);
	make_lines(sums);
	for (size_t number; (number = cursor_number(packed, line_count(sums)));) {
		int64_t *line = line_at(sums, number - 1);
		for (uint32_t step = 0; step < sums->table->sizes.steps; step++) {
			uint64_t value = cursor_number(packed, UINT64_MAX);
			line[step] += value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
		}
	}
}

/** Pack a line of differences. Returns its total. */
static uint64_t pack_line(int64_t *line, uint32_t steps, uint32_t peak, struct buffer *out)
{
	int64_t total_ns = line[0];
	for (uint32_t step = 1; step < steps; step++)
		total_ns += line[step] += line[step - 1];
	buffer_truncate(out, 0);
	steps_pack(line, steps, peak, out);
	return total_ns > 0 ? (uint64_t)total_ns : 0;
}

void step_sums_write(struct step_sums *sums, const struct time_axis *axis, struct profile *profile,
		     struct profile_writer *writer)
{
	profile->summary.clock_error_ns = UNKNOWN;
	if (sums->is_incomplete || !sums->lines)
		return;
	profile->summary.step_ns = axis->step_ns;
	profile->summary.timeline_ns = axis->length_ns;
	profile->summary.clock_error_ns = axis->error_ns;
	profile->summary.clock_shift_ns = axis->shift_ns;
	AUTO_BUFFER struct buffer packed = {0};
	double hot_ns = HOT_SHARE * profile_total_ns(profile);
	for (uint32_t frame = 0; frame < sums->table->sizes.frames; frame++) {
		uint64_t self_ns = profile->frames.items[frame].self_ns;
		if (self_ns && sums->lines[frame] &&
		    pack_line(sums->lines[frame], axis->steps,
			      (double)self_ns < hot_ns ? COARSE_PEAK : FINE_PEAK, &packed))
			profile_write_frame_steps(
				writer, &(struct frame_steps_row){frame, cursor_over(&packed)});
	}
	for (uint32_t index = 0; index < axis->bins.count; index++) {
		const struct rank_bin *bin = &axis->bins.items[index];
		for (int category = 0; category < CATEGORIES; category++) {
			int64_t *line = sums->lines[category_line(sums, index, category)];
			uint64_t cpu_ns =
				line ? pack_line(line, axis->steps, COARSE_PEAK, &packed) : 0;
			if (cpu_ns)
				profile_write_rank_steps(
					writer, &(struct rank_steps_row){
							.first_rank = bin->first_rank,
							.last_rank = bin->last_rank,
							.ranks = bin->ranks,
							.category = (enum category)category,
							.cpu_ns = cpu_ns,
							.steps = cursor_over(&packed)});
		}
	}
}
