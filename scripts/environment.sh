# Sourced by run and test, which set $root. `prepare run` or `prepare test` makes $python ready.

python=$root/.venv/bin/python

prepare() {
    # The stamp records what was installed and where, so a ready environment costs no Python start.
    stamp=$root/.venv/ready-to-$1
    wanted=$root$(cat "$root/.python-version" "$root/pyproject.toml")
    if [ -x "$python" ] && [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$wanted" ]; then
        return
    fi
    for candidate in "python$(cat "$root/.python-version")" python3 python python3.15; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null; then
            "$candidate" "$root/scripts/set_up.py" "$1" </dev/null >&2 || exit
            printf '%s' "$wanted" >"$stamp"
            return
        fi
    done
    echo "aocstore needs Python 3.14 or later, and there is none on the PATH" >&2
    exit 1
}
