require_library(dw elfutils/libdwfl.h)
require_library(elf gelf.h)
require_library(sqlite3 sqlite3.h)
require_library(jansson jansson.h)
require_library(z zlib.h)
find_package(OpenMP REQUIRED COMPONENTS C)

# This part needs only libc, so crossprof-exec may use it.
add_library(analyzer_base STATIC
  base/buffer.c base/error.c base/files.c base/interner.c base/map.c base/memory.c base/progress.c
  base/text.c base/wire.c)
target_include_directories(analyzer_base PUBLIC .)
target_compile_definitions(analyzer_base PUBLIC CROSSPROF_VERSION="${PROJECT_VERSION}")

add_library(analyzer STATIC
  base/threads.c raw/reader.c raw/run.c
  symbols/binary.c symbols/debug.c symbols/demangle.c symbols/libraries.c symbols/plt.c
  symbols/references.c symbols/regions.c symbols/relatives.c symbols/resolver.c
  symbols/signature.c symbols/symtab.c
  finish/account.c finish/audit.c finish/category.c finish/census.c finish/conclude.c
  finish/counts.c finish/crew.c finish/dictionary.c finish/digest.c finish/engines.c finish/finish.c
  finish/ingest.c finish/origin.c finish/paths.c finish/scan.c finish/span.c finish/survey.c
  finish/width.c
  loops/annotate.c loops/flow.c loops/hot.c loops/listing.c loops/nest.c loops/objdump.c
  loops/places.c loops/sources.c loops/statement.c
  profile/profile.c profile/reader.c profile/roster.c profile/rows.c profile/schema.c profile/writer.c
  match/entities.c match/fortran.c match/identity.c match/lines.c match/match.c match/names.c
  export/folded.c export/pprof.c export/stacks.c
  stats/change.c stats/distributions.c
  table/cell.c table/columns.c table/counters.c table/import.c table/notes.c table/repeats.c
  table/runs.c table/standing.c table/table.c table/variant.c
  views/binding.c views/callers.c views/categories.c views/efficiency.c views/findings.c views/loops.c
  views/loops_find.c views/loops_spots.c views/mpi.c views/pop.c views/rowtimes.c views/scaling.c
  views/study.c views/summary.c views/threads.c views/tree.c views/view.c views/views.c
  render/csv.c render/grid.c render/json.c render/opening.c render/page.c render/pipes.c
  render/render.c render/shorten.c render/text.c)
target_link_libraries(analyzer PUBLIC analyzer_base lib::dw lib::elf lib::sqlite3 lib::jansson m
  lib::z OpenMP::OpenMP_C)
include(page/page.cmake)

find_library(LIBIBERTY iberty)
find_path(LIBIBERTY_INCLUDE_DIR libiberty/demangle.h)
if(LIBIBERTY AND LIBIBERTY_INCLUDE_DIR)
  target_sources(analyzer PRIVATE symbols/demangle_libiberty.c)
  target_include_directories(analyzer SYSTEM PRIVATE ${LIBIBERTY_INCLUDE_DIR})
  target_link_libraries(analyzer PUBLIC ${LIBIBERTY})
else()
  message(NOTICE "libiberty was not found: C++ symbols of over 1024 bytes will stay mangled")
  target_sources(analyzer PRIVATE symbols/demangle_libstdcxx.c)
  target_link_libraries(analyzer PUBLIC -l:libstdc++.so.6)
endif()
target_sources(analyzer PRIVATE finish/launches.c finish/rank_set.c)
