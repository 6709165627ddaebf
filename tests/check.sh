# Sourced by the tests that are shell scripts.

passed=0

# Runs a command quietly, and stops with its output if it fails.
check() {
    local name=$1 output
    shift
    if ! output=$("$@" 2>&1); then
        printf '%s\nFAILED: %s\n' "$output" "$name"
        exit 1
    fi
    echo "ok: $name"
    passed=$((passed + 1))
}

report() {
    echo "$1: $passed passed, 0 failed"
}

# The public functions, one to a line.
prototypes() {
    cat include/ppr/*.h | grep -v '^#' | tr -s '\n ' ' ' | grep -oP 'PPR_API \K[^;]*' | sort
}

# The names of those whose return type ends with $1.
declared() {
    prototypes | grep -oP "^[^(]*?$1\K\bppr_\w+(?=\()" | sort
}

# A shared library's symbols. One without a version is marked, so that it matches no declaration.
exported() {
    nm -D --defined-only "$1" | grep -v ' A ' | sed -E 's/.* //; s/@@PPR_[0-9.]+$//; t; s/$/ has no version/' | sort
}
