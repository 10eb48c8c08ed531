"""Our grader: one model that sees the whole retina's statistics, and one that seeks out patches."""

import math

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import StandardScaler
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from secondlook.cache import cached
from secondlook.retina.grades import GRADES, SQUARED_GAPS
from secondlook.training.classifier import Split
from secondlook.training.hardware import Hardware, training_precision
from secondlook.training.loop import Schedule, fit

RIDGE, KERNEL_WIDTH, MOST_DEVIATIONS = 0.2, 4, 5
HIDDEN, HEADS, BATCH, RATE = 128, 4, 32, 1e-3
DISTANCE_WEIGHT = 0.3
# We chose the networks and the numbers above on this many images, the first by id.
DESIGN_IMAGES = 1792


@cached
def kernel_probabilities(
    descriptions: list[np.ndarray], grades: np.ndarray, groups: np.ndarray, split: Split
) -> np.ndarray:
    """Kernel ridge regression scores each grade; a logistic regression makes them probabilities."""
    train, distances = np.concatenate([split.train, split.validation]), []
    for features in descriptions:
        scaled = StandardScaler().fit(features[train]).transform(features)
        scaled = scaled.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
        distances.append(euclidean_distances(scaled, scaled[train], squared=True) / scaled.shape[1])
    kernel = np.exp(-np.mean(distances, 0, dtype=float) / KERNEL_WIDTH)
    targets = np.eye(len(GRADES))[grades[train]]
    weights, left_out = ridge(kernel[train], targets - targets.mean(0), groups[train])
    calibration = LogisticRegression(C=10, max_iter=300).fit(left_out, grades[train])
    return calibration.predict_proba(kernel[split.test] @ weights)


def ridge(
    kernel: np.ndarray, targets: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and what each row would score had its group been left out, with no refitting."""
    inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(kernel)))
    weights, left_out = inverse @ targets, targets.copy()
    for rows in pd.Series(groups).groupby(groups).indices.values():
        left_out[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], weights[rows])
    return weights, left_out


class PatchAttention(nn.Module):
    """Each head learns which patches to average, so that one small lesion can decide the grade."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.embed, self.attend = nn.Linear(channels, HIDDEN), nn.Linear(HIDDEN, HEADS)
        width = HIDDEN * (HEADS + 1)
        self.grade = nn.Sequential(
            nn.BatchNorm1d(width), nn.Dropout(0.3), nn.Linear(width, len(GRADES))
        )

    def forward(self, patches: Tensor) -> Tensor:
        hidden = self.embed(patches).relu()
        attention = self.attend(hidden).softmax(1)
        return self.grade(torch.cat([(attention.mT @ hidden).flatten(1), hidden.mean(1)], 1))


@cached
def attention_probabilities(
    patches: np.ndarray,
    grades: np.ndarray,
    split: Split,
    epochs: int,
    seed: int,
    hardware: Hardware,
) -> np.ndarray:
    torch.manual_seed(seed)
    model = PatchAttention(patches.shape[2])
    targets = torch.from_numpy(grades).long().to(hardware.device)
    steps = epochs * math.ceil(len(split.train) / BATCH)

    class Cosine(Schedule):
        def rate_at(self, step: int) -> float:
            return self.learning_rate * (1 + math.cos(math.pi * step / steps)) / 2

    def scores(rows: np.ndarray, precision: torch.dtype | None = None) -> Tensor:
        batch = torch.from_numpy(patches[rows]).to(hardware.device, precision or torch.float32)
        return model(batch).float()

    def loss_of(rows: np.ndarray) -> Tensor:
        return cross_entropy(scores(rows, training_precision(hardware)), targets[rows])

    schedule, identity = Cosine(epochs, BATCH, RATE), (attention_probabilities, patches, grades)
    fit(model, loss_of, split.train, split.validation, schedule, seed, hardware, identity)
    with torch.no_grad():
        batches = np.array_split(split.test, len(split.test) // BATCH + 1)
        return torch.cat([scores(rows) for rows in batches]).softmax(1).cpu().numpy()


def decide(probabilities: np.ndarray) -> np.ndarray:
    """The grade with the lowest expected cost. A mistake costs 1, and more if it is far off."""
    costs = (SQUARED_GAPS > 0) + DISTANCE_WEIGHT * SQUARED_GAPS
    return (probabilities @ costs).argmin(1)
