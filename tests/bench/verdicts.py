"""Printing the benchmark's figures beside their targets."""

from __future__ import annotations

missed: list[str] = []


def show(what: str, value: str) -> None:
    print(f"  {what:<52}{value}", flush=True)


def judge(what: str, value: float, limit: float, at_least: bool = False) -> None:
    met = value >= limit if at_least else value <= limit
    show(what, f"{value:<10.4g}{'met' if met else 'MISSED'}: "
               f"{'at least' if at_least else 'at most'} {limit:.4g}")
    if not met:
        missed.append(what)
