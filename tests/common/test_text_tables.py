from elecbert.common.console import columns


def test_names_go_left_and_numbers_right():
    rows = [["", "share", ""], ["  Smith", "5.0", "thin"], ["", "", ""], ["李明", "95.0", ""]]
    assert columns(rows).split("\n") == ["         share", "  Smith    5.0  thin", "", "李明      95.0"]


def test_users_text_is_never_markup_and_is_never_wrapped_or_cut(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    name = "[red]:smile:[/bold] " + "long " * 200 + "end"
    assert columns([[name, "1"]]) == f"{name}  1"


def test_a_row_is_one_line():
    assert columns([["two\nlines", "1"], ["a\tb", "2"]]) == "two lines  1\na       b  2"
