"""What a self-tuning model does, in words that need no chapter of the book."""

import pandas as pd

from .models import Average

_ALIKE = {
    "plain": "in all columns",
    "relevance": "in the columns that go with the target",
    "whitened": "by a distance learned from the target",
    "effects": "when each column is measured by its effect on the target",
}
_MOST_NAMED, _LEAST_NAMED_SHARE = 5, 0.02


def summarize(average: Average, importances: pd.Series, score_title: str, score: float) -> str:
    """`importances` is indexed by the names of the columns."""
    lines = [
        f"Each prediction is a weighted average over the most similar of "
        f"{len(average.targets.labels):,} training rows:"
    ]
    for member in sorted(average.members, key=lambda member: -member.share):
        share, recipe = member.share, member.fitted.recipe
        k = max(vote.k for _, vote in member.votes)
        rows = "the row that is" if k == 1 else f"the {k} rows that are"
        units = ", with the columns left unscaled" if recipe.units == "as given" else ""
        lines.append(f"- {share:.0%} comes from {rows} most alike {_ALIKE[recipe.metric]}{units}.")
    largest = importances.nlargest(_MOST_NAMED)
    largest = largest.iloc[: max(1, (largest >= _LEAST_NAMED_SHARE).sum())]
    named = ", ".join(f"{name!r} ({share:.0%})" for name, share in largest.items())
    lines.append(f"The columns that count most: {named}.")
    lines.append(
        f"The {score_title} in cross-validation is {score:.3g}. That score chose the model, "
        "so it tends to be a little too high."
    )
    return "\n".join(lines)
