"""The paper's three diagrams of SSDHR."""

from matplotlib.figure import Figure

from secondlook.report.diagrams import Box, flow, graph
from secondlook.report.plots import BLUE, GREEN, ORANGE
from secondlook.studies.brain.ssdhr import CODE, FEATURES, HIDDEN, LEVELS, STEM, Design


def network(design: Design) -> Figure:
    """Figure 1, with the sizes of this design."""
    size, width = design.size, design.width
    boxes = {"image": Box(0, 0, f"Image\n1×{size}×{size}")}
    arrows = [("join", "classify")]
    for branch, (kernel, side) in enumerate(zip(design.kernels, (1, -1), strict=True)):
        stem = f"Stem {kernel}×{kernel}\n{width * STEM[-1]}×{size // 4}×{size // 4}"
        boxes[f"stem{side}"] = Box(1, side, stem)
        boxes[f"drawn{side}"] = Box(1, 2 * side, "Reconstruction\nMSE loss", GREEN)
        arrows += [("image", f"stem{side}"), (f"stem{side}", f"0{side}"), (f"2{side}", "join")]
        arrows += [(f"z0{side}", f"drawn{side}")]
        for level, multiple in enumerate(LEVELS):
            own, pixels = f"{level}{side}", size // 2 ** (3 + level)
            shape = f"×{pixels}×{pixels}"
            boxes[own] = Box(2 + level, side, f"Conv {kernel}×{kernel}\n{width * multiple}{shape}")
            code = f"Code z{3 * branch + level + 1}\n{CODE}{shape}"
            boxes[f"z{own}"] = Box(2 + level, 2 * side, code, GREEN)
            boxes[f"sfa{level}"] = Box(2 + level, 0, "SFA\nscales both", ORANGE)
            arrows += [(own, f"z{own}"), (own, f"sfa{level}"), (f"sfa{level}", own)]
            if level:
                arrows += [(f"{level - 1}{side}", own), (f"z{own}", f"z{level - 1}{side}")]
        boxes[f"pooled{side}"] = Box(
            6, 2 * side, f"Pooled codes\nz{3 * branch + 1} to z{3 * branch + 3}", GREEN
        )
        arrows += [(f"z2{side}", f"pooled{side}"), (f"pooled{side}", "classify")]
    boxes["join"] = Box(5, 0, f"Join, dense\n{HIDDEN}, then {FEATURES}")
    boxes["classify"] = Box(6, 0, "AdaCos\nand centre loss", BLUE)
    return graph(boxes, arrows)


def fusion_attention() -> Figure:
    """Figure 2."""
    boxes, arrows = {"gate": Box(4, 0, "Add, sigmoid\n1×H×W", ORANGE)}, []
    kinds = ("Coordinate\nWh, Ww", "Temporal\nTa", "Frequency\nFa")
    for number, side in ((1, 1), (2, -1)):
        row = 2 * side - side / 2
        boxes[f"x{side}"] = Box(0, row, f"X{number}\nC/G×H×W")
        boxes[f"sum{side}"] = Box(2, row, f"X'{number}\nshares α, β, γ")
        boxes[f"pool{side}"] = Box(3, row, "Pool, softmax\n1×C/G")
        boxes[f"times{side}"] = Box(4, row, f"Times X'{3 - number}\nC/G×HW")
        boxes[f"out{side}"] = Box(5, row, f"Output {number}\nX{number} × gate")
        for offset, kind in zip((1, 0, -1), kinds, strict=True):
            boxes[f"{kind}{side}"] = Box(1, row + offset, kind, GREEN)
            arrows += [(f"x{side}", f"{kind}{side}"), (f"{kind}{side}", f"sum{side}")]
        arrows += [(f"sum{side}", f"pool{side}"), (f"pool{side}", f"times{side}")]
        arrows += [
            (f"sum{-side}", f"times{side}"),
            (f"times{side}", "gate"),
            ("gate", f"out{side}"),
        ]
    return graph(boxes, arrows)


def axis_attention() -> Figure:
    """Figure 3."""

    def steps(axis: str, swapped: str, result: str) -> list[str]:
        return [
            "X\nC/G×H×W",
            f"Swap\n{swapped}",
            f"Convolve\n1×1, ReLU, 1×1\n{swapped}",
            f"Pool, sigmoid\n{axis}×1×1",
            f"Swap back\n{result}",
        ]

    lanes = {
        "Temporal attention: a weight for each column": steps("W", "W×H×C/G", "Ta: 1×1×W"),
        "Frequency attention: a weight for each row": steps("H", "H×C/G×W", "Fa: 1×H×1"),
    }
    return flow(lanes, highlight="Swap")
