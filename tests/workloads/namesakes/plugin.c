// A plugin whose function has a version of its own, and so is not displaced by libc's.

double execvp(double x)
{
	return x + 100;
}

double plugin(void)
{
	return execvp(1);
}
