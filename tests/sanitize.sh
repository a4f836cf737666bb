#!/usr/bin/env bash
# Runs the extension modules' tests and the fuzzer under the address and undefined-behaviour
# sanitizers, then the core's under the thread sanitizer.
# Needs Linux, GCC, and an environment with the `test` extra. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
compiler=${CXX:-g++}

run() {
  local sanitizers=$1 runtime=$2
  shift 2
  python -m pip install --quiet --no-deps --upgrade --target "build/$runtime/site" \
    --config-settings "build-dir=build/$runtime/cmake" \
    --config-settings "cmake.define.ISORIPS_SANITIZE=$sanitizers" \
    --config-settings install.strip=false .
  # Python is not linked to either library, so both must be loaded before it starts.
  local preload="$("$compiler" -print-file-name="lib$runtime.so") $("$compiler" -print-file-name=libstdc++.so)"
  local python
  python=$(python -c 'import sys; print(sys.executable)')
  # The thread sanitizer needs a predictable address space.
  PYTHONPATH="build/$runtime/site" setarch -R env LD_PRELOAD="$preload" \
    "$python" -m pytest -q --capture=sys tests/rips tests/distances tests/compat/test_ripser.py \
    tests/cli/test_barcode.py "$@"
}

export OPENBLAS_NUM_THREADS=1
# The interpreter keeps its own memory at exit, and a huge allocation must be a MemoryError.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
export TSAN_OPTIONS=halt_on_error=1
run address,undefined asan tests/fuzz tests/concepts/test_rewriting.py \
  tests/text/*/test_{embeddings,neighbours,saved_vectors,scoring,tokens,word_matching}.py "$@"
# The thread sanitizer does not support threads in a forked child.
run thread tsan --deselect tests/rips/test_manners.py::test_calls_after_a_fork "$@"
