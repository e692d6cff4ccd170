# A new source file needs no line here.
file(GLOB_RECURSE job_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS job/*.c
  compiler/*.c)
list(FILTER job_sources EXCLUDE REGEX "/library_") # each program has one of those
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS cli/*.c init/*.c sweep/*.c
  tune/*.c)
set(shared_sources cli/messages.c cli/options.c cli/sampling_options.c)
list(REMOVE_ITEM sources ${shared_sources} cli/compiler_main.c cli/exec_main.c cli/srun_main.c)

# A program takes from this archive only what it calls. crossprof-exec and srun link nothing else,
# so they fail to link if they call a part that needs more than libc.
add_library(launch_base STATIC ${job_sources} ${shared_sources})
target_include_directories(launch_base PUBLIC .)
target_compile_definitions(launch_base PUBLIC COLLECTOR_FOLDER="${COLLECTOR_FOLDER}")
target_link_libraries(launch_base PUBLIC analyzer_base)

add_executable(crossprof-exec cli/exec_main.c job/events/library_subprocess.c)
target_link_libraries(crossprof-exec PRIVATE launch_base)

add_executable(srun cli/srun_main.c)
target_link_libraries(srun PRIVATE launch_base)
set_target_properties(srun PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${COLLECTOR_FOLDER}/slurm)
install(TARGETS srun RUNTIME DESTINATION ${COLLECTOR_FOLDER}/slurm)

add_executable(crossprof-compiler cli/compiler_main.c)
target_link_libraries(crossprof-compiler PRIVATE launch_base analyzer)
set_target_properties(crossprof-compiler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${COLLECTOR_FOLDER})
install(TARGETS crossprof-compiler RUNTIME DESTINATION ${COLLECTOR_FOLDER})

add_executable(crossprof ${sources})
target_link_libraries(crossprof PRIVATE launch_base analyzer ${CMAKE_DL_LIBS})

find_library(LIBPFM pfm)
find_path(LIBPFM_INCLUDE_DIR perfmon/pfmlib_perf_event.h)
if(LIBPFM AND LIBPFM_INCLUDE_DIR)
  target_sources(crossprof PRIVATE job/events/library_libpfm.c)
  target_include_directories(crossprof SYSTEM PRIVATE ${LIBPFM_INCLUDE_DIR})
  target_link_libraries(crossprof PRIVATE ${LIBPFM})
else()
  message(NOTICE "libpfm4 was not found: -e will take only perf's generic names and raw codes")
  target_sources(crossprof PRIVATE job/events/library_none.c)
endif()

if(CROSSPROF_MPI)
  add_subdirectory(mpi)
endif()

set_target_properties(crossprof crossprof-exec PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS crossprof crossprof-exec RUNTIME DESTINATION bin)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME crossprof)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME crossprof-exec)
