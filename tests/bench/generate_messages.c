#include "generate_messages.h"

#include "base/wire.h"
#include "message_format.h"

#include <stdio.h>

#define ROUNDS 100
#define REDUCTIONS 1000
#define REDUCTION_NS 2000
#define SAMPLED_REDUCTIONS 160

static void put_numbers(struct buffer *out, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		wire_put_number(out, numbers[i]);
}

#define PUT(out, ...)                                                                              \
	put_numbers(out, (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})))

/** Move @payload to the end of @file. */
static void end_record(struct buffer *file, enum message_record type, struct buffer *payload)
{
	wire_put_number(file, type);
	wire_put_bytes(file, payload->bytes, payload->length);
	buffer_truncate(payload, 0);
}

static void put_site(struct buffer *payload, const char *call, uint64_t address, uint64_t flags,
		     uint64_t bytes, const uint64_t calls[MESSAGE_SIZE_CLASSES])
{
	wire_put_text(payload, call);
	PUT(payload, RAW_MODULE_FIRST, address, flags, bytes, MESSAGE_SIZE_CLASSES);
	put_numbers(payload, calls, MESSAGE_SIZE_CLASSES);
}

bool generate_messages(const char *raw_path, uint32_t rank, uint32_t ranks,
		       const struct module_identity *module, uint64_t address)
{
	AUTO_BUFFER struct buffer file = {0};
	AUTO_BUFFER struct buffer payload = {0};
	PUT(&payload, MESSAGES_COUNTED, rank + 1, ranks);
	end_record(&file, MESSAGE_PROCESS, &payload);
	PUT(&payload, RAW_MODULE_FIRST, module->flags);
	wire_put_text(&payload, module->path);
	PUT(&payload, 0, module->file_size, module->modified_ns);
	end_record(&file, MESSAGE_MODULE, &payload);

	int64_t side = 1;
	while ((side + 1) * (side + 1) * (side + 1) <= ranks)
		side++;
	uint64_t sends[MESSAGE_SIZE_CLASSES] = {0}, sent_bytes = 0;
	for (int place = 0; place < 27; place++) {
		static const uint64_t sizes[] = {0, 8000, 800, 8};
		int x = place % 3 - 1, y = place / 3 % 3 - 1, z = place / 9 - 1;
		uint64_t size = sizes[abs(x) + abs(y) + abs(z)];
		if (!size)
			continue;
		int64_t partner = (rank + 3 * (int64_t)ranks + x + side * (y + side * z)) % ranks;
		PUT(&payload, (uint64_t)partner + 1, ROUTE_POINT_TO_POINT, ROUNDS, ROUNDS * size);
		end_record(&file, MESSAGE_PARTNER, &payload);
		sends[message_size_class(size)] += ROUNDS;
		sent_bytes += ROUNDS * size;
	}
	put_site(&payload, "MPI_Isend", address, MESSAGE_SITE_TO_PARTNER, sent_bytes, sends);
	end_record(&file, MESSAGE_SITE, &payload);

	uint64_t reductions[MESSAGE_SIZE_CLASSES] = {0};
	reductions[message_size_class(8)] = REDUCTIONS;
	put_site(&payload, "MPI_Allreduce", address, 0, 8ull * REDUCTIONS, reductions);
	end_record(&file, MESSAGE_SITE, &payload);
	// In each reduction another rank is the last to arrive.
	PUT(&payload, 1, ranks, SAMPLED_REDUCTIONS);
	for (uint32_t block = 0; block < SAMPLED_REDUCTIONS; block++)
		PUT(&payload, block % ranks == rank ? REDUCTION_NS : 3 * REDUCTION_NS);
	end_record(&file, MESSAGE_SERIES, &payload);
	PUT(&payload, 1, 0, REDUCTIONS, 2ull * REDUCTION_NS * REDUCTIONS);
	end_record(&file, MESSAGE_TIMING, &payload);

	const uint32_t header[] = {MESSAGE_MAGIC, raw_checksum((uint8_t *)file.bytes, file.length)};
	AUTO_FREE char *path = xformat("%s" MESSAGE_SUFFIX, raw_path);
	FILE *out = fopen(path, "we");
	if (!out)
		return false;
	bool written =
		fwrite(header, sizeof header, 1, out) && fwrite(file.bytes, file.length, 1, out);
	return fclose(out) == 0 && written;
}
