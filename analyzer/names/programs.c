#include "names/programs.h"

#include "base/text.h"

bool program_is_file_tool(const char *path)
{
	const char *name = base_name(path);
	return is_one_of(name, strlen(name),
			 "gzip gunzip pigz bzip2 bunzip2 pbzip2 lbzip2 xz zstd pzstd lz4 zip unzip "
			 "tar cpio rsync cp mv rm dd cat head tail tee cut tr sort uniq wc find "
			 "grep sed awk gawk mawk diff cmp cksum md5sum sha1sum sha256sum sha512sum "
			 "coreutils h5repack h5diff h5dump nccopy ncdump");
}
