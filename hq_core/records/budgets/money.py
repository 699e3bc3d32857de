"""Dollars as people write and read them. Money is never a float."""

import re
from decimal import ROUND_HALF_UP, Decimal

from hq_core.base.errors import Refused
from hq_core.base.limits import MOST_USD
from hq_core.base.plain_text import one_line

ZERO = Decimal(0)
CENT = Decimal("0.01")

_AMOUNT = re.compile(
    r"\$?\s*(?P<number>[0-9]+\.?[0-9]{0,9}|\.[0-9]{1,9}"
    r"|(?P<grouped>[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]{1,9})?)|[0-9]+,[0-9]{1,2})\s*(\$|usd)?",
    re.IGNORECASE,
)


def parse_usd(text: str, what: str) -> Decimal:
    """`5`, `$5`, `5.00` and `5,00` are the same. `what` names the value in a refusal."""
    shown = one_line(text, 40)
    if re.match(r"\s*\$?\s*[-−]", text):
        raise Refused(f"{what} cannot be negative ({shown}): give dollars, such as 5 or 0.50.")
    if not (amount := _AMOUNT.fullmatch(text.strip())):
        # A shell turns an unquoted $5 into nothing.
        hint = "" if shown else " In a shell, leave out the $."
        raise Refused(f"{what} must be dollars, such as 5 or 0.50, and not {shown!r}.{hint}")
    usd = Decimal(amount["number"].replace(",", "" if amount["grouped"] else "."))
    if usd > MOST_USD:
        raise Refused(f"{what} is too large ({shown}): the most is {dollars(MOST_USD)}.")
    return usd


def dollars(usd: Decimal) -> str:
    """Formats an amount so that no sum above zero shows as zero."""
    if 0 < usd < CENT / 2:
        return "<$0.01"
    return f"${usd.quantize(CENT, ROUND_HALF_UP):,}"
