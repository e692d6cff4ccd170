#include "names/parse_symbol.h"

#include "base/text.h"
#include "names/cxx.h"
#include "names/demangle.h"
#include "names/fortran.h"
#include "names/parts.h"
#include "names/regions.h"
#include "names/rust.h"

#define WORD_CHARACTERS "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool is_clone_word(const char *word, size_t length)
{
	if (count_digits(word) >= length)
		return true; // a number, or the empty word in Intel's "..0"
	// These are optimisations, the names of target clones, and the parts of a coroutine.
	return is_one_of(
		       word, length,
		       "isra constprop part cold lto_priv llvm localalias clone specialized __uniq "
		       "__part argprom retelim split default resolver ifunc popcnt fma fma4 xop "
		       "bmi bmi2 mmx aes A L V W X Z a h simdclone actor resume destroy cleanup "
		       "void") ||
	       (*word == 't' && count_digits(word + 1) && word[length - 1] == 'p') ||
	       starts_with_any(word, "avx sse ssse arch_ _M");
}

/** Cut the clone suffixes off @symbol, in place. A suffix that is not known stays. */
static void cut_clones(char *symbol, struct interner *strings, struct source_name *out)
{
	char *stem_end = strchr(symbol + symbol_stem_length(symbol), '.');
	if (!stem_end)
		return;
	const char *serial = NULL;
	for (const char *word = stem_end; *word;) {
		size_t length = strcspn(++word, ".");
		if (!is_clone_word(word, length))
			return;
		// An optimisation's number only counts clones, but the numbers below distinguish
		// different functions of the same name.
		if (word == stem_end + 1 && length && count_digits(word) == length)
			serial = word;
		if (is_one_of(word, length, "lto_priv llvm __uniq") && word[length])
			serial = word + length + 1;
		word += length;
	}
	if (serial)
		out->serial = intern_format(strings, "%.*s", (int)count_digits(serial), serial);
	out->hostless = serial == stem_end + 1;
	out->reasons |= MERGE_CLONE;
	*stem_end = '\0';
}

/** Turn a demangler's "f(int) [clone .a] [clone .b]" into "f(int).a.b". */
static char *join_clones(const char *symbol)
{
	struct buffer joined = {0};
	const char *clone = strstr(symbol, " [clone .");
	buffer_add_bytes(&joined, symbol, clone ? (size_t)(clone - symbol) : strlen(symbol));
	for (; clone; clone = strstr(clone, " [clone .")) {
		clone += strlen(" [clone ");
		buffer_add_bytes(&joined, clone, strcspn(clone, "]"));
	}
	return buffer_take(&joined);
}

/** Remove from @name, in place, every @open that is followed by some of @inner and then @close. */
static bool cut_all(char *name, const char *open, const char *inner, const char *close)
{
	bool cut = false;
	for (char *start = name; (start = strstr(start, open));) {
		const char *end = start + strlen(open) + strspn(start + strlen(open), inner);
		if (end == start + strlen(open) || !starts_with(end, close)) {
			start++;
			continue;
		}
		end += strlen(close);
		memmove(start, end, strlen(end) + 1);
		cut = true;
	}
	return cut;
}

/** "memcpy" for __memcpy_avx_unaligned_erms, __GI_memcpy and their kind. */
static const char *glibc_name(const char *symbol, struct interner *strings)
{
	bool alias = starts_with(symbol, "__GI_");
	if (alias)
		symbol += strlen("__GI_");
	if (!starts_with(symbol, "__"))
		return alias ? intern(strings, symbol) : NULL;
	const char *name = symbol + 2;
	for (const char *at = name; (at = strchr(at + 1, '_'));) {
		if (!is_one_of(at + 1, strcspn(at + 1, "_"),
			       "sse2 sse4 sse41 sse42 ssse3 avx avx2 avx512 evex evex512 erms fma "
			       "fma3 fma4 "
			       "generic simd asimd sve sve2 mops mte nosimd a64fx thunderx "
			       "thunderx2 falkor "
			       "kunpeng emag oryon1 zva64"))
			continue;
		// libm's __ieee754_exp_fma is a part of exp, not a variant of it.
		bool inner = starts_with(name, "ieee754_");
		return intern_format(strings, "%s%.*s", inner ? "__" : "", (int)(at - name), name);
	}
	return alias ? intern(strings, starts_with(name, "libc_") ? name + strlen("libc_") : name)
		     : NULL;
}

