#!/usr/bin/env bash
# Builds the last commit from a git URL, installs and packages it, deletes that checkout, and tries each of the three.
# The same with pip.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

git clone --quiet "file://$PWD" "$work/checkout"
make -C "$work/checkout" install package BUILD=build PREFIX="$work/installed" >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
/usr/bin/python3 -m venv --system-site-packages "$work/python"
for source in "$work/checkout" "git+file://$PWD"; do
   "$work/python/bin/pip" install --quiet --no-index --force-reinstall "$source"
done
dpkg-deb --extract "$work"/checkout/build/packages/*.deb "$work/deb"
mkdir "$work/tarball"
tar --extract --file "$work"/checkout/build/packages/*.tar.gz --strip-components 1 --directory "$work/tarball"
rm -rf "$work/checkout"

for prefix in installed deb/usr tarball; do
  echo "Trying: $prefix"
  RANKSIGHT_PREFIX=$work/$prefix pytest-3 -q -p no:cacheprovider tests/cli/test_install.py
done
RANKSIGHT_PREFIX=$work/tarball pytest-3 -q -p no:cacheprovider tests/packages

echo "Trying: pip"
cp -r tests/fixtures/recording/version1 "$work/run"
cd "$work"
python/bin/ranksight record --quiet -o timed -- python/bin/python -c '
import ranksight
with ranksight.timer("ask"):
    assert len(ranksight.open("run").calls()) > 0'
python/bin/ranksight profile timed --format csv | grep -q '^ask,1,'
