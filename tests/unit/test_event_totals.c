#include "events.h"
#include "finish/event_totals.h"
#include "unit.h"

#include <unistd.h>

#define S 1000000000ull

static struct events plan(const char *lines, bool flops, uint32_t signature, uint32_t sve_bytes,
			  const char *kernel)
{
	static struct settings settings;
	settings.flops = flops;
	snprintf(settings.events, sizeof settings.events, "%s", lines);
	struct events events;
	events_plan(&settings, &(struct event_host){signature, sve_bytes, kernel}, &events);
	return events;
}

static void assert_recipe(uint32_t signature, uint32_t sve_bytes, const char *kernel,
			  const char *expected)
{
	struct events events = plan("", true, signature, sve_bytes, kernel);
	struct buffer text = {0};
	for (uint32_t i = 0; i < events.count; i++) {
		assert_int_equal(events.items[i].config[0],
				 strtoull(events.items[i].name + 1, NULL, 16));
		buffer_format(&text, "%s*%g ", events.items[i].name,
			      (double)events.items[i].weight / RAW_WEIGHT_UNIT);
	}
	buffer_add(&text, events.no_recipe ? events.no_recipe : "");
	assert_owned_equal(buffer_take(&text), expected);
}

TEST(each_host_gets_its_own_recipe)
{
	assert_recipe(CPU_INTEL(6, 0x8f), 0, "4.18", "r03c7*1 r04c7*2 r18c7*4 r60c7*8 r80c7*16 ");
	assert_recipe(CPU_INTEL(6, 0x4f), 0, "4.18", "r03c7*1 r04c7*2 r18c7*4 r20c7*8 ");
	assert_recipe(CPU_INTEL(6, 0x3f), 0, "6.1", RAW_NO_RECIPE_CPU);
	assert_recipe(CPU_INTEL(6, 0xaf), 0, "6.1", RAW_NO_RECIPE_CPU); // only E-cores
	assert_recipe(CPU_AMD(0x17, 0x31), 0, "5.10.0", "r0f03*1 ");
	assert_recipe(CPU_AMD(0x19, 0x30), 0, "4.18.0-513.5.1.el8_9.x86_64", "r0f03*1 ");
	assert_recipe(CPU_AMD(0x17, 0x31), 0, "4.18.0-193.el8.x86_64", RAW_NO_RECIPE_KERNEL);
	assert_recipe(CPU_AMD(0x17, 0x31), 0, "5.8.0", RAW_NO_RECIPE_KERNEL);
	assert_recipe(CPU_AMD(0x19, 0x01), 0, "6.1", "r0f03*1 ");
	assert_recipe(CPU_AMD(0x19, 0x11), 0, "6.1", "r1f03*1 ");
	assert_recipe(CPU_AMD(0x1a, 0x02), 0, "6.1", "r0f03*1 ");
	assert_recipe(cpu_signature_of_midr(0x411fd401), 32, "6.1", "r80c1*1 r80c0*2 ");
	assert_recipe(cpu_signature_of_midr(0x461f0010), 64, "4.18", "r80c1*1 r80c0*4 ");
	assert_recipe(cpu_signature_of_midr(0x410fd4f0), 0, "6.1", "r80c1*1 ");
	assert_recipe(cpu_signature_of_midr(0x413fd0c1), 0, "6.1", RAW_NO_RECIPE_CPU);
}

TEST(each_host_gets_its_own_code_or_none)
{
	size_t ice_lake = (size_t)(cpu_model_of(CPU_INTEL(6, 0x6a)) - cpu_models);
	AUTO_FREE char *lines = xformat("A 0 1 35 %x 4 aa 0 %zx 4 bb 1\nB 0 1 35 0 1 2 0\n",
					CPU_AMD(0x19, 1), ice_lake + 1);
	assert_int_equal(plan(lines, false, CPU_AMD(0x19, 1), 0, "").items[0].config[0], 0xaa);
	assert_int_equal(plan(lines, false, CPU_INTEL(6, 0x6c), 0, "").items[0].config[0], 0xbb);
	struct events other = plan(lines, false, CPU_INTEL(6, 0x55), 0, "");
	assert_true(other.count == 2 && !other.items[0].has_code && other.items[1].has_code);
	assert_true(other.items[1].period == 0x35 && other.items[1].type == PERF_TYPE_SOFTWARE);
}

