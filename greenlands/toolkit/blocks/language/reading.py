"""From a clause to an instruction.

Each phrase that is understood is struck out. If a word that matters is left, the clause is not
understood: a question costs less than building the wrong thing.
"""

import dataclasses
import re

from greenlands.toolkit.blocks.language.instructions import (
    DIRECTIONS,
    DOWN,
    STILL,
    UP,
    Build,
    Clear,
    End,
    FromEdge,
    Incomplete,
    Instruction,
    Position,
    Selection,
    Shift,
    Square,
    Step,
    Unclear,
    Undo,
    Walk,
    moved,
)
from greenlands.toolkit.blocks.language.wording import COMPASS, DIRECTION, VERB
from greenlands.world.blocks import materials

EXAMPLE = '"put a red block on top of the blue one" or "build a tower of three green blocks"'

_SMALL_TALK_WORDS = (
    "hi hello hey there ok okay yes yeah yep no nope not quite good great nice perfect well job "
    "work thanks thank you cool awesome excellent sorry oops hmm please now next so first also "
    "actually almost thats looks very and done ready are we correct wrong"
)
_FILLER_WORDS = (
    "a the of in on at to from with into by block blocks more just directly exactly immediately "
    "starting start beginning is that for me out made using use same colour color instead again "
    "straight side it should be too as one"
)
_SMALL_TALK = frozenset(_SMALL_TALK_WORDS.split())
# "Not on top" must not pass for "on top".
_FILLER = (frozenset(_FILLER_WORDS.split()) | _SMALL_TALK) - {"no", "not"}

_NUMBER = r"(\d{1,9})"
_MATERIAL = r"@(\d+)"
_EXTREMES = DIRECTIONS | {"middle": STILL, "bottom": DOWN, "lowest": DOWN}
_EXTREMES |= dict.fromkeys(("top", "highest", "tallest", "upper"), UP)
_RECENT = ("last", "previous", "new", "that", "this", "those", "these", "it", "them")
_GROUPS = {"tower": "tower", "column": "tower", "row": "row", "wall": "structure"}
_GROUPS["structure"] = "structure"
_QUALITY = rf"(?:{'|'.join(_EXTREMES)}|last|previous|new|existing|@\d+|\d{{1,9}})"
_NOUN = rf"(?:block|end|{'|'.join(_GROUPS)})s?"
_ARTICLE = r"(?:(?:all|each|both)(?: of)? the|the|that|this|those|these|each|every|all|both|your)"
_NAMED = rf"{_ARTICLE} (?:(?:{_QUALITY} )*{_NOUN}|(?:{_QUALITY} )*@\d+|top|bottom)(?: new)?"
_WHOLE = rf"(?:{_NAMED}|(?:(?:all|each|both) of )?them(?: all)?|it|everything|(?:that|this)$)"
_SELECTION = rf"(?:({_NAMED}|the middle) (?:of|from) )?({_WHOLE})"


class _Clause:
    """The words that have not been understood yet."""

    def __init__(self, text: str) -> None:
        self.text = text

    def take(self, pattern: str) -> re.Match[str] | None:
        found = re.search(rf"(?<!\S)(?:{pattern})(?!\S)", self.text)
        if found:
            self.text = " ".join(f"{self.text[: found.start()]} {self.text[found.end() :]}".split())
        return found

    def number(self, *patterns: str) -> int | None:
        for pattern in patterns:
            if found := self.take(pattern):
                return int(found[1])
        return None

    def selection(self) -> Selection | None:
        found = self.take(_SELECTION)
        if found is None:
            return None
        whole = _selection(found[2])
        return dataclasses.replace(_selection(found[1]), part_of=whole) if found[1] else whole

    def finish(self) -> None:
        if left := [word for word in self.text.split() if word not in _FILLER]:
            words = " ".join(_as_typed(word) for word in left[:6])[:80]
            raise Unclear(f'I did not understand "{words}". Could you say it like {EXAMPLE}?')


