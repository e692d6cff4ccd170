# cmake -DOUTPUT=FILE.c -DSTYLES=A,B -DSCRIPTS=A,B -P embed.cmake
#
# Puts the styles and scripts into page.html, and that into a C array. The scripts become one
# module, so each must come after those that it imports, and no two may declare the same name.
cmake_minimum_required(VERSION 3.18)

function(join_files names result)
  string(REPLACE "," ";" names "${names}")
  set(joined "\n")
  foreach(name IN LISTS names)
    file(READ "${CMAKE_CURRENT_LIST_DIR}/${name}" text)
    string(APPEND joined "${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

# How a Content-Security-Policy names @text: by its SHA-256, in base 64.
function(policy_hash text result)
  set(digits ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  set(encoded "")
  foreach(start RANGE 0 63 3)
    string(SUBSTRING "${hex}00" ${start} 3 twelve_bits)
    foreach(shift 6 0)
      math(EXPR index "(0x${twelve_bits} >> ${shift}) & 63")
      string(SUBSTRING ${digits} ${index} 1 digit)
      string(APPEND encoded ${digit})
    endforeach()
  endforeach()
  string(SUBSTRING ${encoded} 0 43 encoded)
  set(${result} "'sha256-${encoded}='" PARENT_SCOPE)
endfunction()

join_files("${STYLES}" style)
join_files("${SCRIPTS}" script)
string(REGEX REPLACE "\nimport {[^}]*} from \"[^\"]*\";" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")
policy_hash("${style}" style_hash)
policy_hash("${script}" script_hash)

file(READ "${CMAKE_CURRENT_LIST_DIR}/page.html" page)
foreach(slot style_hash script_hash style script)
  string(REPLACE "{{${slot}}}" "${${slot}}" page "${page}")
endforeach()
string(HEX "${page}" bytes)
string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
file(WRITE "${OUTPUT}" "const char html_template[] = \"${bytes}\";\n")
