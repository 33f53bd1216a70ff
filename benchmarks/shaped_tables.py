"""Seeded files of the shapes that `run FILE` recognises. Each function takes the number of things to cluster."""

import numpy as np
import pandas as pd
import tables
from scipy.spatial.distance import cdist


def distances(things):
    names = [f"place {i}" for i in range(things)]
    points = tables.make(things, 4)
    return pd.DataFrame(cdist(points, points).round(3), pd.Index(names, name="place"), names).reset_index()


def panel(units):
    """Ten years of six figures."""
    random = np.random.default_rng(units)
    figures = np.repeat(tables.make(units, 6), 10, axis=0) + random.normal(0, 0.3, (10 * units, 6))
    keys = pd.DataFrame(
        {"firm": np.repeat([f"firm {i}" for i in range(units)], 10), "year": [*range(2010, 2020)] * units}
    )
    return keys.join(pd.DataFrame(figures.round(3)).add_prefix("figure "))


def long_form(units):
    """Twelve indicators for each."""
    wide = pd.DataFrame(tables.make(units, 12).round(3), [f"region {i}" for i in range(units)]).add_prefix("indicator ")
    return wide.rename_axis("region").reset_index().melt("region", var_name="indicator")


def orders(customers):
    """Twenty lines for each, on average."""
    random = np.random.default_rng(customers)
    lines = 20 * customers
    keenness = random.lognormal(size=customers)
    return pd.DataFrame(
        {
            "invoice": np.arange(lines) + 100_000,
            "customer": random.choice(customers, lines, p=keenness / keenness.sum()) + 10_000,
            "date": np.datetime64("2024-01-01") + np.sort(random.integers(365, size=lines)),
            "amount": random.lognormal(3, 1, lines).round(2),
        }
    )


def questionnaire(people):
    """Thirty items, answered in words."""
    words = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    answers = words[np.digitize(tables.make(people, 30), [-1.2, -0.4, 0.4, 1.2])]
    return pd.DataFrame(answers, columns=[f"Q{i + 1}" for i in range(30)])
