#!/usr/bin/env bash
# Installs Photoplay as a user would, from a wheel and then from a git URL, and uses each away from the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
source=$scratch/source
pip=("$scratch/venv/bin/pip" --quiet --disable-pip-version-check)

# A copy, since setuptools would pack the stale files of an earlier build in the checkout.
mkdir "$source"
git ls-files -z | xargs -0 cp -P --parents -t "$source"
"python$(cat .python-version)" -m venv "$scratch/venv"
cd "$source"
git init --quiet
git add --all --force
git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit --quiet --message test

"${pip[@]}" wheel --no-deps --wheel-dir "$scratch" .
git clean --quiet --force -dx  # the metadata that the build leaves would pass for that of the installation
"${pip[@]}" install --constraint constraints.txt --only-binary :all: --no-binary face_recognition_models \
  "$scratch"/photoplay-*.whl
"$scratch/venv/bin/python" -m tests.installed "$scratch/from-wheel"

"${pip[@]}" uninstall --yes photoplay
"${pip[@]}" install --constraint constraints.txt "git+file://$source"
"$scratch/venv/bin/python" -m tests.installed "$scratch/from-git"
