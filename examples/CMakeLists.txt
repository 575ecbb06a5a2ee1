# Each example is also a project of its own, which finds an installed ptxvk.
add_subdirectory(library)
add_subdirectory(plain_vulkan)
foreach(example settle-with-library settle-with-plain-vulkan plain_gpu)
  get_target_property(warnings ptxvk_options INTERFACE_COMPILE_OPTIONS)
  get_target_property(linking ptxvk_options INTERFACE_LINK_OPTIONS)
  target_compile_options(${example} PRIVATE ${warnings})
  target_link_options(${example} PRIVATE ${linking})
endforeach()
