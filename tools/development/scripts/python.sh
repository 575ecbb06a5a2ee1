# shellcheck shell=bash disable=SC2154
# Part of tools/dev: the tools for the Python package, its checks and its wheel.

python_packages=(
  mypy=2.3.0 nanobind=2.12.0 'numpy>=2' pip pytest=9.1.1 ruff=0.16.9 scikit-build-core=1.1.1
)

# Sets `python`. A wheel serves one version of Python, so this takes that of the user's python3.
set_up_python() {
  local version
  version=$(python3 -c 'import sys; print("3.%d" % max(sys.version_info.minor, 10))' 2>/dev/null) || version=3.11
  install_from_conda "$deps/python$version" "python=$version" "${python_packages[@]}"
  python=$deps/python$version/bin/python
}

# Adds the package to the build. Only the commands that need it do, so the others fetch no Python.
configure_python() {
  set_up_python
  configure
  is_configured_with "Python_EXECUTABLE:FILEPATH=$python" ||
    cmake -S "$root" -B "$build" -U '*Python*' -U nanobind_DIR -DPTXVK_BUILD_PYTHON=ON \
      -DPython_EXECUTABLE:FILEPATH="$python" >&2
}

lint_python() (
  cd "$root" || exit
  "$python" -m ruff check --no-cache --quiet
  "$python" -m ruff format --no-cache --quiet --diff
  "$python" -m mypy --cache-dir "$build/mypy" --no-error-summary
)

format_python() (
  cd "$root" || exit
  "$python" -m ruff check --no-cache --quiet --select I --fix
  "$python" -m ruff format --no-cache --quiet
)
