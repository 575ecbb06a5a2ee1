# Each example is also a project of its own, which finds an installed ptxvk.
add_subdirectory(library)
add_subdirectory(plain_vulkan)

# Here they get this build's warnings and sanitizers, whose runtime is the one for C++.
get_target_property(compiling ptxvk_options INTERFACE_COMPILE_OPTIONS)
get_target_property(linking ptxvk_options INTERFACE_LINK_OPTIONS)
foreach(example settle-with-library settle-with-plain-vulkan skin-with-plain-vulkan plain_gpu)
  target_compile_options(${example} PRIVATE ${compiling})
  target_link_options(${example} PRIVATE ${linking})
  set_target_properties(${example} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()
