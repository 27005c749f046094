#!/usr/bin/env bash
# Installs the test servers that are not Python libraries of this project into the folder given. For Debian 12 or later.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"

cp "$here/package.json" .
npm install --engine-strict --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel error
# Built against the Node that runs it, with nothing fetched from outside the registry.
JOBS=max npm_config_nodedir=$(node -p "path.resolve(process.execPath, '../..')") \
  npm_config_build_from_source=true npm rebuild better-sqlite3

"${PYTHON:-python3}" -m venv mock
mock/bin/pip install --quiet --disable-pip-version-check mastodon-mock==0.6.1

# These are unpacked, since installing them starts services. Debian 12 has snac2 only in its backports.
. /etc/os-release
suite=$VERSION_CODENAME
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $suite" | sed -n 1p)
mkdir -p apt/partial no-sources
source="deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror"
echo "$source $suite main" > apt.list
[ "$suite" != bookworm ] || echo "$source bookworm-backports main" >> apt.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/apt.list" -o "Dir::Etc::SourceParts=$PWD/no-sources"
  -o "Dir::State::Lists=$PWD/apt" -o "Dir::Cache=$PWD/apt")
"${apt[@]}" update
"${apt[@]}" download snac2 caddy
dpkg --extract snac2_*.deb snac
dpkg --extract caddy_*.deb caddy
rm ./*.deb

micromamba create --quiet --yes --prefix "$PWD/valkey" --override-channels --channel conda-forge valkey-server
