# Writes OUTPUT, the table of wrappers that interpose/redirect.h declares. It holds every function
# of default visibility in the files OBJECTS, as the program READELF lists them.
execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${READELF} -sW ${OBJECTS}
  OUTPUT_VARIABLE symbols RESULT_VARIABLE failure)
string(REGEX MATCHALL "FUNC +GLOBAL +DEFAULT +[0-9]+ +[A-Za-z0-9_]+" names "${symbols}")
if(failure OR NOT names)
  message(FATAL_ERROR "${READELF} found no wrappers in ${OBJECTS}")
endif()
list(TRANSFORM names REPLACE ".* " "")
list(SORT names)
list(LENGTH names count)

foreach(name ${names})
  string(APPEND declarations "void wrapper_of_${name}(void) __asm__(\"${name}\");\n")
  string(APPEND entries "\t{.name = \"${name}\", .function = wrapper_of_${name}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"interpose/redirect.h\"\n\n${declarations}\n"
  "struct wrapper wrappers[] = {\n${entries}};\nconst size_t wrapper_count = ${count};\n")
