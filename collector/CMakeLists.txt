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
  arch/${arch}.c arch/${arch}_stubs.c
  sigsafe/calltree.c sigsafe/cfi_patch.c sigsafe/chunks.c sigsafe/counters.c sigsafe/debug_frame.c
  sigsafe/elf_file.c sigsafe/elf_image.c sigsafe/engine.c sigsafe/flat.c sigsafe/io_lock.c
  sigsafe/masks.c sigsafe/strangers.c
  sigsafe/handlers.c sigsafe/imports.c sigsafe/keep.c sigsafe/kernel.c sigsafe/maps.c sigsafe/modules.c
  sigsafe/output.c sigsafe/unwind_rules.c sigsafe/process.c sigsafe/ring.c sigsafe/rule_cache.c
  sigsafe/sampler.c sigsafe/samplers.c sigsafe/slices.c sigsafe/string.c sigsafe/sys.c sigsafe/text.c
  sigsafe/ticker.c sigsafe/unwind.c sigsafe/window.c)
# Or the compiler would turn its loops back into calls to themselves.
set_source_files_properties(sigsafe/string.c PROPERTIES COMPILE_OPTIONS -ffreestanding)
target_include_directories(collector_sigsafe PUBLIC .)
target_include_directories(collector_sigsafe SYSTEM PUBLIC ${unwind-${arch}_INCLUDE_DIR})

add_library(collector_common OBJECT
  collector.c describe.c dynamic.c libunwind_loader.c plumbing.c unrecorded.c
  interpose/descriptors.c interpose/fork.c interpose/leave.c interpose/mpi.c interpose/real.c
  interpose/signal_actions.c interpose/signal_masks.c interpose/signal_stack.c
  interpose/syscall.c interpose/threads.c interpose/unload.c)
# On AArch64 the stack protector needs a relocation, which syscall() may be called before.
set_source_files_properties(interpose/syscall.c PROPERTIES COMPILE_OPTIONS -fno-stack-protector)
target_compile_definitions(collector_common PRIVATE ${libunwind_definitions})
target_link_libraries(collector_common PRIVATE collector_sigsafe)

# The collector for --waits has the same name, in a folder of its own.
add_library(collector SHARED interpose/waits_off.c)
add_library(collector_waits SHARED interpose/waits.c interpose/blocking_calls.c)
set(collector_folder ${COLLECTOR_FOLDER})
set(collector_waits_folder ${COLLECTOR_FOLDER}/waits)

foreach(target collector collector_waits collector_common collector_sigsafe)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  # Fortification renames functions that we define. Paths and cancellation unwind through us.
  target_compile_options(${target} PRIVATE -U_FORTIFY_SOURCE -fasynchronous-unwind-tables)
endforeach()

foreach(target collector collector_waits)
  target_link_libraries(${target} PRIVATE collector_common collector_sigsafe Threads::Threads)
  # "now": lazy binding would enter the loader from a handler.
  target_link_options(${target} PRIVATE
    LINKER:-z,now LINKER:-z,nodelete LINKER:-z,defs LINKER:-z,noexecstack)
  if(arch STREQUAL x86_64)
    target_link_options(${target} PRIVATE
      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/x86_64.map)
  endif()
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME crossprof
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/x86_64.map
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${${target}_folder})
  install(TARGETS ${target} LIBRARY DESTINATION ${${target}_folder})
endforeach()
if(arch STREQUAL x86_64)
  target_link_options(collector_waits PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/x86_64_waits.map)
endif()

# `crossprof count` preloads this library instead.
file(GLOB counter_sources CONFIGURE_DEPENDS count/*.c)
add_library(counter SHARED ${counter_sources})
add_executable(crossprof-roofs roofs/main.c roofs/${arch}.c)
target_compile_options(crossprof-roofs PRIVATE -O2)
target_link_options(counter PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:-z,noexecstack)
set_target_properties(counter PROPERTIES OUTPUT_NAME crossprof-count C_VISIBILITY_PRESET hidden)
foreach(target counter crossprof-roofs)
  target_include_directories(${target} PRIVATE .)
  target_compile_options(${target} PRIVATE -fasynchronous-unwind-tables)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${COLLECTOR_FOLDER}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${COLLECTOR_FOLDER})
  install(TARGETS ${target} DESTINATION ${COLLECTOR_FOLDER})
endforeach()
