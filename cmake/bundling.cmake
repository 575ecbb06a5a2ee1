# What the packages and the wheel take along of other projects.

# The C++ runtime stays the system's, since the system's Vulkan drivers may need a newer one than ours.
set(PTXVK_UNBUNDLED_LIBRARIES
  PRE_EXCLUDE_REGEXES "^libstdc\\+\\+\\." "^libgcc_s\\." POST_EXCLUDE_REGEXES "^/lib" "^/usr/lib")

# For a library that has its licence only in its header.
function(ptxvk_copy_license_comment header folder)
  file(READ "${header}" text)
  string(REGEX MATCH "Copyright \\(c\\)([^*]|\\*[^/])*" license "${text}")
  string(REGEX REPLACE "\n \\* ?" "\n" license "${license}")
  file(WRITE "${folder}/LICENSE" "${license}")
endfunction()

# `tools/dev` leaves the licences beside the libraries that it fetches.
file(REMOVE_RECURSE "${PROJECT_BINARY_DIR}/licenses")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/licenses")
foreach(folder IN LISTS PTXVK_SOURCES CMAKE_PREFIX_PATH)
  if(EXISTS "${folder}/ptxvk-packages")
    file(COPY "${folder}/licenses" DESTINATION "${PROJECT_BINARY_DIR}")
  endif()
endforeach()
if(PTXVK_VOLK_DIR)
  ptxvk_copy_license_comment("${PTXVK_VOLK_DIR}/volk.h" "${PROJECT_BINARY_DIR}/licenses/volk")
endif()
