"""The spaCy pipeline and component, against what the model itself says."""

import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.matcher import DependencyMatcher, PhraseMatcher
from spacy.tokens import Doc, DocBin

import depboot.spacy
from depboot import DepbootError
from support import posix, sentences_of

TEXT = "\ufeff Il parle du  livre.\r\n\r\nElle donnelui jar-\ndin 😀.\tOn garde\u00a0été. \n"


@pytest.fixture(scope="module")
def model(model_of):
    return model_of("transition")


@pytest.fixture(scope="module")
def nlp(contracting):
    return depboot.spacy.load(contracting)


@pytest.fixture(scope="module")
def texts(few_dev):
    sentences = list(map(" ".join, sentences_of(few_dev)))
    return [" ".join(sentences[at : at + 3]) for at in range(0, 60, 3)]


def described(doc):
    names = "text", "whitespace_", "lemma_", "pos_", "tag_", "dep_", "is_sent_start"
    return [
        (*(getattr(t, n) for n in names), str(t.morph), t.head.i, t._.confidence, t._.words)
        for t in doc
    ]


def assert_one_tree_a_sentence(doc):
    for sentence in doc.sents:
        (root,) = (token for token in sentence if token.head == token)
        assert sorted(token.i for token in root.subtree) == [token.i for token in sentence]


def test_a_doc_says_what_the_model_says(any_model, texts):
    words = any_model.parse_texts(texts, confidence=True).words
    docs = depboot.spacy.load(any_model).pipe(texts)
    tokens = [(token, sentence) for doc in docs for sentence in doc.sents for token in sentence]
    for (token, sentence), word in zip(tokens, words.to_dicts(), strict=True):
        assert (token.text, token.idx) == (word["form"], word["start"])
        assert token.i - sentence.start + 1 == word["id"]
        assert token.head.i - sentence.start + 1 == (word["head"] or word["id"])
        assert token.dep_ == (word["deprel"] if word["head"] else "ROOT")
        assert (token.lemma_, token.tag_) == (word["lemma"], word["xpos"] or word["upos"])
        assert token.pos_ == (word["upos"] if word["upos"] in spacy.parts_of_speech.IDS else "")
        assert set(token.morph) == set(word["feats"].split("|") if word["feats"] else ())
        assert token._.confidence == pytest.approx(word["confidence"], abs=2e-4)


PIECES = [
    "Il parle du livre.",
    "Elle donnelui été",
    "jar-\ndin",
    "12 000",
    "😀",
    "é",
    "e\u0301",
    ".",
]
GAPS = [" ", " ", "  ", "\n", "\r\n\r\n", "\t", "\xa0", "\u200b", "\ufeff", "\xad", "\x1c", "\0"]


@given(st.lists(st.lists(st.sampled_from(PIECES + GAPS), max_size=10).map("".join), max_size=5))
def test_any_text_is_kept_and_batching_changes_nothing(nlp, texts):
    docs = list(nlp.pipe(texts))
    assert [doc.text for doc in docs] == texts
    for doc, text in zip(docs, texts, strict=True):
        assert described(doc) == described(nlp(text))
        assert_one_tree_a_sentence(doc)


def test_sentences_white_space_and_multiword_tokens(nlp, contracting):
    doc = nlp(TEXT)
    parsed = contracting.parse_texts([TEXT]).words
    assert len(list(doc.sents)) == parsed["sentence"].n_unique() > 1
    tokens = {token.text: token for token in doc}
    assert tokens["donne"]._.words is None and tokens["lui"].idx == tokens["donne"].idx + 5
    assert [word["form"] for word in tokens["jar-\ndin"]._.words] == ["jardin"]
    expected = parsed.filter(start=tokens["du"].idx).select("form", "lemma", "upos", "deprel")
    listed = [{name: word[name] for name in expected.columns} for word in tokens["du"]._.words]
    assert listed == expected.to_dicts() and expected["form"].to_list() == ["de", "le"]
    for gap in tokens["\r\n\r\n"], tokens[" "]:
        assert (gap.pos_, gap.dep_, gap._.confidence, gap.head.i) == ("SPACE", "dep", 1, gap.i - 1)


