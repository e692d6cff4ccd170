#include "code/remarks/remarks.h"

#include "base/files.h"
#include "base/text.h"
#include "code/remarks/provenance.h"
#include "names/producer.h"

#include <dwarf.h>

#define MAX_TEXT_BYTES (2ull << 30) // of all records together
#define MAX_FILE_BYTES (1ull << 30)
#define USUAL_FOLDERS 200
#define FEW_FILES 64

/** A record that has been read. */
struct opened {
	struct opt_record opt_record;
	struct error *error;
};

struct finder {
	struct remarks *remarks;
	const struct resolver *resolver;
	const hot_function_list *functions;
	const struct map *call_lines;
	struct opt_record_search search;
	struct interner symbols;
	struct opened **opened; // by file
	uint64_t bytes_left;
};

static const struct profile_function *function_of(const struct finder *finder,
						  const struct hot_function *hot)
{
	return profile_outermost(finder->resolver->profile, hot->frame);
}

/** The producer of @hot, or NULL if that compiler can have left no optimisation record. */
static const char *producer_with_opt_record(const struct finder *finder,
					    const struct hot_function *hot)
{
	const char *producer =
		hot->instructions.count && function_of(finder, hot)->unit
			? profile_producer(finder->resolver->profile, function_of(finder, hot))
			: NULL;
	enum compiler compiler = compiler_of(producer);
	bool lacks_flag = compiler == COMPILER_GCC && producer_has_flags(producer) &&
			  !producer_has(producer, "-fsave-optimization-record");
	return compiler == COMPILER_OTHER || compiler == COMPILER_INTEL || lacks_flag ? NULL
										      : producer;
}

static bool is_from_intel(const struct finder *finder, const struct hot_function *hot)
{
	return hot->instructions.count && function_of(finder, hot)->unit &&
	       compiler_of(profile_producer(finder->resolver->profile, function_of(finder, hot))) ==
		       COMPILER_INTEL;
}

static void search_beside(struct finder *finder, const char *path)
{
	AUTO_FREE char *folder = xstrndup(path, (size_t)(base_name(path) - path));
	opt_record_search_add(&finder->search, folder, USUAL_FOLDERS);
}

static void search_around(struct finder *finder, const struct hot_function *hot)
{
	struct resolver_module *module = &finder->resolver->modules.items[hot->module];
	const struct debug_range *unit =
		RANGE_FIND(&module->debug.unit_ranges, hot->range.start + module->debug.shift);
	const char *folder =
		unit ? debug_string(&module->debug.units.items[unit->index].die, DW_AT_comp_dir)
		     : NULL;
	if (folder && *folder == '/')
		opt_record_search_add(&finder->search, folder, USUAL_FOLDERS);
	search_beside(finder, module->recorded.path);
	if (*function_of(finder, hot)->unit == '/')
		search_beside(finder, function_of(finder, hot)->unit);
}

static bool has_text(const struct hot_function *hot, const char *text)
{
	ARRAY_EACH(instruction, &hot->instructions)
		if (strstr(instruction->text, text))
			return true;
	return false;
}

/**
 * Whether LLVM's count of @hot's instructions fits. It counts an empty `asm`, and some pairs as
 * one. Code that finds a thread-local variable has no count to compare: LLVM takes it for one
 * instruction, and the linker rewrites it.
 */
static bool count_fits(const struct hot_function *hot, uint32_t count)
{
	if (has_text(hot, "fs:0x0") || has_text(hot, "rex.W call") || has_text(hot, "tpidr_el0"))
		return true;
	int64_t found = 0;
	ARRAY_EACH(instruction, &hot->instructions)
		found += instruction->control != CONTROL_PADDING;
	return count >= found - found / 50 - 1 && count <= found + found / 25 + 2;
}

/** Whether x86-64 code has vectors at least as wide as gcc's @verdict says. */
static bool has_vectors(const struct hot_function *hot, const char *verdict)
{
	if (has_text(hot, "zmm") || strstr(verdict, "using 64 byte"))
		return has_text(hot, "zmm");
	if (has_text(hot, "ymm") || strstr(verdict, "using 32 byte"))
		return has_text(hot, "ymm");
	// Scalar code uses the registers of 16 bytes too, but not for arithmetic on all lanes.
	ARRAY_EACH(instruction, &hot->instructions)
		if (instruction->parts & 1u << MIX_128 || strstr(instruction->text, "XMMWORD") ||
		    (starts_with_any(instruction->text, "p vp") &&
		     !starts_with_any(instruction->text, "pxor vpxor") &&
		     strstr(instruction->text, "xmm")))
			return true;
	return !strstr(verdict, "using 16 byte");
}

