import pytest

from elecbert.data.parsing.dates import date_order, iso_time
from elecbert.data.parsing.numbers import parse_number


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("Tue Nov 03 20:19:24 +0000 2020", "2020-11-03T20:19:24Z"),
        ("Tue, 03 Nov 2020 20:19:24 GMT", "2020-11-03T20:19:24Z"),
        ("2020-11-03 23:30:00 -05:00", "2020-11-04T04:30:00Z"),
        ("2020-11-03 12:00 GMT+1", "2020-11-03T11:00:00Z"),
        ("Nov 3, 2020 8:05 PM EST", "2020-11-04T01:05:00Z"),
        ("3 November 2020 12:10 a.m.", "2020-11-03T00:10:00"),
        ("November 3rd, 2020", "2020-11-03"),
        ("2020/11/03", "2020-11-03"),
        ("20201103", "2020-11-03"),
        ("3.11.2020", "2020-11-03"),
        ("03-Nov-20", "2020-11-03"),
        ("1604434764", "2020-11-03T20:19:24Z"),
        ("1604434764000", "2020-11-03T20:19:24Z"),
        ("44138.5", "2020-11-03T12:00:00"),
        ("1604434764000000", "2020-11-03T20:19:24Z"),
        ("20201103201924", "2020-11-03T20:19:24"),
        ("Nov 3 2020 12:15:30.000 PM", "2020-11-03T12:15:30"),
        ("3/11/2020 PM 10:25:51", "2020-11-03T22:25:51"),
        ("2020-11-20 14.30.00", "2020-11-20T14:30:00"),
        ("03.11.2020 14.30", "2020-11-03T14:30:00"),
        ("3 novembre 2020 à 14h30", "2020-11-03T14:30:00"),
        ("2020-11-03 23:30:00 CET", "2020-11-03T22:30:00Z"),
        ("04.11.2020 00:30 MEZ", "2020-11-03T23:30:00Z"),
        ("2020-11-04 06:30:00 WIB", "2020-11-03T23:30:00Z"),
        ("2020-11-04 05:00:00 IST", "2020-11-03T23:30:00Z"),
        ("Tue Nov 03 2020 20:19:24 GMT+0100 (Central European Standard Time)", "2020-11-03T19:19:24Z"),
        ("2020-11-03 20:19:24 SE Asia Standard Time", "2020-11-03T20:19:24"),
        ("3 de noviembre de 2020", "2020-11-03"),
        ("2020年11月3日", "2020-11-03"),
        ("2 days ago", None),
        ("November 2020", None),
        ("10:30", None),
        ("0001-01-01 00:00:00 +0100", None),
        ("31/02/2020", None),
    ],
)
def test_dates(written, iso):
    assert iso_time(written, "dmy") == iso


def test_the_order_of_day_and_month():
    assert date_order(["01/02/2020", "01/13/2020 9:00"]) == "mdy"
    with pytest.raises(ValueError, match="day or the month"):
        date_order(["01/02/2020", "02/02/2020"])
    with pytest.raises(ValueError, match="has the day first"):
        date_order(["13/01/2020", "01/13/2020"])


@pytest.mark.parametrize(
    ("written", "whole", "number"),
    [
        *((written, True, 1234567) for written in ("1,234,567", "1.234.567", "1\xa0234 567", "1'234'567", "12,34,567")),
        ("1,234", True, 1234),
        ("1,234", False, 1.234),
        ("1.234,5", False, 1234.5),
        ("1234567.0", True, 1234567),
        ("0.514", True, 0.514),
        ("51,4 %", False, 51.4),
        ("8.13E+07", True, 81_300_000),
    ],
)
def test_numbers(written, whole, number):
    assert parse_number(written, whole=whole) == number


@pytest.mark.parametrize("written", ["", "-5", "nan", "inf", "1,23,4", "12 votes"])
def test_what_is_no_figure(written):
    with pytest.raises(ValueError, match="not a number"):
        parse_number(written, whole=True)
