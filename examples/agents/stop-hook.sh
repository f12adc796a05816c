#!/bin/sh
# A Stop hook for Claude Code: the agent may finish only once the gate passes. See docs/agents.md.
# Usage: stop-hook.sh BASE [more flags for canonrun]
set -u

base=${1:?name the commit or branch that the work started from}
shift
most_blocks=5

input=$(cat)
cd "${CLAUDE_PROJECT_DIR:-.}" || exit 2

# stop_hook_active is true while the agent goes on because a hook blocked it. The blocks in a row are counted in git's folder.
counter=$(git rev-parse --git-path canonrun-blocks) || exit 1
blocks=0
if printf %s "$input" | grep -Eq '"stop_hook_active"[[:space:]]*:[[:space:]]*true' && [ -f "$counter" ]; then
	blocks=$(cat "$counter")
fi

if output=$(canonrun --base "$base" --base-tests --strict --quiet "$@" 2>&1); then
	rm -f "$counter"
	exit 0
fi

# Only status 2 blocks, and gives standard error to the agent. Status 1 lets it stop, and shows the text to you.
if [ "$blocks" -ge "$most_blocks" ]; then
	printf 'canonrun still fails after %s tries:\n%s\n' "$blocks" "$output" >&2
	exit 1
fi
echo $((blocks + 1)) >"$counter"
printf '%s\n\nThe work is not done. Fix the code. If a test itself has to change, leave it and tell the user why.\n' "$output" >&2
exit 2
