"""What a teacher calls each kind, its givens and its asks, and a search among those words.

A kind of question is known in code by a short name, as are its givens (its data) and its asks (what it can ask for).
The titles are in each topic's titles.toml, so a list of kinds loads none of their code.
"""

import re
from functools import cache
from importlib.resources import files

import msgspec

from problems.topics import KINDS, TOPICS

_FOLDER = files("templates") / "topics"
CONCEPT_TITLE = "True or false"


class Titles(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One kind's entry in titles.toml. An ask whose name is a plain word needs no title."""

    title: str
    keywords: str = ""  # other words that someone might search for
    givens: dict[str, str] = {}
    asks: dict[str, str] = {}


def in_words(name: str) -> str:
    """Return a name such as "not-centred" as the words "Not centred"."""
    words = name.replace("-", " ").replace("_", " ")
    return words[:1].upper() + words[1:]


@cache
def _topic_titles(folder: str) -> dict[str, Titles]:
    return msgspec.toml.decode((_FOLDER / folder / "titles.toml").read_bytes(), type=dict[str, Titles])


@cache
def shared_given_titles() -> dict[str, str]:
    return msgspec.toml.decode((_FOLDER / "titles.toml").read_bytes(), type=dict[str, dict[str, str]])["givens"]


def titles_of(kind: str) -> Titles:
    """Return a kind's titles. An instructor's own kind has none, and goes by its name."""
    if kind == "concept":  # it is in every topic, so it is in no topic's file
        return Titles(CONCEPT_TITLE)
    listed = _topic_titles(KINDS[kind]) if kind in KINDS else {}
    return listed.get(kind) or Titles(in_words(kind))


def kind_title(kind: str) -> str:
    return titles_of(kind).title


def given_title(kind: str, given: str) -> str:
    return titles_of(kind).givens.get(given) or shared_given_titles().get(given) or in_words(given)


def ask_title(kind: str, ask: str) -> str:
    return titles_of(kind).asks.get(ask) or in_words(ask)


def _words(text: str) -> list[str]:
    """Return the words of a text in lower case, with -ize as -ise and no plural s."""
    return [word.removesuffix("s") or word for word in re.findall(r"[^\W_]+", text.lower().replace("iz", "is"))]


def _mentions(text: str, query: str) -> bool:
    """Return whether each word of the query starts at a word of the text. Spaces and hyphens do not count."""
    words = _words(text)
    tails = ["".join(words[start:]) for start in range(len(words))]
    return all(any(tail.startswith("".join(_words(term))) for tail in tails) for term in query.split())


def kinds_matching(query: str) -> list[str]:
    """Return the built-in kinds that a search finds, with those that have it in their title first."""
    if not _words(query):
        return []
    by_title, by_keyword = [], []
    for topic in TOPICS.values():
        for kind in topic.kinds.split():
            titles = titles_of(kind)
            if _mentions(f"{titles.title} {kind}", query):
                by_title.append(kind)
            elif _mentions(" ".join([titles.title, titles.keywords, topic.title, *titles.asks.values()]), query):
                by_keyword.append(kind)
    # Among those, a match in the title's first word comes first.
    return sorted(by_title, key=lambda kind: not _mentions(kind_title(kind).split()[0], query)) + by_keyword
