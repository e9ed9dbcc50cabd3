"""How wide a table's columns are. Word would work that out only once the table is edited."""

from collections.abc import Sequence

from reportgen.render.word.markup import TWIPS_PER_POINT, Element, classes
from reportgen.render.word.styles import CELL_PADDING, TABLE_POINTS

_LETTER = 0.56 * TABLE_POINTS * TWIPS_PER_POINT  # as wide as a digit
_LONGEST_WORD = 24  # A longer one, such as a hash, may be broken.
_LABEL_SHARES = {"facts": 0.16, "working": 0.31}  # in a table of labels and what they label


def span(cell: Element) -> int:
    stated = cell.get("colspan", "")
    return max(int(stated), 1) if stated.isdecimal() else 1


def widths(rows: Sequence[Sequence[Element]], room: int, kinds: Sequence[str]) -> list[int]:
    """As in a browser: each column gets its longest word, and the rest goes by how much more each could use."""
    count = max(sum(map(span, row)) for row in rows)
    if "figures" in kinds or "sign" in kinds:
        return [room // count] * count
    if count == 2 and (labels := round(room * max(_LABEL_SHARES.get(kind, 0) for kind in ["", *kinds]))):
        return [labels, room - labels]
    least, most = [1] * count, [1] * count
    for row in rows:
        column = 0
        for cell in row:
            if span(cell) == 1:
                text = " ".join("".join(map(str, cell.itertext())).split())
                is_number = cell.tag == "td" and "n" in classes(cell)
                unbroken = len(text) if is_number else min(max(map(len, text.split(" "))), _LONGEST_WORD)
                least[column], most[column] = max(least[column], unbroken), max(most[column], len(text))
            column += span(cell)
    narrow, wide = ([letters * _LETTER + 2 * CELL_PADDING for letters in each] for each in (least, most))
    if sum(narrow) < room < sum(wide):
        share = (room - sum(narrow)) / (sum(wide) - sum(narrow))
        return [round(low + (high - low) * share) for low, high in zip(narrow, wide, strict=True)]
    nearest = wide if sum(wide) <= room else narrow
    return [round(each * room / sum(nearest)) for each in nearest]
