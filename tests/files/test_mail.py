"""Mail keeps every word that its sender wrote, and loses only quoted replies."""

import base64
import mailbox
from email.message import EmailMessage

import pytest

from tests.files.test_exports import read
from tests.helpers import write


def message(body, subject="Heating", subtype="plain"):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = subject, "bob@example.org"
    mail.set_content(body, subtype)
    return mail


def row_of(mail):
    [row], _ = read(write("m.eml", bytes(mail)))
    return row


OUTLOOK = "From: Ann <a@example.org>\nSent: Monday\nTo: Bob\nSubject: Heating\n\nIs it warm?"
WHOLE = {
    "a line like a header": "Hello,\nDa: the boiler is cold.\nDatum: today\nPlease come.",
    "a journey": "A taxi, please.\nFrom: the station\nDate: Friday\nTo: the clinic\nI have a dog.",
    "a form": "New entry\n\nFrom: Ann\nDate: 2 May\nTo: Repairs\nSubject: tap\n\nIt drips.",
    "a comparison": "Rooms affected:\n>5 on each floor",
    "a signature": "It is cold.\n-- \nBob\nSent from my phone",
    "only a quotation": "On 2 May 2024, Ann <a@example.org> wrote:\n> Is it warm?",
    "only an earlier message": OUTLOOK,
    "Python's prompt": "It fails at\n>>> load(x)\nevery time.",
    "R's prompt": "It fails at\n> load(x)\nevery time.",
    "the sender's own quotation": "This is what I wrote:\n> Please come.",
    "a display": "On 2024-05-02 at 10:00 the display said:\n> E42 no flame\nPlease come.",
    "answers below Outlook's block": f"My answers are below.\n\n{OUTLOOK}\nNo, it is still cold.",
    "an answer below a quotation": "Hi\n\n" + OUTLOOK.replace("\n\n", "\n\n> ") + "\nNo.",
    "a forwarded block": "See this.\n\n---------- Forwarded message ---------\nFrom: Ann\n"
    "Date: 2 May 2024\nTo: Bob\nSubject: Heating\n\nIt is cold.",
}


@pytest.mark.parametrize("rule", ["", "-----Original Message-----\n", "_" * 32 + "\n"])
@pytest.mark.parametrize("subject", ["RE: Heating", "AW: Heating [#4411]"])
def test_outlooks_history_is_cut_from_a_reply(rule, subject):
    assert row_of(message(f"It is cold.\n\n{rule}{OUTLOOK}", subject))["body"] == "It is cold."


def test_an_answer_inside_gmails_quotation_stays():
    quotation = '<div>Ann wrote:</div><blockquote class="gmail_quote">Is it warm?</blockquote>'
    body = f'<div class="gmail_quote">{quotation}<div>It is cold.</div></div>'
    assert row_of(message(body, "Re: Heating", "html"))["body"] == "It is cold."


def test_a_plain_part_that_only_points_to_the_other_is_passed_over():
    mail = message("Use HTML.")
    mail.add_alternative("<p>The boiler has been cold since Monday.</p>", "html")
    assert row_of(mail)["body"] == "The boiler has been cold since Monday."


@pytest.mark.parametrize("subject", ["Heating", "Re: Heating"])
@pytest.mark.parametrize("kind", WHOLE)
def test_what_is_no_quoted_reply_stays(kind, subject):
    rows, notes = read(write("m.eml", bytes(message(WHOLE[kind], subject))))
    assert rows[0]["body"] == WHOLE[kind]
    assert "cut" not in notes


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("FW: Heating", f"Please see below.\n\n{OUTLOOK}"),
        ("Is this from you?", f"I got this:\n\n{OUTLOOK}\n\nIs it a fraud?"),
        ("Fwd: Heating", "For you.\n\nOn 2 May 2024, Ann <a@example.org> wrote:\n> It is cold."),
        ("Heating", "For you.\n\nBegin forwarded message:\n\n> From: Ann\n> It is cold."),
        ("Heating", "On 2024-05-02 at 10:00 the display said:\n> E42 no flame\nPlease come."),
    ],
)
def test_what_is_forwarded_or_pasted_stays(subject, body):
    assert row_of(message(body, subject))["body"] == body


@pytest.mark.parametrize(
    "quotation",
    [
        "Le jeu. 2 mai 2024 à 10:00, Ann <a@example.org> a écrit :\n\n> old\n>\n> words",
        "On Thu, 2 May 2024 at 10:00, Ann of the Repairs Team <\na@example.org> wrote:\n\n> old",
        "On Thu, 2 May 2024 at 10:00, Ann of the Repairs Team <a@example.org>\nwrote:\n> old",
        "2024年5月2日(木) 10:00 Ann <a@example.org>:\n> old",
        "Am 02.05.24 um 10:00 schrieb Ann:\n> old",
        "> On 2 May 2024, at 10:00, Ann <a@example.org> wrote:\n>\n> old",
        "Ann wrote:\n> old\n> > older\n>>> oldest",
    ],
)
def test_a_quoted_reply_is_cut_with_the_line_that_introduces_it(quotation):
    mail = message(f"It is warm now.\n\n{quotation}", "[repairs] RE: Heating")
    assert row_of(mail)["body"] == "It is warm now."


