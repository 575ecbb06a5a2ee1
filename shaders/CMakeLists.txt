set(support_files
  float.fxx.glsl float.f64.glsl float32.glsl halves.glsl heap.glsl images.glsl integer.glsl matrices.glsl
  memory.glsl refined.fxx.glsl soft_float.glsl status.glsl surfaces.glsl textures.glsl threads.glsl
  through_doubles.glsl
  without_doubles.glsl without_formatless.glsl)
list(APPEND support_files full_textures.glsl)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${support_files} probe.comp launch.h)
foreach(name IN LISTS support_files)
  file(READ "${name}" text)
  string(APPEND SUPPORT_SOURCES "    {\"${name}\", R\"glsl(${text})glsl\"},\n")
endforeach()
file(READ probe.comp PROBE_SOURCE)
file(READ launch.h LAUNCH_HEADER)
configure_file(sources.cpp.in sources.cpp @ONLY)

ptxvk_add_library(ptxvk_shaders "${CMAKE_CURRENT_BINARY_DIR}/sources.cpp")
