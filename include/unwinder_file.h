// Where libunwind is looked for: where the build found it, then where distributions keep it.
#pragma once

#define UNWINDER_NAME "libunwind-" UNWINDER_ARCH ".so.8"

#define UNWINDER_PATHS                                                                             \
	{                                                                                          \
		UNWINDER_FOLDER "/" UNWINDER_NAME,                                                 \
			"/usr/lib/" UNWINDER_ARCH "-linux-gnu/" UNWINDER_NAME,                     \
			"/usr/lib64/" UNWINDER_NAME, "/usr/lib/" UNWINDER_NAME,                    \
	}
