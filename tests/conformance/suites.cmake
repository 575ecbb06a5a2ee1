# Every suite runs on the device as it is. The matrix runs each again under every variant, and
# `tools/dev drivers` runs a sample of that.
set(standard_suites physics/physics flow/flow images/images compute/compute defaults/defaults
  idioms/idioms scheduling/scheduling waits/waits modern/modern forms/forms)
set(exact_suites legacy/legacy reports/reports)
foreach(family approx atomic bits carry compare convert f32 f64 half integer matrix memory video warp)
  list(APPEND exact_suites instructions/${family})
endforeach()

# Lavapipe has one lane for each 32 bits of its vectors. Its own cache mixes up the texture code of
# different widths.
set(variants minimal subgroup4 subgroup16)
set(minimal_flags --target minimal)
set(subgroup4_environment LP_NATIVE_VECTOR_WIDTH=128 MESA_SHADER_CACHE_DISABLE=true)
set(subgroup16_environment LP_NATIVE_VECTOR_WIDTH=512 MESA_SHADER_CACHE_DISABLE=true)

# `suite` is a path without ".json". The other arguments are more flags, or `ONLY Matrix`.
function(add_suite name suite variant)
  if(suite IN_LIST exact_suites)
    set(math --math exact)
  endif()
  add_validated_test(${name} ENVIRONMENT ${${variant}_environment}
    COMMAND ptxvk compare "${CMAKE_CURRENT_SOURCE_DIR}/conformance/${suite}.json" ${math}
            ${${variant}_flags} ${ARGN})
endfunction()

foreach(suite IN LISTS standard_suites exact_suites)
  get_filename_component(name ${suite} NAME)
  add_suite(Conformance.${name} ${suite} plain)
  foreach(variant IN LISTS variants)
    add_suite(Matrix.${variant}.${name} ${suite} ${variant} ONLY Matrix)
  endforeach()
endforeach()

add_suite(Conformance.physics.fast physics/physics plain --math fast --filter sph)

function(add_sample variant suite)
  get_filename_component(name ${suite} NAME)
  add_suite(Drivers.${variant}.${name} ${suite} ${variant} ${ARGN} ONLY Drivers)
endfunction()

add_sample(plain physics/physics --math exact --filter=-32)
add_sample(minimal physics/physics --filter=-32)
foreach(suite images/images instructions/atomic instructions/f64)
  add_sample(minimal ${suite})
endforeach()
foreach(variant subgroup4 subgroup16)
  add_sample(${variant} physics/physics --filter=-32)
  add_sample(${variant} instructions/warp)
endforeach()
foreach(suite instructions/bits idioms/idioms instructions/half)
  add_sample(subgroup16 ${suite})
endforeach()
