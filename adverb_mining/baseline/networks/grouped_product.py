"""Several matrices, each applied to its own group of vectors."""

from typing import Any

import torch
from torch import Tensor


def apply_each(matrices: Tensor, groups: tuple[Tensor, ...]) -> Tensor:
    """Return each of the matrices times the frozen vectors of its group, end to end."""
    return _GroupedProduct.apply(matrices, groups)


class _GroupedProduct(torch.autograd.Function):
    """Autograd would copy all the gradients once more to stack them."""

    @staticmethod
    def forward(ctx: Any, matrices: Tensor, groups: tuple[Tensor, ...]) -> Tensor:
        ctx.groups = groups
        ctx.matrices_shape = matrices.shape
        return torch.cat([words @ matrix.T for words, matrix in zip(groups, matrices, strict=True)])

    @staticmethod
    def backward(ctx: Any, grad_modified: Tensor) -> tuple[Tensor, None]:
        grad_matrices = grad_modified.new_empty(ctx.matrices_shape)
        grad_groups = grad_modified.split([len(words) for words in ctx.groups])
        for grad_matrix, grad_group, words in zip(grad_matrices, grad_groups, ctx.groups, strict=True):
            torch.mm(grad_group.T, words, out=grad_matrix)
        return grad_matrices, None
