#!/bin/bash
# Every check and benchmark that needs a real GPU. Build first, with `npm run build:tests`.
# Usage: scripts/gpu-checks.sh [STAGE...]   (all stages by default)
# Logs go to $OUT. $ISOGLOSS_DATA is the reference data.
# shellcheck disable=SC2317 # the stages are called by name
set -uo pipefail
cd "$(dirname "$0")/.." || exit 1
output_directory=${OUT:-build/gpu-checks}
data=${ISOGLOSS_DATA:-../shared/data}
corpus=$data/corpora/general-2m.txt.gz
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT
mkdir -p "$output_directory"

run_cli() { node dist/cli/main.js "$@"; }
train_model() { run_cli train "$corpus" --device cuda --tokenize whitespace "$@"; }

run_kernels() {
  build/checks/check_gpu cuda
  run_cli devices --check
}

run_sanitizer() {
  for tool in memcheck racecheck synccheck initcheck; do
    compute-sanitizer --tool "$tool" --error-exitcode 1 build/checks/check_gpu cuda
  done
}

run_fidelity() {
  for run in 50:5 50:20 5:5; do
    train_model --neg "${run%:*}" --epoch "${run#*:}" --out "$temp_directory/model.vec"
    node "$data/../tools/fidelity.mjs" "$temp_directory/model.vec" "$data/reference/neg${run%:*}-epoch${run#*:}.json.gz"
  done
}

run_determinism() {
  train_model --out "$temp_directory/first.vec"
  train_model --out "$temp_directory/second.vec" --thread 1
  cmp "$temp_directory/first.vec" "$temp_directory/second.vec"
}

run_speed() { run_cli bench --device cuda --only training,search --words 1e7,1e9; }

run_study() {
  time run_cli study singapore="$data/corpora/hansard-singapore.jsonl.gz" uganda="$data/corpora/hansard-uganda.jsonl.gz" \
    --device cuda --out "$temp_directory/study"
}

run_steps() { ISOGLOSS_DATA=$data node bench/step-size.js 20 4096,16384,32768,65536 "$data"/corpora/*.gz; }

run_profile() {
  ncu --set full --launch-skip 200 --launch-count 12 node dist/cli/main.js train "$corpus" --device cuda \
    --step-size 32768 --out "$temp_directory/model.vec"
}

[ $# -gt 0 ] || set -- kernels fidelity determinism speed study steps sanitizer profile
failed=0
for stage; do
  (
    set -e
    "run_$stage"
  ) >"$output_directory/$stage.log" 2>&1
  status=$?
  if [ $status = 0 ]; then echo "== $stage: ok"; else echo "== $stage: FAILED" && failed=1; fi
  tail -n 12 "$output_directory/$stage.log"
done
exit $failed
