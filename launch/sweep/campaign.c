#include "sweep/campaign.h"

#include "base/text.h"
#include "messages.h"
#include "sweep/keeper.h"
#include "sweep/results.h"
#include "sweep/steps.h"

#include <math.h>

// One failure may be the machine's. More would only burn the allocation.
#define MAX_FAILURES_IN_A_ROW 2

struct mean {
	double sum;
	uint32_t count;
};

struct standing {
	uint32_t runs_left; // warm-ups included; 0 once the variant is given up
	uint32_t failures_in_a_row;
	struct mean run_s;
};

struct campaign {
	struct ledger *ledger;
	struct meter meter;
	struct standing *standings;
	uint32_t builds_left;
	uint32_t steps_begun;
	struct mean build_s, run_s;
	string_list failures;
};

static void campaign_fini(struct campaign *campaign)
{
	meter_fini(&campaign->meter);
	free(campaign->standings);
	string_list_fini(&campaign->failures);
}

static void mean_add(struct mean *mean, double value)
{
	mean->sum += value;
	mean->count++;
}

static double mean_or(struct mean mean, double otherwise)
{
	return mean.count ? mean.sum / mean.count : otherwise;
}

static void note_run_time(struct campaign *campaign, uint32_t variant, double elapsed_s)
{
	mean_add(&campaign->standings[variant].run_s, elapsed_s);
	mean_add(&campaign->run_s, elapsed_s);
}

static void take_stock(struct campaign *campaign)
{
	const struct ledger *ledger = campaign->ledger;
	const struct plan *plan = ledger->plan;
	for (uint32_t build = 0; build < plan->builds.count; build++)
		campaign->builds_left +=
			!ledger->build_ids[build] && plan->builds.items[build].scripts.build;
	for (uint32_t variant = 0; variant < plan->variants.count; variant++) {
		uint32_t missing = ledger_missing(ledger, variant);
		campaign->standings[variant].runs_left = missing ? missing + plan->warm_ups : 0;
		ARRAY_EACH(repeat, &ledger->variants[variant].list)
			if (repeat->is_done)
				note_run_time(campaign, variant, repeat->elapsed_s);
	}
}

static void announce(struct campaign *campaign, const char *what)
{
	uint32_t steps_left = campaign->builds_left;
	double left_s = steps_left ? steps_left * mean_or(campaign->build_s, NAN) : 0;
	for (uint32_t variant = 0; variant < campaign->ledger->plan->variants.count; variant++) {
		const struct standing *standing = &campaign->standings[variant];
		steps_left += standing->runs_left;
		left_s += standing->runs_left *
			  mean_or(standing->run_s, mean_or(campaign->run_s, NAN));
	}
	meter_step(&campaign->meter, campaign->steps_begun + 1, campaign->steps_begun + steps_left,
		   left_s, what);
	campaign->steps_begun++;
}

static struct step new_step(struct campaign *campaign)
{
	return (struct step){.ledger = campaign->ledger, .meter = &campaign->meter};
}

static bool count_failure(struct campaign *campaign, const struct step *step, const char *what)
{
	if (step->outcome == OUTCOME_DONE || step->outcome == OUTCOME_STOPPED)
		return false;
	ARRAY_PUSH(&campaign->failures, xstrdup(what));
	return true;
}

static struct error *build(struct campaign *campaign, uint32_t index)
{
	const struct plan *plan = campaign->ledger->plan;
	if (campaign->ledger->build_ids[index] || keeper_stop_signal())
		return NULL;
	AUTO_FREE char *what = xformat("build %s", plan->builds.items[index].name);
	if (plan->builds.items[index].scripts.build) {
		announce(campaign, what);
		campaign->builds_left--;
	}
	struct step step = new_step(campaign);
	TRY(step_build(&step, index));
	if (!count_failure(campaign, &step, what)) {
		mean_add(&campaign->build_s, step.elapsed_s);
		return NULL;
	}
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		if (plan->variants.items[variant].build == index)
			campaign->standings[variant].runs_left = 0;
	return NULL;
}

