# What `tools/dev drivers` runs, and the part of `tools/dev matrix` that needs wide subgroups.
set(dev "${PROJECT_SOURCE_DIR}/tools/dev")

foreach(pair radv:polaris10/amd-wave64 radv:vega10/amd-wave64 radv:navi21/amd radv:navi31/amd-rdna3
    radv:gfx1201/amd-rdna3 radv:navi21/portable nvk:170/nvk turnip:740/turnip anv:tgl/intel anv:dg2/intel)
  string(REPLACE / ";" arguments ${pair})
  string(REGEX REPLACE "[:/]" . name ${pair})
  add_validated_test(Drivers.${name} ONLY Drivers
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/drivers/check.sh" ${arguments})
endforeach()

# These are not validated, since that would change their shaders from the ones that ship.
function(add_wide_test name configuration profile)
  set(lanes 32)
  if(profile STREQUAL amd-wave64)
    set(lanes 64)
  endif()
  add_test(NAME ${configuration}.${profile}.${name} CONFIGURATIONS ${configuration}
    COMMAND "${dev}" on lavapipe:${lanes} ${ARGN} --target ${profile})
  set_tests_properties(${configuration}.${profile}.${name} PROPERTIES TIMEOUT 3600
    ENVIRONMENT PTXVK_CACHE_SIZE=0)
endfunction()

function(add_wide_suite configuration profile suite)
  get_filename_component(name ${suite} NAME)
  if(suite IN_LIST exact_suites)
    set(math --math exact)
  endif()
  add_wide_test(${name} ${configuration} ${profile} ptxvk compare --timeout 600
    "${CMAKE_CURRENT_SOURCE_DIR}/conformance/${suite}.json" ${math} ${ARGN})
endfunction()

set(seed 1000)
foreach(profile portable amd amd-wave64 intel nvidia)
  foreach(suite IN LISTS standard_suites exact_suites)
    add_wide_suite(Matrix ${profile} ${suite})
  endforeach()
  foreach(suite defaults/defaults instructions/approx legacy/legacy)
    add_wide_suite(Drivers ${profile} ${suite})
  endforeach()
  math(EXPR seed "${seed} + 1000")
  set(random ptxvk-random --seed ${seed} --out "${CMAKE_CURRENT_BINARY_DIR}/scratch/random")
  add_wide_test(random Drivers ${profile} ${random} --count 10)
  add_wide_test(random Matrix ${profile} ${random} --count 50)
endforeach()

add_wide_suite(Drivers portable physics/physics --filter=-32)
add_wide_suite(Drivers amd physics/physics --filter=-64)
add_wide_suite(Drivers amd instructions/f32)
add_wide_suite(Drivers amd-wave64 idioms/idioms)
add_wide_suite(Drivers amd-wave64 instructions/warp)
add_wide_suite(Drivers amd-wave64 flow/flow --filter shuffle)
foreach(profile amd amd-wave64)
  add_wide_suite(Drivers ${profile} scheduling/scheduling)
  add_wide_suite(Drivers ${profile} waits/waits)
  add_wide_suite(Drivers ${profile} modern/modern)
endforeach()
add_wide_suite(Drivers nvidia flow/flow --filter barrier)
add_wide_suite(Drivers nvidia idioms/idioms)
add_wide_suite(Drivers nvidia instructions/warp)