/** A process of one thread, in which each of its @events has @count in frame 1. */
static void add_thread(struct event_totals *event_totals, const char *const *events,
		       struct raw_thread thread, struct raw_counter_state state, uint64_t count)
{
	AUTO_RAW_FILE struct raw_file file = {.fd = -1};
	for (; *events; events++) {
		ARRAY_PUSH(&file.facts, (struct raw_fact){"event", *events});
		ARRAY_PUSH(&thread.counter_states, state);
	}
	AUTO(event_totals_fini) struct event_totals own = {0};
	event_totals_begin_file(&own, &file);
	event_totals_begin_thread(&own, &thread, 0);
	for (uint32_t event = 0; event < file.facts.count; event++)
		event_totals_add(&own, event, 1, count);
	free(thread.counter_states.items);

	AUTO_BUFFER struct buffer packed = {0};
	event_totals_pack(&own, &packed);
	struct cursor cursor = cursor_over(&packed);
	event_totals_merge(event_totals, &cursor);
}

/** What is written for frame 1, or -1 for NA. @warning must be in the warnings; "" for none. */
static int64_t written(struct event_totals *event_totals, const char *warning)
{
	AUTO(profile_fini) struct profile profile = {0};
	event_totals_store(event_totals, &profile);
	event_totals_fini(event_totals);
	assert_int_equal(profile.warnings.count, *warning != '\0');
	AUTO_FREE char *text = profile.warnings.count ? warning_text(profile.warnings.items) : NULL;
	if (text && !strstr(text, warning))
		fail_msg("%s", text);
	ARRAY_EACH(count, &profile.event_totals)
		if (count->frame == 1)
			return (int64_t)count->count;
	return -1;
}

static const char *const shown[] = {"0 1 cycles", NULL};
static const struct raw_thread one_second = {.cpu_ns = S};
static const struct raw_counter_state always = {.enabled_ns = S, .running_ns = S};

TEST(each_thread_is_scaled_by_its_own_share_of_a_counter)
{
	struct event_totals event_totals = {0};
	add_thread(&event_totals, shown, one_second, always, 100);
	add_thread(&event_totals, shown, one_second,
		   (struct raw_counter_state){.enabled_ns = S, .running_ns = S / 4}, 100);
	assert_int_equal(written(&event_totals, "cycles had a counter for 62% of the time"), 500);
}

TEST(an_event_that_never_ran_or_missed_threads_is_na)
{
	struct event_totals event_totals = {0};
	add_thread(&event_totals, shown, one_second, (struct raw_counter_state){.enabled_ns = S},
		   0);
	assert_int_equal(written(&event_totals, "never gave it a counter"), -1);

	add_thread(&event_totals, shown, one_second, always, 100);
	add_thread(&event_totals, shown, one_second,
		   (struct raw_counter_state){.failure = RAW_COUNTER_NO_CODE}, 0);
	assert_int_equal(
		written(&event_totals, "in 50% of the CPU time: the host's CPU has no event"), -1);

	add_thread(&event_totals, shown, one_second, always, 100);
	add_thread(&event_totals, shown, (struct raw_thread){.cpu_ns = S / 1000},
		   (struct raw_counter_state){.enabled_ns = S / 1000}, 0);
	assert_int_equal(written(&event_totals, ""), 100);
}

TEST(hosts_add_up_under_different_recipes)
{
	struct event_totals event_totals = {0};
	add_thread(&event_totals, (const char *[]){"1000000 0 r03c7", "4000000 0 r18c7", NULL},
		   one_second, always, 100);
	add_thread(&event_totals, (const char *[]){"500000 0 r0f03", NULL}, one_second, always,
		   100);
	assert_int_equal(written(&event_totals, ""), 550);
}

TEST(time_on_other_cores_is_not_taken_for_sharing)
{
	const char *const large_only[] = {"1000000 16 r03c7", NULL};
	struct event_totals event_totals = {0};
	add_thread(&event_totals, large_only,
		   (struct raw_thread){.cpu_ns = S, .other_cores_ns = S / 100},
		   (struct raw_counter_state){.enabled_ns = S, .running_ns = S - S / 100}, 1000);
	assert_int_equal(written(&event_totals, ""), 1000);
	add_thread(&event_totals, large_only,
		   (struct raw_thread){.cpu_ns = S, .other_cores_ns = S / 2},
		   (struct raw_counter_state){.enabled_ns = S, .running_ns = S / 2}, 1000);
	assert_int_equal(written(&event_totals, "cores of another kind"), -1);
}

RUN_TESTS(CASE(each_host_gets_its_own_recipe), CASE(each_host_gets_its_own_code_or_none),
	  CASE(each_thread_is_scaled_by_its_own_share_of_a_counter),
	  CASE(an_event_that_never_ran_or_missed_threads_is_na),
	  CASE(hosts_add_up_under_different_recipes),
	  CASE(time_on_other_cores_is_not_taken_for_sharing))
