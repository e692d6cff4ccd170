#include "names/cxx.h"
#include "names/files.h"
#include "names/libraries.h"
#include "names/parse_symbol.h"
#include "names/remarks.h"
#include "names/rust.h"
#include "names/source_name.h"
#include "unit.h"

struct spelling {
	const char *symbol;
	const char *name;
	uint32_t line;
};

static void check(const struct spelling *spellings, size_t count, enum language language,
		  bool glibc, bool region)
{
	AUTO_INTERNER struct interner strings = {0};
	for (const struct spelling *spelling = spellings; spelling < spellings + count;
	     spelling++) {
		struct source_name source =
			source_name_of(spelling->symbol, language, glibc, &strings);
		if (compare_optional(source.name, spelling->name) != 0 || source.region != region ||
		    source.region_line != spelling->line)
			fail_msg("%s became %s, region %d, line %u", spelling->symbol,
				 source.name ? source.name : "nothing", source.region,
				 source.region_line);
	}
}

#define CHECK(language, glibc, region, ...)                                                        \
	check((const struct spelling[]){__VA_ARGS__},                                              \
	      sizeof((const struct spelling[]){__VA_ARGS__}) / sizeof(struct spelling), language,  \
	      glibc, region)

TEST(fortran_spellings)
{
	CHECK(LANGUAGE_UNKNOWN, false, false, {"__hydro_MOD_advect", "hydro::advect", 0},
	      {"__hydro.part_MOD_f.constprop.0", "hydro::f", 0},
	      {"_QMhydroPadvect", "hydro::advect", 0}, {"_QMhydroSpartSinnerPf", "hydro::f", 0},
	      {"_QMhydroFadvectPinner", "hydro::advect::inner", 0},
	      {"_QFouterPinner", "outer::inner", 0}, {"_QFPinner", "main::inner", 0},
	      {"_QPf", "f", 0}, {"hydro_mp_advect_", "hydro::advect", 0},
	      {"hydro.part_mp_f_", "hydro::f", 0},
	      {"hydro_mp_advect_IP_inner_", "hydro::advect::inner", 0},
	      {"advect$hydro_", "hydro::advect", 0},
	      {"inner$advect$hydro_", "hydro::advect::inner", 0}, {"MAIN__", "main", 0},
	      {"MAIN_", "main", 0}, {"hydro_MP_a_mp_b_", "hydro::a_mp_b", 0},
	      {"module_mp_rain_mp_run_", "module_mp_rain_mp_run", 0},
	      {"hydro.advect_", "hydro::advect", 0}, {"_unnamed_main$$", "main", 0},
	      {"_unnamed_main$$_IP_inner_", "main::inner", 0}, {"master.0.advect", "advect", 0},
	      {"__hydro_MOD_master.1.advect", "hydro::advect", 0}, {"_QQmain", "main", 0});
	CHECK(LANGUAGE_FORTRAN, false, false, {"advect_", "advect", 0},
	      {"advect_.part.0", "advect", 0}, {"bound", "bound", 0});
}

TEST(c_names_that_look_like_fortran_stay)
{
	CHECK(LANGUAGE_UNKNOWN, false, false, {"timer_c_", "timer_c_", 0}, {"_Queue", "_Queue", 0},
	      {"use_mp_lock", "use_mp_lock", 0}, {"__Set_MOD_x", "__Set_MOD_x", 0});
	CHECK(LANGUAGE_C, false, false, {"advect_", "advect_", 0},
	      {"big_mp_add_", "big_mp_add_", 0});
}

TEST(clones_fold_and_unknown_suffixes_do_not)
{
	CHECK(LANGUAGE_UNKNOWN, false, false, {"f.isra.0", "f", 0},
	      {"f.part.1.constprop.2.cold", "f", 0}, {"f.lto_priv.0", "f", 0},
	      {"f.llvm.123456789", "f", 0}, {"f.avx2.0", "f", 0}, {"f.sse4.2.1", "f", 0},
	      {"f.arch_skylake_avx512", "f", 0}, {"f..0", "f", 0}, {"f.mystery", "f.mystery", 0},
	      {"f@plt", "f@plt", 0}, {"_ZN4MeshC1Ev", "Mesh::Mesh()", 0},
	      {"_ZN4MeshC2Ev.cold", "Mesh::Mesh()", 0}, {"_Z5labelB5cxx11v", "label()", 0},
	      {"_ZN17_INTERNAL0a1b2c3d4waitEi..0", "wait(int)", 0},
	      {"log(char const*, ...) [clone .part.0] [clone .cold]", "log(char const*, ...)", 0});
}

