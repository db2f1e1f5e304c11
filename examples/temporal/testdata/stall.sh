#!/bin/sh
# Hangs, if the test has asked for that at the place $1, so that the worker can be killed there.
# It does so once. What hangs is a child, which outlives the worker and whose id goes to $SCENE/stalled.

rm "$SCENE/stall-$1" 2>/dev/null || exit 0
sleep 600 &
echo $! >"$SCENE/pid" && mv "$SCENE/pid" "$SCENE/stalled"
wait
