"""A row of an audit, in words."""

from collections.abc import Mapping
from typing import Any, TypeAlias

Finding: TypeAlias = Mapping[str, Any]

_FIELDS = {"lemma": "lemma", "upos": "UPOS", "xpos": "XPOS", "feats": "features"}


def changed_field(finding: Finding) -> str | None:
    """The column that the proposal changes, unless that is the arc."""
    return next((name for name in _FIELDS if finding[name] != finding[f"proposed_{name}"]), None)


def changes_arc(finding: Finding) -> bool:
    return any(finding[name] != finding[f"proposed_{name}"] for name in ("head", "deprel"))


def sides(finding: Finding) -> tuple[str, str]:
    """What stands in the treebank, and what is proposed; of features, those that differ."""
    if not (name := changed_field(finding)):
        return _arc(finding, ""), _arc(finding, "proposed_") if changes_arc(finding) else "?"
    old, new = finding[name] or "_", finding[f"proposed_{name}"] or "_"
    if name == "feats":
        old, new = _without(old, new), _without(new, old)
    return old, new


def _without(feats: str, others: str) -> str:
    return "|".join(item for item in feats.split("|") if item not in others.split("|")) or "_"


def _arc(finding: Finding, prefix: str) -> str:
    head, form, label = (finding[prefix + name] for name in ("head", "head_form", "deprel"))
    return f"{label or '_'} of {head} {form if head else '(root)'}"


def pieces(finding: Finding) -> tuple[str, str, str]:
    """The word's place, the change, and the check with its reason."""
    name, (old, new) = changed_field(finding), sides(finding)
    compared = f"; see line {line}" if (line := finding["other_line"]) else ""
    return (
        f"{finding['file']}:{finding['line']}: {finding['id']} {finding['form']}",
        f"{f'{_FIELDS[name]} ' if name else ''}{old} -> {new}",
        f"{finding['kind']}: {finding['reason']}{compared}" if finding["reason"] else "",
    )


def as_line(finding: Finding) -> str:
    place, change, reason = pieces(finding)
    return f"{place}: {change}{reason and f' [{reason}]'} ({finding['score']:.2f})"
