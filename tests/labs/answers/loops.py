"""A right answer to every exercise, as a beginner writes it: loops, lists and keywords."""

import math
from collections import Counter

import numpy as np
import torch
from sklearn.feature_selection import SelectKBest
from sklearn.neighbors import KNeighborsClassifier
from torch import nn


def respond(img, w):
    (height, width), reach, out = img.shape, len(w) // 2, np.zeros(img.shape)
    for y, x, i, j in np.ndindex(height, width, *w.shape):
        out[y, x] += w[i, j] * img[(y + i - reach) % height, (x + j - reach) % width]
    return out


def pack_bits(responses):
    codes = 0
    for response in responses:
        codes = 2 * codes + (response > 0)
    return codes


def code_histogram(codes, bits):
    return [np.mean(codes == code) for code in range(2**bits)]


def cut_out(image, size, rng):
    left = rng.integers(low=0, high=image.shape[1] - size, endpoint=True)
    top = rng.choice(image.shape[0] - size + 1)
    out = np.array(image)
    for y, x in np.ndindex(size, size):
        out[top + y][left + x] = 0
    return out


def turn(image, degrees):
    out, middle = np.zeros_like(image), (len(image) - 1) / 2
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    for y, x in np.ndindex(image.shape):
        row = round(middle + (y - middle) * cos + (x - middle) * sin)
        column = round(middle - (y - middle) * sin + (x - middle) * cos)
        if 0 <= row < len(image) and 0 <= column < len(image):
            out[y, x] = image[row, column]
    return out


def nearest_label(query, known, labels):
    distances = [
        sum((a - b) ** 2 / (a + b) for a, b in zip(query, row, strict=True) if a + b)
        for row in known
    ]
    return int(labels[distances.index(min(distances))])


def histogram(image):
    return [int((image == level).sum()) for level in range(256)]


def equalising_table(counts):
    return [255 * sum(counts[: level + 1]) / sum(counts) for level in range(256)]


def clip(counts, limit):
    cap = limit * sum(counts) / len(counts)
    extra = sum(count - cap for count in counts if count > cap)
    return [min(count, cap) + extra / len(counts) for count in counts]


def tile_tables(image, tiles, limit):
    h, w, tables = image.shape[0] // tiles, image.shape[1] // tiles, np.zeros((tiles, tiles, 256))
    for i, j in np.ndindex(tiles, tiles):
        tile = image[i * h : (i + 1) * h, j * w : (j + 1) * w]
        tables[i, j] = equalising_table(clip(histogram(tile), limit))
    return tables


def blend(image, tables):
    def neighbours(place, length):
        u = min(max(place * len(tables) / length - 0.5, 0), len(tables) - 1)
        return (int(u), 1 - u % 1), (math.ceil(u), u % 1)

    out = np.zeros(image.shape)
    for y, x in np.ndindex(image.shape):
        for i, a in neighbours(y, image.shape[0]):
            for j, b in neighbours(x, image.shape[1]):
                out[y, x] += a * b * tables[i, j, image[y, x]]
    return out


def clahe(image, tiles, limit):
    return np.uint8(blend(image, tile_tables(image, tiles=tiles, limit=limit)) + 0.5)


def attention_weights(patches, query):
    scores = (patches * query).sum(-1)
    odds = torch.exp(scores - scores.max(dim=1, keepdim=True).values)
    return odds / odds.sum(dim=1, keepdim=True)


def pool(patches, weights):
    return torch.stack([a @ h for a, h in zip(weights, patches, strict=True)])


def cosines(features, centres):
    return features @ centres.T / features.norm(dim=1)[:, None] / centres.norm(dim=1)


def margin_loss(cosines, labels, scale, margin):
    lowered, rows = cosines.clone(), torch.arange(len(labels))
    lowered[rows, labels] -= margin
    return -torch.log_softmax(scale * lowered, dim=1)[rows, labels].mean()


def centre_loss(features, labels, centres):
    pairs = zip(features, labels, strict=True)
    return sum(0.5 * torch.dist(z, centres[y]) ** 2 for z, y in pairs) / len(labels)


def highest_probability(classes, scale):
    return 1 / (1 + (classes - 1) * math.exp(-scale * classes / (classes - 1)))


def psnr(output, target):
    return 10 * math.log10(output.size / np.sum(np.square(output - target)))


def make_autoencoder(pixels, code):
    def part(inputs, outputs, *last):
        layers = nn.Linear(inputs, 64), nn.ReLU(inplace=True), nn.Linear(64, outputs)
        return nn.Sequential(*layers, *last)

    return nn.Sequential(part(pixels, code), part(code, pixels, nn.Sigmoid()))


def train_step(network, optimiser, inputs, targets):
    loss = nn.MSELoss()(input=network(inputs), target=targets)
    loss.backward()
    optimiser.step()
    optimiser.zero_grad()
    return float(loss.detach())


def look_up(images, keys, values):
    return [values[np.argmin([np.linalg.norm(image - key) for key in keys])] for image in images]


def bits_carried(sent, arrived):
    pairs = Counter(zip(sent, arrived, strict=True))
    shares = {pair: count / len(sent) for pair, count in pairs.items()}
    return sum(
        p * math.log2(p / np.mean(sent == x) / np.mean(arrived == y))
        for (x, y), p in shares.items()
    )


def hide_bits(cover, bits):
    out = cover.copy()
    for place, bit in enumerate(bits):
        out.flat[place] = (cover.flat[place] & 254) | bit
    return out


def control_score(pipeline, images, labels, rng, repeats=3):
    total = 0
    for _ in range(repeats):
        shuffled = labels.copy()
        rng.shuffle(shuffled)
        total += pipeline(images=images, labels=shuffled, rng=rng)
    return total / repeats


def likeness(some, others):
    rows = [own.reshape(len(own), -1) for own in (some, others)]
    return np.corrcoef(*rows)[: len(some), len(some) :]


def best_likeness(some, others):
    best = -1
    for _ in range(4):
        others = np.rot90(others, axes=(1, 2))
        for version in (others, others.swapaxes(1, 2)):
            best = np.maximum(best, likeness(some, version))
    return best


def group_twins(alike, limit):
    groups = np.arange(len(alike))
    for one, other in np.argwhere(alike > limit):
        groups[groups == groups[other]] = groups[one]
    return groups


def join_patients(twins, patients):
    groups = twins.copy()
    for patient in set(patients) - {-1}:
        linked = groups[patients == patient]
        groups[np.isin(groups, linked)] = linked[0]
    return groups


def split_groups(groups, test_share, rng):
    names = sorted(set(groups))
    tested = set(rng.choice(names, size=int(test_share * len(names)), replace=False))
    return [
        [row for row, group in enumerate(groups) if (group in tested) == side]
        for side in (False, True)
    ]


def honest_pipeline(images, labels, rng):
    groups, rows = group_twins(likeness(images, images), 0.98), images.reshape(len(images), -1)
    train, test = split_groups(groups, test_share=0.25, rng=rng)
    chooser = SelectKBest(k=100).fit(rows[train], labels[train])
    model = KNeighborsClassifier(n_neighbors=5).fit(chooser.transform(rows[train]), labels[train])
    return np.mean(model.predict(chooser.transform(rows[test])) == labels[test])
