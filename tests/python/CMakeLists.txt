find_package(Python REQUIRED COMPONENTS Interpreter)
add_validated_test(Python.package
  COMMAND "${Python_EXECUTABLE}" -B -m pytest -q -W error -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}"
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python" "PTXVK_COMMAND=$<TARGET_FILE:ptxvk>")
add_validated_test(Python.wheel
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_wheel.sh" "${Python_EXECUTABLE}" "${PROJECT_BINARY_DIR}")
