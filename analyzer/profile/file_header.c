#include "profile/file_header.h"

#include "base/files.h"
#include "profile/schema.h"

#include <unistd.h>

#define HEADER_SIZE 72
#define VERSION_OFFSET 60
#define APPLICATION_ID_OFFSET 68

static uint32_t big_endian(const uint8_t *bytes)
{
	return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 |
	       bytes[3];
}

bool file_header_read(const char *path, struct file_header *header)
{
	uint8_t bytes[HEADER_SIZE];
	AUTO_CLOSE int fd = file_open_regular(path);
	if (fd < 0 || read(fd, bytes, HEADER_SIZE) != HEADER_SIZE ||
	    memcmp(bytes, "SQLite format 3", 16) != 0)
		return false;
	header->is_ours = big_endian(bytes + APPLICATION_ID_OFFSET) == PROFILE_APPLICATION_ID;
	header->version = big_endian(bytes + VERSION_OFFSET);
	return true;
}

bool file_is_database(const char *path)
{
	return file_header_read(path, &(struct file_header){0});
}

bool file_is_profile(const char *path)
{
	struct file_header header;
	return file_header_read(path, &header) && header.is_ours;
}
