#include "sweep/interim_tests.h"

#include "compare/stats/rounds.h"

static struct interim_test interim_test_within(uint32_t rounds, uint32_t least, uint32_t most,
					       double spent)
{
	double share = interim_test_share(rounds, least, most, spent);
	// One round allows no test, so it spends nothing.
	return (struct interim_test){
		.rounds = rounds,
		.share = share,
		.spent = rounds > 1 ? spent + share : spent,
	};
}

struct interim_test interim_test_first(uint32_t rounds)
{
	return interim_test_within(rounds, rounds, rounds, 0);
}

struct interim_test interim_test_at(const struct plan *plan, uint32_t rounds,
				    struct interim_test last)
{
	return interim_test_within(rounds, plan->repeats, plan->max_repeats, last.spent);
}
