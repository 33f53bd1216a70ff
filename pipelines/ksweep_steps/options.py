"""The base of every part of a spec."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Options(BaseModel):
    """Settings from a spec. YAML scalars arrive as text, so a column named NO or 010 survives."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


Names = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=str | int | list[str | int])]
"""A list of names, or one name alone."""
