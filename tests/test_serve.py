"""The server, through real clients on the loopback address."""

import http.client
import re
import shutil
import signal
import socket
import subprocess
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote, urlsplit

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient
from udapi.core.document import Document
from udapi.tool.udpipeonline import UDPipeOnline

import depboot
from depboot.serving import running, work
from depboot.serving.app import build_app
from depboot.serving.lanes import SMALL
from depboot.serving.order import Order
from depboot.serving.parameters import BODY_BYTES
from support import DEPBOOT, posix, sentences_of

ALL = {"tokenizer": "", "tagger": "", "parser": ""}
TEXT = " Il parle du  livre. Elle garde 😀 été.\r\n\r\nOn voit\tjar-\ndin |\\ 100%25+.\n"


@pytest.fixture(scope="module")
def address(contracting, model_of):
    models = {
        "made-up-1": contracting,
        "neural": model_of("neural"),
        "told": model_of("transition", given_tags=True),
    }
    with pytest.MonkeyPatch.context() as patch, running(models) as address:
        patch.setenv("no_proxy", "127.0.0.1")
        yield address


@pytest.fixture(scope="module")
def client(address):
    with httpx2.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def process(client):
    def process(data, **parameters):
        response = client.post("/process", data={"data": data, **parameters})
        assert response.status_code == 200, response.text
        return response.json()["result"]

    return process


def alone(model, text, **options):
    return model.parse_texts([text], [None], **options).to_conllu()


def column(conllu, at):
    return [line.split("\t")[at] for line in conllu.splitlines() if re.match(r"\d+\t", line)]


def test_models(client):
    steps = ["tokenizer", "tagger", "parser"]
    models = {"made-up-1": steps, "neural": steps, "told": ["tokenizer", "parser"]}
    for response in client.get("/models"), client.post("/models"):
        assert response.json() == {"models": models, "default_model": "made-up-1"}
    for asked, used in ("", "made-up-1"), ("made", "made-up-1"), ("neural", "neural"):
        answer = client.get("/process", params={"data": "", "model": asked, **ALL}).json()
        assert answer == {"model": used, "acknowledgements": [], "result": ""}


def test_every_way_of_sending_gives_the_models_parse(client, contracting):
    unescaped = "tokenizer&tagger=&parser=&data=" + quote(TEXT, safe=" ").replace("%C3%A9", "é")
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    responses = [
        client.get(f"/process?tokenizer&tagger&parser&data={quote(TEXT)}"),
        client.post("/process", data={"data": TEXT, "input": "conllu", **ALL}),
        client.post("/process", content=unescaped.encode(), headers=form),
        client.post("/process", data=ALL, files={"data": ("../text.txt", TEXT.encode())}),
        client.post("/process", params=ALL, files={"data": (None, TEXT.encode())}),
    ]
    assert {response.json()["result"] for response in responses} == {alone(contracting, TEXT)}


def test_udapi(address, contracting):
    udpipe = UDPipeOnline("made-up-1", server=address)
    assert udpipe.list_models() == ["made-up-1", "neural", "told"]
    sentences = ["Il parle du livre.", "Elle garde été."]
    assert udpipe.segment_text(" ".join(sentences)) == sentences
    assert udpipe.perform_request({"data": sentences[1], **ALL}) == alone(contracting, sentences[1])

    def assert_parsed(tree, text):
        found = [(n.form, n.lemma, n.upos, n.parent.ord, n.deprel) for n in tree.descendants]
        words = contracting.parse(text).words
        assert found == words.select("form", "lemma", "upos", "head", "deprel").rows()

    document = Document()
    for sentence in sentences:
        document.create_bundle().create_tree().text = sentence
    udpipe.process_document(document, ranges=True)
    first, second = document.trees
    assert_parsed(first, sentences[0])
    assert first.multiword_tokens[0].misc["TokenRange"] == "9:11"
    assert second.descendants[0].misc["TokenRange"] == "19:23"

    tree = Document().create_bundle().create_tree()
    tree.text = sentences[0]
    udpipe.tokenize_tag_parse_tree(tree, tag=False, parse=False)
    assert {(node.upos, node.deprel) for node in tree.descendants} <= {(None, None), ("_", "_")}
    udpipe.tag_parse_tree(tree)
    assert_parsed(tree, sentences[0])


