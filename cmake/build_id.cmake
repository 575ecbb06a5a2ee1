# Run as a script: writes OUTPUT, which defines a hash of the files in SOURCES.
foreach(source IN LISTS SOURCES)
  file(SHA256 "${source}" hash)
  string(APPEND hashes "${hash}")
endforeach()
string(SHA256 id "${hashes}")
file(WRITE "${OUTPUT}"
  "#include \"runtime/compile/build_id.h\"\nconst char* const ptxvk::runtime::kBuildId = \"${id}\";\n")
