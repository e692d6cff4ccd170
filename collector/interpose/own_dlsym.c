// The counting library's own calls of dlsym() come here, by the linker's --wrap. For a function
// that the library wraps, glibc's table would give the wrapper back. See redirect.h.

#include "interpose/redirect.h"

void *__real_dlsym(void *handle, const char *name);
void *__wrap_dlsym(void *handle, const char *name);

void *__wrap_dlsym(void *handle, const char *name)
{
	void *original = redirect_original(name);
	return original ? original : __real_dlsym(handle, name);
}
