"""From a clause to an instruction."""

import dataclasses
import re

from greenlands.toolkit.blocks.language.clause import (
    ARTICLE,
    EXTREMES,
    MATERIAL,
    NUMBER,
    QUALITY,
    SMALL_TALK,
    Clause,
)
from greenlands.toolkit.blocks.language.instructions import (
    DIRECTIONS,
    UP,
    Build,
    Clear,
    End,
    Incomplete,
    Instruction,
    Position,
    Selection,
    Shift,
    Step,
    Unclear,
    Undo,
    Walk,
)
from greenlands.toolkit.blocks.language.places import (
    take_anchors,
    take_heading,
    take_position,
    take_squares,
)
from greenlands.toolkit.blocks.language.wording import COMPASS, DIRECTION, VERB


def read(text: str) -> Instruction | None:
    """None for small talk. Raises Unclear."""
    clause = Clause(text)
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
            instruction = Shift(selection, take_position(clause, take_squares(clause)))
        case "go":
            instruction = Walk(take_position(clause, take_squares(clause)))
        case "undo":
            clause.take("(?:the |your )?last(?: square| move)?|this")
            instruction = Undo()
        case _:
            instruction = _build(clause, has_verb=verb is not None)
    clause.finish()
    return instruction


def is_small_talk(text: str) -> bool:
    return set(text.split()) <= SMALL_TALK | {"that", "is", "it"}


def has_verb(text: str) -> bool:
    return Clause(text).take(VERB) is not None


def read_choice(text: str) -> tuple[Selection, Position]:
    """An answer to "which one?", such as "the top one" or "the one in the middle"."""
    if re.fullmatch("(?:both|all|each)(?: of them| block)?", text):
        return Selection(several=True), Position()
    clause = Clause(text if text.startswith("the ") else f"the {text}")
    if re.fullmatch(rf"the {QUALITY}", clause.text):
        clause.text += " block"
    choice = _clear(clause)
    clause.finish()
    return choice.selection, choice.position


def _clear(clause: Clause) -> Clear:
    squares = take_squares(clause)
    heading = take_heading(clause)
    clause.take("in a row")
    if counted := re.match(rf"(?:\w+ )*?(?=(?:{NUMBER}|a) (?:@|blocks?\b)|@)", clause.text):
        # "Remove 2 red blocks" and "remove red" name blocks without saying "the".
        before, rest = counted[0], clause.text[counted.end() :]
        if not re.search(rf"\b(?:{ARTICLE}|it|them)\b", before):
            clause.text = f"{before}the {rest.removeprefix('a ')}"
    named = clause.selection()
    selection = named or Selection()
    if clause.take(r"(?:up|from the top)$"):
        selection = dataclasses.replace(selection, furthest=UP)
    elif side := clause.take(rf"(?:on|to|in|at) the ({COMPASS}|bottom)$"):
        selection = dataclasses.replace(selection, furthest=EXTREMES[side[1]])
    position = take_position(clause, squares)
    if selection == Selection() and named is None and position == Position():
        clause.finish()
        raise Unclear("Which blocks do you mean? Could you say it again with them?")
    return Clear(selection, position, heading)


def _replace(clause: Clause) -> Clear:
    material = clause.number(rf"(?:(?:with|to|for|into|by) )?(?:a )?{MATERIAL}(?: blocks?)?$")
    if material is None:
        raise Incomplete("Which colour should I change it to?")
    return dataclasses.replace(_clear(clause), replacement=material)


def _build(clause: Clause, *, has_verb: bool) -> Build:
    if has_verb:
        # "Put the red block on the blue one" asks for a new red block.
        clause.text = re.sub(r"^the (?=@\d+ block\b)", "a ", clause.text)
    # "Red on blue" leaves out the articles.
    clause.text = re.sub(
        r"(@\d+ (?:\S+ )*?(?:of|on|up|down|beside)) (?=@)", r"\1 the ", clause.text
    )
    squares = take_squares(clause)
    heading = take_heading(clause)
    anchors = take_anchors(clause)
    build = _shape(clause, heading)
    if squares and not re.search(rf"\b(?:{DIRECTION}) (?:of|from)\b", clause.text) and not anchors:
        # "A row from the corner to the east" gives a heading, not a distance.
        side = clause.take(rf"to the ({COMPASS})")
        build = dataclasses.replace(build, heading=DIRECTIONS[side[1]]) if side else build
    return dataclasses.replace(build, position=take_position(clause, squares, anchors))


def _shape(clause: Clause, heading: Step | None) -> Build:
    size = clause.take(rf"{NUMBER} by {NUMBER}(?: by {NUMBER})?")
    height = clause.number(rf"{NUMBER} (?:blocks? )?(?:high|tall)", rf"height (?:of )?{NUMBER}")
    length = clause.number(rf"{NUMBER} (?:blocks? )?(?:long|wide)", rf"length (?:of )?{NUMBER}")
    count = clause.number(
        rf"{NUMBER}(?= (?:more )?@)",
        rf"(?:(?<=tower )|(?<=column )|(?<=row )|(?<=wall ))of {NUMBER}",
        rf"{NUMBER} blocks?(?= (?:@\d+ )?(?:tower|column|row))",
        rf"(?:^|(?<=^upright )|(?<=^now )|(?<=^please )){NUMBER}(?!.*@.*\bblock\b)",
    )
    named = clause.take(r"tower|column|row|wall|platform|rectangle|(?<!\b\d )square")
    shape = named[0] if named else "blocks"
    upright = clause.take("upright") is not None
    build = Build(clause.number(MATERIAL), Position(), heading=heading)
    if size and (shape == "wall" or upright):
        return dataclasses.replace(build, shape="wall", length=int(size[1]), height=int(size[2]))
    if size:
        length, depth, height = (int(side or 1) for side in size.groups())
        return dataclasses.replace(build, shape="slab", length=length, depth=depth, height=height)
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
