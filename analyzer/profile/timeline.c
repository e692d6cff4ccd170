#include "profile/timeline.h"

#include "profile/scan.h"

struct error *timeline_each_frame(const char *path, const struct profile *profile,
				  frame_steps_visitor *visit, void *argument)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	uint32_t steps = timeline_steps(&profile->summary);
	AUTO_FREE bool *seen = xcalloc(profile->frames.count, sizeof *seen);
	double shares[MAX_STEPS] = {0}, all_ns[MAX_STEPS] = {0}, total_ns = 0;
	struct frame_steps_row db_row;
	EACH_ROW(db_row, &reader, &frame_steps_schema, NULL)
	{
		if (!row_check(&scan, db_row.frame < profile->frames.count && !seen[db_row.frame] &&
					      steps_unpack(db_row.steps, steps, shares)))
			break;
		seen[db_row.frame] = true;
		double self_ns = (double)profile->frames.items[db_row.frame].self_ns;
		if (self_ns == 0)
			continue;
		for (uint32_t step = 0; step < steps; step++)
			all_ns[step] += self_ns * shares[step];
		total_ns += self_ns;
		visit(db_row.frame, shares, argument);
	}
	for (uint32_t step = 0; step < steps; step++)
		shares[step] = total_ns > 0 ? all_ns[step] / total_ns : 1.0 / steps;
	for (uint32_t frame = 0; frame < profile->frames.count; frame++)
		if (!seen[frame] && profile->frames.items[frame].self_ns)
			visit(frame, shares, argument);
	return TAKE(reader.error);
}

struct error *timeline_each_rank(const char *path, const struct profile *profile,
				 rank_steps_visitor *visit, void *argument)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	double shares[MAX_STEPS];
	struct rank_steps_row db_row;
	EACH_ROW(db_row, &reader, &rank_steps_schema, NULL)
	if (row_check(&scan,
		      db_row.ranks && steps_unpack(db_row.steps, timeline_steps(&profile->summary),
						   shares)))
		visit(&db_row, shares, argument);
	return TAKE(reader.error);
}
