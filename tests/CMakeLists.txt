require_library(cmocka cmocka.h)

# The parts of the collector that know nothing of a live process.
set(sources calltree.c cfi_patch.c chunks.c debug_frame.c flat.c slices.c text.c)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/collector/sigsafe/)
add_library(collector_pure STATIC ${sources})
target_include_directories(collector_pure PUBLIC ${PROJECT_SOURCE_DIR}/collector)

add_executable(generate bench/generate.c)
target_compile_options(generate PRIVATE -fPIE)
target_link_options(generate PRIVATE -pie)
target_link_libraries(generate PRIVATE analyzer_base collector_pure ${CMAKE_DL_LIBS})

add_custom_target(unit_tests)
foreach(name change cfi_patch event_totals debug_frame describe findings import loops match missing_ranks names rank_offsets raw settings statistics subprocess symtab tables text thread_categories timeline unsampled verdicts work)
  add_executable(test_${name} unit/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE analyzer collector_pure lib::cmocka ${CMAKE_DL_LIBS})
  add_dependencies(unit_tests test_${name})
  add_test(NAME unit.${name} COMMAND test_${name})
  set_tests_properties(unit.${name} PROPERTIES LABELS unit)
endforeach()

add_executable(test_answer unit/test_answer.c ${PROJECT_SOURCE_DIR}/launch/sweep/answer.c)
target_link_libraries(test_answer PRIVATE launch_base m lib::cmocka)
add_dependencies(unit_tests test_answer)
add_test(NAME unit.answer COMMAND test_answer)
set_tests_properties(unit.answer PROPERTIES LABELS unit)

if(LIBPFM AND LIBPFM_INCLUDE_DIR)
  add_executable(test_recipes unit/test_recipes.c)
  target_include_directories(test_recipes SYSTEM PRIVATE ${LIBPFM_INCLUDE_DIR})
  target_link_libraries(test_recipes PRIVATE analyzer_base lib::cmocka ${LIBPFM})
  add_dependencies(unit_tests test_recipes)
  add_test(NAME unit.recipes COMMAND test_recipes)
  set_tests_properties(unit.recipes PROPERTIES LABELS unit)
endif()

find_program(AARCH64_CC aarch64-linux-gnu-gcc)
if(AARCH64_CC)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/workloads/names/regions.c)
  add_custom_command(OUTPUT regions.aarch64 DEPENDS ${source}
    COMMAND ${AARCH64_CC} -O2 -fopenmp -Wl,--build-id=0xa64a0000 ${source} -o regions.aarch64)
  target_sources(test_symtab PRIVATE regions.aarch64)
  target_compile_definitions(test_symtab PRIVATE
    AARCH64_PROGRAM="${CMAKE_CURRENT_BINARY_DIR}/regions.aarch64")
endif()

add_custom_target(fuzzers)
foreach(name raw table cfi_patch debug_frame landing_pads listing remarks stored_sweep)
  if(CROSSPROF_FUZZ)
    add_executable(fuzz_${name} fuzz/fuzz_${name}.c)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz/fuzz_${name}.c) # only so that it keeps compiling
  endif()
  target_link_libraries(fuzz_${name} PRIVATE analyzer collector_pure)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND AND NOT CROSSPROF_SANITIZE)
  file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
  foreach(file ${system_tests})
    string(REGEX REPLACE ".*/test_(.*)\\.py" "system.\\1" name ${file})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m pytest ${file})
    set_tests_properties(${name} PROPERTIES
      LABELS system ENVIRONMENT CROSSPROF_BUILD=${PROJECT_BINARY_DIR})
  endforeach()
endif()
