// routes PLUGIN sleeps in libc, which it reaches in a different way each time. It is linked with
// one copy of sleeper.c, and PLUGIN is another.

#include <dlfcn.h>
#include <link.h>
#include <time.h>
#include <unistd.h>

int by_name(void);
int by_pointer(void);

__attribute__((noinline)) int by_lookup(void *library)
{
	return ((int (*)(useconds_t))dlsym(library, "usleep"))(20000) + 1;
}

__attribute__((noinline)) int by_handle(void)
{
	return ((int (*)(useconds_t))dlsym(dlopen("libc.so.6", RTLD_NOW), "usleep"))(20000) + 1;
}

int main(int argc, char **argv)
{
#ifdef OWN_R_DEBUG
	if (!_r_debug.r_map)
		return 1;
#endif
	while (clock() < CLOCKS_PER_SEC / 30)
		;
	void *plugin = dlopen(argv[1], RTLD_NOW | RTLD_DEEPBIND);
	int (*deeply_bound)(void) = (int (*)(void))dlsym(plugin, "deeply_bound");
	return by_name() + by_pointer() + by_lookup(RTLD_NEXT) + by_handle() + deeply_bound() != 5;
}
