"""The colours of the page and its plots, each with the one that takes its place on a dark page."""

import re

PAPER, RULE, INK, FAINT, ALARM, GOOD = "#ffffff", "#e4e7eb", "#1f2933", "#7b8794", "#c81e1e", "#009e73"
# Hues that most colour-blind eyes tell apart. A device has its own marker as well.
COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #7b3294 #8c6d31".split()
IN_THE_DARK = {
    PAPER: "#14181d",
    RULE: "#323b45",
    INK: "#e4e7eb",
    FAINT: "#9aa5b1",
    ALARM: "#ff8080",
    "#0072b2": "#3d8bfd",
    "#d55e00": "#f5762b",
    "#009e73": "#1fc99a",
    "#56b4e9": "#9fdcff",
    "#7b3294": "#b57edc",
    "#8c6d31": "#bfa468",
}


def themed(style: str) -> str:
    """The CSS, with colours that follow the reader's preference."""
    return re.sub("|".join(IN_THE_DARK), lambda found: f"light-dark({found[0]},{IN_THE_DARK[found[0]]})", style)
