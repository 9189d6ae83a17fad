"""Times torch.fft on application shapes, as CSV. Run it with and without the drop-in."""

import statistics
import time

import torch

# A function, the shape and type of its input, and the number of last axes that it transforms.
SHAPES = [
    ("rfftn", (96, 96, 96), torch.float32, 3),  # a PME grid
    ("rfftn", (256, 256, 256), torch.float32, 3),  # turbulence
    ("irfftn", (256, 256, 129), torch.complex64, 3),
    ("fftn", (8, 120, 120, 120), torch.complex128, 3),  # plane waves
    ("fftn", (512, 256, 256), torch.complex64, 2),  # ptychography
    ("fftn", (256, 320, 320), torch.complex64, 2),  # MRI coils
    ("rfftn", (32, 1080, 1920), torch.float32, 2),  # video
    ("rfftn", (4096, 64, 64), torch.float32, 2),  # a Fourier neural operator
    ("rfftn", (200000, 400), torch.float32, 1),  # speech frames
    ("fftn", (64, 1048576), torch.complex64, 1),  # radio
]
CALLS = 20


def microseconds(function, x, axes):
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        function(x, dim=axes)
    torch.cuda.synchronize()
    return 1e6 * (time.perf_counter() - start) / CALLS


print("function,shape,type,axes,time_us")
for name, shape, dtype, rank in SHAPES:
    data = torch.randn(shape, dtype=dtype, device="cuda")
    last = tuple(range(-rank, 0))
    samples = [microseconds(getattr(torch.fft, name), data, last) for _ in range(6)]
    print(
        name,
        "x".join(map(str, shape)),
        dtype,
        rank,
        f"{statistics.median(samples[1:]):.1f}",
        sep=",",
    )
