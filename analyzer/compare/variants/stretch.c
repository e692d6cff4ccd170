#include "compare/variants/stretch.h"

#include "profile/sampling_error.h"
#include "profile/timeline.h"

#include <math.h>

uint64_t stretch_common_step_ns(uint64_t a_ns, uint64_t b_ns)
{
	uint64_t longer_ns = a_ns > b_ns ? a_ns : b_ns, common_ns = longer_ns;
	while (a_ns && b_ns && (common_ns % a_ns || common_ns % b_ns))
		common_ns += longer_ns;
	return common_ns;
}

void stretch_steps(const variant_list *variants, const struct run *run, uint32_t *first,
		   uint32_t *end)
{
	*first = run->first_step;
	*end = variants->stretch.is_cut ? run->end_step : timeline_steps(&run->profile.summary);
}

struct cutting {
	const struct run *run;
	uint64_t *self_ns; // by frame
	bool has_time[MAX_STEPS];
};

static void cut_frame(uint32_t frame, const double *shares, void *argument)
{
	struct cutting *cutting = argument;
	double share = 0, skipped = 0;
	for (uint32_t step = 0; step < cutting->run->first_step; step++)
		skipped += shares[step];
	for (uint32_t step = cutting->run->first_step; step < cutting->run->end_step; step++) {
		share += shares[step];
		cutting->has_time[step] |= shares[step] > 0;
	}
	double whole_ns = (double)cutting->run->profile.frames.items[frame].self_ns;
	cutting->self_ns[frame] = (uint64_t)llround(share * whole_ns);
	cutting->run->skipped_ns[frame] = (uint64_t)llround(skipped * whole_ns);
}

static struct error *cut_run(struct run *run, const struct stretch *stretch, const char *words)
{
	struct profile *profile = &run->profile;
	struct profile_summary *summary = &profile->summary;
	uint64_t to_ns =
		stretch->to_ns < summary->timeline_ns ? stretch->to_ns : summary->timeline_ns;
	run->first_step = (uint32_t)(stretch->from_ns / summary->step_ns);
	run->end_step = (uint32_t)((to_ns + summary->step_ns - 1) / summary->step_ns);
	AUTO_FREE uint64_t *self_ns = xcalloc(profile->frames.count, sizeof *self_ns);
	run->skipped_ns = xcalloc(profile->frames.count, sizeof *run->skipped_ns);
	struct cutting cutting = {.run = run, .self_ns = self_ns};
	TRY(timeline_each_frame(run->path, profile, cut_frame, &cutting));
	// The stretch may have only the rarest samples, and their number no longer tells their
	// period.
	summary->flat_period = profile_flat_period(profile);
	summary->flat_period.mean_ns = summary->flat_period.longest_ns;
	for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
		profile->frames.items[frame].self_ns = self_ns[frame];
		profile->frames.items[frame].has_events = false;
	}

	uint64_t length_ns = to_ns - stretch->from_ns, measured_ns = 0;
	for (uint32_t step = run->first_step; step < run->end_step; step++)
		measured_ns += cutting.has_time[step] ? summary->step_ns : 0;
	bool was_paused =
		*summary->selection && summary->wall_ns + summary->step_ns < summary->timeline_ns;
	summary->wall_ns = was_paused && measured_ns < length_ns ? measured_ns : length_ns;
	summary->path_ns = summary->complete_path_ns = 0;
	summary->run_queue_ns = UNKNOWN;
	summary->selection = intern_format(&profile->strings, "%s%s%s", summary->selection,
					   *summary->selection ? ", " : "", words);
	profile->event_totals.count = 0;
	ARRAY_EACH(event, &profile->events)
		event->counted = false;
	profile->counting.command = NULL;
	profile->counting.frames.count = profile->counting.loops.count = 0;
	run->metric = NAN;
	return NULL;
}

static struct error *check_run(const struct variant *variant, const struct run *run, double from_s)
{
	const struct profile_summary *summary = &run->profile.summary;
	if (!summary->step_ns)
		return error_advise(error_new("%s has no timeline, so it cannot be cut: %s",
					      variant->name,
					      run->imported ? "it is a table"
							    : "an earlier crossprof recorded it"),
				    "Record it again, or leave out --from and --to.");
	if (from_s * 1e9 >= (double)summary->timeline_ns)
		return error_advise(
			error_new("--from %g is outside %s%s, which is %.2f s long", from_s,
				  variant->runs > 1 ? "a run of " : "", variant->name,
				  (double)summary->timeline_ns / 1e9),
			"Give seconds from the run's start; --view timeline shows its course.");
	return NULL;
}

struct error *stretch_cut(variant_list *variants, double from_s, double to_s)
{
	uint64_t step_ns = 0, shortest_ns = UINT64_MAX, longest_ns = 0;
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		variants->items[variant].has_metric = false;
		EACH_RUN(run, variants, variant) {
			TRY(check_run(&variants->items[variant], &variants->runs.items[run],
				      from_s));
			const struct profile_summary *summary =
				&variants->runs.items[run].profile.summary;
			step_ns = stretch_common_step_ns(step_ns, summary->step_ns);
			shortest_ns = summary->timeline_ns < shortest_ns ? summary->timeline_ns
									 : shortest_ns;
			longest_ns = summary->timeline_ns > longest_ns ? summary->timeline_ns
								       : longest_ns;
		}
	}
	double step = (double)step_ns, first = round(from_s * 1e9 / step);
	first -= first * step >= (double)shortest_ns;
	double to_ns = fmax(round(to_s * 1e9 / step), first + 1) * step;
	struct stretch *stretch = &variants->stretch;
	*stretch = (struct stretch){
		.is_cut = true,
		.clips = to_ns < (double)longest_ns,
		.from_ns = (uint64_t)first * step_ns,
		.to_ns = (uint64_t)fmin(to_ns, (double)longest_ns),
	};
	AUTO_FREE char *words = xformat("from %.2f s to %.2f s", (double)stretch->from_ns / 1e9,
					(double)stretch->to_ns / 1e9);
	ARRAY_EACH(run, &variants->runs) {
		TRY(cut_run(run, stretch, words));
		if (profile_total_ns(&run->profile) == 0)
			return error_advise(
				error_new("%s has no CPU time %s", run->path, words),
				"Choose another stretch; --view timeline shows the run's course.");
	}
	return NULL;
}
