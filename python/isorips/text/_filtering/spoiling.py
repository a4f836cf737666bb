"""Bad pairs made from good ones, in each of the ways in which a crawl goes wrong."""

from collections.abc import Callable
from random import Random

_LONGEST_SPACED = 14  # letters between spaces, as a mean; a text with more is unspaced

# From a sentence, its translation, and another sentence of its language, to a wrong sentence.
Spoiler = Callable[[str, str, str, Random], str]


def _units(text: str) -> tuple[list[str], str]:
    """A text's words, or for want of spaces its letters two by two, and what joins them."""
    words = text.split()
    if len(text) > _LONGEST_SPACED * len(words) and not text.isascii():
        return [text[i : i + 2] for i in range(0, len(text), 2)], ""
    return words, " "


def _misaligned(own: str, partner: str, other: str, random: Random) -> str:
    return other


def _altered(own: str, partner: str, other: str, random: Random) -> str:
    """One template with other names, numbers or words."""
    (words, space), donors = _units(own), _units(other)[0]

    def salience(word: str) -> float:
        shared = len(word) > 2 and word in partner
        marked = 2 * any(map(str.isdigit, word)) + word[0].isupper() + shared
        return (1 + marked) * min(len(word), 6) * random.random()

    count = 1 + int(len(words) * random.uniform(0.1, 0.4))
    places = sorted(range(len(words)), key=lambda i: -salience(words[i]))[:count]
    donors.sort(key=salience, reverse=True)
    for place, donor in zip(places, donors, strict=False):
        number = any(map(str.isdigit, words[place]))
        words[place] = str(random.randrange(10_000)) if number else donor
    return space.join(words)


def _incomplete(own: str, partner: str, other: str, random: Random) -> str:
    """Cut short, or run on."""
    words, space = _units(own)
    at_end = random.random() < 0.8
    if len(words) < 2 or random.random() < 0.5:
        return f"{own} {other}" if at_end else f"{other} {own}"
    count = max(int(len(words) * random.uniform(0.3, 0.7)), 1)
    return space.join(words[:count] if at_end else words[-count:])


def _untranslated(own: str, partner: str, other: str, random: Random) -> str:
    return _mixed(partner, own, random.uniform(0, 0.3) * random.randrange(2))


def _foreign(own: str, partner: str, other: str, random: Random) -> str:
    """No third language is at hand. The other side's, in part, is as unusual as a related one."""
    return _mixed(partner, own, random.uniform(0, 0.5))


def _mixed(text: str, opening: str, share: float) -> str:
    """A text in which a share of the words gives way to the first ones of another."""
    words, space = _units(text)
    count = int(len(words) * share)
    return space.join(_units(opening)[0][:count] + words[count:])


def _shuffled(own: str, partner: str, other: str, random: Random) -> str:
    words, space = _units(own)
    random.shuffle(words)
    return space.join(words)


SPOILERS: dict[str, Spoiler] = {
    "misaligned": _misaligned,
    "altered": _altered,
    "incomplete": _incomplete,
    "untranslated": _untranslated,
    "shuffled": _shuffled,
    "language": _foreign,
}


def spoil(
    sources: list[str], targets: list[str], spoiler: Spoiler, random: Random
) -> tuple[list[str], list[str], list[int]]:
    """The pairs that change when one side is spoilt, and the number of each among those given.

    The other sentence is the next one, or one of the same length.
    """
    sides, count = (sources, targets), len(sources)
    orders = [sorted(range(count), key=lambda i: len(side[i])) for side in sides]
    as_long = [dict(zip(order, [*order[1:], order[-2]], strict=True)) for order in orders]
    spoilt: tuple[list[str], list[str]] = [], []
    origins = []
    for i in range(count):
        side = random.randrange(2)
        own, partner = sides[side][i], sides[1 - side][i]
        other = sides[side][as_long[side][i] if random.random() < 0.5 else (i + 1) % count]
        if (wrong := spoiler(own, partner, other, random)).split() != own.split():
            spoilt[side].append(wrong)
            spoilt[1 - side].append(partner)
            origins.append(i)
    return *spoilt, origins
