"""A rich message as plain text. A block of an unknown type still gives up its text."""

from typing import Any

from bot.telegram.api import Json

_HOLDS_TEXT = ("summary", "text", "expression", "alternative_text", "button", "caption", "credit")


def flatten(blocks: list[Json], links: bool) -> str:
    return "\n".join(filter(None, (_block(block, links) for block in blocks)))


def blocks_within(blocks: list[Json]) -> list[Json]:
    found = []
    for block in blocks:
        found += [block, *blocks_within(block.get("blocks", []) + block.get("items", []))]
    return found


def _block(block: Json, links: bool) -> str:
    lines = [_inline(block.get(name), links) for name in _HOLDS_TEXT]
    lines += [" | ".join(_inline(cell, links) for cell in row) for row in block.get("cells", ())]
    lines += [_item(item, links) for item in block.get("items", ())]
    lines += [flatten(block.get(name, []), links) for name in ("blocks", "buttons")]
    if place := block.get("location"):
        lines.append(f"{place['latitude']}, {place['longitude']}")
    if links and block.get("url"):
        lines.append(f"({block['url']})")
    return "\n".join(filter(None, lines))


def _item(item: Json, links: bool) -> str:
    box = ("[x] " if item.get("is_checked") else "[ ] ") if item.get("has_checkbox") else ""
    return f"{item.get('label') or '-'} {box}" + _block(item, links).replace("\n", "\n  ")


def _inline(node: Any, links: bool) -> str:
    if isinstance(node, list):
        return "".join(_inline(each, links) for each in node)
    if not isinstance(node, dict):
        return node if isinstance(node, str) else ""
    text = " ".join(filter(None, (_inline(node.get(name), links) for name in _HOLDS_TEXT)))
    address = node.get("url") or node.get("email_address")
    return f"{text} ({address})" if links and address and address != text else text
