if(PTXVK_FETCH_LIBRARIES)
  set(fetched "${PROJECT_BINARY_DIR}/libraries")
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/tools/dev" libraries "${fetched}"
    COMMAND_ERROR_IS_FATAL ANY)
  list(PREPEND CMAKE_PREFIX_PATH "${fetched}")
endif()

find_package(Threads REQUIRED)
find_path(PTXVK_SOURCES fmtlib/src/format.cc PATHS ${CMAKE_PREFIX_PATH} NO_DEFAULT_PATH
  DOC "The sources of the libraries, if they are to be built along with ptxvk")
if(PTXVK_SOURCES)
  include("${CMAKE_CURRENT_LIST_DIR}/source_dependencies.cmake")
elseif(MINGW)
  message(FATAL_ERROR "Set PTXVK_SOURCES, or build with 'tools/dev dlls'")
else()
  include("${CMAKE_CURRENT_LIST_DIR}/installed_dependencies.cmake")
endif()
