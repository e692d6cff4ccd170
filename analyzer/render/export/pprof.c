// pprof's profile.proto, gzipped. Its two kinds of sample are our two streams: `paths` has the
// callers, and `flat` has the ranks and the function table's very numbers. Each adds up to the CPU
// time.

#include "base/text.h"
#include "base/wire.h"
#include "measures/rowtimes.h"
#include "render/export/export.h"
#include "render/export/stacks.h"

#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>

// The numbers of the fields.
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_DURATION = 10,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_TYPE
};
enum {
	TYPE_NAME = 1,
	TYPE_UNIT
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_TEXT
};
enum {
	MAPPING_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_LINE = 4
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_FILE = 4,
	FUNCTION_START_LINE
};

#define WIRE_NUMBER 0
#define WIRE_BYTES 2

struct encoder {
	struct stacks stacks;
	struct thread_list thread_list;
	struct buffer out;
	struct interner strings;
	struct map mapping_by_module;
	struct tally rank_rows; // of the process in hand
	uint32_t process;
};

static void encoder_fini(struct encoder *encoder)
{
	stacks_fini(&encoder->stacks);
	thread_list_fini(&encoder->thread_list);
	free(encoder->out.bytes);
	interner_fini(&encoder->strings);
	map_fini(&encoder->mapping_by_module);
	tally_fini(&encoder->rank_rows);
}

static void put_number(struct buffer *message, unsigned field, uint64_t value)
{
	wire_put_number(message, field << 3 | WIRE_NUMBER);
	wire_put_number(message, value);
}

/** @part is empty again afterwards. */
static void put_part(struct buffer *message, unsigned field, struct buffer *part)
{
	wire_put_number(message, field << 3 | WIRE_BYTES);
	wire_put_bytes(message, part->bytes, part->length);
	buffer_truncate(part, 0);
}

static void put_text(struct encoder *encoder, struct buffer *message, unsigned field,
		     const char *text)
{
	AUTO_FREE char *safe = printable(text ? text : "");
	put_number(message, field, interner_number(&encoder->strings, safe));
}

static uint32_t mapping_of(struct encoder *encoder, const char *module)
{
	uint32_t *id =
		map_at(&encoder->mapping_by_module, interner_number(&encoder->strings, module));
	if (*id == NONE) {
		AUTO_BUFFER struct buffer mapping = {0};
		put_number(&mapping, MAPPING_ID, *id = (uint32_t)encoder->mapping_by_module.count);
		put_text(encoder, &mapping, MAPPING_FILE, module);
		put_number(&mapping, MAPPING_HAS_FUNCTIONS,
			   true); // so that pprof looks for no binary
		put_part(&encoder->out, PROFILE_MAPPING, &mapping);
	}
	return *id;
}

/** A function's id is 1 + its row. */
static void put_location(struct encoder *encoder, uint32_t id, const char *module,
			 const uint32_t *rows, uint32_t count, uint32_t line)
{
	AUTO_BUFFER struct buffer location = {0};
	AUTO_BUFFER struct buffer entry = {0};
	put_number(&location, LOCATION_ID, id);
	put_number(&location, LOCATION_MAPPING, mapping_of(encoder, module));
	for (uint32_t i = 0; i < count; i++) {
		put_number(&entry, LINE_FUNCTION, rows[i] + 1);
		put_number(&entry, LINE_NUMBER, i ? 0 : line);
		put_part(&location, LOCATION_LINE, &entry);
	}
	put_part(&encoder->out, PROFILE_LOCATION, &location);
}

/** Each row has a location of its function's id, and so has `unsampled`, after them. The addresses'
 * follow. */
static void put_functions(struct encoder *encoder)
{
	const struct match *match = &encoder->stacks.table->match;
	AUTO_BUFFER struct buffer function = {0};
	for (uint32_t row = 0; row <= match->rows.count; row++) {
		bool extra = row == match->rows.count;
		const struct match_row *id =
			extra ? &(struct match_row){.module = NAME_UNKNOWN_MODULE}
			      : &match->rows.items[row];
		put_number(&function, FUNCTION_ID, row + 1);
		put_text(encoder, &function, FUNCTION_NAME,
			 extra ? NAME_UNSAMPLED : encoder->stacks.names[row]);
		put_text(encoder, &function, FUNCTION_FILE, id->file);
		put_number(&function, FUNCTION_START_LINE, id->line);
		put_part(&encoder->out, PROFILE_FUNCTION, &function);
		put_location(encoder, row + 1, id->module, &row, 1, 0);
	}
}

static void put_sample(struct encoder *encoder, struct buffer *locations, uint64_t path_ns,
		       uint64_t flat_ns, uint32_t rank)
{
	AUTO_BUFFER struct buffer sample = {0};
	put_part(&sample, SAMPLE_LOCATIONS, locations);
	put_number(&sample, SAMPLE_VALUES, path_ns);
	put_number(&sample, SAMPLE_VALUES, flat_ns);
	if (rank != NONE) {
		// As text, since a number that is 0 reads as no label.
		AUTO_FREE char *digits = xformat("%u", rank);
		AUTO_BUFFER struct buffer label = {0};
		put_text(encoder, &label, LABEL_KEY, "rank");
		put_text(encoder, &label, LABEL_TEXT, digits);
		put_part(&sample, SAMPLE_LABEL, &label);
	}
	put_part(&encoder->out, PROFILE_SAMPLE, &sample);
}

