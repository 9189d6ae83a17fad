"""Calls torch.fft, and fails if a result misses the accuracy limits. It is plain PyTorch."""

import math
import sys

import numpy
import scipy.fft
import torch

# A function, the shape of its input, and how a tensor of that shape is taken from a larger one.
CASES = [
    ("fft", (37, 1000), None),
    ("fft", (300, 48), lambda x: x.t()),
    ("rfft", (64, 4096), None),
    ("rfft", (40, 1500), lambda x: x[:, ::2]),
    ("irfft", (50, 513), None),
    ("irfft", (129, 60), lambda x: x.t()),
    ("fft2", (6, 120, 90), None),
    ("fft2", (5, 70, 100), lambda x: x[:, 3:67, 10:90]),
    ("rfftn", (40, 48, 54), None),
    ("rfftn", (30, 36, 20), lambda x: x.permute(2, 0, 1)),
    ("irfftn", (32, 40, 25), None),
    ("irfftn", (32, 40, 50), lambda x: x[..., ::2]),
]


def within_limits(name, x):
    result = getattr(torch.fft, name)(x).cpu().numpy()
    exact = x.cpu().numpy().astype(numpy.clongdouble if x.is_complex() else numpy.longdouble)
    wanted = getattr(scipy.fft, name)(exact)
    rank = x.dim() if name.endswith("n") else 2 if name.endswith("2") else 1
    points = max(math.prod(side.shape[-rank:]) for side in (exact, wanted))
    roundoff = torch.finfo(x.dtype).eps / 2
    l2_limit = 2.5 * roundoff * math.sqrt(math.log2(2 * points))
    base, slope = (2e-6, 5e-7) if roundoff > 1e-10 else (5e-15, 5e-16)
    gaps = abs(result - wanted)
    l2 = numpy.sqrt((gaps**2).sum() / (abs(wanted) ** 2).sum())
    largest = gaps.max() / abs(wanted).max()
    print(f"{name} {tuple(x.shape)} {x.dtype}: L2 {l2:.2g}, largest {largest:.2g}")
    return l2 <= l2_limit and largest <= base + slope * math.log10(points)


def main():
    torch.manual_seed(1)
    failures = 0
    for real in (torch.float32, torch.float64):
        for name, shape, view in CASES:
            dtype = real if name.startswith("rfft") else real.to_complex()
            x = torch.randn(shape, dtype=dtype)
            if name.startswith("irfft"):  # cuFFT needs a Hermitian input
                seen = view(x) if view else x
                seen[..., 0] = seen[..., -1] = 0
            x = x.cuda()
            failures += not within_limits(name, view(x) if view else x)
    sys.exit(failures)


main()