def test_answers_between_quoted_lines_stay():
    body = "Ann wrote:\n> When?\nIt began on 2 May 2024 at 10:00.\n> Where?\nUpstairs."
    expected = "It began on 2 May 2024 at 10:00.\nUpstairs."
    assert row_of(message(body, "Re: Heating"))["body"] == expected


@pytest.mark.parametrize(
    "answer",
    [
        ">>> load(x)",
        "Like this\n>>> load(x)\n>>> run(x)",
        "It began on 2 May 2024 at 10:00:\n> E42 no flame",
        "Begin forwarded message:\n\n> From: Eva\n> It is cold.",
    ],
)
def test_an_answer_that_looks_quoted_stays(answer):
    assert row_of(message(f"Ann wrote:\n> How?\n{answer}", "Re: Heating"))["body"] == answer


def test_a_forwarded_block_in_html_stays_in_a_reply():
    page = "<p>See this.</p><div class=gmail_quote>--- Forwarded message ---<br>It is cold.</div>"
    assert "It is cold." in row_of(message(page, "Re: Heating", "html"))["body"]


@pytest.mark.parametrize(
    "quotation",
    [
        "<div class=gmail_quote><div>On 2 May, Ann &lt;<a href=x>a@example.org</a>&gt; wrote:</div>"
        "<blockquote class=gmail_quote>old<br>words</blockquote></div>",
        "<div>On 2 May, Ann wrote:</div><blockquote type=cite><p>old</p></blockquote>",
    ],
)
def test_html_is_cut_by_the_same_rule(quotation):
    page = f"<div>Yes.</div><blockquote>An indented remark.</blockquote>{quotation}"
    assert row_of(message(page, "Re: Heating", "html"))["body"] == "Yes.\nAn indented remark."
    assert "old" in row_of(message(page, "Fwd: Heating", "html"))["body"]


@pytest.mark.parametrize("source", ["Inbox", "mail"])
def test_the_notes_count_the_messages_that_were_cut(source):
    box = mailbox.mbox("Inbox")
    for number, body in enumerate(
        ["Yes.\nAnn wrote:\n> old", "No.\nAnn wrote:\n> old", "Perhaps."]
    ):
        box.add(message(body, "Re: Heating"))
        write(f"mail/{number}.eml", bytes(message(body, "Re: Heating")))
    box.close()
    assert "cut the quoted replies from 2 message(s)" in read(source)[1]


def test_all_text_parts_are_read_once():
    mail = message("Before the picture.")
    mail.add_alternative("<p>Before the picture.</p>", "html")
    mail.add_attachment(b"\x89PNG", "image", "png", disposition="inline", filename="a.png")
    mail.add_attachment("<p>After it.</p>", "html", disposition="inline")
    mail.add_attachment("A log.", filename="log.txt")
    mail.add_attachment(message("A forwarded message."))
    assert row_of(mail)["body"] == "Before the picture.\nAfter it.\nA forwarded message."


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("text/plain; format=flowed; delsp=yes", "The radi \nator  \nleaks."),
        ("multipart/mixed; boundary=lost", "The radiator leaks."),
        (
            "multipart/report; boundary=b",
            "--b\n\nThe radiator leaks.\n--b\nContent-Type: message/delivery-status\n\n"
            "Reporting-MTA: dns; example.org\n\nAction: failed\n\n--b--",
        ),
    ],
)
def test_unusual_bodies(kind, body):
    assert row_of(f"Content-Type: {kind}\n\n{body}".encode())["body"] == "The radiator leaks."


CHARSETS = [
    ("gb2312", "gbk", "請退還運費"),
    ("ks_c_5601-1987", "cp949", "뷁 배송"),
    ("windows-874", "cp874", "สวัสดี"),
    ("iso-8859-8-i", "iso8859-8", "תודה"),
    ("ISO-8859-1", "cp1252", "“five” €"),
    ("shift_jis", "cp932", "①配送"),
    ("no-such-charset", "utf-8", "Grüße"),
]


@pytest.mark.parametrize(("charset", "codec", "text"), CHARSETS)
def test_a_charset_means_what_it_means_to_a_browser(charset, codec, text):
    encoded = text.encode(codec)
    subject = f"=?{charset}?B?{base64.b64encode(encoded).decode()}?="
    head = f"Subject: {subject}\nContent-Type: text/plain; charset={charset}\n\n"
    row = row_of(head.encode() + encoded)
    assert (row["subject"], row["body"]) == (text, text)


@pytest.mark.parametrize("line", ["> a\n\n", "From: a\n", "<a ", "2024 ", "\n"])
def test_a_body_of_very_many_lines_is_read(line):
    raw = f"Subject: Heating\n\nCold.\n{line * 200_000}:\n> a".encode()
    assert row_of(raw)["body"].startswith("Cold.")
