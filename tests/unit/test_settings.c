#include "job.h"
#include "kernel_support.h"
#include "rank_list.h"
#include "settings.h"
#include "unit.h"

TEST(any_path_survives_as_one_plain_word)
{
	static struct settings given = {.rate_hz = 499,
					.rate_falls_ms = 8000,
					.engine = ENGINE_TIMER,
					.recording = UINT64_MAX,
					.instance = 2,
					.outer_rank = 3,
					.delay_ms = 1500,
					.ranks = "0,8-15",
					.run = "/"},
			       parsed;
	for (int byte = 1; byte < 256; byte++)
		given.run[byte] = (char)byte;
	static char text[SETTINGS_MAX_TEXT];
	settings_format(&given, text);
	assert_null(strpbrk(text, " \t\n\"'`\\$;&|<>()*?[]#~!{}"));
	assert_true(settings_parse(text, &parsed));
	assert_string_equal(parsed.run, given.run);
	assert_string_equal(parsed.ranks, given.ranks);
	assert_int_equal(parsed.delay_ms, 1500);
	assert_true(parsed.rate_falls_ms == 8000 && parsed.path_rate_falls_ms == 0);
	assert_true(parsed.rate_hz == 499 && parsed.path_rate_hz == 0 &&
		    parsed.engine == ENGINE_TIMER);
	assert_true(parsed.recording == UINT64_MAX && parsed.instance == 2 &&
		    parsed.outer_rank == 3);
}

TEST(malformed_settings_are_refused)
{
	static struct settings parsed;
	const char *bad[][2] = {
		{"0,1,0", "/a"}, {"1,1,3", "/a"}, {"1,1,0", "a"}, {"1,1,0", "/%4"}, {"1,1", "/a"}};
	static char text[SETTINGS_MAX_TEXT];
	settings_format(&(struct settings){1, 1, .run = "/"}, text);
	assert_true(settings_parse(text, &parsed));
	AUTO_FREE char *middle = xstrndup(text + strlen("1,1,0"), strlen(text) - strlen("1,1,0/"));
	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		snprintf(text, sizeof text, "%s%s%s", bad[i][0], middle, bad[i][1]);
		assert_false(settings_parse(text, &parsed));
	}
	snprintf(text, sizeof text, "1,1,0%s/%0*d", middle, SETTINGS_MAX_RUN, 0);
	assert_false(settings_parse(text, &parsed));
	assert_false(settings_parse("", &parsed));
}

TEST(rank_lists_hold_their_ranks_and_ranges)
{
	for (int64_t rank = -1; rank < 20; rank++)
		assert_int_equal(rank_list_holds("0,8-15,3", rank),
				 rank == 0 || rank == 3 || (rank >= 8 && rank <= 15));
	assert_true(rank_list_holds("", 7));
	const char *bad[] = {"-1", "3-1", "1,", "1-", "1 2", "a", "99999999999999999999", "1-2-3"};
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_false(rank_list_next(&bad[i], &(int64_t){0}, &(int64_t){0}));
}

TEST(slurm_is_asked_last_and_only_in_a_step)
{
	assert_null(rank_find((char *[]){"SLURM_PROCID=0", "PMI_RANKS=3", NULL}).rank);
	char *step[] = {"SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=2", NULL, NULL};
	assert_string_equal(rank_find(step).rank, "1");
	step[2] = "OMPI_COMM_WORLD_RANK=5";
	assert_string_equal(rank_find(step).rank, "5");
}

TEST(launch_tool_is_known_by_its_whole_name)
{
	assert_true(program_has_launch_tool_name("/usr/bin/bash"));
	assert_true(program_has_launch_tool_name("mpirun"));
	assert_true(program_has_launch_tool_name("/opt/ompi6/bin/ompi-prterun"));
	assert_false(program_has_launch_tool_name("/home/bash/hydra"));
	assert_false(program_has_launch_tool_name("/bin/timestep"));
	assert_true(path_is_system("/usr/lib64/libc.so.6"));
	assert_false(path_is_system("/usr/local/lib/libmine.so"));
}

TEST(launches_are_named_by_the_launchers_own_variables)
{
	char *variables[] = {"I_MPI_HYDRA_UUID=one", "PALS_APID=one", "FLUX_JOB_ID=one"};
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		char *environment[] = {"PMI_RANK=3", "PMI_SIZE=8", variables[i], NULL};
		assert_string_equal(rank_find(environment).launch, "one");
	}
}

static bool read_config(const char *path, char *text, size_t size)
{
	snprintf(text, size, "CONFIG_HAVE_POSIX_CPU_TIMERS_TASK_WORK=y\n%s",
		 strstr(path, "backported") ? "CONFIG_POSIX_CPU_TIMERS_TASK_WORK=y\n" : "");
	return strncmp(path, "/lib/modules/", strlen("/lib/modules/")) == 0;
}

TEST(only_newer_kernels_have_harmless_timers)
{
	assert_false(cpu_timers_are_harmless("4.18.0-513.el8.x86_64", read_config));
	assert_false(cpu_timers_are_harmless("5.4.0", read_config));
	assert_true(cpu_timers_are_harmless("4.18.0-backported", read_config));
	assert_true(cpu_timers_are_harmless("5.14.0-70.13.1.el9_0.aarch64", read_config));
	assert_true(cpu_timers_are_harmless("5.16.0", read_config));
	assert_true(cpu_timers_are_harmless("6.1", read_config));
	assert_true(kernel_is_rhel("5.14.0-70.13.1.el9_0.aarch64", '9', 0));
	assert_false(kernel_is_rhel("5.4.276-1.el8.elrepo.x86_64", '8', 0));
}

RUN_TESTS(CASE(any_path_survives_as_one_plain_word), CASE(malformed_settings_are_refused),
	  CASE(rank_lists_hold_their_ranks_and_ranges),
	  CASE(slurm_is_asked_last_and_only_in_a_step),
	  CASE(launch_tool_is_known_by_its_whole_name),
	  CASE(launches_are_named_by_the_launchers_own_variables),
	  CASE(only_newer_kernels_have_harmless_timers))
