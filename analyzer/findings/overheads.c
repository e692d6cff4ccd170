#include "findings/overheads.h"

#include "base/text.h"
#include "findings/remedies.h"
#include "measures/usage.h"
#include "names/producer.h"
#include "profile/sampling_error.h"

#include <math.h>

#define MOST_PLACES 3

// A gain of under a twentieth is seldom worth a user's time. The share is of the time in which the
// run had its CPUs, so that a busy machine hides no cause.
#define LEAST_SHARE 0.05

// However short the run, a loss is told if it is this share of the work and has this many samples.
// A cause with only LEAST_SHARE gets 5 of 20 samples in under one run of 300.
#define LARGE_SHARE 0.25
#define LEAST_SAMPLES_OF_LARGE 5
#define LEAST_PRINTED_S 0.01

// A place with less than this share of a finding's time is not worth its name.
#define LEAST_PLACE_SHARE 0.1

// A fault that maps a fresh page takes 1 to 3 microseconds, the most in a virtual machine.
#define LONGEST_FAULT_S 5e-6

/** How much elapsed time @variant loses to one cause. */
typedef double loss_measure(const struct search *search, uint32_t variant, enum overhead overhead);

/** How one kind of this family is measured and told. */
struct telling {
	enum overhead overhead; // whose sites are the finding's places
	loss_measure *loss_s;
	const char *subject; // The sentence is "SUBJECT at PLACES takes TIME", and then `rest`.
	const char *rest;
	struct remedy remedy;
	double gain_s; // 0 stands for all of the loss
};

static double width_of(const struct search *search, uint32_t variant)
{
	return (double)table_summary(search->table, variant)->width;
}

/** How long all of @variant's workers together waited for a CPU. NAN if a run does not tell. */
static double run_queue_s(const struct search *search, uint32_t variant)
{
	const variant_list *variants = search->table->variants;
	double sum_ns = 0;
	EACH_RUN(run, variants, variant) {
		uint64_t run_queue_ns = variants->runs.items[run].profile.summary.run_queue_ns;
		sum_ns += run_queue_ns == UNKNOWN ? NAN : (double)run_queue_ns;
	}
	return sum_ns / 1e9 / variants->items[variant].runs;
}

/** Whether @site has @overhead in @variant, and is not yet told of as an array temporary. */
static bool is_untold_site(const struct search *search, const struct overhead_site *site,
			   uint32_t variant, enum overhead overhead)
{
	return site->variant == variant && site->overhead == overhead &&
	       !(overhead == OVERHEAD_ALLOCATOR && variant == search->variant &&
		 search_has_told_place(search, "array_temporary", site->name, site->callee_row));
}

static double site_loss_s(const struct search *search, uint32_t variant, enum overhead overhead)
{
	double cpu_s = 0;
	ARRAY_EACH(site, &search->measures->overheads.sites)
		cpu_s += is_untold_site(search, site, variant, overhead) ? site->cpu_s : 0;
	return cpu_s / width_of(search, variant);
}

/** The site of @overhead with most time in the search's variant, or one that is empty. */
static struct overhead_site chief_site(const struct search *search, enum overhead overhead)
{
	struct overhead_site chief = {0};
	ARRAY_EACH(site, &search->measures->overheads.sites)
		if (is_untold_site(search, site, search->variant, overhead) &&
		    site->cpu_s > chief.cpu_s)
			chief = *site;
	return chief;
}

static void add_places(struct finding *finding, const struct search *search, enum overhead overhead)
{
	const struct overheads *overheads = &search->measures->overheads;
	double all_s =
		site_loss_s(search, search->variant, overhead) * width_of(search, search->variant);
	ARRAY_EACH(site, &overheads->sites)
		if (is_untold_site(search, site, search->variant, overhead) &&
		    (site->name || site->row))
			finding_add_place(finding,
					  (struct finding_place){.name = site->name,
								 .row = site->row,
								 .time_s = finding->stake_s *
									   site->cpu_s / all_s});
	while (finding->places.count > 1 &&
	       finding->places.items[finding->places.count - 1].time_s <
		       LEAST_PLACE_SHARE * finding->places.items->time_s)
		free((char *)finding->places.items[--finding->places.count].name);
}

/** A variant that is known to be faster than the search's, and loses far less; or NONE. */
static uint32_t find_contrast(const struct search *search, const struct telling *telling,
			      double loss_s)
{
	const struct table *table = search->table;
	uint32_t own = search->variant, baseline = search_baseline(search), best = NONE;
	for (uint32_t other = 0; other < table->variants->count; other++) {
		bool is_judged = own == baseline ? table->outcomes[other].baseline == own
						 : other == baseline;
		double wall_s = table->outcomes[other].wall_s;
		if (other != own && is_judged &&
		    table_difference_holds(table, own == baseline ? other : own) &&
		    !variant_is_faulty(&table->variants->items[other]) &&
		    variant_has_paths(table->variants, other) &&
		    wall_s < table->outcomes[best == NONE ? own : best].wall_s &&
		    telling->loss_s(search, other, telling->overhead) < loss_s / 2)
			best = other;
	}
	return best;
}

