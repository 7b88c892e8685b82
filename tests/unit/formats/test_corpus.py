import random
from collections import Counter

import mwparserfromhell
import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.corpus import read_documents, wikitext
from fairseq_wlm.formats.corpus.wikitext import strip_wikitext
from fairseq_wlm.text.utterance import Utterance
from support import SHARED, needs_shared
from writers import WRITERS

DUMP = """<mediawiki><namespaces><namespace key="6">Datei</namespace></namespaces>
<page><ns>0</ns><revision><text>old</text></revision><revision><text>'''One''' &amp;amp; two
[[Datei:x.png|a picture]]
three</text></revision></page>
<page><ns>0</ns><redirect title="One"/><revision><text>#WEITERLEITUNG</text></revision></page>
<page><ns>4</ns><revision><text>Policy</text></revision></page>
<page><ns>0</ns><revision><text>four</text></revision></page>
</mediawiki>"""
DOCS = '<doc id="1" title="a > b">\nOne &amp; two\n\nthree<br>\n</doc>\n<doc id="2">\nfour\n</doc>'
JSON = '{"id": 1, "text": "One & two\\n\\nthree formula_1"}\n\n{"text": "four"}'


def read(tmp_path, text, left_out=None):
    (tmp_path / "corpus").write_text(text)
    counts = Counter() if left_out is None else left_out
    return [document.lines() for document in read_documents(tmp_path / "corpus", counts)]


@pytest.mark.parametrize("text", [DUMP, DOCS, JSON], ids=["dump", "doc", "json"])
def test_each_form_gives_the_same_documents(tmp_path, text):
    assert read(tmp_path, "\n" + text) == [["One & two", "three"], ["four"]]


def test_shortcuts_give_the_text_of_the_whole_parse_tree():
    parts = "[[ ]] {{ }} {{{ }}} [ ] | | = == : a b lang ndash File &amp; <ref> </ref> <ref/> <b>"
    parts = [*parts.split(), "</b>", "<!--", "-->", "http://a.b", " ", "\n", "\n*", "{|", "\n|}"]
    parts += ["[[a|b]]", "[[a|]]", "[[a|:b]]", "{{lang|a|b}}", "{{Cite|a}}", "{{formatnum:1}}"]
    rng, hidden = random.Random(0), wikitext.HIDDEN_NAMESPACES
    for _ in range(3000):
        source = "".join(rng.choices(parts, k=12))
        tree = mwparserfromhell.parse(source, skip_style_tags=True)
        found = (wikitext._render_element(each, hidden) for each in wikitext._elements(source))
        assert "".join(found) == wikitext._render(tree, hidden), source


def test_pages_that_are_left_out_are_counted(tmp_path):
    read(tmp_path, DUMP, left_out := Counter())
    assert left_out == {"redirects": 1, "pages that are not articles": 1}


def test_plain_text_has_a_document_on_each_line(tmp_path):
    assert read(tmp_path, "\n{ a  <br> }\n \t\n\n b\u00a0c") == [["{ a <br> }"], ["b c"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DUMP[:-30], "line 7: the XML is damaged"),
        ('<?xml version="1.0"?>\n<html/>', "line 2: this XML is <html>"),
        ('<!DOCTYPE mediawiki [<!ENTITY a "b">]><mediawiki/>', "declares an entity"),
        (DOCS[:-6], "line 6: this <doc> has no </doc>"),
        (DOCS + "\nstray", "line 9: text outside <doc>"),
        (JSON[:-3], "line 3: not valid JSON"),
        ('{"body": "x"}', 'line 1: no "text"'),
    ],
)
def test_a_damaged_corpus_is_refused_at_its_line(tmp_path, text, message):
    with pytest.raises(WlmError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("{{formatnum:3}} rivers", "3 rivers"),
        ("it is {{convert|1300|mi|km|abbr=on}} long", "it is 1300 mi long"),
        ("{{convert|2|to|3|m|ft}}", "2 to 3 m"),
        ("[[Paris|the city]] and [[Lyon]]s[[Category:Cities]][[fr:Ville]]", "the city and Lyons"),
        ("a fact<ref>''Source''</ref>{{cn|date=May}}<!-- why -->.", "a fact."),
        ("Rome ({{IPA|roma}}) or {{lang|it|''Roma''}}", "Rome or Roma"),
        ("== History ==\n{|\n| cell\n|}", "History"),
    ],
)
def test_markup_goes_and_words_stay(source, text):
    assert strip_wikitext(source).strip() == text


@needs_shared
def test_a_real_dump_leaves_hardly_any_markup():
    left_out = Counter()
    documents = list(read_documents(SHARED / "wikipedia" / "enwiki-sample.xml.bz2", left_out))
    assert len(documents) + left_out.total() == 206
    lines = [line for document in documents[:20] for line in document.lines()]
    marked = [line for line in lines if any(mark in line for mark in ("{{", "[[", "<ref"))]
    assert len(marked) < len(lines) / 200


@pytest.mark.parametrize("form", WRITERS)
def test_labelled_data_gives_its_words_alone(tmp_path, form):
    rows = [Utterance(("to", "oslo"), ("O", "B-city"), "go")] * 60
    (tmp_path / "file").write_text(WRITERS[form](rows, "iob2"))
    documents = read_documents(tmp_path / "file", Counter())
    assert [document.lines() for document in documents] == [["to oslo"]] * 60


@pytest.mark.parametrize("opening", ["{", "a <b ", "[[a|b ", "<ref>", "[http://x ", "<!--"])
def test_markup_that_would_take_the_parser_hours_is_refused(opening):
    with pytest.raises(WlmError, match="over 200 brackets or tags open"):
        strip_wikitext("}]" * 100_000 + opening * 100_000)
