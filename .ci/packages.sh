# Sourced by the run scripts.

# Installs whichever of these Debian packages are missing, and says so.
need_packages() {
    local package missing=() sudo=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so make sure that you have the equivalents of: $*"
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing with apt-get: ${missing[*]}"
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# What building the library and its examples takes, besides GCC 16.
BUILD_PACKAGES=(meson ninja-build pkg-config libcsv-dev libxxhash-dev)

# Makes a build folder, or brings one up to date with these options.
configure() {
    local folder=$1 again=()
    shift
    [[ ! -f $folder/build.ninja ]] || again=(--reconfigure)
    local log
    log=$(meson setup "${again[@]}" "$folder" "$@" 2>&1) || {
        echo "$log"
        return 1
    }
}
