# shellcheck shell=bash disable=SC2034
# What the three `run` scripts share: installing what is missing, and building into build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${APERTURE_BUILD_DIR:-$root/build}

# Each need is `command:package`, `header.h:package` or `/file:package`.
program_needs=(g++:g++ cmake:cmake ninja:ninja-build fftw3.h:libfftw3-dev png.h:libpng-dev matio.h:libmatio-dev
  jpeglib.h:libjpeg-dev tiffio.h:libtiff-dev CLI/CLI.hpp:libcli11-dev nlohmann/json.hpp:nlohmann-json3-dev
  pugixml.hpp:libpugixml-dev geotiff/geotiffio.h:libgeotiff-dev proj.h:libproj-dev zip.h:libzip-dev)
test_needs=(git:git /usr/share/i18n/locales/de_DE:locales mpicc:libopenmpi-dev mpirun:openmpi-bin doctest/doctest.h:doctest-dev opencv4/opencv2/imgproc.hpp:libopencv-imgproc-dev)
benchmark_needs=(benchmark/benchmark.h:libbenchmark-dev opencv4/opencv2/imgproc.hpp:libopencv-imgproc-dev)

is_present() {
  case $1 in
    *.h | *.hpp)
      local prefix prefixes
      IFS=: read -ra prefixes <<<"/usr:/usr/local:${CMAKE_PREFIX_PATH:-}"
      for prefix in "${prefixes[@]}"; do
        if [ -e "$prefix/include/$1" ] || compgen -G "$prefix/include/*-linux-gnu/$1" >/dev/null; then return 0; fi
      done
      return 1
      ;;
    /*) [ -e "$1" ] ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

# A failure here is only a warning: CMake then says which of the packages the build cannot do without.
install_missing() {
  local need missing=() as_root=()
  for need in "$@"; do
    is_present "${need%%:*}" || missing+=("${need#*:}")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  if ! command -v apt-get >/dev/null; then
    echo "Please install what Debian calls: ${missing[*]}" >&2
    return 0
  fi
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  echo "Installing ${missing[*]}${as_root:+ (with sudo)}"
  "${as_root[@]}" apt-get update -qq || true
  local package install=(apt-get install -y -qq --no-install-recommends)
  if ! "${install[@]}" --simulate "${missing[@]}" >/dev/null 2>&1; then  # apt installs all or nothing
    local available=()
    for package in "${missing[@]}"; do
      if "${install[@]}" --simulate "${available[@]}" "$package" >/dev/null 2>&1; then
        available+=("$package")
      else
        echo "apt cannot install $package; trying without." >&2
      fi
    done
    missing=("${available[@]}")
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" "${missing[@]}" >/dev/null ||
    echo "Could not install ${missing[*]}; trying without." >&2
}

# python_needs <module[extra]>... installs those that Python lacks, into the build's folder.
python_needs() {
  local module missing=()
  install_missing python3:python3
  export PYTHONPATH=$build/python${PYTHONPATH:+:$PYTHONPATH}
  export PYTHONPYCACHEPREFIX=$build/pycache PYTHONDONTWRITEBYTECODE='' # Each module is compiled once, and out of the sources.
  for module in "$@"; do
    python3 -c "import importlib.util as u; exit(not u.find_spec('${module%%[*}'))" || missing+=("$module")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  python3 -m pip --version >/dev/null 2>&1 || install_missing pip3:python3-pip
  echo "Installing ${missing[*]} for Python"
  python3 -m pip install --quiet --no-compile --target "$build/python" "${missing[@]}"
}

# configure <CMake option>... A new build compiles CUDA only for a GPU that is present, unless APERTURE_CUDA is ON.
# Its programs are for this processor, too.
configure() {
  local log targets=()
  if [ -n "${APERTURE_CUDA:-}" ] || [ ! -e "$build/CMakeCache.txt" ]; then
    targets=("-DAPERTURE_CUDA=${APERTURE_CUDA:-AUTO}")
  fi
  if [ ! -e "$build/CMakeCache.txt" ] && grep -qs ' fma .* avx2 ' /proc/cpuinfo; then targets+=(-DAPERTURE_AVX2=ON); fi
  command -v ninja >/dev/null && export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  if ! log=$(cmake -S "$root" -B "$build" "${targets[@]}" "$@" 2>&1); then
    echo "$log" >&2
    return 1
  fi
  sed -n 's/^-- aperture: /aperture: /p' <<<"$log"
}

build_targets() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}
