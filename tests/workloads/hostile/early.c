// Linked with early_library.c. Also starts a C11 thread.

#include "../work.h"

#include <threads.h>

void early_join(void);

DEFINE_WORK(work)

static int c11_thread(void *unused)
{
	work(0.3);
	return 42;
}

int main(void)
{
	thrd_t thread;
	int result;
	EXPECT(thrd_create(&thread, c11_thread, NULL) == thrd_success);
	EXPECT(thrd_join(thread, &result) == thrd_success && result == 42);
	early_join();
	report_cpu();
	return 0;
}