TEST(functions_made_for_another_fold_into_it)
{
	CHECK(LANGUAGE_UNKNOWN, false, false, {"_ZThn16_N4Mesh4stepEv", "Mesh::step()", 0},
	      {"_ZTv0_n24_N4Mesh4stepEv", "Mesh::step()", 0},
	      {"_ZTchn8_h16_N4Mesh4stepEv", "Mesh::step()", 0},
	      {"non-virtual thunk to Mesh::step()", "Mesh::step()", 0},
	      {"_ZGVdN4v_flux", "flux", 0},
	      {"_Z5relaxPZ5relaxiE15_Z5relaxi.Frame.actor.cold", "relax(int)", 0},
	      {"_Z5relaxi.resume", "relax(int)", 0},
	      {"_ZN25_INTERNAL_6_md_cpp_0a1b2c4waitEi", "wait(int)", 0});
	CHECK(LANGUAGE_UNKNOWN, true, false, {"_ZGVdN4v_sin", "_ZGVdN4v_sin", 0});
}

TEST(rust_loses_its_hashes)
{
	CHECK(LANGUAGE_UNKNOWN, false, false,
	      {"_ZN2md5relax17h0123456789abcdefE.llvm.77", "md::relax", 0},
	      {"_ZN36_$LT$md..Grid$u20$as$u20$md..Run$GT$4step17h0123456789abcdefE",
	       "<md::Grid as md::Run>::step", 0},
	      {"_RINvCs1a_2md5relaxdE", "md::relax::<f64>", 0});
	assert_owned_equal(rust_name_key("<md::Grid<f64>>::step::<u8>::{closure#1}"),
			   "md::Grid::step::{{closure}}");
}

TEST(packaged_libraries_are_known)
{
	assert_true(library_is_math("libscipy_openblas64_-ff651d7f.so"));
	assert_true(library_is_math("libscipy_openblas.so"));
	assert_true(library_is_openmp("libvendor_gomp-a34b3233.so.1"));
	assert_true(library_is_mpi("libmpi-0a1b2c3d.so.40"));
	assert_false(library_is_known("libgromacs_mpi-0a1b2c3d.so.7"));
	assert_false(library_is_known("libsolver_hdf5.so"));
}

TEST(region_spellings)
{
	CHECK(LANGUAGE_UNKNOWN, false, true, {"force._omp_fn.1", "force", 0},
	      {"force._omp_fn.1.cold", "force", 0}, {"force.omp_outlined", "force", 0},
	      {"force.omp_outlined_debug__.omp_outlined.3", "force", 0},
	      {".omp_outlined..5", NULL, 0}, {".omp_outlined.#0x4091d0", NULL, 0},
	      {".omp_task_entry.", NULL, 0}, {"_QMmPforce..omp_par.2", "m::force", 0},
	      {"force_..omp_par", "force", 0}, {"force.extracted.27", "force", 0},
	      {"m_mp_force_.DIR.OMP.PARALLEL.2", "m::force", 0},
	      {"force__cray$mt$p0001", "force", 0}, {"f$m__cray$mt$p0002", "m::f", 0},
	      {"force._OMP_1", "force", 0}, {"m.f._OMP_2_", "m::f", 0},
	      {"__omp_offloading_fd01_a2b__Z2f_l_l7_debug__", "f_(long)", 7},
	      {"__omp_offloading_fd01_a2b_f_l1_l7.omp_outlined", "f_l1", 0},
	      {"L_force_172__par_region0_2_5", "force", 172},
	      {"L_m_mp_f__9__par_loop1_2_0", "m::f", 9}, {"__nv_force_F1L172_1", "force", 172},
	      {"f$m_$ck_L12_1", "m::f", 12}, {"_Z5forcei._omp_fn.0", "force(int)", 0},
	      {"force(int) [clone ._omp_fn.0]", "force(int)", 0});
	CHECK(LANGUAGE_UNKNOWN, false, false, {"L_norm", "L_norm", 0},
	      {"L_a__task", "L_a__task", 0}, {"__nv_exp", "__nv_exp", 0});
}