def read(text: str) -> Instruction | None:
    """None for small talk. Raises Unclear."""
    clause = _Clause(text)
    if ending := clause.take(r"(?:end|finish|stop) the game(?: as a (success|failure))?"):
        clause.finish()
        return End(success=ending[1] != "failure")
    if is_small_talk(text):
        return None
    verb = clause.take(VERB)
    instruction: Instruction
    match verb[0] if verb else "put":
        case "remove":
            instruction = _clear(clause)
        case "replace":
            instruction = _replace(clause)
        case "move":
            selection = clause.selection() or Selection(recent=True)
            instruction = Shift(selection, _position(clause, _squares(clause)))
        case "go":
            instruction = Walk(_position(clause, _squares(clause)))
        case "undo":
            clause.take("(?:the |your )?last(?: square| move)?|this")
            instruction = Undo()
        case _:
            instruction = _build(clause, has_verb=verb is not None)
    clause.finish()
    return instruction


def is_small_talk(text: str) -> bool:
    return set(text.split()) <= _SMALL_TALK | {"that", "is", "it"}


def has_verb(text: str) -> bool:
    return _Clause(text).take(VERB) is not None


def read_choice(text: str) -> tuple[Selection, Position]:
    """An answer to "which one?", such as "the top one" or "the one in the middle"."""
    if re.fullmatch("(?:both|all|each)(?: of them| block)?", text):
        return Selection(several=True), Position()
    clause = _Clause(text if text.startswith("the ") else f"the {text}")
    if re.fullmatch(rf"the {_QUALITY}", clause.text):
        clause.text += " block"
    choice = _clear(clause)
    clause.finish()
    return choice.selection, choice.position


def _selection(phrase: str) -> Selection:
    words = phrase.split()
    nouns = [word.removesuffix("s") for word in words]
    material = next((int(word[1:]) for word in words if word.startswith("@")), None)
    count = next((int(word) for word in words if word.isdigit()), None)
    each = bool({"each", "every"} & set(words))
    plural = any(re.fullmatch(_NOUN, word) and word.endswith("s") for word in words)
    several = each or plural or bool({"all", "both", "them", "everything"} & set(words))
    noun = next((_GROUPS[noun] for noun in nouns if noun in _GROUPS), "block")
    return Selection(
        material=material,
        noun="structure" if words in (["it"], ["that"], ["this"]) else noun,
        several=several,
        each=each,
        count=count,
        recent=any(word in _RECENT for word in words),
        furthest=next((_EXTREMES[word] for word in words if word in _EXTREMES), None),
    )


def _clear(clause: _Clause) -> Clear:
    squares = _squares(clause)
    heading = _heading(clause)
    clause.take("in a row")
    if counted := re.match(rf"(?:\w+ )*?(?=(?:{_NUMBER}|a) (?:@|blocks?\b)|@)", clause.text):
        # "Remove 2 red blocks" and "remove red" name blocks without saying "the".
        before, rest = counted[0], clause.text[counted.end() :]
        if not re.search(rf"\b(?:{_ARTICLE}|it|them)\b", before):
            clause.text = f"{before}the {rest.removeprefix('a ')}"
    named = clause.selection()
    selection = named or Selection()
    if clause.take(r"(?:up|from the top)$"):
        selection = dataclasses.replace(selection, furthest=UP)
    elif side := clause.take(rf"(?:on|to|in|at) the ({COMPASS}|bottom)$"):
        selection = dataclasses.replace(selection, furthest=_EXTREMES[side[1]])
    position = _position(clause, squares)
    if selection == Selection() and named is None and position == Position():
        clause.finish()
        raise Unclear("Which blocks do you mean? Could you say it again with them?")
    return Clear(selection, position, heading)


