"""The forms of a Russian word that Postgres's stemmer does not join."""

import re

_CONSONANT = "[бвгджзклмнпрстфхцчшщ]"
_ENDING = "(?:[аеиоуыюя]|[ое][вйм]|[ая](?:м|ми|х))"
_WITH_VOWEL = re.compile(f"(.{{2,}})(?:(?<={_CONSONANT})[оеё]|(?<=[аеоу])([её]))([клмнц])")
_WITHOUT = re.compile(f"(.+{_CONSONANT}|.+(?=й))[ьй]?([клмнц]){_ENDING}")


def other_stems(word: str) -> list[str]:
    """A vowel comes and goes before the last consonant, as in «ошибок» and «ошибка».

    Some guesses are no words, and so match nothing.
    """
    word = word.lower()
    if found := _WITH_VOWEL.fullmatch(word):
        return [f"{found[1]}{sign}{found[3]}" for sign in (["й"] if found[2] else ["", "ь"])]
    if found := _WITHOUT.fullmatch(word):
        return [f"{found[1]}{vowel}{found[2]}" for vowel in "ое"]
    return []
