#pragma once

// Each returns NULL, with errno set, or a string for the caller to free.

/** Links stay as they are: an automounter's own path may not exist on other hosts. */
char *path_absolute(const char *path);

/** The way from the folder @from to the folder @to. Both exist. */
char *path_between(const char *from, const char *to);
