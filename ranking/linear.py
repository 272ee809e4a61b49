"""Linear models over the features that `toolfold features` prints."""

import json
import os
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

Features = dict[str, float]
Weights = dict[str, float]
Vector = NDArray[np.float64]

WEIGHTS = Path(__file__).with_name("weights.json")
# A word has a weight only if this many APIs have it, so that none is about one API.
LEAST_APIS = 4
# How strongly weights are pulled to zero. Words are many and each is seen seldom.
PENALTY, WORD_PENALTY = 3.0, 6.0


@dataclass
class Samples:
    """Things that compete, such as the operations of one API, with how much each is wanted."""

    features: list[Features] = field(default_factory=list)
    wanted: list[float] = field(default_factory=list)


def operations_of(name: str, specs: list[Path]) -> list[dict[str, Any]]:
    patterns = [f"{name}.*", f"{name}/openapi.*", f"{name}/*.yaml"]
    found = (path for pattern in patterns for folder in specs for path in folder.glob(pattern))
    spec = next(path for path in found if path.is_file())
    command = [os.environ.get("TOOLFOLD", "toolfold"), "features", "--unfolded", str(spec)]
    return list(json.loads(subprocess.run(command, capture_output=True, check=True).stdout))


def fit(
    groups: list[Samples], loss_of: Callable[[Vector, Vector], tuple[float, Vector]]
) -> Weights:
    """The weights of the greatest penalised likelihood."""
    groups = [group for group in groups if group.features]
    support = Counter(
        name for group in groups for name in {n for row in group.features for n in row}
    )
    names = sorted(
        name for name, count in support.items() if ":" not in name or count >= LEAST_APIS
    )
    column = {name: at for at, name in enumerate(names)}
    rows = [row for group in groups for row in group.features]
    cells = [(at, column[n], row[n]) for at, row in enumerate(rows) for n in row if n in column]
    at_row, at_column, values = map(np.array, zip(*cells, strict=True))
    matrix = csr_array((values, (at_row, at_column)), shape=(len(rows), len(names)))
    wanted = [np.array(group.wanted) for group in groups]
    ends = np.cumsum([len(it) for it in wanted])[:-1]
    penalty = np.array([WORD_PENALTY if ":" in name else PENALTY for name in names])

    def objective(weights: Vector) -> tuple[float, Vector]:
        losses, slopes = zip(*map(loss_of, wanted, np.split(matrix @ weights, ends)), strict=True)
        gradient = matrix.T @ np.concatenate(slopes) + penalty * weights
        return sum(losses) + penalty @ weights**2 / 2, gradient

    weights = minimize(objective, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    rounded = {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}
    return {name: it for name, it in rounded.items() if ":" not in name or abs(it) >= 0.05}


def ranked(samples: Samples, among: range, weights: Weights) -> list[int]:
    def score(at: int) -> float:
        return sum(weights.get(name, 0) * value for name, value in samples.features[at].items())

    return sorted(among, key=score, reverse=True)


def save(**models: Weights) -> None:
    WEIGHTS.write_text(json.dumps(json.loads(WEIGHTS.read_text()) | models, indent=1) + "\n")
