set(arch ${CMAKE_SYSTEM_PROCESSOR})
if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/arch/${arch}.c)
  message(FATAL_ERROR "crossprof runs on x86_64 and aarch64, not on ${arch}")
endif()

# libunwind is mapped at run time, never linked.
require_library(unwind-${arch} libunwind-${arch}.h)
get_filename_component(libunwind_folder ${unwind-${arch}_LIBRARY} DIRECTORY)
set(libunwind_definitions
  UNWINDER_FOLDER="${libunwind_folder}" UNWINDER_ARCH="${arch}")

add_library(collector_sigsafe OBJECT
  arch/${arch}.c arch/${arch}_products.c arch/${arch}_stubs.c
  sigsafe/calltree.c sigsafe/cfi_patch.c sigsafe/chunks.c sigsafe/counters.c sigsafe/debug_frame.c
  sigsafe/elf_file.c sigsafe/elf_image.c sigsafe/engine.c sigsafe/flat.c sigsafe/io_lock.c
  sigsafe/dictionary.c sigsafe/numbering.c sigsafe/elf_notes.c sigsafe/masks.c sigsafe/foreign_threads.c
  sigsafe/handlers.c sigsafe/imports.c sigsafe/keep.c sigsafe/kernel.c sigsafe/maps.c sigsafe/modules.c
  sigsafe/output.c sigsafe/unwind_rules.c sigsafe/process.c sigsafe/ring.c sigsafe/rule_cache.c
  sigsafe/rates.c sigsafe/sampler.c sigsafe/sampler_start.c sigsafe/sampler_tick.c
  sigsafe/samplers.c sigsafe/slices.c sigsafe/steal.c sigsafe/string.c sigsafe/sys.c
  sigsafe/subnormal.c sigsafe/text.c sigsafe/ticker.c sigsafe/unwind.c sigsafe/usage.c
  sigsafe/window.c)
# Or the compiler would turn its loops back into calls to themselves.
set_source_files_properties(sigsafe/string.c PROPERTIES COMPILE_OPTIONS -ffreestanding)
target_include_directories(collector_sigsafe PUBLIC .)
target_include_directories(collector_sigsafe SYSTEM PUBLIC ${unwind-${arch}_INCLUDE_DIR})

# This code runs while the loader relocates the library. See interpose/redirect.h.
add_library(collector_redirect OBJECT dynamic.c interpose/overwrite.c interpose/redirect.c)
target_include_directories(collector_redirect PUBLIC .)
target_compile_options(collector_redirect PRIVATE -fno-stack-protector)

add_library(collector_common OBJECT
  collector.c describe.c libunwind_loader.c launch_tools.c unrecorded.c
  interpose/descriptors.c interpose/exec.c interpose/fork.c interpose/leave.c interpose/mpi.c
  interpose/real.c interpose/signal_actions.c interpose/signal_masks.c interpose/signal_stack.c
  interpose/program_stack.c interpose/syscall.c interpose/threads.c interpose/unload.c)
target_compile_definitions(collector_common PRIVATE ${libunwind_definitions})
target_link_libraries(collector_common PRIVATE collector_sigsafe)

add_library(collector_timing OBJECT interpose/waits.c interpose/blocking_calls.c)
target_link_libraries(collector_timing PRIVATE collector_sigsafe)

# Add the library `file` in `folder`. The further arguments are the object libraries with its wrappers.
function(add_preloaded_library target file folder)
  set(table ${CMAKE_CURRENT_BINARY_DIR}/${target}_wrappers.c)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/wrapper_table.cmake)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_custom_command(OUTPUT ${table} DEPENDS ${script} ${ARGN} ${objects} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DREADELF=${CMAKE_READELF} "-DOBJECTS=${objects}" -DOUTPUT=${table}
      -P ${script})
  add_library(${target} SHARED ${table})
  target_link_libraries(${target} PRIVATE ${ARGN} collector_redirect Threads::Threads)
  # "now": lazy binding would enter the loader from a handler.
  target_link_options(${target} PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:-z,defs
    LINKER:-z,noexecstack LINKER:--version-script=${exports})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} LINK_DEPENDS ${exports}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  install(TARGETS ${target} LIBRARY DESTINATION ${folder})
