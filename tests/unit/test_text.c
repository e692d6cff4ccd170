#include "names/shorten.h"
#include "unit.h"

TEST(foreign_text_cannot_steer_a_terminal)
{
	assert_owned_equal(printable("a\033[2Jb\n\xc3\xa9\xff\xc2\x9b"),
			   "a\\x1b[2Jb\\x0a\xc3\xa9\\xff\\xc2\\x9b");
	assert_owned_equal(valid_utf8("\t\xed\xa0\x80\xc0\xaf"), "\t\\xed\\xa0\\x80\\xc0\\xaf");
}

TEST(widths_leave_the_locale_alone)
{
	assert_int_equal(text_columns("\xc3\xa9\xe6\xb5\x81"), 3);
	assert_int_equal(text_columns("e\xcc\x81\xf0\x9f\x98\x80"), 3); // an accent, an emoji
	assert_int_equal(text_columns("\t\xff\xc2\x9b"), 3); // these have no width of their own
	assert_int_equal(MB_CUR_MAX, 1);
}

TEST(shell_words_are_quoted_when_needed)
{
	assert_owned_equal(shell_word("runs/gcc-12.db"), "runs/gcc-12.db");
	assert_owned_equal(shell_word("it's $x"), "'it'\\''s $x'");
	assert_owned_equal(shell_word(""), "''");
}

static const char long_name[] =
	"void grid::Solver<std::vector<double, std::allocator<double> >, 3>::sweep<float>"
	"(std::map<int, int> const&, int) const [omp solver.cpp:120]";

TEST(long_names_give_up_the_least_first)
{
	assert_owned_equal(shorten_name("hourglass_force(Domain&, int)", 16), "hourglass_force");
	const char *region = "CalcHourglassControlForElems(Domain&) [omp lulesh.cc:1009]";
	assert_owned_equal(shorten_name(region, shorten_least_columns(region)),
			   "CalcHourglassControlForElems [omp :1009]");
	assert_owned_equal(shorten_name(region, 44),
			   "CalcHourglassControlForElems(..) [omp :1009]");
	assert_owned_equal(shorten_name(long_name, 200), long_name);
	assert_owned_equal(shorten_name(long_name, 90),
			   "void grid::Solver<std::vector<..>, 3>::sweep<float>(..) const [omp "
			   "solver.cpp:120]");
	assert_owned_equal(shorten_name(long_name, 66),
			   "grid::Solver<..>::sweep<..>(..) const [omp solver.cpp:120]");
	assert_owned_equal(shorten_name(long_name, 36), "..sweep<..>(..) const [omp :120]");
	assert_owned_equal(
		shorten_name(
			"std::ostream& operator<< <double>(std::ostream&, Vector<double> const&)",
			30),
		"operator<< <double>(..)");
}

static const char kernel[] =
	"void RAJA::detail::forall<RAJA::omp_parallel_for_exec, hydro::Solver<double>::advect(int) "
	"const::{lambda at advect.cpp:40}>(RAJA::RangeSegment const&) [omp forall.hpp:77]";

TEST(a_dispatch_template_is_known_by_its_kernel)
{
	assert_owned_equal(shorten_name(kernel, 100),
			   "hydro::Solver<double>::advect(int) const::{lambda at advect.cpp:40} in "
			   "forall [omp]");
	assert_owned_equal(shorten_name(kernel, 56),
			   "..advect(..) const::{lambda at advect.cpp:40} [omp]");
	assert_owned_equal(shorten_name(kernel, 24), "advect:40 [omp]");
	assert_owned_equal(
		shorten_name("Kokkos::Impl::ParallelFor<Kokkos::Tag<int, md::Force<2> >, "
			     "Kokkos::OpenMP>::execute() const",
			     40),
		"md::Force<2> in execute");
}

TEST(names_fit_any_width)
{
	const char *names[] = {long_name,
			       kernel,
			       "{lambda",
			       "f<$_1>::{lambda at :}",
			       "\xe6\xb5\x81\xe6\xb5\x81\xe6\xb5\x81\xe6\xb5\x81\xe6\xb5\x81",
			       ">>)((<::",
			       "f [omp]"};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		for (size_t columns = 0; columns < 160; columns++) {
			AUTO_FREE char *fitted = shorten_name(names[i], columns);
			assert_true(text_columns(fitted) <= columns);
			assert_owned_equal(valid_utf8(fitted), fitted);
		}
	}
}

RUN_TESTS(CASE(foreign_text_cannot_steer_a_terminal), CASE(widths_leave_the_locale_alone),
	  CASE(shell_words_are_quoted_when_needed), CASE(long_names_give_up_the_least_first),
	  CASE(a_dispatch_template_is_known_by_its_kernel), CASE(names_fit_any_width))