struct source_name source_name_of(const char *symbol, enum language language, bool in_glibc,
				  struct interner *strings)
{
	struct source_name out = {.fortran = language == LANGUAGE_FORTRAN};
	AUTO_FREE char *stem = join_clones(symbol);

	struct region_name region = {0};
	if (region_parse(stem, &region)) {
		out.region = true;
		out.region_line = region.line;
		out.reasons = MERGE_REGION;
		out.fortran |= region.fortran && language == LANGUAGE_UNKNOWN;
		if (!region.parent_length)
			return out;
		memmove(stem, region.parent, region.parent_length);
		stem[region.parent_length] = '\0';
	}
	// libmvec's functions are named as SIMD clones are, but are no clones of anything.
	char *owner = in_glibc ? NULL : part_owner(stem);
	if (owner) {
		out.reasons |= MERGE_PART;
		out.fortran |= starts_with(stem, "master.");
		free(stem);
		stem = owner;
	}
	if (region.lacks_underscore && !ends_with(stem, "_") &&
	    (out.fortran || strchr(stem, '$'))) {
		AUTO_FREE char *bare = stem;
		stem = xformat("%s_", bare);
	}
	// A demangled name's own dots, as in "(char const*, ...)", come before its last bracket.
	cut_clones(strchr(stem, ')') ? strrchr(stem, ')') : stem, strings, &out);
	out.hostless &= out.fortran;
	if (rust_name_parse(stem, strings, &out))
		return out;

	if (language != LANGUAGE_C && language != LANGUAGE_CXX &&
	    fortran_name_parse(stem, out.fortran, strings, &out)) {
		out.fortran = true;
		out.hostless = false;
		out.reasons |= MERGE_FORTRAN;
		return out;
	}
	if (in_glibc && (out.name = glibc_name(stem, strings))) {
		out.reasons |= MERGE_LIBC;
		return out;
	}
	char *plain = demangle(stem);
	// Intel's and NVIDIA's compilers put static functions in a namespace named after their
	// file.
	if (cut_all(plain, "_INTERNAL", WORD_CHARACTERS, "::"))
		out.reasons |= MERGE_CXX;
	if (cut_all(plain, "[abi:", WORD_CHARACTERS, "]"))
		out.reasons |= MERGE_CXX;
	out.name = intern_owned(strings, plain);
	return out;
}

char *symbol_family(const char *symbol, bool by_lambdas)
{
	struct region_name region;
	AUTO_FREE char *whole = region_parse(symbol, &region)
					? xstrndup(region.parent, region.parent_length)
					: xstrdup(symbol);
	AUTO_FREE char *owner = part_owner(whole);
	const char *own = owner ? owner : whole;
	char *stem = xstrndup(own, *own == '.' ? 0
					       : strcspn(own + symbol_stem_length(own), ".") +
							 symbol_stem_length(own));
	// The instances of a generic Rust function may differ only in their hashes.
	if (rust_is_symbol(stem)) {
		AUTO_FREE char *mangled = stem;
		AUTO_FREE char *plain = demangle(mangled);
		return rust_name_key(plain);
	}
	if (!by_lambdas || !(strstr(stem, "Ul") || strstr(stem, "$_")))
		return stem;
	AUTO_FREE char *plain = demangle(stem);
	char *erased = cxx_erase_lambdas(plain, NULL);
	if (!erased)
		return stem;
	free(stem);
	return erased;
}
