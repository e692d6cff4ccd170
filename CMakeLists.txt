cmake_minimum_required(VERSION 3.18)
project(crossprof VERSION 0.2.0 LANGUAGES C
  DESCRIPTION "Sampling profiler that compares builds of MPI+OpenMP programs")

option(CROSSPROF_WERROR "Treat warnings as errors" OFF)
option(CROSSPROF_MPI "Build crossprof-mpi, if MPI is found" ON)
option(CROSSPROF_TESTS "Build the tests, which need cmocka and pytest" OFF)
option(CROSSPROF_SANITIZE "Build with ASan and UBSan, for the tests" OFF)
option(CROSSPROF_FUZZ "Build the libFuzzer harnesses, which needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # libraries from conda-forge or Spack

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes)
if(CROSSPROF_WERROR)
  add_compile_options(-Werror)
endif()
if(CROSSPROF_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(CROSSPROF_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
include_directories(include)

find_package(Threads REQUIRED)

# Not pkg-config, which wants the files of all that libdw is built from as well.
function(require_library name header)
  find_library(${name}_LIBRARY ${name})
  find_path(${name}_INCLUDE_DIR ${header})
  if(NOT ${name}_LIBRARY OR NOT ${name}_INCLUDE_DIR)
    message(FATAL_ERROR "lib${name} or its header ${header} was not found. "
      "Run ./dev build, or see Install in README.md.")
  endif()
  add_library(lib::${name} UNKNOWN IMPORTED)
  set_target_properties(lib::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

# The build tree has the installed layout, and the programs find the collector relative to
# themselves, so either tree can be moved.
set(COLLECTOR_FOLDER lib/crossprof)

add_subdirectory(collector)
add_subdirectory(analyzer)
add_subdirectory(launch)

configure_file(docs/crossprof.1.in crossprof.1 @ONLY)
file(WRITE ${PROJECT_BINARY_DIR}/crossprof-exec.1 ".so man1/crossprof.1\n")
install(FILES ${PROJECT_BINARY_DIR}/crossprof.1 ${PROJECT_BINARY_DIR}/crossprof-exec.1
  DESTINATION share/man/man1)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/crossprof)
install(DIRECTORY docs examples DESTINATION share/doc/crossprof
  USE_SOURCE_PERMISSIONS PATTERN "*.in" EXCLUDE)

if(CROSSPROF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME crossprof-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The crossprof maintainers")
set(CPACK_PACKAGE_VENDOR "The crossprof maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libunwind8) # loaded at run time, so shlibdeps misses it
# A package would tie crossprof-mpi, and so all of crossprof, to one MPI.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};crossprof;Unspecified;/")
include(CPack)
