"""A table of scores in LaTeX and in Markdown. Names stay text in both."""

import re
from typing import NamedTuple

from subspan._table import printable, shown


class Cell(NamedTuple):
    """A score's mean, and its standard deviation if it has one, both already rounded."""

    numbers: list[str]
    is_best: bool


class Scores(NamedTuple):
    """The headings, and each method's cells. A cell without numbers is a failure."""

    headings: list[str]
    rows: dict[str, list[Cell]]


# pdfLaTeX has no Greek letters in text, and these signs only in maths.
_SYMBOLS = re.findall(
    r"(\S)(\S+)",
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi "
    "ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma "
    "ΦPhi ΨPsi ΩOmega ℓell ≤leq ≥geq ≈approx ∞infty",
)
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After the end of a row, [ and * would be read as its options.
    | {character: "{" + character + "}" for character in "[*"}
    | {character: f"$\\{command}$" for character, command in _SYMBOLS}
    | {digit: f"$_{value}$" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
        "−": "$-$",
    }
)


def latex(scores: Scores) -> str:
    """A tabular that needs no package."""

    def text(name: str) -> str:
        return re.sub(r"([-,])(?=\1)", r"\1{}", printable(shown(name)).translate(_LATEX))

    def number(cell: Cell) -> str:
        found = r" $\pm$ ".join(cell.numbers).replace("-", "$-$") or "--"
        return rf"\textbf{{{found}}}" if cell.is_best else found

    lines = [[*map(text, scores.headings)]]
    lines += [[text(name), *map(number, cells)] for name, cells in scores.rows.items()]
    head, *body = (" & ".join(line) + r" \\" for line in lines)
    begin = rf"\begin{{tabular}}{{l{'r' * (len(scores.headings) - 1)}}}"
    return "\n".join([begin, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""])


def markdown(scores: Scores) -> str:
    """A table as GitHub and Jupyter read it."""

    def text(name: str) -> str:
        # Renderers disagree on a backslash before a bar, and all of them read a numeric entity.
        return re.sub(
            r"[\\`*_\[\]<>|&~^$:@]|(?<=www)\.",
            lambda found: f"&#{ord(found[0])};" if found[0] in "|\\" else "\\" + found[0],
            printable(shown(name)),
        )

    def number(cell: Cell) -> str:
        found = " ± ".join(cell.numbers) or "–"
        return f"**{found}**" if cell.is_best else found

    lines = [[*map(text, scores.headings)], ["---", *["---:"] * (len(scores.headings) - 1)]]
    lines += [[text(name), *map(number, cells)] for name, cells in scores.rows.items()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
