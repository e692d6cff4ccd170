// planted STEADY_S SUSPECT_S [ADDED_S]: that many CPU seconds in each of three functions.

#include "work.h"

DEFINE_WORK(steady)
DEFINE_WORK(suspect)
DEFINE_WORK(added)

int main(int argc, char **argv)
{
	steady(strtod(argv[1], NULL));
	suspect(strtod(argv[2], NULL));
	if (argc > 3)
		added(strtod(argv[3], NULL));
	return 0;
}
