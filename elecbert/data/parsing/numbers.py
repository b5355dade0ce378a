"""Numbers, as people write them."""

import re


def parse_number(value: str, *, whole: bool) -> float:
    """`1,234,567`, `1.234,5` or `51,4 %` as a number.

    `1,234` is a thousand where a `whole` number is expected, and just over one otherwise.
    """
    digits = re.sub(r"[\s'’%]", "", value)
    if re.fullmatch(r"\d+([.,]\d+)?e\+?\d+", digits, re.IGNORECASE):
        return float(digits.replace(",", "."))
    grouped = re.fullmatch(r"([1-9]\d{0,2}([.,])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?", digits)
    if grouped and (whole or grouped[3] or digits.count(grouped[2]) > 1):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    if re.fullmatch(r"\d*[.,]?\d+", digits):
        return float(digits.replace(",", "."))
    raise ValueError(f"{value!r} is not a number of zero or more")
