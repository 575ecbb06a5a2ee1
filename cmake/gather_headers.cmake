# Run as a script: writes FOLDER/MODULE.h, which includes the header of each kernel. The build knows
# of this file alone, since only the translation can tell which kernels there are.
string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${FOLDER}/${MODULE}")
file(GLOB headers RELATIVE "${FOLDER}" "${pattern}/*.h")
set(text "#pragma once\n")
foreach(header IN LISTS headers)
  string(APPEND text "#include \"${header}\"\n")
endforeach()
file(WRITE "${FOLDER}/${MODULE}.h" "${text}")