TEST(glibc_variants)
{
	CHECK(LANGUAGE_UNKNOWN, true, false, {"__memcpy_avx_unaligned_erms", "memcpy", 0},
	      {"__GI_memcpy", "memcpy", 0}, {"__GI___memset_generic", "memset", 0},
	      {"__GI___sched_yield", "sched_yield", 0}, {"__sin_fma", "sin", 0},
	      {"__ieee754_exp_fma", "__ieee754_exp", 0},
	      {"__libc_start_main", "__libc_start_main", 0});
	CHECK(LANGUAGE_UNKNOWN, false, false, {"__kernel_avx2", "__kernel_avx2", 0});
}

TEST(modules_lose_their_versions)
{
	const char *pairs[][2] = {{"libc-2.28.so", "libc.so"},
				  {"libc.so.6", "libc.so"},
				  {"ld-2.28.so", "ld.so"},
				  {"ld-linux-aarch64.so.1", "ld.so"},
				  {"libopenblasp-r0.3.21.so", "libopenblasp.so"},
				  {"plugin-2.so", "plugin-2.so"},
				  {"libopenblasp-r0-15028c96.3.21.so", "libopenblasp.so"},
				  {"libopen-pal.so.40", "libopen-pal.so"},
				  {"my.solver", "my.solver"}};
	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		assert_owned_equal(library_key(pairs[i][0]), pairs[i][1]);
}

TEST(long_symbols_are_demangled)
{
	AUTO_BUFFER struct buffer symbol = {0};
	buffer_add(&symbol, "_Z1f");
	for (int i = 0; i < 200; i++)
		buffer_format(&symbol, "8Field%03d", i);
	AUTO_INTERNER struct interner strings = {0};
	assert_true(ends_with(source_name_of(symbol.bytes, LANGUAGE_CXX, false, &strings).name,
			      ", Field199)"));
}

TEST(compilers_agree_on_types)
{
	AUTO_FREE char *gcc =
		cxx_name_key("f<long unsigned int, 3>(std::vector<short int> >, double*)");
	assert_owned_equal(cxx_name_key("f<unsigned long, 3UL>(std::vector<short>>, double *)"),
			   gcc);
	AUTO_FREE char *other = cxx_name_key("f<long, 3>(std::vector<short>>, double *)");
	assert_string_not_equal(gcc, other);
}

TEST(extensions_tell_the_language)
{
	const char *fortran[] = {"a.f", "a.F90", "a.FOR", "a.ftn", "a.FTN", "src/a.fpp", "a.f18"};
	for (size_t i = 0; i < sizeof fortran / sizeof *fortran; i++) {
		assert_int_equal(language_of_file(fortran[i]), LANGUAGE_FORTRAN);
		assert_true(file_is_source(fortran[i]));
	}
	assert_int_equal(language_of_file("a.c"), LANGUAGE_C);
	assert_int_equal(language_of_file("a.C"), LANGUAGE_CXX);
	assert_int_equal(language_of_file("a.fh"), LANGUAGE_UNKNOWN);
	assert_true(file_is_source("a.fh"));
	assert_false(file_is_source("a.f90.o") || file_is_source("a.f/b") ||
		     file_is_source(FLANG_UNIT));
}

TEST(early_exits_leave_the_count_unknown)
{
	assert_int_equal(remark_kind_of_llvm("NoConditionLoadForEarlyExitLoop", ""),
			 REMARK_UNKNOWN_COUNT);
	assert_int_equal(remark_kind_of_llvm("CantVectorizeInstruction", ""), REMARK_OTHER);
}

RUN_TESTS(CASE(early_exits_leave_the_count_unknown), CASE(extensions_tell_the_language),
	  CASE(fortran_spellings), CASE(c_names_that_look_like_fortran_stay),
	  CASE(clones_fold_and_unknown_suffixes_do_not), CASE(region_spellings),
	  CASE(functions_made_for_another_fold_into_it), CASE(rust_loses_its_hashes),
	  CASE(packaged_libraries_are_known), CASE(glibc_variants),
	  CASE(modules_lose_their_versions), CASE(long_symbols_are_demangled),
	  CASE(compilers_agree_on_types))
