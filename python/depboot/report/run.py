"""The report on a run of `bootstrap`, from the figures in its results.json alone."""

from collections.abc import Iterator

from depboot.report import sections
from depboot.report.document import Change, Curves, Document, Part, Section, Stages, Table, change
from depboot.report.scores import p_text
from depboot.report.sections import Figures
from depboot.training.trial import finding

_COUNTS = {
    "sentences": "Sentences read",
    "too_long": "dropped: too long",
    "held_out": "dropped: in dev or test",
    "repeated": "dropped: repeats",
    "other_language": "dropped: another language",
    "kept_sentences": "Sentences kept",
    "kept_words": "Words kept",
}


def run_report(results: Figures) -> Document:
    settings = sections.settings({**results["settings"], "seconds": results["seconds"]})
    parts = [
        Section("Learning curve", list(_curve(results))),
        Section("What each stage added", list(_gains(results))),
        Section("Related treebank", list(_related(results["data"].get("related")))),
        *(_scores(results) if results["comparison"] else [Section("Models", [_sizes(results)])]),
        Section("What was selected", list(_selected(results))),
        Section("Raw text", list(_text(results["data"]))),
        Section("Treebanks", list(_treebanks(results["data"])), detail=True),
        Section("Settings", [settings], detail=True),
    ]
    title = f"Bootstrapping {results['data']['train']['source']}"
    return Document(title, results["verdict"], [part for part in parts if part.parts])


def _scores(results: Figures) -> list[Section]:
    comparison = results["comparison"]
    pair, split = (comparison["model"], comparison["baseline"]), comparison["on"]
    return [
        Section(f"Models, on {split}", list(_models(results))),
        Section(f"Result against baseline, on {split}", list(_significance(results)), detail=True),
        Section(f"Beside the baseline, on {split}", list(_also_scored(results))),
        Section("Labels", [sections.LABEL_NOTE, sections.by_label(*pair)], detail=True),
        Section(
            "Known and unknown words", [sections.KNOWN_NOTE, sections.by_known(*pair)], detail=True
        ),
    ]


def _curve(results: Figures) -> Iterator[Part]:
    steps = [step for step in results["steps"] if step["dev"]["LAS"] is not None]
    if not steps:
        return
    baseline = steps[0]["dev"]["LAS"]
    if lines := sections.curves(steps):
        yield Curves(lines, baseline)
    else:
        yield Stages([(s["name"], s["series"], s["dev"]["LAS"]) for s in steps], baseline)
        yield "Every model that was trained, in order, against the baseline."


def _gains(results: Figures) -> Iterator[Part]:
    las = {step["name"]: step["dev"]["LAS"] for step in results["steps"]}
    if gains := [(g["source"], las[g["from"]], las[g["to"]]) for g in results["gains"]]:
        rows = [[source, before, after, change(after, before)] for source, before, after in gains]
        yield Table(["Dev LAS", "Without", "With", "Added"], rows)
        if results["data"].get("small_dev"):
            yield (
                f"Dev has only {results['data']['dev']['words']:,} words, so these figures are "
                "mostly chance. They decided only where a difference was very large."
            )


def _related(related: Figures | None) -> Iterator[Part]:
    if related is None:
        return
    if related["trial"]:
        yield finding(related["trial"])
    yield (
        f"{related['words']:,} words were taken from "
        f"{', '.join(source['source'] for source in related['sources'])}. Sentences left out "
        f"because your own trees have them too: {related['left_out']:,}."
    )


def _sizes(results: Figures) -> Table:
    rows = [
        [name, model["parser"], model["words_per_second"], f"{model['bytes'] / 1e6:.1f}"]
        for name, model in results["models"].items()
    ]
    return Table(["Model", "Parser", "Words/s", "MB"], rows, names=2)