/** Run `check` and `metric` on a repeat that is done, unless it has had them. */
static struct error *take_readings(struct campaign *campaign, uint32_t variant, uint32_t number)
{
	const struct plan *plan = campaign->ledger->plan;
	const struct repeat *repeat = &campaign->ledger->variants[variant].list.items[number - 1];
	for (enum reading reading = 0; reading < READINGS; reading++) {
		if (!repeat->is_done || repeat->is_read[reading] ||
		    !reading_command(plan, reading) || keeper_stop_signal())
			continue;
		struct step step = new_step(campaign);
		TRY(step_read(&step, variant, number, reading));
		AUTO_FREE char *what = xformat("%s of %s, repeat %u", reading_names[reading],
					       plan->variants.items[variant].name, number);
		count_failure(campaign, &step, what);
	}
	return NULL;
}

/** Repeat 0 is a warm-up. */
static struct error *run(struct campaign *campaign, uint32_t variant, uint32_t number)
{
	struct ledger *ledger = campaign->ledger;
	struct standing *standing = &campaign->standings[variant];
	if (!standing->runs_left || keeper_stop_signal() ||
	    (number && ledger->variants[variant].list.items[number - 1].is_done))
		return NULL;
	const char *name = ledger->plan->variants.items[variant].name;
	AUTO_FREE char *what =
		number ? xformat("run %s, repeat %u", name, number) : xformat("warm up %s", name);
	announce(campaign, what);
	standing->runs_left--;
	struct step step = new_step(campaign);
	TRY(number ? step_run(&step, variant, number) : step_warm_up(&step, variant));

	if (count_failure(campaign, &step, what)) {
		bool is_hopeless = ++standing->failures_in_a_row == MAX_FAILURES_IN_A_ROW ||
				   step.outcome == OUTCOME_TIMED_OUT;
		if (is_hopeless && standing->runs_left)
			say("  Leaving out the other runs of %s.", name);
		if (is_hopeless)
			standing->runs_left = 0;
		return NULL;
	}
	standing->failures_in_a_row = 0;
	note_run_time(campaign, variant, step.elapsed_s);
	if (!number)
		return NULL;
	TRY(take_readings(campaign, variant, number));
	return results_write(ledger, variant);
}

static struct error *run_round(struct campaign *campaign, uint32_t number)
{
	for (uint32_t variant = 0; variant < campaign->ledger->plan->variants.count; variant++)
		TRY(run(campaign, variant, number));
	return NULL;
}

static void list_failures(const string_list *failures)
{
	const uint32_t most = 20;
	if (failures->count)
		say("crossprof: %u step%s failed; resuming the sweep tries again:", failures->count,
		    plural(failures->count));
	for (uint32_t i = 0; i < failures->count && i <= most; i++)
		say("  %s", i < most ? failures->items[i] : "...");
}

struct error *campaign_run(struct ledger *ledger, uint32_t *failures)
{
	const struct plan *plan = ledger->plan;
	AUTO(campaign_fini)
	struct campaign campaign = {
		.ledger = ledger,
		.standings = xcalloc(plan->variants.count, sizeof(struct standing)),
	};
	take_stock(&campaign);
	buffer_add(&campaign.meter.step, "reading the earlier runs' output");
	campaign.meter.left_s = NAN;
	campaign.meter.began = time(NULL);
	TRY(results_write(ledger, NONE));
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		for (uint32_t number = 1; number <= ledger->variants[variant].list.count; number++)
			TRY(take_readings(&campaign, variant, number));

	for (uint32_t index = 0; index < plan->builds.count; index++)
		TRY(build(&campaign, index));
	for (uint32_t round = 0; round < plan->warm_ups; round++)
		TRY(run_round(&campaign, 0));
	for (uint32_t number = 1; number <= plan->repeats; number++)
		TRY(run_round(&campaign, number));

	meter_clear(&campaign.meter);
	list_failures(&campaign.failures);
	*failures = campaign.failures.count;
	return results_write(ledger, NONE);
}
