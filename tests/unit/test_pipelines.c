// Each script runs in the real `sh -e`, with and without the traps.

#include "base/files.h"
#include "base/text.h"
#include "sweep/pipelines.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

static const struct {
	const char *script;
	int noted;
} rows[] = {
	{"f | cat", 3},
	{"echo a | f | cat", 3},
	{"A=1 f 2>&1 |\n cat # a | b", 3},
	{"f | cat && echo done", 3},
	{"exec sh -c 'exit 3' | cat", 3},
	{"x=$(f | cat); echo \"$x\"", 3},
	{"(echo a; f; echo b) | cat", 3},
	{"for i in 1 2; do f; done | cat", 3},
	{"case a in a|b) f | cat;; (c) ;; esac", 3},
	{"if true; then f | cat; else :; fi", 3},
	{"g() { f | cat; }\ng", 3},
	{"cat <<-'E' | f | cat\n\ta | b ' (\n\tE\necho $((1 | (2)))", 3},
	{"grep a /no/such/file 2>/dev/null | cat", 2},
	{"yes | head -1", 0},
	{"yes | grep y | grep -q y", 0},
	{"echo a | LC_ALL=C grep b | wc -l", 0},
	{"f | cat || true", 0},
	{"{ f | cat; } || true", 0},
	{"! f | cat", 0},
	{"if f | cat; then echo yes; fi", 0},
	{"until f | cat; do :; done", 0},
	{"set +e; f | cat", 0},
	{"f | cat & wait", 0},
	{"echo \"$(f | cat)\" 'f | cat' f\\|cat ${x:-f|cat} `echo '|'` >|/dev/null", 0},
	{"echo a | f", 0},
	{"f | cat; echo 'unclosed", 0},
};

/** What @script prints, and its status. */
static char *run(const char *script)
{
	AUTO_FREE char *whole = xformat("f() { echo out; return 3; }\n%s", script);
	AUTO_FREE char *word = shell_word(whole);
	AUTO_FREE char *command = xformat("sh -ec %s 2>/dev/null; echo $?", word);
	FILE *output = popen(command, "r"); // NOLINT(cert-env33-c)
	assert_non_null(output);
	char text[256] = "";
	assert_true(fread(text, 1, sizeof text - 1, output) > 0);
	pclose(output);
	return xstrdup(text);
}

static void failures_are_noted_and_nothing_else_changes(void **state)
{
	(void)state;
	char folder[] = "/tmp/crossprof-pipelines-XXXXXX";
	assert_non_null(mkdtemp(folder));
	AUTO_FREE char *path = xformat("%s/failures", folder);
	pipelines_export(path);
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		AUTO_FREE char *script = pipelines_watch(rows[i].script);
		AUTO_FREE char *bare = run(rows[i].script);
		AUTO_FREE char *watched = run(script);
		int noted = pipelines_take_failure(path);
		if (noted != rows[i].noted || strcmp(bare, watched) != 0)
			fail_msg("%s noted %d, and printed %s for %s", script, noted, watched,
				 bare);
	}
	rmdir(folder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(failures_are_noted_and_nothing_else_changes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
