"""How close a run of ours is to the paper's."""

from typing import Literal, get_args

Fidelity = Literal["paper's scale", "scaled down", "substitute"]
FIDELITIES: tuple[Fidelity, ...] = get_args(Fidelity)  # the closest first
