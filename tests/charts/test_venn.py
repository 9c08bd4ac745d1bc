"""The regions of a Venn diagram are measured from the polygons that it draws."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import Delaunay

import regbook as rb
from regbook.charts.venn import REGION_LETTERS, venn


def simulate_data(beta2):
    sd = np.array([2, 1.7, 1.3])
    covariance = np.array([[1, 0.5, 0.4], [0.5, 1, 0.8], [0.4, 0.8, 1]]) * np.outer(sd, sd)
    y, x, z = rb.RRandom(1234).mvrnorm(100, [10, 9, 9], covariance, signs=[-1, 1, 1]).T
    return pd.DataFrame({"y": y + beta2 * z, "x": x, "z": z})


def get_label_positions(chart, shape_count):
    """Map the text of each label to its coordinates."""
    layers = [layer.to_dict() for layer in chart.layer[shape_count:]]
    return {
        layer["mark"]["text"]: [layer["encoding"][a]["datum"] for a in "xy"] for layer in layers
    }


def measure_region_areas(chart, shape_count):
    """The area of each lettered region, by counting the points of a fine grid."""
    outlines = [layer.data[["x", "y"]].to_numpy() for layer in chart.layer[:shape_count]]
    vertices = np.concatenate(outlines)
    xs, ys = np.linspace(vertices.min(axis=0), vertices.max(axis=0), 600).T
    points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    inside = np.array([Delaunay(o).find_simplex(points) >= 0 for o in outlines]).T
    cell_area = (xs[1] - xs[0]) * (ys[1] - ys[0])
    return {
        letter: cell_area * (inside == np.isin(range(shape_count), group)).all(axis=1).sum()
        for group, letter in REGION_LETTERS.items()
        if max(group) < shape_count
    }


@pytest.mark.parametrize("beta2", [0, 1])
def test_all_seven_regions_have_their_true_areas(beta2):
    data = simulate_data(beta2)
    r = data.corr().to_numpy()
    yx, yz, xz = r[0, 1] ** 2, r[0, 2] ** 2, r[1, 2] ** 2
    joint = r[0, 1:] @ np.linalg.solve(r[1:, 1:], r[0, 1:])
    g = yx + yz - joint
    expected = {"A": 1 - joint, "B": 1 - yx - xz + g, "C": 1 - yz - xz + g}
    expected |= {"D": yx - g, "E": yz - g, "F": xz - g, "G": g}

    chart = venn(data, {"y": "y", "x": "x", "z": "z"})

    assert measure_region_areas(chart, 3) == pytest.approx(expected, abs=1e-3)
    encoding = chart.layer[0].to_dict()["encoding"]
    x_range, y_range = (np.ptp(encoding[axis]["scale"]["domain"]) for axis in "xy")
    assert chart.width / x_range == pytest.approx(chart.height / y_range, rel=1e-3)


def test_two_circles_overlap_by_r_squared():
    chart = venn(rb.load("cars"), {"dist": "Distance", "speed": "Speed"})
    r2 = 0.6510794  # R: summary(lm(dist ~ speed, cars))$r.squared
    assert measure_region_areas(chart, 2) == pytest.approx(
        {"A": 1 - r2, "B": 1 - r2, "D": r2}, abs=1e-3
    )


def test_venn_rejects_a_negative_region():
    with pytest.raises(ValueError, match="no diagram with the true areas for qsec, wt, hp"):
        venn(rb.load("mtcars"), {"qsec": "Time", "wt": "Weight", "hp": "Power"})


@pytest.mark.parametrize("beta2", [0, 1])
@pytest.mark.parametrize("shape_count", [2, 3])
def test_rounding_error_does_not_move_a_shape_or_a_letter(beta2, shape_count):
    data = simulate_data(beta2).iloc[:, :shape_count]
    names = {name: name for name in data}
    original = venn(data, names)
    for seed in (1, 2):
        perturbed = venn(data + np.random.default_rng(seed).normal(0, 1e-13, data.shape), names)
        for shape, perturbed_shape in zip(
            original.layer[:shape_count], perturbed.layer[:shape_count], strict=True
        ):
            assert (shape.data == perturbed_shape.data).all(axis=None)
        assert get_label_positions(perturbed, shape_count) == get_label_positions(
            original, shape_count
        )


@pytest.mark.parametrize(("beta2", "expected"), [(0, "ABCDFG"), (1, "ABCDEFG")])
def test_each_letter_is_inside_its_region(beta2, expected):
    chart = venn(simulate_data(beta2), {"y": "y", "x": "x", "z": "z"})
    shapes = [Delaunay(layer.data[["x", "y"]]) for layer in chart.layer[:3]]
    actual = {
        text: REGION_LETTERS[
            tuple(i for i, shape in enumerate(shapes) if shape.find_simplex(position) >= 0)
        ]
        for text, position in get_label_positions(chart, 3).items()
        if text.isupper()
    }
    assert actual == {letter: letter for letter in expected}