static bool sleeps_to_wait(const struct profile *profile)
{
	ARRAY_EACH(setting, &profile->settings)
		if (strcasecmp(*setting, "OMP_WAIT_POLICY=passive") == 0)
			return true;
	return false;
}

/** Offer the finding of @telling if enough is at stake. Its remedy is taken over. */
static void tell(struct search *search, struct telling telling)
{
	uint32_t variant = search->variant;
	double loss_s = telling.loss_s(search, variant, telling.overhead);
	struct sample_period period = profile_path_period(table_summary(search->table, variant));
	double width = width_of(search, variant),
	       sample_s = (double)period.longest_ns / 1e9 / width;
	double error_s = sqrt(
		sampling_variance(period, loss_s, search->table->outcomes[variant].wall_s) / width);
	double workers = (double)table_summary(search->table, variant)->workers;
	double queued_s = fmax(run_queue_s(search, variant) / workers, 0);
	double running_s = search->table->outcomes[variant].wall_s - queued_s;
	// While one thread of a team has no CPU, the others may spin for as long.
	const struct profile *profile = &variant_run(search->table->variants, variant)->profile;
	bool may_spin =
		profile->summary.workers > profile->summary.ranks && !sleeps_to_wait(profile);
	bool is_large = search->kind->least.sampling_errors &&
			loss_s >= LARGE_SHARE * (running_s - (may_spin ? queued_s : 0)) &&
			loss_s >= fmax(LEAST_SAMPLES_OF_LARGE * sample_s, LEAST_PRINTED_S);
	if (loss_s < LEAST_SHARE * running_s ||
	    !(is_large || search_is_clear(search, variant, loss_s, error_s))) {
		remedy_fini(&telling.remedy);
		return;
	}
	struct finding finding = {.stake_s = loss_s, .remedy = telling.remedy};
	if (telling.remedy.text)
		finding.gain_s =
			fmin(fmax(telling.gain_s, loss_s), search->table->outcomes[variant].wall_s);
	add_places(&finding, search, telling.overhead);

	struct buffer text = {0};
	buffer_add(&text, telling.subject);
	if (finding.places.count) {
		AUTO_FREE char *places = finding_list_places(&finding, MOST_PLACES);
		buffer_format(&text, " at %s", places);
	}
	buffer_format(&text, " takes %.2f s%s", loss_s, search_in_variant(search));
	uint32_t other = find_contrast(search, &telling, loss_s);
	if (other != NONE)
		buffer_format(&text, ", against %.2f s in %s",
			      telling.loss_s(search, other, telling.overhead),
			      search_name(search, other));
	buffer_format(&text, ".%s%s%s", telling.rest ? telling.rest : "",
		      telling.remedy.text ? " " : "",
		      telling.remedy.text ? telling.remedy.text : "");
	finding.text = buffer_take(&text);
	search_offer(search, NULL, finding);
}

static void tell_sites(struct search *search, enum overhead overhead, const char *subject,
		       const char *remedy)
{
	tell(search, (struct telling){.overhead = overhead,
				      .loss_s = site_loss_s,
				      .subject = subject,
				      .remedy = {.text = xstrdup(remedy)}});
}

/** The kernel's time in the faults of pages that were mapped before. NAN if that is unknown. */
static double fault_loss_s(const struct search *search, uint32_t variant, enum overhead overhead)
{
	struct usage usage = usage_of(search->table->variants, variant);
	if (isnan(usage.page_faults))
		return NAN;
	double left_s = usage.system_s - overheads_cpu_s(&search->measures->overheads, variant,
							 OVERHEAD_SYSTEM_CALL);
	// Pages that are touched once cost faults too, which no setting of the allocator saves.
	if (usage.repeated_faults <= usage.page_faults / 2 || left_s < 0)
		return 0;
	return fmin(left_s * usage.repeated_faults / usage.page_faults,
		    usage.repeated_faults * LONGEST_FAULT_S) /
	       width_of(search, variant);
}

void find_page_faults(struct search *search)
{
	struct usage usage = usage_of(search->table->variants, search->variant);
	AUTO_FREE char *rest = xformat(
		" There are %.0f page faults, %.0f for each page in use.", usage.page_faults,
		usage.page_faults / fmax(usage.page_faults - usage.repeated_faults, 1));
	struct telling telling = {.loss_s = fault_loss_s,
				  .subject = "The kernel's work on page faults",
				  .rest = rest};
	double trim_s = site_loss_s(search, search->variant, OVERHEAD_TRIM),
	       own_s = site_loss_s(search, search->variant, OVERHEAD_OWN_UNMAP);
	if (trim_s > own_s) {
		static const char variables[] =
			"MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=17179869184";
		telling.overhead = OVERHEAD_TRIM;
		telling.subject = "Mapping anew the memory that is freed";
		telling.remedy = (struct remedy){
			.text = xformat("Allocate it once, or have malloc keep it, with %s; the "
					"process may then hold more memory.",
					variables),
			.variables = xstrdup(variables)};
	} else if (own_s > 0) {
		telling.overhead = OVERHEAD_OWN_UNMAP;
		telling.subject = "Mapping anew the memory that is unmapped";
		telling.remedy.text = xstrdup("Map it once, and use it again.");
	}
	tell(search, telling);
}

