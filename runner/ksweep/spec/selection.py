"""How a spec writes numbers of clusters, and points at some of its own candidates."""

import re
from typing import Annotated, Any

from pydantic import Field, PlainValidator, WithJsonSchema

from ksweep.spec.yaml_text import FULL_WIDTH
from ksweep_steps.message import Message, in_turn, say
from ksweep_steps.options import Options

MOST_K = 200


def _k_hint(text: str) -> Message:
    numbers = re.findall(r"[0-9]+", text)
    if re.search("[,，、]", text):
        guess = say("error_did_you_mean_list", names=", ".join(numbers))
        return in_turn(FULL_WIDTH, guess) if "，" in text else guess
    if len(numbers) == 2 and not re.fullmatch(r"[0-9]+\.[0-9]+", text):
        return say("error_did_you_mean_range", number=numbers[0], other_number=numbers[1])
    return say("error_write_k")


def _ks(written: Any) -> list[int]:
    ks: list[int] = []
    for item in written if isinstance(written, list | tuple | range) else [written]:
        match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:\.\.\s*([0-9]{1,9})\s*)?", str(item))
        if not match:
            raise ValueError(say("error_not_a_k", item=item, k_hint=_k_hint(str(item))))
        low = int(match[1])
        high = int(match[2] or match[1])
        if not 1 <= low <= high <= MOST_K:
            raise ValueError(say("error_k_range", most_k=MOST_K, item=item))
        ks.extend(range(low, high + 1))
    if not ks:
        raise ValueError(say("error_no_k"))
    return list(dict.fromkeys(ks))


_K_SCHEMA = {"type": ["integer", "string"], "pattern": r"^\s*\d+\s*(\.\.\s*\d+\s*)?$"}
Ks = Annotated[
    list[int], PlainValidator(_ks), WithJsonSchema({"anyOf": [_K_SCHEMA, {"type": "array", "items": _K_SCHEMA}]})
]


MOST_SHOWN = 12
"""The most candidates that `report.show` sets side by side."""


class Selection(Options):
    pipeline: str | None = Field(None, description="A pipeline's name.")
    algorithm: str | None = Field(None, description="An algorithm, as `kmeans`, `ward.D` or `hierarchical(ward.D)`.")


class Shown(Selection):
    k: int | None = Field(None, ge=1, description="The number of clusters.")


class Choose(Selection):
    k: Ks | None = Field(None, description="The number of clusters, or those to pick from: 3, 4..6 or [3, 5].")
    min_share: float | None = Field(
        None, gt=0, le=0.5, description="The least share of the rows in each cluster, such as 0.08."
    )

    def allows(self, k: int) -> bool:
        return self.k is None or k in self.k

    def as_stored(self) -> dict[str, Any]:
        """The keys that are set. A single k is a number."""
        keys = self.model_dump(exclude_none=True)
        return keys | {"k": self.k[0]} if self.k and len(self.k) == 1 else keys
