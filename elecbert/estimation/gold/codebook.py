"""The workbook that people fill in: the posts with a drop-down for each, and a sheet that says how to choose."""

from pathlib import Path

import pyarrow as pa

from elecbert.common.files import whole_file
from elecbert.data.classes import SENTIMENT
from elecbert.data.formats.workbook import CODEBOOK_SHEET
from elecbert.data.writing.encoders import EXCEL_CELL_CHARACTERS, check_fits_excel, write_text

CODEBOOK = (
    ("The question", "How does the author feel about the target? With no target, label the post as a whole."),
    ("positive", "Supports, praises or defends the target, or says that they will vote for them."),
    ("negative", "Opposes, blames or mocks the target, or says that they will not vote for them."),
    ("neutral", "News, a question, a view that is evenly mixed, no view that you can tell, or about someone else."),
    ("Several names", "Label only the row's target. An attack on a rival is not in itself praise."),
    ("Sarcasm", "Go by what is meant. Anger on the target's behalf is positive."),
    ("Retweets", "A retweet with nothing added takes the side of the post that it repeats."),
    ("Order", "Work from the top down and skip nothing: passing over hard posts biases the share. Stop when you like."),
    ("Several coders", "Each fills in a copy of this file, without seeing the others' or a model's answers."),
    ("Other columns", "Leave them as they are. They tie each label to its post and its weight."),
)
_WIDTHS = {"id": 22, "target": 14, "text": 90, "label": 12}


def write_for_coders(table: pa.Table, path: Path) -> None:
    import xlsxwriter

    check_fits_excel(table.drop_columns("text"), len(table))
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as draft, draft.open("wb") as file, xlsxwriter.Workbook(file) as workbook:
        as_text = workbook.add_format({"num_format": "@", "valign": "top", "text_wrap": True})
        # Excel shows a long text as #### in a cell of the text format.
        wrapped = workbook.add_format({"valign": "top", "text_wrap": True})
        bold = workbook.add_format({"bold": True, "valign": "top"})

        posts = workbook.add_worksheet("posts")
        posts.freeze_panes(1, 0)
        posts.write_row(0, 0, table.column_names, bold)
        for column, name in enumerate(table.column_names):
            posts.set_column(column, column, _WIDTHS.get(name, 20), as_text if name == "id" else wrapped)
            for row, value in enumerate(table[name].to_pylist(), 1):
                if isinstance(value, int | float):
                    posts.write_number(row, column, value)
                elif value:
                    write_text(posts, row, column, value[:EXCEL_CELL_CHARACTERS])
        label = table.column_names.index("label")
        posts.data_validation(1, label, len(table), label, {"validate": "list", "source": list(SENTIMENT)})

        codebook = workbook.add_worksheet(CODEBOOK_SHEET)
        codebook.set_column(0, 0, 18, bold)
        codebook.set_column(1, 1, 110, wrapped)
        for row, entry in enumerate(CODEBOOK):
            codebook.write_row(row, 0, entry)