void find_allocator(struct search *search)
{
	struct overhead_site chief = chief_site(search, OVERHEAD_ALLOCATOR);
	struct remedy remedy = {0};
	if (chief.is_fortran && lacks_stack_arrays(chief.producer)) {
		remedy.text = xstrdup(TRY_STACK_ARRAYS " Allocate others outside the hot loop.");
		remedy.flags = xstrdup("-fstack-arrays");
	} else {
		remedy.text = xstrdup(
			"Allocate outside the hot loop and reuse the memory, or preload a faster "
			"allocator, such as tcmalloc or jemalloc.");
	}
	tell(search, (struct telling){.overhead = OVERHEAD_ALLOCATOR,
				      .loss_s = site_loss_s,
				      .subject = "Allocating and freeing memory",
				      .remedy = remedy});
}

void find_dynamic_schedule(struct search *search)
{
	tell_sites(search, OVERHEAD_SCHEDULE,
		   "Handing out iterations to the dynamically scheduled loop",
		   "Try `schedule(static)`, or larger chunks if the iterations are uneven.");
}

void find_locks(struct search *search)
{
	tell_sites(search, OVERHEAD_LOCK, "Passing an OpenMP lock or critical section",
		   "Use a reduction, or give each thread its own data and merge that once.");
}

void find_atomics(struct search *search)
{
	tell_sites(search, OVERHEAD_ATOMIC, "Updating memory atomically",
		   "Use a reduction, or give each thread its own data and merge that once.");
}

/** One thread of each rank starts the regions, while the rest wait. */
static double fork_loss_s(const struct search *search, uint32_t variant, enum overhead overhead)
{
	const struct profile *profile = &variant_run(search->table->variants, variant)->profile;
	double cpu_s = overheads_cpu_s(&search->measures->overheads, variant, overhead);
	// That thread also spins there for as long as another of the team has no CPU. If that time
	// is unknown, so is the loss, and fmax() makes it 0.
	if (!sleeps_to_wait(profile))
		cpu_s -= run_queue_s(search, variant);
	return fmax(cpu_s, 0) / fmax((double)profile->summary.ranks, 1);
}

void find_small_regions(struct search *search)
{
	tell(search,
	     (struct telling){
		     .overhead = OVERHEAD_FORK,
		     .loss_s = fork_loss_s,
		     .subject = "Starting parallel regions",
		     .rest = " They are too small for what they cost.",
		     .remedy = {.text = xstrdup(
					"Make an outer loop parallel instead, or leave small "
					"loops to one thread with an `if` clause.")},
		     // Ending a region costs about as much again, but looks like any other wait.
		     .gain_s = 2 * fork_loss_s(search, search->variant, OVERHEAD_FORK)});
}

void find_subnormals(struct search *search)
{
	struct overhead_site chief = chief_site(search, OVERHEAD_SUBNORMAL);
	enum compiler compiler = compiler_of(chief.producer);
	struct remedy remedy = {.may_change_results = true};
	if (compiler == COMPILER_OTHER || compiler == COMPILER_INTEL) {
		remedy.text = xstrdup("Have every thread flush them to zero, if values so small "
				      "do not matter.");
	} else {
		remedy.text = xstrdup("If values so small do not matter, flush them to zero: it is "
				      "enough to link the program with -ffast-math.");
		remedy.flags = xstrdup("-ffast-math");
	}
	tell(search, (struct telling){.overhead = OVERHEAD_SUBNORMAL,
				      .loss_s = site_loss_s,
				      .subject = "Arithmetic on subnormal numbers",
				      .remedy = remedy,
				      // Only the ticks that land beside a product see the numbers.
				      .gain_s = chief.row ? table_value(chief.row, search->variant,
									COLUMN_TIME)
							  : 0});
}

static double blas_loss_s(const struct search *search, uint32_t variant, enum overhead overhead)
{
	return reference_blas_cpu_s(search->table, variant) / width_of(search, variant);
}

void find_reference_blas(struct search *search)
{
	tell(search,
	     (struct telling){
		     .loss_s = blas_loss_s,
		     .subject = "The reference BLAS, which is not tuned for any processor,",
		     .remedy = {.text = xstrdup("Use a tuned BLAS and LAPACK, such as OpenBLAS, "
						"BLIS or your processor's own; the rounding may "
						"differ."),
				.may_change_results = true}});
}
