# Writes OUTPUT: the rows of a C table with the name and the text of each of the FILES.
set(rows "")
foreach(file IN LISTS FILES)
  get_filename_component(name "${file}" NAME_WE)
  file(READ "${file}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND rows "{\"${name}\", (const char[]){${bytes}0}},\n")
endforeach()
file(WRITE "${OUTPUT}" "${rows}")
