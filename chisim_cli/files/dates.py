"""Reading dates as people write them, and naming each one's day, week, month or year."""

import re
import warnings
from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from dateutil import parser

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import cell_text

PERIODS = {"day": "%m-%d", "week": "W%V", "month": "%m", "year": ""}  # what follows the year
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_WEEKDAY_OR_TIME = r"[^\W\d]++\.?,? ?|\d\d?(?::\d\d){1,2},? ?"
_THREE_NUMBERS = re.compile(
    rf"(?:{_WEEKDAY_OR_TIME})*+"
    r"(\d{1,4}) ?([./-]) ?(\d{1,2}) ?\2 ?(\d{1,4})\.?(?:[ T,_(].*)?"
)
_NUMBERS_AND_TIME = re.compile(r"(.{0,12}?\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})[ T,_]")
_YEAR_AND_MONTH = re.compile(r"(?P<y>\d{4})[./-](?P<m>\d\d?)|(?P<m2>\d\d?)[./-](?P<y2>\d{4})")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월](?: ?(\d\d?) ?[日일].*)?")
_UNIX_TIME = re.compile(r"(\d{9,10})(\d{3})?(\.\d+)?")  # in seconds or milliseconds
_DAY_NUMBER = re.compile(r"([1-6]\d{4})([.,]\d+)?")  # a spreadsheet's date that lost its format
# Such as 2024030512: a day, an hour, and perhaps minutes and seconds. It may also be a Unix time.
_COMPACT = re.compile(
    r"((?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))"
    r"[ _-]?(?:[01]\d|2[0-4])(?:[0-5]\d){0,2}(?:\d{3})?(?:\.\d+)?Z?"
)
_ISO_8601 = re.compile(r"(\d{8}|\d{4}-?W\d\d(?P<weekday>-?\d)?|\d{4}-\d{3})(?:[T ].+)?")
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_WORD_AND_YEAR = re.compile(r"[^\W\d].*\d\d|\d{4}.*[^\W\d]")
_YEAR_AND_TIME = re.compile(r"(.*\d{4})\D{1,6}\d\d?:\d\d")
_LONGEST = 80  # characters; a longer cell is no date
_YEAR = re.compile(r"(?<!\d)\d{4}(?=(?:\d{4})?(?!\d))")  # alone, or at the start of 25670105
# Thailand counts years in the Buddhist era. These are its years for 1900 to 2099.
_BUDDHIST_YEARS = range(2443, 2643)
_BUDDHIST_ERA = 543  # years before the common era


class When(NamedTuple):
    """A date as it was read."""

    day: date
    finest: str = "day"  # the shortest period that it names: "March 2024" names no day


def periods_of(cells: Collection[Any], per: str, order: str | None) -> dict[Any, str]:
    """Return each cell's period, such as 2024-03. All must have their numbers in the same order."""
    english = _with_english_months(cells)
    periods = _periods_of(list(english.values()), per, order)
    return {cell: periods[own] for cell, own in english.items()}


def _with_english_months(cells: Collection[Any]) -> dict[Any, Any]:
    """Map each cell to itself, or to its translation if it names a month in another language."""
    texts = {cell: cell_text(cell) for cell in cells if _may_be_foreign(cell)}
    if not texts:
        return {cell: cell for cell in cells}
    from chisim_cli.files.month_names import in_english  # whose names take a second to load

    translated = in_english(set(texts.values()))
    return {cell: translated.get(texts.get(cell, ""), cell) for cell in cells}


def _may_be_foreign(cell: Any) -> bool:
    is_like_a_date = isinstance(cell, str) and len(cell) <= _LONGEST and _WORD_AND_YEAR.search(cell)
    return bool(is_like_a_date) and not any(_read(cell, order) for order in ORDERS)


def _periods_of(cells: Collection[Any], per: str, order: str | None) -> dict[Any, str]:
    """Read the cells in each order that is possible, and refuse them if the readings differ."""
    _require_one_kind_of_number(cells)
    readings = {}
    problems = []
    for candidate in [order] if order else _possible_orders(cells):
        try:
            readings[candidate] = {cell: _period(cell, per, candidate) for cell in cells}
        except ChisimError as error:
            problems.append(str(error))
    if not readings:
        raise ChisimError(_unreadable(problems))
    first, *others = readings.values()
    for cell in cells:
        if any(other[cell] != first[cell] for other in others):
            meanings = " or ".join(dict.fromkeys(x[cell] for x in readings.values()))
            raise ChisimError(
                f"the date {cell_text(cell)!r} is ambiguous: it could be in {meanings}. Give"
                f" --date-order {' or '.join(f'{x} ({ORDERS[x]})' for x in readings)}"
            )
    return first


def day_part(cell: Any, order: str | None) -> Any:
    """Return a cell that names the same day without a time, or else the cell as it is."""
    if isinstance(cell, datetime):
        return cell.date()
    if found := _NUMBERS_AND_TIME.match(str(cell)) or _YEAR_AND_TIME.match(str(cell)):
        return found[1]  # which may yet be read in any order or language
    if _THREE_NUMBERS.fullmatch(cell_text(cell)) and not order:
        return cell  # only the other dates can show its order
    when = _read(cell, order or "dmy")
    return when.day if when and when.finest == "day" else cell


def first_day(period: str, per: str) -> date:
    """Return the first day of a period as `periods_of` names it."""
    return date.fromisoformat(
        period + {"day": "", "week": "-1", "month": "-01", "year": "-01-01"}[per]
    )


