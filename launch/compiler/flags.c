#include "compiler/flags.h"

#include "base/text.h"

static bool is(const char *word, const char *words)
{
	return is_one_of(word, strlen(word), words);
}

char *file_flags_split(char *line, char **file)
{
	*file = line + strspn(line, " \t\r");
	while (starts_with(*file, "./"))
		*file += 2;
	// A colon within a name or a flag has no space or dash after it.
	char *colon = strchr(*file, ':');
	while (colon && colon[1] && !strchr(" \t\r-", colon[1]))
		colon = strchr(colon + 1, ':');
	if (!colon)
		return NULL;
	char *end = colon;
	while (end > *file && strchr(" \t", end[-1]))
		end--;
	*end = '\0';
	return colon + 1;
}

char *flags_for_file(const char *file, const char *flags, const char *file_flags)
{
	AUTO_FREE char *lines = xstrdup(file_flags);
	for (char *rest = lines; rest;) {
		char *name;
		const char *own = file_flags_split(strsep(&rest, "\n"), &name);
		if (own && strcmp(name, file) == 0)
			flags = own;
	}
	return xstrdup(flags);
}

bool flag_is_level(const char *flag)
{
	return is(flag, "-O -O0 -O1 -O2 -O3 -O4 -O5 -Os -Oz -Og -Ofast -fast");
}

bool flag_is_target(const char *flag)
{
	return is(flag, "-tp -mfma -mfma4") ||
	       starts_with_any(flag, "-march= -mcpu= -mtune= -mavx -msse3 -mssse3 -msse4 -tp= "
				     "-xHost -xHOST -xhost -xCORE -xCOMMON -xAVX -xSSE -xMIC "
				     "-axCORE -axCOMMON -axAVX -axSSE");
}

bool flag_is_displaced(const char *flag, const struct compiler_command *variant)
{
	ARRAY_EACH(own, &variant->arguments) {
		if (flag_is_level(own->word) && (flag_is_level(flag) || flag_is_target(flag)))
			return true;
		// A flag such as -mavx2 or -mtune adds to a target, and does not name one.
		if (flag_is_target(own->word) && flag_is_target(flag) &&
		    starts_with_any(own->word, "-march= -mcpu= -tp -x"))
			return true;
	}
	// These would take the debug data away.
	return is(flag,
		  "-s -Wl,-s -Wl,-S -Wl,--strip-all -Wl,--strip-debug -gno-record-gcc-switches");
}

bool flag_is_dispensable(const char *flag)
{
	// These set the sizes of types, the layout of data, the dialect or the parallelism.
	if (starts_with_any(flag,
			    "-fdefault- -freal- -finteger- -fconvert -frecord-marker -fopenmp "
			    "-fopenacc -fcoarray -fshort- -fpack- -funsigned- -fsigned- "
			    "-fwrapv -finit- -fno-automatic -fsingle-precision -fd-lines "
			    "-ffixed- -fbackslash -fno-underscoring -fsecond-underscore "
			    "-ff2c -fno-strict-aliasing -frounding-math -mlong-double -m32 "
			    "-module -mkl -qmkl -qopenmp -fpp -Wp,"))
		return false;
	return flag_is_level(flag) || flag_is_target(flag) ||
	       starts_with_any(flag, "-f -m -W -g -q --param -ip -no-prec- -no-ip -unroll -diag- "
				     "-traceback -pedantic -pipe -Minfo -ansi-alias -warn");
}

const char *flag_translate(const char *flag, const char *family)
{
	static const struct {
		const char *spellings;
		const char *gnu; // clang and flang follow gcc.
		const char *intel;
		const char *nvidia;
	} rows[] = {
		{"-fopenmp -qopenmp -fiopenmp -openmp -mp", "-fopenmp", "-qopenmp", "-mp"},
		{"-cpp -fpp -Mpreprocess", "-cpp", "-fpp", "-Mpreprocess"},
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if (*family && is(flag, rows[i].spellings))
			return is(family, "intel icc") ? rows[i].intel
			       : is(family, "nvidia")  ? rows[i].nvidia
						       : rows[i].gnu;
	return flag;
}

const char *flags_for_records(const char *family, enum language language)
{
	if (is(family, "clang intel arm amd") && language != LANGUAGE_FORTRAN)
		return "-g -grecord-command-line -fsave-optimization-record";
	return is(family, "gcc clang") ? "-g -fsave-optimization-record" : "-g";
}
