#!/usr/bin/env bash
# Installs the last commit outside the checkout, runs the main jobs there, and then tests.
#
#   tests/platforms.sh oldest PYTHON     sdist, then wheel, with every lower bound of pyproject.toml
#   tests/platforms.sh newest PYTHON     git URL, with the newest dependencies
#   tests/platforms.sh no-avx2 NAME      the installation `oldest` or `newest`, on an emulated Nehalem
#   tests/platforms.sh arm PYTHON ROOT   cross-compiled for AArch64, and emulated
#
# ROOT holds Debian's arm64 packages of PYTHON's version, with their headers. Further arguments
# replace the default tests. Installations stay in $ISORIPS_PLATFORMS. See docs/contributing.md.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
work=${ISORIPS_PLATFORMS:-${TMPDIR:-/tmp}/isorips-platforms}
export SKBUILD_CMAKE_DEFINE=ISORIPS_WERROR=ON
unset PYTHONPATH ISORIPS_ISA

# Every route of the engine and every solver, against the oracles; and the token loop. The largest
# inputs are left out, for emulation is slow.
core_tests=(tests/rips/test_{diagrams,edge_cases,batch,representatives}.py
  tests/distances/test_{edge_cases,solvers}.py tests/text/*/test_{tokens,word_matching}.py
  -k 'not (rows_wider or large or medium or deeper or long_lines)')

# A fresh environment in $work/$1, from the interpreter $2.
create() {
  "$2" -m venv --clear "$work/$1"
  python=$work/$1/bin/python
  "$python" -m pip install --quiet "pip>=25.3"
}

install() { "$python" -m pip install --quiet "$@"; }

# Runs both jobs with the interpreter "${@:2}", which must choose the build $1 (a pattern).
main_jobs() (
  cd "$work"
  "${@:2}" -W error - "$1" <<'PYTHON'
import fnmatch, platform, sys
import isorips, numpy, scipy

build = isorips._native.core.__name__.removeprefix("isorips._core_")
print(f"{platform.machine()}, {build} build, Python {platform.python_version()}, "
      f"NumPy {numpy.__version__}, SciPy {scipy.__version__}")
assert fnmatch.fnmatch(build, sys.argv[1])
loops = isorips.persistence([[0, 0], [3, 0], [3, 4], [0, 4]]).diagrams[1]
assert loops.tolist() == [[4, 5]] and isorips.wasserstein(loops, []) == 0.5
PYTHON
  printf '0,0\n3,0\n3,4\n0,4\n' >points.csv
  "${@:2}" -m isorips barcode points.csv | grep -F '[4,5)'
  "${@:2}" -m isorips score --example | wc -l
)

check=${1:?oldest, newest, no-avx2 or arm}
mkdir -p "$work"
cd "$repository"
case $check in
oldest)
  create oldest "$2"
  shift 2
  sed -nE '/^\[project.scripts/q; p' pyproject.toml |
    grep -oE '"[a-z0-9-]+(\[[a-z,]+\])?>=[0-9.]+' | sed -E 's/"//; s/\[.*\]//; s/>=/==/' >"$work/lowest.txt"
  echo 'pyparsing<3.3' >>"$work/lowest.txt" # later ones warn of each call from Matplotlib 3.7
  rm -rf "$work/source" "$work/dist"
  git clone --quiet . "$work/source"
  install build
  "$python" -m build --sdist --outdir "$work/dist" "$work/source" >/dev/null
  "$python" -m pip wheel --quiet --no-deps --build-constraint "$work/lowest.txt" \
    --wheel-dir "$work/dist" "$work"/dist/*.tar.gz
  wheel=$(echo "$work"/dist/*.whl)
  install --constraint "$work/lowest.txt" "$wheel"
  main_jobs '*' "$python"
  install --constraint "$work/lowest.txt" "$wheel[test,spacy]"
  "$python" -m pytest -q "$@"
  ;;
newest)
  create newest "$2"
  shift 2
  install "git+file://$repository@$(git rev-parse HEAD)"
  main_jobs '*' "$python"
  # Some have no wheel for a new Python, and their tests skip. DREiMac would hold NumPy back.
  for package in pytest scikit-learn matplotlib pyarrow 'dask[dataframe,distributed]' 'gensim>=4' \
    sentencepiece faiss-cpu pot ripser persim gudhi; do
    install --only-binary :all: "$package" 2>/dev/null || echo "no wheel: $package"
  done
  "$python" -m pytest -q "$@"
  ;;
no-avx2)
  emulated=(qemu-x86_64 -cpu Nehalem "$work/$2/bin/python")
  shift 2
  main_jobs baseline "${emulated[@]}"
  "${emulated[@]}" -m pytest -q "${@:-${core_tests[@]}}"
  ;;
arm)
  create arm "$2"
  root=$(realpath "$3") site=$work/arm/site
  shift 3
  name=python$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  # The host's Python drives the build, so the modules get its suffix.
  CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ CXXFLAGS="-idirafter $root/usr/include" \
    install --no-deps --target "$site" --config-settings install.strip=false \
    --config-settings "cmake.args=-DPython_INCLUDE_DIR=$root/usr/include/$name" \
    "git+file://$repository@$(git rev-parse HEAD)"
  for module in "$site"/isorips/{,text/}*.so; do mv "$module" "${module%.cpython-*}.so"; done
  install --target "$site" --only-binary :all: --platform=manylinux{2014,_2_28}_aarch64 \
    numpy scipy click tqdm stopwordsiso wordfreq threadpoolctl isal pytest
  emulated=(env "PYTHONPATH=$site" qemu-aarch64 -L "$root" "$root/usr/bin/$name")
  main_jobs baseline "${emulated[@]}"
  "${emulated[@]}" -m pytest -q "${@:-${core_tests[@]}}"
  ;;
*)
  echo "unknown check: $check" >&2
  exit 2
  ;;
esac