def _replace(clause: _Clause) -> Clear:
    material = clause.number(rf"(?:(?:with|to|for|into|by) )?(?:a )?{_MATERIAL}(?: blocks?)?$")
    if material is None:
        raise Incomplete("Which colour should I change it to?")
    return dataclasses.replace(_clear(clause), replacement=material)


def _build(clause: _Clause, *, has_verb: bool) -> Build:
    if has_verb:
        # "Put the red block on the blue one" asks for a new red block.
        clause.text = re.sub(r"^the (?=@\d+ block\b)", "a ", clause.text)
    # "Red on blue" leaves out the articles.
    clause.text = re.sub(
        r"(@\d+ (?:\S+ )*?(?:of|on|up|down|beside)) (?=@)", r"\1 the ", clause.text
    )
    squares = _squares(clause)
    heading = _heading(clause)
    clause.text = re.sub(rf"\bon (?={_WHOLE}(?!\S))", "up of ", clause.text)
    anchors = _anchors(clause)
    build = _shape(clause, heading)
    if squares and not re.search(rf"\b(?:{DIRECTION}) (?:of|from)\b", clause.text) and not anchors:
        # "A row from the corner to the east" gives a heading, not a distance.
        side = clause.take(rf"to the ({COMPASS})")
        build = dataclasses.replace(build, heading=DIRECTIONS[side[1]]) if side else build
    return dataclasses.replace(build, position=_position(clause, squares, anchors))


def _shape(clause: _Clause, heading: Step | None) -> Build:
    size = clause.take(rf"{_NUMBER} by {_NUMBER}(?: by {_NUMBER})?")
    height = clause.number(rf"{_NUMBER} (?:blocks? )?(?:high|tall)", rf"height (?:of )?{_NUMBER}")
    length = clause.number(rf"{_NUMBER} (?:blocks? )?(?:long|wide)", rf"length (?:of )?{_NUMBER}")
    count = clause.number(
        rf"{_NUMBER}(?= (?:more )?@)",
        rf"(?:(?<=tower )|(?<=column )|(?<=row )|(?<=wall ))of {_NUMBER}",
        rf"{_NUMBER} blocks?(?= (?:@\d+ )?(?:tower|column|row))",
        rf"(?:^|(?<=^upright )|(?<=^now )|(?<=^please )){_NUMBER}(?!.*@.*\bblock\b)",
    )
    named = clause.take(r"tower|column|row|wall|platform|rectangle|(?<!\b\d )square")
    shape = named[0] if named else "blocks"
    upright = clause.take("upright") is not None
    build = Build(clause.number(_MATERIAL), Position(), heading=heading)
    if size and (shape == "wall" or upright):
        return dataclasses.replace(build, shape="wall", length=int(size[1]), height=int(size[2]))
    if size:
        across = {"length": int(size[1]), "depth": int(size[2])}
        return dataclasses.replace(build, shape="slab", height=int(size[3] or 1), **across)
    if shape in ("platform", "rectangle", "square"):
        raise Incomplete(f'How big should the {shape} be? For example, "3 by 3".')
    if shape == "wall" or (height and length):
        if height is None:
            raise Incomplete('How high should the wall be? For example, "2 high".')
        return dataclasses.replace(build, shape="wall", length=length or count, height=height)
    if shape in ("tower", "column") or upright or height:
        count = height or count or (1 if shape == "blocks" else None)
        return dataclasses.replace(build, shape="tower", length=count, heading=heading or UP)
    if shape == "row" or length:
        return dataclasses.replace(build, shape="row", length=length or count)
    if count is None and re.search(r"(?<!\d )\bblocks\b", clause.text):
        return build
    return dataclasses.replace(build, length=1 if count is None else count)


def _heading(clause: _Clause) -> Step | None:
    found = clause.take(rf"going (?:to )?(?:the )?({DIRECTION})")
    return DIRECTIONS[found[1]] if found else None


