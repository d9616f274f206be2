"""Finding repeated passages, and cutting them out."""

import random
import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chisim_cli import TextClassifier
from chisim_cli.features.passage_search import find_passages
from tests.boilerplate import FOOTERS, NOTICE, messages, person, with_footers

TEXTS, _ = messages()
NEW, _ = messages(10, seed=1)


def date(rng):
    return f"{rng.randint(1, 28)} {rng.choice(['May', 'June', 'July', 'March'])} 2021"


FORMS = {
    "footers": lambda text, rng: f"{text}\n\n{rng.choice(FOOTERS)}",
    "on the same line": lambda text, rng: f"{text} {rng.choice(FOOTERS)}",
    "a notice and a footer": lambda text, rng: f"{NOTICE}\n{text}\n{rng.choice(FOOTERS)}",
    "twice": lambda text, rng: f"{FOOTERS[0]}\n{text}\n{FOOTERS[0]}",
    "on a few": lambda text, rng: f"{text}\n{FOOTERS[0]}" if rng.random() < 0.1 else text,
    "within a sentence": lambda text, rng: re.sub(r"^(\S+ ){7}", rf"\g<0>{FOOTERS[1][:-1]} ", text),
    "four words": lambda text, rng: f"{text}\nTyped on my tablet",
    "a name last": lambda text, rng: f"{text}\n\nYours sincerely,\n{person(rng)}",
    "one word and a name": lambda text, rng: (
        f"{text}\n\nThanks,\n{person(rng)}\n+44 20 7946 {rng.randint(1000, 9999)}"
    ),
    "those and a footer": lambda text, rng: f"{text}\nCheers,\n{person(rng)}\n\n{FOOTERS[0]}",
    "a name first": lambda text, rng: f"{text}\n{person(rng)}\nDuty Manager, Larkspur",
    "a name within": lambda text, rng: f"{text} Best wishes, {person(rng)}, Front Desk",
    "a number": lambda text, rng: f"{text}\nLarkspur Clinic, Tel. {rng.randint(1, 9999)} 0123",
    "a name and a date": lambda text, rng: (
        f"Logged by {person(rng)} on {date(rng)} under case K{rng.randint(1, 999)} at"
        f" {rng.randint(1, 12)}:15 through our portal.\n{text}"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_texts_are_restored_and_so_are_new_ones(form):
    rng = random.Random(0)
    known, new = ([FORMS[form](text, rng) for text in texts] for texts in (TEXTS, NEW))
    passages = find_passages(known)
    assert passages.cut(known + new).texts == TEXTS + NEW
    assert len(passages) <= 4
    assert [passages.cut([text]).texts[0] for text in new] == NEW


@pytest.mark.parametrize(
    ("letters", "footer", "names"),
    [
        (range(0x4E00, 0x5200), "此致敬礼，{}，客户服务部", ["王伟", "李小芳", "张娜", "陈秀英"]),
        (range(0xE01, 0xE2F), " ขอแสดงความนับถือ {} ฝ่ายบริการลูกค้า", ["สมชาย", "วิไล", "นภา"]),
        (range(0x430, 0x450), "\nС уважением, {}, отдел продаж", ["Анна", "Пётр Ильич", "Олег"]),
    ],
)
def test_any_script(letters, footer, names):
    rng = random.Random(0)
    words = ["".join(map(chr, rng.choices(letters, k=6))) for _ in range(600)]
    texts = [" ".join(rng.sample(words, 7)) + "。" for _ in range(60)]
    signed = [text + footer.format(rng.choice(names)) for text in texts]
    assert find_passages(signed).cut(signed).texts == texts


def test_case_accents_and_wrapping_make_no_difference():
    footer = "Veuillez agréer, chère Madame, nos salutations les plus distinguées."
    passages = find_passages(with_footers(TEXTS, [footer]))
    forms = [footer.upper(), unicodedata.normalize("NFD", footer), footer.replace(", ", ",\r\n")]
    assert passages.cut(with_footers(NEW, forms)).texts == NEW


def test_each_of_many_footers_and_a_tiny_archive():
    rng = random.Random(0)
    footers = [" ".join(person(rng) for _ in range(7)) for _ in range(20)]
    many = with_footers(TEXTS, footers)
    assert find_passages(many).cut(many).texts == TEXTS
    few = with_footers(TEXTS[::13])
    assert len(few) == 10 and find_passages(few).cut(few).texts == TEXTS[::13]


def test_a_text_of_nothing_but_the_passage_is_empty_and_an_unknown_passage_stays():
    passages = find_passages([*with_footers(TEXTS), FOOTERS[0]])
    unknown = f"{NEW[0]}\n{NOTICE}"
    assert passages.cut([FOOTERS[0], "", "12", unknown]).texts == ["", "", "12", unknown]


def test_a_sign_off_of_one_word_is_cut_nowhere_else():
    rng = random.Random(0)
    passages = find_passages([FORMS["one word and a name"](text, rng) for text in TEXTS])
    texts = ["It works, thanks to you.", "Thanks.\nIt works.", "Hi.\nThanks.\n" + TEXTS[0]]
    assert passages.cut(texts).texts == texts


def test_a_short_message_is_not_taken_for_the_name_in_a_signature():
    rng = random.Random(0)
    passages = find_passages([FORMS["a name first"](text, rng) for text in TEXTS])
    assert passages.cut(["Cancel my order.\nDuty Manager, Larkspur"]).texts == ["Cancel my order."]


def test_a_short_message_between_two_passages_stays():
    passages = find_passages([f"{NOTICE}\n{text}\n{FOOTERS[0]}" for text in TEXTS])
    assert passages.cut([f"{NOTICE}\nHelp\n{FOOTERS[0]}"]).texts == ["Help"]
    short = [" ".join(text.split()[:3]) for text in TEXTS]
    assert find_passages(with_footers(short)).cut(with_footers(short)).texts == short


def test_what_repeats_is_kept_where_it_is_the_message():
    rng = random.Random(0)
    alerts = [
        f"The disk of the server of {person(rng)} is over {i}% full today." for i in range(50)
    ]
    stock = [f"{rng.choice(['I would like to ask', 'Can you tell me'])} {x}" for x in TEXTS]
    figures = [f"{x}\nProfit {i} pence against {i + 3} pence\n{x}" for i, x in enumerate(TEXTS)]
    for texts in (TEXTS, alerts, stock, figures, [], [""], ["1", "2"]):
        assert not find_passages(texts)
    # Each of these sentences comes in many texts, but the footer comes in more.
    pooled = [f"{first}\n{second}" for first in TEXTS[:8] for second in TEXTS[8:16]]
    signed = with_footers(pooled, FOOTERS[:1])
    assert find_passages(signed).cut(signed).texts == pooled


def plain_cut_words(text, passage):
    """Return the words that stay, for one passage without blanks. Each chain of its runs of six
    words goes, if those cover eight words."""
    words, known = text.split(), re.findall("[a-z]+", passage.lower())
    runs = [known[i : i + 6] for i in range(len(known) - 5)]
    hits = [
        (i, runs.index(words[i : i + 6])) for i in range(len(words)) if words[i : i + 6] in runs
    ]
    chains = []
    for start, run in hits:
        gap = start - chains[-1][-1][0] - 6 if chains else 99
        if gap <= 0 or (gap <= 6 and run > chains[-1][-1][1]):
            chains[-1].append((start, run))
        else:
            chains.append([(start, run)])
    cut = set()
    for chain in chains:
        if len({i for start, _ in chain for i in range(start, start + 6)}) >= 8:
            cut.update(range(chain[0][0], chain[-1][0] + 6))
    return [word for i, word in enumerate(words) if i not in cut]


def test_fragments_are_cut_as_a_plain_loop_cuts_them():
    passages = find_passages(with_footers(TEXTS, [NOTICE]))
    rng = random.Random(0)
    known = re.findall("[a-z]+", NOTICE.lower())

    def fragment():
        start = rng.randrange(len(known))
        return known[start : start + rng.randint(3, 12)] + ["other"] * rng.randint(0, 8)

    texts = [" ".join(word for _ in range(4) for word in fragment()) for _ in range(300)]
    expected = [plain_cut_words(text, NOTICE) for text in texts]
    assert [text.split() for text in passages.cut(texts).texts] == expected
    assert 100 < sum(own != text.split() for own, text in zip(expected, texts, strict=True)) < 300


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("ab 1.\n字ก😀́\ud800", max_size=30), max_size=8), st.integers(1, 40))
def test_any_texts_give_spans_in_order_that_do_not_depend_on_the_batch(parts, n_repeats):
    texts = [f"{a} {'la ' * n_repeats}{b}" for a in parts for b in parts]
    passages = find_passages(texts)
    found = passages.spans(texts + parts)
    for text, spans in zip(texts + parts, found, strict=True):
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges) and passages.spans([text]) == [spans]