def test_options_of_the_tokenizer_and_parser(process, contracting):
    def parsed(**changes):
        return process(TEXT, **ALL | changes)

    assert parsed(tokenizer="ranges=1") == alone(contracting, TEXT, offsets=True)
    assert parsed(tokenizer="presegmented") == alone(contracting, TEXT, presegmented=True)
    assert parsed(parser="confidence") == alone(contracting, TEXT, confidence=True)
    exact = r"Spaces(After|Before|InToken)=\S*"
    assert "\n3-4\tdu" + "\t_" * 7 + "\tSpacesAfter" in parsed()
    assert parsed(tokenizer="normalized_spaces") == re.sub(exact, "_", parsed())
    generic = replace(contracting, segmenter=None)
    assert process(TEXT, input="generic_tokenizer", tagger="", parser="") == alone(generic, TEXT)


def test_tagger_and_parser_each_leave_the_others_columns(process, contracting, few_dev, model_of):
    gold = few_dev[:5].to_conllu()
    parsed = contracting.parse(few_dev[:5]).to_conllu()
    assert process(gold) == process(gold, tagger="none", parser="none") == gold
    assert process(gold, tagger="", parser="") == parsed
    tagged, attached = process(gold, tagger=""), process(gold, parser="")
    on_gold_tags = contracting.parse(few_dev[:5], keep="tags").to_conllu()
    for at in range(10):
        assert column(tagged, at) == column(parsed if 2 <= at <= 5 else gold, at)
        assert column(attached, at) == column(gold if 2 <= at <= 5 else on_gold_tags, at)
    told = model_of("transition", given_tags=True).parse(few_dev[:5]).to_conllu()
    assert column(process(gold, parser="", model="told"), 6) == column(told, 6)
    untagged = process(TEXT, tokenizer="", parser="")
    assert set(column(untagged, 3)) == {"_"} and "_" not in column(untagged, 6)
    assert set(column(process(TEXT, tokenizer="", tagger=""), 6)) == {"_"}


@pytest.mark.parametrize("name", ["clean", "crlf", "bom", "no-final-newline", "comments", "empty"])
def test_conllu_is_read_as_from_a_file(process, cases, name):
    path = cases / f"{name}.conllu"
    assert process(path.read_bytes().decode()) == depboot.read(path).to_conllu()


def test_words_in_rows_and_columns(process):
    rows = process("\ufeffa  b\xa0c\r\nd\t.\r\n\r\ne\r\n", input="horizontal")
    assert column(rows, 1) == ["a", "b c", "d", ".", "e"] and rows.count("# newpar") == 2
    assert process("a\tX\nb c\n \nd\r\n.\n\n\ne", input="vertical") == rows
    assert process(rows, output="horizontal") == "a b\xa0c\nd .\ne\n"
    assert process(rows, output="horizontal=paragraphs") == "a b\xa0c\nd .\n\ne\n"
    assert process(rows, output="vertical") == "a\nb c\n\nd\n.\n\ne\n\n"
    assert process(rows, output="vertical=paragraphs") == "a\nb c\n\nd\n.\n\n\ne\n\n"


def test_plain_text_comes_back(process):
    for text in TEXT, f"\ufeff{TEXT}\xa0":
        assert process(process(text, **ALL), output="plaintext") == text
    no_character = "1\ta" + "\t_" * 7 + "\tSpacesAfter=\\uD800"
    assert process(no_character, output="plaintext") == "a\\uD800"
    spaced = "Il parle du  livre.\tOn garde.\n\n\nElle porte."
    tidy = "Il parle du livre.\nOn garde.\n\nElle porte.\n"
    assert process(spaced, tokenizer="", output="plaintext=normalized_spaces") == tidy


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("tokenizer", "'data' is missing"),
        ("data=a&tokenizer=joint_with_parsing", "option 'joint_with_parsing'"),
        ("data=a&tokenizer=ranges=0", "option 'ranges=0'"),
        ("data=a&tokenizer&tagger=templates=x", "tagger option 'templates=x'"),
        ("data=a&tokenizer&parser=beam_search=5", "parser option 'beam_search=5'"),
        ("data=a&tokenizer&output=matxin", "output format 'matxin'"),
        ("data=a&tokenizer&output=conllu=v1", "conllu option 'v1'"),
        ("data=a&input=xml", "input format 'xml'"),
        ("data=salt&pepper&tokenizer", "parameter 'pepper'"),
        ("data=a&data=b", "given twice"),
        ("data=a&tokenizer&model=mad", "no model 'mad'. Choose from: made-up-1, neural, told"),
        ("data=a&tokenizer&tagger&model=told", "has no tagger"),
        ("data=a&tokenizer&parser&model=told", "has no tags"),
        pytest.param(
            f"data={'a. ' * SMALL}&tokenizer&parser&model=told", "has no tags", id="large"
        ),
        pytest.param(f"data={'a ' * 5001}&input=horizontal", "5,000 words", id="long"),
        ("data=Some text.", "add the parameter 'tokenizer'"),
        ("data=1%09a%09b", "data, line 1: "),
        ("data=a%0A%E9t%E9&tokenizer", "data, line 2: this is not UTF-8"),
        ("data=a%00b%00&tokenizer", "not UTF-8"),
    ],
)
def test_refusals_name_the_cause(client, parameters, message):
    response = client.get(f"/process?{parameters}")
    assert (response.status_code, response.headers["content-type"][:10]) == (400, "text/plain")
    assert message in response.text


