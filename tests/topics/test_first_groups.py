"""The stages that find groups, on made-up vectors that show why each rule is there."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from chisim_cli.base.arrays import unit_rows
from chisim_cli.topics.first_groups import choose_number, first_groups, neighbor_edges
from chisim_cli.topics.regression import scores_of, spread_groups


def clouds(centers, size, noise, rng):
    """Return `size` vectors of length 1 around each centre, and the number of each one's centre."""
    labels = np.repeat(np.arange(len(centers)), size)
    points = centers[labels] + noise * rng.standard_normal((len(labels), centers.shape[1]))
    return unit_rows(points.astype(np.float32)), labels


def nested_centers(n_broad, n_narrow, rng):
    """Return the centres of `n_narrow` narrow subjects within each broad one."""
    broad = np.repeat(rng.standard_normal((n_broad, 60)), n_narrow, axis=0)
    return broad + 0.8 * rng.standard_normal(broad.shape)


def test_the_neighbour_graph_is_the_plain_one():
    vectors = unit_rows(np.random.default_rng(0).random((12, 5)))
    expected = np.zeros((12, 12))
    for i, vector in enumerate(vectors):
        for j in sorted(set(range(12)) - {i}, key=lambda j: -vector @ vectors[j])[:4]:
            expected[i, j] += vector @ vectors[j] / 2
            expected[j, i] += vector @ vectors[j] / 2
    np.testing.assert_allclose(neighbor_edges(vectors, 4), expected, atol=1e-6)


@pytest.mark.parametrize("k", [2, 5])
def test_subjects_that_no_edge_joins_are_a_group_each(k):
    rng = np.random.default_rng(0)
    vectors, labels = clouds(np.eye(k, 30), 50, 0.05, rng)
    assert adjusted_rand_score(labels, first_groups(vectors, k, rng)[1]) == 1


@pytest.mark.parametrize("n_narrow", [2, 10])
def test_narrow_subjects_are_joined_into_the_broad_ones(n_narrow):
    rng = np.random.default_rng(0)
    vectors, labels = clouds(nested_centers(4, n_narrow, rng), 200 // n_narrow, 0.2, rng)
    assert adjusted_rand_score(labels // n_narrow, first_groups(vectors, 4, rng)[1]) == 1


def test_the_number_chosen_is_nearer_to_the_4_broad_subjects_than_to_the_40_narrow_ones():
    rng = np.random.default_rng(0)
    vectors, _ = clouds(nested_centers(4, 10, rng), 15, 0.2, rng)
    assert choose_number(vectors, rng).best < 10


def test_a_crowded_subject_is_sampled_less_often(monkeypatch):
    monkeypatch.setattr("chisim_cli.topics.first_groups._SAMPLE", 200)
    rng = np.random.default_rng(0)
    crowded, _ = clouds(np.eye(2, 30)[:1], 500, 0.05, rng)
    scattered, _ = clouds(np.eye(2, 30)[1:], 500, 0.3, rng)
    rows, _ = first_groups(np.vstack([crowded, scattered]), 2, rng)
    assert len(rows) == 200 and (rows < 500).mean() < 0.25


def test_the_rounds_mend_the_groups_of_a_poor_sample():
    rng = np.random.default_rng(0)
    vectors, labels = clouds(np.eye(4, 60), 200, 0.25, rng)
    sample = np.arange(0, 800, 100)
    coefficients = spread_groups(vectors, sample, labels[sample])
    assert (scores_of(vectors, coefficients).argmax(axis=1) == labels).mean() > 0.97