HEADINGS = [
    "Submitted through the form for repairs and faults in your home.",
    "Received by the desk that handles payments and refunds of rent.",
]
RATINGS = [f"The customer rated this conversation with {n} of five stars today." for n in (1, 5)]


@pytest.mark.parametrize(
    ("templates", "labelling"),
    [
        (HEADINGS, lambda y: {"y": None, "guesses": y}),
        (HEADINGS, lambda y: {"y": [*y[:6], *[None] * (len(y) - 6)]}),
        (RATINGS, lambda y: {"y": y}),
    ],
    ids=["guesses", "six labels", "a number"],
)
def test_a_template_that_tells_the_class_is_learned_from(templates, labelling):
    known, new = ([f"{templates[n % 2]}\n{x}" for n, x in enumerate(own)] for own in (TEXTS, NEW))
    model = TextClassifier().fit(known, **labelling([n % 2 for n in range(len(known))]))
    assert model.model_.passages
    assert model.score(new, [n % 2 for n in range(len(new))]) > 0.85


def test_a_template_may_tell_that_no_label_applies():
    known, new = (
        [f"{HEADINGS[0]}\n{x}" if n % 3 == 2 else x for n, x in enumerate(own)]
        for own in (TEXTS, NEW)
    )
    model = TextClassifier().fit(known, np.eye(3, 2, dtype=int)[np.arange(len(known)) % 3])
    assert not model.predict(new[2::3]).any()