static void put_paths(struct encoder *encoder)
{
	const struct stacks *stacks = &encoder->stacks;
	const struct match *match = &stacks->table->match;
	uint32_t unsampled = match->rows.count + 1, first_address = unsampled + 1;
	for (uint32_t index = 0; stacks->paths.nodes.count && index < stacks->paths.addresses.count;
	     index++) {
		const struct address_row *address = &stacks->paths.addresses.items[index];
		uint32_t rows[MAX_FRAME_ROWS];
		uint32_t count = match_frame_rows(match->placements[0], &stacks->run->profile,
						  address->frame, rows);
		put_location(encoder, first_address + index, match->rows.items[rows[0]].module,
			     rows, count, address->line);
	}
	AUTO_BUFFER struct buffer locations = {0};
	for (uint32_t leaf = 0; leaf < stacks->paths.nodes.count; leaf++) {
		if (!stacks->paths.nodes.items[leaf].self_ns)
			continue;
		for (uint32_t node = leaf; node != NONE;
		     node = stacks->paths.nodes.items[node].parent)
			wire_put_number(&locations,
					first_address + stacks->paths.nodes.items[node].address);
		put_sample(encoder, &locations, stacks->paths.nodes.items[leaf].self_ns, 0, NONE);
	}
	wire_put_number(&locations, unsampled);
	put_sample(encoder, &locations, stacks->pathless_ns, 0, NONE);
}

static void put_process(struct encoder *encoder)
{
	AUTO_BUFFER struct buffer locations = {0};
	ARRAY_EACH(row, &encoder->rank_rows.touched) {
		wire_put_number(&locations, *row + 1);
		put_sample(encoder, &locations, 0, encoder->rank_rows.sums[*row],
			   encoder->thread_list.processes.items[encoder->process].rank);
	}
	tally_clear(&encoder->rank_rows);
}

static void add_thread(const struct listed_thread *thread, const struct tally *rows, void *argument)
{
	struct encoder *encoder = argument;
	if (thread->process != encoder->process)
		put_process(encoder);
	encoder->process = thread->process;
	ARRAY_EACH(row, &rows->touched)
		tally_add(&encoder->rank_rows, *row, rows->sums[*row]);
}

static void put_heading(struct encoder *encoder)
{
	const struct profile_summary *summary = &encoder->stacks.run->profile.summary;
	intern(&encoder->strings, "");    // which must be the first
	mapping_of(encoder, NAME_BINARY); // The first mapping is taken for the program.
	AUTO_BUFFER struct buffer type = {0};
	static const char *const types[] = {"paths", "flat"};
	for (size_t i = 0; i < COUNT_OF(types); i++) {
		put_text(encoder, &type, TYPE_NAME, types[i]);
		put_text(encoder, &type, TYPE_UNIT, "nanoseconds");
		put_part(&encoder->out, PROFILE_SAMPLE_TYPE, &type);
	}
	put_text(encoder, &encoder->out, PROFILE_DEFAULT_TYPE,
		 types[!encoder->stacks.paths.nodes.count]);
	put_number(&encoder->out, PROFILE_DURATION, summary->wall_ns);
	put_text(encoder, &encoder->out, PROFILE_COMMENT, summary->command);
	put_text(encoder, &encoder->out, PROFILE_COMMENT,
		 "Ranks are labels of -sample_index=flat; call paths are summed over them.");
}

static struct error *gzip(const struct buffer *plain, struct buffer *out)
{
	const int with_gzip_header = 16, memory_level = 8;
	z_stream stream = {.next_in = (const Bytef *)plain->bytes, .avail_in = (uInt)plain->length};
	if (plain->length > INT_MAX)
		return error_advise(error_new("the profile is larger than pprof's limit of 2 GiB"),
				    "Use --format folded, or record fewer --ranks.");
	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + with_gzip_header,
			 memory_level, Z_DEFAULT_STRATEGY) != Z_OK)
		return error_new("zlib cannot start");
	Bytef block[65536];
	int result;
	do {
		stream.next_out = block;
		stream.avail_out = sizeof block;
		result = deflate(&stream, Z_FINISH);
		buffer_add_bytes(out, block, sizeof block - stream.avail_out);
	} while (result == Z_OK);
	deflateEnd(&stream);
	return result == Z_STREAM_END ? NULL : error_new("zlib failed");
}

struct error *export_pprof(const struct table *table, struct buffer *out)
{
	AUTO(encoder_fini) struct encoder encoder = {.rank_rows = tally_new(table->rows.count)};
	TRY(stacks_load(&encoder.stacks, table));
	TRY(thread_list_load(&encoder.thread_list, encoder.stacks.run->path));
	put_heading(&encoder);
	put_functions(&encoder);
	put_paths(&encoder);
	TRY(row_times_visit(table, 0, &encoder.thread_list, add_thread, &encoder));
	put_process(&encoder);
	ARRAY_EACH(string, &encoder.strings.strings) {
		wire_put_number(&encoder.out, PROFILE_STRING << 3 | WIRE_BYTES);
		wire_put_text(&encoder.out, *string);
	}
	return gzip(&encoder.out, out);
}
