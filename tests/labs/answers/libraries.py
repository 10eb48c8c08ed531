"""A right answer to every exercise, as an old hand writes it: other libraries, and broadcasting."""

import numpy as np
import pandas as pd
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, stats
from scipy.cluster.hierarchy import DisjointSet
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, GroupKFold, GroupShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from torch import nn


def respond(image, weights):
    windows = sliding_window_view(np.pad(image, len(weights) // 2, "wrap"), weights.shape)
    return np.einsum("yxij,ij->yx", windows, weights)


def pack_bits(responses):
    return sum((own > 0).astype(np.uint16) << n for n, own in enumerate(responses[::-1]))


def code_histogram(codes, bits):
    return np.histogram(codes, np.arange(2**bits + 1), density=True)[0]


def cut_out(image, size, rng):
    corner = (rng.random(2) * (np.array(image.shape) - size + 1)).astype(int)
    offsets = np.indices(image.shape) - corner[:, None, None]
    return np.where(((offsets >= 0) & (offsets < size)).all(0), 0, image)


def turn(image, degrees):
    middle, (rows, columns) = (len(image) - 1) / 2, np.indices(image.shape)
    places = (columns - middle + 1j * (rows - middle)) * np.exp(1j * np.deg2rad(degrees))
    sources = np.round([places.imag + middle, places.real + middle], 9)
    return ndimage.map_coordinates(image, sources, order=0)


def nearest_label(query, known, labels):
    return labels[np.nansum((known - query) ** 2 / (known + query), axis=1).argmin()]


def histogram(image):
    return pd.Series(image.ravel()).value_counts().reindex(range(256), fill_value=0).to_numpy()


def equalising_table(counts):
    return np.tri(256) @ counts * (255 / counts.sum())


def clip(counts, limit):
    excess = np.clip(counts - limit * counts.mean(), 0, None)
    return counts - excess + excess.mean()


def tile_tables(image, tiles, limit):
    blocks = image.reshape(tiles, len(image) // tiles, tiles, -1).swapaxes(1, 2)
    pixels = blocks.reshape(tiles, tiles, -1)
    return np.apply_along_axis(lambda own: equalising_table(clip(histogram(own), limit)), 2, pixels)


def blend(image, tables):
    centres, out = np.arange(len(tables)), 0
    down, across = (np.arange(side) * len(tables) / side - 0.5 for side in image.shape)
    for i, j in np.ndindex(tables.shape[:2]):
        shares = np.interp(down, centres, centres == i), np.interp(across, centres, centres == j)
        out += np.outer(*shares) * tables[i, j].take(image)
    return out


def clahe(image, tiles, limit):
    return np.rint(blend(image, tile_tables(image, tiles, limit))).astype("uint8")


def attention_weights(patches, query):
    return nn.functional.softmax(torch.einsum("npw,w->np", patches, query), -1)


def pool(patches, weights):
    return torch.bmm(weights.unsqueeze(1), patches).squeeze(1)


def cosines(features, centres):
    return torch.cosine_similarity(features[:, None], centres[None], dim=2)


def margin_loss(cosines, labels, scale, margin):
    is_right = labels[:, None] == torch.arange(cosines.shape[1])
    scores = scale * torch.where(is_right, cosines - margin, cosines)
    return (scores.logsumexp(1) - scores[is_right]).mean()


def centre_loss(features, labels, centres):
    return nn.functional.mse_loss(features, centres[labels], reduction="sum") / 2 / len(labels)


def highest_probability(classes, scale):
    return (scale * torch.tensor([1] + (classes - 1) * [1 / (1 - classes)])).softmax(0)[0].item()


def psnr(output, target):
    return -20 * np.log10(np.linalg.norm(output - target) / np.sqrt(output.size))


def make_autoencoder(pixels, code):
    class Part(nn.Module):
        def __init__(self, inputs, outputs, end):
            super().__init__()
            self.first, self.second, self.end = nn.Linear(inputs, 64), nn.Linear(64, outputs), end

        def forward(self, x):
            return self.end(self.second(self.first(x).relu()))

    return nn.Sequential(Part(pixels, code, nn.Identity()), Part(code, pixels, torch.sigmoid))


def train_step(network, optimiser, inputs, targets):
    def closure():
        network.zero_grad()
        (loss := nn.functional.mse_loss(network(inputs), targets)).backward()
        return loss

    return optimiser.step(closure).item()


def look_up(images, keys, values):
    return values[((keys**2).sum(1) - 2 * images @ keys.T).argmin(1)]


def bits_carried(sent, arrived):
    counts = pd.crosstab(sent, arrived).to_numpy()
    x, y, both = (
        stats.entropy(own, base=2) for own in (counts.sum(1), counts.sum(0), counts.ravel())
    )
    return x + y - both


def hide_bits(cover, bits):
    flips = (cover.ravel()[: len(bits)] & 1) ^ bits
    return cover ^ np.pad(flips, (0, cover.size - len(bits))).reshape(cover.shape)


def control_score(pipeline, images, labels, rng, repeats=3):
    orders = rng.random((repeats, len(labels))).argsort(1)
    return float(np.mean([pipeline(images, labels[order], rng=rng) for order in orders]))


def likeness(some, others):
    first, second = (stats.zscore(own.reshape(len(own), -1), 1) for own in (some, others))
    return first @ second.T / first.shape[1]


def best_likeness(some, others):
    flips = [np.flip(some, axes) for axes in ((), 1, 2, (1, 2))]
    versions = np.concatenate([*flips, *(own.mT for own in flips)])
    return likeness(versions, others).reshape(8, len(some), -1).max(0)


def group_twins(alike, limit):
    sets = DisjointSet(range(len(alike)))
    for one, other in np.argwhere(alike >= limit):
        sets.merge(one, other)
    return [sets[row] for row in range(len(alike))]


def join_patients(twins, patients):
    known = np.where(patients < 0, np.nan, patients)
    return group_twins(np.equal.outer(twins, twins) | np.equal.outer(known, known), 1)


def split_groups(groups, test_share, rng):
    splitter = GroupShuffleSplit(1, test_size=test_share, random_state=rng.integers(2**31))
    return next(splitter.split(groups, groups=groups))


def honest_pipeline(images, labels, rng):
    groups = np.array(group_twins(likeness(images, images), 0.95))
    (train, test), rows = split_groups(groups, 0.25, rng), images.reshape(len(images), -1)
    steps = Pipeline([("pixels", SelectKBest(k=100)), ("vote", KNeighborsClassifier())])
    search = GridSearchCV(steps, {"vote__n_neighbors": [1, 5, 15]}, cv=GroupKFold(2))
    return search.fit(rows[train], labels[train], groups=groups[train]).score(
        rows[test], labels[test]
    )
