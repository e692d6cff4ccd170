#include "finish/thread_categories.h"
#include "names/category.h"
#include "unit.h"

TEST(flat_samples_correct_paths_that_keep_step)
{
	struct thread_categories sums = {
		.flat_ns = {[CATEGORY_APPLICATION] = 50, [CATEGORY_MATH] = 50}};
	sums.path_ns[CATEGORY_APPLICATION][CATEGORY_APPLICATION] = 100;
	double category_ns[CATEGORIES];
	thread_categories_divide(&sums, category_ns);
	assert_float_equal(category_ns[CATEGORY_MATH], 50, 1e-6);
	assert_float_equal(category_ns[CATEGORY_APPLICATION], 50, 1e-6);
}

TEST(libraries_and_the_kernel_go_to_their_callers)
{
	struct thread_categories sums = {.flat_ns = {[CATEGORY_MEMORY] = 40, [CATEGORY_IO] = 10},
					 .kernel_ns = 50};
	sums.path_ns[CATEGORY_MEMORY][CATEGORY_MPI] = 30;
	sums.path_ns[CATEGORY_MEMORY][CATEGORY_MEMORY] = 10;
	sums.path_ns[CATEGORY_IO][CATEGORY_IO] = 60;
	double category_ns[CATEGORIES];
	thread_categories_divide(&sums, category_ns);
	assert_float_equal(category_ns[CATEGORY_MPI], 30, 1e-6);
	assert_float_equal(category_ns[CATEGORY_MEMORY], 10, 1e-6);
	assert_float_equal(category_ns[CATEGORY_IO], 60, 1e-6);
	assert_float_equal(category_ns[CATEGORY_SYSTEM], 0, 1e-6);
}

TEST(a_name_like_those_of_a_static_mpi_stays_the_users)
{
	struct code_name name = {.library = "solver", .symbol = "MPIDI_POSIX_progress"};
	assert_int_equal(category_of(name), CATEGORY_MPI);
	name.symbol = "MPIDomain_exchange";
	assert_int_equal(category_of(name), CATEGORY_APPLICATION);
}

RUN_TESTS(CASE(flat_samples_correct_paths_that_keep_step),
	  CASE(libraries_and_the_kernel_go_to_their_callers),
	  CASE(a_name_like_those_of_a_static_mpi_stays_the_users))
