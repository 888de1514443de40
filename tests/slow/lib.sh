# shellcheck shell=bash
# What the slow tests share. tests/slow/run sets up their environment.

folder=$(mktemp -d "${PGSOLO_TEST_ROOT:?use tests/slow/run}/XXXXXX")
chmod 777 "$folder"
cd "$folder" || exit
declare -A pids=()
started=()

fail() {
  echo "FAILED: $*" >&2
  tail -n 12 ./*.log >&2
  exit 1
}

ok() { echo "ok: $*"; }

# launch NAME COMMAND... runs it in the background, with its output in NAME.log.
launch() {
  "${@:2}" >>"$1.log" 2>&1 </dev/null &
  pids[$1]=$!
  started=("$1" "${started[@]}")
}

# The same for a server, which mustn't run as root.
serve() { launch "$1" setpriv --reuid=nobody --regid=nogroup --clear-groups env HOME="$folder" "${@:2}"; }

is_alive() { [[ " $(jobs -rp | xargs) " == *" ${pids[$1]} "* ]]; }

# await SECONDS WHAT COMMAND...
await() {
  local until=$((SECONDS + $1))
  until "${@:3}" &>/dev/null; do
    ((SECONDS < until)) || fail "waited in vain for $2"
    sleep 0.25
  done
}

# The newest first, so that each can still reach those that it needs.
end_all() {
  local name
  for name in "${started[@]}"; do
    if is_alive "$name"; then kill "${pids[$name]}"; fi
    wait "${pids[$name]}" 2>/dev/null || true
  done
}
trap end_all EXIT