class Planted(depboot.Parser):
    """Gives the five words of `Il parle du livre` these heads, and tags of an old treebank."""

    name = "planted"

    def __init__(self, heads):
        self.heads = heads

    def parse(self, corpus, runner, scored):
        columns = {"deprel": list("abcde"), "upos": ["Nc"] * 5, "feats": ["sg|c=n|c=a|x=y=z"] * 5}
        for name, values in columns.items():
            corpus = corpus.with_column(name, np.arange(5, dtype=np.uint32), values)
        return corpus.with_heads(np.array(self.heads, np.uint32))


@pytest.mark.parametrize(
    ("of_words", "of_tokens", "label"),
    [
        ([2, 0, 5, 5, 2], [1, 1, 3, 1], "c"),
        # With the arc of its first word, `du` and `livre` would govern each other.
        ([2, 0, 5, 2, 4], [1, 1, 1, 2], "d"),
        ([3, 3, 4, 0, 3], [2, 2, 2, 2], "d"),
    ],
)
def test_a_multiword_token_takes_the_arc_nearest_the_root(contracting, of_words, of_tokens, label):
    model = depboot.Model(Planted(of_words), segmenter=contracting.segmenter)
    doc = depboot.spacy.load(model)("Il parle du livre")
    assert ([token.head.i for token in doc], doc[2].dep_) == (of_tokens, label)
    assert (doc[0].pos_, doc[0].tag_, str(doc[0].morph)) == ("", "Nc", "c=a,n|sg=Yes|x=y:z")


def test_pipe_works_in_batches_and_draws_no_further(nlp, texts, monkeypatch):
    calls, segment, source = [], depboot.spacy.tokenizer.segment_documents, iter(texts)
    monkeypatch.setattr(
        "depboot.spacy.tokenizer.segment_documents",
        lambda texts, *rest, **options: (
            calls.append(len(texts)) or segment(texts, *rest, **options)
        ),
    )
    pairs = nlp.pipe(((text, len(text)) for text in source), as_tuples=True, batch_size=8)
    doc, context = next(pairs)
    assert (doc.text, context, calls, len(list(source))) == (texts[0], len(texts[0]), [8], 12)


@posix
def test_several_processes(nlp):
    texts = [TEXT, "", "On parle du jardin."] * 2
    docs = nlp.pipe(texts, n_process=2, batch_size=2)
    assert list(map(described, docs)) == list(map(described, nlp.pipe(texts)))


def test_spacys_own_tools(nlp):
    doc = nlp(TEXT)
    word = next(token for token in doc if token.head != token and token.is_alpha)
    matcher = DependencyMatcher(nlp.vocab)
    child = {"LEFT_ID": "head", "REL_OP": ">", "RIGHT_ID": "child"}
    pattern = [
        {"RIGHT_ID": "head", "RIGHT_ATTRS": {"LEMMA": word.head.lemma_}},
        child | {"RIGHT_ATTRS": {"DEP": word.dep_, "_": {"confidence": {">": 0.0}}}},
    ]
    matcher.add("arc", [pattern])
    assert [word.head.i, word.i] in [tokens for _, tokens in matcher(doc)]
    phrases = PhraseMatcher(nlp.vocab)
    phrases.add("phrase", [nlp.make_doc("parle du")])
    assert [span.text for span in phrases(doc, as_spans=True)] == ["parle du"]
    assert f">{word.dep_}<" in spacy.displacy.render(doc, jupyter=False)
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    (back,) = DocBin(store_user_data=True).from_bytes(data).get_docs(spacy.blank("xx").vocab)
    assert described(back)[1] == described(doc)[1] and back.text == TEXT
    assert [token._.confidence for token in back] == [token._.confidence for token in doc]
    joined = Doc.from_docs([nlp("On garde."), doc])
    assert joined[-2]._.confidence == doc[-2]._.confidence


def test_a_language_brings_its_own_data(contracting):
    assert depboot.spacy.load(contracting, lang="tr")("ve ev")[0].is_stop


def test_one_sentence_a_line(contracting):
    doc = depboot.spacy.load(contracting, presegmented=True)("Il parle. On garde.\nElle porte")
    assert [sentence.text for sentence in doc.sents] == ["Il parle. On garde.\n", "Elle porte"]


