"""Writes customers.csv, a synthetic table of shop customers in four segments. No row is a real person."""

import csv
from datetime import date, timedelta
from pathlib import Path

import numpy as np

TODAY = date(2025, 1, 1)
# Customers; then the typical orders, basket, days since the last order and share bought on discount; then age.
SEGMENTS = {
    "regular": (130, 30, 45, 12, 0.12, 44),
    "big spender": (60, 9, 260, 35, 0.06, 51),
    "bargain hunter": (110, 14, 22, 30, 0.62, 31),
    "lapsed": (90, 3, 50, 320, 0.22, 39),
}


def customers(rng: np.random.Generator) -> list[list[object]]:
    rows: list[list[object]] = []
    for segment, (count, orders, basket, days, discount, age) in SEGMENTS.items():
        for _ in range(count):
            bought = max(1, round(orders * rng.lognormal(0, 0.3)))
            spend = round(bought * basket * rng.lognormal(0, 0.25), 2)
            last = TODAY - timedelta(days=max(1, round(days * rng.lognormal(0, 0.4))))
            share = "" if rng.random() < 0.04 else round(rng.beta(30 * discount, 30 * (1 - discount)), 2)
            years = max(18, round(rng.normal(age, 9)))
            rows.append(
                [years, "app" if rng.random() < 1.2 - years / 60 else "store", bought, spend, last, share, segment]
            )
    # Accounts that were opened and never used.
    rows += [[int(rng.integers(18, 70)), "app", 0, 0, "", "", ""] for _ in range(10)]
    return [[f"{number:04}", *rows[i]] for number, i in enumerate(rng.permutation(len(rows)), 1)]


if __name__ == "__main__":
    with Path(__file__).with_name("customers.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["customer_id", "age", "channel", "orders", "spend", "last_order", "discount_share", "segment"])
        writer.writerows(customers(np.random.default_rng(0)))
