#!/bin/sh
# Needs a CUDA device, PyTorch and SciPy. The drop-in's whole workflow on torch_fft.py.
#
#     torch.sh BUILD_FOLDER
set -eu
build=$(realpath "$1")
script=$(realpath "$(dirname "$0")/torch_fft.py")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
export HONEFFT_WISDOM="$scratch/wisdom"

HONEFFT_MISSES=misses LD_PRELOAD="$build/libhonefft_cufft.so" python3 "$script" >/dev/null
"$build/honefft" tune -f misses --budget 1ms 2>/dev/null
# Every plan is to run here, also where cuFFT was faster.
grep -q cufft_time_ns wisdom/*.json
sed -i 's/"cufft_time_ns":[0-9]*,//' wisdom/*.json
HONEFFT_LOG=1 LD_PRELOAD="$build/libhonefft_cufft.so" python3 "$script" 2>log
if grep 'left to cuFFT' log; then
    exit 1
fi
test "$(grep -c 'runs in place of cuFFT' log)" -ge 24
