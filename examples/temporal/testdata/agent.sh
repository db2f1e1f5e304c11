#!/bin/sh
# A scripted agent for the exec adapter. It notes each turn that it is sent in $SCENE/turns.
# The builder's first reply claims a test that it did not write.

case $(cat) in
*"Write a plan"*) kind=plan ;;
*"Review the change"*) kind=review ;;
*) kind=build ;;
esac
echo "$kind $ENVGEN_TURN" >>"$SCENE/turns"
build='{"status": "success", "summary": "Done.", "changed_files": ["src/greet.go", "src/greet_test.go"], "commit_message": "Add Hello"}'

case "$kind $ENVGEN_TURN" in
"plan 1")
	mkdir -p plans && echo "Add Hello and a test." >plans/hello.md
	echo '{"status": "success", "summary": "One step.", "artifacts": ["plans/hello.md"]}'
	;;
"build 1")
	echo 'func Hello() string { return "Hello" }' >>src/greet.go
	echo "$build"
	;;
"build 2")
	sh "$(dirname "$0")/stall.sh" agent
	echo 'package greet' >src/greet_test.go
	echo "$build"
	;;
"review 1")
	echo '{"status": "success", "summary": "It follows the plan.", "approved": true}'
	;;
*) exit 1 ;;
esac
