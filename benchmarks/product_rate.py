"""Prints the best rate of this processor's matrix products, in operations a second.

Usage: product_rate.py fp32|bf16
"""

import sys

import torch
from timing import median_seconds

a, b = torch.randn(4096, 768), torch.randn(768, 768)
pairs = [(a.bfloat16(), b.bfloat16())] if sys.argv[1] == "bf16" else [(a, b), (a.numpy(), b.numpy())]
best = min(median_seconds(lambda left=left, right=right: left @ right, 200) for left, right in pairs)
print(2 * 4096 * 768**2 / best)
