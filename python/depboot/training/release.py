"""The folder of a Universal Dependencies treebank, in place of its files."""

import re
from pathlib import Path

from depboot.errors import DepbootError
from depboot.io import Trees, read
from depboot.progress import Listener
from depboot.treebank import Treebank

_NAME = re.compile(r"(?!\.)(?:(.*)[-_.])?(train|dev|test)(-.*)?\.conllu(?:\.gz)?", re.IGNORECASE)


def unpacked(
    train: Trees, listener: Listener, **given: Trees | None
) -> tuple[Trees, dict[str, Trees | None]]:
    """`train` and the other roles. A folder supplies those that are `None`."""
    if isinstance(train, Treebank) or not (folder := Path(train).expanduser()).is_dir():
        return train, given
    files = _files_by_role(folder)
    taken = {role: files[role] for role in ("train", *given) if given.get(role) is None}
    named = (
        f"{' and '.join(p.name for p in paths)} as {role}" for role, paths in taken.items() if paths
    )
    listener.note(f"From {folder}, taking {', '.join(named)}.")
    trees = {role: Treebank.concat(map(read, paths)) for role, paths in taken.items() if paths}
    return trees.pop("train"), given | trees


def _files_by_role(folder: Path) -> dict[str, list[Path]]:
    """A large treebank's train set comes in parts, such as `-train-a` and `-train-b`."""
    found = [
        (path, name) for path in sorted(folder.iterdir()) if (name := _NAME.fullmatch(path.name))
    ]
    files: dict[str, list[Path]] = {}
    for role in ("train", "dev", "test"):
        names = {path: name for path, name in found if name[2].lower() == role}
        whole = [path for path, name in names.items() if not name[3]]
        files[role] = whole or list(names)
        if len(whole) > 1 or len({names[path][1] for path in files[role]}) > 1:
            listed = ", ".join(path.name for path in files[role][:3])
            raise DepbootError(f"{folder} holds several {role} sets: {listed}. Name the files.")
    if not files["train"]:
        only = f" It has only {found[0][0].name}." if len(found) == 1 else ""
        raise DepbootError(
            f"{folder} is a folder without a file such as xx_name-ud-train.conllu.{only} Name one "
            "treebank's folder, or the file to learn from."
        )
    return files
