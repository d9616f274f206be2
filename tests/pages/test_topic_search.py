"""How the pages compare letters: in the browser, and on the labelling page's server."""

import unicodedata

import pytest

from chisim_cli.pages.search import folded, matcher
from tests.browsing import in_both_browsers
from tests.helpers import subjects

# What is typed, the spellings that it finds, and those that it doesn't.
CASES = [
    ("pelu", ["pẹ̀lú", "PẸLU"], ["pẹ̀lá"]),
    ("pẹlu", ["pẹ̀lú"], ["pelu", "pèlú"]),
    ("zostal", ["został"], []),
    ("lodz", ["Łódź"], []),
    ("łodz", ["Łódź"], ["Lodz"]),
    ("soren", ["Søren"], []),
    ("da", ["Đà"], []),
    ("viêt", ["Việt"], ["viet"]),
    ("coeur", ["cœur", "CŒUR"], []),
    ("cœur", ["coeur"], []),
    ("office", ["oﬃce", "ofﬁce", "of\xadfice"], []),
    ("masse", ["Maße", "MAẞE"], []),
    ("İzmir", ["izmir", "IZMIR", "İZMİR"], []),
    ("isik", ["ışık"], []),
    ("l´eau", ["l’eau", "l'eau"], []),
    ("οδος", ["ΟΔΟΣ", "οδός"], []),
    ("еще", ["ещё"], []),
    ("мои", ["мои\u0301"], ["мой"]),
    ("احمد", ["أَحْمَد", "أحـمد"], []),
    ("שלום", ["שָׁלוֹם"], []),
    ("2020", ["٢٠٢٠", "२०२०", "２０２０"], []),
    ("जरा", ["ज़रा"], ["जुरा"]),
    ("है", ["है"], ["हैं", "हे"]),
    ("ไม่", ["ไม่"], ["ไม้", "ไม"]),
    ("ปา", ["ปา"], ["ป่า"]),
    ("ハス", ["ﾊｽ"], ["バス", "ハズ", "ﾊｽﾞ"]),
    ("パン", ["ﾊﾟﾝ"], ["バン", "ハン"]),
    ("바다", ["바다"], ["바닥"]),
    ("好菜", ["好菜"], ["好 菜", "好，菜"]),
]
# Where words begin and end: what is typed, a text, and the parts of it that are marked.
WORDS = [
    ('"da nang"', "Đà Nẵng, Đa\u0300 Nẵng", ["Đà Nẵng", "Đa\u0300 Nẵng"]),
    ('"cafe s"', "cafe\u0301s", []),
    ("lu", "pẹ̀lú", []),
    ("pe", "pẹ̀lú", []),
    ("pe*", "pẹ̀lú", ["pẹ̀"]),
    ("java love", "Java™ ❤️love", ["Java", "love"]),
    ('"好菜"', "很好 菜很好菜很好\n菜", ["好菜", "好\n菜"]),
    ("end", "😀 Œuvre, ﬃ, İ, 한글 and ﾊﾟ END", ["END"]),
    ("“guerra mundial”", "mundial guerra; Guerra\nMundial", ["Guerra\nMundial"]),
    ('"guerra mundial"', "guerra civil mundial", []),
    ("wissen*", "Gewissen, Wissenschaft", ["Wissen"]),
    ("pais", "europäischen", []),
    ("(moon), 1,000?", "1,000 moons, one moon", ["1,000", "moon"]),
    (":)", "nice :)", [":)"]),
    ('"用 iphone"', "用iPhone", ["用iPhone"]),
    ("바다", "바다가", ["바다"]),
]
# Firefox runs a test's script apart from the page's modules, so the page itself must import them.
EXPOSE = """
    const script = Object.assign(document.createElement("script"), { type: "module" });
    script.textContent = `import * as search from "parts/search.js";
        import { folded } from "parts/folding.js";
        window.exposed = { ...search, folded };`;
    document.head.append(script);
"""
MARKED = """
    const { marked, matchesIn, termsOf } = window.exposed;
    const parts = (query, text) => marked(text, matchesIn(text, termsOf(query)));
    return arguments[0].map((own) => parts(...own).flatMap((part) => part.textContent ?? []));
"""


def in_both_forms(spellings):
    return [unicodedata.normalize(form, x) for x in spellings for form in ("NFC", "NFD")]


@pytest.mark.parametrize(("query", "found", "missed"), CASES)
def test_the_server_finds_other_spellings_but_no_other_words(query, found, missed):
    has_it = matcher(query)
    assert list(filter(has_it, in_both_forms(found + missed))) == in_both_forms(found)


@pytest.mark.parametrize(("query", "text", "marks"), WORDS)
def test_the_server_finds_whole_words_phrases_and_beginnings(query, text, marks):
    assert matcher(query)(text) == bool(marks)


@pytest.mark.slow
@in_both_browsers
def test_the_browser_marks_the_same_and_folds_as_the_server_does(topics, page):
    topics(zip(subjects(4)[0]), ["text"], "-k", 2)
    cases = [
        (query, " - ".join(in_both_forms(missed + found)), in_both_forms(found))
        for query, found, missed in CASES
    ] + WORDS
    page.run(EXPOSE)
    page.wait(lambda: page.run("return !!window.exposed"))
    marks = page.run(MARKED, [case[:2] for case in cases])
    assert [(*case[:2], own) for case, own in zip(cases, marks, strict=True)] == cases

    # Europe's and Vietnam's letters. The two differ on some that are out of use, such as these.
    blocks = [(0xC0, 0x17F), (0x218, 0x21B), (0x386, 0x3CE), (0x400, 0x4FF), (0x1EA0, 0x1EF9)]
    letters = [chr(code) for first, last in blocks for code in range(first, last + 1)]
    letters = [letter for letter in letters if letter not in "Ŀŀŉ"]
    script = "return arguments[0].map(window.exposed.folded)"
    in_browser = dict(zip(letters, page.run(script, letters), strict=True))
    assert {x: own for x, own in in_browser.items() if own != folded(x)} == {}