endfunction()

file(GLOB message_sources CONFIGURE_DEPENDS messages/*.c)
list(FILTER message_sources EXCLUDE REGEX "_off\\.c$")
add_library(collector_counting_mpi OBJECT ${message_sources})
target_link_libraries(collector_counting_mpi PRIVATE collector_sigsafe)
# These too run while the loader relocates the library.
set_source_files_properties(messages/library.c messages/start.c PROPERTIES
  COMPILE_OPTIONS -fno-stack-protector)

# The collectors for --waits, for --messages and for both have the same name, in folders of their own.
set(collectors collector collector_waits collector_messages collector_waits_messages)
foreach(target ${collectors})
  string(REGEX REPLACE "^collector" "" options ${target})
  string(REPLACE "_" "/" folder "${options}")
  if(target MATCHES waits)
    add_preloaded_library(${target} crossprof ${COLLECTOR_FOLDER}${folder}
      collector_common collector_timing)
  else()
    add_preloaded_library(${target} crossprof ${COLLECTOR_FOLDER}${folder} collector_common)
    target_sources(${target} PRIVATE interpose/waits_off.c)
  endif()
  if(target MATCHES messages)
    target_link_libraries(${target} PRIVATE collector_counting_mpi)
  else()
    target_sources(${target} PRIVATE messages/messages_off.c)
  endif()
  target_link_libraries(${target} PRIVATE collector_sigsafe)
endforeach()

# `crossprof count` preloads this library instead.
file(GLOB counter_sources CONFIGURE_DEPENDS count/*.c)
add_library(counter_objects OBJECT ${counter_sources} count/arch/${arch}.c interpose/exec.c)
target_include_directories(counter_objects PRIVATE .)
add_preloaded_library(counter crossprof-count ${COLLECTOR_FOLDER} counter_objects)
target_sources(counter PRIVATE arch/${arch}.c interpose/real.c sigsafe/elf_notes.c sigsafe/ring.c
  sigsafe/string.c sigsafe/sys.c sigsafe/text.c)
target_link_libraries(counter PRIVATE ${CMAKE_DL_LIBS})
# It needs only the system call from the processor's file, whose other functions need more files.
target_compile_options(counter PRIVATE -ffunction-sections)
target_link_options(counter PRIVATE LINKER:--gc-sections)

foreach(target ${collectors} counter)
  target_sources(${target} PRIVATE launcher_hook.c)
endforeach()

foreach(target ${collectors} collector_common collector_redirect collector_sigsafe
    collector_timing collector_counting_mpi counter counter_objects)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  # Fortification renames functions that we define. Paths and cancellation unwind through us.
  # Objects for link-time optimisation have no symbols from which to list the wrappers.
  target_compile_options(${target} PRIVATE -U_FORTIFY_SOURCE -fasynchronous-unwind-tables -fno-lto)
endforeach()

# A sweep preloads this library into its builds.
add_library(watcher SHARED watch/watch.c)
target_compile_options(watcher PRIVATE -U_FORTIFY_SOURCE -fno-lto -fno-sanitize=all)
target_link_options(watcher PRIVATE -fno-sanitize=all)
target_link_libraries(watcher PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(watcher PROPERTIES OUTPUT_NAME crossprof-watch
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${COLLECTOR_FOLDER})
install(TARGETS watcher LIBRARY DESTINATION ${COLLECTOR_FOLDER})

add_executable(crossprof-roofs roofs/main.c roofs/${arch}.c)
target_include_directories(crossprof-roofs PRIVATE .)
target_compile_options(crossprof-roofs PRIVATE -O2)
target_link_libraries(crossprof-roofs PRIVATE Threads::Threads)
set_target_properties(crossprof-roofs PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${COLLECTOR_FOLDER})
install(TARGETS crossprof-roofs DESTINATION ${COLLECTOR_FOLDER})
