add_library(launch_base STATIC messages.c options.c program.c sampling.c)
target_include_directories(launch_base PUBLIC .)
target_compile_definitions(launch_base PUBLIC COLLECTOR_FOLDER="${COLLECTOR_FOLDER}")
target_link_libraries(launch_base PUBLIC analyzer_base)

add_executable(crossprof-exec exec_main.c)
target_link_libraries(crossprof-exec PRIVATE launch_base)

add_executable(srun srun_main.c)
target_link_libraries(srun PRIVATE launch_base)
set_target_properties(srun PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${COLLECTOR_FOLDER}/slurm)
install(TARGETS srun RUNTIME DESTINATION ${COLLECTOR_FOLDER}/slurm)

add_executable(crossprof
  main.c agent.c child.c claim.c machine.c mca.c output.c slurm.c summary.c
  commands/compare.c commands/doctor.c commands/finish.c commands/record.c commands/report.c)
target_compile_definitions(crossprof PRIVATE ${libunwind_definitions})
target_link_libraries(crossprof PRIVATE launch_base analyzer)

set_target_properties(crossprof crossprof-exec PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS crossprof crossprof-exec RUNTIME DESTINATION bin)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME crossprof)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME crossprof-exec)
