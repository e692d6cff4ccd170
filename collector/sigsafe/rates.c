#include "sigsafe/rates.h"

#include "sigsafe/process.h"

// At an eighth of the default rates, sampling takes less of a thread than the kernel's own tick.
#define MOST_SLOWDOWN 8

// The share of late signals is a moving mean of about this many. Beside busy neighbours it was up
// to 16% in a thread that never sleeps, and 50% in one that worked in bursts of 2 ms.
#define LATENESS_SIGNALS 64
#define ALL_LATE 100000
#define MOST_LATENESS 40000

#define NS_PER_US 1000

static uint32_t factor_due(uint64_t measured_ns, uint32_t falls_ms)
{
	uint32_t factor = 1;
	while (falls_ms && factor < MOST_SLOWDOWN && measured_ns >= NS_PER_MS * falls_ms * factor)
		factor *= 2;
	return factor;
}

struct slowdown rates_due(const struct rates *rates, uint64_t cpu_ns)
{
	uint64_t measured_ns = cpu_ns > rates->start_cpu_ns ? cpu_ns - rates->start_cpu_ns : 0;
	return (struct slowdown){factor_due(measured_ns, process.settings.rate_falls_ms),
				 factor_due(measured_ns, process.settings.path_rate_falls_ms)};
}

static void account(struct period_account *account, uint64_t cpu_us, uint64_t period_ns)
{
	account->squares_us2 += cpu_us * (period_ns / NS_PER_US);
	if (period_ns > account->longest_ns)
		account->longest_ns = period_ns;
}

void rates_account(struct rates *rates, uint64_t cpu_ns, uint64_t flat_ns, uint64_t path_ns)
{
	uint64_t cpu_us = cpu_ns / NS_PER_US;
	rates->have_fallen |= !slowdown_equals(rates->slowdown, FULL_RATES);
	rates->weights_us += cpu_us;
	account(&rates->flat, cpu_us, flat_ns);
	account(&rates->paths, cpu_us, path_ns);
}

void rates_note_signal(struct rates *rates, uint64_t cpu_ns, uint64_t period_ns, bool is_late)
{
	rates->covered_ns += is_late ? 0 : period_ns;
	rates->lateness -= rates->lateness / LATENESS_SIGNALS;
	rates->lateness += is_late ? ALL_LATE / LATENESS_SIGNALS : 0;
	if (rates->lateness > MOST_LATENESS)
		rates->start_cpu_ns = cpu_ns;
}

static struct raw_period period_of(const struct period_account *account, uint64_t weights_us)
{
	uint64_t mean_us = weights_us ? account->squares_us2 / weights_us : 0;
	return (struct raw_period){(uint32_t)(mean_us * NS_PER_US), (uint32_t)account->longest_ns};
}

struct raw_periods rates_periods(const struct rates *rates)
{
	return (struct raw_periods){period_of(&rates->flat, rates->weights_us),
				    period_of(&rates->paths, rates->weights_us), rates->covered_ns};
}
