#!/usr/bin/env bash
# The last step of action.yml: choose the base, run the gate, and apply the labels.
set -eo pipefail

choose_base() {
	if [[ $GATE_BASE ]]; then
		echo "$GATE_BASE"
	elif [[ $GITHUB_BASE_REF ]]; then
		echo "origin/$GITHUB_BASE_REF"
	elif [[ $GITHUB_EVENT_NAME != push ]]; then
		git describe --tags --abbrev=0 HEAD~1 ||
			{ echo "::error::There is no earlier tag to compare with. Set the input 'base'." >&2 && return 2; }
	elif git merge-base --is-ancestor "$GATE_BEFORE" HEAD 2>/dev/null; then
		echo "$GATE_BEFORE"
	elif ! git merge-base --is-ancestor HEAD "origin/$GATE_DEFAULT_BRANCH"; then
		echo "origin/$GATE_DEFAULT_BRANCH" # a new branch, or a forced push to one
	else
		echo HEAD~1
	fi
}

base=$(choose_base)
samples=$(mktemp -d "$RUNNER_TEMP/gate-samples.XXXXXX")
flags=(--base "$base" --markdown --progress --samples "$samples")
[[ -z $GATE_BENCH ]] || flags+=(--bench "$GATE_BENCH")
[[ -z $GATE_THRESHOLD ]] || flags+=(--threshold "$GATE_THRESHOLD")
[[ -z $GATE_POLICY ]] || flags+=(--policy "$GATE_POLICY")
[[ -z $GATE_BUDGET ]] || flags+=(--budget "$GATE_BUDGET")
[[ -z $GATE_SHARD ]] || flags+=(--shard "$GATE_SHARD")
[[ $GATE_BISECT != true ]] || flags+=(--bisect)
read -ra packages <<<"${GATE_PACKAGES//$'\n'/ }"
read -ra go_test_flags <<<"${GATE_GO_TEST_FLAGS//$'\n'/ }"

status=0
"$RUNNER_TEMP/onesort" gate "${flags[@]}" "${packages[@]}" -- "${go_test_flags[@]}" |
	tee -a "$GITHUB_STEP_SUMMARY" || status=$?

verdicts=(pass regression error undecided)
verdict=${verdicts[status]:-error}
printf 'verdict=%s\nsamples=%s\n' "$verdict" "$samples" >>"$GITHUB_OUTPUT"
case "$verdict $GATE_ACCEPT $GATE_ACCEPT_UNDECIDED" in
"regression true "* | "undecided "*true*)
	printf '\nA label accepts this result.\n' | tee -a "$GITHUB_STEP_SUMMARY"
	status=0
	;;
esac
exit "$status"
