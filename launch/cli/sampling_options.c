#include "cli/sampling_options.h"

#include "base/text.h"
#include "job/events/request.h"
#include "rank_list.h"

#define DEFAULT_RATE_HZ 499
#define DEFAULT_PATH_RATE_HZ 100

// By this time a thread has 4,000 samples, and a twentieth of its time has 40 paths. No later
// halving of the rates leaves a twentieth with fewer than 20.
#define DEFAULT_RATES_FALL_MS 8000

// Tests set this to a number of milliseconds, so that a short job passes through all the rates.
#define RATES_FALL_VARIABLE "CROSSPROF_TEST_RATES_FALL_MS"

const struct option_spec sampling_options[] = {
	{"--rate", NULL, "HZ",
	 "samples per second of a thread's CPU time\n(499, falling to 62 in a long job)"},
	{"--path-rate", NULL, "HZ", "call paths per second (100, falling to 12);\n0 for none"},
	{"--engine", NULL, "ENGINE", "auto, perf or timer; auto is perf where that\nis permitted"},
	{"--flops", NULL, "[=RECIPE]",
	 "add GFLOP/s, by the recipe for each host's CPU,\nor your own: 'EVENT*WEIGHT,...'"},
	{"--event", "-e", "EVENT[@PERIOD]", "count an event by function; may be repeated"},
	{"--waits", NULL, NULL, "also record where threads block"},
	{"--messages", NULL, NULL, "also count MPI's calls, bytes and partners"},
	{"--ranks", NULL, "LIST", "measure only these ranks, as in 0,8-15"},
	{"--delay", NULL, "SECONDS", "leave out each process's first SECONDS"},
	{"--duration", NULL, "SECONDS", "stop measuring that long after the delay"},
	{"--paused", NULL, NULL, "leave out all before MPI_Pcontrol(1)"},
	{0},
};

static struct error *parse_seconds(const struct arguments *arguments, const char *name,
				   double least_s, uint64_t *value_ms)
{
	const double most_s = 1e8;
	const char *text = option_value(arguments, name);
	if (!text)
		return NULL;
	char *end;
	double seconds = strtod(text, &end);
	if (end == text || end[*end == 's'] || !(seconds >= least_s && seconds <= most_s))
		return error_new("%s must be a number of seconds from %g to %.0f, not `%s`", name,
				 least_s, most_s, text);
	*value_ms = (uint64_t)(seconds * 1000 + 0.5);
	return NULL;
}

static struct error *parse_ranks(const char *list, struct settings *settings)
{
	if (!list)
		return NULL;
	if (strlen(list) >= sizeof settings->ranks)
		return error_advise(error_new("--ranks is longer than the limit of %zu bytes",
					      sizeof settings->ranks - 1),
				    "Use ranges, as in 0,8-15.");
	const char *rest = list;
	for (int64_t first, last; rank_list_next(&rest, &first, &last);)
		;
	if (*rest)
		return error_advise(
			error_new("--ranks cannot be read from `%s` on", rest),
			"Give ranks and rising ranges, with commas and no spaces, as in 0,8-15.");
	memcpy(settings->ranks, list, strlen(list) + 1);
	return NULL;
}

struct error *sampling_parse_events(const struct arguments *arguments, struct settings *settings)
{
	AUTO_BUFFER struct buffer names = {0};
	ARRAY_EACH(given, &arguments->options) {
		if (compare_optional(given->name, "--event") == 0) {
			buffer_separate(&names, ",");
			buffer_add(&names, given->value);
		}
	}
	return events_request(names.bytes, option_value(arguments, "--flops"), settings);
}

/** Only a rate that the user did not give may fall. */
static uint32_t falls_ms(const struct arguments *arguments, const char *option)
{
	const char *shortened = getenv(RATES_FALL_VARIABLE);
	if (option_value(arguments, option))
		return 0;
	return shortened ? (uint32_t)strtoul(shortened, NULL, 10) : DEFAULT_RATES_FALL_MS;
}

struct error *sampling_parse(const struct arguments *arguments, struct settings *settings)
{
	static const char *const engines[] = {"auto", "perf", "timer"};
	settings->rate_hz = DEFAULT_RATE_HZ;
	settings->path_rate_hz = DEFAULT_PATH_RATE_HZ;
	int engine = ENGINE_AUTO;
	TRY(option_whole_number(arguments, "--rate", 1, SETTINGS_MAX_RATE_HZ, &settings->rate_hz));
	TRY(option_whole_number(arguments, "--path-rate", 0, SETTINGS_MAX_RATE_HZ,
				&settings->path_rate_hz));
	settings->rate_falls_ms = falls_ms(arguments, "--rate");
	settings->path_rate_falls_ms = falls_ms(arguments, "--path-rate");
	TRY(option_choice(arguments, "--engine", engines, COUNT_OF(engines), &engine));
	settings->engine = (enum engine)engine;

	settings->waits = option_value(arguments, "--waits");
	settings->messages = option_value(arguments, "--messages");
	settings->paused = option_value(arguments, "--paused");
	TRY(parse_seconds(arguments, "--delay", 0, &settings->delay_ms));
	TRY(parse_seconds(arguments, "--duration", 0.001, &settings->duration_ms));
	TRY(parse_ranks(option_value(arguments, "--ranks"), settings));
	return sampling_parse_events(arguments, settings);
}