/** gcc calls a loop vectorised that adds in order, though its code may be wholly scalar. */
static bool adds_in_order(const struct opt_record *opt_record, const struct remark *verdict)
{
	ARRAY_EACH(remark, &opt_record->remarks)
		if (remark->kind == REMARK_REDUCTION && remark->symbol == verdict->symbol &&
		    remark->loop_file == verdict->loop_file &&
		    remark->loop_line == verdict->loop_line)
			return true;
	return false;
}

/** Whether @producer's flags surely let gcc reorder sums. */
static bool may_reorder(const char *producer)
{
	return producer_has_fast_math(producer) &&
	       !producer_has(producer, "-fno-associative-math -fno-unsafe-math -fsigned-zeros "
				       "-ftrapping-math -fno-fast-math");
}

/** Whether what @opt_record says of @hot, if anything, can be true of its code. */
static bool fits_code(const struct finder *finder, const struct opt_record *opt_record,
		      const struct hot_function *hot)
{
	const struct profile_function *function = function_of(finder, hot);
	uint32_t symbol = interner_find(&finder->symbols, function->name);
	uint32_t count = symbol == NONE ? NONE : map_get(&opt_record->mentioned, symbol);
	if (count == NONE || hot->range.end - hot->range.start < function->size)
		return true;
	if (!opt_record->compiler)
		return count_fits(hot, count);
	bool is_x86 = finder->resolver->modules.items[hot->module].binary.machine == EM_X86_64;
	const char *producer = profile_producer(finder->resolver->profile, function);
	ARRAY_EACH(remark, &opt_record->remarks) {
		if (remark->symbol != symbol)
			continue;
		if (strstr(remark->text, "using an in-order") && may_reorder(producer))
			return false;
		if (is_x86 && remark->kind == REMARK_VECTORISED &&
		    !has_vectors(hot, remark->text) && !adds_in_order(opt_record, remark))
			return false;
	}
	return true;
}

static const struct opened *open_opt_record(struct finder *finder, uint32_t index)
{
	if (finder->opened[index])
		return finder->opened[index];
	const struct opt_record_file *file = &finder->search.files.items[index];
	struct opened *opened = finder->opened[index] = xcalloc(1, sizeof *opened);
	uint64_t allowed =
			 finder->bytes_left < MAX_FILE_BYTES ? finder->bytes_left : MAX_FILE_BYTES,
		 left = allowed;
	opened->opt_record = (struct opt_record){
		.symbols = &finder->symbols, .call_lines = finder->call_lines, .bytes_left = &left};
	int fd = file_open_regular(file->path);
	gzFile stream = fd < 0 ? NULL : gzdopen(fd, "rb");
	opened->error = !stream             ? error_new("it cannot be read")
			: file->size > left ? error_new("it is too large")
			: file->is_gcc      ? opt_record_read_gcc(&opened->opt_record, stream)
					    : opt_record_read_llvm(&opened->opt_record, stream);
	if (stream)
		gzclose(stream);
	finder->bytes_left -= allowed - left;
	opened->opt_record.bytes_left = NULL;
	return opened;
}

/** Why @opened is not to be trusted for @hot, or NULL. All its functions of that file must fit. */
static const char *find_fault(const struct finder *finder, const struct opened *opened,
			      const struct hot_function *hot, const char *producer)
{
	if (opened->error)
		return opened->error->cause;
	// With link-time optimisation, the name is that of no language.
	const char *compiler = opened->opt_record.compiler;
	if (compiler && !strstr(producer, strrchr(compiler, ' ')))
		return "it is from another compiler";
	ARRAY_EACH(other, finder->functions)
		if (other->instructions.count && other->module == hot->module &&
		    function_of(finder, other)->unit == function_of(finder, hot)->unit &&
		    !fits_code(finder, &opened->opt_record, other))
			return "it does not fit the code";
	return NULL;
}

static void copy_remarks(struct finder *finder, const struct opt_record *opt_record,
			 uint32_t symbol, struct function_remarks *own)
{
	struct interner *strings = &finder->remarks->strings;
	own->is_read = true;
	ARRAY_EACH(remark, &opt_record->remarks)
		if (remark->symbol == symbol || remark->symbol == NONE)
			ARRAY_PUSH(&own->remarks,
				   (struct remark){.kind = remark->kind,
						   .symbol = remark->symbol,
						   .text = intern(strings, remark->text),
						   .file = intern(strings, remark->file),
						   .line = remark->line,
						   .loop_file = intern(strings, remark->loop_file),
						   .loop_line = remark->loop_line});
}

struct candidate {
	const struct opt_record_file *file;
	enum provenance provenance;
};

typedef ARRAY(struct candidate) candidate_list;

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;
	int order = ORDER(right->provenance, left->provenance);
	order = order ? order : ORDER(right->file->modified_ns, left->file->modified_ns);
	return order ? order : strcmp(left->file->path, right->file->path);
}

