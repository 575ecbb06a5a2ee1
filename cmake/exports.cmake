# Makes a shared library export the names in a list, and nothing else. The list has words:
#
#   NAME        a function of the library's sources
#   NAME=OTHER  another name for one
#   NAME~OTHER  the same where pointers have 32 bits; elsewhere it is not served
#   NAME/WORDS  a function that is not served, whose arguments fill that many 32-bit words
#   NAME/       one that 32-bit Windows does not have
#
# Each may end in +ptsz or +ptds, for a twin with that suffix. Twins use each thread's own default
# stream, and with one queue for all streams they are the same function.
function(ptxvk_export target list_file symbol_version)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${list_file}")
  file(READ "${list_file}" text)
  string(REGEX REPLACE "#[^\n]*" "" text "${text}")
  string(REGEX MATCHALL "[^ \n]+" entries "${text}")

  set(is_win32 OFF)
  if(WIN32 AND CMAKE_SIZEOF_VOID_P EQUAL 4)
    set(is_win32 ON)
  endif()
  set(stubs "#include \"runtime/cuda/unserved.h\"\n")
  foreach(entry IN LISTS entries)
    if(NOT entry MATCHES "^([A-Za-z0-9_]+)([=~/]?)([A-Za-z0-9_]*)\\+?(ptsz|ptds)?$")
      message(FATAL_ERROR "${list_file}: cannot read '${entry}'")
    endif()
    set(name ${CMAKE_MATCH_1})
    set(kind "${CMAKE_MATCH_2}")
    set(detail "${CMAKE_MATCH_3}")
    set(names ${name})
    if(CMAKE_MATCH_4)
      list(APPEND names ${name}_${CMAKE_MATCH_4})
    endif()

    set(definition ${name})
    if(kind STREQUAL "=" OR (kind STREQUAL "~" AND CMAKE_SIZEOF_VOID_P EQUAL 4))
      set(definition ${detail})
    elseif(kind STREQUAL "/" AND is_win32 AND detail STREQUAL "")
      continue()
    elseif(kind STREQUAL "/" AND is_win32 AND detail GREATER 0)
      string(APPEND stubs "PTXVK_UNSERVED(${name}, ptxvk::cuda::Words<${detail}>)\n")
    elseif(NOT kind STREQUAL "")
      string(APPEND stubs "PTXVK_UNSERVED(${name}, void)\n")
    endif()

    foreach(exported IN LISTS names)
      string(APPEND table "{\"${exported}\", \"${kind}\"},\n")
      string(APPEND globals "    ${exported};\n")
      string(APPEND definitions "  ${exported}=${definition}\n")
      if(NOT exported STREQUAL definition)
        string(APPEND aliases "${exported} = ${definition};\n")
      endif()
    endforeach()
  endforeach()

  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${target}")
  file(CONFIGURE OUTPUT "${stem}_unserved.cpp" CONTENT "${stubs}")
  target_sources(${target} PRIVATE "${stem}_unserved.cpp")
  # For `doctor`: each name, and the sign that follows it in the list.
  file(CONFIGURE OUTPUT "${stem}_exports.inc" CONTENT "${table}")
  if(WIN32)
    # CUDA's DLLs export stdcall functions without the usual "@BYTES".
    file(CONFIGURE OUTPUT "${stem}.def" CONTENT "EXPORTS\n${definitions}")
    target_sources(${target} PRIVATE "${stem}.def")
    target_link_options(${target} PRIVATE LINKER:--enable-stdcall-fixup)
  else()
    file(CONFIGURE OUTPUT "${stem}.ld"
      CONTENT "${aliases}VERSION { ${symbol_version} {\n  global:\n${globals}  local: *;\n}; }\n")
    # Its threads and its state last as long as the process.
    target_link_options(${target} PRIVATE
      "${stem}.ld" LINKER:-Bsymbolic,-z,nodelete
      # A sanitizer's functions come from the program.
      $<$<NOT:$<BOOL:${PTXVK_SANITIZE}>>:LINKER:--no-undefined>)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${stem}.ld")
  endif()
endfunction()