def are_days(cells: Collection[Any]) -> bool:
    """Tell whether every cell names a day, in some order. A bare number could be anything."""

    def names_a_day(cell: Any) -> bool:
        found = (_read(cell, order) for order in ORDERS)
        is_number = cell_text(cell).replace(".", "", 1).isdecimal()
        return not is_number and any(when and when.finest == "day" for when in found)

    may_be_days = all(names_a_day(cell) or _may_be_foreign(cell) for cell in cells)
    return (
        bool(cells) and may_be_days and all(map(names_a_day, _with_english_months(cells).values()))
    )


def _require_one_kind_of_number(cells: Collection[Any]) -> None:
    """Refuse a mistyped compact time, which would pass for a Unix time of the 2030s."""
    texts = [cell_text(cell) for cell in cells]
    compact = next(filter(_COMPACT.fullmatch, texts), None)
    for text in texts if compact else ():
        if _UNIX_TIME.fullmatch(text) and not _COMPACT.fullmatch(text):
            raise ChisimError(
                f"{compact!r} reads as year, month, day and hour, but {text!r} only as a Unix"
                " time: write the dates as 2024-03-31"
            )


def _possible_orders(cells: Collection[Any]) -> list[str]:
    """Return the keys of ORDERS in which dates such as 01/02/03 among the cells may be meant."""
    found = [x for cell in cells if (x := _THREE_NUMBERS.fullmatch(cell_text(cell)))]
    unsettled = [x for x in found if len(x[1]) < 3]
    if not unsettled:
        return ["dmy"]  # any would do
    # A year of two digits comes first only between hyphens.
    may_be_year_first = all(x[2] == "-" and len(x[4]) < 3 for x in unsettled)
    return ["dmy", "mdy", "ymd"] if may_be_year_first else ["dmy", "mdy"]


def _unreadable(problems: list[str]) -> str:
    """Return one message for the errors that the different orders gave."""
    if len(set(problems)) == 1:
        return problems[0]
    return f"the dates mix day first and month first: {'; and '.join(problems[:2])}"


def _period(cell: Any, per: str, order: str) -> str:
    """Return the name of the period that a cell's date lies in, such as 2024-W13."""
    when = _read(cell, order)
    shown = repr(cell_text(cell)[:40])
    if when is None:
        is_valid_otherwise = any(_read(cell, other) for other in ORDERS)
        how = f" with the {ORDERS[order]}" if is_valid_otherwise else ", such as 2024-03-31"
        raise ChisimError(f"{shown} is not a date{how}")
    spans_periods = when.finest == "week" and per != "week"  # a week may be in two months
    if spans_periods or list(PERIODS).index(per) < list(PERIODS).index(when.finest):
        raise ChisimError(f"{shown} names no {per}: give --per {when.finest}")
    year = when.day.isocalendar().year if per == "week" else when.day.year
    return f"{year:04}-{when.day.strftime(PERIODS[per])}".removesuffix("-")


def _read(cell: Any, order: str) -> When | None:
    """Read the day as it is written, without its time and zone. Return None if there is none."""
    if isinstance(cell, date) and cell.year not in _BUDDHIST_YEARS:
        return When(cell)
    text = _YEAR.sub(_in_common_era, cell_text(cell))
    try:
        return _parse(text, order) if len(text) <= _LONGEST else None
    except (ValueError, OverflowError):
        return None


def _in_common_era(year: re.Match[str]) -> str:
    return str(int(year[0]) - _BUDDHIST_ERA) if int(year[0]) in _BUDDHIST_YEARS else year[0]


def _parse(text: str, order: str) -> When | None:
    """Read a date by the first pattern that it fits. An impossible one raises a ValueError."""
    if found := _THREE_NUMBERS.fullmatch(text):
        order = "ymd" if len(found[1]) > 2 else order
        parts = dict(zip(order, found.group(1, 3, 4), strict=True))
        return When(date(_full_year(parts["y"]), int(parts["m"]), int(parts["d"])))
    if found := _YEAR_AND_MONTH.fullmatch(text):
        year, month = found["y"] or found["y2"], found["m"] or found["m2"]
        return When(date(int(year), int(month), 1), "month")
    if found := _EAST_ASIAN.fullmatch(text):
        day = date(int(found[1]), int(found[2]), int(found[3] or 1))
        return When(day, "day" if found[3] else "month")
    if found := re.fullmatch(r"(\d{4})(\.0)?", text):
        return When(date(int(found[1]), 1, 1), "year")
    if found := _DAY_NUMBER.fullmatch(text):
        return When(date(1899, 12, 30) + timedelta(int(found[1])))
    if found := _COMPACT.fullmatch(text):
        return When(date.fromisoformat(found[1]))
    if found := _UNIX_TIME.fullmatch(text):
        return When(datetime.fromtimestamp(int(found[1]), UTC).date())
    if found := _ISO_8601.fullmatch(text):
        is_a_week = "W" in found[1] and not found["weekday"]
        return When(parser.isoparse(found[1]).date(), "week" if is_a_week else "day")
    return _with_month_name(text, order) if _MONTH_NAME.search(text) else None


def _with_month_name(text: str, order: str) -> When | None:
    """Read a date that names its month in English."""
    # dateutil fills in what is missing from a default, so two defaults show what that was.
    with warnings.catch_warnings(action="ignore"):  # about a time zone's name
        one, other = (
            parser.parse(text, default=default, ignoretz=True, yearfirst=order == "ymd").date()
            for default in (datetime(2001, 1, 1), datetime(2002, 2, 2))
        )
    if (one.year, one.month) != (other.year, other.month):
        return None
    if str(one.year) not in text:
        one = one.replace(year=_full_year(f"{one:%y}"))
    return When(one, "day" if one.day == other.day else "month")


def _full_year(digits: str) -> int:
    """Complete a year of two digits. Archives are of the past, so it is next year at most."""
    if len(digits) == 4:
        return int(digits)
    latest = date.today().year + 1
    return latest - (latest - datetime.strptime(digits, "%y").year) % 100
