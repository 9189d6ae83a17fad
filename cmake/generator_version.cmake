# Writes OUTPUT: a header with a hash of the sources that decide what a kernel is. Stored kernels are
# keyed by it, so that one from another generator is never loaded.
set(hashes "")
foreach(source IN LISTS SOURCES)
  file(SHA256 "${source}" hash)
  string(APPEND hashes "${hash}")
endforeach()
string(SHA256 version "${hashes}")
file(WRITE "${OUTPUT}" "#define GENERATOR_VERSION \"${version}\"\n")