def _models(results: Figures) -> Iterator[Part]:
    split, models = results["comparison"]["on"], results["models"]
    names = ["baseline", *(name for name in models if name != "baseline")]
    yield Table(
        ["Model", "Parser", "UPOS", "UAS", "LAS", "±", "Gain", "Words/s", "MB"],
        [
            [
                name,
                models[name]["parser"],
                *(models[name][split][metric] for metric in ("UPOS", "UAS", "LAS")),
                _reach(models[name].get("interval")),
                None
                if name == "baseline"
                else change(models[name][split]["LAS"], models["baseline"][split]["LAS"]),
                models[name]["words_per_second"],
                f"{models[name]['bytes'] / 1e6:.1f}",
            ]
            for name in names
        ],
        names=2,
    )
    threads = "one thread" + (", or all of them for the teacher" if "teacher" in models else "")
    yield (
        f"model.depboot is “{models['model']['stage']}”. Speeds include tagging, on {threads}. "
        "± is half the 95% interval of LAS."
    )


def _reach(interval: list[float] | None) -> str | None:
    return f"{(interval[1] - interval[0]) / 2:.1f}" if interval else None


def _significance(results: Figures) -> Iterator[Part]:
    against = results["comparison"]["model"].get("against", {})
    tested = results["comparison"]["on"] == "test"
    yield Table(
        ["Metric", "Baseline", "Result", "Gain", "95% interval", "McNemar p", "Significant"],
        [
            [
                name,
                row["other"],
                row["system"],
                Change(row["gain"]),
                " to ".join(str(Change(bound)) for bound in row["interval"]) if tested else None,
                p_text(row["p_value"]) if tested else None,
                _significant(row) if tested else None,
            ]
            for name, row in against.items()
        ],
    )
    yield sections.SIGNIFICANCE_NOTE if tested else "Only a test set can show significance."


def _also_scored(results: Figures) -> Iterator[Part]:
    tested = results["comparison"]["on"] == "test"
    rows = [
        [
            name,
            *(against[metric]["system"] for metric in ("UAS", "LAS", "LS")),
            Change(against["LAS"]["gain"]),
            _significant(against["LAS"]) if tested else None,
        ]
        for name, against in results["also_scored"].items()
        if "LAS" in against
    ]
    if rows:
        yield Table(["", "UAS", "LAS", "LS", "LAS gain", "Significant"], rows)


def _significant(difference: Figures) -> str:
    return "yes" if difference["significant"] else "no"


def _selected(results: Figures) -> Iterator[Part]:
    facts = results["facts"]
    if "teacher" in facts:
        yield (
            f"The teacher was “{facts['teacher']}”. It parsed "
            f"{facts['taught_words']:,} words, drawn at random, and the students learned from all."
        )
    if selected := facts.get("selected"):
        rows = [[name, *sections.selection(figures)] for name, figures in selected.items()]
        yield Table(["Curve", *sections.SELECTION_HEADERS], rows)
        yield sections.SELECTION_NOTE
    yield from facts.get("notes", ())


def _text(data: Figures) -> Iterator[Part]:
    given = {"Raw text": data["raw"], "Silver trees": data["silver"]}
    tallies = {name: tally for name, tally in given.items() if tally["sentences"]}
    if not tallies:
        return
    rows = ([title, *(t[key] for t in tallies.values())] for key, title in _COUNTS.items())
    yield Table(["", *tallies], list(rows))
    sources = [source for tally in tallies.values() for source in tally["sources"]]
    more = f" and {len(sources) - 5:,} more files" if len(sources) > 5 else ""
    yield f"From {', '.join(sources[:5])}{more}."


def _treebanks(data: Figures) -> Iterator[Part]:
    yield Table(
        ["Role", "Source", "Sentences", "Words"],
        [
            [
                "related" if role == "train" and data.get("borrowed") else role,
                part["source"],
                part["sentences"],
                part["words"],
            ]
            for role in ("train", "dev", "test")
            if (part := data[role])
        ],
        names=2,
    )
    if data["dev"] and data["dev"]["held_out"]:
        yield "Dev was held out from the treebank. The saved models learned from it afterwards."