def test_copies_of_a_pipeline_parse_alike(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    copies = [
        spacy.load(tmp_path / "saved"),
        spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ]
    for copy in copies:
        assert described(next(copy.pipe([TEXT]))) == described(nlp(TEXT))


def test_spacy_finds_saved_pipelines_without_an_import_or_the_models_file(
    nlp, model_file, tmp_path
):
    joined = spacy.blank("xx")
    joined.add_pipe("depboot", config={"model": shutil.copy(str(model_file), str(tmp_path))})
    joined.to_disk(tmp_path / "joined")
    nlp.to_disk(tmp_path / "whole")
    (tmp_path / model_file.name).unlink()
    code = (
        "import sys; sys.modules['torch'] = None\n"  # spaCy would take seconds to import it
        "import spacy; spacy.blank('xx'); assert not spacy.tokens.Token.has_extension('confidence')"
        "\nfor name in './whole', './joined':"
        "\n print(spacy.load(name)('On parle du été')[2]._.confidence)"
    )
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    expected = [pipeline("On parle du été")[2]._.confidence for pipeline in (nlp, joined)]
    assert list(map(float, result.stdout.split())) == expected, result.stderr.decode()


def joining(model, *before):
    nlp = spacy.blank("xx")
    for name in (*before, "depboot"):
        component = nlp.add_pipe(name)
    component.use(model)
    return nlp


def test_the_component_keeps_tokens_and_entities_and_finds_sentences(contracting):
    nlp = joining(contracting, "entity_ruler")
    nlp.get_pipe("entity_ruler").add_patterns([{"label": "THING", "pattern": "livre"}])
    text = "Il parle du livre.  Elle donnelui été.\n\nOn voit l'après-midi."
    doc, _ = nlp.pipe([text, " "])
    assert [token.text for token in doc] == [token.text for token in nlp.make_doc(text)]
    assert [entity.text for entity in doc.ents] == ["livre"]
    assert [sentence[0].text for sentence in doc.sents] == ["Il", "Elle", "On"]
    words = {t.text: [word["form"] for word in t._.words] for t in doc if t._.words}
    assert words == {"du": ["de", "le"], "donnelui": ["donne", "lui"]}
    assert_one_tree_a_sentence(doc)


def test_the_component_keeps_sentences_that_are_set(contracting):
    text = "Il voit M. Livre.  \n\nOn parle\n\ndu jardin.\n\n"
    nlp = joining(contracting, "sentencizer")
    doc, before = nlp(text), nlp(text, disable=["depboot"])
    assert [sentence.text for sentence in doc.sents] == [sentence.text for sentence in before.sents]
    assert_one_tree_a_sentence(doc)


def test_given_words_and_tags(model_of, few_dev):
    model, gold = model_of("transition", given_tags=True), few_dev[:1]
    words, nlp = gold.words, joining(model)
    lists = {"lemmas": "lemma", "tags": "xpos", "morphs": "feats", "pos": "upos"}
    given = {name: words[column].fill_null("").to_list() for name, column in lists.items()}
    starts = [True] + [False] * (len(words) - 1)
    doc = nlp(Doc(nlp.vocab, words["form"].to_list(), sent_starts=starts, **given))
    # spaCy sorts each word's features, which this treebank does not.
    feats = [str(token.morph) for token in doc]
    held = gold.to_corpus().with_column("feats", np.arange(len(doc), dtype=np.uint32), feats)
    expected = model.parse(depboot.Treebank.from_corpus(held))
    assert [0 if t.head == t else t.head.i + 1 for t in doc] == expected.heads.tolist()
    assert [token.tag_ for token in doc] == given["tags"]
    with pytest.raises(DepbootError, match="has no tags"):
        nlp("Bu bir ev.")


def test_lemmas_stay_where_the_model_has_none(model):
    nlp = joining(replace(model, lemmatizer=None))
    doc = nlp(Doc(nlp.vocab, ["Evler", "güzel"], lemmas=["ev", "güzel"]))
    assert [token.lemma_ for token in doc] == ["ev", "güzel"]


def test_mistakes(nlp):
    without = spacy.blank("xx")
    # spaCy looks for this attribute while it builds a pipeline, under some hash seeds.
    assert not hasattr(without.add_pipe("depboot"), "model")
    with pytest.raises(DepbootError, match="has no model"):
        without("Bu bir ev.")
    with pytest.raises(ValueError, match="E088"):
        list(nlp.pipe(["a", "a" * (nlp.max_length + 1)]))
    with pytest.raises(ValueError, match="E1041"):
        list(nlp.pipe(["a", None]))
    with pytest.raises(DepbootError, match="5,000 words"):
        nlp(Doc(nlp.vocab, ["ev"] * 5001, sent_starts=[True] + [False] * 5000))
