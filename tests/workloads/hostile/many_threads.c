// 10,000 threads, each far shorter than a sampling period. Reports its peak memory.

#include "../work.h"

#include <pthread.h>

#define AT_ONCE 4

static void *brief(void *unused)
{
	for (long turn = 0; turn < 100000; turn++)
		__asm__ volatile("" : "+r"(turn));
	return NULL;
}

int main(void)
{
	for (long started = 0; started < repeats(10000); started += AT_ONCE) {
		pthread_t threads[AT_ONCE];
		for (int i = 0; i < AT_ONCE; i++)
			EXPECT(pthread_create(&threads[i], NULL, brief, NULL) == 0);
		for (int i = 0; i < AT_ONCE; i++)
			pthread_join(threads[i], NULL);
	}
	BURN(0.1);
	FILE *status = fopen("/proc/self/status", "r");
	char line[256];
	while (fgets(line, sizeof line, status))
		if (strncmp(line, "VmHWM:", 6) == 0)
			fprintf(stderr, "peak_kib=%ld\n", strtol(line + 6, NULL, 10));
	fclose(status);
	report_cpu();
	return 0;
}