def _squares(clause: _Clause) -> tuple[Square, ...]:
    if clause.take(r"(?:each|every|all|all 4|the 4|(?:each|all) of the(?: 4)?) corners?"):
        sides = (FromEdge(-1), FromEdge(1))
        return tuple(Square(x, z) for x in sides for z in sides)
    diagonal = "((?:north|south)(?:east|west))"
    if corner := clause.take(rf"(?:the )?{diagonal} corner|in the {diagonal}$"):
        clause.take("corner")
        return (_corner(corner[1] or corner[2]),)
    if clause.take("corners?"):
        if not (answer := clause.take(rf"(?:the )?{diagonal}(?: block)?")):
            raise Incomplete("Which corner: north-east, north-west, south-east or south-west?")
        return (_corner(answer[1]),)
    lines: dict[str, FromEdge] = {}
    edge = r"(?:the )?(north|south|east|west)"
    counted = rf"(?:the )?{_NUMBER}th (?:(?:square|column|row|block) )?from {edge}(?: edge| side)?"
    measured = rf"{_NUMBER} (?:(?:squares?|blocks?) )?(?:in |away )?from {edge} (?:edge|side)"
    on_edge = rf"(?:along |against )?(){edge} edge|(?:along|against) (){edge} side"
    for pattern, first in ((counted, 1), (measured, 0), (on_edge, 0)):
        while found := clause.take(pattern):
            number, side = (group for group in found.groups() if group is not None)
            x, _, z = DIRECTIONS[side]
            lines["x" if x else "z"] = FromEdge(x or z, int(number or 0) - first)
    if clause.take(rf"(?:the )?(?:very )?middle(?! (?:{_NOUN}|@\d+|of {_WHOLE})(?!\S))"):
        lines = {"x": FromEdge(0), "z": FromEdge(0)} | lines
    return (Square(**lines),) if lines else ()


def _corner(name: str) -> Square:
    x, _, z = DIRECTIONS[name]
    return Square(FromEdge(x), FromEdge(z))


def _anchors(clause: _Clause) -> list[Selection]:
    anchors = []
    while len(anchors) < 2 and (selection := clause.selection()):
        anchors.append(selection)
    return anchors


def _position(
    clause: _Clause, squares: tuple[Square, ...], anchors: list[Selection] | None = None
) -> Position:
    clause.text = re.sub(rf"\bon (?={_WHOLE}(?!\S))", "up of ", clause.text)
    anchors = _anchors(clause) if anchors is None else anchors
    between = clause.take("between") is not None
    if len(anchors) == 2 and not between:
        raise Unclear("I can go by one block at a time. Which block should I start from?")
    cell = None
    if written := clause.take(r"(?:position |coordinates )?=(~?\d{1,9})/(~?\d{1,9})/(~?\d{1,9})"):
        x, y, z = (int(number.replace("~", "-")) for number in written.groups())
        cell = (x, y, z)
    level = clause.number(rf"(?:level|layer) {_NUMBER}", rf"{_NUMBER}th (?:level|layer)")
    if clause.take("ground(?: level)?"):
        level = level or 1
    offset = STILL
    distance = rf"(?:{_NUMBER} (?:(?:squares?|blocks?|levels?) )?)?(?:to the |further )?"
    while found := clause.take(rf"{distance}({DIRECTION})"):
        offset = moved(offset, DIRECTIONS[found[2]], int(found[1] or 1))
    return Position(
        cell=cell,
        squares=squares,
        level=level,
        anchor=anchors[0] if anchors else None,
        opposite=anchors[-1] if between and anchors else None,
        offset=offset,
        around=clause.take("around") is not None,
        beside=clause.take("beside") is not None,
        anywhere=clause.take("(?:any|some)where(?: you like| you want)?") is not None,
    )


def _as_typed(word: str) -> str:
    if re.fullmatch(_MATERIAL, word):
        return materials.label(int(word[1:]))
    return word.lstrip("=").replace("~", "-")