/** gcc's records hold too little to tell two apart that only their names speak for. */
static bool has_rival(const candidate_list *candidates, const struct candidate *own)
{
	ARRAY_EACH(other, candidates)
		if (own->file->is_gcc && own->provenance < PROVENANCE_OWN &&
		    other->provenance == own->provenance &&
		    strcmp(base_name(other->file->path), base_name(own->file->path)) == 0 &&
		    (other->file->size != own->file->size ||
		     other->file->modified_ns != own->file->modified_ns))
			return true;
	return false;
}

static void find_remarks(struct finder *finder, const struct hot_function *hot,
			 const char *producer, struct function_remarks *own)
{
	const struct profile_function *function = function_of(finder, hot);
	uint32_t symbol = interner_find(&finder->symbols, function->name);
	AUTO_ARRAY candidate_list candidates = {0};
	ARRAY_EACH(file, &finder->search.files) {
		enum provenance provenance =
			file->is_gcc == (compiler_of(producer) == COMPILER_GCC)
				? provenance_of(file, &finder->resolver->modules.items[hot->module],
						function, producer,
						finder->search.files.count <= FEW_FILES)
				: PROVENANCE_UNRELATED;
		if (provenance != PROVENANCE_UNRELATED)
			ARRAY_PUSH(&candidates, (struct candidate){file, provenance});
	}
	ARRAY_SORT(&candidates, compare_candidates);
	ARRAY_EACH(candidate, &candidates) {
		const struct opt_record_file *file = candidate->file;
		if (file->is_gcc && candidate->provenance < candidates.items[0].provenance)
			break;
		const char *fault =
			candidate->provenance == PROVENANCE_NEWER ? "it is newer than the binary"
			: candidate->provenance == PROVENANCE_OTHER_BUILD ? "it is of another build"
			: has_rival(&candidates, candidate)
				? "another of that name may be this build's"
				: NULL;
		const struct opened *opened =
			fault ? NULL
			      : open_opt_record(finder,
						(uint32_t)(file - finder->search.files.items));
		fault = fault ? fault : find_fault(finder, opened, hot, producer);
		bool is_mentioned =
			!fault && map_get(&opened->opt_record.mentioned, symbol) != NONE;
		// LLVM mentions every function. gcc may have had nothing to say, or another part
		// may.
		if (!fault && (is_mentioned || file->is_gcc))
			copy_remarks(finder, &opened->opt_record, symbol, own);
		if (fault && !own->rejection && candidate->provenance != PROVENANCE_ANY_NAME)
			own->rejection =
				intern_format(&finder->remarks->strings, "%s is left out, since %s",
					      base_name(file->path), fault);
		if (is_mentioned)
			break;
	}
	own->rejection = own->is_read ? NULL : own->rejection;
}

void remarks_init(struct remarks *remarks, const struct resolver *resolver,
		  const hot_function_list *functions, const struct map *call_lines,
		  const string_list *folders)
{
	*remarks = (struct remarks){0};
	ARRAY_EXTEND(&remarks->functions, functions->count);
	struct finder finder = {.remarks = remarks,
				.resolver = resolver,
				.functions = functions,
				.call_lines = call_lines,
				.bytes_left = MAX_TEXT_BYTES};
	ARRAY_EACH(hot, functions) {
		if (!producer_with_opt_record(&finder, hot))
			continue;
		intern(&finder.symbols, function_of(&finder, hot)->name);
		opt_record_search_hint(&finder.search, function_of(&finder, hot)->unit);
	}
	for (uint32_t i = 0; finder.symbols.strings.count && i < folders->count; i++)
		opt_record_search_add(&finder.search, folders->items[i],
				      OPT_RECORD_SEARCH_THOROUGH);
	ARRAY_EACH(hot, functions)
		if (producer_with_opt_record(&finder, hot))
			search_around(&finder, hot);

	finder.opened = xcalloc(finder.search.files.count, sizeof(struct opened *));
	for (uint32_t i = 0; i < functions->count; i++) {
		const char *producer = producer_with_opt_record(&finder, &functions->items[i]);
		if (producer)
			find_remarks(&finder, &functions->items[i], producer,
				     &remarks->functions.items[i]);
		else if (is_from_intel(&finder, &functions->items[i]))
			remarks->functions.items[i].rejection =
				"of Intel's compilers has no remarks on loops; -qopt-report writes "
				"them for you to read";
	}
	for (uint32_t i = 0; i < finder.search.files.count; i++) {
		if (finder.opened[i]) {
			opt_record_fini(&finder.opened[i]->opt_record);
			error_free(finder.opened[i]->error);
		}
		free(finder.opened[i]);
	}
	free(finder.opened);
	opt_record_search_fini(&finder.search);
	interner_fini(&finder.symbols);
}

void remarks_fini(struct remarks *remarks)
{
	ARRAY_EACH(function, &remarks->functions)
		free(function->remarks.items);
	free(remarks->functions.items);
	interner_fini(&remarks->strings);
}
