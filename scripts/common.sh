# shellcheck shell=bash
# What quickstart, test and lint share: installing packages, and building.

# Installs those of the named Debian packages that are missing. Elsewhere it names them, and leaves the rest to CMake.
install_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt. Install what it calls these Debian packages: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    # shellcheck disable=SC2016  # the format is dpkg's, not the shell's
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q ' installed$' || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 2
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  # One broken source in the list should not stop an installation that does not need it.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# GCC and CMake are the user's to install, since a distribution's own may be too old.
install_build_packages() {
  install_packages make pkg-config python3 libbenchmark-dev libboost-dev libcli11-dev libspdlog-dev \
    libtomlplusplus-dev libxxhash-dev libzip-dev nlohmann-json3-dev ocl-icd-opencl-dev pocl-opencl-icd \
    python3-jinja2 python3-matplotlib
}

# build DIRECTORY TARGET [CMAKE_OPTION...]
build() {
  local directory=$1 target=$2
  shift 2
  cmake -S . -B "$directory" --log-level=WARNING "$@" >&2
  cmake --build "$directory" --target "$target" --parallel "$(nproc)" >&2
}
