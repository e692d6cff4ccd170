"""Printing the benchmark's figures beside their targets."""

from __future__ import annotations

from estimates import Estimate

missed: list[str] = []


def show(what: str, value: str) -> None:
    print(f"  {what:<52}{value}", flush=True)


def judge(what: str, figure: float | Estimate, limit: float, at_least: bool = False) -> None:
    """An estimate goes by its value. Where its interval holds the limit, the line says so."""
    value = figure.value if isinstance(figure, Estimate) else figure
    met = value >= limit if at_least else value <= limit
    is_close = isinstance(figure, Estimate) and figure.low <= limit <= figure.high
    text = f"{figure!s:<26}" if isinstance(figure, Estimate) else f"{figure:<10.4g}"
    show(what, f"{text}{'met' if met else 'MISSED'}{', within the noise' if is_close else ''}: "
               f"{'at least' if at_least else 'at most'} {limit:.4g}")
    if not met:
        missed.append(what)
