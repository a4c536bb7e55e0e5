# shellcheck shell=bash
# Installing and building, shared by scripts/demo, scripts/test and .ci/run. Source it from the project's root.

# Unversioned Boost packages are 1.74 and conflict with 1.81.
BUILD_PACKAGES=(
  g++ cmake ninja-build ccache mold pkgconf
  libboost1.81-dev libcli11-dev libcurl4-gnutls-dev libexpat1-dev libfmt-dev libmariadb-dev libpcre2-dev libpq-dev
  libsqlite3-dev libssl-dev libtbb-dev libtomlplusplus-dev libutf8proc-dev libxxhash-dev libzstd-dev unixodbc-dev
  zlib1g-dev
)

# install_packages PACKAGE...: installs those that are missing, and needs no privileges when none is.
install_packages() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes -o DPkg::Lock::Timeout=300)
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "Installing ${missing[*]}"
  "${apt[@]}" update
  "${apt[@]}" install --no-install-recommends "${missing[@]}"
}

# build TARGET [CMAKE_OPTION...]: builds in build/. Every caller gets the same compiler flags, so that each
# reuses the work of the others.
build() {
  local target=$1
  shift
  install_packages "${BUILD_PACKAGES[@]}"
  [[ -f build/CMakeCache.txt ]] || set -- -G Ninja "$@"
  cmake -S . -B build --log-level=WARNING -DWEFT_WERROR=ON "$@"
  cmake --build build --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

# Exports WEFT_SUITES as an absolute path, if it is set or the outside suites lie beside the checkout.
find_suites() {
  if [[ -n ${WEFT_SUITES:-} || -d ../shared/suites ]]; then
    WEFT_SUITES=$(realpath --canonicalize-existing "${WEFT_SUITES:-../shared/suites}")
    export WEFT_SUITES
  fi
}