def test_bodies_that_are_no_forms(client):
    assert "'application/json'" in client.post("/process", json={"data": "a"}).text
    cut_short = b'--x\r\nContent-Disposition: form-data; name="tagger"\r\n\r\n'
    for boundary, body in ("", b"a"), ("x", b"--x\r\n?\r\n--x--"), ("x", cut_short):
        kind = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        response = client.post("/process?data=a&tokenizer", content=body, headers=kind)
        assert response.status_code == 400 and "cannot be read" in response.text
    for name in None, "text.txt":
        response = client.post("/process", data=ALL, files={"data": (name, "été".encode("cp1252"))})
        assert response.status_code == 400 and "not UTF-8" in response.text


def test_no_request_names_a_file(client, process, model_file, cases):
    response = client.get("/process", params={"data": "a", "model": str(model_file), **ALL})
    assert response.status_code == 400
    path = str(cases / "clean.txt")
    assert process(path, tokenizer="", output="plaintext") == path
    assert client.get("/front.html").status_code == 404


def test_only_its_own_names_are_answered(client, address):
    def status(**headers):
        return client.get("/models", headers=headers).status_code

    port = urlsplit(address).port
    assert {status(Host=host) for host in (f"localhost:{port}", "LOCALHOST", "[::1]:80")} == {200}
    others = "example.org", "localhost.example.org", "example.org@localhost", "[", ""
    assert {status(Host=host) for host in others} == {403}
    assert (status(Origin=address), status(Origin="https://example.org")) == (200, 403)


def test_beyond_loopback_any_name_is_answered(contracting):
    client = TestClient(build_app({"model": contracting}, own_names=None, threads=1))
    assert client.get("/models", headers={"Host": "parser.example.org"}).status_code == 200


