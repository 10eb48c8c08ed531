"""Muon, against PyTorch's."""

import pytest
import torch
from torch import nn

from secondlook.training.muon import Muon, orthogonalised


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="PyTorch has Muon from 2.9")
def test_muon_steps_as_pytorchs_does():
    start = torch.randn(8, 24, generator=torch.manual_seed(0))
    ours, theirs = nn.Parameter(start.clone()), nn.Parameter(start.clone())
    optimisers = {
        ours: Muon([ours], 0.1, torch.float32),
        theirs: torch.optim.Muon([theirs], 0.1, weight_decay=0, momentum=0.9),
    }
    for gradient in torch.randn(3, 8, 24):
        for weights, optimiser in optimisers.items():
            weights.grad = gradient.clone()
            optimiser.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()
    assert (torch.linalg.svdvals(orthogonalised(start.T)) - 1).abs().max() < 0.35
