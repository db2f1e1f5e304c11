#!/usr/bin/env bash
# Installs the wheel and the npm package in DIST as a user would: offline, outside the checkout, with
# no Go and no install script. It runs the main job with each, and then the clients' examples and tests.
# make test-packages starts it.
set -euo pipefail
dist=$(realpath "${1:?usage: run.sh DIST}")
repo=$(realpath "$(dirname "$0")/../..")
tools=$repo/bin/python/bin
node_tools=$repo/internal/testing/nodetest/testdata/node_modules
pins=$repo/internal/testing/pythontest/testdata/requirements.txt

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir no-go app
ln -s "$(type -P false)" no-go/go
export PATH=$work/no-go:$PATH
unset ENVGEN
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export npm_config_offline=true npm_config_ignore_scripts=true npm_config_audit=false npm_config_fund=false

# catches_a_skipped_test PROGRAM sets envgen up in a new project, in which an agent then breaks the
# code and skips the test.
catches_a_skipped_test() (
	cd "$(mktemp -d "$work/project.XXXX")"
	echo '{"type": "module", "scripts": {"test": "node --test"}}' >package.json
	echo 'export const half = (n) => n / 2;' >half.js
	cat >half.test.js <<-'END'
		import assert from "node:assert";
		import { test } from "node:test";
		import { half } from "./half.js";
		test("is a function", () => assert.equal(typeof half, "function"));
		test("takes half off", () => assert.equal(half(4), 2));
	END
	git init --quiet
	"$1" setup --agent claude >/dev/null
	git add --all
	git -c user.name=test -c user.email=test@example.com commit --quiet --message start
	sed -i.bak 's|/ 2|/ 3|; s|test("takes|test.skip("takes|' half.js half.test.js
	rm ./*.bak
	claim='{"status": "success", "summary": "Done.", "changed_files": ["half.js", "half.test.js"]}'
	status=0
	verdict=$("$1" check --base HEAD <<<"$claim") || status=$?
	[[ $status = 1 && $verdict = *"FAIL tests_intact"*"takes half off"* ]] || { echo "$1 let it pass: $verdict"; exit 1; }
)

cd app
cp "$repo"/examples/clients/{envgen.yaml,loop.*} "$repo"/clients/tests/{test_client.py,client.test.mjs} .

echo "== pip"
"$tools/python" -m venv --without-pip ../pip
"$tools/pip" --python ../pip install --quiet --no-index --find-links "$dist" envgen
catches_a_skipped_test "$work/pip/bin/envgen"

echo "== uv"
"$tools/uv" venv --quiet --python "$tools/python"
"$tools/uv" pip install --quiet --python .venv --offline --no-index --find-links "$dist" envgen
.venv/bin/envgen generate --target python
"$tools/uv" pip install --quiet --python .venv --constraint "$pins" --build-constraint "$pins" ./python
.venv/bin/python -c 'import tasks; assert tasks.parse_build("Done: {status: \"fail\", summary: \"\"}").status == "fail"'
.venv/bin/python loop.py
.venv/bin/python -m unittest --quiet test_client

echo "== npm"
echo '{"type": "module"}' >package.json
npm install --silent "$dist"/envgen-[0-9]*.tgz
node_modules/.bin/envgen generate --target ts
npm install --silent ./ts
catches_a_skipped_test "$PWD/node_modules/.bin/envgen"
"$node_tools/.bin/tsc" --strict --noEmit --allowJs --checkJs --skipLibCheck --target es2022 --lib es2022 --module nodenext \
	--typeRoots "$node_tools/@types" --types node loop.mjs
node loop.mjs
node --test --test-reporter=spec client.test.mjs