def test_a_body_past_the_limit(client, address):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)
    connection.request("POST", "/process", headers={"Content-Length": str(10**12)})
    response = connection.getresponse()
    assert response.status == 413 and b"16 MB" in response.read()
    connection.close()
    # This client reads only when it has sent everything.
    with pytest.raises(urllib.error.HTTPError, match="413"):
        urllib.request.urlopen(f"{address}/process", b"data=" + b"a" * BODY_BYTES)
    unannounced = (b"a" * 100_000 for _ in range(BODY_BYTES // 100_000 + 1))
    assert client.post("/process", content=unannounced).status_code == 413


def test_a_large_request_gives_the_same_in_pieces(process, contracting, monkeypatch):
    monkeypatch.setattr(work, "_MOST_PIECE_WORDS", 3000)
    text = TEXT * 1000
    parsed = process(text, **ALL | {"tokenizer": "ranges"})
    assert parsed == alone(contracting, text, offsets=True)
    assert process(parsed, output="plaintext") == text
    rows = process(text, tokenizer="", output="horizontal=paragraphs")
    assert rows.startswith("Il ") and rows.count("\n\n") == parsed.count("# newpar") - 1


class Held(depboot.Parser):
    """Waits to be let go when it meets the word `wait`, and fails on `fail`."""

    name = "held"

    def __init__(self, parser):
        self.parser, self.sizes = parser, []
        self.waiting, self.go = threading.Event(), threading.Event()

    def parse(self, corpus, runner, scored):
        self.sizes.append(len(corpus))
        if "wait" in (forms := corpus.column("form")[1]):
            self.waiting.set()
            assert self.go.wait(60)
        if "fail" in forms:
            raise depboot.DepbootError("It failed.")
        return self.parser.parse(corpus, runner, scored)


@pytest.fixture
def held(contracting):
    parser = Held(contracting.parser)
    with (
        running({"held": replace(contracting, parser=parser)}) as address,
        httpx2.Client(base_url=address, trust_env=False, timeout=60) as client,
        ThreadPoolExecutor(8) as threads,
    ):
        yield (
            parser,
            lambda text: threads.submit(client.post, "/process", data={"data": text} | ALL),
        )
        parser.go.set()


def test_a_large_request_does_not_hold_up_others(held, contracting):
    parser, send = held
    large = send("On wait. " + TEXT * 100)
    assert parser.waiting.wait(60)
    for text in TEXT, TEXT * 100:
        assert send(text).result().json()["result"] == alone(contracting, text)
    assert not large.done()
    parser.go.set()
    assert large.result().json()["result"]


def test_waiting_requests_share_a_batch_but_not_a_fault(held, contracting, monkeypatch):
    parser, send = held
    send("On wait.")
    assert parser.waiting.wait(60)
    arrived, order_of = threading.Semaphore(0), Order.of
    monkeypatch.setattr(
        "depboot.serving.order.Order.of", lambda *given: arrived.release() or order_of(*given)
    )
    futures = [send(text) for text in ("On garde.", "On fail.", "Il porte.")]
    assert all(arrived.acquire(timeout=60) for _ in futures)
    parser.go.set()
    first, second, third = (future.result() for future in futures)
    assert 3 in parser.sizes and (second.status_code, second.text) == (400, "It failed.\n")
    assert first.json()["result"] == alone(contracting, "On garde.")
    assert third.json()["result"] == alone(contracting, "Il porte.")


ROW = "1\tev" + "\t_" * 8
LINES = [f"{ROW}\n", f"{ROW}\n\n", f"# sent_id = 2\n{ROW}", "\n", "\r\n", "# secret\n", "\ufeff"]
LINES += [ROW.replace("1", "1.1") + "\n"]


@given(st.lists(st.lists(st.sampled_from(LINES), max_size=4).map("".join), max_size=5))
def test_no_line_of_conllu_reaches_another_request(contracting, texts):
    order = Order.of({"data": "", "parser": ""}, {"model": contracting})
    alone = {}
    for text in texts:
        with suppress(depboot.DepbootError):
            (alone[text],) = work.results(order, [text], 1)
    readable = [text for text in texts if text in alone]
    assert work.results(order, readable, 1) == [alone[text] for text in readable]


def test_a_token_without_words_does_not_take_those_of_the_next_request(contracting):
    order = Order.of({"data": ""}, {"model": contracting})
    texts = [ROW.replace("1", "1-2"), f"{ROW}\n{ROW.replace('1', '2')}"]
    with pytest.raises(depboot.DepbootError):
        work.results(order, texts, 1)


def test_a_crowd_gets_what_each_would_get_alone(process, few_dev):
    sentences = list(map(" ".join, sentences_of(few_dev)))
    kinds = [
        ALL,
        ALL | {"model": "neural", "tokenizer": "ranges", "parser": "confidence"},
        {"input": "horizontal", "tagger": ""},
        {"tokenizer": "", "output": "plaintext=normalized_spaces"},
    ]
    requests = [("\n\n".join(sentences[at : at + at % 3]), k) for k in kinds for at in range(48)]
    requests += [
        (few_dev[at].to_conllu() + f"# of {at}\n" * (at % 2), {"parser": ""}) for at in range(16)
    ]

    def send(request):
        return process(request[0], **request[1])

    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(send, requests)) == list(map(send, requests))


@posix
def test_the_command_listens_on_loopback_and_stops_quietly(model_file):
    command = [*DEPBOOT, "serve", model_file, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline().decode())[0]
            answer = httpx2.get(f"{address}/process?tokenizer&data=secret", trust_env=False)
        finally:
            server.send_signal(signal.SIGTERM)
        assert answer.json()["model"] == "tiny"
        assert server.communicate(timeout=60) == (b"", b"")


def test_mistakes_at_the_start(refusal, model_file, tmp_path):
    assert "at least one model" in refusal("serve", "--port", 0)
    assert "No such file" in refusal("serve", tmp_path / "none.depboot", "--port", 0)
    twin = shutil.copy(model_file, tmp_path)
    assert "both be called tiny" in refusal("serve", model_file, twin, "--port", 0)
    assert "--port must" in refusal("serve", model_file, "--port", 70_000)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in refusal("serve", model_file, "--port", taken.getsockname()[1])
